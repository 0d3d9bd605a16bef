//! What a trace of some of a scene's steps says of them all: estimated cycles, and the bound.

use crate::bound;
use crate::project::Project;
use crate::scene::{Figures, Firmware};
use crate::stages::Profile;
use anyhow::{Context, Result};
use std::collections::BTreeSet;
use std::ops::Range;

/// About how many instructions are traced: for the estimates alone, and for the stages too.
const BUDGETS: [u64; 2] = [500_000, 10_000_000];
/// The fewest and the most places in the run over which they are spread.
const PLACES: [u64; 2] = [3, 8];
/// The costliest step is not traced if it has more instructions than this.
const LONGEST: u64 = 50_000_000;

/// Adds to the `figures` of a run its estimated cycles, its bound and, if asked, its stages.
pub fn add_estimates(
    project: &Project,
    firmware: &Firmware,
    figures: &mut Figures,
    by_stage: bool,
) -> Result<()> {
    let get = |key: &str| figures[key].as_u64().with_context(|| format!("the log gives no {key}"));
    let (mean, most) = (get("instructions_mean")?, get("instructions_max")?);
    let (steps, costliest) = (get("steps")?, get("costliest_step")?);
    if steps == 0 {
        figures.extend(["cycles_mean", "cycles_max"].map(|key| (key.into(), 0.into())));
        return Ok(());
    }
    let mut traced = spread(steps, BUDGETS[usize::from(by_stage)] / mean.max(1));
    // The first step has no warm start, so it shows the solver at work even in a scene at rest.
    let outliers = [1, if most > LONGEST { 1 } else { costliest }];
    let outliers = Vec::from_iter(outliers.into_iter().filter(|&step| traced.insert(step)));
    let profile = Profile::trace((&firmware.image, ""), &windows(&traced), &outliers)?;

    let usual = profile.cycles_per_instruction();
    let worst = traced.iter().zip(&profile.steps).find(|(number, _)| **number == costliest);
    let worst = worst.map_or(usual, |(_, step)| step.cycles as f64 / step.instructions as f64);
    let cycles =
        |instructions: u64, each: f64| ((instructions as f64 * each).round() as u64).into();
    figures.insert("cycles_mean".into(), cycles(mean, usual));
    figures.insert("cycles_max".into(), cycles(most, worst));
    let work = Vec::from_iter(profile.steps.iter().map(|step| &step.work));
    let bound = bound::of(&project.root, &firmware.source, &figures["caps"], &work, worst)?;
    figures.insert("bound".into(), bound);
    if by_stage {
        figures.extend(profile.by_stage());
    }
    Ok(())
}

/// About `wanted` of a run's `steps`, numbered from 1: a few in a row in the middle of each equal part.
fn spread(steps: u64, wanted: u64) -> BTreeSet<u64> {
    if wanted >= steps {
        return (1..=steps).collect();
    }
    let places = wanted.clamp(PLACES[0], PLACES[1]);
    let length = (wanted / places).max(1);
    let firsts = (0..places).map(|place| 1 + steps * (2 * place + 1) / (2 * places) - length / 2);
    firsts.flat_map(|first| first..first + length).filter(|&step| step <= steps).collect()
}

fn windows(steps: &BTreeSet<u64>) -> Vec<Range<u64>> {
    let steps = Vec::from_iter(steps.iter().copied());
    steps.chunk_by(|a, b| a + 1 == *b).map(|run| run[0]..run[run.len() - 1] + 1).collect()
}

#[test]
fn the_sample_covers_the_whole_run_and_stays_inside_it() {
    assert_eq!(windows(&spread(600, 0)), [101..102, 301..302, 501..502]);
    assert_eq!(windows(&spread(1600, 32))[6..], [1299..1303, 1499..1503]);
    for (steps, wanted) in (1..40).flat_map(|steps| (0..50).map(move |wanted| (steps, wanted))) {
        let sample = spread(steps, wanted);
        assert!(!sample.is_empty() && sample.iter().all(|step| (1..=steps).contains(step)));
    }
}
