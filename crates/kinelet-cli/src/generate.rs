//! `kinelet generate`.

use crate::output::{self, Output};
use anyhow::Result;
use std::io::Write;
use std::path::PathBuf;

/// Write no_std Rust for a scene
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Arguments {
    /// The scene file
    file: PathBuf,
    /// The Rust file to write; `-` for standard output
    #[arg(long, short, value_name = "FILE.rs")]
    out: PathBuf,
}

const EXAMPLES: &str = "\
Examples:
  kinelet generate four-bar.toml --out src/four_bar.rs

A build.rs can do the same with kinelet_model::generate_in_build_script.";

pub(crate) fn execute(arguments: &Arguments) -> Result<()> {
    let generated = kinelet_model::generate(&arguments.file)?;
    output::warn(generated.warnings());
    let mut out = Output::create(&arguments.out, generated.inputs())?;
    out.write_all(generated.code().as_bytes())?;
    out.finish()
}
