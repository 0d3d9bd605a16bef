//! One row at a time against its blocks: the pieces of a solver of your own.

use kinelet_math::{Real, all_finite};

use crate::error::at_least;
use crate::slice::{dot, part_mut};
use crate::{Block, Constraint, RowDefect, SolveError, Variables};

/// A block's index, the block, and the row's Jacobian on it; `None` for the ground.
pub(crate) type Found<'a, T, V> = Option<(usize, &'a V, &'a [T])>;

/// Finds both ends of a row, and checks the widths of their Jacobians.
pub(crate) fn resolve<'a, T: Real, V: Variables<T>, C: Constraint<T> + ?Sized>(
    blocks: &'a [V],
    constraint: &'a C,
) -> Result<[Found<'a, T, V>; 2], RowDefect> {
    let find = |name: Block, jacobian: &'a [T]| {
        let Some(index) = name.index() else { return Ok(None) };
        let block = blocks.get(index).ok_or(RowDefect::NoBlock(index))?;
        if block.dimension() != jacobian.len() {
            return Err(RowDefect::Width { needed: block.dimension(), given: jacobian.len() });
        }
        Ok(Some((index, block, jacobian)))
    };
    let ([a, b], [first, second]) = (constraint.blocks(), constraint.jacobians());
    Ok([find(a, first)?, find(b, second)?])
}

/// A view of a list of blocks, for the calls that join a row to them. The calls on one row do not
/// look at its flags.
#[derive(Debug)]
pub struct Blocks<'a, T, V> {
    pub(crate) blocks: &'a mut [V],
    pub(crate) buffer: &'a mut [T],
}

impl<'a, T: Real, V: Variables<T>> Blocks<'a, T, V> {
    /// For a largest block of dimension `d`, `buffer` needs `d` entries, and `d (d + 5) / 2` to
    /// [`assemble`](Self::assemble): 6 and 33 for rigid bodies.
    pub fn new(blocks: &'a mut [V], buffer: &'a mut [T]) -> Result<Self, SolveError> {
        let view = Self { blocks, buffer };
        at_least("the buffer", view.largest(), view.buffer.len())?;
        Ok(view)
    }

    pub(crate) fn largest(&self) -> usize {
        self.blocks.iter().map(V::dimension).max().unwrap_or(0)
    }

    /// `J v`, m/s.
    #[doc(alias = "Compute_Cq_q")]
    pub fn velocity(&mut self, row: &(impl Constraint<T> + ?Sized)) -> Result<T, SolveError> {
        let ends = resolve(self.blocks, row).map_err(|defect| defect.at(0))?;
        let mut sum = T::ZERO;
        for (_, block, jacobian) in ends.into_iter().flatten() {
            let velocities = part_mut(self.buffer, 0, jacobian.len());
            block.read_velocities(velocities);
            sum += dot(jacobian, velocities);
        }
        finite(sum)
    }

    /// Computes `J v + bias + softness · impulse`, m/s, and records it in the row.
    #[doc(alias = "Compute_c_i")]
    pub fn update_residual(
        &mut self,
        row: &mut (impl Constraint<T> + ?Sized),
    ) -> Result<T, SolveError> {
        let velocity = self.velocity(row)?;
        let row = row.row_mut();
        let residual = finite(velocity + row.bias() + row.softness() * row.impulse())?;
        row.set_residual(residual);
        Ok(residual)
    }

    /// Computes the inverse effective mass `J M⁻¹ Jᵀ + softness`, 1/kg, and records it in the row.
    #[doc(alias = "Update_auxiliary")]
    pub fn refresh(&mut self, row: &mut (impl Constraint<T> + ?Sized)) -> Result<T, SolveError> {
        let value = self.inverse_effective_mass(row)?;
        row.row_mut().set_inverse_effective_mass(value);
        Ok(value)
    }

    fn inverse_effective_mass(
        &mut self,
        row: &(impl Constraint<T> + ?Sized),
    ) -> Result<T, SolveError> {
        let ends = resolve(self.blocks, row).map_err(|defect| defect.at(0))?;
        let mut sum = row.row().softness();
        for &(index, block, jacobian) in ends.iter().flatten().filter(|end| end.1.is_dynamic()) {
            let response = part_mut(self.buffer, 0, jacobian.len());
            block.apply_inverse_mass(jacobian, response);
            for (.., other) in ends.iter().flatten().filter(|end| end.0 == index) {
                sum += dot(other, response);
            }
        }
        finite(sum)
    }

    /// `v += M⁻¹ Jᵀ impulse`, with the impulse in N·s. The row's own impulse does not change.
    #[doc(alias = "Increment_q")]
    pub fn increment(
        &mut self,
        row: &(impl Constraint<T> + ?Sized),
        impulse: T,
    ) -> Result<(), SolveError> {
        // Checks both ends before either changes.
        finite(self.inverse_effective_mass(row)? * impulse)?;
        for (name, jacobian) in row.blocks().into_iter().zip(row.jacobians()) {
            let block = name.index().and_then(|index| self.blocks.get_mut(index));
            if let Some(block) = block.filter(|block| block.is_dynamic()) {
                let change = part_mut(self.buffer, 0, jacobian.len());
                block.apply_inverse_mass(jacobian, change);
                change.iter_mut().for_each(|entry| *entry *= impulse);
                block.add_velocities(change);
            }
        }
        Ok(())
    }
}

fn finite<T: Real>(value: T) -> Result<T, SolveError> {
    if all_finite([&value]) { Ok(value) } else { Err(RowDefect::NotFinite.at(0)) }
}
