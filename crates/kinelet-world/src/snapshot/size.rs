//! The memory and the bytes that snapshots take.

use kinelet_math::Real;
use kinelet_state::{Arena, StateSize};

use super::section::{Contents, times};
use super::{bytes, caches, physical};
use crate::Capacity;

/// The most that a snapshot must hold: any state of a world of some capacity, and that of the
/// components lent to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct SnapshotSize {
    world: StateSize,
    pub(super) components: StateSize,
}

impl SnapshotSize {
    /// For a world of this capacity, with no lent state.
    pub const fn new(capacity: &Capacity) -> Self {
        let world = physical::most(capacity).plus(caches::most(capacity));
        Self { world, components: StateSize::ZERO }
    }

    /// With lent components that save this much in all, as [`StateSize::of`] counts it.
    #[must_use]
    pub const fn components(mut self, size: StateSize) -> Self {
        self.components = size.plus(StateSize::HEADER);
        self
    }

    /// The most that the world itself saves as a [`NumericState`](kinelet_state::NumericState).
    pub const fn world_state(&self) -> StateSize {
        self.world
    }

    pub(super) const fn total(&self) -> StateSize {
        self.world.plus(self.components)
    }

    /// The [`Word`](kinelet_state::Word)s that a [`Snapshot`](crate::Snapshot) needs. It differs
    /// between targets and releases, so always ask.
    pub const fn words<T: Real>(&self) -> usize {
        self.ring_words::<T>(1)
    }

    /// The words that a [`SnapshotRing`](crate::SnapshotRing) of `depth` snapshots needs.
    pub const fn ring_words<T: Real>(&self, depth: usize) -> usize {
        times(self.total(), depth)
            .words::<T>()
            .saturating_add(Arena::words::<Contents>(depth))
            .saturating_add(self.components.words::<T>())
    }

    /// The most bytes that a snapshot is written as.
    pub const fn bytes<T: Real>(&self) -> usize {
        bytes::length::<T>(self.total())
    }
}
