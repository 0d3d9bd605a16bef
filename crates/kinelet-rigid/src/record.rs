//! [`Properties`] as `serde` sees them.

use kinelet_math::{Pose, Real, Vector3};
use kinelet_shape::{MassProperties, Shape};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::error::require;
use crate::properties::{MassSource, NAME_BYTES};
use crate::{Properties, RigidError, RigidState};

/// What was set, under the names of [`Properties::get`], and nothing that follows from it.
#[derive(Serialize, Deserialize)]
#[serde(rename = "Properties", default, deny_unknown_fields)]
struct Record<'a, T: Real> {
    name: heapless::String<NAME_BYTES>,
    shape: Option<Shape<'a, T>>,
    collision_shape: Option<Shape<'a, T>>,
    density: Option<T>,
    mass: Option<T>,
    mass_properties: Option<MassProperties<T>>,
    linear_damping: T,
    angular_damping: T,
    gravity: Vector3<T>,
    gravity_enabled: bool,
    active: bool,
    drives_parent: bool,
    local_pose: Pose<T>,
    initial_state: RigidState<T>,
}

impl<'a, T: Real> Record<'a, T> {
    fn of(properties: &Properties<'a, T>) -> Self {
        let (density, mass, mass_properties) = match properties.source {
            MassSource::None => (None, None, None),
            MassSource::Density(density) => (Some(density), None, None),
            MassSource::Mass(mass) => (None, Some(mass), None),
            MassSource::Outright(given) => (None, None, Some(given)),
        };
        Self {
            name: properties.name.clone(),
            shape: properties.shape(),
            collision_shape: properties.collision_shape,
            density,
            mass,
            mass_properties,
            linear_damping: properties.linear_damping(),
            angular_damping: properties.angular_damping(),
            gravity: properties.gravity(),
            gravity_enabled: properties.is_gravity_enabled(),
            active: properties.is_active(),
            drives_parent: properties.drives_parent(),
            local_pose: properties.local_pose(),
            initial_state: properties.initial_state(),
        }
    }

    fn checked(self) -> Result<Properties<'a, T>, RigidError> {
        let sources = [self.density.is_some(), self.mass.is_some(), self.mass_properties.is_some()];
        let single = sources.into_iter().filter(|&given| given).count() <= 1;
        require(single, "at most one of density, mass and mass_properties", "given")?;

        let mut properties = Properties::new();
        properties.name = self.name;
        self.shape.map_or(Ok(()), |shape| properties.set_shape(shape))?;
        self.density.map_or(Ok(()), |density| properties.set_density(density))?;
        self.mass.map_or(Ok(()), |mass| properties.set_mass(mass))?;
        self.mass_properties.map_or(Ok(()), |given| properties.set_mass_properties(given))?;
        properties.set_collision_shape(self.collision_shape)?;
        properties.set_linear_damping(self.linear_damping)?;
        properties.set_angular_damping(self.angular_damping)?;
        properties.set_gravity(self.gravity)?;
        properties.set_gravity_enabled(self.gravity_enabled);
        properties.set_active(self.active);
        properties.set_drives_parent(self.drives_parent);
        properties.set_local_pose(self.local_pose)?;
        properties.set_initial_state(self.initial_state)?;
        Ok(properties)
    }
}

impl<T: Real> Default for Record<'_, T> {
    fn default() -> Self {
        Self::of(&Properties::new())
    }
}

impl<T: Real + Serialize> Serialize for Properties<'_, T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Record::of(self).serialize(serializer)
    }
}

impl<'de, T: Real + Deserialize<'de>> Deserialize<'de> for Properties<'_, T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Record::deserialize(deserializer)?.checked().map_err(serde::de::Error::custom)
    }
}
