//! Velocity and acceleration from a least-squares fit to the last few samples.

use kinelet_math::Real;
use kinelet_state::Time;

use crate::history::History;
use crate::measure::has_operand;
use crate::reading::Origin;
use crate::saving::numeric_state;
use crate::signal::finite;
use crate::stamp::Stamp;
use crate::{Measure, MeasureError, Signal, Slot};

/// The curve that a [`WindowFit`] fits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Fit {
    /// A straight line: quiet, half a window late, and with no acceleration. Two slots or more.
    Line,
    /// A parabola: no lag under constant acceleration. Three slots or more.
    #[default]
    Parabola,
}

/// The slope, at the newest sample, of a least-squares curve through a window of samples at
/// their true times.
///
/// Its memory is finite, so a glitch is gone after one window; its cost grows with the window.
/// The value is the velocity; a parabola's derivative is the acceleration. A sample at a repeated
/// time is passed over.
#[derive(Clone, Debug)]
#[doc(alias = "Savitzky-Golay")]
pub struct WindowFit<T: Real, M: Measure<T>, S> {
    operand: M,
    fit: Fit,
    /// Each sample's time, and its change from the sample before.
    history: History<T, M::Value, S>,
    origin: Origin<M::Value>,
    velocity: M::Value,
    acceleration: M::Value,
}

impl<T: Real, M: Measure<T>, S> WindowFit<T, M, S>
where
    S: AsRef<[Slot<T, M::Value>]> + AsMut<[Slot<T, M::Value>]>,
{
    /// The window is as many samples as there are `slots`, such as `[Slot::EMPTY; 32]`.
    pub const fn new(operand: M, fit: Fit, slots: S) -> Self {
        let zero = M::Value::NULL;
        let history = History::new(slots);
        let origin = Origin::new(zero);
        Self { operand, fit, history, origin, velocity: zero, acceleration: zero }
    }

    /// The velocity, in the operand's unit per second.
    pub const fn velocity(&self) -> M::Value {
        self.velocity
    }

    /// The acceleration, in the operand's unit per second squared; zero for a line.
    pub const fn acceleration(&self) -> M::Value {
        self.acceleration
    }

    /// The velocity and acceleration with a new sample, at a later time, added to the window.
    fn solve(&self, now: Time, change: M::Value) -> [M::Value; 2] {
        let zero = M::Value::NULL;
        let older = self.history.len().min(self.history.capacity().saturating_sub(1));
        let Some(oldest) = older.checked_sub(1).and_then(|age| self.history.get(age)) else {
            return [zero; 2];
        };
        // Time is u, from −1 at the oldest sample to 1 at the newest, and y is the position
        // from the newest: both stay small, whatever the clock and the count have reached.
        let span = now - oldest.time;
        let short = span.as_nanos() <= i32::MAX as u64;
        let per_second = T::TWO / span.seconds::<T>();
        let per_nanosecond = per_second * T::of(1e-9);
        let [mut u1, mut u2, mut u3, mut u4] = [T::ONE; 4];
        let [mut y0, mut y1, mut y2] = [zero; 3];
        let mut y = zero - change;
        self.history.newest(older).for_each(|slot| {
            let age = now.as_nanos().wrapping_sub(slot.time.as_nanos()) as i64;
            let age = if short { T::of_i32(age as i32) } else { T::of_i64(age) };
            let u = T::ONE - age * per_nanosecond;
            let square = u * u;
            (u1, u2, u3, u4) = (u1 + u, u2 + square, u3 + square * u, u4 + square * square);
            (y0, y1, y2) = (y0 + y, y1 + y * u, y2 + y * square);
            y = y - slot.value;
        });

        // Eliminates a, then b, from the normal equations of y = a + b u + c u².
        let count = T::of_i32(older as i32) + T::ONE;
        let (mean, mean_square) = (u1 / count, u2 / count);
        let (variance, skew) = (u2 - u1 * mean, u3 - u2 * mean);
        let slope = (y1 - y0 * mean) * (T::ONE / variance);
        let pivot = u4 - u2 * mean_square - skew * skew / variance;
        // Samples bunched at two instants fix no parabola, and leave only rounding in the pivot.
        let curved = self.fit == Fit::Parabola && pivot > T::of(1e3) * T::EPSILON * u4;
        let c =
            if curved { (y2 - y0 * mean_square - slope * skew) * (T::ONE / pivot) } else { zero };
        let rate = slope + c * (T::TWO - skew / variance);
        [rate * per_second, c * (T::TWO * per_second * per_second)]
    }
}

impl<T: Real, M: Measure<T>, S> Measure<T> for WindowFit<T, M, S>
where
    S: AsRef<[Slot<T, M::Value>]> + AsMut<[Slot<T, M::Value>]>,
{
    type Value = M::Value;

    fn update(&mut self, time: Time) -> Result<(), MeasureError> {
        if self.history.capacity() < 2 + self.derivative_count() as usize {
            return Err(MeasureError::HistoryTooShort);
        }
        let last = self.history.get(0).map_or(Stamp::NEVER, |slot| Stamp(slot.time));
        let interval = last.until(time)?;
        self.operand.update(time)?;
        if interval == Some(Time::ZERO) {
            return Ok(());
        }
        let reading = self.operand.reading();
        let change = finite(reading.since(&self.origin))?;
        let [velocity, acceleration] = self.solve(time, change);
        finite(velocity + acceleration)?;
        (self.velocity, self.acceleration) = (velocity, acceleration);
        self.history.push(Slot::new(time, change));
        reading.mark(&mut self.origin);
        Ok(())
    }

    fn value(&self) -> M::Value {
        self.velocity
    }

    fn derivative_count(&self) -> u32 {
        (self.fit == Fit::Parabola).into()
    }

    fn derivative(&self, order: u32) -> Option<M::Value> {
        match (order, self.fit) {
            (0, _) => Some(self.velocity),
            (1, Fit::Parabola) => Some(self.acceleration),
            _ => None,
        }
    }

    fn reset(&mut self) {
        self.operand.reset();
        self.history.clear();
        [self.velocity, self.acceleration] = [M::Value::NULL; 2];
    }
}

has_operand!(WindowFit<T, M, S> where S: AsRef<[Slot<T, M::Value>]> + AsMut<[Slot<T, M::Value>]>);
numeric_state! {
    impl[T: Real, M: Measure<T>, S: AsRef<[Slot<T, M::Value>]> + AsMut<[Slot<T, M::Value>]>]
        WindowFit<T, M, S>;
    sized: impl[T: Real, M: Measure<T>, const N: usize] WindowFit<T, M, [Slot<T, M::Value>; N]>;
    tag: b"wfit",
    operand: operand as M,
    layout: |this| this.history.capacity() as u32,
    fields: [history, origin, velocity, acceleration],
}
