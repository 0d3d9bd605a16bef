//! The Franka Panda's dynamics on the Cortex-M4F, as data and as generated code.

use super::Tally;
use super::scenes::{BUDGETS, RECORDED, as_recorded, read, within_budget};
use crate::project::Project;
use crate::scene::{Figures, Kinelet, sizes};
use crate::{emulator, firmware, robot, tools};
use anyhow::{Context, Result};

/// Each form's name in the files of figures, and its feature of the firmware.
const FORMS: [(&str, &str); 2] = [("arm-data", "robot-as-data"), ("arm-generated", "robot")];

pub fn check(project: &Project, tally: &mut Tally) -> Result<()> {
    let (budgets, recorded) = (read(project, BUDGETS)?, read(project, RECORDED)?);
    for (name, figures) in measure(project)? {
        println!("  {} bytes of flash, {} of RAM", figures["flash_bytes"], figures["ram_bytes"]);
        tally.record(
            &format!("{name}: cost within budget"),
            within_budget(&figures, budgets.get(&name).cloned()),
        );
        tally.record(
            &format!("{name}: cost as recorded"),
            as_recorded(&figures, recorded.get(&name)),
        );
    }
    Ok(())
}

/// The instructions of each call, and the flash and RAM of a program that makes them all.
pub fn measure(project: &Project) -> Result<Vec<(String, Figures)>> {
    tools::need_emulator(project)?;
    let source = robot::panda(project, &Kinelet::build(project)?)?;
    let measure = |(name, feature): (&str, _)| {
        let image = firmware::build(project, "arm", &[feature], &[("KINELET_ROBOT", &source)])?;
        let log = emulator::run(&image)?;
        let mut figures: Figures = serde_json::from_str(log.last().context("an empty log")?)?;
        let (flash, statics) = sizes(&image)?;
        let stack = figures.remove("stack_bytes").and_then(|bytes| bytes.as_u64());
        figures.insert(
            "ram_bytes".into(),
            (statics + stack.context("the log gives no stack")?).into(),
        );
        figures.insert("flash_bytes".into(), flash.into());
        Ok((name.to_owned(), figures))
    };
    FORMS.into_iter().map(measure).collect()
}
