//! Convex polyhedra as constant data.

use kinelet_math::{Real, Vector3, abs, all_finite, max, rolled};

use crate::ShapeError;

/// One flat side of a [`ConvexHull`].
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct HullFace<T> {
    pub(crate) normal: [T; 3],
    pub(crate) offset: T,
    pub(crate) first: u16,
    pub(crate) count: u16,
}

impl<T: Real> HullFace<T> {
    /// The face in the plane `normal · x = offset` (unit, outward; m), whose outline is `count`
    /// entries of [`ConvexHull::corners`] from `first` on, anticlockwise seen from outside.
    pub const fn from_parts(normal: [T; 3], offset: T, first: u16, count: u16) -> Self {
        Self { normal, offset, first, count }
    }

    /// The arguments of [`from_parts`](Self::from_parts).
    pub const fn to_parts(&self) -> ([T; 3], T, u16, u16) {
        (self.normal, self.offset, self.first, self.count)
    }
}

/// A convex polyhedron, whose data can sit in flash.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct ConvexHull<'a, T: Real> {
    vertices: &'a [[T; 3]],
    faces: &'a [HullFace<T>],
    corners: &'a [u16],
}

impl<'a, T: Real> ConvexHull<'a, T> {
    /// A hull from what the three getters of a built one returned: how generated code puts it in
    /// a `static`. [`Shape::validate`](crate::Shape::validate) checks it.
    pub const fn from_parts(
        vertices: &'a [[T; 3]],
        faces: &'a [HullFace<T>],
        corners: &'a [u16],
    ) -> Self {
        Self { vertices, faces, corners }
    }

    /// Its vertices, m, in the shape's frame.
    pub const fn vertices(&self) -> &'a [[T; 3]] {
        self.vertices
    }

    /// Its faces.
    pub const fn faces(&self) -> &'a [HullFace<T>] {
        self.faces
    }

    /// The outlines of all faces, one after another, as indices of vertices.
    pub const fn corners(&self) -> &'a [u16] {
        self.corners
    }

    pub(crate) fn vertex(&self, index: u16) -> Vector3<T> {
        self.vertices.get(usize::from(index)).map_or(Vector3::zeros(), |&v| v.into())
    }

    /// The index of a vertex that is farthest along `toward`.
    #[inline(never)]
    pub(crate) fn farthest(&self, toward: &Vector3<T>) -> u16 {
        let (mut best, mut most) = (0, -T::INFINITY);
        for (index, &vertex) in rolled(self.vertices).enumerate() {
            let reach = toward.dot(&Vector3::from(vertex));
            if reach > most {
                (best, most) = (index, reach);
            }
        }
        best as u16
    }

    pub(crate) fn outline(&self, face: &HullFace<T>) -> &'a [u16] {
        let first = usize::from(face.first);
        self.corners.get(first..first + usize::from(face.count)).unwrap_or(&[])
    }

    /// Triangles that tile the surface.
    pub(crate) fn triangles(&self) -> impl Iterator<Item = [Vector3<T>; 3]> {
        self.faces.iter().flat_map(move |face| {
            let outline = self.outline(face);
            let hub = outline.first().copied().unwrap_or(0);
            let rim = outline.iter().zip(outline.iter().skip(1)).skip(1);
            rim.map(move |(&b, &c)| [self.vertex(hub), self.vertex(b), self.vertex(c)])
        })
    }

    pub(crate) fn validate(&self) -> Result<(), ShapeError> {
        check_vertices(self.vertices)?;
        if self.vertices.len() < 4 {
            return Err(ShapeError::Flat);
        }
        // Faces are merged to the precision of `f32`, in which mesh files are written.
        let size = self.vertices.as_flattened().iter().fold(T::ZERO, |m, &x| max(m, abs(x)));
        let slack = T::of(1e-4);
        let is_valid = |face: &HullFace<T>| {
            let (normal, outline) = (Vector3::from(face.normal), self.outline(face));
            let height = |v: &[T; 3]| normal.dot(&Vector3::from(*v)) - face.offset;
            let on_face = |&i: &u16| {
                self.vertices.get(usize::from(i)).is_some_and(|v| abs(height(v)) <= slack * size)
            };
            abs(normal.norm_squared() - T::ONE) <= slack
                && outline.len() >= 3
                && outline.iter().all(on_face)
                && self.vertices.iter().all(|v| height(v) <= slack * size)
        };
        // Euler's formula, V − E + F = 2, fails when a face is missing.
        let closed = 2 * (self.vertices.len() + self.faces.len()) == self.corners.len() + 4;
        if closed && self.faces.iter().all(is_valid) {
            Ok(())
        } else {
            Err(ShapeError::DerivedData)
        }
    }
}

pub(crate) fn check_vertices<T: Real>(vertices: &[[T; 3]]) -> Result<(), ShapeError> {
    match vertices.iter().position(|vertex| !all_finite(vertex)) {
        Some(index) => Err(ShapeError::Vertex { index: index as u32 }),
        None => Ok(()),
    }
}
