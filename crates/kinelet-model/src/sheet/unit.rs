//! Units in headings.

use std::f64::consts::{PI, TAU};

/// What a column measures. The number is how often it is divided by time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Dimension {
    Time,
    Angle(usize),
    Length(usize),
    Torque,
    Force,
    Current,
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
            Self::Torque => (["N·m", "mN·m"], 0),
            Self::Force => (["N", "kN"], 0),
            Self::Current => (["A", "mA"], 0),
            Self::One => return "none".to_owned(),
        };
        units.map(|unit| format!("`{unit}{}`", ["", "/s", "/s^2"][order])).join(" or ")
    }
}

impl Unit {
    pub(super) fn parse(text: &str) -> Option<Self> {
        let mut text = text.trim().to_lowercase().replace(' ', "");
        if let Some(effort) = Self::of_effort(&text.replace(['·', '⋅', '*', '.', '-', '_'], ""))
        {
            return Some(effort);
        }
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

    /// A torque, a force or a current, in lower case and with no mark between its factors.
    fn of_effort(text: &str) -> Option<Self> {
        let (dimension, times, over) = match text {
            "nm" => (Dimension::Torque, 1.0, 1.0),
            "ncm" => (Dimension::Torque, 1.0, 1e2),
            "mnm" | "nmm" => (Dimension::Torque, 1.0, 1e3),
            "kgcm" | "kgfcm" => (Dimension::Torque, 9.80665, 1e2),
            "n" => (Dimension::Force, 1.0, 1.0),
            "kn" => (Dimension::Force, 1e3, 1.0),
            "a" | "amp" | "amps" => (Dimension::Current, 1.0, 1.0),
            "ma" => (Dimension::Current, 1.0, 1e3),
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
        // `elbow_a` is no current, and `link_n` no force.
        let is_effort = |it: Unit| matches!(it.dimension, Dimension::Force | Dimension::Current);
        let names_effort = ["tau", "effort", "current"].iter().any(|it| fold(name).ends_with(it));
        if Unit::parse(unit).is_some_and(|unit| names_effort || !is_effort(unit)) {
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
