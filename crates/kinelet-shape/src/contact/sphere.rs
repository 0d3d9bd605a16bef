//! A sphere against a sphere, capsule, box or cylinder, in closed form.

use kinelet_math::{Pose, Real, Vector3, abs, clamp, max, mul, rotation, sqrt, transpose_mul};

use super::Sink;
use crate::convex::with_sign_of;
use crate::{ContactPoint, Shape};

#[inline(never)]
pub(super) fn primitive<T: Real>(
    shape: &Shape<'_, T>,
    pose: &Pose<T>,
    radius: T,
    sphere: &Pose<T>,
    sink: &mut Sink<'_, T>,
) {
    let apart = sphere.position - pose.position;
    let (normal, distance) = if let Shape::Sphere { radius } = *shape {
        let (normal, length) = split(&apart);
        (normal, length - radius)
    } else {
        let axes = rotation::to_matrix(&pose.rotation);
        let (normal, distance) = nearest_surface(shape, &transpose_mul(&axes, &apart));
        (mul(&axes, &normal), distance)
    };
    let gap = distance - radius;
    if gap <= sink.margin {
        let nearest = sphere.position - normal * radius;
        sink.send(&normal, &mut [ContactPoint::from_b(nearest, &normal, gap, 0)], 1);
    }
}

/// The outward normal where the surface is nearest to `p`, and the signed distance to it.
fn nearest_surface<T: Real>(shape: &Shape<'_, T>, p: &Vector3<T>) -> (Vector3<T>, T) {
    // How far `p` is beyond the surface along three perpendicular directions.
    let (beyond, across) = match *shape {
        Shape::Capsule { radius, length } => {
            let half = length * T::HALF;
            let (normal, length) = split(&Vector3::new(p.x, p.y, p.z - clamp(p.z, -half, half)));
            return (normal, length - radius);
        }
        Shape::Cylinder { radius, length } => {
            let (radial, out) = split(&Vector3::new(p.x, p.y, T::ZERO));
            (Vector3::new(out - radius, -T::INFINITY, abs(p.z) - length * T::HALF), radial)
        }
        Shape::Box { size } => {
            let across = Vector3::new(with_sign_of(T::ONE, p.x), T::ZERO, T::ZERO);
            (p.map(abs) - Vector3::from(size) * T::HALF, across)
        }
        _ => return (Vector3::z(), T::INFINITY),
    };
    let outside = beyond.map(|x| max(x, T::ZERO));
    let (weights, distance) = if outside.norm_squared() >= T::MIN_POSITIVE {
        split(&outside)
    } else if beyond.z >= beyond.x && beyond.z >= beyond.y {
        (Vector3::z(), beyond.z)
    } else if beyond.x >= beyond.y {
        (Vector3::x(), beyond.x)
    } else {
        (Vector3::y(), beyond.y)
    };
    let y = across.y * weights.x + with_sign_of(weights.y, p.y);
    (Vector3::new(across.x * weights.x, y, with_sign_of(weights.z, p.z)), distance)
}

/// Direction and length. A vector too short to have a direction takes x, which is across the axis
/// of a capsule or cylinder.
fn split<T: Real>(v: &Vector3<T>) -> (Vector3<T>, T) {
    let square = v.norm_squared();
    let length = sqrt(square);
    (if square >= T::MIN_POSITIVE { v / length } else { Vector3::x() }, length)
}
