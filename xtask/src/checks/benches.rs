//! The benchmarks' harnesses, which no other check builds: their Rust, Python and C++.

use super::Tally;
use crate::process::Run;
use crate::project::Project;
use crate::scene::Kinelet;
use crate::tools::{self, CORTEX_M4F};
use crate::{bench, robot, venv};
use anyhow::Result;
use std::process::Command;
use std::thread;

const DENY: [&str; 3] = ["--", "-D", "warnings"];
const CPP: [&str; 6] = [
    "mpc_daqp.cpp",
    "mpc_loop.cpp",
    "mpc_loop.h",
    "mpc_tinympc.cpp",
    "mujoco_arm.cpp",
    "pinocchio_arm.cpp",
];

pub fn check(project: &Project, tally: &mut Tally) -> Result<()> {
    let folder = project.root.join("benches/python");
    let installed = thread::scope(|scope| {
        let installing =
            scope.spawn(|| venv::install(project, "linters", "benches/python/linters.txt"));
        tally.record("clippy, for the host", host(project));
        tally.record("clippy, for the chip", chip(project));
        installing.join().expect("no panic")
    });
    let programs = match installed {
        Ok(programs) => programs,
        Err(error) => {
            tally.record("Python and C++", Err(error));
            return Ok(());
        }
    };
    let cache = project.scratch("linters")?;
    for words in [
        &["ruff", "format", "--check"][..],
        &["ruff", "check"],
        &["mypy", "."],
        &[&["clang-format", "--dry-run", "-Werror"], &CPP[..]].concat(),
        &[&["cpplint", "--quiet"], &CPP[..]].concat(),
    ] {
        let mut command = Command::new(programs.join(words[0]));
        command.current_dir(&folder).args(&words[1..]);
        command.env("RUFF_CACHE_DIR", cache.join("ruff")).env("MYPY_CACHE_DIR", cache.join("mypy"));
        tally.record(&words.join(" "), command.run());
    }
    Ok(())
}

fn clippy(project: &Project) -> Command {
    let mut command = bench::cargo(project, "clippy");
    // With no flags for either processor, the two runs share their macros and build scripts.
    command.arg("--quiet").env("RUSTFLAGS", "").env("CARGO_INCREMENTAL", "0");
    command
}

fn host(project: &Project) -> Result<()> {
    // Any robot will do to check the types.
    let (kinelet, urdf) = (Kinelet::build(project)?, robot::EVERYTHING.as_ref());
    clippy(project)
        .envs([bench::generate_arm(project, &kinelet, "lint-benches", urdf, &[])?])
        .args(["--workspace", "--features=bench-kinelet/arm"])
        .args(DENY)
        .run()
}

fn chip(project: &Project) -> Result<()> {
    tools::need_target(project, CORTEX_M4F)?;
    clippy(project)
        .args(["--package=bench-rapier", "--bin=rapier-chip", "--features=chip"])
        .args(["--target", CORTEX_M4F])
        .args(DENY)
        .run()
}
