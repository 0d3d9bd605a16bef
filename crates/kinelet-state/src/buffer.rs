//! Integers and reals in the caller's memory: appended in one order, read back in the same.

use core::fmt;
use core::ops::Add;

use kinelet_math::Real;
use kinelet_math::nalgebra::SVector;

use crate::{Arena, NumericState, StateError, Time};

/// A count of 32-bit integers and of reals: a size, a capacity or an offset.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct StateSize {
    integers: usize,
    reals: usize,
}

impl StateSize {
    /// Nothing.
    pub const ZERO: Self = Self::new(0, 0);
    /// What [`StateBuffer::save`] appends before a component's own state.
    pub const HEADER: Self = Self::new(3, 0);

    /// From the two counts. A `u64`, `i64` or [`Time`] takes two integers; a `bool`, one.
    pub const fn new(integers: usize, reals: usize) -> Self {
        Self { integers, reals }
    }

    /// What `component` appends in [`NumericState::save_state`].
    #[inline]
    pub fn of<T: Real>(component: &(impl NumericState<T> + ?Sized)) -> Self {
        let mut counter = StateBuffer { counting: true, ..StateBuffer::new(&mut [], &mut []) };
        // Counting cannot overflow, and an error of the component's own recurs when it is saved.
        let _ = component.save_state(&mut counter);
        counter.size
    }

    /// The count of 32-bit integers.
    pub const fn integers(self) -> usize {
        self.integers
    }

    /// The count of reals.
    pub const fn reals(self) -> usize {
        self.reals
    }

    /// The sum, for constants.
    #[must_use]
    pub const fn plus(self, other: Self) -> Self {
        Self::new(
            self.integers.saturating_add(other.integers),
            self.reals.saturating_add(other.reals),
        )
    }

    /// The size of `count` of them, for constants.
    #[must_use]
    pub const fn times(self, count: usize) -> Self {
        Self::new(self.integers.saturating_mul(count), self.reals.saturating_mul(count))
    }

    /// The words that [`StateBuffer::in_arena`] takes for this capacity.
    pub const fn words<T: Real>(self) -> usize {
        Arena::words::<u32>(self.integers).saturating_add(Arena::words::<T>(self.reals))
    }
}

impl Add for StateSize {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        self.plus(other)
    }
}

impl fmt::Display for StateSize {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} integers and {} reals", self.integers, self.reals)
    }
}

/// Saved state: a list of integers and a list of reals, each with its own append offset.
///
/// An append that does not fit appends nothing. Read it back through [`reader`](Self::reader).
#[derive(Debug)]
#[doc(alias = "DataBuffer")]
pub struct StateBuffer<'m, T> {
    integers: &'m mut [u32],
    reals: &'m mut [T],
    size: StateSize,
    /// Set by [`StateSize::of`]: appends move the offsets and store nothing.
    counting: bool,
}

impl<'m, T: Real> StateBuffer<'m, T> {
    /// An empty buffer over the caller's memory.
    pub const fn new(integers: &'m mut [u32], reals: &'m mut [T]) -> Self {
        Self { integers, reals, size: StateSize::ZERO, counting: false }
    }

    /// An empty buffer cut from `arena`, or `None`, taking nothing, if too few words are left.
    pub fn in_arena(arena: &mut Arena<'m>, capacity: StateSize) -> Option<Self> {
        if arena.remaining() < capacity.words::<T>() {
            return None;
        }
        Some(Self::new(arena.take(capacity.integers, 0)?, arena.take(capacity.reals, T::ZERO)?))
    }

    /// What it has room for in all.
    pub const fn capacity(&self) -> StateSize {
        StateSize::new(self.integers.len(), self.reals.len())
    }

    /// What has been appended: the append offsets.
    pub const fn size(&self) -> StateSize {
        self.size
    }

    /// Forgets everything.
    pub const fn clear(&mut self) {
        self.size = StateSize::ZERO;
    }

    /// Forgets what was appended after the buffer had this [`size`](Self::size).
    pub fn truncate(&mut self, size: StateSize) {
        self.size.integers = self.size.integers.min(size.integers);
        self.size.reals = self.size.reals.min(size.reals);
    }

    /// The integers appended.
    pub fn integers(&self) -> &[u32] {
        self.integers.get(..self.size.integers).unwrap_or(&[])
    }

