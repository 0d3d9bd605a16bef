//! Building the programs of the `firmware` package.

use crate::process::Run;
use crate::project::{Project, cargo_in, is_ci};
use crate::tools::CORTEX_M4F;
use anyhow::Result;
use std::path::{Path, PathBuf};
use std::process::Command;

/// `cargo SUBCOMMAND` for the firmware. All programs share one output directory and profile, so
/// the libraries are built once.
pub fn cargo(project: &Project, subcommand: &str) -> Command {
    let mut command = cargo_in(&project.root.join("tests/firmware"));
    command.args([subcommand, "--quiet", "--release", "--target-dir"]).arg(output(project));
    // These would replace the flags in its .cargo/config.toml, and so change every figure.
    command.env_remove("RUSTFLAGS").env_remove("CARGO_ENCODED_RUSTFLAGS");
    if is_ci() {
        command.arg("--locked");
    }
    command
}

/// Builds one program and gives the path of its ELF file.
pub fn build(
    project: &Project,
    program: &str,
    features: &[&str],
    environment: &[(&str, &Path)],
) -> Result<PathBuf> {
    cargo(project, "build")
        .args(["--bin", program, "--features", &features.join(",")])
        .envs(environment.iter().copied())
        .run()?;
    Ok(image(project, program))
}

/// The ELF file of a program, as it was last built.
pub fn image(project: &Project, program: &str) -> PathBuf {
    output(project).join(CORTEX_M4F).join("release").join(program)
}

/// Has a Cargo for another Cortex-M4F project reuse the libraries built here, and `cargo run` it
/// with `cargo xtask emulate`.
pub fn share(project: &Project, command: &mut Command) -> Result<()> {
    let runner = format!("{} emulate", std::env::current_exe()?.display());
    command.env("CARGO_TARGET_THUMBV7EM_NONE_EABIHF_RUNNER", runner);
    command.env("CARGO_TARGET_DIR", output(project));
    command.env_remove("RUSTFLAGS").env_remove("CARGO_ENCODED_RUSTFLAGS");
    Ok(())
}

fn output(project: &Project) -> PathBuf {
    project.target.join("firmware")
}
