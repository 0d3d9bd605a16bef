//! Whether a point behind a triangle is truly sunk in it, or has a shorter way out of the mesh.

use kinelet_math::{Real, Vector3, abs, min};

use super::merger::FLAT;
use crate::convex::{Convex, Core, Tolerance, gap_along, triangle_normal};
use crate::separation::Separation;
use crate::{Bounds, TriangleMesh, gjk};

/// The depth, over the shape's half thickness, from which a shorter way out is looked for.
pub(super) const DEEP: f64 = 0.25;

/// The length of one move that frees the shape from every triangle that it touches, or infinity.
/// A box on the top of a fence reaches far behind the fence's face, but is not sunk in it.
#[inline(never)]
pub(super) fn escape<T: Real>(
    mesh: &TriangleMesh<'_, T>,
    origin: &Vector3<T>,
    convex: &Convex<'_, T>,
    reach: &Bounds<T>,
) -> T {
    // The deepest triangle gives the direction, and all of them the length.
    let mut out = Separation { normal: Vector3::z(), gap: convex.radius };
    let mut deepest = T::INFINITY;
    each_touched(mesh, origin, convex, reach, &mut |_, own| {
        if own.gap < deepest {
            (out.normal, deepest) = (own.normal, own.gap);
        }
    });
    each_touched(mesh, origin, convex, reach, &mut |triangle, _| {
        out.gap = min(out.gap, gap_along(triangle, convex, &out.normal));
    });
    let mut length = convex.radius - out.gap;
    // A move along the surface only leads into the next triangle.
    let beyond = length + convex.thickness * T::of(DEEP);
    let moved = Convex { origin: convex.origin + out.normal * beyond, ..*convex };
    each_touched(mesh, origin, &moved, &reach.grown(beyond), &mut |_, _| length = T::INFINITY);
    length
}

#[inline(never)]
fn each_touched<T: Real>(
    mesh: &TriangleMesh<'_, T>,
    origin: &Vector3<T>,
    convex: &Convex<'_, T>,
    reach: &Bounds<T>,
    visit: &mut dyn FnMut(&Convex<'_, T>, Separation<T>),
) {
    let mut node = 0;
    while let Some(index) = mesh.next_overlapping(&mut node, reach)
        && let Some([a, b, c]) = mesh.corners(index)
    {
        let corners = [a + origin, b + origin, c + origin];
        let triangle = &Convex::triangle(&corners);
        let tolerance = Tolerance::of(triangle, convex);
        if let Some(own) =
            Separation::find(triangle, convex, convex.radius + tolerance.slack, &tolerance)
        {
            visit(triangle, own);
        }
    }
}

/// Whether the surface comes within `reach` of a point in the mesh's frame.
#[inline(never)]
pub(super) fn is_near<T: Real>(mesh: &TriangleMesh<'_, T>, point: &Vector3<T>, reach: T) -> bool {
    let (around, mut node) = (Bounds::around(*point, reach), 0);
    while let Some(index) = mesh.next_overlapping(&mut node, &around) {
        if let Some(corners) = &mesh.corners(index)
            && let Some(normal) = &triangle_normal(corners)
            && abs(normal.dot(&(point - corners[0]))) < reach
            && is_within(&Convex::triangle(corners), point, normal, reach)
        {
            return true;
        }
    }
    false
}

/// Whether a point is within `reach` of a core.
#[inline(never)]
pub(super) fn is_within<T: Real>(
    convex: &Convex<'_, T>,
    point: &Vector3<T>,
    guess: &Vector3<T>,
    reach: T,
) -> bool {
    let dot = Convex { core: Core::Segment(T::ZERO), origin: *point, ..*convex };
    gjk::search(convex, &dot, guess, reach, reach * T::of(FLAT)).gap < reach
}
