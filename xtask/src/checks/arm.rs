//! The Franka Panda's dynamics on the Cortex-M4F, as data and as generated code.

use super::Tally;
use super::scenes::{as_recorded, recorded, within_target};
use crate::project::Project;
use crate::scene::{Figures, Kinelet, sizes};
use crate::stages::Profile;
use crate::{emulator, firmware, robot, tools};
use anyhow::{Context, Result};
use bench_report::targets::Targets;

/// Each form's name in the files of figures, and its feature of the firmware.
const FORMS: [(&str, &str); 2] = [("arm-data", "robot-as-data"), ("arm-generated", "robot")];
/// The calls in the order in which the firmware counts them, for each state.
const ORDER: [&str; 5] = ["gravity", "inverse", "mass_matrix", "forward", "control_tick"];

pub fn check(project: &Project, tally: &mut Tally) -> Result<()> {
    let (targets, recorded) = (Targets::read(&project.root)?, recorded(project)?);
    for (name, figures) in measure(project, false)? {
        let target = targets.arm.iter().find(|target| name == format!("arm-{}", target.name));
        println!("  {} bytes of flash, {} of RAM", figures["flash_bytes"], figures["ram_bytes"]);
        tally.record(
            &format!("{name}: cost within its target"),
            within_target(&figures, target.map(|target| &target.chip)),
        );
        tally.record(
            &format!("{name}: cost as recorded"),
            as_recorded(&figures, recorded.get(&name)),
        );
    }
    Ok(())
}

/// The instructions of each call, and the flash and RAM of a program that makes them all. With
/// `cycles`, also an estimate of those for each call, scaled from a trace of the first state.
pub fn measure(project: &Project, cycles: bool) -> Result<Vec<(String, Figures)>> {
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
        if cycles {
            let counts = 1..1 + ORDER.len() as u64;
            let profile = Profile::trace((&image, ""), &[counts], &[])?;
            for (call, traced) in ORDER.into_iter().zip(profile.steps) {
                let count = figures[call].as_u64().context("the log lacks a call")?;
                let cycles = count * traced.cycles / traced.instructions;
                figures.insert(format!("{call}_cycles"), cycles.into());
            }
        }
        Ok((name.to_owned(), figures))
    };
    FORMS.into_iter().map(measure).collect()
}
