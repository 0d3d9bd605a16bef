//! Instructions for each call on one rigid body, in `f32`, and a check of where it settles.
#![no_std]
#![no_main]

use core::hint::black_box;
use kinelet_firmware::{Counter, exit, stack};
use kinelet_math::{Matrix3, Matrix6};
use kinelet_rigid::*;

const STEP: Time = Time::from_millis(1);

#[cortex_m_rt::entry]
fn main() -> ! {
    let mut counter = Counter::take();
    let mut row = |name: &str, work: &mut dyn FnMut()| {
        defmt::println!("{=str}: {}", name, counter.count(work).1);
    };

    let mut load = ImplicitLoad::<f32>::ZERO;
    let (wrench, twist) = black_box((&const { Wrench::from_array([1.0; 6]) }, &Twist::ZERO));
    let (matrix, inertia) = (Matrix6::identity(), Matrix3::identity());
    let (matrix, inertia, diagonal) = black_box((&matrix, &inertia, &[1.0; 6]));
    row("add_diagonal", &mut || {
        black_box(&mut load).add_diagonal(wrench, diagonal, diagonal, twist)
    });
    row("add", &mut || black_box(&mut load).add(wrench, matrix, matrix, twist, black_box(None)));
    row("solve", &mut || {
        black_box(&black_box(&load).solve(black_box(1.0), inertia, twist, wrench, black_box(1e-3)));
    });

    let mut ball = RigidBody::with_mass(Shape::sphere(0.01_f32), 0.05).unwrap();
    let hook = PointState::fixed([0.0; 3]);
    let tie = |body: &mut RigidBody<f32>, point: [f32; 3]| {
        black_box(body).add_spring(black_box(point), black_box(&hook), 1e7, 0.0).unwrap();
    };
    let mut swinging = ball.clone();
    row("add_spring", &mut || tie(&mut ball, [0.0; 3]));
    row("step", &mut || black_box(&mut ball).step(black_box(STEP)).unwrap());
    swinging.set_angular_velocity([1.0, 2.0, 3.0]).unwrap();
    swinging.step(STEP).unwrap();
    row("add_spring, off centre", &mut || tie(&mut swinging, [0.01, 0.0, 0.0]));
    row("step, off centre", &mut || black_box(&mut swinging).step(black_box(STEP)).unwrap());
    let ((), bytes) = stack::measure(|| {
        tie(&mut swinging, [0.01, 0.0, 0.0]);
        swinging.step(STEP).unwrap();
    });
    defmt::println!("body: {} bytes; stack: {} bytes", size_of_val(&ball), bytes);

    for _ in 0..100 {
        tie(&mut ball, [0.0; 3]);
        ball.step(STEP).unwrap();
    }
    exit((ball.state().pose().position.z / (-0.05 * 9.81 / 1e7) - 1.0).abs() < 1e-5)
}
