//! The arm's tables.

use super::cells::*;
use crate::Figures;
use crate::markdown::{Table, rounded, whole};
use crate::records::*;
use crate::targets::{CALLS, Targets};
use serde_json::Value;

pub(super) fn on_chip(targets: &Targets, chip: &[Figures]) -> Table {
    let labels = CALLS.map(spaced);
    let calls = CALLS.into_iter().zip(labels.iter().map(String::as_str));
    let figures = Vec::from_iter(calls.chain([("ram_bytes", "RAM"), ("flash_bytes", "flash")]));
    let header = ["form"].into_iter().chain(figures.iter().map(|it| it.1)).chain(["targets"]);
    let title = "The arm on the Cortex-M4F: instructions a call (target), and bytes";
    let mut table = Table::new("arm-chip", title, header);
    for target in &targets.arm {
        if let Some(ours) = find(chip, &format!("arm-{}", target.name), "Kinelet") {
            let counts = figures.iter().map(|it| bounded(target, ours, it.0));
            let verdict = costs_verdict(target, ours, &figures);
            table.push([target.name.clone()].into_iter().chain(counts).chain([verdict]));
            let cycles = figures.iter().map(|it| number(ours, &format!("{}_cycles", it.0)));
            let cycles = cycles.chain([None]).map(|cycles| cell(cycles, whole));
            table.push([format!("{}, estimated cycles", target.name)].into_iter().chain(cycles));
        }
    }
    table
}

pub(super) fn on_host(host: &[Figures]) -> Table {
    by_call("arm-host", "The arm on the host: ns a call", host, |case| time(case, 1.0))
}

pub(super) fn speed_ups(targets: &Targets, host: &[Figures]) -> Table {
    let header = ["form".into()].into_iter().chain(CALLS.map(spaced)).chain(["target".into()]);
    let title = "The arm on the host: speed-up over the fastest peer, in f64";
    let mut table = Table::new("arm-speed-up", title, header);
    for target in &targets.arm {
        let ours = format!("Kinelet {}", target.name);
        let ratios = CALLS.map(|call| speed_up(host, call, &ours, |_| true));
        if ratios.iter().any(Option::is_some) {
            let slow = |index: &usize| ratios[*index].is_some_and(|ratio| ratio < target.speed_up);
            let missed = (0..CALLS.len()).filter(slow).map(|index| spaced(CALLS[index]));
            let verdict = format!("{}×: {}", target.speed_up, verdicts(missed));
            let ratios = ratios.map(|found| cell(found, ratio));
            table.push([target.name.clone()].into_iter().chain(ratios).chain([verdict]));
        }
    }
    table
}

pub(super) fn accuracy(host: &[Figures]) -> Table {
    let title = "The arm: the largest error, over the largest result";
    by_call("arm-accuracy", title, host, |case| {
        let relative_error = |case: &Figures| {
            let same_call = cases(host, text(case, "benchmark"));
            let expected = same_call.filter_map(|case| case.get("expected")?.as_array()).next()?;
            let results = case.get("results")?.as_array()?;
            // JSON has no number for what is not finite.
            let value = |entry: &Value| entry.as_f64().unwrap_or(f64::INFINITY);
            let errors = results.iter().zip(expected).map(|(a, b)| (value(a) - value(b)).abs());
            let largest = expected.iter().map(|entry| value(entry).abs()).fold(0.0, f64::max);
            Some(errors.fold(0.0, f64::max) / largest)
        };
        // Beyond rounding in `f32`, an engine is timed on a different problem.
        cell(case.and_then(relative_error), |error| {
            rounded(error) + if error < 1e-4 { "" } else { " **differs**" }
        })
    })
}

/// A row for each engine that has the arm, and a column for each call.
fn by_call(
    key: &'static str,
    title: &'static str,
    host: &[Figures],
    show: impl Fn(Option<&Figures>) -> String,
) -> Table {
    let mut table = Table::new(key, title, ["engine".into()].into_iter().chain(CALLS.map(spaced)));
    for engine in engines(host, &CALLS) {
        let cells = CALLS.map(|call| show(find(host, call, engine)));
        table.push([engine.into()].into_iter().chain(cells));
    }
    table
}
