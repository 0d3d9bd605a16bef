//! The sparse block Cholesky factors of the joints' inverse mass.
//!
//! Blocks are eliminated from the highest index down, so a joint added to a new leaf goes on the
//! end without disturbing the rest.

use crate::pool::{Rolled, rolled};
use kinelet_math::{Real, max, sqrt};
use kinelet_state::Arena;

use super::block::{Block, Square};
use super::{dot3, regularisation};
use crate::pool::{NONE, Span, Stack};
use crate::{Capacity, Pool};

/// A 3×3 block of the matrix, and then of `L`, below the diagonal.
#[derive(Clone, Copy)]
pub(super) struct Entry<T> {
    pub(super) row: u32,
    values: Square<T>,
}

pub(crate) struct Factors<'m, T> {
    pub(crate) blocks: Stack<'m, Block<T>>,
    pub(super) entries: Stack<'m, Entry<T>>,
    /// Whether the joints close any loop, the ground included. Only then can rows be dependent.
    pub(crate) has_loops: bool,
    /// The greatest depth of a block.
    pub(super) depth: usize,
    /// The most blocks and entries ever needed.
    pub(super) peaks: [usize; 2],
}

/// The positions in a lower triangle, by rows.
const LOWER: [(usize, usize); 6] = [(0, 0), (1, 0), (1, 1), (2, 0), (2, 1), (2, 2)];
const PIVOTS: [usize; 3] = [0, 2, 5];

impl<'m, T: Real> Factors<'m, T> {
    pub(crate) const fn words(capacity: &Capacity) -> usize {
        Arena::words::<Block<T>>(capacity.size(Pool::JointBlocks)).saturating_add(Arena::words::<
            Entry<T>,
        >(
            capacity.size(Pool::FactorBlocks),
        ))
    }

    pub(crate) fn new(arena: &mut Arena<'m>, capacity: &Capacity) -> Option<Self> {
        let blank = Entry { row: NONE, values: [[T::ZERO; 3]; 3] };
        Some(Self {
            blocks: Stack::new(arena, capacity.size(Pool::JointBlocks), Block::BLANK)?,
            entries: Stack::new(arena, capacity.size(Pool::FactorBlocks), blank)?,
            has_loops: false,
            depth: 0,
            peaks: [0; 2],
        })
    }

    pub(crate) fn peaks(&self) -> [(Pool, usize); 2] {
        [(Pool::JointBlocks, self.peaks[0]), (Pool::FactorBlocks, self.peaks[1])]
    }

    #[inline(always)]
    pub(crate) fn of_joint(&mut self, first: u32, count: u32) -> &mut [Block<T>] {
        Span { start: first, end: first.wrapping_add(count) }.of_mut(&mut self.blocks)
    }

    /// Forms `B Bᵀ` from the blocks' rows, and clears their `work`.
    #[inline(never)]
    pub(crate) fn assemble(&mut self) {
        let epsilon = regularisation::<T>();
        let mut blocks = &mut *self.blocks;
        let entries = &mut *self.entries;
        while let Some((block, lower)) = blocks.split_last_mut() {
            let mut diagonal = [T::ZERO; 6];
            for side in &block.sides {
                if side.body != NONE {
                    let product = side.product(side);
                    diagonal.iter_mut().zip(LOWER).for_each(|(sum, (r, c))| *sum += product[r][c]);
                }
            }
            for k in 0..3 {
                block.floor[k] = diagonal[PIVOTS[k]] * epsilon;
                if self.has_loops {
                    diagonal[PIVOTS[k]] += block.floor[k];
                }
            }
            if let Some((softness, _)) = block.damper {
                diagonal[5] += softness;
            }
            (block.diagonal, block.work) = (diagonal, [T::ZERO; 3]);

            for entry in block.column.of_mut(entries) {
                let Some(other) = lower.get(entry.row as usize) else { continue };
                let ([a, b], [c, d]) = (&block.sides, &other.sides);
                let on = |body: u32| match body {
                    NONE => None,
                    _ if body == c.body => Some(c),
                    _ => (body == d.body).then_some(d),
                };
                match (on(a.body), on(b.body)) {
                    (None, None) => entry.values = [[T::ZERO; 3]; 3],
                    (Some(theirs), None) => theirs.store_product(a, &mut entry.values),
                    (first, Some(theirs)) => {
                        theirs.store_product(b, &mut entry.values);
                        first.iter().for_each(|theirs| theirs.add_product(a, &mut entry.values));
                    }
                }
            }
            blocks = lower;
        }
    }

