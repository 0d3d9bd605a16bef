//! Runs the examples in this folder by name. Each is one file that stands alone: rename its `run`
//! to `main` to make it a program. They share this one so that the library is compiled once.

use std::error::Error;
use std::process::ExitCode;

type Job = fn() -> Result<(), Box<dyn Error>>;

macro_rules! jobs {
    ($($name:ident),*) => {
        const JOBS: &[(&str, Job)] = &[$((stringify!($name), || $name::run().map_err(Into::into))),*];
        $(
            #[test]
            fn $name() {
                $name::run().unwrap();
            }
        )*
    };
}

mod cartesian_impedance;
mod computed_torque;
mod contact_sensing;
mod delta;
mod encoder_velocity;
mod five_bar;
mod friction_compensation;
mod gravity_compensation;
mod haptic_knob;
mod haptic_tool;
mod leg_force;
mod payload;
mod prediction;
mod retargeting;
mod two_wheeler;
mod weight_sharing;

jobs!(
    gravity_compensation,
    friction_compensation,
    encoder_velocity,
    leg_force,
    five_bar,
    delta,
    haptic_knob,
    haptic_tool,
    computed_torque,
    cartesian_impedance,
    contact_sensing,
    payload,
    prediction,
    retargeting,
    two_wheeler,
    weight_sharing
);

fn main() -> ExitCode {
    let wanted = std::env::args().nth(1).unwrap_or_default().replace('-', "_");
    let chosen = Vec::from_iter(JOBS.iter().filter(|job| wanted == "all" || wanted == job.0));
    if chosen.is_empty() {
        eprintln!("Usage: cargo run --example jobs NAME\n\nNAME is `all`, or one of:");
        JOBS.iter().for_each(|(name, _)| eprintln!("  {name}"));
        return ExitCode::from(2);
    }
    for (name, run) in chosen {
        println!("== {name}");
        if let Err(error) = run() {
            eprintln!("error: {error}");
            return ExitCode::FAILURE;
        }
    }
    ExitCode::SUCCESS
}
