//! The convex hull of points, by wrapping a plane about one edge after another.

use kinelet_math::{Real, Vector3, abs, direction, max, perpendiculars};

use crate::hull::check_vertices;
use crate::{ConvexHull, HullFace, ShapeError};

/// Points this near a plane, as a fraction of the largest coordinate, are in it. The first suits
/// the `f32` of mesh files. A point at the very threshold can join a face as seen from one edge but
/// not from another; the surface then fails to close, and the next is tried.
const COPLANAR: [f64; 6] = [1e-6, 3e-6, 3e-7, 1e-5, 1e-7, 3e-5];
const MAX_POINTS: usize = u16::MAX as usize;
const MAX_VERTICES: usize = 1024;

impl<'a, T: Real> ConvexHull<'a, T> {
    /// Builds the hull of `points` (m) in the three slices. Triangles in one plane become one face.
    ///
    /// A hull of `n` vertices, at most 1,024, needs at most `2 n` faces and `6 n` corners. This is
    /// for set-up: the time grows as the number of points times the number of vertices.
    pub fn build(
        points: &[[T; 3]],
        vertices: &'a mut [[T; 3]],
        faces: &'a mut [HullFace<T>],
        corners: &'a mut [u16],
    ) -> Result<Self, ShapeError> {
        check_vertices(points)?;
        if points.len() > MAX_POINTS {
            return Err(ShapeError::TooLarge { limit: MAX_POINTS as u32 });
        }
        let size = points.as_flattened().iter().fold(T::ZERO, |size, &x| max(size, abs(x)));
        let mut first_error = None;
        for coplanar in COPLANAR.map(T::of) {
            let mut wrap = Wrap { points, slack: size * coplanar, faces, corners, used: [0; 2] };
            let outcome = wrap.all_faces().and_then(|()| wrap.renumber(vertices));
            let used = wrap.used;
            let sound =
                |count| leading(vertices, count, faces, corners, used).validate().map(|()| count);
            match outcome.and_then(sound) {
                Ok(count) => return Ok(leading(vertices, count, faces, corners, used)),

                Err(error) => first_error = first_error.or(Some(error)),
            }
        }
        Err(first_error.unwrap_or(ShapeError::DerivedData))
    }
}

fn leading<'a, T: Real>(
    vertices: &'a [[T; 3]],
    count: usize,
    faces: &'a [HullFace<T>],
    corners: &'a [u16],
    used: [usize; 2],
) -> ConvexHull<'a, T> {
    ConvexHull::from_parts(
        vertices.get(..count).unwrap_or(&[]),
        faces.get(..used[0]).unwrap_or(&[]),
        corners.get(..used[1]).unwrap_or(&[]),
    )
}

/// A hull under construction, whose corners still index `points`.
struct Wrap<'w, T> {
    points: &'w [[T; 3]],
    slack: T,
    faces: &'w mut [HullFace<T>],
    corners: &'w mut [u16],
    /// Faces and corners so far.
    used: [usize; 2],
}

