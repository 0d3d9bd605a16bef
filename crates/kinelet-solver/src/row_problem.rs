//! A problem given as blocks and rows. Its matrix `J M⁻¹ Jᵀ + softness` is never stored.

use kinelet_math::{Real, all_finite};
use kinelet_state::Arena;

use crate::blocks::resolve;
use crate::constraint::allowed;
use crate::limit::{Limit, Order};
use crate::problem::{Load, Operator, take};
use crate::slice::{add_scaled, at, copy, cut, dot, part, part_mut, put};
use crate::{Block, Constraint, Problem, RowDefect, Size, SolveError, Variables};

/// Find the impulses `λ` that meet each row's conditions, where `v = v_free + M⁻¹ Jᵀ λ`.
///
/// The blocks hold `v_free` before a solve, without the rows' old impulses, and `v` after it. Each
/// row then holds its impulse, residual and inverse effective mass; all are zero for an inactive
/// one. For a mix of types, use slices of `&mut dyn Variables<T>` and `&mut dyn Constraint<T>`.
#[derive(Debug)]
#[doc(alias = "ChLcpSystemDescriptor")]
pub struct RowProblem<'a, V, C> {
    blocks: &'a mut [V],
    rows: &'a mut [C],
}

impl<'a, V, C> RowProblem<'a, V, C> {
    /// Rows that name `blocks` by index.
    pub const fn new(blocks: &'a mut [V], rows: &'a mut [C]) -> Self {
        Self { blocks, rows }
    }
}

impl<T: Real, V: Variables<T>, C: Constraint<T>> Problem<T> for RowProblem<'_, V, C> {
    fn size(&self) -> Size {
        let velocities = self.blocks.iter().map(V::dimension).fold(0, usize::saturating_add);
        let mut entries = 0usize;
        for row in self.rows.iter() {
            let ([a, b], [first, second]) = (row.blocks(), row.jacobians());
            let width = |block: Block, jacobian: &[T]| block.index().map_or(0, |_| jacobian.len());
            entries = entries.saturating_add(width(a, first) + width(b, second));
        }
        Size::blocks(self.blocks.len(), velocities, self.rows.len(), entries)
    }
}

pub(crate) const fn words<T>(size: Size) -> usize {
    Arena::words::<Line<'_, T>>(size.lines)
        .saturating_add(Arena::words::<usize>(size.blocks))
        .saturating_add(Arena::words::<T>(reals(size)))
}

const fn reals(size: Size) -> usize {
    size.entries.saturating_mul(2).saturating_add(size.velocities)
}

impl<T: Real, V: Variables<T>, C: Constraint<T>> Load<T> for RowProblem<'_, V, C> {
    type Operator<'m> = Lines<'m, T>;

    fn load<'m>(
        &self,
        size: Size,
        limits: &mut [Limit<T>],
        x: &mut [T],
        arena: &mut Arena<'m>,
    ) -> Result<Lines<'m, T>, SolveError> {
        let end = End { offset: 0, jacobian: &[], response: &[] };
        let idle = Line { ends: [end; 2], bias: T::ZERO, softness: T::ZERO };
        let lines = take(arena, size.lines, idle)?;
        let offsets = take(arena, size.blocks, 0)?;
        let mut pool = take(arena, reals(size), T::ZERO)?;
        let velocities = cut(&mut pool, size.velocities);
        let mut next = 0;
        for (block, offset) in self.blocks.iter().zip(&mut *offsets) {
            *offset = next;
            block.read_velocities(part_mut(velocities, next, block.dimension()));
            next += block.dimension();
        }

        let mut order = Order::START;
        let rows = self.rows.iter().zip(limits).zip(&mut *lines);
        for (index, ((constraint, limit), line)) in rows.enumerate() {
            let row = constraint.row();
            *limit = order.push(row.kind(), row.is_active().then(|| allowed(constraint)))?;
            if !row.is_active() {
                continue;
            }
            put(x, index, row.impulse());
            (line.bias, line.softness) = (row.bias(), row.softness());
            let resolved = resolve(self.blocks, constraint).map_err(|defect| defect.at(index))?;
            for (&found, end) in resolved.iter().zip(&mut line.ends) {
                let Some((place, block, given)) = found else { continue };
                let (offset, width) = (offsets.get(place).copied().unwrap_or(0), given.len());
                line.bias += packed_dot(given, part(velocities, offset, width));
                if block.is_dynamic() {
                    let (jacobian, response) = (cut(&mut pool, width), cut(&mut pool, width));
                    match (jacobian.as_mut_array::<6>(), given.as_array::<6>()) {
                        (Some(to), Some(from)) => *to = *from,
                        _ => copy(jacobian, given),
                    }
                    block.apply_inverse_mass(given, response);
                    *end = End { offset, jacobian, response };
                }
            }
            if !all_finite(&[line.bias, line.softness]) {
                return Err(RowDefect::NotFinite.at(index));
            } else if line.softness < T::ZERO {
                return Err(RowDefect::Negative.at(index));
            }
        }
        order.finish()?;
        velocities.fill(T::ZERO);
        Ok(Lines { lines, change: velocities })
    }

    fn store(&mut self, lines: &Lines<'_, T>, x: &[T], c: &[T]) -> Result<(), SolveError> {
        if !all_finite(&*lines.change) {
            return Err(SolveError::Overflow);
        }
        let mut offset = 0;
        for block in self.blocks.iter_mut() {
            let change = part(lines.change, offset, block.dimension());
            offset += change.len();
            if block.is_dynamic() {
                block.add_velocities(change);
            }
        }
        for (index, constraint) in self.rows.iter_mut().enumerate() {
            let row = constraint.row_mut();
            row.set_impulse(at(x, index));
            row.set_residual(at(c, index));
            row.set_inverse_effective_mass(lines.entry(index, index));
        }
        Ok(())
    }
}

