//! Every engine on this machine, through `benches/timer`.

use super::{Skipped, cargo, generate_arm, output, scene_file};
use crate::process::{Run, works};
use crate::project::Project;
use crate::robot;
use crate::scene::{Figures, Kinelet};
use crate::tools::{self, Missing};
use anyhow::Result;
use bench_report::goals::{CALLS, Goals};
use serde_json::json;
use std::path::Path;
use std::process::Command;
use std::{env, fs, io};

/// A command line that starts an engine.
type Engine = Vec<String>;

/// Those of MuJoCo and Pinocchio that are installed and have work.
pub fn python_peers(
    project: &Project,
    goals: &Goals,
    skipped: &mut Skipped,
) -> Result<Vec<Engine>> {
    let (python, folder) = (tools::python(), project.root.join("benches/python"));
    let mut arm = !goals.arm.is_empty();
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
    let mut names = Vec::from_iter(goals.scenes.iter().map(|goal| goal.name.clone()));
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

pub fn measure(
    project: &Project,
    kinelet: &Kinelet,
    goals: &Goals,
    peers: Vec<Engine>,
) -> Result<Vec<Figures>> {
    let program = |name: &str| word(&output(project).join("release").join(name));
    // One package at a time, so that none turns on features in another's dependencies.
    let build = |package: &str| {
        let mut command = cargo(project, "build");
        command.args(["--release", "--package", package]);
        command
    };
    let mut benchmarks = Vec::from_iter(goals.scenes.iter().map(|goal| goal.name.as_str()));
    let (mut ours, mut build_ours) = (vec![program("bench-kinelet")], build("bench-kinelet"));
    ours.extend(benchmarks.iter().map(|name| word(&scene_file(project, name))));
    // With the arm even if it is not asked for, so that every filter shares one build.
    if let Ok(urdf) = robot::references().map(|folder| folder.join("panda.urdf")) {
        let lock = ["--lock", "panda_finger_joint1"];
        build_ours
            .arg("--features=arm")
            .envs([generate_arm(project, kinelet, "bench", &urdf, &lock)?]);
        if !goals.arm.is_empty() {
            ours.push(word(&urdf));
            benchmarks.extend(CALLS);
        }
    }
    build_ours.run()?;
    benchmarks.extend(goals.scaling.iter().map(|goal| goal.name.as_str()));

    let mut engines = vec![ours];
    if !goals.scenes.is_empty() {
        build("bench-rapier").run()?;
        engines.push(vec![program("rapier-host")]);
    }
    engines.extend(peers);
    build("bench-timer").run()?;

    let scratch = project.scratch("bench")?;
    let (request, report) = (scratch.join("request.json"), scratch.join("report.json"));
    fs::write(&request, json!({ "engines": engines, "benchmarks": benchmarks }).to_string())?;
    // Standard output is kept for the tables.
    Command::new(program("bench-timer"))
        .args([&request, &report])
        .env("CRITERION_HOME", project.target.join("criterion"))
        .stdout(io::stderr())
        .run()?;
    Ok(serde_json::from_slice(&fs::read(report)?)?)
}

fn word(path: &Path) -> String {
    path.to_string_lossy().into_owned()
}
