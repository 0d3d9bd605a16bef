//! The unit of a recording's bytes, which can be checked and read without any other. All is
//! little-endian 32-bit words: a header, integers, reals, and a CRC-32 of all those.

use crc::{CRC_32_ISO_HDLC, Crc};

pub(super) const MAGIC: [u8; 4] = *b"KNLR";
pub(super) const FORMAT: u8 = 1;
pub(super) const HEADER_WORDS: usize = 7;
/// Added to a kind if reals have 64 bits.
const WIDE: u8 = 0x80;

pub(super) static CRC: Crc<u32> = Crc::<u32>::new(&CRC_32_ISO_HDLC);

/// What a frame holds.
pub(super) mod kind {
    /// Its number counts all ticks. Its integers are the count of those that are kept, the count of
    /// those since the trigger, and the reason as text.
    pub(in super::super) const SUMMARY: u8 = 0;
    /// Its number is that of the next tick, and it holds what `StateBuffer::save` appends.
    pub(in super::super) const STATE: u8 = 1;
    /// Its integers are the time and the integer channels, two words each.
    pub(in super::super) const TICK: u8 = 2;
    /// Its number is an index among the integer channels. Its integers are 1 for an output or 0 for
    /// an input, and the name as text.
    pub(in super::super) const INTEGER_NAME: u8 = 3;
    /// The name of a real channel, laid out as that of an integer channel.
    pub(in super::super) const REAL_NAME: u8 = 4;
}

#[derive(Clone, Copy)]
pub(super) struct Header {
    pub(super) kind: u8,
    /// Whether reals have 64 bits.
    pub(super) is_wide: bool,
    /// The same for all frames of one recording.
    pub(super) recording: u32,
    pub(super) number: u64,
    pub(super) integers: u32,
    pub(super) reals: u32,
}

impl Header {
    /// It has a check of its own, so that a reader does not follow a damaged length.
    pub(super) fn words(&self) -> [u32; HEADER_WORDS] {
        let [low, high] = super::halves(self.number);
        let rest = [self.recording, low, high, self.integers, self.reals];
        let [first, second, ..] =
            CRC.checksum(rest.map(u32::to_le_bytes).as_flattened()).to_le_bytes();
        let kind = self.kind | if self.is_wide { WIDE } else { 0 };
        let form = u32::from_le_bytes([FORMAT, kind, first, second]);
        [u32::from_le_bytes(MAGIC), form, self.recording, low, high, self.integers, self.reals]
    }

    /// `None` unless [`words`](Self::words) gives these.
    #[cfg(feature = "std")]
    pub(super) fn from_words(words: [u32; HEADER_WORDS]) -> Option<Self> {
        let [_, form, recording, low, high, integers, reals] = words;
        let ([_, kind, ..], number) = (form.to_le_bytes(), u64::from(low) | u64::from(high) << 32);
        let (kind, is_wide) = (kind & !WIDE, kind & WIDE != 0);
        Some(Self { kind, is_wide, recording, number, integers, reals })
            .filter(|it| it.words() == words)
    }

    /// The words before the checksum.
    pub(super) fn length(&self) -> u64 {
        let reals = u64::from(self.reals) << u32::from(self.is_wide);
        HEADER_WORDS as u64 + u64::from(self.integers) + reals
    }
}
