//! Three joint rows between two bodies: the unit of the direct solver.
//!
//! A hinge's angular block is *narrow*: its third row is zero. All that is stored for that row is
//! zero too, so code for three rows is always right, and code for `N = 2` only skips work.

use kinelet_math::{Real, Vector3, transpose_mul};

use super::{dot, dot3, dot6};
use crate::body::{Body, Implicit};
use crate::joint::Directions;
use crate::pool::{NONE, Span, hidden};

pub(super) type Square<T> = [[T; 3]; 3];

/// What the linear half of a block's rows looks like. Knowing saves half the arithmetic.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Form {
    Zero,
    /// A multiple of the identity, of which only the first entry is stored.
    Identity,
    Dense,
}

/// Three scaled rows on one body.
#[derive(Clone, Copy)]
pub(super) struct Side<T> {
    /// `NONE` for a body that forces do not move.
    pub(super) body: u32,
    form: Form,
    linear: Square<T>,
    angular: Square<T>,
}

impl<T: Real> Side<T> {
    const BLANK: Self = Self {
        body: NONE,
        form: Form::Zero,
        linear: [[T::ZERO; 3]; 3],
        angular: [[T::ZERO; 3]; 3],
    };

    /// Row `k`.
    #[inline]
    pub(super) fn row(&self, k: usize) -> [T; 6] {
        let mut linear = [T::ZERO; 3];
        match self.form {
            Form::Zero => {}
            Form::Identity => linear[k] = self.linear[0][0],
            Form::Dense => linear = self.linear[k],
        }
        let ([a, b, c], [d, e, f]) = (linear, self.angular[k]);
        [a, b, c, d, e, f]
    }

    /// `to += B u`.
    #[inline(always)]
    pub(super) fn add_rates(&self, to: &mut [T; 3], &[a, b, c, d, e, f]: &[T; 6]) {
        let (linear, angular) = ([a, b, c], [d, e, f]);
        for k in 0..3 {
            to[k] += dot3(&self.angular[k], &angular);
        }
        match self.form {
            Form::Zero => {}
            Form::Identity => super::add_scaled(to, &linear, self.linear[0][0]),
            Form::Dense => (0..3).for_each(|k| to[k] += dot3(&self.linear[k], &linear)),
        }
    }

    /// `u += Bᵀ λ`.
    #[inline(always)]
    fn push<const N: usize>(&self, change: &mut [T; 6], impulse: &[T; 3]) {
        let column = |rows: &Square<T>, k: usize| {
            dot::<T, N>(&[rows[0][k], rows[1][k], rows[2][k]], impulse)
        };
        for k in 0..3 {
            change[3 + k] += column(&self.angular, k);
        }
        match self.form {
            _ if N == 2 => {}
            Form::Zero => {}
            Form::Identity => (0..3).for_each(|k| change[k] += self.linear[0][0] * impulse[k]),
            Form::Dense => (0..3).for_each(|k| change[k] += column(&self.linear, k)),
        }
    }

    /// `B Cᵀ` of two sides on one body, which have `R` and `C` rows.
    #[inline(always)]
    pub(super) fn product<const R: usize, const C: usize>(&self, other: &Self) -> Square<T> {
        let mut product = [[T::ZERO; 3]; 3];
        for r in 0..R {
            for c in 0..C {
                product[r][c] = dot3(&self.angular[r], &other.angular[c]);
            }
        }
        match (self.form, other.form) {
            _ if R == 2 || C == 2 => {}
            (Form::Zero, _) | (_, Form::Zero) => {}
            (Form::Identity, Form::Identity) => {
                let linear = self.linear[0][0] * other.linear[0][0];
                (0..3).for_each(|k| product[k][k] += linear);
            }
            _ => {
                let dense = self.dense_product(other);
                (0..3).for_each(|r| (0..3).for_each(|c| product[r][c] = dense[r][c]));
            }
        }
        product
    }

    /// Entry by entry, here and elsewhere: a whole array would be copied by a call to `memmove`.
    #[inline(always)]
    pub(super) fn store_product<const R: usize, const C: usize>(
        &self,
        other: &Self,
        to: &mut Square<T>,
    ) {
        let product = self.product::<R, C>(other);
        (0..3).for_each(|r| (0..3).for_each(|c| to[r][c] = product[r][c]));
    }

