//! Gauss-Jordan elimination with full pivoting, which stops at a matrix's rank.

use core::ops::Range;

use kinelet_math::{Real, abs};

use crate::pool::NONE;

/// Rows of `stride` entries: `width` coefficients, then right-hand sides.
pub(super) struct Tableau<'a, T> {
    pub(super) entries: &'a mut [T],
    /// For each row, the unknown that it has been solved for.
    pub(super) pivots: &'a mut [u32],
    pub(super) width: usize,
    pub(super) stride: usize,
}

impl<T: Real> Tableau<'_, T> {
    pub(super) fn clear(&mut self) {
        self.entries.fill(T::ZERO);
        self.pivots.fill(NONE);
    }

    /// A row's coefficients and its right-hand sides.
    pub(super) fn row(&mut self, row: usize) -> Option<(&mut [T], &mut [T])> {
        let entries = self.entries.get_mut(row * self.stride..)?.get_mut(..self.stride)?;
        entries.split_at_mut_checked(self.width)
    }

    /// Solves one more of `rows` for the unknown with the largest coefficient, unless none is above
    /// `least`.
    #[inline(never)]
    pub(super) fn pivot(&mut self, rows: Range<usize>, least: T) -> Option<()> {
        let (mut largest, mut at) = (least, None);
        for row in rows {
            if *self.pivots.get(row)? != NONE {
                continue;
            }
            for (column, entry) in self.row(row)?.0.iter().enumerate() {
                if abs(*entry) > largest {
                    (largest, at) = (abs(*entry), Some((row, column)));
                }
            }
        }
        let ((row, column), stride) = (at?, self.stride.max(1));
        *self.pivots.get_mut(row)? = column as u32;
        let (above, rest) = self.entries.split_at_mut_checked(row * stride)?;
        let (own, below) = rest.split_at_mut_checked(stride)?;
        let pivot = *own.get(column)?;
        own.iter_mut().for_each(|entry| *entry /= pivot);
        for other in above.chunks_exact_mut(stride).chain(below.chunks_exact_mut(stride)) {
            let share = *other.get(column)?;
            if share != T::ZERO {
                other.iter_mut().zip(&*own).for_each(|(entry, own)| *entry -= share * *own);
            }
        }
        Some(())
    }

    /// Adds `weight` times the solution for one right-hand side to `unknowns`.
    #[inline(never)]
    pub(super) fn add_solution(&self, side: usize, weight: T, unknowns: &mut [T]) {
        for (row, &pivot) in self.pivots.iter().enumerate() {
            let value = self.entries.get(row * self.stride + self.width + side);
            if let Some((unknown, value)) = unknowns.get_mut(pivot as usize).zip(value) {
                *unknown += weight * *value;
            }
        }
    }
}
