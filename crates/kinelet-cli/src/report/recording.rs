//! The report of `kinelet decode`.

use super::Page;
use super::envelope::Envelope;
use super::plot::Plot;
use crate::output::Output;
use crate::recording::{Findings, columns};
use anyhow::Result;
use kinelet_state::{Recording, Time};
use std::path::Path;

pub(crate) fn write_recording(
    out: Output,
    file: &Path,
    recording: &Recording,
    findings: &Findings,
) -> Result<()> {
    let (columns, ticks) = (columns(recording), recording.ticks());
    let plots = columns.iter().map(|column| {
        let name = &column.channel.name;
        let with_unit = name.strip_suffix(')').and_then(|it| it.rsplit_once(" ("));
        let (title, unit) = with_unit.unwrap_or((name, ""));
        let section = if column.channel.is_output { "Outputs" } else { "Inputs" };
        let (mut plot, mut signal) =
            (Plot::new(section, title, unit), Envelope::one_of(columns.len()));
        ticks.iter().for_each(|tick| signal.push(tick.time.seconds(), column.value(tick)));
        plot.series.push((title.to_owned(), signal));
        plot
    });
    let mut plots = Vec::from_iter(plots);
    plots.sort_by(|a, b| a.section.cmp(&b.section));
    let times = ticks.iter().map(|tick| tick.time);
    let page = Page {
        subject: file,
        span: [times.clone().min(), times.max()].map(|end| end.unwrap_or(Time::ZERO).seconds()),
        facts: findings.facts.clone(),
        warnings: findings.warnings.clone(),
        fault: None,
        plots,
        playback: None,
    };
    page.write(out)
}
