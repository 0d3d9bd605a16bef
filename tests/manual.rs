//! Runs the Rust in the manual as documentation tests. A crate runs that of its own `manual.md`.
#![cfg(doctest)]

#[doc = include_str!("../README.md")]
struct FrontPage;

#[doc = include_str!("../docs/guide/control.md")]
struct Control;

#[doc = include_str!("../docs/guide/faults.md")]
struct Faults;

#[doc = include_str!("../docs/reference/generated.md")]
struct Generated;

#[doc = include_str!("../docs/reference/sizing.md")]
struct Sizing;

#[doc = include_str!("api/programs-0.1.0.md")]
struct Released;
