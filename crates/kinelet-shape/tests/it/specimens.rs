//! Shapes and poses for the tests, described in `f64` and run in either precision.

use fastrand::Rng;
use kinelet_math::{Pose, Real, Vector3, rotation};
use kinelet_shape::{ConvexHull, HullFace, MeshNode, Shape, ShapeError, TriangleMesh, contacts};

pub(crate) type V = Vector3<f64>;

pub(crate) fn between(rng: &mut Rng, low: f64, high: f64) -> f64 {
    low + (high - low) * rng.f64()
}

pub(crate) fn vector(rng: &mut Rng, size: f64) -> V {
    V::from_fn(|_, _| between(rng, -size, size))
}

pub(crate) fn pose(position: impl Into<V>, rpy: [f64; 3]) -> Pose<f64> {
    Pose::new(position, rotation::from_rpy(rpy))
}

pub(crate) fn random_pose(rng: &mut Rng, size: f64) -> Pose<f64> {
    pose(vector(rng, size), vector(rng, 3.2).into())
}

pub(crate) fn narrow<T: Real>(pose: &Pose<f64>) -> Pose<T> {
    let [[x, y, z, w]] = pose.rotation.coords.map(T::of).data.0;
    Pose::new(pose.position.map(T::of), rotation::from_wxyz_unchecked(w, x, y, z))
}

pub(crate) fn widen<T: Real>(v: &Vector3<T>) -> V {
    v.map(T::as_f64)
}

/// One bound for `f32`, and another for `f64`.
pub(crate) fn by_precision<T: Real>(single: f64, double: f64) -> f64 {
    if T::BITS == 32 { single } else { double }
}

pub(crate) fn cuboid<T: Real>(size: [f64; 3]) -> Shape<'static, T> {
    Shape::cuboid(size.map(T::of))
}

pub(crate) fn narrow_points<T: Real>(points: &[V]) -> &'static [[T; 3]] {
    points.iter().map(|p| p.map(T::of).into()).collect::<Vec<_>>().leak()
}

pub(crate) fn try_hull<T: Real>(points: &[V]) -> Result<ConvexHull<'static, T>, ShapeError> {
    let n = points.len();
    let (vertices, faces) = (vec![[T::ZERO; 3]; n].leak(), vec![HullFace::default(); 2 * n].leak());
    ConvexHull::build(narrow_points(points), vertices, faces, vec![0; 6 * n].leak())
}

pub(crate) fn hull<T: Real>(points: &[V]) -> Shape<'static, T> {
    Shape::hull(Box::leak(Box::new(try_hull(points).unwrap())))
}

/// A mesh in which, as in an STL file, no two triangles share an index.
pub(crate) fn mesh<T: Real>(triangles: &[[V; 3]]) -> Shape<'static, T> {
    let n = triangles.len();
    let indices: Vec<_> = (0..n as u32).map(|i| [3 * i, 3 * i + 1, 3 * i + 2]).collect();
    let (neighbors, nodes) = (vec![[0; 3]; n].leak(), vec![MeshNode::default(); 2 * n].leak());
    let vertices = narrow_points(triangles.as_flattened());
    let mesh = TriangleMesh::build(vertices, indices.leak(), neighbors, nodes).unwrap();
    Shape::mesh(Box::leak(Box::new(mesh)))
}

pub(crate) fn box_corners(size: [f64; 3]) -> Vec<V> {
    (0..8).map(|i| V::from_fn(|k, _| size[k] * (f64::from(i >> k & 1) - 0.5))).collect()
}

pub(crate) fn box_triangles(size: [f64; 3]) -> Vec<[V; 3]> {
    let corners = box_corners(size);
    let faces =
        [[0, 2, 3, 1], [4, 5, 7, 6], [0, 1, 5, 4], [2, 6, 7, 3], [0, 4, 6, 2], [1, 3, 7, 5]];
    let halves = faces.iter().flat_map(|&[a, b, c, d]| [[a, b, c], [a, c, d]]);
    halves.map(|triangle| triangle.map(|i| corners[i])).collect()
}

pub(crate) fn prism(sides: u32, radius: f64, length: f64) -> Vec<V> {
    let corner = |i: u32| {
        let angle = std::f64::consts::TAU * f64::from(i / 2) / f64::from(sides);
        V::new(radius * angle.cos(), radius * angle.sin(), length * (f64::from(i % 2) - 0.5))
    };
    (0..2 * sides).map(corner).collect()
}

/// The surface `z = height(x, y)` over a square of side 1 about the origin.
pub(crate) fn terrain(cells: u32, height: impl Fn(f64, f64) -> f64) -> Vec<[V; 3]> {
    let at = |i: u32, j: u32| {
        let [x, y] = [i, j].map(|i| f64::from(i) / f64::from(cells) - 0.5);
        V::new(x, y, height(x, y))
    };
    let cell = |k: u32| {
        let (i, j) = (k % cells, k / cells);
        [[at(i, j), at(i + 1, j), at(i + 1, j + 1)], [at(i, j), at(i + 1, j + 1), at(i, j + 1)]]
    };
    (0..cells * cells).flat_map(cell).collect()
}

/// A contact point with its patch's data, in `f64`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Found {
    pub(crate) normal: V,
    pub(crate) on_a: V,
    pub(crate) on_b: V,
    pub(crate) separation: f64,
    pub(crate) feature: u32,
    pub(crate) parts: [u32; 2],
}

/// All points, sorted by feature, after checking what holds for every patch.
#[track_caller]
pub(crate) fn touch<T: Real>(
    (a, pose_a): (&Shape<'_, T>, &Pose<f64>),
    (b, pose_b): (&Shape<'_, T>, &Pose<f64>),
    margin: f64,
) -> Vec<Found> {
    let mut all = Vec::new();
    contacts(a, &narrow(pose_a), b, &narrow(pose_b), T::of(margin), &mut |patch| {
        assert!((1..=4).contains(&patch.points().len()));
        all.extend(patch.points().iter().map(|point| Found {
            normal: widen(&patch.normal()),
            on_a: widen(&point.on_a),
            on_b: widen(&point.on_b),
            separation: point.separation.as_f64(),
            feature: point.feature,
            parts: patch.parts(),
        }));
    });
    all.sort_by_key(|point| point.feature);
    for point in &all {
        assert!((point.normal.norm() - 1.0).abs() < 1e-5, "{point:?}");
        assert!(
            (point.on_a + point.normal * point.separation - point.on_b).norm()
                < 1e-6 * point.on_a.norm().max(1.0)
        );
        assert!(point.separation <= T::of(margin).as_f64());
    }
    assert!(all.windows(2).all(|pair| pair[0].feature != pair[1].feature), "{all:.5?}");
    all
}

pub(crate) fn deepest(points: &[Found]) -> Option<&Found> {
    points.iter().min_by(|a, b| a.separation.total_cmp(&b.separation))
}

pub(crate) fn features(points: &[Found]) -> Vec<u32> {
    points.iter().map(|point| point.feature).collect()
}
