//! Two boxes that meet on a face: the usual case, at a fraction of the general method's cost.

use kinelet_math::{Matrix3, Pose, Real, Vector3, abs, min, mul, rolled, rotation, transpose_mul};

use super::Sink;
use super::candidates::{Candidate, keep_four};
use crate::ContactPoint;
use crate::convex::{Tolerance, least, with_sign_of};

/// The cosine between two faces beyond which no pair of edges separates them much better.
const PARALLEL: f64 = 1.0 - 1e-6;
/// How much better, in slacks, the smaller box's face must separate to be chosen. Without this,
/// rounding would swap the boxes' roles and rename every point.
const PREFERENCE: f64 = 0.25;

/// Whether the pair is settled. If not, nothing was sent, and edges or corners are nearest.
#[inline(never)]
pub(super) fn face<T: Real>(
    size_a: &[T; 3],
    pose_a: &Pose<T>,
    size_b: &[T; 3],
    pose_b: &Pose<T>,
    sink: &mut Sink<'_, T>,
) -> bool {
    let (half_a, half_b) = (Vector3::from(*size_a) * T::HALF, Vector3::from(*size_b) * T::HALF);
    let (axes_a, axes_b) =
        (rotation::to_matrix(&pose_a.rotation), rotation::to_matrix(&pose_b.rotation));
    let turn = rotation::to_matrix(&(pose_a.rotation.inverse() * pose_b.rotation));
    let apart = pose_b.position - pose_a.position;
    let (b_in_a, a_in_b) = (transpose_mul(&axes_a, &apart), -transpose_mul(&axes_b, &apart));
    let spread = turn.map(abs);
    let (axis_a, gap_a) = widest(&(b_in_a.map(abs) - half_a - mul(&spread, &half_b)));
    let (axis_b, gap_b) = widest(&(a_in_b.map(abs) - half_b - transpose_mul(&spread, &half_a)));
    if gap_a > sink.margin || gap_b > sink.margin {
        return true;
    }
    let thickness = min(least(&half_a), least(&half_b));
    let (bulk_a, bulk_b) = (half_a.x + half_a.y + half_a.z, half_b.x + half_b.y + half_b.z);
    let tolerance = Tolerance::new(thickness, bulk_a + bulk_b);
    let from_b = gap_b - gap_a > with_sign_of(tolerance.slack * T::of(PREFERENCE), bulk_a - bulk_b);
    let view = if from_b {
        View::new(axis_b, &half_b, &half_a, &a_in_b, &turn.transpose(), &axes_b)
    } else {
        View::new(axis_a, &half_a, &half_b, &b_in_a, &turn, &axes_a)
    };
    let (gap, origin) = if from_b { (gap_b, &pose_b.position) } else { (gap_a, &pose_a.position) };

    let (mut outline, mut spare) = ([Candidate::ZERO; 8], [Candidate::ZERO; 8]);
    let incident = view.incident_face(&mut outline);
    if gap < -tolerance.slack && incident.alignment < T::of(PARALLEL) {
        return false;
    }
    let (mut polygon, mut next, mut count) = (&mut outline, &mut spare, 4);
    for (side, &reach) in rolled(&incident.reach).enumerate() {
        let limit = if side & 1 == 0 { view.half.x } else { view.half.y };
        if reach - limit > tolerance.slack {
            count =
                cut(polygon.get(..count).unwrap_or(&[]), next, side as u32, limit, tolerance.slack);
            core::mem::swap(&mut polygon, &mut next);
        }
    }
    if count > 4 {
        count = keep_four(polygon.get_mut(..count).unwrap_or(&mut []), &Vector3::z(), &tolerance);
    }

    let faces = (u32::from(from_b) << 6 | view.face << 3 | incident.face) << 8;
    let [u, v, normal] = view.world;
    let middle = origin + normal * view.half.z;
    let (mut points, mut kept, mut nearest) = ([ContactPoint::ZERO; 4], 0, T::INFINITY);
    for corner in rolled(polygon.get(..count).unwrap_or(&[])) {
        nearest = min(nearest, corner.gap);
        if corner.gap <= sink.margin {
            let on_face = middle + (u * corner.at.x + v * corner.at.y);
            points[kept & 3] =
                ContactPoint::from_a(on_face, &normal, corner.gap, faces | corner.feature);
            kept += 1;
        }
    }
    // The true separation lies between the gap along the axis and that of the nearest point.
    if nearest - gap > tolerance.slack {
        return false;
    }
    sink.swapped ^= from_b;
    sink.send(&normal, &mut points, kept);
    true
}

#[inline(always)]
fn widest<T: Real>(gaps: &Vector3<T>) -> (u32, T) {
    let (axis, gap) = if gaps.x >= gaps.y { (0, gaps.x) } else { (1, gaps.y) };
    if gaps.z >= gap { (2, gaps.z) } else { (axis, gap) }
}

/// The two after `axis` in cyclic order, then `axis` itself.
fn ending_with<X>(axis: u32, [x, y, z]: [X; 3]) -> [X; 3] {
    match axis {
        0 => [y, z, x],
        1 => [z, x, y],
        _ => [x, y, z],
    }
}

