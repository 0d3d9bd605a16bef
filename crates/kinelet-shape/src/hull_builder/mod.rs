//! The convex hull of points, grown by the farthest point first, as in Quickhull.
//!
//! Which side of a triangle a point is on is decided exactly, in integers, so no input can leave
//! the surface open or folded. Stopping early gives a simpler hull with a known error.

mod grid;
mod growth;
mod merge;

use kinelet_math::Real;

use crate::hull::check_vertices;
use crate::{ConvexHull, HullFace, ShapeError};
use growth::Growth;

pub(crate) const MAX_VERTICES: usize = 1024;
/// A hull is not simplified to fewer vertices than this.
const FEW_VERTICES: usize = 64;

impl<'a, T: Real> ConvexHull<'a, T> {
    /// Builds the hull of `points` (m) in the three slices. Triangles in one plane become one face.
    ///
    /// A hull of `n` vertices needs at most `2 n` faces and `6 n` corners. One of over 1,024 is
    /// [simplified](Self::build_simplified) to that many, which leaves a ball within 0.5%. This is
    /// for set-up: the time grows as the number of points times the number of vertices.
    pub fn build(
        points: &[[T; 3]],
        vertices: &'a mut [[T; 3]],
        faces: &'a mut [HullFace<T>],
        corners: &'a mut [u16],
    ) -> Result<Self, ShapeError> {
        Self::build_simplified(points, T::ZERO, vertices, faces, corners)
    }

    /// The same, but past 64 vertices with only as many as `tolerance` needs.
    ///
    /// The result lies within the true hull, and holds it when scaled by `1 + tolerance` about the
    /// mean of its vertices. So with 0.01, no point is farther outside than 1% of the hull's reach
    /// that way, and under 3% of the volume is lost, however thin or long the shape.
    pub fn build_simplified(
        points: &[[T; 3]],
        tolerance: T,
        vertices: &'a mut [[T; 3]],
        faces: &'a mut [HullFace<T>],
        corners: &'a mut [u16],
    ) -> Result<Self, ShapeError> {
        check_vertices(points)?;
        let mut growth = Growth::start(points, vertices, faces, corners.as_chunks_mut().0)?;
        while growth.vertex_count() < MAX_VERTICES {
            let allowed = if growth.vertex_count() < FEW_VERTICES { T::ZERO } else { tolerance };
            let Some(face) = growth.worst_face(allowed) else { break };
            growth.raise(face)?;
        }
        let (grid, vertex_count, triangle_count) = growth.finish();
        let vertices = vertices.get(..vertex_count).unwrap_or(&[]);
        let corners = corners.get_mut(..3 * triangle_count).unwrap_or(&mut []);
        let (faces, corners) = merge::polygons(&grid, vertices, faces, corners);
        let hull = Self::from_parts(vertices, faces, corners);
        hull.validate().map(|()| hull)
    }
}
