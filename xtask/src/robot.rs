//! URDF files as generated code, and host programs that include it.

use crate::checks::SELECTION;
use crate::process::Run;
use crate::project::Project;
use crate::scene::Kinelet;
use crate::tools::Missing;
use anyhow::Result;
use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

/// A robot with every kind of joint, and so every kind of generated code.
pub const EVERYTHING: &str = "crates/kinelet-model/tests/robots/everything.urdf";

/// Leaves the Panda its seven joints.
pub const PANDA_LOCK: [&str; 2] = ["--lock", "panda_finger_joint1"];
/// The options that generate all the code that there is for a robot.
pub const WHOLE: [&str; 2] = ["--form", "derivatives"];

/// The folder of public robots.
pub fn references() -> Result<PathBuf> {
    let folder =
        env::var_os("KINELET_REFERENCE").filter(|path| !path.is_empty()).ok_or(Missing {
            tool: "the reference data".into(),
            install: "export KINELET_REFERENCE=FOLDER".into(),
        })?;
    Ok(std::path::absolute(folder)?.join("robots"))
}

/// Writes a robot as Rust into the output directory, and gives the path.
pub fn generate(
    project: &Project,
    kinelet: &Kinelet,
    name: &str,
    urdf: &Path,
    options: &[&str],
) -> Result<PathBuf> {
    let source = project.scratch("robots")?.join(format!("{name}.rs"));
    generate_to(project, kinelet, &source, urdf, options).map(|()| source)
}

/// Writes a robot in the language that the ending of `source` names.
pub fn generate_to(
    project: &Project,
    kinelet: &Kinelet,
    source: &Path,
    urdf: &Path,
    options: &[&str],
) -> Result<()> {
    let mut command = kinelet.command();
    command.current_dir(&project.root).arg("generate").arg(urdf).args(options);
    // The public robots' warnings are not ours to fix.
    let output = command.arg("--out").arg(source).output()?;
    anyhow::ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    Ok(())
}

/// The Franka Panda with both fingers locked.
pub fn panda(project: &Project, kinelet: &Kinelet) -> Result<PathBuf> {
    let urdf = references()?.join("panda.urdf");
    generate(project, kinelet, "panda", &urdf, &PANDA_LOCK)
}

/// Lints, compiles and runs `xtask/programs/NAME.rs`, with `variable` set to the file that it includes.
/// Cargo is not asked, so that the libraries of the tests serve at any level of optimisation.
pub fn run(project: &Project, name: &str, level: u8, included: (&str, &Path)) -> Result<()> {
    project.cargo("build").args(SELECTION).args(["--lib", "--tests"]).run()?;
    run_on_last_build(project, name, level, included)
}

/// The same with the crate `kinelet` as it was last built.
pub fn run_on_last_build(
    project: &Project,
    name: &str,
    level: u8,
    (variable, file): (&str, &Path),
) -> Result<()> {
    let (libraries, program) =
        (project.target.join("debug"), project.scratch("robots")?.join(name));
    let compiler = |tool: OsString| {
        let mut command = Command::new(tool);
        command
            .current_dir(&project.root)
            .arg(format!("xtask/programs/{name}.rs"))
            .args(["--edition=2024", "-Dwarnings", &format!("-Copt-level={level}")])
            .arg(format!("--extern=kinelet={}", libraries.join("libkinelet.rlib").display()))
            .arg(format!("-Ldependency={}", libraries.join("deps").display()))
            .arg("-o")
            .arg(&program)
            .env("CLIPPY_CONF_DIR", &project.root)
            .env(variable, file);
        command
    };
    // Clippy compiles too, but without some of rustc's optimisations.
    if level == 0 {
        compiler("clippy-driver".into()).run()?;
    } else {
        compiler("clippy-driver".into()).arg("--emit=metadata").run()?;
        compiler(env::var_os("RUSTC").unwrap_or_else(|| "rustc".into())).run()?;
    }
    Command::new(program).current_dir(&project.root).run()
}
