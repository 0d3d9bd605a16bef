//! A frozen recorder as bytes, a piece at a time, with no buffer of its own.
//!
//! The frames are the summary and the channels' names; each block's state and ticks, oldest first; and
//! the summary and names again, for a listener that began late.

use crc::Digest;
use kinelet_math::Real;

use super::frame::{CRC, HEADER_WORDS, Header, kind};
use super::{Recorder, row};
use crate::mix_version;

/// How far the bytes have been read.
pub(super) struct Download {
    recording: u32,
    frame: usize,
    /// The bytes of that frame that have been read, and their checksum.
    offset: usize,
    digest: Digest<'static, u32>,
}

/// What one frame holds. Its integers are `own`, then `integers`, then `text` padded with zeros.
struct Contents<'a, T> {
    kind: u8,
    number: u64,
    own: ([u32; 2], usize),
    integers: &'a [u32],
    text: &'a [u8],
    reals: &'a [T],
}

impl<T: Real> Recorder<'_, T> {
    /// Fills `piece` with the recording's next bytes, in time that is proportional to its length.
    /// Gives their count, which is 0 until the recorder is frozen and after the last byte.
    pub fn read(&mut self, piece: &mut [u8]) -> usize {
        if !self.is_frozen() {
            return 0;
        }
        let mut at = self.download.take().unwrap_or_else(|| self.start());
        let mut count = 0;
        while let (Some(room @ [_, ..]), Some(frame)) =
            (piece.get_mut(count..), self.frame(at.frame))
        {
            count += frame.copy(&mut at, room);
        }
        self.download = Some(at);
        count
    }

    /// Makes [`read`](Self::read) start again. The host puts together what is whole of each copy.
    pub fn rewind(&mut self) {
        self.download = None;
    }

    /// Recordings that share a file are told apart by a hash of how each ends.
    fn start(&self) -> Download {
        let last = (self.descriptions() + self.data_frames()).saturating_sub(1);
        let ends = [0, last - 1, last].into_iter().filter_map(|index| self.frame(index));
        let recording = ends.fold(0, |hash, frame| {
            let header = frame.header(0);
            let words = header.words();
            (0..header.length() as usize).map(|at| frame.word(&words, at)).fold(hash, mix_version)
        });
        Download { recording, frame: 0, offset: 0, digest: CRC.digest() }
    }

    fn descriptions(&self) -> usize {
        1 + self.def.integers.len() + self.def.reals.len()
    }

    fn kept_ticks(&self) -> usize {
        self.full_blocks * self.def.period + self.filled
    }

    fn data_frames(&self) -> usize {
        self.kept_ticks() + self.full_blocks + 1
    }

    /// `None` past the last.
    fn frame(&self, index: usize) -> Option<Contents<'_, T>> {
        match index.checked_sub(self.descriptions()) {
            None => self.description(index),
            Some(index) => match index.checked_sub(self.data_frames()) {
                None => self.data(index),
                Some(index) => self.description(index),
            },
        }
    }

    fn description(&self, index: usize) -> Option<Contents<'_, T>> {
        let Some(index) = index.checked_sub(1) else {
            let since = self.ticks - self.trigger?;
            let own = ([self.kept_ticks() as u32, since as u32], 2);
            let text = self.reason.text();
            return Some(Contents { own, text, ..Contents::new(kind::SUMMARY, self.ticks) });
        };
        let (kind, channels, index) = match index.checked_sub(self.def.integers.len()) {
            None => (kind::INTEGER_NAME, self.def.integers, index),
            Some(index) => (kind::REAL_NAME, self.def.reals, index),
        };
        let channel = channels.get(index)?;
        let (own, text) = (([channel.is_output.into(), 0], 1), channel.name.as_bytes());
        Some(Contents { own, text, ..Contents::new(kind, index as u64) })
    }

    fn data(&self, index: usize) -> Option<Contents<'_, T>> {
        let (period, blocks) = (self.def.period, self.saved_sizes.len());
        let (age, within) = (index.checked_div(period + 1)?, index.checked_rem(period + 1)?);
        let block = (self.block + blocks - self.full_blocks + age).checked_rem(blocks)?;
        let first = self.ticks - (self.kept_ticks() - age * period) as u64;
        let Some(tick) = within.checked_sub(1) else {
            let (room, used) = (self.def.save_size(), self.saved_sizes.get(block)?);
            let integers =
                row(self.saved_integers, block, room.integers()).get(..used.integers())?;
            let reals = row(self.saved_reals, block, room.reals()).get(..used.reals())?;
            return Some(Contents { integers, reals, ..Contents::new(kind::STATE, first) });
        };
        let (size, slot) = (self.def.tick_size(), block * period + tick);
        let integers = row(self.integers, slot, size.integers());
        let reals = row(self.reals, slot, size.reals());
        Some(Contents { integers, reals, ..Contents::new(kind::TICK, first + tick as u64) })
    }
}

impl<T: Real> Contents<'_, T> {
    fn new(kind: u8, number: u64) -> Self {
        Self { kind, number, own: ([0; 2], 0), integers: &[], text: &[], reals: &[] }
    }

    fn header(&self, recording: u32) -> Header {
        let integers = (self.own.1 + self.integers.len() + self.text.len().div_ceil(4)) as u32;
        let (kind, number, reals) = (self.kind, self.number, self.reals.len() as u32);
        Header { kind, is_wide: T::BITS == 64, recording, number, integers, reals }
    }

    /// One of those before the checksum.
    fn word(&self, header: &[u32; HEADER_WORDS], mut index: usize) -> u32 {
        for words in [header, row(&self.own.0, 0, self.own.1), self.integers] {
            match words.get(index) {
                Some(word) => return *word,
                None => index -= words.len(),
            }
        }
        let Some(index) = index.checked_sub(self.text.len().div_ceil(4)) else {
            let byte = |k| self.text.get(4 * index + k).copied().unwrap_or(0);
            return u32::from_le_bytes([0, 1, 2, 3].map(byte));
        };
        let words = T::BITS as usize / 32;
        self.reals
            .get(index / words)
            .map_or(0, |real| (real.to_raw() >> (index % words * 32)) as u32)
    }

    /// Copies as much of the rest of the frame as fits, and gives the count of bytes.
    fn copy(&self, at: &mut Download, room: &mut [u8]) -> usize {
        let header = self.header(at.recording);
        let (words, checked) = (header.words(), 4 * header.length() as usize);
        let count = room.len().min(checked + 4 - at.offset);
        for (slot, offset) in room.iter_mut().take(count).zip(at.offset..) {
            if offset < checked {
                *slot = self.word(&words, offset / 4).to_le_bytes()[offset % 4];
                at.digest.update(&[*slot]);
            } else {
                *slot = at.digest.clone().finalize().to_le_bytes()[offset % 4];
            }
        }
        at.offset += count;
        if at.offset == checked + 4 {
            (at.frame, at.offset, at.digest) = (at.frame + 1, 0, CRC.digest());
        }
        count
    }
}
