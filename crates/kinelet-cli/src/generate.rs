//! `kinelet generate`.

use crate::output::{self, Output};
use crate::urdf::RobotArguments;
use anyhow::Result;
use kinelet_model::{Precision, RobotForm, Urdf};
use std::io::Write;
use std::path::PathBuf;

/// Write no_std Rust for a scene or a robot
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Arguments {
    /// The scene file or URDF
    file: PathBuf,
    /// The Rust file to write; `-` for standard output
    #[arg(long, short, value_name = "FILE.rs")]
    out: PathBuf,
    #[command(flatten)]
    robot: RobotArguments,
    /// Let the root link move freely
    #[arg(long)]
    floating: bool,
    /// What to write [default: specialized]
    #[arg(long)]
    form: Option<Form>,
    /// What the robot computes in [default: f32]
    #[arg(long, value_parser = ["f32", "f64"])]
    precision: Option<String>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Form {
    /// The model as data, and straight-line dynamics for it: the faster
    #[value(alias = "specialised")]
    Specialized,
    /// The model as data alone, for a robot of any size
    Data,
}

const EXAMPLES: &str = "\
Examples:
  kinelet generate four-bar.toml --out src/four_bar.rs
  kinelet generate arm.urdf --drives arm.drives.toml --out src/arm.rs

A build.rs can do the same with kinelet_model::generate_in_build_script.";

pub(crate) fn execute(arguments: &Arguments) -> Result<()> {
    let Arguments { file, out, robot, floating, form, precision } = arguments;
    let generated = if Urdf::recognizes(file) {
        let form = if *form == Some(Form::Data) { RobotForm::Data } else { RobotForm::Specialized };
        let wide = precision.as_deref() == Some("f64");
        let precision = if wide { Precision::F64 } else { Precision::F32 };
        robot.load(file, *floating)?.generate(form, precision)?
    } else {
        robot.refuse_for_scene(*floating || form.is_some() || precision.is_some())?;
        kinelet_model::generate(file)?
    };
    output::warn(generated.warnings());
    let mut out = Output::create(out, generated.inputs())?;
    out.write_all(generated.code().as_bytes())?;
    out.finish()
}
