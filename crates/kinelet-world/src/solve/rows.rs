//! The rows that are solved through the joints, and projected sweeps over them.

use crate::pool::{Rolled, rolled};
use core::ops::{Add, Sub};

use kinelet_math::{Real, abs, clamp, max};
use kinelet_state::Arena;

use super::active_set::{Dense, LARGEST_GROUP};
use super::block::Block;
use super::jacobian::{Coupling, Jacobian, Part};
use super::{Law, add_scaled, dot3, dot6, regularisation};
use crate::pool::{NONE, Span, Stack};
use crate::{Capacity, Error, Pool, World};

/// The most rows, and distinct two-body Jacobians, that something can add in one substep.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Demand {
    pub(crate) rows: usize,
    pub(crate) jacobians: usize,
    /// How many of the rows are limits.
    pub(crate) limits: usize,
}

impl Demand {
    pub(crate) const NONE: Self = Self::new(0, 0);

    pub(crate) const fn new(rows: usize, jacobians: usize) -> Self {
        Self { rows, jacobians, limits: 0 }
    }

    /// The most rows to solve exactly at once, with `lent` more. Few limits act at any one time.
    pub(super) fn group(&self, lent: usize) -> usize {
        let rows = self.rows + lent;
        (rows - self.limits).max(rows.min(12)).min(LARGEST_GROUP)
    }
}

impl Add for Demand {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Self {
            rows: self.rows + other.rows,
            jacobians: self.jacobians + other.jacobians,
            limits: self.limits + other.limits,
        }
    }
}

impl Sub for Demand {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        Self {
            rows: self.rows - other.rows,
            jacobians: self.jacobians - other.jacobians,
            limits: self.limits - other.limits,
        }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Row<T> {
    pub(super) parts: Span,
    pub(super) couplings: Span,
    /// Its law, with the rate without constraints added to the bias.
    pub(super) law: Law<T>,
    /// The inverse mass through the joints, plus softness and `floor`.
    pub(super) inverse_mass: T,
    /// Just above the rounding in the inverse mass.
    pub(super) floor: T,
    pub(super) impulse: T,
    /// The impulse before any push.
    kept: T,
    /// The bias before any push or correction.
    pub(super) first_bias: T,
}

/// What a sweep did.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Swept {
    /// Nothing beyond rounding.
    Settled,
    /// Changed impulses that were between their bounds.
    Adjusted,
    /// Took an impulse off a bound.
    Released,
}

/// [`Rows::sweep`] and [`Rows::solve_free_rows`].
type Solvers<'m, T> = (
    fn(&mut Rows<'m, T>, &mut [Block<T>]) -> Swept,
    fn(&mut Rows<'m, T>, &mut [Block<T>], usize) -> bool,
);

pub(crate) struct Rows<'m, T> {
    pub(super) rows: Stack<'m, Row<T>>,
    pub(crate) parts: Stack<'m, Part<T>>,
    pub(crate) couplings: Stack<'m, Coupling<T>>,
    /// `u`: the scaled change in velocity that constraints have made, for each body. It is zero
    /// between substeps.
    pub(crate) change: &'m mut [[T; 6]],
    /// During a push, `u` before it. After a push or a bounce, the `u` that sets the poses.
    pub(crate) kept: &'m mut [[T; 6]],
    pub(super) dense: Dense<'m, T>,
    /// The rows that components have added in this substep.
    pub(crate) lent: usize,
    /// Whether any row or contact has an overlap or a slip to undo in this substep.
    pub(crate) pushes: bool,
    /// Set by the first row, so that firmware without any links none of this code.
    pub(super) solvers: Option<Solvers<'m, T>>,
    /// The most ever reserved of each of `POOLS`.
    peaks: [usize; 4],
}

const POOLS: [Pool; 4] = [Pool::Rows, Pool::RowParts, Pool::RowCouplings, Pool::ExactRows];

impl<'m, T: Real> Rows<'m, T> {
    const fn row_capacity(capacity: &Capacity) -> usize {
        capacity.size(Pool::Rows) + capacity.size(Pool::LentRows)
    }

