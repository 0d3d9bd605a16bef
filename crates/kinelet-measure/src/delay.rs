//! A signal as it was a fixed time ago.

use kinelet_math::Real;
use kinelet_state::Time;

use crate::history::History;
use crate::measure::has_operand;
use crate::saving::numeric_state;
use crate::signal::finite;
use crate::stamp::Stamp;
use crate::{Measure, MeasureError, Signal, Slot};

/// Its operand at `time − delay`, interpolated linearly between samples, the current one
/// included. Before the first sample it is that sample. A repeated time replaces the sample.
///
/// The history needs `delay / shortest interval + 2` slots. With too few, an update gives
/// [`MeasureError::HistoryTooShort`]. Its cost grows with the logarithm of the slots.
#[derive(Clone, Debug)]
pub struct Delay<T: Real, M: Measure<T>, S> {
    operand: M,
    delay: Time,
    history: History<T, M::Value, S>,
    /// The time of the first sample, which tells "before the start" from "no longer held".
    first: Time,
    value: M::Value,
}

impl<T: Real, M: Measure<T>, S> Delay<T, M, S>
where
    S: AsRef<[Slot<T, M::Value>]> + AsMut<[Slot<T, M::Value>]>,
{
    /// `slots` is such as `[Slot::EMPTY; 12]`, for 10 ms at 1 kHz.
    pub const fn new(operand: M, delay: Time, slots: S) -> Self {
        let history = History::new(slots);
        Self { operand, delay, history, first: Time::ZERO, value: M::Value::NULL }
    }

    /// The delay.
    #[doc(alias = "getDelay")]
    pub const fn delay(&self) -> Time {
        self.delay
    }

    /// Sets the delay, from the next update on. The history is kept.
    #[doc(alias = "setDelay")]
    pub const fn set_delay(&mut self, delay: Time) {
        self.delay = delay;
    }

    /// The signal at `time`; `None` if the history no longer reaches back to it.
    fn at(&self, time: Time) -> Option<M::Value> {
        // Bisects for the newest sample that is not after `time`.
        let (mut age, mut end) = (0, self.history.len());
        while age < end {
            let middle = age + (end - age) / 2;
            if self.history.get(middle)?.time > time { age = middle + 1 } else { end = middle }
        }
        let before = self.history.get(age)?;
        if before.time == time {
            return Some(before.value);
        }
        let after = self.history.get(age.checked_sub(1)?)?;
        let part = (time - before.time).seconds::<T>() / (after.time - before.time).seconds::<T>();
        Some(before.value + (after.value - before.value) * part)
    }
}

impl<T: Real, M: Measure<T>, S> Measure<T> for Delay<T, M, S>
where
    S: AsRef<[Slot<T, M::Value>]> + AsMut<[Slot<T, M::Value>]>,
{
    type Value = M::Value;

    fn update(&mut self, time: Time) -> Result<(), MeasureError> {
        let last = self.history.get(0).map_or(Stamp::NEVER, |slot| Stamp(slot.time));
        let interval = last.until(time)?;
        self.operand.update(time)?;
        let sample = Slot::new(time, finite(self.operand.value())?);
        match interval {
            None => self.first = time,
            Some(Time::ZERO) => self.history.pop(),
            Some(_) => {}
        }
        self.history.push(sample);
        // A sample that replaces the first is not yet in the past.
        if interval.is_none() || time > self.first || self.delay == Time::ZERO {
            let value = self.at(self.first.max(time - self.delay));
            self.value = finite(value.ok_or(MeasureError::HistoryTooShort)?)?;
        }
        Ok(())
    }

    fn value(&self) -> M::Value {
        self.value
    }

    fn reset(&mut self) {
        self.operand.reset();
        self.history.clear();
        self.value = M::Value::NULL;
    }
}

has_operand!(Delay<T, M, S> where S: AsRef<[Slot<T, M::Value>]> + AsMut<[Slot<T, M::Value>]>);
numeric_state! {
    impl[T: Real, M: Measure<T>, S: AsRef<[Slot<T, M::Value>]> + AsMut<[Slot<T, M::Value>]>]
        Delay<T, M, S>;
    sized: impl[T: Real, M: Measure<T>, const N: usize] Delay<T, M, [Slot<T, M::Value>; N]>;
    tag: b"dlay",
    operand: operand as M,
    layout: |this| this.history.capacity() as u32,
    fields: [history, first, value],
}
