//! Counting degrees of freedom and redundant rows, outside the step.

use kinelet_math::{Real, Wrench, sqrt};

use crate::error::require;
use crate::{Error, World};

/// How a world's active joints constrain it, at its present pose.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Mobility {
    /// The independent ways in which it can move.
    pub degrees_of_freedom: usize,
    /// The rows of its joints, not counting limits, motors and friction.
    pub rows: usize,
    /// How many of those repeat what others say. They do no harm.
    pub redundant_rows: usize,
}

impl<T: Real> World<'_, T> {
    fn joint_row_count(&self) -> usize {
        let mut rows = 0;
        self.visit_joint_errors(&mut |_, _| rows += 1);
        rows
    }

    /// Six velocities for each body, then those of the robots.
    fn row_width(&self) -> usize {
        6 * self.bodies.extent() as usize + self.mechanisms.robots.freedoms.len()
    }

    /// The length of the scratch that [`mobility`](Self::mobility) needs: none for a tree that has
    /// no distance joint and no gear.
    pub fn mobility_scratch_len(&self) -> usize {
        let width = self.row_width();
        if self.mechanisms.joints.may_be_redundant() {
            self.joint_row_count().saturating_mul(width)
        } else {
            0
        }
    }

    /// Finds the rank of the joints' rows. With loops this takes time cubic in the world's size.
    pub fn mobility(&self, scratch: &mut [T]) -> Result<Mobility, Error> {
        let rows = self.joint_row_count();
        let needed = self.mobility_scratch_len();
        require(scratch.len() >= needed, "scratch", "be as long as `mobility_scratch_len`")?;
        let mut rank = rows;
        if let Some(matrix) = scratch.get_mut(..needed).filter(|matrix| !matrix.is_empty()) {
            let width = self.row_width().max(1);
            matrix.fill(T::ZERO);
            let mut lines = matrix.chunks_exact_mut(width);
            self.visit_joint_errors(&mut |sides, _| {
                self.spread(sides, lines.next().unwrap_or_default())
            });
            rank = pivoted_rank(matrix, width);
        }
        let free = 6 * self.bodies.iter().filter(|(_, body)| body.is_dynamic()).count()
            + self.mechanisms.robots.freedoms.len();
        Ok(Mobility {
            degrees_of_freedom: free.saturating_sub(rank),
            rows,
            redundant_rows: rows - rank,
        })
    }

    /// Writes a row out in full, for loads of unit size. Torques are divided by their body's size, so
    /// that the rank depends neither on the unit of length nor on the masses.
    fn spread(&self, sides: &[(u32, Wrench<T>)], line: &mut [T]) {
        let mut square = T::ZERO;
        for (index, side) in sides {
            let Some(body) = self.bodies.at(*index).filter(|body| body.moves()) else { continue };
            let size = body.inertia.size;
            let scaled = Wrench::new(side.force, side.torque / size).to_array();
            square += dot(&scaled, &scaled);
            if body.is_dynamic() {
                line.iter_mut()
                    .skip(6 * *index as usize)
                    .zip(scaled)
                    .for_each(|(x, add)| *x += add);
            }
            self.mechanisms.robots.spread(&self.mechanisms.forest, body, side, |freedom, force| {
                let entry = line.get_mut(6 * self.bodies.extent() as usize + freedom);
                entry.into_iter().for_each(|x| *x += force / size);
            });
        }
        let length = sqrt(square);
        if length > T::ZERO {
            line.iter_mut().for_each(|x| *x /= length);
        }
    }
}

fn dot<T: Real>(a: &[T], b: &[T]) -> T {
    a.iter().zip(b).fold(T::ZERO, |sum, (a, b)| sum + *a * *b)
}

/// Gram-Schmidt on unit rows, taking the longest remainder each time.
fn pivoted_rank<T: Real>(mut matrix: &mut [T], width: usize) -> usize {
    // Well above the gaps that a step leaves, which make dependent rows slightly independent.
    let least_squared = T::of(1e-8);
    let mut rank = 0;
    while let Some((pivot, rest)) = matrix.split_at_mut_checked(width.max(1)) {
        let mut longest = dot(pivot, pivot);
        for line in rest.chunks_exact_mut(width.max(1)) {
            let squared = dot(line, line);
            if squared > longest {
                longest = squared;
                line.iter_mut().zip(&mut *pivot).for_each(|(a, b)| core::mem::swap(a, b));
            }
        }
        if longest < least_squared {
            break;
        }
        for line in rest.chunks_exact_mut(width.max(1)) {
            let share = dot(line, pivot) / longest;
            line.iter_mut().zip(&*pivot).for_each(|(x, along)| *x -= share * *along);
        }
        (matrix, rank) = (rest, rank + 1);
    }
    rank
}
