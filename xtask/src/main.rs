//! `cargo xtask`: the project's checks and benchmarks, and firmware runs in QEMU.
//!
//! This depends on no Kinelet crate, so it still builds and reports when one of them is broken.
#![allow(unreachable_pub, reason = "a program has no outside")]

mod accuracy;
mod bench;
mod c_compiler;
mod c_library;
mod checks;
mod emulator;
mod firmware;
mod fuzz;
mod limits;
mod outside;
mod process;
mod project;
mod reference;
mod robot;
mod scene;
mod stages;
mod tools;
mod trace;
mod trials;
mod venv;

use anyhow::Result;
use pico_args::Arguments;
use project::Project;
use scene::Kinelet;
use std::process::ExitCode;

const USAGE: &str = "\
Usage: cargo xtask COMMAND

  test [CHECK...]   set up what is missing, then run every check, or those named
    --record        first record the present costs, for scenes and arm, the new items, for api,
                    or the header, for c-library
  firmware SCENE    build a scene file as Cortex-M4F firmware and run it in QEMU
    --stages        also divide a step's instructions among its stages and functions
    --json          print the figures as JSON
  c-library TARGET FOLDER
                    build the library for C and C++, for a Rust target such as thumbv7em-none-eabihf
    --scene FILE    with this scene compiled in
    --robot FILE    with this robot's control laws; options of `kinelet generate` may come last
  bench [NAME...]   measure cost and accuracy beside the peers; a NAME is a scene, arm or scaling
    --chip, --host  only on QEMU's Cortex-M4F, or only on this machine
    --write         measure everything, and replace the tables of docs/performance.md
  bench python      time a call from Python, beside Pinocchio's and MuJoCo's
  accuracy SCENE    run a scene file on the host, and print the figures that its budget bounds
  worlds [SEEDS]    test random worlds on this many seeds (2000), or on FIRST..END
  soak [STEPS]      run three mechanisms for this many steps (1e8), and see that no error grows
  fuzz [TARGET]     fuzz the readers, or one of scene, mesh, motion, urdf and snapshot
    --minutes N     for this long each, not 10
  mutants [K/N]     break the solvers and dynamics on purpose, in every way or in one of each N
  limits [NAME]     measure what large input costs, and input past the limits
  run PROGRAM       run tests/firmware/src/bin/PROGRAM in QEMU and show its log
  emulate ELF       the same for any image that logs with defmt
";

fn main() -> ExitCode {
    let mut arguments = Arguments::from_env();
    if arguments.contains(["-h", "--help"]) {
        print!("{}", usage());
        return ExitCode::SUCCESS;
    }
    match dispatch(arguments) {
        Ok(status) => status,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn dispatch(mut arguments: Arguments) -> Result<ExitCode> {
    let (json, record) = (arguments.contains("--json"), arguments.contains("--record"));
    let by_stage = arguments.contains("--stages");
    let bench = bench::Options {
        chip: arguments.contains("--chip"),
        host: arguments.contains("--host"),
        write: arguments.contains("--write"),
    };
    let minutes = arguments.opt_value_from_str("--minutes")?.unwrap_or(10.0);
    let scene = arguments.opt_value_from_str("--scene")?;
    let robot = arguments.opt_value_from_str("--robot")?;
    let words = arguments.finish();
    let words: Vec<_> = words.iter().map(|word| word.to_string_lossy()).collect();
    let words: Vec<&str> = words.iter().map(AsRef::as_ref).collect();
    match words[..] {
        ["test", ref names @ ..] if names.iter().all(|name| checks::exists(name)) => {
            let project = Project::find()?;
            let records = |name| record && (names.is_empty() || names.contains(&name));
            if records("scenes") || records("arm") {
                checks::scenes::record(&project)?;
            }
            if records("api") {
                checks::api::record(&project)?;
            }
            if records("c-library") {
                checks::c_library::record(&project)?;
            }
            return Ok(checks::run(&project, names));
        }
        ["c-library", target, folder, ref options @ ..] => {
            let options = options.iter().map(|&option| option.to_owned()).collect();
            let parts = c_library::Parts { scene, robot, options };
            c_library::write(&Project::find()?, target, folder.as_ref(), &parts)?;
        }
        ["firmware", scene] => {
            let project = Project::find()?;
            let mut figures = Kinelet::build(&project)?.run_firmware(&project, scene.as_ref())?;
            if by_stage {
                figures.extend(stages::measure(&firmware::image(&project, "scene"))?);
            }
            match json {
                true => println!("{}", serde_json::to_string_pretty(&figures)?),
                false => print!("{}{}", scene::describe(&figures), stages::describe(&figures)),
            }
        }
        ["bench", "python"] => bench::python::run(&Project::find()?)?,
        ["bench", ref names @ ..] => bench::run(&Project::find()?, names, bench)?,
        ["accuracy", scene] => {
            let project = Project::find()?;
            reference::provide(&project, scene.as_ref())?;
            let figures = Kinelet::build(&project)?.judge(scene.as_ref())?;
            println!("{}", serde_json::to_string_pretty(&figures)?);
        }
        ["worlds"] => trials::worlds(&Project::find()?, "2000")?,
        ["worlds", seeds] => trials::worlds(&Project::find()?, seeds)?,
        ["soak"] => trials::soak(&Project::find()?, "1e8")?,
        ["soak", steps] => trials::soak(&Project::find()?, steps)?,
        ["fuzz"] | ["fuzz", _] => fuzz::run(&Project::find()?, words.get(1).copied(), minutes)?,
        ["mutants"] => trials::mutants(&Project::find()?, "0/1")?,
        ["mutants", share] => trials::mutants(&Project::find()?, share)?,
        ["limits"] | ["limits", _] => limits::run(&Project::find()?, words.get(1).unwrap_or(&""))?,
        ["run", program] => {
            let project = Project::find()?;
            tools::need_emulator(&project)?;
            let image = firmware::build(&project, program, &[], &[])?;
            emulator::run(&image)?.iter().for_each(|line| println!("{line}"));
        }
        ["emulate", image] => {
            emulator::run(image.as_ref())?.iter().for_each(|line| println!("{line}"));
        }
        _ => {
            eprint!("{}", usage());
            return Ok(ExitCode::from(2));
        }
    }
    Ok(ExitCode::SUCCESS)
}

fn usage() -> String {
    format!("{USAGE}\nChecks:\n{}", checks::list())
}
