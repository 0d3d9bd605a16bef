//! Turning loads on bodies into a scaled row, with its reach through the joints.

use crate::pool::Rolled;
use kinelet_math::{Real, Wrench};

use super::{Factors, Rows, Stored, add_scaled, dot3, dot6};
use crate::pool::Span;
use crate::{BodyKind, World};

/// Six entries of a scaled row `b`.
#[derive(Clone, Copy)]
pub(crate) struct Part<T> {
    /// The six entries of `u` that they meet: a body's index, or six of a robot's velocities.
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

impl<T: Real> Jacobian<T> {
    pub(crate) const EMPTY: Self = Self {
        parts: Span::EMPTY,
        couplings: Span::EMPTY,
        free_rate: T::ZERO,
        bare: T::ZERO,
        inverse_mass: T::ZERO,
    };
}

/// A gear acts on four bodies; nothing acts on more.
const MOST_SIDES: usize = 4;

/// [`World::store_rows`].
pub(crate) type StoreRows<'m, T> =
    fn(&mut World<'m, T>, &[(u32, &[Wrench<T>])], &mut [T]) -> Stored;

/// [`Factors::store_couplings`].
pub(super) type StoreCouplings<'m, T> =
    fn(&mut Factors<'m, T>, &mut Rows<'m, T>, Span, usize, [i32; MOST_SIDES]) -> Span;

impl<T: Real> Rows<'_, T> {
    /// Where the parts for `slot` are, of `width` rows that are stored together from `start` on:
    /// found, or else added as zeros.
    #[inline(never)]
    pub(crate) fn parts_at(&mut self, start: usize, slot: u32, width: usize) -> Span {
        let stored = self.parts.get(start..).unwrap_or_default();
        let found = stored.iter().rolled().position(|part| part.slot == slot);
        let first = start + found.unwrap_or(stored.len());
        for _ in (0..width).filter(|_| found.is_none()).rolled() {
            if let Some(part) = self.parts.grow() {
                part.slot = slot;
                (0..6).for_each(|k| part.values[k] = T::ZERO);
            }
        }
        Span::new(first, first + width)
    }

    /// The single row that has these parts and couplings.
    pub(crate) fn measure(&self, parts: Span, couplings: Span, free_rate: T) -> Jacobian<T> {
        let squares = parts.of(&self.parts).iter().rolled().map(|it| dot6(&it.values, &it.values));
        let bare = squares.fold(T::ZERO, |sum, square| sum + square);
        let squares =
            couplings.of(&self.couplings).iter().rolled().map(|it| dot3(&it.values, &it.values));
        let inverse_mass = squares.fold(bare, |rest, square| rest - square);
        Jacobian { parts, couplings, free_rate, bare, inverse_mass }
    }
}

impl<T: Real> World<'_, T> {
    /// Stores the row whose unit force puts these loads on these bodies.
    #[inline(never)]
    pub(crate) fn jacobian(&mut self, sides: &[(u32, Wrench<T>)]) -> Jacobian<T> {
        let mut single: [(u32, &[Wrench<T>]); MOST_SIDES] = [(0, &[]); MOST_SIDES];
        for (to, (body, load)) in single.iter_mut().zip(sides).rolled() {
            *to = (*body, core::slice::from_ref(load));
        }
        let mut free_rate = [T::ZERO];
        let stored = self.store_rows(single.get(..sides.len()).unwrap_or_default(), &mut free_rate);
        self.rows.measure(stored.parts, stored.couplings, free_rate[0])
    }

    /// Stores one row or three on the same bodies, interleaved, and adds each `J v_free` to
    /// `free_rates`. The joints must be factored and their `work` clear. `reserve` has made sure of
    /// the room.
    #[inline(never)]
    pub(crate) fn store_rows(
        &mut self,
        sides: &[(u32, &[Wrench<T>])],
        free_rates: &mut [T],
    ) -> Stored {
        let (start, width) = (self.rows.parts.len(), free_rates.len());
        // The first block on each side's path to the root of the elimination tree, or −1.
        let mut paths = [-1_i32; MOST_SIDES];
        for (&(slot, loads), path) in sides.iter().zip(&mut paths).rolled() {
            let Some(body) = self.bodies.at(slot) else { continue };
            if body.kind == BodyKind::Fixed {
                continue;
            }
            for (rate, load) in free_rates.iter_mut().zip(loads).rolled() {
                *rate += load.power(&body.free);
            }
            if body.kind == BodyKind::Link {
                self.robots.store_link_rows.and_then(|store| store(self, slot, loads, start));
            } else if body.is_dynamic() {
                *path = body.last_block as i32;
                // A gear can have one body twice.
                let parts = self.rows.parts_at(start, slot, width).of_mut(&mut self.rows.parts);
                for (part, load) in parts.iter_mut().zip(loads).rolled() {
                    add_scaled(&mut part.values, &body.scale(&self.implicit, load), T::ONE);
                }
            }
        }
        let parts = Span::new(start, self.rows.parts.len());
        let store = self.factors.store_couplings.filter(|_| paths != [-1; MOST_SIDES]);
        let couplings = store.map_or(Span::EMPTY, |store| {
            store(&mut self.factors, &mut self.rows, parts, width, paths)
        });
        Stored { parts, couplings }
    }
}

impl<'m, T: Real> Factors<'m, T> {
    /// `y = L⁻¹ B bᵀ` for `width` interleaved rows, which is zero off the bodies' `paths`.
    #[inline(never)]
    pub(crate) fn store_couplings(
        &mut self,
        rows: &mut Rows<'m, T>,
        parts: Span,
        width: usize,
        paths: [i32; MOST_SIDES],
    ) -> Span {
        let (parts, couplings) = (parts.of(&rows.parts), &mut rows.couplings);
        let Self { blocks, entries, .. } = self;
        let start = couplings.len();
        for row in 0..width {
            let (mut paths, mut at) = (paths, start + row);
            loop {
                let index = paths.into_iter().fold(-1, i32::max);
                let Some((lower, [block, ..])) = blocks.split_at_mut_checked(index as usize) else {
                    break;
                };
                for side in &block.sides {
                    let first = parts.iter().rolled().position(|part| part.slot == side.body);
                    if let Some(part) = first.and_then(|first| parts.get(first + row)) {
                        side.add_rates(&mut block.work, &part.values);
                    }
                }
                Factors::eliminate::<3>(block, lower, entries);
                let values = core::mem::replace(&mut block.work, [T::ZERO; 3]);
                if row == 0 {
                    couplings.set_len(at + width);
                }
                if let Some(coupling) = couplings.get_mut(at) {
                    *coupling = Coupling { block: index as u32, values };
                }
                at += width;
                paths = paths.map(|path| if path == index { block.parent as i32 } else { path });
            }
        }
        Span::new(start, couplings.len())
    }
}
