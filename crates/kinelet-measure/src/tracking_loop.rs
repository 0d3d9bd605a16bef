//! Velocity and acceleration from a third-order tracking loop.

use kinelet_math::Real;
use kinelet_state::Time;

use crate::measure::has_operand;
use crate::reading::Origin;
use crate::saving::numeric_state;
use crate::signal::finite;
use crate::stamp::Stamp;
use crate::{Measure, MeasureError, Signal};

/// The velocity of a noisy, quantised position. **The estimator to try first.**
///
/// It predicts position, velocity and acceleration, and corrects all three by the error in
/// position, so it follows a constant acceleration with no lag. Its three poles are at
/// `τ / (τ + h)` for each interval `h`. A longer time
/// constant `τ` is quieter and slower: the bandwidth is `1 / τ` rad/s.
///
/// The value is the velocity, and its derivative the acceleration. Both start at zero and settle
/// in about `10 τ`. A sample at a repeated time is passed over. After an interval of more than
/// `4 τ` the loop starts again from the plain difference across it: predicting over such gaps
/// would make it unstable.
#[derive(Clone, Debug)]
#[doc(alias = "PLL", alias = "alpha-beta-gamma")]
pub struct TrackingLoop<T: Real, M: Measure<T>> {
    operand: M,
    time_constant: Time,
    /// `time_constant` in seconds, from the first sample on: a `const fn` cannot convert it.
    tau: T,
    last: Stamp,
    origin: Origin<M::Value>,
    /// The last sample less the estimated position, which stays small however far that goes.
    residual: M::Value,
    velocity: M::Value,
    /// Half the acceleration, which saves the step two products.
    curvature: M::Value,
}

impl<T: Real, M: Measure<T>> TrackingLoop<T, M> {
    /// Start with 8 ms for a 12-bit encoder at 1 kHz, and shorten it for a finer one.
    pub const fn new(operand: M, time_constant: Time) -> Self {
        let zero = M::Value::NULL;
        Self {
            operand,
            time_constant,
            tau: T::ZERO,
            last: Stamp::NEVER,
            origin: Origin::new(zero),
            residual: zero,
            velocity: zero,
            curvature: zero,
        }
    }

    /// The time constant `τ`.
    pub const fn time_constant(&self) -> Time {
        self.time_constant
    }

    /// Sets `τ`, from the next update on. The estimates do not jump.
    pub fn set_time_constant(&mut self, time_constant: Time) {
        (self.time_constant, self.tau) = (time_constant, time_constant.seconds());
    }

    /// The smoothed position, in the operand's unit.
    pub fn position(&self) -> M::Value {
        self.operand.value() - self.operand.reading().since(&self.origin) - self.residual
    }

    /// The velocity, in the operand's unit per second.
    pub const fn velocity(&self) -> M::Value {
        self.velocity
    }

    /// The acceleration, in the operand's unit per second squared.
    pub fn acceleration(&self) -> M::Value {
        self.curvature + self.curvature
    }

    /// Predicts over `h` and corrects, with `θ = τ / (τ + h)` and `w = (1 − θ) / h`. The gains for
    /// a triple pole at `θ` are `1 − θ³`, `1.5 (1 + θ) h w²` and `h w³`.
    #[inline(always)]
    fn correct(&mut self, change: M::Value, h: T, w: T, theta: T) -> Result<(), MeasureError> {
        let half_step = self.curvature * h;
        let mean_velocity = self.velocity + half_step;
        let error = change + self.residual - mean_velocity * h;
        let push = error * (T::HALF * h * w * w);
        let velocity = mean_velocity + half_step + push * (T::of(3.0) * (T::ONE + theta));
        let curvature = self.curvature + push * w;
        finite(velocity + curvature)?;
        (self.velocity, self.curvature) = (velocity, curvature);
        self.residual = error * (theta * theta * theta);
        Ok(())
    }
}

impl<T: Real, M: Measure<T>> Measure<T> for TrackingLoop<T, M> {
    type Value = M::Value;

    #[inline]
    fn update(&mut self, time: Time) -> Result<(), MeasureError> {
        let interval = self.last.until(time)?;
        self.operand.update(time)?;
        let reading = self.operand.reading();
        match interval {
            None => {
                finite(self.operand.value())?;
                self.tau = self.time_constant.seconds();
            }
            Some(Time::ZERO) => return Ok(()),
            Some(interval) => {
                let h: T = interval.seconds();
                let w = T::ONE / (self.tau + h);
                let theta = self.tau * w;
                let change = reading.since(&self.origin);
                if theta < T::of(0.2) {
                    core::hint::cold_path();
                    self.velocity = finite(change * (T::ONE / h))?;
                    [self.residual, self.curvature] = [M::Value::NULL; 2];
                } else {
                    self.correct(change, h, w, theta)?;
                }
            }
        }
        reading.mark(&mut self.origin);
        self.last = Stamp(time);
        Ok(())
    }

    #[inline]
    fn value(&self) -> M::Value {
        self.velocity
    }

    fn derivative_count(&self) -> u32 {
        1
    }

    fn derivative(&self, order: u32) -> Option<M::Value> {
        [self.velocity, self.acceleration()].get(order as usize).copied()
    }

    fn reset(&mut self) {
        self.operand.reset();
        self.last = Stamp::NEVER;
        [self.residual, self.velocity, self.curvature] = [M::Value::NULL; 3];
    }
}

has_operand!(TrackingLoop<T, M>);
numeric_state! {
    impl[T: Real, M: Measure<T>] TrackingLoop<T, M>;
    tag: b"trck",
    operand: operand,
    fields: [last, origin, residual, velocity, curvature],
    restored: |this| this.tau = this.time_constant.seconds(),
}
