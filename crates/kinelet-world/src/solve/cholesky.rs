//! The sparse block Cholesky factors of the joints' inverse mass.
//!
//! Blocks are eliminated from the highest index down, so a joint added to a new leaf goes on the
//! end without disturbing the rest.

use crate::pool::{Rolled, rolled};
use kinelet_math::{Real, max};
use kinelet_state::Arena;

use super::block::{Block, Square};
use super::jacobian::StoreCouplings;
use super::{dot, inverse_root, regularisation};
use crate::pool::{NONE, Span, Stack};
use crate::{Capacity, Pool};

/// A 3×3 block of the matrix, and then of `L`, below the diagonal.
#[derive(Clone, Copy)]
pub(super) struct Entry<T> {
    pub(super) row: u32,
    /// The bodies that its column's block and its row's share: 0 for fill, 1 or 2.
    shared: u8,
    /// The side of each of those blocks that is on one such body.
    sides: [u8; 2],
    /// Whether its row's block is narrow, once it has been scaled.
    narrow: bool,
    values: Square<T>,
}

pub(crate) struct Factors<'m, T> {
    pub(crate) blocks: Stack<'m, Block<T>>,
    pub(super) entries: Stack<'m, Entry<T>>,
    /// Whether the joints close any loop, the ground included. Only then can rows be dependent.
    pub(crate) has_loops: bool,
    /// Whether rows may be dependent to within rounding: in a loop, or in a long mechanism. The
    /// diagonal is then raised, and nothing is warm started.
    pub(crate) singular: bool,
    /// The greatest depth of a block.
    pub(super) depth: usize,
    /// The most blocks and entries ever needed.
    pub(super) peaks: [usize; 2],
    /// Set by the first joint, so that firmware without any links none of this code.
    pub(crate) store_couplings: Option<StoreCouplings<'m, T>>,
}

/// Calls a function for a block of two rows or of three.
macro_rules! sized {
    ($block:ident, $function:ident $arguments:tt) => {
        if $block.narrow { $function::<T, 2> $arguments } else { $function::<T, 3> $arguments }
    };
}

/// The positions in a lower triangle, by rows.
const LOWER: [(usize, usize); 6] = [(0, 0), (1, 0), (1, 1), (2, 0), (2, 1), (2, 2)];
const PIVOTS: [usize; 3] = [0, 2, 5];
/// A pivot within this many times its floor belongs to a row that may be dependent.
const WEAK: f64 = 1e3;
/// Within this many, rounding may be a large part of it.
const SWAMPED: f64 = 64.0;
/// The bit of a block's `weak` that says so of one of its pivots.
const LOST: u8 = 1 << 3;

impl<'m, T: Real> Factors<'m, T> {
    pub(crate) const fn words(capacity: &Capacity) -> usize {
        Arena::words::<Block<T>>(capacity.size(Pool::JointBlocks)).saturating_add(Arena::words::<
            Entry<T>,
        >(
            capacity.size(Pool::FactorBlocks),
        ))
    }

    pub(crate) fn new(arena: &mut Arena<'m>, capacity: &Capacity) -> Option<Self> {
        let blank =
            Entry { row: NONE, shared: 0, sides: [0; 2], narrow: false, values: [[T::ZERO; 3]; 3] };
        Some(Self {
            blocks: Stack::new(arena, capacity.size(Pool::JointBlocks), Block::BLANK)?,
            entries: Stack::new(arena, capacity.size(Pool::FactorBlocks), blank)?,
            has_loops: false,
            singular: false,
            depth: 0,
            peaks: [0; 2],
            store_couplings: None,
        })
    }

    pub(crate) fn peaks(&self) -> [(Pool, usize); 2] {
        [(Pool::JointBlocks, self.peaks[0]), (Pool::FactorBlocks, self.peaks[1])]
    }

    #[inline(always)]
    pub(crate) fn of_joint(&mut self, first: u32, count: u32) -> &mut [Block<T>] {
        Span { start: first, end: first.wrapping_add(count) }.of_mut(&mut self.blocks)
    }

    /// Finds which sides make each entry of the column of the block at `index`.
    #[inline(never)]
    pub(super) fn match_sides(&mut self, index: usize) {
        let Some(block) = self.blocks.get(index) else { return };
        for entry in block.column.of_mut(&mut self.entries).iter_mut().rolled() {
            let Some(other) = self.blocks.get(entry.row as usize) else { continue };
            entry.shared = 0;
            for sides in [[0, 0], [0, 1], [1, 0], [1, 1]] {
                let body = block.sides[usize::from(sides[0])].body;
                if body != NONE && body == other.sides[usize::from(sides[1])].body {
                    (entry.shared, entry.sides) = (entry.shared + 1, sides);
                }
            }
        }
    }

    /// Forms `B Bᵀ` and factors it. The rows of loops give by `softness`.
    #[inline(always)]
    pub(crate) fn decompose(&mut self, softness: T) {
        self.assemble(self.singular);
        self.soften_loops(softness);
        self.factor();
        // Between very unlike bodies rounding swamps a tree's pivots too, and its factors overflow.
        if !self.singular && self.blocks.iter().rolled().any(|block| block.weak & LOST != 0) {
            self.assemble(true);
            self.factor();
        }
    }