    /// What an empty world reserves of each of `POOLS`, for its lent rows.
    fn least(capacity: &Capacity) -> [usize; 4] {
        let lent = capacity.size(Pool::LentRows);
        [0, 2 * lent, 0, Demand::NONE.group(lent)]
    }

    #[inline]
    pub(crate) fn check_room(capacity: &Capacity) -> Result<(), Error> {
        let [_, parts, _, group] = Self::least(capacity);
        capacity.holds(Pool::RowParts, parts).and(capacity.holds(Pool::ExactRows, group))
    }

    const fn slot_capacity(capacity: &Capacity) -> usize {
        let robots = capacity.size(Pool::RobotVelocities) / 6 + capacity.size(Pool::Robots);
        capacity.size(Pool::Bodies) + 1 + robots
    }

    /// Only a row or a contact can push.
    const fn kept_capacity(capacity: &Capacity) -> usize {
        let pushes = Self::row_capacity(capacity) + capacity.size(Pool::Contacts) > 0;
        if pushes { Self::slot_capacity(capacity) } else { 0 }
    }

    pub(crate) const fn words(capacity: &Capacity) -> usize {
        Arena::words::<Row<T>>(Self::row_capacity(capacity))
            .saturating_add(Arena::words::<Part<T>>(capacity.size(Pool::RowParts)))
            .saturating_add(Arena::words::<Coupling<T>>(capacity.size(Pool::RowCouplings)))
            .saturating_add(Arena::words::<[T; 6]>(Self::slot_capacity(capacity)))
            .saturating_add(Arena::words::<[T; 6]>(Self::kept_capacity(capacity)))
            .saturating_add(Dense::<T>::words(capacity.size(Pool::ExactRows)))
    }

    pub(crate) fn new(arena: &mut Arena<'m>, capacity: &Capacity) -> Option<Self> {
        let row = Row {
            parts: Span::EMPTY,
            couplings: Span::EMPTY,
            law: Law::SLACK,
            inverse_mass: T::ONE,
            floor: T::ZERO,
            impulse: T::ZERO,
            kept: T::ZERO,
            first_bias: T::ZERO,
        };
        let part = Part { slot: NONE, values: [T::ZERO; 6] };
        let coupling = Coupling { block: NONE, values: [T::ZERO; 3] };
        Some(Self {
            rows: Stack::new(arena, Self::row_capacity(capacity), row)?,
            parts: Stack::new(arena, capacity.size(Pool::RowParts), part)?,
            couplings: Stack::new(arena, capacity.size(Pool::RowCouplings), coupling)?,
            change: arena.take(Self::slot_capacity(capacity), [T::ZERO; 6])?,
            kept: arena.take(Self::kept_capacity(capacity), [T::ZERO; 6])?,
            dense: Dense::new(arena, capacity.size(Pool::ExactRows))?,
            lent: 0,
            pushes: false,
            solvers: None,
            peaks: Self::least(capacity),
        })
    }

    pub(crate) fn peaks(&self) -> [(Pool, usize); 4] {
        [0, 1, 2, 3].map(|k| (POOLS[k], self.peaks[k]))
    }

    /// Forgets the last substep's rows.
    #[inline(always)]
    pub(crate) fn clear(&mut self) {
        self.rows.set_len(0);
        self.parts.set_len(0);
        self.couplings.set_len(0);
        (self.lent, self.pushes) = (0, false);
    }

    #[inline(always)]
    pub(crate) fn count(&self) -> u32 {
        self.rows.len() as u32
    }

    #[inline]
    pub(crate) fn impulse(&self, row: u32) -> T {
        self.rows.get(row as usize).map_or(T::ZERO, |row| row.impulse)
    }

