//! The benchmarks' harnesses, which no other check builds: their Rust, Python and C++.

use super::Tally;
use crate::process::{Run, works};
use crate::project::Project;
use crate::scene::Kinelet;
use crate::tools::{self, CORTEX_M4F, Missing};
use crate::{bench, robot};
use anyhow::Result;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{fs, thread};

const DENY: [&str; 3] = ["--", "-D", "warnings"];
const CPP: [&str; 2] = ["mujoco_arm.cpp", "pinocchio_arm.cpp"];

pub fn check(project: &Project, tally: &mut Tally) -> Result<()> {
    let folder = project.root.join("benches/python");
    let installed = thread::scope(|scope| {
        let installing = scope.spawn(|| install_linters(project, &folder));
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
        &["clang-format", "--dry-run", "-Werror", CPP[0], CPP[1]],
        &["cpplint", "--quiet", CPP[0], CPP[1]],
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

/// Installs what `linters.txt` pins, unless that has been done, and gives the folder of programs.
fn install_linters(project: &Project, folder: &Path) -> Result<PathBuf> {
    let (list, environment) =
        (folder.join("linters.txt"), project.scratch("linters")?.join("venv"));
    let programs = environment.join(if cfg!(windows) { "Scripts" } else { "bin" });
    let (pins, stamp) = (fs::read(&list)?, environment.join("installed-from"));
    // With the path, since a virtual environment cannot be moved.
    let pins = [&pins, environment.as_os_str().as_encoded_bytes()].concat();
    if fs::read(&stamp).ok().as_ref() != Some(&pins) {
        let python = tools::python();
        if !works(&python, &["-c", "import ensurepip, tomllib"]) {
            let install = "sudo apt-get install python3-venv".into();
            Err(Missing { tool: "Python 3.11 or later, with venv".into(), install })?;
        }
        Command::new(python).args(["-m", "venv", "--clear"]).arg(&environment).run()?;
        let install = ["install", "--quiet", "--disable-pip-version-check", "--no-compile", "-r"];
        Command::new(programs.join("pip")).args(install).arg(list).run()?;
        fs::write(stamp, pins)?;
    }
    Ok(programs)
}
