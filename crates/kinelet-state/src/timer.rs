//! Hardware timers of any rate and width, as [`Time`].

use core::fmt;
use core::num::{NonZeroU32, NonZeroU64};

use kinelet_math::Real;

use crate::{
    NumericState, SizedState, StateBuffer, StateError, StateReader, StateSize, Time, mix_version,
};

/// Turns the readings of a wrapping hardware timer into [`Time`], without drift.
///
/// The time is the exact quotient of all the ticks since the first reading by the rate, rounded
/// down: the fraction of a nanosecond is carried, never dropped. Read the timer at least once in
/// each [`wrap_time`](Self::wrap_time).
///
/// ```
/// use kinelet_state::{Time, Timer};
///
/// // A 24-bit SysTick that counts down at 168 MHz.
/// let mut timer = const { Timer::new(168_000_000, 24).unwrap().counting_down() };
/// timer.update(1_000)?;
/// assert_eq!(timer.update((1 << 24) - 167_000)?, Time::from_millis(1));
/// # Ok::<(), kinelet_state::RangeError>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Timer {
    /// A tick lasts `whole + fraction / denominator` nanoseconds.
    whole: u64,
    fraction: u32,
    denominator: NonZeroU32,
    top: u64,
    down: bool,
    reading: Option<u64>,
    now: Time,
    /// What is owed to `now`, in units of `1 / denominator` nanoseconds.
    carry: u32,
}

impl Timer {
    /// A timer `bits` wide that counts up at `hertz`; `None` unless `hertz` is positive and `bits`
    /// is in `1..=64`.
    pub const fn new(hertz: u32, bits: u32) -> Option<Self> {
        Self::prescaled(hertz, 1, bits)
    }

    /// A timer that ticks once in `divider` cycles of a clock of `hertz`, which need not divide
    /// evenly; `None` unless both are positive and `bits` is in `1..=64`.
    pub const fn prescaled(hertz: u32, divider: u32, bits: u32) -> Option<Self> {
        let (1.., 1.., 1..=64) = (hertz, divider, bits) else { return None };
        let nanos = divider as u64 * 1_000_000_000;
        let fraction = (nanos % hertz as u64) as u32;
        // In lowest terms, the usual rates need only 32-bit division.
        let (mut common, mut rest) = (hertz, fraction);
        while rest != 0 {
            (common, rest) = (rest, common % rest);
        }
        let Some(denominator) = NonZeroU32::new(hertz / common) else { return None };
        Some(Self {
            whole: nanos / hertz as u64,
            fraction: fraction / common,
            denominator,
            top: u64::MAX >> (64 - bits),
            down: false,
            reading: None,
            now: Time::ZERO,
            carry: 0,
        })
    }

    /// For a timer that reloads early: its readings are `0..=top`, whatever its width.
    #[must_use]
    pub const fn with_top(self, top: u64) -> Self {
        Self { top, ..self }
    }

    /// For a timer that counts down, as SysTick does.
    #[must_use]
    pub const fn counting_down(self) -> Self {
        Self { down: true, ..self }
    }

    /// The time of the first reading. The default is zero.
    #[must_use]
    pub const fn starting_at(self, now: Time) -> Self {
        Self { now, ..self }
    }

    /// The time at the last reading.
    pub const fn now(&self) -> Time {
        self.now
    }

    /// The longest time between readings that loses nothing.
    pub fn wrap_time(&self) -> Time {
        self.convert(self.top, 0).0
    }

    /// Takes a reading and gives its time. One above the timer's top is refused.
    #[inline]
    pub fn update(&mut self, reading: u64) -> Result<Time, RangeError> {
        RangeError::check(reading, self.top)?;
        let reading = if self.down { self.top - reading } else { reading };
        let last = self.reading.replace(reading).unwrap_or(reading);
        let wrap = if reading < last { self.top.wrapping_add(1) } else { 0 };
        let (elapsed, carry) =
            self.convert(reading.wrapping_sub(last).wrapping_add(wrap), self.carry);
        (self.now, self.carry) = (self.now + elapsed, carry);
        Ok(self.now)
    }

    /// The whole nanoseconds in `ticks` plus `carry`, and the new carry.
    #[inline]
    fn convert(&self, ticks: u64, carry: u32) -> (Time, u32) {
        let whole = Time::from_nanos(self.whole) * ticks;
        if self.fraction == 0 {
            return (whole, 0);
        }
        // Each full `denominator` of ticks owes exactly `fraction` ns; the rest cannot overflow.
        let fraction = u64::from(self.fraction);
        let (rounds, rest) = divide(ticks, self.denominator);
        let (extra, carry) =
            divide(u64::from(rest) * fraction + u64::from(carry), self.denominator);
        (whole + Time::from_nanos(rounds * fraction + extra), carry)
    }
}

/// The quotient and the remainder, in the chip's own width if they fit.
#[inline]
fn divide(value: u64, divisor: NonZeroU32) -> (u64, u32) {
    match u32::try_from(value) {
        Ok(value) => ((value / divisor).into(), value % divisor),
        Err(_) => (value / NonZeroU64::from(divisor), (value % NonZeroU64::from(divisor)) as u32),
    }
}

impl SizedState for Timer {
    const STATE_SIZE: StateSize = StateSize::new(6, 0);
}

impl<T: Real> NumericState<T> for Timer {
    fn save_state(&self, buffer: &mut StateBuffer<'_, T>) -> Result<(), StateError> {
        buffer.push_bool(self.reading.is_some())?;
        buffer.push_u64(self.reading.unwrap_or(0))?;
        buffer.push_time(self.now)?;
        buffer.push_u32(self.carry)
    }

    fn restore_state(&mut self, reader: &mut StateReader<'_, T>) -> Result<(), StateError> {
        let reading = reader.read_bool()?.then_some(reader.read_u64()?);
        let (now, carry) = (reader.read_time()?, reader.read_u32()?);
        if reading > Some(self.top) || carry >= self.denominator.get() {
            return Err(StateError::Invalid);
        }
        (self.reading, self.now, self.carry) = (reading, now, carry);
        Ok(())
    }

    fn state_version(&self) -> u32 {
        [
            self.whole as u32,
            self.fraction,
            self.top as u32,
            (self.top >> 32) as u32,
            self.down.into(),
        ]
        .into_iter()
        .fold(self.denominator.get(), mix_version)
    }
}

/// A reading that a timer or counter of this width cannot give.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct RangeError {
    reading: u64,
    top: u64,
}

impl RangeError {
    /// An error if `reading` is above `top`.
    #[inline]
    pub const fn check(reading: u64, top: u64) -> Result<(), Self> {
        if reading > top { Err(Self { reading, top }) } else { Ok(()) }
    }

    /// The reading refused.
    pub const fn reading(&self) -> u64 {
        self.reading
    }

    /// The largest reading allowed.
    pub const fn top(&self) -> u64 {
        self.top
    }
}

impl fmt::Display for RangeError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { reading, top } = self;
        write!(f, "the reading {reading} is above the counter's top, {top}; check its width")
    }
}

impl core::error::Error for RangeError {}
