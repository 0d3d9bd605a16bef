use super::Tally;
use crate::project::Project;
use crate::{emulator, firmware, tools};
use anyhow::Result;

/// Programs that other checks build in their own way, or that only give figures on demand.
const OTHERS: &[&str] = &[
    "arm",
    "derivative-cost",
    "hashes",
    "no-panic",
    "one-derivative",
    "planted-panic",
    "recorder",
    "robot-no-panic",
    "scene",
    "snapshots",
    "stack-cost",
];

pub fn check(project: &Project, tally: &mut Tally) -> Result<()> {
    tools::need_emulator(project)?;
    for program in project.stems("tests/firmware/src/bin")? {
        if !OTHERS.contains(&program.as_str()) {
            let image = firmware::build(project, &program, &[], &[]);
            let log = image.and_then(|image| emulator::run(&image));
            tally.record(&program, log.map(|log| log.iter().for_each(|line| println!("  {line}"))));
        }
    }
    Ok(())
}
