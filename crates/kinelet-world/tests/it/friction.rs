//! Sticking, sliding and rolling.

use super::props::*;
use super::rig::*;

fn two_level(at_rest: T, sliding: T) -> Material<T> {
    Material::new().friction(Friction::from_parts(at_rest, sliding, 0.0, 1e-3).unwrap())
}

fn yawed(position: V, angle: T) -> Pose<T> {
    Pose::new(position, Rotation::from_scaled_axis(v(0.0, 0.0, angle)))
}

/// A flat block on a slope whose tangent is `share` of the static coefficient.
fn blocks_on_slopes(share: T, check: impl Fn(&mut Stage, BodyHandle, T)) {
    for frame in frames() {
        for (at_rest, sliding, size, mass, yaw) in
            [(0.6, 0.4, 0.1, 1.0, 0.0), (0.2, 0.1, 0.01, 0.002, 0.5), (1.0, 0.9, 1.0, 300.0, 0.8)]
        {
            let angle = T::atan(at_rest * share);
            let mut stage = Stage::slope(frame, angle, two_level(at_rest, sliding));
            let block = Shape::cuboid([size, size, size / 4.0]);
            let block = stage.place(block, mass, yawed(v(0.0, 0.0, size / 8.0), yaw));
            check(&mut stage, block, G * (angle.sin() - sliding * angle.cos()));
        }
    }
}

#[test]
fn block_holds_on_a_slope_just_under_the_static_angle() {
    blocks_on_slopes(0.99, |stage, block, _| {
        let start = stage.position(block);
        stage.run(1000);
        assert_at(stage.position(block), start, 2e-5);
        assert!(stage.contacts().any(|contact| contact.is_stuck()));
    });
}

#[test]
fn block_slides_with_the_dynamic_coefficient_just_over_the_static_angle() {
    blocks_on_slopes(1.01, |stage, block, acceleration| {
        stage.run(200);
        let before = stage.velocity(block);
        stage.run(300);
        let gained = (stage.velocity(block) - before) / 0.3;
        assert_at(gained, v(acceleration, 0.0, 0.0), 0.01 * acceleration);
        assert!(stage.contacts().all(|contact| !contact.is_stuck()));
    });
}

#[test]
fn sliding_box_stops_after_the_coulomb_distance_at_any_heading() {
    for (frame, micros) in frames().into_iter().zip([1000, 500, 1000]) {
        for degrees in [0.0, 20.0, 45.0, 200.0] {
            let (sin, cos) = T::to_radians(degrees).sin_cos();
            let mut stage = Stage::slope(frame, 0.0, rough(0.5));
            let start = v(0.0, 0.0, 0.05);
            let block = stage.put(cube(0.1), 1.0, start);
            stage.launch(block, v(cos, sin, 0.0) * 3.0, O);
            stage.run_at(Time::from_micros(micros), 700_000 / micros as usize);
            let travel = stage.position(block) - start;
            assert_near(travel.norm(), 9.0 / G, 0.005 * 9.0 / G);
            assert_near(travel.dot(&v(-sin, cos, 0.0)), 0.0, 5e-4);
            assert_at(stage.velocity(block), O, 1e-4);
        }
    }
}

#[test]
fn sphere_and_cylinder_roll_down_a_slope_at_their_share_of_gravity() {
    let lying = Rotation::from_scaled_axis(v(PI / 2.0, 0.0, 0.0));
    for frame in frames() {
        for (radius, angle) in [(0.05, 0.3), (0.01, 0.1), (0.5, 0.6)] {
            let wheel = Shape::cylinder(radius, 2.0 * radius);
            for (shape, share) in [(Shape::sphere(radius), 5.0 / 7.0), (wheel, 2.0 / 3.0)] {
                let mut stage = Stage::slope(frame, angle, rough(0.8));
                let body = stage.place(shape, 2.0, Pose::new([0.0, 0.0, radius], lying));
                stage.run(1000);
                let speed = share * G * angle.sin();
                assert_at(stage.velocity(body), v(speed, 0.0, 0.0), 0.01 * speed);
                assert_at(stage.spin(body) * radius, v(0.0, speed, 0.0), 0.01 * speed);
            }
        }
    }
}

