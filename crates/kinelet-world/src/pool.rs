//! The two containers that a world cuts from its memory.

use core::ops::{Deref, DerefMut};

use kinelet_math::{keep_rolled, rolled};
use kinelet_state::Arena;

use crate::handle::Key;

/// No slot.
pub(crate) const NONE: u32 = u32::MAX;

/// A run of items in a [`Stack`].
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Span {
    pub(crate) start: u32,
    pub(crate) end: u32,
}

impl Span {
    pub(crate) const EMPTY: Self = Self { start: 0, end: 0 };

    #[inline(always)]
    pub(crate) fn new(start: usize, end: usize) -> Self {
        Self { start: start as u32, end: end as u32 }
    }

    pub(crate) fn len(self) -> usize {
        self.end.wrapping_sub(self.start) as usize
    }

    pub(crate) fn of<U>(self, items: &[U]) -> &[U] {
        within(items.get(self.start as usize..self.end as usize))
    }

    pub(crate) fn of_mut<U>(self, items: &mut [U]) -> &mut [U] {
        within(items.get_mut(self.start as usize..self.end as usize))
    }
}

/// A list that grows and shrinks at its end, within a fixed capacity.
pub(crate) struct Stack<'m, U> {
    items: &'m mut [U],
    len: usize,
}

impl<'m, U: Copy> Stack<'m, U> {
    #[inline(always)]
    pub(crate) fn new(arena: &mut Arena<'m>, capacity: usize, blank: U) -> Option<Self> {
        Some(Self { items: arena.take(capacity, blank)?, len: 0 })
    }

    pub(crate) fn capacity(&self) -> usize {
        self.items.len()
    }

    /// Makes room for one more item, which holds whatever was last there.
    pub(crate) fn grow(&mut self) -> Option<&mut U> {
        let item = self.items.get_mut(self.len)?;
        self.len += 1;
        Some(item)
    }

    /// Keeps the items that pass, in their order.
    pub(crate) fn retain(&mut self, mut keep: impl FnMut(&U) -> bool) {
        for index in 0..core::mem::take(&mut self.len) {
            keep_rolled();
            if let Some(&item) = self.items.get(index).filter(|item| keep(item)) {
                self.push(item);
            }
        }
    }

    /// Returns the new item's index.
    #[inline(always)]
    pub(crate) fn push(&mut self, item: U) -> Option<u32> {
        *self.grow()? = item;
        Some(self.len as u32 - 1)
    }

    /// Moves the items from `index` on up by one, and puts this there.
    pub(crate) fn insert(&mut self, index: usize, mut item: U) -> Option<()> {
        self.grow()?;
        for place in self.items.get_mut(index..self.len)? {
            keep_rolled();
            core::mem::swap(place, &mut item);
        }
        Some(())
    }

    /// Items that this uncovers hold whatever was last there.
    pub(crate) fn set_len(&mut self, len: usize) {
        self.len = len.min(self.items.len());
    }
}

impl<U> Stack<'_, U> {
    /// As the slice's, without checking the length against the capacity.
    pub(crate) fn len(&self) -> usize {
        self.len
    }

    /// The items of a span that is known to be in use.
    #[inline(always)]
    pub(crate) fn span(&self, span: Span) -> Option<&[U]> {
        self.items.get(span.start as usize..span.end as usize)
    }

    /// The item at an index that is known to be in use, or else to be `NONE`.
    pub(crate) fn at(&self, index: usize) -> Option<&U> {
        self.items.get(index)
    }

    pub(crate) fn at_mut(&mut self, index: usize) -> Option<&mut U> {
        self.items.get_mut(index)
    }
}

impl<U> Deref for Stack<'_, U> {
    type Target = [U];
    fn deref(&self) -> &[U] {
        within(self.items.get(..self.len))
    }
}

impl<U> DerefMut for Stack<'_, U> {
    fn deref_mut(&mut self) -> &mut [U] {
        within(self.items.get_mut(..self.len))
    }
}

#[derive(Clone, Copy)]
struct Slot<U> {
    item: U,
    generation: u32,
    /// `LIVE`, or the next vacant slot.
    link: u32,
}

const LIVE: u32 = NONE - 1;

/// Items that keep their index from insertion to removal.
pub(crate) struct Slots<'m, U> {
    slots: Stack<'m, Slot<U>>,
    vacant: u32,
    live: usize,
}

impl<'m, U: Copy> Slots<'m, U> {
    pub(crate) const fn words(capacity: usize) -> usize {
        Arena::words::<Slot<U>>(capacity)
    }

    #[inline(always)]
    pub(crate) fn new(arena: &mut Arena<'m>, capacity: usize, blank: U) -> Option<Self> {
        let blank = Slot { item: blank, generation: 0, link: NONE };
        Some(Self { slots: Stack::new(arena, capacity, blank)?, vacant: NONE, live: 0 })
    }

