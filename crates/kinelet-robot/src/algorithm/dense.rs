//! Square matrices whose size is known only at run time, stored row by row.

use core::ops::Range;

use kinelet_math::{Real, envelope};

use crate::configuration::{add_at, at};

/// The place of each row of the lower triangle.
fn lower(n: usize) -> impl Fn(usize) -> Range<usize> {
    move |row| row * n..row * n + row + 1
}

/// Overwrites the lower triangle with `L`, its diagonal inverted. Fails with the first row whose
/// pivot is lost in rounding.
pub(crate) fn factor<T: Real>(matrix: &mut [T], n: usize) -> Result<(), usize> {
    envelope::factor(matrix, n, lower(n), |pivot, entry| {
        (pivot > entry * T::EPSILON && pivot >= T::MIN_POSITIVE).then_some(pivot)
    })
}

/// `x = (L Lᵀ)⁻¹ x`.
pub(crate) fn solve<T: Real>(factors: &[T], x: &mut [T]) {
    envelope::solve(factors, lower(x.len()), x);
}

/// Whether Gaussian elimination without exchanges meets only positive pivots. Destroys `matrix`.
pub(crate) fn pivots_are_positive<T: Real>(matrix: &mut [T], n: usize) -> bool {
    (0..n).all(|k| {
        let pivot = at(matrix, k * n + k);
        for i in k + 1..n {
            let ratio = at(matrix, i * n + k) / pivot;
            for j in k + 1..n {
                let above = at(matrix, k * n + j);
                add_at(matrix, i * n + j, -ratio * above);
            }
        }
        pivot > T::ZERO
    })
}
