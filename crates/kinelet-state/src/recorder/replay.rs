//! Running a controller again on a recording's inputs.

use core::fmt;
use std::string::{String, ToString};
use std::vec::Vec;
use std::{format, vec};

use kinelet_math::Real;

use super::recording::Payload;
use super::{RecordedTick, RecorderError, Recording};
use crate::{NumericState, StateBuffer, StateReader, StateSize, Time};

/// A tick for a controller to run again. Its inputs are as recorded, and its outputs are to be set.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ReplayTick<T> {
    /// How many came before it since the recorder was armed.
    pub number: u64,
    /// The time that it was recorded with.
    pub time: Time,
    /// The integer channels.
    pub integers: Vec<i64>,
    /// The real channels.
    pub reals: Vec<T>,
}

/// How a replay went.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Replay {
    /// The ticks that gave the recorded bits.
    pub matched: usize,
    /// Whole ticks that could not be run, between a lost one and the next save of the state.
    pub skipped: usize,
    /// The first that gave other bits, at which the replay stopped.
    pub difference: Option<Difference>,
}

/// Where a replay left its recording.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Difference {
    /// The tick's number.
    pub tick: u64,
    /// Its time.
    pub time: Time,
    /// A channel's name, or a place in the state that the tick left, as in `real 2 of the state`.
    pub name: String,
    /// The recorded value, with the digits that tell it from any other.
    pub recorded: String,
    /// The replay's.
    pub replayed: String,
}

/// A name, and the recorded and the replayed value.
type Mismatch = [String; 3];

impl Recording {
    /// Restores `controller` from the first save, and has `run` repeat each tick, until one gives other
    /// bits for an output or for the saved state. Every NaN is the same, as processors' differ.
    ///
    /// `controller` must have the settings that it had on the chip, which are not state.
    pub fn replay<T: Real, C: NumericState<T> + ?Sized>(
        &self,
        controller: &mut C,
        mut run: impl FnMut(&mut C, &mut ReplayTick<T>),
    ) -> Result<Replay, RecorderError> {
        if self.bits() != T::BITS {
            return Err(RecorderError::Precision { bits: self.bits() });
        }
        let (mut replay, mut next) = (Replay { matched: 0, skipped: 0, difference: None }, None);
        for tick in self.ticks() {
            if next != Some(tick.number) {
                let Some(save) = self.saves.get(&tick.number) else {
                    replay.skipped += 1;
                    continue;
                };
                StateReader::new(&save.integers, &reals(save)).restore(controller)?;
            }
            let mut again = self.without_outputs(tick);
            run(controller, &mut again);
            next = tick.number.checked_add(1);
            let mismatch =
                match (self.compare(tick, &again), next.and_then(|it| self.saves.get(&it))) {
                    (None, Some(save)) => compare_state(save, controller)?,
                    (mismatch, _) => mismatch,
                };
            if let Some([name, recorded, replayed]) = mismatch {
                let (tick, time) = (tick.number, tick.time);
                let difference = Some(Difference { tick, time, name, recorded, replayed });
                return Ok(Replay { difference, ..replay });
            }
            replay.matched += 1;
        }
        if replay.matched == 0 { Err(RecorderError::NothingToReplay) } else { Ok(replay) }
    }

    /// Each output is given a wrong value, so that one which is never set does not pass.
    fn without_outputs<T: Real>(&self, tick: &RecordedTick) -> ReplayTick<T> {
        let integers = tick.integers.iter().zip(self.integers());
        let reals =
            tick.reals.iter().zip(self.reals()).map(|(&value, channel)| match value.is_nan() {
                _ if !channel.is_output => T::of(value),
                true => T::ZERO,
                false => T::of(f64::NAN),
            });
        ReplayTick {
            number: tick.number,
            time: tick.time,
            integers: integers
                .map(|(&value, it)| if it.is_output { !value } else { value })
                .collect(),
            reals: reals.collect(),
        }
    }

    /// An input is compared too, in case it is an output whose name was lost.
    fn compare<T: Real>(&self, tick: &RecordedTick, again: &ReplayTick<T>) -> Option<Mismatch> {
        let reals = Vec::from_iter(tick.reals.iter().map(|&value| T::of(value)));
        first_mismatch(&tick.integers, &again.integers, i64::eq, |at| {
            self.integers()[at].name.clone()
        })
        .or_else(|| first_mismatch(&reals, &again.reals, same, |at| self.reals()[at].name.clone()))
    }
}

fn reals<T: Real>(save: &Payload) -> Vec<T> {
    save.reals.iter().map(|&bits| T::from_raw(bits)).collect()
}

fn compare_state<T: Real>(
    save: &Payload,
    controller: &(impl NumericState<T> + ?Sized),
) -> Result<Option<Mismatch>, RecorderError> {
    let size = StateSize::of(controller) + StateSize::HEADER;
    let (mut integers, mut values) = (vec![0; size.integers()], vec![T::ZERO; size.reals()]);
    let mut now = StateBuffer::new(&mut integers, &mut values);
    now.save(controller)?;
    let integer = |at: usize| match at.checked_sub(StateSize::HEADER.integers()) {
        Some(at) => format!("integer {at} of the state"),
        None => "the state's version or size".to_string(),
    };
    let real = |at| format!("real {at} of the state");
    Ok(first_mismatch(&save.integers, now.integers(), u32::eq, integer)
        .or_else(|| first_mismatch(&reals(save), now.reals(), same, real)))
}

fn same<T: Real>(a: &T, b: &T) -> bool {
    a.to_raw() == b.to_raw() || a.as_f64().is_nan() && b.as_f64().is_nan()
}

fn first_mismatch<V: fmt::Debug>(
    recorded: &[V],
    replayed: &[V],
    same: impl Fn(&V, &V) -> bool,
    name: impl Fn(usize) -> String,
) -> Option<Mismatch> {
    let differs = |&at: &usize| replayed.get(at).is_none_or(|it| !same(&recorded[at], it));
    let at = (0..recorded.len()).find(differs)?;
    let replayed = replayed.get(at).map_or("nothing".to_string(), |value| format!("{value:?}"));
    Some([name(at), format!("{:?}", recorded[at]), replayed])
}

impl fmt::Display for Replay {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ticks gave the same bits", self.matched)?;
        if self.skipped > 0 {
            write!(f, "; {} that follow a lost one were skipped", self.skipped)?;
        }
        self.difference.iter().try_for_each(|difference| write!(f, "; then {difference}"))
    }
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { tick, time, name, recorded, replayed } = self;
        write!(
            f,
            "at tick {tick} ({time} s), {name:?} is {replayed}, and was recorded as {recorded}"
        )
    }
}
