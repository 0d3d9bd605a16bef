//! When a step halves itself and when it doubles again, against the rules in `docs/step.md`.

use super::props::*;
use super::rig::*;

const MASS: T = 0.5;
/// The diagonal of the body that [`slider`] carries, which is that joint's size.
const SIZE: T = 0.3;

fn slider(gravity: V, speed: T) -> (Rig, BodyHandle, JointHandle) {
    let mut rig = Rig::under(gravity);
    let body = rig.add(lump(MASS, MASS * SIZE * SIZE / 18.0).velocity(V::x() * speed));
    let joint = rig.join(JointDef::slider(GROUND, body, O, V::x()));
    (rig, body, joint)
}

#[track_caller]
fn halvings(rig: &mut Rig, step: Time, tolerance: T) -> u32 {
    rig.set_step_tolerance(tolerance);
    rig.step(step).unwrap().rejected_substeps
}

/// Checks that the next step of what `build` gives is halved just if the tolerance is below `error`.
#[track_caller]
fn assert_error(error: T, build: &dyn Fn() -> Rig) {
    assert_eq!(halvings(&mut build(), STEP, 1.05 * error), 0, "{error:e}");
    assert_eq!(halvings(&mut build(), STEP, 0.95 * error), 1, "{error:e}");
}

/// Gives a joint a motor whose target is `stretch` behind it in the middle of the next step.
fn pluck(rig: &mut Rig, joint: JointHandle, stretch: T, [k, d, cap]: [T; 3]) {
    let (position, speed) = (rig.j(joint).position(), rig.j(joint).velocity());
    let motor = Motor::position(position + speed * H / 2.0 - stretch, k, d, cap);
    rig.j_mut(joint).set_motor(motor.with_velocity(speed)).unwrap();
}

fn plucked(stretch: T, gains: [T; 3]) -> Rig {
    let (mut rig, _, joint) = slider(O, 0.01);
    rig.run(2);
    pluck(&mut rig, joint, stretch, gains);
    rig
}

#[test]
fn substeps_share_a_step_to_the_nanosecond() {
    for nanos in [1_000_005, 10_000_000_006] {
        let (mut rig, mut ends) = (Rig::new(), vec![0]);
        rig.set_settings(Settings::new().substeps(7)).unwrap();
        rig.step_calling(Time::from_nanos(nanos), &mut |forces| {
            assert_eq!(ends.last(), Some(&forces.start().as_nanos()));
            ends.push(forces.end().as_nanos());
        });
        assert_eq!(ends, Vec::from_iter((0..=7).map(|k| nanos * k / 7)));
    }
}

#[test]
fn first_step_counts_all_of_its_acceleration_and_halves_to_1024_or_the_cap() {
    let (falling, error) = (|| slider(V::x() * G, 0.0).0, H * H * G / SIZE);
    assert_error(error, &falling);
    assert_eq!(halvings(&mut falling(), STEP, error / 50.0), 3);
    for (least, cap, count) in [(1, 6, 2), (1, 8, 3), (1, 32_768, 10), (3, 32_768, 8)] {
        let (mut rig, strict) = (falling(), Settings::new().step_tolerance(error * 1e-9));
        rig.set_settings(strict.substeps(least).max_substeps(cap)).unwrap();
        assert_eq!(rig.step(STEP).unwrap().rejected_substeps, count);
    }
}

#[test]
fn step_over_four_times_the_last_counts_as_a_first_one() {
    for (micros, count) in [(1000, 0), (260, 0), (240, 1)] {
        let mut rig = slider(V::x() * G, 0.0).0;
        rig.run_at(Time::from_micros(micros), 2);
        assert_eq!(halvings(&mut rig, STEP, 0.5 * H * H * G / SIZE), count, "{micros}");
    }
}

#[test]
fn change_in_acceleration_counts_over_the_time_between_two_middles() {
    // A bead passes a soft spring's anchor at 2 m/s and 0.5 m, under a tension of 10 N.
    let jerk = 10.0 / MASS * 2.0 / 0.5;
    for micros in [1000, 400, 3000] {
        assert_error(H * H * H * jerk / SIZE, &|| {
            let (mut rig, body, _) = slider(V::x() * G, 2.0);
            let spring = SpringDef::new(GROUND, V::y() * 0.5, body, O, 25.0).rest_length(0.1);
            rig.add_spring(&spring).unwrap();
            // Beside this flywheel's energy, that of the spring's swing is no error.
            let flywheel = rig.add(lump(1.0, 100.0).angular_velocity(V::z() * 10.0));
            rig.join(JointDef::hinge(GROUND, flywheel, O, V::z()));
            rig.run_at(Time::from_micros(micros), 2);
            rig
        });
    }
}

