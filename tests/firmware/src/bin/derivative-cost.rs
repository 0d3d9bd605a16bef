//! Counts the instructions of the derivatives of dynamics, as data and as generated code, on the robot
//! that `KINELET_ROBOT` names. Each figure is the most over several states. The log is JSON.
#![no_std]
#![no_main]

mod robot {
    include!(env!("KINELET_ROBOT"));
}

use core::array::from_fn;
use core::hint::black_box as hide;
use kinelet::math::{Wrench, abs, sin_cos};
use kinelet::robot::*;
use kinelet::state::Word;
use kinelet_firmware::{Counter, exit};
use robot::{MODEL, Specialized, VELOCITIES as N};

#[cortex_m_rt::entry]
fn main() -> ! {
    let mut memory = [Word::UNINIT; robot::WORDS];
    let data = &mut Robot::new(MODEL, &mut memory).unwrap();
    let mut memory = [Word::UNINIT; Derivatives::words_for(&MODEL)];
    let out = &mut Derivatives::new(&MODEL, &mut memory).unwrap();
    let (mut counter, mut most, mut agree) = (Counter::take(), [[0; 4]; 2], true);
    let mut count = |form: usize, call: usize, work: &mut dyn FnMut() -> Result<(), RobotError>| {
        let (outcome, instructions) = counter.count(work);
        most[form][call] = instructions.max(most[form][call]);
        outcome.unwrap();
    };
    for state in 0..20 {
        let spread = |start| from_fn(|i| 2.5 * sin_cos((start + 5 * i + 37 * state) as f32).0);
        let ([q, v, x], loads): ([[f32; N]; 3], _) = ([0, 1, 2].map(spread), Loads::new());
        let (q, v, x, loads) = hide((&q[..], &v[..], &x[..], &loads));
        let mut results = ([0.0; N], [[[0.0; N]; N]; 3], [Wrench::ZERO; N]);
        let (y, matrices, columns) = hide(&mut results);
        count(0, 0, &mut || data.forward_dynamics(loads, q, v, x, y));
        count(0, 1, &mut || data.inverse_dynamics_derivatives(loads, q, v, x, out));
        count(0, 2, &mut || data.forward_dynamics_derivatives(loads, q, v, x, out));
        count(0, 3, &mut || data.centroidal_momentum_matrix(loads, q, columns).map(drop));
        count(1, 0, &mut || Specialized.forward_dynamics(loads, q, v, x, y));
        count(1, 1, &mut || Specialized.inverse_dynamics_derivatives(loads, q, v, x, y, matrices));
        count(1, 2, &mut || Specialized.forward_dynamics_derivatives(loads, q, v, x, y, matrices));
        count(1, 3, &mut || Specialized.centroidal_momentum_matrix(loads, q, columns).map(drop));
        let mut pairs = out.by_velocity().iter().zip(matrices[1].as_flattened());
        agree &= pairs.all(|(a, b)| abs(a - b) < 1e-3 * (1.0 + abs(*a)));
    }
    defmt::println!("{}", most);
    exit(agree)
}
