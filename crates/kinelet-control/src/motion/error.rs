//! Why a move was refused.

use core::fmt;

/// Why a move was refused. A lone [`Move`](crate::Move) is axis 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum MoveError {
    /// A value breaks its rule.
    Invalid {
        /// The axis that it belongs to.
        axis: usize,
        /// What it is.
        parameter: &'static str,
        /// What it must be.
        requirement: &'static str,
    },
    /// The target is past a position limit, or faster than the velocity limit.
    TargetOutsideLimits {
        /// The first such axis.
        axis: usize,
    },
    /// The axis is too fast, and too near a position limit, to reach the target without passing it.
    Overshoot {
        /// The first such axis.
        axis: usize,
    },
    /// The move would take over thirty years, or its numbers overflow.
    TooLong {
        /// The first such axis.
        axis: usize,
    },
    /// A slice does not have one value for each axis.
    Length {
        /// The number of axes.
        needed: usize,
        /// Its length.
        given: usize,
    },
    /// The block of memory is too small.
    Memory {
        /// The words that it must have.
        needed: usize,
    },
}

impl MoveError {
    pub(super) fn require(
        holds: bool,
        parameter: &'static str,
        requirement: &'static str,
    ) -> Result<(), Self> {
        if holds { Ok(()) } else { Err(Self::Invalid { axis: 0, parameter, requirement }) }
    }

    /// The same error, said of axis `index`.
    #[must_use]
    pub const fn on_axis(mut self, index: usize) -> Self {
        if let Self::Invalid { axis, .. }
        | Self::TargetOutsideLimits { axis }
        | Self::Overshoot { axis }
        | Self::TooLong { axis } = &mut self
        {
            *axis = index;
        }
        self
    }
}

impl fmt::Display for MoveError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Invalid { axis, parameter, requirement } => {
                write!(f, "axis {axis}: {parameter} must be {requirement}")
            }
            Self::TargetOutsideLimits { axis } => {
                write!(f, "axis {axis}: the target is outside the limits")
            }
            Self::Overshoot { axis } => {
                write!(f, "axis {axis}: it moves too fast to stay within its position limits")
            }
            Self::TooLong { axis } => {
                write!(f, "axis {axis}: the move would take over thirty years; check the units")
            }
            Self::Length { needed, given } => {
                write!(f, "there are {given} values for {needed} axes")
            }
            Self::Memory { needed } => write!(f, "the memory must have {needed} words"),
        }
    }
}

impl core::error::Error for MoveError {}
