//! Contacts that carry loads: alone, on each other, and with joints.

use super::props::*;
use super::rig::*;
use kinelet_shape::{ConvexHull, HullFace, Part};

#[test]
fn heavy_box_rests_on_a_light_one() {
    for frame in [frames()[0], frames()[2]] {
        for (top, shift) in [(0.1, O), (0.2, O), (0.1, v(0.01, 0.02, 0.0))] {
            let mut stage = Stage::slope(frame, 0.0, rough(0.5));
            let light = stage.put(cube(0.1), 0.1, v(0.0, 0.0, 0.05));
            let start = v(0.0, 0.0, 0.1 + top / 2.0) + shift;
            let heavy = stage.put(cube(top), 100.0, start);
            for _ in 0..300 {
                stage.run(1);
                let depth = stage.contact_depth(light).unwrap();
                assert!(depth < 1e-4, "{depth} at {} under {top} {shift:?}", stage.time());
            }
            assert_at(stage.position(heavy), start, 1e-4);
            let load =
                stage.mean(200, |rig| rig.contact_force(heavy).unwrap().dot(&(frame * V::z())));
            assert_near(load, 100.0 * G, 0.01 * 100.0 * G);
        }
    }
}

#[test]
fn heavy_box_rests_askew_on_a_light_one() {
    for (yaw, x) in [(0.1, 0.0), (0.5, 0.02), (PI / 4.0, 0.0)] {
        let mut stage = Stage::floor(rough(0.5));
        let light = stage.put(cube(0.1), 0.1, v(0.0, 0.0, 0.05));
        let start = v(x, 0.0, 0.15);
        let heavy = stage.place(
            cube(0.1),
            100.0,
            Pose::new(start, Rotation::from_scaled_axis(V::z() * yaw)),
        );
        for _ in 0..1000 {
            stage.run(1);
            assert!(stage.contact_depth(light).unwrap() < 1e-4, "{yaw} at {}", stage.time());
        }
        assert_at(stage.position(heavy), start, 1e-4);
    }
}

#[test]
fn rounding_does_not_make_a_resting_box_creep() {
    let mut stage = Stage::empty(frames()[2], v(1.5, 1.2, -G), rough(0.5));
    stage.scenery(Shape::plane(), Pose::at([0.0, 0.0, -0.025]));
    let block = stage.put(Shape::cuboid([0.1, 0.08, 0.05]), 1.0, O);
    // It stays within the slip that is left uncorrected, a hundred thousandth of its size.
    for _ in 0..40 {
        stage.run(1000);
        assert_at(stage.position(block), O, 1.5e-6);
    }
}

#[test]
fn every_kind_of_solid_rests_on_every_kind_of_ground() {
    let points =
        [[-0.05, -0.05, -0.02], [0.06, -0.04, -0.02], [0.0, 0.06, -0.02], [0.0, 0.0, 0.05]];
    let faces = vec![HullFace::from_parts([0.0; 3], 0.0, 0, 0); 8].leak();
    let hull = ConvexHull::build(&points, vec![[0.0; 3]; 4].leak(), faces, vec![0; 24].leak());
    let hull = Shape::hull(Box::leak(Box::new(hull.unwrap())));
    let feet = [(0.05, 0.0), (-0.03, 0.04), (-0.03, -0.04)];
    let feet = feet.map(|(x, y)| Part::new(Shape::sphere(0.02), Pose::at([x, y, 0.0])));
    let stool = Shape::compound(feet.to_vec().leak());
    let lying = Rotation::from_scaled_axis(v(0.0, PI / 2.0, 0.0));
    let upright = Rotation::identity();
    let solids = [
        (Shape::sphere(0.02), upright),
        (cube(0.04), upright),
        (Shape::capsule(0.02, 0.1), lying),
        (Shape::cylinder(0.02, 0.1), lying),
        (Shape::cylinder(0.05, 0.04), upright),
        (hull, upright),
        (stool, upright),
    ];
    let grounds = [
        (Shape::plane(), 0.0),
        (Shape::cuboid([1.0, 1.0, 0.2]), -0.1),
        (Shape::cylinder(0.5, 0.2), -0.1),
        (tiles(0.4, 4), 0.0),
    ];
    for (which, (ground, z)) in grounds.into_iter().enumerate() {
        for (index, (solid, turn)) in solids.into_iter().enumerate() {
            let mut stage = Stage::empty(frames()[index % 3], v(0.0, 0.0, -G), rough(0.5));
            stage.scenery(ground, Pose::at([0.0, 0.0, z]));
            let body = stage.place(solid, 0.7, Pose::new([0.003, 0.001, 0.02], turn));
            let start = stage.position(body);
            stage.run(400);
            let (moved, force) = ((stage.position(body) - start).norm(), stage.force(body));
            assert!(moved < 2e-5, "solid {index} moved {moved} on ground {which}");
            assert_at(force, v(0.0, 0.0, 0.7 * G), 0.01 * 0.7 * G);
        }
    }
}

