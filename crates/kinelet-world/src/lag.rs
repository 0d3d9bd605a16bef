//! The exact step of a first-order lag, `τ dx/dt = u − x`, with `u` held.

use kinelet_math::{Real, exp_m1};

/// The shares of the way from `x` to `u` that one step covers.
#[derive(Clone, Copy)]
pub(crate) struct Lag<T> {
    /// At its end.
    pub(crate) end: T,
    /// On average over it.
    pub(crate) mean: T,
}

impl<T: Real> Lag<T> {
    /// For a step of `z` time constants, which may be infinite.
    pub(crate) fn new(z: T) -> Self {
        let end = -exp_m1(-z);
        // `1 − end / z` cancels for a small `z`; its series does not.
        let mean = if z * z * z * z * z < T::of(360.0) * T::EPSILON {
            let term = |inverse: f64, rest: T| T::ONE - z * T::of(inverse) * rest;
            z * T::HALF * term(1.0 / 3.0, term(0.25, term(0.2, T::ONE)))
        } else {
            T::ONE - end / z
        };
        Self { end, mean }
    }
}
