//! Every convex shape as a core with a support function, grown by a radius.

use kinelet_math::{Matrix3, Pose, Real, UnitQuaternion, Vector3, rolled};
use kinelet_math::{abs, max, min, mul, norm, rotation, sqrt, transpose_mul};

use crate::{ConvexHull, Shape};

/// Outlines closer than this fraction of the thinner shape's half thickness count as coincident.
const SLACK: f64 = 2e-3;
/// Gaps that differ by less than this fraction of the slack count as equal.
const TIGHT: f64 = 5e-3;
/// The error of a computed length, in units of `EPSILON` times the size of the pair.
const ROUNDING: f64 = 2.0;

/// The three lengths, m, below which differences are ignored. All scale with the shapes.
#[derive(Clone, Copy)]
pub(crate) struct Tolerance<T> {
    pub(crate) slack: T,
    pub(crate) tight: T,
    pub(crate) rounding: T,
}

impl<T: Real> Tolerance<T> {
    #[inline(always)]
    pub(crate) fn new(thickness: T, size: T) -> Self {
        let rounding = size * (T::EPSILON * T::of(ROUNDING));
        let slack = max(thickness * T::of(SLACK), rounding * T::TWO);
        Self { slack, tight: max(slack * T::of(TIGHT), rounding), rounding }
    }

    pub(crate) fn of(a: &Convex<'_, T>, b: &Convex<'_, T>) -> Self {
        Self::new(min(a.thickness, b.thickness), a.size + b.size)
    }
}

/// Where a pair is worked out: the first shape's axes at the second shape's origin. Numbers stay
/// small there, however far the pair is from the world's origin.
pub(crate) struct Frame<T> {
    pub(crate) axes: Matrix3<T>,
    origin: Vector3<T>,
}

impl<T: Real> Frame<T> {
    /// The frame, and in it the origin of `a` and the axes of `b`.
    #[inline(never)]
    pub(crate) fn between(a: &Pose<T>, b: &Pose<T>) -> (Self, Vector3<T>, Matrix3<T>) {
        let axes = rotation::to_matrix(&a.rotation);
        let turn = rotation::to_matrix(&(a.rotation.inverse() * b.rotation));
        (Self { axes, origin: b.position }, transpose_mul(&axes, &(a.position - b.position)), turn)
    }

    pub(crate) fn to_world(&self, point: &Vector3<T>) -> Vector3<T> {
        self.origin + mul(&self.axes, point)
    }
}

/// Lengths are halves, along z where there is one.
#[derive(Clone, Copy)]
pub(crate) enum Core<'a, T: Real> {
    Segment(T),
    Box(Vector3<T>),
    Cylinder { radius: T, half: T },
    Hull(&'a ConvexHull<'a, T>),
    Triangle(&'a [Vector3<T>; 3]),
}

/// A convex shape placed in a [`Frame`].
#[derive(Clone, Copy)]
pub(crate) struct Convex<'a, T: Real> {
    pub(crate) core: Core<'a, T>,
    pub(crate) radius: T,
    pub(crate) axes: Matrix3<T>,
    pub(crate) origin: Vector3<T>,
    /// A point inside.
    pub(crate) center: Vector3<T>,
    /// About the largest coordinate, in the shape's own frame.
    pub(crate) size: T,
    /// About half the least width.
    pub(crate) thickness: T,
}

impl<'a, T: Real> Convex<'a, T> {
    #[inline(never)]
    pub(crate) fn new(
        shape: &Shape<'a, T>,
        axes: &Matrix3<T>,
        origin: &Vector3<T>,
    ) -> Option<Self> {
        let mut center = *origin;
        let (core, radius, size, thickness) = match *shape {
            Shape::Sphere { radius } => (Core::Segment(T::ZERO), radius, radius, radius),
            Shape::Capsule { radius, length } => {
                (Core::Segment(length * T::HALF), radius, radius + length * T::HALF, radius)
            }
            Shape::Cylinder { radius, length } => {
                let half = length * T::HALF;
                (Core::Cylinder { radius, half }, T::ZERO, radius + half, min(radius, half))
            }
            Shape::Box { size } => {
                let half = Vector3::from(size) * T::HALF;
                (Core::Box(half), T::ZERO, half.x + half.y + half.z, least(&half))
            }
            Shape::Hull(hull) => {
                let (mut sum, mut square) = (Vector3::zeros(), T::ZERO);
                for &vertex in rolled(hull.vertices()) {
                    let vertex = Vector3::from(vertex);
                    (sum, square) = (sum + vertex, max(square, vertex.norm_squared()));
                }
                let mean = sum / T::of_i32(hull.vertices().len() as i32);
                let depths =
                    rolled(hull.faces()).map(|f| f.offset - mean.dot(&Vector3::from(f.normal)));
                center += mul(axes, &mean);
                (Core::Hull(hull), T::ZERO, sqrt(square), depths.fold(T::INFINITY, min))
            }
            _ => return None,
        };
        Some(Self { core, radius, axes: *axes, origin: *origin, center, size, thickness })
    }

