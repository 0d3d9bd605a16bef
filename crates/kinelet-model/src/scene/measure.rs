//! `[[measure]]`.

use super::names::Names;
use crate::Error;
use crate::columns::{Column, Quantity};
use crate::error::{excerpt, suggest};
use crate::limits::{DELAY_STEPS, FIT_SAMPLES, SCENE_SAMPLES};
use crate::source::Place;
use crate::table::{Table, Value};
use kinelet_measure::{ExtremeKind, Fit};
use kinelet_state::Time;
use std::collections::HashMap;

#[derive(Clone, Debug)]
pub(crate) struct Measure {
    pub(crate) name: String,
    pub(crate) place: Place,
    pub(crate) kind: Kind,
    pub(crate) of: Vec<Quantity>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Kind {
    Constant(f64),
    Variable(f64),
    Time,
    Sinusoid { amplitude: f64, hertz: f64, phase: Option<f64> },
    Plus,
    Minus,
    Scale(f64),
    Quantize(f64),
    Noise { deviation: f64, bias: f64, seed: u64 },
    Differentiate { approximate: bool },
    Integrate(f64),
    Delay { delay: Time, slots: usize },
    Extreme(ExtremeKind),
    SampleAndHold(Time),
    LowPass(Time),
    TrackingLoop(Time),
    FilteredDifference(Time),
    WindowFit { fit: Fit, slots: usize },
    EdgeTiming(Time),
}

impl Kind {
    /// The samples that it remembers.
    pub(super) fn slots(self) -> usize {
        if let Self::Delay { slots, .. } | Self::WindowFit { slots, .. } = self { slots } else { 0 }
    }
}

/// A kind's count of operands, keys and reader.
type Syntax = (usize, &'static [&'static str], Reader);

/// Is given the measure's name and the scene's step.
type Reader = fn(&Table, (&str, Time)) -> Result<Kind, Error>;

const KINDS: [(&str, Syntax); 22] = [
    ("constant", (0, &["value"], |table, _| number(table, "value").map(Kind::Constant))),
    ("variable", (0, &["value"], |table, _| number(table, "value").map(Kind::Variable))),
    ("time", (0, &[], |_, _| Ok(Kind::Time))),
    ("sinusoid", (0, &["amplitude", "frequency", "phase"], sinusoid)),
    ("plus", (2, &[], |_, _| Ok(Kind::Plus))),
    ("minus", (2, &[], |_, _| Ok(Kind::Minus))),
    ("scale", (1, &["factor"], |table, _| number(table, "factor").map(Kind::Scale))),
    (
        "quantize",
        (1, &["unit"], |table, _| table.require("unit", "0.0015")?.positive().map(Kind::Quantize)),
    ),
    ("noise", (1, &["deviation", "bias", "seed"], noise)),
    ("differentiate", (1, &["approximate"], differentiate)),
    ("integrate", (1, &["initial"], integrate)),
    ("delay", (1, &["delay"], |table, (_, step)| delay(table, step))),
    ("minimum", (1, &[], |_, _| Ok(Kind::Extreme(ExtremeKind::Minimum)))),
    ("maximum", (1, &[], |_, _| Ok(Kind::Extreme(ExtremeKind::Maximum)))),
    ("min_abs", (1, &[], |_, _| Ok(Kind::Extreme(ExtremeKind::MinAbs)))),
    ("max_abs", (1, &[], |_, _| Ok(Kind::Extreme(ExtremeKind::MaxAbs)))),
    (
        "sample_and_hold",
        (1, &["period"], |table, _| time(table, "period").map(Kind::SampleAndHold)),
    ),
    ("low_pass", (1, &[TAU], |table, _| time(table, TAU).map(Kind::LowPass))),
    ("tracking_loop", (1, &[TAU], |table, _| time(table, TAU).map(Kind::TrackingLoop))),
    ("filtered_difference", (1, &[TAU], |table, _| time(table, TAU).map(Kind::FilteredDifference))),
    ("window_fit", (1, &["samples", "fit"], window_fit)),
    ("edge_timing", (1, &["timeout"], |table, _| time(table, "timeout").map(Kind::EdgeTiming))),
];
const TAU: &str = "time_constant";

/// A scene's measures and columns so far, and the step at which they are sampled.
pub(super) struct Outputs {
    pub(super) step: Time,
    pub(super) columns: Vec<Column>,
    pub(super) measures: Vec<Measure>,
}

/// Adds each measure, and a column for it, where those after it can find it.
pub(super) fn add_all(tables: &[Table], names: &Names, outputs: &mut Outputs) -> Result<(), Error> {
    if tables.is_empty() {
        return Ok(());
    }
    let &mut Outputs { step, ref mut columns, ref mut measures } = outputs;
    let time = Column::new("t".into(), "s", Quantity::Time);
    let known = columns.iter().cloned().chain([time]);
    let mut known = HashMap::from_iter(known.map(|column| (column.name().to_owned(), column)));
    let mut total_slots = measures.iter().map(|measure| measure.kind.slots()).sum();
    for (index, table) in tables.iter().enumerate() {
        let (operands, keys, read) = table.require("kind", "\"differentiate\"")?.choice(&KINDS)?;
        table.allow(&[&["name", "kind", "of"][..2 + operands.min(1)], keys].concat())?;
        let of = match operands {
            0 => Vec::new(),
            1 => vec![table.require("of", "\"rod.z\"")?],
            _ => {
                let list = table.require("of", "[\"rod.z\", \"rod.x\"]")?;
                let two = list.items(2).ok().filter(|items| items.len() == 2);
                two.ok_or_else(|| list.refuse("a list of two columns"))?
            }
        };
        let of =
            of.iter().map(|name| find(name, &known, columns)).collect::<Result<Vec<_>, _>>()?;
        let (name, index) = (names.measure(index), measures.len());
        let kind = read(table, (&name, step))?;
        total_slots += kind.slots();
        refuse_long_memory(table, total_slots)?;
        let unit = unit_of(kind, &Vec::from_iter(of.iter().map(|it| it.unit())));
        let of = of.iter().map(|column| column.quantity).collect();
        let value = Column::new(name.clone(), &unit, Quantity::Measure(index));
        let time = Column::new(format!("{name}.time"), "s", Quantity::TimeOfExtreme(index));
        for column in [value].into_iter().chain(matches!(kind, Kind::Extreme(_)).then_some(time)) {
            if known.insert(column.name().to_owned(), column.clone()).is_some() {
                let error =
                    table.error(format!("there is a column called {:?} already", column.name()));
                return Err(error.with_help("rename the measure"));
            }
            columns.push(column);
        }
        measures.push(Measure { name, place: table.place(), kind, of });
    }
    Ok(())
}

