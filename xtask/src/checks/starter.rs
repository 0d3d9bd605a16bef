//! `examples/firmware`, copied out of the checkout as its readme says.

use super::Tally;
use crate::outside::{Outside, files, quoted};
use crate::process::Run;
use crate::project::{Project, cargo_in};
use crate::{firmware, tools};
use anyhow::Result;
use std::fs;

pub fn check(project: &Project, tally: &mut Tally) -> Result<()> {
    tools::need_emulator(project)?;
    let (source, folder) = (project.root.join("examples/firmware"), Outside::new(project, "arm")?);
    let crates = quoted(project.root.join("crates"));
    for file in files(&source)? {
        let text = fs::read_to_string(source.join(&file))?;
        folder.write(file, text.replace("\"../../crates", crates.trim_end_matches('"')))?;
    }

    let cargo = |arguments: &[&str]| {
        let mut command = cargo_in(&folder.0);
        firmware::share(project, &mut command)?;
        command.env("CARGO_TERM_QUIET", "true").args(arguments).run()
    };
    tally.record("format", cargo(&["fmt", "--check"]));
    let lint = ["clippy", "--release", "--bins", "--examples", "--", "-D", "warnings"];
    tally.record("lint", cargo(&lint));
    // All at once, so that they link side by side.
    tally.record("build", cargo(&["build", "--release", "--bins", "--examples"]));
    tally.record("arm", cargo(&["run", "--release"]));
    for example in ["rtic", "embassy"] {
        tally.record(example, cargo(&["run", "--release", "--example", example]));
    }
    Ok(())
}
