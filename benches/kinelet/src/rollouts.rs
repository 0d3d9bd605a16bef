//! Rollouts of the balancer, each with its own torque, on one thread and on two.

use bench_engine::Case;
use kinelet::model::{Scene, Simulation, Storage};
use kinelet::world::roll_out;
use std::time::{Duration, Instant};

const WORLDS: usize = 64;
const STEPS: usize = 200;

pub fn cases() -> [Case<'static>; 2] {
    let operations = (WORLDS * STEPS) as u64;
    [1, 2].map(|threads| {
        Case::new("rollouts", &threads.to_string(), operations, move || run(threads))
    })
}

/// The time by the clock, with that of starting the threads.
fn run(threads: usize) -> Duration {
    let text = include_str!("../../scenes/balancer.toml");
    let (scene, storage) = (Scene::parse(text, "balancer.toml").expect("a scene"), Storage::new());
    let start = |_| Simulation::<f32>::new(&scene, &storage).expect("a sound scene");
    let mut simulations = Vec::from_iter((0..WORLDS).map(start));
    let start = Instant::now();
    roll_out(&mut simulations, threads, |index, simulation| {
        let wheel = simulation.joints().next().expect("a wheel").1;
        let mut wheel = simulation.world_mut().joint_mut(wheel).expect("a joint");
        wheel.set_force(1e-4 * index as f32).expect("a finite torque");
        (0..STEPS).for_each(|_| assert!(simulation.step().is_ok(), "a fault"));
    });
    start.elapsed()
}
