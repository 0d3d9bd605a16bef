//! One rigid body.
#![no_std]

mod gyroscope;
mod implicit;
mod symmetric;

pub use gyroscope::Gyroscope;
pub use implicit::ImplicitLoad;
