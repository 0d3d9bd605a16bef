//! A signal looked at now and then.

use kinelet_math::Real;
use kinelet_state::Time;

use crate::measure::has_operand;
use crate::saving::numeric_state;
use crate::signal::finite;
use crate::stamp::Stamp;
use crate::{Measure, MeasureError, Signal};

/// Its operand as it was when last taken: at the first update, once a period, and on demand.
///
/// Periods are counted from the first update and do not drift. Each is served by the first update
/// at or after its start.
#[derive(Clone, Debug)]
pub struct SampleAndHold<T: Real, M: Measure<T>> {
    operand: M,
    period: Time,
    last: Stamp,
    due: Time,
    triggered: bool,
    value: M::Value,
}

impl<T: Real, M: Measure<T>> SampleAndHold<T, M> {
    /// Takes the operand once in each `period`; at every update if that is zero.
    pub const fn new(operand: M, period: Time) -> Self {
        let (last, due) = (Stamp::NEVER, Time::ZERO);
        Self { operand, period, last, due, triggered: false, value: M::Value::NULL }
    }

    /// Takes the operand only at the first update and after each [`trigger`](Self::trigger).
    pub const fn on_demand(operand: M) -> Self {
        Self::new(operand, Time::MAX)
    }

    /// Has the next good update take the operand. The periods stay where they are.
    pub const fn trigger(&mut self) {
        self.triggered = true;
    }
}

impl<T: Real, M: Measure<T>> Measure<T> for SampleAndHold<T, M> {
    type Value = M::Value;

    fn update(&mut self, time: Time) -> Result<(), MeasureError> {
        let due = if self.last.until(time)?.is_some() { self.due } else { time };
        self.operand.update(time)?;
        let sample = finite(self.operand.value())?;
        if self.triggered || time >= due {
            self.value = sample;
        }
        if let Some(late) = time.since(due) {
            let into_period = late.as_nanos().checked_rem(self.period.as_nanos()).unwrap_or(0);
            self.due = time - Time::from_nanos(into_period) + self.period;
        }
        (self.last, self.triggered) = (Stamp(time), false);
        Ok(())
    }

    fn value(&self) -> M::Value {
        self.value
    }

    fn reset(&mut self) {
        self.operand.reset();
        (self.last, self.value) = (Stamp::NEVER, M::Value::NULL);
    }
}

has_operand!(SampleAndHold<T, M>);
numeric_state! {
    impl[T: Real, M: Measure<T>] SampleAndHold<T, M>;
    tag: b"hold", operand: operand as M, fields: [last, due, triggered, value]
}
