//! Control laws. Each keeps `tau` within the effort limits, and zeroes it on an error.

use super::mechanism::{FRICTIONS, POSITIONS, VELOCITIES};
use super::{Values, command, kinelet_robot};
use crate::pointers::{copy, given, output};
use crate::pose::{kinelet_pose, kinelet_spatial};
use crate::status::{Outcome, kinelet_status, run};
use core::array::from_fn;
use kinelet::math::{Twist, Wrench};
use kinelet::robot::{
    CartesianImpedance, FrameId, Gains, InverseKinematics, JointTarget, Saturation,
};

/// Where the joints should be, and how hard to pull them there.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct kinelet_joint_target {
    /// The length of `position`.
    pub positions: usize,
    /// The length of the others.
    pub velocities: usize,
    /// The desired position.
    pub position: *const f32,
    /// The desired velocity; null for none.
    pub velocity: *const f32,
    /// The desired acceleration, for computed torque; null for none.
    pub acceleration: *const f32,
    /// The factors of the position errors.
    pub stiffness: *const f32,
    /// The factors of the velocity errors.
    pub damping: *const f32,
}

/// Springs and dampers between a frame and a pose, along and about the world's axes.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct kinelet_frame_target {
    /// From `kinelet_robot_find_frame`.
    pub frame: usize,
    /// The desired pose.
    pub pose: kinelet_pose,
    /// The desired twist.
    pub twist: kinelet_spatial,
    /// A wrench for the frame to put on its surroundings as well.
    pub wrench: kinelet_spatial,
    /// N/m and N m/rad.
    pub stiffness: kinelet_spatial,
    /// N s/m and N m s/rad.
    pub damping: kinelet_spatial,
}

impl kinelet_joint_target {
    /// # Safety
    /// Its pointers are null, or valid for its lengths.
    unsafe fn lend<R>(&self, to: impl FnOnce(&JointTarget<'_, f32>) -> Outcome<R>) -> Outcome<R> {
        // SAFETY: passed on to the caller.
        let position = unsafe { copy::<POSITIONS>(self.position, self.positions) }?;
        // SAFETY: the same.
        let read = |it| unsafe { copy::<VELOCITIES>(it, self.velocities) };
        let optional = |it: *const f32| if it.is_null() { Ok([0.0; VELOCITIES]) } else { read(it) };
        let (velocity, acceleration) = (optional(self.velocity)?, optional(self.acceleration)?);
        let gains = gains(read(self.stiffness)?, read(self.damping)?);
        to(&JointTarget::new(&position, &gains).velocity(&velocity).acceleration(&acceleration))
    }
}

fn gains<const N: usize>(stiffness: [f32; N], damping: [f32; N]) -> [Gains<f32>; N] {
    from_fn(|i| Gains::new(stiffness[i], damping[i]))
}

/// Runs a law into C's `tau`, and notes whether it met a limit.
///
/// # Safety
/// `tau` is null, or valid for `length` values.
unsafe fn apply(
    robot: Option<&mut kinelet_robot>,
    (tau, length): (*mut f32, usize),
    law: impl FnOnce(&mut kinelet_robot, &mut Values) -> Outcome<Saturation<f32>>,
) -> kinelet_status {
    let body = |tau: &mut Values| {
        let robot = given(robot)?;
        robot.saturated = law(robot, tau)?.is_saturated();
        Ok(())
    };
    // SAFETY: passed on to the caller.
    unsafe { command(tau, length, body) }
}

/// The torques that make the robot and its payload weightless. Like every law, it keeps `tau` within
/// the effort limits, and zeroes it on an error.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kinelet_robot_gravity_compensation(
    robot: Option<&mut kinelet_robot>,
    tau: *mut f32,
    velocities: usize,
) -> kinelet_status {
    // SAFETY: the header's contract.
    unsafe {
        apply(robot, (tau, velocities), |it, tau| {
            Ok(it.controller.gravity_compensation(&it.loads, &it.q, tau)?)
        })
    }
}

/// A spring (N m/rad) and a damper (N m s/rad) on each joint of a weightless robot.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kinelet_robot_joint_impedance(
    robot: Option<&mut kinelet_robot>,
    target: Option<&kinelet_joint_target>,
    tau: *mut f32,
    velocities: usize,
) -> kinelet_status {
    // SAFETY: the header's contract.
    unsafe {
        apply(robot, (tau, velocities), |it, tau| {
            given(target)?.lend(|target| {
                Ok(it.controller.joint_impedance(&it.loads, target, &it.q, &it.v, tau)?)
            })
        })
    }
}

