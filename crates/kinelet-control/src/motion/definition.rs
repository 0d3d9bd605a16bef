//! What a move is planned from. Lengths are in any one unit, such as rad or m.

use kinelet_math::{Real, abs, all_finite};

use super::MoveError;

/// Where an axis is, and how it moves.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct MotionState<T> {
    /// In rad or m.
    pub position: T,
    /// Per second.
    pub velocity: T,
    /// Per second squared.
    pub acceleration: T,
}

impl<T: Real> MotionState<T> {
    /// From its parts.
    pub const fn new(position: T, velocity: T, acceleration: T) -> Self {
        Self { position, velocity, acceleration }
    }

    /// Still, at `position`.
    pub const fn at_rest(position: T) -> Self {
        Self::new(position, T::ZERO, T::ZERO)
    }

    /// The state after `seconds`, which may be negative, of constant `jerk`.
    pub(super) fn after(&self, jerk: T, seconds: T) -> Self {
        let (gain, half) = (jerk * seconds, seconds * T::HALF);
        let mean_velocity = self.velocity + half * (self.acceleration + gain * T::of(1.0 / 3.0));
        Self {
            position: self.position + seconds * mean_velocity,
            velocity: self.velocity + seconds * self.acceleration + gain * half,
            acceleration: self.acceleration + gain,
        }
    }

    pub(super) fn validate(&self) -> Result<(), MoveError> {
        let finite = all_finite(&[self.position, self.velocity, self.acceleration]);
        MoveError::require(finite, "the start", "finite")
    }
}

/// How a move ends.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Target<T> {
    /// At rest at this position.
    Position(T),
    /// At this velocity for ever or, if a position limit lies ahead, until it must brake to stop
    /// there. `Velocity(0.0)` is the quickest stop.
    Velocity(T),
}

/// What one axis may do, the same in both directions.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Limits<T> {
    pub(super) velocity: T,
    pub(super) acceleration: T,
    pub(super) jerk: T,
    pub(super) lower: T,
    pub(super) upper: T,
}

impl<T: Real> Limits<T> {
    /// The largest speed, acceleration and jerk, at any position. All must be positive, and only
    /// the speed may be infinite.
    pub fn new(velocity: T, acceleration: T, jerk: T) -> Self {
        Self { velocity, acceleration, jerk, lower: -T::INFINITY, upper: T::INFINITY }
    }

    /// Keeps the position within `lower..=upper`. Either may be infinite.
    #[must_use]
    pub const fn range(mut self, lower: T, upper: T) -> Self {
        (self.lower, self.upper) = (lower, upper);
        self
    }

    pub(super) fn validate(&self) -> Result<(), MoveError> {
        let is_rate = |limit: T| limit > T::ZERO && limit < T::INFINITY;
        let rate = "positive and finite";
        MoveError::require(self.velocity > T::ZERO, "the velocity limit", "positive")?;
        MoveError::require(is_rate(self.acceleration), "the acceleration limit", rate)?;
        MoveError::require(is_rate(self.jerk), "the jerk limit", rate)?;
        MoveError::require(self.lower <= self.upper, "the lower limit", "at most the upper one")
    }

    pub(super) fn admit(&self, target: Target<T>) -> Result<(), MoveError> {
        let (Target::Position(value) | Target::Velocity(value)) = target;
        MoveError::require(all_finite(&[value]), "the target", "finite")?;
        let within = match target {
            Target::Position(position) => self.lower <= position && position <= self.upper,
            Target::Velocity(velocity) => abs(velocity) <= self.velocity,
        };
        if within { Ok(()) } else { Err(MoveError::TargetOutsideLimits { axis: 0 }) }
    }
}
