//! `[[coupler]]`.

use super::body::{Body, Kind};
use super::frame::Frame;
use super::names::Names;
use super::path::{Path, Paths};
use crate::Error;
use crate::source::Place;
use crate::table::{Table, Value};
use kinelet_state::Time;

#[derive(Clone, Debug)]
pub(crate) struct Coupler {
    pub(crate) name: String,
    pub(crate) place: Place,
    pub(crate) body: usize,
    pub(crate) at: Option<[f64; 3]>,
    /// The hand's start, or the frame that the path is in.
    pub(crate) frame: Frame,
    pub(crate) velocity: [[f64; 3]; 2],
    pub(crate) path: Option<Path>,
    /// Stiffness and damping, then the angular ones.
    pub(crate) gains: [Option<f64>; 4],
    pub(crate) axes: Option<[bool; 6]>,
    pub(crate) max_force: Option<f64>,
    pub(crate) max_torque: Option<f64>,
    pub(crate) scale: Option<f64>,
    pub(crate) force_scale: Option<f64>,
    pub(crate) engage_time: Time,
    /// Mass, damping and greatest stiffness.
    pub(crate) device: Option<[f64; 3]>,
}

const KEYS: &[&str] = &[
    "name",
    "body",
    "at",
    "position",
    "rpy",
    "velocity",
    "angular_velocity",
    "path",
    "stiffness",
    "damping",
    "angular_stiffness",
    "angular_damping",
    "axes",
    "max_force",
    "max_torque",
    "scale",
    "force_scale",
    "engage_time",
    "device",
];
const AXES: [(&str, usize); 6] = [("x", 0), ("y", 1), ("z", 2), ("rx", 3), ("ry", 4), ("rz", 5)];

pub(super) fn read(
    table: &Table,
    index: usize,
    names: &Names,
    bodies: &[Body],
    paths: &mut Paths,
) -> Result<Coupler, Error> {
    table.allow(KEYS)?;
    let name = table.require("body", "\"the name of a body\"")?;
    let body = names.find_body(&name)?;
    if bodies[body].kind != Kind::Dynamic {
        return Err(name.refuse("a dynamic body; to hold a robot's link, fix a body to it"));
    }
    let steady = table.get("velocity").or(table.get("angular_velocity"));
    match (table.get("path"), steady, table.get("scale")) {
        (Some(_), Some(velocity), _) => {
            Err(velocity.error("`path` is given too").with_help("remove one of them"))?
        }
        (None, _, Some(scale)) => Err(scale.error("there is no `path` to scale"))?,
        _ => {}
    }
    let gain = |key| table.optional(key, Value::non_negative);
    let velocity = |key| table.optional(key, Value::vector).map(Option::unwrap_or_default);
    Ok(Coupler {
        name: names.coupler(index),
        place: table.place(),
        body,
        at: table.optional("at", Value::vector)?,
        frame: Frame::read(table)?,
        velocity: [velocity("velocity")?, velocity("angular_velocity")?],
        path: table.optional("path", |file| paths.load(file))?,
        gains: [
            gain("stiffness")?,
            gain("damping")?,
            gain("angular_stiffness")?,
            gain("angular_damping")?,
        ],
        axes: table.optional("axes", read_axes)?,
        max_force: table.optional("max_force", Value::positive)?,
        max_torque: table.optional("max_torque", Value::positive)?,
        scale: table.optional("scale", Value::positive)?,
        force_scale: table.optional("force_scale", Value::positive)?,
        engage_time: table.optional("engage_time", Value::time)?.unwrap_or(Time::ZERO),
        device: table.optional("device", read_device)?,
    })
}

fn read_axes(list: &Value) -> Result<[bool; 6], Error> {
    let mut coupled = [false; 6];
    for axis in list.items(6)? {
        coupled[axis.choice(&AXES)?] = true;
    }
    Ok(coupled)
}

fn read_device(value: &Value) -> Result<[f64; 3], Error> {
    let table = value.table()?;
    table.allow(&["mass", "damping", "max_stiffness"])?;
    Ok([
        table.require("mass", "0.2")?.positive()?,
        table.require("damping", "5.0")?.positive()?,
        table.optional("max_stiffness", Value::positive)?.unwrap_or(f64::INFINITY),
    ])
}
