//! Memory that the caller owns, time that does not drift, state that can be rolled back, and
//! integrators for your own equations.
//!
//! | for | use |
//! |---|---|
//! | memory without a heap | [`Word`], [`StaticBlock`], [`Arena`] |
//! | time | [`Time`], and [`Timer`] for a hardware timer's readings |
//! | saving and restoring | [`NumericState`], [`StateBuffer`], [`StateReader`], [`StateSize`], [`SizedState`] |
//! | finding out why a loop misbehaved | [`Recorder`]; on the host, with the feature `std`, `Recording` |
//! | stepping | [`step_state`] for a component; [`Integrator`] for a [`System`] |
//!
//! ```
//! use kinelet_state::{Integrator, NumericState, Scheme, StateBuffer, System, Time};
//!
//! struct Spring;
//! impl NumericState<f32> for Spring {}
//! impl System<f32, 1> for Spring {
//!     fn accelerations(&mut self, _: Time, [x]: &[f32; 1], _: &[f32; 1]) -> [f32; 1] {
//!         [-100.0 * x]
//!     }
//! }
//!
//! let mut motion = Integrator::new(Scheme::RungeKutta4, [1.0], [0.0]);
//! let (mut integers, mut reals) = ([0; 8], [0.0; 8]);
//! let mut saved = StateBuffer::new(&mut integers, &mut reals);
//! saved.save(&motion)?;
//!
//! // Look half a swing ahead, then come back.
//! for _ in 0..314 {
//!     motion.step(&mut Spring, Time::from_millis(1), &mut [])?;
//! }
//! assert!(motion.positions()[0] < -0.999);
//! saved.reader().restore(&mut motion)?;
//! assert_eq!(motion.positions(), &[1.0]);
//! # Ok::<(), kinelet_state::StateError>(())
//! ```
#![cfg_attr(doc, doc = concat!("\n", include_str!("../manual.md")))]
#![no_std]

#[cfg(feature = "std")]
extern crate std;

mod buffer;
mod error;
mod group;
mod integrator;
mod memory;
mod numeric_state;
mod recorder;
mod sized;
mod time;
mod timer;

pub use buffer::{StateBuffer, StateReader, StateSize};
pub use error::StateError;
pub use group::mix_version;
pub use integrator::{Integrator, Scheme, System, scratch_words};
pub use memory::{Arena, StaticBlock, Word};
pub use numeric_state::{NumericState, step_state};
pub use recorder::{Channel, Recorder, RecorderDef, RecorderError};
#[cfg(feature = "std")]
pub use recorder::{Difference, RecordedChannel, RecordedTick, Recording, Replay, ReplayTick};
pub use sized::SizedState;
pub use time::Time;
pub use timer::{RangeError, Timer};
