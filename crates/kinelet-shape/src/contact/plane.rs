//! A plane against anything convex.

use kinelet_math::{Pose, Real, Vector3, abs, rotation};

use super::Sink;
use super::candidates::Candidates;
use crate::convex::{Convex, Frame, Tolerance, z_axis};
use crate::facet::Facet;
use crate::{ContactPoint, Shape};

#[inline(always)]
pub(super) fn sphere<T: Real>(plane: &Pose<T>, radius: T, pose: &Pose<T>, sink: &mut Sink<'_, T>) {
    let normal = z_axis(&plane.rotation);
    let gap = normal.dot(&(pose.position - plane.position)) - radius;
    if gap <= sink.margin {
        let lowest = pose.position - normal * radius;
        sink.send_one(normal, ContactPoint::from_b(lowest, &normal, gap, 0));
    }
}

/// The corners of the face that looks most nearly down. A corner's feature has one bit for each
/// axis on whose positive side it lies.
#[inline(never)]
pub(super) fn cuboid<T: Real>(
    plane: &Pose<T>,
    size: &[T; 3],
    pose: &Pose<T>,
    sink: &mut Sink<'_, T>,
) {
    let normal = z_axis(&plane.rotation);
    let axes = rotation::to_matrix(&pose.rotation).data.0;
    let [x, y, z] = [0, 1, 2].map(|i| {
        let (axis, half) = (Vector3::from(axes[i]), size[i] * T::HALF);
        let slope = axis.dot(&normal);
        Arm { reach: axis * half, rise: slope * half, steepness: abs(slope), bit: 1 << i }
    });
    let (down, u, v) = if z.steepness >= x.steepness && z.steepness >= y.steepness {
        (z, x, y)
    } else if x.steepness >= y.steepness {
        (x, y, z)
    } else {
        (y, z, x)
    };
    let height = normal.dot(&(pose.position - plane.position)) - abs(down.rise);
    let (middle, bit) = if down.rise > T::ZERO {
        (pose.position - down.reach, 0)
    } else {
        (pose.position + down.reach, down.bit)
    };
    let (sum, sum_rise) = (u.reach + v.reach, u.rise + v.rise);
    let (difference, difference_rise) = (u.reach - v.reach, u.rise - v.rise);
    let corner = |at, gap, bits: u32| ContactPoint::from_b(at, &normal, gap, bit | bits);
    let mut points = [
        corner(middle + sum, height + sum_rise, u.bit | v.bit),
        corner(middle - sum, height - sum_rise, 0),
        corner(middle + difference, height + difference_rise, u.bit),
        corner(middle - difference, height - difference_rise, v.bit),
    ];
    let mut count = 0;
    for i in 0..4 {
        if points[i].separation <= sink.margin {
            if count < i {
                points[count] = points[i];
            }
            count += 1;
        }
    }
    sink.send(&normal, &mut points, count);
}

/// Half of one side of a box, and how it lies against the plane's normal.
#[derive(Clone, Copy)]
struct Arm<T> {
    reach: Vector3<T>,
    rise: T,
    steepness: T,
    bit: u32,
}

#[inline(never)]
pub(super) fn convex<T: Real>(
    plane: &Pose<T>,
    shape: &Shape<'_, T>,
    pose: &Pose<T>,
    sink: &mut Sink<'_, T>,
) {
    let (frame, origin, axes) = Frame::between(plane, pose);
    let Some(convex) = Convex::new(shape, &axes, &Vector3::zeros()) else { return };
    let mut facet = Facet::EMPTY;
    facet.select(&convex, &-Vector3::z());
    let mut found = Candidates::new(&Tolerance::of(&convex, &convex), sink.margin);
    for corner in facet.corners() {
        let (at, feature) = (corner.at, u32::from(corner.id));
        found.add(&Vector3::new(at.x, at.y, origin.z), at.z - origin.z - convex.radius, feature);
    }
    found.send(&frame, sink);
}
