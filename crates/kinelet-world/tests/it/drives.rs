//! Limits, motors, the direct force, damping and dry friction.

use super::rig::*;
use super::rigging::*;

/// The mass on each test slider, and the moment on each test hinge.
const INERTIA: T = 0.5;

/// Runs `test` on an idle hinge and an idle slider, along three axes.
fn for_each_axis(test: impl Fn(&mut Rig, JointHandle)) {
    for_each_hinge(&test);
    for frame in frames() {
        println!("slider in {frame:?}");
        let mut rig = Rig::weightless();
        let body = rig.add(lump(INERTIA, 0.005).position([0.05, 0.1, 0.0]));
        let joint = rig.join(JointDef::slider(GROUND, body, O, frame * V::z()));
        test(&mut rig, joint);
    }
}

fn for_each_hinge(test: impl Fn(&mut Rig, JointHandle)) {
    for frame in frames() {
        println!("hinge in {frame:?}");
        let mut rig = Rig::weightless();
        let body = rig.add(lump(10.0, INERTIA - 0.4).position(frame * v(0.2, 0.0, 0.1)));
        let joint = rig.join(JointDef::hinge(GROUND, body, O, frame * V::z()));
        test(&mut rig, joint);
    }
}

#[test]
fn hinge_passes_half_a_turn_and_stops_at_its_limit() {
    for (degrees, micros) in [(270.0, 1000), (-270.0, 1000), (180.0, 4000), (800.0, 2000)] {
        for_each_hinge(|rig, joint| {
            let stop = T::to_radians(degrees);
            rig.j_mut(joint).set_limits(stop.min(0.0), stop.max(0.0)).unwrap();
            rig.j_mut(joint).set_motor(Motor::velocity(2.0 * stop, 50.0)).unwrap();
            for _ in 0..1_000_000 / micros {
                rig.run_at(Time::from_micros(micros), 1);
                assert!(rig.j(joint).position().abs() < stop.abs() + 1e-4);
            }
            assert_near(rig.j(joint).position(), stop, 1e-5);
            assert_near(rig.j(joint).limit_force(), -50.0 * stop.signum(), 0.2);
            assert_near(rig.j(joint).reaction().torque.norm(), 50.0, 0.2);
        });
    }
}

#[test]
fn limit_stops_without_a_bounce_and_lets_go() {
    for_each_axis(|rig, joint| {
        rig.j_mut(joint).set_limits(-T::INFINITY, 0.1).unwrap();
        rig.j_mut(joint).set_force(5.0).unwrap();
        rig.run(100);
        rig.j_mut(joint).set_force(0.0).unwrap();
        rig.run(200);
        assert_near(rig.j(joint).position(), 0.1, 1e-4);
        rig.j_mut(joint).set_force(-1.0).unwrap();
        rig.run(100);
        assert_near(rig.j(joint).velocity(), -0.1 / INERTIA, 1e-3);
        assert_eq!(rig.j(joint).limit_force(), 0.0);
    });
}

#[test]
fn joint_past_a_new_limit_returns_and_gains_no_speed() {
    for_each_axis(|rig, joint| {
        rig.j_mut(joint).set_limits(0.02, 1.0).unwrap();
        rig.run(1000);
        assert_near(rig.j(joint).position(), 0.02, 2e-4);
        assert_near(rig.j(joint).velocity(), 0.0, 2e-4);
        rig.j_mut(joint).remove_limits().unwrap();
        rig.j_mut(joint).set_force(-1.0).unwrap();
        rig.run(500);
        assert!(rig.j(joint).position() < -0.2);
    });
}

#[test]
fn equal_limits_lock_the_joint() {
    for_each_axis(|rig, joint| {
        rig.j_mut(joint).set_limits(0.0, 0.0).unwrap();
        for force in [3.0, -7.0] {
            rig.j_mut(joint).set_force(force).unwrap();
            rig.run(100);
            assert_near(rig.j(joint).position(), 0.0, 1e-6);
            assert_near(rig.j(joint).limit_force(), -force, 0.05);
        }
    });
}

#[test]
fn position_motor_settles_at_any_angle() {
    for (degrees, micros) in [(135.0, 1000), (400.0, 1000), (-400.0, 4000), (180.0, 2000)] {
        for_each_hinge(|rig, joint| {
            let target = T::to_radians(degrees);
            rig.j_mut(joint).set_motor(Motor::position(target, 200.0, 20.0, 500.0)).unwrap();
            rig.run_at(Time::from_micros(micros), 1_200_000 / micros as usize);
            assert_near(rig.j(joint).position(), target, 1e-5);
        });
    }
}

