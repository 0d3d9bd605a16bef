//! One rigid body.
#![no_std]

mod gyroscope;

pub use gyroscope::Gyroscope;
