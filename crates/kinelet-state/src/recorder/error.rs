//! Why something could not be recorded, read or replayed.

use core::fmt;

use crate::StateError;

/// Why something could not be recorded, read or replayed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum RecorderError {
    /// The memory is too short.
    #[non_exhaustive]
    Memory {
        /// The words needed.
        needed: usize,
        /// The words given.
        given: usize,
    },
    /// A tick does not have one value for each channel.
    Values,
    /// The controller's state could not be saved or restored.
    State(StateError),
    /// The bytes hold no whole frame of a recording.
    NoRecording,
    /// The recording is in a later release's format.
    Newer,
    /// The recording's reals are not those of the controller.
    #[non_exhaustive]
    Precision {
        /// The bits in each of the recording's.
        bits: u32,
    },
    /// No whole save of the state is followed by a whole tick.
    NothingToReplay,
}

impl From<StateError> for RecorderError {
    fn from(error: StateError) -> Self {
        Self::State(error)
    }
}

impl fmt::Display for RecorderError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Memory { needed, given } => {
                write!(f, "the recorder has {given} words of memory; it needs {needed}")
            }
            Self::Values => f.write_str("give one value for each of the recorder's channels"),
            Self::State(StateError::Overflow { .. }) => f.write_str(
                "the controller's state is larger than `RecorderDef::state` says; give its size",
            ),
            Self::State(error) => error.fmt(f),
            Self::NoRecording => f.write_str(
                "it holds no whole part of a recording; save the bytes as they come, not as text",
            ),
            Self::Newer => {
                f.write_str("a later release made this recording; read it with that one")
            }
            Self::Precision { bits } => {
                write!(f, "the recording is in f{bits}; replay it with a controller in f{bits}")
            }
            Self::NothingToReplay => f.write_str(
                "the recording has no whole tick after a whole save of the state; send it again",
            ),
        }
    }
}

impl core::error::Error for RecorderError {}
