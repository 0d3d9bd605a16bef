//! The shortest way out of an overlap, by the expanding polytope algorithm.
//!
//! A polytope inside the set of differences `b − a` grows through its face nearest the origin,
//! until that face lies on the set's boundary.

use kinelet_math::{Real, Vector3, perpendiculars, rolled};

use crate::convex::{Convex, triangle_normal, unit};
use crate::gjk::Search;

/// A power of two, so that an index can be masked.
const VERTICES: usize = 32;
const FACES: usize = 2 * VERTICES - 4;

#[derive(Clone, Copy)]
struct Face<T> {
    corners: [u8; 3],
    outward: Vector3<T>,
    distance: T,
}

struct Polytope<T> {
    vertices: [Vector3<T>; VERTICES],
    faces: [Face<T>; FACES],
    face_count: usize,
}

/// Improves the normal and gap of a search that found no gap. When the polytope is full, the best
/// direction so far stands: it always leads out, if not by quite the shortest way.
#[inline(never)]
pub(crate) fn expand<T: Real>(
    a: &Convex<'_, T>,
    b: &Convex<'_, T>,
    search: &mut Search<T>,
    rounding: T,
) {
    let mut polytope = Polytope::EMPTY;
    for (vertex, known) in polytope.vertices.iter_mut().zip(&search.simplex) {
        *vertex = known.difference;
    }
    // A point or a segment is first widened to a triangle.
    for count in rolled(search.count.max(1)..3) {
        let [first, second, ..] = polytope.vertices;
        let along = if count == 2 { unit(&(second - first)) } else { None };
        let (u, v) = perpendiculars(&along.unwrap_or(Vector3::z()));
        let mut widest = -T::ONE;
        for outward in rolled(&[u, v, -u, -v]) {
            let point = probe(a, b, outward, search);
            let width = outward.dot(&(point - first));
            if width > widest {
                (widest, polytope.vertices[count % VERTICES]) = (width, point);
            }
        }
    }
    polytope.add_face([0, 1, 2]);
    polytope.add_face([0, 2, 1]);
    for index in 3..VERTICES {
        if index >= search.count {
            let faces = rolled(polytope.faces.get(..polytope.face_count).unwrap_or(&[]));
            let nearest = faces.reduce(|x, y| if y.distance < x.distance { y } else { x });
            let Some(face) = nearest else { return };
            polytope.vertices[index] = probe(a, b, &face.outward, search);
            if -search.gap - face.distance <= rounding * T::TWO {
                return;
            }
        }
        if polytope.add_vertex(index as u8, rounding).is_none() {
            return;
        }
    }
}

/// The difference farthest along `outward`. Keeps the direction if it is the best so far.
#[inline(never)]
fn probe<T: Real>(
    a: &Convex<'_, T>,
    b: &Convex<'_, T>,
    outward: &Vector3<T>,
    search: &mut Search<T>,
) -> Vector3<T> {
    let point = b.support(outward) - a.support(&-outward);
    let gap = -outward.dot(&point);
    if gap > search.gap {
        (search.normal, search.gap) = (-outward, gap);
    }
    point
}

impl<T: Real> Polytope<T> {
    const EMPTY: Self = {
        let zero = Vector3::new(T::ZERO, T::ZERO, T::ZERO);
        let face = Face { corners: [0; 3], outward: zero, distance: T::ZERO };
        Self { vertices: [zero; VERTICES], faces: [face; FACES], face_count: 0 }
    };

    fn vertex(&self, index: u8) -> &Vector3<T> {
        &self.vertices[usize::from(index) % VERTICES]
    }

    #[inline(never)]
    fn add_face(&mut self, corners: [u8; 3]) -> Option<()> {
        let [a, b, c] = corners;
        let points = [*self.vertex(a), *self.vertex(b), *self.vertex(c)];
        let outward = triangle_normal(&points)?;
        *self.faces.get_mut(self.face_count)? =
            Face { corners, outward, distance: outward.dot(&points[0]) };
        self.face_count += 1;
        Some(())
    }

    /// Replaces the faces that a vertex sees by a fan from it to their outline.
    #[inline(never)]
    fn add_vertex(&mut self, index: u8, rounding: T) -> Option<()> {
        // Bit `j` of entry `i` is the edge from vertex `i` to vertex `j`.
        let mut edges = [0_u32; VERTICES];
        let vertex = *self.vertex(index);
        for i in (0..self.face_count.min(FACES)).rev() {
            let face = &self.faces[i];
            if face.outward.dot(&vertex) - face.distance > rounding {
                let [a, b, c] = face.corners.map(|corner| usize::from(corner) % VERTICES);
                edges[a] |= 1 << b;
                edges[b] |= 1 << c;
                edges[c] |= 1 << a;
                self.face_count -= 1;
                if let Ok([seen, last]) = self.faces.get_disjoint_mut([i, self.face_count]) {
                    core::mem::swap(seen, last);
                }
            }
        }
        for from in 0..usize::from(index) % VERTICES {
            let mut ends = edges[from];
            while ends != 0 {
                let to = ends.trailing_zeros() as usize % VERTICES;
                ends &= ends - 1;
                if edges[to] & 1 << from == 0 {
                    self.add_face([from as u8, to as u8, index])?;
                }
            }
        }
        Some(())
    }
}
