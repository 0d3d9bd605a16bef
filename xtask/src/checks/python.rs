//! The Python package: its wheel, built from a git URL, passes its tests, linter and type checker.

use super::{Tally, install};
use crate::outside::{Outside, files};
use crate::process::Run;
use crate::project::{Project, command_in};
use crate::venv;
use anyhow::{Result, ensure};
use std::env;

const PACKAGE: &str = "crates/kinelet-python";

pub fn check(project: &Project, tally: &mut Tally) -> Result<()> {
    let programs = venv::install(project, "python", &format!("{PACKAGE}/tools.txt"))?;
    let (package, cache) = (project.root.join(PACKAGE), project.scratch("python")?);
    let tool = |words: &[&str]| {
        let mut command = command_in(programs.join(words[0]), &package);
        command.args(&words[1..]).env("PYTHONPYCACHEPREFIX", cache.join("bytecode"));
        command.env("RUFF_CACHE_DIR", cache.join("ruff")).env("MYPY_CACHE_DIR", cache.join("mypy"));
        command.env("MPLCONFIGDIR", cache.join("matplotlib"));
        command.env("PIP_DISABLE_PIP_VERSION_CHECK", "1");
        command
    };
    let (folder, path) = (Outside::new(project, "wheel")?, env::var_os("PATH").unwrap_or_default());
    let url = format!("git+{}#subdirectory={PACKAGE}", install::commit(project, &folder)?);
    // As in the `install` check, only Kinelet's own crates are compiled again, and not optimised.
    let own = project.published().chain(["kinelet-python"]);
    let own = own.map(|name| format!(" --config=profile.dev.package.{name}.opt-level=0"));
    let wheels = folder.0.join("wheels");
    tool(&[
        "pip",
        "wheel",
        "--quiet",
        "--no-deps",
        "--no-build-isolation",
        "--no-cache-dir",
        &url,
        "-w",
    ])
    .arg(&wheels)
    .env("MATURIN_PEP517_ARGS", format!("--locked --profile=dev{}", String::from_iter(own)))
    .env("PATH", env::join_paths([programs.clone()].into_iter().chain(env::split_paths(&path)))?)
    .env("CARGO_TARGET_DIR", &project.target)
    .env("CARGO_INCREMENTAL", "0")
    .run()?;
    let built = files(&wheels)?;
    ensure!(built.len() == 1 && built[0].to_string_lossy().contains("abi3"), "it built {built:?}");
    let mut install = tool(&["pip", "install", "--quiet", "--force-reinstall", "--no-deps"]);
    install.arg(wheels.join(&built[0])).run()?;
    for words in [
        &["pytest", "--quiet", "-p", "no:cacheprovider"][..],
        &["ruff", "format", "--check"],
        &["ruff", "check"],
        &["mypy"],
        &["stubtest", "kinelet"],
    ] {
        tally.record(&words.join(" "), tool(words).run());
    }
    Ok(())
}
