//! A mesh must feel like the surface that it stands for.

use std::f64::consts::FRAC_PI_2;

use fastrand::Rng;
use kinelet_math::{Pose, Real};
use kinelet_shape::Shape;

use crate::specimens::*;

in_both_precisions!(
    tool_dragged_over_a_flat_mesh_feels_a_plane,
    box_mesh_feels_like_a_box,
    hills_are_touched_where_they_are_nearest,
    corner_of_a_room_gives_one_patch_for_each_wall,
    sheet_is_touched_from_either_side,
    box_rests_across_a_ridge,
    box_on_the_top_of_a_sheet_is_pushed_only_up,
    rod_that_reaches_under_a_table_is_not_in_its_top,
    sunken_hull_that_overhangs_its_tip_is_pushed_up,
    no_ray_slips_between_triangles,
);

fn tools<T: Real>() -> [Shape<'static, T>; 5] {
    let (radius, length) = (T::of(0.02), T::of(0.09));
    [
        Shape::sphere(radius),
        Shape::capsule(radius, length),
        Shape::cylinder(radius, length),
        cuboid([0.12, 0.04, 0.06]),
        hull(&prism(4, 0.04, 0.05)),
    ]
}

fn tool_dragged_over_a_flat_mesh_feels_a_plane<T: Real>() {
    let (floor, plane) = (mesh::<T>(&terrain(20, |_, _| 0.0)), Shape::plane());
    let tilt = pose([0.1, 0.0, 0.2], [0.3, -0.2, 0.5]);
    for (k, tool) in tools::<T>().iter().enumerate() {
        for rpy in [[0.0; 3], [FRAC_PI_2, 0.0, 0.0], [0.4, 0.3, 0.2]] {
            for gap in [1e-3, 0.0, -2e-3] {
                let turned = pose([0.0; 3], rpy);
                let lowest = tool.bounds(&narrow(&turned)).low().z.as_f64();
                let mut names = None;
                // The path meets vertices, runs along edges and crosses them.
                for step in 0..120 {
                    let (x, y) =
                        (0.0025 * f64::from(step), 0.00125 * f64::from((step - 40).max(0)));
                    let at = tilt * pose([x - 0.15, y, gap - lowest], rpy);
                    let points = touch((&floor, &tilt), (tool, &at), 3e-3);
                    let expected = touch((&plane, &tilt), (tool, &at), 3e-3);
                    let case = format!("tool {k}, {rpy:?}, gap {gap}, step {step}");
                    assert_eq!(points.len(), expected.len(), "{case}: {points:.5?}");
                    assert_eq!(
                        *names.get_or_insert(features(&points)),
                        features(&points),
                        "{case}"
                    );
                    for e in &expected {
                        let same = |p: &Found| {
                            (p.on_b - e.on_b).norm() < 1e-6
                                && (p.normal - e.normal).norm() < 1e-6
                                && (p.separation - e.separation).abs() < 1e-7
                        };
                        assert!(points.iter().any(same), "{case}: {points:.5?}");
                    }
                }
            }
        }
    }
}

fn box_mesh_feels_like_a_box<T: Real>() {
    let (size, rng, origin) = ([0.3, 0.2, 0.1], &mut Rng::with_seed(1), Pose::IDENTITY);
    let (surface, solid) = (mesh::<T>(&box_triangles(size)), cuboid::<T>(size));
    for trial in 0..1000 {
        for (k, tool) in tools::<T>().iter().enumerate() {
            let mut at = random_pose(rng, 0.2);
            if trial % 2 == 0 {
                at = pose(at.position, [(); 3].map(|()| f64::from(rng.u8(0..4)) * FRAC_PI_2));
            }
            let near =
                kinelet_shape::distance(&solid, &Pose::IDENTITY, tool, &narrow(&at)).unwrap();
            let gap = [5e-3, 0.0, -2e-5][trial % 3];
            at.position += widen(&near.normal) * (gap - near.distance.as_f64());
            let points = touch((&surface, &origin), (tool, &at), 0.01);
            let least = deepest(&points).unwrap_or_else(|| panic!("tool {k}, trial {trial}"));
            assert!((least.separation - gap).abs() < 1e-4, "tool {k}, trial {trial}: {points:.5?}");
        }
    }
}

fn hills_are_touched_where_they_are_nearest<T: Real>() {
    let (rng, origin) = (&mut Rng::with_seed(3), Pose::IDENTITY);
    for relief in [1e-5, 1e-3, 0.01, 0.06] {
        let hills =
            mesh::<T>(&terrain(25, |x, y| relief * (19.0 * x).sin() * (13.0 * y + x).cos()));
        for trial in 0..crate::trials() / 2 {
            for (k, tool) in tools::<T>().iter().enumerate() {
                let mut at = random_pose(rng, 0.3);
                if trial % 2 == 0 {
                    at = pose(at.position, [f64::from(rng.u8(0..2)) * FRAC_PI_2, 0.0, 0.0]);
                }
                at.position.z = 0.15;
                let gap = |at: &Pose<f64>| {
                    let near = kinelet_shape::distance(&hills, &Pose::IDENTITY, tool, &narrow(at));
                    near.unwrap().distance.as_f64()
                };
                for _ in 0..4 {
                    at.position.z -= gap(&at);
                }
                let expected = gap(&at);
                let points = touch((&hills, &origin), (tool, &at), expected + 2e-3);
                let least = deepest(&points).map_or(f64::INFINITY, |point| point.separation);
                assert!(
                    (least - expected).abs() < 4e-5,
                    "{relief}, tool {k}, trial {trial}: {expected}, {points:.5?}"
                );
            }
        }
    }
}

