//! Arithmetic on vectors and matrices whose sizes are known only at run time. Matrices are stored
//! row by row. Where two lengths differ, the shorter counts.

use kinelet_math::{Real, sqrt};

/// `a · b`, summed in order.
#[inline]
pub fn dot<T: Real>(a: &[T], b: &[T]) -> T {
    let mut sum = T::ZERO;
    for (&a, &b) in a.iter().zip(b) {
        sum += a * b;
    }
    sum
}

/// `y += scale · x`.
#[inline]
pub fn add_scaled<T: Real>(y: &mut [T], scale: T, x: &[T]) {
    for (y, &x) in y.iter_mut().zip(x) {
        *y += scale * x;
    }
}

/// `to = from`.
#[inline]
pub fn copy<T: Real>(to: &mut [T], from: &[T]) {
    to.iter_mut().zip(from).for_each(|(to, &from)| *to = from);
}

/// The rows of a matrix with this many columns.
#[inline]
pub fn rows<T>(mut matrix: &[T], columns: usize) -> impl Iterator<Item = &[T]> {
    core::iter::from_fn(move || matrix.split_off(..columns.max(1)))
}

/// The same, to change.
#[inline]
pub fn rows_mut<T>(mut matrix: &mut [T], columns: usize) -> impl Iterator<Item = &mut [T]> {
    core::iter::from_fn(move || matrix.split_off_mut(..columns.max(1)))
}

/// Sets the `n` by `n` matrix `root` to the lower triangular `C` with `C Cᵀ = H⁻¹`, where `entry`
/// gives the lower triangle of `H`.
///
/// Fails with the row whose pivot is lost in rounding, unless `H` is finite and positive definite.
pub fn inverse_root<T: Real>(
    entry: &dyn Fn(usize, usize) -> T,
    n: usize,
    root: &mut [T],
) -> Result<(), usize> {
    for (i, row) in rows_mut(root, n).enumerate().take(n) {
        for (j, value) in row.iter_mut().enumerate() {
            *value = if j <= i { entry(i, j) } else { T::ZERO };
        }
    }
    // Cholesky's method from the last row up gives H = Gᵀ G, with G lower triangular.
    for i in (0..n).rev() {
        let (above, own) = root.split_at_mut_checked(i * n).ok_or(i)?;
        let own = own.get_mut(..=i).ok_or(i)?;
        let pivot = *own.last().ok_or(i)?;
        let noise = T::of(4.0) * T::EPSILON * entry(i, i);
        if !(pivot > noise && pivot >= T::MIN_POSITIVE) {
            return Err(i);
        }
        let scale = T::ONE / sqrt(pivot);
        own.iter_mut().for_each(|value| *value *= scale);
        for (j, (row, &factor)) in rows_mut(above, n).zip(own.iter()).enumerate() {
            add_scaled(row.get_mut(..=j).ok_or(i)?, -factor, own);
        }
    }
    // C = G⁻¹, each row from those above it.
    for i in 0..n {
        let (above, own) = root.split_at_mut_checked(i * n).ok_or(i)?;
        let (diagonal, own) = own.get_mut(..=i).and_then(<[T]>::split_last_mut).ok_or(i)?;
        *diagonal = T::ONE / *diagonal;
        for (j, row) in rows(above, n).enumerate() {
            let known = own.get_mut(..=j).ok_or(i)?;
            let factor = known.last_mut().map_or(T::ZERO, core::mem::take);
            add_scaled(known, -factor * *diagonal, row);
        }
    }
    Ok(())
}
