//! A progress bar, for a person who is waiting.

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};
use std::fs::File;
use std::io::{self, IsTerminal, Read};
use std::path::Path;
use std::time::{Duration, Instant};

/// Work that ends sooner shows no bar.
const PATIENCE: Duration = Duration::from_millis(500);
const TEMPLATE: &str = "[{wide_bar}] {percent:>3}%  {eta} left";

/// Draws on standard error if that is a terminal, and clears its line when dropped.
pub(crate) struct Progress(Option<(ProgressBar, Instant)>);

impl Progress {
    /// `printing` says that the work writes to standard output, which the bar must not mix with.
    pub(crate) fn new(steps: u64, printing: bool) -> Self {
        let shown = io::stderr().is_terminal() && !(printing && io::stdout().is_terminal());
        Self(shown.then(|| {
            let style = ProgressStyle::with_template(TEMPLATE).expect("a valid template");
            let bar =
                ProgressBar::with_draw_target(Some(steps), ProgressDrawTarget::stderr_with_hz(10));
            let bar = bar.with_style(style.progress_chars("=> "));
            (bar.with_finish(ProgressFinish::AndClear), Instant::now())
        }))
    }

    pub(crate) fn reach(&self, step: u64) {
        // Reading the clock at every step would slow a small scene.
        if let Some((bar, start)) = &self.0
            && step.is_multiple_of(16)
            && start.elapsed() > PATIENCE
        {
            bar.set_position(step);
        }
    }
}

/// A file that shows how much of it has been read.
pub(crate) struct Watched {
    file: File,
    read: u64,
    progress: Progress,
}

impl Watched {
    /// `None` unless it is a plain file that can be opened.
    pub(crate) fn open(path: &Path, printing: bool) -> Option<Self> {
        let length = path.metadata().ok().filter(|it| it.is_file())?.len();
        Some(Self {
            file: File::open(path).ok()?,
            read: 0,
            progress: Progress::new(length, printing),
        })
    }
}

impl Read for Watched {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.file.read(buffer)?;
        self.read += count as u64;
        self.progress.reach(self.read);
        Ok(count)
    }
}