fn corner_of_a_room_gives_one_patch_for_each_wall<T: Real>() {
    let inward: Vec<_> = box_triangles([1.0; 3]).iter().map(|&[a, b, c]| [a, c, b]).collect();
    let (room, at) = (mesh::<T>(&inward), Pose::at([-0.48; 3]));
    for (tool, each) in [(Shape::sphere(T::of(0.02)), 1), (cuboid([0.04; 3]), 4)] {
        let points = touch((&room, &Pose::IDENTITY), (&tool, &at), 0.01);
        assert_eq!(points.len(), 3 * each);
        for axis in [V::x(), V::y(), V::z()] {
            assert_eq!(points.iter().filter(|p| (p.normal - axis).norm() < 1e-6).count(), each);
        }
    }
}

fn sheet_is_touched_from_either_side<T: Real>() {
    let (sheet, ball) = (mesh::<T>(&terrain(4, |_, _| 0.0)), Shape::sphere(T::of(0.05)));
    for (center, normal) in [
        ([0.1, 0.0, 0.05], [0.0, 0.0, 1.0]),
        ([0.1, 0.0, -0.05], [0.0, 0.0, -1.0]),
        ([0.53, 0.1, -0.04], [0.6, 0.0, -0.8]),
        ([0.55, 0.0, 0.0], [1.0, 0.0, 0.0]),
    ] {
        let points = touch((&sheet, &Pose::IDENTITY), (&ball, &Pose::at(center)), 0.03);
        assert_eq!(points.len(), 1, "{center:?}: {points:.5?}");
        assert!(
            (points[0].normal - V::from(normal)).norm() < 1e-5 && points[0].separation.abs() < 1e-6
        );
    }
}

fn box_on_the_top_of_a_sheet_is_pushed_only_up<T: Real>() {
    let (rng, slab) = (&mut Rng::with_seed(4), cuboid::<T>([0.12, 0.1, 0.02]));
    let spire = (mesh::<T>(&terrain(20, |x, y| -2.0 * x.hypot(y))), Pose::IDENTITY);
    let fence = (mesh(&terrain(20, |_, _| 0.0)), pose([0.0, 0.0, -0.5], [FRAC_PI_2, 0.0, 0.0]));
    for (k, (sheet, sheet_pose)) in [spire, fence].iter().enumerate() {
        for gap in [0.0, -1e-5, -2e-4].repeat(100) {
            let at = pose(vector(rng, 0.03).xy().push(0.01 + gap), [0.0, 0.0, rng.f64()]);
            let points = touch((sheet, sheet_pose), (&slab, &at), 1e-3);
            let least = deepest(&points).unwrap();
            assert!(
                (least.separation - gap).abs() < 1e-6 && least.normal.z > 0.999,
                "{k} {gap} {least:.5?}"
            );
        }
    }
}

fn box_rests_across_a_ridge<T: Real>() {
    let (roof, cube) = (mesh::<T>(&terrain(20, |x, _| -0.5 * x.abs())), cuboid::<T>([0.12; 3]));
    let points = touch((&roof, &Pose::IDENTITY), (&cube, &Pose::at([0.01, 0.02, 0.06])), 1e-3);
    assert!(
        points.iter().all(|p| p.normal.z > 1.0 - 1e-6 && p.separation.abs() < 1e-6),
        "{points:.5?}"
    );
    for end in [-0.04, 0.08] {
        assert!(
            points.iter().any(|p| (p.on_a - V::new(0.0, end, 0.0)).norm() < 1e-6),
            "{points:.5?}"
        );
    }
}

fn rod_that_reaches_under_a_table_is_not_in_its_top<T: Real>() {
    let (table, rod) =
        (mesh::<T>(&box_triangles([1.0, 1.0, 0.01])), Shape::capsule(T::of(0.005), T::of(0.4)));
    let at = pose([0.56, 0.0, 0.01], [0.0, 0.8, 0.0]);
    let points = touch((&table, &Pose::IDENTITY), (&rod, &at), 0.1);
    assert!(deepest(&points).unwrap().separation > 0.02, "{points:.5?}");
}

fn sunken_hull_that_overhangs_its_tip_is_pushed_up<T: Real>() {
    let floor = mesh::<T>(&terrain(20, |_, _| 0.0));
    let spike = [[0.0; 3], [0.1, 0.01, 0.05], [0.1, -0.01, 0.05], [0.09, 0.0, 0.06]].map(V::from);
    let spike = hull(&spike);
    for step in 0..100 {
        let at = Pose::at([0.001 * f64::from(step), 0.02, -0.003]);
        let points = touch((&floor, &Pose::IDENTITY), (&spike, &at), 1e-3);
        assert!(deepest(&points).unwrap().separation < -1e-4, "{step}");
        assert!(points.iter().all(|point| point.normal.z > 1.0 - 1e-6));
    }
}

fn no_ray_slips_between_triangles<T: Real>() {
    let (triangles, rng) = (terrain(7, |x, y| 0.1 * x * y), &mut Rng::with_seed(2));
    let surface = mesh::<T>(&triangles);
    for [a, b, _] in triangles.repeat(10) {
        let target = a.lerp(&b, [0.0, rng.f64()][rng.usize(0..2)]);
        let origin = target + V::z() + vector(rng, 0.5) * f64::from(rng.u8(0..2));
        let heading = (target - origin).map(T::of);
        let hit = surface.cast_ray(&Pose::IDENTITY, origin.map(T::of), heading, T::INFINITY);
        assert!((widen(&hit.unwrap().point) - target).norm() < 1e-5);
    }
}
