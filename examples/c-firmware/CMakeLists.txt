cmake_minimum_required(VERSION 3.20)
project(firmware C)

add_subdirectory(kinelet) # The folder that `cargo xtask c-library` writes.

add_executable(firmware main.c startup.c)
target_compile_options(firmware PRIVATE -Wall -Wextra -Werror)
target_link_libraries(firmware PRIVATE kinelet::kinelet)
target_link_options(firmware PRIVATE
    -T${CMAKE_CURRENT_SOURCE_DIR}/mps2.ld --specs=rdimon.specs -nostartfiles -Wl,--gc-sections)