#[test]
fn sliding_ball_ends_up_rolling_at_five_sevenths_of_its_speed() {
    for frame in frames() {
        for (radius, start) in [(0.1, v(2.0, 0.0, 0.0)), (0.005, v(-0.3, 0.4, 0.0))] {
            let mut stage = Stage::slope(frame, 0.0, rough(0.2));
            let ball = stage.put(Shape::sphere(radius), 0.2, v(0.0, 0.0, radius));
            stage.launch(ball, start, O);
            stage.run(500);
            let end = start * 5.0 / 7.0;
            assert_at(stage.velocity(ball), end, 1e-3 * end.norm());
            assert_at(stage.spin(ball) * radius, V::z().cross(&end), 1e-3 * end.norm());
        }
    }
}

#[test]
fn pinched_block_does_not_creep() {
    for (frame, steps) in frames().into_iter().zip([60_000, 3000, 6000]) {
        let mut stage = Stage::empty(frame, v(0.0, 0.0, -G), rough(0.7));
        let block = stage.put(cube(0.03), 0.045, O);
        for side in [-1.0, 1.0] {
            let center = v(side * 0.02, 0.0, 0.0);
            let pad = stage.put(Shape::cuboid([0.01, 0.02, 0.02]), 0.02, center);
            let slide = stage.join(JointDef::slider(GROUND, pad, frame * center, frame * V::x()));
            stage.j_mut(slide).set_force(-12.0 * side).unwrap();
        }
        stage.run(steps);
        assert_near(stage.position(block).z, 0.0, 1e-5);
        assert_at(stage.force(block), v(0.0, 0.0, 0.045 * G), 0.05);
    }
}

#[test]
fn viscous_friction_gives_a_terminal_speed() {
    let (angle, dry, viscous): (T, T, T) = (0.5, 0.2, 2.0);
    let material = Material::new().friction(Friction::from_parts(dry, dry, viscous, 0.0).unwrap());
    let mut stage = Stage::slope(frames()[2], angle, material);
    let block = stage.put(Shape::cuboid([0.1, 0.1, 0.02]), 1.0, v(0.0, 0.0, 0.01));
    stage.run(1000);
    assert_at(stage.velocity(block), v((angle.tan() - dry) / viscous, 0.0, 0.0), 1e-3);
}

#[test]
fn surfaces_meet_with_the_geometric_mean_unless_the_pair_says_otherwise() {
    let mut stage = Stage::floor(rough(0.8));
    stage.material = rough(0.05);
    let block = stage.put(cube(0.1), 1.0, v(0.0, 0.0, 0.05));
    let coefficient = |stage: &mut Stage| {
        stage.launch(block, v(2.0, 0.0, 0.0), O);
        stage.run(100);
        (2.0 - stage.velocity(block).x) / (0.1 * G)
    };
    assert_near(coefficient(&mut stage), 0.2, 1e-3);
    stage.set_pair_material(block, GROUND, rough(0.6)).unwrap();
    assert_near(coefficient(&mut stage), 0.6, 1e-3);
    stage.set_pair_material(GROUND, block, None).unwrap();
    let collider = stage.collider_of(block);
    stage.collider_mut(collider).unwrap().set_material(rough(0.2)).unwrap();
    assert_near(coefficient(&mut stage), 0.4, 1e-3);
}

