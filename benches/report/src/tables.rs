//! The results as tables, with ratios and verdicts.

use crate::goals::{CALLS, Goal, Goals};
use crate::markdown::{Table, rounded, whole};
use crate::{Figures, Results};
use serde_json::Value;

/// The firmware's figures for a scene, and their headings.
const COSTS: [(&str, &str); 4] = [
    ("instructions_mean", "mean"),
    ("instructions_max", "largest"),
    ("ram_bytes", "RAM"),
    ("flash_bytes", "flash"),
];

pub fn tables(goals: &Goals, results: &Results) -> Vec<Table> {
    let Results { chip, host, .. } = results;
    vec![
        scenes_on_chip(goals, chip),
        rapier_on_chip(goals, chip),
        accuracy(goals, results),
        scenes_on_host(goals, host),
        arm_on_chip(goals, chip),
        arm_on_host(host),
        arm_speed_ups(goals, host),
        arm_accuracy(host),
        scaling(goals, host),
        peers_wins(goals, results),
    ]
}

fn scenes_on_chip(goals: &Goals, chip: &[Figures]) -> Table {
    let header = ["scene"].into_iter().chain(COSTS.map(|cost| cost.1)).chain(["goals"]);
    let title = "Cortex-M4F: instructions a step, and bytes (goal)";
    let mut table = Table::new("chip", title, header);
    for goal in &goals.scenes {
        if let Some(ours) = find(chip, &goal.name, "Kinelet") {
            table.push([code(&goal.name)].into_iter().chain(bounded(goal, ours, &COSTS)));
        }
    }
    table
}

fn rapier_on_chip(goals: &Goals, chip: &[Figures]) -> Table {
    let names = Vec::from_iter(goals.scenes.iter().map(|goal| goal.name.as_str()));
    let peers = Vec::from_iter(engines(chip, &names).into_iter().filter(|it| *it != "Kinelet"));
    let header = [&["scene"], &peers[..], &["RAM", "flash"]].concat();
    let title = "Rapier on the Cortex-M4F: instructions a step (times Kinelet's), and bytes";
    let mut table = Table::new("chip-rapier", title, header);
    for name in names {
        let Some(default) = find(chip, name, "Rapier") else { continue };
        let mean = |engine| number(find(chip, name, engine)?, "instructions_mean");
        let costs = peers.iter().map(|peer| {
            let both = mean(peer).zip(mean("Kinelet"));
            cell(both, |(theirs, ours)| format!("{} ({:.1}×)", whole(theirs), theirs / ours))
        });
        let sizes = ["ram_bytes", "flash_bytes"].map(|key| cell(number(default, key), whole));
        table.push([code(name)].into_iter().chain(costs).chain(sizes));
    }
    table
}

fn accuracy(goals: &Goals, results: &Results) -> Table {
    let names = Vec::from_iter(goals.scenes.iter().map(|goal| goal.name.as_str()));
    let mut peers = engines(&results.host, &names);
    peers.retain(|engine| !engine.starts_with("Kinelet"));
    let header = [&["scene", "error", "Kinelet", "goal"], &peers[..]].concat();
    let mut table = Table::new("accuracy", "Accuracy", header);
    for goal in &goals.scenes {
        for (key, &bound) in &goal.accuracy {
            let (label, scale) = error_label(key);
            let show = |error: f64| rounded(error * scale);
            let ours =
                find(&results.accuracy, &goal.name, "Kinelet").and_then(|it| number(it, key));
            let met = verdict(ours.is_some_and(|error| error <= bound));
            let ours = [cell(ours, show), format!("{}: {met}", show(bound))];
            let theirs = peers.iter().map(|peer| {
                cell(find(&results.host, &goal.name, peer), |case| {
                    unless_diverged(case, cell(error(case, key), show))
                })
            });
            table.push([code(&goal.name), label.into()].into_iter().chain(ours).chain(theirs));
        }
    }
    table
}

