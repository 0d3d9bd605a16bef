//! What each fuzz target does with its input, and the inputs that it starts from.
//!
//! A refusal is the usual outcome, and is only printed to a string. A fault is a panic, a broken
//! assertion, or too much time or memory.

pub mod mesh;
pub mod mjcf;
pub mod motion;
pub mod numbers;
pub mod recording;
pub mod scene;
pub mod snapshot;
pub mod urdf;

use kinelet_model::Error;
use std::path::{Path, PathBuf};
use std::{env, fs, process};

/// Longer than this, a message has repeated a user's text without cutting it short.
const MESSAGE_BYTES: usize = 64 << 10;

/// Writes `seeds` to the folder that `KINELET_FUZZ_CORPUS` names, if it is set.
pub fn sow(seeds: fn() -> Vec<Vec<u8>>) {
    let Some(corpus) = env::var_os("KINELET_FUZZ_CORPUS") else { return };
    for (number, seed) in seeds().iter().enumerate() {
        fs::write(Path::new(&corpus).join(format!("seed-{number}")), seed).unwrap();
    }
}

/// A file of the checkout.
fn sample(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}

fn read_sample(path: &str) -> Vec<u8> {
    fs::read(sample(path)).unwrap()
}

/// A new folder, for a reader that takes only a file.
fn scratch() -> PathBuf {
    let folder = env::temp_dir().join(format!("kinelet-fuzz-{}", process::id()));
    fs::create_dir_all(&folder).unwrap();
    folder
}

/// Checks that an error or a warning is fit for a terminal.
fn show(error: &Error) {
    let text = error.to_string();
    assert!(!error.message().is_empty() && text.len() < MESSAGE_BYTES, "{text}");
    assert!(!text.contains(|c: char| c.is_control() && c != '\n'), "{text:?}");
    assert!(!error.message().ends_with("; a bug"), "{text}");
}
