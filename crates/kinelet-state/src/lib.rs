//! Memory that the caller owns, and time that does not drift.
//!
//! ```
//! use kinelet_state::{Arena, StaticBlock, Time};
//!
//! static MEMORY: StaticBlock<{ Arena::words::<Time>(4) }> = StaticBlock::new();
//!
//! let mut arena = Arena::new(MEMORY.take().unwrap());
//! let deadlines = arena.take(4, Time::from_millis(1)).unwrap();
//! assert_eq!(deadlines[3].as_nanos(), 1_000_000);
//! ```
#![no_std]

#[cfg(feature = "std")]
extern crate std;

mod buffer;
mod error;
mod group;
mod memory;
mod numeric_state;
mod time;

pub use buffer::{StateBuffer, StateReader, StateSize};
pub use error::StateError;
pub use group::mix_version;
pub use memory::{Arena, StaticBlock, Word};
pub use numeric_state::{NumericState, step_state};
pub use time::Time;
