//! Principal pivoting for a symmetric positive semidefinite `A` with bounds on `x`.
//!
//! The rows of the basis `B` are independent and have `c = 0`. The worst row `d` outside it is
//! driven towards `c = 0` while the basis follows, `Δx_B = −A_BB⁻¹ A_Bd Δx_d`. A basis row that
//! meets a bound leaves, and `d` enters if it arrives. A row that depends on the basis cannot
//! change its own `c`: it takes load from the basis until a row leaves, and if none ever would, it
//! contradicts them. Every drive lowers `½ xᵀ A x + bᵀ x`, so no basis comes back.

use kinelet_math::{Real, abs, clamp, max, sqrt};
use kinelet_state::Arena;

use crate::factor::{Factor, triangle};
use crate::limit::Limit;
use crate::problem::{Operator, take};
use crate::projection::interval_residual;
use crate::run::Run;
use crate::slice::{at, copy, cut, part, put};
use crate::{Outcome, SolveError};

/// The rounding error of a pivot or a residual, in epsilons of the terms that cancel in it.
const NOISE: f64 = 2.0;
/// The least pivots, over their diagonals, of the passes that choose the first basis.
const FIRST_PIVOTS: [f64; 2] = [0.25, 0.01];
/// The Newton steps in a row after which rounding is all that is left.
const MAX_REFINEMENTS: u32 = 3;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Place {
    Outside,
    Basis,
    /// Outside, and of no use until something else moves.
    Stuck,
}

const fn reals(rows: usize) -> usize {
    triangle(rows).saturating_add(rows.saturating_mul(2))
}

pub(crate) const fn words<T>(rows: usize) -> usize {
    Arena::words::<T>(reals(rows))
        .saturating_add(Arena::words::<usize>(rows))
        .saturating_add(Arena::words::<Place>(rows))
}

struct Basis<'a, T> {
    factor: Factor<'a, T>,
    /// The rows of the factor, in its order.
    members: &'a mut [usize],
    places: &'a mut [Place],
    /// `L⁻¹ A_Bd` for the last row tried.
    reduced: &'a mut [T],
    /// How each member moves in the current step.
    direction: &'a mut [T],
}

pub(crate) fn solve<T: Real, O: Operator<T>>(
    run: &mut Run<'_, T, O>,
    arena: &mut Arena<'_>,
) -> Result<Outcome, SolveError> {
    let rows = run.x.len();
    let mut pool = take(arena, reals(rows), T::ZERO)?;
    let mut basis = Basis {
        reduced: cut(&mut pool, rows),
        direction: cut(&mut pool, rows),
        factor: Factor::new(pool),
        members: take(arena, rows, 0)?,
        places: take(arena, rows, Place::Outside)?,
    };
    if run.outcome().is_none() {
        basis.start(run);
    }
    let (mut driving, mut refinements) = (None, 0);
    loop {
        if let Some(outcome) = run.outcome() {
            return Ok(outcome);
        }
        let drifted = || basis.members().iter().any(|&row| abs(at(run.c, row)) > run.target);
        let next = match driving {
            None if refinements == 0 && drifted() => None,
            None => basis.worst_outside(run),
            row => row,
        };
        match next {
            Some(row) => {
                driving = basis.drive(run, row).then_some(row);
                if basis.places.get(row) != Some(&Place::Stuck) {
                    refinements = 0;
                }
            }
            None if refinements >= MAX_REFINEMENTS => return Ok(Outcome::Stalled),
            None => refinements += u32::from(basis.refine(run)),
        }
        run.evaluate()?;
        run.iterations += 1;
        run.observe();
    }
}

