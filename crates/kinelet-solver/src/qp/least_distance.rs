//! The shortest vector within linear bounds, by Goldfarb and Idnani's dual active-set method.
//!
//! Each round takes the shortest point on the active rows, and activates the row that it violates
//! most. A row whose multiplier would change sign on the way is released first.

use kinelet_math::{Real, all_finite, max, sqrt};
use kinelet_state::{Arena, Word};

use super::active_set::ActiveSet;
use super::dense::{dot, rows};
use super::error::is_range;
use super::row::Standing;
use super::{QpError, QpReport, QpRow, QpStatus};

/// The size of a quadratic program.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct QpSize {
    pub(super) variables: usize,
    pub(super) rows: usize,
    pub(super) soft: usize,
}

impl QpSize {
    /// This many variables, and rows of linear bounds that are all hard.
    pub const fn new(variables: usize, rows: usize) -> Self {
        Self { variables, rows, soft: 0 }
    }

    /// Lets this many of the rows be soft.
    #[must_use]
    pub const fn soft(mut self, rows: usize) -> Self {
        self.soft = rows;
        self
    }

    /// The most active rows: independent hard ones, every soft one, and one on trial.
    const fn capacity(&self) -> usize {
        let most = self.variables.saturating_add(self.soft).saturating_add(1);
        if most < self.rows { most } else { self.rows }
    }
}

/// Minimises `½ |w|²` subject to `lower ≤ offset + M w ≤ upper`.
///
/// A soft row with compliance `ρ` may pass its bound by `s`, which adds `s² / 2ρ` to the cost. Zeros
/// at the end of a row cost no time, so put first the variables that the most rows depend on.
#[derive(Debug)]
pub struct LeastDistance<'m, T> {
    matrix: &'m mut [T],
    rows: &'m mut [QpRow<T>],
    active: ActiveSet<'m, T>,
    /// The indices of the rows that were violated when last looked at, of which there are `candidate_count`.
    candidates: &'m mut [usize],
    candidate_count: usize,
    size: QpSize,
}

impl<'m, T: Real> LeastDistance<'m, T> {
    /// The words of memory for a problem of this size.
    pub const fn words(size: QpSize) -> usize {
        Arena::words::<T>(size.rows.saturating_mul(size.variables))
            .saturating_add(Arena::words::<QpRow<T>>(size.rows))
            .saturating_add(Arena::words::<usize>(size.rows))
            .saturating_add(ActiveSet::<T>::words(size.capacity(), size.variables))
    }

    /// A problem with a zero matrix and no bounds, in at least [`words`](Self::words) of `memory`.
    pub fn new(size: QpSize, memory: &'m mut [Word]) -> Result<Self, QpError> {
        QpError::require(size.variables > 0, "the number of variables", "at least 1")?;
        let (mut arena, small) =
            (Arena::new(memory), QpError::Memory { needed: Self::words(size) });
        Ok(Self {
            matrix: arena.take(size.rows.saturating_mul(size.variables), T::ZERO).ok_or(small)?,
            rows: arena.take(size.rows, QpRow::free()).ok_or(small)?,
            active: ActiveSet::new(size.capacity(), size.variables, &mut arena).ok_or(small)?,
            candidates: arena.take(size.rows, 0).ok_or(small)?,
            candidate_count: 0,
            size,
        })
    }

    /// A limit of iterations that a solve is not expected to reach.
    pub const fn default_limit(&self) -> u32 {
        let limit = self.size.rows.saturating_add(self.size.variables).saturating_mul(10);
        if limit > u32::MAX as usize { u32::MAX } else { limit as u32 }
    }

    /// `M`, row by row.
    pub fn matrix(&self) -> &[T] {
        self.matrix
    }

    /// Each row's bounds and value.
    pub fn rows(&self) -> &[QpRow<T>] {
        self.rows
    }

    /// The same, to move bounds and offsets.
    pub fn rows_mut(&mut self) -> &mut [QpRow<T>] {
        self.rows
    }

    /// Sets each offset to the product of its row of `M` with `origin`.
    pub fn set_origin(&mut self, origin: &[T]) {
        for (row, entries) in self.rows.iter_mut().zip(rows(self.matrix, self.size.variables)) {
            row.offset = dot(entries.get(..row.length).unwrap_or(entries), origin);
        }
    }

