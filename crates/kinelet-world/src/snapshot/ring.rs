//! The last few snapshots, for rolling back.

use core::fmt;

use kinelet_math::Real;
use kinelet_state::{Arena, NumericState, StateBuffer, StateSize, Time, Word};

use super::bytes::{self, Parsed};
use super::error::SnapshotError;
use super::restore::{RestoreReport, save_components};
use super::section::{Contents, Image, Section, fits, times};
use super::size::SnapshotSize;
use crate::World;

/// Equal slots, each with room for one snapshot.
struct Shelf<'m, T> {
    contents: &'m mut [Contents],
    integers: &'m mut [u32],
    reals: &'m mut [T],
    room: StateSize,
    /// The slot to fill next.
    next: usize,
    len: usize,
}

impl<T: Real> Shelf<'_, T> {
    fn slot(&self, age: usize) -> Option<usize> {
        (age < self.len)
            .then(|| self.next + self.contents.len() - 1 - age)?
            .checked_rem(self.contents.len())
    }

    fn image(&self, age: usize) -> Result<Image<'_, T>, SnapshotError> {
        let image = self.slot(age).and_then(|slot| {
            let start = times(self.room, slot);
            Some(Image {
                contents: self.contents.get(slot)?,
                integers: self.integers.get(start.integers()..)?,
                reals: self.reals.get(start.reals()..)?,
            })
        });
        image.ok_or(SnapshotError::Missing)
    }

    /// Takes the next slot for a snapshot of these contents, if they fit.
    fn claim(&mut self, contents: &Contents) -> Option<(&mut [u32], &mut [T])> {
        let (start, depth) = (times(self.room, self.next), self.contents.len());
        let end = start + self.room;
        let integers = self.integers.get_mut(start.integers()..end.integers())?;
        let reals = self.reals.get_mut(start.reals()..end.reals())?;
        *self.contents.get_mut(self.next).filter(|_| fits(contents.total(), self.room))? =
            *contents;
        self.next = if self.next + 1 == depth { 0 } else { self.next + 1 };
        self.len = depth.min(self.len + 1);
        Some((integers, reals))
    }

    #[inline(never)]
    fn push(&mut self, world: &World<'_, T>, components: &StateBuffer<'_, T>) -> Option<()> {
        let mut contents = world.contents();
        contents.sizes[Section::Components as usize] = components.size();
        let (integers, reals) = self.claim(&contents)?;
        world.write_sections(components, &mut StateBuffer::new(integers, reals)).ok()
    }
}

/// A fixed number of [`Snapshot`](crate::Snapshot)s, of which each new one replaces the oldest.
///
/// They are named by *age*: 0 is the newest. A push only copies, so it suits every step.
pub struct SnapshotRing<'m, T: Real> {
    shelf: Shelf<'m, T>,
    /// Room for the components' state alone, which makes saving and restoring all or nothing.
    pub(crate) spare: (&'m mut [u32], &'m mut [T]),
}

impl<'m, T: Real> SnapshotRing<'m, T> {
    /// An empty ring of `depth` snapshots in `memory`, which must have at least
    /// `size.ring_words::<T>(depth)` words.
    pub fn new(
        memory: &'m mut [Word],
        size: SnapshotSize,
        depth: usize,
    ) -> Result<Self, SnapshotError> {
        let given = memory.len();
        Self::cut(&mut Arena::new(memory), size, depth)
            .ok_or_else(|| SnapshotError::Memory { needed: size.ring_words::<T>(depth), given })
    }

    pub(crate) fn cut(arena: &mut Arena<'m>, size: SnapshotSize, depth: usize) -> Option<Self> {
        let (all, spare) = (times(size.total(), depth), size.components);
        Some(Self {
            shelf: Shelf {
                contents: arena.take(depth, Contents::EMPTY)?,
                integers: arena.take(all.integers(), 0)?,
                reals: arena.take(all.reals(), T::ZERO)?,
                room: size.total(),
                next: 0,
                len: 0,
            },
            spare: (arena.take(spare.integers(), 0)?, arena.take(spare.reals(), T::ZERO)?),
        })
    }

    /// The most snapshots that it keeps.
    pub fn depth(&self) -> usize {
        self.shelf.contents.len()
    }

    /// The number that it holds.
    pub fn len(&self) -> usize {
        self.shelf.len
    }

    /// Whether it holds none.
    pub fn is_empty(&self) -> bool {
        self.shelf.len == 0
    }

    /// Forgets them all.
    pub fn clear(&mut self) {
        self.shelf.len = 0;
    }

    /// Saves the present state as the newest. If that is refused, the oldest is kept.
    pub fn push<C: NumericState<T> + ?Sized>(
        &mut self,
        world: &World<'_, T>,
        components: &C,
    ) -> Result<(), SnapshotError> {
        let mut saved = StateBuffer::new(self.spare.0, self.spare.1);
        save_components(components, &mut saved)?;
        self.shelf.push(world, &saved).ok_or(SnapshotError::Full)
    }

    /// The world's time when the snapshot of this age was saved.
    pub fn time(&self, age: usize) -> Option<Time> {
        self.shelf.image(age).ok()?.reader(Section::Clock).read_time().ok()
    }

    /// The age of the newest snapshot that was saved at or before `time`.
    pub fn age_at(&self, time: Time) -> Option<usize> {
        (0..self.len()).find(|&age| self.time(age).is_some_and(|saved| saved <= time))
    }

    /// [Restores](crate::Snapshot::restore) the snapshot of this age, and keeps them all.
    pub fn restore<C: NumericState<T> + ?Sized>(
        &mut self,
        age: usize,
        world: &mut World<'_, T>,
        components: &mut C,
    ) -> Result<RestoreReport, SnapshotError> {
        let mut spare = StateBuffer::new(self.spare.0, self.spare.1);
        world.restore(&self.shelf.image(age)?, components, &mut spare)
    }

    /// Restores the snapshot of this age, and forgets the newer ones, so that it is the newest.
    pub fn roll_back<C: NumericState<T> + ?Sized>(
        &mut self,
        age: usize,
        world: &mut World<'_, T>,
        components: &mut C,
    ) -> Result<RestoreReport, SnapshotError> {
        let report = self.restore(age, world, components)?;
        let shelf = &mut self.shelf;
        if let Some(oldest_forgotten) = age.checked_sub(1).and_then(|age| shelf.slot(age)) {
            (shelf.next, shelf.len) = (oldest_forgotten, shelf.len - age);
        }
        Ok(report)
    }

    /// Writes the snapshot of this age at the start of `bytes`, and returns the length.
    pub fn write_bytes(&self, age: usize, bytes: &mut [u8]) -> Result<usize, SnapshotError> {
        bytes::write(&self.shelf.image(age)?, bytes)
    }

    /// Takes the snapshot at the start of `bytes` as the newest, and returns its length. If the
    /// bytes are refused, the oldest is kept.
    pub fn push_bytes(&mut self, bytes: &[u8]) -> Result<usize, SnapshotError> {
        let parsed = Parsed::new::<T>(bytes, self.shelf.room)?;
        let (integers, reals) = self.shelf.claim(&parsed.contents).ok_or(SnapshotError::Full)?;
        parsed.decode(integers, reals);
        Ok(parsed.length)
    }
}

impl<T: Real> fmt::Debug for SnapshotRing<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SnapshotRing")
            .field("len", &self.len())
            .field("depth", &self.depth())
            .field("newest", &self.time(0))
            .finish_non_exhaustive()
    }
}
