//! Control laws and inverse kinematics.
#![allow(clippy::too_many_arguments, reason = "Python names them")]

use super::loads::{LossesChoice, Wrenches, wrenches};
use super::mechanism::Mechanism;
use super::{Loaded, Robot, find_frame, with_robot};
use crate::array::{self, Array, ReadOnly};
use crate::batch;
use crate::error::refused;
use kinelet_math::{Real, Twist, Wrench};
use kinelet_robot::{CartesianImpedance, Controller, Gains, InverseKinematics, JointTarget, Loads};
use kinelet_robot::{RobotError, Saturation, SoftStop};
use kinelet_state::Word;
use pyo3::basic::CompareOp;
use pyo3::prelude::*;
use std::array::from_fn;

/// `tau`, and whether a limit changed it.
type Command<'py> = (Array, Bound<'py, PyAny>);
type Outcome<R> = Result<R, RobotError>;
type Laws<'a, T> = Controller<'a, T, Mechanism<'a, T>>;

/// What every law is given.
struct Tick<'a> {
    q: &'a Array,
    v: Option<&'a Array>,
    friction_velocity: Option<&'a Array>,
    soft_stop: bool,
}

/// An argument of one law: its name, its array unless it is zero, and the shape of a sample.
type Extra<'a> = (&'a str, Option<&'a Array>, &'a [usize]);
const NO_EXTRA: Extra<'static> = ("", None, &[0]);

impl<'a, T: Real> Loaded<'a, T> {
    /// For each sample, runs `law` on `q`, `v` and the `extras`, and then what `tick` adds to it.
    fn command(
        &mut self,
        py: Python<'_>,
        tick: &Tick<'_>,
        extras: [Extra<'_>; 3],
        law: impl Fn(&mut Laws<'a, T>, &Loads<'_, T>, [&[T]; 5], &mut [T]) -> Outcome<Saturation<T>>
        + Sync,
    ) -> PyResult<[Array; 2]> {
        let ((nq, nv), loads) = (self.shapes(), self.standing.loads(LossesChoice::Model));
        let [first, second, third] = extras;
        let friction = ("friction_velocity", tick.friction_velocity, &nv[..]);
        let all =
            [("q", Some(tick.q), &nq[..]), ("v", tick.v, &nv), first, second, third, friction];
        let zeros = all.map(|(.., shape)| Array::zeros(shape));
        let inputs = from_fn(|i| (all[i].0, all[i].1.unwrap_or(&zeros[i]), all[i].2));
        let mut memory = vec![Word::UNINIT; SoftStop::<T>::words(nv[0])];
        let mut stop = SoftStop::new(nv[0], &mut memory).map_err(refused)?;
        let (laws, frictions) = (&mut self.controller, &self.standing.frictions);
        batch::map(
            py,
            inputs,
            [&nv, &[]],
            |[q, v, first, second, third, rate], [tau, saturated]| {
                let mut met = law(laws, &loads, [q, v, first, second, third], tau)?.is_saturated();
                if tick.friction_velocity.is_some() {
                    met |= laws.add_friction_compensation(frictions, rate, tau)?.is_saturated();
                }
                if tick.soft_stop {
                    met |= laws.add_soft_stop(&mut stop, &loads, q, v, tau)?.is_saturated();
                }
                saturated[0] = flag(met);
                Outcome::Ok(())
            },
        )
    }
}

fn flag<T: Real>(is_set: bool) -> T {
    if is_set { T::ONE } else { T::ZERO }
}

fn command(py: Python<'_>, [tau, flags]: [Array; 2]) -> PyResult<Command<'_>> {
    Ok((tau, flags.into_pyobject(py)?.rich_compare(0, CompareOp::Ne)?))
}

fn gains<T: Real>(stiffness: &Array, damping: &Array, count: usize) -> PyResult<Vec<Gains<T>>> {
    let (stiffness, damping) =
        (stiffness.spread("stiffness", count)?, damping.spread("damping", count)?);
    Ok(stiffness.into_iter().zip(damping).map(|(k, d)| Gains::new(k, d)).collect())
}

#[pymethods]
impl Robot {
    /// The most that the laws command of each joint; the file's effort limits until they are set.
    #[getter]
    fn max_forces(&self, py: Python<'_>) -> ReadOnly {
        ReadOnly(with_robot!(self, py, |it| Array::of(it.controller.max_forces().iter().copied())))
    }

    #[setter]
    fn set_max_forces(&self, py: Python<'_>, limits: Array) -> PyResult<()> {
        with_robot!(self, py, |it| {
            let limits = limits.spread("max_forces", it.indices.len())?;
            it.controller.set_max_forces(&limits).map_err(refused)
        })
    }

    /// The torques that make the robot and its payload weightless.
    ///
    /// Like every law, it gives `tau` within `max_forces`, and whether a limit changed it.
    /// `friction_velocity` adds what the drives' friction takes at that velocity, desired or
    /// measured. `soft_stop` makes each joint brake in time for its position limits.
    #[pyo3(signature = (q, v=None, *, friction_velocity=None, soft_stop=false))]
    fn gravity_compensation<'py>(
        &self,
        py: Python<'py>,
        q: Array,
        v: Option<Array>,
        friction_velocity: Option<Array>,
        soft_stop: bool,
    ) -> PyResult<Command<'py>> {
        if soft_stop && v.is_none() {
            return Err(refused("a soft stop needs `v`"));
        }
        let tick =
            Tick { q: &q, v: v.as_ref(), friction_velocity: friction_velocity.as_ref(), soft_stop };
        let results = with_robot!(self, py, |it| {
            it.command(py, &tick, [NO_EXTRA; 3], |laws, loads, [q, ..], tau| {
                laws.gravity_compensation(loads, q, tau)
            })
        });
        command(py, results?)
    }

