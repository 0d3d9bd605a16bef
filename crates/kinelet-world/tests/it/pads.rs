//! The energy of compliant contacts, whose points come, go and jump while they are pressed.

use super::props::*;
use super::rig::*;

/// A floor at z = 0, of these shapes at these places.
fn floor_of(parts: &[(Solid, V)], material: Material<T>) -> Stage {
    let mut stage = Stage::empty(Rotation::identity(), V::z() * -G, material);
    parts.iter().for_each(|&(shape, at)| _ = stage.scenery(shape, Pose::at(at)));
    stage
}

fn slab(x: T) -> (Solid, V) {
    (Shape::cuboid([4.0, 4.0, 1.0]), v(x, 0.0, -0.5))
}

fn solids() -> [Solid; 4] {
    [
        Shape::cuboid([0.2, 0.12, 0.08]),
        Shape::cylinder(0.05, 0.12),
        Shape::cylinder(0.1, 0.02),
        Shape::cylinder(0.01, 0.2),
    ]
}

fn toss(stage: &mut Stage, shape: Solid, tilt: T) {
    let pose = Pose::new(V::z() * 0.25, Rotation::from_scaled_axis(v(tilt, 0.1, 0.0)));
    let body = stage.place(shape, 1.0, pose);
    stage.launch(body, O, v(-3.0, 2.0, 4.0));
}

#[track_caller]
fn assert_keeps_energy(floor: &[(Solid, V)], stiffness: T, shape: Solid, tilt: T) {
    let mut stage = floor_of(floor, rough(0.0).compliance(2.0 * stiffness, 0.0));
    toss(&mut stage, shape, tilt);
    let start = stage.energy();
    for _ in 0..1500 {
        stage.run(1);
        assert_near(stage.energy(), start, 0.01 * start);
    }
}

#[test]
fn solid_that_tumbles_on_an_undamped_pad_keeps_its_energy() {
    for floor in [(Shape::plane(), O), slab(0.0), (tiles(4.0, 16), O)] {
        for (stiffness, tilt) in [(1e4, 0.3), (1e5, 0.1), (1e7, 0.7)] {
            for shape in solids() {
                println!("{stiffness} N/m, {shape:?}");
                assert_keeps_energy(&[floor], stiffness, shape, tilt);
            }
        }
    }
}

#[test]
fn box_keeps_its_energy_on_a_pad_that_is_almost_rigid() {
    assert_keeps_energy(&[(Shape::plane(), O)], 1e9, solids()[0], 0.4);
}

#[test]
fn can_that_sinks_in_beside_a_seam_is_not_struck_by_the_next_slab() {
    assert_keeps_energy(&[slab(-1.98), slab(2.02)], 1e4, Shape::cylinder(0.05, 0.12), 0.3);
}

#[test]
fn solid_that_has_tumbled_rests_at_its_weight_over_the_stiffness() {
    for shape in solids() {
        let mut stage = Stage::floor(rough(0.0).compliance(2e4, 200.0));
        toss(&mut stage, shape, 0.3);
        stage.run(4000);
        let depths = Vec::from_iter(stage.contacts().map(|it| it.depth()));
        let mean = depths.iter().sum::<T>() / depths.len() as T;
        assert_near(mean, G / 1e4, 0.05 * G / 1e4);
    }
}

#[test]
fn wheel_keeps_its_depth_as_it_rolls_over_triangles() {
    let mut stage = floor_of(&[(tiles(4.0, 16), O)], rough(0.5).compliance(2e4, 100.0));
    let (height, lying) = (0.1 - G / 1e4, Rotation::from_scaled_axis(V::x() * T::asin(1.0)));
    let wheel =
        stage.place(Shape::cylinder(0.1, 0.05), 1.0, Pose::new(v(-1.0, 0.1, height), lying));
    stage.launch(wheel, V::x(), V::y() * 10.0);
    for _ in 0..2000 {
        stage.run(1);
        assert_near(stage.position(wheel).z, height, 1e-6);
    }
}

