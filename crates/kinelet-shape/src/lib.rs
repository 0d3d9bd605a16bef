//! Shapes and their mass properties. Nothing here knows about dynamics, allocates or panics.
//!
//! ```
//! use kinelet_shape::{MassProperties, Shape};
//!
//! let cube = Shape::cuboid([0.1_f32, 0.1, 0.1]);
//! let aluminium = MassProperties::from_density(&cube, 2700.0)?;
//! assert!((aluminium.mass() - 2.7).abs() < 1e-5);
//! # Ok::<(), kinelet_shape::ShapeError>(())
//! ```
#![no_std]

#[cfg(feature = "std")]
extern crate std;

mod error;
mod hull;
mod mass;
mod mesh;
mod shape;

pub use error::ShapeError;
pub use hull::{ConvexHull, HullFace};
pub use mass::MassProperties;
pub use mesh::{MeshNode, TriangleMesh};
pub use shape::{Part, Shape};
