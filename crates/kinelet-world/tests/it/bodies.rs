//! Bodies on their own, kinematic bodies, and the clock.

use super::rig::*;

#[test]
fn thrown_body_follows_the_parabola() {
    for (micros, substeps) in [(1000, 1), (250, 1), (4000, 8)] {
        let mut rig = Rig::new();
        rig.set_settings(Settings::new().substeps(substeps)).unwrap();
        let body = rig.add(lump(3.0, 0.1).velocity([1.0, -2.0, 4.0]));
        rig.run_at(Time::from_micros(micros), 1_000_000 / micros as usize);
        let expected = v(1.0, -2.0, 4.0 - G / 2.0);
        assert_at(rig.b(body).center_of_mass(), expected, tolerance(3e-4, 1e-11));
        assert_eq!(rig.time(), Time::from_secs(1));
    }
}

#[test]
fn slender_spinning_body_keeps_its_energy() {
    let (moments, spin) = ([1.7231e-4, 6.58e-6, 1.7243e-4], [100.0, 30.0, 100.0]);
    for (shift, frame) in frames().into_iter().enumerate() {
        for (sign, scale, micros) in [(1.0, 1.0, 1000), (-1.0, 1e4, 500)] {
            let shifted = |values: [T; 3]| V::from_fn(|k, _| values[(k + shift) % 3]);
            let mass = MassProperties::from_moments(0.1 * scale, shifted(moments) * scale).unwrap();
            let mut rig = Rig::weightless();
            let spin = frame * shifted(spin) * sign;
            rig.add(BodyDef::dynamic(mass).rotation(frame).angular_velocity(spin));
            for _ in 0..100 {
                rig.run_at(Time::from_micros(micros), 100_000 / micros as usize);
                assert_near(rig.kinetic_energy() / scale, 1.7267, 1.7267e-3);
            }
        }
    }
}

#[test]
fn full_inertia_tensor_keeps_its_angular_momentum() {
    let plain = MassProperties::from_mass(&Shape::cuboid([0.3, 0.2, 0.1]), 1.0).unwrap();
    let mass = plain.transformed(&Pose::new([0.1, 0.2, 0.3], frames()[2])).unwrap();
    let spin = v(3.0, -5.0, 2.0);
    let mut rig = Rig::weightless();
    let body = rig.add(BodyDef::dynamic(mass).angular_velocity(spin));
    rig.run(3000);
    let momentum = mass.inertia() * spin;
    assert_at(rig.b(body).angular_momentum(), momentum, momentum.norm() * 1e-4);
    assert_at(rig.b(body).center_of_mass(), mass.center_of_mass(), 0.0);
}

#[test]
fn doubled_mass_halves_the_next_acceleration() {
    for (frame, mass) in frames().into_iter().zip([1.0, 1e-3, 200.0]) {
        let mut rig = Rig::weightless();
        let body = rig.add(lump(mass, mass * 0.01));
        let load = Wrench::new(frame * V::x() * mass, frame * V::y() * mass * 0.01);
        let mut push = ConstantForce::new(body, load);
        rig.step_with(STEP, &mut push).unwrap();
        let doubled = rig.b(body).mass_properties().unwrap().with_mass(2.0 * mass).unwrap();
        rig.b_mut(body).set_mass_properties(doubled).unwrap();
        rig.step_with(STEP, &mut push).unwrap();
        assert_at(rig.b(body).velocity().linear, frame * V::x() * 1.5 * H, 1e-9);
        assert_at(rig.b(body).velocity().angular, frame * V::y() * 1.5 * H, 1e-9);
    }
}

#[test]
fn payload_moves_the_centre_of_mass_and_not_the_frame_or_the_joint() {
    let mut rig = Rig::new();
    let body = rig.add(lump(1.0, 0.01).position([0.2, 0.0, 0.0]));
    let hinge = rig.join(JointDef::hinge(GROUND, body, O, V::y()).motor(Motor::velocity(0.0, 1e3)));
    rig.run(5);
    assert_near(rig.j(hinge).motor_force(), -0.2 * G, 1e-3);
    let loaded = MassProperties::from_moments(3.0, [0.02; 3]).unwrap();
    rig.b_mut(body)
        .set_mass_properties(loaded.with_center_of_mass([0.1, 0.0, 0.0]).unwrap())
        .unwrap();
    rig.run(5);
    assert_at(rig.b(body).pose().position, v(0.2, 0.0, 0.0), 1e-6);
    assert_near(rig.j(hinge).motor_force(), -0.9 * G, 1e-2);
}

