//! `[[body]]`.

use super::frame::Frame;
use super::material::{self, Groups, Surface};
use super::shape::{self, Meshes, Shape};
use crate::Error;
use crate::source::Place;
use crate::table::{Table, Value};

#[derive(Clone, Debug)]
pub(crate) struct Body {
    pub(crate) name: String,
    pub(crate) place: Place,
    pub(crate) kind: Kind,
    pub(crate) shape: Option<Shape>,
    /// `None` unless the body is dynamic.
    pub(crate) mass: Option<Mass>,
    pub(crate) frame: Frame,
    pub(crate) velocity: Option<[f64; 3]>,
    pub(crate) angular_velocity: Option<[f64; 3]>,
    pub(crate) linear_damping: Option<f64>,
    pub(crate) angular_damping: Option<f64>,
    pub(crate) surface: Surface,
    pub(crate) groups: Groups,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Kind {
    Dynamic,
    Fixed,
    Kinematic,
    /// One of a robot's frames, which `moves` unless it is welded to a fixed base.
    Link {
        robot: usize,
        frame: usize,
        moves: bool,
    },
}

pub(crate) const KINDS: [(&str, Kind); 3] =
    [("dynamic", Kind::Dynamic), ("fixed", Kind::Fixed), ("kinematic", Kind::Kinematic)];

#[derive(Clone, Debug)]
pub(crate) struct Mass {
    /// Of `inertia` if it is given, or else of the amount.
    pub(crate) place: Place,
    pub(crate) amount: Amount,
    /// xx, yy, zz, xy, xz, yz.
    pub(crate) inertia: Option<[f64; 6]>,
    pub(crate) center: Option<[f64; 3]>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Amount {
    Mass(f64),
    Density(f64),
}

const KEYS: &[&str] = &[
    "name",
    "kind",
    "shape",
    "mass",
    "density",
    "inertia",
    "center_of_mass",
    "position",
    "rpy",
    "velocity",
    "angular_velocity",
    "linear_damping",
    "angular_damping",
];

pub(super) fn read(table: &Table, name: String, meshes: &mut Meshes) -> Result<Body, Error> {
    table.allow(&[KEYS, &material::KEYS, &Groups::KEYS].concat())?;
    let kind = table.optional("kind", |kind| kind.choice(&KINDS))?.unwrap_or(Kind::Dynamic);
    let shape = table.optional("shape", |shape| shape::read(shape, meshes))?;
    if let (Kind::Dynamic, Some(Shape { kind: shape::Kind::Plane, place })) = (kind, &shape) {
        let error = table.source().error(place, "a plane cannot be dynamic");
        return Err(error.with_help("add `kind = \"fixed\"` to the body"));
    }
    let velocity = |value: &Value| match value.vector()? {
        velocity if kind == Kind::Fixed && velocity != [0.0; 3] => {
            Err(value.error("a fixed body cannot move").with_help("use `kind = \"kinematic\"`"))
        }
        velocity => Ok(velocity),
    };
    let mass = read_mass(table, kind, shape.is_some())?;
    Ok(Body {
        name,
        place: table.place(),
        kind,
        shape,
        mass,
        frame: Frame::read(table)?,
        velocity: table.optional("velocity", velocity)?,
        angular_velocity: table.optional("angular_velocity", velocity)?,
        linear_damping: table.optional("linear_damping", Value::non_negative)?,
        angular_damping: table.optional("angular_damping", Value::non_negative)?,
        surface: material::read_surface(table)?,
        groups: Groups::DEFAULT.read(table)?,
    })
}

impl Body {
    /// Whether forces move it.
    pub(crate) fn is_free(&self) -> bool {
        matches!(self.kind, Kind::Dynamic | Kind::Link { moves: true, .. })
    }
}

fn read_mass(table: &Table, kind: Kind, has_shape: bool) -> Result<Option<Mass>, Error> {
    let inertia = table.optional("inertia", read_inertia)?;
    let center = table.optional("center_of_mass", Value::vector)?;
    let given = match (table.get("mass"), table.get("density")) {
        (Some(_), Some(density)) => {
            return Err(density.error("`mass` is given too").with_help("remove one of them"));
        }
        (Some(mass), None) => Some((Amount::Mass(mass.positive()?), mass)),
        (None, Some(density)) => Some((Amount::Density(density.positive()?), density)),
        (None, None) => None,
    };
    match given {
        _ if kind != Kind::Dynamic => Ok(None),
        None => Err(table
            .error("a dynamic body needs `mass` or `density`")
            .with_help("add one, as in `mass = 1.0`, or add `kind = \"fixed\"`")),
        Some((Amount::Density(_), value)) if !has_shape => {
            Err(value.error("there is no `shape` to fill").with_help("add one, or give `mass`"))
        }
        Some(_) if !has_shape && inertia.is_none() => Err(table
            .error("a body with no `shape` needs `inertia`")
            .with_help("add it in kg·m², as in `inertia = [0.01, 0.01, 0.01]`")),
        Some((amount, value)) => {
            let place = table.get("inertia").unwrap_or(value).place();
            Ok(Some(Mass { place, amount, inertia, center }))
        }
    }
}

fn read_inertia(value: &Value) -> Result<[f64; 6], Error> {
    match value.items(6).map(|items| items.len()) {
        Ok(3) => value.array(Value::positive).map(|[xx, yy, zz]| [xx, yy, zz, 0.0, 0.0, 0.0]),
        Ok(6) => value.array(Value::number),
        _ => Err(value.refuse("[xx, yy, zz] or [xx, yy, zz, xy, xz, yz]")),
    }
}
