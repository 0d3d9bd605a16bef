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

mod bounds;
mod broad_phase;
mod contact;
mod convex;
mod distance;
mod epa;
mod error;
mod facet;
mod gjk;
mod hull;
mod hull_builder;
mod mass;
mod mesh;
mod mesh_builder;
#[cfg(feature = "std")]
mod owned;
mod patch;
mod ray;
mod rolled;
mod separation;
mod shape;

pub use bounds::Bounds;
pub use broad_phase::{GridSlot, overlapping_pairs};
pub use contact::contacts;
pub use distance::{Proximity, distance};
pub use error::ShapeError;
pub use hull::{ConvexHull, HullFace};
pub use mass::MassProperties;
pub use mesh::{MeshNode, TriangleMesh};
#[cfg(feature = "std")]
pub use owned::{OwnedHull, OwnedMesh};
pub use patch::{ContactPoint, Patch};
pub use ray::RayHit;
pub use shape::{Part, Shape};