#[test]
fn applied_forces_add_up_and_last_one_whole_step() {
    for substeps in [1, 3] {
        let mut rig = Rig::weightless();
        rig.set_settings(Settings::new().substeps(substeps)).unwrap();
        let body = rig.add(lump(2.0, 0.5).rotation(Rotation::from_scaled_axis(V::z() * PI / 2.0)));
        rig.b_mut(body).apply_force([2.0, 0.0, 0.0]).unwrap();
        rig.b_mut(body).apply_torque([0.0, 1.0, 0.0]).unwrap();
        // The body's x is the world's y.
        rig.b_mut(body).apply_force_at([0.0, 0.0, 4.0], [0.5, 0.0, 0.0]).unwrap();
        rig.run(10);
        assert_at(rig.b(body).velocity().linear, v(1.0, 0.0, 2.0) * H, 1e-8);
        assert_at(rig.b(body).velocity().angular, v(4.0, 2.0, 0.0) * H, 1e-8);
    }
}

#[test]
fn damped_body_reaches_its_terminal_velocity() {
    // The last is a thousand times faster than the step.
    for (mass, damping) in [(1.0, 20.0), (1e-3, 0.05), (1.0, 1e6)] {
        let mut rig = Rig::new();
        let body = rig.add(lump(mass, mass * 0.01).linear_damping(damping));
        rig.b_mut(body).set_angular_damping(damping * 0.01).unwrap();
        let mut twist = ConstantForce::new(body, Wrench::new(O, V::x() * damping * 0.03));
        (0..1000).for_each(|_| _ = rig.step_with(STEP, &mut twist).unwrap());
        let terminal = mass * G / damping;
        assert_at(rig.b(body).velocity().linear, -V::z() * terminal, terminal * 1e-3);
        assert_at(rig.b(body).velocity().angular, V::x() * 3.0, 1e-4);
    }
}

#[test]
fn slow_motion_far_from_the_origin_is_not_lost() {
    for (start, speed) in [(1.0, 5e-5), (-100.0, -1e-3)] {
        let mut rig = Rig::weightless();
        let def = lump(1.0, 0.01).position([start; 3]).velocity([speed, 0.0, 0.0]);
        let bodies = [rig.add(def), rig.add(def)];
        let rail = rig.join(JointDef::slider(GROUND, bodies[1], [start; 3], V::x()));
        rig.run(10_000);
        for body in bodies {
            let rounding = T::EPSILON * T::abs(start) + 1e-11;
            assert_near(rig.b(body).center_of_mass().x, start + 10.0 * speed, rounding);
        }
        assert_near(rig.j(rail).position() / speed, 10.0, 0.01);
    }
}

#[test]
fn gravity_can_be_changed_and_switched_off_for_one_body() {
    let mut rig = Rig::new();
    let [heavy, afloat] = [true, false].map(|acts| rig.add(lump(1.0, 1.0).gravity_enabled(acts)));
    let fixed = rig.add(BodyDef::fixed());
    rig.run(1);
    rig.set_gravity([2.0, 0.0, 0.0]).unwrap();
    rig.b_mut(afloat).set_gravity_enabled(true);
    rig.run(1);
    assert_at(rig.b(heavy).velocity().linear, v(2.0, 0.0, -G) * H, 1e-8);
    assert_at(rig.b(afloat).velocity().linear, v(2.0, 0.0, 0.0) * H, 1e-8);
    assert_eq!(rig.b(fixed).pose(), Pose::IDENTITY);
}

#[test]
fn measured_pose_and_velocity_read_back_through_the_joint() {
    let mut rig = Rig::weightless();
    let mass = MassProperties::from_moments(1.0, [0.01; 3]).unwrap();
    let body = rig.add(BodyDef::dynamic(mass.with_center_of_mass([0.3, 0.0, 0.0]).unwrap()));
    let hinge = rig.join(JointDef::hinge(GROUND, body, O, V::z()));
    for angle in [1.0, 3.0, 5.0, 7.5, 5.0] {
        let turned = Rotation::from_scaled_axis(V::z() * angle);
        rig.b_mut(body).set_pose(Pose::new(O, turned)).unwrap();
        rig.b_mut(body).set_velocity(Twist::new(turned * V::y() * 0.6, V::z() * 2.0)).unwrap();
        assert_near(rig.j(hinge).position(), angle, 1e-5);
        assert_near(rig.j(hinge).velocity(), 2.0, 1e-5);
        rig.run(10);
        assert_near(rig.j(hinge).position(), angle + 0.02, 1e-5);
    }
}

#[test]
fn kinematic_body_keeps_its_velocity_and_is_not_pushed() {
    let mut rig = Rig::new();
    let table = rig.add(BodyDef::kinematic().angular_velocity([0.0, 0.0, 4.0]));
    let def = lump(100.0, 1.0).position([0.5, 0.0, 0.0]).velocity([0.0, 2.0, 0.0]);
    let load = rig.add(def.angular_velocity([0.0, 0.0, 4.0]));
    let weld = rig.join(JointDef::fixed(table, load, [0.5, 0.0, 0.0]));
    rig.run(500);
    let outward = v(T::cos(2.0), T::sin(2.0), 0.0);
    assert_eq!(rig.b(table).pose().position, O);
    assert_at(rig.b(load).center_of_mass(), outward * 0.5, 1e-5);
    let pull =
        rig.mean(50, |rig| rig.j(weld).reaction().force.dot(&rig.b(load).center_of_mass()) / 0.5);
    assert_near(pull, -800.0, 1.0);
}

