//! What a solver needs of a patch: the right corners, under names that last.

use std::f64::consts::{FRAC_PI_2, FRAC_PI_4, TAU};

use fastrand::Rng;
use kinelet_math::{Pose, Real};
use kinelet_shape::{Part, Patch, Shape, contacts, distance, sphere_contacts};

use crate::specimens::*;

in_both_precisions!(
    shifted_cubes_keep_four_named_corners_through_jitter,
    resting_shapes_keep_their_points_through_jitter,
    rolling_cylinder_is_round,
    tilted_cylinder_touches_at_the_lowest_point_of_its_rim,
    small_ball_sees_a_thin_wall_from_afar,
    box_on_its_edge_keeps_both_ends_under_a_wide_margin,
    swapping_the_shapes_reverses_the_patch,
    compound_names_each_part,
    sphere_query_gives_the_bits_of_the_general_one_or_nothing,
    gaps_scale_with_the_shapes,
    small_shapes_rest_on_a_vast_floor,
    rods_side_by_side_touch_at_both_ends_of_their_overlap,
    values_that_are_not_finite_end_without_a_panic,
);

fn jittered(rng: &mut Rng, position: [f64; 3], rpy: [f64; 3]) -> Pose<f64> {
    pose(V::from(position) + vector(rng, 1e-6), vector(rng, 1e-6).into()) * pose([0.0; 3], rpy)
}

