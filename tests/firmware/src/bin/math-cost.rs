//! Instructions for each elementary function and small factorisation, in `f32`.
#![no_std]
#![no_main]

use core::hint::black_box;
use kinelet_firmware::{Counter, exit};
use kinelet_math::*;

/// One operation in software `f64` would take any of the functions past this.
const LIMIT: u32 = 130;
const SAMPLES: u32 = 500;

/// The mean and the largest count over evenly spread inputs.
fn sweep(counter: &mut Counter, function: fn(f32) -> f32, [low, high]: [f32; 2]) -> (u32, u32) {
    let (mut sum, mut most) = (0, 0);
    for i in 0..SAMPLES {
        let x = low + (high - low) * (i as f32 / (SAMPLES - 1) as f32);
        let mut count = |f: fn(f32) -> f32| counter.count(|| black_box(f)(black_box(x))).1;
        let instructions = count(function).saturating_sub(count(|x| x));
        (sum, most) = (sum + instructions, most.max(instructions));
    }
    (sum / SAMPLES, most)
}

#[cortex_m_rt::entry]
fn main() -> ! {
    let (mut counter, mut cheap) = (Counter::take(), true);
    let mut row = |name: &str, function, range| {
        let (mean, most) = sweep(&mut counter, function, range);
        defmt::println!("{=str}: mean {}, most {}", name, mean, most);
        cheap &= most <= LIMIT;
    };
    let both = |x| sin_cos(x).0 + sin_cos(x).1;
    row("sqrt", sqrt, [0.0, 4.0]);
    row("sin_cos", both, [-10.0, 10.0]);
    row("sin_cos from 4096", both, [4096.0, 1e9]);
    row("atan2", |y| atan2(y, black_box(-1.0)), [-4.0, 4.0]);
    row("exp", exp, [-10.0, 10.0]);
    row("exp_m1", exp_m1, [-5.0, 5.0]);
    row("ln", ln, [0.01, 10.0]);
    row("tanh", tanh, [-4.0, 4.0]);

    let (matrix, column) = (Matrix6::<f32>::identity(), Vector6::x());
    let factors = Cholesky::new(&matrix).unwrap();
    let factor = counter.count(|| _ = black_box(&Cholesky::new(black_box(&matrix)))).1;
    let solve = counter.count(|| _ = black_box(&black_box(&factors).solve(black_box(&column)))).1;
    let inverse = counter.count(|| _ = black_box(&black_box(&factors).inverse())).1;
    defmt::println!("6x6 Cholesky: factor {}, solve {}, inverse {}", factor, solve, inverse);
    exit(cheap)
}