    /// Lets `write` change `M`, row by row. The active rows stay, as the next solve's first guess.
    pub fn edit_matrix(&mut self, write: impl FnOnce(&mut [T])) -> Result<(), QpError> {
        write(self.matrix);
        let mut finite = true;
        for (row, entries) in self.rows.iter_mut().zip(rows(self.matrix, self.size.variables)) {
            row.length = entries.iter().rposition(|&entry| entry != T::ZERO).map_or(0, |i| i + 1);
            row.norm = sqrt(dot(entries, entries));
            finite &= row.norm < T::INFINITY;
        }
        if finite && self.refactor().is_some() {
            return Ok(());
        }
        self.forget();
        Err(QpError::NotFinite)
    }

    /// Sets each row's compliance, by its index: 0 for a hard row.
    pub fn set_compliances(&mut self, compliance: &dyn Fn(usize) -> T) -> Result<(), QpError> {
        let all = || (0..self.size.rows).map(compliance);
        let valid = all().all(|rho| rho >= T::ZERO && rho < T::INFINITY);
        QpError::require(valid, "a soft bound's weight", "positive")?;
        let fits = all().filter(|&rho| rho > T::ZERO).count() <= self.size.soft;
        QpError::require(fits, "the number of soft rows", "at most what the size allows")?;
        self.rows.iter_mut().zip(all()).for_each(|(row, rho)| row.compliance = rho);
        self.refactor().ok_or(QpError::NotFinite)
    }

    /// Releases every row, so that the next solve does not depend on earlier ones.
    pub fn forget(&mut self) {
        self.active.clear();
        self.rows.iter_mut().for_each(|row| row.standing = Standing::Slack);
    }

    /// The index and multiplier `λ` of each active row, where `w = Mᵀ λ`.
    pub fn multipliers(&self) -> impl Iterator<Item = (usize, T)> {
        self.active.members().iter().map(|member| (member.row, member.multiplier))
    }

    /// Solves in at most `limit` iterations, from the rows that the last solve left active, and sets
    /// each row's [`value`](QpRow::value).
    pub fn solve(&mut self, limit: u32) -> Result<QpReport<T>, QpError> {
        let mut iterations = 0;
        let status = self.resume().and_then(|()| self.iterate(limit, &mut iterations));
        match status.and_then(|status| Some((status, self.conclude(status)?))) {
            Some((status, violation)) => Ok(QpReport::new(status, iterations, violation)),
            None => {
                self.forget();
                let crossed = self.rows.iter().position(|row| !is_range(row.lower, row.upper));
                Err(crossed.map_or(QpError::NotFinite, |index| QpError::Bounds { index }))
            }
        }
    }

    /// Factors the active rows anew, leaving out any that has come to depend on the others.
    fn refactor(&mut self) -> Option<()> {
        let count = self.active.members().len();
        self.forget();
        for i in 0..count {
            let member = self.active.former(i)?;
            self.activate(member.row, member.side, member.multiplier)?;
            if self.active.is_dependent() {
                self.release_last()?;
            }
        }
        Some(())
    }

    /// Moves the active rows to their present bounds, and releases those that have none any more.
    fn resume(&mut self) -> Option<()> {
        for i in (0..self.active.members().len()).rev() {
            let member = self.active.members_mut().get_mut(i)?;
            let row = self.rows.get(member.row)?;
            is_range(row.lower, row.upper).then_some(())?;
            member.side = side(row, member.multiplier + member.side);
            let bound = row.bound(member.side);
            member.level = bound - row.offset;
            if !all_finite(&[bound]) {
                self.release(i)?;
            }
        }
        Some(())
    }

    /// `None` if a number is not finite.
    fn iterate(&mut self, limit: u32, iterations: &mut u32) -> Option<QpStatus> {
        // The way in which the row last activated must be pushed.
        let mut push = T::ZERO;
        // Whether a row has been released since the last full scan.
        let mut released = true;
        self.candidate_count = 0;
        loop {
            let blocker = if self.active.is_dependent() {
                let Some(blocker) = self.active.exchange(push) else {
                    return Some(QpStatus::Infeasible);
                };
                Some(blocker)
            } else {
                self.active.advance()
            };
            if let Some(blocker) = blocker {
                if *iterations == limit {
                    return Some(QpStatus::Unfinished);
                }
                self.release(blocker)?;
                (*iterations, released) = (*iterations + 1, true);
                continue;
            }

            self.active.locate()?;
            let length = sqrt(dot(self.active.point(), self.active.point()));
            // Rows that were violated a moment ago are tried before all the others.
            self.review_candidates(length)?;
            if self.candidate_count == 0 {
                self.find_candidates(length, core::mem::take(&mut released))?;
            }
            let Some(index) = self.most_violated() else { return Some(QpStatus::Optimal) };
            if *iterations == limit {
                return Some(QpStatus::Unfinished);
            }
            let row = self.rows.get(index)?;
            push = if row.value < row.lower { T::ONE } else { -T::ONE };
            self.activate(index, side(row, push), T::ZERO)?;
            *iterations += 1;
            if self.active.is_dependent() && !self.falls_short(push, length) {
                self.release_last()?;
                self.rows.get_mut(index)?.standing = Standing::Implied;
            }
        }
    }

