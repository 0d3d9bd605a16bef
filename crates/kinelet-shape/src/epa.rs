//! The shortest way out of an overlap, by the expanding polytope algorithm.
//!
//! A polytope inside the set of differences `b − a` grows through its face nearest the origin,
//! until that face lies on the set's boundary.

use kinelet_math::{Real, Vector3, perpendiculars};

use crate::convex::{Convex, unit};
use crate::gjk::Search;

/// A power of two, so that an index can be masked.
const VERTICES: usize = 32;
const FACES: usize = 2 * VERTICES - 4;

#[derive(Clone, Copy)]
struct Face<T> {
    corners: [u8; 3],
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
    let mut polytope = Polytope {
        vertices: [Vector3::zeros(); VERTICES],
        faces: [Face { corners: [0; 3], distance: T::ZERO }; FACES],
        face_count: 0,
    };
    for (vertex, known) in polytope.vertices.iter_mut().zip(&search.simplex) {
        *vertex = known.difference;
    }
    // A point or a segment is first widened to a triangle.
    for count in search.count.max(1)..3 {
        let [first, second, ..] = polytope.vertices;
        let along = if count == 2 { unit(&(second - first)) } else { None };
        let (u, v) = perpendiculars(&along.unwrap_or(Vector3::z()));
        let mut widest = -T::ONE;
        for outward in &[u, v, -u, -v] {
            let point = probe(a, b, outward, search);
            let width = outward.dot(&(point - first));
            if width > widest {
                (widest, polytope.vertices[count]) = (width, point);
            }
        }
    }
    polytope.add_face([0, 1, 2]);
    polytope.add_face([0, 2, 1]);
    for index in 3..VERTICES {
        if index >= search.count {
            let faces = polytope.faces.iter().take(polytope.face_count);
            let nearest = faces.reduce(|x, y| if y.distance < x.distance { y } else { x });
            let Some(face) = nearest else { return };
            let Some(outward) = polytope.normal(face.corners) else { return };
            polytope.vertices[index] = probe(a, b, &outward, search);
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
    fn vertex(&self, index: u8) -> &Vector3<T> {
        &self.vertices[usize::from(index) % VERTICES]
    }

    #[inline(never)]
    fn normal(&self, [a, b, c]: [u8; 3]) -> Option<Vector3<T>> {
        let a = self.vertex(a);
        kinelet_math::direction(&(self.vertex(b) - a).cross(&(self.vertex(c) - a)))
    }

    #[inline(never)]
    fn add_face(&mut self, corners: [u8; 3]) -> Option<()> {
        let distance = self.normal(corners)?.dot(self.vertex(corners[0]));
        *self.faces.get_mut(self.face_count)? = Face { corners, distance };
        self.face_count += 1;
        Some(())
    }

    /// Replaces the faces that a vertex sees by a fan from it to their outline.
    #[inline(never)]
    fn add_vertex(&mut self, index: u8, rounding: T) -> Option<()> {
        // Bit `j` of entry `i` is the edge from vertex `i` to vertex `j`.
        let mut edges = [0_u32; VERTICES];
        let mut kept = 0;
        for i in 0..self.face_count {
            let face = *self.faces.get(i)?;
            let height = self.normal(face.corners)?.dot(self.vertex(index)) - face.distance;
            if height > rounding {
                let [a, b, c] = face.corners.map(|corner| usize::from(corner) % VERTICES);
                edges[a] |= 1 << b;
                edges[b] |= 1 << c;
                edges[c] |= 1 << a;
            } else {
                *self.faces.get_mut(kept)? = face;
                kept += 1;
            }
        }
        self.face_count = kept;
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
