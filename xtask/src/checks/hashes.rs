//! The program in `tests/hashes/`, built five ways and for AArch64, must print the same hashes.

use super::Tally;
use crate::process::Run;
use crate::project::Project;
use crate::tools::{self, AARCH64, CORTEX_M0, QEMU, QEMU_AARCH64, QEMU_RISC_V, RISC_V};
use crate::{emulator, firmware};
use anyhow::{Result, ensure};
use std::process::Command;
use std::{env, thread};

/// A chip that `tests/hashes/` starts on by itself.
struct Board {
    target: &'static str,
    qemu: &'static str,
    /// QEMU's name for it, and that of its linker script.
    machine: &'static str,
    arguments: &'static [&'static str],
    opt_level: &'static str,
}

/// With more flash and RAM than the real board has: even built for size, the program is over its 256 kB.
const MICROBIT: Board = Board {
    target: CORTEX_M0,
    qemu: QEMU,
    machine: "microbit",
    arguments: &[
        "-global",
        "nrf51-soc.flash-size=0x80000",
        "-global",
        "nrf51-soc.sram-size=0x10000",
    ],
    opt_level: "s",
};
const VIRT: Board = Board {
    target: RISC_V,
    qemu: QEMU_RISC_V,
    machine: "virt",
    arguments: &["-bios", "none"],
    opt_level: "3",
};

pub fn check(project: &Project, tally: &mut Tally) -> Result<()> {
    // First, so that two threads do not both install it.
    let emulator = tools::need_emulator(project);
    // Cargo locks each profile's directory, so this is as many builds as can run at once.
    let ((debug, m4f), [release, m0, risc_v]) = thread::scope(|scope| {
        let others = scope.spawn(|| (host(project, "xtask"), emulator.and_then(|()| m4f(project))));
        let released = [host(project, "release"), chip(project, &MICROBIT), chip(project, &VIRT)];
        (others.join().expect("no panic"), released)
    });
    let expected = debug?;
    ensure!(!expected.is_empty(), "the program printed nothing");
    expected.iter().for_each(|line| println!("  {line}"));
    let others = [("release", release), ("Cortex-M4F", m4f), ("Cortex-M0", m0), ("RISC-V", risc_v)];
    for (name, got) in others {
        let same = got.and_then(|got| {
            ensure!(got == expected, "{got:?}");
            Ok(())
        });
        tally.record(&format!("{name} agrees with the unoptimised host"), same);
    }
    Ok(())
}

pub fn check_aarch64(project: &Project, _: &mut Tally) -> Result<()> {
    let (expected, got) = (host(project, "xtask")?, aarch64(project)?);
    ensure!(!expected.is_empty() && got == expected, "{got:?}, where the host has {expected:?}");
    Ok(())
}

fn host(project: &Project, profile: &str) -> Result<Vec<String>> {
    build(project, profile).run()?;
    let program = project.target.join(profile).join(format!("hashes{}", env::consts::EXE_SUFFIX));
    Ok(Command::new(program).read()?.lines().map(String::from).collect())
}

fn m4f(project: &Project) -> Result<Vec<String>> {
    emulator::run(&firmware::build(project, "hashes", &[], &[])?)
}

fn chip(project: &Project, board: &Board) -> Result<Vec<String>> {
    tools::need_target(project, board.target)?;
    tools::need_qemu(project, board.qemu)?;
    build(project, "release")
        .args(["--target", board.target, "--", "-L"])
        .arg(project.root.join("tests/hashes"))
        .arg(format!("-Clink-arg=-T{}.x", board.machine))
        .arg(format!("-Copt-level={}", board.opt_level))
        .run()?;
    let image = project.target.join(board.target).join("release/hashes");
    let mut qemu = emulator::board(board.qemu, board.machine, &image);
    Ok(emulator::run_plain(qemu.args(board.arguments))?.lines().map(String::from).collect())
}

/// A program with no operating system, so that it needs no cross linker or C library.
fn aarch64(project: &Project) -> Result<Vec<String>> {
    tools::need_qemu_aarch64()?;
    tools::need_target(project, AARCH64)?;
    build(project, "release").args(["--target", AARCH64]).run()?;
    let mut qemu = Command::new(QEMU_AARCH64);
    qemu.arg(project.target.join(AARCH64).join("release/hashes"));
    Ok(emulator::run_plain(&mut qemu)?.lines().map(String::from).collect())
}

fn build(project: &Project, profile: &str) -> Command {
    let mut command = project.cargo("rustc");
    command.args(["--quiet", "--package=kinelet-hashes", "--profile", profile]);
    command
}
