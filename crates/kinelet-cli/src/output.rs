//! Where results go. Nothing in this program uses `println!`, which panics on a closed pipe.

use anyhow::{Context, Result, ensure};
use std::borrow::Cow;
use std::fmt::Display;
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use tempfile::TempPath;

/// Standard output, or a file that appears whole at [`finish`](Self::finish) or not at all.
pub(crate) struct Output {
    writer: BufWriter<Box<dyn Write>>,
    path: PathBuf,
    draft: Option<(TempPath, PathBuf)>,
}

impl Output {
    /// `-` is standard output. Refuses to replace one of `inputs`.
    pub(crate) fn create<'a>(
        path: &Path,
        inputs: impl IntoIterator<Item = &'a Path>,
    ) -> Result<Self> {
        let (writer, draft): (Box<dyn Write>, _) = if is_standard_output(path) {
            (Box::new(io::stdout().lock()), None)
        } else {
            // Through any link, so that it is the file that is replaced.
            let real = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
            let is_input = |input| fs::canonicalize(input).is_ok_and(|input| input == real);
            let taken = inputs.into_iter().any(is_input);
            ensure!(!taken, "{} is an input; give the output another name", path.display());
            let (file, draft) = open(&real).with_context(|| cannot_write(path))?;
            (Box::new(file), draft.map(|draft| (draft, real)))
        };
        Ok(Self { writer: BufWriter::with_capacity(1 << 16, writer), path: path.into(), draft })
    }

    pub(crate) fn finish(mut self) -> Result<()> {
        self.flush()?;
        drop(self.writer);
        let Some((draft, real)) = self.draft else { return Ok(()) };
        draft.persist(real).map_err(|error| error.error).with_context(|| cannot_write(&self.path))
    }

    fn explain(&self, error: io::Error) -> io::Error {
        io::Error::new(error.kind(), format!("{}: {error}", cannot_write(&self.path)))
    }
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.writer.write(bytes).map_err(|error| self.explain(error))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer.flush().map_err(|error| self.explain(error))
    }
}

/// A draft beside `path`, or `path` itself if it is a pipe or a device, which must not be replaced.
fn open(path: &Path) -> io::Result<(File, Option<TempPath>)> {
    let existing = fs::metadata(path).ok();
    if existing.as_ref().is_some_and(|existing| !existing.is_file()) {
        return Ok((File::options().write(true).open(path)?, None));
    }
    let folder = path.parent().filter(|folder| *folder != "").unwrap_or(Path::new("."));
    // Opened by us, since a temporary file would be readable by its owner alone.
    let draft =
        tempfile::Builder::new().prefix(".kinelet-").make_in(folder, |at| File::create_new(at))?;
    if let Some(existing) = existing {
        draft.as_file().set_permissions(existing.permissions())?;
    }
    let (file, draft) = draft.into_parts();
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

/// Writes a line to standard error, if anyone is there.
pub(crate) fn tell(line: impl Display) {
    _ = writeln!(io::stderr(), "{line}");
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

/// A CSV heading that a spreadsheet shows as text, where it would have run it as a formula.
pub(crate) fn spreadsheet_safe(name: &str) -> Cow<'_, str> {
    match name.trim_start().starts_with(['=', '+', '-', '@']) {
        true => format!("'{name}").into(),
        false => name.into(),
    }
}
