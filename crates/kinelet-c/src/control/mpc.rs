//! Linear model predictive control.

use super::{bytes_for, capped, kinelet_report, matrix, optional};
use crate::pointers::{given, input, output, place};
use crate::status::kinelet_status::*;
use crate::status::{Outcome, kinelet_status, run};
use core::ffi::c_void;
use kinelet::control::{Bound, Mpc, MpcDef, MpcSize};
use kinelet::state::{Arena, Word};

/// lower <= states . x + inputs . u <= upper, in every step of the horizon. One on states alone holds
/// after each step, and one with inputs in it at the start of each.
#[repr(C)]
pub struct kinelet_bound {
    /// One for each state, or null for zeros.
    pub states: *const f32,
    /// One for each input, or null for zeros.
    pub inputs: *const f32,
    /// Perhaps -INFINITY.
    pub lower: f32,
    /// Perhaps INFINITY.
    pub upper: f32,
    /// 0 for a hard bound. Otherwise, to pass it by s costs weight s^2.
    pub weight: f32,
}

/// The steps a x + b u + drift, at a cost of u' r u + x' q x in each. Matrices are stored row by row.
/// A controller copies all of it.
#[repr(C)]
pub struct kinelet_mpc_def {
    /// The length of x.
    pub states: usize,
    /// The length of u.
    pub inputs: usize,
    /// The number of steps.
    pub horizon: usize,
    /// States by states.
    pub a: *const f32,
    /// States by inputs.
    pub b: *const f32,
    /// States by states, and positive semidefinite.
    pub q: *const f32,
    /// Inputs by inputs, and positive definite.
    pub r: *const f32,
    /// In place of the last q, or null for the cost of an endless horizon.
    pub terminal: *const f32,
    /// Or null for zeros.
    pub drift: *const f32,
    /// The least value of each input. If both are null, there are no such bounds.
    pub input_lower: *const f32,
    /// The greatest.
    pub input_upper: *const f32,
    /// The other bounds.
    pub bounds: *const kinelet_bound,
    /// How many there are.
    pub bound_count: usize,
    /// The limit of a solve's work, or 0 for one that is not expected to be reached.
    pub max_iterations: u32,
}

/// A linear model predictive controller. Whatever happens, its input is within its bounds.
pub struct kinelet_mpc {
    mpc: Mpc<'static, f32>,
    /// Room for C's bounds in Rust's type.
    scratch: &'static mut [Word],
}

impl kinelet_mpc_def {
    fn own_words(&self) -> usize {
        Arena::words::<Bound<'_, f32>>(self.bound_count)
    }

    fn words(&self) -> usize {
        let size = MpcSize::new(self.states, self.inputs, self.horizon).bounds(self.bound_count);
        Mpc::<f32>::words(size).saturating_add(self.own_words())
    }

    /// # Safety
    /// Its pointers are null, or valid for their lengths.
    unsafe fn read<'a>(&self, scratch: &'a mut [Word]) -> Outcome<MpcDef<'a, f32>> {
        let (n, m, count) = (self.states, self.inputs, self.bound_count);
        let bounds = Arena::new(scratch)
            .take(count, Bound::state(0, 0.0, 0.0))
            .ok_or(KINELET_ERROR_LENGTH)?;
        // SAFETY: passed on to the caller.
        unsafe {
            let wanted = if count > 0 { input(self.bounds, count, count)? } else { &[] };
            for (bound, it) in bounds.iter_mut().zip(wanted) {
                let hard = Bound::linear(
                    optional(it.states, n),
                    optional(it.inputs, m),
                    it.lower,
                    it.upper,
                );
                *bound = if it.weight == 0.0 { hard } else { hard.soft(it.weight) };
            }
            let (a, b) = (matrix(self.a, n, n)?, matrix(self.b, n, m)?);
            let mut definition =
                MpcDef::new(a, b, matrix(self.q, n, n)?, matrix(self.r, m, m)?, self.horizon);
            if !self.terminal.is_null() {
                definition = definition.terminal(matrix(self.terminal, n, n)?);
            }
            if !(self.input_lower.is_null() && self.input_upper.is_null()) {
                definition = definition
                    .input_bounds(input(self.input_lower, m, m)?, input(self.input_upper, m, m)?);
            }
            Ok(definition.drift(optional(self.drift, n)).bounds(bounds))
        }
    }

    fn limit(&self, mpc: &mut Mpc<'_, f32>) {
        if self.max_iterations > 0 {
            mpc.set_max_iterations(self.max_iterations);
        }
    }
}

