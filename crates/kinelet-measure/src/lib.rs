//! Signals over time, for scalars and vectors, without a heap.
//!
//! A [`Measure`] owns its operands, so a chain of them is one value that fits in a `static`. A
//! chain that starts at an [`Input`] or at [`Counts`] takes samples through [`Feed::sample`].
//!
//! | for | use |
//! |---|---|
//! | sources | [`Input`], [`Counts`], [`Constant`], [`Variable`], [`Seconds`], [`Sinusoid`] |
//! | arithmetic | [`Plus`], [`Minus`], [`Scale`], [`Quantize`] |
//! | a sensor's errors | [`Noise`] |
//! | calculus on exact signals | [`Differentiate`], [`Integrate`] |
//! | velocity from a sensor | [`TrackingLoop`], [`FilteredDifference`], [`WindowFit`], [`EdgeTiming`] |
//! | memory | [`Delay`], [`Extreme`], [`SampleAndHold`], [`LowPass`] |
//! | readings that wrap | [`WrappingCounter`], [`Unwrap`], [`Timer`] |
//!
//! ```
//! use kinelet_measure::{Counts, Feed, Time, TrackingLoop, WrappingCounter};
//!
//! // A 12-bit absolute encoder, read at 1 kHz.
//! let mut counter = WrappingCounter::with_bits(12).unwrap();
//! let angle = Counts::new(core::f32::consts::TAU / 4096.0);
//! let mut velocity = TrackingLoop::new(angle, Time::from_millis(8));
//!
//! let mut estimate = 0.0;
//! for tick in 0..1_000 {
//!     let reading = tick * 10 % 4096;
//!     estimate = velocity.sample(Time::from_millis(tick), counter.update(reading)?)?;
//! }
//! assert!((estimate - 15.34).abs() < 0.01); // rad/s
//! # Ok::<(), Box<dyn core::error::Error>>(())
//! ```
#![cfg_attr(doc, doc = concat!("\n", include_str!("../manual.md")))]
#![no_std]

#[cfg(feature = "std")]
extern crate std;

mod arithmetic;
mod delay;
mod differentiate;
mod edge_timing;
mod error;
mod extreme;
mod filtered_difference;
mod history;
mod hold;
mod integrate;
mod low_pass;
mod measure;
mod noise;
mod reading;
mod saving;
mod signal;
mod sinusoid;
mod source;
mod stamp;
mod tracking_loop;
mod window_fit;
mod wrapping;

pub use arithmetic::{Minus, Plus, Quantize, Scale};
pub use delay::Delay;
pub use differentiate::Differentiate;
pub use edge_timing::EdgeTiming;
pub use error::MeasureError;
pub use extreme::{Extreme, ExtremeKind};
pub use filtered_difference::FilteredDifference;
pub use history::Slot;
pub use hold::SampleAndHold;
pub use integrate::Integrate;
pub use kinelet_state::{
    NumericState, RangeError, StateBuffer, StateError, StateReader, Time, Timer,
};
pub use low_pass::LowPass;
pub use measure::{Feed, Measure};
pub use noise::Noise;
pub use reading::Reading;
pub use signal::Signal;
pub use sinusoid::{Frequency, Sinusoid};
pub use source::{Constant, Counts, Input, Seconds, Variable};
pub use tracking_loop::TrackingLoop;
pub use window_fit::{Fit, WindowFit};
pub use wrapping::{Unwrap, WrappingCounter};
