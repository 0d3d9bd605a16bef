//! Closed loops, redundant rows and singular poses.

use super::rig::*;

/// Rods through `points` of the x-z plane, turned by `frame` and hinged to the ground at both ends.
fn linkage(points: &[[T; 2]], frame: Rotation) -> (Rig, Vec<BodyHandle>, Vec<JointHandle>) {
    let mut rig = Rig::under(frame * V::z() * -G);
    let points: Vec<V> = points.iter().map(|&[x, z]| frame * v(x, 0.0, z)).collect();
    let (links, mut joints) = rig.arm(&points, 0.25, frame * V::y());
    let (last, end) = (links[links.len() - 1], points[points.len() - 1]);
    joints.push(rig.join(JointDef::hinge(GROUND, last, end, frame * V::y())));
    (rig, links, joints)
}

const FOUR_BAR: [[T; 2]; 4] = [[0.0, 0.0], [0.1, 0.0], [0.3, 0.25], [0.4, 0.0]];

#[test]
fn four_bar_moves_and_is_loaded_alike_in_any_plane() {
    let (mut upright, _, joints) = linkage(&FOUR_BAR, frames()[0]);
    let frame = frames()[2];
    let mut tilted = linkage(&FOUR_BAR, frame).0;
    let mobility = tilted.mobility(&mut vec![0.0; tilted.mobility_scratch_len()]).unwrap();
    assert_eq!((mobility.degrees_of_freedom, mobility.rows, mobility.redundant_rows), (1, 20, 3));
    let energy = tilted.energy();
    for _ in 0..1500 {
        upright.run(1);
        tilted.run(1);
        assert!(tilted.widest_gap() < 1e-6);
        assert_near(tilted.energy(), energy, 0.01);
        for &joint in &joints {
            let (expected, got) = (upright.j(joint), tilted.j(joint));
            assert_near(got.position(), expected.position(), tolerance(5e-3, 1e-6));
            let force = frame * expected.reaction().force;
            // Statics fixes the force in the plane. The rest is a stress, which must stay small.
            let (off, load) = (got.reaction().force - force, 5.0 + force.norm());
            assert_at(off.cross(&(frame * V::y())), O, load * tolerance(0.1, 1e-4));
            assert_at(off, O, load * 0.1);
            assert_at(got.reaction().torque, O, load * 0.01);
        }
    }
}

#[test]
fn parallelogram_swings_as_a_pendulum() {
    for frame in frames() {
        let points = [[0.0, 0.0], [0.12, -0.16], [0.42, -0.16], [0.3, 0.0]];
        let (mut rig, _, joints) = linkage(&points, frame);
        // Two cranks, and a coupler that does not turn, as one body on the same hinge.
        let inertia = 2.0 * 0.25 * (0.04 / 3.0 + 0.0016 / 12.0) + 0.25 * 0.04;
        let center = frame * v(0.06, 0.0, -0.08);
        let bob = rig.add(lump(1.0, inertia - 0.01).position(center));
        let pendulum = rig.join(JointDef::hinge(GROUND, bob, O, frame * V::y()));
        for _ in 0..20 {
            rig.run(50);
            assert_near(rig.j(joints[0]).position(), rig.j(pendulum).position(), 1e-3);
        }
    }
}

#[test]
fn two_hinges_of_a_door_carry_its_weight_and_build_up_no_stress() {
    for frame in frames() {
        let mut rig = Rig::under(frame * V::z() * -G);
        let (center, up) = (frame * V::x() * 0.4, frame * V::z());
        let door = rig.add(lump(20.0, 4.0).position(center));
        let pivots = [up * 0.8, up * -0.8];
        let hinges = pivots.map(|at| rig.join(JointDef::hinge(GROUND, door, at, up)));
        rig.run(5000);
        let (mut force, mut torque) = (O, O);
        for (hinge, at) in hinges.into_iter().zip(pivots) {
            let reaction = rig.j(hinge).reaction();
            // Statics leaves the shares open.
            assert_near(reaction.force.dot(&up) / G, 10.0, 10.01);
            assert!(reaction.force.norm() < 20.01 * G && reaction.torque.norm() < 8.01 * G);
            force += reaction.force;
            torque += reaction.torque + (at - center).cross(&reaction.force);
        }
        assert_at(force, up * 20.0 * G, tolerance(4.0, 1e-3));
        assert_at(torque, O, tolerance(4.0, 1e-3));
    }
}

