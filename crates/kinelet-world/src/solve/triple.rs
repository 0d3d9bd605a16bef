//! Three rows at one contact point, stored and solved together.
//!
//! The first row is solved by itself. The other two are then held within a disc, with one step
//! size for both, so that the result does not depend on how they are turned in their plane.

use kinelet_math::{Real, Wrench, abs, max, sqrt};

use super::block::Block;
use super::jacobian::{Coupling, Part};
use super::{Rows, dot3, dot6, regularisation};
use crate::World;
use crate::pool::Span;

#[derive(Clone, Copy)]
pub(crate) struct Triple<T> {
    parts: Span,
    couplings: Span,
    /// Each row's residual is its bias plus its rate from `u` and `z`.
    pub(crate) bias: [T; 3],
    pub(crate) impulse: [T; 3],
    /// The impulse before any push.
    pub(crate) kept: [T; 3],
    /// Of the first row, and the largest of any direction in the plane of the others.
    pub(crate) inverse_masses: [T; 2],
    /// Their reciprocals; zero where nothing can move.
    pub(crate) masses: [T; 2],
    /// The rates of the second and third row for a unit impulse on the first.
    cross: [T; 2],
}

impl<T: Real> World<'_, T> {
    /// Stores the three rows whose unit forces put these loads on two bodies.
    #[inline(never)]
    pub(crate) fn triple(&mut self, sides: &[(u32, [Wrench<T>; 3]); 2]) -> Triple<T> {
        let (parts, couplings, bias) = self.store_rows(sides);
        // The entries 00, 11, 22, 01, 02 and 12 of the inverse mass.
        let mut sums = [T::ZERO; 6];
        const ENTRIES: [(usize, usize); 6] = [(0, 0), (1, 1), (2, 2), (0, 1), (0, 2), (1, 2)];
        for rows in parts.of(&self.rows.parts).as_chunks::<3>().0 {
            for (sum, (r, c)) in sums.iter_mut().zip(ENTRIES) {
                *sum += dot6(&rows[r].values, &rows[c].values);
            }
        }
        // Below this, what the joints leave of an inverse mass is rounding.
        let floor = (sums[0] + sums[1] + sums[2]) * T::of(4.0) * regularisation();
        for rows in couplings.of(&self.rows.couplings).as_chunks::<3>().0 {
            for (sum, (r, c)) in sums.iter_mut().zip(ENTRIES) {
                *sum -= dot3(&rows[r].values, &rows[c].values);
            }
        }
        let [first, uu, vv, cross_u, cross_v, uv] = sums;
        let half_gap = (uu - vv) * T::HALF;
        let largest = (uu + vv) * T::HALF + sqrt(half_gap * half_gap + uv * uv);
        let mass = |inverse: T| if inverse > floor { T::ONE / inverse } else { T::ZERO };
        Triple {
            parts,
            couplings,
            bias,
            impulse: [T::ZERO; 3],
            kept: [T::ZERO; 3],
            inverse_masses: [first, largest],
            masses: [mass(first), mass(largest)],
            cross: [cross_u, cross_v],
        }
    }
}

impl<T: Real> Triple<T> {
    pub(crate) const BLANK: Self = Self {
        parts: Span::EMPTY,
        couplings: Span::EMPTY,
        bias: [T::ZERO; 3],
        impulse: [T::ZERO; 3],
        kept: [T::ZERO; 3],
        inverse_masses: [T::ZERO; 2],
        masses: [T::ZERO; 2],
        cross: [T::ZERO; 2],
    };

    /// Makes the first row a spring; with no `softness`, one too weak to do anything.
    #[inline]
    pub(crate) fn soften(&mut self, softness: T) {
        let inverse_mass = max(self.inverse_masses[0], T::ZERO) + softness;
        self.masses[0] = if softness > T::ZERO { T::ONE / inverse_mass } else { T::ZERO };
    }

