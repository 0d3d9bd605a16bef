//! The scenes of `benches/scenes`, against `benches/targets.json` and `benches/recorded.json`.

use super::{Tally, tests};
use crate::project::Project;
use crate::scene::{Figures, Kinelet};
use crate::tools::Missing;
use anyhow::{Context, Result, ensure};
use bench_report::targets::{self, Bounds, Targets};
use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

const SCENES: &str = "benches/scenes";
const RECORDED: &str = "benches/recorded.json";

/// The firmware's figures, which are the same on every run.
const COSTS: [&str; 4] = ["instructions_mean", "instructions_max", "ram_bytes", "flash_bytes"];
/// How far a cost may move from its record, as a fraction.
const DRIFT: f64 = 0.03;

/// A scene that uses every table and key, and so shows that generated code handles them all.
pub const EVERYTHING: &str = "crates/kinelet-model/tests/scenes/everything.toml";

type ByScene = BTreeMap<String, Figures>;

pub fn check(project: &Project, tally: &mut Tally) -> Result<()> {
    let (targets, recorded) = (Targets::read(&project.root)?, recorded(project)?);
    let plain = Kinelet::build(project)?;
    // Asking for an example brings in the tests' dependencies, and so reuses the tests' build.
    let with_std = [&tests::SELECTION[..], &["--bin=kinelet", "--example=resume"]].concat();
    let with_std = Kinelet::build_with(project, "nalgebra-std", &with_std)?;

    let mut scenes = benchmarks(project)?;
    scenes.push(("everything".into(), project.root.join(EVERYTHING)));
    scenes.push(("long-chain".into(), write_long_chain(project)?));
    for (name, path) in scenes {
        let provided = crate::reference::provide(project, &path);
        if let Some(missing) = provided.as_ref().err().and_then(|e| e.downcast_ref::<Missing>()) {
            tally.skip(&name, missing);
            continue;
        }
        let mut record = |what, outcome| tally.record(&format!("{name}: {what}"), outcome);
        let host = match provided.and_then(|()| plain.judge(&path)) {
            Ok(host) => host,
            Err(error) => {
                record("runs", Err(error));
                continue;
            }
        };
        let other = with_std.run(&path);
        record("same hash with nalgebra/std", other.and_then(|other| same_hash(&host, &other)));
        let chip = plain.run_firmware(project, &path);
        if path.starts_with(project.root.join(SCENES)) {
            let target = targets.scenes.iter().find(|target| target.name == name);
            record("accuracy in f32", accuracy(&host, target.map(|target| &target.accuracy)));
            if let Ok(chip) = &chip {
                record("cost as recorded", as_recorded(chip, recorded.get(&name)));
            }
        }
        record("same hash on the chip", chip.and_then(|chip| same_hash(&host, &chip)));
    }
    Ok(())
}

/// A scene with so many joints that its tree is cut: a chain that falls on a floor.
fn write_long_chain(project: &Project) -> Result<PathBuf> {
    let mut text = "duration = 0.05\n[[body]]\nname = 'b0'\nkind = 'fixed'\n".to_owned();
    text += "shape = { kind = 'plane' }\n";
    for link in 1..=40 {
        let (before, x) = (link - 1, 5 * link);
        text += &format!(
            "[[body]]\nname = 'b{link}'\nmass = 0.1\nposition = [{x}e-2, 0, 0.025]\n\
             shape = {{ kind = 'sphere', radius = 0.02 }}\n\
             [[joint]]\nkind = 'hinge'\na = 'b{before}'\nb = 'b{link}'\naxis = [0, 1, 0]\n\
             anchor = [{x}e-2, 0, 0.05]\n"
        );
    }
    let path = project.scratch("long-chain")?.join("long-chain.toml");
    fs::write(&path, text + "force = 1e-3\n")?;
    Ok(path)
}

/// Measures every scene's costs afresh and writes them down.
pub fn record(project: &Project) -> Result<()> {
    let kinelet = Kinelet::build(project)?;
    let mut measured = Vec::new();
    for (name, path) in benchmarks(project)? {
        match kinelet.run_firmware(project, &path) {
            Ok(figures) => measured.push((name, figures)),
            Err(error) if error.is::<Missing>() => eprintln!("{name} keeps its record: {error}"),
            Err(error) => return Err(error.context(name)),
        }
    }
    match super::arm::measure(project, false) {
        Ok(forms) => measured.extend(forms),
        Err(error) if error.is::<Missing>() => eprintln!("arm keeps its record: {error}"),
        Err(error) => return Err(error.context("arm")),
    }
    print!("{}", write_records(project, measured)?);
    Ok(())
}

