//! Every engine on this machine, through `benches/timer`.

use super::{Skipped, cargo, generate_arm, output, plan_file, scene_file};
use crate::process::{Run, works};
use crate::project::Project;
use crate::robot;
use crate::scene::{Figures, Kinelet};
use crate::tools::{self, Missing};
use anyhow::Result;
use bench_report::search;
use bench_report::targets::{CALLS, Targets};
use serde_json::json;
use std::collections::BTreeMap;
use std::path::Path;
use std::process::Command;
use std::{env, fs, io};

/// A command line that starts an engine.
type Engine = Vec<String>;

/// Those of MuJoCo and Pinocchio that are installed and have work.
pub fn python_peers(
    project: &Project,
    targets: &Targets,
    skipped: &mut Skipped,
) -> Result<Vec<Engine>> {
    let (python, folder) = (tools::python(), project.root.join("benches/python"));
    let mut arm = !targets.arm.is_empty();
    if arm && !works(&compiler(), &["--version"]) {
        let missing = Missing { tool: compiler(), install: "sudo apt-get install g++".into() };
        arm = skipped.unless_missing::<()>("the peers' arm", Err(missing.into()))?.is_some();
    }
    let mut start = |peer: &str| -> Result<Option<Engine>> {
        let module = peer.to_lowercase();
        if !works(&python, &["-c", &format!("import {module}")]) {
            let install = format!("{python} -m pip install -r benches/python/peers.txt");
            return skipped.unless_missing(peer, Err(Missing { tool: module, install }.into()));
        }
        let script = folder.join(format!("{module}_engine.py"));
        Ok(Some(vec![python.clone(), "-B".into(), word(&script), word(&project.scratch("bench")?)]))
    };
    let robots = robot::references().ok().map(|folder| word(&folder));
    let mut names = Vec::from_iter(targets.scenes.iter().map(|target| target.name.clone()));
    names.extend(arm.then(|| "arm".into()));

    let mut engines = Vec::new();
    if !names.is_empty()
        && let Some(mut mujoco) = start("MuJoCo")?
    {
        mujoco.extend(robots.iter().map(|folder| format!("--robots={folder}")).chain(names));
        engines.push(mujoco);
    }
    if arm && let Some(mut pinocchio) = start("Pinocchio")? {
        pinocchio.extend(robots);
        engines.push(pinocchio);
    }
    Ok(engines)
}

/// The one that `benches/python/engine.py` uses.
pub fn compiler() -> String {
    env::var("CXX").unwrap_or_else(|_| "c++".into())
}

/// Builds Kinelet's engine, and has it write each scene's plan for Rapier.
pub fn build_ours(project: &Project, kinelet: &Kinelet, targets: &Targets) -> Result<()> {
    let mut command = build(project, "bench-kinelet");
    // With the arm even if it is not asked for, so that every filter shares one build.
    if let Ok(urdf) = robot::references().map(|folder| folder.join("panda.urdf")) {
        let lock = ["--lock", "panda_finger_joint1"];
        command
            .arg("--features=arm")
            .envs([generate_arm(project, kinelet, "bench", &urdf, &lock)?]);
    }
    command.run()?;
    for name in targets.scenes.iter().map(|target| &target.name) {
        let mut ours = Command::new(program(project, "bench-kinelet"));
        fs::write(
            plan_file(project, name)?,
            ours.arg("--plan").arg(scene_file(project, name)).read()?,
        )?;
    }
    Ok(())
}

/// Builds the rest of what [`measure`] runs.
pub fn build_others(project: &Project, targets: &Targets) -> Result<()> {
    if !targets.scenes.is_empty() {
        build(project, "bench-rapier").run()?;
    }
    build(project, "bench-timer").run()
}

/// One package at a time, so that none turns on features in another's dependencies.
fn build(project: &Project, package: &str) -> Command {
    let mut command = cargo(project, "build");
    command.args(["--release", "--package", package]);
    command
}

fn program(project: &Project, name: &str) -> String {
    word(&output(project).join("release").join(name))
}

/// `accuracy` has Kinelet's errors in each scene, which the peers' settings are to match.
pub fn measure(
    project: &Project,
    targets: &Targets,
    accuracy: &[Figures],
    peers: Vec<Engine>,
) -> Result<Vec<Figures>> {
    let [mut ours, mut rapier] =
        ["bench-kinelet", "rapier-host"].map(|it| vec![program(project, it)]);
    let (mut benchmarks, mut bounds) = (Vec::new(), BTreeMap::new());
    for (target, errors) in targets.scenes.iter().zip(accuracy) {
        ours.push(word(&scene_file(project, &target.name)));
        rapier.push(word(&plan_file(project, &target.name)?));
        benchmarks.push(target.name.as_str());
        bounds.insert(&target.name, search::bounds(&target.accuracy, errors));
    }
    if !targets.arm.is_empty() {
        ours.push(word(&robot::references()?.join("panda.urdf")));
        benchmarks.extend(CALLS);
    }
    benchmarks.extend(targets.scaling.iter().map(|target| target.name.as_str()));
    benchmarks.extend(targets.rollouts.map(|_| "rollouts"));
    let mut engines = vec![ours];
    engines.extend((!targets.scenes.is_empty()).then_some(rapier).into_iter().chain(peers));

    eprintln!("host: searching the peers' settings, and timing");
    let scratch = project.scratch("bench")?;
    let (request, report) = (scratch.join("request.json"), scratch.join("report.json"));
    let asked = json!({ "engines": engines, "benchmarks": benchmarks, "bounds": bounds });
    fs::write(&request, asked.to_string())?;
    // Standard output is kept for the tables.
    Command::new(program(project, "bench-timer"))
        .args([&request, &report])
        .env("CRITERION_HOME", project.target.join("criterion"))
        .stdout(io::stderr())
        .run()?;
    Ok(serde_json::from_slice(&fs::read(report)?)?)
}

fn word(path: &Path) -> String {
    path.to_string_lossy().into_owned()
}