    /// Begins the substep with `impulse` applied. The joints answer it when they next measure
    /// their errors.
    #[inline(always)]
    pub(crate) fn start(&mut self, impulse: [T; 3], rows: &mut Rows<'_, T>) {
        if self.masses[0] > T::ZERO {
            self.impulse = impulse;
            push_parts(self.parts.of(&rows.parts), rows.change, &impulse);
        }
    }

    /// The residuals, when no joint correction is pending.
    #[inline(never)]
    pub(crate) fn settled_residuals(&self, rows: &Rows<'_, T>) -> [T; 3] {
        self.residuals(rows, &[])
    }

    #[inline(always)]
    pub(crate) fn residuals(&self, rows: &Rows<'_, T>, blocks: &[Block<T>]) -> [T; 3] {
        let mut residuals = self.bias;
        for parts in self.parts.of(&rows.parts).as_chunks::<3>().0 {
            if let Some(change) = rows.change.get(parts[0].slot as usize) {
                (0..3).for_each(|k| residuals[k] += dot6(&parts[k].values, change));
            }
        }
        if !self.couplings.is_empty() {
            let through = joint_rates(self.couplings.of(&rows.couplings), blocks);
            (0..3).for_each(|k| residuals[k] += through[k]);
        }
        residuals
    }

    /// Sets the first impulse to `first`, and steps the other two, within `radius`. Returns the
    /// largest change in rate that this made.
    #[inline(always)]
    pub(crate) fn update(
        &mut self,
        rows: &mut Rows<'_, T>,
        blocks: &mut [Block<T>],
        residuals: &[T; 3],
        first: T,
        radius: T,
    ) -> T {
        let old = self.impulse;
        let step = first - old[0];
        let mut u = old[1] - (residuals[1] + self.cross[0] * step) * self.masses[1];
        let mut v = old[2] - (residuals[2] + self.cross[1] * step) * self.masses[1];
        let square = u * u + v * v;
        if square > radius * radius {
            let shrink = radius / sqrt(square);
            (u, v) = (u * shrink, v * shrink);
        }
        self.impulse = [first, u, v];
        let change = [step, u - old[1], v - old[2]];
        let size = abs(step) * self.inverse_masses[0]
            + (abs(change[1]) + abs(change[2])) * self.inverse_masses[1];
        if size != T::ZERO {
            push_parts(self.parts.of(&rows.parts), rows.change, &change);
            if !self.couplings.is_empty() {
                push_joints(self.couplings.of(&rows.couplings), blocks, &change);
            }
        }
        size
    }
}

/// `u += Bᵀ λ`.
#[inline(always)]
fn push_parts<T: Real>(parts: &[Part<T>], change: &mut [[T; 6]], impulse: &[T; 3]) {
    for [a, b, c] in parts.as_chunks::<3>().0 {
        if let Some(change) = change.get_mut(a.slot as usize) {
            (0..6)
                .for_each(|k| change[k] += dot3(&[a.values[k], b.values[k], c.values[k]], impulse));
        }
    }
}

/// `Y z`.
#[inline(never)]
fn joint_rates<T: Real>(couplings: &[Coupling<T>], blocks: &[Block<T>]) -> [T; 3] {
    let mut rates = [T::ZERO; 3];
    for rows in couplings.as_chunks::<3>().0 {
        if let Some(block) = blocks.get(rows[0].block as usize) {
            (0..3).for_each(|k| rates[k] += dot3(&rows[k].values, &block.work));
        }
    }
    rates
}

/// `z −= Yᵀ λ`.
#[inline(never)]
fn push_joints<T: Real>(couplings: &[Coupling<T>], blocks: &mut [Block<T>], impulse: &[T; 3]) {
    for [a, b, c] in couplings.as_chunks::<3>().0 {
        if let Some(block) = blocks.get_mut(a.block as usize) {
            for k in 0..3 {
                block.work[k] -= dot3(&[a.values[k], b.values[k], c.values[k]], impulse);
            }
        }
    }
}
