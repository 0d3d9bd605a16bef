//! Why a step could not be linearised.

use core::fmt;

use crate::{Error, Fault, SnapshotError};

/// A linearisation that was refused or failed. The world and its components are as they were.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum LinearizeError {
    /// There are more or fewer coordinates than degrees of freedom.
    #[non_exhaustive]
    Span {
        /// The coordinates listed.
        listed: usize,
        /// The degrees of freedom, at the present pose.
        degrees_of_freedom: usize,
    },
    /// A coordinate cannot be moved by itself, at the present pose or very near it.
    #[non_exhaustive]
    Dependent {
        /// Its place in the list.
        index: usize,
    },
    /// A coordinate, an input, a size or the scratch memory was refused.
    Refused(Error),
    /// The world has a fault, or a trial step failed.
    Fault(Fault),
    /// The state could not be saved or put back.
    Snapshot(SnapshotError),
}

impl fmt::Display for LinearizeError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Span { listed, degrees_of_freedom } => write!(
                f,
                "{listed} coordinates are listed, and the world has {degrees_of_freedom} degrees \
                 of freedom; list one for each"
            ),
            Self::Dependent { index } => write!(
                f,
                "coordinate {index} is fixed by the joints and the coordinates before it, at or \
                 near this pose; list another, or move away from the singularity"
            ),
            Self::Refused(Error::Memory { needed, given }) => write!(
                f,
                "the scratch has {given} words and needs {needed}; size it with \
                 `Linearization::words`"
            ),
            Self::Refused(error) => error.fmt(f),
            Self::Fault(fault) => write!(f, "the world cannot step from here: {fault}"),
            Self::Snapshot(error) => error.fmt(f),
        }
    }
}

impl core::error::Error for LinearizeError {}

impl From<Error> for LinearizeError {
    fn from(error: Error) -> Self {
        Self::Refused(error)
    }
}

impl From<SnapshotError> for LinearizeError {
    fn from(error: SnapshotError) -> Self {
        Self::Snapshot(error)
    }
}
