//! Walls, detents, friction and inertia on one axis.

use super::rig::*;
use kinelet_state::StateBuffer;

fn axis(effects: Effects<T>) -> HapticAxis<T> {
    HapticAxis::new(&effects).unwrap()
}

#[test]
fn walls_push_and_never_pull() {
    let mut knob = axis(Effects::new().walls(-1.0, 2.0, 10.0, 0.5).max_force(4.0));
    for (position, velocity, force) in [
        (0.0, 9.0, 0.0),
        (2.1, 0.0, -1.0),
        (2.1, 1.0, -1.5),
        (2.1, -9.0, 0.0),
        (-1.2, -1.0, 2.5),
        (-1.2, 9.0, 0.0),
        (50.0, 0.0, -4.0),
    ] {
        assert_near(knob.update(position, velocity, STEP).unwrap(), force, 1e-5);
    }
}

#[test]
fn detents_pull_to_the_nearest_rest_and_end_at_the_walls() {
    let mut knob = axis(Effects::new().detents(0.1, 0.4, 2.0).walls(-T::INFINITY, 4.1, 0.0, 0.0));
    assert_eq!(knob.detent(), None);
    for index in [-250, -1, 0, 7] {
        for (past, force) in [(0.0, 0.0), (0.1, -2.0), (-0.1, 2.0), (0.4 * 5.0 / 12.0, -1.0)] {
            let position = 0.1 + 0.4 * index as T + past;
            assert_near(knob.update(position, 0.0, STEP).unwrap(), force, tolerance(1e-3, 1e-9));
            assert_eq!(knob.detent(), Some(index));
        }
    }
    assert_near(knob.update(4.6, 0.0, STEP).unwrap(), 0.0, 1e-4);
    assert_eq!(knob.detent(), Some(10));
}

#[test]
fn friction_holds_without_drift_and_slides_at_its_force() {
    let mut knob = axis(Effects::new().friction(0.02, 2.0).damping(0.001));
    assert_eq!(knob.update(3.0, 0.0, STEP), Ok(0.0));
    for step in 0..10_000 {
        let wiggle = 0.004 + 0.005 * (step as T).sin();
        assert_near(knob.update(3.0 + wiggle, 0.0, STEP).unwrap(), -2.0 * wiggle, 1e-5);
    }
    assert_near(knob.update(3.5, 2.0, STEP).unwrap(), -0.022, 1e-6);
    assert_near(knob.update(3.49, 0.0, STEP).unwrap(), 0.0, 1e-5);
    assert_near(knob.update(3.0, 0.0, STEP).unwrap(), 0.02, 1e-6);
}

#[test]
fn inertia_resists_acceleration_at_any_period_and_across_dropped_turns() {
    for (micros, stiffness) in [(1000, 2.0), (200, 2.0), (5000, 20.0)] {
        let mut knob = axis(Effects::new().inertia(1e-3, stiffness, 0.08));
        let (mut force, mut dropped) = (0.0, 0.0);
        for step in 0..1_000_000 / micros {
            let t = (step * micros) as T * 1e-6;
            let position = 10.0 * t * t;
            if position - dropped > 1.0 {
                dropped += 1.0;
                knob.shift_positions(-1.0).unwrap();
            }
            force = knob.update(position - dropped, 20.0 * t, Time::from_micros(micros)).unwrap();
        }
        assert_near(force, -0.02, 1e-4);
    }
}

#[test]
fn flywheel_slips_at_the_cap_and_gives_back_its_momentum() {
    let mut knob = axis(Effects::new().inertia(1e-3, 2.0, 0.08).max_force(0.05));
    assert_eq!(knob.update(0.0, 10.0, STEP), Ok(0.0));
    let forces = Vec::from_iter((0..600).map(|_| knob.update(0.0, 0.0, STEP).unwrap()));
    assert!(forces[..150].iter().all(|&force| force == 0.05));
    assert_near(forces.iter().sum::<T>() * H, 1e-3 * 10.0, 1e-6);
}

#[test]
fn flicked_knob_with_the_stated_damping_loses_energy_and_settles_in_a_detent() {
    let effects = Effects::new().walls(-1.0, 1.0, 0.2, 1e-4).detents(0.0, 0.25, 0.004);
    let mut knob = axis(effects.friction(2e-4, 0.05).inertia(2e-5, 0.05, 1e-4));
    let stiffness = 0.2 + 2.0 * PI * 0.004 / 0.25 + 0.05 + 0.05;
    let (inertia, damping) = (3e-5, 2.0 * stiffness * H + 2e-4);
    let (mut position, mut speed, mut last, mut held): (T, T, T, T) = (0.0, 60.0, -0.06, 0.0);
    let mut furthest: T = 0.0;
    for _ in 0..2000 {
        let next = knob.update(position, (position - last) / H, STEP).unwrap();
        last = position;
        for _ in 0..10 {
            speed += (held - damping * speed) * 1e-4 / inertia;
            position += speed * 1e-4;
        }
        (held, furthest) = (next, furthest.max(position));
        assert!(speed.abs() <= 60.0);
    }
    assert!(furthest > 1.0);
    assert_near(speed, 0.0, 5e-3);
    assert_near(position, 0.25 * knob.detent().unwrap() as T, 3e-3);
}

#[test]
fn refused_input_changes_nothing_and_state_restores() {
    let none = Effects::new();
    for (bad, name) in [
        (none.walls(1.0, 0.0, 1.0, 0.0), "walls"),
        (none.detents(0.0, 0.0, 1.0), "detents spacing"),
        (none.friction(1.0, 0.0), "friction stiffness"),
        (none.inertia(-1.0, 1.0, 0.0), "inertia"),
        (none.max_force(T::NAN), "max_force"),
    ] {
        assert_eq!(refused(HapticAxis::new(&bad)), name);
    }
    let effects = none.friction(0.1, 1.0).inertia(1e-3, 2.0, 0.1).damping(10.0);
    let mut knob = axis(effects);
    knob.update(0.0, 1.0, STEP).unwrap();
    knob.update(0.01, 2.0, STEP).unwrap();
    let (mut integers, mut reals) = ([0; 8], [0.0; 4]);
    let mut buffer = StateBuffer::new(&mut integers, &mut reals);
    buffer.save(&knob).unwrap();
    assert_eq!(refused(knob.update(T::NAN, 0.0, STEP)), "position");
    assert!(knob.update(0.0, T::MAX, STEP).is_err());
    assert!(knob.set_effects(&none.damping(-1.0)).is_err());
    let mut copy = axis(effects);
    buffer.reader().restore(&mut copy).unwrap();
    assert_eq!(copy, knob);
}
