//! Kinelet and Rapier on QEMU's Cortex-M4F.

use super::{cargo, output, record, scene_file};
use crate::checks::arm;
use crate::emulator;
use crate::process::Run;
use crate::project::Project;
use crate::scene::{Figures, Kinelet, sizes};
use crate::tools::CORTEX_M4F;
use anyhow::{Result, ensure};
use bench_report::goals::Goals;
use std::thread;

/// `accuracy` has each scene's run on the host, which speaks for the chip only if the bits agree.
pub fn measure(
    project: &Project,
    kinelet: &Kinelet,
    goals: &Goals,
    accuracy: &[Figures],
) -> Result<Vec<Figures>> {
    // Counts do not depend on the machine's load, so the two can run at once.
    thread::scope(|scope| {
        let peer = (!goals.scenes.is_empty()).then(|| scope.spawn(|| rapier(project)));
        let mut records = Vec::new();
        for (goal, host) in goals.scenes.iter().zip(accuracy) {
            eprintln!("chip: {}", goal.name);
            let figures = kinelet.run_firmware(project, &scene_file(project, &goal.name))?;
            ensure!(figures["hash"] == host["hash"], "{}: chip and host differ", goal.name);
            records.push(record(&goal.name, "Kinelet", figures));
        }
        if !goals.arm.is_empty() {
            eprintln!("chip: arm");
            let forms = arm::measure(project)?.into_iter();
            records.extend(forms.map(|(name, figures)| record(&name, "Kinelet", figures)));
        }
        if let Some(peer) = peer {
            records.extend(peer.join().expect("no panic")?);
        }
        Ok(records)
    })
}

fn rapier(project: &Project) -> Result<Vec<Figures>> {
    cargo(project, "build")
        .args(["--release", "--package=bench-rapier", "--bin=rapier-chip", "--features=chip"])
        .args(["--target", CORTEX_M4F])
        .run()?;
    let image = output(project).join(CORTEX_M4F).join("release/rapier-chip");
    let flash = sizes(&image)?.0;
    let parse = |line: String| {
        let mut figures: Figures = serde_json::from_str(&line)?;
        figures.insert("flash_bytes".into(), flash.into());
        Ok(figures)
    };
    emulator::run(&image)?.into_iter().map(parse).collect()
}
