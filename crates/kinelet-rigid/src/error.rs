//! Why an input was refused or a step failed.

use core::fmt;

use kinelet_shape::ShapeError;

use crate::properties::NAME_BYTES;

/// Why a step failed. The body stays at its last good state until the fault is cleared.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum RigidFault {
    /// The pose or velocity would have become infinite or NaN.
    NotFinite,
    /// `M + h D + h² K` is not finite and positive definite.
    Indefinite,
    /// The body would have turned more than 6.4 rad in one step.
    TooFast,
}

impl fmt::Display for RigidFault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::NotFinite => {
                "the state would be infinite or NaN; check the loads and corrections"
            }
            Self::Indefinite => {
                "a load's stiffness or damping is too negative, lopsided or large for the step; \
                 both are positive for a spring and a damper"
            }
            Self::TooFast => "the body would turn more than 6.4 rad in one step; shorten the step",
        })
    }
}

impl core::error::Error for RigidFault {}

/// Why a call on a body or its properties failed. Apart from a fault, it changed nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum RigidError {
    /// A shape, density, mass or inertia was refused.
    Shape(ShapeError),
    /// Another input is out of range.
    #[non_exhaustive]
    Invalid {
        /// The input.
        parameter: &'static str,
        /// What it must be.
        requirement: &'static str,
    },
    /// The name is longer than [`Properties::NAME_BYTES`](crate::Properties::NAME_BYTES).
    NameTooLong,
    /// The body has no mass yet.
    NoMass,
    /// No property has that name.
    UnknownProperty,
    /// The property follows from others, and cannot be written.
    #[non_exhaustive]
    ReadOnly {
        /// Its name.
        property: &'static str,
    },
    /// The call does not belong in the phase that the step is in.
    #[non_exhaustive]
    OutOfOrder {
        /// The phase that comes next.
        next: &'static str,
    },
    /// This step or an earlier one failed.
    Fault(RigidFault),
}

impl From<ShapeError> for RigidError {
    fn from(error: ShapeError) -> Self {
        Self::Shape(error)
    }
}

impl fmt::Display for RigidError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Shape(error) => error.fmt(f),
            Self::Invalid { parameter, requirement } => {
                write!(f, "{parameter} must be {requirement}")
            }
            Self::NameTooLong => write!(f, "the name must be at most {NAME_BYTES} bytes long"),
            Self::NoMass => f.write_str(
                "the body has no mass; give it a shape and a density or mass, or mass properties",
            ),
            Self::UnknownProperty => {
                f.write_str("no property has that name; `Properties::names` lists them")
            }
            Self::ReadOnly { property } => {
                write!(f, "{property} is read-only; set the shape or mass_properties instead")
            }
            Self::OutOfOrder { next } => {
                write!(f, "the call does not belong in this phase of the step; call `{next}` first")
            }
            Self::Fault(fault) => write!(f, "{fault}; then call `clear_fault`"),
        }
    }
}

impl core::error::Error for RigidError {}

/// `Ok` if `holds`, else "`parameter` must be `requirement`".
#[inline]
pub(crate) fn require(
    holds: bool,
    parameter: &'static str,
    requirement: &'static str,
) -> Result<(), RigidError> {
    if holds { Ok(()) } else { Err(RigidError::Invalid { parameter, requirement }) }
}
