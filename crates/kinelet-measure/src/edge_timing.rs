//! The velocity of a slow shaft, from the time between its encoder's edges.

use kinelet_math::{Real, abs, clamp};
use kinelet_state::Time;

use crate::measure::has_operand;
use crate::saving::numeric_state;
use crate::signal::finite;
use crate::stamp::Stamp;
use crate::{Measure, MeasureError};

/// The counts between two edges over the time between them, for a shaft that moves less than a
/// count a sample. The operand must count: [`Counts`](crate::Counts) or
/// [`Quantize`](crate::Quantize).
///
/// While no edge comes, the speed is held to one count over the time waited, and after the
/// timeout it is zero. Crossing one edge back and forth is no movement. For acceleration, put
/// this under a [`FilteredDifference`](crate::FilteredDifference).
#[derive(Clone, Debug)]
#[doc(alias = "M/T")]
pub struct EdgeTiming<T, M> {
    operand: M,
    timeout: Time,
    last: Stamp,
    captured: Time,
    edge: Time,
    count: i64,
    /// The sense in which the last edge was crossed: ±1, or 0 before any.
    direction: i32,
    velocity: T,
}

impl<T: Real, M: Measure<T, Value = T>> EdgeTiming<T, M> {
    /// The slowest steady speed that it shows is one count in `timeout`.
    pub const fn new(operand: M, timeout: Time) -> Self {
        Self {
            operand,
            timeout,
            last: Stamp::NEVER,
            captured: Time::ZERO,
            edge: Time::ZERO,
            count: 0,
            direction: 0,
            velocity: T::ZERO,
        }
    }

    /// Gives the time of the latest edge, from a capture timer or an interrupt, before an update.
    ///
    /// It is used if it lies after the edge before and not after the update. Otherwise an edge
    /// is dated by the update that sees it, up to an interval late.
    pub const fn capture(&mut self, edge: Time) {
        self.captured = edge;
    }

    /// The velocity, in the operand's unit per second.
    pub const fn velocity(&self) -> T {
        self.velocity
    }
}

impl<T: Real, M: Measure<T, Value = T>> Measure<T> for EdgeTiming<T, M> {
    type Value = T;

    #[inline]
    fn update(&mut self, time: Time) -> Result<(), MeasureError> {
        let interval = self.last.until(time)?;
        self.operand.update(time)?;
        let reading = self.operand.reading();
        let edges = reading.counted.filter(|_| !reading.in_turns);
        let (count, unit) = edges.ok_or(MeasureError::NotCounted)?;
        let change = count.wrapping_sub(self.count);
        match interval {
            None => (self.edge, self.count) = (time, count),
            Some(Time::ZERO) => {}
            Some(_) if change != 0 => {
                let captured = self.edge < self.captured && self.captured <= time;
                let edge = if captured { self.captured } else { time };
                let direction = change.signum() as i32;
                // After a reversal the first count is the edge last crossed, crossed again.
                let recrossed = if direction == self.direction { 0 } else { direction };
                let distance = T::of_i64(change - i64::from(recrossed)) * unit;
                self.velocity = finite::<T, T>(distance / (edge - self.edge).seconds::<T>())?;
                (self.edge, self.count, self.direction) = (edge, count, direction);
            }
            Some(_) if time - self.edge > self.timeout => self.velocity = T::ZERO,
            Some(_) => {
                let limit = abs(unit) / (time - self.edge).seconds::<T>();
                self.velocity = clamp(self.velocity, -limit, limit);
            }
        }
        self.last = Stamp(time);
        Ok(())
    }

    #[inline]
    fn value(&self) -> T {
        self.velocity
    }

    fn reset(&mut self) {
        self.operand.reset();
        (self.last, self.captured) = (Stamp::NEVER, Time::ZERO);
        (self.direction, self.velocity) = (0, T::ZERO);
    }
}

has_operand!(EdgeTiming<T, M> where M: Measure<T, Value = T>);
numeric_state! {
    impl[T: Real, M: Measure<T>] EdgeTiming<T, M>;
    tag: b"edge", operand: operand as M, fields: [last, captured, edge, count, direction, velocity]
}
