//! Laws at a frame: impedance, and forces at feet or tools.

use kinelet_math::{Pose, Real, Twist, UnitQuaternion, Vector3, Wrench, rotation};

use crate::{
    Controller, Dynamics, FrameId, Gains, JointTarget, Loads, RobotError, Saturation, task,
};

/// Springs and dampers between a frame and a target pose. All gains start at zero.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CartesianImpedance<'a, T: Real> {
    frame: FrameId,
    pose: Pose<T>,
    velocity: Twist<T>,
    wrench: Wrench<T>,
    linear: [Gains<T>; 3],
    angular: [Gains<T>; 3],
    axes: UnitQuaternion<T>,
    posture: Option<JointTarget<'a, T>>,
}

impl<'a, T: Real> CartesianImpedance<'a, T> {
    /// Ties `frame` to a target at rest at `pose`, in the world.
    pub const fn new(frame: FrameId, pose: Pose<T>) -> Self {
        Self {
            frame,
            pose,
            velocity: Twist::ZERO,
            wrench: Wrench::ZERO,
            linear: [Gains::ZERO; 3],
            angular: [Gains::ZERO; 3],
            axes: rotation::identity(),
            posture: None,
        }
    }

    /// Moves the target.
    #[must_use]
    pub const fn pose(mut self, pose: Pose<T>) -> Self {
        self.pose = pose;
        self
    }

    /// The target's velocity, in world axes.
    #[must_use]
    pub const fn velocity(mut self, velocity: Twist<T>) -> Self {
        self.velocity = velocity;
        self
    }

    /// A wrench for the frame to put on its surroundings as well: world axes, about its origin.
    #[must_use]
    pub const fn wrench(mut self, wrench: Wrench<T>) -> Self {
        self.wrench = wrench;
        self
    }

    /// The gains along x, y and z: N/m and N·s/m.
    #[must_use]
    pub const fn linear(mut self, gains: [Gains<T>; 3]) -> Self {
        self.linear = gains;
        self
    }

    /// The gains about x, y and z, on the rotation vector to the target: N·m/rad and N·m·s/rad.
    #[must_use]
    pub const fn angular(mut self, gains: [Gains<T>; 3]) -> Self {
        self.angular = gains;
        self
    }

    /// Turns the axes of the gains, which are the world's by default, such as to those of a wall.
    #[must_use]
    pub const fn axes(mut self, axes: UnitQuaternion<T>) -> Self {
        self.axes = axes;
        self
    }

    /// A joint impedance for a robot with joints to spare. The part of it that would put a force on
    /// the frame is taken out, and so is the part that would put a torque on it if any angular gain
    /// is set.
    #[must_use]
    #[doc(alias = "null_space")]
    pub const fn posture(mut self, posture: JointTarget<'a, T>) -> Self {
        self.posture = Some(posture);
        self
    }

    fn pull(
        &self,
        gains: &[Gains<T>; 3],
        error: Vector3<T>,
        rate: Vector3<T>,
    ) -> Result<Vector3<T>, RobotError> {
        let (error, rate) = (self.axes.inverse() * error, self.axes.inverse() * rate);
        let x = gains[0].feedback(error.x, rate.x)?;
        let y = gains[1].feedback(error.y, rate.y)?;
        Ok(self.axes * Vector3::new(x, y, gains[2].feedback(error.z, rate.z)?))
    }
}

impl<T: Real, D: Dynamics<T>> Controller<'_, T, D> {
    /// `tau = gravity + s Jᵀ (K e + D ė + wrench)`. The scale `s` is 1 unless a limit is met, so
    /// saturation keeps the wrench's direction and the whole gravity torque.
    pub fn cartesian_impedance(
        &mut self,
        loads: &Loads<'_, T>,
        target: &CartesianImpedance<'_, T>,
        q: &[T],
        v: &[T],
        tau: &mut [T],
    ) -> Result<Saturation<T>, RobotError> {
        self.run(tau, |this, tau| {
            RobotError::check_length("v", v, tau.len())?;
            let pose = this.dynamics.frame_jacobian(target.frame, q, this.columns)?;
            let lag = target.velocity - task::combine(this.columns, v);
            let turn = rotation::to_vector(&(target.pose.rotation * pose.rotation.inverse()));
            let force =
                target.pull(&target.linear, target.pose.position - pose.position, lag.linear)?;
            let mut wrench = target.wrench
                + Wrench::new(force, target.pull(&target.angular, turn, lag.angular)?);

            this.command.fill(T::ZERO);
            let mut limited = None;
            if let Some(posture) = &target.posture {
                this.hold_base();
                limited = posture.impedance(this.dynamics.coordinates(), q, v, this.command)?;
                let turns = target.angular != [Gains::ZERO; 3];
                let weights = [T::ONE, if turns { task::lever(this.columns) } else { T::ZERO }];
                wrench -= task::wrench_of(this.columns, weights, this.command)?;
            }
            this.add_wrench(&wrench);
            this.dynamics.gravity_torques(loads, q, tau)?;
            Ok(this.scale(tau)?.with_limited(limited))
        })
    }

    /// Makes each foot push on the ground with its force (N, world axes: downward to stand), and
    /// carries the legs' own weight. Saturation scales all forces alike.
    pub fn foot_forces(
        &mut self,
        loads: &Loads<'_, T>,
        forces: &[(FrameId, Vector3<T>)],
        q: &[T],
        tau: &mut [T],
    ) -> Result<Saturation<T>, RobotError> {
        let wrenches =
            forces.iter().map(|&(foot, force)| (foot, Wrench::new(force, Vector3::zeros())));
        self.exert(loads, wrenches, q, tau)
    }

    /// As [`foot_forces`](Self::foot_forces), with a torque about each frame's origin too.
    pub fn frame_wrenches(
        &mut self,
        loads: &Loads<'_, T>,
        wrenches: &[(FrameId, Wrench<T>)],
        q: &[T],
        tau: &mut [T],
    ) -> Result<Saturation<T>, RobotError> {
        self.exert(loads, wrenches.iter().copied(), q, tau)
    }

    fn exert(
        &mut self,
        loads: &Loads<'_, T>,
        wrenches: impl Iterator<Item = (FrameId, Wrench<T>)>,
        q: &[T],
        tau: &mut [T],
    ) -> Result<Saturation<T>, RobotError> {
        self.run(tau, |this, tau| {
            this.command.fill(T::ZERO);
            for (frame, wrench) in wrenches {
                this.dynamics.frame_jacobian(frame, q, this.columns)?;
                this.add_wrench(&wrench);
            }
            this.dynamics.gravity_torques(loads, q, tau)?;
            this.scale(tau)
        })
    }

    /// `command += Jᵀ wrench`.
    fn add_wrench(&mut self, wrench: &Wrench<T>) {
        for (command, column) in self.command.iter_mut().zip(self.columns.iter()) {
            *command += wrench.power(column);
        }
    }

    /// Zeroes the Jacobian's columns that no motor drives.
    pub(super) fn hold_base(&mut self) {
        let columns = self.columns.iter_mut().zip(self.dynamics.coordinates());
        columns.filter(|(_, c)| c.floats()).for_each(|(column, _)| *column = Twist::ZERO);
    }
}
