//! How the three rows of a [`Triple`](super::Triple) reach the velocities.
//!
//! On a [plain](Body::is_plain) body their linear half is a multiple of the identity, which an
//! [`Arm`] leaves out. On any other they are [`Stored`] as every row is.

use kinelet_math::{Real, Vector3};

use super::block::Block;
use super::triple::{ENTRIES, Symmetric};
use super::{Rows, dot3, dot6};
use crate::body::{Body, zero};
use crate::pool::{NONE, Span, Stack, rolled};

/// Forces along the world's axes at a point of one plain body, scaled.
#[derive(Clone, Copy)]
pub(crate) struct Arm<T: Real> {
    /// `NONE` for a body that forces do not move.
    pub(crate) slot: u32,
    root: T,
    /// The point's velocity for each of the body's three scaled angular velocities.
    turns: [Vector3<T>; 3],
}

impl<T: Real> Arm<T> {
    pub(crate) const BLANK: Self = Self { slot: NONE, root: T::ZERO, turns: [zero(); 3] };

    /// Makes it `sign` times the forces at `lever` of a dynamic body, and adds its inverse mass.
    #[inline(always)]
    pub(crate) fn set(
        &mut self,
        (slot, body): (u32, &Body<T>),
        lever: &Vector3<T>,
        sign: T,
        inverse_mass: &mut Symmetric<T>,
    ) {
        let (root, lever, [x, y, z]) = (body.root.0, lever * sign, body.root.1.data.0);
        let turn = |column: [T; 3]| Vector3::from(column).cross(&lever);
        let turns = [turn(x), turn(y), turn(z)];
        (self.slot, self.root) = (slot, root * sign);
        (0..3).for_each(|k| self.turns[k] = turns[k]);
        let row = |k: usize| turns.map(|turn| turn.data.0[0][k]);
        for (sum, (r, c)) in inverse_mass.iter_mut().zip(ENTRIES) {
            *sum += dot3(&row(r), &row(c));
        }
        (0..3).for_each(|k| inverse_mass[k] += root * root);
    }

    /// `rate += B u`.
    #[inline(always)]
    pub(crate) fn add_rate(&self, rate: &mut Vector3<T>, change: &[[T; 6]]) {
        if let Some(&[a, b, c, d, e, f]) = change.get(self.slot as usize) {
            let [x, y, z] = &self.turns;
            *rate += Vector3::new(a, b, c) * self.root + x * d + y * e + z * f;
        }
    }

    /// `u += Bᵀ λ`.
    #[inline(always)]
    pub(crate) fn push(&self, impulse: &Vector3<T>, change: &mut [[T; 6]]) {
        if let Some(change) = change.get_mut(self.slot as usize) {
            for k in 0..3 {
                change[k] += impulse.data.0[0][k] * self.root;
                change[3 + k] += self.turns[k].dot(impulse);
            }
        }
    }
}

/// Where rows are in the pools. Several on the same bodies are interleaved.
#[derive(Clone, Copy)]
pub(crate) struct Stored {
    pub(crate) parts: Span,
    pub(crate) couplings: Span,
}

impl Stored {
    pub(crate) const EMPTY: Self = Self { parts: Span::EMPTY, couplings: Span::EMPTY };

    /// The inverse mass of three rows through the joints, and its trace without them.
    #[inline(never)]
    pub(crate) fn inverse_mass<T: Real>(&self, rows: &Rows<'_, T>) -> (Symmetric<T>, T) {
        let mut sums = [T::ZERO; 6];
        for rows in threes(&rows.parts, self.parts) {
            for (sum, (r, c)) in sums.iter_mut().zip(ENTRIES) {
                *sum += dot6(&rows[r].values, &rows[c].values);
            }
        }
        let bare = sums[0] + sums[1] + sums[2];
        for rows in threes(&rows.couplings, self.couplings) {
            for (sum, (r, c)) in sums.iter_mut().zip(ENTRIES) {
                *sum -= dot3(&rows[r].values, &rows[c].values);
            }
        }
        (sums, bare)
    }

    /// `B u + Y z`, of three rows.
    #[inline(never)]
    pub(crate) fn rate<T: Real>(&self, rows: &Rows<'_, T>, blocks: &[Block<T>]) -> Vector3<T> {
        let mut rates = [T::ZERO; 3];
        for parts in threes(&rows.parts, self.parts) {
            if let Some(change) = rows.change.get(parts[0].slot as usize) {
                (0..3).for_each(|k| rates[k] += dot6(&parts[k].values, change));
            }
        }
        for rows in threes(&rows.couplings, self.couplings) {
            if let Some(block) = blocks.get(rows[0].block as usize) {
                (0..3).for_each(|k| rates[k] += dot3(&rows[k].values, &block.work));
            }
        }
        rates.into()
    }

    /// `u += Bᵀ λ` and `z −= Yᵀ λ`, of three rows.
    #[inline(never)]
    pub(crate) fn push<T: Real>(
        &self,
        impulse: Vector3<T>,
        rows: &mut Rows<'_, T>,
        blocks: &mut [Block<T>],
    ) {
        let impulse = &impulse.data.0[0];
        for [a, b, c] in threes(&rows.parts, self.parts) {
            if let Some(change) = rows.change.get_mut(a.slot as usize) {
                for k in 0..6 {
                    change[k] += dot3(&[a.values[k], b.values[k], c.values[k]], impulse);
                }
            }
        }
        for [a, b, c] in threes(&rows.couplings, self.couplings) {
            if let Some(block) = blocks.get_mut(a.block as usize) {
                for k in 0..3 {
                    block.work[k] -= dot3(&[a.values[k], b.values[k], c.values[k]], impulse);
                }
            }
        }
    }
}

/// The items of a span, three at a time.
#[inline(always)]
fn threes<'s, U>(
    items: &'s Stack<'_, U>,
    Span { mut start, end }: Span,
) -> impl Iterator<Item = &'s [U; 3]> {
    core::iter::from_fn(move || {
        rolled();
        let three = Span { start, end: start.wrapping_add(3) };
        start = three.end;
        if three.start < end { items.span(three)?.first_chunk() } else { None }
    })
}
