//! Proof that the `no_std` crates reach no panic: the handler calls a symbol that does not exist,
//! so this links only if nothing can call the handler. It is never run.
//!
//! Each crate has a module that takes every input from [`any`] and gives every result to [`keep`].
#![no_std]
#![no_main]

mod component;
mod contact;
mod control;
mod hal;
mod handler;
mod haptics;
mod math;
mod measure;
mod rigid;
mod robot;
mod shape;
mod snapshot;
mod solver;
mod state;
mod world;
mod world_robot;

use core::hint::black_box;

/// One function for each crate. Each is built for `f32` and `f64`.
fn calls<T: kinelet_math::Real>() {
    component::calls::<T>();
    contact::calls::<T>();
    control::calls::<T>();
    hal::calls::<T>();
    haptics::calls::<T>();
    math::calls::<T>();
    measure::calls::<T>();
    rigid::calls::<T>();
    robot::calls::<T>();
    shape::calls::<T>();
    snapshot::calls::<T>();
    solver::calls::<T>();
    state::calls::<T>();
    world::calls::<T>();
    world_robot::calls::<T>();
}

/// A value that the optimiser knows nothing about, of any type: a number, a slice, a `&mut` to a
/// whole world.
fn any<V>() -> V {
    // SAFETY: this program is linked and never run.
    unsafe { black_box(core::ptr::dangling::<V>()).read() }
}

/// Makes the optimiser compute `value`.
fn keep<V>(value: V) {
    black_box(value);
}

#[cortex_m_rt::entry]
fn main() -> ! {
    calls::<f32>();
    calls::<f64>();
    loop {
        cortex_m::asm::wfi();
    }
}
