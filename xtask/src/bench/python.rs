//! `cargo xtask bench python`: one call from Python, beside Pinocchio's and MuJoCo's.

use crate::process::Run;
use crate::project::{Project, command_in};
use crate::{robot, venv};
use anyhow::Result;

/// Installs the package as a user would, beside the pinned peers, and prints the table.
pub fn run(project: &Project) -> Result<()> {
    let robots = robot::references()?;
    let programs = venv::install(project, "bench-python", "benches/python/peers.txt")?;
    let python = || command_in(programs.join("python"), &project.root);
    python()
        .args(["-m", "pip", "install", "--quiet", "--disable-pip-version-check"])
        .args(["--force-reinstall", "--no-deps", "./crates/kinelet-python"])
        .run()?;
    python().args(["-B", "benches/python/from_python.py"]).arg(robots).run()
}