    /// The reals appended.
    pub fn reals(&self) -> &[T] {
        self.reals.get(..self.size.reals).unwrap_or(&[])
    }

    /// A reader at the start of what has been appended.
    pub fn reader(&self) -> StateReader<'_, T> {
        StateReader::new(self.integers(), self.reals())
    }

    /// Appends `component` whole or not at all, after a [header](StateSize::HEADER) of its
    /// version and size, for [`StateReader::restore`].
    pub fn save(&mut self, component: &(impl NumericState<T> + ?Sized)) -> Result<(), StateError> {
        let start = self.size;
        let result = self
            .push_integers(&header(component))
            .and_then(|()| if component.has_state() { component.save_state(self) } else { Ok(()) });
        if result.is_err() {
            self.size = start;
        }
        result
    }

    /// Appends integers.
    #[inline]
    pub fn push_integers(&mut self, values: &[u32]) -> Result<(), StateError> {
        let end = self.size.integers.saturating_add(values.len());
        match self.integers.get_mut(self.size.integers..end) {
            Some(slots) => slots.iter_mut().zip(values).for_each(|(slot, value)| *slot = *value),
            None if self.counting => {}
            None => return Err(StateError::Overflow { capacity: self.capacity() }),
        }
        self.size.integers = end;
        Ok(())
    }

    /// Appends `count` reals, which `fill` writes in place.
    #[inline]
    pub fn push_reals_with(
        &mut self,
        count: usize,
        fill: impl FnOnce(&mut [T]),
    ) -> Result<(), StateError> {
        let end = self.size.reals.saturating_add(count);
        match self.reals.get_mut(self.size.reals..end) {
            Some(slots) => fill(slots),
            None if self.counting => {}
            None => return Err(StateError::Overflow { capacity: self.capacity() }),
        }
        self.size.reals = end;
        Ok(())
    }

    /// Appends reals.
    #[inline]
    pub fn push_reals(&mut self, values: &[T]) -> Result<(), StateError> {
        self.push_reals_with(values.len(), |slots| {
            slots.iter_mut().zip(values).for_each(|(slot, value)| *slot = *value);
        })
    }

    /// Appends one real.
    #[inline]
    pub fn push_real(&mut self, value: T) -> Result<(), StateError> {
        self.push_reals(&[value])
    }

    /// Appends `N` reals.
    #[inline]
    pub fn push_vector<const N: usize>(&mut self, value: &SVector<T, N>) -> Result<(), StateError> {
        self.push_reals(value.as_slice())
    }

    /// Appends one integer.
    #[inline]
    pub fn push_u32(&mut self, value: u32) -> Result<(), StateError> {
        self.push_integers(&[value])
    }

    /// Appends one integer, in two's complement.
    #[inline]
    pub fn push_i32(&mut self, value: i32) -> Result<(), StateError> {
        self.push_u32(value as u32)
    }

    /// Appends one integer, 0 or 1.
    #[inline]
    pub fn push_bool(&mut self, value: bool) -> Result<(), StateError> {
        self.push_u32(value.into())
    }

    /// Appends two integers, the low half first.
    #[inline]
    pub fn push_u64(&mut self, value: u64) -> Result<(), StateError> {
        self.push_integers(&[value as u32, (value >> 32) as u32])
    }

    /// Appends two integers, in two's complement, the low half first.
    #[inline]
    pub fn push_i64(&mut self, value: i64) -> Result<(), StateError> {
        self.push_u64(value as u64)
    }

    /// Appends two integers: the nanoseconds.
    #[inline]
    pub fn push_time(&mut self, value: Time) -> Result<(), StateError> {
        self.push_u64(value.as_nanos())
    }
}

/// Reads saved state in the order it was appended. A read past the end moves nothing.
#[derive(Clone, Debug)]
pub struct StateReader<'a, T> {
    integers: &'a [u32],
    reals: &'a [T],
    offset: StateSize,
}

impl<'a, T: Real> StateReader<'a, T> {
    /// A reader at the start of both lists.
    pub const fn new(integers: &'a [u32], reals: &'a [T]) -> Self {
        Self { integers, reals, offset: StateSize::ZERO }
    }

    /// What has been read: the read offsets.
    pub const fn offset(&self) -> StateSize {
        self.offset
    }

