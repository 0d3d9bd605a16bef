//! Points rounded to integers, in which orientation tests are exact.

use kinelet_math::{Real, Vector3, abs, direction, max};

/// The largest coordinate, in cells. Cross products of differences then fit in an `i64`.
const CELLS: f64 = (1_u64 << 29) as f64;
/// Points this near a plane, as a fraction of the largest coordinate, are in it. This suits the
/// `f32` of mesh files, and is 500 cells.
const COPLANAR: f64 = 1e-6;

pub(super) struct Grid<T> {
    /// The largest coordinate, m.
    size: T,
}

/// A triangle's plane on the grid.
pub(super) struct Plane {
    origin: [i64; 3],
    /// Outward, and as long as twice the triangle's area.
    normal: [i64; 3],
}

impl<T: Real> Grid<T> {
    pub(super) fn around(points: &[[T; 3]]) -> Self {
        Self { size: points.as_flattened().iter().fold(T::ZERO, |size, &x| max(size, abs(x))) }
    }

    /// The distance, m, within which a point is in a plane.
    pub(super) fn slack(&self) -> T {
        self.size * T::of(COPLANAR)
    }

    /// A point as a fraction of the largest coordinate, in which squares do not overflow.
    pub(super) fn relative(&self, point: &[T; 3]) -> Vector3<T> {
        Vector3::from(*point) / self.size
    }

    fn cell(&self, point: &[T; 3]) -> [i64; 3] {
        point.map(|x| (x / self.size * T::of(CELLS)).as_i32().into())
    }

    /// Of corners that run anticlockwise seen from outside.
    pub(super) fn plane(&self, corners: &[[T; 3]; 3]) -> Plane {
        let [origin, b, c] = corners.each_ref().map(|corner| self.cell(corner));
        let [u, v] = [b, c].map(|end| [0, 1, 2].map(|i| end[i] - origin[i]));
        let normal =
            [u[1] * v[2] - u[2] * v[1], u[2] * v[0] - u[0] * v[2], u[0] * v[1] - u[1] * v[0]];
        Plane { origin, normal }
    }

    /// Whether a point is strictly outside a plane.
    pub(super) fn is_above(&self, plane: &Plane, point: &[T; 3]) -> bool {
        let cell = self.cell(point);
        let term = |i: usize| i128::from(plane.normal[i]) * i128::from(cell[i] - plane.origin[i]);
        term(0) + term(1) + term(2) > 0
    }
}

impl Plane {
    /// Twice the area, along the outward normal, in units that only serve to compare.
    pub(super) fn area<T: Real>(&self) -> Vector3<T> {
        self.normal.map(|x| T::of_i64(x) * T::of(1.0 / CELLS)).into()
    }

    /// Exact but for its last rounding, however thin the triangle.
    pub(super) fn unit_normal<T: Real>(&self) -> [T; 3] {
        direction(&self.area()).unwrap_or(Vector3::zeros()).data.0[0]
    }
}

pub(super) fn dot<T: Real>(a: &[T; 3], b: &[T; 3]) -> T {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

/// The places of a triangle's corners.
pub(super) fn places<T: Real>(vertices: &[[T; 3]], triangle: &[u16; 3]) -> [[T; 3]; 3] {
    triangle.map(|index| vertices.get(usize::from(index)).copied().unwrap_or([T::ZERO; 3]))
}

/// A triangle's edges, each from one corner to the next.
pub(super) fn edges(&[a, b, c]: &[u16; 3]) -> [(u16, u16); 3] {
    [(a, b), (b, c), (c, a)]
}
