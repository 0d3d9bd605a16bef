//! Predictive control beside DAQP and TinyMPC, and the derivatives of dynamics, on the Cortex-M4F.

use super::Skipped;
use crate::process::Run;
use crate::project::Project;
use crate::scene::{Figures, Kinelet};
use crate::{c_compiler, emulator, firmware, robot, tools, venv};
use anyhow::{Context, Result, ensure};
use bench_report::markdown::{self, Table, rounded, whole};
use std::fs::{self, File};
use std::process::Command;

/// The benchmark's name, and the page that has its tables.
pub const NAME: &str = "control";
const PAGE: &str = "docs/optimal-control.md";

const PEERS: [&str; 2] = ["DAQP", "TinyMPC"];

/// Prints the tables and, if told to `write`, replaces those of the page.
pub fn run(project: &Project, write: bool) -> Result<()> {
    let mut skipped = Skipped::default();
    let predictive = skipped.unless_missing("MPC", predictive(project))?;
    let derivatives = skipped.unless_missing("derivatives", derivatives(project))?;
    let (tables, skipped) =
        (Vec::from_iter(predictive.into_iter().chain(derivatives)), skipped.0.join("\n"));
    tables.iter().for_each(|table| println!("### {}\n\n{table}", table.title));
    println!("{skipped}");
    if write {
        ensure!(skipped.is_empty(), "--write needs every part");
        let path = project.root.join(PAGE);
        fs::write(&path, markdown::replace(&fs::read_to_string(&path)?, &tables).context(PAGE)?)?;
    }
    Ok(())
}

fn predictive(project: &Project) -> Result<Table> {
    c_compiler::need_chip(project)?;
    tools::need_chip_cpp()?;
    eprintln!("chip: MPC");
    let log = emulator::run(&firmware::build(project, "control-cost", &["log-problems"], &[])?)?;
    let records = parse(log.iter().map(String::as_str))?;
    let (problems, ours): (Vec<_>, _) = records.into_iter().partition(|it| it.contains_key("a"));

    let folder = project.scratch("mpc")?;
    fs::write(folder.join("problems.json"), serde_json::to_string(&problems)?)?;
    let versions = Command::new(
        venv::install(project, "linters", "benches/python/linters.txt")?.join("python"),
    )
    .arg(project.root.join("benches/python/mpc_peers.py"))
    .arg(&folder)
    .stdin(File::open(folder.join("problems.json"))?)
    .read()?;
    let versions: Figures = serde_json::from_str(&versions)?;
    let mut solvers = vec![("Kinelet".to_owned(), ours)];
    for peer in PEERS {
        let records =
            parse(c_compiler::emulate(&folder.join(peer).with_extension("elf"))?.lines())?;
        ensure!(records.len() == problems.len(), "{peer} did not finish");
        solvers.push((format!("{peer} {}", versions[peer].as_str().unwrap_or_default()), records));
    }

    let header = [
        "problem",
        "solver",
        "mean",
        "worst",
        "Kinelet's worst over it",
        "violation",
        "unsolved",
        "ends off by",
    ];
    let mut table = Table::new("mpc", "Predictive control, in instructions", header);
    let number = |value: &serde_json::Value| value.as_f64().unwrap_or(f64::NAN);
    let end = |figures: &Figures| {
        Vec::from_iter(figures["end"].as_array().into_iter().flatten().map(number))
    };
    for (index, ours) in solvers[0].1.iter().enumerate() {
        for (solver, records) in &solvers {
            let it = &records[index];
            let apart =
                end(it).iter().zip(end(ours)).map(|(a, b)| (a - b).abs()).fold(0.0, f64::max);
            let beside_ours = |text: String| if it == ours { String::new() } else { text };
            table.push([
                it.get("problem").and_then(|name| name.as_str()).unwrap_or_default().to_owned(),
                solver.clone(),
                whole(number(&it["mean"])),
                whole(number(&it["worst"])),
                beside_ours(rounded(number(&ours["worst"]) / number(&it["worst"]))),
                rounded(number(&it["violation"])),
                it["unsolved"].to_string(),
                beside_ours(rounded(apart)),
            ]);
        }
    }
    Ok(table)
}

/// The lines that are JSON.
fn parse<'a>(log: impl Iterator<Item = &'a str>) -> Result<Vec<Figures>> {
    Ok(log
        .filter(|line| line.starts_with('{'))
        .map(serde_json::from_str)
        .collect::<Result<_, _>>()?)
}

fn derivatives(project: &Project) -> Result<Table> {
    let urdf = robot::references()?.join("panda.urdf");
    tools::need_emulator(project)?;
    eprintln!("chip: derivatives");
    let options = [robot::PANDA_LOCK, robot::WHOLE].concat();
    let source =
        robot::generate(project, &Kinelet::build(project)?, "panda-derivatives", &urdf, &options)?;
    let image =
        firmware::build(project, "derivative-cost", &["robot"], &[("KINELET_ROBOT", &source)])?;
    let counts: [[f64; 4]; 2] =
        serde_json::from_str(emulator::run(&image)?.last().context("an empty log")?)?;

    let header = [
        "Panda",
        "forward dynamics",
        "derivatives of inverse",
        "of forward",
        "centroidal matrix",
        "of forward, over forward",
    ];
    let mut table = Table::new("derivatives", "Derivatives, in instructions", header);
    for (form, counts) in ["as data", "generated"].into_iter().zip(counts) {
        let cells = [form.to_owned()].into_iter().chain(counts.map(whole));
        table.push(cells.chain([rounded(counts[2] / counts[0])]));
    }
    Ok(table)
}