/// The face of the other box that meets the reference face.
struct Incident<T> {
    face: u32,
    /// The cosine between the two faces.
    alignment: T,
    /// How far it reaches along +x, +y, −x and −y.
    reach: [T; 4],
}

/// The other box as seen from a reference face, whose outward normal is z.
struct View<T> {
    face: u32,
    half: Vector3<T>,
    world: [Vector3<T>; 3],
    other_center: Vector3<T>,
    other_axes: [Vector3<T>; 3],
    other_half: [T; 3],
}

impl<T: Real> View<T> {
    #[inline(never)]
    fn new(
        axis: u32,
        half: &Vector3<T>,
        other_half: &Vector3<T>,
        other_center: &Vector3<T>,
        other_axes: &Matrix3<T>,
        world: &Matrix3<T>,
    ) -> Self {
        let [[a, b, c], [d, e, f], [g, h, i]] = other_axes.data.0;
        let (p, w) = (other_center, &world.data.0);
        let rows = [
            ([a, d, g, p.x, half.x], &w[0]),
            ([b, e, h, p.y, half.y], &w[1]),
            ([c, f, i, p.z, half.z], &w[2]),
        ];
        let [(x, u), (y, v), (z, normal)] = ending_with(axis, rows);
        let sign = with_sign_of(T::ONE, z[3]);
        let column = |k: usize| Vector3::new(x[k], y[k], z[k] * sign);
        Self {
            face: axis * 2 + u32::from(sign < T::ZERO),
            half: Vector3::new(x[4], y[4], z[4]),
            world: [(*u).into(), (*v).into(), Vector3::from(*normal) * sign],
            other_center: column(3),
            other_axes: [column(0), column(1), column(2)],
            other_half: other_half.data.0[0],
        }
    }

    /// Writes the corners of the other box's face that looks most nearly back.
    ///
    /// A corner's feature is the line that arrives at it and, four bits up, the line that leaves:
    /// 0 to 3 for this face's edges, 4 to 7 for the sides of the reference face.
    fn incident_face(&self, outline: &mut [Candidate<T>; 8]) -> Incident<T> {
        let ([x, y, z], half) = (&self.other_axes, &self.other_half);
        let (axis, alignment) = widest(&Vector3::new(abs(x.z), abs(y.z), abs(z.z)));
        let [u, v, w] = ending_with(axis, [x * half[0], y * half[1], z * half[2]]);
        let mut middle = self.other_center;
        middle.z -= self.half.z;
        middle -= w * with_sign_of(T::ONE, w.z);
        let (sum, difference) = (u + v, u - v);
        let corner = |p: Vector3<T>, feature| Candidate {
            at: Vector3::new(p.x, p.y, T::ZERO),
            gap: p.z,
            feature,
        };
        outline[0] = corner(middle + sum, 0x03);
        outline[1] = corner(middle - difference, 0x10);
        outline[2] = corner(middle - sum, 0x21);
        outline[3] = corner(middle + difference, 0x32);
        let (wide, long) = (abs(u.x) + abs(v.x), abs(u.y) + abs(v.y));
        let reach = [wide + middle.x, long + middle.y, wide - middle.x, long - middle.y];
        Incident { face: axis * 2 + u32::from(w.z > T::ZERO), alignment, reach }
    }
}

/// Writes the part of a polygon within one side (+x, +y, −x, −y) of the reference face, and returns
/// its length. A corner within `slack` of the side counts as on it, so that coincident edges do not
/// cross anew at every step.
#[inline(never)]
fn cut<T: Real>(
    polygon: &[Candidate<T>],
    out: &mut [Candidate<T>; 8],
    side: u32,
    limit: T,
    slack: T,
) -> usize {
    let sign = if side < 2 { T::ONE } else { -T::ONE };
    let beyond = |corner: &Candidate<T>| corner.at.data.0[0][side as usize & 1] * sign - limit;
    let Some(mut from) = polygon.last() else { return 0 };
    let (mut start, mut count, side) = (beyond(from), 0, side + 4);
    let mut push = |x, y, gap, feature| {
        let corner = &mut out[count & 7];
        (corner.at.x, corner.at.y, corner.gap, corner.feature) = (x, y, gap, feature);
        count += 1;
    };
    for to in rolled(polygon) {
        let (end, mut feature) = (beyond(to), to.feature);
        let (was_out, is_out) = (start > slack, end > slack);
        if was_out != is_out {
            if min(start, end) < -slack {
                let (t, edge) = (start / (start - end), feature & 0xf);
                let between = |from: T, to: T| from + (to - from) * t;
                let lines = if is_out { side << 4 | edge } else { edge << 4 | side };
                push(
                    between(from.at.x, to.at.x),
                    between(from.at.y, to.at.y),
                    between(from.gap, to.gap),
                    lines,
                );
            } else {
                // Back on the side itself, which is then the line that arrives.
                feature = feature & 0xf0 | side;
            }
        }
        if !is_out {
            push(to.at.x, to.at.y, to.gap, feature);
        }
        (from, start) = (to, end);
    }
    count.min(8)
}
