//! Tests of the public API.
#![allow(clippy::disallowed_methods)]

/// Declares a test that runs a generic function in both precisions.
macro_rules! in_both_precisions {
    ($($name:ident),* $(,)?) => {
        mod single { $(#[test] fn $name() { super::$name::<f32>(); })* }
        mod double { $(#[test] fn $name() { super::$name::<f64>(); })* }
    };
}

/// How many random cases of each kind to try.
fn trials() -> u64 {
    std::env::var("KINELET_SHAPE_TRIALS").map_or(200, |count| count.parse().unwrap())
}

mod against_parry;
mod broad_phase;
mod building;
mod mass;
mod meshes;
mod patches;
mod specimens;