#[test]
fn rolling_friction_slows_a_ball_evenly_and_then_holds_it() {
    for frame in frames() {
        let (radius, length, heading) = (0.05, 0.002, v(0.6, 0.8, 0.0));
        let mut stage = Stage::slope(frame, 0.0, rough(0.8).rolling_friction(length));
        let ball = stage.put(Shape::sphere(radius), 1.0, v(0.0, 0.0, radius));
        stage.launch(ball, heading * 0.2, V::z().cross(&heading) * 0.2 / radius);
        stage.run(500);
        let lost = 5.0 / 7.0 * G * length / radius * 0.5;
        assert_at(stage.velocity(ball), heading * (0.2 - lost), 0.01 * lost);
        assert_near(stage.contacts().next().unwrap().torque().norm(), length * G, 1e-4);
        stage.run(300);
        stage.set_gravity(frame * v(0.9 * length / radius, 0.0, -1.0) * G).unwrap();
        let rest = stage.position(ball);
        stage.run(1000);
        assert_at(stage.position(ball), rest, 2e-5);
    }
}

#[test]
fn spinning_friction_stops_a_top_in_a_finite_time() {
    for frame in frames() {
        let mut stage = Stage::slope(frame, 0.0, rough(0.5).spinning_friction(0.001));
        let ball = stage.put(Shape::sphere(0.05), 1.0, v(0.0, 0.0, 0.05));
        stage.launch(ball, O, v(0.0, 0.0, -5.0));
        stage.run(300);
        let braking = 0.001 * G / (0.4 * 0.05 * 0.05);
        assert_at(stage.spin(ball), v(0.0, 0.0, -5.0 + braking * 0.3), 0.01);
        stage.run(300);
        assert_at(stage.spin(ball), O, 1e-3);
    }
}

#[test]
fn moving_belt_brings_a_box_up_to_its_speed() {
    let mut stage = Stage::empty(Rotation::identity(), v(0.0, 0.0, -G), rough(0.5));
    let belt = stage.add(BodyDef::kinematic().velocity([0.3, 0.4, 0.0]));
    stage.clothe(belt, Shape::plane());
    let block = stage.put(cube(0.1), 1.0, v(0.0, 0.0, 0.05));
    stage.run(50);
    assert_at(stage.velocity(block), v(0.6, 0.8, 0.0) * 0.5 * G * 0.05, 2e-3);
    stage.run(150);
    assert_at(stage.velocity(block), v(0.3, 0.4, 0.0), 1e-4);
}

#[test]
fn each_pair_keeps_its_own_material_in_whatever_order_they_are_set() {
    let mut stage = Stage::floor(rough(0.2));
    let blocks = [0.0, 1.0, 2.0].map(|y| stage.put(cube(0.1), 1.0, v(0.0, y, 0.05)));
    for (index, coefficient) in [(2, 0.1), (0, 0.3), (1, 0.4), (2, 0.5)] {
        stage.set_pair_material(blocks[index], GROUND, rough(coefficient)).unwrap();
    }
    stage.set_pair_material(GROUND, blocks[1], None).unwrap();
    blocks.iter().for_each(|&block| stage.launch(block, v(2.0, 0.0, 0.0), O));
    stage.run(100);
    for (block, coefficient) in blocks.into_iter().zip([0.3, 0.2, 0.5]) {
        assert_near((2.0 - stage.velocity(block).x) / (0.1 * G), coefficient, 1e-3);
    }
}

#[test]
fn one_step_stops_a_foot_that_grips_far_from_the_centre_of_mass() {
    for frame in frames() {
        let mut stage = Stage::empty(frame, O, rough(5.0));
        stage.scenery(Shape::plane(), Pose::IDENTITY);
        let (lever, velocity) = (v(0.05, -0.08, -0.1), v(0.2, 0.1, -1.0));
        let body = stage.add(lump(1.0, 0.02).pose(Pose::new(frame * -lever, frame)));
        let foot =
            ColliderDef::new(body, Shape::sphere(0.01)).pose(Pose::at(lever + V::z() * 0.01));
        stage.add_collider(&foot.material(rough(5.0))).unwrap();
        stage.launch(body, velocity, O);
        stage.run(1);
        let (after, spin) = (stage.velocity(body), stage.spin(body));
        assert_at(after + spin.cross(&lever), O, 1e-3);
        // The impulse has no moment about the foot.
        assert_at(spin * 0.02, lever.cross(&(after - velocity)), 1e-4);
    }
}

