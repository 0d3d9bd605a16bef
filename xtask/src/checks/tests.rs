use super::Tally;
use crate::process::Run;
use crate::project::Project;
use anyhow::Result;
use std::env;
use std::process::Command;

/// What the tests are built with. `nalgebra/std` is on, as it is in most programs on a host. This
/// package is left out because its dependencies change how `serde_json` reads numbers, and the
/// bindings because their tests are in C and Python. `kinelet-prebuilt` has none, and is slow to build.
pub const SELECTION: [&str; 10] = [
    "--quiet",
    "--profile=test",
    "--workspace",
    "--exclude=xtask",
    "--exclude=bench-report",
    "--exclude=kinelet-c",
    "--exclude=kinelet-python",
    "--exclude=kinelet-prebuilt",
    "--all-features",
    "--features=nalgebra/std",
];

pub fn compiled(project: &Project, tally: &mut Tally) -> Result<()> {
    let mut command = project.cargo("test");
    command.args(SELECTION).args(["--no-fail-fast", "--lib", "--bins", "--tests"]);
    // Tests that need reference data are ignored, and nothing else is.
    if let Some(reference) = env::var_os("KINELET_REFERENCE").filter(|path| !path.is_empty()) {
        command.env("KINELET_REFERENCE", std::path::absolute(reference)?);
        command.args(["--", "--include-ignored"]);
    }
    let crates = count(&mut command, tally);
    let own = ["--quiet", "--package=xtask", "--package=bench-report", "--profile=xtask"];
    crates.and(count(project.cargo("test").args(own), tally))
}

pub fn documentation(project: &Project, tally: &mut Tally) -> Result<()> {
    count(project.cargo("test").args(SELECTION).args(["--no-fail-fast", "--doc"]), tally)
}

fn count(command: &mut Command, tally: &mut Tally) -> Result<()> {
    command.watch(|line| add_result(line, tally))
}

fn add_result(line: &str, tally: &mut Tally) {
    let Some(result) = line.strip_prefix("test result: ") else { return };
    let words: Vec<_> = result.split([' ', ';']).collect();
    for pair in words.windows(2) {
        match (pair[0].parse::<usize>(), pair[1]) {
            (Ok(count), "passed") => tally.passed += count,
            (Ok(count), "failed") => tally.failed += count,
            (Ok(count), "ignored") => tally.skipped += count,
            _ => {}
        }
    }
}

#[test]
fn ignored_tests_count_as_skipped() {
    let mut tally = Tally::default();
    add_result("test result: FAILED. 12 passed; 1 failed; 3 ignored; 0 measured", &mut tally);
    add_result("a test printed 5 passed", &mut tally);
    assert_eq!(tally, Tally { passed: 12, failed: 1, skipped: 3 });
}
