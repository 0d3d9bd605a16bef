//! Reading a body, and changing it between steps.

use core::fmt;

use kinelet_math::{Pose, Real, Twist, Vector3, Wrench, all_finite, mul, transpose_mul};
use kinelet_shape::MassProperties;

use super::definition::{check_velocity, checked_pose};
use super::{Body, BodyKind, Inertia};
use crate::error::{finite, non_negative, require};
use crate::forest::Stale;
use crate::{BodyHandle, Error, World};

const NOT_A_LINK: &str = "not be a link; set its robot's state instead";

/// A body of a world, to read.
#[derive(Clone, Copy)]
pub struct BodyRef<'w, T: Real> {
    pub(crate) body: &'w Body<T>,
}

impl<T: Real> BodyRef<'_, T> {
    /// What moves it.
    pub fn kind(&self) -> BodyKind {
        self.body.kind
    }

    /// The pose of the body frame in the world.
    #[inline]
    pub fn pose(&self) -> Pose<T> {
        self.body.pose()
    }

    /// The centre of mass in the world, m. For a body that is not dynamic, its frame's origin.
    #[inline]
    pub fn center_of_mass(&self) -> Vector3<T> {
        self.body.now.position
    }

    /// The part of the centre of mass, m, that is too small to show in
    /// [`center_of_mass`](Self::center_of_mass). Add it to differences that must be precise far from
    /// the origin.
    #[inline]
    pub fn center_of_mass_remainder(&self) -> Vector3<T> {
        self.body.now.remainder
    }

    /// The velocity of the centre of mass and the angular velocity, in world axes.
    #[inline]
    pub fn velocity(&self) -> Twist<T> {
        self.body.now.velocity
    }

    /// From the centre of mass to `point` (m, body frame), in world axes.
    #[inline]
    pub fn lever(&self, point: impl Into<Vector3<T>>) -> Vector3<T> {
        self.body.lever(&point.into())
    }

    /// Where `point` (m, body frame) is in the world.
    #[inline]
    pub fn point_position(&self, point: impl Into<Vector3<T>>) -> Vector3<T> {
        self.center_of_mass() + self.lever(point)
    }

    /// The velocity of `point` (m, body frame), m/s, in world axes.
    #[inline]
    pub fn point_velocity(&self, point: impl Into<Vector3<T>>) -> Vector3<T> {
        self.velocity().shifted(&self.lever(point)).linear
    }

    /// Its mass, centre of mass and inertia in the body frame, if it is dynamic.
    pub fn mass_properties(&self) -> Option<MassProperties<T>> {
        self.body.is_dynamic().then_some(self.body.inertia.given)
    }

    /// The linear momentum, kg·m/s, in world axes. Zero unless it is dynamic.
    pub fn momentum(&self) -> Vector3<T> {
        self.velocity().linear * self.mass_properties().map_or(T::ZERO, |given| given.mass())
    }

    /// The angular momentum about its centre of mass, kg·m²/s, in world axes. Zero unless it is
    /// dynamic.
    pub fn angular_momentum(&self) -> Vector3<T> {
        let axes = self.body.principal_axes();
        let spin = transpose_mul(&axes, &self.velocity().angular);
        mul(&axes, &spin.component_mul(&self.body.inertia.principal.values))
    }

    /// The kinetic energy, J. Zero unless it is dynamic.
    pub fn kinetic_energy(&self) -> T {
        Wrench::new(self.momentum(), self.angular_momentum()).power(&self.velocity()) * T::HALF
    }

    /// The linear damping, N·s/m.
    pub fn linear_damping(&self) -> T {
        self.body.linear_damping
    }

    /// The angular damping, N·m·s/rad.
    pub fn angular_damping(&self) -> T {
        self.body.angular_damping
    }
}

impl<T: Real> fmt::Debug for BodyRef<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("BodyRef")
            .field("kind", &self.kind())
            .field("pose", &self.pose())
            .field("velocity", &self.velocity())
            .finish_non_exhaustive()
    }
}

/// A body of a world, to change. Each call takes a fixed time, and a refused one changes nothing.
pub struct BodyMut<'w, T: Real> {
    body: &'w mut Body<T>,
    moved: &'w mut bool,
    stale: &'w mut Stale,
}

