//! A progress bar, for a person who is waiting.

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};
use std::io::{self, IsTerminal};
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
