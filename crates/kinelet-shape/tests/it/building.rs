//! Hulls and meshes from raw points, and the refusal of bad shapes.

use fastrand::Rng;
use kinelet_math::{Pose, Real};
use kinelet_shape::{ConvexHull, HullFace, MeshNode, Part, Shape, ShapeError, TriangleMesh};

use crate::specimens::*;

in_both_precisions!(
    hull_of_a_lattice_is_its_box,
    hull_of_points_on_a_sphere_has_them_all,
    prism_keeps_its_flat_caps_after_rounding,
    simplified_hull_keeps_its_tolerance_however_thin,
    nearly_coplanar_points_give_their_box_at_any_noise,
    bad_shapes_are_refused,
);

fn hull_of_a_lattice_is_its_box<T: Real>() {
    let rng = &mut Rng::with_seed(1);
    for trial in 0..200 {
        let at = if trial == 0 { Pose::IDENTITY } else { random_pose(rng, 2.0) };
        let lattice =
            |i: i32| V::new(f64::from(i % 4), f64::from(i / 4 % 4), f64::from(i / 16 % 4));
        let mut points: Vec<_> = (0..128).map(|i| at.transform_point(&lattice(i))).collect();
        rng.shuffle(&mut points);
        let hull = try_hull::<T>(&points).unwrap();
        assert_eq!((hull.vertices().len(), hull.faces().len()), (8, 6), "trial {trial}");
        assert!((Shape::hull(&hull).volume().unwrap().as_f64() - 27.0).abs() < 1e-4);
    }
}

fn hull_of_points_on_a_sphere_has_them_all<T: Real>() {
    let rng = &mut Rng::with_seed(2);
    for count in (4..100).chain([1000]) {
        let points: Vec<_> = (0..count).map(|_| vector(rng, 1.0).normalize()).collect();
        assert_eq!(try_hull::<T>(&points).unwrap().vertices().len(), count);
    }
}

/// The least that `hull` must grow about the mean of its vertices to hold every point, less 1.
fn shortfall<T: Real>(hull: &ConvexHull<'_, T>, points: &[V]) -> f64 {
    let vertices = hull.vertices().iter().map(|&vertex| widen(&vertex.into()));
    let center = vertices.sum::<V>() / hull.vertices().len() as f64;
    let of_face = |face: &HullFace<T>| {
        let (normal, offset) = (widen(&face.to_parts().0.into()), face.to_parts().1.as_f64());
        let reach = points.iter().map(|point| normal.dot(point)).fold(f64::MIN, f64::max);
        (reach - offset) / (offset - normal.dot(&center))
    };
    hull.faces().iter().map(of_face).fold(0.0, f64::max)
}

fn simplified_hull_keeps_its_tolerance_however_thin<T: Real>() {
    let rng = &mut Rng::with_seed(4);
    let ball: Vec<_> = (0..5000).map(|_| vector(rng, 1.0).normalize()).collect();
    let fullest = try_hull::<T>(&ball).unwrap();
    assert!(fullest.vertices().len() == 1024 && shortfall(&fullest, &ball) < 0.005);
    for axes in [[1.0, 1.0, 1.0], [1.0, 1.0, 0.01], [1e3, 10.0, 10.0], [1e-4, 2e-4, 1e-4]] {
        let points: Vec<_> = ball.iter().map(|point| point.component_mul(&V::from(axes))).collect();
        let (mut vertices, mut faces) = ([[T::ZERO; 3]; 500], [HullFace::default(); 1000]);
        let (narrow, mut corners) = (narrow_points(&points), [0; 3000]);
        let hull = ConvexHull::build_simplified(
            narrow,
            T::of(0.01),
            &mut vertices,
            &mut faces,
            &mut corners,
        )
        .unwrap();
        assert!(shortfall(&hull, &points) < 0.0101, "{axes:?}");
        let volume = Shape::hull(&hull).volume().unwrap().as_f64() / axes.iter().product::<f64>();
        assert!((0.97..1.0).contains(&(volume / (4.0 / 3.0 * std::f64::consts::PI))), "{axes:?}");
    }
}

fn nearly_coplanar_points_give_their_box_at_any_noise<T: Real>() {
    let rng = &mut Rng::with_seed(5);
    for trial in 0..140 {
        let (noise, at) = (1e-9 * 1.1_f64.powi(trial), random_pose(rng, 0.5));
        let on_a_face = |_| {
            let mut point = vector(rng, 0.5).map(|x| x.clamp(-0.5, 0.5));
            (0..rng.usize(1..3)).for_each(|_| point[rng.usize(..3)] = rng.f64().round() - 0.5);
            point
        };
        let mut points: Vec<_> = (0..200).map(on_a_face).chain(box_corners([1.0; 3])).collect();
        points.iter_mut().for_each(|it| *it = at.transform_point(&(*it + vector(rng, noise))));
        let hull = try_hull::<T>(&points).unwrap();
        assert!(shortfall(&hull, &points) < 1e-5, "{noise}");
        let volume = Shape::hull(&hull).volume().unwrap().as_f64();
        assert!((volume - 1.0).abs() < 1e-5 + 8.0 * noise, "{noise}: {volume}");
    }
}

