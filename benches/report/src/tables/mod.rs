//! The results as tables, with ratios and verdicts.

mod arm;
mod cells;
mod chip;
mod host;
mod summary;

use crate::Results;
use crate::markdown::Table;
use crate::targets::Targets;

/// Each page of the checkout that shows results, and its tables. The `machine` is what measured them.
pub fn pages(
    targets: &Targets,
    results: &Results,
    machine: Table,
) -> [(&'static str, Vec<Table>); 3] {
    let Results { chip, host, .. } = results;
    let details = vec![host::settings(targets, results), arm::on_host(host), arm::accuracy(host)];
    let manual = vec![
        machine,
        chip::costs(targets, chip),
        chip::bounds(targets, results),
        chip::rapier(targets, results),
        host::accuracy(targets, results),
        host::at_defaults(targets, host),
        host::as_accurate(targets, host),
        arm::on_chip(targets, chip),
        arm::speed_ups(targets, host),
        host::scaling(targets, host),
        host::rollouts(targets, host),
        summary::peers_wins(targets, results),
    ];
    [
        ("benches/results.md", details),
        ("docs/performance.md", manual),
        ("README.md", vec![summary::headline(targets, results)]),
    ]
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::{Value, from_value, json};

    fn targets() -> Targets {
        let chip = json!({ "instructions_mean": 100, "instructions_max": 200, "ram_bytes": 10 });
        let scene = json!({ "name": "a", "chip": chip, "speed_up": 2, "speed_up_as_accurate": 3 });
        from_value(json!({ "scenes": [scene], "arm": [], "scaling": [], "rollouts": 1.8 })).unwrap()
    }

    fn case(engine: &str, precision: &str, ns: Option<f64>, as_accurate: bool) -> Value {
        json!({
            "benchmark": "a", "engine": engine, "precision": precision, "ns": ns,
            "as_accurate": as_accurate,
        })
    }

    #[test]
    fn a_figure_over_its_target_or_missing_is_named() {
        let verdict = |most: u32, ram: Option<u32>| {
            let run = json!([{
                "benchmark": "a", "engine": "Kinelet", "instructions_mean": 100,
                "instructions_max": most, "ram_bytes": ram,
            }]);
            let row = chip::costs(&targets(), &from_value::<Vec<_>>(run).unwrap()).rows.remove(0);
            assert_eq!(row[1], "100 (100)");
            row[7].clone()
        };
        assert_eq!(verdict(200, Some(10)), "met");
        assert_eq!(verdict(219, Some(10)), "within a tenth (costliest)");
        assert_eq!(verdict(221, None), "**not met** (costliest, RAM)");
    }

    #[test]
    fn each_peer_is_raced_in_its_own_precision() {
        let host = json!([
            case("Kinelet f32", "f32", Some(1000.0), false),
            case("Kinelet f64", "f64", Some(2000.0), false),
            case("Rapier", "f32", Some(2500.0), false),
            case("Rapier, hasty", "f32", Some(500.0), false),
            case("MuJoCo", "f64", Some(3000.0), false),
            case("MuJoCo, unstable", "f64", None, false),
            case("MuJoCo, slow", "f64", Some(9000.0), true),
            case("MuJoCo, stiff", "f64", Some(7000.0), true),
        ]);
        let results = Results { host: from_value(host).unwrap(), ..Results::default() };
        let table = host::at_defaults(&targets(), &results.host);
        assert_eq!(table.rows[0][5..], ["1.50×", "2×: **not met**"]);
        let table = host::as_accurate(&targets(), &results.host);
        assert_eq!(table.rows[0][1..], ["none", "", "7.00", "stiff", "3.50×", "3×: met"]);
        let wins = summary::peers_wins(&targets(), &results).rows;
        assert_eq!(wins, [["`a`", "µs on the host", "1.00", "0.500: Rapier, hasty"]]);
    }

    #[test]
    fn rollouts_are_judged_by_the_rate_of_two_threads_over_one() {
        let case = |threads, ns| json!({ "benchmark": "rollouts", "engine": threads, "ns": ns });
        let host: Vec<_> = from_value(json!([case("1", 1000), case("2", 625)])).unwrap();
        let rows = host::rollouts(&targets(), &host).rows;
        assert_eq!(rows, [["1,000,000", "1,600,000", "1.60×", "1.8×: **not met**"]]);
    }

    #[test]
    fn the_pages_have_a_place_for_every_table() {
        let machine = Table::new("machine", "", [""]);
        for (path, tables) in pages(&targets(), &Results::default(), machine) {
            let page = std::fs::read_to_string(format!("../../{path}")).unwrap();
            crate::markdown::replace(&page, &tables).unwrap();
        }
    }
}
