//! Snapshots that firmware makes of the benchmark scenes, continued on the host.

use super::{Tally, scenes, tests};
use crate::process::Run;
use crate::project::Project;
use crate::scene::{Figures, Kinelet};
use crate::tools::Missing;
use crate::{emulator, firmware, reference, tools};
use anyhow::{Result, ensure};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

/// The benchmark scenes whose robots are at hand. The others are counted as skipped.
pub fn available(project: &Project, tally: &mut Tally) -> Result<Vec<(String, PathBuf)>> {
    let mut found = Vec::new();
    for (name, scene) in scenes::benchmarks(project)? {
        match reference::provide(project, &scene) {
            Ok(()) => found.push((name, scene)),
            Err(error) if error.is::<Missing>() => tally.skip(&name, &error),
            Err(error) => return Err(error.context(name)),
        }
    }
    Ok(found)
}

/// Writes each scene as Rust, and gives the variable that points the firmware at them all.
pub fn generate(
    project: &Project,
    kinelet: &Kinelet,
    scenes: &[(String, PathBuf)],
) -> Result<(&'static str, PathBuf)> {
    let directory = project.scratch("snapshots")?;
    let mut list = String::new();
    for (index, (name, scene)) in scenes.iter().enumerate() {
        let source = directory.join(format!("{name}.rs"));
        fs::copy(kinelet.generate(project, scene)?.1, &source)?;
        list += &format!("scene_{index} {source:?} ");
    }
    let path = directory.join("scenes.in");
    fs::write(&path, format!("scenes! {{ {list}}}\n"))?;
    Ok(("KINELET_SCENES", path))
}

pub fn check(project: &Project, tally: &mut Tally) -> Result<()> {
    tools::need_emulator(project)?;
    let scenes = available(project, tally)?;
    let (variable, list) = generate(project, &Kinelet::build(project)?, &scenes)?;
    let image = firmware::build(project, "snapshots", &["scene"], &[(variable, &list)])?;
    let log = emulator::run(&image)?;
    ensure!(log.len() == scenes.len(), "{} snapshots of {} scenes", log.len(), scenes.len());
    project.cargo("build").args(tests::SELECTION).arg("--example=resume").run()?;
    for ((name, scene), line) in scenes.iter().zip(&log) {
        tally.record(name, resume(project, scene, &serde_json::from_str(line)?));
    }
    Ok(())
}

fn resume(project: &Project, scene: &Path, chip: &Figures) -> Result<()> {
    let bytes: Vec<u8> = serde_json::from_value(chip["bytes"].clone())?;
    println!("  {} bytes; saved in {} instructions", bytes.len(), chip["instructions"]);
    let file = project.scratch("snapshots")?.join("snapshot.bin");
    fs::write(&file, bytes)?;
    let program = project.target.join(format!("debug/examples/resume{}", env::consts::EXE_SUFFIX));
    let host = Command::new(program).arg(scene).arg(file).arg(chip["steps"].to_string()).read()?;
    ensure!(chip["hash"] == host.trim(), "{}, where the chip has {}", host.trim(), chip["hash"]);
    Ok(())
}