#[test]
fn position_motor_is_a_spring_and_damper_at_any_gains() {
    for_each_axis(|rig, joint| {
        // Critically damped at 10 rad/s.
        rig.j_mut(joint).set_motor(Motor::position(1.0, 50.0, 10.0, T::INFINITY)).unwrap();
        rig.run(200);
        assert_near(rig.j(joint).position(), 1.0 - 3.0 * T::exp(-2.0), 3e-3);
        rig.j_mut(joint).set_force(5.0).unwrap();
        rig.run(1500);
        assert_near(rig.j(joint).position(), 1.1, 1e-4);
        rig.j_mut(joint).set_motor(Motor::position(1.101, 1e12, 0.0, T::INFINITY)).unwrap();
        rig.run(20);
        assert_near(rig.j(joint).position(), 1.101, 1e-6);
    });
}

#[test]
fn position_motor_needs_no_solve_within_its_cap_and_never_passes_it() {
    for_each_axis(|rig, joint| {
        rig.j_mut(joint).set_motor(Motor::position(0.0, 1e6, 1e4, 2.0)).unwrap();
        rig.j_mut(joint).set_force(1.0).unwrap();
        assert!((0..200).all(|_| rig.step(STEP).unwrap().iterations == 0));
        assert_near(rig.j(joint).motor_force(), -1.0, 1e-3);
        // Nothing in the last step foretells this load.
        rig.j_mut(joint).set_force(52.0).unwrap();
        rig.run(1);
        assert_near(rig.j(joint).motor_force(), -2.0, 1e-4);
        assert_near(rig.j(joint).velocity(), 50.0 / INERTIA * H, 1e-4);
    });
}

#[test]
fn motors_accelerate_at_their_cap() {
    for sign in [1.0, -1.0] {
        for motor in [Motor::velocity(sign, 2.0), Motor::position(sign, 1e4, 1e4, 2.0)] {
            for_each_axis(|rig, joint| {
                rig.j_mut(joint).set_motor(motor).unwrap();
                rig.run(100);
                assert_near(rig.j(joint).velocity(), sign * 0.2 / INERTIA, 1e-4);
                assert_near(rig.j(joint).motor_force(), sign * 2.0, 1e-5);
            });
        }
    }
}

#[test]
fn velocity_motor_holds_its_speed_until_the_load_passes_its_cap() {
    for_each_axis(|rig, joint| {
        rig.j_mut(joint).set_motor(Motor::velocity(0.5, 4.0)).unwrap();
        rig.j_mut(joint).set_force(-3.0).unwrap();
        rig.run(400);
        assert_near(rig.j(joint).velocity(), 0.5, 1e-5);
        assert_near(rig.j(joint).motor_force(), 3.0, 0.05);
        rig.j_mut(joint).set_force(-5.0).unwrap();
        rig.run(100);
        assert_near(rig.j(joint).velocity(), 0.3, 1e-4);
        rig.j_mut(joint).set_motor(None).unwrap();
        assert_eq!(rig.j(joint).motor_force(), 0.0);
        rig.run(100);
        assert_near(rig.j(joint).velocity(), -0.7, 1e-3);
    });
}

#[test]
fn direct_force_acts_on_both_bodies() {
    let mut rig = Rig::weightless();
    let (frame, wheel) = (rig.add(lump(1.0, 0.4)), rig.add(lump(1.0, 0.1)));
    let hinge = rig.join(JointDef::hinge(frame, wheel, O, V::x()));
    rig.j_mut(hinge).set_force(0.2).unwrap();
    rig.run(1000);
    assert_at(rig.b(frame).velocity().angular, V::x() * -0.5, 1e-4);
    assert_at(rig.b(wheel).velocity().angular, V::x() * 2.0, 1e-4);
}

#[test]
fn damping_gives_an_exponential_approach_at_any_strength() {
    for damping in [2.0, 1e5] {
        for_each_axis(|rig, joint| {
            rig.j_mut(joint).set_damping(damping).unwrap();
            rig.j_mut(joint).set_force(damping).unwrap();
            rig.run(250);
            assert_near(rig.j(joint).velocity(), 1.0 - T::exp(-0.25 * damping / INERTIA), 2e-3);
        });
    }
}

