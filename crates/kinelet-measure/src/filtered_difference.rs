//! Velocity from a difference and a low-pass filter.

use kinelet_math::Real;
use kinelet_state::Time;

use crate::measure::has_operand;
use crate::reading::Origin;
use crate::saving::numeric_state;
use crate::signal::finite;
use crate::stamp::Stamp;
use crate::{Measure, MeasureError, Signal};

/// The difference of the last two samples, through a first-order filter:
/// `v ← v + (Δx − v h) / (τ + h)`.
///
/// It never overshoots, and lags by `τ + h / 2`. The value is the velocity; its derivative, the
/// acceleration, is the same filter on the velocity. A sample at a repeated time is passed over.
#[derive(Clone, Debug)]
pub struct FilteredDifference<T: Real, M: Measure<T>> {
    operand: M,
    time_constant: Time,
    last: Stamp,
    origin: Origin<M::Value>,
    velocity: M::Value,
    acceleration: M::Value,
}

impl<T: Real, M: Measure<T>> FilteredDifference<T, M> {
    /// A time constant of zero gives the plain difference.
    pub const fn new(operand: M, time_constant: Time) -> Self {
        let zero = M::Value::NULL;
        let (last, origin) = (Stamp::NEVER, Origin::new(zero));
        Self { operand, time_constant, last, origin, velocity: zero, acceleration: zero }
    }

    /// The time constant `τ`.
    pub const fn time_constant(&self) -> Time {
        self.time_constant
    }

    /// Sets `τ`, from the next update on.
    pub const fn set_time_constant(&mut self, time_constant: Time) {
        self.time_constant = time_constant;
    }

    /// The velocity, in the operand's unit per second.
    pub const fn velocity(&self) -> M::Value {
        self.velocity
    }

    /// The acceleration, in the operand's unit per second squared.
    pub const fn acceleration(&self) -> M::Value {
        self.acceleration
    }
}

impl<T: Real, M: Measure<T>> Measure<T> for FilteredDifference<T, M> {
    type Value = M::Value;

    #[inline]
    fn update(&mut self, time: Time) -> Result<(), MeasureError> {
        let interval = self.last.until(time)?;
        self.operand.update(time)?;
        let reading = self.operand.reading();
        match interval {
            None => drop(finite(self.operand.value())?),
            Some(Time::ZERO) => return Ok(()),
            Some(interval) => {
                let h: T = interval.seconds();
                let gain = T::ONE / (self.time_constant.seconds::<T>() + h);
                let change = (reading.since(&self.origin) - self.velocity * h) * gain;
                let velocity = self.velocity + change;
                let acceleration = self.acceleration + (change - self.acceleration * h) * gain;
                finite(velocity + acceleration)?;
                (self.velocity, self.acceleration) = (velocity, acceleration);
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
        [self.velocity, self.acceleration].get(order as usize).copied()
    }

    fn reset(&mut self) {
        self.operand.reset();
        self.last = Stamp::NEVER;
        [self.velocity, self.acceleration] = [M::Value::NULL; 2];
    }
}

has_operand!(FilteredDifference<T, M>);
numeric_state! {
    impl[T: Real, M: Measure<T>] FilteredDifference<T, M>;
    tag: b"fdif", operand: operand as M, fields: [last, origin, velocity, acceleration]
}
