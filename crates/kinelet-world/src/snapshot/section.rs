//! The parts of a snapshot, and the ways to write and to find them.

use kinelet_math::Real;
use kinelet_state::{StateBuffer, StateError, StateReader, StateSize};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Section {
    Clock,
    Bodies,
    Joints,
    Robots,
    Components,
    WarmStarts,
    Contacts,
}

impl Section {
    pub(super) const ALL: [Self; 7] = [
        Self::Clock,
        Self::Bodies,
        Self::Joints,
        Self::Robots,
        Self::Components,
        Self::WarmStarts,
        Self::Contacts,
    ];
    /// The world's own physical state.
    pub(super) const PHYSICAL: [Self; 4] = [Self::Clock, Self::Bodies, Self::Joints, Self::Robots];

    /// Its name in bytes. That of a cache starts with a small letter.
    pub(super) const fn tag(self) -> [u8; 4] {
        *match self {
            Self::Clock => b"TIME",
            Self::Bodies => b"BODY",
            Self::Joints => b"JOIN",
            Self::Robots => b"ROBO",
            Self::Components => b"LENT",
            Self::WarmStarts => b"warm",
            Self::Contacts => b"cont",
        }
    }

    pub(super) const fn is_cache(self) -> bool {
        self.tag()[0].is_ascii_lowercase()
    }
}

pub(super) type Written = Result<(), StateError>;

/// Where a section is written.
pub(super) trait Sink<T> {
    fn integers(&mut self, values: &[u32]) -> Written;
    fn reals(&mut self, values: &[T]) -> Written;

    fn wide(&mut self, value: u64) -> Written {
        self.integers(&[value as u32, (value >> 32) as u32])
    }
}

impl<T: Real> Sink<T> for StateBuffer<'_, T> {
    #[inline(always)]
    fn integers(&mut self, values: &[u32]) -> Written {
        self.push_integers(values)
    }

    #[inline(always)]
    fn reals(&mut self, values: &[T]) -> Written {
        self.push_reals(values)
    }
}

/// Counts what would be written, and stores nothing.
impl<T> Sink<T> for StateSize {
    #[inline(always)]
    fn integers(&mut self, values: &[u32]) -> Written {
        *self = Self::new(Self::integers(*self) + values.len(), Self::reals(*self));
        Ok(())
    }

    #[inline(always)]
    fn reals(&mut self, values: &[T]) -> Written {
        *self = Self::new(Self::integers(*self), Self::reals(*self) + values.len());
        Ok(())
    }
}

/// What a snapshot is of, and the size of each section. A cache that was dropped has none.
#[derive(Clone, Copy, Debug)]
pub(super) struct Contents {
    pub(super) topology: u64,
    pub(super) sizes: [StateSize; Section::ALL.len()],
}

impl Contents {
    pub(super) const EMPTY: Self =
        Self { topology: 0, sizes: [StateSize::ZERO; Section::ALL.len()] };

    pub(super) fn size(&self, section: Section) -> StateSize {
        self.sizes[section as usize]
    }

    pub(super) fn total(&self) -> StateSize {
        self.sizes.iter().fold(StateSize::ZERO, |total, size| total + *size)
    }
}

pub(super) const fn times(size: StateSize, count: usize) -> StateSize {
    StateSize::new(size.integers().saturating_mul(count), size.reals().saturating_mul(count))
}

pub(super) fn fits(size: StateSize, room: StateSize) -> bool {
    size.integers() <= room.integers() && size.reals() <= room.reals()
}

/// A snapshot, to read: its sections lie one after another in both lists.
pub(super) struct Image<'a, T> {
    pub(super) contents: &'a Contents,
    pub(super) integers: &'a [u32],
    pub(super) reals: &'a [T],
}

impl<'a, T: Real> Image<'a, T> {
    #[inline(never)]
    pub(super) fn lists(&self, section: Section) -> (&'a [u32], &'a [T]) {
        let before = self.contents.sizes.iter().take(section as usize);
        let start = before.fold(StateSize::ZERO, |total, size| total + *size);
        let end = start + self.contents.size(section);
        (
            self.integers.get(start.integers()..end.integers()).unwrap_or_default(),
            self.reals.get(start.reals()..end.reals()).unwrap_or_default(),
        )
    }

    pub(super) fn reader(&self, section: Section) -> StateReader<'a, T> {
        let (integers, reals) = self.lists(section);
        StateReader::new(integers, reals)
    }
}

/// Flags as one integer, the first in the lowest bit.
pub(super) fn pack<const N: usize>(flags: [bool; N]) -> u32 {
    flags.iter().rev().fold(0, |bits, &flag| bits << 1 | u32::from(flag))
}

/// Reads what [`pack`] made, and refuses any higher bit.
pub(super) fn read_flags<T: Real, const N: usize>(
    reader: &mut StateReader<'_, T>,
) -> Result<[bool; N], StateError> {
    let bits = reader.read_u32()?;
    let flags = core::array::from_fn(|k| bits >> k & 1 == 1);
    if bits >> N == 0 { Ok(flags) } else { Err(StateError::Invalid) }
}
