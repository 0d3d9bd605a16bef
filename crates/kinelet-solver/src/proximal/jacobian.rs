//! The rows' scaled Jacobians `B`: how they are given, kept and multiplied.

use kinelet_math::{Real, abs, rolled};
use kinelet_state::Arena;

use super::dot;

/// The scaled Jacobian `B` of `N` rows that are solved together: one, or the three of a point.
pub trait ScaledJacobian<T, const N: usize> {
    /// Whether its indices are known to fall, so that they need no look.
    const IS_SORTED: bool = false;

    /// Writes the index of each velocity that the rows reach to `pattern`, and theirs there to the first
    /// `N` of each of the `values`. Returns how many that are; `None` if there is no room. Values for the
    /// same index add up. A falling order is the quickest.
    fn write(&self, pattern: &mut [u32], values: &mut [[T; 3]]) -> Option<usize>;

    /// Whether it reaches just the velocities that the last row does, and in falling order, as the points of
    /// one patch do. It then shares that row's pattern, and need not write it.
    fn repeats_pattern(&self) -> bool {
        false
    }
}

impl<T: Real, const N: usize> ScaledJacobian<T, N> for [(u32, [T; N])] {
    fn write(&self, pattern: &mut [u32], values: &mut [[T; 3]]) -> Option<usize> {
        for (at, (index, given)) in self.iter().enumerate() {
            *pattern.get_mut(at)? = *index;
            values.get_mut(at)?.iter_mut().zip(given).for_each(|(value, given)| *value = *given);
        }
        Some(self.len())
    }
}

/// Where a row's Jacobian is kept: the start of its pattern and of its values, and their length.
#[derive(Clone, Copy, Debug)]
pub(super) struct Span {
    pub(super) pattern: u32,
    values: u32,
    len: u32,
}

impl Span {
    pub(super) const EMPTY: Self = Self { pattern: 0, values: 0, len: 0 };

    pub(super) fn is_empty(self) -> bool {
        self.len == 0
    }

    pub(super) fn pattern_in(self, patterns: &[u32]) -> Option<&[u32]> {
        patterns.get(self.pattern as usize..)?.get(..self.len as usize)
    }
}

/// Every row's Jacobian, as a sparse matrix.
#[derive(Debug)]
pub(super) struct Jacobians<'m, T> {
    /// The caller's index of each velocity that a row reaches, in falling order. Once islands are found,
    /// its place within its island, in rising order.
    pub(super) patterns: &'m mut [u32],
    /// A single row uses the first of each three, and the others are zero.
    values: &'m mut [[T; 3]],
    /// That of the last row, after which there is room.
    last: Span,
}

impl<'m, T: Real> Jacobians<'m, T> {
    pub(super) const fn words(entries: usize) -> usize {
        Arena::words::<u32>(entries).saturating_add(Arena::words::<[T; 3]>(entries))
    }

    pub(super) fn new(arena: &mut Arena<'m>, entries: usize) -> Option<Self> {
        let (patterns, values) = (arena.take(entries, 0)?, arena.take(entries, [T::ZERO; 3])?);
        Some(Self { patterns, values, last: Span::EMPTY })
    }

    /// Drops all that come after this one.
    pub(super) fn end_with(&mut self, last: Span) {
        self.last = last;
    }

    /// The span of the next one, if it has this many entries.
    fn next(&self, len: usize) -> Span {
        let Span { pattern, values, len: last } = self.last;
        Span { pattern: pattern + last, values: values + last, len: len as u32 }
    }

    /// Writes one after the last, and returns its span and its diagonal of `B Bᵀ`. `None` if there is no
    /// room, or it reaches past this many `velocities`.
    #[inline(always)]
    pub(super) fn write<const N: usize, J: ScaledJacobian<T, N> + ?Sized>(
        &mut self,
        jacobian: &J,
        velocities: usize,
    ) -> Option<(Span, [T; 3])> {
        let start = self.next(0);
        let values = self.values.get_mut(start.values as usize..)?;
        let pattern = self.patterns.get_mut(start.pattern as usize..)?;
        let mut count = jacobian.write(pattern, values)?;
        let pattern = pattern.get_mut(..count)?;
        let shares = jacobian.repeats_pattern() && count == self.last.len as usize;
        if !shares {
            let is_sorted = || rolled(&*pattern).is_sorted_by(|higher, lower| higher > lower);
            debug_assert!(!J::IS_SORTED || is_sorted());
            if !(J::IS_SORTED || is_sorted()) {
                count = sort_and_merge(pattern, values);
            }
            pattern.first().is_none_or(|&highest| (highest as usize) < velocities).then_some(())?;
        }
        let mut diagonal = [T::ZERO; 3];
        for values in values.get_mut(..count)? {
            for k in 0..3 {
                values[k] = if k < N { values[k] } else { T::ZERO };
                diagonal[k] += values[k] * values[k];
            }
        }
        let mut span = self.next(count);
        if shares {
            span.pattern = self.last.pattern;
        }
        Some((span, diagonal))
    }

