//! `cargo xtask bench`: cost and accuracy on the chip and the host, beside the peers and the targets.

mod chip;
mod control;
mod host;
pub mod python;

use crate::process::Run;
use crate::project::{Project, cargo_in};
use crate::scene::{Figures, Kinelet};
use crate::tools::{self, Missing, QEMU};
use crate::{checks, reference, robot};
use anyhow::{Context, Result, ensure};
use bench_report::Results;
use bench_report::markdown::{self, Table};
use bench_report::records::{is_ours, maker, text};
use bench_report::targets::Targets;
use serde_json::json;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, thread};

#[derive(clap::Args)]
pub struct Options {
    /// Only on QEMU's Cortex-M4F
    #[arg(long)]
    chip: bool,
    /// Only on this machine
    #[arg(long)]
    host: bool,
    /// Measure everything, and replace the tables of the README, docs/performance.md and
    /// benches/results.md
    #[arg(long)]
    write: bool,
    /// Also record Kinelet's costs on the chip, as `cargo xtask test --record scenes` does
    #[arg(long, conflicts_with = "host")]
    record: bool,
}

/// The parts that cannot run here.
#[derive(Default)]
struct Skipped(Vec<String>);

impl Skipped {
    /// Notes a missing tool and goes on. Any other error stays one.
    fn unless_missing<T>(&mut self, part: &str, outcome: Result<T>) -> Result<Option<T>> {
        match outcome {
            Err(error) if error.is::<Missing>() => {
                self.0.push(format!("skipped: {part}: {error}"));
                Ok(None)
            }
            outcome => outcome.map(Some),
        }
    }
}

pub fn run(project: &Project, names: &[&str], options: Options) -> Result<()> {
    let (on_chip, on_host) = (options.chip || !options.host, options.host || !options.chip);
    let others = Vec::from_iter(names.iter().copied().filter(|&name| name != control::NAME));
    if names.contains(&control::NAME) {
        control::run(project, options.write)?;
    }
    if others.is_empty() && !names.is_empty() {
        return Ok(());
    }
    let whole = names.is_empty() && on_chip && on_host;
    ensure!(whole || !options.write, "--write takes no filter, since the pages show one whole run");
    let mut targets = Targets::read(&project.root)?.select(&others)?;

    let mut skipped = Skipped::default();
    let mut scenes = Vec::new();
    for target in targets.scenes {
        let provided = reference::provide(project, &scene_file(project, &target.name));
        scenes.extend(skipped.unless_missing(&target.name, provided)?.map(|()| target));
    }
    targets.scenes = scenes;
    if !targets.arm.is_empty() && skipped.unless_missing("arm", robot::references())?.is_none() {
        targets.arm.clear();
    }
    let on_chip =
        on_chip && skipped.unless_missing("the chip", tools::need_emulator(project))?.is_some();
    let peers = if on_host { host::python_peers(project, &targets, &mut skipped)? } else { vec![] };
    let skipped = skipped.0.join("\n");
    ensure!(skipped.is_empty() || !options.write, "--write needs every part, but\n{skipped}");

    let results = measure(project, &targets, on_chip, on_host.then_some(peers))?;
    let Results { chip, host, accuracy } = &results;
    let all = json!({ "chip": chip, "host": host, "accuracy": accuracy });
    fs::write(project.scratch("bench")?.join("results.json"), all.to_string())?;

    let pages = bench_report::pages(&targets, &results, machine(&results)?);
    for table in pages.iter().flat_map(|page| &page.1).filter(|table| !table.rows.is_empty()) {
        println!("### {}\n\n{table}", table.title);
    }
    println!("{skipped}");
    for (name, tables) in pages.iter().filter(|_| options.write) {
        let path = project.root.join(name);
        let page = fs::read_to_string(&path).context(*name)?;
        fs::write(path, markdown::replace(&page, tables).context(*name)?)?;
        eprintln!("wrote {name}");
    }
    if options.record {
        let ours = chip.iter().filter(|record| is_ours(record));
        let named = ours.map(|record| (text(record, "benchmark").to_owned(), record.clone()));
        checks::scenes::write_records(project, named.collect())?;
    }
    Ok(())
}

