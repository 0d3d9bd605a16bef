//! Cholesky factors of a matrix whose size is known only at run time.
//!
//! The lower triangle is stored by rows, each from its first entry that is not zero to its diagonal:
//! envelope, or skyline, storage. The factors fill nothing outside that envelope. A function gives
//! each row's place in the entries, so a packed triangle and a square array are envelopes too.
//!
//! ```
//! use kinelet_math::envelope;
//!
//! // [4 2; 2 10], as a packed triangle.
//! let mut entries = [4.0, 2.0, 10.0];
//! envelope::factor(&mut entries, 2, envelope::packed, |pivot, _| Some(pivot)).unwrap();
//! let mut x = [8.0, 22.0];
//! envelope::solve(&entries, envelope::packed, &mut x);
//! assert_eq!(x, [1.0, 2.0]);
//! ```

use core::ops::Range;

use crate::{Real, rolled, sqrt};

/// The place of a row in a packed lower triangle.
#[inline(always)]
pub const fn packed(row: usize) -> Range<usize> {
    let start = row.wrapping_mul(row.wrapping_add(1)) / 2;
    start..start.wrapping_add(row).wrapping_add(1)
}

/// The product of two rows that end in the same column.
#[inline(always)]
fn dot_of_tails<T: Real>(a: &[T], b: &[T]) -> T {
    rolled(a.iter().rev().zip(b.iter().rev())).fold(T::ZERO, |sum, (a, b)| sum + *a * *b)
}

/// Overwrites the first `size` rows with `L`, where `A = L Lᵀ`, each diagonal entry inverted.
///
/// `accept` is given each pivot in turn and the diagonal entry that it came from, and returns the positive
/// pivot to use.
///
/// # Errors
/// The first row whose pivot `accept` refuses, or which lies outside `entries`.
#[inline]
pub fn factor<T: Real>(
    entries: &mut [T],
    size: usize,
    place: impl Fn(usize) -> Range<usize>,
    mut accept: impl FnMut(T, T) -> Option<T>,
) -> Result<(), usize> {
    for i in 0..size {
        let own = place(i);
        let (earlier, rest) = entries.split_at_mut_checked(own.start).ok_or(i)?;
        let (diagonal, left) =
            rest.get_mut(..own.len()).and_then(<[T]>::split_last_mut).ok_or(i)?;
        let (first, mut pivot) = (i.wrapping_sub(left.len()), *diagonal);
        for k in 0..left.len() {
            let other = earlier.get(place(first.wrapping_add(k))).and_then(<[T]>::split_last);
            let (Some((inverse, other)), Some((done, [entry, ..]))) =
                (other, left.split_at_mut_checked(k))
            else {
                return Err(i);
            };
            *entry = (*entry - dot_of_tails(done, other)) * *inverse;
            pivot -= *entry * *entry;
        }
        *diagonal = T::ONE / sqrt(accept(pivot, *diagonal).ok_or(i)?);
    }
    Ok(())
}

/// `x ← L⁻¹ x`, with as many rows of the factors as `x` has entries.
#[inline]
pub fn solve_lower<T: Real>(factors: &[T], place: impl Fn(usize) -> Range<usize>, x: &mut [T]) {
    for i in 0..x.len() {
        let row = factors.get(place(i)).and_then(<[T]>::split_last);
        if let (Some((inverse, left)), (earlier, [own, ..])) = (row, x.split_at_mut(i)) {
            *own = (*own - dot_of_tails(left, earlier)) * *inverse;
        }
    }
}

/// `x ← L⁻ᵀ x`, with as many rows of the factors as `x` has entries.
#[inline]
pub fn solve_upper<T: Real>(factors: &[T], place: impl Fn(usize) -> Range<usize>, x: &mut [T]) {
    for i in (0..x.len()).rev() {
        let row = factors.get(place(i)).and_then(<[T]>::split_last);
        if let (Some((inverse, left)), (earlier, [own, ..])) = (row, x.split_at_mut(i)) {
            *own *= *inverse;
            rolled(earlier.iter_mut().rev().zip(left.iter().rev()))
                .for_each(|(x, l)| *x -= *l * *own);
        }
    }
}

/// `x ← A⁻¹ x`.
#[inline]
pub fn solve<T: Real>(factors: &[T], place: impl Fn(usize) -> Range<usize>, x: &mut [T]) {
    solve_lower(factors, &place, x);
    solve_upper(factors, &place, x);
}
