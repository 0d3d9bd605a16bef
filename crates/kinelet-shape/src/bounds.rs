//! Boxes along the world's axes.

use kinelet_math::{Pose, Real, Vector3, abs, max, min, mul, rolled, rotation, sqrt};

use crate::Shape;
use crate::convex::{Convex, Core};

/// A box along the axes of a frame, m. It may be infinite, or empty.
#[derive(Clone, Copy, Debug, PartialEq)]
#[doc(alias = "aabb")]
pub struct Bounds<T: Real> {
    pub(crate) low: Vector3<T>,
    pub(crate) high: Vector3<T>,
}

impl<T: Real> Bounds<T> {
    /// Holds nothing and overlaps nothing: the bounds of a free slot, or of a body with no shape.
    pub fn empty() -> Self {
        // NaN fails every comparison, even against infinite bounds.
        let nothing = Vector3::repeat(T::of(f64::NAN));
        Self { low: nothing, high: nothing }
    }

    /// From the corners with the least and the greatest coordinates.
    #[inline]
    pub fn new(low: impl Into<Vector3<T>>, high: impl Into<Vector3<T>>) -> Self {
        Self { low: low.into(), high: high.into() }
    }

    /// The cube that holds a ball. An infinite radius gives all of space.
    #[inline]
    pub fn around(center: impl Into<Vector3<T>>, radius: T) -> Self {
        let center = center.into();
        Self { low: center, high: center }.grown(radius)
    }

    /// The corner with the least coordinates.
    pub const fn low(&self) -> Vector3<T> {
        self.low
    }

    /// The corner with the greatest coordinates.
    pub const fn high(&self) -> Vector3<T> {
        self.high
    }

    /// Larger by `margin`, m, on every side.
    #[inline]
    #[must_use]
    pub fn grown(&self, margin: T) -> Self {
        Self { low: self.low.add_scalar(-margin), high: self.high.add_scalar(margin) }
    }

    /// The least bounds that hold both.
    #[inline]
    #[must_use]
    pub fn union(&self, other: &Self) -> Self {
        if self.low.x <= self.high.x {
            Self {
                low: self.low.zip_map(&other.low, min),
                high: self.high.zip_map(&other.high, max),
            }
        } else {
            *other
        }
    }

    /// Bounds that hold this finite box when its frame is at `pose`. They take the same time for any
    /// shape, where a hull's own take time for each vertex.
    #[inline(never)]
    #[must_use]
    pub fn placed(&self, pose: &Pose<T>) -> Self {
        let axes = rotation::to_matrix(&pose.rotation);
        let center = pose.position + mul(&axes, &((self.low + self.high) * T::HALF));
        let reach = mul(&axes.map(abs), &((self.high - self.low) * T::HALF));
        Self::new(center - reach, center + reach)
    }

    /// Whether the two share a point; touching counts.
    #[inline]
    pub fn overlaps(&self, other: &Self) -> bool {
        let (a, b) = (self, other);
        // Height first, since a floor's bounds span x and y.
        (b.low.z <= a.high.z && a.low.z <= b.high.z)
            && (b.low.x <= a.high.x && a.low.x <= b.high.x)
            && (b.low.y <= a.high.y && a.low.y <= b.high.y)
    }

    #[inline(never)]
    fn of_plane(pose: &Pose<T>) -> Self {
        let normal = rotation::to_matrix(&pose.rotation).data.0[2];
        let mut bounds = Self::around(pose.position, T::INFINITY);
        for i in 0..3 {
            if normal[(i + 1) % 3] == T::ZERO && normal[(i + 2) % 3] == T::ZERO {
                let end = if normal[i] > T::ZERO { &mut bounds.high } else { &mut bounds.low };
                end.data.0[0][i] = pose.position.data.0[0][i];
            }
        }
        bounds
    }

    /// Those of a convex shape whose origin is at `position`, along the axes of its frame.
    #[inline(never)]
    pub(crate) fn of_convex(convex: &Convex<'_, T>, position: &Vector3<T>) -> Self {
        let axis = convex.axis();
        let reach = match convex.core {
            Core::Segment(half) => axis.map(abs) * half,
            Core::Box(half) => mul(&convex.axes.map(abs), &half),
            Core::Cylinder { radius, half } => {
                let [x, y, _] = convex.axes.data.0.map(Vector3::from);
                x.zip_map(&y, |x, y| sqrt(x * x + y * y) * radius) + axis.map(abs) * half
            }
            Core::Hull(hull) => {
                let corners =
                    rolled(hull.vertices()).map(|&v| position + mul(&convex.axes, &v.into()));
                return corners.fold(Self::empty(), |all, at| all.union(&Self::new(at, at)));
            }
            Core::Triangle(_) => Vector3::repeat(convex.size),
        };
        Self::new(position - reach, position + reach).grown(convex.radius)
    }
}

impl<T: Real> Default for Bounds<T> {
    fn default() -> Self {
        Self::empty()
    }
}

impl<T: Real> Shape<'_, T> {
    /// Bounds along the world's axes of the shape at `pose`.
    ///
    /// They are tight, except for a turned mesh. A plane's are infinite, but end at its surface if
    /// that is square to an axis.
    #[inline]
    pub fn bounds(&self, pose: &Pose<T>) -> Bounds<T> {
        match self {
            Self::Plane => Bounds::of_plane(pose),
            Self::Compound(_) => {
                self.pieces(pose).fold(Bounds::empty(), |all, (_, shape, pose)| {
                    all.union(&shape.single_bounds(&pose))
                })
            }
            _ => self.single_bounds(pose),
        }
    }

    #[inline(never)]
    fn single_bounds(&self, pose: &Pose<T>) -> Bounds<T> {
        match *self {
            Self::Sphere { radius } => Bounds::around(pose.position, radius),
            Self::Mesh(mesh) => {
                mesh.nodes().first().map_or(Bounds::empty(), |root| root.bounds().placed(pose))
            }
            _ => Convex::new(self, &rotation::to_matrix(&pose.rotation), &Vector3::zeros())
                .map_or(Bounds::empty(), |convex| Bounds::of_convex(&convex, &pose.position)),
        }
    }
}