#[test]
fn five_bar_is_driven_through_full_extension_and_back() {
    // Each leg is 0.1 + 0.15 m, and the tip starts 0.2 m out from between the motors.
    let (reach, stretched) = (T::hypot(0.05, 0.2), T::acos(0.05 / 0.25));
    let start = T::atan2(0.2, 0.05) + T::acos((0.01 + reach * reach - 0.0225) / (0.2 * reach));
    let (x, z) = (0.1 * start.cos() - 0.05, 0.1 * start.sin());
    for (frame, micros) in frames().into_iter().zip([1000, 500, 1000]) {
        let points = [[-0.05, 0.0], [x, z], [0.0, 0.2], [-x, z], [0.05, 0.0]];
        let (mut rig, links, joints) = linkage(&points, frame);
        let tip = |rig: &Rig| frame.inverse() * rig.b(links[1]).point_position([0.075, 0.0, 0.0]);
        let mut furthest: T = 0.0;
        // The speed has no jumps, within whose steps the travel would depend on the substeps.
        let (fastest, steps) = (PI * (start - stretched + 0.4), 1_000_000 / micros);
        for step in 1..=steps {
            let speed = fastest * (2.0 * PI * step as T / steps as T).sin();
            rig.j_mut(joints[0]).set_motor(Motor::velocity(speed, 50.0)).unwrap();
            rig.j_mut(joints[4]).set_motor(Motor::velocity(-speed, 50.0)).unwrap();
            rig.run_at(Time::from_micros(micros), 1);
            assert!(rig.widest_gap() < 1e-6, "{:e} at {}", rig.widest_gap(), rig.time());
            furthest = furthest.max(tip(&rig).z);
        }
        assert_near(furthest, T::sqrt(0.06), 1e-5);
        assert_at(tip(&rig), v(0.0, 0.0, 0.2), 1e-4);
    }
}

#[test]
fn gear_that_repeats_a_parallelogram_does_not_fight_it() {
    for frame in frames() {
        let points = [[0.0, 0.0], [0.0, 0.1], [0.3, 0.1], [0.3, 0.0]];
        let (mut rig, _, joints) = linkage(&points, frame);
        rig.join(JointDef::gear(joints[0], joints[3], 1.0));
        rig.j_mut(joints[0]).set_motor(Motor::velocity(6.0, 50.0)).unwrap();
        for _ in 0..180 {
            rig.run(1);
            assert!(rig.widest_gap() < 1e-6, "{:e} at {}", rig.widest_gap(), rig.time());
        }
        assert_near(rig.j(joints[3]).position(), 1.08, 0.01);
    }
}

/// The widest gap of a parallelogram that is driven round for a second, at several speeds and in
/// several planes. Its cranks must stay parallel.
fn drive_through_flat_pose(geared: bool) -> T {
    let mut widest: T = 0.0;
    for (frame, speed) in
        frames().into_iter().flat_map(|it| [(it, 1.7), (it, 6.0), (it, 11.3), (it, 25.0)])
    {
        let points = [[0.0, 0.0], [0.0, 0.1], [0.3, 0.1], [0.3, 0.0]];
        let (mut rig, _, joints) = linkage(&points, frame);
        if geared {
            rig.join(JointDef::gear(joints[0], joints[3], 1.0));
        }
        rig.j_mut(joints[0]).set_motor(Motor::velocity(speed, 50.0)).unwrap();
        for _ in 0..1000 {
            rig.run(1);
            widest = widest.max(rig.widest_gap());
        }
        assert_near(rig.j(joints[0]).position(), speed, 0.01 * speed);
        assert_near(rig.j(joints[3]).position(), rig.j(joints[0]).position(), 0.01);
    }
    widest
}

#[test]
fn parallelogram_is_driven_through_its_flat_pose() {
    assert_near(drive_through_flat_pose(false), 0.0, 1e-5);
}

#[test]
fn geared_cranks_carry_a_soft_parallelogram_through_its_flat_pose() {
    assert_near(drive_through_flat_pose(true), 0.0, 1e-6);
}

