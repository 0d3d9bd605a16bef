use super::scenes::EVERYTHING;
use super::{Tally, snapshots};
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

pub fn fuzz(project: &Project, _: &mut Tally) -> Result<()> {
    let mut clippy = crate::fuzz::cargo(project)?;
    clippy.args(["clippy", "--quiet", "--no-default-features", "--target-dir"]);
    clippy.arg(&project.target).args(DENY).run()
}

pub fn firmware(project: &Project, tally: &mut Tally) -> Result<()> {
    tools::need_target(project, tools::CORTEX_M4F)?;
    // So that generated code is linted too.
    let kinelet = Kinelet::build(project)?;
    let robot =
        robot::generate(project, &kinelet, "any", robot::EVERYTHING.as_ref(), &robot::WHOLE)?;
    let all = snapshots::generate(project, &kinelet, &snapshots::available(project, tally)?)?;
    let scene = kinelet.generate(project, &project.root.join(EVERYTHING))?;
    let linted = firmware::cargo(project, "clippy")
        .envs([scene, all, ("KINELET_ROBOT", robot)])
        .arg("--all-features")
        .args(DENY)
        .run();
    tally.record("lint-firmware", linted);
    Ok(())
}
