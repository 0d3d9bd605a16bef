//! Arithmetic on slices, with no path to a panic.

use kinelet_math::Real;

/// An entry; zero beyond the end.
pub(crate) fn at<T: Real>(values: &[T], index: usize) -> T {
    values.get(index).copied().unwrap_or(T::ZERO)
}

/// Sets an entry; nothing beyond the end.
pub(crate) fn put<U>(values: &mut [U], index: usize, value: U) {
    if let Some(entry) = values.get_mut(index) {
        *entry = value;
    }
}

/// `values[start..][..len]`; empty if that is out of range.
pub(crate) fn part<U>(values: &[U], start: usize, len: usize) -> &[U] {
    values.get(start..).and_then(|rest| rest.get(..len)).unwrap_or_default()
}

/// [`part`], to change.
pub(crate) fn part_mut<U>(values: &mut [U], start: usize, len: usize) -> &mut [U] {
    values.get_mut(start..).and_then(|rest| rest.get_mut(..len)).unwrap_or_default()
}

/// Cuts `len` entries off the front; none if there are too few.
pub(crate) fn cut<'a, U>(values: &mut &'a mut [U], len: usize) -> &'a mut [U] {
    let (front, rest) = core::mem::take(values).split_at_mut_checked(len).unwrap_or_default();
    *values = rest;
    front
}

pub(crate) fn dot<T: Real>(a: &[T], b: &[T]) -> T {
    // Adding to minus zero changes no number, so the optimiser drops the first addition.
    a.iter().zip(b).fold(-T::ZERO, |sum, (&a, &b)| sum + a * b)
}

/// `to += scale · from`.
pub(crate) fn add_scaled<T: Real>(to: &mut [T], from: &[T], scale: T) {
    to.iter_mut().zip(from).for_each(|(to, &from)| *to += scale * from);
}

pub(crate) fn copy<T: Copy>(to: &mut [T], from: &[T]) {
    to.iter_mut().zip(from).for_each(|(to, &from)| *to = from);
}