    /// What is left to read.
    pub const fn remaining(&self) -> StateSize {
        StateSize::new(
            self.integers.len().saturating_sub(self.offset.integers),
            self.reals.len().saturating_sub(self.offset.reals),
        )
    }

    /// Moves the read offsets, such as to a [`StateBuffer::size`] noted while appending.
    pub fn seek(&mut self, offset: StateSize) -> Result<(), StateError> {
        if offset.integers > self.integers.len() || offset.reals > self.reals.len() {
            return Err(self.underflow());
        }
        self.offset = offset;
        Ok(())
    }

    /// Restores what [`StateBuffer::save`] appended.
    ///
    /// State that is cut short, or of another version or size, is refused before `component` is
    /// touched. After any error the reader is where it was.
    pub fn restore(
        &mut self,
        component: &mut (impl NumericState<T> + ?Sized),
    ) -> Result<(), StateError> {
        let mut reader = self.clone();
        let expected @ [_, integers, reals] = header(component);
        if !reader.read_integers(expected.len())?.iter().eq(&expected) {
            return Err(StateError::Incompatible);
        }
        let integers = reader.read_integers(integers as usize)?;
        let reals = reader.read_reals(reals as usize)?;
        if component.has_state() {
            component.restore_state(&mut StateReader::new(integers, reals))?;
        }
        *self = reader;
        Ok(())
    }

    /// The next `count` integers.
    #[inline]
    pub fn read_integers(&mut self, count: usize) -> Result<&'a [u32], StateError> {
        let end = self.offset.integers.saturating_add(count);
        let values = self.integers.get(self.offset.integers..end).ok_or(self.underflow())?;
        self.offset.integers = end;
        Ok(values)
    }

    /// The next `count` reals.
    #[inline]
    pub fn read_reals(&mut self, count: usize) -> Result<&'a [T], StateError> {
        let end = self.offset.reals.saturating_add(count);
        let values = self.reals.get(self.offset.reals..end).ok_or(self.underflow())?;
        self.offset.reals = end;
        Ok(values)
    }

    /// The next `N` reals.
    #[inline]
    pub fn read_array<const N: usize>(&mut self) -> Result<[T; N], StateError> {
        self.read_reals(N)?.first_chunk().copied().ok_or(self.underflow())
    }

    /// The next real.
    #[inline]
    pub fn read_real(&mut self) -> Result<T, StateError> {
        self.read_array().map(|[value]| value)
    }

    /// The next `N` reals.
    #[inline]
    pub fn read_vector<const N: usize>(&mut self) -> Result<SVector<T, N>, StateError> {
        self.read_array().map(SVector::from)
    }

    /// The next integer.
    #[inline]
    pub fn read_u32(&mut self) -> Result<u32, StateError> {
        self.read_integers(1)?.first().copied().ok_or(self.underflow())
    }

    /// The next integer, as two's complement.
    #[inline]
    pub fn read_i32(&mut self) -> Result<i32, StateError> {
        self.read_u32().map(|value| value as i32)
    }

    /// Whether the next integer is other than 0.
    #[inline]
    pub fn read_bool(&mut self) -> Result<bool, StateError> {
        self.read_u32().map(|value| value != 0)
    }

    /// The next two integers, the low half first.
    #[inline]
    pub fn read_u64(&mut self) -> Result<u64, StateError> {
        let &[low, high] = self.read_integers(2)?.first_chunk().ok_or(self.underflow())?;
        Ok(u64::from(low) | u64::from(high) << 32)
    }

    /// The next two integers, as two's complement, the low half first.
    #[inline]
    pub fn read_i64(&mut self) -> Result<i64, StateError> {
        self.read_u64().map(|value| value as i64)
    }

    /// The next two integers, as nanoseconds.
    #[inline]
    pub fn read_time(&mut self) -> Result<Time, StateError> {
        self.read_u64().map(Time::from_nanos)
    }

    #[inline]
    const fn underflow(&self) -> StateError {
        StateError::Underflow { size: StateSize::new(self.integers.len(), self.reals.len()) }
    }
}

/// The version, and the counts of integers and of reals.
fn header<T: Real>(component: &(impl NumericState<T> + ?Sized)) -> [u32; 3] {
    let size = if component.has_state() { StateSize::of(component) } else { StateSize::ZERO };
    [component.state_version(), size.integers as u32, size.reals as u32]
}
