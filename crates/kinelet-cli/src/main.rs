//! The `kinelet` command. Each subcommand is a module with its `Arguments` and an `execute`.

#![expect(dead_code, reason = "used by the commands that come next")]

mod inspect;
mod output;

use clap::{Parser, Subcommand};
use std::process::ExitCode;

/// Multibody dynamics for firmware: try a mechanism here, then run the same model on a chip.
#[derive(Parser)]
#[command(name = "kinelet", version, after_help = EXAMPLES)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Inspect(inspect::Arguments),
}

const EXAMPLES: &str = "\
Examples:
  kinelet inspect four-bar.toml

Exit status: 0 done, 1 bad input or a fault in the run, 2 bad usage.";

fn main() -> ExitCode {
    let outcome = match Arguments::parse().command {
        Command::Inspect(arguments) => inspect::execute(&arguments),
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) if output::is_closed_pipe(&error) => ExitCode::SUCCESS,
        Err(error) => {
            output::tell(format_args!("error: {error:#}"));
            ExitCode::FAILURE
        }
    }
}
