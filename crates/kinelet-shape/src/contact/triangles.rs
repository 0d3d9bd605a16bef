//! A convex shape against a mesh.
//!
//! Taken alone, a triangle would push sideways on a shape that nears its edge. So an edge or
//! vertex may give the normal only where the neighbouring triangles fall away from it. Points in
//! one plane are then merged, which makes a flat mesh act as a plane does.

use kinelet_math::{Pose, Real, Vector3, max};

use super::Sink;
use super::candidates::Candidates;
use super::clip::Facing;
use super::merger::{FLAT, Merger};
use super::way_out::{DEEP, escape, is_near, is_within};
use crate::convex::{Convex, Frame, Tolerance, gap_along, triangle_normal};

use crate::separation::Separation;
use crate::{Bounds, Shape, TriangleMesh};

/// A point sunk behind a triangle leaves by another, if that is within this fraction of its depth.
const NEARER: f64 = 0.9;

#[inline(never)]
pub(super) fn convex<T: Real>(
    mesh: &TriangleMesh<'_, T>,
    mesh_pose: &Pose<T>,
    shape: &Shape<'_, T>,
    pose: &Pose<T>,
    sink: &mut Sink<'_, T>,
) {
    let (frame, origin, axes) = Frame::between(mesh_pose, pose);
    let Some(convex) = &Convex::new(shape, &axes, &Vector3::zeros()) else { return };
    let reach = Bounds::of_convex(convex, &-origin).grown(sink.margin);
    let mut found = Candidates::new(&Tolerance::of(convex, convex), sink.margin);
    let mut merger = Merger::new(&frame, sink);
    let (mut node, mut way_out) = (0, None);
    while let Some(index) = mesh.next_overlapping(&mut node, &reach) {
        if let Some(triangle) = &Triangle::facing(mesh, index, &origin, &convex.center)
            && let Some(on_face) = triangle.touch(convex, &mut found)
        {
            if on_face && found.nearest + convex.radius < -found.tolerance.slack {
                let (normal, slack) = (found.normal, found.tolerance.slack);
                let deepest = if found.nearest + convex.radius < -convex.thickness * T::of(DEEP) {
                    *way_out.get_or_insert_with(|| escape(mesh, &origin, convex, &reach)) * T::TWO
                        + slack
                } else {
                    T::INFINITY
                };
                found.retain(|point| {
                    let depth = -(point.gap + convex.radius);
                    let sunk = point.at - normal * depth - origin;
                    depth <= slack
                        || (depth <= deepest && !is_near(mesh, &sunk, depth * T::of(NEARER)))
                });
            }
            if !found.points().is_empty() {
                merger.add(index, on_face, triangle.top(&found.normal), &mut found);
            }
        }
    }
    merger.finish();
}

/// A triangle, wound to face the shape.
struct Triangle<T> {
    corners: [Vector3<T>; 3],
    normal: Vector3<T>,
    /// The far corner of the neighbour across each edge.
    wings: [Option<Vector3<T>>; 3],
    /// One bit for each edge that is flat or concave, and so cannot be touched first.
    inner_edges: u32,
    flat_edges: u32,
}

impl<T: Real> Triangle<T> {
    /// `None` for a triangle without area, or one of a solid that faces away from `center`.
    #[inline(never)]
    fn facing(
        mesh: &TriangleMesh<'_, T>,
        index: u32,
        origin: &Vector3<T>,
        center: &Vector3<T>,
    ) -> Option<Self> {
        let corners @ [a, b, c] = mesh.corners(index)?;
        let normal = triangle_normal(&corners)?;
        let behind = normal.dot(&(center - (a + origin))) < T::ZERO;
        if behind && mesh.is_closed() {
            return None;
        }
        let [ab, bc, ca] = *mesh.neighbors().get(index as usize)?;
        let (corners, neighbors, normal) = if behind {
            ([a, c, b], [ca, bc, ab], -normal)
        } else {
            ([a, b, c], [ab, bc, ca], normal)
        };
        let mut triangle =
            Self { corners, normal, wings: [None; 3], inner_edges: 0, flat_edges: 0 };
        for k in 0..3 {
            let (from, to) = (&corners[k], &corners[(k + 1) % 3]);
            if let Some((wing, bend)) = wing(mesh, neighbors[k], from, to, &normal) {
                triangle.wings[k] = Some(wing + origin);
                triangle.inner_edges |= u32::from(bend != Bend::Convex) << k;
                triangle.flat_edges |= u32::from(bend == Bend::Flat) << k;
            }
            triangle.corners[k] += origin;
        }
        Some(triangle)
    }

    #[inline(never)]
    fn top(&self, normal: &Vector3<T>) -> T {
        let [a, b, c] = &self.corners;
        max(normal.dot(a), max(normal.dot(b), normal.dot(c)))
    }

