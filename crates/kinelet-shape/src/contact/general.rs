//! Any two convex shapes: find the normal, then clip the facets that face each other along it.

use kinelet_math::{Matrix3, Pose, Real, Vector3};

use super::Sink;
use super::candidates::Candidates;
use super::clip::{FACE, Facing};
use crate::Shape;
use crate::convex::{Convex, Frame, Tolerance, gap_along};
use crate::separation::Separation;

/// The feature of the nearest point, when it is no corner of the facets' overlap.
const NEAREST: u32 = FACE << 16 | FACE;
/// The cosine between a face and the normal found, above which the face's own normal is tried.
const NEAR_FACE: f64 = 0.99;

#[inline(never)]
pub(super) fn pair<T: Real>(
    a: &Shape<'_, T>,
    pose_a: &Pose<T>,
    b: &Shape<'_, T>,
    pose_b: &Pose<T>,
    sink: &mut Sink<'_, T>,
) {
    // In the larger shape's axes its faces are exact, and no rounding is levered by its size.
    let swap = a.culling_radius() < b.culling_radius();
    let (a, pose_a, b, pose_b) = if swap { (b, pose_b, a, pose_a) } else { (a, pose_a, b, pose_b) };
    sink.swapped ^= swap;
    let (frame, origin, axes) = Frame::between(pose_a, pose_b);
    let Some(a) = &Convex::new(a, &Matrix3::identity(), &origin) else { return };
    let Some(b) = &Convex::new(b, &axes, &Vector3::zeros()) else { return };
    let mut found = Candidates::new(&Tolerance::of(a, b), sink.margin);
    let mut facing = Facing::new(a, b);
    let limit = sink.margin + a.radius + b.radius;

    // Most contacts are on the face of the larger shape that looks at the smaller. That guess is
    // right if the point nearest to the face's plane lies over the face, and is not deep in it.
    let guess = a.face_toward(&b.center).or_else(|| b.face_toward(&a.center).map(|out| -out));
    if let Some(normal) = &guess {
        let gap = gap_along(a, b, normal);
        if gap > limit {
            return;
        }
        if gap >= -found.tolerance.slack {
            facing.select(normal);
            facing.clip(normal, gap, &mut found);
            if facing.reaches(gap, &found) {
                return found.send(&frame, sink);
            }
        }
    }
    let separation = Separation::side_on(a, b, &found.tolerance)
        .or_else(|| Separation::find(a, b, limit, &found.tolerance));
    if let Some(mut separation) = separation.filter(|separation| separation.gap <= limit) {
        facing.settle(&mut separation, &mut found);
        found.send(&frame, sink);
    }
}

impl<T: Real> Facing<'_, T> {
    /// Whether a point found is as near as the cores' `gap`.
    pub(super) fn reaches(&self, gap: T, found: &Candidates<T>) -> bool {
        found.nearest + self.a.radius + self.b.radius <= gap + found.tolerance.tight * T::TWO
    }

    /// Fills `found` with the patch about a separation, whose normal becomes that of a face if it
    /// is as good: a face's normal is exact, and the same at the next step.
    #[inline(never)]
    pub(super) fn settle(&mut self, separation: &mut Separation<T>, found: &mut Candidates<T>) {
        let (a, b, tolerance) = (self.a, self.b, found.tolerance);
        self.select(&separation.normal);
        let mut faces = [
            (self.facet_a.normal, self.facet_a.corners().len()),
            (-self.facet_b.normal, self.facet_b.corners().len()),
        ];
        if a.size < b.size {
            faces.reverse();
        }
        for (normal, corners) in &faces {
            if *corners > 2
                && normal.dot(&separation.normal) > T::of(NEAR_FACE)
                && separation.prefer(a, b, normal, tolerance.tight)
            {
                self.select(normal);
                break;
            }
        }
        self.clip(&separation.normal, separation.gap, found);
        self.complete(separation, found);
    }

    /// Adds the nearest point if the facets missed it, as they do on the arc of a rim.
    #[inline(never)]
    pub(super) fn complete(&self, separation: &Separation<T>, found: &mut Candidates<T>) {
        let (a, b, gap) = (self.a, self.b, separation.gap);
        if !self.reaches(gap, found) {
            let on_a = separation.witness(a, b, &found.tolerance) + found.normal * a.radius;
            found.add(&on_a, gap - a.radius - b.radius, NEAREST);
        }
    }
}