    /// Forms `B Bᵀ` from the blocks' rows, with the floor of each pivot in their `work`, and perhaps
    /// `raised` by it.
    #[inline(never)]
    fn assemble(&mut self, raised: bool) {
        let mut blocks = &mut *self.blocks;
        let entries = &mut *self.entries;
        while let Some((block, lower)) = blocks.split_last_mut() {
            sized!(block, assemble_column(block, lower, entries, raised));
            blocks = lower;
        }
    }

    /// Replaces the matrix by its factor, and clears the blocks' `work`.
    #[inline(never)]
    fn factor(&mut self) {
        let (mut blocks, mut entries) = (&mut *self.blocks, &mut *self.entries);
        while let Some((block, lower)) = blocks.split_last_mut() {
            // Columns are stored in the order of their blocks, so this one updates earlier ones.
            let Some(column) = entries.split_off_mut(block.column.start as usize..) else { return };
            sized!(block, factor_column(block, column, lower, entries));
            blocks = lower;
        }
    }

    /// One step of `work ← L⁻¹ work`: finishes `block` and passes its share to the lower ones.
    #[inline(always)]
    pub(super) fn eliminate<const N: usize>(
        block: &mut Block<T>,
        lower: &mut [Block<T>],
        entries: &[Entry<T>],
    ) {
        let z = Block::solve_lower::<N>(&block.diagonal, &block.work);
        block.work = z;
        for entry in block.column.of(entries) {
            rolled();
            if let Some(target) = lower.get_mut(entry.row as usize) {
                (0..2).for_each(|r| target.work[r] -= dot::<T, N>(&entry.values[r], &z));
                if !target.narrow {
                    target.work[2] -= dot::<T, N>(&entry.values[2], &z);
                }
            }
        }
    }

    /// `work ← L⁻¹ work`.
    #[inline(never)]
    pub(crate) fn forward(&mut self) {
        let (mut blocks, entries) = (&mut *self.blocks, &*self.entries);
        while let Some((block, lower)) = blocks.split_last_mut() {
            match block.narrow {
                true => Self::eliminate::<2>(block, lower, entries),
                false => Self::eliminate::<3>(block, lower, entries),
            }
            blocks = lower;
        }
    }

    /// `work ← L⁻ᵀ work`, which is added to the impulses and applied to the bodies.
    #[inline(never)]
    pub(crate) fn backward(&mut self, change: &mut [[T; 6]]) {
        let (blocks, entries) = (&mut *self.blocks, &*self.entries);
        for index in 0..blocks.len() {
            let (lower, [block, ..]) = blocks.split_at_mut(index) else { return };
            sized!(block, substitute(block, lower, entries, change));
        }
    }

    /// Takes out of the impulses the part that moves nothing. `change` is used as scratch.
    ///
    /// Dependent rows that disagree by a rounding error fight with a force a million times that
    /// error. It cancels on every body, but would swamp the reactions reported. Solving once more,
    /// for the motion that the impulses really caused, leaves the least forces that cause it.
    #[inline(never)]
    pub(crate) fn remove_self_stress(&mut self, change: &mut [[T; 6]]) {
        let suspect = |block: &Block<T>| {
            (0..3).any(|k| block.weak & 1 << k != 0 && block.impulse[k] != T::ZERO)
        };
        if !self.blocks.iter().rolled().any(|block| block.weak != 0 && suspect(block)) {
            return;
        }
        self.blocks.iter().for_each(|block| block.push_all(change));
        for block in self.blocks.iter_mut() {
            block.work = block.rates(change);
            if let Some((softness, _)) = block.damper() {
                block.work[2] += softness * block.impulse[2];
            }
            block.impulse = [T::ZERO; 3];
        }
        change.fill([T::ZERO; 6]);
        self.forward();
        self.backward(&mut []);
    }
}

/// Forms the part of `B Bᵀ` on and below a block of `C` rows.
#[inline(always)]
fn assemble_column<T: Real, const C: usize>(
    block: &mut Block<T>,
    lower: &[Block<T>],
    entries: &mut [Entry<T>],
    raised: bool,
) {
    let mut diagonal = [T::ZERO; 6];
    for (index, side) in block.sides.iter().enumerate() {
        if side.body != NONE {
            let product = side.product::<C, C>(side);
            for (sum, (r, c)) in diagonal.iter_mut().zip(LOWER).take(C * (C + 1) / 2) {
                *sum = if index == 0 { product[r][c] } else { *sum + product[r][c] };
            }
        }
    }
    let mut floors = [T::ZERO; 3];
    for k in 0..C {
        floors[k] = diagonal[PIVOTS[k]] * regularisation();
        if raised {
            diagonal[PIVOTS[k]] += floors[k];
        }
    }
    if let Some((softness, _)) = block.damper().filter(|_| C == 3) {
        diagonal[5] += softness;
    }
    (block.diagonal, block.work) = (diagonal, floors);

    for entry in block.column.of_mut(entries) {
        let Some(other) = lower.get(entry.row as usize).filter(|_| entry.shared > 0) else {
            entry.values = [[T::ZERO; 3]; 3];
            continue;
        };
        let [own, theirs] = entry.sides.map(|side| usize::from(side & 1));
        match other.narrow {
            true => other.sides[theirs].store_product::<2, C>(&block.sides[own], &mut entry.values),
            false => {
                other.sides[theirs].store_product::<3, C>(&block.sides[own], &mut entry.values)
            }
        }
        if entry.shared > 1 {
            other.sides[1 - theirs].add_product::<3, C>(&block.sides[1 - own], &mut entry.values);
        }
    }
}