    /// Replaces the matrix by its factor.
    #[inline(never)]
    pub(crate) fn factor(&mut self) {
        let mut blocks = &mut *self.blocks;
        while let Some((block, lower)) = blocks.split_last_mut() {
            let diagonal = factor_triangle(&block.diagonal, &block.floor);
            block.diagonal = diagonal;
            // Columns are stored in the order of their blocks, so this one updates earlier ones.
            let Some((earlier, column)) = self
                .entries
                .get_mut(..block.column.end as usize)
                .and_then(|entries| entries.split_at_mut_checked(block.column.start as usize))
            else {
                return;
            };
            // From the lowest row up, so that the entries after each are already scaled.
            for index in (0..column.len()).rev() {
                let Some([entry, below @ ..]) = column.get_mut(index..) else { continue };
                let Some(target) = lower.get_mut(entry.row as usize) else { continue };
                let scaled = |r: usize| Block::solve_lower(&diagonal, &entry.values[r]);
                let values = [scaled(0), scaled(1), scaled(2)];
                entry.values = values;
                for (rest, (r, c)) in target.diagonal.iter_mut().zip(LOWER) {
                    *rest -= dot3(&values[r], &values[c]);
                }
                if below.is_empty() {
                    continue;
                }
                let mut fill = target.column.of_mut(earlier).iter_mut().rolled();
                for other in below {
                    let Some(fill) = fill.find(|fill| fill.row == other.row) else { break };
                    for r in 0..3 {
                        let row = other.values[r];
                        (0..3).for_each(|c| fill.values[r][c] -= dot3(&row, &values[c]));
                    }
                }
            }
            blocks = lower;
        }
    }

    /// One step of `work ← L⁻¹ work`: finishes `block` and passes its share to the lower ones.
    #[inline(always)]
    pub(super) fn eliminate(block: &mut Block<T>, lower: &mut [Block<T>], entries: &[Entry<T>]) {
        let z = Block::solve_lower(&block.diagonal, &block.work);
        block.work = z;
        for entry in block.column.of(entries) {
            rolled();
            if let Some(target) = lower.get_mut(entry.row as usize) {
                (0..3).for_each(|r| target.work[r] -= dot3(&entry.values[r], &z));
            }
        }
    }

    /// `work ← L⁻¹ work`.
    #[inline(never)]
    pub(crate) fn forward(&mut self) {
        let (mut blocks, entries) = (&mut *self.blocks, &*self.entries);
        while let Some((block, lower)) = blocks.split_last_mut() {
            Self::eliminate(block, lower, entries);
            blocks = lower;
        }
    }

    /// `work ← L⁻ᵀ work`, which is added to the impulses and applied to the bodies.
    #[inline(never)]
    pub(crate) fn backward(&mut self, change: &mut [[T; 6]]) {
        let (blocks, entries) = (&mut *self.blocks, &*self.entries);
        for index in 0..blocks.len() {
            let (lower, [block, ..]) = blocks.split_at_mut(index) else { return };
            let mut rest = block.work;
            for entry in block.column.of(entries) {
                rolled();
                if let Some(solved) = lower.get(entry.row as usize) {
                    let [a, b, c] = &entry.values;
                    (0..3).for_each(|k| rest[k] -= dot3(&[a[k], b[k], c[k]], &solved.work));
                }
            }
            let impulse = Block::solve_upper(&block.diagonal, &rest);
            block.work = impulse;
            (0..3).for_each(|k| block.impulse[k] += impulse[k]);
            block.push(&impulse, change);
        }
    }

    /// Takes out of the impulses the part that moves nothing. `change` is used as scratch.
    ///
    /// Dependent rows that disagree by a rounding error fight with a force a million times that
    /// error. It cancels on every body, but would swamp the reactions reported. Solving once more,
    /// for the motion that the impulses really caused, leaves the least forces that cause it.
    #[inline(never)]
    pub(crate) fn remove_self_stress(&mut self, change: &mut [[T; 6]]) {
        // A pivot within a few dozen times its floor belongs to a row that may be dependent.
        let suspect = |block: &Block<T>, k: usize| {
            let inverse_root = block.diagonal[PIVOTS[k]];
            block.impulse[k] != T::ZERO
                && block.floor[k] * inverse_root * inverse_root > T::of(1e-3)
        };
        if !self
            .blocks
            .iter()
            .rolled()
            .any(|block| suspect(block, 0) || suspect(block, 1) || suspect(block, 2))
        {
            return;
        }
        change.fill([T::ZERO; 6]);
        self.blocks.iter().for_each(|block| block.push_all(change));
        for block in self.blocks.iter_mut() {
            block.work = block.rates(change);
            if let Some((softness, _)) = block.damper {
                block.work[2] += softness * block.impulse[2];
            }
            block.impulse = [T::ZERO; 3];
        }
        self.forward();
        self.backward(&mut []);
    }
}

/// The Cholesky factor of a 3×3 triangle, with its diagonal inverted. A zero row stays zero.
#[inline(always)]
fn factor_triangle<T: Real>(&[a00, a10, a11, a20, a21, a22]: &[T; 6], floor: &[T; 3]) -> [T; 6] {
    let inverse_root = |pivot: T, floor: T| {
        if floor > T::ZERO { T::ONE / sqrt(max(pivot, floor)) } else { T::ZERO }
    };
    let l00 = inverse_root(a00, floor[0]);
    let (l10, l20) = (a10 * l00, a20 * l00);
    let l11 = inverse_root(a11 - l10 * l10, floor[1]);
    let l21 = (a21 - l20 * l10) * l11;
    [l00, l10, l11, l20, l21, inverse_root(a22 - l20 * l20 - l21 * l21, floor[2])]
}
