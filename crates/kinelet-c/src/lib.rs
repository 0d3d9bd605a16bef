//! Kinelet for C and C++ firmware. `cargo xtask c-library` builds it, and `docs/guide/c.md` is its manual.
//!
//! There is a module for each topic. Doc comments become `include/kinelet.h`, whose opening lines
//! are the contract that makes every `unsafe` here sound. Each exported `static` is a size, and
//! becomes a macro in `kinelet_sizes.h`, with its value for the target.
#![no_std]
#![allow(unsafe_code, reason = "C passes pointers")]
#![allow(non_camel_case_types, missing_debug_implementations, reason = "these are C's types")]
#![allow(clippy::missing_safety_doc, reason = "the header gives one contract for all")]

// The dev profile unwinds, which only `std` can.
#[cfg(panic = "unwind")]
extern crate std;

pub mod arithmetic;
pub mod control;
pub mod estimator;
pub mod haptics;
mod pointers;
#[cfg(any(scene, robot))]
pub mod pose;
#[cfg(robot)]
pub mod robot;
#[cfg(scene)]
pub mod scene;
pub mod status;

#[cfg(panic = "abort")]
#[panic_handler]
fn panic(_: &core::panic::PanicInfo<'_>) -> ! {
    unsafe extern "C" {
        safe fn abort() -> !;
    }
    abort()
}