#[test]
fn dry_friction_holds_below_its_level_and_subtracts_above_it() {
    for sign in [1.0, -1.0] {
        for_each_axis(|rig, joint| {
            rig.j_mut(joint).set_friction(2.0).unwrap();
            rig.j_mut(joint).set_force(1.9 * sign).unwrap();
            rig.run(2000);
            assert!(rig.j(joint).is_stuck());
            assert_near(rig.j(joint).position(), 0.0, tolerance(1e-6, 1e-9));
            assert_near(rig.mean(20, |rig| rig.j(joint).friction_force()), -1.9 * sign, 5e-3);
            rig.j_mut(joint).set_force(3.0 * sign).unwrap();
            rig.run(500);
            assert!(!rig.j(joint).is_stuck());
            assert_near(rig.j(joint).velocity(), sign, 1e-3);
            // A quarter up to speed, and an eighth to stop.
            rig.j_mut(joint).set_force(0.0).unwrap();
            rig.run(500);
            assert!(rig.j(joint).is_stuck());
            assert_near(rig.j(joint).position(), 0.375 * sign, 1e-3);
        });
    }
}

/// A level arm of `count` links of 1 kg and 0.1 m, with the gravity torque on each joint.
fn level_arm(count: usize, frame: Rotation) -> (Rig, Vec<(JointHandle, T)>) {
    let mut rig = Rig::under(frame * V::z() * -G);
    let points: Vec<V> = (0..=count).map(|k| frame * V::x() * 0.1 * k as T).collect();
    let joints = rig.arm(&points, 1.0, frame * V::y()).1;
    let torques = (1..=count).rev().map(|beyond| G * 0.05 * (beyond * beyond) as T);
    (rig, joints.into_iter().zip(torques).collect())
}

#[test]
fn friction_holds_a_long_arm_with_parallel_axes() {
    for (count, frame) in [(6, 0), (6, 2), (10, 0), (10, 2)] {
        let (mut rig, joints) = level_arm(count, frames()[frame]);
        for &(joint, torque) in &joints {
            rig.j_mut(joint).set_friction(1.2 * torque).unwrap();
        }
        rig.run(1000);
        for &(joint, torque) in &joints {
            assert_near(rig.j(joint).position(), 0.0, tolerance(5e-6, 1e-8));
            assert_near(rig.j(joint).friction_force() / torque, -1.0, tolerance(0.1, 1e-5));
            assert!(rig.j(joint).is_stuck());
        }
    }
}

#[test]
fn only_the_weak_joint_of_an_arm_slips() {
    let (mut rig, joints) = level_arm(6, frames()[2]);
    for (k, &(joint, torque)) in joints.iter().enumerate() {
        rig.j_mut(joint).set_friction(torque * if k == 3 { 0.5 } else { 2.0 }).unwrap();
    }
    rig.run(20);
    // The last three links turn as one rod.
    let acceleration = 0.5 * joints[3].1 / (0.09 + 3.0 * 0.0004 / 12.0);
    for (k, &(joint, _)) in joints.iter().enumerate() {
        assert_near(rig.j(joint).velocity(), if k == 3 { acceleration * 0.02 } else { 0.0 }, 1e-3);
    }
}

#[test]
fn velocity_motors_hold_a_long_arm() {
    let (mut rig, joints) = level_arm(10, frames()[2]);
    for &(joint, _) in &joints {
        rig.j_mut(joint).set_motor(Motor::velocity(0.0, 100.0)).unwrap();
    }
    rig.run(500);
    for &(joint, torque) in &joints {
        assert_near(rig.j(joint).position(), 0.0, tolerance(1e-4, 1e-9));
        assert_near(rig.j(joint).motor_force() / torque, -1.0, tolerance(0.1, 1e-5));
    }
}

#[test]
fn motor_friction_and_limit_share_one_joint() {
    for_each_axis(|rig, joint| {
        rig.j_mut(joint).set_limits(-0.1, 0.2).unwrap();
        rig.j_mut(joint).set_friction(1.0).unwrap();
        rig.j_mut(joint).set_motor(Motor::velocity(0.5, 0.9)).unwrap();
        rig.run(200);
        assert_near(rig.j(joint).position(), 0.0, 1e-6);
        for (speed, stop) in [(0.5, 0.2), (-0.5, -0.1)] {
            rig.j_mut(joint).set_motor(Motor::velocity(speed, 3.0)).unwrap();
            rig.run(100);
            assert_near(rig.j(joint).velocity(), 0.8 * speed, 1e-3);
            rig.run(100);
            assert_near(rig.j(joint).velocity(), speed, 1e-4);
            assert_near(rig.j(joint).motor_force(), 2.0 * speed, 0.05);
            rig.run(600);
            let joint = rig.j(joint);
            assert_near(joint.position(), stop, 1e-5);
            assert_near(joint.motor_force(), 6.0 * speed, 1e-4);
            assert_near(joint.limit_force() + joint.friction_force(), -6.0 * speed, 0.05);
        }
    });
}

