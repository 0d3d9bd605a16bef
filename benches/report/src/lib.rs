//! Turns what `cargo xtask bench` measures into tables, beside the peers and the targets.
#![allow(missing_docs, missing_debug_implementations, reason = "only the task runner uses this")]

pub mod markdown;
pub mod records;
pub mod search;
mod tables;
pub mod targets;

pub use tables::pages;

use serde_json::{Map, Value};

/// Named results, as `--json` prints them.
pub type Figures = Map<String, Value>;

/// What was measured. Each record has a `benchmark` and an `engine`, and then its figures.
#[derive(Default)]
pub struct Results {
    pub chip: Vec<Figures>,
    pub host: Vec<Figures>,
    /// Kinelet's, in `f32`. A peer's is in its record of the host.
    pub accuracy: Vec<Figures>,
}
