//! `[[force]]` and `[[spring]]`.

use super::body::Body;
use super::names::{End, Names};
use crate::Error;
use crate::source::Place;
use crate::table::{Table, Value};

/// A force and a torque that act for the whole run.
#[derive(Clone, Debug)]
pub(crate) struct Force {
    pub(crate) body: usize,
    pub(crate) force: [f64; 3],
    pub(crate) torque: [f64; 3],
    pub(crate) at: Option<[f64; 3]>,
}

#[derive(Clone, Debug)]
pub(crate) struct Spring {
    pub(crate) name: String,
    pub(crate) place: Place,
    pub(crate) ends: [End; 2],
    /// Each in its body's frame.
    pub(crate) points: [[f64; 3]; 2],
    pub(crate) stiffness: f64,
    pub(crate) damping: Option<f64>,
    pub(crate) rest_length: Option<f64>,
}

pub(super) fn read_force(table: &Table, names: &Names, bodies: &[Body]) -> Result<Force, Error> {
    table.allow(&["body", "force", "torque", "at"])?;
    let name = table.require("body", "\"the name of a body\"")?;
    let body = names.find_body(&name)?;
    if !bodies[body].is_free() {
        return Err(name.refuse("a dynamic body or a moving link, since no force moves any other"));
    }
    let torque = table.optional("torque", Value::vector)?;
    if torque.is_none() {
        table.require("force", "[0, 0, 1]")?;
    }
    Ok(Force {
        body,
        force: table.optional("force", Value::vector)?.unwrap_or_default(),
        torque: torque.unwrap_or_default(),
        at: table.optional("at", Value::vector)?,
    })
}

pub(super) fn read_spring(table: &Table, index: usize, names: &Names) -> Result<Spring, Error> {
    table.allow(&["name", "a", "b", "at_a", "at_b", "stiffness", "damping", "rest_length"])?;
    let point = |key| table.optional(key, Value::vector).map(Option::unwrap_or_default);
    Ok(Spring {
        name: names.spring(index),
        place: table.place(),
        ends: names.find_ends(table)?,
        points: [point("at_a")?, point("at_b")?],
        stiffness: table.require("stiffness", "100")?.non_negative()?,
        damping: table.optional("damping", Value::non_negative)?,
        rest_length: table.optional("rest_length", Value::non_negative)?,
    })
}
