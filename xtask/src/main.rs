//! `cargo xtask`: the project's checks, and firmware runs in QEMU.
//!
//! This depends on no Kinelet crate, so it still builds and reports when one of them is broken.
#![allow(unreachable_pub, reason = "a program has no outside")]

mod checks;
mod emulator;
mod firmware;
mod process;
mod project;
mod tools;

use anyhow::Result;
use pico_args::Arguments;
use project::Project;
use std::process::ExitCode;

const USAGE: &str = "\
Usage: cargo xtask COMMAND

  test [CHECK...]   set up what is missing, then run every check, or those named
  run PROGRAM       run firmware/src/bin/PROGRAM in QEMU and show its log
";

fn main() -> ExitCode {
    let mut arguments = Arguments::from_env();
    if arguments.contains(["-h", "--help"]) {
        print!("{}", usage());
        return ExitCode::SUCCESS;
    }
    match dispatch(arguments) {
        Ok(status) => status,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn dispatch(arguments: Arguments) -> Result<ExitCode> {
    let words = arguments.finish();
    let words: Vec<_> = words.iter().map(|word| word.to_string_lossy()).collect();
    let words: Vec<&str> = words.iter().map(AsRef::as_ref).collect();
    match words[..] {
        ["test", ref names @ ..] if names.iter().all(|name| checks::exists(name)) => {
            return Ok(checks::run(&Project::find()?, names));
        }
        ["run", program] => {
            let project = Project::find()?;
            tools::need_emulator(&project)?;
            let image = firmware::build(&project, program, &[], &[])?;
            emulator::run(&image)?.iter().for_each(|line| println!("{line}"));
        }
        _ => {
            eprint!("{}", usage());
            return Ok(ExitCode::from(2));
        }
    }
    Ok(ExitCode::SUCCESS)
}

fn usage() -> String {
    format!("{USAGE}\nChecks:\n{}", checks::list())
}
