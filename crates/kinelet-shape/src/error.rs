//! Why a shape or its mass was refused.

use core::fmt;

/// Why a shape, its derived data or its mass properties were refused.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum ShapeError {
    /// A radius is not positive and finite.
    Radius,
    /// A side of a box is not positive and finite.
    Size,
    /// A length is negative or not finite, or zero for a cylinder.
    Length,
    /// A compound has no parts, or a mesh no triangles.
    Empty,
    /// A part of a compound is not a valid convex shape at a valid pose.
    #[non_exhaustive]
    Part {
        /// Its place in the compound, from 0.
        index: u32,
    },
    /// A vertex is not finite.
    #[non_exhaustive]
    Vertex {
        /// Its place in the list, from 0.
        index: u32,
    },
    /// A triangle names a vertex that does not exist.
    #[non_exhaustive]
    Triangle {
        /// Its place in the list, from 0.
        index: u32,
    },
    /// The points of a hull lie in one plane.
    Flat,
    /// A hull or mesh has more points or triangles than can be numbered.
    #[non_exhaustive]
    TooLarge {
        /// The most that there may be.
        limit: u32,
    },
    /// A slice given for results is too short.
    #[non_exhaustive]
    Storage {
        /// What the slice holds.
        what: &'static str,
        /// A length that is enough.
        needed: usize,
    },
    /// The faces of a hull, or the tree or neighbours of a mesh, do not match its vertices.
    DerivedData,
    /// A plane, or a mesh that is open or inside out, encloses no volume.
    NoVolume,
    /// A density is not positive and finite.
    Density,
    /// A mass is not positive and finite.
    Mass,
    /// A centre of mass is not finite.
    CenterOfMass,
    /// An inertia is not finite, symmetric and positive definite.
    Inertia,
}

impl fmt::Display for ShapeError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Radius => f.write_str("the radius must be positive and finite"),
            Self::Size => f.write_str("each side of a box must be positive and finite"),
            Self::Length => {
                f.write_str("the length must be positive and finite (a capsule's may be zero)")
            }
            Self::Empty => f.write_str("a compound needs a part, and a mesh a triangle"),
            Self::Part { index } => write!(
                f,
                "part {index} of the compound must be a valid sphere, box, capsule, cylinder or \
                 hull, at a finite position with a unit rotation"
            ),
            Self::Vertex { index } => write!(f, "vertex {index} must be finite"),
            Self::Triangle { index } => {
                write!(f, "triangle {index} must name three vertices that exist")
            }
            Self::Flat => f.write_str("a hull needs four points that are not in one plane"),
            Self::TooLarge { limit } => {
                write!(f, "there are more than {limit} points or triangles; simplify the shape")
            }
            Self::Storage { what, needed } => {
                write!(f, "the slice for {what} is too short; give it {needed} entries")
            }
            Self::DerivedData => f.write_str(
                "the faces, tree or neighbours do not match the vertices; build them again",
            ),
            Self::NoVolume => f.write_str(
                "a plane, or a mesh that is open or inside out, has no volume; give the mass and \
                 inertia outright",
            ),
            Self::Density => f.write_str("the density must be positive and finite"),
            Self::Mass => f.write_str("the mass must be positive and finite"),
            Self::CenterOfMass => f.write_str("the centre of mass must be finite"),
            Self::Inertia => {
                f.write_str("the inertia must be finite, symmetric and positive definite")
            }
        }
    }
}

impl core::error::Error for ShapeError {}
