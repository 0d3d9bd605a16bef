//! The mechanism of a robot with no loops. `chain` has the same items for one with loops.

use super::generated::Specialized;
pub(super) use super::generated::{FRICTIONS, POSITIONS, VELOCITIES};
use crate::status::Outcome;
use kinelet::state::Word;

pub(super) type Mechanism = Specialized;

pub(super) const WORDS: usize = 0;

pub(super) fn tree_index(joint: usize) -> Option<usize> {
    (joint < VELOCITIES).then_some(joint)
}

pub(super) fn new(_: &'static mut [Word]) -> Outcome<Mechanism> {
    Ok(Specialized)
}

pub(super) fn follow(_: &mut Mechanism, _: &[f32]) -> Outcome {
    Ok(())
}