    /// Fills `found`, and tells whether its normal is the face's.
    #[inline(never)]
    fn touch(&self, convex: &Convex<'_, T>, found: &mut Candidates<T>) -> Option<bool> {
        let triangle = &Convex::triangle(&self.corners);
        let (limit, gap) =
            (found.margin + convex.radius, gap_along(triangle, convex, &self.normal));
        if gap > limit {
            return None;
        }
        let tolerance = Tolerance::of(triangle, convex);
        found.tolerance = tolerance;
        let mut facing = Facing::new(triangle, convex);
        self.clip_face(&mut facing, self.inner_edges, gap, found);
        let shallow = found.nearest + convex.radius >= -tolerance.slack;
        // A sunken shape's tip may lie under a triangle that it does not pass through, or that
        // sees it from the other side. Where it crosses this one's edges must then push it out.
        let hidden = if gap >= -tolerance.slack {
            self.inner_edges
        } else if self.is_overhung(convex, gap, tolerance.slack) {
            0
        } else {
            self.flat_edges
        };
        if shallow
            && hidden == self.inner_edges
            && (facing.reaches(gap, found) || !self.is_passed(convex))
        {
            return Some(true);
        }
        let mut separation = Separation::find(triangle, convex, limit, &tolerance)?;
        let beats_face = separation.gap > gap + tolerance.tight;
        if beats_face && self.allows(&separation.normal) {
            facing.settle(&mut separation, found);
            return Some(false);
        }
        let touching = separation.gap - convex.radius <= tolerance.slack;
        if touching && hidden != self.inner_edges {
            self.clip_face(&mut facing, hidden, gap, found);
        }
        if shallow && !beats_face && convex.is_cylinder() && self.is_passed(convex) {
            // A rim on a gentle ridge, with its lowest point over neither side.
            facing.complete(&separation, found);
        }
        // A shape that reaches round behind the triangle is not in it.
        (shallow || touching).then_some(true)
    }

    /// Whether the core reaches out over an edge that can be touched.
    #[inline(never)]
    fn is_passed(&self, convex: &Convex<'_, T>) -> bool {
        (0..3).filter(|k| self.inner_edges & 1 << k == 0).any(|k| {
            let (from, to) = self.edge(k);
            let outward = (to - from).cross(&self.normal);
            outward.dot(&(convex.support(&outward) - from)) >= T::ZERO
        })
    }

    fn edge(&self, k: usize) -> (&Vector3<T>, &Vector3<T>) {
        let [a, b, c] = &self.corners;
        match k {
            0 => (a, b),
            1 => (b, c),
            _ => (c, a),
        }
    }

    /// Whether the shape misses the triangle's plane straight above its sunken tip.
    fn is_overhung(&self, convex: &Convex<'_, T>, gap: T, slack: T) -> bool {
        let above = convex.support(&-self.normal) - self.normal * gap;
        !is_within(convex, &above, &self.normal, convex.radius + slack)
    }

    #[inline(never)]
    fn clip_face(&self, facing: &mut Facing<'_, T>, inner: u32, gap: T, found: &mut Candidates<T>) {
        facing.select(&self.normal);
        facing.facet_a.inner_edges = inner;
        facing.clip(&self.normal, gap, found);
    }

    /// Whether the surface, and not only this triangle, has this normal at an edge or vertex.
    #[inline(never)]
    fn allows(&self, normal: &Vector3<T>) -> bool {
        let climbs = |step: &Vector3<T>| {
            let rise = normal.dot(step);
            rise > T::ZERO && rise * rise > T::of(FLAT * FLAT) * step.norm_squared()
        };
        let (top, mut exposed, mut blocked) = (self.top(normal), false, false);
        for (k, wing) in self.wings.iter().enumerate() {
            let (from, to) = self.edge(k);
            let (peak, other) = if normal.dot(from) < top { (to, from) } else { (from, to) };
            if normal.dot(peak) < top {
                continue;
            }
            let outer = self.inner_edges & 1 << k == 0;
            let falls_away = !wing.is_some_and(|wing| climbs(&(wing - peak)));
            if outer && falls_away && !climbs(&(peak - other)) {
                // The whole edge is touched, so what lies beyond its ends does not matter.
                return true;
            }
            (exposed, blocked) = (exposed || outer, blocked || !falls_away);
        }
        exposed && !blocked
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Bend {
    Convex,
    Flat,
    Concave,
}

/// The corner of a neighbour that is off the shared edge, and how the surface bends there.
#[inline(never)]
fn wing<T: Real>(
    mesh: &TriangleMesh<'_, T>,
    neighbor: u32,
    from: &Vector3<T>,
    to: &Vector3<T>,
    normal: &Vector3<T>,
) -> Option<(Vector3<T>, Bend)> {
    let corners = mesh.corners(neighbor)?;
    let wing = *corners.iter().find(|&corner| corner != from && corner != to)?;
    let (edge, out) = (to - from, wing - from);
    // Both are scaled by the edge's length, and the second is squared.
    let (rise, width) = (normal.dot(&out), edge.cross(&out).norm_squared());
    let level = rise * rise * edge.norm_squared() <= T::of(FLAT * FLAT) * width;
    let folded_back = edge.cross(normal).dot(&out) < T::ZERO;
    let bend = match level {
        true if !folded_back => Bend::Flat,
        false if rise > T::ZERO => Bend::Concave,
        _ => Bend::Convex,
    };
    (width > T::ZERO).then_some((wing, bend))
}
