//! `[solver]`. What is left out keeps the world's default.

use crate::Error;
use crate::limits::{CORRECTIONS, SWEEPS};
use crate::source::Place;
use crate::table::Value;

#[derive(Clone, Debug, Default)]
pub(crate) struct Solver {
    pub(crate) place: Place,
    pub(crate) corrections: Option<u32>,
    pub(crate) sweeps: Option<u32>,
    pub(crate) gap_tolerance: Option<f64>,
    pub(crate) gap_limit: Option<f64>,
    pub(crate) loop_softness: Option<f64>,
    pub(crate) sweep_tolerance: Option<f64>,
    pub(crate) push_out_speed: Option<f64>,
}

const KEYS: [&str; 7] = [
    "corrections",
    "sweeps",
    "gap_tolerance",
    "gap_limit",
    "loop_softness",
    "sweep_tolerance",
    "push_out_speed",
];

pub(super) fn read(value: &Value) -> Result<Solver, Error> {
    let table = value.table()?;
    super::refuse_stray_settings(&table)?;
    table.allow(&KEYS)?;
    let positive_or_infinite = |value: &Value| match value.unbounded()? {
        f64::INFINITY => Ok(f64::INFINITY),
        _ => value.positive(),
    };
    Ok(Solver {
        place: table.place(),
        corrections: table.optional("corrections", |count| count.whole(1, CORRECTIONS))?,
        sweeps: table.optional("sweeps", |count| count.whole(1, SWEEPS))?,
        gap_tolerance: table.optional("gap_tolerance", Value::non_negative)?,
        gap_limit: table.optional("gap_limit", positive_or_infinite)?,
        loop_softness: table.optional("loop_softness", Value::non_negative)?,
        sweep_tolerance: table.optional("sweep_tolerance", Value::non_negative)?,
        push_out_speed: table.optional("push_out_speed", Value::non_negative)?,
    })
}