/// Measures on the chip if asked, and on the host if there is a list of Python's peers, however short.
fn measure(
    project: &Project,
    targets: &Targets,
    on_chip: bool,
    on_host: Option<Vec<Vec<String>>>,
) -> Result<Results> {
    let (kinelet, mut results) = (Kinelet::build(project)?, Results::default());
    let rapier_on_chip = on_chip && !targets.scenes.is_empty();
    // The benchmarks' workspace is built beside the firmware, as each build keeps only one core busy.
    let build = || -> Result<()> {
        if on_host.is_some() || rapier_on_chip {
            host::build_ours(project, &kinelet, targets)?;
        }
        if on_host.is_some() {
            host::build_others(project, targets)?;
        }
        if rapier_on_chip { chip::build_rapier(project) } else { Ok(()) }
    };
    thread::scope(|scope| {
        let building = scope.spawn(build);
        for target in &targets.scenes {
            let figures = kinelet.judge(&scene_file(project, &target.name))?;
            ensure!(figures["precision"] == "f32", "{} does not run in f32", target.name);
            results.accuracy.push(record(&target.name, "Kinelet", figures));
        }
        if on_chip {
            results.chip = chip::measure(project, &kinelet, targets, &results.accuracy)?;
        }
        building.join().expect("no panic")
    })?;
    // Nothing else of ours runs while the host is timed.
    if let Some(peers) = on_host {
        results.host = host::measure(project, targets, &results.accuracy, peers)?;
    }
    if rapier_on_chip {
        results.chip.extend(chip::rapier(project, targets, &results.host)?);
    }
    Ok(results)
}

/// `cargo SUBCOMMAND` in the benchmarks' own workspace. Its lock file follows the libraries'
/// dependencies by itself, and keeps the peers' versions.
pub fn cargo(project: &Project, subcommand: &str) -> Command {
    let mut command = cargo_in(&project.root.join("benches"));
    command.args([subcommand, "--target-dir"]).arg(output(project));
    // These would replace the flags in benches/.cargo/config.toml.
    command.env_remove("RUSTFLAGS").env_remove("CARGO_ENCODED_RUSTFLAGS");
    command
}

/// Writes a robot as Rust in both precisions, and gives the variable that points the arm's cases at it.
pub fn generate_arm(
    project: &Project,
    kinelet: &Kinelet,
    folder: &str,
    urdf: &Path,
    options: &[&str],
) -> Result<(&'static str, PathBuf)> {
    let folder = project.scratch(folder)?;
    for precision in ["f32", "f64"] {
        let (name, options) =
            (format!("panda_{precision}"), [options, &["--precision", precision]]);
        let code = fs::read(robot::generate(project, kinelet, &name, urdf, &options.concat())?)?;
        let path = folder.join(name).with_extension("rs");
        // An untouched file spares a build.
        if fs::read(&path).ok().as_ref() != Some(&code) {
            fs::write(path, code)?;
        }
    }
    Ok(("KINELET_GENERATED", folder))
}

fn output(project: &Project) -> PathBuf {
    project.target.join("bench")
}

fn scene_file(project: &Project, name: &str) -> PathBuf {
    project.root.join(format!("benches/scenes/{name}.toml"))
}

/// The scene as `bench-rapier` reads it.
fn plan_file(project: &Project, name: &str) -> Result<PathBuf> {
    Ok(project.scratch("bench")?.join(name).with_extension("json"))
}

fn record(benchmark: &str, engine: &str, mut figures: Figures) -> Figures {
    figures.extend([("benchmark".into(), benchmark.into()), ("engine".into(), engine.into())]);
    figures
}

fn machine(results: &Results) -> Result<Table> {
    let mut table = Table::new("machine", "The machine", ["part", "version"]);
    let cpus = fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
    let field = |key: &str| {
        let mut pairs = cpus.lines().filter_map(|line| line.split_once(':'));
        pairs.find(|pair| pair.0.trim() == key).map(|pair| pair.1.trim())
    };
    let mut about = Vec::from_iter(field("model name").map(str::to_owned));
    about.extend(field("cpu family").map(|family| format!("family {family}")));
    about.push(format!("{} cores", thread::available_parallelism()?));
    about.push(format!("{} {}", env::consts::ARCH, env::consts::OS));
    table.push(["processor".into(), about.join(", ")]);

    let version = |program: &str| -> Result<String> {
        let answer = Command::new(program).arg("--version").read()?;
        Ok(answer.lines().next().unwrap_or_default().to_owned())
    };
    table.push(["Rust".into(), version("rustc")?]);
    if !results.chip.is_empty() {
        table.push(["QEMU".into(), version(QEMU)?]);
    }
    if results.host.iter().any(|case| case["benchmark"] == "inverse" && !is_ours(case)) {
        table.push(["C++".into(), version(&host::compiler())?]);
    }
    for case in &results.host {
        let peer = maker(case);
        if let Some(version) = case.get("version").and_then(|it| it.as_str())
            && table.rows.iter().all(|row| row[0] != peer)
        {
            table.push([peer.into(), version.into()]);
        }
    }
    Ok(table)
}
