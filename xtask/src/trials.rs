//! The long runs that `cargo xtask test` has no time for.

use crate::process::Run;
use crate::project::Project;
use anyhow::Result;

/// The tests of random worlds, on a count of seeds or on `FIRST..END`, with their figures shown.
pub fn worlds(project: &Project, seeds: &str) -> Result<()> {
    let mut command = project.cargo("test");
    command.args([
        "--quiet",
        "--package=kinelet-world",
        "--test=it",
        "--",
        "random_",
        "--nocapture",
    ]);
    command.env("KINELET_SEEDS", seeds).run()
}

pub fn soak(project: &Project, steps: &str) -> Result<()> {
    let mut command = project.cargo("bench");
    command.args(["--quiet", "--package=kinelet-world", "--bench=soak"]);
    command.env("KINELET_STEPS", steps).run()
}
