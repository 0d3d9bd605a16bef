//! When a step halves itself and when it doubles again, against the rules in `docs/step.md`.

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
