//! The inputs of dynamics that are not part of the model.

use kinelet_math::{Real, UnitQuaternion, Vector3, Wrench};

use crate::friction::sign;
use crate::{Coordinate, FrameId, Inertia, JointFriction, RobotError};

/// Which joint friction dynamics includes. All but `None` also include the joints' springs.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Losses<'a, T> {
    /// None.
    None,
    /// The model's damping, without its dry friction.
    Damping,
    /// The model's damping and dry friction. The dry part has the sign of the velocity, and is 0
    /// at rest: it does not make a joint stick.
    Model,
    /// These, one for each entry of `v`, in place of the model's.
    Given(&'a [JointFriction<T>]),
}

impl<T: Real> Losses<'_, T> {
    /// Turns the torques that the links need into those the joints must be given.
    #[inline]
    pub fn add(
        &self,
        coordinates: &[Coordinate<T>],
        v: &[T],
        tau: &mut [T],
    ) -> Result<(), RobotError> {
        self.apply(coordinates, v, tau, |tau, lost| tau + lost, |f, v, tau| tau + f.torque(v, tau))
    }

    /// Turns the torques given to the joints into those that reach the links.
    #[inline]
    pub fn remove(
        &self,
        coordinates: &[Coordinate<T>],
        v: &[T],
        tau: &mut [T],
    ) -> Result<(), RobotError> {
        self.apply(coordinates, v, tau, |tau, lost| tau - lost, JointFriction::load)
    }

    /// The derivatives of the friction of the `coordinate` with this `index`, by its `velocity` and
    /// by the `load` that it passes on.
    #[inline]
    pub fn slopes(&self, coordinate: &Coordinate<T>, index: usize, velocity: T, load: T) -> (T, T) {
        match self {
            Self::None => (T::ZERO, T::ZERO),
            Self::Damping | Self::Model => (coordinate.damping, T::ZERO),
            Self::Given(frictions) => {
                frictions.get(index).map_or((T::ZERO, T::ZERO), |law| law.slopes(velocity, load))
            }
        }
    }

    /// Adds the torques that hold the joints' springs at `q`, as [`add`](Self::add) does friction.
    #[inline]
    pub fn add_springs(&self, coordinates: &[Coordinate<T>], q: &[T], tau: &mut [T]) {
        self.spring_torques(coordinates, q, tau).for_each(|(tau, held)| *tau += held);
    }

    /// Takes the same torques off, as [`remove`](Self::remove) does friction.
    #[inline]
    pub fn remove_springs(&self, coordinates: &[Coordinate<T>], q: &[T], tau: &mut [T]) {
        self.spring_torques(coordinates, q, tau).for_each(|(tau, held)| *tau -= held);
    }

    fn spring_torques<'t>(
        &self,
        coordinates: &[Coordinate<T>],
        q: &[T],
        tau: &'t mut [T],
    ) -> impl Iterator<Item = (&'t mut T, T)> {
        let coordinates = if matches!(self, Self::None) { &[] } else { coordinates };
        let sprung = tau.iter_mut().zip(coordinates).filter(|(_, c)| c.stiffness > T::ZERO);
        sprung.map(|(tau, c)| (tau, c.spring_torque(q)))
    }

    #[inline(always)]
    fn apply(
        &self,
        coordinates: &[Coordinate<T>],
        v: &[T],
        tau: &mut [T],
        combine: impl Fn(T, T) -> T,
        given: impl Fn(&JointFriction<T>, T, T) -> T,
    ) -> Result<(), RobotError> {
        RobotError::check_length("v", v, coordinates.len())?;
        RobotError::check_length("tau", tau, coordinates.len())?;
        let states = tau.iter_mut().zip(v);
        match self {
            Self::None => {}
            Self::Damping => {
                states
                    .zip(coordinates)
                    .for_each(|((tau, &v), c)| *tau = combine(*tau, c.damping * v));
            }
            Self::Model => {
                for ((tau, &v), c) in states.zip(coordinates) {
                    *tau = combine(*tau, c.damping * v + c.friction * sign(v));
                }
            }
            Self::Given(frictions) => {
                RobotError::check_length("friction", frictions, coordinates.len())?;
                states.zip(*frictions).for_each(|((tau, &v), f)| *tau = given(f, v, *tau));
            }
        }
        Ok(())
    }
}

/// Gravity, a payload, friction and external wrenches. They hold for the call they are passed to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Loads<'a, T: Real> {
    gravity: Vector3<T>,
    payload: Option<(FrameId, Inertia<T>)>,
    losses: Losses<'a, T>,
    external: &'a [(FrameId, Wrench<T>)],
}

impl<'a, T: Real> Loads<'a, T> {
    /// Gravity of 9.81 m/s² along −z, and the model's own losses.
    #[inline]
    pub fn new() -> Self {
        Self::under([T::ZERO, T::ZERO, T::of(-9.81)])
    }

    /// This gravity (m/s², world axes), and the model's own losses.
    pub const fn under([x, y, z]: [T; 3]) -> Self {
        Self { gravity: Vector3::new(x, y, z), payload: None, losses: Losses::Model, external: &[] }
    }

    /// Sets gravity, m/s², in the model's world axes.
    #[must_use]
    pub fn with_gravity(mut self, gravity: impl Into<Vector3<T>>) -> Self {
        self.gravity = gravity.into();
        self
    }

    /// Sets gravity from an accelerometer on a fixed base: its `reading` (m/s², +9.81 upward at
    /// rest), and the rotation that turns its axes into the base's. The base's own linear
    /// acceleration is then allowed for too.
    #[must_use]
    pub fn with_accelerometer(
        self,
        reading: impl Into<Vector3<T>>,
        mount: &UnitQuaternion<T>,
    ) -> Self {
        self.with_gravity(-(mount * reading.into()))
    }

    /// Turns gravity into the axes of a tilted base, given the `attitude` from an IMU's filter: the
    /// rotation that turns the base's axes into those gravity is now in.
    #[must_use]
    pub fn with_attitude(self, attitude: &UnitQuaternion<T>) -> Self {
        self.with_gravity(attitude.inverse() * self.gravity)
    }

    /// Fixes a payload to `frame`, with its `inertia` in that frame, in place of any other.
    #[must_use]
    pub const fn with_payload(mut self, frame: FrameId, inertia: Inertia<T>) -> Self {
        self.payload = Some((frame, inertia));
        self
    }

    /// Takes the payload off.
    #[must_use]
    pub const fn without_payload(mut self) -> Self {
        self.payload = None;
        self
    }

    /// Chooses the joint friction.
    #[must_use]
    pub const fn with_losses(mut self, losses: Losses<'a, T>) -> Self {
        self.losses = losses;
        self
    }

    /// Sets the wrenches that the surroundings put on frames: each in world axes, about its
    /// frame's origin.
    #[must_use]
    pub const fn with_external(mut self, wrenches: &'a [(FrameId, Wrench<T>)]) -> Self {
        self.external = wrenches;
        self
    }

    /// Gravity, m/s², in world axes.
    pub const fn gravity(&self) -> &Vector3<T> {
        &self.gravity
    }

    /// The payload's frame, and its inertia there.
    pub const fn payload(&self) -> Option<&(FrameId, Inertia<T>)> {
        self.payload.as_ref()
    }

    /// The joint friction.
    pub const fn losses(&self) -> &Losses<'a, T> {
        &self.losses
    }

    /// The external wrenches.
    pub const fn external(&self) -> &'a [(FrameId, Wrench<T>)] {
        self.external
    }
}

impl<T: Real> Default for Loads<'_, T> {
    fn default() -> Self {
        Self::new()
    }
}
