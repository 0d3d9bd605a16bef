//! Three joint rows between two bodies: the unit of the direct solver.

use kinelet_math::{Real, Vector3, Wrench, transpose_mul};

use super::{dot3, dot6};
use crate::body::{Body, Implicit, zero};
use crate::joint::Directions;
use crate::pool::{NONE, Span};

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

    #[inline(never)]
    fn set_dense(&mut self, body: &Body<T>, implicit: &[Implicit<T>], rows: &[Wrench<T>; 3]) {
        self.form = Form::Dense;
        for k in 0..3 {
            let [a, b, c, d, e, f] = body.scale(implicit, &rows[k]);
            (self.linear[k], self.angular[k]) = ([a, b, c], [d, e, f]);
        }
    }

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
    fn push(&self, change: &mut [T; 6], impulse: &[T; 3]) {
        let column =
            |rows: &Square<T>, k: usize| dot3(&[rows[0][k], rows[1][k], rows[2][k]], impulse);
        for k in 0..3 {
            change[3 + k] += column(&self.angular, k);
        }
        match self.form {
            Form::Zero => {}
            Form::Identity => (0..3).for_each(|k| change[k] += self.linear[0][0] * impulse[k]),
            Form::Dense => (0..3).for_each(|k| change[k] += column(&self.linear, k)),
        }
    }

    /// `B Cᵀ` of two sides on one body.
    #[inline(always)]
    pub(super) fn product(&self, other: &Self) -> Square<T> {
        let mut product = [[T::ZERO; 3]; 3];
        for r in 0..3 {
            for c in 0..3 {
                product[r][c] = dot3(&self.angular[r], &other.angular[c]);
            }
        }
        match (self.form, other.form) {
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
    #[inline(never)]
    pub(super) fn store_product(&self, other: &Self, to: &mut Square<T>) {
        let product = self.product(other);
        (0..3).for_each(|r| (0..3).for_each(|c| to[r][c] = product[r][c]));
    }

    #[inline(never)]
    pub(super) fn add_product(&self, other: &Self, to: &mut Square<T>) {
        let product = self.product(other);
        (0..3).for_each(|r| (0..3).for_each(|c| to[r][c] += product[r][c]));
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
    /// The lower triangle by rows: of `B Bᵀ`, and then of `L` with its diagonal inverted.
    pub(super) diagonal: [T; 6],
    /// The least that each pivot may be.
    pub(super) floor: [T; 3],
    /// In turn: the rates wanted, the pending correction `z`, and the change in impulse.
    pub(crate) work: [T; 3],
    pub(crate) impulse: [T; 3],
    /// The impulse before any push.
    pub(super) kept: [T; 3],
    /// The softness of the last row, and its rate without constraints, if it is a damper.
    pub(super) damper: Option<(T, T)>,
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
        diagonal: [T::ZERO; 6],
        floor: [T::ZERO; 3],
        work: [T::ZERO; 3],
        impulse: [T::ZERO; 3],
        kept: [T::ZERO; 3],
        damper: None,
        column: Span::EMPTY,
        parent: NONE,
        depth: 0,
        mark: NONE,
    };

    /// Makes it a block on these bodies, with no place in the ordering.
    #[inline(never)]
    pub(super) fn reset(&mut self, [a, b]: [u32; 2]) {
        (self.sides[0].body, self.sides[1].body) = (a, b);
        (self.column, self.parent, self.mark) = (Span::EMPTY, NONE, NONE);
    }

    /// Makes all three rows zero, keeping the block's place in the ordering.
    #[inline(never)]
    pub(crate) fn switch_off(&mut self) {
        for side in &mut self.sides {
            *side = Side { body: side.body, ..Side::BLANK };
        }
        (self.impulse, self.damper) = ([T::ZERO; 3], None);
    }

    #[inline(always)]
    pub(crate) fn set_linear(
        &mut self,
        bodies: [&Body<T>; 2],
        implicit: &[Implicit<T>],
        directions: &Directions<T>,
    ) {
        for s in 0..2 {
            let (side, body) = (&mut self.sides[s], bodies[s]);
            if side.body == NONE {
                continue;
            }
            let sign = if s == 0 { -T::ONE } else { T::ONE };
            let lever = directions.levers[s] * sign;
            if directions.linear.is_some() || body.implicit != NONE {
                let [x, y, z] =
                    directions.linear.unwrap_or([Vector3::x(), Vector3::y(), Vector3::z()]);
                let row = |along: Vector3<T>| Wrench::new(along * sign, lever.cross(&along));
                side.set_dense(body, implicit, &[row(x), row(y), row(z)]);
                continue;
            }
            // Row k is (r × eₖ)·s for each column s of the root, which is component k of s × r.
            let column = |c: usize| Vector3::from(body.root.1.data.0[c]).cross(&lever);
            let (x, y, z) = (column(0), column(1), column(2));
            side.angular = [[x.x, y.x, z.x], [x.y, y.y, z.y], [x.z, y.z, z.z]];
            side.linear[0][0] = body.root.0 * sign;
            side.form = Form::Identity;
        }
    }

    #[inline(always)]
    pub(crate) fn set_angular(
        &mut self,
        bodies: [&Body<T>; 2],
        implicit: &[Implicit<T>],
        &[u, v, n]: &[Vector3<T>; 3],
    ) {
        for (s, axes) in [[-u, -v, -n], [u, v, n]].iter().enumerate() {
            let (side, body) = (&mut self.sides[s], bodies[s]);
            if side.body == NONE {
                continue;
            }
            if body.implicit != NONE {
                side.set_dense(body, implicit, &axes.map(|about| Wrench::new(zero(), about)));
                continue;
            }
            for k in 0..3 {
                side.angular[k] = transpose_mul(&body.root.1, &axes[k]).data.0[0];
            }
            side.form = Form::Zero;
        }
    }

    /// Begins a substep with `impulse` already applied.
    #[inline(always)]
    pub(crate) fn start(&mut self, impulse: [T; 3], change: &mut [[T; 6]]) {
        (self.impulse, self.damper) = (impulse, None);
        if impulse != [T::ZERO; 3] {
            self.push_all(change);
        }
    }

    /// Applies the whole of its impulse.
    #[inline(never)]
    pub(super) fn push_all(&self, change: &mut [[T; 6]]) {
        self.push(&self.impulse, change);
    }

    /// Makes the last row a damper that gives `resistance` of impulse for each unit of rate.
    #[inline]
    pub(crate) fn damp(&mut self, resistance: T, free_rate: T) {
        self.damper = Some((T::ONE / resistance, free_rate));
    }

    /// Sets the change in rates that the next solve is to make.
    #[inline(always)]
    pub(crate) fn aim(&mut self, rates: &Vector3<T>, change: &[[T; 6]]) {
        self.work = rates.data.0[0];
        if let Some((softness, free_rate)) = self.damper {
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
    pub(super) fn push(&self, impulse: &[T; 3], change: &mut [[T; 6]]) {
        for side in &self.sides {
            if let Some(change) = change.get_mut(side.body as usize) {
                side.push(change, impulse);
            }
        }
    }

    /// `L⁻¹ b`, for this block's own triangle.
    #[inline(always)]
    pub(super) fn solve_lower(diagonal: &[T; 6], b: &[T; 3]) -> [T; 3] {
        let &[l00, l10, l11, l20, l21, l22] = diagonal;
        let x = b[0] * l00;
        let y = (b[1] - l10 * x) * l11;
        [x, y, (b[2] - l20 * x - l21 * y) * l22]
    }

    /// `L⁻ᵀ b`, for this block's own triangle.
    #[inline(always)]
    pub(super) fn solve_upper(diagonal: &[T; 6], b: &[T; 3]) -> [T; 3] {
        let &[l00, l10, l11, l20, l21, l22] = diagonal;
        let z = b[2] * l22;
        let y = (b[1] - l21 * z) * l11;
        [(b[0] - l10 * y - l20 * z) * l00, y, z]
    }
}
