//! `kinelet generate`.

use crate::output::{self, Output};
use crate::urdf::RobotArguments;
use anyhow::{Result, bail, ensure};
use kinelet_model::{GeneratedC, Precision, RobotForm, Urdf};
use std::ffi::OsStr;
use std::fs;
use std::io::Write;
use std::path::PathBuf;

/// Write no_std Rust for a scene or a robot, or C for a robot
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Arguments {
    /// The scene file or URDF
    file: PathBuf,
    /// FILE.rs for Rust, FILE.c for C with its header, or `-` for Rust on standard output
    #[arg(long, short, value_name = "FILE")]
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
    /// As `specialized`, with the derivatives of dynamics and the centroidal momentum matrix
    Derivatives,
}

const EXAMPLES: &str = "\
Examples:
  kinelet generate four-bar.toml --out src/four_bar.rs
  kinelet generate arm.urdf --drives arm.drives.toml --out src/arm.rs
  kinelet generate arm.urdf --drives arm.drives.toml --out src/arm.c

A build.rs can write the Rust with kinelet_model::generate_in_build_script.";

pub(crate) fn execute(arguments: &Arguments) -> Result<()> {
    let out = &arguments.out;
    let is_stream = fs::metadata(out).is_ok_and(|it| !it.is_file() && !it.is_dir());
    match out.extension().and_then(OsStr::to_str) {
        Some("rs") => write_rust(arguments),
        Some("c") => write_c(arguments),
        None if is_stream || output::is_standard_output(out) => write_rust(arguments),
        _ => bail!("cannot tell what to write in {}; end it in .rs or .c", out.display()),
    }
}

fn write_c(arguments: &Arguments) -> Result<()> {
    let Arguments { file, out, robot, floating, form, precision } = arguments;
    ensure!(
        Urdf::recognizes(file),
        "C is generated for a robot; for a scene, build the library `kinelet-c`"
    );
    ensure!(
        form.is_none_or(|form| form == Form::Specialized) && precision.as_deref() != Some("f64"),
        "generated C is specialised, in `float`; another `--form` and `--precision f64` are for Rust"
    );
    let urdf = robot.load(file, *floating)?;
    let generated = urdf.generate_c(&out.file_stem().unwrap_or_default().to_string_lossy())?;
    // The command line does not name the header, so its loss would come as a surprise.
    let header = out.with_extension("h");
    let is_ours = |bytes: Vec<u8>| String::from_utf8_lossy(&bytes).contains(GeneratedC::MARK);
    ensure!(
        fs::read(&header).ok().is_none_or(is_ours),
        "{} is not a generated file; move it, or give the output another name",
        header.display()
    );
    output::warn(generated.warnings());
    let mut source = Output::create(out, urdf.inputs())?;
    let mut header = Output::create(&header, urdf.inputs())?;
    source.write_all(generated.source().as_bytes())?;
    header.write_all(generated.header().as_bytes())?;
    // A full disk then leaves both files as they were.
    source.flush()?;
    header.finish()?;
    source.finish()
}

fn write_rust(arguments: &Arguments) -> Result<()> {
    let Arguments { file, out, robot, floating, form, precision } = arguments;
    let generated = if Urdf::recognizes(file) {
        let form = match form {
            None | Some(Form::Specialized) => RobotForm::Specialized,
            Some(Form::Data) => RobotForm::Data,
            Some(Form::Derivatives) => RobotForm::Derivatives,
        };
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
