use crate::{any, keep};
use kinelet::math::{Real, Vector3};
use kinelet::world::*;

#[inline(never)]
pub fn calls<T: Real>() {
    let world = any::<&mut World<T>>;
    let point = any::<Vector3<T>>;
    keep(World::<T>::new(any(), any()));
    keep(world().step(any()));
    keep(world().step_with(any(), any::<&mut [ConstantForce<T>]>()));
    world().clear_fault();
    keep((world().set_gravity(point()), world().set_settings(any())));
    keep(world().set_energy_limit(any()));
    keep((world().hash(), world().kinetic_energy(), world().potential_energy()));
    keep(world().contact_energy());
    keep((world().capacity_needed(), world().mobility(any())));
    keep((world().add_body(any()), world().remove_body(any())));
    keep((world().add_joint(any()), world().remove_joint(any())));
    let mut batch = world().add_joints();
    keep((batch.add_joint(any()), batch.finish()));
    keep((world().add_spring(any()), world().remove_spring(any())));
    keep((world().bodies().last(), world().joints().last(), world().springs().last()));
    keep((JointCoordinate::<T>::from_turns(any(), any()), JointCoordinate::from(any::<T>())));
    keep((Motor::<T>::position(any::<T>(), any(), any(), any()), world().mobility_scratch_len()));
    keep((bodies::<T>(world()), joints::<T>(world()), springs::<T>(world())));
}

fn bodies<T: Real>(world: &mut World<T>) -> Result<(), Error> {
    let point = any::<Vector3<T>>;
    let body = world.body(any())?;
    keep((body.pose(), body.velocity(), body.center_of_mass(), body.mass_properties()));
    keep((body.point_position(point()), body.point_velocity(point())));
    keep((body.momentum(), body.angular_momentum(), body.kinetic_energy()));

    let mut body = world.body_mut(any())?;
    keep((body.set_pose(any()), body.set_velocity(any()), body.set_next_pose(any())));
    keep((body.apply_wrench(any()), body.apply_force_at(point(), point())));
    keep((body.set_linear_damping(any()), body.set_angular_damping(any())));
    body.set_mass_properties(any())
}

fn joints<T: Real>(world: &mut World<T>) -> Result<(), Error> {
    let coordinate = any::<JointCoordinate<T>>;
    let joint = world.joint(any())?;
    keep((joint.position(), joint.coordinate(), joint.velocity(), joint.anchors()));
    keep((joint.gap(), joint.misalignment(), joint.reaction(), joint.bodies()));
    keep((joint.limit_force(), joint.motor_force(), joint.friction_force(), joint.is_stuck()));

    let mut joint = world.joint_mut(any())?;
    keep((joint.set_force(any()), joint.set_motor(any::<Option<Motor<T>>>())));
    keep((joint.set_limits(coordinate(), any::<T>()), joint.remove_limits()));
    keep((joint.set_friction(any()), joint.set_damping(any()), joint.set_zero(coordinate())));
    joint.set_enabled(any());
    joint.repair();
    joint.set_strength(any(), any())
}

fn springs<T: Real>(world: &mut World<T>) -> Result<(), Error> {
    let spring = world.spring(any())?;
    keep((spring.length(), spring.energy(), spring.tension()));

    let mut spring = world.spring_mut(any())?;
    keep((spring.set_stiffness(any()), spring.set_damping(any())));
    spring.set_rest_length(any())
}
