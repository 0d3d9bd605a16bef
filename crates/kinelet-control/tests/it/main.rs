//! The crate's tests, as one program.
#![allow(clippy::disallowed_methods)]

mod lqr;
mod moves;
mod mpc;
mod random_moves;
mod reduction;
mod trajectory;
