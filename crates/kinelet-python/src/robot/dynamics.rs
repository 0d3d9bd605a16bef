//! The equation of motion.

use super::loads::{LossesChoice, Wrenches, wrenches};
use super::{Robot, with_robot};
use crate::array::Array;
use crate::batch;
use kinelet_robot::Dynamics;
use pyo3::prelude::*;

#[pymethods]
impl Robot {
    /// The torques that give the acceleration `a`.
    ///
    /// `losses` is True for the model's damping and dry friction, False for none, "damping", or
    /// "drives" for the whole laws of the drives file. `external` has the wrenches that the
    /// surroundings put on frames, by name, each about its frame's origin.
    #[pyo3(signature = (q, v, a, losses=LossesChoice::Model, external=None))]
    #[pyo3(text_signature = "($self, q, v, a, losses=True, external=None)")]
    fn inverse_dynamics(
        &self,
        py: Python<'_>,
        q: Array,
        v: Array,
        a: Array,
        losses: LossesChoice,
        external: Option<Wrenches>,
    ) -> PyResult<Array> {
        let [tau] = with_robot!(self, py, |it| {
            let ((nq, nv), external) = (it.shapes(), wrenches(&it.model, external.as_ref())?);
            let loads = it.standing.loads(losses).with_external(&external);
            batch::map(
                py,
                [("q", &q, &nq), ("v", &v, &nv), ("a", &a, &nv)],
                [&nv],
                |[q, v, a], [tau]| {
                    it.controller.dynamics_mut().inverse_dynamics(&loads, q, v, a, tau)
                },
            )
        })?;
        Ok(tau)
    }

    /// The torques that the drives must give, with their friction, couplings and torque offsets.
    /// `lossless` is the `inverse_dynamics` of the same `v` and `a` with `losses=False`.
    fn transmission(&self, py: Python<'_>, v: Array, a: Array, lossless: Array) -> PyResult<Array> {
        let [tau] = with_robot!(self, py, |it| {
            let ((_, nv), drives) = (it.shapes(), it.standing.transmission()?);
            let (inputs, coordinates) = (
                [("v", &v, &nv[..]), ("a", &a, &nv), ("lossless", &lossless, &nv)],
                it.controller.dynamics_mut().coordinates(),
            );
            batch::map(py, inputs, [&nv], |[v, a, lossless], [tau]| {
                drives.torques(coordinates, v, a, lossless, tau)
            })
        })?;
        Ok(tau)
    }

    /// The acceleration that `tau` gives. `losses` and `external` are as for `inverse_dynamics`.
    #[pyo3(signature = (q, v, tau, losses=LossesChoice::Model, external=None))]
    #[pyo3(text_signature = "($self, q, v, tau, losses=True, external=None)")]
    fn forward_dynamics(
        &self,
        py: Python<'_>,
        q: Array,
        v: Array,
        tau: Array,
        losses: LossesChoice,
        external: Option<Wrenches>,
    ) -> PyResult<Array> {
        let [a] = with_robot!(self, py, |it| {
            let ((nq, nv), external) = (it.shapes(), wrenches(&it.model, external.as_ref())?);
            let loads = it.standing.loads(losses).with_external(&external);
            batch::map(
                py,
                [("q", &q, &nq), ("v", &v, &nv), ("tau", &tau, &nv)],
                [&nv],
                |[q, v, tau], [a]| {
                    it.controller.dynamics_mut().forward_dynamics(&loads, q, v, tau, a)
                },
            )
        })?;
        Ok(a)
    }

    /// The torques that hold the robot and its payload still against gravity.
    fn gravity_torques(&self, py: Python<'_>, q: Array) -> PyResult<Array> {
        let [tau] = with_robot!(self, py, |it| {
            let ((nq, nv), loads) = (it.shapes(), it.standing.loads(LossesChoice::None));
            batch::map(py, [("q", &q, &nq)], [&nv], |[q], [tau]| {
                it.controller.dynamics_mut().gravity_torques(&loads, q, tau)
            })
        })?;
        Ok(tau)
    }

    /// The mass matrix, with the payload and the rotors.
    fn mass_matrix(&self, py: Python<'_>, q: Array) -> PyResult<Array> {
        let [matrix] = with_robot!(self, py, |it| {
            let ((nq, [n]), loads) = (it.shapes(), it.standing.loads(LossesChoice::None));
            batch::map(py, [("q", &q, &nq)], [&[n, n]], |[q], [matrix]| {
                it.controller.dynamics_mut().mass_matrix(&loads, q, matrix)
            })
        })?;
        Ok(matrix)
    }

    /// The generalised momentum `M v`, and the rate at which it changes with no torque on the joints.
    #[pyo3(signature = (q, v, external=None))]
    fn generalized_momentum(
        &self,
        py: Python<'_>,
        q: Array,
        v: Array,
        external: Option<Wrenches>,
    ) -> PyResult<(Array, Array)> {
        let results = with_robot!(self, py, |it| {
            let ((nq, nv), external) = (it.shapes(), wrenches(&it.model, external.as_ref())?);
            let loads = it.standing.loads(LossesChoice::None).with_external(&external);
            batch::map(
                py,
                [("q", &q, &nq), ("v", &v, &nv)],
                [&nv, &nv],
                |[q, v], [momentum, drift]| {
                    it.controller.dynamics_mut().generalized_momentum(&loads, q, v, momentum, drift)
                },
            )
        })?;
        Ok(results.into())
    }
}
