//! The LQ factors of the active rows, updated as rows come and go.
//!
//! A soft row with compliance `ρ` has a slack variable of its own, with the coefficient `√ρ`. So
//! `[M  diag √ρ] = L [Q  S]`, where `L` is lower triangular and the rows of `[Q  S]` are orthonormal.
//! `S = L⁻¹ diag √ρ` is not stored. Unlike the Cholesky factors of `M Mᵀ`, these do not square the
//! condition number, which `f32` cannot afford.

use kinelet_math::{Real, sqrt};
use kinelet_state::Arena;

use super::dense::{add_scaled, copy, dot, rows, rows_mut};

#[derive(Debug)]
pub(super) struct Factors<'m, T> {
    /// `L`, its rows end to end without their zeros.
    lower: &'m mut [T],
    /// `Q`, with `stride` numbers for each row.
    basis: &'m mut [T],
    /// The coefficients that bring the other rows nearest to the last one.
    combination: &'m mut [T],
    /// The corrections to a new row of `L`, or the rotations that remove a row.
    scratch: &'m mut [T],
    stride: usize,
    /// Every active row is zero from this column on, so `Q` is kept only up to it.
    width: usize,
    count: usize,
}

/// The numbers in the first `rows` rows of `L`.
const fn triangle(rows: usize) -> usize {
    rows.saturating_mul(rows.saturating_add(1)) / 2
}

impl<'m, T: Real> Factors<'m, T> {
    pub(super) const fn words(capacity: usize, columns: usize) -> usize {
        Arena::words::<T>(triangle(capacity))
            .saturating_add(Arena::words::<T>(capacity.saturating_mul(columns)))
            .saturating_add(Arena::words::<T>(capacity))
            .saturating_add(Arena::words::<T>(capacity.saturating_mul(2)))
    }

    pub(super) fn new(capacity: usize, columns: usize, arena: &mut Arena<'m>) -> Option<Self> {
        Some(Self {
            lower: arena.take(triangle(capacity), T::ZERO)?,
            basis: arena.take(capacity.saturating_mul(columns), T::ZERO)?,
            combination: arena.take(capacity, T::ZERO)?,
            scratch: arena.take(capacity.saturating_mul(2), T::ZERO)?,
            stride: columns,
            width: 0,
            count: 0,
        })
    }

    pub(super) fn count(&self) -> usize {
        self.count
    }

    pub(super) fn width(&self) -> usize {
        self.width
    }

    /// Forgets the rows from `count` on. Those left are zero from column `width` on.
    pub(super) fn truncate(&mut self, count: usize, width: usize) {
        (self.count, self.width) = (count, width);
    }

    /// Adds a row, given without its trailing zeros, by Gram-Schmidt orthogonalisation.
    /// `compliances` are those of the other rows, or empty if all are hard. Returns the row's
    /// distance from the span of the others.
    pub(super) fn push(
        &mut self,
        row: &[T],
        norm: T,
        compliance: T,
        compliances: &[T],
    ) -> Option<T> {
        let (k, stride) = (self.count, self.stride);
        let (basis, own) = self.basis.split_at_mut_checked(k * stride)?;
        if row.len() > self.width {
            for earlier in rows_mut(basis, stride) {
                earlier.get_mut(self.width..row.len())?.fill(T::ZERO);
            }
            self.width = row.len();
        }
        let own = own.get_mut(..self.width)?;
        let (lower, last) =
            self.lower.get_mut(..triangle(k + 1))?.split_at_mut_checked(triangle(k))?;
        let (pivot, projections) = last.split_last_mut()?;
        let (combination, correction) =
            (self.combination.get_mut(..k)?, self.scratch.get_mut(..k)?);

        copy(own, row);
        own.get_mut(row.len()..)?.fill(T::ZERO);
        for (earlier, projection) in rows(basis, stride).zip(projections.iter_mut()) {
            *projection = dot(row, earlier);
            add_scaled(own, -*projection, earlier);
        }
        let distance = |own: &[T], projections: &[T], combination: &mut [T]| {
            let mut square = dot(own, own) + compliance;
            if !compliances.is_empty() {
                copy(combination, projections);
                solve_upper(lower, combination);
                combination.iter().zip(compliances).for_each(|(&d, &rho)| square += rho * d * d);
            }
            sqrt(square)
        };
        *pivot = distance(own, projections, combination);

        // Where most of the row has cancelled, the rest is orthogonal only after a second pass.
        if *pivot < norm * T::HALF {
            correction.fill(T::ZERO);
            if !compliances.is_empty() {
                let slacks = combination.iter().zip(compliances);
                correction.iter_mut().zip(slacks).for_each(|(c, (&d, &rho))| *c = -rho * d);
                solve_lower(lower, correction, 0);
            }
            rows(basis, stride).zip(correction.iter_mut()).for_each(|(q, c)| *c += dot(own, q));
            rows(basis, stride).zip(correction.iter()).for_each(|(q, &c)| add_scaled(own, -c, q));
            add_scaled(projections, T::ONE, correction);
            *pivot = distance(own, projections, combination);
        }
        let scale = if *pivot >= T::MIN_POSITIVE { T::ONE / *pivot } else { T::ZERO };
        own.iter_mut().for_each(|value| *value *= scale);
        self.count += 1;
        Some(*pivot)
    }

