//! Robots as trees of links in joint coordinates: kinematics, dynamics and control laws, with no
//! heap and no panics.
//!
//! - A [`Model`] is constant data. Build one from [`LinkDef`]s, or let `kinelet generate`
//!   write one into flash from a URDF.
//! - A [`Robot`] is a model with scratch memory. It implements [`Dynamics`], as generated code
//!   does. No call depends on an earlier one.
//! - [`Loads`] holds what may change at run time: gravity, a payload, friction, external wrenches.
//! - [`Kinematics`] answers many questions about one state from one pass over the tree.
//! - [`Derivatives`] holds those of inverse or forward dynamics, for optimal control.
//! - A [`Controller`] has the control laws and inverse kinematics, for any [`Dynamics`].
//! - [`MomentumObserver`] senses contact, and [`PayloadEstimator`] weighs a load, with no sensor.
//! - [`ClosedChain`] makes a five-bar or a delta look like a robot with only its driven joints.
//! - A [`Drive`] turns encoder counts into a position and a torque into a current.
//!
//! ```
//! use kinelet_robot::{Dynamics, Inertia, LinkJointDef, LinkDef, Loads, Model, Robot};
//! use kinelet_state::Word;
//!
//! // A 2 kg bob on a 0.5 m arm, level when the joint is at 0.
//! let shoulder = LinkJointDef::hinge("shoulder", [0.0, -1.0, 0.0]);
//! let links = [LinkDef::new("arm", shoulder).inertia(Inertia::point(2.0, [0.5, 0.0, 0.0]))];
//!
//! let mut memory = [Word::UNINIT; Model::<f32>::words(1, 1)];
//! let model = Model::<f32>::build(&links, &mut memory).unwrap();
//! let mut scratch = [Word::UNINIT; Robot::<f32>::words(1, 0)];
//! let mut robot = Robot::new(model, &mut scratch).unwrap();
//!
//! let mut torque = [0.0];
//! robot.gravity_torques(&Loads::new(), &[0.0], &mut torque).unwrap();
//! assert!((torque[0] - 2.0 * 9.81 * 0.5).abs() < 1e-5);
//! ```
//!
//! Throughout, `q` holds positions (rad or m), `v` velocities, `a` accelerations and `tau`
//! generalised forces (N·m or N), in the order of [`Model::joints`].
#![cfg_attr(doc, doc = concat!("\n", include_str!("../manual.md")))]
#![no_std]

mod algorithm;
pub mod articulated;
mod centroidal;
mod chain;
mod configuration;
mod control;
mod derivatives;
mod drive;
mod dynamics;
mod error;
mod friction;
mod kinematics;
mod loads;
mod model;
mod regressor;
mod robot;
mod sensing;
mod spatial;
mod task;
mod transmission;

pub use chain::{ChainDef, ClosedChain, Loop};
pub use control::{
    CartesianImpedance, Controller, Gains, InverseKinematics, JointTarget, PoseError, Saturation,
    SoftStop,
};
pub use derivatives::Derivatives;
pub use drive::{CurrentCommand, Drive, DriveDef, EncoderSide};
pub use dynamics::{Dynamics, FrameMotion};
pub use error::{ModelError, ModelProblem, RobotError};
pub use friction::JointFriction;
pub use kinematics::Kinematics;
pub use loads::{Loads, Losses};
pub use model::{
    Body, Coordinate, CoordinateKind, DenavitHartenberg, Frame, FrameId, Freedom, Joint, LinkDef,
    LinkJointDef, LinkJointKind, Model,
};
pub use robot::Robot;
pub use sensing::{MomentumObserver, PayloadEstimator, Sample};
pub use spatial::{Inertia, Placement};
pub use transmission::{Coupling, Transmission};