/// The bytes for a controller with this definition's sizes, or 0 if it is null.
#[unsafe(no_mangle)]
pub extern "C" fn kinelet_mpc_bytes(definition: Option<&kinelet_mpc_def>) -> usize {
    definition.map_or(0, |definition| bytes_for::<kinelet_mpc>(definition.words()))
}

/// A controller with a reference of zero.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kinelet_mpc_init(
    memory: *mut c_void,
    bytes: usize,
    definition: Option<&kinelet_mpc_def>,
    mpc: Option<&mut *mut kinelet_mpc>,
) -> kinelet_status {
    let make = |words: &'static mut [Word]| {
        let definition = given(definition)?;
        let (scratch, rest) =
            words.split_at_mut_checked(definition.own_words()).ok_or(KINELET_ERROR_MEMORY)?;
        // SAFETY: the header's contract.
        let mut mpc = Mpc::new(&unsafe { definition.read(scratch) }?, rest)?;
        definition.limit(&mut mpc);
        Ok(kinelet_mpc { mpc, scratch })
    };
    let words = capped(definition.map_or(0, kinelet_mpc_def::words));
    // SAFETY: the header's contract.
    run(|| unsafe { place((memory, bytes), mpc, words, make) })
}

/// Takes another model, cost and bounds of the same sizes. The reference and the warm start stay, and
/// so does the limit of work if the new one is 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kinelet_mpc_replace(
    mpc: Option<&mut kinelet_mpc>,
    definition: Option<&kinelet_mpc_def>,
) -> kinelet_status {
    run(|| {
        let (it, definition) = (given(mpc)?, given(definition)?);
        // SAFETY: the header's contract.
        it.mpc.replace(&unsafe { definition.read(it.scratch) }?)?;
        definition.limit(&mut it.mpc);
        Ok(())
    })
}

/// Makes the cost count the departures from these states and inputs. Each has a row for every step,
/// one row for all, or a length of 0 for zeros. The first row of `x` is for after the first step.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kinelet_mpc_set_reference(
    mpc: Option<&mut kinelet_mpc>,
    x: *const f32,
    x_length: usize,
    u: *const f32,
    u_length: usize,
) -> kinelet_status {
    let read = |values, length| match length {
        0 => Ok(&[][..]),
        // SAFETY: the header's contract.
        _ => unsafe { input(values, length, length) },
    };
    run(|| Ok(given(mpc)?.mpc.set_reference(read(x, x_length)?, read(u, u_length)?)?))
}

/// Moves the bounds of the inputs, which costs next to nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kinelet_mpc_set_input_bounds(
    mpc: Option<&mut kinelet_mpc>,
    lower: *const f32,
    upper: *const f32,
    inputs: usize,
) -> kinelet_status {
    // SAFETY: the header's contract.
    let read = |values| unsafe { input(values, inputs, inputs) };
    run(|| Ok(given(mpc)?.mpc.set_input_bounds(read(lower)?, read(upper)?)?))
}

/// Moves one of the other bounds, likewise.
#[unsafe(no_mangle)]
pub extern "C" fn kinelet_mpc_set_bound(
    mpc: Option<&mut kinelet_mpc>,
    index: usize,
    lower: f32,
    upper: f32,
) -> kinelet_status {
    run(|| Ok(given(mpc)?.mpc.set_bound(index, lower, upper)?))
}

/// Plans from the state `x`, and gives the input `u` to apply now. If the hard bounds cannot hold, it
/// is the best with them made soft and stiff. If `x` is refused, it is the last one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kinelet_mpc_solve(
    mpc: Option<&mut kinelet_mpc>,
    x: *const f32,
    states: usize,
    u: *mut f32,
    inputs: usize,
    report: Option<&mut kinelet_report>,
) -> kinelet_status {
    run(|| {
        let mpc = &mut given(mpc)?.mpc;
        // SAFETY: the header's contract.
        let solved = unsafe { input(x, states, states) }.and_then(|x| Ok(mpc.solve(x)?));
        // SAFETY: the same.
        unsafe { output(u, inputs, mpc.input().iter().copied()) }?;
        *given(report)? = solved?.into();
        Ok(())
    })
}
