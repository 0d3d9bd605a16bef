//! Runs in `f32` that each fit in 16 kB of RAM. They tumble and swing, so that a difference in one
//! bit grows and reaches the hash.

use kinelet::Error;
use kinelet::math::{Vector3, rotation};
use kinelet::robot::{Inertia, LinkDef, LinkJointDef, Model};
use kinelet::shape::{MassProperties, Shape};
use kinelet::solver::Restitution;
use kinelet::state::{Time, Word};
use kinelet::world::{BodyDef, BodyHandle, Capacity, ColliderDef, JointDef, Material, Motor};
use kinelet::world::{RobotDef, World};

type Run = fn() -> Result<u64, Error>;

pub(crate) const ALL: [(&str, Run); 3] = [("four-bar", four_bar), ("die", die), ("arm", arm)];

const GROUND: BodyHandle = BodyHandle::WORLD;

#[inline(never)]
fn finish(world: &mut World<'_, f32>) -> Result<u64, Error> {
    for _ in 0..500 {
        world.step(Time::from_millis(1))?;
    }
    Ok(world.hash())
}

/// A loop with redundant rows, and a motor.
fn four_bar() -> Result<u64, Error> {
    const CAPACITY: Capacity = Capacity::new().bodies(3).joints(4);
    let mut memory = [Word::UNINIT; CAPACITY.words::<f32>()];
    let mut world = World::new(&mut memory, CAPACITY)?;
    let tilt = rotation::from_vector(&Vector3::new(0.7, -1.1, 0.4));
    let points = [[0.0, 0.0], [0.1, 0.0], [0.3, 0.25], [0.4, 0.0]];
    let (points, axis) = (points.map(|[x, z]| tilt * Vector3::new(x, 0.0, z)), tilt * Vector3::y());
    let mass = MassProperties::from_moments(0.25, [1e-3, 2e-3, 2.5e-3])?;
    let mut last = GROUND;
    for ends in points.windows(2) {
        let link = world.add_body(&BodyDef::dynamic(mass).position((ends[0] + ends[1]) * 0.5))?;
        let hinge = JointDef::hinge(last, link, ends[0], axis);
        let driven = hinge.motor(Motor::velocity(20.0, 2.0));
        world.add_joint(if last == GROUND { &driven } else { &hinge })?;
        last = link;
    }
    world.add_joint(&JointDef::hinge(GROUND, last, points[3], axis))?;
    finish(&mut world)
}

/// A box thrown on a floor, where it bounces, slides and sticks.
fn die() -> Result<u64, Error> {
    const CAPACITY: Capacity = Capacity::new().bodies(1).colliders(2).contacts(4);
    let mut memory = [Word::UNINIT; CAPACITY.words::<f32>()];
    let mut world = World::new(&mut memory, CAPACITY)?;
    let shape = Shape::cuboid([0.03, 0.04, 0.05]);
    let die = BodyDef::dynamic(MassProperties::from_mass(&shape, 0.1)?).position([0.0, 0.0, 0.06]);
    let die = world.add_body(&die.velocity([0.5, 0.1, 0.0]).angular_velocity([9.0, 20.0, 5.0]))?;
    let rubber = Material::new().restitution(Restitution::new(0.5)?);
    for (body, shape) in [(GROUND, Shape::plane()), (die, shape)] {
        world.add_collider(&ColliderDef::new(body, shape).material(rubber))?;
    }
    finish(&mut world)
}

/// A robot of two joints that falls against a limit.
fn arm() -> Result<u64, Error> {
    let inertia = Inertia::new(1.0, [0.1, 0.02, 0.0], [1e-3, 4e-3, 4e-3, 0.0, 0.0, 0.0]);
    let shoulder = LinkJointDef::hinge("shoulder", [0.0, 1.0, 0.0]).limits(-1.0, 1.0);
    let elbow = LinkJointDef::continuous("elbow", [0.0, 0.6, 0.8]).at([0.2, 0.0, 0.0]);
    let links = [
        LinkDef::new("upper", shoulder).inertia(inertia),
        LinkDef::new("lower", elbow.friction(0.01)).parent("upper").inertia(inertia),
    ];
    let mut memory = [Word::UNINIT; Model::<f32>::words(2, 2)];
    let model = Model::build(&links, &mut memory).expect("a valid model");
    let mut memory = [Word::UNINIT; 768];
    let mut world = World::new(&mut memory, Capacity::new().robot(&model))?;
    world.add_robot(&RobotDef::new(model))?;
    finish(&mut world)
}
