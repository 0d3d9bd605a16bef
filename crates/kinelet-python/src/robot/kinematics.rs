//! Frames, configurations, and what follows from `q` and `v` alone.

use super::loads::LossesChoice;
use super::mechanism::Mechanism;
use super::{Robot, find_frame, with_robot};
use crate::array::{Array, homogeneous};
use crate::batch;
use crate::error::refused;
use crate::precision::lock;
use kinelet_math::{Real, Twist};
use kinelet_robot::{Dynamics, RobotError};
use pyo3::prelude::*;

#[pymethods]
impl Robot {
    /// The pose of a frame in the world.
    fn frame_pose(&self, py: Python<'_>, frame: &str, q: Array) -> PyResult<Array> {
        let [pose] = with_robot!(self, py, |it| {
            let (frame, (nq, _)) = (find_frame(&it.model, frame)?, it.shapes());
            batch::map(py, [("q", &q, &nq)], [&[4, 4]], |[q], [pose]| {
                let found = it.controller.dynamics_mut().frame_pose(frame, q);
                found.map(|found| pose.copy_from_slice(&homogeneous(&found)))
            })
        })?;
        Ok(pose)
    }

    /// The matrix, of six rows, that turns `v` into the twist of a frame's origin.
    fn frame_jacobian(&self, py: Python<'_>, frame: &str, q: Array) -> PyResult<Array> {
        let [jacobian] = with_robot!(self, py, |it| {
            let (frame, (nq, [n])) = (find_frame(&it.model, frame)?, it.shapes());
            let mut columns = vec![Twist::ZERO; n];
            batch::map(py, [("q", &q, &nq)], [&[6, n]], |[q], [rows]| {
                it.controller.dynamics_mut().frame_jacobian(frame, q, &mut columns)?;
                rows.iter_mut()
                    .enumerate()
                    .for_each(|(k, entry)| *entry = columns[k % n].to_array()[k / n]);
                Ok::<_, RobotError>(())
            })
        })?;
        Ok(jacobian)
    }

    /// A frame's pose, its twist, and that twist's rate. With no `a`, that is the bias acceleration.
    #[pyo3(signature = (frame, q, v, a=None))]
    fn frame_motion(
        &self,
        py: Python<'_>,
        frame: &str,
        q: Array,
        v: Array,
        a: Option<Array>,
    ) -> PyResult<(Array, Array, Array)> {
        let results = with_robot!(self, py, |it| {
            let (frame, (nq, nv)) = (find_frame(&it.model, frame)?, it.shapes());
            let a = a.unwrap_or_else(|| Array::zeros(&nv));
            let inputs = [("q", &q, &nq[..]), ("v", &v, &nv), ("a", &a, &nv)];
            batch::map(py, inputs, [&[4, 4], &[6], &[6]], |[q, v, a], [pose, twist, rate]| {
                let motion = it.controller.dynamics_mut().frame_motion(frame, q, v, Some(a))?;
                pose.copy_from_slice(&homogeneous(&motion.pose));
                twist.copy_from_slice(&motion.velocity.to_array());
                rate.copy_from_slice(&motion.acceleration.to_array());
                Ok::<_, RobotError>(())
            })
        })?;
        Ok(results.into())
    }

    /// The centre of mass of all that moves, payload included, m.
    fn center_of_mass(&self, py: Python<'_>, q: Array) -> PyResult<Array> {
        let [center] = with_robot!(self, py, |it| {
            let ((nq, [n]), loads) = (it.shapes(), it.standing.loads(LossesChoice::None));
            let still = vec![Real::ZERO; n];
            batch::map(py, [("q", &q, &nq)], [&[3]], |[q], [center]| {
                let found = it
                    .controller
                    .dynamics_mut()
                    .tree()?
                    .kinematics(q, &still)?
                    .center_of_mass(&loads);
                found.map(|found| center.copy_from_slice(found.as_slice()))
            })
        })?;
        Ok(center)
    }

