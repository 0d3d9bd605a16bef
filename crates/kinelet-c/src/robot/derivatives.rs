//! The derivatives of dynamics, and the centroidal momentum matrix. They work on the model as data,
//! in memory on the stack.

use super::generated::{MODEL, VELOCITIES, WORDS};
use super::{Values, kinelet_robot};
use crate::pointers::{copy, given, output};
use crate::status::{kinelet_status, run};
use kinelet::math::Wrench;
use kinelet::robot::{Derivatives, Robot};
use kinelet::state::Word;

/// Which dynamics to differentiate.
enum Direction {
    Inverse,
    Forward,
}

/// # Safety
/// The header's contract.
unsafe fn differentiate(
    (robot, direction): (Option<&kinelet_robot>, Direction),
    input: *const f32,
    value: *mut f32,
    matrices: *mut f32,
    velocities: usize,
) -> kinelet_status {
    run(|| {
        // SAFETY: passed on to the caller.
        let (it, input): (_, Values) = (given(robot)?, unsafe { copy(input, velocities) }?);
        let mut memory = [Word::UNINIT; WORDS];
        let mut robot = Robot::new(MODEL, &mut memory)?;
        let mut memory = [Word::UNINIT; Derivatives::words_for(&MODEL)];
        let mut out = Derivatives::new(&MODEL, &mut memory)?;
        match direction {
            Direction::Inverse => {
                robot.inverse_dynamics_derivatives(&it.loads, &it.q, &it.v, &input, &mut out)
            }
            Direction::Forward => {
                robot.forward_dynamics_derivatives(&it.loads, &it.q, &it.v, &input, &mut out)
            }
        }?;
        for (k, matrix) in
            [out.by_position(), out.by_velocity(), out.by_input()].into_iter().enumerate()
        {
            let start = matrices.wrapping_add(k * matrix.len());
            // SAFETY: passed on to the caller. If it is null, the first is refused.
            unsafe { output(start, matrix.len(), matrix.iter().copied()) }?;
        }
        // SAFETY: passed on to the caller.
        unsafe { output(value, velocities, out.value().iter().copied()) }
    })
}

/// The torques `tau` that give the acceleration `a` in the present state, and their derivatives by q,
/// v and a: three square `matrices` in a row, each row by row. A closed chain has none of these calls.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kinelet_robot_inverse_dynamics_derivatives(
    robot: Option<&kinelet_robot>,
    a: *const f32,
    tau: *mut f32,
    matrices: *mut f32,
    velocities: usize,
) -> kinelet_status {
    // SAFETY: the header's contract.
    unsafe { differentiate((robot, Direction::Inverse), a, tau, matrices, velocities) }
}

/// The same for the acceleration `a` that `tau` gives, by q, v and tau.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kinelet_robot_forward_dynamics_derivatives(
    robot: Option<&kinelet_robot>,
    tau: *const f32,
    a: *mut f32,
    matrices: *mut f32,
    velocities: usize,
) -> kinelet_status {
    // SAFETY: the header's contract.
    unsafe { differentiate((robot, Direction::Forward), tau, a, matrices, velocities) }
}

/// The `matrix` of six rows whose product with v is the momentum about the centre of mass.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kinelet_robot_centroidal_momentum_matrix(
    robot: Option<&kinelet_robot>,
    matrix: *mut f32,
    velocities: usize,
) -> kinelet_status {
    run(|| {
        let (it, mut columns) = (given(robot)?, [Wrench::ZERO; VELOCITIES]);
        let mut memory = [Word::UNINIT; WORDS];
        Robot::new(MODEL, &mut memory)?.centroidal_momentum_matrix(
            &it.loads,
            &it.q,
            &mut columns,
        )?;
        let rows: [Values; 6] = core::array::from_fn(|row| columns.map(|it| it.to_array()[row]));
        // SAFETY: the header's contract.
        unsafe { output(matrix, velocities.saturating_mul(6), rows.as_flattened().iter().copied()) }
    })
}
