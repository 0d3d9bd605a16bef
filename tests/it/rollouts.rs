//! Worlds stepped across threads.

use kinelet::math::Real;
use kinelet::model::{Scene, Simulation, Storage};
use kinelet::world::roll_out;
use std::collections::HashSet;
use std::sync::{Condvar, Mutex};
use std::time::Duration;

for_each_real!(each_rollout_has_the_bits_that_it_has_alone);

/// Drives one wheel of the balancer, harder and for longer as the index rises.
fn drive<T: Real>(index: usize, simulation: &mut Simulation<'_, T>) -> u64 {
    let wheel = simulation.joints().next().unwrap().1;
    let torque = T::of(0.01 * index as f64);
    simulation.world_mut().joint_mut(wheel).unwrap().set_force(torque).unwrap();
    for _ in 0..10 + 5 * index {
        simulation.step().unwrap();
    }
    simulation.hash()
}

fn each_rollout_has_the_bits_that_it_has_alone<T: Real>() {
    let text = include_str!("../../benches/scenes/balancer.toml");
    let (scene, storage) = (Scene::parse(text, "balancer.toml").unwrap(), Storage::new());
    let start = || Simulation::<T>::new(&scene, &storage).unwrap();
    let alone = Vec::from_iter((0..7).map(|index| drive(index, &mut start())));
    assert_eq!(HashSet::<&u64>::from_iter(&alone).len(), 7);
    for threads in [0, 1, 2, 3, usize::MAX] {
        let mut simulations = Vec::from_iter((0..7).map(|_| start()));
        assert_eq!(roll_out(&mut simulations, threads, drive), alone, "{threads} threads");
        assert_eq!(Vec::from_iter(simulations.iter().map(Simulation::hash)), alone);
    }
}

#[test]
fn as_many_rollouts_run_at_once_as_there_are_threads() {
    let (begun, changed) = (Mutex::new(0), Condvar::new());
    let threads = roll_out(&mut [(); 9], 3, |_, ()| {
        let mut begun = begun.lock().unwrap();
        *begun += 1;
        changed.notify_all();
        let waited = changed.wait_timeout_while(begun, Duration::from_secs(60), |it| *it < 3);
        assert!(!waited.unwrap().1.timed_out(), "no other thread came");
        std::thread::current().id()
    });
    assert_eq!(HashSet::<_>::from_iter(threads).len(), 3);
}

#[test]
fn no_worlds_give_no_results() {
    assert_eq!(roll_out(&mut [0; 0], 4, |index, _| index), []);
}

#[test]
#[should_panic = "the fifth"]
fn a_panic_in_a_rollout_reaches_the_caller() {
    roll_out(&mut [(); 8], 2, |index, ()| assert!(index != 4, "the fifth"));
}
