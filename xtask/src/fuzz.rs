//! `cargo xtask fuzz`: the targets in `tests/fuzz/`, one at a time, under `cargo fuzz`.

use crate::process::Run;
use crate::project::{Project, cargo_in};
use crate::tools;
use anyhow::{Context, Result, ensure};
use std::fs::{self, File};
use std::path::Path;
use std::process::Command;

/// Seconds and megabytes past which one input is a fault.
const CAPS: [&str; 2] = ["-timeout=30", "-rss_limit_mb=2048"];

/// Fuzzes `target`, or every one, for `minutes` each. The corpus is kept for the next run.
pub fn run(project: &Project, target: Option<&str>, minutes: f64) -> Result<()> {
    let mut targets = project.stems("tests/fuzz/fuzz_targets")?;
    let known = targets.join(", ");
    targets.retain(|name| target.is_none_or(|target| target == name));
    ensure!(!targets.is_empty(), "there is no such target; use one of {known}");
    ensure!(minutes > 0.0 && minutes.is_finite(), "--minutes must be positive");
    tools::need_cargo_subcommand("fuzz", "cargo install --locked cargo-fuzz")?;
    let mut faults = 0;
    for target in &targets {
        cargo_fuzz(project, "build", target)?.run()?;
        faults += fuzz(project, target, minutes)?;
    }
    ensure!(
        faults == 0,
        "{faults} inputs found a fault; tests/fuzz/README.md says how to replay one"
    );
    Ok(())
}

/// Prints what the run reached, and gives the number of inputs that found a fault.
fn fuzz(project: &Project, target: &str, minutes: f64) -> Result<usize> {
    let folder = project.scratch(&format!("fuzz/{target}"))?;
    let [corpus, faults, temporary, log] =
        ["corpus", "faults", "temporary", "log"].map(|name| folder.join(name));
    // Inputs that found a fault before are tried again, and are listed again if they still do.
    for old in fs::read_dir(&faults).into_iter().flatten().flatten() {
        fs::rename(old.path(), corpus.join(old.file_name()))?;
    }
    [&corpus, &faults, &temporary].into_iter().try_for_each(fs::create_dir_all)?;

    println!("{target}: fuzzing for {minutes} min; the log is {}", log.display());
    let mut command = cargo_fuzz(project, "run", target)?;
    command.arg(&corpus).arg("--").args(CAPS);
    // In a process of its own, so that one fault does not hide the next.
    command.args(["-fork=1", "-ignore_crashes=1", "-ignore_timeouts=1", "-ignore_ooms=1"]);
    command.arg(format!("-dict=dictionaries/{target}.dict")).arg("-report_slow_units=30");
    command.arg(format!("-max_total_time={}", (60.0 * minutes).ceil()));
    command.arg(format!("-artifact_prefix={}/", faults.display()));
    command.env("KINELET_FUZZ_CORPUS", &corpus).env("TMPDIR", &temporary);
    let status = command.stderr(File::create(&log)?).status()?;
    fs::remove_dir_all(temporary)?;

    println!("{target}: {}", progress(&log)?);
    let found = Vec::from_iter(fs::read_dir(faults)?.flatten());
    found.iter().take(10).for_each(|input| println!("  {}", input.path().display()));
    ensure!(status.success() || !found.is_empty(), "the fuzzer failed; see {}", log.display());
    Ok(found.len())
}

/// From libFuzzer's last line of the form `#1200: cov: 310 ft: 900 corp: 80 ...`.
fn progress(log: &Path) -> Result<String> {
    let bytes = fs::read(log)?;
    let read = |line: &str| match Vec::from_iter(line.strip_prefix('#')?.split([' ', ':']))[..] {
        [runs, "", "cov", "", edges, ..] => Some(format!("{runs} inputs, {edges} edges covered")),
        _ => None,
    };
    let last = String::from_utf8_lossy(&bytes).lines().rev().find_map(read);
    last.with_context(|| format!("the fuzzer did not start; see {}", log.display()))
}

/// Cargo in `tests/fuzz/`, with the versions that the workspace has locked.
pub fn cargo(project: &Project) -> Result<Command> {
    fs::copy(project.root.join("Cargo.lock"), project.root.join("tests/fuzz/Cargo.lock"))?;
    Ok(cargo_in(&project.root.join("tests/fuzz")))
}

fn cargo_fuzz(project: &Project, subcommand: &str, target: &str) -> Result<Command> {
    let mut command = cargo(project)?;
    // Stable Rust has no sanitizers, and the readers have no `unsafe` for one to check.
    command.args(["fuzz", subcommand, "--dev", "--sanitizer=none"]);
    // Tracing each comparison is slow, and the dictionaries hold the words that it would find.
    command.args(["--no-trace-compares", "--target-dir"]);
    command.arg(project.target.join("fuzz")).arg(target).env("RUSTC_BOOTSTRAP", "1");
    Ok(command)
}
