//! From a hull's triangles to its faces: neighbours in one plane become one convex polygon.

use kinelet_math::{Real, Vector3, abs, norm};

use super::MAX_VERTICES;
use super::grid::{Grid, dot, edges, places};
use super::growth::swap;
use crate::HullFace;

/// A convex polygon in the making.
struct Polygon<'p, T: Real> {
    grid: &'p Grid<T>,
    vertices: &'p [[T; 3]],
    normal: [T; 3],
    offset: T,
    /// For each vertex on its outline, the one before it and the one after.
    outline: [Option<[u16; 2]>; MAX_VERTICES],
}

/// Replaces the triangles in `corners` with the outlines of `faces`, and gives what is used of each.
/// An outline is never longer than the triangles that it was made of.
pub(super) fn polygons<'a, T: Real>(
    grid: &Grid<T>,
    vertices: &[[T; 3]],
    faces: &'a mut [HullFace<T>],
    corners: &'a mut [u16],
) -> (&'a [HullFace<T>], &'a [u16]) {
    let (mut merged, mut face_count, mut corner_count) = (0, 0, 0);
    for face in faces.iter_mut() {
        let rest = corners.as_chunks_mut().0.get_mut(merged..).unwrap_or(&mut []);
        let Some((polygon, start, count)) = Polygon::gather(grid, vertices, rest) else { break };
        let mut at = start;
        for corner in corners.iter_mut().skip(corner_count).take(count + 2) {
            (*corner, at) = (at, polygon.around(at).map_or(start, |[_, next]| next));
        }
        *face = HullFace::from_parts(
            polygon.normal,
            polygon.offset,
            corner_count as u16,
            count as u16 + 2,
        );
        (merged, face_count, corner_count) =
            (merged + count, face_count + 1, corner_count + count + 2);
    }
    (faces.get(..face_count).unwrap_or(&[]), corners.get(..corner_count).unwrap_or(&[]))
}

impl<'p, T: Real> Polygon<'p, T> {
    /// Grows a polygon from the largest of `triangles`, whose plane is the best known, and moves
    /// those that it takes to the front. Gives one of its corners too, and how many it took.
    fn gather(
        grid: &'p Grid<T>,
        vertices: &'p [[T; 3]],
        triangles: &mut [[u16; 3]],
    ) -> Option<(Self, u16, usize)> {
        let plane = |triangle: &[u16; 3]| grid.plane(&places(vertices, triangle));
        let areas = triangles.iter().map(|it| plane(it).area::<T>().norm_squared()).enumerate();
        let (largest, _) = areas.reduce(|best, next| if next.1 > best.1 { next } else { best })?;
        swap(triangles, 0, largest);
        let seed @ [a, b, c] = *triangles.first()?;
        let normal = plane(&seed).unit_normal();
        let offset = dot(&normal, &places(vertices, &seed)[0]);
        let mut polygon = Self { grid, vertices, normal, offset, outline: [None; MAX_VERTICES] };
        for (vertex, around) in [(a, [c, b]), (b, [a, c]), (c, [b, a])] {
            polygon.set_around(vertex, around);
        }
        let mut count = 1;
        while let Some(found) =
            triangles.iter().skip(count).position(|it| polygon.take(it).is_some())
        {
            swap(triangles, count, count + found);
            count += 1;
        }
        Some((polygon, a, count))
    }

    /// Adds a triangle that is across one edge of the outline, if the whole stays flat and convex.
    fn take(&mut self, triangle: &[u16; 3]) -> Option<()> {
        let borders =
            |&(to, from): &(u16, u16)| self.around(from).is_some_and(|[_, next]| next == to);
        let (to, from) = edges(triangle).into_iter().find(borders)?;
        let new = triangle.iter().copied().find(|&it| self.around(it).is_none())?;
        let ([before, _], [_, after]) = (self.around(from)?, self.around(to)?);
        let height = dot(&self.normal, self.vertices.get(usize::from(new))?) - self.offset;
        let turns = [[before, from, new], [from, new, to], [new, to, after]];
        if abs(height) > self.grid.slack() * T::TWO || !turns.iter().all(|it| self.is_convex(it)) {
            return None;
        }
        self.set_around(from, [before, new]);
        self.set_around(new, [from, to]);
        self.set_around(to, [new, after]);
        Some(())
    }

    /// Whether three corners turn left or go straight on, to within a milliradian.
    fn is_convex(&self, corners: &[u16; 3]) -> bool {
        let [a, b, c] = places(self.vertices, corners).map(|it| self.grid.relative(&it));
        let (first, second) = (b - a, c - b);
        let turn = first.cross(&second).dot(&Vector3::from(self.normal));
        let is_straight =
            first.dot(&second) > T::ZERO && turn > T::of(-1e-3) * norm(&first) * norm(&second);
        turn > T::ZERO || is_straight
    }

    fn around(&self, vertex: u16) -> Option<[u16; 2]> {
        *self.outline.get(usize::from(vertex))?
    }

    fn set_around(&mut self, vertex: u16, around: [u16; 2]) {
        if let Some(slot) = self.outline.get_mut(usize::from(vertex)) {
            *slot = Some(around);
        }
    }
}
