//! `cargo xtask limits`: what large input costs the `kinelet` command, and what input past a limit
//! costs before it is refused.

mod inputs;

use crate::project::Project;
use crate::scene::Kinelet;
use anyhow::{Result, ensure};
use inputs::{Folder, LARGE, LOG, Maker, TOO_LARGE};
use std::fs::{self, File};
use std::process::{Command, Stdio};
use wait4::Wait4;

/// The most that ten times the input may multiply time or memory by. Ten is linear, a hundred is
/// quadratic, and caches and sorting lie between.
const GROWTH: f64 = 25.0;
/// Below this many seconds, a time is mostly the start of the process.
const RESOLUTION: f64 = 0.02;
/// The most that a refusal may cost.
const REFUSAL: Cost = Cost { seconds: 10.0, mebibytes: 1536.0 };
/// The most that fitting the large log may cost.
const FIT: Cost = Cost { seconds: 60.0, mebibytes: 476.0 };
/// A run is stopped at 60 s of CPU time or 4 GiB.
const CAPPED: &str = "ulimit -t 60; ulimit -v 4194304; exec \"$@\"";

#[derive(Clone, Copy)]
struct Cost {
    /// Of CPU time.
    seconds: f64,
    /// Resident, at the peak.
    mebibytes: f64,
}

/// Prints two tables, of the cases whose names hold `filter`.
pub fn run(project: &Project, filter: &str) -> Result<()> {
    let optimized = ["--quiet", "--package=kinelet-cli", "--profile=test"];
    let (kinelet, mut faults) = (Kinelet::build_with(project, "limits", &optimized)?, Vec::new());
    println!(
        "| input | count | a tenth, s | all, s | a tenth, MiB | all, MiB |\n|---|---|---|---|---|---|"
    );
    for &(name, count, make) in LARGE.iter().filter(|case| case.0.contains(filter)) {
        let (tenth, _) = measure(project, &kinelet, make, count / 10)?;
        let (all, refusal) = measure(project, &kinelet, make, count)?;
        let times = format!("{:.2} | {:.2}", tenth.seconds, all.seconds);
        println!("| {name} | {count} | {times} | {:.0} | {:.0} |", tenth.mebibytes, all.mebibytes);
        let growth =
            (all.seconds / tenth.seconds.max(RESOLUTION)).max(all.mebibytes / tenth.mebibytes);
        if name == LOG && (all.seconds > FIT.seconds || all.mebibytes > FIT.mebibytes) {
            faults.push(format!("{name}: it took over a minute or 500 MB"));
        }
        faults.extend(refusal.map(|why| format!("{name}: {why}")));
        faults
            .extend((growth > GROWTH).then(|| format!("{name}: the cost grew {growth:.0} times")));
    }
    println!("\n| refused | s | MiB |\n|---|---|---|");
    for &(name, count, make, says) in TOO_LARGE.iter().filter(|case| case.0.contains(filter)) {
        let (cost, refusal) = measure(project, &kinelet, make, count)?;
        println!("| {name} | {:.2} | {:.0} |", cost.seconds, cost.mebibytes);
        if !refusal.as_ref().is_some_and(|why| why.contains(says)) {
            faults.push(format!("{name}: expected {says:?}, but got {refusal:?}"));
        }
        if cost.seconds > REFUSAL.seconds || cost.mebibytes > REFUSAL.mebibytes {
            faults.push(format!("{name}: the refusal cost too much"));
        }
    }
    ensure!(faults.is_empty(), "{}", faults.join("\n"));
    Ok(())
}

/// What a run cost, and why it failed if it did.
fn measure(
    project: &Project,
    kinelet: &Kinelet,
    make: Maker,
    count: usize,
) -> Result<(Cost, Option<String>)> {
    let folder = project.scratch("limits")?;
    let arguments = make(&Folder(&folder), count)?;
    let mut command = Command::new("sh");
    command.args(["-c", CAPPED, "sh"]).arg(kinelet.path()).args(arguments.split(' '));
    command.current_dir(&folder).stdout(Stdio::null()).stderr(File::create(folder.join("log"))?);
    let ended = command.spawn()?.wait4()?;
    let cost = Cost {
        seconds: (ended.rusage.utime + ended.rusage.stime).as_secs_f64(),
        mebibytes: ended.rusage.maxrss as f64 / f64::from(1 << 20),
    };
    let log = fs::read_to_string(folder.join("log"))?;
    let error = log.lines().find(|line| line.starts_with("error")).unwrap_or_default();
    let failure = (!ended.status.success()).then(|| format!("{}: {error:.300}", ended.status));
    fs::remove_dir_all(folder)?;
    Ok((cost, failure))
}
