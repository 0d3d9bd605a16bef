//! Drives, and a drives file's `[[drive]]`.

use super::joint::UrdfJoint;
use crate::Error;
use crate::table::{Table, Value};
use kinelet_math::Real;
use kinelet_robot::{
    Coordinate, Drive, DriveDef, EncoderSide, JointFriction, LinkJointKind, RobotError,
};

/// The gearbox, motor and encoder of one joint, as its files give them.
#[derive(Clone, Debug)]
pub struct UrdfDrive {
    pub(super) joint: String,
    pub(super) coordinate: usize,
    /// Whether it has a `[[drive]]`, and not only a `<transmission>`.
    pub(crate) is_in_file: bool,
    /// Whether a drives file tells of a motor, and not only of friction or an encoder.
    pub(super) describes_motor: bool,
    pub(crate) gear_ratio: f64,
    pub(crate) torque_constant: Option<f64>,
    pub(crate) max_current: f64,
    pub(crate) rotor_inertia: f64,
    pub(crate) friction: Option<FrictionLaw>,
    pub(crate) torque_offset: f64,
    /// Other joints that turn the motor, and its radians for each unit of them.
    pub(crate) coupling: Vec<(String, f64)>,
    /// With the count that it reads at a position.
    pub(crate) encoder: Option<(EncoderSide<f64>, i64, f64)>,
}

/// The settings of a [`JointFriction`]. Pairs are for positive, then negative velocity.
#[derive(Clone, Copy, Debug)]
pub(crate) struct FrictionLaw {
    pub(crate) coulomb: [f64; 2],
    pub(crate) viscous: [f64; 2],
    pub(crate) load_ratio: [f64; 2],
    pub(crate) stribeck: [f64; 2],
    pub(crate) smoothing: f64,
}

impl UrdfDrive {
    /// The joint's name.
    pub fn joint(&self) -> &str {
        &self.joint
    }

    /// The joint's index in `v`.
    pub fn coordinate(&self) -> usize {
        self.coordinate
    }

    /// The motor's torque constant, N·m/A. If the files give none, the drive has 1, so that its
    /// "current" is the motor's torque.
    pub fn torque_constant(&self) -> Option<f64> {
        self.torque_constant
    }

    /// The drive.
    pub fn drive<T: Real>(&self) -> Drive<T> {
        self.try_drive().expect("it was checked in both precisions")
    }

    pub(super) fn try_drive<T: Real>(&self) -> Result<Drive<T>, RobotError> {
        let definition = DriveDef::new()
            .gear_ratio(T::of(self.gear_ratio))
            .torque_constant(T::of(self.torque_constant.unwrap_or(1.0)))
            .max_current(T::of(self.max_current))
            .rotor_inertia(T::of(self.rotor_inertia))
            .friction(self.friction.map_or(JointFriction::NONE, |law| law.friction()));
        let Some((encoder, count, position)) = self.encoder else { return Drive::new(definition) };
        let encoder = match encoder {
            EncoderSide::Motor(counts) => EncoderSide::Motor(T::of(counts)),
            EncoderSide::Joint(counts) => EncoderSide::Joint(T::of(counts)),
            EncoderSide::Linear(counts) => EncoderSide::Linear(T::of(counts)),
            _ => unreachable!("files have no other encoder"),
        };
        Drive::new(definition.encoder(encoder).zero(count, T::of(position)))
    }

    pub(super) fn geared(joint: &str, gear_ratio: f64) -> Self {
        Self {
            joint: joint.to_owned(),
            coordinate: 0,
            is_in_file: false,
            describes_motor: false,
            gear_ratio,
            torque_constant: None,
            max_current: f64::INFINITY,
            rotor_inertia: 0.0,
            friction: None,
            torque_offset: 0.0,
            coupling: Vec::new(),
            encoder: None,
        }
    }

    /// Reads a `[[drive]]`. What it leaves out comes from the URDF.
    pub(super) fn read(table: &Table<'_>, joint: &UrdfJoint<'_>) -> Result<Self, Error> {
        let ratio =
            table.optional("gear_ratio", |ratio| ratio.such_that(|x| x != 0.0, "other than 0"))?;
        let geared = joint.drive.as_ref().map(|drive| drive.gear_ratio);
        let motor = ["gear_ratio", "torque_constant", "rotor_inertia", "max_force"];
        let gear_ratio = ratio.or(geared).unwrap_or(1.0);
        // A gearbox that the URDF lacks multiplies the motor's turns for every joint alike.
        let scale = gear_ratio / geared.unwrap_or(1.0);
        let coupling = joint.drive.iter().flat_map(|drive| &drive.coupling);
        let drive = Self {
            is_in_file: true,
            coupling: coupling.map(|(other, ratio)| (other.clone(), ratio * scale)).collect(),
            describes_motor: motor.iter().any(|key| table.get(key).is_some()),
            torque_constant: table.optional("torque_constant", Value::positive)?,
            max_current: table.optional("max_current", Value::positive)?.unwrap_or(f64::INFINITY),
            rotor_inertia: table.optional("rotor_inertia", Value::non_negative)?.unwrap_or(0.0),
            friction: table.optional("friction", |value| FrictionLaw::read(value, joint))?,
            torque_offset: table.optional("torque_offset", Value::number)?.unwrap_or(0.0),
            encoder: table.optional("encoder", |value| encoder(&value.table()?, joint.kind))?,
            ..Self::geared(joint.name, gear_ratio)
        };
        if drive.max_current.is_finite() && drive.torque_constant.is_none() {
            return Err(table.error("`max_current` needs a `torque_constant`, in N·m/A"));
        }
        let rounded = drive.try_drive::<f32>().map_err(|error| table.error(error))?;
        if !rounded.reflected_inertia().is_finite() {
            return Err(table.error("the rotor inertia times the ratio squared overflows"));
        }
        Ok(drive)
    }
}