#[test]
fn compliant_contact_sinks_by_the_weight_over_the_stiffness() {
    for shape in [Shape::sphere(0.05), cube(0.1), Shape::cylinder(0.05, 0.1)] {
        for (ground, own, stiffness) in
            [(1e4, None, 1e4), (1e4, Some(3e4), 7.5e3), (1e6, None, 1e6)]
        {
            let mut stage = Stage::slope(frames()[2], 0.0, rough(0.5).compliance(ground, 300.0));
            stage.material = own.map_or(rough(0.5), |own| rough(0.5).compliance(own, 300.0));
            let body = stage.put(shape, 2.0, v(0.0, 0.0, 0.05));
            stage.run(500);
            let depth = 2.0 * G / stiffness;
            assert_near(stage.contact_depth(body).unwrap(), depth, 0.01 * depth);
        }
    }
}

#[test]
fn compliant_mesh_is_as_stiff_however_many_triangles_are_touched() {
    for cells in [1, 8] {
        let mut stage =
            Stage::empty(frames()[0], v(0.0, 0.0, -G), rough(0.5).compliance(1e4, 200.0));
        stage.scenery(tiles(0.4, cells), Pose::IDENTITY);
        stage.material = rough(0.5);
        let body = stage.put(cube(0.1), 1.0, v(0.01, 0.02, 0.05));
        stage.run(400);
        assert_near(0.05 - stage.position(body).z, G / 1e4, 0.02 * G / 1e4);
    }
}

#[test]
fn compliant_contact_rings_as_a_damped_oscillator() {
    let (stiffness, damping): (T, T) = (1e3, 4.0);
    let mut stage = Stage::floor(rough(0.0).compliance(stiffness, damping));
    stage.material = rough(0.0);
    let (rest, amplitude) = (0.05 - G / stiffness, 0.004);
    let body = stage.put(cube(0.1), 1.0, v(0.0, 0.0, rest - amplitude));
    let period = 2.0 * PI / (stiffness - damping * damping / 4.0).sqrt();
    stage.run_at(Time::from_micros(50), (period / 50e-6) as usize);
    let left = amplitude * (-damping / 2.0 * period).exp();
    assert_near(rest - stage.position(body).z, left, 0.01 * left);
}

#[test]
fn light_link_holds_a_heavy_load_off_the_floor() {
    for frame in frames() {
        // A heavy beam, hinged at one end, stands on a light foot at the other.
        let mut stage = Stage::slope(frame, 0.0, rough(0.5));
        let (pivot, ankle) = (frame * v(0.0, 0.0, 0.04), frame * v(0.5, 0.0, 0.04));
        let beam = stage.add(rod(pivot, ankle, 100.0));
        let foot = stage.put(cube(0.04), 0.1, v(0.5, 0.0, 0.02));
        stage.join(JointDef::hinge(GROUND, beam, pivot, frame * V::y()));
        stage.join(JointDef::hinge(beam, foot, ankle, frame * V::y()));
        for _ in 0..1000 {
            stage.run(1);
            assert!(stage.contact_depth(foot).unwrap() < 1e-4 && stage.widest_gap() < 1e-5);
        }
        let up = frame * V::z();
        let load = stage.mean(200, |rig| rig.contact_force(foot).unwrap().dot(&up));
        assert_near(load, 50.1 * G, 0.01 * 50.1 * G);
    }
}

