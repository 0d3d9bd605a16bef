//! A snapshot as little-endian bytes: a header, tagged sections, and a checksum.

use crc::{CRC_32_ISO_HDLC, Crc};
use kinelet_math::Real;
use kinelet_state::StateSize;

use super::caches::SOLVER_VERSION;
use super::error::SnapshotError;
use super::section::{Contents, Image, Section, fits};

const MAGIC: [u8; 4] = *b"KNLS";
const FORMAT: u16 = 1;
/// The bytes of the header, of each section's own, and of the checksum.
const HEADER: usize = 20;
const SECTION_HEADER: usize = 16;
const CHECKSUM: usize = 4;

static CRC: Crc<u32> = Crc::<u32>::new(&CRC_32_ISO_HDLC);

const fn version_of(section: Section) -> u32 {
    if section.is_cache() { SOLVER_VERSION } else { 1 }
}

const fn data_length<T: Real>(size: StateSize) -> usize {
    size.integers().saturating_mul(4).saturating_add(size.reals().saturating_mul(size_of::<T>()))
}

/// The length of a snapshot whose sections hold `total`.
pub(super) const fn length<T: Real>(total: StateSize) -> usize {
    data_length::<T>(total).saturating_add(HEADER + Section::ALL.len() * SECTION_HEADER + CHECKSUM)
}

pub(super) fn write<T: Real>(
    image: &Image<'_, T>,
    bytes: &mut [u8],
) -> Result<usize, SnapshotError> {
    let needed = length::<T>(image.contents.total());
    let short = SnapshotError::Truncated { needed, given: bytes.len() };
    let stated = u32::try_from(needed).map_err(|_| SnapshotError::Full)?;
    let whole = bytes.get_mut(..needed).ok_or(short)?;
    let (body, checksum) = whole.split_last_chunk_mut::<CHECKSUM>().ok_or(short)?;

    let mut words = body.as_chunks_mut().0.iter_mut();
    let mut put =
        |value: u32| words.next().into_iter().for_each(|word| *word = value.to_le_bytes());
    let topology = image.contents.topology;
    let kind = u32::from(FORMAT) | T::BITS << 16;
    [u32::from_le_bytes(MAGIC), kind, stated, topology as u32, (topology >> 32) as u32]
        .into_iter()
        .for_each(&mut put);
    for section in Section::ALL {
        let (integers, reals) = image.lists(section);
        let tag = u32::from_le_bytes(section.tag());
        [tag, version_of(section), integers.len() as u32, reals.len() as u32]
            .into_iter()
            .for_each(&mut put);
        integers.iter().copied().for_each(&mut put);
        for bits in reals.iter().map(|real| real.to_raw()) {
            put(bits as u32);
            if T::BITS == 64 {
                put((bits >> 32) as u32);
            }
        }
    }
    *checksum = CRC.checksum(body).to_le_bytes();
    Ok(needed)
}

/// Takes `N` integers off the front.
fn take<const N: usize>(bytes: &mut &[u8]) -> Option<[u32; N]> {
    let words: &[_; N] = bytes.split_off(..4 * N)?.as_chunks().0.first_chunk()?;
    Some(words.map(u32::from_le_bytes))
}

/// Bytes that have been found sound, and the sections to take from them.
pub(super) struct Parsed<'a> {
    pub(super) contents: Contents,
    pub(super) length: usize,
    data: [&'a [u8]; Section::ALL.len()],
}

impl<'a> Parsed<'a> {
    /// Leaves out the caches of other solvers, and those that would not fit in `room`.
    pub(super) fn new<T: Real>(bytes: &'a [u8], room: StateSize) -> Result<Self, SnapshotError> {
        let short = |needed| SnapshotError::Truncated { needed, given: bytes.len() };
        if !bytes.iter().zip(MAGIC).all(|(byte, expected)| *byte == expected) {
            return Err(SnapshotError::Corrupt);
        }
        let [_, kind, length, low, high] = take(&mut &*bytes).ok_or(short(HEADER + CHECKSUM))?;
        let length = length as usize;
        let whole = bytes.get(..length).ok_or(short(length))?;
        let (body, checksum) = whole.split_last_chunk().ok_or(SnapshotError::Corrupt)?;
        let intact = CRC.checksum(body) == u32::from_le_bytes(*checksum);
        let mut rest = body.get(HEADER..).filter(|_| intact).ok_or(SnapshotError::Corrupt)?;
        if kind as u16 != FORMAT {
            return Err(SnapshotError::Newer);
        }
        if kind >> 16 != T::BITS {
            return Err(SnapshotError::Precision { bits: kind >> 16 });
        }

        let mut found = [None; Section::ALL.len()];
        while !rest.is_empty() {
            let [tag, version, integers, reals] = take(&mut rest).ok_or(SnapshotError::Corrupt)?;
            let (tag, size) =
                (tag.to_le_bytes(), StateSize::new(integers as usize, reals as usize));
            let data = rest.split_off(..data_length::<T>(size)).ok_or(SnapshotError::Corrupt)?;
            match Section::ALL.into_iter().find(|it| (it.tag(), version_of(*it)) == (tag, version))
            {
                Some(section) if found[section as usize].is_some() => {
                    return Err(SnapshotError::Corrupt);
                }
                Some(section) => found[section as usize] = Some((size, data)),
                None if tag[0].is_ascii_lowercase() => {}
                None => return Err(SnapshotError::Newer),
            }
        }

        let topology = u64::from(low) | u64::from(high) << 32;
        let contents = Contents { topology, ..Contents::EMPTY };
        let mut parsed = Self { contents, length, data: [&[]; Section::ALL.len()] };
        for (section, found) in Section::ALL.into_iter().zip(found) {
            match found {
                Some((size, data)) if fits(parsed.contents.total() + size, room) => {
                    parsed.contents.sizes[section as usize] = size;
                    parsed.data[section as usize] = data;
                }
                _ if section.is_cache() => {}
                Some(_) => return Err(SnapshotError::Full),
                None => return Err(SnapshotError::Corrupt),
            }
        }
        Ok(parsed)
    }

    /// Lays the sections out as an [`Image`] has them.
    pub(super) fn decode<T: Real>(&self, integers: &mut [u32], reals: &mut [T]) {
        let (mut integers, mut reals) = (integers.iter_mut(), reals.iter_mut());
        for (size, data) in self.contents.sizes.iter().zip(self.data) {
            let mut words = data.as_chunks().0.iter().map(|word| u32::from_le_bytes(*word));
            let mut next = || words.next().unwrap_or(0);
            integers.by_ref().take(size.integers()).for_each(|integer| *integer = next());
            for real in reals.by_ref().take(size.reals()) {
                let (low, high) = (next(), if T::BITS == 64 { next() } else { 0 });
                *real = T::from_raw(u64::from(low) | u64::from(high) << 32);
            }
        }
    }
}