/// A row's hold on one block; empty for a block that it cannot move.
#[derive(Clone, Copy, Debug)]
struct End<'m, T> {
    offset: usize,
    jacobian: &'m [T],
    /// `M⁻¹ Jᵀ`.
    response: &'m [T],
}

#[derive(Clone, Copy, Debug)]
struct Line<'m, T> {
    ends: [End<'m, T>; 2],
    /// `J v_free + bias`.
    bias: T,
    softness: T,
}

/// The loaded rows. They work on the change of velocity, so a speed that the blocks share costs no
/// precision.
#[derive(Debug)]
pub struct Lines<'m, T> {
    lines: &'m [Line<'m, T>],
    change: &'m mut [T],
}

/// The dot product with the length of a packed Jacobian known, so that the compiler unrolls it.
fn packed_dot<T: Real>(jacobian: &[T], other: &[T]) -> T {
    match (jacobian.as_array::<6>(), other.first_chunk::<6>()) {
        (Some(jacobian), Some(other)) => dot(jacobian, other),
        _ => dot(jacobian, other),
    }
}

impl<T: Real> Operator<T> for Lines<'_, T> {
    #[inline(always)]
    fn residual(&self, row: usize, x: &[T]) -> T {
        let Some(line) = self.lines.get(row) else { return T::ZERO };
        let mut c = line.bias + line.softness * at(x, row);
        for end in &line.ends {
            let change = self.change.get(end.offset..).unwrap_or_default();
            c += packed_dot(end.jacobian, change);
        }
        c
    }

    #[inline(always)]
    fn moved(&mut self, row: usize, impulse: T) {
        let Some(line) = self.lines.get(row) else { return };
        for end in &line.ends {
            let change = self.change.get_mut(end.offset..).unwrap_or_default();
            match (end.response.as_array::<6>(), change.first_chunk_mut::<6>()) {
                (Some(response), Some(change)) => add_scaled(change, response, impulse),
                _ => add_scaled(change, end.response, impulse),
            }
        }
    }

    fn entry(&self, row: usize, column: usize) -> T {
        let (Some(a), Some(b)) = (self.lines.get(row), self.lines.get(column)) else {
            return T::ZERO;
        };
        let mut entry = if row == column { a.softness } else { T::ZERO };
        for a in &a.ends {
            for b in b.ends.iter().filter(|b| b.offset == a.offset) {
                entry += packed_dot(a.jacobian, b.response);
            }
        }
        entry
    }

    fn reset(&mut self, x: &[T]) {
        self.change.fill(T::ZERO);
        for (row, &impulse) in x.iter().enumerate().filter(|(_, x)| **x != T::ZERO) {
            self.moved(row, impulse);
        }
    }
}
