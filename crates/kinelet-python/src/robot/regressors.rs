//! Inverse dynamics as a linear function of the bodies' inertias.

use super::loads::LossesChoice;
use super::{Robot, with_robot};
use crate::array::{Array, ReadOnly};
use crate::batch;
use pyo3::prelude::*;

#[pymethods]
impl Robot {
    /// A row for each moving body: its mass, its mass times its centre, and `xx, yy, zz, xy, xz, yz`
    /// about its origin.
    #[getter]
    fn inertial_parameters(&self, py: Python<'_>) -> ReadOnly {
        ReadOnly(with_robot!(self, py, |it| {
            let bodies = it.model.bodies();
            Array::new(
                &[bodies.len(), 10],
                bodies.iter().flat_map(|body| body.inertia().parameters()),
            )
        }))
    }

    /// The matrix whose product with `inertial_parameters.ravel()` is the inverse dynamics, with no
    /// rotors, losses or payload.
    fn torque_regressor(&self, py: Python<'_>, q: Array, v: Array, a: Array) -> PyResult<Array> {
        let [matrix] = with_robot!(self, py, |it| {
            let ((nq, nv), loads) = (it.shapes(), it.standing.loads(LossesChoice::None));
            let (inputs, columns) = (
                [("q", &q, &nq[..]), ("v", &v, &nv), ("a", &a, &nv)],
                10 * it.model.bodies().len(),
            );
            batch::map(py, inputs, [&[nv[0], columns]], |[q, v, a], [matrix]| {
                it.controller.dynamics_mut().tree()?.torque_regressor(
                    loads.gravity(),
                    q,
                    v,
                    a,
                    matrix,
                )
            })
        })?;
        Ok(matrix)
    }

    /// The same for the gravity torques, and `inertial_parameters[:, :4].ravel()`.
    fn gravity_regressor(&self, py: Python<'_>, q: Array) -> PyResult<Array> {
        let [matrix] = with_robot!(self, py, |it| {
            let ((nq, [n]), loads) = (it.shapes(), it.standing.loads(LossesChoice::None));
            batch::map(
                py,
                [("q", &q, &nq)],
                [&[n, 4 * it.model.bodies().len()]],
                |[q], [matrix]| {
                    it.controller.dynamics_mut().tree()?.gravity_regressor(
                        loads.gravity(),
                        q,
                        matrix,
                    )
                },
            )
        })?;
        Ok(matrix)
    }
}
