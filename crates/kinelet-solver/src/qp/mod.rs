//! Dense, strictly convex quadratic programs, by a dual active-set method.
//!
//! A [`Qp`] minimises `½ xᵀ H x + gᵀ x` with bounds on `x` and on `A x`. It changes variables so
//! that the cost is `½ |w|²`, and leaves the rest to [`LeastDistance`], which a problem with more
//! structure can use directly. Each solve starts from the bounds that were active in the last.
//!
//! The point nearest to (2, 1) with `x + y ≤ 1` and `y ≥ 0.25`:
//!
//! ```
//! use kinelet_solver::Word;
//! use kinelet_solver::qp::{Qp, QpSize, QpStatus};
//!
//! const SIZE: QpSize = QpSize::new(2, 1);
//! let mut memory = [Word::UNINIT; Qp::<f32>::words(SIZE)];
//! let mut qp = Qp::<f32>::new(SIZE, &mut memory)?;
//! qp.set_matrices(&[[1.0, 0.0], [0.0, 1.0]], &[[1.0, 1.0]])?;
//! qp.set_bounds(&[f32::NEG_INFINITY, 0.25], &[f32::INFINITY; 2])?;
//! qp.set_row_bounds(&[f32::NEG_INFINITY], &[1.0])?;
//!
//! assert_eq!(qp.solve(&[-2.0, -1.0])?.status(), QpStatus::Optimal);
//! assert!((qp.solution()[0] - 0.75).abs() < 1e-6 && qp.solution()[1] == 0.25);
//! # Ok::<(), kinelet_solver::qp::QpError>(())
//! ```

mod active_set;
pub mod dense;
mod error;
mod factors;
mod least_distance;
mod matrix;
mod program;
mod report;
mod row;

pub use error::QpError;
pub use least_distance::{LeastDistance, QpSize};
pub use matrix::MatrixView;
pub use program::Qp;
pub use report::{QpReport, QpStatus};
pub use row::QpRow;
