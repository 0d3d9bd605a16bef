//! Runs the code in the manual's pages as documentation tests.
#![cfg(doctest)]

#[doc = include_str!("../README.md")]
struct FrontPage;

#[doc = include_str!("../docs/control.md")]
struct Control;

#[doc = include_str!("../docs/hardware.md")]
struct Hardware;

#[doc = include_str!("../docs/measures.md")]
struct Measures;

#[doc = include_str!("../docs/motion.md")]
struct Motion;

#[doc = include_str!("../docs/optimal-control.md")]
struct OptimalControl;

#[doc = include_str!("../docs/recorder.md")]
struct Recorder;

#[doc = include_str!("../docs/robots.md")]
struct Robots;

#[doc = include_str!("../docs/sizing.md")]
struct Sizing;

#[doc = include_str!("../docs/snapshots.md")]
struct Snapshots;

#[doc = include_str!("../docs/state.md")]
struct State;
