//! The long runs that `cargo xtask test` has no time for.

use crate::process::Run;
use crate::project::{Project, cargo_in};
use crate::tools;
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

/// Breaks the files that `.cargo/mutants.toml` lists, in a copy of the checkout, and lists the changes
/// that their crate's tests miss. A `share` of `K/N` takes every Nth change, from the Kth.
pub fn mutants(project: &Project, share: &str) -> Result<()> {
    tools::need_cargo_subcommand("mutants", "cargo install --locked cargo-mutants")?;
    tools::need_cargo_subcommand("nextest", "cargo install --locked cargo-nextest")?;
    let mut command = cargo_in(&project.root);
    command.args(["mutants", "--sharding=round-robin", "--shard", share, "--output"]);
    command.arg(project.scratch("mutants")?).run()
}