fn encoder(table: &Table<'_>, kind: LinkJointKind) -> Result<(EncoderSide<f64>, i64, f64), Error> {
    table.allow(&["side", "counts", "zero", "position"])?;
    let on_motor =
        table.require("side", "\"motor\"")?.choice(&[("motor", true), ("joint", false)])?;
    let counts = table.require("counts", "4096")?.such_that(|x| x != 0.0, "other than 0")?;
    let encoder = match (on_motor, kind) {
        (true, _) => EncoderSide::Motor(counts),
        (false, LinkJointKind::Slider) => EncoderSide::Linear(counts),
        (false, _) => EncoderSide::Joint(counts),
    };
    let whole = |x: f64| x.fract() == 0.0 && x.abs() < 1e15;
    let zero = table.optional("zero", |zero| zero.such_that(whole, "a whole number of counts"))?;
    let position = table.optional("position", Value::number)?;
    Ok((encoder, zero.unwrap_or(0.0) as i64, position.unwrap_or(0.0)))
}

impl FrictionLaw {
    fn plain(coulomb: f64, viscous: f64) -> Self {
        let (coulomb, viscous) = ([coulomb; 2], [viscous; 2]);
        Self { coulomb, viscous, load_ratio: [0.0; 2], stribeck: [0.0, 1.0], smoothing: 0.0 }
    }

    fn read(value: &Value<'_>, joint: &UrdfJoint<'_>) -> Result<Self, Error> {
        let table = value.table()?;
        table.allow(&[
            "coulomb",
            "viscous",
            "load_ratio",
            "stribeck",
            "stribeck_speed",
            "smoothing",
        ])?;
        let pair = |key, default| {
            let read = |value: &Value<'_>| match value.is_list() {
                true => value.array(Value::non_negative),
                false => value.non_negative().map(|both| [both; 2]),
            };
            Ok::<_, Error>(table.optional(key, read)?.unwrap_or([default; 2]))
        };
        let stribeck = match table.optional("stribeck", Value::non_negative)? {
            Some(excess) => [excess, table.require("stribeck_speed", "0.05")?.positive()?],
            None => [0.0, table.optional("stribeck_speed", Value::positive)?.unwrap_or(1.0)],
        };
        Ok(Self {
            coulomb: pair("coulomb", joint.friction)?,
            viscous: pair("viscous", joint.damping)?,
            load_ratio: pair("load_ratio", 0.0)?,
            stribeck,
            smoothing: table.optional("smoothing", Value::non_negative)?.unwrap_or(0.0),
        })
    }

    /// Whether a model's own dry friction and damping say all of it that a simulation uses.
    pub(crate) fn is_plain(&self) -> bool {
        let is_even = self.coulomb[0] == self.coulomb[1] && self.viscous[0] == self.viscous[1];
        is_even && self.load_ratio == [0.0; 2] && self.stribeck[0] == 0.0
    }

    /// All of a coordinate's friction: its drive's law, and that of the joints that mimic it.
    pub(super) fn of(coordinate: &Coordinate<f64>, drive: Option<&UrdfDrive>) -> Self {
        let law = drive.and_then(|drive| drive.friction).unwrap_or(Self::plain(0.0, 0.0));
        // The coordinate holds the mean of the law's two directions, plus the rest.
        let topped =
            |[a, b]: [f64; 2], total: f64| [a, b].map(|x| x + (total - (a + b) * 0.5).max(0.0));
        let coulomb = topped(law.coulomb, coordinate.friction());
        Self { coulomb, viscous: topped(law.viscous, coordinate.damping()), ..law }
    }

    pub(crate) fn friction<T: Real>(&self) -> JointFriction<T> {
        let pairs = [self.coulomb, self.viscous, self.load_ratio, self.stribeck];
        let [[a, b], [c, d], [e, f], [excess, speed]] = pairs.map(|pair| pair.map(T::of));
        let law = JointFriction::NONE.coulomb(a, b).viscous(c, d).load_ratio(e, f);
        law.stribeck(excess, speed).smoothing(T::of(self.smoothing))
    }
}
