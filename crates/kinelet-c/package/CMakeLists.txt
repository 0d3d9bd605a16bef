# add_subdirectory() this folder, then target_link_libraries(YOURS PRIVATE kinelet::kinelet).
add_library(kinelet::kinelet STATIC IMPORTED GLOBAL)
set_target_properties(kinelet::kinelet PROPERTIES
    IMPORTED_LOCATION "${CMAKE_CURRENT_LIST_DIR}/libkinelet.a"
    INTERFACE_INCLUDE_DIRECTORIES "${CMAKE_CURRENT_LIST_DIR}/include")

# Rust's object has a note on the stack and newlib's have none, of which GNU ld would warn.
if(CMAKE_SYSTEM_NAME STREQUAL "Generic" AND CMAKE_C_COMPILER_ID STREQUAL "GNU")
    set_property(TARGET kinelet::kinelet PROPERTY INTERFACE_LINK_OPTIONS "LINKER:-z,noexecstack")
endif()
