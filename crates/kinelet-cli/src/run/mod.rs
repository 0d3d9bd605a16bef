//! `kinelet run`.

mod embedded;
mod stopwatch;
mod summary;
mod table;

pub use embedded::Report;

use crate::output::{self, Output};
use crate::progress::Progress;
use crate::report::RunReport;
use anyhow::Result;
use kinelet_math::Real;
use kinelet_model::{Precision, Scene, Simulation, Storage};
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
    /// The scene file
    #[arg(value_name = "SCENE.toml")]
    scene: PathBuf,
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
  kinelet run four-bar.toml --precision f64 --json";

pub(crate) fn execute(arguments: &Arguments) -> Result<()> {
    let scene = Scene::load(&arguments.scene)?;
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
