//! A linear model in a machine's true freedoms.

use super::{Flat, Matrix, array};
use crate::array::Array;
use crate::error::refused;
use kinelet_control::ReducedModel;
use pyo3::prelude::*;

/// A rolling or standing machine's `a` and `b`, without the motions that its contacts forbid, and the
/// matrix that gives the whole state from the reduced one.
///
/// The whole state is each coordinate's position, then each one's rate, as `Scene.linearize` has it.
/// `freedoms` has the index of one coordinate for each way in which the machine can move. The reduced
/// state is their positions, then their rates.
#[pyfunction]
pub(super) fn reduced_model(
    a: Array,
    b: Array,
    freedoms: Vec<usize>,
) -> PyResult<(Array, Array, Array)> {
    let (a, b) = (Matrix::<f64>::new("a", &a, Flat::Row)?, Matrix::new("b", &b, Flat::Column)?);
    let (states, inputs) = (a.view().rows(), b.view().columns());
    let mut memory =
        super::memory(ReducedModel::<f64>::words(states, inputs, states / 2, freedoms.len()))?;
    let model = ReducedModel::new(a.view(), b.view(), states / 2, &freedoms, &mut memory)
        .map_err(refused)?;
    Ok((array(model.a()), array(model.b()), array(model.basis())))
}
