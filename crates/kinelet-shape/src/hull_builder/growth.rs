//! A convex surface of triangles, which takes in one point after another.

use kinelet_math::{Real, Vector3, abs, direction, max, min};

use super::MAX_VERTICES;
use super::grid::{Grid, dot, edges, places};
use crate::{HullFace, ShapeError};

/// A hull under construction. The slices are filled from the front.
pub(super) struct Growth<'w, T> {
    points: &'w [[T; 3]],
    grid: Grid<T>,
    vertices: &'w mut [[T; 3]],
    vertex_count: usize,
    triangles: &'w mut [[u16; 3]],
    /// For each triangle, the parallel plane that has all the points behind it.
    supports: &'w mut [HullFace<T>],
    triangle_count: usize,
}

impl<'w, T: Real> Growth<'w, T> {
    /// A tetrahedron of points that are far apart.
    pub(super) fn start(
        points: &'w [[T; 3]],
        vertices: &'w mut [[T; 3]],
        supports: &'w mut [HullFace<T>],
        triangles: &'w mut [[u16; 3]],
    ) -> Result<Self, ShapeError> {
        let grid = Grid::around(points);
        let corners = tetrahedron(points, &grid).ok_or(ShapeError::Flat)?;
        let mut growth = Self {
            points,
            grid,
            vertices,
            vertex_count: 0,
            triangles,
            supports,
            triangle_count: 0,
        };
        corners.into_iter().try_for_each(|corner| growth.add_vertex(corner).map(drop))?;
        let sides = [[0, 1, 2], [1, 0, 3], [2, 1, 3], [0, 2, 3]];
        sides.into_iter().try_for_each(|side| growth.add_triangle(side))?;
        Ok(growth)
    }

    pub(super) fn vertex_count(&self) -> usize {
        self.vertex_count
    }

    /// The triangle with a point farthest beyond it, as a fraction of its own distance from the
    /// centre, if that is over `tolerance`.
    pub(super) fn worst_face(&self, tolerance: T) -> Option<usize> {
        let vertices = self.vertices.iter().take(self.vertex_count);
        let share = T::ONE / T::of_i32(self.vertex_count as i32);
        let center = vertices.fold(Vector3::zeros(), |sum, &it| sum + Vector3::from(it) * share);
        let (mut worst, mut most, slack) = (None, max(tolerance, T::ZERO), self.grid.slack());
        let faces = self.triangles.iter().zip(&*self.supports).take(self.triangle_count);
        for (index, (triangle, support)) in faces.enumerate() {
            let own = dot(&support.normal, &places(self.vertices, triangle)[0]);
            let height = support.offset - own;
            let depth = max(own - dot(&support.normal, &center.data.0[0]), slack);
            if height > slack && height > most * depth {
                (worst, most) = (Some(index), height / depth);
            }
        }
        worst
    }

    /// Takes in the point farthest beyond a triangle.
    pub(super) fn raise(&mut self, face: usize) -> Result<(), ShapeError> {
        let apex = self.apex(face).ok_or(ShapeError::DerivedData)?;
        let visible = self.remove_visible(&apex);
        let visible = self.triangles.get(visible).unwrap_or(&[]);
        // The visible triangles make a disc, so one edge of the horizon starts at each of its vertices.
        let mut horizon = [None; MAX_VERTICES];
        for (from, to) in visible.iter().flat_map(edges) {
            if !visible.iter().any(|other| edges(other).contains(&(to, from)))
                && let Some(next) = horizon.get_mut(usize::from(from))
            {
                *next = Some(to);
            }
        }
        let apex = self.add_vertex(apex)?;
        for (from, to) in (0..apex).zip(horizon) {
            to.map_or(Ok(()), |to| self.add_triangle([from, to, apex]))?;
        }
        Ok(())
    }

    /// Of points that are about equally far beyond a triangle, the one farthest from its corner,
    /// since the others may lie within an edge or a face of the hull.
    fn apex(&self, face: usize) -> Option<[T; 3]> {
        let (support, corner) =
            (self.supports.get(face)?, places(self.vertices, self.triangles.get(face)?)[0]);
        let height = support.offset - dot(&support.normal, &corner);
        let level = support.offset - min(self.grid.slack() * T::of(8.0), height * T::of(0.25));
        let highest = self.points.iter().filter(|point| dot(&support.normal, point) >= level);
        let corner = self.grid.relative(&corner);
        farthest(highest, |point| (self.grid.relative(point) - corner).norm_squared())
    }

