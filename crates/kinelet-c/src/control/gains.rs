//! The gains of a regulator and of a filter, and a model in a machine's true freedoms.

use super::{bytes_for, capped, matrix};
use crate::pointers::{input, output, words};
use crate::status::{Outcome, kinelet_status, run};
use core::ffi::c_void;
use kinelet::control::{KalmanGain, Lqr, MatrixView, ReducedModel};

/// # Safety
/// As for [`output`], with room for the whole matrix.
unsafe fn write(out: *mut f32, matrix: MatrixView<'_, f32>) -> Outcome {
    let (columns, length) = (matrix.columns().max(1), matrix.rows() * matrix.columns());
    // SAFETY: passed on to the caller.
    unsafe { output(out, length, (0..length).map(|k| matrix.get(k / columns, k % columns))) }
}

/// The bytes of scratch for any of `kinelet_lqr`, `kinelet_kalman_gain` and `kinelet_reduce_model`,
/// with this many states, and this many inputs or measurements.
#[unsafe(no_mangle)]
pub extern "C" fn kinelet_design_bytes(states: usize, inputs: usize) -> usize {
    let reducing = ReducedModel::<f32>::words(states, inputs, states / 2, states / 2);
    bytes_for::<()>(KalmanGain::<f32>::words(states, inputs).max(reducing))
}

/// The `gain` K, with a row for each input, of the feedback u = -K x that minimises the sum of
/// x' q x + u' r u for the steps a x + b u.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kinelet_lqr(
    scratch: *mut c_void,
    bytes: usize,
    states: usize,
    inputs: usize,
    a: *const f32,
    b: *const f32,
    q: *const f32,
    r: *const f32,
    gain: *mut f32,
) -> kinelet_status {
    let (n, m) = (states, inputs);
    // SAFETY: the header's contract.
    run(|| unsafe {
        let memory = words(scratch, bytes, capped(Lqr::<f32>::words(n, m)))?;
        let lqr = Lqr::new(
            matrix(a, n, n)?,
            matrix(b, n, m)?,
            matrix(q, n, n)?,
            matrix(r, m, m)?,
            memory,
        )?;
        write(gain, lqr.gain())
    })
}

/// The `gain` L, with a row for each state, of the steady Kalman filter's correction
/// x += L (y - c x), from the covariances of the process noise in one step and of the measurement noise.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kinelet_kalman_gain(
    scratch: *mut c_void,
    bytes: usize,
    states: usize,
    measurements: usize,
    a: *const f32,
    c: *const f32,
    process: *const f32,
    measurement: *const f32,
    gain: *mut f32,
) -> kinelet_status {
    let (n, m) = (states, measurements);
    // SAFETY: the header's contract.
    run(|| unsafe {
        let memory = words(scratch, bytes, capped(KalmanGain::<f32>::words(n, m)))?;
        let (process, measurement) = (matrix(process, n, n)?, matrix(measurement, m, m)?);
        write(
            gain,
            KalmanGain::new(matrix(a, n, n)?, matrix(c, m, n)?, process, measurement, memory)?
                .gain(),
        )
    })
}

/// A rolling or standing machine's model, without the motions that its contacts forbid. The whole
/// state is the positions of its `coordinates`, then their rates. `freedoms` has the index of one for
/// each of the `count` ways in which it can move, and the reduced state is their positions, then their
/// rates.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kinelet_reduce_model(
    scratch: *mut c_void,
    bytes: usize,
    coordinates: usize,
    inputs: usize,
    a: *const f32,
    b: *const f32,
    freedoms: *const usize,
    count: usize,
    reduced_a: *mut f32,
    reduced_b: *mut f32,
) -> kinelet_status {
    let n = coordinates.saturating_mul(2);
    // SAFETY: the header's contract.
    run(|| unsafe {
        let memory = words(
            scratch,
            bytes,
            capped(ReducedModel::<f32>::words(n, inputs, coordinates, count)),
        )?;
        let (a, b, freedoms) =
            (matrix(a, n, n)?, matrix(b, n, inputs)?, input(freedoms, count, count)?);
        let model = ReducedModel::new(a, b, coordinates, freedoms, memory)?;
        write(reduced_a, model.a()).and(write(reduced_b, model.b()))
    })
}
