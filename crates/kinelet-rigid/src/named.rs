//! Properties read and written one at a time, by name: for a console or a tuning link.

use kinelet_math::{Matrix3, Pose, Real, Vector3};
use kinelet_shape::{MassProperties, Shape};

use crate::{Properties, RigidError, RigidState};

/// The value of one property, in the unit of its typed getter. `'t` is the life of text, and `'a`
/// that of a shape's data.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Value<'t, 'a, T: Real> {
    /// A shape or mass that has not been given. Only `collision_shape` can be set to this.
    Unset,
    /// `name`.
    Text(&'t str),
    /// `gravity_enabled`, `active`, `drives_parent`, `valid`.
    Flag(bool),
    /// `density`, `mass`, `linear_damping`, `angular_damping`.
    Number(T),
    /// `gravity`, `center_of_mass`.
    Vector(Vector3<T>),
    /// `inertia`.
    Matrix(Matrix3<T>),
    /// `shape`, `collision_shape`.
    Shape(Shape<'a, T>),
    /// `mass_properties`.
    MassProperties(MassProperties<T>),
    /// `local_pose`.
    Pose(Pose<T>),
    /// `initial_state`.
    State(RigidState<T>),
}

/// Each name, with the kind of value that it takes unless it is read-only.
const NAMES: [(&str, Option<&str>); 17] = [
    ("name", Some("text")),
    ("shape", Some("a shape")),
    ("collision_shape", Some("a shape, or unset")),
    ("density", Some("a number")),
    ("mass", Some("a number")),
    ("mass_properties", Some("mass properties")),
    ("linear_damping", Some("a number")),
    ("angular_damping", Some("a number")),
    ("gravity", Some("a vector")),
    ("gravity_enabled", Some("a flag")),
    ("active", Some("a flag")),
    ("drives_parent", Some("a flag")),
    ("local_pose", Some("a pose")),
    ("initial_state", Some("a state")),
    ("center_of_mass", None),
    ("inertia", None),
    ("valid", None),
];

fn find(name: &str) -> Option<(&'static str, Option<&'static str>)> {
    NAMES.iter().find(|(known, _)| *known == name).copied()
}

impl<'a, T: Real> Properties<'a, T> {
    /// The name of every property.
    #[doc(alias = "getProperties")]
    pub fn names(&self) -> impl Iterator<Item = &'static str> + use<T> {
        NAMES.iter().map(|(name, _)| *name)
    }

    /// Whether [`get`](Self::get) knows this name.
    pub fn is_readable(&self, name: &str) -> bool {
        find(name).is_some()
    }

    /// Whether [`set`](Self::set) takes this name.
    #[doc(alias = "isWriteable")]
    pub fn is_writable(&self, name: &str) -> bool {
        matches!(find(name), Some((_, Some(_))))
    }

    /// The property called `name`.
    #[doc(alias = "getValue")]
    pub fn get(&self, name: &str) -> Result<Value<'_, 'a, T>, RigidError> {
        let mass = self.mass_properties();
        Ok(match name {
            "name" => Value::Text(self.name()),
            "shape" => self.shape().map_or(Value::Unset, Value::Shape),
            "collision_shape" => self.collision_shape().map_or(Value::Unset, Value::Shape),
            "density" => self.density().map_or(Value::Unset, Value::Number),
            "mass" => self.mass().map_or(Value::Unset, Value::Number),
            "mass_properties" => mass.map_or(Value::Unset, Value::MassProperties),
            "linear_damping" => Value::Number(self.linear_damping()),
            "angular_damping" => Value::Number(self.angular_damping()),
            "gravity" => Value::Vector(self.gravity()),
            "gravity_enabled" => Value::Flag(self.is_gravity_enabled()),
            "active" => Value::Flag(self.is_active()),
            "drives_parent" => Value::Flag(self.drives_parent()),
            "local_pose" => Value::Pose(self.local_pose()),
            "initial_state" => Value::State(self.initial_state()),
            "center_of_mass" => mass.map_or(Value::Unset, |m| Value::Vector(m.center_of_mass())),
            "inertia" => mass.map_or(Value::Unset, |m| Value::Matrix(m.inertia())),
            "valid" => Value::Flag(self.is_valid()),
            _ => return Err(RigidError::UnknownProperty),
        })
    }

    /// Sets the property called `name`, through its typed setter.
    #[doc(alias = "setValue")]
    pub fn set(&mut self, name: &str, value: Value<'_, 'a, T>) -> Result<(), RigidError> {
        match (name, value) {
            ("name", Value::Text(text)) => self.set_name(text)?,
            ("shape", Value::Shape(shape)) => self.set_shape(shape)?,
            ("collision_shape", Value::Shape(shape)) => self.set_collision_shape(Some(shape))?,
            ("collision_shape", Value::Unset) => self.set_collision_shape(None)?,
            ("density", Value::Number(density)) => self.set_density(density)?,
            ("mass", Value::Number(mass)) => self.set_mass(mass)?,
            ("mass_properties", Value::MassProperties(mass)) => self.set_mass_properties(mass)?,
            ("linear_damping", Value::Number(damping)) => self.set_linear_damping(damping)?,
            ("angular_damping", Value::Number(damping)) => self.set_angular_damping(damping)?,
            ("gravity", Value::Vector(gravity)) => self.set_gravity(gravity)?,
            ("gravity_enabled", Value::Flag(flag)) => self.set_gravity_enabled(flag),
            ("active", Value::Flag(flag)) => self.set_active(flag),
            ("drives_parent", Value::Flag(flag)) => self.set_drives_parent(flag),
            ("local_pose", Value::Pose(pose)) => self.set_local_pose(pose)?,
            ("initial_state", Value::State(state)) => self.set_initial_state(state)?,
            _ => {
                return Err(match find(name) {
                    Some((parameter, Some(requirement))) => {
                        RigidError::Invalid { parameter, requirement }
                    }
                    Some((property, None)) => RigidError::ReadOnly { property },
                    None => RigidError::UnknownProperty,
                });
            }
        }
        Ok(())
    }
}