impl<T: Real> Wrap<'_, T> {
    fn so_far(&self) -> ConvexHull<'_, T> {
        leading(self.points, self.points.len(), self.faces, self.corners, self.used)
    }

    fn point(&self, index: u16) -> Vector3<T> {
        self.so_far().vertex(index)
    }

    /// The edge that starts at one corner of a face.
    fn edge(&self, face: &HullFace<T>, corner: usize) -> Option<(u16, u16)> {
        let outline = self.so_far().outline(face);
        Some((*outline.get(corner)?, *outline.get(corner + 1).or(outline.first())?))
    }

    /// Every edge so far.
    fn edges(&self) -> impl Iterator<Item = (u16, u16)> {
        let hull = self.so_far();
        hull.faces().iter().flat_map(move |face| {
            let outline = hull.outline(face).iter().copied();
            outline.clone().zip(outline.clone().skip(1).chain(outline))
        })
    }

    /// Whether an edge has no face on its other side yet.
    fn is_open(&self, from: u16, to: u16) -> bool {
        !self.edges().any(|edge| edge == (to, from))
    }

    fn all_faces(&mut self) -> Result<(), ShapeError> {
        let (normal, from, to) = self.first_edge().ok_or(ShapeError::Flat)?;
        self.add_face_across(&normal, from, to)?;
        let mut done = 0;
        while let Some(&face) = self.so_far().faces().get(done) {
            let mut corner = 0;
            while let Some((from, to)) = self.edge(&face, corner) {
                if self.is_open(from, to) {
                    self.add_face_across(&face.normal.into(), from, to)?;
                }
                corner += 1;
            }
            done += 1;
        }
        Ok(())
    }

    /// An edge of the hull, and the normal of a plane that touches the hull along it.
    fn first_edge(&self) -> Option<(Vector3<T>, u16, u16)> {
        let skew = direction(&Vector3::new(T::of(0.377), T::of(0.618), T::ONE))?;
        let top = self.so_far().farthest(&skew);
        let (normal, other) = self.turn(&skew, top, &perpendiculars(&skew).0)?;
        Some((normal, top, self.next_corner(&normal, top, other)))
    }

    /// Turns a plane about the line through `pivot`, on whose left its face lies, until it meets
    /// another point. Gives the new normal and that point.
    fn turn(
        &self,
        normal: &Vector3<T>,
        pivot: u16,
        line: &Vector3<T>,
    ) -> Option<(Vector3<T>, u16)> {
        let (pivot, line) = (self.point(pivot), direction(line)?);
        // Half a turn, which only a flat set of points allows.
        let (mut turned, mut best, mut arm) = (-normal, None, Vector3::zeros());
        for (index, &point) in self.points.iter().enumerate() {
            let offset = Vector3::from(point) - pivot;
            let (height, across) = (turned.dot(&offset), offset.cross(&line));
            let level_but_farther = height >= -self.slack
                && across.dot(&arm) > T::ZERO
                && across.norm_squared() > arm.norm_squared();
            let off_line = across.norm_squared() > self.slack * self.slack;
            if off_line && (height > self.slack || level_but_farther) {
                (turned, best, arm) = (direction(&across)?, Some(index as u16), across);
            }
        }
        Some((turned, best?))
    }

    /// The corner after `from`, anticlockwise, of the points in its plane; `other` is one of them.
    fn next_corner(&self, normal: &Vector3<T>, from: u16, other: u16) -> u16 {
        let start = self.point(from);
        let (mut best, mut edge) = (other, self.point(other) - start);
        for (index, &point) in self.points.iter().enumerate() {
            let offset = Vector3::from(point) - start;
            if abs(normal.dot(&offset)) > self.slack {
                continue;
            }
            let (right, length) = (offset.cross(&edge).dot(normal), edge.norm_squared());
            let in_line =
                right * right <= self.slack * self.slack * max(length, offset.norm_squared());
            if if in_line { offset.dot(&edge) > length } else { right > T::ZERO } {
                (best, edge) = (index as u16, offset);
            }
        }
        best
    }

    /// Adds the face on the other side of an edge from the plane with this normal.
    fn add_face_across(
        &mut self,
        normal: &Vector3<T>,
        from: u16,
        to: u16,
    ) -> Result<(), ShapeError> {
        let origin = self.point(to);
        let turned = self.turn(normal, from, &(origin - self.point(from)));
        let (normal, _) = turned.ok_or(ShapeError::Flat)?;
        let (first, mut area) = (self.used[1], Vector3::zeros());
        self.push_corner(to)?;
        let (mut previous, mut current) = (to, from);
        while (self.point(current) - origin).norm_squared() > self.slack * self.slack {
            self.push_corner(current)?;
            area += (self.point(previous) - origin).cross(&(self.point(current) - origin));
            // An open edge in this plane must bound this face, however near the face beyond it is.
            let bounds_face = |&(start, end): &(u16, u16)| {
                end == current
                    && start != previous
                    && abs(normal.dot(&(self.point(start) - origin))) <= self.slack * T::TWO
                    && self.is_open(start, end)
            };
            let known = self.edges().find(bounds_face).map(|(start, _)| start);
            (previous, current) =
                (current, known.unwrap_or_else(|| self.next_corner(&normal, current, to)));
            if self.used[1] - first > self.points.len() {
                return Err(ShapeError::DerivedData);
            }
        }
        let normal = direction(&area).ok_or(ShapeError::DerivedData)?;
        let (first, count) = (first as u16, (self.used[1] - first) as u16);
        let short = ShapeError::Storage { what: "faces", needed: 2 * self.points.len() };
        *self.faces.get_mut(self.used[0]).ok_or(short)? =
            HullFace::from_parts(normal.data.0[0], normal.dot(&origin), first, count);
        self.used[0] += 1;
        Ok(())
    }

    fn push_corner(&mut self, index: u16) -> Result<(), ShapeError> {
        if self.used[1] >= 6 * self.points.len() {
            return Err(ShapeError::DerivedData);
        }
        if self.used[1] >= 6 * MAX_VERTICES {
            return Err(ShapeError::TooLarge { limit: MAX_VERTICES as u32 });
        }
        let short = ShapeError::Storage { what: "corners", needed: 6 * self.points.len() };
        *self.corners.get_mut(self.used[1]).ok_or(short)? = index;
        self.used[1] += 1;
        Ok(())
    }

    /// Copies out the points in use, makes the corners index them, and returns how many there are.
    fn renumber(&mut self, vertices: &mut [[T; 3]]) -> Result<usize, ShapeError> {
        let mut count = 0;
        let short = ShapeError::Storage { what: "vertices", needed: self.points.len() };
        for corner in self.corners.iter_mut().take(self.used[1]) {
            let point = *self.points.get(usize::from(*corner)).ok_or(ShapeError::DerivedData)?;
            let place = vertices.iter().take(count).position(|v| *v == point).unwrap_or(count);
            *vertices.get_mut(place).ok_or(short)? = point;
            (*corner, count) = (place as u16, count.max(place + 1));
        }
        if count > MAX_VERTICES {
            return Err(ShapeError::TooLarge { limit: MAX_VERTICES as u32 });
        }
        Ok(count)
    }
}
