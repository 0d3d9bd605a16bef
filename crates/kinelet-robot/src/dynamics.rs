//! The one trait that control laws are written against.

use kinelet_math::{Pose, Real, Twist};

use crate::{Coordinate, FrameId, Loads, RobotError};

/// Where a frame is and how it moves, at its origin, in world axes.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct FrameMotion<T: Real> {
    /// Its pose in the world.
    pub pose: Pose<T>,
    /// Its velocity, `J v`.
    pub velocity: Twist<T>,
    /// The time derivative of `velocity`, `J a + J̇ v`: m/s² and rad/s². Gravity is not in it.
    pub acceleration: Twist<T>,
}

impl<T: Real> FrameMotion<T> {
    /// From its parts.
    pub const fn new(pose: Pose<T>, velocity: Twist<T>, acceleration: Twist<T>) -> Self {
        Self { pose, velocity, acceleration }
    }
}

/// The equation of motion of a robot, `M(q) a + bias(q, v) + losses = tau`, and its frames.
///
/// [`Robot`](crate::Robot) implements it from a model as data, and generated code for one robot.
/// `&mut self` is for scratch memory: no call depends on an earlier one. The payload and rotor
/// inertias are in `M`; gravity and external wrenches are in the bias.
///
/// # Errors
/// Every method refuses a slice of the wrong length, a frame of another model, and input or a
/// result that is not finite. Outputs then hold nothing of use.
pub trait Dynamics<T: Real> {
    /// The limits and losses of each entry of `v`.
    fn coordinates(&self) -> &[Coordinate<T>];

    /// The length of `q`.
    fn positions(&self) -> usize {
        crate::model::count_positions(self.coordinates())
    }

    /// The length of `v`, `a` and `tau`.
    fn velocities(&self) -> usize {
        self.coordinates().len()
    }

    /// The torques that give the acceleration `a`.
    #[doc(alias = "rnea")]
    fn inverse_dynamics(
        &mut self,
        loads: &Loads<'_, T>,
        q: &[T],
        v: &[T],
        a: &[T],
        tau: &mut [T],
    ) -> Result<(), RobotError>;

    /// The torques that hold the robot and its payload still against gravity. Losses and external
    /// wrenches are left out.
    fn gravity_torques(
        &mut self,
        loads: &Loads<'_, T>,
        q: &[T],
        tau: &mut [T],
    ) -> Result<(), RobotError>;

    /// `M`, both triangles, row by row: the square of [`velocities`](Self::velocities) values.
    #[doc(alias = "crba")]
    fn mass_matrix(
        &mut self,
        loads: &Loads<'_, T>,
        q: &[T],
        matrix: &mut [T],
    ) -> Result<(), RobotError>;

    /// The acceleration that `tau` gives. [`RobotError::Massless`] if `M` is singular.
    #[doc(alias = "aba")]
    fn forward_dynamics(
        &mut self,
        loads: &Loads<'_, T>,
        q: &[T],
        v: &[T],
        tau: &[T],
        a: &mut [T],
    ) -> Result<(), RobotError>;

    /// The generalised `momentum`, `M v`, and its `drift`: the rate at which it changes with no
    /// torque on the joints, `Ṁ v − bias`. Losses are left out.
    fn generalized_momentum(
        &mut self,
        loads: &Loads<'_, T>,
        q: &[T],
        v: &[T],
        momentum: &mut [T],
        drift: &mut [T],
    ) -> Result<(), RobotError>;

    /// The pose of a frame in the world.
    #[doc(alias = "forward_kinematics")]
    fn frame_pose(&mut self, frame: FrameId, q: &[T]) -> Result<Pose<T>, RobotError>;

    /// The frame's Jacobian, and its pose. Column `i` is the frame's velocity, at its origin in
    /// world axes, for a unit of `v[i]`.
    fn frame_jacobian(
        &mut self,
        frame: FrameId,
        q: &[T],
        columns: &mut [Twist<T>],
    ) -> Result<Pose<T>, RobotError>;

    /// The frame's pose, velocity and acceleration. With no `a`, that is the bias acceleration
    /// `J̇ v`.
    fn frame_motion(
        &mut self,
        frame: FrameId,
        q: &[T],
        v: &[T],
        a: Option<&[T]>,
    ) -> Result<FrameMotion<T>, RobotError>;
}
