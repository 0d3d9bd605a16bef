//! Folders outside the checkout, in which to do what a new user does.

use crate::project::Project;
use anyhow::{Context, Result};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::{env, fs};

/// An empty folder in the system's temporary directory, removed when this is dropped.
pub struct Outside(pub PathBuf);

impl Outside {
    /// The path is the same on every run in one checkout, since Cargo keeps what it builds by path.
    pub fn new(project: &Project, name: &str) -> Result<Self> {
        let mut checkout = DefaultHasher::new();
        project.root.hash(&mut checkout);
        let folder = format!("kinelet-{name}-{:016x}", checkout.finish());
        let path = env::temp_dir().canonicalize()?.join(folder);
        _ = fs::remove_dir_all(&path);
        fs::create_dir(&path).with_context(|| path.display().to_string())?;
        Ok(Self(path))
    }

    /// Writes a file, and the folders above it.
    pub fn write(&self, file: impl AsRef<Path>, content: impl AsRef<[u8]>) -> Result<()> {
        let path = self.0.join(file);
        fs::create_dir_all(path.parent().context("a file has no folder")?)?;
        fs::write(&path, content).with_context(|| path.display().to_string())
    }
}

impl Drop for Outside {
    fn drop(&mut self) {
        _ = fs::remove_dir_all(&self.0);
    }
}

/// The files under `folder`, relative to it, less those in any `target`.
pub fn files(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    for entry in fs::read_dir(folder).with_context(|| folder.display().to_string())? {
        let name = PathBuf::from(entry?.file_name());
        if !folder.join(&name).is_dir() {
            found.push(name);
        } else if name != Path::new("target") {
            found.extend(files(&folder.join(&name))?.into_iter().map(|file| name.join(file)));
        }
    }
    Ok(found)
}

/// `text` as a TOML string.
pub fn quoted(text: impl AsRef<Path>) -> String {
    serde_json::Value::from(text.as_ref().to_string_lossy()).to_string()
}
