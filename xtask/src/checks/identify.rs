//! Follows the guide from a robot's file to its identification, in an empty folder.

use super::{Tally, tests, tutorial};
use crate::outside::Outside;
use crate::process::Run;
use crate::project::Project;
use anyhow::Result;
use std::fs;

pub fn check(project: &Project, _: &mut Tally) -> Result<()> {
    let programs = ["--bin=kinelet", "--example=machine"];
    project.cargo("build").args(tests::SELECTION).args(programs).run()?;
    let commands = project.scratch("identify")?;
    fs::copy(project.target.join("debug/kinelet"), commands.join("kinelet"))?;
    fs::copy(project.target.join("debug/examples/machine"), commands.join("machine"))?;
    let folder = Outside::new(project, "identify")?;
    let pages = ["docs/guide/robot.md", "docs/guide/identify.md"];
    let outputs = tutorial::follow(project, &pages, commands, &folder)?;
    outputs.last().into_iter().for_each(|verdict| print!("  {verdict}"));
    Ok(())
}
