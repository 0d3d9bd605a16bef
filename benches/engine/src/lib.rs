//! An engine is a program that the timer starts. It prints one line of JSON, a list of its
//! [`Case`]s. Then, for each index on its standard input, it runs that case once and prints the
//! nanoseconds that it took. For `judge INDEX`, it runs one of a peer's settings and prints a line of
//! JSON: its errors, or null if it diverges. `python/engine.py` is the same for Python.

use cpu_time::ThreadTime;
use serde_json::{Map, Value, json};
use std::time::Duration;

/// Figures of accuracy, under the keys of `targets.json`.
pub type Errors = Vec<(&'static str, f32)>;

/// One benchmark, in one engine with one choice of settings.
pub struct Case<'a> {
    description: Value,
    run: Box<dyn FnMut() -> Duration + 'a>,
    judge: Option<Box<dyn Fn() -> Option<Errors> + 'a>>,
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
        Self { description, run: Box::new(run), judge: None }
    }

    /// Makes this one of a peer's settings, among which the timer searches. `work` is roughly how
    /// many times a step finds the forces, and `judge` gives `None` if the run diverges.
    pub fn setting(mut self, work: usize, judge: impl Fn() -> Option<Errors> + 'a) -> Self {
        self.judge = Some(Box::new(judge));
        self.with("work", work)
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
        let index = line.trim_start_matches("judge ").parse::<usize>().ok();
        let case = index.and_then(|index| cases.get_mut(index)).expect("the index of a case");
        if line.starts_with("judge ") {
            let errors = case.judge.as_ref().expect("a peer's setting")();
            let entry = |(name, error): (&str, f32)| (name.to_owned(), error.into());
            println!("{}", json!(errors.map(|it| Map::from_iter(it.into_iter().map(entry)))));
        } else {
            println!("{}", (case.run)().as_nanos());
        }
    }
}