#[test]
fn jump_in_an_input_halves_nothing_whatever_else_acts() {
    let mut rig = Rig::new();
    let (links, hinges) = rig.arm(&[O, V::x() * 0.4], 2.0, V::y());
    let spring = SpringDef::new(GROUND, v(0.4, 0.0, 1.0), links[0], V::x() * 0.1, 10.0);
    rig.add_spring(&spring.rest_length(0.5)).unwrap();
    rig.j_mut(hinges[0]).set_damping(30.0).unwrap();
    for (torque, tolerance) in [(3.0, 1e-3), (3.0, 1e-3), (50.0, 1e-7)] {
        rig.j_mut(hinges[0]).set_force(torque).unwrap();
        rig.b_mut(links[0]).apply_force(V::z() * -4.0).unwrap();
        assert_eq!(halvings(&mut rig, STEP, tolerance), 0);
    }
}

#[test]
fn hinge_turns_half_a_radian_at_most_at_its_first_rate_and_at_its_last() {
    for (start, end, count) in
        [(480.0, 480.0, 0), (480.0, 520.0, 1), (520.0, 480.0, 1), (40.0, 480.0, 0)]
    {
        let mut rig = Rig::weightless();
        let rotor = lump(1.0, 0.75).position(V::x() * 0.5).velocity(V::y() * 0.5 * start);
        let rotor = rig.add(rotor.angular_velocity(V::z() * start));
        let shaft = rig.join(JointDef::hinge(GROUND, rotor, O, V::z()));
        rig.j_mut(shaft).set_force((end - start) / H).unwrap();
        assert_eq!(halvings(&mut rig, STEP, T::INFINITY), count, "{start} to {end}");
    }
}

#[test]
fn ringing_counts_as_the_square_of_its_phase_times_the_change_in_rate() {
    for (k, d) in [(2e6, 0.0), (2e6, 500.0), (5e5, 1e3)] {
        let mass = MASS + H * d * implicitness(d, MASS) + H * H * k / 4.0;
        let change = H * k * 1e-4 / mass;
        // A motor that needs no row is part of the mass matrix.
        let square = H * H * k / if H * k <= d { mass } else { MASS + H * d };
        for stretch in [1e-4, -1e-4] {
            assert_error(square * H * change / SIZE, &|| plucked(stretch, [k, d, 1e6]));
        }
    }
}

#[test]
fn ringing_is_followed_with_64_substeps_at_most_and_only_if_those_could() {
    for (phase, stretch, cap, count) in [
        (2.0, 1e-3, 1e9, 6),
        (60.0, 1e-3, 1e9, 6),
        (70.0, 1e-3, 1e9, 0),
        (2.0, 1e-3, 1.0, 0),
        (2.0, -1e-3, 1.0, 0),
    ] {
        let mut rig = plucked(stretch, [MASS * phase * phase / (H * H), 0.0, cap]);
        assert_eq!(halvings(&mut rig, STEP, 1e-10), count, "{phase}, {cap}");
    }
    let mut rig = plucked(1e-3, [2e6, 0.0, 1e9]);
    rig.set_settings(Settings::new().step_tolerance(1e-10).substeps(3)).unwrap();
    assert_eq!(rig.step(STEP).unwrap().substeps, 48);
}

/// The substeps that a slider takes to get back to one in a step, after a ringing that lasts one step.
fn substeps_after_ringing(rig: &mut Rig, joint: JointHandle, stretch: T) -> u32 {
    pluck(rig, joint, stretch, [2e6, 0.0, 1e6]);
    assert!(rig.step(STEP).unwrap().rejected_substeps > 0);
    rig.j_mut(joint).set_motor(None).unwrap();
    let body = rig.j(joint).bodies()[1];
    rig.b_mut(body).set_velocity(Twist::ZERO).unwrap();
    (0..1000).map(|_| rig.step(STEP).unwrap().substeps).take_while(|count| *count > 1).sum()
}

#[test]
fn halving_that_comes_back_within_50_steps_makes_the_next_doubling_wait_four_times_as_long() {
    let (mut rig, _, joint) = slider(O, 0.0);
    rig.run(2);
    let mut wait = |rest, stretch| {
        rig.run(rest);
        substeps_after_ringing(&mut rig, joint, stretch)
    };
    let mut waits = [0, 0, 40, 60].map(|rest| wait(rest, 4.2e-5)).to_vec();
    // Two halvings lead to two doublings in a row, of which the second halves the wait.
    wait(0, 1e-3);
    waits.push(wait(0, 4.2e-5));
    for (wait, times) in waits.iter().zip([1, 4, 16, 1, 8]) {
        // The first substeps after the ringing may not be calm yet.
        assert!(wait.abs_diff(waits[2] / 16 * times) <= 2 && waits[0] > 2, "{waits:?}");
    }
}