#[test]
fn new_zero_moves_no_body_and_takes_the_limits_with_it() {
    for_each_axis(|rig, joint| {
        let body = rig.j(joint).bodies()[1];
        rig.j_mut(joint).set_limits(-1.0, 0.3).unwrap();
        rig.j_mut(joint).set_zero(0.25).unwrap();
        rig.run(10);
        assert_near(rig.j(joint).position(), 0.25, 1e-6);
        assert!(rig.b(body).kinetic_energy() < 1e-8);
        rig.j_mut(joint).set_force(1.0).unwrap();
        rig.run(240);
        assert_near(rig.j(joint).position(), 0.3, 1e-5);
    });
}

#[test]
fn motor_and_limit_are_as_precise_after_a_million_turns() {
    for turns in [1_000_000, -5_000_000_000] {
        for_each_hinge(|rig, joint| {
            let at = |angle: T| JointCoordinate::from_turns(turns, angle);
            rig.j_mut(joint).set_zero(at(3.0)).unwrap();
            rig.j_mut(joint).set_limits(at(0.0), at(3.5)).unwrap();
            for (target, expected) in [(3.3, 3.3), (4.0, 3.5)] {
                rig.j_mut(joint).set_motor(Motor::position(at(target), 800.0, 40.0, 1e3)).unwrap();
                rig.run(500);
                assert_near(rig.j(joint).coordinate().since(&at(expected)), 0.0, 1e-5);
            }
        });
    }
}

#[test]
fn motor_force_is_the_mean_over_the_substeps() {
    for substeps in [1, 2, 5] {
        let joint = LinkJointDef::continuous("j", [0.0, 0.0, 1.0]);
        let inertia = Inertia::new(1.0, O, [1.0, 1.0, 1.0, 0.0, 0.0, 0.0]);
        let model = model(&[Link::new("wheel", joint).inertia(inertia)]);
        let mut rig = Rig::with(ROOMY.robot(&model));
        rig.set_settings(Settings::new().substeps(substeps)).unwrap();
        let robot = rig.add_robot(&RobotDef::new(model)).unwrap();
        let wheel = rig.add(lump(1.0, 1.0));
        let hinge = rig.join(JointDef::hinge(GROUND, wheel, O, V::z()));
        // A unit moment, sped up at 10 rad/s².
        for step in 1..5 {
            let motor = Motor::velocity(10.0 * H * step as T, 1e3);
            rig.j_mut(hinge).set_motor(motor).unwrap();
            rig.robot_mut(robot).unwrap().set_motor(0, motor).unwrap();
            rig.run(1);
            // A solve may leave its tolerance of the speed, which is `step` times the change in it.
            let bound = 10.0 * step as T * tolerance(1e-4, 1e-6);
            assert_near(rig.j(hinge).motor_force(), 10.0, bound);
            assert_near(rig.robot(robot).unwrap().torques().sum(), 10.0, bound);
        }
    }
}

/// A slider that moves at `speed`, in a world that halves no step.
fn coasting(speed: T) -> (Rig, JointHandle) {
    let mut rig = Rig::weightless();
    rig.set_step_tolerance(T::INFINITY);
    let body = rig.add(lump(INERTIA, 0.005).velocity(V::x() * speed));
    let joint = rig.join(JointDef::slider(GROUND, body, O, V::x()));
    (rig, joint)
}

