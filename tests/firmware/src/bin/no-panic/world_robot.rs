use crate::{any, keep};
use kinelet::math::Real;
use kinelet::world::*;

/// Adding a robot is what links the step's robot stages.
#[inline(never)]
pub fn calls<T: Real>() {
    let world = any::<&mut World<T>>;
    keep((world().add_robot(any()), world().add_link(any(), any())));
    for (_, robot) in world().robots() {
        keep((robot.positions().last(), robot.velocities().last(), robot.torques().last()));
        keep((robot.read_state(any(), any()), robot.position(any()), robot.velocity(any())));
        keep((robot.limit_force(any()), robot.friction_force(any())));
        keep((robot.is_stuck(any()), robot.motor(any())));
    }
    if let Ok(mut robot) = world().robot_mut(any()) {
        keep((robot.set_state(any(), any()), robot.set_payload(any())));
        keep((robot.set_torques(any()), robot.set_torque(any(), any())));
        keep(robot.set_motor(any(), any::<Option<Motor<T>>>()));
    }
}
