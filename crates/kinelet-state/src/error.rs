//! Why state could not be saved, restored or stepped.

use core::fmt;

use crate::StateSize;

/// Why state could not be saved, restored or stepped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum StateError {
    /// An append did not fit.
    #[non_exhaustive]
    Overflow {
        /// What the buffer has room for in all.
        capacity: StateSize,
    },
    /// A read went past what was appended.
    #[non_exhaustive]
    Underflow {
        /// What the buffer holds in all.
        size: StateSize,
    },
    /// The state was saved from a component of another version or size.
    Incompatible,
    /// A saved value is one that the component never saves.
    Invalid,
    /// The scratch memory is too short.
    #[non_exhaustive]
    Scratch {
        /// The reals or words needed.
        needed: usize,
        /// The reals or words given.
        given: usize,
    },
    /// The step ends before it starts.
    TimeReversed,
    /// The step would have made a position, velocity or auxiliary variable infinite or NaN.
    NotFinite,
}

impl fmt::Display for StateError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Overflow { capacity } => {
                write!(f, "the state buffer is full at {capacity}; size it with `StateSize::of`")
            }
            Self::Underflow { size } => {
                write!(f, "read past the saved state of {size}; read only what was appended")
            }
            Self::Incompatible => f.write_str(
                "the state was saved from other components, or before their version changed; \
                 save it again",
            ),
            Self::Invalid => f.write_str(
                "the saved state holds an impossible value; read it in the order it was appended",
            ),
            Self::Scratch { needed, given } => {
                write!(f, "the scratch memory has length {given}; it must be at least {needed}")
            }
            Self::TimeReversed => {
                f.write_str("the step ends before it starts; restore saved state to go back")
            }
            Self::NotFinite => f.write_str(
                "the step would make the state infinite or NaN; check the rates or shorten the step",
            ),
        }
    }
}

impl core::error::Error for StateError {}
