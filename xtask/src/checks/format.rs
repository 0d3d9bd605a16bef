use super::Tally;
use crate::process::Run;
use crate::project::{Project, cargo_in};
use anyhow::Result;

pub fn check(project: &Project, tally: &mut Tally) -> Result<()> {
    let workspace = cargo_in(&project.root).args(["fmt", "--all", "--check"]).run();
    tally.record("workspace", workspace);
    let firmware = cargo_in(&project.root.join("firmware")).args(["fmt", "--check"]).run();
    tally.record("firmware", firmware);
    // Not `--all`, which would follow the path dependencies back into the workspace.
    let benches = cargo_in(&project.root.join("benches")).args(["fmt", "--check"]).run();
    tally.record("benches", benches);
    Ok(())
}
