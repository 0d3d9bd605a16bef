//! An exact solve for the rows that are between their bounds.
//!
//! Sweeps find which motors saturate and which joints stick, but on an arm with parallel axes they
//! take hundreds more to find the forces. This solves for those directly. It goes only as far as
//! the first bound, fixes that row there and solves again, so it never makes things worse.

use crate::pool::{Rolled, rolled};
use kinelet_math::{Real, abs, clamp, max, sqrt};
use kinelet_state::Arena;

use super::block::Block;
use super::rows::{Row, Rows};
use super::{dot3, dot6};
use crate::capacity::smaller;
use crate::pool::Stack;

/// The most rows solved at once. More are solved in groups, one after another.
pub(crate) const LARGEST_GROUP: usize = 40;

#[derive(Clone, Copy)]
struct Unknown<T> {
    row: u32,
    /// Whether it has reached a bound and dropped out.
    fixed: bool,
    residual: T,
    step: T,
    /// Its diagonal entry, and the least that its pivot may be.
    diagonal: T,
    floor: T,
    inverse_root: T,
}

pub(super) struct Dense<'m, T> {
    unknowns: Stack<'m, Unknown<T>>,
    /// Below the diagonal, by rows: each entry of the matrix, and of its factor.
    triangle: &'m mut [[T; 2]],
}

const fn below(rows: usize) -> usize {
    rows * rows.saturating_sub(1) / 2
}

impl<'m, T: Real> Dense<'m, T> {
    pub(super) const fn words(rows: usize) -> usize {
        let size = smaller(rows, LARGEST_GROUP);
        Arena::words::<Unknown<T>>(size) + Arena::words::<[T; 2]>(below(size))
    }

    pub(super) fn new(arena: &mut Arena<'m>, rows: usize) -> Option<Self> {
        let (size, o) = (smaller(rows, LARGEST_GROUP), T::ZERO);
        let blank = Unknown {
            row: 0,
            fixed: false,
            residual: o,
            step: o,
            diagonal: o,
            floor: o,
            inverse_root: o,
        };
        let unknowns = Stack::new(arena, size, blank)?;
        Some(Self { unknowns, triangle: arena.take(below(size), [o; 2])? })
    }

    /// Sets each `step` to what zeroes the residuals of the unknowns that are not fixed.
    fn solve(&mut self) -> Option<()> {
        let unknowns = &mut *self.unknowns;
        for i in 0..unknowns.len() {
            let (earlier, [unknown, ..]) = unknowns.split_at_mut(i) else { return None };
            let (above, rest) = self.triangle.split_at_mut_checked(below(i))?;
            let row = rest.get_mut(..i)?;
            let (mut pivot, mut step) = (unknown.diagonal, -unknown.residual);
            for (j, other) in earlier.iter().enumerate() {
                rolled();
                let (left, [entry, ..]) = row.split_at_mut_checked(j)? else { return None };
                let theirs = above.get(below(j)..)?;
                let value =
                    left.iter().zip(theirs).rolled().fold(entry[0], |x, (a, b)| x - a[1] * b[1]);
                entry[1] = value * other.inverse_root;
                pivot -= entry[1] * entry[1];
                step -= entry[1] * other.step;
            }
            unknown.inverse_root =
                if unknown.fixed { T::ZERO } else { T::ONE / sqrt(max(pivot, unknown.floor)) };
            unknown.step = step * unknown.inverse_root;
        }
        let mut unknowns = unknowns;
        while let Some((unknown, earlier)) = unknowns.split_last_mut() {
            unknown.step *= unknown.inverse_root;
            let row = self.triangle.get(below(earlier.len())..)?;
            earlier
                .iter_mut()
                .zip(row)
                .rolled()
                .for_each(|(other, x)| other.step -= x[1] * unknown.step);
            unknowns = earlier;
        }
        Some(())
    }
}

impl<T: Real> Rows<'_, T> {
    /// Solves the rows that are between their bounds. Returns whether they fitted in one group.
    #[inline(never)]
    pub(crate) fn solve_free_rows(&mut self, blocks: &mut [Block<T>], group: usize) -> bool {
        let (mut next, mut groups) = (0, 0);
        while self.gather(&mut next, blocks, group).is_some() && !self.dense.unknowns.is_empty() {
            groups += 1;
            for _ in 0..self.dense.unknowns.len() {
                if self.dense.solve().and_then(|()| self.step_to_first_bound(blocks)) != Some(true)
                {
                    break;
                }
            }
        }
        groups <= 1
    }

    /// Takes the next group of free rows, from row `next` on, and forms their matrix.
    fn gather(&mut self, next: &mut usize, blocks: &[Block<T>], group: usize) -> Option<()> {
        self.dense.unknowns.set_len(0);
        while let Some(row) = self.rows.get(*next) {
            let count = self.dense.unknowns.len();
            if row.law.low < row.impulse && row.impulse < row.law.high {
                let unknown = Unknown {
                    row: *next as u32,
                    fixed: false,
                    residual: self.residual(row, blocks),
                    step: T::ZERO,
                    diagonal: row.inverse_mass + row.floor,
                    floor: row.floor,
                    inverse_root: T::ZERO,
                };
                if count == group || self.dense.unknowns.push(unknown).is_none() {
                    break;
                }
                for j in 0..count {
                    let other = self.rows.get(self.dense.unknowns.get(j)?.row as usize)?;
                    self.dense.triangle.get_mut(below(count) + j)?[0] = self.mutual(row, other);
                }
            }
            *next += 1;
        }
        Some(())
    }

    /// The rate of one row for a unit impulse on another: `b·b' − y·y'`.
    fn mutual(&self, first: &Row<T>, second: &Row<T>) -> T {
        let mut sum = T::ZERO;
        for part in first.parts.of(&self.parts) {
            rolled();
            if let Some(other) =
                second.parts.of(&self.parts).iter().rolled().find(|it| it.slot == part.slot)
            {
                sum += dot6(&part.values, &other.values);
            }
        }
        // Couplings run from the highest block down.
        let mut others = second.couplings.of(&self.couplings).iter().peekable();
        for coupling in first.couplings.of(&self.couplings) {
            rolled();
            while others.next_if(|other| other.block > coupling.block).is_some() {}
            if let Some(other) = others.next_if(|other| other.block == coupling.block) {
                sum -= dot3(&coupling.values, &other.values);
            }
        }
        sum
    }

    /// Takes as much of the step as the bounds allow. Returns whether one stopped it.
    fn step_to_first_bound(&mut self, blocks: &mut [Block<T>]) -> Option<bool> {
        let bound = |row: &Row<T>, step: T| if step > T::ZERO { row.law.high } else { row.law.low };
        let (mut share, mut stopper) = (T::ONE, None);
        for (index, unknown) in self.dense.unknowns.iter().enumerate() {
            rolled();
            let row = self.rows.get(unknown.row as usize)?;
            let room = abs(bound(row, unknown.step) - row.impulse);
            if room < share * abs(unknown.step) {
                (share, stopper) = (room / abs(unknown.step), Some(index));
            }
        }
        for index in 0..self.dense.unknowns.len() {
            let unknown = self.dense.unknowns.get_mut(index)?;
            let row = self.rows.get(unknown.row as usize)?;
            let mut impulse = clamp(row.impulse + share * unknown.step, row.law.low, row.law.high);
            if stopper == Some(index) {
                (impulse, unknown.fixed) = (bound(row, unknown.step), true);
            }
            unknown.residual *= T::ONE - share;
            let row = unknown.row as usize;
            self.set_impulse(row, impulse, blocks);
        }
        Some(stopper.is_some())
    }
}
