//! Balances a pole on a cart, through simulated encoders and PWM, with gains computed from the
//! world's own linearisation. `tests/firmware` runs the same code on a Cortex-M4F.

mod balance;

use std::process::ExitCode;

fn main() -> Result<ExitCode, kinelet::Error> {
    let outcome = balance::run()?;
    let balance::Outcome { gains, cart_error, pole_error } = outcome;
    println!("gains {gains:?}; in the fifth second, within {cart_error} m and {pole_error} rad");
    Ok(if outcome.is_balanced() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

#[test]
fn pole_is_balanced() {
    let outcome = balance::run().unwrap();
    assert!(outcome.is_balanced(), "{outcome:?}");
}