#[test]
fn limit_of_a_light_lever_carries_the_load_that_rests_on_it() {
    for load in [3.0, 100.0] {
        let mut stage = Stage::empty(Rotation::identity(), v(0.0, 0.0, -G), rough(0.5));
        let lever = stage.put(Shape::cuboid([0.4, 0.1, 0.02]), 0.1, v(0.2, 0.0, 0.0));
        let hinge = stage.join(JointDef::hinge(GROUND, lever, O, V::y()).limits(-1.0, 0.0));
        let block = stage.put(cube(0.05), load, v(0.3, 0.0, 0.035));
        stage.run(1000);
        assert_at(stage.position(block), v(0.3, 0.0, 0.035), 1e-4);
        let torque = G * (0.1 * 0.2 + load * 0.3);
        assert_near(stage.mean(200, |rig| rig.j(hinge).limit_force()), -torque, 0.01 * torque);
    }
}

#[test]
fn capped_motor_presses_with_its_cap() {
    let mut stage = Stage::floor(rough(0.0));
    stage.set_gravity(O).unwrap();
    let ram = stage.put(Shape::sphere(0.02), 0.3, v(0.0, 0.0, 0.03));
    stage.join(JointDef::slider(GROUND, ram, O, V::z()).motor(Motor::velocity(-0.1, 40.0)));
    stage.run(200);
    assert_near(stage.position(ram).z, 0.02, 1e-5);
    assert_near(stage.mean(100, |rig| rig.contact_force(ram).unwrap().z), 40.0, 0.1);
}

#[test]
fn kinematic_pusher_drives_a_box_against_friction() {
    for by_pose in [false, true] {
        let mut stage = Stage::floor(rough(0.4));
        let block = stage.put(cube(0.1), 2.0, v(0.07, 0.0, 0.05));
        let pusher = stage.add(BodyDef::kinematic().position([0.0, 0.0, 0.03]));
        stage.material = rough(0.0);
        stage.clothe(pusher, Shape::cuboid([0.02, 0.2, 0.04]));
        stage.launch(pusher, v(if by_pose { 0.0 } else { 0.2 }, 0.0, 0.0), O);
        for step in 1..=500 {
            if by_pose {
                let next = Pose::at([0.2 * H * step as T, 0.0, 0.03]);
                stage.b_mut(pusher).set_next_pose(next).unwrap();
            }
            stage.run(1);
        }
        assert_at(stage.position(block), v(0.16, 0.0, 0.05), 5e-5);
        assert_near(stage.force(pusher).x, -0.8 * G, 0.1);
    }
}

#[test]
fn stack_that_runs_out_of_iterations_is_reported_unconverged() {
    let mut stage = Stage::floor(rough(0.5));
    stage.set_settings(Settings::new().iterations(1)).unwrap();
    stage.put(cube(0.1), 1.0, v(0.0, 0.0, 0.05));
    stage.put(cube(0.1), 1e4, v(0.0, 0.0, 0.15));
    assert!(stage.step(STEP).unwrap().unconverged > 0);
}

#[test]
fn what_rests_on_a_slope_stops_moving_and_needs_no_iterations() {
    for (frame, boxes) in frames().into_iter().zip([1, 3, 1]) {
        let mut stage = Stage::slope(frame, 0.1, rough(0.6));
        let places = (0..boxes).map(|k| v(0.0, 0.0, 0.05 + 0.1 * k as T));
        let top = places.map(|at| stage.put(cube(0.1), 1.0, at)).last().unwrap();
        stage.run(1000);
        let start = stage.position(top);
        let iterations: u32 = (0..1000).map(|_| stage.step(STEP).unwrap().iterations).sum();
        assert!(iterations < 100, "{iterations} for {boxes}");
        assert_at(stage.position(top), start, 1e-7);
    }
}

#[test]
fn force_of_a_millionth_of_the_weight_moves_what_is_free_to_move() {
    // A ball rolls, with 7/5 of its mass.
    for (shape, friction, share) in [(cube(0.4), 0.0, 1.0), (Shape::sphere(0.2), 0.5, 5.0 / 7.0)] {
        for speed in [0.0, 1e-4] {
            let mut stage = Stage::floor(rough(friction));
            let body = stage.put(shape, 500.0, v(0.0, 0.0, 0.2));
            stage.launch(body, V::x() * speed, V::y() * (speed / 0.2 * friction * 2.0));
            stage.run(100);
            for _ in 0..1000 {
                stage.b_mut(body).apply_force(V::x() * 0.005).unwrap();
                stage.run(1);
            }
            assert_near(stage.velocity(body).x, speed + 1e-5 * share, 2e-7);
        }
    }
}

