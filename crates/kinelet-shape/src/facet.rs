//! The face, edge or corner with which a convex core faces a direction.

use kinelet_math::{Real, Vector3, abs, keep_rolled, max, mul, norm, rolled, sqrt, transpose_mul};

use crate::ConvexHull;
use crate::convex::{Convex, Core, triangle_normal, with_sign_of};

/// A face of a hull with more corners than this is stood in for by some of them.
const CORNERS: usize = 12;
/// The id of a triangle's first corner, above those of any hull's vertices.
pub(crate) const TRIANGLE_CORNER: u16 = 0x7000;
/// The cosine below which a face or edge is too steep to measure a gap to.
const STEEP: f64 = 0.2;
/// The tilt, rad, over which one point of a cap slides from its fixed place to the lowest.
const CAP_TILT: f64 = 2e-4;

#[derive(Clone, Copy)]
pub(crate) struct Corner<T> {
    pub(crate) at: Vector3<T>,
    /// Below 2¹⁵.
    pub(crate) id: u16,
}

pub(crate) struct Facet<T> {
    /// Anticlockwise seen from outside.
    corners: [Corner<T>; CORNERS],
    count: usize,
    /// Outward and unit. For an edge, the nearest such to the direction asked for.
    pub(crate) normal: Vector3<T>,
    /// Positive for a cylinder's cap, whose corners are only four points of its rim.
    pub(crate) disc_radius: T,
    pub(crate) disc_center: Vector3<T>,
    /// One bit for each edge, by the corner it starts at, that lies inside a larger surface.
    pub(crate) inner_edges: u32,
}

impl<T: Real> Facet<T> {
    pub(crate) const EMPTY: Self = {
        let zero = Vector3::new(T::ZERO, T::ZERO, T::ZERO);
        Self {
            corners: [Corner { at: zero, id: 0 }; CORNERS],
            count: 0,
            normal: zero,
            disc_radius: T::ZERO,
            disc_center: zero,
            inner_edges: 0,
        }
    };

    pub(crate) fn corners(&self) -> &[Corner<T>] {
        self.corners.get(..self.count).unwrap_or(&[])
    }

    /// Each corner with the next. A segment has two edges, and a point one.
    pub(crate) fn edges(&self) -> impl Iterator<Item = (&Corner<T>, &Corner<T>)> {
        let corners = self.corners();
        let next = move |i: usize| corners.get(i + 1).unwrap_or(&self.corners[0]);
        corners.iter().enumerate().map(move |(i, corner)| (corner, next(i)))
    }

    /// Becomes the facet of `convex` that faces the unit direction `toward`. It always includes
    /// the farthest point that way.
    #[inline(never)]
    pub(crate) fn select(&mut self, convex: &Convex<'_, T>, toward: &Vector3<T>) {
        let d = transpose_mul(&convex.axes, toward);
        (self.count, self.disc_radius, self.inner_edges) = (0, T::ZERO, 0);
        match convex.core {
            Core::Segment(half) => self.segment(T::ZERO, T::ZERO, half),
            Core::Box(half) => self.box_face(&half, &d),
            Core::Cylinder { radius, half } => {
                let tilt = sqrt(d.x * d.x + d.y * d.y);
                if tilt > abs(d.z) {
                    self.segment(d.x / tilt * radius, d.y / tilt * radius, half);
                } else {
                    self.cap(radius, half, &d, tilt);
                    self.disc_center = convex.origin + convex.axis() * with_sign_of(half, d.z);
                }
            }
            Core::Hull(hull) => self.hull_face(hull, &d),
            Core::Triangle(corners) => self.triangle(corners),
        }
        if self.count > 2 && self.normal.dot(&d) < T::of(STEEP) {
            self.narrow_to_edge(&d);
        }
        if self.count == 2 {
            self.face_edge(&d);
        }
        self.normal = mul(&convex.axes, &self.normal);
        for corner in rolled(self.corners.get_mut(..self.count).unwrap_or(&mut [])) {
            corner.at = convex.origin + mul(&convex.axes, &corner.at);
        }
    }

    fn push(&mut self, at: Vector3<T>, id: u16) {
        if let Some(free) = self.corners.get_mut(self.count) {
            *free = Corner { at, id };
            self.count += 1;
        }
    }

    fn segment(&mut self, x: T, y: T, half: T) {
        self.push(Vector3::new(x, y, -half), 0);
        if half > T::ZERO {
            self.push(Vector3::new(x, y, half), 1);
        }
    }

