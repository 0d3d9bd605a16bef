//! `kinelet identify`.

mod json;
pub(crate) mod text;

pub use json::identification_json;

use crate::output::{self, Output};
use crate::progress::Watched;
use crate::report;
use crate::urdf::RobotArguments;
use anyhow::{Context, Result};
use kinelet_model::identify::{Identification, Log, identify};
use kinelet_model::{Urdf, UrdfOptions};
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

/// Fit a robot's inertias and friction to logs of the real machine
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Arguments {
    /// The robot, with its root link fixed and z up
    #[arg(value_name = "ROBOT.urdf")]
    file: PathBuf,
    /// Columns t, JOINT.q, and JOINT.tau or (with --drives) JOINT.current
    #[arg(value_name = "LOG.csv", required = true)]
    logs: Vec<PathBuf>,
    /// Write ROBOT.urdf and ROBOT.drives.toml into this folder
    #[arg(long, short, value_name = "DIR")]
    out: PathBuf,
    /// Judge the fit on this log, not on parts held back from the others; may be repeated
    #[arg(long, value_name = "LOG.csv")]
    check: Vec<PathBuf>,
    /// Print the results as JSON
    #[arg(long)]
    json: bool,
    /// Write a page that plots the torques and the friction, and works offline
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,
    #[command(flatten)]
    robot: RobotArguments,
}

const EXAMPLES: &str = "\
Examples:
  kinelet identify arm.urdf log.csv --out fitted
  kinelet identify arm.urdf log.csv --drives arm.drives.toml --out fitted --report fit.html
  kinelet identify arm.urdf slow.csv fast.csv --check other.csv --out fitted --json";

/// Where an identified robot's URDF and drives file go. Neither appears until both are whole.
#[derive(Debug)]
pub struct IdentifiedOutputs {
    paths: [PathBuf; 2],
    inputs: Vec<PathBuf>,
}

pub(crate) fn execute(arguments: &Arguments) -> Result<()> {
    let urdf = arguments.robot.load(&arguments.file, false)?;
    output::warn(urdf.warnings());
    let (logs, checks) = (read(&arguments.logs, &urdf)?, read(&arguments.check, &urdf)?);
    let given = arguments.logs.iter().chain(&arguments.check).cloned();
    let outputs = IdentifiedOutputs::new(&arguments.out, &urdf, given)?;
    let page = arguments.report.as_ref().map(|path| outputs.create_another(path)).transpose()?;

    let mut fit = identify(&urdf, &logs, &checks)?;
    let mut saved = outputs.save(&fit, &arguments.file, arguments.robot.drives.as_deref())?;
    fit.warnings.append(&mut saved);
    if let Some(page) = page {
        let read = urdf.warnings().iter().chain(logs.iter().chain(&checks).flat_map(Log::warnings));
        report::write_identification(page, &arguments.file, &fit, read.map(ToString::to_string))?;
    }
    let text = match arguments.json {
        true => identification_json(&fit),
        false => text::describe(&fit, &outputs.paths),
    };
    let printed = writeln!(io::stdout(), "{text}");
    output::warn(&fit.warnings);
    Ok(printed?)
}

fn read(paths: &[PathBuf], urdf: &Urdf) -> Result<Vec<Log>> {
    let read = |path: &PathBuf| {
        let log = match Watched::open(path, false) {
            Some(file) => Log::read(file, path, urdf)?,
            None if path == Path::new("-") => {
                Log::read(io::stdin().lock(), "standard input", urdf)?
            }
            None => Log::open(path, urdf)?,
        };
        output::warn(log.warnings());
        Ok(log)
    };
    paths.iter().map(read).collect()
}

impl IdentifiedOutputs {
    /// Makes the `folder`, and refuses it if the files would replace the robot's own or a log.
    pub fn new(folder: &Path, urdf: &Urdf, logs: impl Iterator<Item = PathBuf>) -> Result<Self> {
        let inputs = Vec::from_iter(urdf.inputs().map(PathBuf::from).chain(logs));
        let paths = [if urdf.is_mjcf() { ".xml" } else { ".urdf" }, ".drives.toml"].map(|ending| {
            let mut name = inputs[0].file_stem().unwrap_or_default().to_owned();
            name.push(ending);
            folder.join(name)
        });
        fs::create_dir_all(folder).with_context(|| format!("cannot make {}", folder.display()))?;
        let outputs = Self { paths, inputs };
        outputs.paths.iter().try_for_each(|path| outputs.create(path).map(drop))?;
        Ok(outputs)
    }

    /// Writes both, from the files that the robot was read from. Gives any warnings.
    pub fn save(
        &self,
        fit: &Identification,
        original: &Path,
        drives: Option<&Path>,
    ) -> Result<Vec<String>> {
        let read = |path: &Path| fs::read(path).with_context(|| path.display().to_string());
        let mut files = fit.files(&read(original)?, drives.map(read).transpose()?.as_deref())?;
        let (mut urdf, mut drives) = (self.create(&self.paths[0])?, self.create(&self.paths[1])?);
        urdf.write_all(files.urdf.as_bytes()).and_then(|()| urdf.flush())?;
        drives.write_all(files.drives.as_bytes())?;
        drives.finish()?;
        urdf.finish()?;
        let warnings = |path: &Path| {
            let parsed = Urdf::parse(&files.urdf, path, &UrdfOptions::new());
            parsed.map_or(usize::MAX, |robot| robot.warnings().len())
        };
        if warnings(&self.paths[0]) > warnings(original) {
            files.warnings.push(format!(
                "{} names meshes or other files that are beside the original; copy them, or move it there",
                self.paths[0].display()
            ));
        }
        Ok(files.warnings)
    }

    fn create(&self, path: &Path) -> Result<Output> {
        Output::create(path, self.inputs.iter().map(PathBuf::as_path))
    }

    fn create_another(&self, path: &Path) -> Result<Output> {
        for own in &self.paths {
            drop(Output::create_beside(Some(&mut self.create(own)?), path, [])?);
        }
        self.create(path)
    }
}
