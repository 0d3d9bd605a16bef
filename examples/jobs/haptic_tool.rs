//! Lets a haptic device press a virtual tool on a virtual wall. The tool stops; the hand feels it.

use kinelet::shape::{MassProperties, Shape};
use kinelet::state::{Time, Word};
use kinelet::world::{BodyDef, BodyHandle, Capacity, ColliderDef, World};
use kinelet::world::{Coupler, CouplerDef, HapticDevice};

/// The radius of the tool's tip, m.
const RADIUS: f32 = 0.01;

pub(crate) fn run() -> Result<(), Box<dyn std::error::Error>> {
    const CAPACITY: Capacity =
        Capacity::new().bodies(1).implicit_bodies(1).colliders(2).contacts(4);
    let mut memory = [Word::UNINIT; CAPACITY.words::<f32>()];
    let mut world = World::<f32>::new(&mut memory, CAPACITY)?;

    // The wall fills all below z = 0, and the weightless tool starts 20 mm clear of it.
    let (tip, start) = (Shape::sphere(RADIUS), RADIUS + 0.02);
    let tool = BodyDef::dynamic(MassProperties::from_mass(&tip, 0.05)?);
    let tool = world.add_body(&tool.position([0.0, 0.0, start]).gravity_enabled(false))?;
    world.add_collider(&ColliderDef::new(tool, tip))?;
    world.add_collider(&ColliderDef::new(BodyHandle::WORLD, Shape::plane()))?;

    // From the device's mass, damping and greatest stiffness come gains that it can render stably.
    let device = HapticDevice::new(0.2, 5.0, 2000.0);
    let definition = CouplerDef::new(tool).device(device).position_only().max_force(20.0);
    let mut coupler = Coupler::new(&world, &definition)?;

    for tick in 0..2000 {
        // The simulated hand goes down 25 mm in the first second, and stays there.
        let speed = if tick < 1000 { -0.025 } else { 0.0 };
        let height = start - 0.025e-3 * tick.min(1000) as f32;

        // The firmware's tick: the handle's motion in, a force out.
        coupler.set_device_position([0.0, 0.0, height], [0.0, 0.0, speed])?;
        world.step_with(Time::from_millis(1), &mut coupler)?;
        let force = coupler.wrench(&world).force;

        if tick == 700 {
            println!("in free space the hand feels {:.3} N", force.z);
            assert!(force.z.abs() < 0.01);
        }
    }

    let force = coupler.wrench(&world).force.z;
    let sunk = RADIUS - world.body(tool)?.pose().position.z;
    println!("5 mm into the wall it feels {force:.3} N, and the tool has sunk {sunk:.5} m");
    assert!(sunk.abs() < 1e-4);
    assert!((force / (coupler.stiffness() * 0.005) - 1.0).abs() < 0.02);
    Ok(())
}