/// Factors a block of `C` rows, scales its column, and takes their share from the `lower` blocks and
/// their `earlier` columns.
#[inline(always)]
fn factor_column<T: Real, const C: usize>(
    block: &mut Block<T>,
    column: &mut [Entry<T>],
    lower: &mut [Block<T>],
    earlier: &mut [Entry<T>],
) {
    let diagonal = factor_triangle::<T, C>(block);
    (block.diagonal, block.work) = (diagonal, [T::ZERO; 3]);
    // From the lowest row up, so that the entries after each are already scaled.
    for index in (0..column.len()).rev() {
        let Some([entry, below @ ..]) = column.get_mut(index..) else { continue };
        let Some(target) = lower.get_mut(entry.row as usize) else { continue };
        match target.narrow {
            true => update::<T, 2, C>(&diagonal, entry, below, target, earlier),
            false => update::<T, 3, C>(&diagonal, entry, below, target, earlier),
        }
    }
}

/// Scales one entry of `R` rows, and takes its products with itself and with those `below` from the
/// `target` block of its row and from that block's column.
#[inline(always)]
fn update<T: Real, const R: usize, const C: usize>(
    diagonal: &[T; 6],
    entry: &mut Entry<T>,
    below: &[Entry<T>],
    target: &mut Block<T>,
    earlier: &mut [Entry<T>],
) {
    let mut values = [[T::ZERO; 3]; 3];
    entry.narrow = R == 2;
    for r in 0..R {
        values[r] = Block::solve_lower::<C>(diagonal, &entry.values[r]);
        (0..C).for_each(|c| entry.values[r][c] = values[r][c]);
    }
    for (rest, (r, c)) in target.diagonal.iter_mut().zip(LOWER).take(R * (R + 1) / 2) {
        *rest -= dot::<T, C>(&values[r], &values[c]);
    }
    let mut at = target.column.start as usize;
    for other in below {
        // The target's column has every row that this one has below it, in the same order.
        let fill = loop {
            let Some(fill) = earlier.get_mut(at) else { return };
            at += 1;
            if fill.row == other.row {
                break fill;
            }
        };
        for r in 0..3 {
            if r == 2 && other.narrow {
                break;
            }
            let row = other.values[r];
            (0..R).for_each(|c| fill.values[r][c] -= dot::<T, C>(&row, &values[c]));
        }
    }
}

/// One step of `work ← L⁻ᵀ work`, for a block of `C` rows.
#[inline(always)]
fn substitute<T: Real, const C: usize>(
    block: &mut Block<T>,
    lower: &[Block<T>],
    entries: &[Entry<T>],
    change: &mut [[T; 6]],
) {
    let mut rest = block.work;
    for entry in block.column.of(entries) {
        rolled();
        if let Some(solved) = lower.get(entry.row as usize) {
            let [a, b, c] = &entry.values;
            (0..C).for_each(|k| rest[k] -= a[k] * solved.work[0] + b[k] * solved.work[1]);
            if !solved.narrow {
                (0..C).for_each(|k| rest[k] -= c[k] * solved.work[2]);
            }
        }
    }
    let impulse = Block::solve_upper::<C>(&block.diagonal, &rest);
    block.work = impulse;
    (0..C).for_each(|k| block.impulse[k] += impulse[k]);
    block.push::<C>(&impulse, change);
}

/// The Cholesky factor of a triangle of `N` rows, with its diagonal inverted. A zero row stays zero.
#[inline(always)]
fn factor_triangle<T: Real, const N: usize>(block: &mut Block<T>) -> [T; 6] {
    let [a00, a10, a11, a20, a21, a22] = block.diagonal;
    block.weak = 0;
    let mut scale = |pivot: T, k: usize| {
        let floor = block.work[k];
        if pivot > floor * T::of(WEAK) {
            return inverse_root(pivot);
        }
        if floor > T::ZERO {
            block.weak |= 1 << k | if pivot > floor * T::of(SWAMPED) { 0 } else { LOST };
            return inverse_root(max(pivot, floor));
        }
        T::ZERO
    };
    let l00 = scale(a00, 0);
    let l10 = a10 * l00;
    let l11 = scale(a11 - l10 * l10, 1);
    if N == 2 {
        return [l00, l10, l11, T::ZERO, T::ZERO, T::ZERO];
    }
    let l20 = a20 * l00;
    let l21 = (a21 - l20 * l10) * l11;
    [l00, l10, l11, l20, l21, scale(a22 - l20 * l20 - l21 * l21, 2)]
}
