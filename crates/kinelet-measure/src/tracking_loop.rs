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
/// in about `10 τ`. A sample at a repeated time has no weight. After an interval of more than
/// `4 τ` the loop starts again from the plain difference across it: predicting over such gaps
/// would make it unstable.
#[derive(Clone, Debug)]
#[doc(alias = "PLL", alias = "alpha-beta-gamma")]
pub struct TrackingLoop<T: Real, M: Measure<T>> {
    operand: M,
    time_constant: Time,
    /// `time_constant` in seconds, from the first sample on: a `const fn` cannot convert it.
    tau: T,
    /// Intervals below this, ns, need no care. Zero until the first sample.
    ordinary: u32,
    last: Stamp,
    origin: Origin<M::Value>,
    /// The last sample less the estimated position, which stays small however far that goes.
    residual: M::Value,
    velocity: M::Value,
    acceleration: M::Value,
}

impl<T: Real, M: Measure<T>> TrackingLoop<T, M> {
    /// Start with 8 ms for a 12-bit encoder at 1 kHz, and shorten it for a finer one.
    pub const fn new(operand: M, time_constant: Time) -> Self {
        let zero = M::Value::NULL;
        Self {
            operand,
            time_constant,
            tau: T::ZERO,
            ordinary: 0,
            last: Stamp::NEVER,
            origin: Origin::new(zero),
            residual: zero,
            velocity: zero,
            acceleration: zero,
        }
    }

    /// The time constant `τ`.
    pub const fn time_constant(&self) -> Time {
        self.time_constant
    }

    /// Sets `τ`, from the next update on. The estimates do not jump.
    pub fn set_time_constant(&mut self, time_constant: Time) {
        self.time_constant = time_constant;
        self.prepare();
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
    pub const fn acceleration(&self) -> M::Value {
        self.acceleration
    }

    /// The longest interval that the loop predicts over.
    fn reach(&self) -> Time {
        self.time_constant * 4
    }

    fn prepare(&mut self) {
        self.tau = self.time_constant.seconds();
        let ordinary = self.reach().as_nanos().min(i32::MAX as u64) as u32;
        self.ordinary = if self.last == Stamp::NEVER { 0 } else { ordinary };
    }

    /// Predicts over `h = 2 half`, and corrects by the error `e` in position.
    ///
    /// With `w = 1 / (τ + h)` and `θ = τ w`, a triple pole at `θ` needs the gains `1 − θ³`,
    /// `1.5 (1 − θ²) w` and `(1 − θ) w²`.
    fn correct(&mut self, change: M::Value, half: T) -> Result<(), MeasureError> {
        let h = half + half;
        let w = T::ONE / (self.tau + h);
        let theta = self.tau * w;
        let mean_velocity = self.velocity + self.acceleration * half;
        let error = change + self.residual - mean_velocity * h;
        let faded = error * theta;
        let push = (error - faded) * w;
        let acceleration = self.acceleration + push * w;
        // Through the new acceleration, so that one test covers both.
        let velocity = mean_velocity + acceleration * half + push * (theta + theta + T::ONE);
        (self.velocity, self.acceleration) = (finite(velocity)?, acceleration);
        self.residual = faded * theta * theta;
        Ok(())
    }

    fn take(&mut self, time: Time, change: M::Value, half: T) -> Result<(), MeasureError> {
        self.correct(change, half)?;
        self.operand.reading().mark(&mut self.origin);
        self.last = Stamp(time);
        Ok(())
    }

    /// The update for any interval. Apart, so that the ordinary one makes no calls.
    #[cold]
    #[inline(never)]
    fn update_any_interval(&mut self, time: Time) -> Result<(), MeasureError> {
        let interval = self.last.until(time)?;
        self.operand.update(time)?;
        let reading = self.operand.reading();
        let change = finite(reading.since(&self.origin))?;
        match interval {
            None => {}
            Some(Time::ZERO) => return Ok(()),
            Some(interval) if interval <= self.reach() => {
                self.correct(change, T::HALF * interval.seconds::<T>())?;
            }
            Some(gap) => {
                self.velocity = finite(change * (T::ONE / gap.seconds::<T>()))?;
                [self.residual, self.acceleration] = [M::Value::NULL; 2];
            }
        }
        reading.mark(&mut self.origin);
        self.last = Stamp(time);
        self.prepare();
        Ok(())
    }

    /// The rest of an ordinary update, when the count has jumped by more than 32 bits hold.
    #[cold]
    #[inline(never)]
    fn take_jump(&mut self, time: Time, half: T) -> Result<(), MeasureError> {
        self.take(time, self.operand.reading().since(&self.origin), half)
    }
}

impl<T: Real, M: Measure<T>> Measure<T> for TrackingLoop<T, M> {
    type Value = M::Value;

    #[inline]
    fn update(&mut self, time: Time) -> Result<(), MeasureError> {
        // A time that goes back wraps round to a long interval.
        let nanos = time.as_nanos().wrapping_sub(self.last.0.as_nanos());
        if nanos >= self.ordinary.into() {
            return self.update_any_interval(time);
        }
        self.operand.update(time)?;
        let half = T::of_i32(nanos as i32) * T::of(0.5e-9);
        match self.operand.reading().shortly_since(&self.origin) {
            Some(change) => self.take(time, change, half),
            None => self.take_jump(time, half),
        }
    }

    #[inline]
    fn value(&self) -> M::Value {
        self.velocity
    }

    fn derivative_count(&self) -> u32 {
        1
    }

    fn derivative(&self, order: u32) -> Option<M::Value> {
        [self.velocity, self.acceleration].get(order as usize).copied()
    }

    fn reset(&mut self) {
        self.operand.reset();
        (self.last, self.ordinary) = (Stamp::NEVER, 0);
        [self.residual, self.velocity, self.acceleration] = [M::Value::NULL; 3];
    }
}

has_operand!(TrackingLoop<T, M>);
numeric_state! {
    impl[T: Real, M: Measure<T>] TrackingLoop<T, M>;
    tag: b"trck",
    operand: operand as M,
    fields: [last, origin, residual, velocity, acceleration],
    restored: Self::prepare,
}
