//! The derivatives of the equation of motion, and the centroidal momentum matrix.

use super::loads::{LossesChoice, Wrenches, wrenches};
use super::{Loaded, Robot, with_robot};
use crate::array::Array;
use crate::batch;
use crate::error::refused;
use kinelet_math::{Real, Wrench};
use kinelet_robot::{Derivatives, RobotError};
use kinelet_state::Word;
use pyo3::prelude::*;

#[derive(Clone, Copy)]
enum Direction {
    Inverse,
    Forward,
}

fn derivatives<T: Real>(
    py: Python<'_>,
    robot: &mut Loaded<'_, T>,
    direction: Direction,
    [q, v, input]: [&Array; 3],
    (losses, external): (LossesChoice, Option<&Wrenches>),
) -> PyResult<(Array, Array, Array)> {
    let ((nq, nv), external) = (robot.shapes(), wrenches(&robot.model, external)?);
    let loads = robot.standing.loads(losses).with_external(&external);
    let mut memory = vec![Word::UNINIT; Derivatives::words_for(&robot.model)];
    let mut out = Derivatives::new(&robot.model, &mut memory).map_err(refused)?;
    let (dynamics, square) = (robot.controller.dynamics_mut().tree().map_err(refused)?, [nv[0]; 2]);
    let name = if let Direction::Inverse = direction { "a" } else { "tau" };
    let inputs = [("q", q, &nq[..]), ("v", v, &nv), (name, input, &nv)];
    let matrices = batch::map(py, inputs, [&square[..]; 3], |[q, v, input], matrices| {
        match direction {
            Direction::Inverse => {
                dynamics.inverse_dynamics_derivatives(&loads, q, v, input, &mut out)?
            }
            Direction::Forward => {
                dynamics.forward_dynamics_derivatives(&loads, q, v, input, &mut out)?
            }
        }
        let found = [out.by_position(), out.by_velocity(), out.by_input()];
        matrices.into_iter().zip(found).for_each(|(matrix, found)| matrix.copy_from_slice(found));
        Ok::<_, RobotError>(())
    })?;
    Ok(matrices.into())
}

#[pymethods]
impl Robot {
    /// The derivatives of `inverse_dynamics` by `q`, `v` and `a`, each with a column for each entry
    /// of `v`. A floating or ball joint's position moves in its own axes.
    #[pyo3(signature = (q, v, a, losses=LossesChoice::Model, external=None))]
    #[pyo3(text_signature = "($self, q, v, a, losses=True, external=None)")]
    fn inverse_dynamics_derivatives(
        &self,
        py: Python<'_>,
        q: Array,
        v: Array,
        a: Array,
        losses: LossesChoice,
        external: Option<Wrenches>,
    ) -> PyResult<(Array, Array, Array)> {
        let loads = (losses, external.as_ref());
        with_robot!(self, py, |it| derivatives(py, it, Direction::Inverse, [&q, &v, &a], loads))
    }

    /// The derivatives of `forward_dynamics` by `q`, `v` and `tau`, in the same way.
    #[pyo3(signature = (q, v, tau, losses=LossesChoice::Model, external=None))]
    #[pyo3(text_signature = "($self, q, v, tau, losses=True, external=None)")]
    fn forward_dynamics_derivatives(
        &self,
        py: Python<'_>,
        q: Array,
        v: Array,
        tau: Array,
        losses: LossesChoice,
        external: Option<Wrenches>,
    ) -> PyResult<(Array, Array, Array)> {
        let loads = (losses, external.as_ref());
        with_robot!(self, py, |it| derivatives(py, it, Direction::Forward, [&q, &v, &tau], loads))
    }

    /// The matrix of six rows whose product with `v` is `centroidal_momentum`.
    fn centroidal_momentum_matrix(&self, py: Python<'_>, q: Array) -> PyResult<Array> {
        let [matrix] = with_robot!(self, py, |it| {
            let ((nq, [n]), loads) = (it.shapes(), it.standing.loads(LossesChoice::None));
            let mut columns = vec![Wrench::ZERO; n];
            batch::map(py, [("q", &q, &nq)], [&[6, n]], |[q], [matrix]| {
                it.controller.dynamics_mut().tree()?.centroidal_momentum_matrix(
                    &loads,
                    q,
                    &mut columns,
                )?;
                for (k, entry) in matrix.iter_mut().enumerate() {
                    *entry = columns[k % n].to_array()[k / n];
                }
                Ok::<_, RobotError>(())
            })
        })?;
        Ok(matrix)
    }
}