#[test]
fn one_step_of_a_position_motor_follows_newmarks_rule() {
    // Two that need no row, then `ω h` of 2, 2.8, 4 and 8 with no damper, and one that a damper slows to 4.
    for (k, d) in
        [(1e5, 200.0), (2e6, 3e3), (2e6, 0.0), (4e6, 0.0), (8e6, 0.0), (3.2e7, 0.0), (2.4e7, 1e3)]
    {
        let (start, target, target_rate): (T, T, T) = (0.2, 3e-4, -0.1);
        let (mut rig, joint) = coasting(start);
        let motor = Motor::position(target, k, d, 1e6).with_velocity(target_rate);
        rig.j_mut(joint).set_motor(motor).unwrap();
        rig.run(1);
        let s = (H * (k / (INERTIA + H * d)).sqrt() / PI - 1.0).clamp(0.0, 1.0);
        let [after, before] = [1.0 + s, 1.0 - s].map(|it| it * it / 4.0);
        let (theta, end) = (implicitness(d, INERTIA), rig.j(joint).velocity());
        let force = -k * (H * start / 2.0 - target + H * (after * end - before * start))
            - d * (start + theta * (end - start) - target_rate);
        let within = tolerance(0.1, 1e-4);
        assert_near(INERTIA * (end - start) / H, force, within);
        assert_near(rig.j(joint).motor_force(), force, within);
    }
}

#[test]
fn limit_lets_a_step_close_its_gap_and_no_more() {
    for gaps in [[6e-4, 2e-4], [6e-4, 7e-4], [6e-4, 8e-3], [1.0, 7e-4], [1.0, 1.2e-3], [1.0, 8e-3]]
    {
        for (start, kick) in
            [(1.0, 0.0), (-1.0, 30.0), (0.0, 30.0), (1.0, 30.0), (1.0, 14.5), (1.0, 13.5)]
        {
            for sign in [1.0, -1.0] {
                let (mut rig, joint) = coasting(sign * start);
                let [low, high]: [T; 2] =
                    if sign > 0.0 { [-gaps[0], gaps[1]] } else { [-gaps[1], gaps[0]] };
                rig.j_mut(joint).set_limits(low, high).unwrap();
                rig.j_mut(joint).set_force(sign * kick * INERTIA / H).unwrap();
                rig.run(1);
                let middle = sign * start * H / 2.0;
                let [least, most] = [low, high].map(|limit| 2.0 * (limit - middle) / H);
                let end = (sign * (start + kick)).clamp(least.min(0.0), most.max(0.0));
                assert_near(rig.j(joint).velocity(), end, 1e-3);
                assert_near(
                    rig.j(joint).position(),
                    (middle + end * H / 2.0).clamp(low, high),
                    1e-6,
                );
            }
        }
    }
}

#[test]
fn passed_limit_is_undone_at_the_push_out_speed() {
    for (sign, [low, high]) in [(1.0, [0.01, 1.0]), (-1.0, [-1.0, -0.01])] {
        for speed in [0.0, -sign] {
            let (mut rig, joint) = coasting(speed);
            rig.j_mut(joint).set_limits(low as T, high as T).unwrap();
            rig.run(3);
            assert_near(rig.j(joint).position(), sign * 0.1 * 3.0 * H, 1e-6);
        }
    }
}

#[test]
fn loose_solver_tolerance_lets_no_held_joint_creep() {
    for load in [1.0, -1.9] {
        let mut rig = Rig::weightless();
        rig.set_settings(Settings::new().solver_tolerance(0.1)).unwrap();
        let body = rig.add(lump(1.0, 1e-3));
        let joint = rig.join(JointDef::hinge(GROUND, body, O, V::z()).friction(2.0));
        for step in 0..300 {
            rig.j_mut(joint).set_force(load * (1.0 + 1e-4 * step as T)).unwrap();
            rig.run(1);
            assert_near(rig.j(joint).position(), 0.0, 4e-6);
        }
    }
}

#[test]
fn friction_at_its_bound_is_stuck_only_if_it_hardly_slips() {
    // That is under 1e-4 of the speed that it can stop in a step.
    for (share, is_stuck) in [(0.5e-4, true), (2e-4, false)] {
        let (mut rig, joint) = coasting(share * 2.0 * H / INERTIA);
        rig.j_mut(joint).set_friction(2.0).unwrap();
        rig.j_mut(joint).set_force(2.0).unwrap();
        rig.run(2);
        assert_eq!(rig.j(joint).is_stuck(), is_stuck);
    }
}

#[test]
fn friction_holds_a_joint_where_a_limit_has_pushed_it() {
    let (mut rig, joint) = coasting(0.0);
    rig.j_mut(joint).set_friction(100.0).unwrap();
    rig.run(2);
    rig.j_mut(joint).set_limits(2e-4, 1.0).unwrap();
    rig.run(5);
    rig.j_mut(joint).remove_limits().unwrap();
    rig.run(5);
    assert_near(rig.j(joint).position(), 2e-4, 1e-6);
}
