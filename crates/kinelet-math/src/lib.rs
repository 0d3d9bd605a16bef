//! The arithmetic under Kinelet: one scalar trait for `f32` and `f64`, elementary functions,
//! rotations, 6-vectors and small factorisations.
//!
//! Nothing here allocates or panics, and everything gives the same bits on every target. Vectors,
//! matrices and rotations are [nalgebra]'s types. Use its arithmetic freely, but take roots,
//! trigonometry and inverses from this crate: nalgebra's cost up to fifty times more on a
//! Cortex-M4F.
//!
//! ```
//! use kinelet_math::{Pose, Vector3, norm, rotation};
//!
//! let quarter_turn = rotation::from_rpy([0.0, 0.0, core::f32::consts::FRAC_PI_2]);
//! let pose = Pose::new([1.0, 0.0, 0.0], quarter_turn);
//! let point = pose.transform_point(&Vector3::x());
//! assert!(norm(&(point - Vector3::new(1.0, 1.0, 0.0))) < 1e-6);
//! ```
#![cfg_attr(doc, doc = concat!("\n", include_str!("../manual.md")))]
#![no_std]

mod arctangent;
mod arithmetic;
mod cholesky;
mod compensated;
mod elementary;
pub mod envelope;
#[cfg(feature = "lanes")]
mod lanes;
mod pose;
mod principal;
mod real;
mod rolled;
pub mod rotation;
mod self_check;
mod sine;
mod spatial;
mod square_root;
mod symmetric;
mod vector;

pub use arithmetic::Arithmetic;
pub use cholesky::Cholesky;
pub use compensated::add_compensated;
pub use elementary::{abs, atan2, clamp, exp, exp_m1, ln, max, min, sin_cos, sqrt, tanh};
#[cfg(feature = "lanes")]
pub use lanes::Lanes;
pub use nalgebra;
pub use nalgebra::{Matrix3, Matrix6, Quaternion, UnitQuaternion, Vector3, Vector6};
pub use pose::Pose;
pub use principal::PrincipalAxes;
pub use real::Real;
pub use rolled::{keep_rolled, rolled};
pub use self_check::{ArithmeticError, check_arithmetic};
pub use spatial::{Twist, Wrench};
pub use symmetric::Symmetric;
pub use vector::{all_finite, direction, mul, norm, perpendiculars, skew, transpose_mul};
