//! Where a ray first meets a shape.

use kinelet_math::{Pose, Real, Vector3, abs, direction, max, min, norm, sqrt};

use crate::convex::triangle_normal;
use crate::{Bounds, Shape, TriangleMesh};

/// How far outside a triangle a ray still hits it, in units of `EPSILON` times the ray's length,
/// so that none slips between two.
const SEAM: f64 = 8.0;

/// Where a ray meets a shape.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct RayHit<T: Real> {
    /// The distance from the ray's origin, m.
    pub distance: T,
    /// The point, m, in the world frame.
    pub point: Vector3<T>,
    /// The surface's unit normal on the ray's side, in world axes.
    pub normal: Vector3<T>,
    /// The index of the part (compound) or triangle (mesh), and otherwise 0.
    pub part: u32,
}

impl<T: Real> Shape<'_, T> {
    /// The first hit within `range` (m) of a ray from `origin` (m) along `heading`, which need not
    /// have unit length. These and `pose` are in the world frame.
    ///
    /// A ray that starts inside a solid hits at once, with a normal that faces it. A mesh counts as
    /// a surface, hit from either side. A zero heading, or any value that is NaN, hits nothing.
    pub fn cast_ray(
        &self,
        pose: &Pose<T>,
        origin: impl Into<Vector3<T>>,
        heading: impl Into<Vector3<T>>,
        range: T,
    ) -> Option<RayHit<T>> {
        let (origin, heading) = (origin.into(), direction(&heading.into())?);
        let mut best: Option<RayHit<T>> = None;
        for (index, shape, pose) in self.pieces(pose) {
            let (start, along) =
                (pose.inverse_transform_point(&origin), pose.rotation.inverse() * heading);
            let range = best.map_or(range, |best| best.distance);
            if kinelet_math::all_finite(&start)
                && range >= T::ZERO
                && let Some((triangle, span)) = (Ray { start, along, range }).enter(shape)
            {
                let (distance, normal) = (span.enter, pose.rotation * span.normal);
                let point = origin + heading * distance;
                best = Some(RayHit { distance, point, normal, part: index + triangle });
            }
        }
        best
    }
}

/// In a shape's own frame.
struct Ray<T> {
    start: Vector3<T>,
    along: Vector3<T>,
    range: T,
}

/// The stretch of a ray that is inside everything tried so far.
struct Span<T> {
    enter: T,
    leave: T,
    normal: Vector3<T>,
}

impl<T: Real> Ray<T> {
    fn whole(&self) -> Span<T> {
        Span { enter: T::ZERO, leave: self.range, normal: -self.along }
    }

    fn enter(self, shape: &Shape<'_, T>) -> Option<(u32, Span<T>)> {
        let (x, y, z) = (Vector3::x(), Vector3::y(), Vector3::z());
        let span = match *shape {
            Shape::Sphere { radius } => self.ball(T::ZERO, radius),
            Shape::Box { size } => [x, y, z]
                .iter()
                .zip(size)
                .try_fold(self.whole(), |span, (axis, side)| self.slab(span, axis, side)),
            Shape::Cylinder { radius, length } => self.rod(radius, length),
            Shape::Capsule { radius, length } => {
                let half = length * T::HALF;
                [self.rod(radius, length), self.ball(half, radius), self.ball(-half, radius)]
                    .into_iter()
                    .flatten()
                    .reduce(|a, b| if b.enter < a.enter { b } else { a })
            }
            Shape::Plane => self.behind(self.whole(), &z, T::ZERO),
            Shape::Hull(hull) => hull.faces().iter().try_fold(self.whole(), |span, face| {
                self.behind(span, &face.normal.into(), face.offset)
            }),
            Shape::Mesh(mesh) => return self.mesh(mesh),
            Shape::Compound(_) => None,
        };
        Some((0, span?))
    }

