//! Bounces, fast bodies, and overlaps.

use super::props::*;
use super::rig::*;

#[test]
fn dropped_ball_rises_to_the_square_of_its_restitution_at_any_phase() {
    for (frame, e) in frames().into_iter().zip([0.3, 0.5, 0.8]) {
        for phase in 0..7 {
            // It lands at 6.3 mm a step.
            let height = 2.0 + 0.0009 * phase as T;
            let mut stage = Stage::slope(frame, 0.0, bouncy(e));
            let ball = stage.put(Shape::sphere(0.05), 1.0, v(0.0, 0.0, height + 0.05));
            stage.run(650);
            while stage.velocity(ball).z > 0.0 {
                stage.run(1);
            }
            assert_near(stage.position(ball).z - 0.05, height * e * e, 0.01 * height * e * e);
        }
    }
}

#[test]
fn ball_thrown_at_a_ceiling_keeps_its_energy_at_any_phase() {
    for phase in 0..5 {
        // It arrives at about 0.3 m/s, while gravity slows it by 0.01 m/s a step.
        let (speed, gap) = (0.5, 0.008 + 0.00007 * phase as T);
        let mut stage = Stage::empty(frames()[0], v(0.0, 0.0, G), bouncy(1.0));
        stage.scenery(Shape::plane(), Pose::IDENTITY);
        let ball = stage.put(Shape::sphere(0.05), 1.0, v(0.0, 0.0, 0.05 + gap));
        stage.launch(ball, v(0.0, 0.0, -speed), O);
        stage.run(40);
        let fall = stage.position(ball).z - 0.05 - gap;
        assert_near(stage.velocity(ball).z, (speed * speed + 2.0 * G * fall).sqrt(), 1e-3 * speed);
    }
}

#[test]
fn equal_balls_exchange_velocities() {
    for frame in frames() {
        for (radius, first, second) in [(0.03, 1.0, 0.0), (0.003, 5.0, -3.0), (1.0, 2.0, 1.5)] {
            let mut stage = Stage::empty(frame, O, bouncy(1.0));
            let a = stage.put(Shape::sphere(radius), 0.2, O);
            let b = stage.put(Shape::sphere(radius), 0.2, v(2.0 * radius + 0.0203, 0.0, 0.0));
            stage.launch(a, V::x() * first, O);
            stage.launch(b, V::x() * second, O);
            stage.run(100);
            assert_at(stage.velocity(a), V::x() * second, 1e-3 * first);
            assert_at(stage.velocity(b), V::x() * first, 1e-3 * first);
        }
    }
}

#[test]
fn restitution_falls_with_the_speed_of_impact() {
    let law = Restitution::from_parts(0.4, 0.1, 2.0).unwrap();
    for (speed, e) in [(0.05, 0.0), (0.5, 0.85), (1.0, 0.7), (2.0, 0.4), (7.0, 0.4)] {
        let mut stage = Stage::empty(frames()[2], O, bouncy(0.1));
        stage.scenery(Shape::plane(), Pose::IDENTITY);
        stage.material = rough(0.0).restitution(law);
        let ball = stage.put(Shape::sphere(0.05), 1.0, v(0.0, 0.0, 0.05 + speed * 0.0205));
        stage.launch(ball, v(0.0, 0.0, -speed), O);
        stage.run(40);
        assert_near(stage.velocity(ball).z, e * speed, 1e-3 * speed);
    }
}

#[test]
fn box_dropped_flat_bounces_flat() {
    let mut stage = Stage::floor(bouncy(0.5));
    let block = stage.put(cube(0.1), 1.0, v(0.0, 0.0, 0.0605));
    stage.set_gravity(O).unwrap();
    stage.launch(block, v(0.0, 0.0, -1.0), O);
    stage.run(20);
    assert_at(stage.velocity(block), v(0.0, 0.0, 0.5), 5e-3);
    assert_at(stage.spin(block), O, 0.05);
}

#[test]
fn bouncing_ball_comes_to_rest() {
    let mut stage = Stage::floor(bouncy(0.7));
    let ball = stage.put(Shape::sphere(0.02), 0.1, v(0.0, 0.0, 0.12));
    stage.run(1200);
    assert_at(stage.position(ball), v(0.0, 0.0, 0.02), 1e-6);
    assert_at(stage.velocity(ball), O, 1e-5);
}

