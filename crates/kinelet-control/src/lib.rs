//! What lies between a model and a moving machine: jerk-limited moves, LQR and linear model
//! predictive control, with no heap, no panics and a bounded cost.
//!
//! | to | use |
//! |---|---|
//! | give a control law setpoints that can be retargeted in any tick | [`Trajectory`] |
//! | plan one axis, and look at any instant of it | [`Move`] |
//! | find the gains of a regulator or an observer | [`Lqr`], [`KalmanGain`] |
//! | leave out the motions that a rolling or standing machine cannot make | [`ReducedModel`] |
//! | keep inputs and states within bounds | [`Mpc`] |
//!
//! An axis that is moving away from its new target turns round, within its limits:
//!
//! ```
//! use kinelet_control::{Limits, MotionState, Move, Target};
//!
//! let limits = Limits::new(2.0_f32, 4.0, 40.0).range(-1.0, 1.0);
//! let motion = Move::new(MotionState::new(0.0, 1.5, 0.0), Target::Position(-0.5), &limits)?;
//! assert!(motion.extent()[1] < 0.36);
//! assert_eq!(motion.at(motion.duration()), MotionState::at_rest(-0.5));
//! # Ok::<(), kinelet_control::MoveError>(())
//! ```
#![cfg_attr(doc, doc = concat!("\n", include_str!("../manual.md")))]
#![no_std]

mod error;
mod lqr;
mod motion;
mod mpc;
mod product;
mod reduction;
mod regulator;
mod riccati;

pub use error::ControlError;
pub use kinelet_solver::qp::{MatrixView, QpError, QpReport, QpStatus};
pub use lqr::{KalmanGain, Lqr};
pub use motion::{Limits, MotionState, Move, MoveError, Target, Trajectory};
pub use mpc::{Bound, Mpc, MpcDef, MpcSize};
pub use reduction::ReducedModel;
