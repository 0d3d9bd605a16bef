//! Shapes, their mass properties, and the contact points between them.
//!
//! Nothing here knows about dynamics, allocates or panics. Every loop is bounded, every tolerance
//! scales with the shapes, and no call depends on an earlier one.
//!
//! | To | Use |
//! |---|---|
//! | describe a solid | [`Shape`], with [`Part`], [`ConvexHull`] and [`TriangleMesh`] |
//! | weigh it | [`MassProperties`] |
//! | find which of many may touch | [`Shape::bounds`], [`overlapping_pairs`] |
//! | find where two touch | [`contacts`], which reports each [`Patch`] |
//! | measure | [`distance()`], [`Shape::cast_ray`] |
//!
//! ```
//! use kinelet_math::Pose;
//! use kinelet_shape::{MassProperties, Shape, contacts};
//!
//! static CUBE: Shape<f32> = Shape::cuboid([0.1, 0.1, 0.1]);
//! let aluminium = MassProperties::from_density(&CUBE, 2700.0)?;
//! assert!((aluminium.mass() - 2.7).abs() < 1e-5);
//!
//! // 1 mm above the floor, and looking 2 mm ahead.
//! let (pose, mut corners) = (Pose::at([0.0, 0.0, 0.051]), 0);
//! contacts(&Shape::plane(), &Pose::IDENTITY, &CUBE, &pose, 0.002, &mut |patch| {
//!     assert_eq!(patch.normal().z, 1.0);
//!     corners += patch.points().len();
//! });
//! assert_eq!(corners, 4);
//! # Ok::<(), kinelet_shape::ShapeError>(())
//! ```
//!
//! The `std` feature adds `OwnedHull` and `OwnedMesh`, which keep their data on the heap.
#![cfg_attr(doc, doc = concat!("\n", include_str!("../manual.md")))]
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
mod separation;
mod shape;

pub use bounds::Bounds;
pub use broad_phase::{GridSlot, overlapping_pairs};
pub use contact::{
    Moving, Sinkage, contacts, sphere_contacts, swept_contacts, swept_sphere_contacts,
};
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
