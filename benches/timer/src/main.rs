//! Starts engines (see `bench-engine`), and times their cases with criterion.
//!
//! Usage: `bench-timer REQUEST.json REPORT.json`, as `cargo xtask bench` calls it. The request has
//! `engines`, a list of command lines, and `benchmarks`, the names to run. The report lists those
//! cases as their engines describe them, with `ns`: the time of an operation in the fastest run.

use criterion::{Criterion, SamplingMode};
use serde_json::Value;
use std::error::Error;
use std::io::{BufRead, BufReader, Lines, Write};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::Duration;
use std::{env, fs};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// Runs of every case in turn, after criterion's, so that a busy spell spoils no ratio.
const ROUNDS: usize = 3;

struct Engine {
    name: String,
    process: Child,
    answers: Lines<BufReader<ChildStdout>>,
}

impl Engine {
    fn start(words: &[String]) -> Result<Self> {
        let (program, arguments) = words.split_first().ok_or("an empty command line")?;
        let mut command = Command::new(program);
        command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut process = command.spawn().map_err(|error| format!("{program}: {error}"))?;
        let answers = BufReader::new(process.stdout.take().expect("piped")).lines();
        Ok(Self { name: words.join(" "), process, answers })
    }

    fn answer(&mut self) -> Result<String> {
        Ok(self.answers.next().ok_or_else(|| format!("`{}` stopped", self.name))??)
    }

    fn run(&mut self, case: usize) -> Result<Duration> {
        writeln!(self.process.stdin.as_ref().expect("piped"), "{case}")?;
        Ok(Duration::from_nanos(self.answer()?.trim().parse()?))
    }
}

struct Case {
    engine: usize,
    index: usize,
    description: Value,
    fastest: Duration,
}

impl Case {
    fn run(&mut self, engines: &mut [Engine]) -> Result<Duration> {
        let time = engines[self.engine].run(self.index)?;
        self.fastest = self.fastest.min(time);
        Ok(time)
    }

    fn text(&self, key: &str) -> String {
        self.description[key].as_str().unwrap_or_default().to_owned()
    }

    fn operations(&self) -> u64 {
        self.description["operations"].as_u64().unwrap_or(1)
    }

    fn is_sound(&self) -> bool {
        self.description["diverged"] != true
    }
}

fn main() -> Result<()> {
    let [_, request, report] = &Vec::from_iter(env::args_os())[..] else {
        return Err("run this as `cargo xtask bench`".into());
    };
    let request: Value = serde_json::from_slice(&fs::read(request)?)?;
    let commands: Vec<Vec<String>> = serde_json::from_value(request["engines"].clone())?;
    let benchmarks: Vec<String> = serde_json::from_value(request["benchmarks"].clone())?;
    let engines = commands.iter().map(|words| Engine::start(words));
    let mut engines = engines.collect::<Result<Vec<_>>>()?;

    let mut cases = Vec::new();
    for (engine, running) in engines.iter_mut().enumerate() {
        let offered: Vec<Value> = serde_json::from_str(&running.answer()?)?;
        let case =
            |(index, description)| Case { engine, index, description, fastest: Duration::MAX };
        cases.extend(offered.into_iter().enumerate().map(case));
    }
    let place = |case: &Case| benchmarks.iter().position(|name| *name == case.text("benchmark"));
    cases.retain(|case| place(case).is_some());
    cases.sort_by_key(place);

    let mut criterion = Criterion::default()
        .sample_size(10)
        .nresamples(1001)
        .warm_up_time(Duration::from_millis(10))
        .measurement_time(Duration::from_millis(300));
    for case in cases.iter_mut().filter(|case| case.is_sound()) {
        let mut group = criterion.benchmark_group(case.text("benchmark"));
        group.sampling_mode(SamplingMode::Flat);
        group.throughput(criterion::Throughput::Elements(case.operations()));
        group.bench_function(case.text("engine"), |bencher| {
            let mut run = || case.run(&mut engines).expect("the engine's time");
            bencher.iter_custom(|runs| (0..runs).map(|_| run()).sum());
        });
    }
    for _ in 0..ROUNDS {
        for case in cases.iter_mut().filter(|case| case.is_sound()) {
            case.run(&mut engines)?;
        }
    }
    for case in cases.iter_mut().filter(|case| case.is_sound()) {
        let nanos = case.fastest.as_nanos() as f64 / case.operations() as f64;
        case.description["ns"] = nanos.into();
    }
    for mut engine in engines {
        // Waiting closes its input, which ends it.
        engine.process.wait()?;
    }
    let cases = Value::from_iter(cases.into_iter().map(|case| case.description));
    Ok(fs::write(report, cases.to_string())?)
}