fn scenes_on_host(goals: &Goals, host: &[Figures]) -> Table {
    let names = Vec::from_iter(goals.scenes.iter().map(|goal| goal.name.as_str()));
    let engines = engines(host, &names);
    let header = [&["scene"], &engines[..], &["speed-up", "goal", "over any setting"]].concat();
    let mut table = Table::new("host", "Host: µs a step", header);
    for goal in goals.scenes.iter().filter(|goal| cases(host, &goal.name).next().is_some()) {
        // Only a peer at its default settings has a name of one word.
        let default = speed_up(host, &goal.name, "Kinelet", |engine| !engine.contains(' '));
        let any = speed_up(host, &goal.name, "Kinelet", |_| true);
        let times = engines.iter().map(|engine| time(find(host, &goal.name, engine), 1e-3));
        let ratios = against(default, goal).into_iter().chain([cell(any, ratio)]);
        table.push([code(&goal.name)].into_iter().chain(times).chain(ratios));
    }
    table
}

fn arm_on_chip(goals: &Goals, chip: &[Figures]) -> Table {
    let labels = CALLS.map(spaced);
    let calls = CALLS.into_iter().zip(labels.iter().map(String::as_str));
    let figures = Vec::from_iter(calls.chain(COSTS[2..].iter().copied()));
    let header = ["form"].into_iter().chain(figures.iter().map(|it| it.1)).chain(["goals"]);
    let title = "The arm on the Cortex-M4F: instructions a call (goal), and bytes";
    let mut table = Table::new("arm-chip", title, header);
    for goal in &goals.arm {
        if let Some(ours) = find(chip, &format!("arm-{}", goal.name), "Kinelet") {
            table.push([goal.name.clone()].into_iter().chain(bounded(goal, ours, &figures)));
        }
    }
    table
}

fn arm_on_host(host: &[Figures]) -> Table {
    by_call("arm-host", "The arm on the host: ns a call", host, |case| time(case, 1.0))
}

fn arm_speed_ups(goals: &Goals, host: &[Figures]) -> Table {
    let header = ["form".into()].into_iter().chain(CALLS.map(spaced)).chain(["goal".into()]);
    let title = "The arm on the host: speed-up over the fastest peer, in f64";
    let mut table = Table::new("arm-speed-up", title, header);
    for goal in &goals.arm {
        let ours = format!("Kinelet {}", goal.name);
        let ratios = CALLS.map(|call| speed_up(host, call, &ours, |_| true));
        if ratios.iter().any(Option::is_some) {
            let slow = |index: &usize| ratios[*index].is_some_and(|ratio| ratio < goal.speed_up);
            let missed = (0..CALLS.len()).filter(slow).map(|index| spaced(CALLS[index]));
            let verdict = format!("{}×: {}", goal.speed_up, verdicts(missed));
            let ratios = ratios.map(|found| cell(found, ratio));
            table.push([goal.name.clone()].into_iter().chain(ratios).chain([verdict]));
        }
    }
    table
}

