use super::Tally;
use crate::outside::files;
use crate::process::Run;
use crate::project::{Project, cargo_in};
use anyhow::{Result, ensure};
use std::process::Command;

pub fn check(project: &Project, tally: &mut Tally) -> Result<()> {
    let workspace = cargo_in(&project.root).args(["fmt", "--all", "--check"]).run();
    tally.record("workspace", workspace);
    let firmware = cargo_in(&project.root.join("tests/firmware")).args(["fmt", "--check"]).run();
    tally.record("firmware", firmware);
    // Not `--all`, which would follow the path dependencies back into the workspace.
    let benches = cargo_in(&project.root.join("benches")).args(["fmt", "--check"]).run();
    tally.record("benches", benches);
    let fuzz = cargo_in(&project.root.join("tests/fuzz")).args(["fmt", "--check"]).run();
    tally.record("fuzz", fuzz);
    // These are in no package.
    let files = project.stems("xtask/programs")?.into_iter().map(|name| name + ".rs");
    let mut programs = Command::new("rustfmt");
    programs.current_dir(project.root.join("xtask/programs")).args(["--check", "--edition=2024"]);
    tally.record("xtask/programs", programs.args(files).run());
    tally.record("symbolic links", only_licences_are_links(project));
    Ok(())
}

/// Git on Windows checks a link out as a text file that holds its path.
fn only_licences_are_links(project: &Project) -> Result<()> {
    for folder in ["benches", "crates", "docs", "examples", "tests", "xtask"] {
        for file in files(&project.root.join(folder))? {
            let (path, name) = (project.root.join(folder).join(&file), file.to_string_lossy());
            let is_exempt = name.contains("LICENSE-") || name.contains("node_modules");
            ensure!(is_exempt || !path.is_symlink(), "{folder}/{name} is a symbolic link");
        }
    }
    Ok(())
}
