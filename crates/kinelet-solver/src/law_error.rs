//! Why a contact law refuses a number.

use core::fmt;

use kinelet_math::Real;

/// A parameter or a speed that a [`Friction`](crate::Friction) or a
/// [`Restitution`](crate::Restitution) refuses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum LawError {
    /// The named quantity is negative, infinite or NaN.
    OutOfRange(&'static str),
    /// The dynamic coefficient of friction is above the static one.
    DynamicAboveStatic,
    /// The coefficient of restitution is above 1.
    RestitutionAboveOne,
    /// The capture speed is above the speed at which restitution reaches its minimum.
    CaptureAboveMinSpeed,
}

impl fmt::Display for LawError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::OutOfRange(name) => write!(f, "{name} must be finite, and zero or more"),
            Self::DynamicAboveStatic => {
                f.write_str("dynamic friction is above static friction; it must be at most that")
            }
            Self::RestitutionAboveOne => {
                f.write_str("restitution is above 1, which would add energy; it must be 0 to 1")
            }
            Self::CaptureAboveMinSpeed => f.write_str(
                "restitution's capture_speed is above min_speed; it must be at most that",
            ),
        }
    }
}

impl core::error::Error for LawError {}

#[inline]
pub(crate) fn non_negative<T: Real>(value: T, name: &'static str) -> Result<T, LawError> {
    if value >= T::ZERO && value < T::INFINITY {
        Ok(value)
    } else {
        Err(LawError::OutOfRange(name))
    }
}
