//! A first-order low-pass filter.

use kinelet_math::{Real, exp_m1};
use kinelet_state::Time;

use crate::measure::has_operand;
use crate::reading::Origin;
use crate::saving::numeric_state;
use crate::signal::finite;
use crate::stamp::Stamp;
use crate::{Measure, MeasureError, Signal};

/// `τ dy/dt = x − y`, starting at the first sample, with its first derivative.
///
/// It is exact for an input that is straight between samples, however long or uneven the
/// intervals. The cut-off is `1 / (2π τ)` Hz.
#[derive(Clone, Debug)]
pub struct LowPass<T: Real, M: Measure<T>> {
    operand: M,
    time_constant: Time,
    /// The last interval and its two gains, since the exponential is most of the cost.
    gains: Option<(Time, T, T)>,
    last: Stamp,
    origin: Origin<M::Value>,
    /// `x − y`. Kept in place of `y`, which would stall short of `x` when the gain is small.
    lag: M::Value,
    value: M::Value,
}

impl<T: Real, M: Measure<T>> LowPass<T, M> {
    /// A time constant of zero passes the operand unchanged.
    pub const fn new(operand: M, time_constant: Time) -> Self {
        let zero = M::Value::NULL;
        let (last, origin) = (Stamp::NEVER, Origin::new(zero));
        Self { operand, time_constant, gains: None, last, origin, lag: zero, value: zero }
    }

    /// The time constant `τ`.
    pub const fn time_constant(&self) -> Time {
        self.time_constant
    }

    /// Sets `τ`, from the next update on.
    pub const fn set_time_constant(&mut self, time_constant: Time) {
        (self.time_constant, self.gains) = (time_constant, None);
    }

    /// `g = 1 − exp(−h/τ)` and `g τ / h`, in `lag ← lag − g lag + (g τ / h) Δx`.
    fn gains(&mut self, interval: Time) -> (T, T) {
        if let Some((cached, decay, carry)) = self.gains
            && cached == interval
        {
            return (decay, carry);
        }
        let (decay, carry) = match (self.time_constant, interval) {
            (Time::ZERO, _) => (T::ONE, T::ZERO),
            (_, Time::ZERO) => (T::ZERO, T::ONE),
            (time_constant, _) => {
                let ratio = interval.seconds::<T>() / time_constant.seconds::<T>();
                let decay = -exp_m1(-ratio);
                (decay, decay / ratio)
            }
        };
        self.gains = Some((interval, decay, carry));
        (decay, carry)
    }
}

impl<T: Real, M: Measure<T>> Measure<T> for LowPass<T, M> {
    type Value = M::Value;

    fn update(&mut self, time: Time) -> Result<(), MeasureError> {
        let interval = self.last.until(time)?;
        self.operand.update(time)?;
        let reading = self.operand.reading();
        let lag = interval.map_or(M::Value::NULL, |interval| {
            let (decay, carry) = self.gains(interval);
            self.lag + (reading.since(&self.origin) * carry - self.lag * decay)
        });
        self.value = finite(self.operand.value() - lag)?;
        (self.lag, self.last) = (lag, Stamp(time));
        reading.mark(&mut self.origin);
        Ok(())
    }

    fn value(&self) -> M::Value {
        self.value
    }

    fn derivative_count(&self) -> u32 {
        (self.time_constant > Time::ZERO).into()
    }

    fn derivative(&self, order: u32) -> Option<M::Value> {
        match order {
            0 => Some(self.value),
            1 if self.time_constant > Time::ZERO => {
                Some(self.lag * (T::ONE / self.time_constant.seconds::<T>()))
            }
            _ => None,
        }
    }

    fn reset(&mut self) {
        self.operand.reset();
        (self.last, self.lag, self.value) = (Stamp::NEVER, M::Value::NULL, M::Value::NULL);
    }
}

has_operand!(LowPass<T, M>);
numeric_state! {
    impl[T: Real, M: Measure<T>] LowPass<T, M>;
    tag: b"lowp", operand: operand as M, fields: [last, origin, lag, value]
}
