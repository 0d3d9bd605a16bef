//! The gains of a regulator and of a filter.

use super::{Flat, Matrix, array};
use crate::array::Array;
use crate::error::refused;
use kinelet_control::{KalmanGain, Lqr};
use pyo3::prelude::*;

/// The gain `K` of the feedback `u = -K x` that minimises the sum of `x' q x + u' r u` for the steps
/// `a x + b u`, and the matrix of all the cost to come. A weight with one axis is a diagonal.
#[pyfunction]
pub(super) fn lqr(a: Array, b: Array, q: Array, r: Array) -> PyResult<(Array, Array)> {
    let (a, b) = (Matrix::new("a", &a, Flat::Row)?, Matrix::new("b", &b, Flat::Column)?);
    let (q, r) = (Matrix::new("q", &q, Flat::Diagonal)?, Matrix::new("r", &r, Flat::Diagonal)?);
    let mut memory = super::memory(Lqr::<f64>::words(a.view().rows(), b.view().columns()))?;
    let lqr = Lqr::new(a.view(), b.view(), q.view(), r.view(), &mut memory).map_err(refused)?;
    Ok((array(lqr.gain()), array(lqr.cost())))
}

/// The gain `L` of the steady Kalman filter's correction `x += L (y - c x)`, and the covariance before
/// it, from the covariances of the process noise in one step and of the measurement noise.
#[pyfunction]
pub(super) fn kalman_gain(
    a: Array,
    c: Array,
    process: Array,
    measurement: Array,
) -> PyResult<(Array, Array)> {
    let (a, c) = (Matrix::new("a", &a, Flat::Row)?, Matrix::new("c", &c, Flat::Row)?);
    let q = Matrix::new("process", &process, Flat::Diagonal)?;
    let r = Matrix::new("measurement", &measurement, Flat::Diagonal)?;
    let mut memory = super::memory(KalmanGain::<f64>::words(a.view().rows(), c.view().rows()))?;
    let filter =
        KalmanGain::new(a.view(), c.view(), q.view(), r.view(), &mut memory).map_err(refused)?;
    Ok((array(filter.gain()), array(filter.covariance())))
}
