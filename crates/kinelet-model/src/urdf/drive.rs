//! Drives, from `<transmission>` and from a drives file's `[[drive]]`.

use super::Warnings;
use super::joint::UrdfJoint;
use crate::Error;
use crate::error::excerpt;
use crate::table::{Table, Value};
use crate::xml::Element;
use kinelet_math::Real;
use kinelet_robot::{
    Coordinate, Drive, DriveDef, EncoderSide, JointFriction, LinkJointKind, RobotError,
};

/// The gearbox, motor and encoder of one joint, as its files give them.
#[derive(Clone, Debug)]
pub struct UrdfDrive {
    pub(super) joint: String,
    pub(super) coordinate: usize,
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

    fn try_drive<T: Real>(&self) -> Result<Drive<T>, RobotError> {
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

    fn geared(joint: &str, gear_ratio: f64) -> Self {
        Self {
            joint: joint.to_owned(),
            coordinate: 0,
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
        let drive = Self {
            describes_motor: motor.iter().any(|key| table.get(key).is_some()),
            torque_constant: table.optional("torque_constant", Value::positive)?,
            max_current: table.optional("max_current", Value::positive)?.unwrap_or(f64::INFINITY),
            rotor_inertia: table.optional("rotor_inertia", Value::non_negative)?.unwrap_or(0.0),
            friction: table.optional("friction", |value| FrictionLaw::read(value, joint))?,
            torque_offset: table.optional("torque_offset", Value::number)?.unwrap_or(0.0),
            encoder: table.optional("encoder", |value| encoder(&value.table()?, joint.kind))?,
            ..Self::geared(joint.name, ratio.or(geared).unwrap_or(1.0))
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

    /// All of a coordinate's friction: its drive's law, and that of the joints that mimic it.
    pub(super) fn of(coordinate: &Coordinate<f64>, drive: Option<&UrdfDrive>) -> Self {
        let law = drive.and_then(|drive| drive.friction).unwrap_or(Self::plain(0.0, 0.0));
        // The coordinate holds the mean of the law's two directions, plus the rest.
        let topped =
            |[a, b]: [f64; 2], total: f64| [a, b].map(|x| x + (total - (a + b) * 0.5).max(0.0));
        let coulomb = topped(law.coulomb, coordinate.friction());
        Self { coulomb, viscous: topped(law.viscous, coordinate.damping()), ..law }
    }

    pub(super) fn friction<T: Real>(&self) -> JointFriction<T> {
        let pairs = [self.coulomb, self.viscous, self.load_ratio, self.stribeck];
        let [[a, b], [c, d], [e, f], [excess, speed]] = pairs.map(|pair| pair.map(T::of));
        let law = JointFriction::NONE.coulomb(a, b).viscous(c, d).load_ratio(e, f);
        law.stribeck(excess, speed).smoothing(T::of(self.smoothing))
    }
}

/// Reads a `<transmission>`, as the PR2, `ros_control` or `ros2_control` writes it. One that is not
/// a plain gearbox on one joint is a warning.
pub(super) fn transmission(element: Element<'_>, warnings: &mut Warnings) -> Option<UrdfDrive> {
    let element = element.clone().named().map_or(element, |(_, named)| named);
    let kind = element.child("type").or(element.child("plugin")).map(|kind| kind.text());
    let kind = kind.or(element.attribute("type")).unwrap_or("SimpleTransmission");
    let joint = element.child("joint").filter(|_| element.children("joint").count() == 1);
    let name = joint.as_ref().and_then(|joint| joint.attribute("name"));
    let Some(name) = name.filter(|_| kind.ends_with("SimpleTransmission")) else {
        let message =
            format!("it is left out: {:?} is not one gearbox on one joint", excerpt(kind));
        warnings.add(|| element.error(message));
        return None;
    };
    let [of_actuator, of_joint, own] = [element.child("actuator"), joint, Some(element.clone())]
        .map(|holder| {
            let holder = holder?;
            holder.child("mechanicalReduction").or(holder.child("mechanical_reduction"))
        });
    // Only `ros2_control` names a plugin. Its loader reads the joint's reduction, and no other.
    let reduction = if element.child("plugin").is_some() {
        let used = of_joint.as_ref().map_or(Some(1.0), Element::content);
        if let Some(unused) = of_actuator.filter(|it| ![used, Some(1.0)].contains(&it.content())) {
            let message = "ros2_control ignores an actuator's reduction, and so does Kinelet";
            warnings.add(|| unused.error(message).with_help("put it in the <joint>"));
        }
        of_joint
    } else {
        of_actuator.or(of_joint).or(own)
    };
    let drive = reduction.map_or(Some(1.0), |reduction| reduction.content());
    let drive = drive.map(|ratio| UrdfDrive::geared(name, ratio));
    let drive = drive.filter(|drive| drive.try_drive::<f32>().is_ok());
    if drive.is_none() {
        warnings.add(|| element.error("it is left out: its reduction must be a number, not 0"));
    }
    drive
}
