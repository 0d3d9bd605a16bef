//! Finding things in the records of [`Results`](crate::Results).

use crate::Figures;
use serde_json::Value;

pub fn is_ours(record: &Figures) -> bool {
    text(record, "engine").starts_with("Kinelet")
}

/// A peer's name alone stands for its defaults. Any other setting follows a comma.
pub fn is_default(record: &Figures) -> bool {
    !text(record, "engine").contains(',')
}

/// The engine's name, without its settings.
pub fn maker(record: &Figures) -> &str {
    text(record, "engine").split([',', ' ']).next().unwrap_or_default()
}

pub fn is_as_accurate(record: &Figures) -> bool {
    flag(record, "as_accurate")
}

/// The engines that ran any of these benchmarks, in the order in which they first did.
pub fn engines<'a>(records: &'a [Figures], benchmarks: &[&str]) -> Vec<&'a str> {
    let mut engines = Vec::new();
    for record in records.iter().filter(|record| benchmarks.contains(&text(record, "benchmark"))) {
        if !engines.contains(&text(record, "engine")) {
            engines.push(text(record, "engine"));
        }
    }
    engines
}

pub fn cases<'a>(records: &'a [Figures], benchmark: &str) -> impl Iterator<Item = &'a Figures> {
    records.iter().filter(move |record| text(record, "benchmark") == benchmark)
}

pub fn find<'a>(records: &'a [Figures], benchmark: &str, engine: &str) -> Option<&'a Figures> {
    cases(records, benchmark).find(|record| text(record, "engine") == engine)
}

pub fn text<'a>(record: &'a Figures, key: &str) -> &'a str {
    record.get(key).and_then(Value::as_str).unwrap_or_default()
}

pub fn number(record: &Figures, key: &str) -> Option<f64> {
    record.get(key)?.as_f64()
}

pub fn flag(record: &Figures, key: &str) -> bool {
    record.get(key) == Some(&Value::Bool(true))
}

pub fn error(case: &Figures, key: &str) -> Option<f64> {
    case.get("accuracy")?.get(key)?.as_f64()
}

/// For each peer that has a time: Kinelet's time in that peer's precision, the peer's, and its record.
pub fn races<'a>(
    host: &'a [Figures],
    benchmark: &str,
    ours: &str,
) -> impl Iterator<Item = (f64, f64, &'a Figures)> {
    cases(host, benchmark).filter(|case| !is_ours(case)).filter_map(move |peer| {
        let ours = find(host, benchmark, &format!("{ours} {}", text(peer, "precision")))?;
        Some((number(ours, "ns")?, number(peer, "ns")?, peer))
    })
}

/// The least ratio of a peer's time to Kinelet's, among the peers that count.
pub fn speed_up(
    host: &[Figures],
    benchmark: &str,
    ours: &str,
    counts: fn(&Figures) -> bool,
) -> Option<f64> {
    let races = races(host, benchmark, ours).filter(|race| counts(race.2));
    races.map(|(ours, theirs, _)| theirs / ours).reduce(f64::min)
}

/// Of a peer's settings that are as accurate, the one with the least figure under `key`.
pub fn cheapest_as_accurate<'a>(
    records: &'a [Figures],
    benchmark: &str,
    peer: &str,
    key: &str,
) -> Option<&'a Figures> {
    let accurate = cases(records, benchmark).filter(|it| maker(it) == peer && is_as_accurate(it));
    let costs = accurate.filter_map(|case| Some((number(case, key)?, case)));
    costs.min_by(|a, b| a.0.total_cmp(&b.0)).map(|cheapest| cheapest.1)
}
