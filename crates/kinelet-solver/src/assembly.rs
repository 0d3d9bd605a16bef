//! Rows and blocks as one symmetric sparse system, for a solver from elsewhere.

use kinelet_math::{Real, all_finite};

use crate::blocks::resolve;
use crate::error::{at_least, exactly};
use crate::factor::{Factor, triangle};
use crate::slice::{at, cut, part, part_mut, put};
use crate::{Blocks, Constraint, RowDefect, SolveError, Variables};

impl<T: Real, V: Variables<T>> Blocks<'_, T, V> {
    /// Where the block at `index` starts among the unknowns: the number of velocities in the
    /// dynamic blocks before it.
    pub fn offset(&self, index: usize) -> usize {
        self.blocks.iter().take(index).filter(|block| block.is_dynamic()).map(V::dimension).sum()
    }

    /// The number of unknowns: the velocities of the dynamic blocks, then the active rows.
    pub fn system_size<C: Constraint<T>>(&self, rows: &[C]) -> usize {
        self.offset(usize::MAX) + rows.iter().filter(|row| row.row().is_active()).count()
    }

    /// Gives `entry(row, column, value)` a row's Jacobians at their blocks' offsets, in row
    /// `position` and again in column `position`, and minus its softness on the diagonal.
    #[doc(alias = "Build_Cq")]
    pub fn assemble_row(
        &self,
        row: &(impl Constraint<T> + ?Sized),
        position: usize,
        mut entry: impl FnMut(usize, usize, T),
    ) -> Result<(), SolveError> {
        let [first, mut second] = resolve(self.blocks, row).map_err(|defect| defect.at(0))?;
        let same = second.take_if(|second| first.is_some_and(|first| first.0 == second.0));
        let extra = same.map(|end| end.2).unwrap_or_default();
        for (index, block, jacobian) in [first, second].into_iter().flatten() {
            let offset = self.offset(index);
            for (k, &value) in jacobian.iter().enumerate().filter(|_| block.is_dynamic()) {
                entry(position, offset + k, value + at(extra, k));
                entry(offset + k, position, value + at(extra, k));
            }
        }
        entry(position, position, -row.row().softness());
        Ok(())
    }

    /// Gives `entry(row, column, value)` both triangles of the matrix below, each entry once, and
    /// fills `right_side`, whose length is [`system_size`](Self::system_size).
    ///
    /// ```text
    /// ⎡ M      Jᵀ     ⎤ ⎡ Δv ⎤   ⎡       0       ⎤
    /// ⎣ J   −softness ⎦ ⎣ −λ ⎦ = ⎣ −(J v + bias) ⎦
    /// ```
    ///
    /// Its solution has `c = 0` in every active row; limits on impulses are left to the caller.
    /// Zeros within a block are given too, so that the pattern holds as the blocks move. After an
    /// error, discard what was given.
    pub fn assemble<C: Constraint<T>>(
        &mut self,
        rows: &[C],
        right_side: &mut [T],
        mut entry: impl FnMut(usize, usize, T),
    ) -> Result<(), SolveError> {
        let largest = self.largest();
        let needed = triangle(largest).saturating_add(largest.saturating_mul(2));
        at_least("the buffer", needed, self.buffer.len())?;
        exactly("the right side", self.system_size(rows), right_side.len())?;
        right_side.fill(T::ZERO);
        let mut next = 0;
        for (index, block) in self.blocks.iter().enumerate().filter(|(_, b)| b.is_dynamic()) {
            mass(block, self.buffer, |i, j, value| entry(next + i, next + j, value))
                .ok_or(SolveError::InverseMass(index))?;
            next += block.dimension();
        }
        for (index, row) in rows.iter().enumerate().filter(|(_, row)| row.row().is_active()) {
            let named = |error| match error {
                SolveError::Row { defect, .. } => defect.at(index),
                other => other,
            };
            put(right_side, next, -(self.velocity(row).map_err(named)? + row.row().bias()));
            if !all_finite(&[at(right_side, next), row.row().softness()]) {
                return Err(RowDefect::NotFinite.at(index));
            }
            self.assemble_row(row, next, &mut entry).map_err(named)?;
            next += 1;
        }
        Ok(())
    }
}

/// Gives each entry of a block's mass, by inverting its inverse; `None` if it has none.
fn mass<T: Real>(
    block: &impl Variables<T>,
    mut buffer: &mut [T],
    mut entry: impl FnMut(usize, usize, T),
) -> Option<()> {
    let dimension = block.dimension();
    let (unit, column) = (cut(&mut buffer, dimension), cut(&mut buffer, dimension));
    let mut factor = Factor::new(buffer);
    let set_unit = |vector: &mut [T], index| {
        vector.fill(T::ZERO);
        put(vector, index, T::ONE);
    };
    for j in 0..dimension {
        set_unit(unit, j);
        block.apply_inverse_mass(unit, column);
        let pivot = at(column, j) - factor.forward(part_mut(column, 0, j));
        (pivot >= T::MIN_POSITIVE && pivot < T::INFINITY).then(|| factor.push(column, pivot))?;
    }
    for j in 0..dimension {
        set_unit(column, j);
        factor.forward(column);
        factor.backward(column);
        for (i, &value) in part(column, 0, j).iter().enumerate() {
            entry(i, j, value);
            entry(j, i, value);
        }
        entry(j, j, at(column, j));
    }
    Some(())
}