    /// The linear momentum, then the angular momentum about the centre of mass.
    fn centroidal_momentum(&self, py: Python<'_>, q: Array, v: Array) -> PyResult<Array> {
        let [momentum] = with_robot!(self, py, |it| {
            let ((nq, nv), loads) = (it.shapes(), it.standing.loads(LossesChoice::None));
            batch::map(py, [("q", &q, &nq), ("v", &v, &nv)], [&[6]], |[q, v], [momentum]| {
                let found = it
                    .controller
                    .dynamics_mut()
                    .tree()?
                    .kinematics(q, v)?
                    .centroidal_momentum(&loads);
                found.map(|found| momentum.copy_from_slice(&found.to_array()))
            })
        })?;
        Ok(momentum)
    }

    /// The kinetic and the potential energy, J.
    fn energy(&self, py: Python<'_>, q: Array, v: Array) -> PyResult<(Array, Array)> {
        let results = with_robot!(self, py, |it| {
            let ((nq, nv), loads) = (it.shapes(), it.standing.loads(LossesChoice::None));
            batch::map(
                py,
                [("q", &q, &nq), ("v", &v, &nv)],
                [&[], &[]],
                |[q, v], [kinetic, potential]| {
                    let state = it.controller.dynamics_mut().tree()?.kinematics(q, v)?;
                    (kinetic[0], potential[0]) =
                        (state.kinetic_energy(&loads)?, state.potential_energy(&loads)?);
                    Ok::<_, RobotError>(())
                },
            )
        })?;
        Ok(results.into())
    }

    /// The `q` with every joint at zero, and any floating one unturned; or a chain's assembly.
    fn neutral(&self, py: Python<'_>) -> PyResult<Array> {
        if let Some(chain) = lock(py, &self.cell).borrow_owner().0.chain() {
            return Ok(Array::of(chain.driven().iter().map(|&index| chain.assembly()[index])));
        }
        let [q] = with_robot!(self, py, |it| batch::map(py, [], [&it.shapes().0], |[], [q]| it
            .model
            .neutral(q)))?;
        Ok(q)
    }

    /// The `q` of the open tree, which has a closed chain's passive joints too.
    fn tree_positions(&self, py: Python<'_>, q: Array) -> PyResult<Array> {
        let [all] = with_robot!(self, py, |it| {
            batch::map(py, [("q", &q, &it.shapes().0)], [&[it.model.positions()]], |[q], [all]| {
                all.copy_from_slice(match it.controller.dynamics_mut() {
                    Mechanism::Tree(_) => q,
                    Mechanism::Chain(chain) => chain.tree_positions(q)?,
                });
                Ok::<_, RobotError>(())
            })
        })?;
        Ok(all)
    }

    /// Has a closed chain reach later poses from this one, not from its assembly, as firmware does
    /// in each tick. A tree needs none.
    fn follow(&self, py: Python<'_>, q: Array) -> PyResult<()> {
        with_robot!(self, py, |it| {
            let q = q.shaped("q", &it.shapes().0)?;
            match it.controller.dynamics_mut() {
                Mechanism::Tree(_) => Ok(()),
                Mechanism::Chain(chain) => chain.follow(&q).map_err(refused),
            }
        })
    }

    /// Where `q` is after moving at `v` for so many seconds.
    fn integrate(&self, py: Python<'_>, q: Array, v: Array, seconds: f64) -> PyResult<Array> {
        let [moved] = with_robot!(self, py, |it| {
            let (nq, nv) = it.shapes();
            batch::map(py, [("q", &q, &nq), ("v", &v, &nv)], [&nq], |[q, v], [moved]| {
                moved.copy_from_slice(q);
                it.controller.dynamics_mut().tree()?.model().integrate(moved, v, Real::of(seconds))
            })
        })?;
        Ok(moved)
    }

    /// The `v` that leads from `start` to `end` in a second.
    fn difference(&self, py: Python<'_>, start: Array, end: Array) -> PyResult<Array> {
        let [v] = with_robot!(self, py, |it| {
            let (nq, nv) = it.shapes();
            batch::map(
                py,
                [("start", &start, &nq), ("end", &end, &nq)],
                [&nv],
                |[start, end], [v]| {
                    it.controller.dynamics_mut().tree()?.model().difference(start, end, v)
                },
            )
        })?;
        Ok(v)
    }
}