#[test]
fn fast_small_body_does_not_cross_a_thin_wall() {
    let slab = (Shape::cuboid([1.0, 1.0, 0.001]), 0.0005);
    for frame in frames() {
        for (wall, face) in [slab, (tiles(1.0, 3), 0.0)] {
            for shot in [Shape::sphere(0.0025), cube(0.005), Shape::capsule(0.0025, 0.005)] {
                for phase in 0..8 {
                    let mut stage = Stage::empty(frame, O, rough(0.3));
                    stage.scenery(wall, Pose::IDENTITY);
                    let ball = stage.put(shot, 5e-4, v(0.0, 0.01, 0.05 + 0.0026 * phase as T));
                    stage.launch(ball, v(phase as T * 0.5, 0.0, -20.0), O);
                    stage.set_settings(Settings::new().substeps(1 + phase / 7)).unwrap();
                    for _ in 0..8 {
                        stage.run(1);
                        let z = stage.position(ball).z;
                        assert!(z > face + 0.002, "{z} at phase {phase}");
                    }
                }
            }
        }
    }
}

#[test]
fn overlapping_bodies_separate_gently_and_keep_no_speed() {
    for frame in frames() {
        for shape in [Shape::sphere(0.05), cube(0.1), Shape::cylinder(0.05, 0.1)] {
            for apart in [0.07, 0.0] {
                let mut stage = Stage::empty(frame, O, bouncy(0.9));
                let a = stage.put(shape, 1.0, O);
                let b = stage.put(shape, 3.0, v(0.0, 0.0, apart));
                let mut last = apart;
                for _ in 0..1100 {
                    stage.run(1);
                    let distance = (stage.position(b) - stage.position(a)).norm();
                    assert!(distance - last < 0.11 * H, "{} m/s", (distance - last) / H);
                    assert!(stage.kinetic_energy() < 1e-8);
                    last = distance;
                }
                assert_near(last, 0.1, 1e-3);
                assert!(stage.contact_depth(a).unwrap() < 1e-5);
            }
        }
    }
}

#[test]
fn tumbling_solids_gain_no_energy_and_stay_above_the_floor() {
    let mut random = fastrand::Rng::with_seed(5);
    let mut any = || V::from_fn(|_, _| random.f64() as T * 2.0 - 1.0);
    let brick = Shape::cuboid([0.1, 0.06, 0.04]);
    // The lowest point of a wobbling disc runs round its rim within a step, so it needs substeps.
    let disc = Shape::cylinder(0.04, 0.05);
    for (shape, substeps) in [(brick, 1), (Shape::capsule(0.02, 0.08), 1), (disc, 4)] {
        for _ in 0..4 {
            let mut stage = Stage::floor(rough(0.6));
            stage.set_settings(Settings::new().substeps(substeps)).unwrap();
            let pose = Pose::new([0.0, 0.0, 0.2], Rotation::from_scaled_axis(any() * 2.0));
            let body = stage.place(shape, 0.5, pose);
            stage.launch(body, any(), any() * 10.0);
            let mut least = stage.energy();
            for _ in 0..1500 {
                stage.run(1);
                assert!(stage.energy() < least + 2e-3, "{} after {least}", stage.energy());
                assert!(stage.contact_depth(body).unwrap() < 2e-4);
                least = least.min(stage.energy());
            }
        }
    }
}

#[test]
fn struck_ball_does_not_cross_the_wall_behind_it() {
    for gap in [0.0, 0.001, 0.004] {
        let mut stage = Stage::empty(Rotation::identity(), O, rough(0.0));
        stage.scenery(Shape::cuboid([1.0, 1.0, 0.001]), Pose::IDENTITY);
        let ball = stage.put(Shape::sphere(0.0025), 5e-4, v(0.0, 0.0, 0.003 + gap));
        let shot = stage.put(Shape::sphere(0.0025), 5e-4, v(0.0, 0.0, 0.05 + gap));
        stage.launch(shot, v(0.0, 0.0, -20.0), O);
        stage.run(100);
        assert!(stage.position(ball).z > 0.0029, "{} from {gap}", stage.position(ball).z);
    }
}

#[test]
fn fast_spinning_box_gains_no_energy_from_elastic_bounces() {
    for (seed, size) in (0..24).zip([0.003, 0.03].into_iter().cycle()) {
        let mut stage = Stage::floor(bouncy(1.0));
        let brick = Shape::cuboid([size, size / 2.0, size / 3.0]);
        let brick = stage.put(brick, 1.0, v(0.0, 0.0, size));
        let spin = v(700.0, -390.0 + 31.0 * seed as T, 20.0 * seed as T);
        stage.launch(brick, v(0.0, 0.0, -300.0 * size), spin);
        let (start, in_play) = (stage.energy(), stage.kinetic_energy());
        for _ in 0..100 {
            stage.run(1);
            assert!(
                stage.energy() < start + 0.03 * in_play,
                "seed {seed}: {}",
                stage.energy() / in_play
            );
        }
    }
}

