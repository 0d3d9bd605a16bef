//! What one derivative adds to the flash of firmware that had no Kinelet in it.

use super::Tally;
use crate::project::Project;
use crate::{firmware, scene, tools};
use anyhow::{Result, ensure};

const BUDGET: u64 = 2_000;

pub fn check(project: &Project, tally: &mut Tally) -> Result<()> {
    tools::need_target(project, tools::CORTEX_M4F)?;
    let flash = |features: &[&str]| -> Result<u64> {
        Ok(scene::sizes(&firmware::build(project, "one-derivative", features, &[])?)?.0)
    };
    let bare = flash(&[])?;
    for feature in ["differentiate", "tracking-loop"] {
        let growth = flash(&[feature])?.saturating_sub(bare);
        tally.record(&format!("{feature} adds {growth} bytes"), within_budget(growth));
    }
    Ok(())
}

fn within_budget(growth: u64) -> Result<()> {
    ensure!(growth > 0, "the derivative was optimised away, so this check proves nothing");
    ensure!(growth < BUDGET, "it must stay under {BUDGET}");
    Ok(())
}
