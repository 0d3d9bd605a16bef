//! What a recorder records, and the memory that this takes.

use kinelet_math::Real;

use crate::{Arena, StateSize};

/// One value of each tick. Its name heads a column of the CSV, and may end with a unit, as in
/// `elbow.q (rad)`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Channel {
    pub(super) name: &'static str,
    pub(super) is_output: bool,
}

impl Channel {
    /// What the controller is given, which a replay gives it again.
    pub const fn input(name: &'static str) -> Self {
        Self { name, is_output: false }
    }

    /// What the controller computes, which a replay compares.
    pub const fn output(name: &'static str) -> Self {
        Self { name, is_output: true }
    }
}

/// The channels and the depth of a [`Recorder`](super::Recorder).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct RecorderDef {
    pub(super) integers: &'static [Channel],
    pub(super) reals: &'static [Channel],
    /// The ticks in a block; never 0.
    pub(super) period: usize,
    ticks: usize,
    after_trigger: usize,
    state: StateSize,
}

impl RecorderDef {
    /// Keeps at least the last `ticks`, with no channels and no state yet. The state is saved eight
    /// times in that span, and a tenth of the span follows a trigger.
    pub const fn new(ticks: usize) -> Self {
        let (ticks, state) = (if ticks == 0 { 1 } else { ticks }, StateSize::ZERO);
        let (period, after_trigger) = (ticks.div_ceil(8), ticks / 10);
        Self { integers: &[], reals: &[], period, ticks, after_trigger, state }
    }

    /// The channels that are whole numbers, such as counts and flags.
    #[must_use]
    pub const fn integers(self, integers: &'static [Channel]) -> Self {
        Self { integers, ..self }
    }

    /// The channels that are reals.
    #[must_use]
    pub const fn reals(self, reals: &'static [Channel]) -> Self {
        Self { reals, ..self }
    }

    /// The size of the controller's state: see [`SizedState`](crate::SizedState).
    #[must_use]
    pub const fn state(self, state: StateSize) -> Self {
        Self { state, ..self }
    }

    /// The ticks from one save of the state to the next.
    #[must_use]
    pub const fn save_every(self, ticks: usize) -> Self {
        Self { period: if ticks == 0 { 1 } else { ticks }, ..self }
    }

    /// The ticks that are recorded after a trigger, but never so many that its own is lost.
    #[must_use]
    pub const fn after_trigger(self, after_trigger: usize) -> Self {
        Self { after_trigger, ..self }
    }

    /// The memory that a recorder takes; `usize::MAX` if that overflows.
    pub const fn words<T: Real>(&self) -> usize {
        let [ticks, saves] = self.totals();
        let sizes = Arena::words::<StateSize>(self.blocks());
        ticks.words::<T>().saturating_add(saves.words::<T>()).saturating_add(sizes)
    }

    pub(super) const fn ticks_after_trigger(&self) -> usize {
        if self.after_trigger < self.ticks { self.after_trigger } else { self.ticks - 1 }
    }

    /// Enough full ones for the ticks, and one that is being filled.
    pub(super) const fn blocks(&self) -> usize {
        match (self.ticks - 1).checked_div(self.period) {
            Some(others) => others.saturating_add(2),
            None => usize::MAX,
        }
    }

    pub(super) const fn tick_size(&self) -> StateSize {
        StateSize::new(2 + 2 * self.integers.len(), self.reals.len())
    }

    pub(super) const fn save_size(&self) -> StateSize {
        self.state.plus(StateSize::HEADER)
    }

    /// The size of all the ticks, and of all the saves.
    pub(super) const fn totals(&self) -> [StateSize; 2] {
        let blocks = self.blocks();
        [self.tick_size().times(self.period).times(blocks), self.save_size().times(blocks)]
    }
}