    /// A spring (N·m/rad) and a damper (N·m·s/rad) on each joint of a weightless robot, towards
    /// `position` and `velocity`, plus `torque`. A gain is one number, or one for each joint.
    #[pyo3(signature = (q, v, position, stiffness, damping, *, velocity=None, torque=None, friction_velocity=None, soft_stop=false))]
    fn joint_impedance<'py>(
        &self,
        py: Python<'py>,
        q: Array,
        v: Array,
        position: Array,
        stiffness: Array,
        damping: Array,
        velocity: Option<Array>,
        torque: Option<Array>,
        friction_velocity: Option<Array>,
        soft_stop: bool,
    ) -> PyResult<Command<'py>> {
        let tick =
            Tick { q: &q, v: Some(&v), friction_velocity: friction_velocity.as_ref(), soft_stop };
        let results = with_robot!(self, py, |it| {
            let (nq, nv) = it.shapes();
            let gains = gains(&stiffness, &damping, nv[0])?;
            let extras = [
                ("position", Some(&position), &nq[..]),
                ("velocity", velocity.as_ref(), &nv),
                ("torque", torque.as_ref(), &nv),
            ];
            it.command(py, &tick, extras, |laws, loads, [q, v, position, velocity, torque], tau| {
                let target = JointTarget::new(position, &gains).velocity(velocity).torque(torque);
                laws.joint_impedance(loads, &target, q, v, tau)
            })
        });
        command(py, results?)
    }

    /// The torques under which each joint's error obeys `e'' + damping e' + stiffness e = 0`.
    #[pyo3(signature = (q, v, position, stiffness, damping, *, velocity=None, acceleration=None, friction_velocity=None, soft_stop=false))]
    fn computed_torque<'py>(
        &self,
        py: Python<'py>,
        q: Array,
        v: Array,
        position: Array,
        stiffness: Array,
        damping: Array,
        velocity: Option<Array>,
        acceleration: Option<Array>,
        friction_velocity: Option<Array>,
        soft_stop: bool,
    ) -> PyResult<Command<'py>> {
        let tick =
            Tick { q: &q, v: Some(&v), friction_velocity: friction_velocity.as_ref(), soft_stop };
        let results = with_robot!(self, py, |it| {
            let (nq, nv) = it.shapes();
            let gains = gains(&stiffness, &damping, nv[0])?;
            let extras = [
                ("position", Some(&position), &nq[..]),
                ("velocity", velocity.as_ref(), &nv),
                ("acceleration", acceleration.as_ref(), &nv),
            ];
            it.command(
                py,
                &tick,
                extras,
                |laws, loads, [q, v, position, velocity, acceleration], tau| {
                    let target = JointTarget::new(position, &gains)
                        .velocity(velocity)
                        .acceleration(acceleration);
                    laws.computed_torque(loads, &target, q, v, tau)
                },
            )
        });
        command(py, results?)
    }

    /// Ties a frame of a weightless robot to `pose` and `twist`, and has it put `wrench` on its
    /// surroundings too. Each gain has six values: along the world's axes, then about them.
    #[pyo3(signature = (frame, q, v, pose, stiffness, damping, *, twist=None, wrench=None, friction_velocity=None, soft_stop=false))]
    fn cartesian_impedance<'py>(
        &self,
        py: Python<'py>,
        frame: &str,
        q: Array,
        v: Array,
        pose: Array,
        stiffness: Array,
        damping: Array,
        twist: Option<Array>,
        wrench: Option<Array>,
        friction_velocity: Option<Array>,
        soft_stop: bool,
    ) -> PyResult<Command<'py>> {
        // One number would have two units.
        stiffness.fixed::<f64, 6>("stiffness").and(damping.fixed::<f64, 6>("damping"))?;
        let tick =
            Tick { q: &q, v: Some(&v), friction_velocity: friction_velocity.as_ref(), soft_stop };
        let extras = [
            ("pose", Some(&pose), &[4, 4][..]),
            ("twist", twist.as_ref(), &[6]),
            ("wrench", wrench.as_ref(), &[6]),
        ];
        let results = with_robot!(self, py, |it| {
            let (frame, gains) = (find_frame(&it.model, frame)?, gains(&stiffness, &damping, 6)?);
            it.command(py, &tick, extras, |laws, loads, [q, v, pose, twist, wrench], tau| {
                let target = CartesianImpedance::new(frame, array::pose(pose)?)
                    .velocity(Twist::from_array(from_fn(|i| twist[i])))
                    .wrench(Wrench::from_array(from_fn(|i| wrench[i])))
                    .linear(from_fn(|i| gains[i]))
                    .angular(from_fn(|i| gains[3 + i]));
                laws.cartesian_impedance(loads, &target, q, v, tau)
            })
        });
        command(py, results?)
    }

    /// Makes each frame, such as a foot, put its wrench on its surroundings, and carries the links'
    /// own weight. A limit scales all wrenches alike.
    fn frame_wrenches<'py>(
        &self,
        py: Python<'py>,
        q: Array,
        wrenches: Wrenches,
    ) -> PyResult<Command<'py>> {
        let tick = Tick { q: &q, v: None, friction_velocity: None, soft_stop: false };
        let results = with_robot!(self, py, |it| {
            let wrenches = self::wrenches(&it.model, Some(&wrenches))?;
            it.command(py, &tick, [NO_EXTRA; 3], |laws, loads, [q, ..], tau| {
                laws.frame_wrenches(loads, &wrenches, q, tau)
            })
        });
        command(py, results?)
    }

    /// As `frame_wrenches`, with a force for each foot: downward, to stand.
    fn foot_forces<'py>(
        &self,
        py: Python<'py>,
        q: Array,
        mut forces: Wrenches,
    ) -> PyResult<Command<'py>> {
        for (foot, force) in &mut forces {
            *force = Array::of(force.fixed::<f64, 3>(foot)?.into_iter().chain([0.0; 3]));
        }
        self.frame_wrenches(py, q, forces)
    }

    /// The setpoints that make position servos of this stiffness and damping give `tau`, and
    /// whether a limit changed them.
    fn servo_setpoints<'py>(
        &self,
        py: Python<'py>,
        q: Array,
        v: Array,
        tau: Array,
        stiffness: Array,
        damping: Array,
    ) -> PyResult<Command<'py>> {
        let tick = Tick { q: &q, v: Some(&v), friction_velocity: None, soft_stop: false };
        let results = with_robot!(self, py, |it| {
            let (_, nv) = it.shapes();
            let servos = gains(&stiffness, &damping, nv[0])?;
            it.command(
                py,
                &tick,
                [("tau", Some(&tau), &nv), NO_EXTRA, NO_EXTRA],
                |laws, _, [q, v, tau, ..], setpoints| {
                    laws.servo_setpoints(&servos, q, v, tau, setpoints)
                },
            )
        });
        command(py, results?)
    }

    /// Searches, from the guess `q` and within the position limits, for the positions that put a
    /// frame at `target`: a pose, or a point. Gives them, and the distance and the angle left.
    #[pyo3(signature = (frame, target, q, iterations=20))]
    fn inverse_kinematics(
        &self,
        py: Python<'_>,
        frame: &str,
        target: Array,
        q: Array,
        iterations: u32,
    ) -> PyResult<(Array, Array, Array)> {
        let shape: &[usize] = if target.shape.last() == Some(&3) { &[3] } else { &[4, 4] };
        let results = with_robot!(self, py, |it| {
            let (frame, (nq, _)) = (find_frame(&it.model, frame)?, it.shapes());
            batch::map(
                py,
                [("target", &target, shape), ("q", &q, &nq)],
                [&nq, &[], &[]],
                |[target, guess], [q, distance, angle]| {
                    let target = match *target {
                        [x, y, z] => InverseKinematics::position(frame, [x, y, z]),
                        _ => InverseKinematics::pose(frame, array::pose(target)?),
                    };
                    q.copy_from_slice(guess);
                    let left =
                        it.controller.inverse_kinematics(&target.iterations(iterations), q)?;
                    (distance[0], angle[0]) = (left.distance, left.angle);
                    Outcome::Ok(())
                },
            )
        });
        Ok(results?.into())
    }
}
