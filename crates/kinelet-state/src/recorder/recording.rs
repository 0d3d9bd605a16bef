//! Reading a recorder's bytes on the host. Whatever frames are whole are used, in any order.

use std::collections::BTreeMap;
use std::string::String;
use std::vec::Vec;
use std::{format, vec};

use super::RecorderError;
use super::frame::{CRC, FORMAT, HEADER_WORDS, Header, MAGIC, kind};
use crate::Time;

/// Damaged frames are checked only until they add up to this many times the whole input, which
/// keeps the time linear.
const PATIENCE: usize = 16;

/// What a [`Recorder`](super::Recorder) held.
#[derive(Clone, Debug)]
pub struct Recording {
    bits: u32,
    integers: Vec<RecordedChannel>,
    reals: Vec<RecordedChannel>,
    ticks: Vec<RecordedTick>,
    /// By the number of the next tick.
    pub(super) saves: BTreeMap<u64, Payload>,
    summary: Option<Summary>,
}

/// A channel of a [`Recording`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RecordedChannel {
    /// Its name, or one such as `real 3` if that was lost.
    pub name: String,
    /// Whether the controller computed it. One whose name was lost counts as an input.
    pub is_output: bool,
}

/// A tick of a [`Recording`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct RecordedTick {
    /// How many came before it since the recorder was armed.
    pub number: u64,
    /// The time that it was recorded with.
    pub time: Time,
    /// The value of each integer channel.
    pub integers: Vec<i64>,
    /// The value of each real channel, exactly.
    pub reals: Vec<f64>,
}

#[derive(Clone, Debug)]
struct Summary {
    kept: usize,
    trigger: Option<u64>,
    reason: String,
}

/// A frame's integers, and the bits of its reals.
#[derive(Clone, Debug)]
pub(super) struct Payload {
    pub(super) integers: Vec<u32>,
    pub(super) reals: Vec<u64>,
}

/// One recording's frames, by kind and number.
type Frames = BTreeMap<(u8, u64), Payload>;

impl Recording {
    /// Whether `bytes` have the start of a frame anywhere, as no text file does.
    pub fn recognizes(bytes: &[u8]) -> bool {
        formats(bytes).any(|format| format < b'\t')
    }

