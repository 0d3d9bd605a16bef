//! `[[joint]]`, and the joints that close robots' loops.

use super::body::{self, Body};
use super::names::{End, Names};
use super::robot::Robot;
use crate::Error;
use crate::source::Place;
use crate::table::{Table, Value, read_each};
use kinelet_robot::Loop;

#[derive(Clone, Debug)]
pub(crate) struct Joint {
    pub(crate) name: String,
    pub(crate) place: Place,
    pub(crate) kind: Kind,
    pub(crate) link: Link,
    pub(crate) q: Option<f64>,
    pub(crate) limits: Option<[f64; 2]>,
    pub(crate) friction: Option<f64>,
    pub(crate) damping: Option<f64>,
    pub(crate) motor: Option<Motor>,
    pub(crate) force: Option<f64>,
    pub(crate) break_force: Option<f64>,
    pub(crate) break_torque: Option<f64>,
    pub(crate) collide: Option<bool>,
}

/// What a joint ties together. Points and axes are in the world, at the starting pose; those that
/// a kind has no use for are zero. An anchor that is left out is the origin of `b`.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Link {
    Bodies { ends: [End; 2], anchor: Option<[f64; 3]>, anchor_b: [f64; 3], axes: [[f64; 3]; 2] },
    Joints { joints: [usize; 2], ratio: f64 },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Kind {
    Fixed,
    Hinge,
    Slider,
    Ball,
    Universal,
    Cylindrical,
    Planar,
    Distance,
    Gear,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Motor {
    pub(crate) target: Target,
    pub(crate) max_force: Option<f64>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Target {
    Velocity(f64),
    Position { position: f64, stiffness: f64, damping: f64 },
}

pub(crate) const KINDS: [(&str, Kind); 9] = [
    ("fixed", Kind::Fixed),
    ("hinge", Kind::Hinge),
    ("slider", Kind::Slider),
    ("ball", Kind::Ball),
    ("universal", Kind::Universal),
    ("cylindrical", Kind::Cylindrical),
    ("planar", Kind::Planar),
    ("distance", Kind::Distance),
    ("gear", Kind::Gear),
];

/// What URDF and other engines call the same joints.
const SYNONYMS: [(&str, &str); 6] = [
    ("revolute", "hinge"),
    ("continuous", "hinge"),
    ("prismatic", "slider"),
    ("slide", "slider"),
    ("spherical", "ball"),
    ("weld", "fixed"),
];

const SHARED_KEYS: &[&str] = &["name", "kind", "a", "b", "break_force", "break_torque", "collide"];

impl Kind {
    pub(crate) fn name(self) -> &'static str {
        KINDS.iter().find(|kind| kind.1 == self).map_or("", |kind| kind.0)
    }

    /// Whether it has one coordinate, which limits, motors and gears can act on.
    pub(crate) fn has_coordinate(self) -> bool {
        matches!(self, Self::Hinge | Self::Slider)
    }

    fn keys(self) -> &'static [&'static str] {
        match self {
            Self::Fixed | Self::Ball => &["anchor"],
            Self::Hinge | Self::Slider => {
                &["anchor", "axis", "q", "limits", "friction", "damping", "motor", "force"]
            }
            Self::Universal => &["anchor", "axis", "axis_b"],
            Self::Cylindrical | Self::Planar => &["anchor", "axis"],
            Self::Distance => &["anchor", "anchor_b"],
            Self::Gear => &["ratio"],
        }
    }
}

pub(super) fn read_all(
    tables: &[Table],
    names: &Names,
    bodies: &[Body],
) -> Result<Vec<Joint>, Error> {
    let kinds = read_each(tables, |_, table| read_kind(table))?;
    read_each(tables, |index, table| {
        let link = match kinds[index] {
            Kind::Gear => read_gear(table, names, &kinds)?,
            kind => read_link(table, kind, names, bodies)?,
        };
        Ok(Joint {
            name: names.joint(index),
            place: table.place(),
            kind: kinds[index],
            link,
            q: table.optional("q", Value::number)?,
            limits: table.optional("limits", read_limits)?,
            friction: table.optional("friction", Value::non_negative)?,
            damping: table.optional("damping", Value::non_negative)?,
            motor: table.optional("motor", read_motor)?,
            force: table.optional("force", Value::number)?,
            break_force: table.optional("break_force", Value::positive)?,
            break_torque: table.optional("break_torque", Value::positive)?,
            collide: table.optional("collide", Value::flag)?,
        })
    })
}

/// The joint's kind, once its keys are known to suit it.
fn read_kind(table: &Table) -> Result<Kind, Error> {
    let mut every_key = SHARED_KEYS.to_vec();
    for key in KINDS.iter().flat_map(|kind| kind.1.keys()) {
        if !every_key.contains(key) {
            every_key.push(key);
        }
    }
    table.allow(&every_key)?;
    let value = table.require("kind", "\"hinge\"")?;
    let kind = value.choice(&KINDS).map_err(|error| match value.choice(&SYNONYMS) {
        Ok(ours) => error.with_help(format!("did you mean `{ours}`?")),
        Err(_) => error,
    })?;
    let suits = |key| SHARED_KEYS.contains(&key) || kind.keys().contains(&key);
    if let Some((key, value)) = table.entries().find(|(key, _)| !suits(key)) {
        let others = KINDS.iter().filter(|other| other.1.keys().contains(&key));
        let others = Vec::from_iter(others.map(|other| other.0)).join(", ");
        let error = value.error(format!("a {} joint has no `{key}`", kind.name()));
        return Err(error.with_help(format!("remove it, or use a kind that has: {others}")));
    }
    Ok(kind)
}

