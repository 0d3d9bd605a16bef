//! Sums that keep what rounding would lose.

use crate::Real;

/// Adds `increment` to the quantity `sum + remainder`, and returns the new pair.
///
/// `remainder` holds what is too small to show in `sum`. Without it, an `f32` position of 1 m
/// does not move at 0.05 mm/s in steps of 1 ms.
#[inline(always)]
pub fn add_compensated<T: Real>(sum: T, remainder: T, increment: T) -> (T, T) {
    let owed = increment + remainder;
    let next = sum + owed;
    (next, owed - (next - sum))
}
