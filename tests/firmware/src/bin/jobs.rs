//! The examples that need no `std`, on the chip. They share a program so that the world is built once.
#![no_std]
#![no_main]

#[path = "../../../../crates/kinelet/examples/cart_pole/balance.rs"]
mod balance;

macro_rules! println {
    ($($arguments:tt)*) => {
        defmt::println!("{}", defmt::Display2Format(&format_args!($($arguments)*)))
    };
}

#[path = "../../../../examples/jobs/retargeting.rs"]
mod retargeting;
#[path = "../../../../examples/jobs/two_wheeler.rs"]
mod two_wheeler;
#[path = "../../../../examples/jobs/weight_sharing.rs"]
mod weight_sharing;

use kinelet_firmware::exit;

fn fail<T>(error: kinelet::Error) -> T {
    defmt::println!("{}", error);
    exit(false)
}

#[cortex_m_rt::entry]
fn main() -> ! {
    for run in [retargeting::run, two_wheeler::run, weight_sharing::run] {
        run().unwrap_or_else(fail);
    }
    let outcome = balance::run().unwrap_or_else(fail);
    defmt::println!(
        "gains {}; in the fifth second, within {=f32} m and {=f32} rad",
        outcome.gains,
        outcome.cart_error,
        outcome.pole_error,
    );
    exit(outcome.is_balanced())
}
