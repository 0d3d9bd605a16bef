//! Counters and angles that wrap, with their whole turns put back.

use kinelet_math::{Real, abs};
use kinelet_state::{
    NumericState, RangeError, SizedState, StateBuffer, StateError, StateReader, StateSize, Time,
    mix_version,
};

use crate::measure::has_operand;
use crate::saving::numeric_state;
use crate::signal::finite;
use crate::stamp::Stamp;
use crate::{Measure, MeasureError, Reading};

/// Turns the readings of a counter or an absolute encoder into a count that never wraps.
///
/// Each reading is taken to be the short way round from the last, so it must move less than half
/// its range between them; exactly half counts as forward. The first count is the first reading.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct WrappingCounter {
    top: u64,
    reading: Option<u64>,
    count: i64,
    /// Whether `count` was set before any reading, and so belongs to the first.
    preset: bool,
}

impl WrappingCounter {
    /// For readings `bits` wide; `None` unless that is in `2..=64`.
    pub const fn with_bits(bits: u32) -> Option<Self> {
        if matches!(bits, 2..=64) { Some(Self::up_to(u64::MAX >> (64 - bits))) } else { None }
    }

    /// For readings in `0..modulus`; `None` if that is under 3, which shows no direction.
    pub const fn with_modulus(modulus: u64) -> Option<Self> {
        if modulus >= 3 { Some(Self::up_to(modulus - 1)) } else { None }
    }

    const fn up_to(top: u64) -> Self {
        Self { top, reading: None, count: 0, preset: false }
    }

    /// The count at the last reading.
    pub const fn count(&self) -> i64 {
        self.count
    }

    /// Says what the count is at the last reading, or at the first if none has come: homing.
    pub const fn set_count(&mut self, count: i64) {
        (self.count, self.preset) = (count, true);
    }

    /// Takes a reading and gives the count. One that is out of range is refused.
    #[inline]
    pub fn update(&mut self, reading: u64) -> Result<i64, RangeError> {
        RangeError::check(reading, self.top)?;
        match self.reading.replace(reading) {
            Some(last) => {
                let modulus = self.top.wrapping_add(1);
                let wrap = if reading < last { modulus } else { 0 };
                let forward = reading.wrapping_sub(last).wrapping_add(wrap);
                let back = if forward > self.top - self.top / 2 { modulus } else { 0 };
                self.count = self.count.wrapping_add(forward.wrapping_sub(back) as i64);
            }
            None if self.preset => {}
            None => self.count = reading as i64,
        }
        Ok(self.count)
    }
}

impl SizedState for WrappingCounter {
    const STATE_SIZE: StateSize = StateSize::new(6, 0);
}

impl<T: Real> NumericState<T> for WrappingCounter {
    fn save_state(&self, buffer: &mut StateBuffer<'_, T>) -> Result<(), StateError> {
        buffer.push_integers(&[self.preset.into(), self.reading.is_some().into()])?;
        buffer.push_u64(self.reading.unwrap_or(0))?;
        buffer.push_i64(self.count)
    }

    fn restore_state(&mut self, reader: &mut StateReader<'_, T>) -> Result<(), StateError> {
        let preset = reader.read_bool()?;
        let reading = reader.read_bool()?.then_some(reader.read_u64()?);
        if reading > Some(self.top) {
            return Err(StateError::Invalid);
        }
        *self = Self { top: self.top, reading, count: reader.read_i64()?, preset };
        Ok(())
    }

    fn state_version(&self) -> u32 {
        mix_version(self.top as u32, (self.top >> 32) as u32)
    }
}

/// A real angle that wraps, such as one from `atan2`, with its whole turns counted.
///
/// It must move less than half a turn between samples, and stay within one turn's range. The
/// turns stay an integer until they are differenced.
#[derive(Clone, Debug)]
pub struct Unwrap<T, M> {
    operand: M,
    period: T,
    last: Stamp,
    angle: T,
    turns: i64,
}

impl<T: Real, M: Measure<T, Value = T>> Unwrap<T, M> {
    /// For an angle in radians.
    pub const fn new(operand: M) -> Self {
        Self::with_period(operand, T::TAU)
    }

    /// For an angle that wraps after `period`, such as 360.
    pub const fn with_period(operand: M, period: T) -> Self {
        Self { operand, period, last: Stamp::NEVER, angle: T::ZERO, turns: 0 }
    }

    /// The whole turns since the first sample.
    pub const fn turns(&self) -> i64 {
        self.turns
    }
}

impl<T: Real, M: Measure<T, Value = T>> Measure<T> for Unwrap<T, M> {
    type Value = T;

    fn update(&mut self, time: Time) -> Result<(), MeasureError> {
        let started = self.last.until(time)?.is_some();
        self.operand.update(time)?;
        let angle = self.operand.value();
        let jump = finite::<T, T>((angle - self.angle) / finite::<T, T>(self.period)?)?;
        if started && abs(jump) > T::HALF {
            self.turns = self.turns.wrapping_add(if jump < T::ZERO { 1 } else { -1 });
        }
        (self.angle, self.last) = (angle, Stamp(time));
        Ok(())
    }

    fn value(&self) -> T {
        T::of_i64(self.turns) * self.period + self.angle
    }

    fn reading(&self) -> Reading<T> {
        Reading::turns(self.turns, self.period, self.angle)
    }

    fn reset(&mut self) {
        self.operand.reset();
        (self.last, self.angle, self.turns) = (Stamp::NEVER, T::ZERO, 0);
    }
}

has_operand!(Unwrap<T, M> where M: Measure<T, Value = T>);
numeric_state! {
    impl[T: Real, M: Measure<T>] Unwrap<T, M>;
    tag: b"unwr", operand: operand as M, fields: [last, angle, turns]
}
