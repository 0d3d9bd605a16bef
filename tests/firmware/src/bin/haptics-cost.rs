//! Instructions for a haptic tick, in `f32`, and a check of the force that it gives.
#![no_std]
#![no_main]

use core::hint::black_box;
use kinelet::math::{Pose, Twist, rotation};
use kinelet::shape::{MassProperties, Shape};
use kinelet::world::*;
use kinelet_firmware::{Counter, exit};
use kinelet_state::{Time, Word};

const STEP: Time = Time::from_millis(1);
const CAPACITY: Capacity = Capacity::new().bodies(1).implicit_bodies(1);

#[cortex_m_rt::entry]
fn main() -> ! {
    let mut counter = Counter::take();
    let mut count = |work: &mut dyn FnMut()| counter.count(work).1;
    let mut memory = [Word::UNINIT; CAPACITY.words::<f32>()];
    let world = &mut World::<f32>::new(&mut memory, CAPACITY).unwrap();
    let mass = MassProperties::from_mass(&Shape::sphere(0.01), 0.05).unwrap();
    let tool = world.add_body(&BodyDef::dynamic(mass)).unwrap();
    let bare = count(&mut || _ = black_box(&mut *world).step(STEP));
    defmt::println!("step of the tool alone: {}", bare);

    let def = CouplerDef::new(tool).engage_time(Time::ZERO);
    let hand = Pose::new([0.01, 0.0, 0.0], rotation::from_rpy([0.1, 0.0, 0.0]));
    let mut sound = true;
    for (name, def) in [
        ("plain", def),
        ("capped", def.max_force(5.0).max_torque(0.1)),
        ("off centre", def.at([0.0, 0.0, 0.01])),
    ] {
        let coupler = &mut Coupler::new(world, &def).unwrap();
        let set = count(&mut || {
            _ = black_box(&mut *coupler).set_device(black_box(hand), black_box(Twist::ZERO))
        });
        let mut step = 0;
        for _ in 0..500 {
            step =
                count(&mut || _ = black_box(&mut *world).step_with(STEP, black_box(&mut *coupler)));
        }
        let read = count(&mut || _ = black_box(black_box(&*coupler).wrench(world)));
        defmt::println!("{=str}: set_device {}, step {}, wrench {}", name, set, step, read);
        sound &= (coupler.wrench(world).force.z + 0.05 * 9.81).abs() < 1e-3;
    }

    let effects = Effects::new().walls(0.0, 1.0, 0.5, 1e-3).detents(0.0, 0.25, 0.004);
    let mut knob = HapticAxis::new(&effects.friction(1e-3, 0.1).inertia(1e-4, 0.1, 1e-3)).unwrap();
    let mut update = || {
        _ = black_box(black_box(&mut knob).update(
            black_box(1.1_f32),
            black_box(0.0),
            black_box(STEP),
        ))
    };
    update();
    defmt::println!("every effect on one axis: {}", count(&mut update));
    exit(sound)
}
