//! Constraint rows and the laws of friction and restitution.
#![no_std]

mod constraint;
mod friction;
mod kind;
mod law_error;
mod restitution;
mod row;
mod two_blocks;
mod variables;

pub use constraint::{Constraint, Packed};
pub use friction::Friction;
pub use kind::{Kind, Mode};
pub use law_error::LawError;
pub use restitution::Restitution;
pub use row::Row;
pub use two_blocks::{TwoBlocks, TwoBodies};
pub use variables::{Block, Variables};
