//! Cancels most of a gearbox's friction, so that a hand can turn the joint easily.

use kinelet::robot::JointFriction;
use kinelet::shape::MassProperties;
use kinelet::state::{Time, Word};
use kinelet::world::{BodyDef, BodyHandle, Capacity, JointDef, Motor, World};

/// The gearbox's dry friction, N·m, and its viscous friction, N·m·s/rad.
const DRY: f32 = 0.6;
const VISCOUS: f32 = 0.3;

/// 85% of it, since more than all would drive the joint. The ramp below 0.05 rad/s keeps noise in
/// the velocity from making the motor chatter. For a whole robot, give one of these for each joint
/// to `Controller::add_friction_compensation`.
const COMPENSATION: JointFriction<f32> =
    JointFriction::new(0.85 * DRY, 0.85 * VISCOUS).smoothing(0.05);

pub(crate) fn run() -> Result<(), Box<dyn std::error::Error>> {
    // The simulated joint, which truly sticks.
    const CAPACITY: Capacity = Capacity::new().bodies(1).joints(1);
    let mut memory = [Word::UNINIT; CAPACITY.words::<f32>()];
    let mut world = World::<f32>::new(&mut memory, CAPACITY)?;
    let link = world.add_body(&BodyDef::dynamic(MassProperties::from_moments(1.0, [0.02; 3])?))?;
    let hinge = JointDef::hinge(BodyHandle::WORLD, link, [0.0; 3], [0.0, 0.0, 1.0]);
    let joint = world.add_joint(&hinge.friction(DRY).damping(VISCOUS))?;

    // Runs for a second, and gives the hand's torque and the joint's speed at the end.
    let mut guide = |hand: Option<Motor<f32>>, compensation: JointFriction<f32>| {
        world.joint_mut(joint)?.set_motor(hand)?;
        for _ in 0..1000 {
            // The firmware's tick: a velocity in, a torque out.
            let torque = compensation.torque(world.joint(joint)?.velocity(), 0.0);
            world.joint_mut(joint)?.set_force(torque)?;
            world.step(Time::from_millis(1))?;
        }
        let joint = world.joint(joint)?;
        Ok::<_, kinelet::Error>((joint.motor_force(), joint.velocity()))
    };

    let hand = Motor::velocity(1.0, 5.0);
    let (before, _) = guide(Some(hand), JointFriction::NONE)?;
    let (after, _) = guide(Some(hand), COMPENSATION)?;
    println!("turning it at 1 rad/s takes {before:.3} N·m, and {after:.3} N·m when compensated");
    assert!((before - (DRY + VISCOUS)).abs() < 0.005);
    assert!((after - 0.15 * (DRY + VISCOUS)).abs() < 0.005);

    let (_, speed) = guide(None, COMPENSATION)?;
    println!("let go, it stops: {speed:.4} rad/s");
    assert!(speed.abs() < 1e-4);
    Ok(())
}
