//! Carrying a loop through a singular pose, such as a parallelogram's when it lies flat.
//!
//! Two branches of the motion cross there, and one combination of the loop's rows nearly vanishes.
//! Rounding in the links' lengths turns the crossing into a sharp bend, which an exact solve would follow
//! onto the other branch. So along such a combination the last accelerations are kept, for as long as
//! that leaves the loop's velocity nearly right. Momentum then carries the mechanism straight through.
//! The combination is also stretched to the size of the others, so that the solver converges on it. In a loop
//! that is jammed there, that lets forces grow until they do work, so a gain in energy ends it.

use kinelet_math::{Matrix3, PrincipalAxes, Real, Vector3, abs, clamp, max, min, sqrt};
use kinelet_solver::proximal::Proximal;

use crate::body::zero;

/// The share of a loop's inverse mass below which a combination of its rows is nearly singular.
/// It is about the square of the angle from the singular pose.
const NEARLY_SINGULAR: f64 = 3e-3;
/// A combination is also nearly singular within this many substeps' turn of that pose. Any nearer, its
/// row changes so much in a substep that the passes which find `κ` diverge.
const SUBSTEPS_AHEAD: f64 = 1.5;
/// The share below which it holds only what rounding and gaps make, and is left out.
const REDUNDANT: f64 = 1e-7;
/// How wrong the velocity along it may be, as a share of the bodies' speed.
pub(super) const SLACK: f64 = 1e-4;
/// The acceleration along it, stretched, that rounding alone may cause, as a share of the square of that
/// speed over the joint's size.
pub(super) const BEND: f64 = 1.5e-4;
/// The most by which a gap along it is stretched. A full correction would overshoot the crossing.
pub(super) const MOST_CORRECTION: f64 = 10.0;

/// Up to two nearly singular combinations of three rows, as unit vectors or else zero, each with the
/// factor by which it is stretched.
#[derive(Clone, Copy)]
pub(super) struct Singular<T: Real>([(Vector3<T>, T); 2]);

impl<T: Real> Singular<T> {
    pub(super) const NONE: Self = Self([(zero(), T::ONE); 2]);

    pub(super) fn clear(&mut self) {
        if self.is_some() {
            *self = Self::NONE;
        }
    }

    /// Finds and stretches those of the solver's rows at `index`, given which of the rows act, the
    /// inverse mass to compare with, and how far the loop turns in the substep, rad. If the energy `is_gaining`, only
    /// the redundant ones count.
    pub(super) fn find(
        &mut self,
        solver: &mut Proximal<'_, T>,
        index: u32,
        acts: [bool; 3],
        scale: T,
        turn: T,
        is_gaining: bool,
    ) {
        let angle = min(turn * T::of(SUBSTEPS_AHEAD), T::of(0.3));
        let least = max(T::of(NEARLY_SINGULAR), angle * angle);
        let mut matrix = Matrix3::from(solver.delassus(index)) * (T::ONE / scale);
        (0..3).filter(|&lane| !acts[lane]).for_each(|lane| matrix.data.0[lane][lane] = T::ONE);
        // By Sylvester's criterion, whether every eigenvalue is above the threshold.
        let [[a, b, c], [_, d, e], [_, _, f]] = matrix.data.0;
        let (a, d, f) = (a - least, d - least, f - least);
        let determinant = (a * d - b * b) * f - a * e * e + (b + b) * c * e - d * c * c;
        let is_regular = a > T::ZERO && a * d > b * b && determinant > T::ZERO;
        if !is_regular {
            *self = Self::stretch(solver, index, &{ matrix }, scale, least, is_gaining);
        }
    }

    #[cold]
    #[inline(never)]
    fn stretch(
        solver: &mut Proximal<'_, T>,
        index: u32,
        matrix: &Matrix3<T>,
        scale: T,
        least: T,
        is_gaining: bool,
    ) -> Self {
        let PrincipalAxes { values, axes } = PrincipalAxes::new(matrix);
        let small = values.iter().zip(axes.data.0).filter(|(value, _)| **value < least);
        let (mut found, mut count) = (Self::NONE, 0);
        for (_, axis) in small {
            let share = solver.inverse_mass_along(index, &axis) / scale;
            let is_singular = share < if is_gaining { T::of(REDUNDANT) } else { least };
            let Some(own) = found.0.get_mut(count).filter(|_| is_singular) else {
                continue;
            };
            *own = (
                axis.into(),
                if share > T::of(REDUNDANT) {
                    sqrt(max(T::of(NEARLY_SINGULAR) / share, T::ONE))
                } else {
                    T::ZERO
                },
            );
            count += 1;
            solver.stretch(index, &axis, own.1);
            if own.1 > T::ZERO {
                // Nothing takes back what a solve leaves wrong along it.
                solver.solve_exactly();
            }
        }
        found
    }

    /// `vector`, with its part along each changed by `change`, which also gets that one's factor.
    #[inline(always)]
    fn change(&self, vector: &Vector3<T>, change: impl Fn(T, T) -> T) -> Vector3<T> {
        let parts = self.0.iter().map(|(axis, factor)| (axis, axis.dot(vector), *factor));
        parts.fold(*vector, |sum, (axis, part, factor)| sum + axis * (change(part, factor) - part))
    }

    /// `vector`, less up to `slack` along each.
    #[inline(never)]
    pub(super) fn shrunk(&self, vector: &Vector3<T>, slack: T) -> Vector3<T> {
        self.change(vector, |part, _| part - clamp(part, -slack, slack))
    }

    /// A change in the rows' rates, without its parts along them that are, stretched, no more than `noise`.
    /// On a straight branch the last accelerations are only that, and would grow if they were kept.
    pub(super) fn denoised(&self, change: &Vector3<T>, noise: T) -> Vector3<T> {
        self.change(change, |part, factor| if abs(part) * factor > noise { part } else { T::ZERO })
    }

    /// From the rows' rates to the solver's, or from the solver's impulses to the rows', with factors of at
    /// `most` this.
    #[inline(never)]
    pub(super) fn stretched(&self, vector: &Vector3<T>, most: T) -> Vector3<T> {
        self.change(vector, |part, factor| part * min(factor, most))
    }

    /// From the rows' impulses to the solver's.
    #[inline(never)]
    pub(super) fn unstretched(&self, vector: &Vector3<T>) -> Vector3<T> {
        self.change(vector, |part, factor| if factor > T::ZERO { part / factor } else { T::ZERO })
    }

    pub(super) fn is_some(&self) -> bool {
        self.0[0].0 != zero()
    }
}
