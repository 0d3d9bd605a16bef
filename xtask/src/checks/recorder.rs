//! A recording that firmware makes of a glitching encoder, read and replayed on the host.

use super::{Tally, tests};
use crate::process::Run;
use crate::project::Project;
use crate::scene::Kinelet;
use crate::{emulator, firmware, tools};
use anyhow::{Result, ensure};
use serde_json::Value;
use std::process::Command;
use std::{env, fs};

/// Where the example plants its glitch.
const GLITCH: u64 = 700;

pub fn check(project: &Project, _: &mut Tally) -> Result<()> {
    tools::need_emulator(project)?;
    let mut bytes = Vec::new();
    for line in emulator::run(&firmware::build(project, "recorder", &[], &[])?)? {
        match serde_json::from_str::<Vec<u8>>(&line) {
            Ok(piece) => bytes.extend(piece),
            Err(_) => println!("  {line}"),
        }
    }
    let file = project.scratch("recorder")?.join("chip.bin");
    fs::write(&file, bytes)?;

    let found =
        Kinelet::build(project)?.command().arg("inspect").arg(&file).arg("--json").read()?;
    let found = &serde_json::from_str::<Value>(&found)?["recordings"][0];
    ensure!(found["lost_ticks"] == 0 && found["channels"][0]["glitch_tick"] == GLITCH, "{found:#}");

    project.cargo("build").args(tests::SELECTION).arg("--example=flight_recorder").run()?;
    let example = format!("debug/examples/flight_recorder{}", env::consts::EXE_SUFFIX);
    let said = Command::new(project.target.join(example)).arg("replay").arg(file).read()?;
    print!("{said}");
    let is_exact =
        said.starts_with(&format!("as it was: {} ticks gave the same bits\n", found["ticks"]));
    ensure!(is_exact && said.contains(&format!("then at tick {GLITCH} ")), "the replay is wrong");
    Ok(())
}