impl<T: Real> BodyMut<'_, T> {
    /// Tells the forest of a change, if its coordinates depend on this body.
    fn invalidate(&mut self, stale: Stale) {
        if self.body.is_attached() && self.body.kind != BodyKind::Kinematic {
            *self.stale = stale.max(*self.stale);
        }
    }

    /// Puts the body frame at `pose`, keeping the velocity.
    ///
    /// Set the bodies of a mechanism together: the next step keeps what each joint allows of them,
    /// from the ground or the heaviest body outwards. A hinge counts the turn nearest to its last angle.
    pub fn set_pose(&mut self, pose: Pose<T>) -> Result<(), Error> {
        require(self.body.kind != BodyKind::Link, "body", NOT_A_LINK)?;
        let pose = checked_pose(&pose)?;
        finite(&pose.transform_point(&self.body.center()), "position")?;
        self.body.place(&pose);
        *self.moved = true;
        self.invalidate(Stale::Everything);
        Ok(())
    }

    /// Sets the velocity of the centre of mass and the angular velocity, in world axes.
    /// A kinematic body keeps it until it is changed or given a next pose.
    pub fn set_velocity(&mut self, velocity: Twist<T>) -> Result<(), Error> {
        require(self.body.kind != BodyKind::Link, "body", NOT_A_LINK)?;
        check_velocity(self.body.kind, &velocity)?;
        if velocity != self.body.now.velocity {
            self.invalidate(Stale::Velocities);
        }
        self.body.set_velocity(&velocity);
        (self.body.has_target, self.body.arrived) = (false, false);
        Ok(())
    }

    /// Sends a kinematic body to `pose` over the next step, at the steady velocity that takes.
    /// Lasts one step: without another, the body then stays there.
    pub fn set_next_pose(&mut self, pose: Pose<T>) -> Result<(), Error> {
        require(self.body.kind == BodyKind::Kinematic, "body", "be kinematic to have a next pose")?;
        self.body.target = checked_pose(&pose)?;
        self.body.has_target = true;
        Ok(())
    }

    /// Adds a load about the centre of mass, in world axes, to a body that forces move.
    /// Lasts one step.
    pub fn apply_wrench(&mut self, wrench: Wrench<T>) -> Result<(), Error> {
        require(self.body.moves(), "body", "be dynamic or a moving link to take a force")?;
        let sum = self.body.applied + wrench;
        finite(&sum.force, "force")?;
        finite(&sum.torque, "torque")?;
        (self.body.applied, self.body.loaded) = (sum, true);
        Ok(())
    }

    /// Adds a force (N, world axes) at the centre of mass. Lasts one step.
    pub fn apply_force(&mut self, force: impl Into<Vector3<T>>) -> Result<(), Error> {
        self.apply_wrench(Wrench::new(force, super::zero()))
    }

    /// Adds a torque (N·m, world axes). Lasts one step.
    pub fn apply_torque(&mut self, torque: impl Into<Vector3<T>>) -> Result<(), Error> {
        self.apply_wrench(Wrench::new(super::zero(), torque))
    }

    /// Adds a force (N, world axes) at `point` (m, body frame). Lasts one step.
    pub fn apply_force_at(
        &mut self,
        force: impl Into<Vector3<T>>,
        point: impl Into<Vector3<T>>,
    ) -> Result<(), Error> {
        let (force, point) = (force.into(), point.into());
        finite(&point, "point")?;
        self.apply_wrench(Wrench::new(force, self.body.lever(&point).cross(&force)))
    }

    /// Gives a dynamic body other mass properties. The body frame keeps its pose and its motion,
    /// and joints stay where they are on it.
    pub fn set_mass_properties(&mut self, mass: MassProperties<T>) -> Result<(), Error> {
        require(self.body.is_dynamic(), "body", "be dynamic to have a mass")?;
        let shift = self.body.lever(&mass.center_of_mass());
        let mut state = self.body.now;
        state.position += shift;
        state.velocity = state.velocity.shifted(&shift);
        let origin = state.position - mul(&self.body.axes, &mass.center_of_mass());
        let near = all_finite(&origin) && state.velocity.is_finite();
        require(near, "mass", "have its centre near enough for the body's state to be finite")?;
        self.body.applied = self.body.applied.shifted(&shift);
        self.body.inertia = Inertia::new(&mass);
        self.body.set_state(&state);
        self.invalidate(Stale::Everything);
        Ok(())
    }

    /// Sets the linear damping, N·s/m, until it is changed.
    pub fn set_linear_damping(&mut self, damping: T) -> Result<(), Error> {
        non_negative(damping, "linear_damping")?;
        (self.body.linear_damping, self.body.loaded) = (damping, true);
        Ok(())
    }

    /// Sets the angular damping, N·m·s/rad, until it is changed.
    pub fn set_angular_damping(&mut self, damping: T) -> Result<(), Error> {
        non_negative(damping, "angular_damping")?;
        (self.body.angular_damping, self.body.loaded) = (damping, true);
        Ok(())
    }

    /// Sets whether gravity acts on it, until it is changed.
    pub fn set_gravity_enabled(&mut self, acts: bool) {
        if core::mem::replace(&mut self.body.feels_gravity, acts) != acts {
            self.invalidate(Stale::Everything);
        }
    }
}

impl<T: Real> fmt::Debug for BodyMut<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("BodyMut").field(&BodyRef { body: self.body }).finish()
    }
}

impl<T: Real> World<'_, T> {
    /// A body, to read.
    #[inline]
    pub fn body(&self, handle: BodyHandle) -> Result<BodyRef<'_, T>, Error> {
        Ok(BodyRef { body: self.find_body(handle)? })
    }

    /// A body, to change.
    #[inline]
    pub fn body_mut(&mut self, handle: BodyHandle) -> Result<BodyMut<'_, T>, Error> {
        require(handle != BodyHandle::WORLD, "body", "not be the world itself")?;
        let body = self.bodies.get_mut(handle.0).ok_or(Error::NoBody(handle))?;
        Ok(BodyMut { body, moved: &mut self.moved, stale: self.mechanisms.forest.stale_mut() })
    }

    /// Every body but [`BodyHandle::WORLD`].
    pub fn bodies(&self) -> impl Iterator<Item = (BodyHandle, BodyRef<'_, T>)> {
        self.bodies.iter().skip(1).map(|(key, body)| (BodyHandle(key), BodyRef { body }))
    }
}