    /// The patterns that are in use.
    pub(super) fn patterns_mut(&mut self) -> &mut [u32] {
        let end = self.next(0).pattern as usize;
        self.patterns.get_mut(..end).unwrap_or_default()
    }

    pub(super) fn all(&self) -> Jacobian<'_, T> {
        Jacobian { pattern: self.patterns, values: self.values, is_triple: true }
    }

    pub(super) fn values(&self, span: Span) -> &[[T; 3]] {
        self.all().part(span, true).map_or(&[], |it| it.values)
    }

    pub(super) fn values_mut(&mut self, span: Span) -> &mut [[T; 3]] {
        let values = self.values.get_mut(span.values as usize..);
        values.and_then(|it| it.get_mut(..span.len as usize)).unwrap_or_default()
    }
}

/// The Jacobian of one row, or of three.
#[derive(Clone, Copy)]
pub(super) struct Jacobian<'a, T> {
    pub(super) pattern: &'a [u32],
    values: &'a [[T; 3]],
    is_triple: bool,
}

impl<'a, T: Real> Jacobian<'a, T> {
    pub(super) fn part(&self, span: Span, is_triple: bool) -> Option<Self> {
        let values = self.values.get(span.values as usize..)?.get(..span.len as usize)?;
        Some(Self { pattern: span.pattern_in(self.pattern)?, values, is_triple })
    }

    /// Its first `count` entries.
    pub(super) fn first(&self, count: usize) -> Option<Self> {
        Some(Self {
            pattern: self.pattern.get(..count)?,
            values: self.values.get(..count)?,
            ..*self
        })
    }

    /// Each place that it reaches, and its values there.
    pub(super) fn entries(&self) -> impl Iterator<Item = (usize, &'a [T; 3])> + use<'a, T> {
        rolled(self.pattern.iter().zip(self.values))
            .map(|(place, values)| (*place as usize, values))
    }

    /// `B x`.
    pub(super) fn rates(&self, x: &[T]) -> [T; 3] {
        let mut rates = [T::ZERO; 3];
        if self.is_triple {
            for (place, values) in self.entries() {
                let Some(&x) = x.get(place) else { break };
                (0..3).for_each(|k| rates[k] += values[k] * x);
            }
        } else {
            for (place, values) in self.entries() {
                let Some(&x) = x.get(place) else { break };
                rates[0] += values[0] * x;
            }
        }
        rates
    }

    /// `x += Bᵀ impulse`.
    pub(super) fn add_impulse(&self, impulse: [T; 3], x: &mut [T]) {
        if self.is_triple && (impulse[1] != T::ZERO || impulse[2] != T::ZERO) {
            for (place, values) in self.entries() {
                let Some(x) = x.get_mut(place) else { break };
                *x += dot(values, &impulse);
            }
        } else if impulse[0] != T::ZERO {
            for (place, values) in self.entries() {
                let Some(x) = x.get_mut(place) else { break };
                *x += values[0] * impulse[0];
            }
        }
    }

    /// The same, and adds to `sizes` those of the terms, with each row's impulse taken as its `load`.
    pub(super) fn add_impulse_and_size(
        &self,
        impulse: [T; 3],
        load: [T; 3],
        x: &mut [T],
        sizes: &mut [T],
    ) {
        let Some(sizes) = sizes.get_mut(..x.len()) else { return };
        for (place, values) in self.entries() {
            let (Some(x), Some(sum)) = (x.get_mut(place), sizes.get_mut(place)) else { break };
            (*x, *sum) = (*x + dot(values, &impulse), *sum + dot(&values.map(abs), &load));
        }
    }
}

/// Puts entries in falling order of index, adds up those of one index, and returns how many are left.
#[inline(never)]
fn sort_and_merge<T: Real>(pattern: &mut [u32], values: &mut [[T; 3]]) -> usize {
    let mut count = 0;
    for next in rolled(0..pattern.len()) {
        let (Some(&index), Some(&own)) = (pattern.get(next), values.get(next)) else { break };
        let at = rolled(&*pattern).take(count).take_while(|it| **it > index).count();
        if at < count && pattern.get(at) == Some(&index) {
            let sums = values.get_mut(at).into_iter().flatten();
            sums.zip(own).for_each(|(sum, value)| *sum += value);
            continue;
        }
        count += 1;
        let mut held = (index, own);
        for (index, values) in rolled(pattern.iter_mut().zip(&mut *values).take(count).skip(at)) {
            held = (core::mem::replace(index, held.0), core::mem::replace(values, held.1));
        }
    }
    count
}
