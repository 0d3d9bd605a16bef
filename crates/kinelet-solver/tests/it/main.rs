//! The tests of `kinelet-solver`, one module to a topic.
#![allow(clippy::disallowed_methods)]

/// Makes an `f32` and an `f64` test of each generic function named.
macro_rules! in_both_precisions {
    ($($name:ident),* $(,)?) => {
        mod in_f32 {
            $(#[test] fn $name() { super::$name::<f32>() })*
        }
        mod in_f64 {
            $(#[test] fn $name() { super::$name::<f64>() })*
        }
    };
}

mod archive;
mod contact;
mod convergence;
#[cfg(feature = "std")]
mod diagnostics;
mod laws;
mod oracle;
mod proximal;
mod qp;
mod random;
mod recorded;
mod refusal;
mod rows;