    /// The number of items.
    pub(crate) fn count(&self) -> usize {
        self.live
    }

    /// One more than the highest index ever used.
    pub(crate) fn extent(&self) -> u32 {
        self.slots.len() as u32
    }

    pub(crate) fn insert(&mut self, item: &U) -> Option<Key> {
        let index = if self.vacant == NONE {
            self.slots.grow()?;
            self.extent() - 1
        } else {
            self.vacant
        };
        let slot = self.slots.get_mut(index as usize)?;
        self.vacant = slot.link;
        (slot.item, slot.link) = (*item, LIVE);
        self.live += 1;
        Some(Key { index, generation: slot.generation })
    }

    pub(crate) fn remove(&mut self, index: u32) {
        if let Some(slot) = self.slots.get_mut(index as usize).filter(|slot| slot.link == LIVE) {
            slot.generation = slot.generation.wrapping_add(1);
            slot.link = self.vacant;
            self.vacant = index;
            self.live -= 1;
        }
    }

    #[inline]
    pub(crate) fn get(&self, key: Key) -> Option<&U> {
        let slot = self.slots.get(key.index as usize)?;
        (slot.link == LIVE && slot.generation == key.generation).then_some(&slot.item)
    }

    #[inline]
    pub(crate) fn get_mut(&mut self, key: Key) -> Option<&mut U> {
        let slot = self.slots.get_mut(key.index as usize)?;
        (slot.link == LIVE && slot.generation == key.generation).then_some(&mut slot.item)
    }

    /// The item at an index that the world itself keeps valid.
    pub(crate) fn at(&self, index: u32) -> Option<&U> {
        self.slots.items.get(index as usize).map(|slot| &slot.item)
    }

    /// The same for an index that cannot be `NONE`.
    pub(crate) fn used(&self, index: u32) -> Option<&U> {
        debug_assert!(self.live(index).is_some(), "the index is that of an item");
        self.at(index)
    }

    pub(crate) fn at_mut(&mut self, index: u32) -> Option<&mut U> {
        self.slots.items.get_mut(index as usize).map(|slot| &mut slot.item)
    }

    pub(crate) fn pair(&self, [a, b]: [u32; 2]) -> Option<[&U; 2]> {
        Some([self.used(a)?, self.used(b)?])
    }

    /// The item at `index`, unless that slot is vacant.
    pub(crate) fn live(&self, index: u32) -> Option<&U> {
        self.slots.items.get(index as usize).filter(|slot| slot.link == LIVE).map(|slot| &slot.item)
    }

    pub(crate) fn live_mut(&mut self, index: u32) -> Option<&mut U> {
        let slot = self.slots.items.get_mut(index as usize)?;
        (slot.link == LIVE).then_some(&mut slot.item)
    }

    /// The key of the item at `index`, if there is one.
    #[inline]
    pub(crate) fn key(&self, index: u32) -> Option<Key> {
        let slot = self.slots.get(index as usize)?;
        (slot.link == LIVE).then_some(Key { index, generation: slot.generation })
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (Key, &U)> {
        self.slots.iter().enumerate().filter_map(|(index, slot)| {
            keep_rolled();
            let key = Key { index: index as u32, generation: slot.generation };
            (slot.link == LIVE).then_some((key, &slot.item))
        })
    }

    pub(crate) fn iter_mut(&mut self) -> impl Iterator<Item = (Key, &mut U)> {
        self.iter_mut_from(0)
    }

    pub(crate) fn iter_mut_from(&mut self, first: u32) -> impl Iterator<Item = (Key, &mut U)> {
        let slots = within(self.slots.get_mut(first as usize..));
        slots.iter_mut().enumerate().filter_map(move |(index, slot)| {
            keep_rolled();
            let key = Key { index: first + index as u32, generation: slot.generation };
            (slot.link == LIVE).then_some((key, &mut slot.item))
        })
    }

    /// Each slot's item but the first, vacant or not.
    pub(crate) fn others(&self) -> impl Iterator<Item = &U> {
        let slots = within(self.slots.items.get(1..self.slots.len));
        rolled(slots.iter().map(|slot| &slot.item))
    }

    pub(crate) fn others_mut(&mut self) -> impl Iterator<Item = &mut U> {
        let slots = within(self.slots.items.get_mut(1..self.slots.len));
        rolled(slots.iter_mut().map(|slot| &mut slot.item))
    }
}

/// A range that is known to fit. As a branch never taken, its check is half the instructions.
fn within<S: Default>(slice: Option<S>) -> S {
    slice.unwrap_or_else(|| {
        core::hint::cold_path();
        keep_rolled();
        S::default()
    })
}