    /// Moves the triangles that `point` sees to just past those that are left, and says where.
    fn remove_visible(&mut self, point: &[T; 3]) -> core::ops::Range<usize> {
        let before = self.triangle_count;
        for index in (0..before).rev() {
            let Some(triangle) = self.triangles.get(index) else { continue };
            if self.grid.is_above(&self.grid.plane(&places(self.vertices, triangle)), point) {
                self.triangle_count -= 1;
                swap(self.triangles, index, self.triangle_count);
                swap(self.supports, index, self.triangle_count);
            }
        }
        self.triangle_count..before
    }

    fn add_vertex(&mut self, point: [T; 3]) -> Result<u16, ShapeError> {
        let (index, short) = (self.vertex_count, self.short("vertices", 1));
        *self.vertices.get_mut(index).ok_or(short)? = point;
        self.vertex_count += 1;
        Ok(index as u16)
    }

    fn add_triangle(&mut self, triangle: [u16; 3]) -> Result<(), ShapeError> {
        let normal = self.grid.plane(&places(self.vertices, &triangle)).unit_normal();
        let mut offset = -T::INFINITY;
        for point in self.points {
            offset = max(offset, dot(&normal, point));
        }
        let (no_face, no_corners) = (self.short("faces", 2), self.short("corners", 6));
        *self.supports.get_mut(self.triangle_count).ok_or(no_face)? =
            HullFace::from_parts(normal, offset, 0, 0);
        *self.triangles.get_mut(self.triangle_count).ok_or(no_corners)? = triangle;
        self.triangle_count += 1;
        Ok(())
    }

    fn short(&self, what: &'static str, each: usize) -> ShapeError {
        ShapeError::Storage { what, needed: each * self.points.len().min(MAX_VERTICES) }
    }

    /// Drops any vertex that a later one covered. Gives the counts of vertices and triangles.
    pub(super) fn finish(mut self) -> (Grid<T>, usize, usize) {
        let corners =
            self.triangles.get_mut(..self.triangle_count).unwrap_or(&mut []).as_flattened_mut();
        for index in (0..self.vertex_count).rev() {
            if !corners.contains(&(index as u16)) {
                self.vertex_count -= 1;
                swap(self.vertices, index, self.vertex_count);
                let last = self.vertex_count as u16;
                corners.iter_mut().filter(|it| **it == last).for_each(|it| *it = index as u16);
            }
        }
        (self.grid, self.vertex_count, self.triangle_count)
    }
}

/// Four points, the last of them behind the first three; `None` if all are in one plane.
fn tetrahedron<T: Real>(points: &[[T; 3]], grid: &Grid<T>) -> Option<[[T; 3]; 4]> {
    let from = |start: &[T; 3], point: &[T; 3]| grid.relative(point) - grid.relative(start);
    let first = points.first()?;
    let a = farthest(points.iter(), |point| from(first, point).norm_squared())?;
    let b = farthest(points.iter(), |point| from(&a, point).norm_squared())?;
    let line = direction(&from(&a, &b))?;
    // The small second terms choose the end of an edge or face that is level with the first three.
    let tie_break = |point: &[T; 3]| from(&a, point).norm_squared() * T::of(1e-4);
    let aside = |point: &[T; 3]| from(&a, point).cross(&line).norm_squared();
    let c = farthest(points.iter(), |point| aside(point) * (T::ONE + tie_break(point)))?;
    let plane = grid.plane(&[a, b, c]);
    let normal = plane.unit_normal();
    let height = |point: &[T; 3]| abs(dot(&normal, point) - dot(&normal, &a));
    let d = farthest(points.iter(), |point| height(point) * (T::ONE + tie_break(point)))?;
    let corners = if grid.is_above(&plane, &d) { [b, a, c, d] } else { [a, b, c, d] };
    (height(&d) > grid.slack()).then_some(corners)
}

fn farthest<'p, T: Real>(
    points: impl Iterator<Item = &'p [T; 3]>,
    distance: impl Fn(&[T; 3]) -> T,
) -> Option<[T; 3]> {
    let measured = points.map(|point| (distance(point), *point));
    measured.reduce(|best, next| if next.0 > best.0 { next } else { best }).map(|best| best.1)
}

/// `slice::swap` without its path to a panic.
pub(super) fn swap<U>(items: &mut [U], a: usize, b: usize) {
    if let Ok([a, b]) = items.get_disjoint_mut([a, b]) {
        core::mem::swap(a, b);
    }
}
