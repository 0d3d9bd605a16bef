//! Constraint rows, three solvers for them, and the laws of friction and restitution. The crate
//! knows no geometry, never allocates, and bounds the work of every call.
//!
//! There is one convention: `c = J v + bias + softness · λ` and `v = v_free + M⁻¹ Jᵀ λ`, where `λ`
//! is a row's impulse and `c` its residual. A row's [`Kind`] says what is asked of the two.
//!
//! | to | use |
//! |---|---|
//! | describe what moves | the [`Variables`] trait, or a [`Diagonal`] block |
//! | describe a condition | [`TwoBodies`], [`TwoBlocks`] or the [`Constraint`] trait, each with a [`Row`] |
//! | solve | a [`Solver`], on a [`RowProblem`] or a [`MatrixProblem`] |
//! | solve many rows across any ratio of masses, as a world does | [`proximal`] |
//! | write a solver, or feed a sparse one | [`Blocks`] and [`project`] |
//! | choose coefficients | [`Friction`] and [`Restitution`] |
//! | see what happened (feature `std`) | `Solver::solve_with_history` and `MatrixMarket` |
//!
//! A 2 kg puck lands at 1 m/s while it slides at 3 m/s. Friction of 0.5 takes 0.5 m/s off that:
//!
//! ```
//! use kinelet_solver::{Block, Diagonal, Method, RowProblem, Size, Solver, TwoBodies, Vector3, Word};
//!
//! const SOLVER: Solver<f32> = Solver::new(Method::GaussSeidel).iterations(20);
//! let mut scratch = [Word::UNINIT; SOLVER.words(Size::bodies(1, 3))];
//!
//! let masses = [2.0, 2.0, 2.0, 0.01, 0.01, 0.02];
//! let mut bodies = [Diagonal::new(masses, [3.0, 0.0, -1.0, 0.0, 0.0, 0.0]).unwrap()];
//! let ends = [Block::GROUND, Block::new(0)];
//! let mut rows = TwoBodies::contact(ends, [Vector3::zeros(); 2], Vector3::z(), 0.5);
//!
//! let report = SOLVER.solve(&mut RowProblem::new(&mut bodies, &mut rows), &mut scratch)?;
//! assert!(report.converged());
//! assert_eq!(bodies[0].velocities()[..3], [2.5, 0.0, 0.0]);
//! # Ok::<(), kinelet_solver::SolveError>(())
//! ```
#![cfg_attr(doc, doc = concat!("\n", include_str!("../manual.md")))]
#![no_std]

#[cfg(feature = "std")]
extern crate std;

mod archive;
mod assembly;
mod blocks;
mod constraint;
#[cfg(feature = "std")]
mod diagnostics;
mod diagonal;
mod error;
mod factor;
mod friction;
mod gauss_seidel;
mod gradient;
mod kind;
mod law_error;
mod limit;
mod matrix_problem;
mod pivoting;
mod problem;
mod projection;
pub mod proximal;
pub mod qp;
mod report;
mod restitution;
mod row;
mod row_problem;
mod run;
mod slice;
mod solver;
mod two_blocks;
mod variables;

pub use archive::ArchiveError;
pub use blocks::Blocks;
pub use constraint::{Constraint, Packed};
#[cfg(feature = "std")]
pub use diagnostics::MatrixMarket;
pub use diagonal::Diagonal;
pub use error::{RowDefect, SolveError};
pub use friction::Friction;
pub use kind::{Kind, Mode};
pub use kinelet_math::{Real, Vector3};
pub use kinelet_state::Word;
pub use law_error::LawError;
pub use matrix_problem::MatrixProblem;
pub use problem::{Problem, Size};
pub use projection::project;
pub use report::{Outcome, Report};
pub use restitution::Restitution;
pub use row::Row;
pub use row_problem::RowProblem;
pub use solver::{Method, Solver};
pub use two_blocks::{TwoBlocks, TwoBodies};
pub use variables::{Block, Variables};
