//! Units in headings.

use std::f64::consts::{PI, TAU};

/// What a column measures. The number is how often it is divided by time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Dimension {
    Time,
    Angle(usize),
    Length(usize),
    /// A pure number, such as part of a quaternion.
    One,
}

/// A unit, as the fraction of the SI unit that it is. Dividing by 1000 rounds as the same number
/// written in SI would, where multiplying by 0.001 does not; and dividing first keeps a half or a
/// quarter of a turn exact.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Unit {
    pub(super) dimension: Dimension,
    pub(super) times: f64,
    pub(super) over: f64,
}

impl Dimension {
    pub(super) fn examples(self) -> String {
        let (units, order) = match self {
            Self::Time => (["s", "ms"], 0),
            Self::Angle(order) => (["rad", "deg"], order),
            Self::Length(order) => (["m", "mm"], order),
            Self::One => return "none".to_owned(),
        };
        units.map(|unit| format!("`{unit}{}`", ["", "/s", "/s^2"][order])).join(" or ")
    }
}

impl Unit {
    pub(super) fn parse(text: &str) -> Option<Self> {
        let mut text = text.trim().to_lowercase().replace(' ', "");
        for (long, short) in [("_per_", "/"), ("_", "/"), ("**", ""), ("^", ""), ("²", "2")] {
            text = text.replace(long, short);
        }
        let (base, rest) = text.split_once('/').unwrap_or((&text, ""));
        let order = match rest {
            "" => 0,
            "s" | "sec" => 1,
            "s2" | "sec2" | "s/s" | "sec/sec" => 2,
            _ => return None,
        };
        let (angle, length) = (Dimension::Angle(order), Dimension::Length(order));
        let (dimension, times, over) = match (base, order) {
            ("rad" | "rads" | "radian" | "radians", _) => (angle, 1.0, 1.0),
            ("mrad", _) => (angle, 1.0, 1e3),
            ("deg" | "degs" | "degree" | "degrees" | "°" | "º", _) => (angle, PI, 180.0),
            ("rev" | "revs" | "turn" | "turns", _) => (angle, TAU, 1.0),
            ("rpm", 0) => (Dimension::Angle(1), TAU, 60.0),
            ("m" | "metre" | "metres" | "meter" | "meters", _) => (length, 1.0, 1.0),
            ("cm", _) => (length, 1.0, 1e2),
            ("mm", _) => (length, 1.0, 1e3),
            ("um" | "µm" | "μm", _) => (length, 1.0, 1e6),
            ("in" | "inch" | "inches", _) => (length, 254.0, 1e4),
            ("s" | "sec" | "secs" | "second" | "seconds", 0) => (Dimension::Time, 1.0, 1.0),
            ("ms" | "msec" | "millis" | "milliseconds", 0) => (Dimension::Time, 1.0, 1e3),
            ("us" | "µs" | "μs" | "micros" | "microseconds", 0) => (Dimension::Time, 1.0, 1e6),
            ("ns" | "nanoseconds", 0) => (Dimension::Time, 1.0, 1e9),
            ("min" | "minutes", 0) => (Dimension::Time, 60.0, 1.0),
            ("-", 0) => (Dimension::One, 1.0, 1.0),
            _ => return None,
        };
        Some(Self { dimension, times, over })
    }
}

/// The ways to read a heading as a name and perhaps a unit, the most literal first.
pub(super) fn readings(heading: &str) -> Vec<(&str, Option<&str>)> {
    // A quote keeps a spreadsheet from running a name, and `#` starts NumPy's header.
    let bare = heading.trim_start_matches(['\'', '#', '%']).trim();
    let mut readings = vec![(heading, None), (bare, None)];
    if let Some((name, unit)) =
        bare.strip_suffix([')', ']', '）']).and_then(|open| open.rsplit_once(['(', '[', '（']))
    {
        readings.push((name.trim_end_matches([' ', '_', '\n', '\u{a0}']), Some(unit)));
    }
    for (at, mark) in bare.rmatch_indices([' ', '_', '/', ',']).take(4) {
        let (name, unit) = (bare[..at].trim_end(), &bare[at + mark.len()..]);
        if Unit::parse(unit).is_some() {
            readings.push((name.strip_suffix(" in").unwrap_or(name), Some(unit)));
        }
    }
    readings
}

/// A name without what people vary: case, and the mark between its words.
pub(super) fn fold(name: &str) -> String {
    let words = name.split(|c: char| c.is_whitespace() || ['_', '-', '.'].contains(&c));
    Vec::from_iter(words.filter(|word| !word.is_empty())).join("_").to_lowercase()
}
