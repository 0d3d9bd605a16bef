//! Whether a control loop keeps its period.

use core::num::NonZeroU64;

use kinelet_math::Real;
use kinelet_measure::MeasureError;
use kinelet_state::{
    NumericState, SizedState, StateBuffer, StateError, StateReader, StateSize, Time,
};

use crate::SettingError;

/// Times a periodic loop from the caller's timestamps. It never reads a clock and never waits.
///
/// The first [`start`](Self::start) sets a grid of periods that does not drift, and each later one
/// belongs to the nearest point of that grid. So the loop's trigger and its timestamps must come
/// from one oscillator.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct LoopTimer {
    period: NonZeroU64,
    started: Option<Time>,
    deadline: Time,
    longest: Time,
    overruns: u32,
    missed: u32,
}

/// The start of one pass of a loop.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Tick {
    interval: Time,
    missed: u32,
}

impl Tick {
    /// The time since the last start, which is the step to take; one period at the first.
    pub const fn interval(&self) -> Time {
        self.interval
    }

    /// The periods since the last start in which no pass started.
    pub const fn missed(&self) -> u32 {
        self.missed
    }
}

impl LoopTimer {
    /// For a loop with this period, which must not be zero.
    pub const fn new(period: Time) -> Result<Self, SettingError> {
        let Some(period) = NonZeroU64::new(period.as_nanos()) else {
            return Err(SettingError::new("loop's period", "more than zero"));
        };
        let zero = Time::ZERO;
        Ok(Self { period, started: None, deadline: zero, longest: zero, overruns: 0, missed: 0 })
    }

    /// The period.
    pub const fn period(&self) -> Time {
        Time::from_nanos(self.period.get())
    }

    /// When this pass must be done, which is when the next is due.
    pub const fn deadline(&self) -> Time {
        self.deadline
    }

    /// Whether the next pass is due, for a loop that polls.
    pub fn is_due(&self, now: Time) -> bool {
        now >= self.deadline
    }

    /// Notes the start of a pass. A time before the last start is refused.
    pub fn start(&mut self, now: Time) -> Result<Tick, MeasureError> {
        let (interval, due) = match self.started {
            Some(last) => (now.since(last).ok_or(MeasureError::TimeReversed)?, self.deadline),
            None => (self.period(), now),
        };
        let mut missed = 0;
        // A start more than half a period early belongs to the pass before.
        if let Some(late) = (now + Time::from_nanos(self.period.get() / 2)).since(due) {
            if late >= self.period() {
                missed = late.as_nanos() / self.period;
            }
            self.deadline = due + self.period() * missed.saturating_add(1);
        }
        let missed = u32::try_from(missed).unwrap_or(u32::MAX);
        (self.started, self.missed) = (Some(now), self.missed.saturating_add(missed));
        Ok(Tick { interval, missed })
    }

    /// Notes the end of a pass, and says whether it overran its deadline. A time before its
    /// start, or before any start, is refused.
    pub fn finish(&mut self, now: Time) -> Result<bool, MeasureError> {
        let busy = self.started.and_then(|start| now.since(start));
        self.longest = self.longest.max(busy.ok_or(MeasureError::TimeReversed)?);
        let overran = now > self.deadline;
        self.overruns = self.overruns.saturating_add(overran.into());
        Ok(overran)
    }

    /// The passes that finished after their deadline.
    pub const fn overruns(&self) -> u32 {
        self.overruns
    }

    /// The periods in which no pass started.
    pub const fn missed(&self) -> u32 {
        self.missed
    }

    /// The longest time from a start to its finish.
    pub const fn longest(&self) -> Time {
        self.longest
    }

    /// Clears the counts, and lets the next start set a new grid.
    pub const fn reset(&mut self) {
        (self.started, self.deadline, self.longest) = (None, Time::ZERO, Time::ZERO);
        (self.overruns, self.missed) = (0, 0);
    }
}

impl SizedState for LoopTimer {
    const STATE_SIZE: StateSize = StateSize::new(9, 0);
}

impl<T: Real> NumericState<T> for LoopTimer {
    fn save_state(&self, buffer: &mut StateBuffer<'_, T>) -> Result<(), StateError> {
        buffer.push_bool(self.started.is_some())?;
        for time in [self.started.unwrap_or_default(), self.deadline, self.longest] {
            buffer.push_time(time)?;
        }
        buffer.push_integers(&[self.overruns, self.missed])
    }

    fn restore_state(&mut self, reader: &mut StateReader<'_, T>) -> Result<(), StateError> {
        *self = Self {
            period: self.period,
            started: reader.read_bool()?.then_some(reader.read_time()?),
            deadline: reader.read_time()?,
            longest: reader.read_time()?,
            overruns: reader.read_u32()?,
            missed: reader.read_u32()?,
        };
        Ok(())
    }
}
