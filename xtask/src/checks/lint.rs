use super::Tally;
use super::scenes::EVERYTHING;
use crate::process::Run;
use crate::project::Project;
use crate::scene::Kinelet;
use crate::{firmware, robot, tools};
use anyhow::Result;

const DENY: [&str; 3] = ["--", "-D", "warnings"];

pub fn workspace(project: &Project, _: &mut Tally) -> Result<()> {
    let everything = ["--quiet", "--workspace", "--all-targets", "--all-features"];
    project.cargo("clippy").args(everything).args(DENY).run()
}

pub fn firmware(project: &Project, _: &mut Tally) -> Result<()> {
    tools::need_target(project, tools::CORTEX_M4F)?;
    // So that generated code is linted too.
    let kinelet = Kinelet::build(project)?;
    let robot = robot::generate(project, &kinelet, "any", robot::EVERYTHING.as_ref(), &[])?;
    let all = super::snapshots::generate(project, &kinelet)?;
    let scene = kinelet.generate(project, &project.root.join(EVERYTHING))?;
    firmware::cargo(project, "clippy")
        .envs([scene, all, ("KINELET_ROBOT", robot)])
        .arg("--all-features")
        .args(DENY)
        .run()
}