#[test]
fn pad_that_is_stiffened_under_load_pushes_harder_at_once() {
    let mut stage = Stage::floor(rough(0.0).compliance(2e3, 0.0));
    let block = stage.put(cube(0.1), 1.0, V::z() * (0.05 - G / 1e3));
    stage.run(10);
    assert_near(stage.contact_energy(), 0.5 * G * G / 1e3, 1e-5);
    stage.set_pair_material(GROUND, block, Some(rough(0.0).compliance(3e3, 0.0))).unwrap();
    stage.run(1);
    assert_near(stage.force(block).z, 3.0 * G, 0.01 * G);
}

#[test]
fn body_that_is_set_deeper_in_a_pad_is_pushed_harder() {
    let mut stage = Stage::floor(rough(0.0).compliance(2e3, 0.0));
    let block = stage.put(cube(0.1), 1.0, V::z() * (0.05 - G / 1e3));
    stage.run(10);
    stage.b_mut(block).set_pose(Pose::at(V::z() * (0.05 - 2.0 * G / 1e3))).unwrap();
    stage.run(1);
    assert_near(stage.force(block).z, 2.0 * G, 0.01 * G);
}

#[test]
fn wheel_on_a_pad_bears_its_weight_as_it_starts_and_stops_twisting() {
    let mut stage = Stage::floor(rough(0.0).compliance(2e4, 200.0));
    let pose =
        Pose::new(V::z() * (0.1 - G / 1e4), Rotation::from_scaled_axis(V::x() * T::asin(1.0)));
    let wheel = stage.place(Shape::cylinder(0.1, 0.1), 1.0, pose);
    stage.run(200);
    for (twist, points) in [(1.0, 3), (0.0, 2)] {
        stage.launch(wheel, O, V::z() * twist);
        for _ in 0..50 {
            stage.run(1);
            assert_near(stage.force(wheel).z, G, 0.005 * G);
        }
        assert_eq!(stage.contacts().count(), points);
    }
}

#[test]
fn thin_solid_that_sinks_past_its_centre_in_a_mesh_comes_back() {
    for shape in
        [Shape::cuboid([0.1, 0.1, 0.01]), Shape::cylinder(0.05, 0.01), Shape::sphere(0.005)]
    {
        for side in [1.0, -1.0] {
            let mut stage = floor_of(&[(tiles(1.0, 4), O)], rough(0.5).compliance(2e4, 100.0));
            stage.set_gravity(V::z() * -side * G).unwrap();
            let body = stage.put(shape, 1.0, v(0.05, 0.02, side * 0.2));
            stage.run(1500);
            assert_near(side * stage.position(body).z, 0.005 - G / 1e4, 1e-5);
        }
    }
}

#[test]
fn foot_that_swings_into_a_pad_meets_its_whole_stiffness() {
    for phase in 0..20 {
        let mut stage = Stage::floor(rough(0.0).compliance(1e5, 0.0));
        let leg = stage.add(lump(1.0, 0.01).position(V::z() * (0.112 + 1e-4 * phase as T)));
        let foot = ColliderDef::new(leg, Shape::sphere(0.01)).pose(Pose::at(V::z() * -0.1));
        stage.add_collider(&foot).unwrap();
        stage.launch(leg, V::z() * -2.0, V::x() * 40.0);
        let (mut depth, mut energy): (T, T) = (0.0, 0.0);
        for _ in 0..20 {
            stage.run(1);
            depth = depth.max(stage.contact_depth(leg).unwrap());
            energy = energy.max(stage.contact_energy());
        }
        assert_near(energy / (0.5 * depth * depth), 1e5, 1e4);
    }
}

#[test]
fn block_that_bobs_on_a_pad_far_from_the_origin_keeps_its_mean_depth() {
    let mut stage = floor_of(&[(Shape::plane(), V::z() * 100.0)], rough(0.0).compliance(2e4, 0.0));
    let block = stage.put(cube(0.1), 1.0, V::z() * (100.05 - 0.5 * G / 1e4));
    stage.run(3000);
    let depth = stage.mean(628, |rig| rig.contact_depth(block).unwrap());
    assert_near(depth, G / 1e4, 0.02 * G / 1e4);
}