/// The torques under which each joint's error obeys e'' + damping e' + stiffness e = 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kinelet_robot_computed_torque(
    robot: Option<&mut kinelet_robot>,
    target: Option<&kinelet_joint_target>,
    tau: *mut f32,
    velocities: usize,
) -> kinelet_status {
    // SAFETY: the header's contract.
    unsafe {
        apply(robot, (tau, velocities), |it, tau| {
            given(target)?.lend(|target| {
                Ok(it.controller.computed_torque(&it.loads, target, &it.q, &it.v, tau)?)
            })
        })
    }
}

/// Ties a frame of a weightless robot to a pose. At a limit, the wrench keeps its direction.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kinelet_robot_cartesian_impedance(
    robot: Option<&mut kinelet_robot>,
    target: Option<&kinelet_frame_target>,
    tau: *mut f32,
    velocities: usize,
) -> kinelet_status {
    let law = |it: &mut kinelet_robot, tau: &mut Values| {
        let kinelet_frame_target { frame, pose, twist, wrench, stiffness, damping } =
            *given(target)?;
        let target = CartesianImpedance::new(FrameId::new(frame), pose.checked()?)
            .velocity(Twist::new(twist.linear, twist.angular))
            .wrench(Wrench::new(wrench.linear, wrench.angular))
            .linear(gains(stiffness.linear, damping.linear))
            .angular(gains(stiffness.angular, damping.angular));
        Ok(it.controller.cartesian_impedance(&it.loads, &target, &it.q, &it.v, tau)?)
    };
    // SAFETY: the header's contract.
    unsafe { apply(robot, (tau, velocities), law) }
}

/// Adds to a law's `tau` what the drives' friction will take of it, at the desired or the measured
/// `velocity`. Dry friction needs `smoothing` in the drives file.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kinelet_robot_add_friction_compensation(
    robot: Option<&mut kinelet_robot>,
    velocity: *const f32,
    tau: *mut f32,
    velocities: usize,
) -> kinelet_status {
    // SAFETY: the header's contract.
    unsafe {
        apply(robot, (tau, velocities), |it, sum| {
            let velocity: Values = copy(velocity, velocities)?;
            *sum = copy(tau, velocities)?;
            kinelet::robot::RobotError::check_finite(&it.q)?;
            Ok(it.controller.add_friction_compensation(&FRICTIONS, &velocity, sum)?)
        })
    }
}

/// Changes a law's `tau` so that each joint brakes in time for its position limits.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kinelet_robot_add_soft_stop(
    robot: Option<&mut kinelet_robot>,
    tau: *mut f32,
    velocities: usize,
) -> kinelet_status {
    // SAFETY: the header's contract.
    unsafe {
        apply(robot, (tau, velocities), |it, sum| {
            *sum = copy(tau, velocities)?;
            Ok(it.controller.add_soft_stop(&mut it.stop, &it.loads, &it.q, &it.v, sum)?)
        })
    }
}

/// Whether a limit changed the torques of the last call that made or added to some.
#[unsafe(no_mangle)]
pub extern "C" fn kinelet_robot_is_saturated(robot: Option<&kinelet_robot>) -> bool {
    robot.is_some_and(|robot| robot.saturated)
}

/// Moves `q` from a first guess until a frame is at a pose, or only at its position if `turned` is
/// false, within the position limits. Gives the `distance` and the `angle` that are left, m and rad.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kinelet_robot_inverse_kinematics(
    robot: Option<&mut kinelet_robot>,
    frame: usize,
    pose: Option<&kinelet_pose>,
    turned: bool,
    q: *mut f32,
    positions: usize,
    distance: Option<&mut f32>,
    angle: Option<&mut f32>,
) -> kinelet_status {
    run(|| {
        let (frame, pose) = (FrameId::new(frame), given(pose)?);
        let (distance, angle) = (given(distance)?, given(angle)?);
        let target = match turned {
            true => InverseKinematics::pose(frame, pose.checked()?),
            false => InverseKinematics::position(frame, pose.position),
        };
        // SAFETY: the header's contract.
        let mut found = unsafe { copy::<POSITIONS>(q, positions) }?;
        let left = given(robot)?.controller.inverse_kinematics(&target, &mut found)?;
        (*distance, *angle) = (left.distance, left.angle);
        // SAFETY: the header's contract.
        unsafe { output(q, positions, found.into_iter()) }
    })
}
