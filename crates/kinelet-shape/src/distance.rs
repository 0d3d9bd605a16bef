//! The nearest points of two shapes.

use kinelet_math::{Matrix3, Pose, Real, Vector3, max, mul};

use crate::contact::rank;
use crate::convex::{Convex, Frame, Tolerance};
use crate::separation::Separation;
use crate::{Bounds, Shape, TriangleMesh};

/// Where two shapes are nearest, or deepest in each other.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Proximity<T: Real> {
    /// The distance, m. In an overlap, minus the shortest move that parts the two pieces.
    pub distance: T,
    /// The unit direction from the first shape to the second, in world axes.
    pub normal: Vector3<T>,
    /// The point on the first shape, m, in the world frame.
    pub on_a: Vector3<T>,
    /// The point on the second shape, m, in the world frame.
    pub on_b: Vector3<T>,
    /// For each shape, the index of the part (compound) or triangle (mesh), and otherwise 0.
    pub parts: [u32; 2],
}

/// The least signed distance between any part or triangle of one shape and any of the other.
///
/// Poses are in the world frame. A mesh counts as a surface here, even if it is closed. `None` if
/// both shapes are planes or meshes, or a pose is not finite.
pub fn distance<T: Real>(
    a: &Shape<'_, T>,
    pose_a: &Pose<T>,
    b: &Shape<'_, T>,
    pose_b: &Pose<T>,
) -> Option<Proximity<T>> {
    if !pose_a.is_finite() || !pose_b.is_finite() {
        return None;
    }
    let mut best: Option<Proximity<T>> = None;
    for (i, a, pose_a) in a.pieces(pose_a) {
        for (j, b, pose_b) in b.pieces(pose_b) {
            let limit = best.map_or(T::INFINITY, |best| best.distance);
            let swapped = rank(a) < rank(b);
            let (first, second) = ((a, &pose_a), (b, &pose_b));
            let (first, second) = if swapped { (second, first) } else { (first, second) };
            let Some(mut found) = ordered(first, second, limit) else { continue };
            if swapped {
                (found.normal, found.on_a, found.on_b) = (-found.normal, found.on_b, found.on_a);
                found.parts.reverse();
            }
            if found.distance < limit {
                best = Some(Proximity { parts: [found.parts[0] + i, found.parts[1] + j], ..found });
            }
        }
    }
    best
}

/// The second shape must be convex.
fn ordered<T: Real>(
    (a, pose_a): (&Shape<'_, T>, &Pose<T>),
    (b, pose_b): (&Shape<'_, T>, &Pose<T>),
    limit: T,
) -> Option<Proximity<T>> {
    let (frame, origin, axes) = Frame::between(pose_a, pose_b);
    let b = &Convex::new(b, &axes, &Vector3::zeros())?;
    let (triangle, Nearest { normal, distance, on_a }) = match a {
        Shape::Plane => {
            let lowest = b.support(&-Vector3::z());
            let on_a = Vector3::new(lowest.x, lowest.y, origin.z);
            (0, Nearest { normal: Vector3::z(), distance: lowest.z - origin.z - b.radius, on_a })
        }
        Shape::Mesh(mesh) => to_mesh(mesh, &origin, b, limit)?,
        _ => (0, Nearest::of(&Convex::new(a, &Matrix3::identity(), &origin)?, b, limit)?),
    };
    let (normal, on_a) = (mul(&frame.axes, &normal), frame.to_world(&on_a));
    Some(Proximity { distance, normal, on_a, on_b: on_a + normal * distance, parts: [triangle, 0] })
}

struct Nearest<T> {
    normal: Vector3<T>,
    distance: T,
    on_a: Vector3<T>,
}

impl<T: Real> Nearest<T> {
    /// `None` unless the distance is less than `limit`.
    #[inline(never)]
    fn of(a: &Convex<'_, T>, b: &Convex<'_, T>, limit: T) -> Option<Self> {
        let (tolerance, radii) = (Tolerance::of(a, b), a.radius + b.radius);
        let separation = Separation::find(a, b, limit + radii, &tolerance)?;
        let (normal, distance) = (separation.normal, separation.gap - radii);
        let on_a = separation.witness(a, b, &tolerance) + normal * a.radius;
        (distance < limit && distance > -T::INFINITY).then_some(Self { normal, distance, on_a })
    }
}

fn to_mesh<T: Real>(
    mesh: &TriangleMesh<'_, T>,
    origin: &Vector3<T>,
    convex: &Convex<'_, T>,
    mut limit: T,
) -> Option<(u32, Nearest<T>)> {
    let own = Bounds::of_convex(convex, &-origin);
    let (mut node, mut best) = (0, None);
    loop {
        let reach = max(limit, T::ZERO);
        let within_reach = |bounds: &Bounds<T>| {
            let apart = (bounds.low - own.high).zip_map(&(own.low - bounds.high), max);
            apart.map(|x| max(x, T::ZERO)).norm_squared() <= reach * reach
        };
        let Some(index) = mesh.next_triangle(&mut node, within_reach) else { return best };
        let corners = mesh.corners(index)?.map(|corner| corner + origin);
        if let Some(nearest) = Nearest::of(&Convex::triangle(&corners), convex, limit) {
            limit = nearest.distance;
            best = Some((index, nearest));
        }
    }
}
