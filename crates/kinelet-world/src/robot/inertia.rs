//! A robot's mass matrix, stored and factored along its tree.
//!
//! Two freedoms are coupled only if one carries the other, so each row keeps just its ancestors'
//! entries, root first. An ancestor's row then lines up with the start of its descendant's, and
//! `M = Lᵀ L`, taken from the leaves inwards, has no fill. The robot's root of its inverse mass is
//! `S = L⁻¹`. Freedoms are in depth-first order, so a pass over them can keep one value for each
//! depth of the path that it is on, and never looks an ancestor up.

use crate::pool::{Rolled, rolled};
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
pub(super) fn factor<T: Real>(
    freedoms: &[Freedom<T>],
    matrices: &mut [T],
    scratch: &mut [T],
) -> Option<()> {
    // What the freedoms done so far take from the rows of the current path, as a packed triangle.
    let triangle = |rows: usize| rows * (rows + 1) / 2;
    let deepest = freedoms.iter().rolled().fold(0, |deepest, it| it.row.len().max(deepest));
    let owed = scratch.get_mut(..triangle(deepest))?;
    owed.fill(T::ZERO);
    for freedom in freedoms.iter().rev() {
        let row = freedom.row.of_mut(matrices);
        let (mut above, own) = owed.split_at_mut_checked(triangle(row.len()) - row.len())?;
        let (diagonal, row) = row.split_last_mut()?;
        let root = T::ONE / sqrt(*diagonal - core::mem::take(own.get_mut(row.len())?));
        *diagonal = root;
        for index in 0..row.len() {
            let entry = (row[index] - core::mem::take(own.get_mut(index)?)) * root;
            row[index] = entry;
            for (owed, &other) in above.split_off_mut(..index + 1)?.iter_mut().zip(&*row) {
                *owed += entry * other;
            }
        }
    }
    Some(())
}

/// `x ← L⁻ᵀ x`. `path` is scratch as long as `x`.
#[inline(never)]
pub(super) fn scale<T: Real>(
    freedoms: &[Freedom<T>],
    factors: &[T],
    x: &mut [T],
    path: &mut [T],
) -> Option<()> {
    path.get_mut(..x.len())?.fill(T::ZERO);
    for (freedom, x) in freedoms.iter().zip(x).rev() {
        let (&diagonal, row) = freedom.row.of(factors).split_last()?;
        let value = (*x - core::mem::take(path.get_mut(row.len())?)) * diagonal;
        path.iter_mut().zip(row).for_each(|(owed, &entry)| *owed += entry * value);
        *x = value;
    }
    Some(())
}

/// `x ← L⁻¹ x`. `path` is scratch as long as `x`.
#[inline(never)]
pub(super) fn unscale<T: Real>(
    freedoms: &[Freedom<T>],
    factors: &[T],
    x: &mut [T],
    path: &mut [T],
) -> Option<()> {
    for (freedom, x) in freedoms.iter().zip(x) {
        let (&diagonal, row) = freedom.row.of(factors).split_last()?;
        *x = row.iter().zip(&*path).fold(*x, |rest, (&entry, &above)| rest - entry * above)
            * diagonal;
        *path.get_mut(row.len())? = *x;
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
