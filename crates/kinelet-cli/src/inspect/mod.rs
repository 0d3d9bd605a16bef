//! `kinelet inspect`.

mod scene;
mod tree;
mod urdf;

use crate::urdf::RobotArguments;
use anyhow::Result;
use kinelet_model::{Precision, Scene, Urdf};
use kinelet_world::JointKind;
use std::io::{self, Write};
use std::path::PathBuf;

/// Check a scene or a URDF, and describe its tree, masses, freedoms and memory
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Arguments {
    /// The scene file or URDF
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
  kinelet inspect arm.urdf --drives arm.drives.toml";

pub(crate) fn execute(arguments: &Arguments) -> Result<()> {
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

/// The unit of a joint's coordinate, if it has one.
pub(crate) fn coordinate_unit(kind: JointKind) -> Option<&'static str> {
    match kind {
        JointKind::Hinge => Some("rad"),
        JointKind::Slider => Some("m"),
        _ => None,
    }
}