    fn box_face(&mut self, half: &Vector3<T>, d: &Vector3<T>) {
        let size = d.map(abs);
        // Corners have one bit for each axis on whose positive side they lie.
        let (w, u, v, along) = if size.z >= size.x && size.z >= size.y {
            (4, 1, 2, d.z)
        } else if size.x >= size.y {
            (1, 2, 4, d.x)
        } else {
            (2, 4, 1, d.y)
        };
        let sign = |on: bool| if on { with_sign_of(T::ONE, along) } else { T::ZERO };
        self.normal = Vector3::new(sign(w == 1), sign(w == 2), sign(w == 4));
        let ids = if along < T::ZERO { [0, v, u | v, u] } else { [w, w | u, 7, w | v] };
        for &id in rolled(&ids) {
            let pick = |bit: u16, half: T| if id & bit == 0 { -half } else { half };
            self.push(Vector3::new(pick(1, half.x), pick(2, half.y), pick(4, half.z)), id);
        }
    }

    /// Four points fixed in the rim, which hold a standing cylinder still. As it tilts, the
    /// nearest of them slides to the lowest point, so that it rolls on a true circle.
    fn cap(&mut self, radius: T, half: T, d: &Vector3<T>, tilt: T) {
        let up = with_sign_of(T::ONE, d.z);
        (self.normal, self.disc_radius) = (Vector3::new(T::ZERO, T::ZERO, up), radius);
        let (hold, lean) = (max(T::of(CAP_TILT) - tilt, T::ZERO), max(abs(d.x), abs(d.y)));
        let (mut x, mut y, mut slid) = (T::ONE, T::ZERO, false);
        let first = if up < T::ZERO { 4 } else { 8 };
        while self.count < 4 {
            keep_rolled();
            let (mut u, mut v, mut k) = (x, y, radius);
            if !slid && x * d.x + y * d.y == lean {
                (u, v, slid) = (d.x + x * hold, d.y + y * hold, true);
                k /= sqrt(u * u + v * v);
            }
            self.push(Vector3::new(u * k, v * k, half * up), first + self.count as u16);
            (x, y) = (-y * up, x * up);
        }
    }

    fn hull_face(&mut self, hull: &ConvexHull<'_, T>, d: &Vector3<T>) {
        let top = hull.farthest(d);
        let (mut best, mut most) = (None, -T::INFINITY);
        for face in hull.faces() {
            let alignment = d.dot(&Vector3::from(face.normal));
            if alignment > most
                && let Some(place) = rolled(hull.outline(face)).position(|&index| index == top)
            {
                (best, most) = (Some((face, place)), alignment);
            }
        }
        let Some((face, place)) = best else { return };
        self.normal = face.normal.into();
        let outline = hull.outline(face);
        let stride = outline.len().div_ceil(CORNERS);
        let mut first = 0;
        while let Some(&index) = outline.get(first) {
            let covers_top = (first..first + stride).contains(&place);
            let climbs = |step: Vector3<T>| d.dot(&step) > T::of(CAP_TILT / 4.0) * norm(&step);
            let slides = covers_top && climbs(hull.vertex(top) - hull.vertex(index));
            let index = if slides { top } else { index };
            self.push(hull.vertex(index), index);
            first += stride;
        }
    }

    fn triangle(&mut self, corners: &[Vector3<T>; 3]) {
        let [a, b, c] = corners;
        self.normal = triangle_normal(corners).unwrap_or(Vector3::zeros());
        self.push(*a, TRIANGLE_CORNER);
        self.push(*b, TRIANGLE_CORNER + 1);
        self.push(*c, TRIANGLE_CORNER + 2);
    }

    /// Keeps the edge that reaches farthest along `d`, and of two such the more level.
    fn narrow_to_edge(&mut self, d: &Vector3<T>) {
        let (mut best, mut most) = ([self.corners[0]; 2], (-T::INFINITY, -T::INFINITY));
        for (from, to) in rolled(self.edges()) {
            let (start, end) = (d.dot(&from.at), d.dot(&to.at));
            let reach = if start > end { (start, end) } else { (end, start) };
            if reach > most {
                (best, most) = ([*from, *to], reach);
            }
        }
        ([self.corners[0], self.corners[1]], self.count) = (best, 2);
    }

    /// Gives an edge its normal, or keeps only its nearer end if it points along `d`.
    fn face_edge(&mut self, d: &Vector3<T>) {
        let edge = self.corners[1].at - self.corners[0].at;
        let across = d - edge * (d.dot(&edge) / edge.norm_squared());
        let cosine = sqrt(across.norm_squared());
        if cosine >= T::of(STEEP) {
            self.normal = across / cosine;
        } else {
            self.corners[0] = self.corners[usize::from(d.dot(&edge) > T::ZERO)];
            self.count = 1;
        }
    }
}