    pub(crate) fn triangle(corners: &'a [Vector3<T>; 3]) -> Self {
        let [a, b, c] = corners;
        Self {
            core: Core::Triangle(corners),
            radius: T::ZERO,
            axes: Matrix3::identity(),
            origin: Vector3::zeros(),
            center: (a + b + c) * T::of(1.0 / 3.0),
            size: sqrt(max(a.norm_squared(), max(b.norm_squared(), c.norm_squared()))),
            thickness: T::INFINITY,
        }
    }

    pub(crate) fn is_cylinder(&self) -> bool {
        matches!(self.core, Core::Cylinder { .. })
    }

    pub(crate) fn axis(&self) -> Vector3<T> {
        self.axes.data.0[2].into()
    }

    /// A point of the core that is farthest along `toward`.
    #[inline(never)]
    pub(crate) fn support(&self, toward: &Vector3<T>) -> Vector3<T> {
        let d = transpose_mul(&self.axes, toward);
        let local = match self.core {
            Core::Segment(half) => Vector3::new(T::ZERO, T::ZERO, with_sign_of(half, d.z)),
            Core::Box(half) => half.zip_map(&d, with_sign_of),
            Core::Cylinder { radius, half } => {
                let square = d.x * d.x + d.y * d.y;
                let k = if square >= T::MIN_POSITIVE { radius / sqrt(square) } else { T::ZERO };
                Vector3::new(d.x * k, d.y * k, with_sign_of(half, d.z))
            }
            Core::Hull(hull) => hull.vertex(hull.farthest(&d)),
            Core::Triangle([a, b, c]) => {
                let ab = if a.dot(&d) >= b.dot(&d) { a } else { b };
                if ab.dot(&d) >= c.dot(&d) { *ab } else { *c }
            }
        };
        self.origin + mul(&self.axes, &local)
    }

    /// The outward normal of the flat face that `point` is farthest in front of, if there is one.
    #[inline(never)]
    pub(crate) fn face_toward(&self, point: &Vector3<T>) -> Option<Vector3<T>> {
        let p = transpose_mul(&self.axes, &(point - self.origin));
        let local = match self.core {
            Core::Box(half) => {
                let beyond = p.map(abs) - half;
                let most = max(beyond.x, max(beyond.y, beyond.z));
                let axis = match beyond.data.0[0] {
                    [_, _, z] if z == most => Vector3::z(),
                    [x, _, _] if x == most => Vector3::x(),
                    _ => Vector3::y(),
                };
                axis.zip_map(&p, with_sign_of)
            }
            Core::Cylinder { radius, half }
                if abs(p.z) - half > norm(&p.xy().push(T::ZERO)) - radius =>
            {
                Vector3::new(T::ZERO, T::ZERO, with_sign_of(T::ONE, p.z))
            }
            Core::Hull(hull) => {
                let (mut best, mut most) = (None, -T::INFINITY);
                for face in rolled(hull.faces()) {
                    let beyond = p.dot(&Vector3::from(face.normal)) - face.offset;
                    if beyond > most {
                        (best, most) = (Some(face), beyond);
                    }
                }
                best?.normal.into()
            }
            _ => return None,
        };
        Some(mul(&self.axes, &local))
    }
}

/// The gap between two cores along the unit `normal` from `a` to `b`. No direction gives more than
/// the true separation, and the best one gives it exactly.
#[inline(never)]
pub(crate) fn gap_along<T: Real>(a: &Convex<'_, T>, b: &Convex<'_, T>, normal: &Vector3<T>) -> T {
    normal.dot(&(b.support(&-normal) - a.support(normal)))
}

/// [`kinelet_math::direction`], out of line to save flash.
#[inline(never)]
pub(crate) fn unit<T: Real>(v: &Vector3<T>) -> Option<Vector3<T>> {
    kinelet_math::direction(v)
}

/// The unit normal, unless the triangle has no area.
#[inline(never)]
pub(crate) fn triangle_normal<T: Real>([a, b, c]: &[Vector3<T>; 3]) -> Option<Vector3<T>> {
    kinelet_math::direction(&(b - a).cross(&(c - a)))
}

pub(crate) fn with_sign_of<T: Real>(magnitude: T, sign: T) -> T {
    if sign < T::ZERO { -magnitude } else { magnitude }
}

pub(crate) fn least<T: Real>(v: &Vector3<T>) -> T {
    min(v.x, min(v.y, v.z))
}

pub(crate) fn z_axis<T: Real>(rotation: &UnitQuaternion<T>) -> Vector3<T> {
    rotation::to_matrix(rotation).data.0[2].into()
}
