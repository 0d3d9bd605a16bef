//! Jerk-limited moves in the least time.
//!
//! A move to rest has up to four parts: a `recovery` from a start outside the limits, a `change` to
//! a top velocity, a cruise, and a change to rest. `approach` chooses the top velocity, `plan` puts
//! the parts together, and `profile` stores them as cubics in whole nanoseconds.

mod approach;
mod change;
mod definition;
mod error;
mod plan;
mod profile;
mod recovery;
mod root;
mod trajectory;

pub use definition::{Limits, MotionState, Target};
pub use error::MoveError;
pub use profile::Move;
pub use trajectory::Trajectory;
