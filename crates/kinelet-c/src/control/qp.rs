//! Dense quadratic programs.

use super::{bytes_for, capped, kinelet_report, matrix};
use crate::pointers::{given, input, output, place};
use crate::status::{kinelet_status, run};
use core::ffi::c_void;
use kinelet::solver::qp::{MatrixView, Qp, QpSize};

/// Minimises x' h x / 2 + g' x, with bounds on x and on the rows of a x. Each solve starts from the
/// bounds that were active in the last.
pub struct kinelet_qp {
    qp: Qp<'static, f32>,
    rows: usize,
}

fn words(variables: usize, rows: usize) -> usize {
    Qp::<f32>::words(QpSize::new(variables, rows))
}

/// The bytes for a program of this size.
#[unsafe(no_mangle)]
pub extern "C" fn kinelet_qp_bytes(variables: usize, rows: usize) -> usize {
    bytes_for::<kinelet_qp>(words(variables, rows))
}

/// A program with no matrices and no bounds yet. `max_iterations` limits the work of a solve; 0 is a
/// limit that is not expected to be reached.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kinelet_qp_init(
    memory: *mut c_void,
    bytes: usize,
    variables: usize,
    rows: usize,
    max_iterations: u32,
    qp: Option<&mut *mut kinelet_qp>,
) -> kinelet_status {
    let make = |words| {
        let mut qp = Qp::new(QpSize::new(variables, rows), words)?;
        if max_iterations > 0 {
            qp.set_max_iterations(max_iterations);
        }
        Ok(kinelet_qp { qp, rows })
    };
    // SAFETY: the header's contract.
    run(|| unsafe { place((memory, bytes), qp, capped(words(variables, rows)), make) })
}

/// Sets `h`, which must be positive definite, and `a`, each row by row. This factors `h`, so call it
/// only when one of them changes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kinelet_qp_set_matrices(
    qp: Option<&mut kinelet_qp>,
    h: *const f32,
    a: *const f32,
    variables: usize,
    rows: usize,
) -> kinelet_status {
    // SAFETY: the header's contract.
    run(|| unsafe {
        let a = if rows > 0 { matrix(a, rows, variables)? } else { MatrixView::EMPTY };
        Ok(given(qp)?.qp.set_matrices(matrix(h, variables, variables)?, a)?)
    })
}

/// Bounds each variable, then each row. Equal bounds make an equality, and infinite ones none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kinelet_qp_set_bounds(
    qp: Option<&mut kinelet_qp>,
    lower: *const f32,
    upper: *const f32,
    length: usize,
) -> kinelet_status {
    run(|| {
        let kinelet_qp { qp, rows } = given(qp)?;
        let variables = qp.solution().len();
        // SAFETY: the header's contract.
        let read = |values| unsafe { input(values, length, variables + *rows) };
        let (lower, upper) = (read(lower)?, read(upper)?);
        // All of them first, so that a call that is refused changes nothing.
        kinelet::solver::qp::QpError::check_bounds(lower, upper, length)?;
        let [lower, upper] =
            [lower, upper].map(|all| all.split_at_checked(variables).unwrap_or_default());
        Ok(qp.set_bounds(lower.0, upper.0).and(qp.set_row_bounds(lower.1, upper.1))?)
    })
}

/// Finds `x` for the gradient `g`. Unless the report says that it is optimal, it need not be within
/// any bound.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kinelet_qp_solve(
    qp: Option<&mut kinelet_qp>,
    g: *const f32,
    x: *mut f32,
    variables: usize,
    report: Option<&mut kinelet_report>,
) -> kinelet_status {
    // SAFETY: the header's contract.
    run(|| unsafe {
        let (qp, report) = (&mut given(qp)?.qp, given(report)?);
        *report = qp.solve(input(g, variables, variables)?)?.into();
        output(x, variables, qp.solution().iter().copied())
    })
}
