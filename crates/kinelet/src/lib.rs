//! Constrained multibody dynamics for firmware: no heap, a bounded cost for each step, and the same
//! bits on a laptop and on the chip.
//!
//! This crate gathers Kinelet's layers, each a crate that can also be used alone. Every module but
//! [`math`] and [`state`] has a feature of its name, and all but `model`, which needs `std`, are on
//! by default. The features `std`, `defmt` and `serde` pass to the layers that are on, and `sim`
//! adds simulated motors and encoders to `hal`.
//!
//! ```
//! # #[cfg(feature = "world")] {
//! use kinelet::shape::{MassProperties, Shape};
//! use kinelet::state::{Time, Word};
//! use kinelet::world::{BodyDef, Capacity, World};
//!
//! const CAPACITY: Capacity = Capacity::new().bodies(1);
//! let mut memory = [Word::UNINIT; CAPACITY.words::<f32>()];
//! let mut world = World::<f32>::new(&mut memory, CAPACITY)?;
//! let mass = MassProperties::from_density(&Shape::sphere(0.01), 7850.0)?;
//! let ball = world.add_body(&BodyDef::dynamic(mass))?;
//!
//! world.step(Time::from_millis(1))?;
//! assert!((world.body(ball)?.velocity().linear.z + 0.00981).abs() < 1e-6);
//! # }
//! # Ok::<(), kinelet::Error>(())
//! ```
#![no_std]

mod error;

pub use error::Error;

#[cfg(feature = "control")]
pub use kinelet_control as control;
#[cfg(feature = "hal")]
pub use kinelet_hal as hal;
pub use kinelet_math as math;
#[cfg(feature = "measure")]
pub use kinelet_measure as measure;
#[cfg(feature = "model")]
pub use kinelet_model as model;
#[cfg(feature = "rigid")]
pub use kinelet_rigid as rigid;
#[cfg(feature = "robot")]
pub use kinelet_robot as robot;
#[cfg(feature = "shape")]
pub use kinelet_shape as shape;
#[cfg(feature = "solver")]
pub use kinelet_solver as solver;
pub use kinelet_state as state;
#[cfg(feature = "world")]
pub use kinelet_world as world;