    #[inline(always)]
    pub(super) fn add_product<const R: usize, const C: usize>(
        &self,
        other: &Self,
        to: &mut Square<T>,
    ) {
        let product = self.product::<R, C>(other);
        (0..R).for_each(|r| (0..C).for_each(|c| to[r][c] += product[r][c]));
    }

    #[inline(never)]
    fn dense_product(&self, other: &Self) -> Square<T> {
        let columns = [other.row(0), other.row(1), other.row(2)];
        let mut product = [[T::ZERO; 3]; 3];
        for r in 0..3 {
            let row = self.row(r);
            for c in 0..3 {
                product[r][c] = dot6(&row, &columns[c]);
            }
        }
        product
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Block<T> {
    pub(super) sides: [Side<T>; 2],
    /// Whether its third row is zero, and so is the linear half of the others.
    pub(super) narrow: bool,
    /// One bit for each row that the last factors found may be dependent, and one for a lost pivot.
    pub(super) weak: u8,
    /// The lower triangle by rows: of `B Bᵀ`, and then of `L` with its diagonal inverted.
    pub(super) diagonal: [T; 6],
    /// In turn: the least that each pivot may be, the rates wanted, the pending correction `z`, and
    /// the change in impulse.
    pub(crate) work: [T; 3],
    pub(crate) impulse: [T; 3],
    /// The impulse before any push.
    pub(super) kept: [T; 3],
    /// Whether the last row is a damper; and then its softness, and its rate without constraints.
    damps: bool,
    damper: (T, T),
    /// Its entries of `L` below the diagonal, whose rows are lower blocks, highest first.
    pub(super) column: Span,
    /// The highest of those rows: its parent in the elimination tree.
    pub(super) parent: u32,
    /// The number of blocks from this one to the root of that tree.
    pub(super) depth: u32,
    /// Scratch for ordering.
    pub(super) mark: u32,
}

impl<T: Real> Block<T> {
    pub(super) const BLANK: Self = Self {
        sides: [Side::BLANK; 2],
        narrow: false,
        weak: 0,
        diagonal: [T::ZERO; 6],
        work: [T::ZERO; 3],
        impulse: [T::ZERO; 3],
        kept: [T::ZERO; 3],
        damps: false,
        damper: (T::ZERO, T::ZERO),
        column: Span::EMPTY,
        parent: NONE,
        depth: 0,
        mark: NONE,
    };

    /// Makes it a block on these bodies, with no place in the ordering.
    #[inline(never)]
    pub(super) fn reset(&mut self, [a, b]: [u32; 2]) {
        (self.sides[0].body, self.sides[1].body) = (a, b);
        (self.column, self.parent, self.mark, self.narrow) = (Span::EMPTY, NONE, NONE, false);
    }

    /// Makes all three rows zero, keeping the block's place in the ordering.
    #[inline(never)]
    pub(crate) fn switch_off(&mut self) {
        for side in &mut self.sides {
            *side = Side { body: side.body, ..Side::BLANK };
        }
        (self.impulse, self.damps) = ([T::ZERO; 3], false);
    }

    /// Makes it any joint's linear rows, or with `first` = 3 its angular ones.
    #[inline(never)]
    pub(crate) fn set_rows(
        &mut self,
        bodies: [&Body<T>; 2],
        implicit: &[Implicit<T>],
        directions: &Directions<T>,
        first: usize,
    ) {
        self.narrow = false;
        for k in (0..hidden(3)).map(|k| k % 3) {
            for ((side, body), row) in
                self.sides.iter_mut().zip(bodies).zip(directions.row(first + k))
            {
                let [a, b, c, d, e, f] = body.scale(implicit, &row);
                (side.form, side.linear[k], side.angular[k]) = (Form::Dense, [a, b, c], [d, e, f]);
            }
        }
    }

    /// Makes it the rows that hold two points together, on bodies without 6×6 matrices.
    #[inline(always)]
    pub(crate) fn set_point(&mut self, bodies: [&Body<T>; 2], levers: &[Vector3<T>; 2]) {
        for s in 0..2 {
            let (side, (linear, angular)) = (&mut self.sides[s], &bodies[s].root);
            if side.body != NONE {
                // Row k is (r × eₖ)·s for each column s of the root, which is component k of s × r.
                let column = |c: usize| match (s, Vector3::from(angular.data.0[c])) {
                    (0, column) => levers[0].cross(&column),
                    (_, column) => column.cross(&levers[1]),
                };
                let (x, y, z) = (column(0), column(1), column(2));
                side.angular = [[x.x, y.x, z.x], [x.y, y.y, z.y], [x.z, y.z, z.z]];
                side.linear[0][0] = if s == 0 { -*linear } else { *linear };
                side.form = Form::Identity;
            }
        }
    }

    /// Makes it the rows against turning about two or three axes, on bodies without 6×6 matrices.
    #[inline(always)]
    pub(crate) fn set_angular(
        &mut self,
        bodies: [&Body<T>; 2],
        [u, v]: [Vector3<T>; 2],
        third: bool,
    ) {
        self.narrow = !third;
        for s in 0..2 {
            let (side, root) = (&mut self.sides[s], &bodies[s].root.1);
            if side.body != NONE {
                let row = |axis: Vector3<T>| {
                    transpose_mul(root, &if s == 0 { -axis } else { axis }).data.0[0]
                };
                (side.angular[0], side.angular[1]) = (row(u), row(v));
                side.angular[2] = if third { row(u.cross(&v)) } else { [T::ZERO; 3] };
                side.form = Form::Zero;
            }
        }
    }

    /// Begins a substep with `forces` already applied for `seconds`.
    #[inline(always)]
    pub(crate) fn start(&mut self, &[x, y, z]: &[T; 3], seconds: T, change: &mut [[T; 6]]) {
        (self.impulse, self.damps) = ([T::ZERO; 3], false);
        if seconds > T::ZERO {
            self.impulse =
                [x * seconds, y * seconds, if self.narrow { T::ZERO } else { z * seconds }];
            self.push_all(change);
        }
    }

    /// Applies the whole of its impulse.
    #[inline(never)]
    pub(super) fn push_all(&self, change: &mut [[T; 6]]) {
        self.push::<3>(&self.impulse, change);
    }

    /// Makes the last row a damper that gives `resistance` of impulse for each unit of rate.
    #[inline]
    pub(crate) fn damp(&mut self, resistance: T, free_rate: T) {
        (self.damps, self.damper) = (true, (T::ONE / resistance, free_rate));
    }

    #[inline(always)]
    pub(super) fn damper(&self) -> Option<(T, T)> {
        self.damps.then_some(self.damper)
    }

    /// Sets the change in rates that the next solve is to make.
    #[inline(always)]
    pub(crate) fn aim(&mut self, rates: &Vector3<T>, change: &[[T; 6]]) {
        self.work = rates.data.0[0];
        if let Some((softness, free_rate)) = self.damper() {
            self.work[2] = -(free_rate + self.rates(change)[2] + softness * self.impulse[2]);
        }
    }

    /// `B u`.
    #[inline(never)]
    pub(super) fn rates(&self, change: &[[T; 6]]) -> [T; 3] {
        let mut rates = [T::ZERO; 3];
        for side in &self.sides {
            if let Some(change) = change.get(side.body as usize) {
                side.add_rates(&mut rates, change);
            }
        }
        rates
    }

    /// `u += Bᵀ λ`.
    #[inline(always)]
    pub(super) fn push<const N: usize>(&self, impulse: &[T; 3], change: &mut [[T; 6]]) {
        for side in &self.sides {
            if let Some(change) = change.get_mut(side.body as usize) {
                side.push::<N>(change, impulse);
            }
        }
    }

    /// `L⁻¹ b`, for this block's own triangle.
    #[inline(always)]
    pub(super) fn solve_lower<const N: usize>(diagonal: &[T; 6], b: &[T; 3]) -> [T; 3] {
        let &[l00, l10, l11, l20, l21, l22] = diagonal;
        let x = b[0] * l00;
        let y = (b[1] - l10 * x) * l11;
        [x, y, if N == 2 { T::ZERO } else { (b[2] - l20 * x - l21 * y) * l22 }]
    }

    /// `L⁻ᵀ b`, for this block's own triangle.
    #[inline(always)]
    pub(super) fn solve_upper<const N: usize>(diagonal: &[T; 6], b: &[T; 3]) -> [T; 3] {
        let &[l00, l10, l11, l20, l21, l22] = diagonal;
        if N == 2 {
            let y = b[1] * l11;
            return [(b[0] - l10 * y) * l00, y, T::ZERO];
        }
        let z = b[2] * l22;
        let y = (b[1] - l21 * z) * l11;
        [(b[0] - l10 * y - l20 * z) * l00, y, z]
    }
}
