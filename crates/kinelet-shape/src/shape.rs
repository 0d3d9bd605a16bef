//! The kinds of shape.

use kinelet_math::{Pose, Real, Vector3, abs, max, norm, rolled, sqrt};

use crate::{ConvexHull, ShapeError, TriangleMesh};

/// A solid in its own frame. Lengths are in metres.
///
/// The constructors are `const` and check nothing; call [`validate`](Self::validate) where a shape
/// enters. With `serde`, every kind can be saved, and those that borrow no data can be loaded.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
#[non_exhaustive]
pub enum Shape<'a, T: Real> {
    /// A ball about the origin.
    Sphere {
        /// Its radius.
        radius: T,
    },
    /// A box about the origin.
    Box {
        /// Its full lengths along x, y and z.
        size: [T; 3],
    },
    /// A cylinder along z about the origin, with a half ball on each end.
    Capsule {
        /// Its radius.
        radius: T,
        /// The distance between the centres of the half balls.
        length: T,
    },
    /// A cylinder along z about the origin.
    Cylinder {
        /// Its radius.
        radius: T,
        /// The distance between its caps.
        length: T,
    },
    /// Everything below z = 0.
    Plane,
    /// A convex polyhedron.
    #[cfg_attr(feature = "serde", serde(skip_deserializing))]
    Hull(&'a ConvexHull<'a, T>),
    /// Convex shapes fixed to each other.
    #[cfg_attr(feature = "serde", serde(skip_deserializing))]
    Compound(&'a [Part<'a, T>]),
    /// A surface of triangles.
    #[cfg_attr(feature = "serde", serde(skip_deserializing))]
    Mesh(&'a TriangleMesh<'a, T>),
}

/// One convex shape of a compound.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Part<'a, T: Real> {
    pub(crate) shape: Shape<'a, T>,
    pub(crate) pose: Pose<T>,
}

impl<'a, T: Real> Part<'a, T> {
    /// A sphere, box, capsule, cylinder or hull, at `pose` in the compound's frame.
    pub const fn new(shape: Shape<'a, T>, pose: Pose<T>) -> Self {
        Self { shape, pose }
    }

    /// Its shape.
    pub const fn shape(&self) -> &Shape<'a, T> {
        &self.shape
    }

    /// Its pose in the compound's frame.
    pub const fn pose(&self) -> &Pose<T> {
        &self.pose
    }

    fn is_valid(&self) -> bool {
        // Loose enough for a quaternion typed with six digits.
        let unit = abs(self.pose.rotation.coords.norm_squared() - T::ONE) < T::of(1e-5);
        let convex = self.shape.is_convex() && self.shape.validate_single().is_ok();
        unit && convex && self.pose.is_finite()
    }
}

impl<'a, T: Real> Shape<'a, T> {
    /// A ball about the origin.
    pub const fn sphere(radius: T) -> Self {
        Self::Sphere { radius }
    }

    /// A box about the origin, from its full lengths along x, y and z.
    #[doc(alias = "box")]
    pub const fn cuboid(size: [T; 3]) -> Self {
        Self::Box { size }
    }

    /// A capsule along z. `length` leaves out the two half balls.
    pub const fn capsule(radius: T, length: T) -> Self {
        Self::Capsule { radius, length }
    }

    /// A cylinder along z.
    pub const fn cylinder(radius: T, length: T) -> Self {
        Self::Cylinder { radius, length }
    }

    /// Everything below z = 0.
    pub const fn plane() -> Self {
        Self::Plane
    }

    /// A convex polyhedron.
    pub const fn hull(hull: &'a ConvexHull<'a, T>) -> Self {
        Self::Hull(hull)
    }