fn arm_accuracy(host: &[Figures]) -> Table {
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

fn scaling(goals: &Goals, host: &[Figures]) -> Table {
    let header = ["work", "sizes", "small", "large", "growth", "goal"];
    let mut table = Table::new("scaling", "Scaling on the host: ns a link or body", header);
    for goal in &goals.scaling {
        // The engine of such a case is its size.
        let read = |case| text(case, "engine").parse().ok().zip(number(case, "ns"));
        if let [small, large] = Vec::from_iter(cases(host, &goal.name).filter_map(read))[..] {
            let growth = large.1 / small.1;
            table.push([
                goal.about.clone(),
                format!("{} and {}", whole(small.0), whole(large.0)),
                rounded(small.1),
                rounded(large.1),
                ratio(growth),
                format!("{}×: {}", goal.growth, verdict(growth <= goal.growth)),
            ]);
        }
    }
    table
}

/// Each figure in which some peer does better than Kinelet, with the peer that does best.
fn peers_wins(goals: &Goals, results: &Results) -> Table {
    let Results { chip, host, accuracy } = results;
    let header = ["benchmark", "figure", "Kinelet", "the best peer"];
    let mut table = Table::new("wins", "Where a peer wins", header);
    // Each contest is Kinelet's figure, a peer's, and the peer.
    let mut add = |name: &str, label: &str, scale: f64, contests: Vec<(f64, f64, &str)>| {
        let lost = contests.into_iter().filter(|(ours, theirs, _)| theirs < ours);
        if let Some((ours, theirs, peer)) = lost.min_by(|a, b| (a.1 / a.0).total_cmp(&(b.1 / b.0)))
        {
            let theirs = format!("{}, {peer}", rounded(theirs * scale));
            table.push([code(name), label.into(), rounded(ours * scale), theirs]);
        }
    };
    for Goal { name, accuracy: errors, .. } in &goals.scenes {
        let contests = |ours: &[Figures], theirs, key: &str, read: fn(&Figures, &str) -> _| {
            let ours = find(ours, name, "Kinelet").and_then(|ours| number(ours, key));
            let peers = cases(theirs, name).filter(|case| !is_ours(case));
            peers.filter_map(|peer| Some((ours?, read(peer, key)?, text(peer, "engine")))).collect()
        };
        add(name, "instructions", 1.0, contests(chip, chip, "instructions_mean", number));
        add(name, "µs on the host", 1e-3, races(host, name, "Kinelet").collect());
        for key in errors.keys() {
            let (label, scale) = error_label(key);
            add(name, label, scale, contests(accuracy, host, key, error));
        }
    }
    for (goal, call) in goals.arm.iter().flat_map(|goal| CALLS.map(|call| (goal, call))) {
        let label = format!("{}, {}, ns on the host", goal.name, spaced(call));
        add("arm", &label, 1.0, races(host, call, &format!("Kinelet {}", goal.name)).collect());
    }
    table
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

/// Each figure with its bound, if it has one, and then the verdict on them all.
fn bounded(goal: &Goal, record: &Figures, figures: &[(&str, &str)]) -> Vec<String> {
    let (mut cells, mut missed) = (Vec::new(), Vec::new());
    for &(key, label) in figures {
        let (figure, bound) = (number(record, key), goal.chip.get(key));
        cells.push(cell(figure, whole) + &cell(bound, |&bound| format!(" ({})", whole(bound))));
        if bound.is_some_and(|&bound| figure.is_none_or(|figure| figure > bound)) {
            missed.push(label.to_owned());
        }
    }
    cells.push(verdicts(missed.into_iter()));
    cells
}

/// For each peer that has a time: Kinelet's time in that peer's precision, the peer's, and its name.
fn races<'a>(
    host: &'a [Figures],
    benchmark: &str,
    ours: &str,
) -> impl Iterator<Item = (f64, f64, &'a str)> {
    cases(host, benchmark).filter(|case| !is_ours(case)).filter_map(move |peer| {
        let ours = find(host, benchmark, &format!("{ours} {}", text(peer, "precision")))?;
        Some((number(ours, "ns")?, number(peer, "ns")?, text(peer, "engine")))
    })
}

/// The least ratio of a peer's time to Kinelet's, among the peers that count.
fn speed_up(
    host: &[Figures],
    benchmark: &str,
    ours: &str,
    counts: fn(&str) -> bool,
) -> Option<f64> {
    let races = races(host, benchmark, ours).filter(|race| counts(race.2));
    races.map(|(ours, theirs, _)| theirs / ours).reduce(f64::min)
}

fn against(speed_up: Option<f64>, goal: &Goal) -> [String; 2] {
    let verdict = speed_up.map_or("no peer", |ratio| verdict(ratio >= goal.speed_up));
    [cell(speed_up, ratio), format!("{}×: {verdict}", goal.speed_up)]
}

fn verdict(met: bool) -> &'static str {
    if met { "met" } else { "**not met**" }
}

fn verdicts(missed: impl Iterator<Item = String>) -> String {
    match Vec::from_iter(missed).join(", ") {
        missed if missed.is_empty() => verdict(true).into(),
        missed => format!("{} ({missed})", verdict(false)),
    }
}

/// What to call a figure of accuracy, and the factor from SI to the unit in that name.
fn error_label(key: &str) -> (&str, f64) {
    match key {
        "max_relative_energy_error" => ("energy, relative", 1.0),
        "max_relative_angular_momentum_error" => ("angular momentum, relative", 1.0),
        "max_energy_error" => ("energy, J", 1.0),
        "max_gap" => ("gap, µm", 1e6),
        "max_penetration" => ("penetration, µm", 1e6),
        "top_moved" => ("top moved, µm", 1e6),
        "slip" => ("slip, µm", 1e6),
        "normal_force_error" => ("normal force, %", 100.0),
        "friction_force_error" => ("friction force, %", 100.0),
        "weight_error" => ("weight, %", 100.0),
        "precession_error" => ("precession, %", 100.0),
        "tip_error" => ("tip, µm", 1e6),
        _ => (key, 1.0),
    }
}

