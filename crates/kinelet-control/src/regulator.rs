//! A linear model with a quadratic cost, and one step of Riccati's recursion on it.

use kinelet_math::{Real, abs};
use kinelet_solver::qp::dense::{copy, inverse_root};
use kinelet_solver::qp::{MatrixView, QpError};
use kinelet_state::Arena;

use crate::product::{add_product, add_transposed_product, cut, symmetrize, zeroed};

/// `x′ = A x + B u`, at a cost of `xᵀ Q x + uᵀ R u` a step. Matrices are stored row by row.
#[derive(Debug)]
pub(crate) struct Regulator<'m, T> {
    pub states: usize,
    pub inputs: usize,
    pub a: &'m mut [T],
    pub b: &'m mut [T],
    pub q: &'m mut [T],
    pub r: &'m mut [T],
}

/// The words for a matrix.
pub(crate) const fn matrix_words<T>(rows: usize, columns: usize) -> usize {
    Arena::words::<T>(rows.saturating_mul(columns))
}

/// The length of the scratch that [`Regulator`]'s methods need.
pub(crate) const fn scratch_length(states: usize, inputs: usize) -> usize {
    let side = if states > inputs { states } else { inputs };
    side.saturating_mul(side).saturating_mul(3)
}

/// Refuses an `n` by `n` weight whose symmetric part is not positive semidefinite, or if `definite`
/// not positive definite.
pub(crate) fn check_weight<T: Real>(
    weight: &MatrixView<'_, T>,
    name: &'static str,
    n: usize,
    definite: bool,
    scratch: &mut [T],
) -> Result<(), QpError> {
    weight.check(name, n, n)?;
    let margin = |entry: T| abs(entry) * T::of(256.0) * T::EPSILON + T::of(1e-30);
    let entry = |i, j| {
        let entry = weight.symmetric(i, j);
        if i == j && !definite { entry + margin(entry) } else { entry }
    };
    let rule = if definite { "positive definite" } else { "positive semidefinite" };
    QpError::require(inverse_root(&entry, n, scratch).is_ok(), name, rule)
}

/// Refuses `[A, B, Q, R]`, under these `names`, unless they suit a regulator of this size.
pub(crate) fn check<T: Real>(
    [a, b, q, r]: &[MatrixView<'_, T>; 4],
    names: [&'static str; 4],
    [states, inputs]: [usize; 2],
    scratch: &mut [T],
) -> Result<(), QpError> {
    a.check(names[0], states, states)?;
    let is_transposed = b.rows() != states && b.columns() == states;
    QpError::require(!is_transposed, names[1], "transposed, to have a row for each state")?;
    b.check(names[1], states, inputs)?;
    QpError::require(states > 0 && inputs > 0, names[1], "at least 1 by 1")?;
    check_weight(q, names[2], states, false, scratch)?;
    check_weight(r, names[3], inputs, true, scratch)
}

impl<'m, T: Real> Regulator<'m, T> {
    pub(crate) const fn words(states: usize, inputs: usize) -> usize {
        matrix_words::<T>(states, states)
            .saturating_mul(2)
            .saturating_add(matrix_words::<T>(states, inputs))
            .saturating_add(matrix_words::<T>(inputs, inputs))
    }

    pub(crate) fn new(states: usize, inputs: usize, arena: &mut Arena<'m>) -> Option<Self> {
        let mut take = |rows: usize, columns| arena.take(rows.saturating_mul(columns), T::ZERO);
        let (a, b) = (take(states, states)?, take(states, inputs)?);
        Some(Self { states, inputs, a, b, q: take(states, states)?, r: take(inputs, inputs)? })
    }

    /// Copies `[A, B, Q, R]`, which have passed [`check`].
    pub(crate) fn set(&mut self, [a, b, q, r]: &[MatrixView<'_, T>; 4]) {
        a.copy_to(self.a);
        b.copy_to(self.b);
        q.copy_to(self.q);
        r.copy_to(self.r);
        symmetrize(self.q, self.states);
        symmetrize(self.r, self.inputs);
    }

    /// The best `gain` for one step that is followed by the `cost` `P`: `K = S⁻¹ Bᵀ P A`, where
    /// `S = R + Bᵀ P B`. `root` is the lower triangular `C` with `C Cᵀ = S⁻¹`.
    pub(crate) fn gain(
        &self,
        cost: &[T],
        gain: &mut [T],
        root: &mut [T],
        scratch: &mut [T],
    ) -> Option<()> {
        let (n, m) = (self.states, self.inputs);
        let [weighted, s, coupling] = cut(scratch, [m * n, m * m, m * n])?;
        add_transposed_product(zeroed(weighted), self.b, cost, [m, n]);
        copy(s, self.r);
        add_product(s, T::ONE, weighted, self.b, [n, m]);
        inverse_root(&|i, j| s.get(i * m + j).copied().unwrap_or(T::ZERO), m, root).ok()?;
        add_product(zeroed(coupling), T::ONE, weighted, self.a, [n, n]);
        add_transposed_product(zeroed(weighted), root, coupling, [m, n]);
        add_product(zeroed(gain), T::ONE, root, weighted, [m, n]);
        Some(())
    }

    /// Under `u = −K x`: the `closed` loop `A − B K`, and the `stage` cost `Q + Kᵀ R K`.
    pub(crate) fn close(
        &self,
        gain: &[T],
        closed: &mut [T],
        stage: &mut [T],
        scratch: &mut [T],
    ) -> Option<()> {
        let (n, m) = (self.states, self.inputs);
        let weighted = scratch.get_mut(..m * n)?;
        copy(closed, self.a);
        add_product(closed, -T::ONE, self.b, gain, [m, n]);
        add_product(zeroed(weighted), T::ONE, self.r, gain, [m, n]);
        copy(stage, self.q);
        add_transposed_product(stage, gain, weighted, [n, n]);
        Some(())
    }

    /// Puts one more step under `gain` before the `cost`, in Joseph's form, which is a sum of squares.
    pub(crate) fn step_back(&self, gain: &[T], cost: &mut [T], scratch: &mut [T]) -> Option<()> {
        let n = self.states;
        let [closed, later, scratch] = cut(scratch, [n * n, n * n, n * n.max(self.inputs)])?;
        copy(later, cost);
        self.close(gain, closed, cost, scratch)?;
        let carried = scratch.get_mut(..n * n)?;
        add_product(zeroed(carried), T::ONE, later, closed, [n, n]);
        add_transposed_product(cost, closed, carried, [n, n]);
        symmetrize(cost, n);
        Some(())
    }
}
