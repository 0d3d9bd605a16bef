//! Setting a joint's targets and torque before a step.

use kinelet_math::{Real, abs, clamp};
use kinelet_world::{Error, JointHandle, Motor, RobotHandle, World};

/// The target position, the target velocity and the torque, each with its own rate, if it is given.
pub(crate) type Setpoint<T> = [Option<[T; 2]>; 3];

pub(crate) fn drive_joint<T: Real>(
    world: &mut World<'_, T>,
    handle: JointHandle,
    setpoint: Setpoint<T>,
) -> Result<(), Error> {
    let motor = world.joint(handle)?.motor().map(|motor| with_targets(motor, setpoint));
    let mut joint = world.joint_mut(handle)?;
    if let [_, _, Some([torque, _])] = setpoint {
        joint.set_force(torque)?;
    }
    joint.set_motor(motor)
}

/// The torque is added to `gravity`, that of the robot's gravity compensation. Their sum keeps to
/// the joint's effort limit, and leaves its motor the rest of that.
#[inline(never)]
pub(crate) fn drive_robot<T: Real>(
    world: &mut World<'_, T>,
    (handle, index): (RobotHandle, usize),
    setpoint: Setpoint<T>,
    gravity: T,
) -> Result<(), Error> {
    let robot = world.robot(handle)?;
    let mut motor = robot.motor(index)?.map(|motor| with_targets(motor, setpoint));
    let limit = robot.model().coordinates().get(index).map_or(T::ZERO, |it| it.max_force());
    let mut robot = world.robot_mut(handle)?;
    if let [_, _, Some([torque, _])] = setpoint {
        // The world refuses a torque that is not finite, which the limit would hide.
        robot.set_torque(index, torque)?;
        let torque = clamp(torque + gravity, -limit, limit);
        robot.set_torque(index, torque)?;
        motor = motor.map(|motor| motor.with_max_force(limit - abs(torque)));
    }
    robot.set_motor(index, motor)
}

/// With no velocity of its own, the target moves at the rate of its position.
fn with_targets<T: Real>(mut motor: Motor<T>, [position, velocity, _]: Setpoint<T>) -> Motor<T> {
    if let (Some([target, rate]), Some((stiffness, damping))) = (position, motor.gains()) {
        motor = Motor::position(target, stiffness, damping, motor.max_force()).with_velocity(rate);
    }
    velocity.map_or(motor, |[target, _]| motor.with_velocity(target))
}