    /// Keeps what is behind the plane `normal · x = offset`.
    #[inline(never)]
    fn behind(&self, mut span: Span<T>, normal: &Vector3<T>, offset: T) -> Option<Span<T>> {
        let (height, rate) = (normal.dot(&self.start) - offset, normal.dot(&self.along));
        if rate == T::ZERO {
            return (height <= T::ZERO).then_some(span);
        }
        let crossing = -height / rate;
        if rate > T::ZERO {
            span.leave = min(span.leave, crossing);
        } else if crossing > span.enter {
            (span.enter, span.normal) = (crossing, *normal);
        }
        (span.enter <= span.leave).then_some(span)
    }

    fn slab(&self, span: Span<T>, axis: &Vector3<T>, width: T) -> Option<Span<T>> {
        self.behind(self.behind(span, axis, width * T::HALF)?, &-axis, width * T::HALF)
    }

    fn ball(&self, z: T, radius: T) -> Option<Span<T>> {
        self.round(&(self.start - Vector3::z() * z), &self.along, radius)
    }

    fn rod(&self, radius: T, length: T) -> Option<Span<T>> {
        let flat = |v: &Vector3<T>| Vector3::new(v.x, v.y, T::ZERO);
        self.slab(
            self.round(&flat(&self.start), &flat(&self.along), radius)?,
            &Vector3::z(),
            length,
        )
    }

    /// Where `|start + t along| ≤ radius`. Measured from the nearest approach, which keeps the
    /// precision of a small shape seen from afar.
    #[inline(never)]
    fn round(&self, start: &Vector3<T>, along: &Vector3<T>, radius: T) -> Option<Span<T>> {
        let (mut span, square) = (self.whole(), along.norm_squared());
        if square < T::MIN_POSITIVE {
            return (norm(start) <= radius).then_some(span);
        }
        let middle = -start.dot(along) / square;
        let miss = start + along * middle;
        let spare = radius * radius - miss.norm_squared();
        let half = sqrt(max(spare, T::ZERO) / square);
        if middle - half > T::ZERO {
            (span.enter, span.normal) = (middle - half, (miss - along * half) / radius);
        }
        span.leave = min(span.leave, middle + half);
        (spare >= T::ZERO && span.enter <= span.leave).then_some(span)
    }

    fn mesh(mut self, mesh: &TriangleMesh<'_, T>) -> Option<(u32, Span<T>)> {
        let root = mesh.nodes().first()?.bounds();
        let seam =
            T::EPSILON * T::of(SEAM) * (norm(&self.start) + norm(&root.low) + norm(&root.high));
        let (mut node, mut best) = (0, None);
        while let Some(index) = mesh.next_triangle(&mut node, |b| self.crosses(&b.grown(seam))) {
            if let Some(span) = self.triangle(&mesh.corners(index)?, seam) {
                self.range = span.enter;
                best = Some((index, span));
            }
        }
        best
    }

    fn crosses(&self, bounds: &Bounds<T>) -> bool {
        let time = |corner: Vector3<T>| (corner - self.start).component_div(&self.along);
        let (mut enter, mut leave) = (T::ZERO, self.range);
        for (&low, &high) in time(bounds.low).iter().zip(&time(bounds.high)) {
            (enter, leave) = (max(enter, min(low, high)), min(leave, max(low, high)));
        }
        enter <= leave
    }

    fn triangle(&self, corners @ [a, b, c]: &[Vector3<T>; 3], seam: T) -> Option<Span<T>> {
        let normal = triangle_normal(corners)?;
        let rate = normal.dot(&self.along);
        let enter = normal.dot(&(a - self.start)) / rate;
        let point = self.start + self.along * enter;
        let within = |from: &Vector3<T>, to: &Vector3<T>| {
            (to - from).cross(&(point - from)).dot(&normal) >= -seam * norm(&(to - from))
        };
        let hit = abs(rate) > T::ZERO && enter >= T::ZERO && enter <= self.range;
        let normal = if rate > T::ZERO { -normal } else { normal };
        (hit && within(a, b) && within(b, c) && within(c, a)).then_some(Span {
            enter,
            leave: enter,
            normal,
        })
    }
}
