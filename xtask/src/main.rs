//! `cargo xtask`: the project's checks and benchmarks, and firmware runs in QEMU.
//!
//! This depends on no Kinelet crate, so it still builds and reports when one of them is broken.
#![allow(unreachable_pub, reason = "a program has no outside")]

mod accuracy;
mod bench;
mod bound;
mod c_compiler;
mod c_library;
mod checks;
mod cycles;
mod debugger;
mod emulator;
mod firmware;
mod fuzz;
mod limits;
mod outside;
mod process;
mod project;
mod reference;
mod robot;
mod sample;
mod scene;
mod shipped;
mod stages;
mod task;
mod tools;
mod trace;
mod trials;
mod venv;

use anyhow::Result;
use clap::Parser;
use project::Project;
use scene::Kinelet;
use std::path::Path;
use std::process::ExitCode;
use task::Task;

fn main() -> ExitCode {
    perform(Task::parse()).unwrap_or_else(|error| {
        eprintln!("error: {error:#}");
        ExitCode::FAILURE
    })
}

fn perform(task: Task) -> Result<ExitCode> {
    // Not yet found, since `emulate` also runs from other projects.
    let project = Project::find;
    match task {
        Task::Test { names, record } => return test(&project()?, &borrowed(&names), record),
        Task::Firmware { scene, stages, json } => run_firmware(&project()?, &scene, stages, json)?,
        Task::CLibrary { target, folder, parts } => {
            c_library::write(&project()?, &target, &folder, &parts)?;
        }
        Task::Bench { names, .. } if names == ["python"] => bench::python::run(&project()?)?,
        Task::Bench { names, options } => bench::run(&project()?, &borrowed(&names), options)?,
        Task::Accuracy { scene } => {
            let project = project()?;
            reference::provide(&project, &scene)?;
            let figures = Kinelet::build(&project)?.judge(&scene)?;
            println!("{}", serde_json::to_string_pretty(&figures)?);
        }
        Task::Worlds { seeds } => trials::worlds(&project()?, &seeds)?,
        Task::Soak { steps } => trials::soak(&project()?, &steps)?,
        Task::Fuzz { target, minutes } => fuzz::run(&project()?, target.as_deref(), minutes)?,
        Task::Shipped { names } => shipped::run(&project()?, &borrowed(&names))?,
        Task::Mutants { share } => trials::mutants(&project()?, &share)?,
        Task::Limits { name } => limits::run(&project()?, &name.unwrap_or_default())?,
        Task::Run { program } => {
            let project = project()?;
            tools::need_emulator(&project)?;
            emulate(&firmware::build(&project, &program, &[], &[])?)?;
        }
        Task::Emulate { elf } => emulate(&elf)?,
    }
    Ok(ExitCode::SUCCESS)
}

fn test(project: &Project, names: &[&str], record: bool) -> Result<ExitCode> {
    let records = |name| record && (names.is_empty() || names.contains(&name));
    if records("scenes") || records("arm") {
        checks::scenes::record(project)?;
    }
    if records("api") {
        checks::api::record(project)?;
    }
    if records("c-library") {
        checks::c_library::record(project)?;
    }
    Ok(checks::run(project, names))
}

fn run_firmware(project: &Project, scene: &Path, by_stage: bool, json: bool) -> Result<()> {
    let built = Kinelet::build(project)?.build_firmware(project, scene)?;
    let mut figures = built.run()?;
    sample::add_estimates(project, &built, &mut figures, by_stage)?;
    match json {
        true => println!("{}", serde_json::to_string_pretty(&figures)?),
        false => {
            let parts = [scene::describe, bound::describe, stages::describe];
            print!("{}", parts.map(|describe| describe(&figures)).concat());
        }
    }
    Ok(())
}

fn emulate(image: &Path) -> Result<()> {
    emulator::run(image)?.iter().for_each(|line| println!("{line}"));
    Ok(())
}

fn borrowed(names: &[String]) -> Vec<&str> {
    names.iter().map(String::as_str).collect()
}
