//! The mechanism of a robot whose drives file closes loops, seen from its driven joints.

use super::generated::{self, CHAIN, CHAIN_DRIVEN, CHAIN_WORDS, Specialized};
use crate::status::Outcome;
use kinelet::robot::{ClosedChain, JointFriction};
use kinelet::state::Word;

pub(super) type Mechanism = ClosedChain<'static, f32, Specialized>;

pub(super) const WORDS: usize = CHAIN_WORDS;
pub(super) const POSITIONS: usize = CHAIN_DRIVEN.len();
pub(super) const VELOCITIES: usize = CHAIN_DRIVEN.len();

pub(super) const FRICTIONS: [JointFriction<f32>; VELOCITIES] = {
    let (mut laws, mut i) = ([JointFriction::NONE; VELOCITIES], 0);
    while i < VELOCITIES {
        laws[i] = generated::FRICTIONS[CHAIN_DRIVEN[i]];
        i += 1;
    }
    laws
};

/// The index in the tree's `v` of an entry of this mechanism's.
pub(super) fn tree_index(joint: usize) -> Option<usize> {
    CHAIN_DRIVEN.get(joint).copied()
}

pub(super) fn new(memory: &'static mut [Word]) -> Outcome<Mechanism> {
    Ok(ClosedChain::new(Specialized, &CHAIN, memory)?)
}

pub(super) fn follow(chain: &mut Mechanism, q: &[f32]) -> Outcome {
    Ok(chain.follow(q)?)
}
