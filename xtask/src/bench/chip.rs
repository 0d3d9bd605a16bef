//! Kinelet and Rapier on QEMU's Cortex-M4F.

use super::{cargo, output, plan_file, record, scene_file};
use crate::checks::arm;
use crate::process::Run;
use crate::project::Project;
use crate::scene::{Figures, Firmware, Kinelet, sizes};
use crate::stages::Profile;
use crate::tools::CORTEX_M4F;
use crate::{emulator, sample};
use anyhow::{Context, Result, ensure};
use bench_report::records::{find, flag, is_as_accurate, is_default, maker, text};
use bench_report::targets::Targets;
use std::path::Path;
use std::{fs, thread};

/// The step of Rapier that is traced for its cycles, unless its run is shorter.
const TRACED: u64 = 10;

/// `accuracy` has each scene's run on the host, which speaks for the chip only if the bits agree.
pub fn measure(
    project: &Project,
    kinelet: &Kinelet,
    targets: &Targets,
    accuracy: &[Figures],
) -> Result<Vec<Figures>> {
    // Counts do not depend on the machine's load, so each scene runs while the next is built.
    thread::scope(|scope| {
        let mut runs = Vec::new();
        for (target, host) in targets.scenes.iter().zip(accuracy) {
            let name = &target.name;
            eprintln!("chip: {name}");
            let built = kinelet.build_firmware(project, &scene_file(project, name))?;
            let image = project.scratch("bench")?.join(name).with_extension("elf");
            fs::copy(&built.image, &image)?;
            runs.push(scope.spawn(move || {
                let firmware = Firmware { image, ..built };
                let mut figures = firmware.run()?;
                ensure!(figures["hash"] == host["hash"], "{name}: chip and host differ");
                sample::add_estimates(project, &firmware, &mut figures, false)?;
                Ok(record(name, "Kinelet", figures))
            }));
        }
        let mut forms = Vec::new();
        if !targets.arm.is_empty() {
            eprintln!("chip: arm");
            forms = arm::measure(project, true)?;
        }
        let forms = forms.into_iter().map(|(name, figures)| Ok(record(&name, "Kinelet", figures)));
        runs.into_iter().map(|run| run.join().expect("no panic")).chain(forms).collect()
    })
}

pub fn build_rapier(project: &Project) -> Result<()> {
    cargo(project, "build")
        .args(["--release", "--package=bench-rapier", "--bin=rapier-chip", "--features=chip"])
        .args(["--target", CORTEX_M4F])
        .run()
}

/// Each scene at Rapier's defaults, and at those of its settings that were as accurate on the `host`.
pub fn rapier(project: &Project, targets: &Targets, host: &[Figures]) -> Result<Vec<Figures>> {
    let image = output(project).join(CORTEX_M4F).join("release/rapier-chip");
    let of_scene = |name: &str| -> Result<Vec<Figures>> {
        let others =
            host.iter().filter(|it| text(it, "benchmark") == name && maker(it) == "Rapier");
        let others = others.filter(|case| is_as_accurate(case) && !is_default(case));
        let others = others.map(|case| (text(case, "engine"), case["setting"].to_string()));
        let run = |(engine, setting): (&str, String)| {
            let line = format!("-- {setting} {}", plan_file(project, name)?.display());
            let figures = run_rapier(&image, &line).with_context(|| format!("{engine}: {name}"))?;
            let mut figures = record(name, engine, figures);
            let is_sound = !flag(&figures, "diverged");
            let as_accurate = is_sound && find(host, name, engine).is_some_and(is_as_accurate);
            figures.insert("as_accurate".into(), as_accurate.into());
            Ok(figures)
        };
        [("Rapier", "0".to_owned())].into_iter().chain(others).map(run).collect()
    };
    eprintln!("chip: Rapier");
    thread::scope(|scope| {
        let runs =
            Vec::from_iter(targets.scenes.iter().map(|it| scope.spawn(|| of_scene(&it.name))));
        let records = runs.into_iter().map(|run| run.join().expect("no panic"));
        Ok(records.collect::<Result<Vec<_>>>()?.concat())
    })
}

fn run_rapier(image: &Path, line: &str) -> Result<Figures> {
    let log = emulator::run_with(image, line)?;
    let mut figures: Figures = serde_json::from_str(log.last().context("an empty log")?)?;
    let get = |key: &str| figures[key].as_u64().with_context(|| format!("the log gives no {key}"));
    let (step, mean) = (get("steps")?.min(TRACED), get("instructions_mean")?);
    let window = step..step + 1;
    let each = Profile::trace((image, line), &[window], &[])?.cycles_per_instruction();
    figures.insert("cycles_mean".into(), ((mean as f64 * each).round() as u64).into());
    figures.insert("flash_bytes".into(), sizes(image)?.0.into());
    Ok(figures)
}
