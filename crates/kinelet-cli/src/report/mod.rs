//! `--report`: one HTML file that needs nothing else. The page's own source is in `page/`, where
//! `data.js` describes the JSON that is written here.

mod envelope;
mod figure;
mod identification;
mod playback;
mod plot;
mod recording;
mod run;
mod solid;
mod torques;

pub(crate) use identification::write_identification;
pub(crate) use recording::write_recording;
pub(crate) use run::RunReport;
pub(crate) use torques::TorquesReport;

use crate::output::Output;
use anyhow::Result;
use base64::Engine;
use plot::Plot;
use serde_json::{Value, json};
use std::fmt::Display;
use std::io::Write;
use std::path::Path;

const TEMPLATE: &str = include_str!("../../page/page.html");
const STYLE: &str = include_str!("../../page/page.css");
/// Each after those that it imports.
const MODULES: [&str; 11] = [
    include_str!("../../page/data.js"),
    include_str!("../../page/dom.js"),
    include_str!("../../page/numbers.js"),
    include_str!("../../page/timeline.js"),
    include_str!("../../page/plot.js"),
    include_str!("../../page/space.js"),
    include_str!("../../page/solids.js"),
    include_str!("../../page/raster.js"),
    include_str!("../../page/overlay.js"),
    include_str!("../../page/playback.js"),
    include_str!("../../page/main.js"),
];

/// All that a page shows.
struct Page<'a> {
    /// The file that it is about.
    subject: &'a Path,
    /// The first and last time, s.
    span: [f64; 2],
    /// Rows of a label and its text.
    facts: Vec<[String; 2]>,
    warnings: Vec<String>,
    fault: Option<String>,
    plots: Vec<Plot>,
    playback: Option<Value>,
}

impl Page<'_> {
    fn write(self, mut out: Output) -> Result<()> {
        let data = json!({
            "title": self.subject.file_name().unwrap_or_default().to_string_lossy(),
            "version": env!("CARGO_PKG_VERSION"),
            "start": self.span[0],
            "duration": self.span[1] - self.span[0],
            "facts": self.facts,
            "warnings": self.warnings,
            "fault": self.fault,
            "plots": plot::to_json(self.plots, self.span[0]),
            "playback": self.playback,
        });
        // The modules become one, in which each name is already in scope.
        let lines = MODULES.iter().flat_map(|module| module.lines());
        let script = Vec::from_iter(lines.filter(|line| !line.starts_with("import "))).join("\n");
        // Only a `<` can end a script element. Users' text goes in last, so it is never searched.
        let page = TEMPLATE
            .replace("/* style */", STYLE)
            .replace("/* script */", &script)
            .replace("\"data goes here\"", &data.to_string().replace('<', "\\u003c"));
        out.write_all(page.as_bytes())?;
        out.finish()
    }
}

fn strings(items: &[impl Display]) -> Vec<String> {
    items.iter().map(ToString::to_string).collect()
}

/// Little-endian `f32`s in base 64.
fn pack(numbers: impl IntoIterator<Item = f32>) -> String {
    let bytes = Vec::from_iter(numbers.into_iter().flat_map(f32::to_le_bytes));
    base64::engine::general_purpose::STANDARD.encode(bytes)
}
