//! One row's bounds.

use kinelet_math::{Real, abs, all_finite, max};

use super::active_set::rounding;
use super::dense::dot;
use super::error::is_range;

/// The bounds of one row of a [`LeastDistance`](super::LeastDistance) problem. They and the offset
/// can change between solves at no cost.
#[derive(Clone, Copy, Debug)]
pub struct QpRow<T> {
    /// The least value, or −∞.
    pub lower: T,
    /// The greatest value, or ∞.
    pub upper: T,
    /// The row's value where `w` is zero.
    pub offset: T,
    pub(super) value: T,
    /// How far a soft row gives for each unit of its multiplier; 0 for a hard one.
    pub(super) compliance: T,
    pub(super) norm: T,
    /// Its entries are zero from this column on.
    pub(super) length: usize,
    pub(super) standing: Standing,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Standing {
    /// Within its bounds, when it was last looked at.
    Slack,
    /// Outside them.
    Violated,
    /// Outside them by rounding alone, where the active rows imply it.
    Implied,
    Active,
}

impl<T: Real> QpRow<T> {
    pub(super) fn free() -> Self {
        Self {
            lower: -T::INFINITY,
            upper: T::INFINITY,
            offset: T::ZERO,
            value: T::ZERO,
            compliance: T::ZERO,
            norm: T::ZERO,
            length: 0,
            standing: Standing::Slack,
        }
    }

    /// Its value after the last solve.
    pub const fn value(&self) -> T {
        self.value
    }

    /// The length of its row of the matrix.
    pub const fn norm(&self) -> T {
        self.norm
    }

    /// By how much `value` is outside the bounds; not positive within them.
    #[inline]
    pub fn excess(&self, value: T) -> T {
        max(self.lower - value, value - self.upper)
    }

    pub(super) fn bound(&self, side: T) -> T {
        if side < T::ZERO { self.upper } else { self.lower }
    }

    /// Sets an inactive row's value at a `point` of this `length`, and says whether it is violated. An
    /// implied row is only if it is `in_doubt`. `None` if a number is not finite, or the bounds cross.
    #[inline(always)]
    pub(super) fn update(
        &mut self,
        entries: &[T],
        point: &[T],
        length: T,
        in_doubt: bool,
    ) -> Option<bool> {
        self.value = self.offset + dot(entries.get(..self.length)?, point);
        if self.lower < self.value && self.value < self.upper {
            self.standing = Standing::Slack;
            return Some(false);
        }
        (all_finite(&[self.value]) && is_range(self.lower, self.upper)).then_some(())?;
        if self.excess(self.value) <= rounding::<T>() * self.size(length) {
            self.standing = Standing::Slack;
        } else if in_doubt || self.standing != Standing::Implied {
            self.standing = Standing::Violated;
        }
        Some(self.standing == Standing::Violated)
    }

    /// The size of the terms of its value, at a point of this length.
    pub(super) fn size(&self, length: T) -> T {
        abs(self.offset) + self.norm * length
    }
}
