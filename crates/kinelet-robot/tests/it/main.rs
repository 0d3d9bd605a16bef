//! Tests of `kinelet-robot`, a module for each topic.

/// Runs each generic function as a test in `f32` and in `f64`.
macro_rules! both_precisions {
    ($($name:ident),* $(,)?) => {
        mod in_f32 {
            $(#[test] fn $name() { super::$name::<f32>() })*
        }
        mod in_f64 {
            $(#[test] fn $name() { super::$name::<f64>() })*
        }
    };
}

mod articulated;
mod chains;
mod closed_loop;
mod control;
mod derivatives;
mod drives;
mod extremes;
mod friction;
mod identities;
mod joints;
mod limits;
mod mechanisms;
mod models;
mod plant;
mod random;
mod regressors;
