//! Kinelet as a user gets it: from its packages, and from a git URL.
//!
//! The builds use the workspace's output directory, lock file and profiles, so that only Kinelet's
//! own crates are compiled again, and those are not optimised.

use super::Tally;
use crate::outside::{Outside, files, quoted};
use crate::process::Run;
use crate::project::{Project, cargo_in};
use crate::tools::{self, BARE_METAL};
use anyhow::{Context, Result, ensure};
use std::fs;
use std::path::Path;
use std::process::Command;

const TARGET: &str = BARE_METAL[2];

/// A program for a chip that links only if nothing needs an allocator. `BODY` is replaced.
const PROGRAM: &str = "#![no_std]
#![no_main]

#[unsafe(no_mangle)]
extern \"C\" fn _start() -> ! {
    BODY
    loop {}
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    loop {}
}
";

/// A crate, what a program does with it, and every Kinelet crate that this may compile.
const USES: [(&str, &str, Option<usize>); 2] = [
    (
        "kinelet",
        "use kinelet::{state::*, world::*};
        let mut memory = [Word::UNINIT; Capacity::new().words::<f32>()];
        World::<f32>::new(&mut memory, Capacity::new()).unwrap();",
        None,
    ),
    (
        "kinelet-measure",
        "use kinelet_measure::*;
        TrackingLoop::new(Counts::new(0.01_f32), Time::from_millis(8)).sample(Time::ZERO, 1).unwrap();",
        Some(3),
    ),
];

pub fn check(project: &Project, tally: &mut Tally) -> Result<()> {
    let folder = Outside::new(project, "install")?;
    let version = project.version()?;

    let patch = unpack(project, &folder)?;
    for name in project.published() {
        tally.record(name, is_whole(project, name, &folder.0.join("packages").join(name)));
    }
    let command = folder.0.join("packages/kinelet-cli");
    let source = ["--path", &command.to_string_lossy()];
    tally.record("the command, from packages", install(project, &folder, &source));
    let dependency = format!("\"{version}\"\n{patch}");
    tally.record("no_std, from packages", depend(project, &folder, &dependency));

    let url = commit(project, &folder)?;
    let source = ["--git", &url, "kinelet-cli"];
    tally.record("the command, from git", install(project, &folder, &source));
    let dependency = format!("{{ git = {} }}", quoted(&url));
    tally.record("no_std, from git", depend(project, &folder, &dependency));
    Ok(())
}

/// Makes and unpacks the packages. Gives the `[patch]` with which they stand in for a registry.
fn unpack(project: &Project, folder: &Outside) -> Result<String> {
    let mut package = project.cargo("package");
    // Installing from them, below, does the work of verifying.
    package.args(["--quiet", "--no-verify", "--allow-dirty"]);
    package.args(project.published().map(|name| format!("--package={name}"))).run()?;

    let mut patch = String::from("[patch.crates-io]\n");
    for name in project.published() {
        let archive = project.target.join(format!("package/{name}-{}.crate", project.version()?));
        let unpacked = folder.0.join("packages").join(name);
        fs::create_dir_all(&unpacked)?;
        // `m` dates the files now. With the archive's fixed dates, Cargo would reuse old builds.
        let mut tar = Command::new("tar");
        tar.arg("-xzmf").arg(archive).arg("--strip-components=1").current_dir(&unpacked).run()?;
        patch += &format!("{name} = {{ path = {} }}\n", quoted(&unpacked));
    }
    let workspace = format!("[workspace]\nresolver = \"3\"\nmembers = [\"kinelet-cli\"]\n{patch}");
    folder.write("packages/Cargo.toml", workspace)?;
    folder.write("packages/Cargo.lock", fs::read(project.root.join("Cargo.lock"))?)?;
    cargo_in(&folder.0.join("packages")).args(["update", "--quiet", "--workspace"]).run()?;
    Ok(patch)
}

/// Whether a package has its papers, and its code names no file that was left in the checkout.
fn is_whole(project: &Project, name: &str, package: &Path) -> Result<()> {
    let manifest = fs::read_to_string(package.join("Cargo.toml"))?;
    for key in ["description", "license", "readme", "rust-version", "keywords", "categories"] {
        ensure!(manifest.contains(&format!("\n{key} = ")), "its manifest has no `{key}`");
    }
    for licence in ["LICENSE-APACHE", "LICENSE-MIT"] {
        let packaged = fs::read(package.join(licence)).context(licence)?;
        ensure!(packaged == fs::read(project.root.join(licence))?, "its {licence} differs");
    }

    let home = project.root.join("crates").join(name);
    for file in files(package)?.iter().filter(|file| file.extension().is_some_and(|e| e == "rs")) {
        for path in upward_paths(&fs::read_to_string(package.join(file))?) {
            // `include_str!` starts from the file, and a test from the crate.
            let starts = [file.parent().context("a file has no folder")?, Path::new("")];
            let is_in = |root: &Path| starts.iter().any(|it| root.join(it).join(path).exists());
            let left = is_in(&home) && !is_in(package);
            ensure!(
                !left,
                "{} needs {path}: move it into the crate, or exclude the file",
                file.display()
            );
        }
    }
    Ok(())
}