#[test]
fn material_that_is_set_later_bounces() {
    for is_of_the_pair in [false, true] {
        let mut stage = Stage::floor(rough(0.0));
        let ball = stage.put(Shape::sphere(0.05), 1.0, v(0.0, 0.0, 0.06));
        let colliders = Vec::from_iter(stage.colliders().map(|it| it.0));
        for collider in colliders.into_iter().filter(|_| !is_of_the_pair) {
            stage.collider_mut(collider).unwrap().set_material(bouncy(0.5)).unwrap();
        }
        stage.set_pair_material(GROUND, ball, is_of_the_pair.then(|| bouncy(0.5))).unwrap();
        stage.set_gravity(O).unwrap();
        stage.launch(ball, v(0.0, 0.0, -2.0), O);
        stage.run(20);
        assert_at(stage.velocity(ball), v(0.0, 0.0, 1.0), 1e-3);
    }
}

#[test]
fn plate_and_rod_keep_their_energy_through_elastic_bounces() {
    for (sides, spin) in
        [([1.0, 0.6, 0.1], v(5.0, 2.0, 9.0)), ([0.3, 0.02, 0.02], v(80.0, 10.0, 3.0))]
    {
        let mut stage = Stage::floor(bouncy(1.0));
        let pose = Pose::new(V::z() * sides[0], Rotation::from_scaled_axis(v(0.3, 0.5, 0.1)));
        let body = stage.place(Shape::cuboid(sides), 1.0, pose);
        stage.launch(body, O, spin);
        for _ in 0..3000 {
            let before = stage.energy();
            stage.run(1);
            assert_near(stage.energy(), before, 0.005 * before);
        }
    }
}

#[test]
fn elastic_ball_that_is_pressed_back_within_a_step_keeps_bouncing() {
    for (gravity, height) in [(1e2, 5e-5), (1e3, 2e-4), (1e3, 3e-4), (1e4, 1e-3)] {
        let mut stage = Stage::floor(bouncy(1.0));
        stage.set_gravity(V::z() * -gravity).unwrap();
        stage.put(Shape::sphere(0.01), 1.0, V::z() * (0.01 + height));
        let start = stage.energy();
        stage.run(100);
        assert_near(stage.energy(), start, 0.01 * gravity * height);
    }
}

#[test]
fn valve_that_a_spring_bounces_on_its_seat_loses_only_what_its_restitution_takes() {
    let cases =
        [(2e3, 0.0, 1.0), (2e4, 0.0, 1.0), (2e5, 0.0, 1.0), (2e4, 0.01, 1.0), (2e5, 0.0, 0.99)];
    for (stiffness, preload, e) in cases {
        let (mut stage, seated) = (Stage::floor(bouncy(e)), V::z() * 0.002);
        stage.set_gravity(O).unwrap();
        let valve = stage.put(Shape::cylinder(0.015, 0.004), 0.05, seated + V::z() * 0.001);
        stage.join(JointDef::slider(GROUND, valve, O, V::z()));
        let spring = SpringDef::new(GROUND, seated + V::z() * 0.05, valve, O, stiffness);
        stage.add_spring(&spring.rest_length(0.05 + preload)).unwrap();
        let at_seat = 0.5 * stiffness * preload * preload;
        let start = stage.energy() - at_seat;
        stage.run(400);
        // With no preload it strikes after a quarter of a period, and then every half.
        let strikes = (0.4 * (stiffness / 0.05).sqrt() / T::acos(-1.0)).round();
        let expected = start * e.powf(2.0 * strikes);
        assert_near(stage.energy() - at_seat, expected, 0.03 * expected);
    }
}

#[test]
fn box_that_bounces_flat_off_a_ceiling_comes_back_as_fast_as_it_left() {
    for speed in [0.50, 0.51, 0.52, 0.53] {
        let mut stage = Stage::floor(bouncy(1.0));
        stage.set_gravity(V::z() * G).unwrap();
        let block = stage.put(cube(0.1), 1.0, V::z() * 0.06);
        stage.join(JointDef::slider(GROUND, block, O, V::z()));
        stage.launch(block, V::z() * -speed, O);
        let start = stage.energy();
        stage.run(100);
        assert!(stage.velocity(block).z > 0.0);
        assert_near(stage.energy(), start, 2e-4 * speed * speed);
    }
}

#[test]
fn thin_plate_stops_on_a_mesh() {
    for (thickness, speed) in [(0.001, 2.0), (0.001, 5.0), (0.004, 6.0)] {
        for start in [0.0101, 0.0112, 0.0123, 0.0134] {
            let mut stage = Stage::empty(frames()[0], V::z() * -G, rough(0.5));
            stage.scenery(tiles(1.0, 4), Pose::IDENTITY);
            let plate = stage.put(Shape::cuboid([0.1, 0.1, thickness]), 1.0, v(0.05, 0.02, start));
            stage.launch(plate, V::z() * -speed, O);
            stage.run(50);
            assert_near(stage.position(plate).z, thickness / 2.0, 1e-5);
        }
    }
}
