//! The checks of `cargo xtask test`. To add one, write a module and list it in [`CHECKS`].

pub mod api;
mod api_docs;
pub mod arm;
mod background;
mod bare_metal;
mod benches;
pub mod c_library;
mod derivative_size;
mod features;
mod format;
mod generated_c;
mod hashes;
mod identify;
mod install;
mod lint;
mod no_panic;
mod page;
mod programs;
mod python;
mod recorder;
mod robots;
pub mod scenes;
mod snapshots;
mod starter;
mod tests;
mod tutorial;

pub use tests::SELECTION;

use crate::project::{Project, is_ci};
use crate::tools::Missing;
use anyhow::Result;
use background::Background;
use clap::builder::PossibleValue;
use std::process::ExitCode;
use std::time::{Duration, Instant};

type Check = fn(&Project, &mut Tally) -> Result<()>;

const CHECKS: &[(&str, &str, Check)] = &[
    ("format", "rustfmt would change nothing", format::check),
    ("lint", "clippy has no warnings, tests included", lint::workspace),
    ("tests", "unit and integration tests", tests::compiled),
    ("doc-tests", "the examples in the documentation", tests::documentation),
    ("page", "the report's JavaScript: types, lints, and tests in Chromium", page::check),
    ("bare-metal", "every no_std crate builds for three chips", bare_metal::check),
    ("lint-firmware", "clippy has no warnings in tests/firmware/", lint::firmware),
    ("lint-fuzz", "clippy has no warnings in tests/fuzz/", lint::fuzz),
    ("no-panic", "release firmware reaches no panic and no allocator", no_panic::check),
    ("programs", "each program in tests/firmware/src/bin succeeds in QEMU", programs::check),
    ("derivative-size", "one derivative costs under 2 kB of flash", derivative_size::check),
    ("scenes", "accuracy, cost, and the same bits on host and chip", scenes::check),
    ("hashes", "the same bits in debug and release, and on three chips", hashes::check),
    (
        "aarch64",
        "the same bits on an emulated AArch64 host; only when named",
        hashes::check_aarch64,
    ),
    ("robots", "generated robots match the model as data", robots::check),
    ("generated-c", "generated C has the Rust's bits, and nearly its cost", generated_c::check),
    ("arm", "the cost of a seven-joint arm's dynamics, in both forms", arm::check),
    ("snapshots", "the chip's snapshots continue on the host with its bits", snapshots::check),
    ("recorder", "the chip's recording replays on the host, and shows a glitch", recorder::check),
    ("tutorial", "docs/guide/simulate.md works in an empty folder", tutorial::check),
    ("identify", "docs/guide/identify.md fits a simulated arm's gravity to 2%", identify::check),
    ("starter", "examples/firmware, copied out, runs in QEMU", starter::check),
    ("c-library", "kinelet-c passes its C tests, and its example runs in QEMU", c_library::check),
    ("python", "the wheel passes its tests, ruff, mypy and stubtest", python::check),
    ("lint-benches", "the Rust, Python and C++ in benches/ pass their linters", benches::check),
    ("api", "the public items are those recorded in tests/api/", api::check),
    ("api-docs", "rustdoc has no warnings", api_docs::check),
    ("features", "each crate and feature builds alone, and is lean", features::check),
    ("install", "Kinelet installs and builds from its packages and from git", install::check),
];

/// Checks that cost more than they are likely to find in any one change.
const ON_REQUEST: [&str; 1] = ["aarch64"];

/// How many tests and checks ended in each way.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Tally {
    passed: usize,
    failed: usize,
    skipped: usize,
}

impl Tally {
    /// Counts a part that cannot run, even in CI: one that needs the reference data.
    pub fn skip(&mut self, name: &str, why: &dyn std::fmt::Display) {
        println!("skipped: {name}: {why:#}");
        self.skipped += 1;
    }

    /// Counts one part of a check, so that the check can go on to the next.
    pub fn record(&mut self, name: &str, outcome: Result<()>) {
        match outcome {
            Ok(()) => {
                println!("ok: {name}");
                self.passed += 1;
            }
            Err(error) if error.is::<Missing>() && !is_ci() => self.skip(name, &error),
            Err(error) => {
                println!("FAILED: {name}: {error:#}");
                self.failed += 1;
            }
        }
    }
}

/// Each check's name, and what it shows.
pub fn list() -> impl Iterator<Item = PossibleValue> {
    CHECKS.iter().map(|&(name, about, _)| PossibleValue::new(name).help(about))
}

fn announce(name: &str) {
    let about = CHECKS.iter().find(|check| check.0 == name).map_or("", |check| check.1);
    println!("\n== {name}: {about}");
}

/// Runs the checks named, or all of them, whatever fails on the way.
pub fn run(project: &Project, names: &[&str]) -> ExitCode {
    let mut total = Tally::default();
    let mut summary = String::new();
    let mut add = |name: &str, outcome: Result<()>, mut tally: Tally, time: Duration| {
        // A check that counted its own parts is not counted again.
        let counted = if outcome.is_ok() { tally != Tally::default() } else { tally.failed > 0 };
        if !counted {
            tally.record(name, outcome);
        }
        let verdict = match tally {
            Tally { failed: 1.., .. } => "FAILED",
            Tally { passed: 0, .. } => "skipped",
            Tally { skipped: 1.., .. } => "ok, in part",
            _ => "ok",
        };
        summary += &format!("{name:<14} {:>6.1} s  {verdict}\n", time.as_secs_f64());
        total.passed += tally.passed;
        total.failed += tally.failed;
        total.skipped += tally.skipped;
    };

    let is_wanted =
        |name: &&str| names.contains(name) || names.is_empty() && !ON_REQUEST.contains(name);
    // A check that is alone runs here, as each one in the background does in its own process.
    let queues = if names.len() == 1 { &[][..] } else { &background::QUEUES };
    let mut running = Vec::new();
    for (name, _, check) in CHECKS {
        for (_, queue) in queues.iter().filter(|(start, _)| start == name) {
            let queue = queue.iter().copied().filter(is_wanted).collect();
            running.push(Background::start(project, queue));
        }
        if is_wanted(name) && !queues.iter().any(|(_, queue)| queue.contains(name)) {
            announce(name);
            let (start, mut tally) = (Instant::now(), Tally::default());
            let outcome = check(project, &mut tally);
            add(name, outcome, tally, start.elapsed());
        }
    }
    for background in running {
        while let Some((name, counts, time)) = background.finish_next() {
            let tally = counts.as_ref().copied().unwrap_or_default();
            add(name, counts.map(drop), tally, time);
        }
    }

    let Tally { passed, failed, skipped } = total;
    println!("\n{summary}\n{passed} passed, {failed} failed, {skipped} skipped");
    if failed == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

#[test]
fn every_queue_starts_and_names_only_checks() {
    for (start, queue) in background::QUEUES {
        assert!(queue.iter().chain([&start]).all(|name| CHECKS.iter().any(|it| it.0 == *name)));
    }
}
