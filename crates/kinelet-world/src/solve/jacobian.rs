//! Turning loads on bodies into a scaled row, with its reach through the joints.

use kinelet_math::{Real, Wrench};

use super::{Factors, add_scaled, dot3, dot6};
use crate::World;
use crate::pool::Span;

/// Six entries of a scaled row `b`.
#[derive(Clone, Copy)]
pub(crate) struct Part<T> {
    /// The six entries of `u` that they meet: a body's index.
    pub(crate) slot: u32,
    pub(crate) values: [T; 6],
}

/// Three entries of `y`.
#[derive(Clone, Copy)]
pub(crate) struct Coupling<T> {
    pub(crate) block: u32,
    pub(crate) values: [T; 3],
}

/// A row's direction, which several rows may share.
#[derive(Clone, Copy)]
pub(crate) struct Jacobian<T> {
    pub(crate) parts: Span,
    pub(crate) couplings: Span,
    /// `J v_free`.
    pub(crate) free_rate: T,
    /// `b·b`: the inverse mass if there were no joints.
    pub(crate) bare: T,
    /// `b·b − y·y`.
    pub(crate) inverse_mass: T,
}

/// A gear acts on four bodies; nothing acts on more.
const MOST_SIDES: usize = 4;

impl<T: Real> World<'_, T> {
    /// Stores the row whose unit force puts these loads on these bodies. The joints must be
    /// factored and their `work` clear. `reserve` has made sure of the room.
    #[inline(never)]
    pub(crate) fn jacobian(&mut self, sides: &[(u32, Wrench<T>)]) -> Jacobian<T> {
        let parts = &mut self.rows.parts;
        let start = parts.len();
        let mut free_rate = T::ZERO;
        // The next block on each side's path to the root of the elimination tree, or −1.
        let mut paths = [-1_i32; MOST_SIDES];
        for (&(slot, ref side), path) in sides.iter().zip(&mut paths) {
            let Some(body) = self.bodies.at(slot) else { continue };
            free_rate += side.power(&body.free);
            if !body.is_dynamic() {
                continue;
            }
            *path = body.last_block as i32;
            let values = body.scale(&self.implicit, side);
            match parts.iter_mut().skip(start).find(|part| part.slot == slot) {
                Some(part) => add_scaled(&mut part.values, &values, T::ONE),
                None => _ = parts.push(Part { slot, values }),
            }
        }
        let own = Span::new(start, parts.len());
        let parts = own.of(parts);
        let bare = parts.iter().fold(T::ZERO, |sum, part| sum + dot6(&part.values, &part.values));

        let couplings = &mut self.rows.couplings;
        let start = couplings.len();
        let mut inverse_mass = bare;
        let Factors { blocks, entries, .. } = &mut self.factors;
        loop {
            let index = paths.into_iter().fold(-1, i32::max);
            let Some((lower, [block, ..])) = blocks.split_at_mut_checked(index as usize) else {
                break;
            };
            for side in &block.sides {
                if let Some(part) = parts.iter().find(|part| part.slot == side.body) {
                    side.add_rates(&mut block.work, &part.values);
                }
            }
            Factors::eliminate(block, lower, entries);
            let values = core::mem::replace(&mut block.work, [T::ZERO; 3]);
            inverse_mass -= dot3(&values, &values);
            couplings.push(Coupling { block: index as u32, values });
            paths = paths.map(|path| if path == index { block.parent as i32 } else { path });
        }
        let couplings = Span::new(start, couplings.len());
        Jacobian { parts: own, couplings, free_rate, bare, inverse_mass }
    }
}
