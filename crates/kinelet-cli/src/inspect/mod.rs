//! `kinelet inspect`.

mod recording;
mod scene;
mod snapshot;
mod tree;
mod urdf;

use crate::recording::read_bytes;
use crate::urdf::RobotArguments;
use anyhow::{Context, Result};
use kinelet_model::{Precision, Scene, Urdf};
use kinelet_state::Recording;
use kinelet_world::JointKind;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

/// Check a scene or a URDF, and describe its tree, masses, freedoms and memory; or
/// describe a recording or a snapshot
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Arguments {
    /// The scene file, robot, recording or snapshot
    file: PathBuf,
    /// Print the description as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    robot: RobotArguments,
    /// Let the root link move freely
    #[arg(long)]
    floating: bool,
}

const EXAMPLES: &str = "\
Examples:
  kinelet inspect four-bar.toml
  kinelet inspect four-bar.toml --json
  kinelet inspect arm.urdf --drives arm.drives.toml
  kinelet inspect fault.bin";

pub(crate) fn execute(arguments: &Arguments) -> Result<()> {
    if let Some(text) = describe_saved(&arguments.file, arguments.json)? {
        return Ok(io::stdout().write_all(text.as_bytes())?);
    }
    if Urdf::recognizes(&arguments.file) {
        let robot = arguments.robot.load(&arguments.file, arguments.floating)?;
        return Ok(io::stdout().write_all(urdf::describe(&robot, arguments.json)?.as_bytes())?);
    }
    arguments.robot.refuse_for_scene(arguments.floating)?;
    let scene = Scene::load(&arguments.file)?;
    let text = match scene.precision() {
        Precision::F32 => scene::describe::<f32>(&scene, arguments.json)?,
        _ => scene::describe::<f64>(&scene, arguments.json)?,
    };
    Ok(io::stdout().write_all(text.as_bytes())?)
}

/// The description of a snapshot or a recording; `None` if the file is neither.
fn describe_saved(path: &Path, as_json: bool) -> Result<Option<String>> {
    // Not a pipe, which this would drain. What cannot be read is left for the other readers to explain.
    let Some(Ok(bytes)) = path.is_file().then(|| read_bytes(path)) else { return Ok(None) };
    let text = if bytes.starts_with(snapshot::MAGIC) {
        snapshot::describe(&bytes, as_json)
    } else if Recording::recognizes(&bytes) {
        Recording::all_in(&bytes).map(|all| recording::describe(&all, as_json)).map_err(Into::into)
    } else {
        return Ok(None);
    };
    text.map(Some).with_context(|| path.display().to_string())
}

/// The unit of a joint's coordinate, if it has one.
pub(crate) fn coordinate_unit(kind: JointKind) -> Option<&'static str> {
    match kind {
        JointKind::Hinge => Some("rad"),
        JointKind::Slider => Some("m"),
        _ => None,
    }
}
