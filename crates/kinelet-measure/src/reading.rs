//! Values that stay integers until they are differenced.

use kinelet_math::Real;

use crate::Signal;
use crate::signal::splat;

/// A measure's value as `count × unit + rest`, of which either part may be absent.
///
/// After a day at 100 rad/s an `f32` angle moves in steps of 1 rad, but the difference of two
/// counts is still exact.
#[derive(Clone, Copy, Debug)]
pub struct Reading<T, V = T> {
    pub(crate) counted: Option<(i64, T)>,
    pub(crate) rest: Option<V>,
    /// Whether the count is of whole turns, between which the rest moves, and not of edges.
    pub(crate) in_turns: bool,
}

impl<T: Real, V: Signal<T>> Reading<T, V> {
    /// A value with no counted part.
    #[inline]
    pub const fn real(value: V) -> Self {
        Self { counted: None, rest: Some(value), in_turns: false }
    }

    /// `count × unit`, in every component.
    #[inline]
    pub const fn counted(count: i64, unit: T) -> Self {
        Self { counted: Some((count, unit)), rest: None, in_turns: false }
    }

    /// `turns × period + angle`: a value that moves smoothly, with its whole turns kept apart.
    #[inline]
    pub const fn turns(turns: i64, period: T, angle: V) -> Self {
        Self { counted: Some((turns, period)), rest: Some(angle), in_turns: true }
    }

    /// The same count, with `value` added to the rest.
    #[inline]
    #[must_use]
    pub fn plus(self, value: V) -> Self {
        Self { rest: Some(self.rest.map_or(value, |rest| rest + value)), ..self }
    }

    /// The count and its unit, if there is a counted part.
    #[inline]
    pub const fn count(&self) -> Option<(i64, T)> {
        self.counted
    }

    /// What is added to the counted part: the whole value, if there is none.
    #[inline]
    pub fn rest(&self) -> V {
        self.rest.unwrap_or(V::NULL)
    }

    /// The same count, with the unit and the rest multiplied by `factor`.
    #[inline]
    #[must_use]
    pub fn times(self, factor: T) -> Self {
        Self {
            counted: self.counted.map(|(count, unit)| (count, unit * factor)),
            rest: self.rest.map(|rest| rest * factor),
            ..self
        }
    }

    /// The change since `origin`.
    pub(crate) fn since(&self, origin: &Origin<V>) -> V {
        self.change(origin, T::of_i64(self.counts_since(origin)))
    }

    /// The change since `origin`, if that of the count fits the 32 bits that a chip converts at once.
    pub(crate) fn shortly_since(&self, origin: &Origin<V>) -> Option<V> {
        let counts = self.counts_since(origin);
        // One comparison on a 32-bit chip, where `i32::try_from` takes three instructions.
        let (high, low) = ((counts >> 32) as i32, counts as i32);
        (high == low >> 31).then(|| self.change(origin, T::of_i32(low)))
    }

    fn counts_since(&self, origin: &Origin<V>) -> i64 {
        self.counted.map_or(0, |(count, _)| count.wrapping_sub(origin.count))
    }

    fn change(&self, origin: &Origin<V>, counts: T) -> V {
        let counted = |(_, unit): (i64, T)| splat::<T, V>(counts * unit);
        match (self.counted, self.rest) {
            (Some(count), Some(rest)) => counted(count) + (rest - origin.rest),
            (Some(count), None) => counted(count),
            (None, Some(rest)) => rest - origin.rest,
            (None, None) => V::NULL,
        }
    }

    /// Makes this the reading that the next is compared with.
    pub(crate) fn mark(&self, origin: &mut Origin<V>) {
        if let Some((count, _)) = self.counted {
            origin.count = count;
        }
        if let Some(rest) = self.rest {
            origin.rest = rest;
        }
    }
}

/// An earlier [`Reading`]. The unit is left out, so that changing it makes no jump.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Origin<V> {
    pub(crate) count: i64,
    pub(crate) rest: V,
}

impl<V> Origin<V> {
    pub(crate) const fn new(zero: V) -> Self {
        Self { count: 0, rest: zero }
    }
}