/// Replaces the records of these scenes and forms of the arm, and gives the file's text.
pub fn write_records(project: &Project, measured: Vec<(String, Figures)>) -> Result<String> {
    let mut records = recorded(project).unwrap_or_default();
    records.extend(measured.into_iter().map(|(name, figures)| (name, only_costs(figures))));
    let text = serde_json::to_string_pretty(&records)? + "\n";
    fs::write(project.root.join(RECORDED), &text)?;
    Ok(text)
}

pub fn benchmarks(project: &Project) -> Result<Vec<(String, PathBuf)>> {
    let path = |name: &str| project.root.join(SCENES).join(format!("{name}.toml"));
    let scenes = project.stems(SCENES)?.into_iter().map(|name| (name.clone(), path(&name)));
    Ok(scenes.filter(|scene| scene.1.is_file()).collect())
}

pub fn recorded(project: &Project) -> Result<ByScene> {
    let bytes = fs::read(project.root.join(RECORDED)).context(RECORDED)?;
    serde_json::from_slice(&bytes).context(RECORDED)
}

fn only_costs(figures: Figures) -> Figures {
    let is_cost = |name: &str| COSTS.contains(&name) || targets::CALLS.contains(&name);
    figures.into_iter().filter(|(name, _)| is_cost(name)).collect()
}

fn same_hash(a: &Figures, b: &Figures) -> Result<()> {
    let (a, b) = (&a["hash"], &b["hash"]);
    ensure!(a.is_string() && a == b, "{b}, where the host has {a}");
    Ok(())
}

fn accuracy(host: &Figures, bounds: Option<&Bounds>) -> Result<()> {
    ensure!(host["precision"] == "f32", "the scene runs in {}", host["precision"]);
    ensure!(host["max_dropped_contacts"] == 0, "the scene has too little room for its contacts");
    within_target(host, bounds)
}

pub fn within_target(figures: &Figures, bounds: Option<&Bounds>) -> Result<()> {
    let bounds = bounds.filter(|bounds| !bounds.is_empty());
    let bounds = bounds.with_context(|| format!("{} gives it none", targets::FILE))?;
    let bounds = bounds.iter().map(|(name, &bound)| (name.clone(), bound.into()));
    compare(figures, &bounds.collect(), "at most", |figure, limit| figure <= limit)
}

pub fn as_recorded(figures: &Figures, recorded: Option<&Figures>) -> Result<()> {
    // A fall counts too, or the record would leave room for a later rise.
    let near = |figure: f64, record: f64| (figure - record).abs() <= DRIFT * record;
    recorded
        .with_context(|| format!("{RECORDED} lacks it"))
        .and_then(|recorded| compare(figures, recorded, "recorded", near))
        .context("if the change is meant, run `cargo xtask test --record scenes`")
}

fn compare(
    figures: &Figures,
    bounds: &Figures,
    relation: &str,
    holds: impl Fn(f64, f64) -> bool,
) -> Result<()> {
    let mut broken = Vec::new();
    for (name, bound) in bounds {
        let figure = figures.get(name).with_context(|| format!("the run gives no {name}"))?;
        let line = format!("{name} is {figure} ({relation} {bound})");
        println!("  {line}");
        if !figure.as_f64().zip(bound.as_f64()).is_some_and(|(a, b)| holds(a, b)) {
            broken.push(line);
        }
    }
    ensure!(broken.is_empty(), "{}", broken.join("; "));
    Ok(())
}

#[test]
fn a_figure_out_of_bounds_or_missing_fails() {
    let figures = |text| serde_json::from_str::<Figures>(text).unwrap();
    let bound = figures(r#"{"ram_bytes": 1000}"#);
    let target = Bounds::from([("ram_bytes".into(), 1000.0)]);
    for (run, in_target, near_record) in [
        (r#"{"ram_bytes": 1000}"#, true, true),
        (r#"{"ram_bytes": 1029}"#, false, true),
        (r#"{"ram_bytes": 1031}"#, false, false),
        (r#"{"ram_bytes": 900}"#, true, false),
        (r#"{"ram_bytes": null}"#, false, false),
        ("{}", false, false),
    ] {
        assert_eq!(within_target(&figures(run), Some(&target)).is_ok(), in_target, "{run}");
        assert_eq!(as_recorded(&figures(run), Some(&bound)).is_ok(), near_record, "{run}");
    }
}
