//! Instructions and stack for the contact points of each pair, in `f32`, and a check of their count.
#![no_std]
#![no_main]

use core::f32::consts::{FRAC_PI_2, FRAC_PI_4};
use core::hint::black_box;
use kinelet_firmware::{Counter, exit, stack};
use kinelet_math::{Pose, rotation};
use kinelet_shape::*;

#[cortex_m_rt::entry]
fn main() -> ! {
    let corners: [[f32; 3]; 8] =
        core::array::from_fn(|i| [1, 2, 4].map(|bit| if i & bit == 0 { -0.05 } else { 0.05 }));
    let (mut vertices, mut faces, mut outlines) = (corners, [HullFace::default(); 16], [0; 48]);
    let hull = ConvexHull::build(&corners, &mut vertices, &mut faces, &mut outlines).unwrap();
    let square = [[-0.5, -0.5, 0.0], [0.5, -0.5, 0.0], [0.5, 0.5, 0.0], [-0.5, 0.5, 0.0]];
    let (mut neighbors, mut nodes) = ([[0; 3]; 2], [MeshNode::default(); 3]);
    let mesh =
        TriangleMesh::build(&square, &[[0, 1, 2], [0, 2, 3]], &mut neighbors, &mut nodes).unwrap();
    let (hull, mesh, plane) = (Shape::hull(&hull), Shape::mesh(&mesh), Shape::plane());
    let (ball, cube, slab) =
        (Shape::sphere(0.05), Shape::cuboid([0.1; 3]), Shape::cuboid([1.0, 1.0, 0.1]));
    let (capsule, cylinder) = (Shape::capsule(0.05, 0.1), Shape::cylinder(0.05, 0.1));
    let turned = |z: f32, rpy| Pose::new([0.005, 0.0, z], rotation::from_rpy(rpy));
    let (above, lying) = (|z| turned(z, [0.0; 3]), |z| turned(z, [FRAC_PI_2, 0.0, 0.0]));
    let (level, across) = (Pose::IDENTITY, turned(0.0, [0.0, FRAC_PI_2, 0.0]));
    let (ridge, keel) = (turned(0.0, [FRAC_PI_4, 0.0, 0.0]), turned(0.1414, [0.0, FRAC_PI_4, 0.0]));

    let (mut counter, mut right) = (Counter::take(), true);
    for (name, a, pose_a, b, pose_b, expected) in [
        ("plane, sphere", plane, level, ball, above(0.05), 1),
        ("plane, box", plane, level, cube, above(0.05), 4),
        ("box, plane", cube, above(0.05), plane, level, 4),
        ("plane, capsule", plane, level, capsule, lying(0.05), 2),
        ("plane, cylinder", plane, level, cylinder, above(0.05), 4),
        ("plane, hull", plane, level, hull, above(0.05), 4),
        ("sphere, sphere", ball, level, ball, above(0.1), 1),
        ("box, sphere", cube, level, ball, above(0.1), 1),
        ("boxes, stacked", cube, level, cube, above(0.1), 4),
        ("boxes, yawed", cube, level, cube, turned(0.1, [0.0, 0.0, 0.7]), 4),
        ("boxes, edge to edge", cube, ridge, cube, keel, 1),
        ("box, lying cylinder", slab, level, cylinder, lying(0.1), 2),
        ("box, standing cylinder", slab, level, cylinder, above(0.1), 4),
        ("capsules, crossed", capsule, across, capsule, lying(0.1), 1),
        ("cylinders, crossed", cylinder, across, cylinder, lying(0.1), 1),
        ("cylinders, sunk", cylinder, across, cylinder, lying(0.02), 1),
        ("hulls, stacked", hull, level, hull, above(0.1), 4),
        ("mesh, sphere", mesh, level, ball, above(0.05), 1),
        ("mesh, box", mesh, level, cube, above(0.05), 4),
        ("mesh, box sunk", mesh, level, cube, above(0.048), 4),
    ] {
        let (a, pose_a, b, pose_b, margin) = black_box((&a, &pose_a, &b, &pose_b, 1e-3));
        let mut points = 0;
        let mut work =
            || contacts(a, pose_a, b, pose_b, margin, &mut |patch| points = patch.points().len());
        let (instructions, bytes) = (counter.count(&mut work).1, stack::measure(&mut work).1);
        defmt::println!("{=str}: {} instructions, {} bytes of stack", name, instructions, bytes);
        right &= points == expected;
    }

    let mut pile = [0.0, 0.05, 0.15, 0.25, 0.35, 0.45].map(|z| cube.bounds(&above(z)).grown(1e-3));
    pile[0] = plane.bounds(&level);
    for count in [2, 6] {
        let (bounds, mut pairs) = (black_box(&pile[..count]), 0);
        let (_, instructions) =
            counter.count(|| overlapping_pairs(bounds, &mut [], &mut |_, _| pairs += 1));
        defmt::println!("broad phase of {}: {} instructions", count, instructions);
        right &= pairs == count - 1;
    }
    exit(right)
}
