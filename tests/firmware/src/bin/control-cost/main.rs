//! The instructions of moves and of predictive control. `cargo xtask bench mpc` reads the lines of
//! the log that are JSON, and gives the same problems to other solvers.
#![no_std]
#![no_main]

mod moves;
mod predictive;
mod problems;

use kinelet_firmware::{Counter, exit};

#[cortex_m_rt::entry]
fn main() -> ! {
    let counter = &mut Counter::take();
    let within = [
        predictive::measure(counter, &problems::quadrotor(), 540_000),
        predictive::measure(counter, &problems::safety_filter::<4, 2>(), 28_000),
        predictive::measure(counter, &problems::safety_filter::<12, 6>(), 500_000),
        moves::measure(counter),
    ];
    exit(within == [true; 4])
}