fn time(case: Option<&Figures>, scale: f64) -> String {
    cell(case, |case| unless_diverged(case, cell(number(case, "ns"), |ns| rounded(ns * scale))))
}

fn unless_diverged(case: &Figures, figure: String) -> String {
    if case.get("diverged") == Some(&Value::Bool(true)) { "diverges".into() } else { figure }
}

fn cell<T>(value: Option<T>, show: impl FnOnce(T) -> String) -> String {
    value.map(show).unwrap_or_default()
}

fn ratio(ratio: f64) -> String {
    format!("{ratio:.2}×")
}

fn code(name: &str) -> String {
    format!("`{name}`")
}

fn spaced(name: &str) -> String {
    name.replace('_', " ")
}

pub fn is_ours(record: &Figures) -> bool {
    text(record, "engine").starts_with("Kinelet")
}

/// The engines that ran any of these benchmarks, in the order in which they first did.
fn engines<'a>(records: &'a [Figures], benchmarks: &[&str]) -> Vec<&'a str> {
    let mut engines = Vec::new();
    for record in records.iter().filter(|record| benchmarks.contains(&text(record, "benchmark"))) {
        if !engines.contains(&text(record, "engine")) {
            engines.push(text(record, "engine"));
        }
    }
    engines
}

fn cases<'a>(records: &'a [Figures], benchmark: &str) -> impl Iterator<Item = &'a Figures> {
    records.iter().filter(move |record| text(record, "benchmark") == benchmark)
}

fn find<'a>(records: &'a [Figures], benchmark: &str, engine: &str) -> Option<&'a Figures> {
    cases(records, benchmark).find(|record| text(record, "engine") == engine)
}

fn text<'a>(record: &'a Figures, key: &str) -> &'a str {
    record.get(key).and_then(Value::as_str).unwrap_or_default()
}

fn number(record: &Figures, key: &str) -> Option<f64> {
    record.get(key)?.as_f64()
}

fn error(case: &Figures, key: &str) -> Option<f64> {
    case.get("accuracy")?.get(key)?.as_f64()
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::{from_value, json};

    fn goals() -> Goals {
        let chip = json!({ "instructions_mean": 100, "instructions_max": 200, "ram_bytes": 10 });
        let scene = json!({ "name": "a", "chip": chip, "speed_up": 2 });
        from_value(json!({ "scenes": [scene], "arm": [], "scaling": [] })).unwrap()
    }

    #[test]
    fn a_figure_over_its_goal_or_missing_is_named() {
        let run = json!([{
            "benchmark": "a", "engine": "Kinelet", "instructions_mean": 100, "instructions_max": 201,
        }]);
        let table = scenes_on_chip(&goals(), &from_value::<Vec<_>>(run).unwrap());
        assert_eq!(table.rows[0][1], "100 (100)");
        assert_eq!(table.rows[0][5], "**not met** (largest, RAM)");
    }

    #[test]
    fn each_peer_is_raced_in_its_own_precision() {
        let case = |engine, precision, ns: Option<f64>| json!({ "benchmark": "a", "engine": engine, "precision": precision, "ns": ns });
        let host = json!([
            case("Kinelet f32", "f32", Some(1000.0)),
            case("Kinelet f64", "f64", Some(2000.0)),
            case("Rapier", "f32", Some(2500.0)),
            case("Rapier hasty", "f32", Some(500.0)),
            case("MuJoCo", "f64", Some(3000.0)),
            case("MuJoCo unstable", "f64", None),
        ]);
        let results = Results { host: from_value(host).unwrap(), ..Results::default() };
        let table = scenes_on_host(&goals(), &results.host);
        assert_eq!(table.rows[0][7..], ["1.50×", "2×: **not met**", "0.50×"]);
        let wins = peers_wins(&goals(), &results).rows;
        assert_eq!(wins, [["`a`", "µs on the host", "1.00", "0.500, Rapier hasty"]]);
    }

    #[test]
    fn the_manual_has_a_place_for_every_table() {
        let page = std::fs::read_to_string("../../docs/performance.md").unwrap();
        crate::markdown::replace(&page, &tables(&goals(), &Results::default())).unwrap();
    }
}
