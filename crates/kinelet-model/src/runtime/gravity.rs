//! Gravity compensation for a robot in a world.

use kinelet_math::{Real, abs, clamp};
use kinelet_robot::{Dynamics, Loads, Robot};
use kinelet_state::Word;
use kinelet_world::{Error, RobotHandle, World};

/// Has each joint hold up the links beyond it, within its effort limit, and leaves its motor the
/// rest of that limit. `q` and `tau` are scratch of the model's lengths.
pub(crate) fn compensate<T: Real>(
    world: &mut World<'_, T>,
    handle: RobotHandle,
    scratch: &mut [Word],
    q: &mut [T],
    tau: &mut [T],
) -> Result<(), Error> {
    let robot = world.robot(handle)?;
    let (model, loads) = (robot.model(), Loads::under(world.gravity().into()));
    robot.read_state(q, tau)?;
    let found = Robot::new(model, scratch).and_then(|mut it| it.gravity_torques(&loads, q, tau));
    for (index, (coordinate, &torque)) in model.coordinates().iter().zip(&*tau).enumerate() {
        if !coordinate.is_scalar() {
            continue;
        }
        let limit = coordinate.max_force();
        // The world refuses a torque that is not finite, and so reports the failure.
        let torque = found.map_or(T::INFINITY, |()| clamp(torque, -limit, limit));
        let motor = world.robot(handle)?.motor(index)?;
        let mut robot = world.robot_mut(handle)?;
        robot.set_torque(index, torque)?;
        robot.set_motor(index, motor.map(|motor| motor.with_max_force(limit - abs(torque))))?;
    }
    Ok(())
}