    /// Adds a row and applies `guess`, within its bounds. Returns its index.
    #[inline(never)]
    pub(crate) fn add(&mut self, jacobian: &Jacobian<T>, law: &Law<T>, guess: T) -> u32 {
        // A row on nothing that moves could only gather impulse for ever.
        let mut law = if jacobian.bare > T::ZERO { *law } else { Law::SLACK };
        law.bias += jacobian.free_rate;
        self.pushes |= law.push != T::ZERO;
        self.solvers = Some((Self::sweep, Self::solve_free_rows));
        let floor = max(jacobian.bare * regularisation(), T::MIN_POSITIVE);
        let row = Row {
            parts: jacobian.parts,
            couplings: jacobian.couplings,
            law,
            inverse_mass: max(jacobian.inverse_mass, floor) + law.softness,
            floor,
            impulse: clamp(guess, law.low, law.high),
            kept: T::ZERO,
            first_bias: law.bias,
        };
        // The joints answer the guess when they next measure their errors.
        self.push(row.parts, Span::EMPTY, &mut [], row.impulse);
        self.rows.push(row).unwrap_or(NONE)
    }

    /// Adds the rows along one axis that have a law, starting from their last `forces`.
    pub(crate) fn add_drive(
        &mut self,
        jacobian: &Jacobian<T>,
        laws: &[Option<Law<T>>; 4],
        forces: &[T; 4],
        h: T,
    ) {
        for (law, force) in laws.iter().zip(forces) {
            if let Some(law) = law {
                self.add(jacobian, law, *force * h);
            }
        }
    }

    /// The impulses of the rows that `add_drive` added from `first` on; zero for those it did not.
    pub(crate) fn drive_impulses(&self, first: u32, present: [bool; 4]) -> [T; 4] {
        let mut rows = self.rows.iter().skip(first as usize);
        present
            .map(|present| present.then(|| rows.next()).flatten().map_or(T::ZERO, |it| it.impulse))
    }

    /// Makes a row's residual, before softness, `residual` at the velocities so far.
    pub(crate) fn aim(&mut self, index: u32, residual: T) {
        let Some(&Row { parts, .. }) = self.rows.get(index as usize) else { return };
        let bias = residual - self.rate(parts, Span::EMPTY, &[]);
        self.rows.get_mut(index as usize).into_iter().for_each(|row| row.law.bias = bias);
    }

    /// `b·u + y·z`.
    #[inline(always)]
    pub(crate) fn rate(&self, parts: Span, couplings: Span, blocks: &[Block<T>]) -> T {
        let mut rate = T::ZERO;
        for part in parts.of(&self.parts) {
            rolled();
            if let Some(change) = self.change.get(part.slot as usize) {
                rate += dot6(&part.values, change);
            }
        }
        for coupling in couplings.of(&self.couplings) {
            rolled();
            if let Some(block) = blocks.get(coupling.block as usize) {
                rate += dot3(&coupling.values, &block.work);
            }
        }
        rate
    }

    /// `u += λ b` and `z −= λ y`.
    #[inline(always)]
    pub(crate) fn push(&mut self, parts: Span, couplings: Span, blocks: &mut [Block<T>], by: T) {
        for part in parts.of(&self.parts) {
            rolled();
            if let Some(change) = self.change.get_mut(part.slot as usize) {
                add_scaled(change, &part.values, by);
            }
        }
        for coupling in couplings.of(&self.couplings) {
            rolled();
            if let Some(block) = blocks.get_mut(coupling.block as usize) {
                add_scaled(&mut block.work, &coupling.values, -by);
            }
        }
    }

    #[inline(always)]
    pub(super) fn residual(&self, row: &Row<T>, blocks: &[Block<T>]) -> T {
        row.law.bias + self.rate(row.parts, row.couplings, blocks) + row.law.softness * row.impulse
    }

    /// Sets one row's impulse, and applies the change.
    #[inline(never)]
    pub(super) fn set_impulse(&mut self, index: usize, impulse: T, blocks: &mut [Block<T>]) {
        if let Some(row) = self.rows.get_mut(index) {
            let change = impulse - core::mem::replace(&mut row.impulse, impulse);
            let (parts, couplings) = (row.parts, row.couplings);
            self.push(parts, couplings, blocks, change);
        }
    }

