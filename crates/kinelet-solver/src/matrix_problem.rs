//! A problem given as a dense matrix.

use kinelet_math::{Real, abs, all_finite, sqrt};
use kinelet_state::Arena;

use crate::error::exactly;
use crate::limit::{Limit, Order};
use crate::problem::{Load, Operator};
use crate::slice::{at, copy, dot, part};
use crate::{Kind, Problem, RowDefect, Size, SolveError};

/// Find `x` such that each `x[i]` and `w[i]` meet the conditions of `kinds[i]`, where `w = A x + b`
/// and `A` is positive semidefinite. `x` is the impulse of [`Kind`], and `w` its residual.
///
/// ```
/// use kinelet_solver::{Kind, MatrixProblem, Method, Size, Solver, Word};
///
/// const SOLVER: Solver<f64> = Solver::new(Method::Pivoting);
/// let a = [[2.0, 1.0], [1.0, 2.0]];
/// let kinds = [Kind::Bilateral, Kind::Unilateral];
/// let mut x = [0.0; 2];
/// let mut problem = MatrixProblem::new(a.as_flattened(), &[-4.0, 1.0], &kinds, &mut x)?;
/// let report = SOLVER.solve(&mut problem, &mut [Word::UNINIT; SOLVER.words(Size::matrix(2))])?;
/// assert!(report.converged() && (x[0] - 2.0).abs() < 1e-12 && x[1] == 0.0);
/// # Ok::<(), kinelet_solver::SolveError>(())
/// ```
#[derive(Debug)]
#[doc(alias = "MLCP", alias = "LCP")]
pub struct MatrixProblem<'a, T> {
    dense: Dense<'a, T>,
    kinds: &'a [Kind<T>],
    x: &'a mut [T],
}

impl<'a, T: Real> MatrixProblem<'a, T> {
    /// `a` holds the matrix row by row. `x` holds the warm start, and receives the answer. The
    /// lengths must agree with that of `b`.
    pub fn new(
        a: &'a [T],
        b: &'a [T],
        kinds: &'a [Kind<T>],
        x: &'a mut [T],
    ) -> Result<Self, SolveError> {
        exactly("the matrix", b.len().saturating_mul(b.len()), a.len())?;
        exactly("the list of kinds", b.len(), kinds.len())?;
        exactly("x", b.len(), x.len())?;
        Ok(Self { dense: Dense { a, b }, kinds, x })
    }

    /// `x`: the answer, after a solve.
    pub fn impulses(&self) -> &[T] {
        self.x
    }

    /// `w = A x + b`, entry by entry.
    pub fn residuals(&self) -> impl Iterator<Item = T> {
        (0..self.x.len()).map(|row| self.dense.residual(row, self.x))
    }
}

impl<T: Real> Problem<T> for MatrixProblem<'_, T> {
    fn size(&self) -> Size {
        Size::matrix(self.x.len())
    }
}

impl<'a, T: Real> Load<T> for MatrixProblem<'a, T> {
    type Operator<'m> = Dense<'a, T>;

    fn load(
        &self,
        _: Size,
        limits: &mut [Limit<T>],
        x: &mut [T],
        _: &mut Arena<'_>,
    ) -> Result<Dense<'a, T>, SolveError> {
        let mut order = Order::START;
        for (row, (limit, kind)) in limits.iter_mut().zip(self.kinds).enumerate() {
            *limit = order.push(*kind, Some(kind.bounds()))?;
            if !all_finite(self.dense.row(row).iter().chain(self.dense.b.get(row))) {
                return Err(RowDefect::NotFinite.at(row));
            }
        }
        order.finish()?;
        copy(x, self.x);
        Ok(self.dense)
    }

    fn store(&mut self, _: &Dense<'a, T>, x: &[T], _: &[T]) -> Result<(), SolveError> {
        copy(self.x, x);
        Ok(())
    }
}

/// `A` by rows, and `b`.
#[derive(Clone, Copy, Debug)]
pub struct Dense<'a, T> {
    a: &'a [T],
    b: &'a [T],
}

impl<T> Dense<'_, T> {
    fn row(&self, row: usize) -> &[T] {
        part(self.a, row.wrapping_mul(self.b.len()), self.b.len())
    }
}

impl<T: Real> Operator<T> for Dense<'_, T> {
    #[inline]
    fn residual(&self, row: usize, x: &[T]) -> T {
        dot(self.row(row), x) + at(self.b, row)
    }

    #[inline]
    fn entry(&self, row: usize, column: usize) -> T {
        at(self.row(row), column)
    }

    fn asymmetric_row(&self) -> Option<usize> {
        (0..self.b.len()).find(|&i| {
            let allowance = sqrt(T::EPSILON * self.entry(i, i));
            (0..i).any(|j| {
                let difference = abs(self.entry(i, j) - self.entry(j, i));
                difference > T::ZERO && difference > allowance * sqrt(self.entry(j, j))
            })
        })
    }
}
