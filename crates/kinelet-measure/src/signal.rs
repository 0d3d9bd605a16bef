//! What a measure's value can be: a scalar or a vector.

use core::fmt::Debug;
use core::ops::{Add, Mul, Sub};

use kinelet_math::Real;
use kinelet_math::nalgebra::{ArrayStorage, SVector};

use crate::MeasureError;

/// Unnameable outside, which seals [`Signal`].
pub trait Sealed<T> {}

/// A scalar `T`, or a fixed-size nalgebra vector of them. Sealed.
pub trait Signal<T: Real>:
    Sealed<T>
    + Copy
    + Debug
    + PartialEq
    + Send
    + Sync
    + 'static
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<T, Output = Self>
{
    /// Zero in every component.
    const NULL: Self;

    /// The components.
    fn components(&self) -> &[T];

    /// The components, to change.
    fn components_mut(&mut self) -> &mut [T];
}

impl<T: Real> Sealed<T> for T {}

impl<T: Real> Signal<T> for T {
    const NULL: Self = T::ZERO;

    fn components(&self) -> &[T] {
        core::slice::from_ref(self)
    }

    fn components_mut(&mut self) -> &mut [T] {
        core::slice::from_mut(self)
    }
}

impl<T: Real, const N: usize> Sealed<T> for SVector<T, N> {}

impl<T: Real, const N: usize> Signal<T> for SVector<T, N> {
    const NULL: Self = Self::from_array_storage(ArrayStorage([[T::ZERO; N]]));

    fn components(&self) -> &[T] {
        self.as_slice()
    }

    fn components_mut(&mut self) -> &mut [T] {
        self.as_mut_slice()
    }
}

/// `value`, if every component is finite.
#[expect(clippy::eq_op, reason = "x − x is 0 or NaN, and the test needs no constant in a register")]
pub(crate) fn finite<T: Real, V: Signal<T>>(value: V) -> Result<V, MeasureError> {
    let is_finite = value.components().iter().all(|&x| x - x == T::ZERO);
    if is_finite { Ok(value) } else { Err(MeasureError::NotFinite) }
}

/// `x` in every component.
pub(crate) fn splat<T: Real, V: Signal<T>>(x: T) -> V {
    let mut value = V::NULL;
    value.components_mut().fill(x);
    value
}
