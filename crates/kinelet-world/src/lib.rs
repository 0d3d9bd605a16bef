//! Bodies, robots, joints, contacts and forces, stepped together in memory that the caller owns.
//!
//! ```
//! use kinelet_shape::MassProperties;
//! use kinelet_state::{Time, Word};
//! use kinelet_world::{BodyDef, BodyHandle, Capacity, JointDef, Motor, World};
//!
//! const CAPACITY: Capacity = Capacity::new().bodies(1).joints(1);
//! let mut memory = [Word::UNINIT; CAPACITY.words::<f32>()];
//! let mut world = World::<f32>::new(&mut memory, CAPACITY)?;
//!
//! let wheel = world.add_body(&BodyDef::dynamic(MassProperties::UNIT))?;
//! let axle = JointDef::hinge(BodyHandle::WORLD, wheel, [0.0; 3], [0.0, 1.0, 0.0]);
//! let axle = world.add_joint(&axle.motor(Motor::velocity(2.0, 50.0)))?;
//!
//! for _ in 0..100 {
//!     world.step(Time::from_millis(1))?;
//! }
//! assert!((world.joint(axle)?.velocity() - 2.0).abs() < 1e-4);
//! # Ok::<(), Box<dyn core::error::Error>>(())
//! ```
//!
//! | to | see |
//! |---|---|
//! | size the memory | [`Capacity`] |
//! | build a mechanism | [`BodyDef`], [`JointDef`], [`SpringDef`] |
//! | make bodies touch | [`ColliderDef`], [`Material`], [`Contact`] |
//! | add a robot | [`RobotDef`], [`World::add_link`] |
//! | drive a haptic device | [`Coupler`], [`HapticAxis`] |
//! | read results, and feed measurements in | [`BodyRef`], [`BodyMut`], [`JointRef`], [`JointMut`] |
//! | add forces and constraints of your own | [`Component`] |
//! | save, roll back, and send state elsewhere | [`Snapshot`], [`SnapshotRing`] |
//! | get the `A` and `B` of a step | [`World::linearize`] |
//! | step many worlds across the host's threads | `roll_out`, with the feature `std` |
//! | trade time for accuracy | [`Settings`] |
//! | handle a step that fails | [`Fault`] |
#![cfg_attr(doc, doc = concat!("\n", include_str!("../manual.md")))]
#![no_std]

#[cfg(feature = "std")]
extern crate std;

mod body;
mod capacity;
mod component;
mod constant_force;
mod contact;
mod dc_motor;
mod drive;
mod elastic;
mod energy;
mod error;
mod fault;
mod forest;
mod handle;
mod haptics;
mod joint;
mod lag;
mod lent;
mod linearize;
mod maxwell;
mod mechanisms;
mod mobility;
mod motor;
mod pool;
mod profile;
mod robot;
#[cfg(feature = "std")]
mod rollouts;
mod rows;
mod servo;
mod settings;
mod snapshot;
mod spring;
mod step;
mod triples;
mod world;

pub use body::{BodyDef, BodyKind, BodyMut, BodyRef};
pub use capacity::{Capacity, Pool};
pub use component::{Component, Constraints, Forces, Solution};
pub use constant_force::ConstantForce;
pub use contact::{ColliderDef, ColliderMut, ColliderRef, Contact, Material};
pub use contact::{ContactEvent, ContactEventKind};
pub use dc_motor::DcMotor;
pub use error::Error;
pub use fault::Fault;
pub use handle::{BodyHandle, ColliderHandle, JointHandle, RobotHandle, SpringHandle};
pub use haptics::{Coupler, CouplerDef, Effects, HapticAxis, HapticDevice};
pub use joint::{JointBatch, JointCoordinate, JointDef, JointKind, JointMut, JointRef};
pub use lent::{RowDef, RowId};
pub use linearize::{
    ControlInput, Linearization, LinearizationDef, LinearizeError, StateCoordinate,
};
pub use maxwell::Maxwell;
pub use mobility::Mobility;
pub use motor::Motor;
#[cfg(feature = "std")]
pub use profile::Profile;
pub use robot::{RobotDef, RobotMut, RobotRef};
#[cfg(feature = "std")]
pub use rollouts::roll_out;
pub use settings::Settings;
pub use snapshot::{RestoreReport, Snapshot, SnapshotError, SnapshotRing, SnapshotSize};
pub use spring::{SpringDef, SpringMut, SpringRef};
pub use step::StepReport;
pub use world::World;