    /// The last recording in `bytes`.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, RecorderError> {
        Self::all_in(bytes)?.pop().ok_or(RecorderError::NoRecording)
    }

    /// Every recording of which `bytes` hold a whole frame, in the order that they begin. Anything
    /// else, such as a log on the same serial port, is passed over.
    pub fn all_in(bytes: &[u8]) -> Result<Vec<Self>, RecorderError> {
        let (mut found, mut places) = (Vec::<(bool, Frames)>::new(), BTreeMap::new());
        let (mut rest, mut patience) = (bytes, PATIENCE.saturating_mul(bytes.len()));
        while let Some(start) = rest.array_windows().position(|four| *four == MAGIC) {
            rest = &rest[start..];
            let Some((header, payload)) = whole_frame(rest, &mut patience) else {
                rest = &rest[1..];
                continue;
            };
            rest = &rest[4 * (header.length() as usize + 1)..];
            let place = *places.entry((header.recording, header.is_wide)).or_insert_with(|| {
                found.push((header.is_wide, Frames::new()));
                found.len() - 1
            });
            found[place].1.entry((header.kind, header.number)).or_insert(payload);
        }
        if found.is_empty() {
            let is_newer = formats(bytes).any(|format| (FORMAT + 1..b'\t').contains(&format));
            return Err(if is_newer { RecorderError::Newer } else { RecorderError::NoRecording });
        }
        Ok(found.into_iter().map(|(is_wide, frames)| Self::from_frames(is_wide, frames)).collect())
    }

    /// The bits in the controller's reals, 32 or 64.
    pub fn bits(&self) -> u32 {
        self.bits
    }

    /// The integer channels.
    pub fn integers(&self) -> &[RecordedChannel] {
        &self.integers
    }

    /// The real channels.
    pub fn reals(&self) -> &[RecordedChannel] {
        &self.reals
    }

    /// The ticks that are whole, oldest first.
    pub fn ticks(&self) -> &[RecordedTick] {
        &self.ticks
    }

    /// The number of the tick that follows each whole save of the state.
    pub fn saves(&self) -> impl Iterator<Item = u64> {
        self.saves.keys().copied()
    }

    /// How many of the recorder's ticks did not arrive whole; `None` if its summary did not either.
    pub fn lost_ticks(&self) -> Option<usize> {
        self.summary.as_ref().map(|summary| summary.kept.saturating_sub(self.ticks.len()))
    }

    /// The number of the last tick before the trigger, if there was one and the summary is whole.
    pub fn trigger(&self) -> Option<u64> {
        self.summary.as_ref()?.trigger
    }

    /// Why the recorder was frozen, if the summary is whole.
    pub fn reason(&self) -> Option<&str> {
        self.summary.as_ref().map(|summary| &*summary.reason)
    }

    fn from_frames(is_wide: bool, frames: Frames) -> Self {
        let real = |&bits: &u64| match is_wide {
            true => f64::from_bits(bits),
            false => f32::from_bits(bits as u32).into(),
        };
        let (mut ticks, mut saves) = (Vec::<RecordedTick>::new(), BTreeMap::new());
        let (mut summary, mut names) = (None, [BTreeMap::new(), BTreeMap::new()]);
        for ((kind, number), payload) in frames {
            match (kind, &payload.integers[..]) {
                (kind::SUMMARY, [kept, since, reason @ ..]) => {
                    let (kept, trigger) =
                        (*kept as usize, number.checked_sub(u64::from(*since) + 1));
                    summary = Some(Summary { kept, trigger, reason: text(reason) });
                }
                (kind::STATE, [_, ..]) => _ = saves.insert(number, payload),
                (kind::TICK, [low, high, integers @ ..]) => {
                    let time = Time::from_nanos(joined(&[*low, *high]));
                    let integers =
                        integers.as_chunks().0.iter().map(|it| joined(it) as i64).collect();
                    let reals = payload.reals.iter().map(real).collect();
                    let tick = RecordedTick { number, time, integers, reals };
                    let counts = |it: &RecordedTick| (it.integers.len(), it.reals.len());
                    if ticks.first().is_none_or(|first| counts(first) == counts(&tick)) {
                        ticks.push(tick);
                    }
                }
                (kind::INTEGER_NAME | kind::REAL_NAME, [flags, name @ ..]) => {
                    let channel = RecordedChannel { name: text(name), is_output: flags & 1 != 0 };
                    names[usize::from(kind == kind::REAL_NAME)].insert(number, channel);
                }
                _ => {}
            }
        }
        let [integers, reals] = names;
        let integers = channels(integers, ticks.first().map(|it| it.integers.len()), "integer");
        let reals = channels(reals, ticks.first().map(|it| it.reals.len()), "real");
        Self { bits: if is_wide { 64 } else { 32 }, integers, reals, ticks, saves, summary }
    }
}

/// The byte after each `MAGIC`.
fn formats(bytes: &[u8]) -> impl Iterator<Item = u8> {
    bytes
        .array_windows()
        .filter_map(|&[a, b, c, d, format]| ([a, b, c, d] == MAGIC).then_some(format))
}

/// The frame at the start of `bytes`. A damaged one takes its length from `patience`.
fn whole_frame(bytes: &[u8], patience: &mut usize) -> Option<(Header, Payload)> {
    let words = bytes.as_chunks::<4>().0;
    let header = Header::from_words(words.first_chunk()?.map(u32::from_le_bytes))?;
    let (checksum, body) = words.get(..=header.length().try_into().ok()?)?.split_last()?;
    let left = patience.checked_sub(4 * body.len())?;
    if CRC.checksum(body.as_flattened()).to_le_bytes() != *checksum {
        *patience = left;
        return None;
    }
    let mut integers = Vec::from_iter(body[HEADER_WORDS..].iter().copied().map(u32::from_le_bytes));
    let words = integers.split_off(header.integers as usize);
    let mut reals = vec![];
    match header.is_wide {
        true => reals.extend(words.as_chunks().0.iter().map(joined)),
        false => reals.extend(words.into_iter().map(u64::from)),
    }
    Some((header, Payload { integers, reals }))
}

fn joined(&[low, high]: &[u32; 2]) -> u64 {
    u64::from(low) | u64::from(high) << 32
}

fn text(words: &[u32]) -> String {
    let bytes = Vec::from_iter(words.iter().flat_map(|word| word.to_le_bytes()));
    String::from_utf8_lossy(&bytes).trim_end_matches('\0').into()
}

/// As many as the ticks have values, or with no ticks, as there are names.
fn channels(
    mut names: BTreeMap<u64, RecordedChannel>,
    count: Option<usize>,
    what: &str,
) -> Vec<RecordedChannel> {
    let unnamed = |index| RecordedChannel { name: format!("{what} {index}"), is_output: false };
    let indices = 0..count.unwrap_or(names.len()) as u64;
    indices.map(|index| names.remove(&index).unwrap_or_else(|| unnamed(index))).collect()
}