/// A plane, box, hull, cylinder and mesh, each placed with its top at z = 0.
fn floors<T: Real>() -> [(Shape<'static, T>, Pose<f64>); 5] {
    let below = Pose::at([0.0, 0.0, -0.05]);
    [
        (Shape::plane(), Pose::IDENTITY),
        (cuboid([1.0, 1.0, 0.1]), below),
        (hull(&box_corners([1.0, 1.0, 0.1])), below),
        (Shape::cylinder(T::HALF, T::of(0.1)), below),
        (mesh(&terrain(14, |_, _| 0.0)), Pose::IDENTITY),
    ]
}

fn shifted_cubes_keep_four_named_corners_through_jitter<T: Real>() {
    let rng = &mut Rng::with_seed(1);
    for cube in [cuboid::<T>([0.1; 3]), hull(&box_corners([0.1; 3]))] {
        for shift in [0.0, 0.005, -0.03] {
            let mut names = None;
            for _ in 0..300 {
                let lower = jittered(rng, [0.0, 0.0, 0.35], [0.0; 3]);
                let upper = jittered(rng, [shift, 0.0, 0.45], [0.0; 3]);
                let points = touch((&cube, &lower), (&cube, &upper), 1e-3);
                assert_eq!(points.len(), 4);
                assert_eq!(*names.get_or_insert(features(&points)), features(&points));
                for point in &points {
                    let from_middle = (point.on_a - V::new(shift / 2.0, 0.0, 0.4)).abs();
                    assert!(
                        (from_middle - V::new(0.05 - shift.abs() / 2.0, 0.05, 0.0)).norm() < 1e-5
                    );
                    let height = |of: &Pose<f64>| of.inverse_transform_point(&point.on_a).z;
                    let expected = height(&lower) - height(&upper) - 0.1;
                    assert!((point.separation - expected).abs() < by_precision::<T>(6e-8, 1e-10));
                }
            }
        }
    }
}

fn resting_shapes_keep_their_points_through_jitter<T: Real>() {
    let rng = &mut Rng::with_seed(2);
    let (radius, length, lying) = (T::of(0.03), T::of(0.1), [FRAC_PI_2, 0.0, 0.4]);
    let resting = [
        (Shape::sphere(radius), 0.03, lying, 1),
        (Shape::capsule(radius, length), 0.03, lying, 2),
        (Shape::capsule(radius, length), 0.08, [0.0; 3], 1),
        (Shape::cylinder(radius, length), 0.03, lying, 2),
        (Shape::cylinder(radius, length), 0.05, [0.0; 3], 4),
        (cuboid([0.1, 0.06, 0.2]), 0.03, lying, 4),
        (hull(&prism(6, 0.03, 0.1)), 0.05, [0.0, 0.0, 0.2], 4),
        (hull(&prism(32, 0.03, 0.1)), 0.05, [0.0, 0.0, 0.2], 4),
    ];
    for (k, (floor, floor_pose)) in floors::<T>().iter().enumerate() {
        for (j, (shape, height, rpy, count)) in resting.iter().enumerate() {
            let mut names = None;
            for _ in 0..100 {
                let at = jittered(rng, [0.02, 0.01, *height], *rpy);
                let points = touch((floor, floor_pose), (shape, &at), 1e-3);
                assert_eq!(points.len(), *count, "floor {k}, shape {j}: {points:.5?}");
                let first = names.get_or_insert(features(&points));
                assert_eq!(*first, features(&points), "floor {k}, shape {j}");
                assert!(
                    points.iter().all(|p| p.separation.abs() < 2e-6 && p.normal.z > 1.0 - 1e-6)
                );
                let middle = points.iter().map(|p| p.on_b).sum::<V>() / *count as f64;
                assert!((middle - at.position).xy().norm() < 0.008, "floor {k}, shape {j}");
            }
        }
    }
    // Equal squares at 45° overlap in a regular octagon, any four corners of which would do.
    let (cube, mut names) = (cuboid::<T>([0.1; 3]), None);
    for _ in 0..100 {
        let upper = jittered(rng, [0.0, 0.0, 0.1], [0.0, 0.0, FRAC_PI_4]);
        let points = touch((&cube, &Pose::IDENTITY), (&cube, &upper), 1e-3);
        assert_eq!(*names.get_or_insert(features(&points)), features(&points));
        assert!(
            points.iter().map(|p| p.on_a.xy()).sum::<kinelet_math::nalgebra::Vector2<f64>>().norm()
                < 1e-4
        );
    }
}

fn rolling_cylinder_is_round<T: Real>() {
    let wheel = Shape::cylinder(T::of(0.05), T::of(0.04));
    for (floor, floor_pose) in &floors::<T>() {
        let mut names = None;
        for step in 0..500 {
            let angle = TAU * f64::from(step) / 500.0;
            let axle = pose([0.05 * angle - 0.15, 0.0, 0.05], [-FRAC_PI_2, 0.0, 0.0]);
            let at = axle * pose([0.0; 3], [0.0, 0.0, angle]);
            let points = touch((floor, floor_pose), (&wheel, &at), 0.01);
            assert_eq!(points.len(), 2);
            assert_eq!(*names.get_or_insert(features(&points)), features(&points));
            for point in points {
                assert!(point.separation.abs() < by_precision::<T>(1e-7, 1e-15), "{point:?}");
                assert!((point.on_b.x - at.position.x).abs() < by_precision::<T>(1e-7, 1e-15));
            }
        }
    }
}

fn tilted_cylinder_touches_at_the_lowest_point_of_its_rim<T: Real>() {
    let (coin, rng) = (Shape::cylinder(T::of(0.05), T::of(0.02)), &mut Rng::with_seed(3));
    for (floor, floor_pose) in &floors::<T>() {
        for tilt in [1e-5_f64, 1e-4, 1e-3, 0.1, 0.78, 0.79, 1.5].repeat(20) {
            let height = 0.05 * tilt.sin() + 0.01 * tilt.cos();
            let spin = pose([0.0; 3], [0.0, 0.0, between(rng, 0.0, TAU)]);
            let at = pose([0.0, 0.0, height], [tilt, 0.0, between(rng, 0.0, TAU)]) * spin;
            let points = touch((floor, floor_pose), (&coin, &at), 1e-3);
            assert!(deepest(&points).unwrap().separation.abs() < 5e-7, "{tilt}");
        }
    }
}

fn small_ball_sees_a_thin_wall_from_afar<T: Real>() {
    let (ball, size) = (Shape::sphere(T::of(0.0025)), [0.001, 0.5, 0.5]);
    for wall in [cuboid(size), hull(&box_corners(size)), mesh(&box_triangles(size))] {
        for side in [-1.0, 1.0] {
            let at = Pose::at([0.023 * side, 0.1, 0.1]);
            let points = touch((&ball, &at), (&wall, &Pose::IDENTITY), 0.025);
            assert_eq!(points.len(), 1);
            assert!((points[0].separation - 0.02).abs() < 1e-8);
            assert!((points[0].normal + V::x() * side).norm() < 1e-6);
        }
    }
}

fn box_on_its_edge_keeps_both_ends_under_a_wide_margin<T: Real>() {
    let cube = cuboid::<T>([0.1; 3]);
    let at = pose([0.0, 0.0, 0.05 * (0.05_f64.sin() + 0.05_f64.cos())], [0.05, 0.0, 0.7]);
    let points = touch((&cube, &Pose::at([0.0, 0.0, -0.05])), (&cube, &at), 1.0);
    let touching: Vec<_> = points.iter().filter(|p| p.separation.abs() < 1e-7).collect();
    assert_eq!((points.len(), touching.len()), (4, 2));
}

fn swapping_the_shapes_reverses_the_patch<T: Real>() {
    let (shape, at) =
        (Shape::capsule(T::of(0.03), T::of(0.1)), pose([0.0, 0.0, 0.04], [1.4, 0.0, 0.3]));
    for (floor, floor_pose) in &floors::<T>() {
        let forward = touch((floor, floor_pose), (&shape, &at), 0.05);
        let backward = touch((&shape, &at), (floor, floor_pose), 0.05);
        assert_eq!((forward.len(), backward.len()), (2, 2));
        for (f, b) in forward.iter().zip(&backward) {
            assert_eq!(
                (f.on_a, f.on_b, f.normal, f.parts[0]),
                (b.on_b, b.on_a, -b.normal, b.parts[1])
            );
        }
    }
}

fn compound_names_each_part<T: Real>() {
    let foot = |x, z| Part::new(Shape::sphere(T::of(0.01)), narrow(&Pose::at([x, 0.0, z])));
    let parts = [foot(-0.1, 0.0), foot(0.0, 0.5), foot(0.1, 0.0)];
    for (floor, floor_pose) in &floors::<T>() {
        let at = pose([0.0, 0.0, 0.01], [0.0, 0.0, FRAC_PI_2]);
        let mut points = touch((&Shape::compound(&parts), &at), (floor, floor_pose), 1e-3);
        points.sort_by_key(|point| point.parts[0]);
        assert_eq!(points.iter().map(|point| point.parts[0]).collect::<Vec<_>>(), [0, 2]);
        assert!((points[1].on_a - V::new(0.0, 0.1, 0.0)).norm() < 1e-7);
    }
}

fn small_shapes_rest_on_a_vast_floor<T: Real>() {
    let (rng, size, below) =
        (&mut Rng::with_seed(4), [40.0, 40.0, 0.2], Pose::at([0.0, 0.0, -0.1]));
    let (radius, length) = (T::of(0.0025), T::of(0.005));
    for (k, floor) in
        [cuboid(size), hull(&box_corners(size)), mesh(&box_triangles(size))].iter().enumerate()
    {
        for (shape, roll, count) in [
            (Shape::sphere(radius), 0.0, 1),
            (Shape::capsule(radius, length), FRAC_PI_2, 2),
            (Shape::cylinder(radius, length), FRAC_PI_2, 2),
            (Shape::cylinder(radius, length), 0.0, 4),
            (cuboid([0.005; 3]), 0.0, 4),
        ] {
            for gap in [1e-4, 0.0, -1e-5, -5e-4].repeat(25) {
                let position = vector(rng, 0.3).xy().push(0.0025 + gap);
                let at = pose(position, [roll, 0.0, between(rng, 0.0, TAU)]);
                let points = touch((&shape, &at), (floor, &below), 1e-3);
                let exact = |p: &Found| {
                    (p.separation - gap).abs() < 1e-7 && (p.normal + V::z()).norm() < 1e-6
                };
                assert!(
                    points.len() == count && points.iter().all(exact),
                    "floor {k}, {shape:?} {gap}: {points:.8?}"
                );
            }
        }
    }
}

fn rods_side_by_side_touch_at_both_ends_of_their_overlap<T: Real>() {
    let (rng, radius, length) = (&mut Rng::with_seed(5), T::of(0.01), T::of(0.1));
    let rods = [Shape::capsule(radius, length), Shape::cylinder(radius, length)];
    for (a, b) in [(0, 0), (0, 1), (1, 1)] {
        let mut names = None;
        for _ in 0..100 {
            let at = jittered(rng, [0.012, 0.016, 0.03], [0.0; 3]);
            let points = touch((&rods[a], &Pose::IDENTITY), (&rods[b], &at), 1e-3);
            assert_eq!(*names.get_or_insert(features(&points)), features(&points), "{a} {b}");
            assert_eq!(points.len(), 2);
            for z in [-0.02, 0.05] {
                assert!(
                    points.iter().any(|p| (p.on_a - V::new(0.006, 0.008, z)).norm() < 1e-5),
                    "{a} {b} {points:.6?}"
                );
            }
        }
    }
}

fn gaps_scale_with_the_shapes<T: Real>() {
    for scale in [1e-4, 1e-2, 1.0, 1e3] {
        // Two bars that cross edge to edge, and two rods that cross side to side.
        let rod = Shape::cylinder(T::of(scale), T::of(8.0 * scale));
        for (shape, reach) in
            [(cuboid([2.0, 2.0, 8.0].map(|x| x * scale)), 2_f64.sqrt()), (rod, 1.0)]
        {
            for gap in [0.3, 0.0, -0.1] {
                let a = pose([0.0; 3], [0.0, 0.0, FRAC_PI_4]);
                let b = pose([(2.0 * reach + gap) * scale, 0.0, scale], [1.0, 0.0, 0.0]) * a;
                let points = touch((&shape, &a), (&shape, &b), scale);
                let least = deepest(&points).unwrap();
                assert!((least.separation / scale - gap).abs() < 1e-5, "{scale} {gap} {least:?}");
                assert!((least.normal - V::x()).norm() < 1e-5, "{scale} {gap} {least:?}");
            }
        }
    }
}

fn values_that_are_not_finite_end_without_a_panic<T: Real>() {
    let mut shapes = floors::<T>().map(|(shape, _)| shape).to_vec();
    shapes.extend([Shape::sphere(T::ONE), Shape::capsule(T::ONE, T::ONE)]);
    for (a, b) in shapes.iter().flat_map(|a| shapes.iter().map(move |b| (a, b))) {
        for at in
            [Pose::at([f64::NAN; 3]), Pose::at([f64::INFINITY; 3]), pose([0.0; 3], [f64::NAN; 3])]
        {
            let (at, mut patches) = (narrow(&at), 0);
            contacts(a, &Pose::IDENTITY, b, &at, T::ONE, &mut |_| patches += 1);
            assert!(patches <= 392);
            assert_eq!(distance(a, &Pose::IDENTITY, b, &at), None);
            assert_eq!(b.cast_ray(&at, [T::ONE; 3], [-T::ONE; 3], T::INFINITY), None);
        }
    }
}

fn sphere_query_gives_the_bits_of_the_general_one_or_nothing<T: Real>() {
    let (ball, rng) = (Shape::sphere(T::of(0.1)), &mut Rng::with_seed(3));
    let others =
        [(Shape::plane(), true), (Shape::sphere(T::HALF), true), (cuboid([0.3; 3]), false)];
    for (other, is_handled) in others {
        for [a, b] in [[&ball, &other], [&other, &ball]] {
            let [at_a, at_b] = [0; 2].map(|_| narrow(&random_pose(rng, 0.2)));
            let [general, round] = [contacts, sphere_contacts].map(|query| {
                let mut found = Vec::new();
                query(a, &at_a, b, &at_b, T::ONE, &mut |patch: &Patch<'_, T>| {
                    let points = patch.points().iter();
                    found
                        .extend(points.map(|it| (patch.normal(), it.on_a, it.on_b, it.separation)));
                });
                found
            });
            assert_eq!(general.len(), 1);
            assert_eq!(round, if is_handled { general } else { Vec::new() });
        }
    }
}
