//! Why a snapshot was refused.

use core::fmt;

use kinelet_state::StateError;

/// A snapshot that could not be saved, restored, written or read. Nothing has changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum SnapshotError {
    /// The block of memory is too short.
    #[non_exhaustive]
    Memory {
        /// The words needed.
        needed: usize,
        /// The words given.
        given: usize,
    },
    /// The state is larger than the [`SnapshotSize`](crate::SnapshotSize) allows for.
    Full,
    /// Nothing has been saved, or nothing that old is kept.
    Missing,
    /// There are too few bytes to write the snapshot to, or to read it from.
    #[non_exhaustive]
    Truncated {
        /// The bytes needed, as far as is known.
        needed: usize,
        /// The bytes given.
        given: usize,
    },
    /// The bytes are not a snapshot, or fail their checksum.
    Corrupt,
    /// The bytes hold physical state in a form that came after this release.
    Newer,
    /// The bytes were written in the other precision.
    #[non_exhaustive]
    Precision {
        /// The bits in each of their reals.
        bits: u32,
    },
    /// The world has other bodies, joints, springs, colliders or robots than the one saved.
    Topology,
    /// The snapshot holds a value that no world can have.
    Invalid,
    /// The lent components could not be saved, or refused their saved state.
    Component(StateError),
}

impl fmt::Display for SnapshotError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Memory { needed, given } => {
                write!(f, "the memory has {given} words; it must have at least {needed}")
            }
            Self::Full => f.write_str(
                "the state does not fit in the snapshot; make its `SnapshotSize` from the world's \
                 capacity, and add the lent components' size",
            ),
            Self::Missing => {
                f.write_str("there is no such snapshot; save one first, or keep more of them")
            }
            Self::Truncated { needed, given } => {
                write!(f, "there are {given} bytes, and the snapshot takes at least {needed}")
            }
            Self::Corrupt => {
                f.write_str("the bytes are damaged, or are not a snapshot; get another copy")
            }
            Self::Newer => f.write_str("the snapshot is in a later format; update Kinelet"),
            Self::Precision { bits } => {
                write!(f, "the snapshot is in f{bits}; load it into a world of that precision")
            }
            Self::Topology => f.write_str(
                "the snapshot is of another model; add the same bodies, joints, springs, colliders \
                 and robots, each kind in the same order",
            ),
            Self::Invalid => f.write_str(
                "the snapshot holds an impossible state, such as a NaN or a rotation that is not \
                 of unit length; check what wrote it",
            ),
            Self::Component(error) => write!(f, "the lent components: {error}"),
        }
    }
}

impl core::error::Error for SnapshotError {}
