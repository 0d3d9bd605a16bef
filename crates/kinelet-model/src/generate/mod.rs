//! Writing `no_std` Rust.

mod identifiers;
mod scene;
mod step;

pub(crate) use identifiers::Identifiers;

use crate::{Error, Scene};
use std::path::{Path, PathBuf};
use std::{env, fs};

/// Rust source, and the files that it was made from.
#[derive(Clone, Debug)]
pub struct Generated {
    code: String,
    inputs: Vec<PathBuf>,
    warnings: Vec<Error>,
}

impl Generated {
    /// The source of a module, for `mod` or `include!`. It needs the crate `kinelet`.
    pub fn code(&self) -> &str {
        &self.code
    }

    /// Every file that was read.
    pub fn inputs(&self) -> impl Iterator<Item = &Path> {
        self.inputs.iter().map(PathBuf::as_path)
    }

    /// What is suspect in them.
    pub fn warnings(&self) -> &[Error] {
        &self.warnings
    }
}

/// Makes `no_std` Rust of a scene file.
pub fn generate(file: impl AsRef<Path>) -> Result<Generated, Error> {
    Scene::load(file)?.generate()
}

/// [`generate`] for a `build.rs`: writes `OUT_DIR/name`, passes warnings to Cargo, and has it run
/// the script again when an input changes.
///
/// ```no_run
/// // The crate then has `mod arm { include!(concat!(env!("OUT_DIR"), "/arm.rs")); }`.
/// kinelet_model::generate_in_build_script("arm.toml", "arm.rs")?;
/// # Ok::<(), kinelet_model::Error>(())
/// ```
pub fn generate_in_build_script(
    file: impl AsRef<Path>,
    name: impl AsRef<Path>,
) -> Result<(), Error> {
    let outside = || Error::new("OUT_DIR is not set").with_help("outside build.rs, use `generate`");
    let out = Path::new(&env::var_os("OUT_DIR").ok_or_else(outside)?).join(name);
    let generated = generate(file)?;
    // A line break in a file's name would start an instruction of its own.
    for input in generated.inputs() {
        println!("cargo::rerun-if-changed={}", input.to_string_lossy().replace(['\n', '\r'], "?"));
    }
    for warning in generated.warnings() {
        warning.to_string().lines().for_each(|line| println!("cargo::warning={line}"));
    }
    fs::write(&out, generated.code())
        .map_err(|error| Error::new(format!("cannot write it: {error}")).in_file(&out))
}
