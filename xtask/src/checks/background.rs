//! Checks that run while others do. Most of a firmware build keeps only one core busy.

use super::Tally;
use crate::project::Project;
use anyhow::{Context, Result};
use std::fs::{self, File};
use std::path::Path;
use std::process::Command;
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};
use std::{env, thread};

/// Each list starts beside the check named, and builds where the checks at that time do not, since
/// Cargo locks an output directory. The first needs no build for the host, not even the command's.
pub const QUEUES: [(&str, &[&str]); 2] = [
    ("format", &["no-panic", "programs", "derivative-size", "starter", "bare-metal", "hashes"]),
    ("lint-firmware", &["lint-benches", "api", "api-docs", "features", "install"]),
];

/// Checks that run one after another, each in a process of its own, with their output held back.
pub struct Background {
    logs: Receiver<(&'static str, Result<String>, Duration)>,
}

impl Background {
    pub fn start(project: &Project, names: Vec<&'static str>) -> Self {
        let (sender, logs) = mpsc::channel();
        let target = project.target.clone();
        thread::spawn(move || {
            for name in names {
                let start = Instant::now();
                _ = sender.send((name, run(&target, name), start.elapsed()));
            }
        });
        Self { logs }
    }

    /// Waits for the next check, shows its output, and gives its name, its counts and how long it ran.
    pub fn finish_next(&self) -> Option<(&'static str, Result<Tally>, Duration)> {
        let (name, log, time) = self.logs.recv().ok()?;
        super::announce(name);
        let tally = log.and_then(|log| {
            let (output, tally) = parse(&log).with_context(|| format!("it ended early:\n{log}"))?;
            println!("{output}");
            Ok(tally)
        });
        Some((name, tally, time))
    }
}

fn run(target: &Path, name: &str) -> Result<String> {
    let path = target.join(format!("{name}.log"));
    let log = File::create(&path).with_context(|| path.display().to_string())?;
    // The status says no more than the last line does.
    Command::new(env::current_exe()?)
        .args(["test", name])
        .stdout(log.try_clone()?)
        .stderr(log)
        .status()?;
    Ok(String::from_utf8_lossy(&fs::read(path)?).into_owned())
}

/// The output of `cargo xtask test NAME` less its heading and its table, and the counts.
fn parse(log: &str) -> Option<(&str, Tally)> {
    let (rest, counts) = log.trim().rsplit_once("\n\n")?;
    let (_heading, output) = rest.rsplit_once("\n\n")?.0.split_once('\n')?;
    let [passed, "passed,", failed, "failed,", skipped, "skipped"] =
        Vec::from_iter(counts.split(' '))[..]
    else {
        return None;
    };
    let [passed, failed, skipped] = [passed, failed, skipped].map(|count| count.parse().ok());
    Some((output, Tally { passed: passed?, failed: failed?, skipped: skipped? }))
}

#[test]
fn a_log_gives_its_counts_only_if_it_is_whole() {
    let log = "\n== a: b\nok: c\n\nFAILED: d\n\na 1.0 s FAILED\n\n1 passed, 2 failed, 3 skipped\n";
    let tally = Tally { passed: 1, failed: 2, skipped: 3 };
    assert_eq!(parse(log), Some(("ok: c\n\nFAILED: d", tally)));
    assert_eq!(parse(&log[..log.len() - 9]), None);
}
