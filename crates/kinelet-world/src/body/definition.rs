//! Describing a body, adding it and removing it.

use kinelet_math::{Pose, Real, Twist, UnitQuaternion, Vector3, abs};
use kinelet_shape::MassProperties;

use super::{Body, Inertia};
use crate::error::{finite, non_negative, require, within_reach};
use crate::{BodyHandle, Error, Pool, World};

/// What moves a body.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum BodyKind {
    /// Nothing.
    Fixed,
    /// The caller, by its velocity or its next pose. It pushes other bodies and is not pushed.
    Kinematic,
    /// Forces and constraints.
    Dynamic,
    /// Its robot. Forces on it and constraints with it act on the robot's joints. See
    /// [`World::add_link`].
    Link,
}

/// A body to add to a world. It starts at rest at the origin.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct BodyDef<T: Real> {
    kind: BodyKind,
    mass: MassProperties<T>,
    pose: Pose<T>,
    velocity: Twist<T>,
    linear_damping: T,
    angular_damping: T,
    gravity: bool,
}

impl<T: Real> BodyDef<T> {
    /// A body that forces move.
    pub const fn dynamic(mass: MassProperties<T>) -> Self {
        Self { kind: BodyKind::Dynamic, mass, ..Self::fixed() }
    }

    /// A body that the caller moves.
    pub const fn kinematic() -> Self {
        Self { kind: BodyKind::Kinematic, ..Self::fixed() }
    }

    /// A body that does not move.
    pub const fn fixed() -> Self {
        Self {
            kind: BodyKind::Fixed,
            mass: MassProperties::UNIT,
            pose: Pose::IDENTITY,
            velocity: Twist::ZERO,
            linear_damping: T::ZERO,
            angular_damping: T::ZERO,
            gravity: true,
        }
    }

    /// The pose of the body frame in the world.
    pub const fn pose(mut self, pose: Pose<T>) -> Self {
        self.pose = pose;
        self
    }

    /// The position of the body frame in the world, m.
    pub fn position(mut self, position: impl Into<Vector3<T>>) -> Self {
        self.pose.position = position.into();
        self
    }

    /// The orientation of the body frame in the world.
    pub const fn rotation(mut self, rotation: UnitQuaternion<T>) -> Self {
        self.pose.rotation = rotation;
        self
    }

    /// The velocity of the centre of mass, m/s, in world axes.
    pub fn velocity(mut self, velocity: impl Into<Vector3<T>>) -> Self {
        self.velocity.linear = velocity.into();
        self
    }

    /// The angular velocity, rad/s, in world axes.
    pub fn angular_velocity(mut self, velocity: impl Into<Vector3<T>>) -> Self {
        self.velocity.angular = velocity.into();
        self
    }

    /// A force against the velocity, N·s/m. Default 0.
    pub const fn linear_damping(mut self, damping: T) -> Self {
        self.linear_damping = damping;
        self
    }

    /// A torque against the angular velocity, N·m·s/rad. Default 0.
    pub const fn angular_damping(mut self, damping: T) -> Self {
        self.angular_damping = damping;
        self
    }

    /// Whether gravity acts on it. Default true.
    pub const fn gravity_enabled(mut self, acts: bool) -> Self {
        self.gravity = acts;
        self
    }
}

/// `pose`, with a rotation that has drifted from unit length, as a sensor's does, brought back.
pub(crate) fn checked_pose<T: Real>(pose: &Pose<T>) -> Result<Pose<T>, Error> {
    within_reach(&pose.position, "position")?;
    let excess = abs(pose.rotation.coords.dot(&pose.rotation.coords) - T::ONE);
    require(excess < T::of(0.01), "rotation", "be a quaternion of unit length")?;
    if excess <= T::of(4.0) * T::EPSILON {
        return Ok(*pose);
    }
    Ok(Pose::new(pose.position, kinelet_math::rotation::advance(&pose.rotation, &super::zero())))
}

pub(super) fn check_velocity<T: Real>(kind: BodyKind, velocity: &Twist<T>) -> Result<(), Error> {
    finite(&velocity.linear, "velocity")?;
    finite(&velocity.angular, "angular_velocity")?;
    require(
        kind != BodyKind::Fixed || *velocity == Twist::ZERO,
        "velocity",
        "be zero for a fixed body; make the body kinematic to move it",
    )
}

impl<T: Real> World<'_, T> {
    /// Adds a body.
    pub fn add_body(&mut self, definition: &BodyDef<T>) -> Result<BodyHandle, Error> {
        let pose = checked_pose(&definition.pose)?;
        finite(&pose.transform_point(&definition.mass.center_of_mass()), "position")?;
        check_velocity(definition.kind, &definition.velocity)?;
        non_negative(definition.linear_damping, "linear_damping")?;
        non_negative(definition.angular_damping, "angular_damping")?;
        let kept = self.capacity.size(Pool::Links).saturating_sub(self.bodies.links);
        let needed = self.bodies.count().saturating_add(kept);
        self.capacity.holds(Pool::Bodies, needed)?;
        let full = Error::Full { pool: Pool::Bodies, needed };
        let key = self.bodies.insert(&Body::GROUND).ok_or(full)?;
        let others = self.bodies.count() - 1 - self.bodies.links;
        self.bodies.most_others = self.bodies.most_others.max(others);
        self.bodies.has_kinematic |= definition.kind == BodyKind::Kinematic;
        let body = self.bodies.at_mut(key.index).ok_or(full)?;
        body.kind = definition.kind;
        body.feels_gravity = definition.gravity;
        body.linear_damping = definition.linear_damping;
        body.angular_damping = definition.angular_damping;
        if body.is_dynamic() {
            body.inertia = Inertia::new(&definition.mass);
        }
        body.set_velocity(&definition.velocity);
        body.place(&pose);
        Ok(BodyHandle(key))
    }

    /// Removes a body with its colliders. Its joints and springs must have been removed first.
    pub fn remove_body(&mut self, handle: BodyHandle) -> Result<(), Error> {
        let index = handle.0.index;
        let body = self.find_body(handle)?;
        require(handle != BodyHandle::WORLD, "body", "not be the world itself")?;
        require(body.kind != BodyKind::Link, "body", "not be a link, which stays with its robot")?;
        require(!body.is_attached(), "body", "have no joints or springs; remove them first")?;
        self.strip_body(index);
        // A step does not ask whether a slot is vacant, and leaves a fixed body alone.
        self.bodies.at_mut(index).into_iter().for_each(|body| *body = Body::GROUND);
        self.bodies.remove(index);
        Ok(())
    }

    pub(crate) fn body_handle(&self, index: u32) -> BodyHandle {
        self.bodies.handle(index)
    }

    #[inline]
    pub(crate) fn find_body(&self, handle: BodyHandle) -> Result<&Body<T>, Error> {
        self.bodies.get(handle.0).ok_or(Error::NoBody(handle))
    }
}
