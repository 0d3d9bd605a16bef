//! A quadratic program in its usual form.
//!
//! With `C Cᵀ = H⁻¹`, the variables `x = C (w − Cᵀ g)` make the cost `½ |w|²`, less a constant. The
//! rows of the least-distance problem are those of `C`, then those of `A C`.

use kinelet_math::Real;
use kinelet_state::{Arena, Word};

use super::dense::{add_scaled, copy, inverse_root, rows, rows_mut};
use super::{LeastDistance, MatrixView, QpError, QpReport, QpSize};

/// Minimises `½ xᵀ H x + gᵀ x` with bounds on `x` and on `A x`, where `H` is positive definite.
///
/// Equal bounds make an equality, and infinite ones none. Rows may repeat or depend on each other.
/// What is set stays until it is set again, and a call that is refused for its input changes nothing.
#[derive(Debug)]
#[doc(alias = "quadratic program")]
pub struct Qp<'m, T> {
    problem: LeastDistance<'m, T>,
    /// Where `C` is made, until it is known to exist; then `−Cᵀ g`, in its first row.
    scratch: &'m mut [T],
    solution: &'m mut [T],
    limit: u32,
    has_matrices: bool,
}

impl<'m, T: Real> Qp<'m, T> {
    /// The words of memory for a problem of this size.
    pub const fn words(size: QpSize) -> usize {
        Arena::words::<T>(size.variables.saturating_mul(size.variables))
            .saturating_add(Arena::words::<T>(size.variables))
            .saturating_add(LeastDistance::<T>::words(Self::with_bounds(size)))
    }

    const fn with_bounds(size: QpSize) -> QpSize {
        QpSize { rows: size.rows.saturating_add(size.variables), ..size }
    }

    /// A problem with no matrices and no bounds yet, in at least [`words`](Self::words) of `memory`.
    pub fn new(size: QpSize, memory: &'m mut [Word]) -> Result<Self, QpError> {
        let small = QpError::Memory { needed: Self::words(size) };
        let inner = LeastDistance::<T>::words(Self::with_bounds(size));
        let (inner, own) = memory.split_at_mut_checked(inner).ok_or(small)?;
        let (problem, mut arena) =
            (LeastDistance::new(Self::with_bounds(size), inner)?, Arena::new(own));
        Ok(Self {
            scratch: arena
                .take(size.variables.saturating_mul(size.variables), T::ZERO)
                .ok_or(small)?,
            solution: arena.take(size.variables, T::ZERO).ok_or(small)?,
            limit: problem.default_limit(),
            problem,
            has_matrices: false,
        })
    }

    /// Sets `H`, of which the symmetric part counts, and `A`. This factors `H`, so call it only when
    /// one of them changes.
    pub fn set_matrices<'a>(
        &mut self,
        hessian: impl Into<MatrixView<'a, T>>,
        constraints: impl Into<MatrixView<'a, T>>,
    ) -> Result<(), QpError> {
        let (h, a, n) = (hessian.into(), constraints.into(), self.solution.len());
        h.check("the Hessian", n, n)?;
        a.check("the constraint matrix", self.row_count(), n)?;
        let factored = inverse_root(&|i, j| h.symmetric(i, j), n, self.scratch);
        let rule = "positive definite; add a small multiple of the identity";
        QpError::require(factored.is_ok(), "the Hessian", rule)?;
        let root = &*self.scratch;
        let edited = self.problem.edit_matrix(|matrix| {
            copy(matrix, root);
            for (i, row) in rows_mut(matrix, n).skip(n).enumerate() {
                row.fill(T::ZERO);
                for (j, root) in rows(root, n).enumerate().filter(|&(j, _)| a.get(i, j) != T::ZERO)
                {
                    add_scaled(row, a.get(i, j), root.get(..=j).unwrap_or(root));
                }
            }
        });
        self.has_matrices = edited.is_ok();
        edited
    }

    /// Bounds each variable.
    pub fn set_bounds(&mut self, lower: &[T], upper: &[T]) -> Result<(), QpError> {
        self.bound(0, self.solution.len(), lower, upper)
    }

    /// Bounds each entry of `A x`.
    pub fn set_row_bounds(&mut self, lower: &[T], upper: &[T]) -> Result<(), QpError> {
        self.bound(self.solution.len(), self.row_count(), lower, upper)
    }

    /// Gives each row of `A` a weight. To pass its bound by `s` then adds `½ weight s²` to the cost.
    /// An infinite weight, the default, is a hard bound.
    pub fn set_row_weights(&mut self, weights: &[T]) -> Result<(), QpError> {
        QpError::check_length("the weights", weights, self.row_count())?;
        let weight = |row: usize| weights.get(row.checked_sub(self.solution.len())?);
        self.problem.set_compliances(&|row| weight(row).map_or(T::ZERO, |&weight| T::ONE / weight))
    }

    /// Limits the work of a solve. The default is ten times the number of rows and twenty times that
    /// of variables.
    pub fn set_max_iterations(&mut self, limit: u32) {
        self.limit = limit;
    }

    /// Makes the next solve independent of earlier ones.
    pub fn forget(&mut self) {
        self.problem.forget();
    }

    /// Solves for the gradient `g`. After an error, the solution is that of the last solve.
    pub fn solve(&mut self, gradient: &[T]) -> Result<QpReport<T>, QpError> {
        let n = self.solution.len();
        QpError::require(self.has_matrices, "the matrices", "set before a solve")?;
        QpError::check_vector("the gradient", gradient, n)?;
        let origin = self.scratch.get_mut(..n).unwrap_or_default();
        origin.fill(T::ZERO);
        for (i, (&g, root)) in gradient.iter().zip(rows(self.problem.matrix(), n)).enumerate() {
            add_scaled(origin, -g, root.get(..=i).unwrap_or(root));
        }
        self.problem.set_origin(origin);
        let report = self.problem.solve(self.limit)?;
        for (x, row) in self.solution.iter_mut().zip(self.problem.rows()) {
            *x = row.value();
        }
        Ok(report)
    }

    /// `x` after the last solve. Unless that was optimal, it need not be within any bound.
    pub fn solution(&self) -> &[T] {
        self.solution
    }

    /// The index and multiplier `λ` of each active bound, where the variables' bounds come before the
    /// rows'. `H x + g` is the sum of `λ` times each row, so `λ` is positive at a lower bound.
    pub fn multipliers(&self) -> impl Iterator<Item = (usize, T)> {
        self.problem.multipliers()
    }

    fn row_count(&self) -> usize {
        self.problem.rows().len().saturating_sub(self.solution.len())
    }

    fn bound(
        &mut self,
        first: usize,
        count: usize,
        lower: &[T],
        upper: &[T],
    ) -> Result<(), QpError> {
        QpError::check_bounds(lower, upper, count)?;
        let rows = self.problem.rows_mut().iter_mut().skip(first);
        for (row, (&lower, &upper)) in rows.zip(lower.iter().zip(upper)) {
            (row.lower, row.upper) = (lower, upper);
        }
        Ok(())
    }
}
