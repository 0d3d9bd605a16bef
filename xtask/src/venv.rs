//! Virtual environments for tools from PyPI.

use crate::process::{Run, works};
use crate::project::Project;
use crate::tools::{self, Missing};
use anyhow::Result;
use std::fs;
use std::path::PathBuf;
use std::process::Command;

/// Installs what the checkout's file `list` pins for this `task`, unless that has been done, and
/// gives the folder of programs.
pub fn install(project: &Project, task: &str, list: &str) -> Result<PathBuf> {
    let (list, environment) = (project.root.join(list), project.scratch(task)?.join("venv"));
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
