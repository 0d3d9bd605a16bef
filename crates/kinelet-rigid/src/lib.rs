//! One rigid body: its state, forces with stiffness and damping, and the compliance that a
//! constraint solver needs. Nothing here allocates or panics.
//!
//! ```
//! use kinelet_rigid::{PointState, RigidBody, Shape, Time};
//!
//! // A 50 g ball on a spring that is far too stiff for an explicit step of 1 ms.
//! let mut ball = RigidBody::with_mass(Shape::sphere(0.01_f32), 0.05)?;
//! let hook = PointState::fixed([0.0; 3]);
//! for _ in 0..100 {
//!     ball.add_spring([0.0; 3], &hook, 1e7, 0.0)?;
//!     ball.step(Time::from_millis(1))?;
//! }
//! let sag = -ball.state().pose().position.z;
//! assert!((sag / (0.05 * 9.81 / 1e7) - 1.0).abs() < 1e-5);
//! # Ok::<(), kinelet_rigid::RigidError>(())
//! ```
//!
//! - [`RigidBody`] is the body. It is a [`Variables`](kinelet_solver::Variables) block for the
//!   solvers, and a [`NumericState`](kinelet_state::NumericState) to save and restore.
//! - [`Properties`] are its settings, each also reachable by name as a [`Value`].
//! - [`RigidState`] and [`PointState`] say where it is, and a [`Load`] pushes it.
//! - [`ImplicitLoad`] and [`Gyroscope`] are the two halves of its step, for those who store bodies
//!   themselves.
#![cfg_attr(doc, doc = concat!("\n", include_str!("../manual.md")))]
#![no_std]

mod body;
mod error;
mod gyroscope;
mod implicit;
mod load;
mod named;
mod properties;
#[cfg(feature = "serde")]
mod record;
mod saved;
mod state;
mod step;
mod symmetric;

pub use body::RigidBody;
pub use error::{RigidError, RigidFault};
pub use gyroscope::Gyroscope;
pub use implicit::ImplicitLoad;
pub use kinelet_math::{self as math, Pose, Twist, Wrench};
pub use kinelet_shape::{MassProperties, Part, Shape};
pub use kinelet_state::Time;
pub use load::Load;
pub use named::Value;
pub use properties::Properties;
pub use state::{PointState, RigidState};