#[test]
fn slider_crank_follows_its_geometry() {
    for frame in frames() {
        let mut rig = Rig::new();
        let points = [0.0, 0.05, 0.25].map(|x| frame * V::x() * x);
        let (links, joints) = rig.arm(&points, 0.2, frame * V::y());
        let piston = rig.add(lump(0.5, 2e-4).position(points[2]));
        rig.join(JointDef::hinge(links[1], piston, points[2], frame * V::y()));
        let bore = rig.join(JointDef::slider(GROUND, piston, points[2], frame * V::x()));
        rig.j_mut(joints[0]).set_motor(Motor::velocity(30.0, 20.0)).unwrap();
        for _ in 0..500 {
            rig.run(1);
            let (sin, cos) = rig.j(joints[0]).position().sin_cos();
            let stroke = 0.05 * cos + T::sqrt(0.04 - 0.0025 * sin * sin) - 0.25;
            assert_near(rig.j(bore).position(), stroke, 2e-6);
        }
        assert_near(rig.j(joints[0]).velocity(), 30.0, 0.05);
    }
}

#[test]
fn friction_on_every_joint_holds_a_loop() {
    for frame in frames() {
        let (mut rig, _, joints) = linkage(&FOUR_BAR, frame);
        joints.iter().for_each(|&joint| rig.j_mut(joint).set_friction(0.3).unwrap());
        rig.run(2000);
        for &joint in &joints {
            assert_near(rig.j(joint).position(), 0.0, 1e-5);
            assert!(rig.j(joint).reaction().force.norm() < 20.0);
        }
    }
}

#[test]
fn reactions_on_a_damped_door_add_up_to_its_change_of_momentum() {
    for frame in frames() {
        let (mut rig, up, center) = (Rig::weightless(), frame * V::z(), frame * V::x() * 0.4);
        let door = rig.add(lump(20.0, 4.0).position(center));
        let hinges = [0.8, -0.8].map(|z| rig.join(JointDef::hinge(GROUND, door, up * z, up)));
        hinges.iter().for_each(|&hinge| rig.j_mut(hinge).set_damping(30.0).unwrap());
        rig.b_mut(door).set_velocity(Twist::new(up.cross(&center) * 2.0, up * 2.0)).unwrap();
        rig.run(10);
        let (before, mut impulse) = (rig.b(door).momentum(), O);
        for _ in 0..100 {
            rig.run(1);
            impulse += hinges.iter().map(|&hinge| rig.j(hinge).reaction().force * H).sum::<V>();
        }
        assert_at(impulse, rig.b(door).momentum() - before, 0.02);
    }
}

#[test]
fn velocity_that_a_loop_forbids_is_an_inelastic_impact() {
    for (frame, speed) in frames().into_iter().zip([0.1, 5.0, 40.0]) {
        let points = [[0.0, 0.0], [0.0, 0.2], [0.3, 0.2], [0.3, 0.0]];
        let (mut rig, links, joints) = linkage(&points, frame);
        rig.set_gravity(O).unwrap();
        // The first crank turns alone. Its angular momentum is then shared with the coupler and the other.
        let (about, crank) = (frame * V::y() * speed, 0.25 * (0.04 / 3.0 + 0.0016 / 12.0));
        let center = rig.b(links[0]).center_of_mass();
        rig.b_mut(links[0]).set_velocity(Twist::new(about.cross(&center), about)).unwrap();
        rig.run(1);
        assert_near(
            rig.j(joints[0]).velocity(),
            speed * crank / (2.0 * crank + 0.25 * 0.04),
            2e-3 * speed,
        );
        assert!(rig.widest_gap() < 1e-6);
    }
}

#[test]
fn motor_that_holds_a_loops_slider_still_acts_as_a_weld() {
    let (tip, frame) = (v(0.15, 0.0, 0.3), frames()[2]);
    let [welded, held] = [false, true].map(|slides| {
        let mut rig = Rig::weightless();
        rig.set_step_tolerance(T::INFINITY);
        let [left, right] = [[O, v(-0.05, 0.0, 0.1), tip], [V::x() * 0.4, v(0.3, 0.0, 0.25), tip]]
            .map(|points| rig.arm(&points.map(|it| frame * it), 0.25, frame * V::y()));
        let (a, b, at) = (left.0[1], right.0[1], frame * tip);
        if slides {
            let slider = rig.join(JointDef::slider(a, b, at, frame * V::x()));
            rig.j_mut(slider).set_motor(Motor::velocity(0.0, T::INFINITY)).unwrap();
        } else {
            rig.join(JointDef::fixed(a, b, at));
        }
        // After a blow, the first guess at the mean velocities is far off.
        rig.j_mut(left.1[0]).set_force(100.0).unwrap();
        rig.run(1);
        rig.b(b).velocity()
    });
    assert_at(held.linear, welded.linear, 1e-4 * welded.linear.norm());
    assert_at(held.angular, welded.angular, 1e-4 * welded.angular.norm());
}
