//! Moves, regulators and predictive control.

mod lqr;
mod motion;
mod mpc;
mod qp;
mod reduction;

use crate::array::Array;
use crate::error::refused;
use kinelet_control::{MatrixView, QpError, QpReport, QpStatus};
use kinelet_math::Real;
use kinelet_state::Word;
use pyo3::exceptions::PyMemoryError;
use pyo3::prelude::*;

pub(crate) fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<motion::Move>()?;
    module.add_class::<mpc::Mpc>()?;
    module.add_class::<qp::Qp>()?;
    module.add_function(wrap_pyfunction!(reduction::reduced_model, module)?)?;
    module.add_function(wrap_pyfunction!(lqr::lqr, module)?)?;
    module.add_function(wrap_pyfunction!(lqr::kalman_gain, module)?)
}

/// A block of memory, whose size may come from an absurd argument.
fn memory(words: usize) -> PyResult<Vec<Word>> {
    let mut memory = Vec::new();
    memory.try_reserve_exact(words).map_err(|error| PyMemoryError::new_err(error.to_string()))?;
    memory.resize(words, Word::UNINIT);
    Ok(memory)
}

fn array(matrix: MatrixView<'_, f64>) -> Array {
    let mut array = Array::zeros(&[matrix.rows(), matrix.columns()]);
    matrix.copy_to(&mut array.values);
    array
}

/// How to read a matrix that is given with one axis.
#[derive(Clone, Copy)]
enum Flat {
    Row,
    Column,
    Diagonal,
}

/// A matrix argument, in the precision that it will be used in.
struct Matrix<T> {
    values: Vec<T>,
    /// `None` for a diagonal.
    shape: Option<[usize; 2]>,
}

impl<T: Real> Matrix<T> {
    fn new(name: &str, array: &Array, flat: Flat) -> PyResult<Self> {
        let shape = match (&array.shape[..], flat) {
            (&[], _) | (&[_], Flat::Diagonal) => None,
            (&[length], Flat::Row) => Some([1, length]),
            (&[length], Flat::Column) => Some([length, 1]),
            (&[rows, columns], _) => Some([rows, columns]),
            _ => return Err(array.misshapen(name, "two axes")),
        };
        Ok(Self { values: array.shaped(name, &array.shape)?, shape })
    }

    fn view(&self) -> MatrixView<'_, T> {
        match self.shape {
            Some([rows, columns]) => MatrixView::from_rows(&self.values, rows, columns),
            None => MatrixView::diagonal(&self.values),
        }
    }
}

/// `count` values from an argument that has as many, or one for all, or is left out for `default`.
fn each<T: Real>(
    name: &str,
    array: Option<&Array>,
    count: usize,
    default: f64,
) -> PyResult<Vec<T>> {
    match array {
        None => Ok(vec![T::of(default); count]),
        Some(array) if array.shape.is_empty() => Ok(vec![T::of(array.values[0]); count]),
        Some(array) => array.shaped(name, &[count]),
    }
}

/// The lower and upper bounds of `count` values, named `PREFIX_min` and `PREFIX_max`.
fn bounds<T: Real>(
    prefix: &str,
    [lower, upper]: [&Option<Array>; 2],
    count: usize,
) -> PyResult<[Vec<T>; 2]> {
    let lower = each::<T>(&format!("{prefix}_min"), lower.as_ref(), count, f64::NEG_INFINITY)?;
    let upper = each::<T>(&format!("{prefix}_max"), upper.as_ref(), count, f64::INFINITY)?;
    if let Err(QpError::Bounds { index }) = QpError::check_bounds(&lower, &upper, count) {
        let (low, high) = (lower[index].as_f64(), upper[index].as_f64());
        return Err(refused(format!(
            "`{prefix}_min[{index}]` is {low} and `{prefix}_max[{index}]` is {high}; a number must \
             lie between them, and a side with no bound is -inf or inf"
        )));
    }
    Ok([lower, upper])
}

/// How the last solve ended.
#[derive(Clone, Copy, Default)]
struct Outcome {
    status: Option<&'static str>,
    iterations: u32,
    violation: f64,
}

impl<T: Real> From<QpReport<T>> for Outcome {
    fn from(report: QpReport<T>) -> Self {
        let status = match report.status() {
            QpStatus::Optimal => "optimal",
            QpStatus::Infeasible => "infeasible",
            QpStatus::Unfinished => "unfinished",
        };
        Self {
            status: Some(status),
            iterations: report.iterations(),
            violation: report.violation().as_f64(),
        }
    }
}