fn prism_keeps_its_flat_caps_after_rounding<T: Real>() {
    let rng = &mut Rng::with_seed(3);
    for sides in 3..130 {
        let at = random_pose(rng, 0.05);
        let rounded = |p: &V| at.transform_point(p).map(|x| f64::from(x as f32));
        let mut points: Vec<_> = prism(sides, 0.03, 0.1).iter().map(rounded).collect();
        rng.shuffle(&mut points);
        assert_eq!(try_hull::<T>(&points).unwrap().faces().len(), sides as usize + 2);
    }
}

fn bad_shapes_are_refused<T: Real>() {
    for bad in [-1.0, 0.0, f64::NAN, f64::INFINITY] {
        assert_eq!(Shape::sphere(T::of(bad)).validate(), Err(ShapeError::Radius));
        assert_eq!(Shape::cylinder(T::ONE, T::of(bad)).validate(), Err(ShapeError::Length));
        assert_eq!(cuboid::<T>([1.0, bad, 1.0]).validate(), Err(ShapeError::Size));
    }
    let ball = [Part::new(Shape::sphere(T::ONE), Pose::IDENTITY)];
    for inner in [Shape::plane(), Shape::compound(&ball), Shape::sphere(T::ZERO)] {
        let parts = [ball[0], Part::new(inner, Pose::IDENTITY)];
        assert!(matches!(
            Shape::compound(&parts).validate(),
            Err(ShapeError::Part { index: 1, .. })
        ));
    }
    assert_eq!(Shape::<T>::compound(&[]).validate(), Err(ShapeError::Empty));
    for flat in [&[][..], &[V::x(); 5], &prism(7, 1.0, 0.0), &box_corners([1.0, 0.0, 0.0])] {
        assert_eq!(try_hull::<T>(flat), Err(ShapeError::Flat));
    }
    assert!(matches!(
        try_hull::<T>(&[V::x(), V::repeat(f64::NAN)]),
        Err(ShapeError::Vertex { index: 1, .. })
    ));

    let cube = try_hull::<T>(&box_corners([1.0; 3])).unwrap();
    let lidless = ConvexHull::from_parts(cube.vertices(), &cube.faces()[1..], cube.corners());
    assert_eq!(Shape::hull(&lidless).validate(), Err(ShapeError::DerivedData));
    let (mut vertices, mut faces) = ([[T::ZERO; 3]; 8], [HullFace::default(); 5]);
    let short = ConvexHull::build(cube.vertices(), &mut vertices, &mut faces, &mut [0; 24]).err();
    assert!(matches!(short, Some(ShapeError::Storage { what: "faces", .. })));

    let build = |triangles: &[[u32; 3]]| {
        let mut nodes = [MeshNode::default(); 2];
        TriangleMesh::build(cube.vertices(), triangles, &mut [[0; 3]; 2], &mut nodes).err()
    };
    assert!(matches!(build(&[[0, 1, 2], [0, 1, 8]]), Some(ShapeError::Triangle { index: 1, .. })));
    assert!(matches!(
        build(&[[0, 1, 2]; 2]),
        Some(ShapeError::Storage { what: "nodes", needed: 3, .. })
    ));
    assert_eq!(build(&[]), Some(ShapeError::Empty));
}

#[test]
fn mesh_written_out_as_statics_is_the_one_built() {
    static VERTICES: [[f32; 3]; 3] = [[0.0; 3], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]];
    static NODES: [MeshNode<f32>; 1] = [MeshNode::from_parts([0.0; 3], [1.0, 1.0, 0.0], 1 << 31)];
    static MESH: TriangleMesh<'static, f32> =
        TriangleMesh::from_parts(&VERTICES, &[[0, 1, 2]], &[[u32::MAX; 3]], &NODES, false);
    static SHAPE: Shape<'static, f32> = Shape::mesh(&MESH);
    assert_eq!(SHAPE.validate(), Ok(()));
    assert_eq!(SHAPE, mesh(&[[V::zeros(), V::x(), V::y()]]));
}

#[cfg(feature = "std")]
#[test]
fn owned_mesh_stores_each_vertex_once() {
    let soup: Vec<[f64; 3]> = box_triangles([1.0; 3]).concat().iter().map(|&v| v.into()).collect();
    let triangles: Vec<_> = (0..12).map(|i| [3 * i, 3 * i + 1, 3 * i + 2]).collect();
    let owned = kinelet_shape::OwnedMesh::new(&soup, &triangles).unwrap();
    assert_eq!((owned.as_mesh().vertices().len(), owned.as_mesh().is_closed()), (8, true));
    assert_eq!(kinelet_shape::OwnedHull::new(&soup).unwrap().as_hull().faces().len(), 6);
}
