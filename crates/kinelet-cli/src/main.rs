//! The `kinelet` command.

use std::process::ExitCode;

fn main() -> ExitCode {
    kinelet_cli::execute(std::env::args_os()).into()
}
