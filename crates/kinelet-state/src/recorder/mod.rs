//! A flight recorder: the last ticks of a control loop, kept in a ring until something goes wrong.
//!
//! The ring is made of blocks. Each holds the controller's state and then the ticks that followed, so
//! the oldest tick that is kept can always be replayed.

mod def;
mod download;
mod error;
mod frame;
#[cfg(feature = "std")]
mod recording;
#[cfg(feature = "std")]
mod replay;

pub use def::{Channel, RecorderDef};
pub use error::RecorderError;
#[cfg(feature = "std")]
pub use recording::{RecordedChannel, RecordedTick, Recording};
#[cfg(feature = "std")]
pub use replay::{Difference, Replay, ReplayTick};

use core::fmt::{self, Write};

use kinelet_math::Real;

use crate::{Arena, NumericState, StateBuffer, StateSize, Time, Word};
use download::Download;

/// The bytes of a trigger's reason that are kept.
const REASON_BYTES: usize = 120;

/// Records each tick's inputs and outputs, and now and then the controller's state.
///
/// ```
/// use kinelet_state::{Channel, Recorder, RecorderDef, Time, Word};
///
/// const DEF: RecorderDef = RecorderDef::new(100)
///     .integers(&[Channel::input("count")])
///     .reals(&[Channel::output("torque (N·m)")]);
/// let mut memory = [Word::UNINIT; DEF.words::<f32>()];
/// let mut recorder = Recorder::<f32>::new(&mut memory, DEF, &())?;
///
/// recorder.record(Time::ZERO, &[4096], &[0.5], &())?;
/// recorder.freeze("the button was pressed");
/// let mut piece = [0; 64];
/// while let count @ 1.. = recorder.read(&mut piece) {
///     // Send `piece[..count]`.
/// }
/// # Ok::<(), kinelet_state::RecorderError>(())
/// ```
pub struct Recorder<'m, T> {
    def: RecorderDef,
    /// For each tick, its time and its integers, two words each; and its reals.
    integers: &'m mut [u32],
    reals: &'m mut [T],
    /// For each block, room for the state, and how much of that is used: nothing, if the save failed.
    saved_integers: &'m mut [u32],
    saved_reals: &'m mut [T],
    saved_sizes: &'m mut [StateSize],
    /// The block that is being filled, the ticks in it, and how many before it are full.
    block: usize,
    filled: usize,
    full_blocks: usize,
    /// The ticks since it was armed.
    ticks: u64,
    /// The count of ticks at which it freezes.
    last: u64,
    /// The count of ticks at the trigger.
    trigger: Option<u64>,
    reason: Reason,
    download: Option<Download>,
}

/// Text that is cut short where it does not fit.
struct Reason {
    bytes: [u8; REASON_BYTES],
    length: usize,
}

impl<'m, T: Real> Recorder<'m, T> {
    /// An armed recorder in [`RecorderDef::words`] of `memory`. It saves the controller's `state`,
    /// which may be `&()`, as it is before the first tick.
    pub fn new(
        memory: &'m mut [Word],
        def: RecorderDef,
        state: &(impl NumericState<T> + ?Sized),
    ) -> Result<Self, RecorderError> {
        let short = RecorderError::Memory { needed: def.words::<T>(), given: memory.len() };
        let ([ticks, saves], mut arena) = (def.totals(), Arena::new(memory));
        let mut recorder = Self {
            def,
            integers: arena.take(ticks.integers(), 0).ok_or(short)?,
            reals: arena.take(ticks.reals(), T::ZERO).ok_or(short)?,
            saved_integers: arena.take(saves.integers(), 0).ok_or(short)?,
            saved_reals: arena.take(saves.reals(), T::ZERO).ok_or(short)?,
            saved_sizes: arena.take(def.blocks(), StateSize::ZERO).ok_or(short)?,
            block: 0,
            filled: 0,
            full_blocks: 0,
            ticks: 0,
            last: u64::MAX,
            trigger: None,
            reason: Reason { bytes: [0; REASON_BYTES], length: 0 },
            download: None,
        };
        recorder.save(state).map(|()| recorder)
    }

