//! `kinelet inspect`.

use anyhow::Result;
use kinelet_model::Scene;
use std::io::{self, Write};
use std::path::PathBuf;

/// Check a scene and describe it
#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// The scene file
    file: PathBuf,
}

pub(crate) fn execute(arguments: &Arguments) -> Result<()> {
    let scene = Scene::load(&arguments.file)?;
    Ok(writeln!(io::stdout(), "{} steps of {}", scene.steps(), scene.step())?)
}
