//! The unit of a measure, from that of its operand.

use super::measure::Kind;

/// `operands` holds their units. An empty unit is one that is not known.
pub(super) fn of_measure(kind: Kind, operands: &[&str]) -> String {
    let unit = operands.iter().copied().find(|unit| !unit.is_empty()).unwrap_or("");
    match kind {
        Kind::Time => "s".into(),
        // A factor may have a unit of its own.
        Kind::Scale(_) => String::new(),
        _ if operands.iter().any(|other| ![unit, ""].contains(other)) => String::new(),
        Kind::Integrate(_) => times_seconds(unit, 1),
        Kind::Differentiate { .. }
        | Kind::TrackingLoop(_)
        | Kind::FilteredDifference(_)
        | Kind::WindowFit { .. }
        | Kind::EdgeTiming(_) => times_seconds(unit, -1),
        _ => unit.into(),
    }
}

/// How each power of seconds is written, from -3 up.
const POWERS: [&str; 7] = ["/s³", "/s²", "/s", "", "·s", "·s²", "·s³"];

fn times_seconds(unit: &str, power: isize) -> String {
    let split = |(index, end): (usize, &&str)| Some((unit.strip_suffix(*end)?, index));
    let shortest = POWERS.iter().enumerate().filter_map(split).min_by_key(|(base, _)| base.len());
    match shortest.map(|(base, index)| (base, POWERS.get(index.wrapping_add_signed(power)))) {
        Some((base, Some(end))) if !["", "s"].contains(&base) => format!("{base}{end}"),
        _ => String::new(),
    }
}

#[test]
fn rates_and_integrals_change_the_power_of_seconds() {
    let rate = |unit| of_measure(Kind::Differentiate { approximate: false }, &[unit]);
    let sum = |unit| of_measure(Kind::Integrate(0.0), &[unit]);
    assert_eq!(["m", "rad/s", "N·s", "m/s³", ""].map(rate), ["m/s", "rad/s²", "N", "", ""]);
    assert_eq!(["m/s²", "m/s", "N·m"].map(sum), ["m/s", "m", "N·m·s"]);
    let difference = |units: [&str; 2]| of_measure(Kind::Minus, &units);
    assert_eq!([["m", "m"], ["", "m"], ["m", "N"]].map(difference), ["m", "m", ""]);
}