#[test]
fn follower_has_the_speed_of_its_cam_at_the_end_of_each_step() {
    let (mut stage, speed, throw) =
        (Stage::empty(Rotation::identity(), V::z() * -G, rough(0.0)), 20.0, 0.02);
    let cam = stage.add(BodyDef::kinematic().angular_velocity(V::y() * speed));
    let lobe = ColliderDef::new(cam, Shape::sphere(0.05)).pose(Pose::at(V::z() * throw));
    stage.add_collider(&lobe.material(rough(0.0))).unwrap();
    let follower = stage.put(cube(0.1), 1.0, V::z() * (throw + 0.1));
    let guide = stage.join(JointDef::slider(GROUND, follower, O, V::z()));
    stage.run(10);
    for step in 11..320 {
        stage.run(1);
        // A constant curvature would leave an error of the order of `throw speed³ h²`, or 1.6e-4 m/s.
        assert_near(
            stage.j(guide).velocity(),
            -throw * speed * (speed * H * step as T).sin(),
            1.6e-5,
        );
    }
}

/// A cam at the top of its `throw`, which a motor turns at `speed`, and its follower's slider.
fn driven_cam(throw: T, speed: T) -> (Stage, [JointHandle; 2]) {
    let mut stage = Stage::empty(Rotation::identity(), V::z() * -G, rough(0.0));
    let cam = stage.add(lump(1.0, 1e-3).angular_velocity(V::y() * speed));
    let lobe = ColliderDef::new(cam, Shape::sphere(0.05)).pose(Pose::at(V::z() * throw));
    stage.add_collider(&lobe.material(rough(0.0))).unwrap();
    let shaft = stage.join(JointDef::hinge(GROUND, cam, O, V::y()));
    stage.j_mut(shaft).set_motor(Motor::velocity(speed, 1e3)).unwrap();
    let follower = stage.put(cube(0.1), 1.0, V::z() * (throw + 0.1));
    let guide = stage.join(JointDef::slider(GROUND, follower, O, V::z()));
    (stage, [shaft, guide])
}

#[test]
fn follower_has_the_speed_of_its_cam_a_step_after_that_is_braked() {
    for throw in [0.02, 5e-4] {
        let (mut stage, [shaft, guide]) = driven_cam(throw, 20.0);
        stage.run(10);
        stage.j_mut(shaft).set_motor(Motor::velocity(5.0, 1e3)).unwrap();
        stage.run(1);
        for _ in 0..3 {
            stage.run(1);
            // The curvature from before would leave `throw speed² h / 2`, or `throw` times 0.2/s.
            let expected = -throw * 5.0 * stage.j(shaft).position().sin();
            assert_near(stage.j(guide).velocity(), expected, throw * 0.01);
        }
    }
}

#[test]
fn follower_of_a_slight_cam_is_as_exact_as_that_of_a_steep_one() {
    let (throw, speed) = (1e-4, 20.0);
    let (mut stage, [shaft, guide]) = driven_cam(throw, speed);
    stage.run(30);
    for _ in 0..30 {
        stage.run(1);
        let expected = -throw * speed * stage.j(shaft).position().sin();
        let within = tolerance(1e-6, 0.1 * throw * speed.powi(3) * H * H);
        assert_near(stage.j(guide).velocity(), expected, within);
    }
}

#[test]
fn resting_ball_that_is_lifted_by_a_hair_falls_back() {
    let mut stage = Stage::floor(rough(0.5));
    let ball = stage.put(Shape::sphere(0.05), 1.0, V::z() * 0.05);
    stage.run(5);
    stage.b_mut(ball).set_pose(Pose::at(V::z() * (0.05 + 3e-4))).unwrap();
    stage.run(5);
    assert_near(stage.velocity(ball).z, -5.0 * G * H, 1e-6);
    stage.run(10);
    assert_near(stage.position(ball).z, 0.05, 1e-6);
}

#[test]
fn velocity_that_is_set_into_the_floor_is_only_stopped() {
    let mut stage = Stage::floor(rough(0.5));
    let ball = stage.put(Shape::sphere(0.05), 1.0, V::z() * 0.05);
    for _ in 0..5 {
        stage.launch(ball, V::z() * -0.01, O);
        stage.run(1);
        assert_at(stage.velocity(ball), O, 1e-5);
    }
}

