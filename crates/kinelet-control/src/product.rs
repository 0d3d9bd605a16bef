//! Products of matrices that are stored row by row. Each adds to its result.

use kinelet_math::Real;
use kinelet_solver::qp::dense::{add_scaled, dot, rows, rows_mut};

/// `out += scale · a b`, where `b` is `inner` by `columns`.
pub(crate) fn add_product<T: Real>(
    out: &mut [T],
    scale: T,
    a: &[T],
    b: &[T],
    [inner, columns]: [usize; 2],
) {
    for (out, a) in rows_mut(out, columns).zip(rows(a, inner)) {
        add_transposed_times(out, scale, b, a);
    }
}

/// `out += aᵀ b`, where `out` is `height` by `columns`.
pub(crate) fn add_transposed_product<T: Real>(
    out: &mut [T],
    a: &[T],
    b: &[T],
    [height, columns]: [usize; 2],
) {
    for (a, b) in rows(a, height).zip(rows(b, columns)) {
        for (out, &a) in rows_mut(out, columns).zip(a).filter(|(_, a)| **a != T::ZERO) {
            add_scaled(out, a, b);
        }
    }
}

/// `out += a bᵀ`, where `b` is `columns` by `inner`.
pub(crate) fn add_product_transposed<T: Real>(
    out: &mut [T],
    a: &[T],
    b: &[T],
    [columns, inner]: [usize; 2],
) {
    for (out, a) in rows_mut(out, columns).zip(rows(a, inner)) {
        add_times(out, T::ONE, b, a);
    }
}

/// `out += scale · matrix x`.
pub(crate) fn add_times<T: Real>(out: &mut [T], scale: T, matrix: &[T], x: &[T]) {
    out.iter_mut().zip(rows(matrix, x.len())).for_each(|(out, row)| *out += scale * dot(row, x));
}

/// `out += scale · matrixᵀ x`.
pub(crate) fn add_transposed_times<T: Real>(out: &mut [T], scale: T, matrix: &[T], x: &[T]) {
    for (row, &x) in rows(matrix, out.len()).zip(x).filter(|(_, x)| **x != T::ZERO) {
        add_scaled(out, scale * x, row);
    }
}

/// `values`, set to zero.
pub(crate) fn zeroed<T: Real>(values: &mut [T]) -> &mut [T] {
    values.fill(T::ZERO);
    values
}

/// Cuts slices of these lengths from the front of `values`.
pub(crate) fn cut<T, const N: usize>(
    mut values: &mut [T],
    lengths: [usize; N],
) -> Option<[&mut [T]; N]> {
    let mut parts: [&mut [T]; N] = core::array::from_fn(|_| Default::default());
    for (part, length) in parts.iter_mut().zip(lengths) {
        *part = values.split_off_mut(..length)?;
    }
    Some(parts)
}

/// Makes an `n` by `n` matrix exactly symmetric.
pub(crate) fn symmetrize<T: Real>(matrix: &mut [T], n: usize) {
    for i in 1..n {
        let Some((above, own)) = matrix.split_at_mut_checked(i * n) else { return };
        for (low, high) in own.iter_mut().zip(rows_mut(above, n).filter_map(|row| row.get_mut(i))) {
            *low = (*low + *high) * T::HALF;
            *high = *low;
        }
    }
}
