//! What the joints' own motion and torques tell of the surroundings.

mod balance;
mod observer;
mod payload;

pub use observer::MomentumObserver;
pub use payload::PayloadEstimator;

use kinelet_math::{Real, exp_m1};
use kinelet_state::Time;

use crate::RobotError;

/// One tick's measurements.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sample<'a, T> {
    elapsed: Time,
    q: &'a [T],
    v: &'a [T],
    tau: &'a [T],
}

impl<'a, T: Real> Sample<'a, T> {
    /// The time since the last sample, the state now, and the torques that the motors gave *during*
    /// that time: the last command, after its limits.
    pub const fn new(elapsed: Time, q: &'a [T], v: &'a [T], tau: &'a [T]) -> Self {
        Self { elapsed, q, v, tau }
    }
}

/// Two first-order low-pass filters in a row, by their bandwidths in rad/s.
#[derive(Clone, Copy, Debug)]
struct LowPass<T> {
    bandwidths: [T; 2],
    /// The last step, and how much of the gap each filter closes in it.
    step: Time,
    shares: [T; 2],
}

impl<T: Real> LowPass<T> {
    fn new(first: T, second: T) -> Result<Self, RobotError> {
        RobotError::require(first > T::ZERO && second > T::ZERO, "a bandwidth", "positive")?;
        Ok(Self { bandwidths: [first, second], step: Time::ZERO, shares: [T::ZERO; 2] })
    }

    fn set_step(&mut self, step: Time) {
        if step != self.step {
            let seconds: T = step.seconds();
            (self.step, self.shares) = (step, self.bandwidths.map(|rate| -exp_m1(-rate * seconds)));
        }
    }

    fn feed(&self, input: T, middle: &mut T, output: &mut T) {
        *middle += self.shares[0] * (input - *middle);
        *output += self.shares[1] * (*middle - *output);
    }
}