    /// One projected Gauss-Seidel sweep.
    #[inline(never)]
    pub(crate) fn sweep(&mut self, blocks: &mut [Block<T>]) -> Swept {
        let mut swept = Swept::Settled;
        for index in 0..self.rows.len() {
            let Some(row) = self.rows.get(index) else { break };
            let residual = self.residual(row, blocks);
            let (old, Law { low, high, bias, .. }) = (row.impulse, row.law);
            let impulse = clamp(old - residual / row.inverse_mass, low, high);
            if impulse == old {
                continue;
            }
            if abs(residual) > abs(bias) * regularisation() + abs(impulse) * row.floor {
                let bounded = old == low || old == high;
                swept = swept.max(if bounded { Swept::Released } else { Swept::Adjusted });
            }
            self.set_impulse(index, impulse, blocks);
        }
        swept
    }

    #[inline(never)]
    pub(crate) fn keep_change(&mut self) {
        self.kept.iter_mut().zip(&*self.change).rolled().for_each(|(kept, change)| *kept = *change);
    }

    /// Keeps the solution so far, and adds each row's push to its law.
    pub(crate) fn begin_push(&mut self, blocks: &mut [Block<T>]) {
        self.keep_change();
        blocks.iter_mut().rolled().for_each(|block| block.kept = block.impulse);
        for row in self.rows.iter_mut() {
            rolled();
            row.kept = row.impulse;
            row.law.bias -= row.law.push;
        }
    }

    /// Leaves in `u` only what the push added.
    pub(crate) fn isolate_push(&mut self) {
        for (change, kept) in self.change.iter_mut().zip(&*self.kept).rolled() {
            add_scaled(change, kept, -T::ONE);
        }
    }

    /// Goes back to the solution that was kept, and keeps the push's `u` in its place.
    pub(crate) fn end_push(&mut self, blocks: &mut [Block<T>]) {
        core::mem::swap(&mut self.kept, &mut self.change);
        for (push, change) in self.kept.iter_mut().zip(&*self.change).rolled() {
            add_scaled(push, change, T::ONE);
        }
        blocks.iter_mut().rolled().for_each(|block| block.impulse = block.kept);
        for row in self.rows.iter_mut() {
            rolled();
            (row.impulse, row.law.bias) = (row.kept, row.first_bias);
        }
    }
}

impl<T: Real> World<'_, T> {
    /// Makes `demand` the world's, if the pools can meet it with the joints as they are ordered.
    pub(crate) fn reserve(&mut self, demand: Demand) -> Result<(), Error> {
        // Between plain bodies, a contact keeps its own sliding rows.
        let plain = self.factors.blocks.is_empty()
            && self.robots.robots.is_empty()
            && self.implicit.capacity() == 0;
        let stores = !plain && self.contacts.colliders.count() > 0;
        let per_contact = 3 * (usize::from(stores) + usize::from(self.contacts.rolls));
        let jacobians = (demand.jacobians + self.capacity.size(Pool::LentRows))
            .saturating_add(self.contacts.points.capacity().saturating_mul(per_contact));
        let width = self.robots.widest[0].max(1) + self.robots.widest[1].max(1);
        // A row reaches the blocks on the paths from its two bodies to the root.
        let reach = self.factors.blocks.len().min(2 * self.factors.depth);
        let needs = [
            demand.rows,
            jacobians.saturating_mul(width),
            jacobians.saturating_mul(reach),
            demand.group(self.capacity.size(Pool::LentRows)),
        ];
        POOLS
            .into_iter()
            .zip(needs)
            .try_for_each(|(pool, needed)| self.capacity.holds(pool, needed))?;
        let factors = [self.factors.blocks.len(), self.factors.entries.len()];
        let peaks = self.rows.peaks.iter_mut().chain(&mut self.factors.peaks);
        peaks.zip(needs.into_iter().chain(factors)).for_each(|(peak, now)| *peak = now.max(*peak));
        self.demand = demand;
        Ok(())
    }
}
