//! Where things are in the checkout.

use crate::process::Run;
use anyhow::{Context, Result};
use serde_json::Value;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

/// The checkout, as Cargo describes it.
pub struct Project {
    pub root: PathBuf,
    /// Cargo's output directory.
    pub target: PathBuf,
    metadata: Value,
}

impl Project {
    pub fn find() -> Result<Self> {
        // At run time, so that a copied output directory does not point at the old checkout.
        let xtask = env::var_os("CARGO_MANIFEST_DIR").context("run this as `cargo xtask`")?;
        let root = Path::new(&xtask).parent().context("xtask has no parent")?.to_owned();
        let metadata = cargo_in(&root).args(["metadata", "--no-deps", "--format-version=1"]).read();
        let metadata: Value = serde_json::from_str(&metadata?)?;
        let target = metadata["target_directory"].as_str().context("no target directory")?.into();
        Ok(Self { root, target, metadata })
    }

    /// `cargo SUBCOMMAND --locked` in the workspace.
    pub fn cargo(&self, subcommand: &str) -> Command {
        let mut command = cargo_in(&self.root);
        command.args([subcommand, "--locked"]);
        command
    }

    /// The workspace's libraries that say `#![no_std]`, with their features.
    pub fn no_std_crates(&self) -> Result<Vec<(&str, Vec<&str>)>> {
        let mut crates = Vec::new();
        for package in items(&self.metadata["packages"]) {
            let library = items(&package["targets"]).find(|target| target["kind"][0] == "lib");
            let Some(path) = library.and_then(|library| library["src_path"].as_str()) else {
                continue;
            };
            if fs::read_to_string(path)?.lines().any(|line| line.trim() == "#![no_std]") {
                let features = package["features"].as_object().context("no feature list")?;
                let name = package["name"].as_str().context("a package has no name")?;
                crates.push((name, features.keys().map(String::as_str).collect()));
            }
        }
        Ok(crates)
    }

    /// The names of the crates that are published.
    pub fn published(&self) -> impl Iterator<Item = &str> {
        let packages = items(&self.metadata["packages"]);
        packages.filter(|it| it["publish"].is_null()).filter_map(|it| it["name"].as_str())
    }

    /// The features of a crate in the workspace, each with those that it turns on.
    pub fn features(&self, name: &str) -> impl Iterator<Item = (&str, Vec<&str>)> {
        let package = items(&self.metadata["packages"]).find(|it| it["name"] == name);
        let features = package.and_then(|it| it["features"].as_object()).into_iter().flatten();
        features.map(|(name, list)| (&**name, items(list).filter_map(Value::as_str).collect()))
    }

    /// The version that they all have.
    pub fn version(&self) -> Result<&str> {
        self.metadata["packages"][0]["version"].as_str().context("a package has no version")
    }

    /// The names, less extensions, of what is in a directory of the checkout, in order.
    pub fn stems(&self, directory: &str) -> Result<Vec<String>> {
        let mut stems = Vec::new();
        for entry in fs::read_dir(self.root.join(directory)).context(directory.to_owned())? {
            stems.extend(entry?.path().file_stem().map(|stem| stem.to_string_lossy().into_owned()));
        }
        stems.sort();
        Ok(stems)
    }

    /// A directory for a task's own files.
    pub fn scratch(&self, task: &str) -> Result<PathBuf> {
        let directory = self.target.join("scratch").join(task);
        fs::create_dir_all(&directory)?;
        Ok(directory)
    }
}

/// The Cargo that started us, in `directory`.
pub fn cargo_in(directory: &Path) -> Command {
    command_in(env::var_os("CARGO").unwrap_or_else(|| "cargo".into()), directory)
}

/// A program that is Cargo or starts it, in `directory`.
pub fn command_in(program: impl AsRef<OsStr>, directory: &Path) -> Command {
    let mut command = Command::new(program);
    command.current_dir(directory);
    // `cargo run` describes this package in the environment, and build scripts that watch those
    // variables would run again, rebuilding what a plain `cargo` has just built.
    for (name, _) in env::vars_os() {
        let text = name.to_string_lossy();
        if text.starts_with("CARGO_PKG_") || text.starts_with("CARGO_MANIFEST_") {
            command.env_remove(name);
        }
    }
    command
}

/// Whether this is an unattended run, where nothing may be skipped.
pub fn is_ci() -> bool {
    env::var("CI").is_ok_and(|value| value == "true" || value == "1")
}

fn items(array: &Value) -> impl Iterator<Item = &Value> {
    array.as_array().into_iter().flatten()
}
