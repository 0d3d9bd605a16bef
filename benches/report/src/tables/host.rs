//! The scenes' accuracy, and everything but the arm on the host.

use super::cells::*;
use crate::markdown::{Table, rounded, whole};
use crate::records::*;
use crate::targets::Targets;
use crate::{Figures, Results};

const PEERS: [&str; 2] = ["Rapier", "MuJoCo"];

pub(super) fn accuracy(targets: &Targets, results: &Results) -> Table {
    let header = [&["scene", "error", "Kinelet", "target"], &PEERS[..]].concat();
    let mut table = Table::new("accuracy", "Accuracy, at default settings", header);
    for target in &targets.scenes {
        for (key, &bound) in &target.accuracy {
            let (label, scale) = error_label(key);
            let show = |error: f64| rounded(error * scale);
            let ours =
                find(&results.accuracy, &target.name, "Kinelet").and_then(|it| number(it, key));
            let met = verdict(ours.is_some_and(|error| error <= bound));
            let ours = [cell(ours, show), format!("{}: {met}", show(bound))];
            let theirs = PEERS.iter().map(|peer| {
                cell(find(&results.host, &target.name, peer), |case| {
                    unless_diverged(case, cell(error(case, key), show))
                })
            });
            table.push([code(&target.name), label.into()].into_iter().chain(ours).chain(theirs));
        }
    }
    table
}

pub(super) fn at_defaults(targets: &Targets, host: &[Figures]) -> Table {
    let engines = [["Kinelet f32", "Kinelet f64"], PEERS].concat();
    let header = [&["scene"], &engines[..], &["speed-up", "target"]].concat();
    let mut table = Table::new("host", "Host, at default settings: µs a step", header);
    for target in targets.scenes.iter().filter(|it| cases(host, &it.name).next().is_some()) {
        let times = engines.iter().map(|engine| time(find(host, &target.name, engine), 1e-3));
        let ratio = against(speed_up(host, &target.name, "Kinelet", is_default), target.speed_up);
        table.push([code(&target.name)].into_iter().chain(times).chain(ratio));
    }
    table
}

pub(super) fn as_accurate(targets: &Targets, host: &[Figures]) -> Table {
    let header = ["scene", PEERS[0], "with", PEERS[1], "with", "speed-up", "target"];
    let title = "Host, at each peer's fastest setting that is as accurate: µs a step";
    let mut table = Table::new("host-as-accurate", title, header);
    for target in targets.scenes.iter().filter(|it| cases(host, &it.name).next().is_some()) {
        let name = target.name.as_str();
        let peers = PEERS.map(|peer| match cheapest_as_accurate(host, name, peer, "ns") {
            Some(case) => [time(Some(case), 1e-3), setting(case)],
            None => [cell(find(host, name, peer), |_| NONE.into()), String::new()],
        });
        let least = target.speed_up_as_accurate.unwrap_or(target.speed_up);
        let ratio = against(speed_up(host, name, "Kinelet", is_as_accurate), least);
        table.push([code(name)].into_iter().chain(peers.concat()).chain(ratio));
    }
    table
}

/// Every setting of a peer that the search tried.
pub(super) fn settings(targets: &Targets, results: &Results) -> Table {
    let header = [
        "scene",
        "engine",
        "errors",
        "as accurate",
        "µs on the host",
        "instructions",
        "est. cycles",
    ];
    let mut table = Table::new("settings", "Every setting that was tried", header);
    for target in &targets.scenes {
        for case in cases(&results.host, &target.name).filter(|case| !is_ours(case)) {
            let errors = target.accuracy.keys().map(|key| {
                let (label, scale) = error_label(key);
                format!("{label}: {}", cell(error(case, key), |error| rounded(error * scale)))
            });
            let on_chip = find(&results.chip, &target.name, text(case, "engine"));
            let count = |key| cell(on_chip.and_then(|record| number(record, key)), whole);
            table.push([
                code(&target.name),
                text(case, "engine").into(),
                unless_diverged(case, Vec::from_iter(errors).join("; ")),
                if is_as_accurate(case) { "yes" } else { "no" }.into(),
                cell(number(case, "ns"), |ns| rounded(ns * 1e-3)),
                count("instructions_mean"),
                count("cycles_mean"),
            ]);
        }
    }
    table
}

pub(super) fn scaling(targets: &Targets, host: &[Figures]) -> Table {
    let header = ["work", "sizes", "small", "large", "growth", "target"];
    let mut table = Table::new("scaling", "Scaling on the host: ns a link or body", header);
    for target in &targets.scaling {
        // The engine of such a case is its size.
        let read = |case| text(case, "engine").parse().ok().zip(number(case, "ns"));
        if let [small, large] = Vec::from_iter(cases(host, &target.name).filter_map(read))[..] {
            let growth = large.1 / small.1;
            table.push([
                target.about.clone(),
                format!("{} and {}", whole(small.0), whole(large.0)),
                rounded(small.1),
                rounded(large.1),
                ratio(growth),
                format!("{}×: {}", target.growth, verdict(growth <= target.growth)),
            ]);
        }
    }
    table
}

pub(super) fn rollouts(targets: &Targets, host: &[Figures]) -> Table {
    let header = ["one thread", "two threads", "speed-up", "target"];
    let mut table = Table::new("rollouts", "Rollouts: steps a second, by the clock", header);
    // The engine of such a case is its number of threads.
    let rate = |threads| Some(1e9 / number(find(host, "rollouts", threads)?, "ns")?);
    if let Some(((one, two), target)) = rate("1").zip(rate("2")).zip(targets.rollouts) {
        table.push([[whole(one), whole(two)], against(Some(two / one), target)].concat());
    }
    table
}
