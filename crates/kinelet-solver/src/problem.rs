//! What the solvers take, and its size.

use kinelet_math::Real;
use kinelet_state::Arena;

use crate::SolveError;
use crate::limit::Limit;

/// Something to solve: a [`RowProblem`](crate::RowProblem) or a
/// [`MatrixProblem`](crate::MatrixProblem). Sealed.
pub trait Problem<T: Real>: Load<T> {
    /// Its size, for [`Solver::words`](crate::Solver::words).
    fn size(&self) -> Size;
}

/// How a solver reads a problem and writes its answer. Unnameable outside, which seals [`Problem`].
pub trait Load<T: Real> {
    type Operator<'m>: Operator<T>;

    /// Checks the problem, and fills in each row's limit and last impulse.
    fn load<'m>(
        &self,
        size: Size,
        limits: &mut [Limit<T>],
        x: &mut [T],
        arena: &mut Arena<'m>,
    ) -> Result<Self::Operator<'m>, SolveError>;

    /// Writes the answer, for which `operator` has just been reset; all of it or none.
    fn store(&mut self, operator: &Self::Operator<'_>, x: &[T], c: &[T]) -> Result<(), SolveError>;
}

/// The map `c = A x + b`, with or without a stored `A`.
pub trait Operator<T> {
    /// `c[row]`. Each change of `x` must have been announced, by `moved` or `reset`.
    fn residual(&self, row: usize, x: &[T]) -> T;
    /// `A[row][column]`.
    fn entry(&self, row: usize, column: usize) -> T;
    /// Announces that `x[row]` has grown by `change`.
    fn moved(&mut self, _row: usize, _change: T) {}
    /// Announces a whole new `x`, and sheds the rounding that `moved` has gathered.
    fn reset(&mut self, _x: &[T]) {}
    /// The first row that differs from its column by more than rounding.
    fn asymmetric_row(&self) -> Option<usize> {
        None
    }
}

/// The counts that decide how much scratch memory a solve needs. Memory for one size serves every
/// smaller one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Size {
    pub(crate) rows: usize,
    /// The rows that have Jacobians: all or none.
    pub(crate) lines: usize,
    pub(crate) blocks: usize,
    pub(crate) velocities: usize,
    pub(crate) entries: usize,
}

impl Size {
    /// A square matrix.
    pub const fn matrix(rows: usize) -> Self {
        Self { rows, lines: 0, blocks: 0, velocities: 0, entries: 0 }
    }

    /// Packed rows between rigid bodies.
    pub const fn bodies(bodies: usize, rows: usize) -> Self {
        Self::blocks(bodies, bodies.saturating_mul(6), rows, rows.saturating_mul(12))
    }

    /// Blocks with `velocities` between them, and rows with `entries` in all their Jacobians.
    pub const fn blocks(blocks: usize, velocities: usize, rows: usize, entries: usize) -> Self {
        Self { rows, lines: rows, blocks, velocities, entries }
    }

    /// The number of rows, active or not.
    pub const fn rows(&self) -> usize {
        self.rows
    }
}

/// A slice from the arena. The total was checked first, so it fails only for a block or a row
/// whose dimensions change between calls.
pub(crate) fn take<'m, U: Copy>(
    arena: &mut Arena<'m>,
    count: usize,
    value: U,
) -> Result<&'m mut [U], SolveError> {
    let (needed, given) = (Arena::words::<U>(count), arena.remaining());
    arena.take(count, value).ok_or(SolveError::Length { of: "the spare scratch", needed, given })
}
