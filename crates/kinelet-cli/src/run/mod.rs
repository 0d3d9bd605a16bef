//! `kinelet run`.

mod embedded;
mod stopwatch;
mod summary;
mod table;

pub use embedded::Report;

use crate::output::{self, Output};
use crate::progress::Progress;
use crate::report::RunReport;
use anyhow::{Result, ensure};
use kinelet_math::Real;
use kinelet_model::{Precision, Scene, Simulation, Storage, Urdf};
use kinelet_state::Time;
use std::io::{self, Write};
use std::num::NonZeroU64;
use std::path::PathBuf;
use stopwatch::Stopwatch;
use summary::Summary;
use table::Table;

/// Simulate a scene and print a summary
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Arguments {
    /// The scene file, or an MJCF file to run as it stands
    #[arg(value_name = "SCENE.toml")]
    scene: PathBuf,
    /// Run for this long, whatever the scene says [default for MJCF: 5]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    duration: Option<Time>,
    /// Start an MJCF file from this keyframe
    #[arg(long, value_name = "NAME")]
    keyframe: Option<String>,
    /// Write the motion as CSV; `-` for standard output, with the summary on standard error
    #[arg(long, value_name = "FILE")]
    csv: Option<PathBuf>,
    /// Write a row every N steps, and the last
    #[arg(long, value_name = "N", default_value = "1")]
    every: NonZeroU64,
    /// Write a page with 3D playback and plots, which works offline
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,
    /// Compute in this precision, whichever the scene asks for
    #[arg(long)]
    precision: Option<Width>,
    /// Print the summary as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Width {
    F32,
    F64,
}

const EXAMPLES: &str = "\
Examples:
  kinelet run four-bar.toml
  kinelet run four-bar.toml --report four-bar.html
  kinelet run four-bar.toml --csv motion.csv --every 10
  kinelet run four-bar.toml --precision f64 --json
  kinelet run humanoid.xml --keyframe squat --duration 2";

fn seconds(text: &str) -> Result<Time, &'static str> {
    let seconds = text.parse().ok().filter(|seconds| (0.0..=1e9).contains(seconds));
    seconds.and_then(Time::from_secs_f64).ok_or("it must be a number from 0 to 1e9")
}

pub(crate) fn execute(arguments: &Arguments) -> Result<()> {
    let mut scene = match &arguments.keyframe {
        Some(keyframe) => {
            ensure!(
                Urdf::recognizes(&arguments.scene),
                "--keyframe is for MJCF; a scene's [[robot]] has a `keyframe`"
            );
            Scene::load_model(&arguments.scene, Some(keyframe))?
        }
        None => Scene::load(&arguments.scene)?,
    };
    if let Some(duration) = arguments.duration {
        scene = scene.with_duration(duration);
    }
    match (arguments.precision, scene.precision()) {
        (Some(Width::F32), _) | (None, Precision::F32) => run::<f32>(&scene, arguments),
        _ => run::<f64>(&scene, arguments),
    }
}

fn run<T: Real>(scene: &Scene, arguments: &Arguments) -> Result<()> {
    let storage = Storage::new();
    let mut simulation = Simulation::<T>::new(scene, &storage)?;
    output::warn(&simulation.warnings());
    let (csv, page) = (arguments.csv.as_deref(), arguments.report.as_deref());
    let printing = csv.into_iter().chain(page).any(output::is_standard_output);
    let mut out = csv.map(|path| Output::create(path, scene.inputs())).transpose()?;
    let page = page.map(|path| Output::create_beside(out.as_mut(), path, scene.inputs()));
    let mut page = page.map(|out| RunReport::start(out?, &simulation, &storage)).transpose()?;
    let mut table = out.map(|out| Table::start(out, &simulation)).transpose()?;

    let mut summary = Summary::start(&simulation);
    let mut stopwatch = Stopwatch::new();
    let mut fault = None;
    let progress = Progress::new(scene.steps(), printing);
    for step in 1..=scene.steps() {
        match stopwatch.time(|| simulation.step()) {
            Ok(report) => summary.add_step(&simulation, report),
            Err(error) => {
                fault = Some(simulation.explain(&error));
                break;
            }
        }
        if let Some(table) = table.as_mut().filter(|_| step % arguments.every == 0) {
            table.add_row(&simulation)?;
        }
        page.as_mut().map(|page| page.add_step(&simulation)).transpose()?;
        progress.reach(step);
    }
    drop(progress);
    table.map(|table| table.finish(&simulation)).transpose()?;
    let warnings = summary.warnings(&simulation);
    output::warn(&warnings);

    let nanos = stopwatch.mean_nanos();
    let reported = page.map_or(Ok(()), |page| {
        let text = summary.to_text(&simulation, nanos);
        page.finish(scene, &simulation, &text, warnings, fault.as_ref())
    });
    let text = match arguments.json {
        true => format!("{:#}\n", summary.to_json(&simulation, nanos, fault.as_ref())),
        false => summary.to_text(&simulation, nanos),
    };
    let printed = match printing {
        true => io::stderr().write_all(text.as_bytes()),
        false => io::stdout().write_all(text.as_bytes()),
    };
    // The fault comes first, so that a closed pipe cannot hide it.
    fault.map_or(Ok(()), Err)?;
    reported?;
    Ok(printed?)
}
