//! What a motor's power stage can be told to do.

use core::fmt;

use kinelet_math::Real;

/// The sense in which a motor is driven.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Direction {
    /// Positive voltage or current.
    Forward,
    /// Negative voltage or current.
    Reverse,
}

/// What a power stage is to do, until it is told otherwise.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum BridgeState {
    /// Leave the winding open: no torque.
    #[default]
    Coast,
    /// Short the winding: a torque against the speed.
    Brake,
    /// Apply a fraction of the supply, or of the full-scale current.
    Pwm {
        /// Its sign.
        direction: Direction,
        /// Its size, out of [`BridgeState::FULL`].
        duty: u16,
    },
}

impl BridgeState {
    /// The duty that is always on.
    pub const FULL: u16 = u16::MAX;

    /// The duty with its sign, from −1 to 1; zero when coasting or braking.
    pub fn signed_duty<T: Real>(self) -> T {
        let Self::Pwm { direction, duty } = self else { return T::ZERO };
        let size = T::of_i32(duty.into()) / T::of_i32(Self::FULL.into());
        if direction == Direction::Forward { size } else { -size }
    }
}

/// A motor's power stage.
pub trait MotorDriver {
    /// What its pins report.
    type Error: fmt::Debug;

    /// Applies `drive` until the next call. If that fails, it leaves the motor driven as little as
    /// it still can.
    fn drive(&mut self, drive: BridgeState) -> Result<(), Self::Error>;

    /// Whether the last call gave zero duty in place of its drive, which must wait for a later
    /// call, as in a reversal.
    fn is_waiting(&self) -> bool {
        false
    }
}

impl<M: MotorDriver + ?Sized> MotorDriver for &mut M {
    type Error = M::Error;

    fn drive(&mut self, drive: BridgeState) -> Result<(), M::Error> {
        (**self).drive(drive)
    }

    fn is_waiting(&self) -> bool {
        (**self).is_waiting()
    }
}
