//! Where results go. Nothing in this program uses `println!`, which panics on a closed pipe.

use anyhow::{Context, Result, ensure};
use clap::builder::styling::AnsiColor;
use std::fmt::Display;
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use tempfile::TempPath;

/// Standard output, or a file that appears whole at [`finish`](Self::finish) or not at all.
pub(crate) struct Output {
    writer: BufWriter<Box<dyn Write + Send>>,
    path: PathBuf,
    draft: Option<(TempPath, PathBuf)>,
    outlasts_reader: bool,
}

impl Output {
    /// `-` is standard output. Refuses to replace one of `inputs`.
    pub(crate) fn create<'a>(
        path: &Path,
        inputs: impl IntoIterator<Item = &'a Path>,
    ) -> Result<Self> {
        let (writer, draft): (Box<dyn Write + Send>, _) = if is_standard_output(path) {
            (Box::new(io::stdout()), None)
        } else {
            // Through any link, so that it is the file that is replaced.
            let real = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
            let is_input = |input| fs::canonicalize(input).is_ok_and(|input| input == real);
            let taken = inputs.into_iter().any(is_input);
            ensure!(!taken, "{} is an input; give the output another name", path.display());
            let (file, draft) = open(&real).with_context(|| cannot_write(path))?;
            (Box::new(file), draft.map(|draft| (draft, real)))
        };
        let writer = BufWriter::with_capacity(1 << 16, writer);
        Ok(Self { writer, path: path.into(), draft, outlasts_reader: false })
    }

    /// A second output of one command, which must go elsewhere than the `first`. That one then takes
    /// no notice if its reader goes, so that this one is still finished.
    pub(crate) fn create_beside<'a>(
        first: Option<&mut Self>,
        path: &Path,
        inputs: impl IntoIterator<Item = &'a Path>,
    ) -> Result<Self> {
        if let Some(first) = first {
            let same = std::path::absolute(path).ok() == std::path::absolute(&first.path).ok();
            ensure!(!same, "{} again; give each output its own file", cannot_write(path));
            first.outlasts_reader = true;
        }
        Self::create(path, inputs)
    }

    pub(crate) fn finish(mut self) -> Result<()> {
        self.flush()?;
        drop(self.writer);
        let Some((draft, real)) = self.draft else { return Ok(()) };
        draft.persist(real).map_err(|error| error.error).with_context(|| cannot_write(&self.path))
    }

    fn recover(&mut self, error: io::Error) -> io::Result<()> {
        if self.outlasts_reader && error.kind() == io::ErrorKind::BrokenPipe {
            self.writer = BufWriter::new(Box::new(io::sink()));
            return Ok(());
        }
        Err(io::Error::new(error.kind(), format!("{}: {error}", cannot_write(&self.path))))
    }
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.writer.write(bytes).or_else(|error| self.recover(error).map(|()| bytes.len()))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer.flush().or_else(|error| self.recover(error))
    }
}

/// A draft beside `path`, or `path` itself if it is a pipe or a device, which must not be replaced.
fn open(path: &Path) -> io::Result<(File, Option<TempPath>)> {
    let existing = fs::metadata(path).ok();
    if existing.as_ref().is_some_and(|existing| !existing.is_file()) {
        return Ok((File::options().write(true).open(path)?, None));
    }
    let folder = path.parent().filter(|folder| *folder != "").unwrap_or(Path::new("."));
    let (file, draft) = crate::draft::create(folder)?;
    if let Some(existing) = existing {
        file.set_permissions(existing.permissions())?;
    }
    Ok((file, Some(draft)))
}

fn cannot_write(path: &Path) -> String {
    match is_standard_output(path) {
        true => "cannot write to standard output".to_owned(),
        false => format!("cannot write {}", path.display()),
    }
}

pub(crate) fn is_standard_output(path: &Path) -> bool {
    path == "-"
}

/// Writes lines to standard error, if anyone is there. On a terminal, and unless `NO_COLOR` is set,
/// a label that starts a line is coloured.
pub(crate) fn tell(lines: impl Display) {
    let labels =
        [("error:", AnsiColor::Red), ("warning:", AnsiColor::Yellow), ("  help:", AnsiColor::Cyan)];
    let mut stderr = anstream::stderr().lock();
    for line in lines.to_string().lines() {
        _ = match labels.iter().find(|(label, _)| line.starts_with(label)) {
            Some((label, color)) => {
                let style = color.on_default().bold();
                writeln!(stderr, "{style}{label}{style:#}{}", &line[label.len()..])
            }
            None => writeln!(stderr, "{line}"),
        };
    }
}

pub(crate) fn warn(warnings: &[impl std::fmt::Display]) {
    warnings.iter().for_each(|warning| tell(format_args!("warning: {warning}")));
}

/// Whether the reader of our output has gone, as `head` does. That is no failure.
pub(crate) fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error.chain().any(|cause| {
        let io = match cause.downcast_ref::<csv::Error>().map(csv::Error::kind) {
            Some(csv::ErrorKind::Io(io)) => Some(io),
            _ => cause.downcast_ref::<io::Error>(),
        };
        io.is_some_and(|io| io.kind() == io::ErrorKind::BrokenPipe)
    })
}

/// A CSV heading that a spreadsheet shows as text, where it would have run it as a formula. Many
/// spreadsheets also start a cell at a semicolon or a tab.
pub(crate) fn spreadsheet_safe(name: &str) -> String {
    let guard = |cell: &str| match cell.trim_start_matches([' ', '"']).trim_start() {
        start if start.starts_with(['=', '+', '-', '@']) => format!("'{cell}"),
        _ => cell.to_owned(),
    };
    name.split_inclusive([';', '\t']).map(guard).collect()
}