#[test]
fn block_that_is_pulled_at_a_steady_speed_keeps_its_sliding_friction() {
    for speed in [0.02, 0.5, 3.0] {
        let mut stage = Stage::floor(two_level(0.8, 0.4));
        let block = stage.put(Shape::cuboid([0.1, 0.1, 0.02]), 1.0, v(0.0, 0.0, 0.01));
        stage.launch(block, V::x() * speed, O);
        for step in 0..300 {
            stage.b_mut(block).apply_force(V::x() * (0.4 * G)).unwrap();
            stage.run(1);
            assert!(stage.contacts().all(|contact| !contact.is_stuck()), "{speed} at step {step}");
        }
        assert_at(stage.velocity(block), V::x() * speed, 1e-3);
    }
}

#[test]
fn spinning_friction_brings_a_ball_up_to_the_speed_of_its_turntable() {
    let mut stage =
        Stage::empty(Rotation::identity(), V::z() * -G, rough(0.5).spinning_friction(0.01));
    let tables = [0.0, 1.0]
        .map(|x| BodyDef::kinematic().position(v(x, 0.0, -0.1)).angular_velocity(V::z() * 2.0));
    // One table comes before the balls, and one after.
    let first = stage.add(tables[0]);
    stage.clothe(first, Shape::sphere(0.1));
    let balls = [0.0, 1.0].map(|x| stage.put(Shape::sphere(0.05), 1.0, v(x, 0.0, 0.05)));
    let second = stage.add(tables[1]);
    stage.clothe(second, Shape::sphere(0.1));
    stage.run(40);
    balls.into_iter().for_each(|ball| assert_at(stage.spin(ball), V::z() * 2.0, 1e-3));
}

#[test]
fn joint_carries_the_friction_of_a_belt_under_its_body() {
    let mut stage = Stage::empty(Rotation::identity(), V::z() * -G, rough(0.5));
    let belt = stage.add(BodyDef::kinematic().velocity([0.3, 0.4, 0.0]));
    stage.clothe(belt, Shape::plane());
    let ball = stage.put(Shape::sphere(0.05), 1.0, V::z() * 0.05);
    let guide = stage.join(JointDef::slider(GROUND, ball, O, V::z()));
    stage.run(5);
    assert_at(stage.j(guide).reaction().force, v(0.6, 0.8, 0.0) * (-0.5 * G), 1e-2);
}

#[test]
fn surfaces_that_meet_have_static_friction_only_if_they_do_not_slip() {
    // The third step takes 0.04 m/s off the approach. Static friction could take as much off the slip.
    for (slip, kick, left) in [(0.02, 0.0, 0.012), (1e-4, 0.02, 0.0), (-0.005, -0.02, -0.017)] {
        let friction = Friction::from_parts(1.0, 0.2, 0.0, 1e-5).unwrap();
        let mut stage = Stage::floor(Material::new().friction(friction));
        stage.set_gravity(O).unwrap();
        let tile = stage.put(Shape::cuboid([0.2, 0.2, 0.1]), 1.0, V::z() * (0.05 + 1.3e-4));
        stage.launch(tile, v(slip, 0.0, -0.05), O);
        stage.run(2);
        stage.b_mut(tile).apply_force(V::x() * (kick / H)).unwrap();
        stage.run(1);
        assert_near(stage.velocity(tile).x, left, 5e-4);
    }
}

#[test]
fn corner_that_a_box_pivots_on_is_still_at_the_end_of_each_step() {
    for frame in frames() {
        let (mut stage, half) = (Stage::slope(frame, 0.0, rough(5.0)), v(0.05, 0.1, 0.15));
        let upright = Rotation::rotation_between(&half, &V::z()).unwrap();
        let (center, spin) = (V::z() * half.norm(), v(2.0, 1.0, 3.0));
        let body = stage.place(Shape::cuboid((half * 2.0).into()), 1.0, Pose::new(center, upright));
        stage.launch(body, spin.cross(&center), spin);
        stage.run(5);
        for _ in 0..40 {
            stage.run(1);
            // Rows at the middle pose alone would leave `ω² r h / 2`, about 1e-3 m/s.
            assert_at(stage.b(body).point_velocity(-half), O, 3e-5);
        }
    }
}