#[test]
fn locked_box_is_put_at_rest_only_if_its_speed_is_rounding() {
    // That is 32 roundings of its weight's impulse, at its centre or a quarter of its diagonal away.
    let (speed, arm) = (32.0 * T::EPSILON * G * H, T::sqrt(3.0) * 0.1 / 4.0);
    for (share, rests) in [(0.7, true), (1.4, false)] {
        for (linear, angular) in [(V::x(), O), (O, V::z() / arm)] {
            let mut stage = Stage::floor(rough(1.0));
            stage.set_settings(Settings::new().solver_tolerance(T::EPSILON)).unwrap();
            let body = stage.put(cube(0.1), 3.0, V::z() * 0.05);
            stage.run(30);
            let start = stage.b(body).pose();
            stage.launch(body, linear * (speed * share), angular * (speed * share));
            stage.run(1);
            assert_eq!(stage.b(body).pose() == start, rests, "{share}");
            assert!(!rests || stage.b(body).velocity() == Twist::ZERO);
        }
    }
}

#[test]
fn pads_damper_takes_a_momentum_in_proportion_to_the_depth_at_any_phase() {
    for gap in [1e-4, 5e-4, 9e-4] {
        let mut stage = Stage::floor(rough(0.0).compliance(1.0, 20.0));
        stage.set_gravity(O).unwrap();
        stage.material = rough(0.0);
        let ball = stage.put(Shape::sphere(0.05), 1.0, V::z() * (0.05 + gap));
        stage.launch(ball, -V::z(), O);
        stage.run(3);
        assert_near(stage.velocity(ball).z + 1.0, 20.0 * (0.05 - stage.position(ball).z), 2e-4);
    }
}

/// The velocity of a ball of 1 kg, so many `steps` after it is `gap` above a pad and nears it at 1 m/s.
fn rebound(stiffness: T, damping: T, gap: T, steps: usize) -> T {
    let mut stage = Stage::floor(rough(0.0).compliance(stiffness, damping));
    stage.set_gravity(O).unwrap();
    stage.set_settings(Settings::new().max_substeps(1)).unwrap();
    stage.material = rough(0.0);
    let ball = stage.put(Shape::sphere(0.05), 1.0, V::z() * (0.05 + gap));
    stage.launch(ball, -V::z(), O);
    stage.run(steps);
    stage.velocity(ball).z
}

#[test]
fn pad_with_a_period_of_over_two_substeps_gives_back_the_speed_at_any_phase() {
    for frequency in [1.5e3, 3e3] {
        for gap in [1e-4, 4e-4, 6e-4, 9e-4] {
            assert_near(rebound(frequency * frequency, 0.0, gap, 6), 1.0, 0.01);
        }
    }
}

#[test]
fn pad_that_is_too_stiff_to_follow_damps_only_what_already_touches_it() {
    let [near, touching] = [8e-4, 0.0].map(|gap| [0.0, 2e4].map(|d| rebound(1e9, d, gap, 1)));
    assert_eq!(near[0], near[1]);
    assert!(touching[1] < touching[0], "{touching:?}");
}

#[test]
fn overlap_moves_a_joint_little_further_than_the_fastest_one_went() {
    let mut stage = Stage::floor(rough(0.0));
    stage.set_gravity(O).unwrap();
    stage.set_settings(Settings::new().push_out_speed(100.0).step_tolerance(T::INFINITY)).unwrap();
    // Each joint's size is the diagonal of its cube.
    let [(_, sunk), (runner, _)] = [(V::z() * 0.03, V::z()), (V::z(), V::x())].map(|(at, axis)| {
        let body = stage.put(cube(0.1), 1.0, at);
        (body, stage.join(JointDef::slider(GROUND, body, at, axis)))
    });
    stage.launch(runner, V::x() * 0.9, O);
    stage.b_mut(runner).apply_force(V::x() * (-0.3 / H)).unwrap();
    stage.run(1);
    assert_near(stage.j(sunk).position(), 0.9 * H + 0.005 * T::sqrt(0.03), 1e-6);
}

#[test]
fn box_that_lands_on_an_edge_ends_up_as_deep_in_a_pad_as_one_laid_flat() {
    // The edge's two points start with all of the stiffness, and give up half once they are still.
    let mut stage = Stage::floor(rough(0.5).compliance(1e4, 200.0));
    stage.material = rough(0.5);
    let tilted = Pose::new(V::z() * 0.053, Rotation::from_scaled_axis(V::y() * 0.06));
    let body = stage.place(cube(0.1), 1.0, tilted);
    stage.run(2000);
    assert_near(0.05 - stage.position(body).z, G / 1e4, 0.01 * G / 1e4);
}