#[test]
fn next_pose_is_reached_exactly_and_lasts_one_step() {
    for substeps in [1, 4] {
        let mut rig = Rig::new();
        rig.set_settings(Settings::new().substeps(substeps)).unwrap();
        let hand = rig.add(BodyDef::kinematic());
        let tool = rig.add(lump(1.0, 0.01).position([0.1, 0.0, 0.0]));
        rig.join(JointDef::fixed(hand, tool, O));
        let (velocity, spin) = (v(0.1, 0.2, -0.3), v(1.0, -2.0, 0.5));
        let mut pose = Pose::IDENTITY;
        for step in 1..=200 {
            let t = step as T * H;
            pose = Pose::new(velocity * t, Rotation::from_scaled_axis(spin * t));
            rig.b_mut(hand).set_next_pose(pose).unwrap();
            rig.run(1);
            assert_at(rig.b(hand).pose().position, pose.position, 0.0);
        }
        assert_at(rig.b(hand).velocity().linear, velocity, 1e-4);
        assert_at(rig.b(hand).velocity().angular, spin, 1e-3);
        rig.run(10);
        assert_eq!(rig.b(hand).velocity(), Twist::ZERO);
        assert_at(rig.b(tool).center_of_mass(), pose.transform_point(&v(0.1, 0.0, 0.0)), 1e-6);
    }
}

#[test]
fn zero_step_changes_nothing_and_keeps_the_inputs() {
    let mut rig = Rig::weightless();
    let body = rig.add(lump(1.0, 1.0).velocity([1.0, 0.0, 0.0]));
    rig.b_mut(body).apply_force([0.0, 1.0, 0.0]).unwrap();
    let before = rig.hash();
    assert_eq!(rig.step(Time::ZERO), Ok(StepReport::default()));
    assert_eq!(rig.hash(), before);
    rig.run(1);
    assert_near(rig.b(body).velocity().linear.y, H, 1e-9);
    assert_ne!(rig.hash(), before);
}

#[test]
fn jittery_steps_give_the_motion_of_even_ones() {
    // A timer that fires twice gives a step of a few microseconds, or of none.
    for shortest in [500_000, 2_000] {
        let [mut even, mut jittery] = [Rig::new(), Rig::new()];
        let points = [O, v(0.3, 0.0, -0.1), v(0.5, 0.0, -0.3)];
        let tip = even.arm(&points, 1.0, V::y()).0[1];
        jittery.arm(&points, 1.0, V::y());
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..500 {
            let first = if rng.bool() { shortest } else { rng.u64(shortest..1_000_001) };
            jittery.run_at(Time::from_nanos(first), 1);
            jittery.run_at(Time::from_nanos(2_000_000 - first), 1);
        }
        even.run(1000);
        assert_eq!(jittery.time(), even.time());
        assert_at(jittery.b(tip).center_of_mass(), even.b(tip).center_of_mass(), 5e-3);
    }
}

#[test]
fn world_can_move_to_another_thread() {
    let mut rig = Rig::new();
    let body = rig.add(lump(1.0, 1.0));
    let thread = std::thread::spawn(move || {
        rig.run(1);
        rig
    });
    assert_near(thread.join().unwrap().b(body).velocity().linear.z, -G * H, 1e-8);
}

#[test]
fn damping_acts_between_the_middle_and_the_end_of_a_step_and_drag_at_the_end() {
    for strength in [3.0, 3e3] {
        for which in 0..4 {
            let [linear, angular, drag, spin_drag] =
                [0, 1, 2, 3].map(|k| if k == which { strength } else { 0.0 });
            let mut rig = Rig::weightless();
            let moving = lump(2.0, 0.5).velocity(V::x()).angular_velocity(V::y());
            let body = rig.add(moving.linear_damping(linear).angular_damping(angular));
            rig.step_calling(STEP, &mut |forces| forces.apply_drag(body, drag, spin_drag));
            let left = |mass: T, d: T, drag: T| {
                1.0 - H * (d + drag) / (mass + H * (implicitness(d, mass) * d + drag))
            };
            assert_near(rig.b(body).velocity().linear.x, left(2.0, linear, drag), 1e-6);
            assert_near(rig.b(body).velocity().angular.y, left(0.5, angular, spin_drag), 1e-6);
        }
    }
}

#[test]
fn ball_turns_by_its_spin_however_far_that_is_in_a_step() {
    for angle in [0.5, 0.9, 2.5, 20.0] {
        let (mut rig, axis, start) = (Rig::weightless(), v(0.6, 0.0, 0.8), frames()[2]);
        let ball = rig.add(lump(1.0, 0.1).rotation(start).angular_velocity(axis * (angle / H)));
        rig.run(1);
        let expected = Rotation::from_scaled_axis(axis * angle) * start;
        assert_at(rig.b(ball).pose().rotation * V::y(), expected * V::y(), 2e-5);
    }
}
