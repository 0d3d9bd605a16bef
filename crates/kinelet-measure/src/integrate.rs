//! The time integral of a signal.

use kinelet_math::{Real, add_compensated};
use kinelet_state::Time;

use crate::measure::has_operand;
use crate::saving::numeric_state;
use crate::signal::finite;
use crate::stamp::Stamp;
use crate::{Measure, MeasureError, Signal};

/// The integral of its operand from the first sample, by the trapezoid rule.
///
/// The sum is compensated, so a small rate still moves a large total in `f32`. The first
/// derivative is the operand, and so on.
#[derive(Clone, Debug)]
pub struct Integrate<T: Real, M: Measure<T>> {
    operand: M,
    initial: M::Value,
    last: Stamp,
    rate: M::Value,
    sum: M::Value,
    remainder: M::Value,
}

impl<T: Real, M: Measure<T>> Integrate<T, M> {
    /// An integral that starts at `initial`, and returns there when it is reset.
    pub const fn new(operand: M, initial: M::Value) -> Self {
        let zero = M::Value::NULL;
        Self { operand, initial, last: Stamp::NEVER, rate: zero, sum: initial, remainder: zero }
    }

    /// Sets the total, such as to stop wind-up. One that is not finite is refused.
    #[doc(alias = "setValue")]
    pub fn set_value(&mut self, value: M::Value) -> Result<(), MeasureError> {
        finite(value).map(|value| (self.sum, self.remainder) = (value, M::Value::NULL))
    }
}

impl<T: Real, M: Measure<T>> Measure<T> for Integrate<T, M> {
    type Value = M::Value;

    fn update(&mut self, time: Time) -> Result<(), MeasureError> {
        let interval = self.last.until(time)?.unwrap_or(Time::ZERO);
        self.operand.update(time)?;
        let rate = self.operand.value();
        let area = (self.rate + rate) * (T::HALF * interval.seconds::<T>());
        let (mut sum, mut remainder) = (self.sum, self.remainder);
        let totals = sum.components_mut().iter_mut().zip(remainder.components_mut());
        for ((sum, remainder), area) in totals.zip(area.components()) {
            (*sum, *remainder) = add_compensated(*sum, *remainder, *area);
        }
        self.sum = finite(sum)?;
        (self.remainder, self.rate, self.last) = (remainder, rate, Stamp(time));
        Ok(())
    }

    fn value(&self) -> M::Value {
        self.sum
    }

    fn derivative_count(&self) -> u32 {
        self.operand.derivative_count().saturating_add(1)
    }

    fn derivative(&self, order: u32) -> Option<M::Value> {
        match order {
            0 => Some(self.sum),
            1 => Some(self.rate),
            _ => self.operand.derivative(order - 1),
        }
    }

    fn reset(&mut self) {
        self.operand.reset();
        (self.last, self.sum) = (Stamp::NEVER, self.initial);
        (self.rate, self.remainder) = (M::Value::NULL, M::Value::NULL);
    }
}

has_operand!(Integrate<T, M>);
numeric_state! {
    impl[T: Real, M: Measure<T>] Integrate<T, M>;
    tag: b"intg", operand: operand as M, fields: [last, rate, sum, remainder]
}
