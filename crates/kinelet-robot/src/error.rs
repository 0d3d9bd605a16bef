//! What can go wrong in building a model and in using one.

use core::fmt;

/// Why a computation on a robot gave no answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum RobotError {
    /// A slice has the wrong length.
    #[non_exhaustive]
    Length {
        /// The argument.
        of: &'static str,
        /// The length it must have.
        needed: usize,
        /// The length it has.
        given: usize,
    },
    /// An input is NaN or infinite, or so large that the result is.
    NotFinite,
    /// A setting is out of its range.
    #[non_exhaustive]
    Invalid {
        /// The setting.
        parameter: &'static str,
        /// What it must be.
        requirement: &'static str,
    },
    /// The frame is not one of this model's.
    UnknownFrame,
    /// A coordinate moves no mass, so its acceleration is undefined.
    #[non_exhaustive]
    Massless {
        /// Its index in `v`.
        coordinate: usize,
    },
    /// The block of memory is too small.
    #[non_exhaustive]
    Memory {
        /// The words it must have.
        needed: usize,
    },
    /// A closed chain cannot be assembled at these positions on its chosen branch.
    Unreachable,
    /// A closed chain's driven joints do not determine the others at these positions.
    Singular,
}

impl RobotError {
    /// [`Length`](Self::Length), for an implementation of [`Dynamics`](crate::Dynamics).
    #[inline]
    pub const fn length(of: &'static str, needed: usize, given: usize) -> Self {
        Self::Length { of, needed, given }
    }

    /// [`Invalid`](Self::Invalid), which reads "`parameter` must be `requirement`".
    #[inline]
    pub const fn invalid(parameter: &'static str, requirement: &'static str) -> Self {
        Self::Invalid { parameter, requirement }
    }

    /// [`Massless`](Self::Massless), for this index in `v`.
    #[inline]
    pub const fn massless(coordinate: usize) -> Self {
        Self::Massless { coordinate }
    }

    /// `Ok` if the argument called `of` has `needed` items, else [`Length`](Self::Length).
    #[inline]
    pub fn check_length<U>(of: &'static str, items: &[U], needed: usize) -> Result<(), Self> {
        let given = items.len();
        if given == needed { Ok(()) } else { Err(Self::Length { of, needed, given }) }
    }

    /// `Ok` if no value is NaN or infinite, else [`NotFinite`](Self::NotFinite).
    #[inline(always)]
    pub fn check_finite<T: kinelet_math::Real>(values: &[T]) -> Result<(), Self> {
        if kinelet_math::all_finite(values) { Ok(()) } else { Err(Self::NotFinite) }
    }

    pub(crate) fn require(
        holds: bool,
        parameter: &'static str,
        requirement: &'static str,
    ) -> Result<(), Self> {
        if holds { Ok(()) } else { Err(Self::Invalid { parameter, requirement }) }
    }
}

impl fmt::Display for RobotError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Length { of, needed, given } => {
                write!(f, "`{of}` has {given} values; for this robot it must have {needed}")
            }
            Self::NotFinite => f.write_str(
                "an input is NaN, infinite or a zero quaternion, or the result overflows; \
                 check the measurements and the targets",
            ),
            Self::Invalid { parameter, requirement } => {
                write!(f, "{parameter} must be {requirement}")
            }
            Self::UnknownFrame => {
                f.write_str("the frame is not in this model; get it from `Model::find_frame`")
            }
            Self::Massless { coordinate } => write!(
                f,
                "coordinate {coordinate} moves no mass; give its link an inertia or its joint a \
                 rotor inertia, or lock the joint"
            ),
            Self::Memory { needed } => write!(f, "the memory is too small; give {needed} words"),
            Self::Unreachable => f.write_str(
                "the chain does not close on its branch at these positions; check the encoders' \
                 zeros and the link lengths, or allow more iterations",
            ),
            Self::Singular => f.write_str(
                "the chain is at a singular pose, where the driven joints do not hold the others; \
                 move away from it",
            ),
        }
    }
}

impl core::error::Error for RobotError {}

/// Why a model was refused.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct ModelError<'a> {
    /// The link or joint at fault; empty if there is none.
    pub name: &'a str,
    /// What is wrong with it.
    pub problem: ModelProblem<'a>,
}

/// What is wrong with a link, a joint or a whole model.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum ModelProblem<'a> {
    /// The block of memory is too small.
    #[non_exhaustive]
    Memory {
        /// The words that it must have.
        needed: usize,
    },
    /// Two links have this name.
    DuplicateLink,
    /// Two joints have this name.
    DuplicateJoint,
    /// The link's parent, named here, is not defined.
    MissingParent(&'a str),
    /// The link does not descend from the world.
    Cycle,
    /// The link's mass is negative, or its inertia is not finite.
    Inertia,
    /// The joint's axis is zero or not finite.
    Axis,
    /// A setting of the joint is out of range; this says which, and what it must be.
    Setting(&'static str),
    /// The joint mimics one, named here, that is not defined.
    MissingLeader(&'a str),
    /// The joint mimics itself, directly or not, or a planar or floating joint takes part.
    Mimic,
    /// The parts given to [`Model::from_parts`](crate::Model::from_parts) do not fit together.
    Parts,
}

impl fmt::Display for ModelError<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        use ModelProblem::*;
        let name = self.name;
        match self.problem {
            Memory { needed } => RobotError::Memory { needed }.fmt(f),
            DuplicateLink => write!(f, "link {name:?} is defined twice; rename one"),
            DuplicateJoint => write!(f, "joint {name:?} is defined twice; rename one"),
            MissingParent(parent) => {
                write!(f, "link {name:?}: its parent {parent:?} is missing; define it")
            }
            Cycle => write!(
                f,
                "link {name:?}: its parents form a cycle; cut one joint and close it as a loop"
            ),
            Inertia => {
                write!(f, "link {name:?}: its mass must not be negative, and its inertia finite")
            }
            Axis => write!(f, "joint {name:?}: its axis is zero or not finite; give a direction"),
            Setting(rule) => write!(f, "joint {name:?}: {rule}"),
            MissingLeader(leader) => {
                write!(f, "joint {name:?}: it mimics {leader:?}, which is missing; define it")
            }
            Mimic => write!(
                f,
                "joint {name:?}: a mimic joint must be revolute or prismatic, and lead back to \
                 such a joint that mimics none"
            ),
            Parts => f.write_str("the model's parts do not fit together; generate it again"),
        }
    }
}

impl core::error::Error for ModelError<'_> {}