    /// Whether a dependent last row is violated by more than the rounding of the rows it depends on.
    fn falls_short(&self, push: T, length: T) -> bool {
        let size = |index: usize| self.rows.get(index).map_or(T::ZERO, |row| row.size(length));
        self.active.shortfall(&|member| size(member.row)) * push > T::ZERO
    }

    /// Updates the values of all inactive rows, and lists those that are violated. Implied rows count
    /// only if they are `in_doubt`.
    #[inline(never)]
    fn find_candidates(&mut self, length: T, in_doubt: bool) -> Option<()> {
        let (point, entries) = (self.active.point(), rows(self.matrix, self.size.variables));
        for (i, (row, entries)) in self.rows.iter_mut().zip(entries).enumerate() {
            if row.standing != Standing::Active && row.update(entries, point, length, in_doubt)? {
                *self.candidates.get_mut(self.candidate_count)? = i;
                self.candidate_count += 1;
            }
        }
        Some(())
    }

    /// Updates the values of the candidates alone, and drops those that are no longer violated.
    #[inline(never)]
    fn review_candidates(&mut self, length: T) -> Option<()> {
        let point = self.active.point();
        for k in 0..core::mem::take(&mut self.candidate_count) {
            let i = *self.candidates.get(k)?;
            let (row, entries) =
                (self.rows.get_mut(i)?, self.matrix.get(i * self.size.variables..)?);
            if row.standing == Standing::Violated && row.update(entries, point, length, false)? {
                *self.candidates.get_mut(self.candidate_count)? = i;
                self.candidate_count += 1;
            }
        }
        Some(())
    }

    /// The candidate that is furthest from the point.
    fn most_violated(&self) -> Option<usize> {
        let (mut worst, mut furthest) = (None, T::ZERO);
        for &i in self.candidates.get(..self.candidate_count)? {
            let row = self.rows.get(i)?;
            let excess = row.excess(row.value);
            let distance = excess * excess / (row.norm * row.norm + row.compliance);
            if worst.is_none() || distance > furthest {
                (worst, furthest) = (Some(i), distance);
            }
        }
        worst
    }

    /// Sets the values that the iterations did not, and gives the largest violation.
    fn conclude(&mut self, status: QpStatus) -> Option<T> {
        if status != QpStatus::Optimal {
            if self.active.is_dependent() {
                self.release_last()?;
            }
            self.active.locate()?;
            let entries = rows(self.matrix, self.size.variables);
            for (row, entries) in self.rows.iter_mut().zip(entries) {
                row.value = row.offset + dot(entries, self.active.point());
                all_finite(&[row.value]).then_some(())?;
            }
        } else {
            for member in self.active.members() {
                let row = self.rows.get_mut(member.row)?;
                row.value = row.bound(member.side) - row.compliance * member.multiplier;
                all_finite(&[row.value]).then_some(())?;
            }
        }
        Some(self.rows.iter().fold(T::ZERO, |most, row| max(most, row.excess(row.value))))
    }

    fn activate(&mut self, index: usize, side: T, multiplier: T) -> Option<()> {
        let row = self.rows.get_mut(index)?;
        let entries = self.matrix.get(index * self.size.variables..)?.get(..row.length)?;
        row.standing = Standing::Active;
        self.active.add(index, row, entries, side, multiplier)
    }

    fn release(&mut self, member: usize) -> Option<()> {
        let member = self.active.remove(member)?;
        self.rows.get_mut(member.row)?.standing = Standing::Slack;
        Some(())
    }

    fn release_last(&mut self) -> Option<()> {
        self.release(self.active.members().len().checked_sub(1)?)
    }
}

/// The side on which a row is held by a force with the sign of `push`: 0 for an equality.
fn side<T: Real>(row: &QpRow<T>, push: T) -> T {
    if row.lower == row.upper {
        T::ZERO
    } else if push < T::ZERO {
        -T::ONE
    } else {
        T::ONE
    }
}
