//! How a body's surface, or a `[[pair]]`, behaves in contact.

use super::names::Names;
use crate::Error;
use crate::source::Place;
use crate::table::{Table, Value, read_each};
use std::collections::HashSet;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Surface {
    pub(crate) friction: Option<Friction>,
    pub(crate) restitution: Option<Restitution>,
    pub(crate) rolling: Option<f64>,
    pub(crate) spinning: Option<f64>,
    /// Stiffness and damping.
    pub(crate) compliance: Option<[f64; 2]>,
}

impl Surface {
    /// This, with `other` for what it leaves out.
    pub(super) fn or(self, other: Self) -> Self {
        Self {
            friction: self.friction.or(other.friction),
            restitution: self.restitution.or(other.restitution),
            rolling: self.rolling.or(other.rolling),
            spinning: self.spinning.or(other.spinning),
            compliance: self.compliance.or(other.compliance),
        }
    }
}

/// A bit for each group that a shape is in, and for each that it meets.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Groups(pub(crate) u32, pub(crate) u32);

impl Groups {
    pub(crate) const DEFAULT: Self = Self(1, u32::MAX);
    pub(super) const KEYS: [&str; 2] = ["groups", "collides_with"];

    /// What the table gives, and these for the rest.
    pub(super) fn read(self, table: &Table) -> Result<Self, Error> {
        let bits = |list: &Value| {
            let add = |bits, group: &Value| Ok(bits | 1 << (group.whole(1, 32)? - 1));
            list.items(32)?.iter().try_fold(0_u32, add)
        };
        Ok(Self(
            table.optional("groups", bits)?.unwrap_or(self.0),
            table.optional("collides_with", bits)?.unwrap_or(self.1),
        ))
    }

    pub(crate) fn meets(self, other: Self) -> bool {
        self.0 & other.1 != 0 && self.1 & other.0 != 0
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Friction {
    Coulomb(f64),
    Law { at_rest: f64, sliding: f64, viscous: f64, transition_speed: f64 },
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Restitution {
    Constant(f64),
    Law { min: f64, capture_speed: f64, min_speed: f64 },
}

/// What two bodies meet with, in place of what their own surfaces would give.
#[derive(Clone, Debug)]
pub(crate) struct Pair {
    pub(crate) place: Place,
    pub(crate) bodies: [usize; 2],
    pub(crate) surface: Surface,
    pub(crate) collides: bool,
}

/// The default of `transition_speed` and `capture_speed`, m/s.
const SLOW: f64 = 0.01;

pub(super) const KEYS: [&str; 6] = [
    "friction",
    "restitution",
    "rolling_friction",
    "spinning_friction",
    "contact_stiffness",
    "contact_damping",
];

pub(super) fn read_surface(table: &Table) -> Result<Surface, Error> {
    let damping = table.optional("contact_damping", Value::non_negative)?;
    if damping.is_some() {
        table.require("contact_stiffness", "10000")?;
    }
    let stiffness = table.optional("contact_stiffness", Value::positive)?;
    Ok(Surface {
        friction: table.optional("friction", read_friction)?,
        restitution: table.optional("restitution", read_restitution)?,
        rolling: table.optional("rolling_friction", Value::non_negative)?,
        spinning: table.optional("spinning_friction", Value::non_negative)?,
        compliance: stiffness.map(|stiffness| [stiffness, damping.unwrap_or(0.0)]),
    })
}

pub(super) fn read_pairs(tables: &[Table], names: &Names) -> Result<Vec<Pair>, Error> {
    let mut seen = HashSet::new();
    read_each(tables, |_, table| {
        table.allow(&[&["a", "b", "collide"][..], &KEYS].concat())?;
        let (a, b) = (table.require("a", "\"floor\"")?, table.require("b", "\"puck\"")?);
        let bodies @ [first, second] = [names.find_body(&a)?, names.find_body(&b)?];
        if first == second {
            return Err(b.refuse("different from `a`"));
        }
        if !seen.insert((first.min(second), first.max(second))) {
            return Err(table.error("these bodies have a pair already").with_help("merge the two"));
        }
        let collides = table.optional("collide", Value::flag)?.unwrap_or(true);
        Ok(Pair { place: table.place(), bodies, surface: read_surface(table)?, collides })
    })
}

fn read_friction(value: &Value) -> Result<Friction, Error> {
    let Ok(table) = value.table() else { return value.non_negative().map(Friction::Coulomb) };
    table.allow(&["static", "dynamic", "viscous", "transition_speed"])?;
    let at_rest = table.require("static", "0.6")?.non_negative()?;
    let at_most_static = |x| (0.0..=at_rest).contains(&x);
    let sliding =
        table.optional("dynamic", |v| v.such_that(at_most_static, "from 0 to `static`"))?;
    Ok(Friction::Law {
        at_rest,
        sliding: sliding.unwrap_or(at_rest),
        viscous: table.optional("viscous", Value::non_negative)?.unwrap_or(0.0),
        transition_speed: table.optional("transition_speed", Value::non_negative)?.unwrap_or(SLOW),
    })
}

fn read_restitution(value: &Value) -> Result<Restitution, Error> {
    let fraction = |value: &Value| value.such_that(|x| (0.0..=1.0).contains(&x), "from 0 to 1");
    let Ok(table) = value.table() else { return fraction(value).map(Restitution::Constant) };
    table.allow(&["min", "capture_speed", "min_speed"])?;
    let min = fraction(&table.require("min", "0.5")?)?;
    let capture_speed = table.optional("capture_speed", Value::non_negative)?.unwrap_or(SLOW);
    let above = |value: &Value| value.such_that(|x| x >= capture_speed, "`capture_speed` or more");
    let min_speed = table.optional("min_speed", above)?.unwrap_or(capture_speed);
    Ok(Restitution::Law { min, capture_speed, min_speed })
}