    /// The last row's distance from the span of the others.
    pub(super) fn last_pivot(&self) -> T {
        self.lower.get(triangle(self.count).wrapping_sub(1)).copied().unwrap_or(T::ZERO)
    }

    /// Takes the last row to lie in that span.
    pub(super) fn flatten_last(&mut self) {
        if let Some(pivot) = self.lower.get_mut(triangle(self.count).wrapping_sub(1)) {
            *pivot = T::ZERO;
        }
    }

    /// Finds the [`combination`](Self::combination).
    pub(super) fn express_last(&mut self) -> Option<()> {
        let k = self.count.checked_sub(1)?;
        let (lower, last) = self.lower.split_at_checked(triangle(k))?;
        let combination = self.combination.get_mut(..k)?;
        copy(combination, last);
        solve_upper(lower, combination);
        Some(())
    }

    /// The coefficients that bring the other rows nearest to the last one.
    pub(super) fn combination(&self) -> &[T] {
        self.combination.get(..self.count.wrapping_sub(1)).unwrap_or_default()
    }

    /// Removes a row. Each row after it then has an entry above the diagonal, which a Givens
    /// rotation of two columns of `L`, and two rows of `Q`, takes away.
    pub(super) fn remove(&mut self, index: usize) -> Option<()> {
        let rotations = self.scratch.as_chunks_mut::<2>().0;
        for i in index..self.count.checked_sub(1)? {
            let both = self.lower.get_mut(triangle(i)..triangle(i + 2))?;
            let (new, old) = both.split_at_mut_checked(i + 1)?;
            copy(new.get_mut(..index)?, old);
            let (mut carried, old) = old.get(index..)?.split_first().map(|(&a, b)| (a, b))?;
            let (pivot, new) = new.get_mut(index..)?.split_last_mut()?;
            for ((new, &next), &[cos, sin]) in new.iter_mut().zip(old).zip(rotations.iter()) {
                (*new, carried) = (cos * carried + sin * next, cos * next - sin * carried);
            }
            let above = *old.last()?;
            *pivot = sqrt(carried * carried + above * above);
            let turns = *pivot > T::ZERO;
            let [cos, sin] =
                if turns { [carried / *pivot, above / *pivot] } else { [T::ONE, T::ZERO] };
            *rotations.get_mut(i - index)? = [cos, sin];

            let pair = self.basis.get_mut(i * self.stride..)?;
            let (first, second) = pair.split_at_mut_checked(self.stride)?;
            for (a, b) in first.get_mut(..self.width)?.iter_mut().zip(second) {
                (*a, *b) = (cos * *a + sin * *b, cos * *b - sin * *a);
            }
        }
        self.count -= 1;
        Some(())
    }

    /// `x = L⁻¹ x`, where the entries before `start` are solved already.
    pub(super) fn solve_lower(&self, x: &mut [T], start: usize) {
        solve_lower(self.lower, x, start);
    }

    /// `x = L⁻ᵀ x`.
    pub(super) fn solve_upper(&self, x: &mut [T]) {
        solve_upper(self.lower, x);
    }

    /// `point += Qᵀ x`, over the rows from `start` on.
    pub(super) fn accumulate(&self, x: &[T], start: usize, point: &mut [T]) -> Option<()> {
        let (point, basis) = (point.get_mut(..self.width)?, self.basis.get(start * self.stride..)?);
        x.get(start..)?
            .iter()
            .zip(rows(basis, self.stride))
            .for_each(|(&x, q)| add_scaled(point, x, q));
        Some(())
    }
}

fn solve_lower<T: Real>(lower: &[T], x: &mut [T], start: usize) {
    let mut rest = lower.get(triangle(start)..).unwrap_or_default();
    for i in start..x.len() {
        let row = rest.split_off(..=i).and_then(<[T]>::split_last);
        if let (Some((&pivot, row)), Some((own, known))) = (row, x[..=i].split_last_mut()) {
            *own = (*own - dot(row, known)) / pivot;
        }
    }
}

fn solve_upper<T: Real>(lower: &[T], mut x: &mut [T]) {
    let mut rest = lower.get(..triangle(x.len())).unwrap_or_default();
    while let (Some(own), Some(&pivot)) = (x.split_off_last_mut(), rest.split_off_last()) {
        *own /= pivot;
        let Some(row) = rest.split_off(rest.len().wrapping_sub(x.len())..) else { return };
        add_scaled(x, -*own, row);
    }
}
