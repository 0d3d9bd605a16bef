//! Compiling C with gcc, for this machine and for QEMU's Cortex-M4F.

use crate::project::Project;
use crate::{emulator, tools};
use anyhow::Result;
use std::path::Path;
use std::process::Command;

pub const CHIP_GCC: &str = "arm-none-eabi-gcc";
/// The C firmware example, whose start-up code serves every C program here.
pub const EXAMPLE: &str = "examples/c-firmware";

const WARNINGS: [&str; 7] =
    ["-Wall", "-Wextra", "-Wpedantic", "-Wdouble-promotion", "-Wshadow", "-Wconversion", "-Werror"];

/// Makes sure that C firmware can be built and run.
pub fn need_chip(project: &Project) -> Result<()> {
    tools::need_debian(CHIP_GCC, &["gcc-arm-none-eabi", "libnewlib-arm-none-eabi"])?;
    tools::need_emulator(project)
}

/// Strict C99.
pub fn host(folder: &Path) -> Command {
    let mut gcc = Command::new("gcc");
    gcc.current_dir(folder).arg("-std=c99").args(WARNINGS);
    gcc
}

/// Checks that C files are also C++.
pub fn as_cpp(folder: &Path) -> Command {
    let mut gcc = Command::new("g++");
    gcc.current_dir(folder).args(["-std=c++11", "-fsyntax-only", "-xc++"]).args(WARNINGS);
    gcc
}

/// In gcc's default dialect, which fuses multiplies and adds. It links `chip.elf`.
pub fn chip(project: &Project, folder: &Path, options: &[&str]) -> Command {
    // Given two, gcc would link the wrong newlib.
    let has_abi = options.iter().any(|option| option.starts_with("-mfloat-abi"));
    let (mut gcc, example) = (Command::new(CHIP_GCC), project.root.join(EXAMPLE));
    gcc.current_dir(folder)
        .args(["-O2", "-mcpu=cortex-m4", "-mfpu=fpv4-sp-d16"])
        .args((!has_abi).then_some("-mfloat-abi=hard"))
        .args(options)
        .args(["--specs=rdimon.specs", "-nostartfiles", "-Wl,--gc-sections", "-o", "chip.elf"])
        .args(WARNINGS)
        .arg("-T")
        .args([example.join("mps2.ld"), example.join("startup.c")]);
    gcc
}

/// What an image prints in QEMU.
pub fn emulate(image: &Path) -> Result<String> {
    emulator::run_plain(&mut emulator::command(image, ""))
}
