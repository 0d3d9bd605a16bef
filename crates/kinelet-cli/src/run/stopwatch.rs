//! Timing steps apart from what is done between them.

use std::time::{Duration, Instant};

pub(super) struct Stopwatch {
    total: Duration,
    laps: u64,
    /// What timing nothing reads, which can be as much as a small scene's step.
    overhead: Duration,
}

impl Stopwatch {
    pub(super) fn new() -> Self {
        let overhead = (0..100).map(|_| Instant::now().elapsed()).min().unwrap_or_default();
        Self { total: Duration::ZERO, laps: 0, overhead }
    }

    pub(super) fn time<R>(&mut self, work: impl FnOnce() -> R) -> R {
        let start = Instant::now();
        let result = work();
        self.total += start.elapsed().saturating_sub(self.overhead);
        self.laps += 1;
        result
    }

    pub(super) fn mean_nanos(&self) -> f64 {
        self.total.as_nanos() as f64 / self.laps.max(1) as f64
    }
}
