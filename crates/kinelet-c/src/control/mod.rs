//! Moves, regulators and predictive control. Matrices are stored row by row.

pub mod gains;
pub mod mpc;
pub mod qp;
pub mod trajectory;

use crate::pointers::{bytes, input};
use crate::status::kinelet_status::*;
use crate::status::{Outcome, kinelet_status};
use kinelet::control::{ControlError, MatrixView, MoveError, QpError, QpReport, QpStatus};

/// Whether a solve found the optimum.
#[derive(Clone, Copy)]
#[repr(i32)]
pub enum kinelet_solution {
    /// It did, to within rounding.
    KINELET_OPTIMAL = 0,
    /// The hard bounds cannot all hold.
    KINELET_INFEASIBLE = 1,
    /// It reached its limit of iterations. The next solve goes on from there.
    KINELET_UNFINISHED = 2,
}

/// How a solve ended.
#[repr(C)]
pub struct kinelet_report {
    /// Whether it found the optimum.
    pub solution: kinelet_solution,
    /// How many times a bound was made active, or released.
    pub iterations: u32,
    /// The most by which the result passes a bound, in that bound's units.
    pub violation: f32,
}

impl From<QpReport<f32>> for kinelet_report {
    fn from(report: QpReport<f32>) -> Self {
        let solution = match report.status() {
            QpStatus::Optimal => kinelet_solution::KINELET_OPTIMAL,
            QpStatus::Infeasible => kinelet_solution::KINELET_INFEASIBLE,
            QpStatus::Unfinished => kinelet_solution::KINELET_UNFINISHED,
        };
        Self { solution, iterations: report.iterations(), violation: report.violation() }
    }
}

/// Limits a count of words, which comes from C's sizes, so that its bytes do not overflow. No block
/// is that large.
fn capped(words: usize) -> usize {
    words.min(usize::MAX / 16)
}

/// The bytes for a handle and so many words.
fn bytes_for<Handle>(words: usize) -> usize {
    bytes::<Handle>(capped(words))
}

/// An input of `length` values, or none if it is null.
///
/// # Safety
/// As for [`input`].
unsafe fn optional<'a, U>(values: *const U, length: usize) -> &'a [U] {
    // SAFETY: passed on to the caller.
    unsafe { input(values, length, length) }.unwrap_or_default()
}

/// # Safety
/// As for [`input`].
unsafe fn matrix<'a>(
    values: *const f32,
    rows: usize,
    columns: usize,
) -> Outcome<MatrixView<'a, f32>> {
    let length = rows.checked_mul(columns).filter(|&length| length == capped(length));
    let length = length.ok_or(KINELET_ERROR_LENGTH)?;
    // SAFETY: passed on to the caller.
    Ok(MatrixView::from_rows(unsafe { input(values, length, length) }?, rows, columns))
}

impl From<QpError> for kinelet_status {
    fn from(error: QpError) -> Self {
        match error {
            QpError::Length { .. } | QpError::Shape { .. } => KINELET_ERROR_LENGTH,
            QpError::Memory { .. } => KINELET_ERROR_MEMORY,
            _ => KINELET_ERROR_INVALID,
        }
    }
}

impl From<ControlError> for kinelet_status {
    fn from(error: ControlError) -> Self {
        match error {
            ControlError::Input(error) => error.into(),
            ControlError::Held { .. } | ControlError::Free { .. } => KINELET_ERROR_FREEDOMS,
            _ => KINELET_ERROR_NO_GAIN,
        }
    }
}

impl From<MoveError> for kinelet_status {
    fn from(error: MoveError) -> Self {
        match error {
            MoveError::TargetOutsideLimits { .. } | MoveError::Overshoot { .. } => {
                KINELET_ERROR_LIMITS
            }
            MoveError::Length { .. } => KINELET_ERROR_LENGTH,
            MoveError::Memory { .. } => KINELET_ERROR_MEMORY,
            _ => KINELET_ERROR_INVALID,
        }
    }
}
