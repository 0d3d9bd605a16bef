//! Traces recorded from Simbody 3.7.

use std::collections::HashMap;

use kinelet_measure::{Delay, Differentiate, Extreme, ExtremeKind, Feed, Input, Slot, Time};

type Row = HashMap<String, f64>;

/// The runs of rows that share a `trace` and a `delay`.
fn traces(file: &str) -> Vec<(String, Vec<Row>)> {
    let root = std::env::var("KINELET_REFERENCE").expect("KINELET_REFERENCE is set");
    let text = std::fs::read_to_string(format!("{root}/simbody/{file}")).unwrap();
    let mut lines = text.lines();
    let header: Vec<_> = lines.next().unwrap().split(',').collect();
    let mut traces: Vec<(String, Vec<Row>)> = Vec::new();
    for line in lines {
        let cells = || header.iter().copied().zip(line.split(','));
        let labels = cells().filter(|(column, _)| matches!(*column, "trace" | "delay"));
        let name = labels.fold(file.to_owned(), |name, (_, cell)| name + " " + cell);
        let row = cells().filter_map(|(column, cell)| Some((column.into(), cell.parse().ok()?)));
        match traces.last_mut() {
            Some((last, rows)) if *last == name => rows.push(row.collect()),
            _ => traces.push((name, vec![row.collect()])),
        }
    }
    traces
}

fn with_integrator_trace(file: &str) -> Vec<(String, Vec<Row>)> {
    [traces(file), traces("measures_under_integrator.csv")].concat()
}

fn time(seconds: f64) -> Time {
    Time::from_secs_f64(seconds).unwrap()
}

/// 1e-9 where every time is whole nanoseconds. Elsewhere the times' rounding costs in proportion to
/// the signal, so it is 1e-5 of the column's largest value.
fn tolerance(rows: &[Row], column: &str) -> f64 {
    let whole = rows.iter().all(|row| time(row["t"]).seconds::<f64>() == row["t"]);
    let scale = rows.iter().fold(1.0, |scale, row| row[column].abs().max(scale));
    if whole { 1e-9 } else { 1e-5 * scale }
}

#[test]
#[ignore = "needs KINELET_REFERENCE"]
fn differentiate_matches_simbody() {
    let traces = with_integrator_trace("differentiate.csv");
    assert_eq!(traces.len(), 19);
    for (name, rows) in traces {
        let (mut measure, tolerance) =
            (Differentiate::new(Input::<f64>::new()), tolerance(&rows, "fdot"));
        for row in &rows {
            let got = measure.sample(time(row["t"]), row["f"]).unwrap();
            assert!((got - row["fdot"]).abs() <= tolerance, "{name}: {got} at {row:?}");
        }
    }
}

#[test]
#[ignore = "needs KINELET_REFERENCE"]
fn delay_matches_simbody_wherever_simbody_does_not_extrapolate() {
    let mut compared = 0;
    for (name, rows) in with_integrator_trace("delay.csv") {
        let delay = time(rows[0].get("delay").copied().unwrap_or(0.1));
        let mut measure = Delay::new(Input::<f64>::new(), delay, [Slot::EMPTY; 64]);
        let tolerance = tolerance(&rows, "delayed");
        // The latest time before the present one; a repeated time does not shorten the interval.
        let (mut earlier, mut present) = (None, time(rows[0]["t"]));
        for row in &rows {
            let now = time(row["t"]);
            if now > present {
                (earlier, present) = (Some(present), now);
            }
            let got = measure.sample(now, row["f"]).unwrap();
            if delay == Time::ZERO {
                assert_eq!(got, row["f"]);
            } else if earlier.is_none_or(|earlier| now - earlier <= delay) {
                assert!((got - row["delayed"]).abs() <= tolerance, "{name}: {got} at {row:?}");
                compared += 1;
            }
        }
    }
    assert!(compared > 1_300, "{compared}");
}

#[test]
#[ignore = "needs KINELET_REFERENCE"]
fn extremes_and_their_times_match_simbody() {
    use ExtremeKind::*;
    let traces = with_integrator_trace("extreme.csv");
    assert_eq!(traces.len(), 19);
    for (name, rows) in traces {
        for (kind, column) in
            [(Minimum, "minimum"), (Maximum, "maximum"), (MinAbs, "min_abs"), (MaxAbs, "max_abs")]
        {
            let mut measure = Extreme::new(Input::<f64>::new(), kind);
            for row in &rows {
                assert_eq!(measure.sample(time(row["t"]), row["f"]), Ok(row[column]), "{name}");
                assert_eq!(measure.time(), Some(time(row[&format!("t_{column}")])), "{name}");
            }
        }
    }
}
