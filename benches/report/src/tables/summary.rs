//! The headline figures, and where a peer wins.

use super::cells::*;
use crate::markdown::{Table, rounded, whole};
use crate::records::*;
use crate::targets::{CALLS, Target, Targets};
use crate::{Figures, Results};

pub(super) fn headline(targets: &Targets, results: &Results) -> Table {
    let Results { chip, host, .. } = results;
    let header = [
        "scene",
        "instructions",
        "estimated cycles",
        "RAM, kB",
        "flash, kB",
        "speed-up on the chip",
        "on the host",
    ];
    let mut table = Table::new("headline", "The headline figures", header);
    let costs = |ours: &Figures, keys: [&str; 2]| {
        let kilobytes = |key| cell(number(ours, key), |bytes| whole(bytes / 1e3));
        [
            keys.map(|key| cell(number(ours, key), whole)),
            ["ram_bytes", "flash_bytes"].map(kilobytes),
        ]
    };
    let times = |ratio: Option<f64>| cell(ratio, |ratio| format!("{ratio:.1}×"));
    for name in targets.scenes.iter().map(|target| target.name.as_str()) {
        let Some(ours) = find(chip, name, "Kinelet") else { continue };
        let mean = |engine| number(find(chip, name, engine)?, "instructions_mean");
        let on_chip = mean("Rapier").zip(mean("Kinelet")).map(|(theirs, ours)| theirs / ours);
        let ratios = [on_chip, speed_up(host, name, "Kinelet", is_default)].map(times);
        let costs = costs(ours, ["instructions_mean", "cycles_mean"]).concat();
        table.push([code(name)].into_iter().chain(costs).chain(ratios));
    }
    if let Some(ours) = find(chip, "arm-generated", "Kinelet") {
        let ratios = [None, speed_up(host, "inverse", "Kinelet generated", |_| true)].map(times);
        let costs = costs(ours, ["inverse", "inverse_cycles"]).concat();
        table.push([code("arm")].into_iter().chain(costs).chain(ratios));
    }
    table
}

/// Each figure in which some peer does better than Kinelet, with the peer that does best.
pub(super) fn peers_wins(targets: &Targets, results: &Results) -> Table {
    let Results { chip, host, accuracy } = results;
    let header = ["benchmark", "figure", "Kinelet", "the best peer"];
    let mut table = Table::new("wins", "Where a peer wins", header);
    // Each contest is Kinelet's figure, a peer's, and the peer.
    let mut add = |name: &str, label: &str, scale: f64, contests: Vec<(f64, f64, &str)>| {
        let lost = contests.into_iter().filter(|(ours, theirs, _)| theirs < ours);
        if let Some((ours, theirs, peer)) = lost.min_by(|a, b| (a.1 / a.0).total_cmp(&(b.1 / b.0)))
        {
            let theirs = format!("{}: {peer}", rounded(theirs * scale));
            table.push([code(name), label.into(), rounded(ours * scale), theirs]);
        }
    };
    let timed = |benchmark: &str, ours: &str| {
        Vec::from_iter(races(host, benchmark, ours).map(|it| (it.0, it.1, text(it.2, "engine"))))
    };
    for Target { name, accuracy: errors, .. } in &targets.scenes {
        let contests = |ours: &[Figures], theirs, key: &str, read: fn(&Figures, &str) -> _| {
            let ours = find(ours, name, "Kinelet").and_then(|ours| number(ours, key));
            let peers = cases(theirs, name).filter(|case| !is_ours(case));
            peers.filter_map(|peer| Some((ours?, read(peer, key)?, text(peer, "engine")))).collect()
        };
        add(name, "instructions", 1.0, contests(chip, chip, "instructions_mean", number));
        add(name, "bytes of RAM", 1.0, contests(chip, chip, "ram_bytes", number));
        add(name, "µs on the host", 1e-3, timed(name, "Kinelet"));
        for key in errors.keys() {
            let (label, scale) = error_label(key);
            add(name, label, scale, contests(accuracy, host, key, error));
        }
    }
    for (target, call) in targets.arm.iter().flat_map(|target| CALLS.map(|call| (target, call))) {
        let label = format!("{}, {}, ns on the host", target.name, spaced(call));
        add("arm", &label, 1.0, timed(call, &format!("Kinelet {}", target.name)));
    }
    table
}
