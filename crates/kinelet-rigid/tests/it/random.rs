//! Seeded inputs.

use fastrand::Rng;
use kinelet_math::Real;
use kinelet_math::nalgebra::SMatrix;

/// Entries uniform in `-size..size`.
pub(crate) fn uniform<T: Real, const R: usize, const C: usize>(
    rng: &mut Rng,
    size: f64,
) -> SMatrix<T, R, C> {
    SMatrix::from_fn(|_, _| T::of(size * (2.0 * rng.f64() - 1.0)))
}

/// A well-conditioned symmetric positive definite matrix, with entries near `size`.
pub(crate) fn definite<T: Real, const N: usize>(rng: &mut Rng, size: f64) -> SMatrix<T, N, N> {
    let root = uniform::<T, N, N>(rng, 0.5);
    (root * root.transpose() + SMatrix::identity()) * T::of(size)
}
