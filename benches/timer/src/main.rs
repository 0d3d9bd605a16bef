//! Starts engines (see `bench-engine`), searches the peers' settings, and times the cases.
//!
//! Usage: `bench-timer REQUEST.json REPORT.json`, as `cargo xtask bench` calls it. The request has
//! `engines`, a list of command lines; `benchmarks`, the names to run; and for each scene the `bounds` on
//! a peer's errors. The report lists the cases as their engines describe them, with what the search
//! found, and with `ns`: the time of an operation in the fastest run.

use anyhow::{Context, Result, bail};
use bench_report::Figures;
use bench_report::records::{flag, number, text};
use bench_report::search::search;
use bench_report::targets::Bounds;
use criterion::{Criterion, SamplingMode};
use serde_json::{Value, from_str, from_value};
use std::io::{BufRead, BufReader, Lines, Write};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::Duration;
use std::{env, fs};

/// Runs of every case in turn, so that a busy spell spoils no ratio.
const ROUNDS: usize = 3;
/// Criterion also samples the cases that are shorter than this. A longer run averages its own noise.
const SHORT: Duration = Duration::from_millis(50);

struct Engine {
    name: String,
    process: Child,
    answers: Lines<BufReader<ChildStdout>>,
}

impl Engine {
    fn start(words: &[String]) -> Result<Self> {
        let (program, arguments) = words.split_first().context("an empty command line")?;
        let mut command = Command::new(program);
        command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut process = command.spawn().with_context(|| program.clone())?;
        let answers = BufReader::new(process.stdout.take().expect("piped")).lines();
        Ok(Self { name: words.join(" "), process, answers })
    }

    fn answer(&mut self) -> Result<String> {
        Ok(self.answers.next().with_context(|| format!("`{}` stopped", self.name))??)
    }

    fn ask(&mut self, request: &str) -> Result<String> {
        writeln!(self.process.stdin.as_ref().expect("piped"), "{request}")?;
        self.answer()
    }

    /// Its cases of the `benchmarks` with their indices, less the settings that need no trial.
    fn cases(&mut self, benchmarks: &[String], bounds: &Value) -> Result<Vec<(usize, Figures)>> {
        let (offered, mut cases) = (from_str::<Vec<Figures>>(&self.answer()?)?, Vec::new());
        for name in benchmarks {
            let own = offered.iter().cloned().enumerate();
            let own = Vec::from_iter(own.filter(|(_, case)| text(case, "benchmark") == name));
            if own.iter().any(|(_, case)| case.contains_key("work")) {
                let bounds: Bounds = from_value(bounds[name].clone())?;
                let judge = |index| Ok(from_str(&self.ask(&format!("judge {index}"))?)?);
                cases.extend(search(&own, &bounds, judge)?);
            } else {
                cases.extend(own);
            }
        }
        Ok(cases)
    }
}

struct Case {
    engine: usize,
    index: usize,
    description: Figures,
    fastest: Duration,
}

impl Case {
    fn run(&mut self, engines: &mut [Engine]) -> Result<Duration> {
        let time = engines[self.engine].ask(&self.index.to_string())?;
        let time = Duration::from_nanos(time.trim().parse()?);
        self.fastest = self.fastest.min(time);
        Ok(time)
    }

    fn operations(&self) -> f64 {
        number(&self.description, "operations").unwrap_or(1.0)
    }

    fn is_timed(&self) -> bool {
        !self.description.contains_key("work") || flag(&self.description, "worth_timing")
    }
}

fn main() -> Result<()> {
    let [_, request, report] = &Vec::from_iter(env::args_os())[..] else {
        bail!("run this as `cargo xtask bench`");
    };
    let request: Value = serde_json::from_slice(&fs::read(request)?)?;
    let commands: Vec<Vec<String>> = from_value(request["engines"].clone())?;
    let benchmarks: Vec<String> = from_value(request["benchmarks"].clone())?;
    let engines = commands.iter().map(|words| Engine::start(words));
    let mut engines = engines.collect::<Result<Vec<_>>>()?;

    // Nothing is timed yet, so the engines search at once.
    let found = std::thread::scope(|scope| {
        let start = |engine| scope.spawn(|| Engine::cases(engine, &benchmarks, &request["bounds"]));
        let searches = Vec::from_iter(engines.iter_mut().map(start));
        searches.into_iter().map(|it| it.join().expect("no panic")).collect::<Result<Vec<_>>>()
    });
    let mut cases = Vec::new();
    for (engine, found) in found?.into_iter().enumerate() {
        let case =
            |(index, description)| Case { engine, index, description, fastest: Duration::MAX };
        cases.extend(found.into_iter().map(case));
    }
    let benchmark = |case: &Case| text(&case.description, "benchmark").to_owned();
    cases.sort_by_key(|case| benchmarks.iter().position(|name| *name == benchmark(case)));

    for _ in 0..ROUNDS {
        for case in cases.iter_mut().filter(|case| case.is_timed()) {
            case.run(&mut engines)?;
        }
    }
    let mut criterion = Criterion::default()
        .sample_size(10)
        .nresamples(1001)
        .warm_up_time(Duration::from_millis(1))
        .measurement_time(Duration::from_millis(100));
    for case in cases.iter_mut().filter(|case| case.fastest < SHORT) {
        let mut group = criterion.benchmark_group(benchmark(case));
        group.sampling_mode(SamplingMode::Flat);
        group.throughput(criterion::Throughput::Elements(case.operations() as u64));
        group.bench_function(text(&case.description, "engine").to_owned(), |bencher| {
            let mut run = || case.run(&mut engines).expect("the engine's time");
            bencher.iter_custom(|runs| (0..runs).map(|_| run()).sum());
        });
    }
    for case in cases.iter_mut().filter(|case| case.is_timed()) {
        let nanos = case.fastest.as_nanos() as f64 / case.operations();
        case.description.insert("ns".into(), nanos.into());
    }
    for mut engine in engines {
        // Waiting closes its input, which ends it.
        engine.process.wait()?;
    }
    let cases = Value::from_iter(cases.into_iter().map(|case| case.description));
    Ok(fs::write(report, cases.to_string())?)
}
