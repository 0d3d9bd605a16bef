//! The world against closed forms, identities and reference trajectories.
//!
//! Each topic is compiled twice, with `T` as `f32` and as `f64`, so that a test is written once
//! with plain literals. A new topic goes in both lists, and starts with `use super::rig::*`.
#![allow(clippy::disallowed_methods, reason = "expected values come from other code")]
#![allow(clippy::duplicate_mod, reason = "each topic is compiled in both precisions")]

#[path = "."]
mod single {
    type T = f32;
    mod batches;
    mod bodies;
    mod colliders;
    mod coupler;
    mod drives;
    mod editing;
    mod effects;
    mod error_control;
    mod faults;
    mod friction;
    mod gears;
    mod impacts;
    mod joints;
    mod linearization;
    mod links;
    mod loops;
    mod memory;
    mod pads;
    mod passivity;
    mod props;
    mod random_calls;
    mod random_parts;
    mod random_passive;
    mod resting;
    mod rig;
    mod rigging;
    mod robots;
    mod snapshots;
    mod springs;
    mod stateful;
}

#[path = "."]
mod double {
    type T = f64;
    mod batches;
    mod bodies;
    mod colliders;
    mod convergence;
    mod coupler;
    mod drives;
    mod editing;
    mod effects;
    mod error_control;
    mod faults;
    mod friction;
    mod gears;
    mod impacts;
    mod joints;
    mod linearization;
    mod links;
    mod loops;
    mod memory;
    mod pads;
    mod passivity;
    mod props;
    mod random_calls;
    mod random_parts;
    mod random_passive;
    mod resting;
    mod rig;
    mod rigging;
    mod robots;
    mod snapshots;
    mod springs;
    mod stateful;
    mod substeps;
}
