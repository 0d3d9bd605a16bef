//! On the host: how a solve converged, and problems as Matrix Market files.

use std::io::{self, Write};
use std::vec;
use std::vec::Vec;

use kinelet_math::Real;
use kinelet_state::{Arena, Word};

use crate::limit::Limit;
use crate::problem::Operator;
use crate::solver::load_words;
use crate::{Blocks, Constraint, Problem, Report, SolveError, Solver, Variables};

impl<T: Real> Solver<T> {
    /// Scratch memory on the heap that fits a problem.
    pub fn scratch(&self, problem: &impl Problem<T>) -> Vec<Word> {
        vec![Word::UNINIT; self.words(problem.size())]
    }

    /// Solves as [`solve`](Self::solve) does, to the same bits. Also gives the residual at the
    /// start and after each iteration, in the units of `c`.
    pub fn solve_with_history(
        &self,
        problem: &mut impl Problem<T>,
    ) -> Result<(Report<T>, Vec<T>), SolveError> {
        let (mut scratch, mut history) = (self.scratch(problem), Vec::new());
        let mut record = |residual| history.push(residual);
        let report = self.solve_observed(problem, &mut scratch, Some(&mut record))?;
        Ok((report, history))
    }
}

/// A sparse square matrix and a vector, to write in the Matrix Market format. Numbers have the
/// digits to give back the same bits.
#[derive(Clone, Debug, PartialEq)]
pub struct MatrixMarket {
    entries: Vec<(usize, usize, f64)>,
    vector: Vec<f64>,
    symmetric: bool,
}

impl MatrixMarket {
    /// `A` and `b` of `c = A λ + b`. For rows they are `J M⁻¹ Jᵀ + softness` and `J v + bias`, with
    /// zeros for an inactive row.
    pub fn of_problem<T: Real>(problem: &impl Problem<T>) -> Result<Self, SolveError> {
        let size = problem.size();
        let mut scratch = vec![Word::UNINIT; load_words::<T>(size)];
        let (mut limits, mut x) = (vec![Limit::IDLE; size.rows], vec![T::ZERO; size.rows]);
        let operator = problem.load(size, &mut limits, &mut x, &mut Arena::new(&mut scratch))?;
        let mut entries = Vec::new();
        for j in 0..size.rows {
            let column = (0..size.rows).map(|i| (i, j, operator.entry(i, j).as_f64()));
            entries.extend(column.filter(|entry| entry.2 != 0.0));
        }
        let vector = (0..size.rows).map(|i| operator.residual(i, &[]).as_f64()).collect();
        Ok(Self { entries, vector, symmetric: false })
    }

    /// The symmetric matrix and the right side of [`Blocks::assemble`].
    pub fn of_system<T: Real, V: Variables<T>, C: Constraint<T>>(
        blocks: &mut Blocks<'_, T, V>,
        rows: &[C],
    ) -> Result<Self, SolveError> {
        let (mut entries, mut vector) = (Vec::new(), vec![T::ZERO; blocks.system_size(rows)]);
        blocks.assemble(rows, &mut vector, |i, j, value| {
            if i >= j && value != T::ZERO {
                entries.push((i, j, value.as_f64()));
            }
        })?;
        Ok(Self { entries, vector: vector.into_iter().map(T::as_f64).collect(), symmetric: true })
    }

    /// Writes the matrix in coordinate form.
    pub fn write_matrix(&self, out: impl Write) -> io::Result<()> {
        let mut out = io::BufWriter::new(out);
        let (size, shape) =
            (self.vector.len(), if self.symmetric { "symmetric" } else { "general" });
        writeln!(out, "%%MatrixMarket matrix coordinate real {shape}")?;
        writeln!(out, "{size} {size} {}", self.entries.len())?;
        for (i, j, value) in &self.entries {
            writeln!(out, "{} {} {value:e}", i + 1, j + 1)?;
        }
        out.flush()
    }

    /// Writes the vector as an array of one column.
    pub fn write_vector(&self, out: impl Write) -> io::Result<()> {
        let mut out = io::BufWriter::new(out);
        writeln!(out, "%%MatrixMarket matrix array real general\n{} 1", self.vector.len())?;
        self.vector.iter().try_for_each(|value| writeln!(out, "{value:e}"))?;
        out.flush()
    }
}
