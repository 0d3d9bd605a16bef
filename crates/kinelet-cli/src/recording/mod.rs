//! `kinelet decode`, and what it shares with `kinelet inspect` on a recording.

mod findings;

pub(crate) use findings::{Column, Findings, columns};

use crate::output::{self, Output, spreadsheet_safe};
use crate::report;
use anyhow::{Context, Result, ensure};
use kinelet_state::Recording;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

/// A recording is read whole, and takes about five times its size.
const MOST_BYTES: u64 = 256 << 20;

/// Turn a flight recorder's bytes into CSV and a report
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Arguments {
    /// The bytes as they left the chip, whole or not; `-` for standard input
    #[arg(value_name = "RECORDING")]
    file: PathBuf,
    /// Write the CSV to this file, not to standard output
    #[arg(long, short, value_name = "FILE.csv", default_value = "-", hide_default_value = true)]
    out: PathBuf,
    /// Write a page that plots every channel, and works offline
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,
    /// Which recording, counted from 1, if the file has several [default: the last]
    #[arg(long)]
    number: Option<usize>,
}

const EXAMPLES: &str = "\
Examples:
  kinelet decode fault.bin > fault.csv
  kinelet decode fault.bin --out fault.csv --report fault.html";

pub(crate) fn execute(arguments: &Arguments) -> Result<()> {
    let path = &*arguments.file;
    let all = Recording::all_in(&read_bytes(path)?).with_context(|| path.display().to_string())?;
    let (count, number) = (all.len(), arguments.number.unwrap_or(all.len()));
    let recording = number.checked_sub(1).and_then(|index| all.get(index));
    let recording = recording
        .with_context(|| format!("{}: give a `--number` from 1 to {count}", path.display()))?;
    let mut findings = Findings::of(recording);
    if count > 1 && arguments.number.is_none() {
        let warning = format!("this is the last of {count} recordings; choose with `--number`");
        findings.warnings.push(warning);
    }

    let mut out = Output::create(&arguments.out, [path])?;
    let page = arguments.report.as_ref();
    let page = page.map(|page| Output::create_beside(Some(&mut out), page, [path])).transpose()?;
    let (mut table, columns) = (csv::Writer::from_writer(out), columns(recording));
    let names = columns.iter().map(|column| spreadsheet_safe(&column.channel.name));
    table.write_record(["t".to_owned(), "tick".to_owned()].into_iter().chain(names))?;
    for tick in recording.ticks() {
        let cells = columns.iter().map(|column| column.text(tick));
        table.write_record(
            [tick.time.to_string(), tick.number.to_string()].into_iter().chain(cells),
        )?;
    }
    table.into_inner().map_err(|error| error.into_error())?.finish()?;
    if let Some(page) = page {
        report::write_recording(page, path, recording, &findings)?;
    }
    output::warn(&findings.warnings);
    Ok(())
}

pub(crate) fn read_bytes(path: &Path) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut read = |from: &mut dyn Read| from.take(MOST_BYTES + 1).read_to_end(&mut bytes);
    match path == "-" {
        true => read(&mut io::stdin()),
        false => File::open(path).and_then(|mut file| read(&mut file)),
    }
    .with_context(|| format!("{}: cannot read it", path.display()))?;
    ensure!(
        bytes.len() as u64 <= MOST_BYTES,
        "{}: it is over 256 MB; split it anywhere, which loses one frame",
        path.display()
    );
    Ok(bytes)
}
