//! A ring of past samples, in slots that the caller provides.

use core::marker::PhantomData;

use kinelet_math::Real;
use kinelet_state::{StateBuffer, StateError, StateReader, StateSize, Time};

use crate::Signal;
use crate::saving::{Field, Reals, SizedField};

/// Room for one past sample. [`Delay`](crate::Delay) and [`WindowFit`](crate::WindowFit) take an
/// array, a `&mut` slice or a `Vec` of them.
#[derive(Clone, Copy, Debug)]
pub struct Slot<T, V = T> {
    pub(crate) time: Time,
    pub(crate) value: V,
    scalar: PhantomData<T>,
}

impl<T: Real, V: Signal<T>> Slot<T, V> {
    /// What to fill the storage with.
    pub const EMPTY: Self = Self::new(Time::ZERO, V::NULL);

    pub(crate) const fn new(time: Time, value: V) -> Self {
        Self { time, value, scalar: PhantomData }
    }
}

/// The newest samples, as many as there are slots.
#[derive(Clone, Debug)]
pub(crate) struct History<T, V, S> {
    slots: S,
    /// The slot that is written next.
    next: usize,
    len: usize,
    slot: PhantomData<Slot<T, V>>,
}

impl<T, V, S> History<T, V, S> {
    pub(crate) const fn new(slots: S) -> Self {
        Self { slots, next: 0, len: 0, slot: PhantomData }
    }
}

impl<T: Real, V: Signal<T>, S: AsRef<[Slot<T, V>]> + AsMut<[Slot<T, V>]>> History<T, V, S> {
    pub(crate) fn capacity(&self) -> usize {
        self.slots.as_ref().len()
    }

    pub(crate) fn len(&self) -> usize {
        self.len
    }

    pub(crate) fn clear(&mut self) {
        (self.next, self.len) = (0, 0);
    }

    /// Adds a sample, over the oldest if there is no room.
    pub(crate) fn push(&mut self, sample: Slot<T, V>) {
        if let Some(slot) = self.slots.as_mut().get_mut(self.next) {
            *slot = sample;
            self.next = if self.next + 1 == self.capacity() { 0 } else { self.next + 1 };
            self.len = self.capacity().min(self.len + 1);
        }
    }

    /// Takes back the newest sample.
    pub(crate) fn pop(&mut self) {
        if self.len > 0 {
            (self.next, self.len) = (self.index(0), self.len - 1);
        }
    }

    /// The sample that has `age` newer ones.
    pub(crate) fn get(&self, age: usize) -> Option<&Slot<T, V>> {
        if age < self.len { self.slots.as_ref().get(self.index(age)) } else { None }
    }

    /// The newest `count` of the samples held, newest first.
    pub(crate) fn newest(&self, count: usize) -> impl Iterator<Item = &Slot<T, V>> {
        let (newer, older) = self.slots.as_ref().split_at_checked(self.next).unwrap_or_default();
        let rest = count.saturating_sub(newer.len());
        let newer = newer.get(newer.len().saturating_sub(count)..).unwrap_or_default();
        let older = older.get(older.len().saturating_sub(rest)..).unwrap_or_default();
        older.iter().chain(newer).rev()
    }

    fn index(&self, age: usize) -> usize {
        if age < self.next { self.next - 1 - age } else { self.next + self.capacity() - 1 - age }
    }
}

impl<T: Real, V: Signal<T>, S: AsRef<[Slot<T, V>]> + AsMut<[Slot<T, V>]>> Field<T, ()>
    for History<T, V, S>
{
    fn save(&self, buffer: &mut StateBuffer<'_, T>) -> Result<(), StateError> {
        buffer.push_integers(&[self.next as u32, self.len as u32])?;
        self.slots.as_ref().iter().try_for_each(|slot| {
            slot.time.save(buffer)?;
            slot.value.save(buffer)
        })
    }

    fn load(&mut self, reader: &mut StateReader<'_, T>) -> Result<(), StateError> {
        let (next, len) = (reader.read_u32()? as usize, reader.read_u32()? as usize);
        if next >= self.capacity().max(1) || len > self.capacity() {
            return Err(StateError::Invalid);
        }
        (self.next, self.len) = (next, len);
        self.slots.as_mut().iter_mut().try_for_each(|slot| {
            slot.time.load(reader)?;
            slot.value.load(reader)
        })
    }
}

impl<T: Real, V: Signal<T>, const N: usize> SizedField<T, ()> for History<T, V, [Slot<T, V>; N]> {
    const SIZE: StateSize = {
        let slot = <Time as SizedField<T, ()>>::SIZE.plus(<V as SizedField<T, Reals>>::SIZE);
        StateSize::new(2, 0).plus(slot.times(N))
    };
}
