//! The solver: joints directly, and everything else through them.
//!
//! With `B` the scaled rows of the joints (see `body::motion`), `B Bᵀ = L Lᵀ` is factored once a
//! substep. Every other row `b` also keeps `y = L⁻¹ B bᵀ`, which is how the joints answer a push
//! along it. Between the forward and the backward half of a joint solve, the pending correction
//! `z` stands in for the joints' impulses:
//!
//! - the row's rate is `J v_free + b·u + y·z`;
//! - an impulse `λ` on it is `u += λ b` and `z −= λ y`;
//! - its inverse mass through the joints is `b·b − y·y`.
//!
//! So a sweep over those rows leaves the joints solved exactly, whatever the ratio of masses.

mod active_set;
mod block;
mod cholesky;
mod contraction;
mod jacobian;
mod law;
mod ordering;
mod passes;
mod passivity;
mod reach;
mod restart;
mod rows;
mod softness;
mod triple;

pub(crate) use active_set::LARGEST_GROUP;
pub(crate) use block::Block;
pub(crate) use cholesky::Factors;
pub(crate) use jacobian::{Jacobian, StoreRows};
pub(crate) use law::{Law, RECOVERY};
pub(crate) use reach::{Arm, Stored};
pub(crate) use rows::{Demand, Rows};
pub(crate) use triple::{ENTRIES, Impulse, Symmetric, Triple};

use kinelet_math::{Real, sqrt};

/// What the diagonal of a system with dependent rows is raised by, as a fraction of itself: just
/// above the rounding of its factors.
#[inline(always)]
pub(crate) fn regularisation<T: Real>() -> T {
    T::of(if T::BITS == 32 { 1e-6 } else { 1e-12 })
}

/// `1/√pivot`. In `f64` the root and the quotient are slow enough to be worth starting together.
#[inline(always)]
pub(crate) fn inverse_root<T: Real>(pivot: T) -> T {
    if T::BITS == 32 { T::ONE / sqrt(pivot) } else { sqrt(pivot) * (T::ONE / pivot) }
}

#[inline(always)]
pub(crate) fn dot3<T: Real>(a: &[T; 3], b: &[T; 3]) -> T {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

/// The dot product of the first `N` entries, two or three.
#[inline(always)]
pub(crate) fn dot<T: Real, const N: usize>(a: &[T; 3], b: &[T; 3]) -> T {
    if N == 2 { a[0] * b[0] + a[1] * b[1] } else { dot3(a, b) }
}

#[inline(always)]
pub(crate) fn dot6<T: Real>(a: &[T; 6], b: &[T; 6]) -> T {
    (a[0] * b[0] + a[1] * b[1] + a[2] * b[2]) + (a[3] * b[3] + a[4] * b[4] + a[5] * b[5])
}

/// `to += scale × from`.
#[inline(always)]
pub(crate) fn add_scaled<T: Real, const N: usize>(to: &mut [T; N], from: &[T; N], scale: T) {
    for k in 0..N {
        to[k] += from[k] * scale;
    }
}
