//! The scenes on the Cortex-M4F.

use super::cells::*;
use crate::markdown::{Table, rounded, whole};
use crate::records::*;
use crate::targets::Targets;
use crate::{Figures, Results};
use serde_json::Value;

/// The firmware's figures for a scene, and their headings.
const COSTS: [(&str, &str); 6] = [
    ("instructions_mean", "mean"),
    ("cycles_mean", "est. cycles"),
    ("instructions_max", "costliest"),
    ("cycles_max", "est. cycles"),
    ("ram_bytes", "RAM"),
    ("flash_bytes", "flash"),
];

pub(super) fn costs(targets: &Targets, chip: &[Figures]) -> Table {
    let header = ["scene"].into_iter().chain(COSTS.map(|cost| cost.1)).chain(["targets"]);
    let title = "Cortex-M4F: instructions a step, estimated cycles, and bytes (target)";
    let mut table = Table::new("chip", title, header);
    for target in &targets.scenes {
        if let Some(ours) = find(chip, &target.name, "Kinelet") {
            let cells = COSTS.map(|cost| bounded(target, ours, cost.0));
            let verdict = costs_verdict(target, ours, &COSTS);
            table.push([code(&target.name)].into_iter().chain(cells).chain([verdict]));
        }
    }
    table
}

/// The benchmarks all have the default caps, and so the same columns.
pub(super) fn bounds(targets: &Targets, results: &Results) -> Table {
    fn bounds(record: &Figures) -> impl Iterator<Item = &Figures> {
        let at = record.get("bound").and_then(|bound| bound["at"].as_array());
        at.into_iter().flatten().filter_map(Value::as_object)
    }
    let pair = |record: &Figures, keys: [&str; 2]| {
        keys.map(|key| cell(number(record, key), whole)).join(" and ")
    };
    let first = results.chip.iter().find(|record| record.contains_key("bound"));
    let caps =
        first.into_iter().flat_map(bounds).map(|it| pair(it, ["max_substeps", "iterations"]));
    let header = ["scene", "the run takes"].map(String::from).into_iter().chain(caps);
    let title = "The bound by max_substeps and iterations: millions of instructions (est. cycles)";
    let mut table = Table::new("bound", title, header);
    for name in targets.scenes.iter().map(|target| &target.name) {
        let Some(ours) = find(&results.chip, name, "Kinelet") else { continue };
        let run = find(&results.accuracy, name, "Kinelet");
        let takes = cell(run, |run| pair(run, ["max_substeps", "max_iterations"]));
        let cells = bounds(ours).map(|bound| {
            let millions = |key| cell(number(bound, key), |count| rounded(count / 1e6));
            format!("{} ({})", millions("instructions"), millions("cycles"))
        });
        let mut row = Vec::from_iter([code(name), takes].into_iter().chain(cells));
        row.resize(table.header.len(), String::new());
        table.push(row);
    }
    table
}

pub(super) fn rapier(targets: &Targets, results: &Results) -> Table {
    let Results { chip, host, .. } = results;
    let header =
        ["scene", "default", "est. cycles", "RAM", "flash", "as accurate", "est. cycles", "with"];
    let title = "Rapier on the Cortex-M4F: instructions a step (times Kinelet's), and bytes";
    let mut table = Table::new("chip-rapier", title, header);
    for name in targets.scenes.iter().map(|target| target.name.as_str()) {
        let Some(default) = find(chip, name, "Rapier") else { continue };
        let cost = |case: &Figures| {
            let mean = |case| number(case, "instructions_mean");
            let both = mean(case).zip(find(chip, name, "Kinelet").and_then(mean));
            let count = cell(both, |(it, ours)| format!("{} ({:.1}×)", whole(it), it / ours));
            [unless_diverged(case, count), cell(number(case, "cycles_mean"), whole)]
        };
        let sizes = ["ram_bytes", "flash_bytes"].map(|key| cell(number(default, key), whole));
        let accurate = match cheapest_as_accurate(chip, name, "Rapier", "instructions_mean") {
            Some(case) => [&cost(case)[..], &[setting(case)]].concat(),
            // Settings are judged on the host.
            None => vec![cell(find(host, name, "Rapier"), |_| NONE.into()), "".into(), "".into()],
        };
        table.push([&[code(name)][..], &cost(default), &sizes, &accurate].concat());
    }
    table
}
