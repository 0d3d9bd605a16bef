//! The `kinelet` command. Each subcommand is a module with its `Arguments` and an `execute`.
//!
//! It is a library so that the Python package can bring the same command. Its items are for that
//! package alone, and may change in any release.

mod completions;
mod draft;
mod example;
mod excite;
mod generate;
mod identify;
mod inspect;
mod layout;
mod output;
mod plan;
mod progress;
mod recording;
mod report;
mod run;
mod torques;
mod urdf;

pub use identify::{IdentifiedOutputs, identification_json};
pub use run::Report;

use clap::{CommandFactory, Parser, Subcommand};
use std::ffi::OsString;

/// Multibody dynamics for firmware: try a mechanism here, then run the same model on a chip.
#[derive(Parser)]
#[command(name = "kinelet", version, after_help = EXAMPLES)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Example(example::Arguments),
    Run(run::Arguments),
    Inspect(inspect::Arguments),
    Plan(plan::Arguments),
    Torques(torques::Arguments),
    Excite(excite::Arguments),
    Identify(identify::Arguments),
    Generate(generate::Arguments),
    Decode(recording::Arguments),
    Completions(completions::Arguments),
}

const EXAMPLES: &str = "\
Examples:
  kinelet example four-bar
  kinelet run four-bar.toml --report four-bar.html
  kinelet inspect four-bar.toml
  kinelet plan arm.urdf waypoints.csv --out motion.csv
  kinelet torques arm.urdf motion.csv > torques.csv
  kinelet identify arm.urdf log.csv --out fitted
  kinelet generate four-bar.toml --out src/four_bar.rs

Exit status: 0 done, 1 bad input or a fault in the run, 2 bad usage.";

/// Runs a command line, whose first word is the program's name, and gives the exit status. After
/// bad usage, `--help` or `--version`, it ends the process.
pub fn execute(words: impl IntoIterator<Item = OsString>) -> u8 {
    // If signals cannot be caught, the worst that happens is a draft file left behind.
    _ = draft::remove_when_stopped();
    let outcome = match Arguments::parse_from(words).command {
        Command::Example(arguments) => example::execute(&arguments),
        Command::Run(arguments) => run::execute(&arguments),
        Command::Inspect(arguments) => inspect::execute(&arguments),
        Command::Plan(arguments) => plan::execute(&arguments),
        Command::Torques(arguments) => torques::execute(&arguments),
        Command::Excite(arguments) => excite::execute(&arguments),
        Command::Identify(arguments) => identify::execute(&arguments),
        Command::Generate(arguments) => generate::execute(&arguments),
        Command::Decode(arguments) => recording::execute(&arguments),
        Command::Completions(arguments) => completions::execute(&arguments, Arguments::command()),
    };
    match outcome {
        Ok(()) => 0,
        Err(error) if output::is_closed_pipe(&error) => 0,
        Err(error) => {
            output::tell(format_args!("error: {error:#}"));
            1
        }
    }
}