    /// Convex shapes fixed to each other.
    pub const fn compound(parts: &'a [Part<'a, T>]) -> Self {
        Self::Compound(parts)
    }

    /// A surface of triangles.
    pub const fn mesh(mesh: &'a TriangleMesh<'a, T>) -> Self {
        Self::Mesh(mesh)
    }

    /// Whether this is a sphere, box, capsule, cylinder or hull: what a compound may hold.
    pub const fn is_convex(&self) -> bool {
        !matches!(self, Self::Plane | Self::Compound(_) | Self::Mesh(_))
    }

    /// Checks every dimension, part, vertex and index.
    #[inline(always)]
    pub fn validate(&self) -> Result<(), ShapeError> {
        // Inlined, so that firmware with only primitives does not link the rest.
        match self {
            Self::Compound(parts) => Self::validate_parts(parts),
            _ => self.validate_single(),
        }
    }

    #[inline(never)]
    fn validate_parts(parts: &[Part<'_, T>]) -> Result<(), ShapeError> {
        match parts.iter().position(|part| !part.is_valid()) {
            Some(index) => Err(ShapeError::Part { index: index as u32 }),
            None if parts.is_empty() => Err(ShapeError::Empty),
            None => Ok(()),
        }
    }

    #[inline(always)]
    fn validate_single(&self) -> Result<(), ShapeError> {
        match *self {
            Self::Hull(hull) => hull.validate(),
            Self::Mesh(mesh) => mesh.validate(),
            _ => { *self }.validate_primitive(),
        }
    }

    #[inline(never)]
    fn validate_primitive(&self) -> Result<(), ShapeError> {
        match *self {
            Self::Sphere { radius }
            | Self::Capsule { radius, .. }
            | Self::Cylinder { radius, .. }
                if !is_positive(radius) =>
            {
                Err(ShapeError::Radius)
            }
            Self::Capsule { length, .. } if length == T::ZERO => Ok(()),
            Self::Capsule { length, .. } | Self::Cylinder { length, .. }
                if !is_positive(length) =>
            {
                Err(ShapeError::Length)
            }
            Self::Box { size } if !size.into_iter().all(is_positive) => Err(ShapeError::Size),
            _ => Ok(()),
        }
    }

    /// The radius, m, of a ball about the shape's origin that holds it. Infinite for a plane.
    ///
    /// For a hull or mesh this visits every vertex, so keep the result.
    pub fn bounding_radius(&self) -> T {
        match self {
            Self::Compound(parts) => parts.iter().fold(T::ZERO, |radius, part| {
                max(radius, norm(&part.pose.position) + part.shape.single_radius())
            }),
            _ => self.single_radius(),
        }
    }

    /// The parts of a compound, or else the shape itself, each with its index and world pose.
    pub(crate) fn pieces<'s>(
        &'s self,
        pose: &'s Pose<T>,
    ) -> impl Iterator<Item = (u32, &'s Self, Pose<T>)> {
        (0..u32::MAX).map_while(move |index| {
            self.piece(pose, index as usize).map(|(shape, pose)| (index, shape, pose))
        })
    }

    #[inline(never)]
    fn piece(&self, pose: &Pose<T>, index: usize) -> Option<(&Self, Pose<T>)> {
        match self {
            Self::Compound(parts) => parts.get(index).map(|part| (&part.shape, *pose * part.pose)),
            _ => (index == 0).then_some((self, *pose)),
        }
    }

    /// The bounding radius, where it is quicker than the query that it may save.
    pub(crate) fn culling_radius(&self) -> T {
        if self.is_convex() { self.single_radius() } else { T::INFINITY }
    }

    #[inline(never)]
    fn single_radius(&self) -> T {
        let farthest = |vertices: &[[T; 3]]| {
            let squares = rolled(vertices).map(|&v| Vector3::from(v).norm_squared());
            sqrt(squares.fold(T::ZERO, max))
        };
        match *self {
            Self::Sphere { radius } => radius,
            Self::Box { size } => norm(&size.into()) * T::HALF,
            Self::Capsule { radius, length } => radius + length * T::HALF,
            Self::Cylinder { radius, length } => {
                sqrt(radius * radius + length * length * T::of(0.25))
            }
            Self::Hull(hull) => farthest(hull.vertices()),
            Self::Mesh(mesh) => farthest(mesh.vertices()),
            Self::Plane | Self::Compound(_) => T::INFINITY,
        }
    }
}

pub(crate) fn is_positive<T: Real>(x: T) -> bool {
    x > T::ZERO && x < T::INFINITY
}
