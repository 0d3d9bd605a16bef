//! `Qp`: a dense quadratic program.

use super::{Flat, Matrix, Outcome, bounds, each, memory};
use crate::array::Array;
use crate::error::refused;
use crate::precision::{self, Either, either};
use kinelet_control::MatrixView;
use kinelet_math::Real;
use kinelet_model::Precision;
use kinelet_solver::qp::{self, QpSize};
use kinelet_state::Word;
use pyo3::prelude::*;
use self_cell::{MutBorrow, self_cell};

type AnyQp<'a> = Either<qp::Qp<'a, f32>, qp::Qp<'a, f64>>;

self_cell! {
    struct Cell {
        owner: MutBorrow<Vec<Word>>,
        #[not_covariant]
        dependent: AnyQp,
    }
}

/// Minimises `x' h x / 2 + g' x`, with bounds on `x` and on `y = a x`. `h` must be positive definite.
///
/// `y_weight` makes rows soft: to pass a bound by `s` costs `weight s**2 / 2`. Each solve starts from
/// the bounds that were active in the last.
#[pyclass(module = "kinelet")]
pub(super) struct Qp {
    cell: Cell,
    /// The lengths of `x` and `y`.
    lengths: [usize; 2],
    outcome: Outcome,
}

fn build<'a, T: Real>(
    (h, a, weights): (&Array, Option<&Array>, Option<&Array>),
    lengths: &mut [usize; 2],
    block: &'a mut Vec<Word>,
) -> PyResult<qp::Qp<'a, T>> {
    let (h, a) = (
        Matrix::new("h", h, Flat::Diagonal)?,
        a.map(|a| Matrix::new("a", a, Flat::Row)).transpose()?,
    );
    let a = a.as_ref().map_or(MatrixView::EMPTY, Matrix::view);
    *lengths = [h.view().rows(), a.rows()];
    let weights = each::<T>("y_weight", weights, a.rows(), f64::INFINITY)?;
    let size = QpSize::new(lengths[0], lengths[1])
        .soft(weights.iter().filter(|&&w| w < T::INFINITY).count());
    *block = memory(qp::Qp::<T>::words(size))?;
    let mut qp = qp::Qp::new(size, block).map_err(refused)?;
    qp.set_matrices(h.view(), a).and_then(|()| qp.set_row_weights(&weights)).map_err(refused)?;
    Ok(qp)
}

#[pymethods]
impl Qp {
    #[new]
    #[pyo3(signature = (h, a=None, *, y_weight=None, max_iterations=None, precision="f64"))]
    fn new(
        h: Array,
        a: Option<Array>,
        y_weight: Option<Array>,
        max_iterations: Option<u32>,
        precision: &str,
    ) -> PyResult<Self> {
        if a.is_none() && y_weight.is_some() {
            return Err(refused("`y_weight` needs `a`"));
        }
        let (precision, mut lengths) = (precision::parse(precision)?, [0; 2]);
        let given = (&h, a.as_ref(), y_weight.as_ref());
        let mut cell = Cell::try_new(MutBorrow::new(Vec::new()), |block| match precision {
            Precision::F32 => build(given, &mut lengths, block.borrow_mut()).map(Either::F32),
            _ => build(given, &mut lengths, block.borrow_mut()).map(Either::F64),
        })?;
        if let Some(limit) = max_iterations {
            cell.with_dependent_mut(|_, any| either!(any, qp => qp.set_max_iterations(limit)));
        }
        Ok(Self { cell, lengths, outcome: Outcome::default() })
    }

    /// The best `x` for the gradient `g` and these bounds. It is of use only if `status` is "optimal".
    #[pyo3(signature = (g, x_min=None, x_max=None, y_min=None, y_max=None))]
    fn solve(
        &mut self,
        g: Array,
        x_min: Option<Array>,
        x_max: Option<Array>,
        y_min: Option<Array>,
        y_max: Option<Array>,
    ) -> PyResult<Array> {
        let [n, m] = self.lengths;
        // An empty array bounds nothing, and suits an `a` with no rows.
        if m == 0 && [&y_min, &y_max].into_iter().flatten().any(|y| !y.values.is_empty()) {
            return Err(refused("`y_min` and `y_max` need `a`, with at least one row"));
        }
        let (outcome, x) = self.cell.with_dependent_mut(|_, any| {
            either!(any, qp => {
                let [lower, upper] = bounds("x", [&x_min, &x_max], n)?;
                qp.set_bounds(&lower, &upper).map_err(refused)?;
                let [lower, upper] = bounds("y", [&y_min, &y_max], m)?;
                qp.set_row_bounds(&lower, &upper).map_err(refused)?;
                let report = qp.solve(&g.shaped("g", &[n])?).map_err(refused)?;
                PyResult::Ok((report.into(), Array::of(qp.solution().iter().copied())))
            })
        })?;
        self.outcome = outcome;
        Ok(x)
    }

    /// How the last solve ended: "optimal", "infeasible", or "unfinished" at `max_iterations`.
    #[getter]
    fn status(&self) -> Option<&'static str> {
        self.outcome.status
    }

    /// How many bounds it made active or released.
    #[getter]
    fn iterations(&self) -> u32 {
        self.outcome.iterations
    }

    /// The most by which its result passes a bound.
    #[getter]
    fn violation(&self) -> f64 {
        self.outcome.violation
    }
}
