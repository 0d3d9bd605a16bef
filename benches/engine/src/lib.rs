//! An engine is a program that the timer starts. It prints one line of JSON, a list of its
//! [`Case`]s. Then, for each index on its standard input, it runs that case once and prints the
//! nanoseconds of processor time that it took. `python/engine.py` is the same for Python.

use cpu_time::ThreadTime;
use serde_json::{Map, Value, json};
use std::time::Duration;

/// One benchmark, in one engine with one choice of settings.
pub struct Case<'a> {
    description: Value,
    run: Box<dyn FnMut() -> Duration + 'a>,
}

impl<'a> Case<'a> {
    /// `run` does `operations` steps or calls, and gives the time of those alone.
    pub fn new(
        benchmark: &str,
        engine: &str,
        operations: u64,
        run: impl FnMut() -> Duration + 'a,
    ) -> Self {
        let description =
            json!({ "benchmark": benchmark, "engine": engine, "operations": operations });
        Self { description, run: Box::new(run) }
    }

    /// Adds figures of accuracy, under the keys of `budgets.json`.
    pub fn accuracy(self, figures: &[(&str, f32)]) -> Self {
        let figures = figures.iter().map(|&(name, figure)| (name.to_owned(), figure.into()));
        self.with("accuracy", Map::from_iter(figures))
    }

    /// Adds anything else that the report should know.
    pub fn with(mut self, key: &str, value: impl Into<Value>) -> Self {
        self.description[key] = value.into();
        self
    }
}

/// The processor time that `work` takes.
pub fn timed(work: impl FnOnce()) -> Duration {
    let start = ThreadTime::now();
    work();
    start.elapsed()
}

/// Offers the cases, and runs those asked for until the input ends.
pub fn serve(mut cases: Vec<Case<'_>>) {
    println!("{}", Value::from_iter(cases.iter().map(|case| case.description.clone())));
    for line in std::io::stdin().lines().map_while(Result::ok) {
        let case = line.trim().parse().ok().and_then(|index: usize| cases.get_mut(index));
        println!("{}", (case.expect("the index of a case").run)().as_nanos());
    }
}
