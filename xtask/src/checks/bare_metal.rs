use super::Tally;
use crate::process::Run;
use crate::project::Project;
use crate::tools::{self, BARE_METAL, CORTEX_M4F};
use anyhow::{Result, ensure};

/// Features that need an operating system.
const HOSTED: [&str; 2] = ["std", "model"];

pub fn check(project: &Project, tally: &mut Tally) -> Result<()> {
    let crates = project.no_std_crates()?;
    ensure!(!crates.is_empty(), "found no crate that says #![no_std]");
    for target in BARE_METAL {
        // The `hashes` check reuses the release builds, and the firmware is built for the other chip.
        let [action, profile] =
            if target == CORTEX_M4F { ["check", "xtask"] } else { ["build", "release"] };
        let mut command = project.cargo(action);
        command.args(["--quiet", "--profile", profile, "--target", target]);
        for (name, features) in &crates {
            command.args(["--package", name]);
            // One target has every feature on; the others show that none is needed.
            let wanted = |feature: &&&str| target == CORTEX_M4F && !HOSTED.contains(feature);
            let features = features.iter().filter(wanted);
            command.args(features.map(|feature| format!("--features={name}/{feature}")));
        }
        tally.record(target, tools::need_target(project, target).and_then(|()| command.run()));
    }
    Ok(())
}