pub(super) fn refuse_long_memory(table: &Table, slots: usize) -> Result<(), Error> {
    if slots > SCENE_SAMPLES {
        return Err(table.error(format!("the measures now remember over {SCENE_SAMPLES} samples")));
    }
    Ok(())
}

fn find<'k>(
    name: &Value,
    known: &'k HashMap<String, Column>,
    columns: &[Column],
) -> Result<&'k Column, Error> {
    let text = name.text()?;
    known.get(text).ok_or_else(|| {
        name.error(format!("there is no column or earlier measure called {:?}", excerpt(text)))
            .with_help(suggest(text, columns.iter().map(Column::name)))
    })
}

fn number(table: &Table, key: &str) -> Result<f64, Error> {
    table.require(key, "1.0")?.number()
}

fn time(table: &Table, key: &str) -> Result<Time, Error> {
    table.require(key, "0.01")?.time()
}

fn sinusoid(table: &Table, _: (&str, Time)) -> Result<Kind, Error> {
    let in_range = |x| (0.0..=5e8).contains(&x);
    Ok(Kind::Sinusoid {
        amplitude: number(table, "amplitude")?,
        hertz: table.require("frequency", "1.0")?.such_that(in_range, "from 0 to 5e8 Hz")?,
        phase: table.optional("phase", Value::number)?,
    })
}

fn noise(table: &Table, (name, _): (&str, Time)) -> Result<Kind, Error> {
    let bias = table.optional("bias", Value::number)?;
    if bias.is_none() {
        table.require("deviation", "0.01")?;
    }
    let deviation = table.optional("deviation", Value::non_negative)?;
    noise_of(table, name, deviation.unwrap_or(0.0), bias.unwrap_or(0.0))
}

/// The table's `seed` is hashed with the column's name, so that no two columns have the same noise.
pub(super) fn noise_of(
    table: &Table,
    name: &str,
    deviation: f64,
    bias: f64,
) -> Result<Kind, Error> {
    let seed = table.optional("seed", |seed| seed.whole(0, u32::MAX))?.unwrap_or(0);
    let bytes = seed.to_le_bytes().into_iter().chain(name.bytes());
    let fnv = |hash: u64, byte: u8| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
    Ok(Kind::Noise { deviation, bias, seed: bytes.fold(0xcbf2_9ce4_8422_2325, fnv) })
}

fn differentiate(table: &Table, _: (&str, Time)) -> Result<Kind, Error> {
    Ok(Kind::Differentiate {
        approximate: table.optional("approximate", Value::flag)? == Some(true),
    })
}

fn integrate(table: &Table, _: (&str, Time)) -> Result<Kind, Error> {
    Ok(Kind::Integrate(table.optional("initial", Value::number)?.unwrap_or(0.0)))
}

pub(super) fn delay(table: &Table, step: Time) -> Result<Kind, Error> {
    let value = table.require("delay", "0.01")?;
    let delay = value.time()?;
    match delay.as_nanos().div_ceil(step.as_nanos()) {
        steps if steps > DELAY_STEPS.into() => {
            Err(value.refuse(format!("at most {DELAY_STEPS} steps")))
        }
        steps => Ok(Kind::Delay { delay, slots: steps as usize + 2 }),
    }
}

fn window_fit(table: &Table, _: (&str, Time)) -> Result<Kind, Error> {
    let fits = [("line", (Fit::Line, 2)), ("parabola", (Fit::Parabola, 3))];
    let (fit, least) = table.optional("fit", |fit| fit.choice(&fits))?.unwrap_or(fits[1].1);
    let slots = table.require("samples", "32")?.whole(least, FIT_SAMPLES)? as usize;
    Ok(Kind::WindowFit { fit, slots })
}

/// The unit of a measure, from those of its `operands`. An empty unit is one that is not known.
fn unit_of(kind: Kind, operands: &[&str]) -> String {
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
    let rate = |unit| unit_of(Kind::Differentiate { approximate: false }, &[unit]);
    let sum = |unit| unit_of(Kind::Integrate(0.0), &[unit]);
    assert_eq!(["m", "rad/s", "N·s", "m/s³", ""].map(rate), ["m/s", "rad/s²", "N", "", ""]);
    assert_eq!(["m/s²", "m/s", "N·m"].map(sum), ["m/s", "m", "N·m·s"]);
    let difference = |units: [&str; 2]| unit_of(Kind::Minus, &units);
    assert_eq!([["m", "m"], ["", "m"], ["m", "N"]].map(difference), ["m", "m", ""]);
}
