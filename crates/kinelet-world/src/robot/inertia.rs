//! A robot's mass matrix, stored and factored along its tree.
//!
//! Two freedoms are coupled only if one carries the other, so each row keeps just its ancestors'
//! entries, root first. An ancestor's row then lines up with the start of its descendant's, and
//! `M = Lᵀ L`, taken from the leaves inwards, has no fill. The robot's root of its inverse mass is
//! `S = L⁻¹`.

use crate::pool::rolled;
use kinelet_math::{Real, sqrt};

use super::Freedom;

/// Calls `visit` with each ancestor of `freedom`, nearest first, and its item of a list that has
/// one for each, root first.
#[inline(always)]
fn ancestors<'f, T: Real, U>(
    freedoms: &'f [Freedom<T>],
    freedom: &Freedom<T>,
    items: impl DoubleEndedIterator<Item = U>,
    mut visit: impl FnMut(usize, &'f Freedom<T>, U),
) {
    let mut index = freedom.parent as usize;
    for item in items.rev() {
        rolled();
        let Some(ancestor) = freedoms.get(index) else { return };
        visit(index, ancestor, item);
        index = ancestor.parent as usize;
    }
}

/// Copies the entries that are kept out of a whole matrix.
pub(super) fn pack<T: Real>(freedoms: &[Freedom<T>], whole: &[T], matrices: &mut [T]) {
    let lines = whole.chunks_exact(freedoms.len().max(1));
    for (own, (freedom, line)) in freedoms.iter().zip(lines).enumerate() {
        let Some((diagonal, row)) = freedom.row.of_mut(matrices).split_last_mut() else { continue };
        *diagonal = line.get(own).copied().unwrap_or(T::ZERO);
        ancestors(freedoms, freedom, row.iter_mut(), |index, _, entry| {
            *entry = line.get(index).copied().unwrap_or(T::ZERO);
        });
    }
}

/// `vᵀ M v / 2`.
pub(super) fn kinetic_energy<T: Real>(freedoms: &[Freedom<T>], matrices: &[T]) -> T {
    freedoms.iter().fold(T::ZERO, |energy, freedom| {
        let Some((diagonal, row)) = freedom.row.of(matrices).split_last() else { return energy };
        let mut momentum = *diagonal * freedom.now.velocity * T::HALF;
        ancestors(freedoms, freedom, row.iter(), |_, it, entry| {
            momentum += *entry * it.now.velocity
        });
        energy + momentum * freedom.now.velocity
    })
}

/// Replaces `M` by `L`, with its diagonal inverted. A freedom with no inertia makes it infinite.
#[inline(never)]
pub(super) fn factor<T: Real>(freedoms: &[Freedom<T>], matrices: &mut [T]) -> Option<()> {
    for freedom in freedoms.iter().rev() {
        let rows = matrices.get_mut(..freedom.row.end as usize)?;
        let (earlier, row) = rows.split_at_mut_checked(freedom.row.start as usize)?;
        let (diagonal, row) = row.split_last_mut()?;
        *diagonal = T::ONE / sqrt(*diagonal);
        row.iter_mut().for_each(|entry| *entry *= *diagonal);
        ancestors(freedoms, freedom, row.iter(), |_, ancestor, &scale| {
            ancestor.row.of_mut(earlier).iter_mut().zip(&*row).for_each(|(x, y)| *x -= scale * *y);
        });
    }
    Some(())
}

/// `x ← L⁻ᵀ x`.
#[inline(never)]
pub(super) fn scale<T: Real>(freedoms: &[Freedom<T>], factors: &[T], x: &mut [T]) -> Option<()> {
    for (own, freedom) in freedoms.iter().enumerate().rev() {
        let (diagonal, row) = freedom.row.of(factors).split_last()?;
        let value = *x.get(own)? * *diagonal;
        *x.get_mut(own)? = value;
        ancestors(freedoms, freedom, row.iter(), |index, _, &entry| {
            x.get_mut(index).into_iter().for_each(|x| *x -= entry * value);
        });
    }
    Some(())
}

/// `x ← L⁻¹ x`.
#[inline(never)]
pub(super) fn unscale<T: Real>(freedoms: &[Freedom<T>], factors: &[T], x: &mut [T]) -> Option<()> {
    for (own, freedom) in freedoms.iter().enumerate() {
        let (diagonal, row) = freedom.row.of(factors).split_last()?;
        let mut rest = *x.get(own)?;
        ancestors(freedoms, freedom, row.iter(), |index, _, &entry| {
            rest -= entry * x.get(index).copied().unwrap_or(T::ZERO);
        });
        *x.get_mut(own)? = rest * *diagonal;
    }
    Some(())
}

/// [`scale`] for three vectors that are zero off the path from the root to freedom `tip`, which is
/// how `path` holds them. Calls `visit` with each freedom's results, from the tip down.
#[inline(always)]
pub(super) fn scale_path<T: Real>(
    freedoms: &[Freedom<T>],
    factors: &[T],
    mut tip: usize,
    mut path: &mut [[T; 3]],
    mut visit: impl FnMut(usize, [T; 3]),
) -> Option<()> {
    while let Some((&mut [x, y, z], rest)) = path.split_last_mut() {
        let freedom = freedoms.get(tip)?;
        let (&diagonal, row) = freedom.row.of(factors).split_last()?;
        let values = [x * diagonal, y * diagonal, z * diagonal];
        for (other, &entry) in rest.iter_mut().zip(row) {
            rolled();
            (0..3).for_each(|k| other[k] -= entry * values[k]);
        }
        visit(tip, values);
        (tip, path) = (freedom.parent as usize, rest);
    }
    Some(())
}