    /// Records a tick, once it has run: its values in the order of the channels, and the `state` that
    /// it left. A frozen recorder does nothing.
    ///
    /// # Errors
    /// The values are not one for each channel, and nothing is recorded. Or the state could not be
    /// saved, and the tick is recorded without it.
    #[inline]
    pub fn record(
        &mut self,
        time: Time,
        integers: &[i64],
        reals: &[T],
        state: &(impl NumericState<T> + ?Sized),
    ) -> Result<(), RecorderError> {
        if (integers.len(), reals.len()) != (self.def.integers.len(), self.def.reals.len()) {
            return Err(RecorderError::Values);
        } else if self.is_frozen() {
            return Ok(());
        }
        let tick = self.block * self.def.period + self.filled;
        let words = row_mut(self.integers, tick, 2 + 2 * integers.len()).as_chunks_mut().0;
        if let [first, rest @ ..] = words {
            *first = halves(time.as_nanos());
            rest.iter_mut().zip(integers).for_each(|(slot, value)| *slot = halves(*value as u64));
        }
        let slots = row_mut(self.reals, tick, reals.len());
        slots.iter_mut().zip(reals).for_each(|(slot, value)| *slot = *value);
        (self.ticks, self.filled) = (self.ticks + 1, self.filled + 1);
        if self.filled < self.def.period {
            return Ok(());
        }
        let last = self.saved_sizes.len() - 1;
        self.block = if self.block < last { self.block + 1 } else { 0 };
        (self.filled, self.full_blocks) = (0, last.min(self.full_blocks + 1));
        self.save(state)
    }

    /// Marks the tick that was last recorded, and freezes [`RecorderDef::after_trigger`] ticks later.
    /// Only the first trigger counts. The first 120 bytes of `reason` are kept.
    pub fn trigger(&mut self, reason: &str) {
        if self.trigger.is_none() {
            self.trigger = Some(self.ticks);
            self.last = self.ticks.saturating_add(self.def.ticks_after_trigger() as u64);
            self.reason.push(reason.as_bytes());
        }
    }

    /// Triggers, and freezes at once.
    pub fn freeze(&mut self, reason: &str) {
        self.trigger(reason);
        self.last = self.ticks;
    }

    /// Freezes at once if `result` is an error, whose message becomes the reason. Record the tick that
    /// failed first. This links `core::fmt`, which [`freeze`](Self::freeze) does not.
    pub fn freeze_on_fault<V, E: fmt::Display>(&mut self, result: &Result<V, E>) {
        if let Err(fault) = result {
            if self.trigger.is_none() {
                // Writing to a `Reason` cannot fail.
                let _ = write!(self.reason, "{fault}");
            }
            self.freeze("");
        }
    }

    /// Whether it has stopped recording, and can be [read](Self::read).
    #[inline]
    pub const fn is_frozen(&self) -> bool {
        self.ticks >= self.last
    }

    /// Forgets everything, and records again from `state`.
    pub fn rearm(&mut self, state: &(impl NumericState<T> + ?Sized)) -> Result<(), RecorderError> {
        (self.block, self.filled, self.full_blocks, self.reason.length) = (0, 0, 0, 0);
        (self.ticks, self.last, self.trigger, self.download) = (0, u64::MAX, None, None);
        self.save(state)
    }

    /// Begins the present block.
    fn save(&mut self, state: &(impl NumericState<T> + ?Sized)) -> Result<(), RecorderError> {
        let room = self.def.save_size();
        let integers = row_mut(self.saved_integers, self.block, room.integers());
        let reals = row_mut(self.saved_reals, self.block, room.reals());
        let mut buffer = StateBuffer::new(integers, reals);
        let saved = buffer.save(state);
        row_mut(self.saved_sizes, self.block, 1).fill(buffer.size());
        Ok(saved?)
    }
}

impl<T> fmt::Debug for Recorder<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Recorder");
        fields.field("ticks", &self.ticks).field("trigger", &self.trigger).finish_non_exhaustive()
    }
}

impl Reason {
    fn push(&mut self, text: &[u8]) {
        for (slot, byte) in self.bytes.iter_mut().skip(self.length).zip(text) {
            (*slot, self.length) = (*byte, self.length + 1);
        }
    }

    fn text(&self) -> &[u8] {
        row(&self.bytes, 0, self.length)
    }
}

impl Write for Reason {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.push(text.as_bytes());
        Ok(())
    }
}

/// The low half first.
#[inline]
const fn halves(value: u64) -> [u32; 2] {
    [value as u32, (value >> 32) as u32]
}

/// One row of a table.
#[inline]
fn row<U>(table: &[U], index: usize, width: usize) -> &[U] {
    debug_assert!((index + 1) * width <= table.len());
    table.get(index * width..).and_then(|rest| rest.get(..width)).unwrap_or_default()
}

#[inline]
fn row_mut<U>(table: &mut [U], index: usize, width: usize) -> &mut [U] {
    debug_assert!((index + 1) * width <= table.len());
    table.get_mut(index * width..).and_then(|rest| rest.get_mut(..width)).unwrap_or_default()
}