#[test]
fn loose_solver_tolerance_lets_no_stuck_block_creep() {
    let mut stage = Stage::floor(rough(1.0));
    stage.set_settings(Settings::new().solver_tolerance(0.02)).unwrap();
    let block = stage.put(Shape::cuboid([0.2, 0.2, 0.02]), 1.0, V::z() * 0.01);
    for step in 0..600 {
        stage.b_mut(block).apply_force(v(0.6, 0.8, 0.0) * (0.005 * step as T)).unwrap();
        stage.run(1);
        assert_at(stage.position(block), V::z() * 0.01, 3e-6);
    }
}

#[test]
fn rolling_ball_goes_just_as_far_as_its_speed_takes_it() {
    // Its contact is stuck, but to a new place in each step, so there is no creep to undo.
    let mut stage = Stage::floor(rough(1.0));
    let ball = stage.put(Shape::sphere(0.05), 1.0, V::z() * 0.05);
    stage.launch(ball, V::x() * 0.2, V::y() * 4.0);
    for step in 1..300 {
        stage.run(1);
        assert_near(stage.position(ball).x, 0.2 * H * step as T, 1e-7);
    }
}

#[test]
fn stuck_block_stays_where_an_overlap_has_pushed_it() {
    let mut stage = Stage::floor(rough(0.2));
    let block = stage.put(Shape::cuboid([0.2, 0.2, 0.1]), 1.0, V::z() * 0.05);
    stage.run(5);
    stage.material = rough(0.0);
    let wall = stage.scenery(cube(1.0), Pose::at(V::x() * (3e-4 - 0.6)));
    stage.run(10);
    stage.remove_collider(wall).unwrap();
    stage.run(10);
    assert_near(stage.position(block).x, 3e-4, 1e-5);
}

#[test]
fn ball_slides_over_a_dome_alike_in_any_frame() {
    // As the normal tilts, the tangents that are chosen for it also twist, by an angle that depends on the frame.
    let turns = [O, v(0.7, -1.1, 0.4), v(1.5, 0.0, 0.0), v(0.0, 1.5, 0.0)];
    let velocities = turns.map(|turn| {
        let mut stage = Stage::empty(Rotation::from_scaled_axis(turn), V::z() * -G, rough(0.1));
        stage.scenery(Shape::sphere(0.45), Pose::at(V::z() * -0.5));
        let ball = stage.put(Shape::sphere(0.05), 1.0, O);
        stage.launch(ball, v(0.6, 0.8, 0.0), O);
        stage.run(100);
        stage.velocity(ball)
    });
    velocities.into_iter().for_each(|it| assert_at(it, velocities[0], tolerance(1e-4, 1e-6)));
}

#[test]
fn friction_has_the_coefficient_of_the_slip_at_the_start_of_a_step() {
    let viscous = Material::new().friction(Friction::from_parts(0.1, 0.1, 0.5, 0.0).unwrap());
    let (mut stage, speed, throw) = (Stage::empty(Rotation::identity(), O, viscous), 20.0, 0.02);
    let cam = stage.add(BodyDef::kinematic().angular_velocity(V::y() * speed));
    let lobe = ColliderDef::new(cam, Shape::sphere(0.05)).pose(Pose::at(V::z() * throw));
    stage.add_collider(&lobe.material(viscous)).unwrap();
    let follower = stage.put(cube(0.1), 1.0, V::z() * (throw + 0.1));
    let guide = stage.join(JointDef::slider(GROUND, follower, O, V::z()));
    stage.j_mut(guide).set_force(-20.0).unwrap();
    stage.run(61);
    // In this step the slip falls by 7e-3 m/s.
    let slip = speed * (0.05 + throw * (speed * 60.0 * H).cos());
    let force = stage.force(follower);
    assert_near(force.x / force.z, 0.1 + 0.5 * slip, 5e-4);
}