impl<T: Real> Basis<'_, T> {
    fn members(&self) -> &[usize] {
        part(self.members, 0, self.factor.len())
    }

    /// Starts from the rows that are inside their bounds: the bilateral ones, and those that a warm
    /// start has loaded. Large pivots go first, to keep the basis well conditioned.
    fn start<O: Operator<T>>(&mut self, run: &Run<'_, T, O>) {
        for least in [T::of(FIRST_PIVOTS[0]), T::of(FIRST_PIVOTS[1])] {
            for (row, (limit, &x)) in run.limits.iter().zip(&*run.x).enumerate() {
                if limit.low < x && x < limit.high && self.places.get(row) == Some(&Place::Outside)
                {
                    let pivot = limit.weight - self.reduce(&run.operator, row);
                    if pivot > least * limit.weight {
                        self.enter(row, pivot);
                    }
                }
            }
        }
    }

    /// Sets `reduced` for a row, and gives the part of its diagonal that the basis accounts for.
    fn reduce(&mut self, operator: &impl Operator<T>, row: usize) -> T {
        let members = part(self.members, 0, self.factor.len());
        for (entry, &member) in self.reduced.iter_mut().zip(members) {
            *entry = operator.entry(member, row);
        }
        self.factor.forward(self.reduced)
    }

    fn enter(&mut self, row: usize, pivot: T) {
        put(self.members, self.factor.len(), row);
        put(self.places, row, Place::Basis);
        self.factor.push(self.reduced, pivot);
    }

    fn worst_outside<O>(&self, run: &Run<'_, T, O>) -> Option<usize> {
        // A residual within the rounding of the largest impulse is noise; to chase it would cycle.
        let sizes = run.limits.iter().zip(&*run.x).map(|(limit, &x)| sqrt(limit.weight) * abs(x));
        let (mut worst, mut worst_score) =
            (None, T::of(NOISE) * T::EPSILON * sizes.fold(T::ZERO, max));
        for (row, (limit, &place)) in run.limits.iter().zip(&*self.places).enumerate() {
            let (x, c) = (at(run.x, row), at(run.c, row));
            let residual = interval_residual(limit.weight, x, c, limit.low, limit.high);
            let score = residual * sqrt(limit.step);
            if place == Place::Outside && residual > run.target && score > worst_score {
                (worst, worst_score) = (Some(row), score);
            }
        }
        worst
    }

    /// A Newton step towards `c = 0` on the basis. Whether it arrived, with no row leaving.
    fn refine<O>(&mut self, run: &mut Run<'_, T, O>) -> bool {
        let members = part(self.members, 0, self.factor.len());
        for (entry, &member) in self.direction.iter_mut().zip(members) {
            *entry = -at(run.c, member);
        }
        self.factor.forward(self.direction);
        self.factor.backward(self.direction);
        let (length, leaving) = self.first_to_leave(run, T::ONE, T::ZERO);
        self.advance(run, length, leaving);
        leaving.is_none()
    }

    /// Moves one row's impulse against its residual. Whether a leaving row cut the move short.
    fn drive<O: Operator<T>>(&mut self, run: &mut Run<'_, T, O>, row: usize) -> bool {
        let limit = limit_of(run, row);
        let (x, c) = (at(run.x, row), at(run.c, row));
        let (sign, bound) = if c < T::ZERO { (T::ONE, limit.high) } else { (-T::ONE, limit.low) };
        let pivot = limit.weight - self.reduce(&run.operator, row);
        copy(self.direction, self.reduced);
        self.factor.backward(self.direction);
        let mut terms = limit.weight;
        let members = part(self.members, 0, self.factor.len());
        for (entry, &member) in self.direction.iter_mut().zip(members) {
            *entry *= -sign;
            terms += limit_of(run, member).weight * *entry * *entry;
        }
        let noise = T::of(NOISE) * T::EPSILON * terms;
        let independent = pivot > noise;
        // Where c reaches 0; for a dependent row, where rounding alone could have made it so.
        let arrival = abs(c) / max(pivot, noise);
        let room = abs(bound - x);
        let reach = if room < arrival { room } else { arrival };
        // Load moved along a dependency is known only to rounding, which must make no row leave.
        let negligible = if independent { T::ZERO } else { noise };
        let (length, leaving) = self.first_to_leave(run, reach, negligible);
        let arrives = leaving.is_none() && arrival <= room;
        if arrives && !independent {
            put(self.places, row, Place::Stuck);
            return false;
        }
        let at_bound = leaving.is_none() && !arrives;
        let moved = if at_bound { bound } else { clamp(x + sign * length, limit.low, limit.high) };
        put(run.x, row, moved);
        self.advance(run, length, leaving);
        for place in self.places.iter_mut().filter(|place| **place == Place::Stuck) {
            *place = Place::Outside;
        }
        if arrives {
            self.enter(row, pivot);
        }
        leaving.is_some()
    }

    /// How far the basis can go along `direction`, up to `reach`, and the position of the member
    /// that stops it sooner. Members whose `g Δx²` is below `negligible` stop nothing.
    fn first_to_leave<O>(
        &self,
        run: &Run<'_, T, O>,
        reach: T,
        negligible: T,
    ) -> (T, Option<usize>) {
        let (mut length, mut leaving) = (reach, None);
        for (position, (&row, &rate)) in self.members().iter().zip(&*self.direction).enumerate() {
            let limit = limit_of(run, row);
            let bound = if rate > T::ZERO { limit.high } else { limit.low };
            let room = (bound - at(run.x, row)) / rate;
            if limit.weight * rate * rate > negligible && room < length {
                (length, leaving) = (room, Some(position));
            }
        }
        (length, leaving)
    }

    fn advance<O>(&mut self, run: &mut Run<'_, T, O>, length: T, leaving: Option<usize>) {
        let mut kept = 0;
        for position in 0..self.factor.len() {
            let Some(&row) = self.members.get(position) else { break };
            let (limit, rate) = (limit_of(run, row), at(self.direction, position));
            if leaving == Some(position) {
                put(run.x, row, if rate > T::ZERO { limit.high } else { limit.low });
                put(self.places, row, Place::Outside);
                self.factor.remove(position);
            } else {
                put(run.x, row, clamp(at(run.x, row) + length * rate, limit.low, limit.high));
                put(self.members, kept, row);
                kept += 1;
            }
        }
    }
}

fn limit_of<T: Real, O>(run: &Run<'_, T, O>, row: usize) -> Limit<T> {
    run.limits.get(row).copied().unwrap_or(Limit::IDLE)
}
