//! Contact points: the choice of method for each pair of shapes.

mod boxes;
mod candidates;
mod clip;
mod general;
mod merger;
mod plane;
mod sphere;
mod sweep;
mod triangles;
mod way_out;

use kinelet_math::{Pose, Real, Vector3, rolled};

pub use sweep::{Moving, Sinkage, swept_contacts, swept_sphere_contacts};

use crate::{ContactPoint, Patch, Shape, TriangleMesh};

/// Reports where two shapes touch, overlap or come within `margin` (m) of each other.
///
/// Poses are in the world frame. The margin may be far larger than the shapes. Two convex shapes,
/// or one and a plane, give at most one patch; a compound gives one for each part, and a mesh one
/// for each plane, edge or vertex touched. Planes and meshes give nothing against each other.
///
/// Shapes should have passed [`Shape::validate`]. Others give meaningless points, but never a panic
/// or an endless loop.
#[inline]
pub fn contacts<T: Real>(
    a: &Shape<'_, T>,
    pose_a: &Pose<T>,
    b: &Shape<'_, T>,
    pose_b: &Pose<T>,
    margin: T,
    report: &mut dyn FnMut(&Patch<'_, T>),
) {
    let mut sink = Sink { report, margin, swapped: false, parts: [0; 2], salt: 0 };
    if matches!(a, Shape::Compound(_)) || matches!(b, Shape::Compound(_)) {
        compounds(a, pose_a, b, pose_b, &mut sink);
    } else {
        singles(a, pose_a, b, pose_b, &mut sink);
    }
}

/// [`contacts`] between a sphere and a sphere or a plane, in a fraction of the flash. Any other
/// pair gives nothing.
pub fn sphere_contacts<T: Real>(
    a: &Shape<'_, T>,
    pose_a: &Pose<T>,
    b: &Shape<'_, T>,
    pose_b: &Pose<T>,
    margin: T,
    report: &mut dyn FnMut(&Patch<'_, T>),
) {
    let sink = &mut Sink { report, margin, swapped: false, parts: [0; 2], salt: 0 };
    spheres(a, pose_a, b, pose_b, sink);
}

#[inline]
fn spheres<T: Real>(
    a: &Shape<'_, T>,
    pose_a: &Pose<T>,
    b: &Shape<'_, T>,
    pose_b: &Pose<T>,
    sink: &mut Sink<'_, T>,
) {
    sink.swapped = rank(a) < rank(b);
    let (a, pose_a, b, pose_b) =
        if sink.swapped { (b, pose_b, a, pose_a) } else { (a, pose_a, b, pose_b) };
    match (a, b) {
        (Shape::Plane, Shape::Sphere { radius }) => plane::sphere(pose_a, *radius, pose_b, sink),
        (Shape::Sphere { .. }, Shape::Sphere { radius }) => {
            sphere::primitive(a, pose_a, *radius, pose_b, sink)
        }
        _ => {}
    }
}

#[inline(never)]
fn compounds<T: Real>(
    a: &Shape<'_, T>,
    pose_a: &Pose<T>,
    b: &Shape<'_, T>,
    pose_b: &Pose<T>,
    sink: &mut Sink<'_, T>,
) {
    for (i, a, pose_a) in a.pieces(pose_a) {
        let reach = a.culling_radius() + sink.margin;
        for (j, b, pose_b) in b.pieces(pose_b) {
            let reach = reach + b.culling_radius();
            if (pose_b.position - pose_a.position).norm_squared() <= reach * reach {
                (sink.parts, sink.salt) = ([i, j], mix(mix(1, i), j));
                singles(a, &pose_a, b, &pose_b, sink);
            }
        }
    }
}

/// Each method takes its pair in this order.
pub(crate) fn rank<T: Real>(shape: &Shape<'_, T>) -> u8 {
    match shape {
        Shape::Sphere { .. } => 0,
        Shape::Box { .. } => 1,
        Shape::Capsule { .. } => 2,
        Shape::Cylinder { .. } => 3,
        Shape::Plane => 6,
        Shape::Hull(_) => 4,
        Shape::Compound(_) => 7,
        Shape::Mesh(_) => 5,
    }
}

#[inline(never)]
fn singles<T: Real>(
    a: &Shape<'_, T>,
    pose_a: &Pose<T>,
    b: &Shape<'_, T>,
    pose_b: &Pose<T>,
    sink: &mut Sink<'_, T>,
) {
    sink.swapped = rank(a) < rank(b);
    let (a, pose_a, b, pose_b) =
        if sink.swapped { (b, pose_b, a, pose_a) } else { (a, pose_a, b, pose_b) };
    match (a, b) {
        (Shape::Plane, Shape::Sphere { radius }) => plane::sphere(pose_a, *radius, pose_b, sink),
        (Shape::Plane, Shape::Box { size }) => plane::cuboid(pose_a, size, pose_b, sink),
        (Shape::Plane, _) => plane::convex(pose_a, b, pose_b, sink),
        (Shape::Mesh(mesh), _) => (mesh.method.0)(mesh, pose_a, b, pose_b, sink),
        (Shape::Hull(_), _) => general::pair(a, pose_a, b, pose_b, sink),
        (_, Shape::Sphere { radius }) => sphere::primitive(a, pose_a, *radius, pose_b, sink),
        (Shape::Box { size: size_a }, Shape::Box { size: size_b })
            if boxes::face(size_a, pose_a, size_b, pose_b, sink) => {}
        _ => general::pair(a, pose_a, b, pose_b, sink),
    }
}

/// The code for contact with a mesh. Each mesh carries it, so that firmware without a mesh does not
/// link it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct MeshMethod<T: Real>(MeshFunction<T>);

type MeshFunction<T> =
    fn(&TriangleMesh<'_, T>, &Pose<T>, &Shape<'_, T>, &Pose<T>, &mut Sink<'_, T>);

impl<T: Real> MeshMethod<T> {
    pub(crate) const ONLY: Self = Self(triangles::convex);
}

impl<T: Real> PartialEq for MeshMethod<T> {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

/// Where a method sends its points, to be put back in the caller's order.
struct Sink<'r, T: Real> {
    report: &'r mut dyn FnMut(&Patch<'_, T>),
    margin: T,
    swapped: bool,
    /// In the caller's order.
    parts: [u32; 2],
    /// Keeps the features of different parts apart.
    salt: u32,
}

impl<T: Real> Sink<'_, T> {
    fn send_one(&mut self, normal: Vector3<T>, mut point: ContactPoint<T>) {
        self.orient(&mut point);
        self.deliver(normal, &[point]);
    }

    #[inline(never)]
    fn send(&mut self, normal: &Vector3<T>, points: &mut [ContactPoint<T>], count: usize) {
        if let Some(points @ [_, ..]) = points.get_mut(..count) {
            if self.swapped || self.salt != 0 {
                for point in rolled(&mut *points) {
                    self.orient(point);
                }
            }
            self.deliver(*normal, points);
        }
    }

    fn orient(&self, point: &mut ContactPoint<T>) {
        point.feature ^= self.salt;
        if self.swapped {
            core::mem::swap(&mut point.on_a, &mut point.on_b);
        }
    }

    fn deliver(&mut self, normal: Vector3<T>, points: &[ContactPoint<T>]) {
        let normal = if self.swapped { -normal } else { normal };
        (self.report)(&Patch { normal, points, parts: self.parts });
    }
}

/// Folds a value into a hash.
fn mix(hash: u32, value: u32) -> u32 {
    let product = (hash.rotate_left(13) ^ value).wrapping_mul(0x9e37_79b1);
    product ^ (product >> 15)
}
