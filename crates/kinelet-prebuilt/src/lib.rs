//! Compiles the world in `f32` and `f64`, for the crates that depend on this one to reuse.
//!
//! A generic function is compiled in the crate that gives it its types, at that crate's level of
//! optimisation. Below `opt-level = 2`, rustc reuses a copy that a dependency already has. So a debug
//! build optimises this crate, and leaves the readers and the command, which are twice its size,
//! unoptimised. A function that is missing here still works, only slower.
#![cfg(reused)]

use kinelet_math::Real;
use kinelet_robot::{Dynamics, Robot};
use kinelet_shape::{ConvexHull, TriangleMesh};
use kinelet_world::{ConstantForce, Coupler, World};
use std::hint::black_box;

#[used]
static PRECISIONS: [fn(); 2] = [instantiate::<f32>, instantiate::<f64>];

/// Never called. Taking a function's address compiles it, and all that it calls.
fn instantiate<T: Real>() {
    black_box([
        World::<T>::add_body as *const (),
        World::<T>::add_collider as *const (),
        World::<T>::add_joint as *const (),
        World::<T>::add_link as *const (),
        World::<T>::add_robot as *const (),
        World::<T>::add_spring as *const (),
        // With what a scene lends to each step.
        World::<T>::step_with::<(&mut [ConstantForce<T>], &mut [Coupler<T>])> as *const (),
        World::<T>::kinetic_energy as *const (),
        World::<T>::potential_energy as *const (),
        Robot::<T>::gravity_torques as *const (),
        ConvexHull::<T>::build as *const (),
        ConvexHull::<T>::build_simplified as *const (),
        TriangleMesh::<T>::build as *const (),
    ]);
}