fn read_link(table: &Table, kind: Kind, names: &Names, bodies: &[Body]) -> Result<Link, Error> {
    let ends = names.find_ends(table)?;
    if !ends.iter().flatten().any(|&end| bodies[end].is_free()) {
        let help = "make one of them dynamic, or remove the joint";
        return Err(table.error("neither `a` nor `b` is a dynamic body").with_help(help));
    }
    let read = |key, read: fn(&Value) -> Result<[f64; 3], Error>| match kind.keys().contains(&key) {
        true => read(&table.require(key, "[0, 0, 1]")?),
        false => Ok([0.0; 3]),
    };
    let anchor = match kind {
        // These move the same wherever their anchor is.
        Kind::Fixed | Kind::Slider | Kind::Planar => table.optional("anchor", Value::vector)?,
        _ => Some(read("anchor", |value| value.vector())?),
    };
    Ok(Link::Bodies {
        ends,
        anchor,
        anchor_b: read("anchor_b", |value| value.vector())?,
        axes: [
            read("axis", |value| value.direction())?,
            read("axis_b", |value| value.direction())?,
        ],
    })
}

fn read_gear(table: &Table, names: &Names, kinds: &[Kind]) -> Result<Link, Error> {
    let joint = |key| {
        let name = table.require(key, "\"the name of a hinge or slider\"")?;
        match names.find_joint(&name) {
            Ok(joint) if kinds[joint].has_coordinate() => Ok(joint),
            Err(error) if names.find_body(&name).is_err() => Err(error),
            _ => Err(name.refuse("a hinge or slider, since a gear couples two joints")),
        }
    };
    let joints = [joint("a")?, joint("b")?];
    if joints[0] == joints[1] {
        return Err(table.require("b", "")?.refuse("different from `a`"));
    }
    let ratio = table.require("ratio", "-2.0")?.such_that(|x| x != 0.0, "other than 0")?;
    Ok(Link::Joints { joints, ratio })
}

fn read_limits(value: &Value) -> Result<[f64; 2], Error> {
    match value.array(Value::unbounded)? {
        [low, high] if low <= high && low < f64::INFINITY && high > f64::NEG_INFINITY => {
            Ok([low, high])
        }
        _ => Err(value.refuse("[low, high], with the lower first")),
    }
}

fn read_motor(value: &Value) -> Result<Motor, Error> {
    let table = value.table()?;
    table.allow(&["velocity", "position", "stiffness", "damping", "max_force"])?;
    let forms = "write `{ velocity, max_force }` or `{ position, stiffness, damping, max_force }`";
    let position_key = ["position", "stiffness", "damping"].iter().find_map(|key| table.get(key));
    let target = match (table.get("velocity"), position_key) {
        (Some(_), Some(extra)) => Err(extra.error("`velocity` is given too").with_help(forms))?,
        (None, None) => Err(table.error("there is no target").with_help(forms))?,
        (Some(velocity), None) => Target::Velocity(velocity.number()?),
        (None, Some(_)) => Target::Position {
            position: table.require("position", "0.0")?.number()?,
            stiffness: table.require("stiffness", "10.0")?.non_negative()?,
            damping: table.optional("damping", Value::non_negative)?.unwrap_or(0.0),
        },
    };
    let cap = table.get("max_force").filter(|cap| cap.unbounded() != Ok(f64::INFINITY));
    Ok(Motor { target, max_force: cap.as_ref().map(Value::non_negative).transpose()? })
}

/// The joints `ROBOT/loop1`, `ROBOT/loop2` and so on, of each robot.
pub(super) fn of_loops(robots: &[Robot], bodies: &[Body]) -> Vec<Joint> {
    let mut joints = Vec::new();
    for (index, robot) in robots.iter().enumerate() {
        for (closure, number) in robot.closures.iter().zip(1..) {
            let ends = closure.of.frames().map(|end| {
                bodies.iter().position(|body| {
                    matches!(body.kind, body::Kind::Link { robot, frame, .. }
                        if robot == index && frame == end.index())
                })
            });
            // A link that is not a link of the scene is fixed in the world.
            let (anchor, axes) = (Some(closure.anchor), [closure.axis, [0.0; 3]]);
            joints.push(Joint {
                name: format!("{}/loop{number}", robot.name),
                place: robot.place.clone(),
                kind: match closure.of {
                    Loop::Ball(..) => Kind::Ball,
                    Loop::Hinge(..) => Kind::Hinge,
                    Loop::Fixed(..) => Kind::Fixed,
                    _ => unreachable!("files have no other loop"),
                },
                link: Link::Bodies { ends, anchor, anchor_b: [0.0; 3], axes },
                q: None,
                limits: None,
                friction: None,
                damping: None,
                motor: None,
                force: None,
                break_force: None,
                break_torque: None,
                // An MJCF file's own rules say which of its bodies meet.
                collide: robot.urdf.is_mjcf().then_some(true),
            });
        }
    }
    joints
}
