//! Public robots, which are not part of this repository.

use crate::process::{Run, works};
use crate::project::Project;
use crate::tools::{self, Missing};
use anyhow::{Context, Result};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

/// Where benchmark scenes find them. Git ignores it.
const FOLDER: &str = "benches/robots";
/// The package on PyPI that has whole robots with their meshes, and its version.
const PACKAGE: [&str; 2] = ["example-robot-data", "6.0.0"];

/// Puts the public robots that a scene names where it looks for them: from PyPI, or else from
/// `robots` in `KINELET_REFERENCE`, or else from `KINELET_ROBOTS`.
pub fn provide(project: &Project, scene: &Path) -> Result<()> {
    // The command explains a scene that cannot be read.
    let text = fs::read_to_string(scene).unwrap_or_default();
    if text.contains(&format!("/robots/{}/", PACKAGE[0])) {
        provide_package(project)?;
    }
    for name in text.split("\"../robots/").skip(1).filter_map(|rest| rest.split('"').next()) {
        let copy = project.root.join(FOLDER).join(name);
        if copy.is_file() || scene.with_file_name("../robots").join(name).is_file() {
            continue;
        }
        let folder =
            |variable| env::var_os(variable).filter(|path| !path.is_empty()).map(PathBuf::from);
        let folders =
            [folder("KINELET_REFERENCE").map(|it| it.join("robots")), folder("KINELET_ROBOTS")];
        let original =
            folders.into_iter().flatten().map(|it| it.join(name)).find(|it| it.is_file());
        let original = original.ok_or_else(|| Missing {
            tool: format!("{FOLDER}/{name}"),
            install: "export KINELET_ROBOTS=FOLDER".into(),
        })?;
        fs::create_dir_all(project.root.join(FOLDER))?;
        fs::write(copy, fs::read(&original).with_context(|| original.display().to_string())?)?;
    }
    Ok(())
}

/// Unpacks the robots of [`PACKAGE`], unless they are in place.
pub fn provide_package(project: &Project) -> Result<()> {
    let ([name, version], folder) = (PACKAGE, project.root.join(FOLDER));
    if !folder.join(name).is_dir() {
        fs::create_dir_all(&folder)?;
        // Beside its place, so that one renaming puts it there whole.
        let unpacked = folder.join(format!("unpacked-{:?}", std::thread::current().id()));
        pip_install(&[&format!("{name}=={version}")], &unpacked)?;
        let moved = fs::rename(unpacked.join("cmeel.prefix/share").join(name), folder.join(name));
        fs::remove_dir_all(unpacked)?;
        // Another check may have done the same meanwhile.
        moved.or_else(|error| if folder.join(name).is_dir() { Ok(()) } else { Err(error) })?;
    }
    Ok(())
}

/// Installs these packages, without what they depend on, in place of all that `folder` holds.
pub fn pip_install(pins: &[&str], folder: &Path) -> Result<()> {
    let python = tools::python();
    if !works(&python, &["-m", "pip", "--version"]) {
        Err(Missing { tool: "pip".into(), install: "sudo apt-get install python3-pip".into() })?;
    }
    _ = fs::remove_dir_all(folder);
    let mut command = Command::new(python);
    command.args(["-m", "pip", "install", "--quiet", "--disable-pip-version-check"]);
    command.args(["--no-compile", "--no-deps", "--target"]).arg(folder).args(pins).run()
}
