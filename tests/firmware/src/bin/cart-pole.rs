//! The cart-pole example, from linearisation to balancing, on the chip.
#![no_std]
#![no_main]

#[path = "../../../../crates/kinelet/examples/cart_pole/balance.rs"]
mod balance;

use kinelet_firmware::exit;

#[cortex_m_rt::entry]
fn main() -> ! {
    let outcome = balance::run().unwrap_or_else(|error| {
        defmt::println!("{}", error);
        exit(false)
    });
    defmt::println!(
        "gains {}; in the fifth second, within {=f32} m and {=f32} rad",
        outcome.gains,
        outcome.cart_error,
        outcome.pole_error,
    );
    exit(outcome.is_balanced())
}
