//! Changing a scene between steps.

use super::{Joint, Running, Scene, with_scene};
use crate::array::Array;
use crate::error::{refused, unknown};
use kinelet_math::{Real, Twist};
use kinelet_world::{BodyMut, Error, Motor};
use pyo3::prelude::*;

impl<T: Real> Running<'_, T> {
    fn body_mut(&mut self, name: &str) -> PyResult<BodyMut<'_, T>> {
        let body = self.body(name)?;
        self.simulation.world_mut().body_mut(body).map_err(refused)
    }

    pub(super) fn set_force(&mut self, joint: Joint, force: T) -> PyResult<()> {
        let world = self.simulation.world_mut();
        match joint {
            Joint::Own(joint) => world.joint_mut(joint).and_then(|mut it| it.set_force(force)),
            Joint::OfRobot(robot, index) => {
                world.robot_mut(robot).and_then(|mut it| it.set_torque(index, force))
            }
        }
        .map_err(refused)
    }

    pub(super) fn motor(&self, joint: Joint) -> PyResult<Option<Motor<T>>> {
        let world = self.simulation.world();
        match joint {
            Joint::Own(joint) => world.joint(joint).map(|it| it.motor()),
            Joint::OfRobot(robot, index) => world.robot(robot).and_then(|it| it.motor(index)),
        }
        .map_err(refused)
    }

    pub(super) fn set_motor(&mut self, joint: Joint, motor: Option<Motor<T>>) -> PyResult<()> {
        let world = self.simulation.world_mut();
        match joint {
            Joint::Own(joint) => world.joint_mut(joint).and_then(|mut it| it.set_motor(motor)),
            Joint::OfRobot(robot, index) => {
                world.robot_mut(robot).and_then(|mut it| it.set_motor(index, motor))
            }
        }
        .map_err(|error| match error {
            Error::Full { .. } => refused(
                "the scene has no room for another motor; give the joint one in the scene's file",
            ),
            _ => refused(error),
        })
    }
}

fn servo<T: Real>(settings: [f64; 5]) -> Motor<T> {
    let [position, stiffness, damping, max_force, velocity] = settings.map(T::of);
    Motor::position(position, stiffness, damping, max_force).with_velocity(velocity)
}

#[pymethods]
impl Scene {
    /// Sets the torque (N·m) on a hinge or the force (N) on a slider, until it is set again.
    fn set_force(&self, py: Python<'_>, joint: &str, force: f64) -> PyResult<()> {
        with_scene!(self, py, |it| it.set_force(it.joint(joint)?, Real::of(force)))
    }

    /// Makes a joint's motor a spring and a damper towards a position and a velocity. A scene has
    /// room for as many motors as its file has.
    #[pyo3(signature = (joint, position, stiffness, damping, max_force, velocity=0.0))]
    fn set_position_motor(
        this: PyRef<'_, Self>,
        joint: &str,
        position: f64,
        stiffness: f64,
        damping: f64,
        max_force: f64,
        velocity: f64,
    ) -> PyResult<()> {
        let settings = [position, stiffness, damping, max_force, velocity];
        with_scene!(this, this.py(), |it| it.set_motor(it.joint(joint)?, Some(servo(settings))))
    }

    /// Makes a joint's motor hold a velocity, as far as `max_force` allows.
    fn set_velocity_motor(
        &self,
        py: Python<'_>,
        joint: &str,
        velocity: f64,
        max_force: f64,
    ) -> PyResult<()> {
        with_scene!(self, py, |it| {
            let motor = Motor::velocity(Real::of(velocity), Real::of(max_force));
            it.set_motor(it.joint(joint)?, Some(motor))
        })
    }

    /// Takes a joint's motor away.
    fn remove_motor(&self, py: Python<'_>, joint: &str) -> PyResult<()> {
        with_scene!(self, py, |it| it.set_motor(it.joint(joint)?, None))
    }

    /// Sets the torques on all of a robot's joints, until they are set again.
    fn set_torques(&self, py: Python<'_>, robot: &str, tau: Array) -> PyResult<()> {
        with_scene!(self, py, |it| {
            let (robot, world) = (it.robot(robot)?, it.simulation.world_mut());
            let tau =
                tau.shaped("tau", &[world.robot(robot).map_err(refused)?.model().velocities()])?;
            world.robot_mut(robot).and_then(|mut it| it.set_torques(&tau)).map_err(refused)
        })
    }

    /// Puts a robot at `q` and `v`.
    fn set_robot_state(&self, py: Python<'_>, robot: &str, q: Array, v: Array) -> PyResult<()> {
        with_scene!(self, py, |it| {
            let (robot, world) = (it.robot(robot)?, it.simulation.world_mut());
            let model = world.robot(robot).map_err(refused)?.model();
            let (q, v) =
                (q.shaped("q", &[model.positions()])?, v.shaped("v", &[model.velocities()])?);
            world.robot_mut(robot).and_then(|mut it| it.set_state(&q, &v)).map_err(refused)
        })
    }

    /// Adds a force (N, world axes) for one step, at `point` (m, body frame) or the centre of mass.
    #[pyo3(signature = (body, force, point=None))]
    fn apply_force(
        &self,
        py: Python<'_>,
        body: &str,
        force: Array,
        point: Option<Array>,
    ) -> PyResult<()> {
        with_scene!(self, py, |it| {
            let (mut body, force) = (it.body_mut(body)?, force.fixed::<_, 3>("force")?);
            match point {
                Some(point) => body.apply_force_at(force, point.fixed::<_, 3>("point")?),
                None => body.apply_force(force),
            }
            .map_err(refused)
        })
    }

    /// Adds a torque (N·m, world axes) for one step.
    fn apply_torque(&self, py: Python<'_>, body: &str, torque: Array) -> PyResult<()> {
        with_scene!(self, py, |it| it
            .body_mut(body)?
            .apply_torque(torque.fixed::<_, 3>("torque")?)
            .map_err(refused))
    }

    /// Puts a body at a pose.
    fn set_pose(&self, py: Python<'_>, body: &str, pose: Array) -> PyResult<()> {
        with_scene!(self, py, |it| it.body_mut(body)?.set_pose(pose.pose("pose")?).map_err(refused))
    }

    /// Gives a body a twist.
    fn set_velocity(&self, py: Python<'_>, body: &str, twist: Array) -> PyResult<()> {
        with_scene!(self, py, |it| it
            .body_mut(body)?
            .set_velocity(twist.twist("twist")?)
            .map_err(refused))
    }

    /// Moves the hand of a haptic coupler that has no path. It goes on at `twist` until set again.
    #[pyo3(signature = (coupler, pose, twist=None))]
    fn set_device(
        &self,
        py: Python<'_>,
        coupler: &str,
        pose: Array,
        twist: Option<Array>,
    ) -> PyResult<()> {
        with_scene!(self, py, |it| {
            let twist = twist.map_or(Ok(Twist::ZERO), |twist| twist.twist("twist"))?;
            match it.simulation.coupler_mut(coupler) {
                Some(coupler) => coupler.set_device(pose.pose("pose")?, twist).map_err(refused),
                None => Err(unknown("coupler", coupler, it.simulation.couplers().map(|it| it.0))),
            }
        })
    }
}
