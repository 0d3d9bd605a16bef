//! `cargo xtask shipped`: public robots and models, against Qhull and MuJoCo.

use crate::process::Run;
use crate::project::Project;
use crate::reference;
use crate::scene::Kinelet;
use crate::tools;
use anyhow::Result;
use std::process::Command;
use std::{env, fs};

/// `chosen` are the names of checks, or MJCF files; none is every check.
pub fn run(project: &Project, chosen: &[&str]) -> Result<()> {
    let (folder, scratch) = (project.root.join("benches/python"), project.scratch("shipped")?);
    reference::provide_package(project)?;
    let (pins, packages) =
        (fs::read_to_string(folder.join("shipped.txt"))?, scratch.join("packages"));
    let stamp = packages.join("installed-from");
    if fs::read_to_string(&stamp).ok().as_ref() != Some(&pins) {
        reference::pip_install(&Vec::from_iter(pins.lines()), &packages)?;
        fs::write(stamp, pins)?;
    }
    let kinelet = Kinelet::build(project)?;
    project
        .cargo("build")
        .args(["--quiet", "--package=kinelet-model", "--example=evaluate"])
        .run()?;
    let evaluate =
        project.target.join(format!("debug/examples/evaluate{}", env::consts::EXE_SUFFIX));

    let mut command = Command::new(tools::python());
    command.env("PYTHONPATH", packages).arg("-B").arg(folder.join("shipped.py"));
    command.args([kinelet.path(), &evaluate, &scratch]).args(chosen).run()
}