/// The strings in `code` that start by going up a folder, as far as any placeholder.
fn upward_paths(code: &str) -> impl Iterator<Item = &str> {
    let paths = code.split('"').map(|text| text.trim_start_matches('/'));
    paths.filter(|text| text.starts_with("../")).filter_map(|text| text.split('{').next())
}

/// Commits the checkout as it is now to a new repository, and gives the URL.
pub fn commit(project: &Project, folder: &Outside) -> Result<String> {
    let repository = folder.0.join("kinelet.git");
    Command::new("git").args(["init", "--quiet", "--bare"]).arg(&repository).run()?;
    for action in [&["add", "--all"][..], &["commit", "--quiet", "--no-verify", "--message=Test"]] {
        let mut git = Command::new("git");
        git.current_dir(&project.root).env_remove("GIT_INDEX_FILE");
        git.arg("--git-dir").arg(&repository).args(["--work-tree=.", "-c", "commit.gpgsign=false"]);
        // The same files then make the same commit, which Cargo has already built.
        for role in ["AUTHOR", "COMMITTER"] {
            git.env(format!("GIT_{role}_NAME"), "xtask");
            git.env(format!("GIT_{role}_EMAIL"), "xtask@invalid");
            git.env(format!("GIT_{role}_DATE"), "2000-01-01T00:00:00Z");
        }
        git.args(action).run()?;
    }
    Ok(format!("file://{}", repository.display()))
}

/// Installs the command, and has it run a scene and write a report.
fn install(project: &Project, folder: &Outside, source: &[&str]) -> Result<()> {
    let mut install = cargo_in(&folder.0);
    install.args(["install", "--quiet", "--locked", "--force", "--debug", "--root=."]).args(source);
    let manifest = fs::read_to_string(project.root.join("Cargo.toml"))?;
    let profiles = manifest.find("[profile.dev]").context("the workspace has no profiles")?;
    folder.write("profiles.toml", &manifest[profiles..])?;
    install.arg("--config=profiles.toml");
    for name in project.published().filter(|name| !["kinelet", "kinelet-hal"].contains(name)) {
        install.arg(format!("--config=profile.dev.package.{name}.opt-level=0"));
    }
    install.env("CARGO_INCREMENTAL", "0").arg("--target-dir").arg(&project.target).run()?;

    let scene = "duration = 0.1\n[[body]]\nname = \"pebble\"\nmass = 1\ninertia = [1, 1, 1]\n";
    folder.write("fall.toml", scene)?;
    let mut run = Command::new(folder.0.join("bin/kinelet"));
    run.current_dir(&folder.0).args(["run", "fall.toml", "--json", "--report", "fall.html"]);
    let summary: serde_json::Value = serde_json::from_str(&run.read()?)?;
    let energy = summary["peak_kinetic_energy"].as_f64().context("the summary has no energy")?;
    ensure!((energy - 0.5 * 0.981 * 0.981).abs() < 1e-4, "a falling body gained {energy} J");
    let report = folder.0.join("fall.html");
    ensure!(fs::read_to_string(&report)?.contains("pebble"), "the report does not name the body");
    Ok(fs::remove_file(report)?)
}

/// Builds a new project for a chip against each of [`USES`], taken from `source`.
fn depend(project: &Project, folder: &Outside, source: &str) -> Result<()> {
    tools::need_target(project, TARGET)?;
    for (name, body, crates) in USES {
        let manifest = format!(
            "[package]\nname = \"new\"\nedition = \"2024\"\n[workspace]\n\
             [dependencies]\n{name} = {source}"
        );
        folder.write("new/Cargo.toml", manifest)?;
        folder
            .write("new/.cargo/config.toml", fs::read(project.root.join(".cargo/config.toml"))?)?;
        folder.write("new/Cargo.lock", fs::read(project.root.join("Cargo.lock"))?)?;
        folder.write("new/src/main.rs", PROGRAM.replace("BODY", body))?;
        let mut build = cargo_in(&folder.0.join("new"));
        build.args(["build", "--quiet", "--profile=xtask", "--target", TARGET, "--target-dir"]);
        build.arg(&project.target).env("CARGO_INCREMENTAL", "0").run()?;

        let mut tree = cargo_in(&folder.0.join("new"));
        let tree = tree.args(["tree", "--quiet", "--prefix=none", "--target", TARGET]).read()?;
        let ours =
            tree.lines().filter(|line| line.starts_with("kinelet") && !line.ends_with("(*)"));
        ensure!(crates.is_none_or(|crates| ours.count() == crates), "{name} pulls in:\n{tree}");
    }
    Ok(())
}

#[test]
fn paths_that_leave_a_folder_are_found() {
    let code = r#"f("a/b"); include_str!("../x.md"); concat!(D, "/../../y/{name}")"#;
    assert_eq!(Vec::from_iter(upward_paths(code)), ["../x.md", "../../y/"]);
}