#[test]
fn substep_doubles_after_4_calm_ones_or_16_while_a_spring_rings() {
    for (stiffness, calm) in [(None, 4), (Some(1.0), 16)] {
        let (mut rig, _, joint) = slider(V::x() * G, 0.0);
        stiffness.into_iter().for_each(|k| pluck(&mut rig, joint, 0.0, [k, 0.0, 1e6]));
        rig.set_step_tolerance(0.95 * H * H * G / SIZE);
        let counts = (0..20).map(|_| rig.step(STEP).unwrap().substeps);
        // The first substep is not calm, and the last of the run is not at the end of a step.
        assert_eq!(counts.take_while(|count| *count == 2).sum::<u32>(), calm + 2);
    }
}

/// A bent arm whose shoulder a torque of 1 N·m speeds up from rest, so many `steps` on.
fn thrown_arm(steps: usize) -> (Rig, JointHandle) {
    let mut rig = Rig::weightless();
    let shoulder = rig.arm(&[O, V::x(), v(1.5, 0.0, 1.0)], 0.1, V::y()).1[0];
    rig.j_mut(shoulder).set_force(1.0).unwrap();
    rig.run(steps);
    (rig, shoulder)
}

#[test]
fn gain_in_energy_halves_the_next_substep_unless_the_accelerations_hardly_change() {
    for (steps, counts) in [(100, [0, 1]), (7, [0, 0])] {
        let (mut rig, shoulder) = thrown_arm(steps + 1);
        let excess = |rig: &Rig| rig.kinetic_energy() - rig.j(shoulder).position();
        let before = excess(&rig);
        rig.run(1);
        let error = 10.0 * (excess(&rig) - before) / rig.kinetic_energy();
        let found = [1.05, 0.95].map(|share| {
            let mut rig = thrown_arm(steps).0;
            // One step finds the energy, and the next its gain.
            rig.set_step_tolerance(share * error);
            rig.run(2);
            rig.step(STEP).unwrap().rejected_substeps
        });
        assert_eq!(found, counts, "{steps}");
    }
}

/// A slider-crank at rest, with a blow on its crank in the next step. Its rod is a distance joint, so the trees'
/// masses are constant, and only the loop can do work beside that blow.
fn struck_crank() -> (Rig, [JointHandle; 2]) {
    let (mut rig, piston, bore) = slider(O, 0.0);
    let (shaft, pin) = (v(-0.3, 0.0, 0.0), v(-0.24, 0.08, 0.0));
    let crank = rig.add(lump(1.0, 0.01).position(shaft));
    let bearing = rig.join(JointDef::hinge(GROUND, crank, shaft, V::z()));
    rig.join(JointDef::distance(crank, piston, pin, O));
    rig.run(2);
    rig.j_mut(bearing).set_force(BLOW).unwrap();
    (rig, [bearing, bore])
}

/// N·m.
const BLOW: T = 500.0;

/// The work that its loop does in that step, over the kinetic energy at the mean velocity.
fn loops_work() -> T {
    let (mut rig, [bearing, _]) = struck_crank();
    assert_eq!(halvings(&mut rig, STEP, T::INFINITY), 0);
    let work = rig.kinetic_energy() - BLOW * rig.j(bearing).velocity() * H / 2.0;
    work / (rig.kinetic_energy() / 4.0)
}

#[test]
fn work_of_a_loop_counts_as_a_share_of_the_kinetic_energy() {
    assert_error(loops_work(), &|| struck_crank().0);
}

#[test]
fn loop_that_does_work_in_the_shortest_substep_is_held_at_its_middle_pose() {
    for (share, is_jammed) in [(1.05, false), (0.95, true)] {
        let (mut rig, [bearing, bore]) = struck_crank();
        let settings = Settings::new().step_tolerance(share * loops_work());
        rig.set_settings(settings.max_substeps(1)).unwrap();
        rig.run(1);
        // From rest, the middle pose is the first. There the pin and the piston move alike along the rod.
        let pin = v(-0.08, 0.06, 0.0) * rig.j(bearing).velocity();
        let stretching = (V::x() * rig.j(bore).velocity() - pin).dot(&v(0.24, -0.08, 0.0));
        assert_eq!(stretching.abs() < 1e-6, is_jammed, "{stretching:e}");
    }
}

#[test]
fn ringing_of_a_pad_counts_against_the_radius_of_what_rests_on_it() {
    let (k, depth, radius) = (1e5, 1e-3, 0.05);
    let change = H * k * depth / (MASS + H * H * k / 4.0);
    assert_error(H * H * k / MASS * H * change / radius, &|| {
        let mut stage = Stage::floor(rough(0.0).compliance(k, 0.0));
        stage.set_gravity(O).unwrap();
        stage.material = rough(0.0);
        stage.put(Shape::sphere(radius), MASS, V::z() * (radius - depth));
        stage.rig
    });
}
