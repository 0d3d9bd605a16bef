//! Tests of `kinelet-state` through its public API.
#![allow(clippy::disallowed_methods, reason = "expected values come from the standard library")]

/// Runs each generic function as a test in `f32` and in `f64`.
macro_rules! in_both_precisions {
    ($($name:ident),+ $(,)?) => {
        mod single { $(#[test] fn $name() { super::$name::<f32>() })+ }
        mod double { $(#[test] fn $name() { super::$name::<f64>() })+ }
    };
}

mod buffer;
mod components;
mod integrator;
mod memory;
#[cfg(feature = "std")]
mod recorder;
mod time;
