//! The inverse mass of a robot with mimic joints, whose branches the articulated-body algorithm cannot
//! tie together: `M + h D = L Lᵀ` as a whole matrix, and `S = L⁻ᵀ`.

use kinelet_math::{Real, Wrench, sqrt};

use super::axis::{Axis, spread};
use super::stages::Joints;
use crate::pool::{Rolled, rolled};
use crate::solve::Rows;

type Factor<T> = fn(&mut [Axis<T>], &mut [T], &mut [T], &mut Joints<'_, T>) -> Option<()>;
type Unscale<T> = fn(&[T], &[T], &mut [T]) -> Option<()>;

/// This module's functions. Only a robot that needs them has them, so other firmware links none.
#[derive(Clone, Copy)]
pub(super) struct Dense<T: Real> {
    pub(super) factor: Factor<T>,
    pub(super) unscale: Unscale<T>,
    pub(super) store_row: fn(Row<'_, T>, &mut Rows<'_, T>) -> Option<()>,
}

impl<T: Real> Dense<T> {
    pub(super) const FUNCTIONS: Self = Self { factor, unscale, store_row };
}

/// One of several interleaved rows, to store.
pub(super) struct Row<'a, T: Real> {
    pub(super) axes: &'a [Axis<T>],
    pub(super) factors: &'a [T],
    /// Forces on the freedoms themselves, which are overwritten.
    pub(super) forces: &'a mut [T],
    /// An axis, and a load about its origin.
    pub(super) load: (u32, Wrench<T>),
    /// The first part of the rows, this row's place among them, and their number.
    pub(super) place: [usize; 3],
    pub(super) first_slot: u32,
}

/// The entries of a lower triangle of `rows` rows.
pub(crate) const fn triangle(rows: usize) -> usize {
    rows.saturating_mul(rows + 1) / 2
}

/// Writes `L`, with its diagonal inverted, and the scaled `forces`.
fn factor<T: Real>(
    mut axes: &mut [Axis<T>],
    matrix: &mut [T],
    forces: &mut [T],
    joints: &mut Joints<'_, T>,
) -> Option<()> {
    matrix.fill(T::ZERO);
    forces.fill(T::ZERO);
    while let Some((axis, earlier)) = axes.split_last_mut() {
        let (own, response) =
            (axis.freedom as usize, axis.inertia.along(&axis.direction, axis.turns));
        *forces.get_mut(own)? += axis.bears(&axis.load);
        *matrix.get_mut(triangle(own) + own)? += axis.bears(&response);
        spread(earlier, axis.parent, axis.pass_up(&response), &mut |other, mass| {
            if let Some(entry) = matrix.get_mut(triangle(own.max(other)) + own.min(other)) {
                // Two axes of one freedom meet on the diagonal, from both sides.
                *entry += if other == own { mass + mass } else { mass };
            }
        });
        if let Some(parent) = earlier.get_mut(axis.parent as usize) {
            parent.load += axis.pass_up(&axis.load);
            parent.inertia.add(&axis.inertia.seen_from(&axis.offset));
        }
        axes = earlier;
    }
    for (i, force) in forces.iter_mut().enumerate() {
        let (above, rest) = matrix.split_at_mut_checked(triangle(i))?;
        let (diagonal, row) = rest.get_mut(..i + 1)?.split_last_mut()?;
        (*diagonal, *force) = joints.complete(i, *diagonal, *force)?;
        for j in 0..i {
            let (left, entry) = row.get_mut(..j + 1)?.split_last_mut().map(|(a, b)| (b, a))?;
            *entry = substitute(above, left, *entry)?;
            *diagonal -= *entry * *entry;
        }
        *diagonal = T::ONE / sqrt(*diagonal);
    }
    scale(matrix, forces)
}

/// The next entry of `L⁻¹ b` after `solved`, where that of `b` is `next`.
#[inline(never)]
fn substitute<T: Real>(factors: &[T], solved: &[T], next: T) -> Option<T> {
    let row = factors.get(triangle(solved.len())..)?;
    let rest = solved.iter().zip(row).rolled().fold(next, |rest, (&x, &entry)| rest - x * entry);
    Some(rest * *row.get(solved.len())?)
}

/// `x ← L⁻¹ x`.
fn scale<T: Real>(factors: &[T], x: &mut [T]) -> Option<()> {
    for i in 0..x.len() {
        let (next, solved) = x.get_mut(..i + 1)?.split_last_mut()?;
        *next = substitute(factors, solved, *next)?;
    }
    Some(())
}

/// `changes = L⁻ᵀ scaled`.
fn unscale<T: Real>(factors: &[T], scaled: &[T], mut changes: &mut [T]) -> Option<()> {
    changes.iter_mut().zip(scaled).rolled().for_each(|(change, &scaled)| *change = scaled);
    while let Some((change, earlier)) = changes.split_last_mut() {
        let row = factors.get(triangle(earlier.len())..)?;
        *change *= *row.get(earlier.len())?;
        earlier.iter_mut().zip(row).rolled().for_each(|(other, &entry)| *other -= entry * *change);
        changes = earlier;
    }
    Some(())
}

fn store_row<T: Real>(row: Row<'_, T>, rows: &mut Rows<'_, T>) -> Option<()> {
    let Row { axes, factors, forces, load: (tip, load), place: [start, place, width], first_slot } =
        row;
    spread(axes, tip, load, &mut |freedom, force| {
        forces.get_mut(freedom).into_iter().for_each(|sum| *sum += force);
    });
    scale(factors, forces)?;
    for (slot, scaled) in (first_slot..).zip(forces.chunks(6)) {
        rolled();
        let part = rows.parts_at(start, slot, width).of_mut(&mut rows.parts).get_mut(place)?;
        part.values.iter_mut().zip(scaled).for_each(|(value, &scaled)| *value += scaled);
    }
    Some(())
}
