//! A motor on a joint of the world or of a robot.

use kinelet_math::Real;

use crate::error::{finite, non_negative, require};
use crate::{Error, JointCoordinate};

/// A motor on a hinge or slider. Units are N·m and rad on a hinge, N and m on a slider.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[must_use]
pub struct Motor<T> {
    /// The target position, and the stiffness and damping that pull towards it.
    servo: Option<(JointCoordinate<T>, T, T)>,
    velocity: T,
    max_force: T,
}

impl<T: Real> Motor<T> {
    /// Holds `velocity` exactly, with up to `max_force`.
    pub const fn velocity(velocity: T, max_force: T) -> Self {
        Self { servo: None, velocity, max_force }
    }

    /// Applies `stiffness × (position − q) + damping × (velocity − v)`, up to `max_force`, where
    /// `velocity` is zero unless [set](Self::with_velocity). Stable at any gains, and without
    /// damping it is a spring that keeps its energy.
    pub fn position(
        position: impl Into<JointCoordinate<T>>,
        stiffness: T,
        damping: T,
        max_force: T,
    ) -> Self {
        Self { servo: Some((position.into(), stiffness, damping)), velocity: T::ZERO, max_force }
    }

    /// The same motor with another target velocity.
    pub const fn with_velocity(mut self, velocity: T) -> Self {
        self.velocity = velocity;
        self
    }

    /// The same motor with another target position, if it has one.
    pub(crate) fn with_target(mut self, position: JointCoordinate<T>) -> Self {
        self.servo = self.servo.map(|(_, stiffness, damping)| (position, stiffness, damping));
        self
    }

    /// The same motor with another cap on its force.
    pub const fn with_max_force(mut self, max_force: T) -> Self {
        self.max_force = max_force;
        self
    }

    /// The target position of a position motor.
    pub fn target_position(&self) -> Option<JointCoordinate<T>> {
        self.servo.map(|(position, ..)| position)
    }

    /// The target velocity.
    pub const fn target_velocity(&self) -> T {
        self.velocity
    }

    /// The stiffness and damping of a position motor.
    pub fn gains(&self) -> Option<(T, T)> {
        self.servo.map(|(_, stiffness, damping)| (stiffness, damping))
    }

    /// The cap on its force.
    pub const fn max_force(&self) -> T {
        self.max_force
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        if let Some((position, stiffness, damping)) = self.servo {
            finite(&[position.rest()], "motor position")?;
            non_negative(stiffness, "motor stiffness")?;
            non_negative(damping, "motor damping")?;
        }
        finite(&[self.velocity], "motor velocity")?;
        require(self.max_force >= T::ZERO, "max_force", "not be negative")
    }
}
