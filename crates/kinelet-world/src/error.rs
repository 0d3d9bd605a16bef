//! Why a world refused a call.

use core::fmt;

use kinelet_math::{Real, Vector3};
use kinelet_shape::ShapeError;

use crate::{BodyHandle, ColliderHandle, JointHandle, Pool, RobotHandle, SpringHandle};

/// A call that was refused. The world is as it was.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Error {
    /// The block of memory is shorter than [`Capacity::words`](crate::Capacity::words).
    #[non_exhaustive]
    Memory {
        /// The words needed.
        needed: usize,
        /// The words given.
        given: usize,
    },
    /// A pool is too small.
    #[non_exhaustive]
    Full {
        /// Which one.
        pool: Pool,
        /// The size that would have been enough for this call.
        needed: usize,
    },
    /// The body was removed, or belongs to another world.
    NoBody(BodyHandle),
    /// The joint was removed, or belongs to another world.
    NoJoint(JointHandle),
    /// The spring was removed, or belongs to another world.
    NoSpring(SpringHandle),
    /// The collider was removed, or belongs to another world.
    NoCollider(ColliderHandle),
    /// The robot belongs to another world.
    NoRobot(RobotHandle),
    /// A collider's shape is not valid.
    Shape(ShapeError),
    /// An argument is outside its range, or does not suit what it was given to.
    #[non_exhaustive]
    Invalid {
        /// Its name, as the API has it.
        parameter: &'static str,
        /// What it must be.
        requirement: &'static str,
    },
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const GONE: &str = "is not in this world; it was removed, or the handle is another world's";
        match self {
            Self::Memory { needed, given } => write!(
                f,
                "the memory has {given} words and this capacity needs {needed}; \
                 size it with `Capacity::words`"
            ),
            Self::Full { pool, needed } => write!(
                f,
                "no room for more {pool}; use `Capacity::with(Pool::{pool:?}, {needed})` or more"
            ),
            Self::NoBody(handle) => write!(f, "{handle} {GONE}"),
            Self::NoJoint(handle) => write!(f, "{handle} {GONE}"),
            Self::NoSpring(handle) => write!(f, "{handle} {GONE}"),
            Self::NoCollider(handle) => write!(f, "{handle} {GONE}"),
            Self::NoRobot(handle) => write!(f, "{handle} {GONE}"),
            Self::Shape(error) => error.fmt(f),
            Self::Invalid { parameter, requirement } => {
                write!(f, "`{parameter}` must {requirement}")
            }
        }
    }
}

impl core::error::Error for Error {}

/// Refuses `parameter` unless `holds`. The message reads "`parameter` must {requirement}".
#[inline]
pub(crate) fn require(
    holds: bool,
    parameter: &'static str,
    requirement: &'static str,
) -> Result<(), Error> {
    if holds { Ok(()) } else { Err(invalid(parameter, requirement)) }
}

#[inline]
pub(crate) const fn invalid(parameter: &'static str, requirement: &'static str) -> Error {
    Error::Invalid { parameter, requirement }
}

#[inline]
pub(crate) fn finite<'a, T: Real>(
    values: impl IntoIterator<Item = &'a T>,
    parameter: &'static str,
) -> Result<(), Error> {
    require(kinelet_math::all_finite(values), parameter, "be finite")
}

/// A place whose distance from others like it does not overflow.
#[inline(never)]
pub(crate) fn within_reach<T: Real>(
    place: &Vector3<T>,
    parameter: &'static str,
) -> Result<(), Error> {
    finite(place, parameter)?;
    let near = place.dot(place) < T::INFINITY;
    require(near, parameter, "be near enough for its square not to overflow")
}

#[inline]
pub(crate) fn non_negative<T: Real>(value: T, parameter: &'static str) -> Result<(), Error> {
    // The product is not a number for infinity. Two comparisons would become 25 instructions.
    require(value + value * T::ZERO >= T::ZERO, parameter, "be finite and not negative")
}

#[inline]
pub(crate) fn positive<T: Real>(value: T, parameter: &'static str) -> Result<(), Error> {
    require(value > T::ZERO, parameter, "be positive")
}
