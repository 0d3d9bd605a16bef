//! The Cholesky factors of a matrix whose size is known only at run time, stored row by row.

use kinelet_math::{Real, sqrt};

use crate::configuration::{add_at, at};

#[inline(always)]
pub(crate) fn dot<T: Real>(a: &[T], b: &[T]) -> T {
    a.iter().zip(b).fold(T::ZERO, |sum, (&a, &b)| sum + a * b)
}

/// The first `length` entries of row `i`.
#[inline(always)]
fn row<T>(matrix: &[T], n: usize, i: usize, length: usize) -> &[T] {
    matrix.get(i * n..i * n + length).unwrap_or_default()
}

/// Overwrites the lower triangle with `L`, its diagonal inverted. Fails with the first row whose
/// pivot is lost in rounding.
pub(crate) fn factor<T: Real>(matrix: &mut [T], n: usize) -> Result<(), usize> {
    for i in 0..n {
        for j in 0..=i {
            let entry = at(matrix, i * n + j);
            let rest = entry - dot(row(matrix, n, i, j), row(matrix, n, j, j));
            let value = if j < i {
                rest * at(matrix, j * n + j)
            } else if rest > entry * T::EPSILON && rest >= T::MIN_POSITIVE {
                T::ONE / sqrt(rest)
            } else {
                return Err(i);
            };
            *matrix.get_mut(i * n + j).ok_or(i)? = value;
        }
    }
    Ok(())
}

/// `x = (L Lᵀ)⁻¹ x`.
pub(crate) fn solve<T: Real>(factors: &[T], x: &mut [T]) {
    let n = x.len();
    for i in 0..n {
        if let Some((own, earlier)) = x.get_mut(..=i).and_then(<[T]>::split_last_mut) {
            *own = (*own - dot(row(factors, n, i, i), earlier)) * at(factors, i * n + i);
        }
    }
    for i in (0..n).rev() {
        if let Some((own, earlier)) = x.get_mut(..=i).and_then(<[T]>::split_last_mut) {
            *own *= at(factors, i * n + i);
            earlier.iter_mut().zip(row(factors, n, i, i)).for_each(|(x, &l)| *x -= l * *own);
        }
    }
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
