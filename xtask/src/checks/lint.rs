use super::Tally;
use crate::process::Run;
use crate::project::Project;
use crate::{firmware, tools};
use anyhow::Result;

const DENY: [&str; 3] = ["--", "-D", "warnings"];

pub fn workspace(project: &Project, _: &mut Tally) -> Result<()> {
    let everything = ["--quiet", "--workspace", "--all-targets", "--all-features"];
    project.cargo("clippy").args(everything).args(DENY).run()
}

pub fn firmware(project: &Project, _: &mut Tally) -> Result<()> {
    tools::need_target(project, tools::CORTEX_M4F)?;
    firmware::cargo(project, "clippy").arg("--all-features").args(DENY).run()
}
