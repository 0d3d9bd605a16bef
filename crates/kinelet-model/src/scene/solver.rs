//! `[solver]`. What is left out keeps the world's default.

use super::settings::refuse_stray_settings;
use crate::Error;
use crate::limits::{ITERATIONS, MAX_SUBSTEPS};
use crate::source::Place;
use crate::table::Value;

#[derive(Clone, Debug, Default)]
pub(crate) struct Solver {
    pub(crate) place: Place,
    pub(crate) max_substeps: Option<u32>,
    pub(crate) iterations: Option<u32>,
    pub(crate) step_tolerance: Option<f64>,
    pub(crate) solver_tolerance: Option<f64>,
    pub(crate) gap_tolerance: Option<f64>,
    pub(crate) gap_limit: Option<f64>,
    pub(crate) push_out_speed: Option<f64>,
    /// A note for each key of [`WITHOUT_EFFECT`] that the file sets.
    pub(crate) notes: Vec<Error>,
}

const KEYS: [&str; 7] = [
    "max_substeps",
    "iterations",
    "step_tolerance",
    "solver_tolerance",
    "gap_tolerance",
    "gap_limit",
    "push_out_speed",
];

/// Keys of format 1 that mean nothing to the solver. Stored scenes must still open.
const WITHOUT_EFFECT: [&str; 4] = ["corrections", "sweeps", "loop_softness", "sweep_tolerance"];

pub(super) fn read(value: &Value) -> Result<Solver, Error> {
    let table = value.table()?;
    refuse_stray_settings(&table)?;
    let idle = Vec::from_iter(WITHOUT_EFFECT.into_iter().filter(|key| table.get(key).is_some()));
    table.allow(&[&KEYS[..], &idle].concat())?;
    let note = |value: Value| {
        value
            .error("this setting has no effect; the solver does not need it")
            .with_help("delete the line")
    };
    let positive_or_infinite = |value: &Value| match value.unbounded()? {
        f64::INFINITY => Ok(f64::INFINITY),
        _ => value.positive(),
    };
    Ok(Solver {
        place: table.place(),
        notes: idle.iter().filter_map(|key| table.get(key)).map(note).collect(),
        max_substeps: table.optional("max_substeps", |count| count.whole(1, MAX_SUBSTEPS))?,
        iterations: table.optional("iterations", |count| count.whole(1, ITERATIONS))?,
        step_tolerance: table.optional("step_tolerance", positive_or_infinite)?,
        solver_tolerance: table.optional("solver_tolerance", Value::non_negative)?,
        gap_tolerance: table.optional("gap_tolerance", Value::non_negative)?,
        gap_limit: table.optional("gap_limit", positive_or_infinite)?,
        push_out_speed: table.optional("push_out_speed", Value::non_negative)?,
    })
}
