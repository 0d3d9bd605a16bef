//! Nesterov's accelerated projected gradient on `½ xᵀ A x + bᵀ x`, scaled by the diagonal of `A`,
//! with backtracking and adaptive restarts.

use kinelet_math::{Real, min, sqrt};
use kinelet_state::Arena;

use crate::problem::{Operator, take};
use crate::projection::step;
use crate::run::{Apart, Run};
use crate::slice::{at, copy, cut, put};
use crate::{Outcome, SolveError};

const VECTORS: usize = 5;

pub(crate) const fn words<T>(rows: usize) -> usize {
    Arena::words::<T>(rows.saturating_mul(VECTORS))
}

pub(crate) fn solve<T: Real, O: Operator<T>>(
    run: &mut Run<'_, T, O>,
    arena: &mut Arena<'_>,
) -> Result<Outcome, SolveError> {
    let rows = run.x.len();
    let mut pool = take(arena, rows.saturating_mul(VECTORS), T::ZERO)?;
    let mut copy_of = |from: &[T]| {
        let vector = cut(&mut pool, rows);
        copy(vector, from);
        vector
    };
    // The last accepted point and the point ahead of it, each with its gradient c = A x + b.
    let (last, last_c) = (copy_of(run.x), copy_of(run.c));
    let (ahead, ahead_c) = (copy_of(run.x), copy_of(run.c));
    let (best, mut best_residual) = (copy_of(run.x), run.residual);
    // The scaled matrix has a diagonal of at most 1, so its trace bounds its curvature.
    let max_curvature = T::of_i32(i32::try_from(rows).unwrap_or(i32::MAX));
    let (mut curvature, mut theta) = (T::ONE, T::ONE);

    while run.outcome().is_none() {
        let mut pass = Apart { x: ahead, c: ahead_c, next: run.x };
        step(run.limits, T::ONE / curvature, run.relaxed, &mut pass);
        run.evaluate()?;
        run.iterations += 1;
        run.observe();
        if run.residual < best_residual {
            best_residual = run.residual;
            copy(best, run.x);
        }

        let (mut bend, mut square, mut along) = (T::ZERO, T::ZERO, T::ZERO);
        for (row, (limit, &x)) in run.limits.iter().zip(&*run.x).enumerate() {
            let moved = x - at(ahead, row);
            bend += moved * (at(run.c, row) - at(ahead_c, row));
            square += limit.weight * moved * moved;
            along += limit.weight * moved * (x - at(last, row));
        }
        if bend > curvature * square && curvature < max_curvature {
            curvature = min(T::of(1.5) * curvature, max_curvature);
            continue;
        }
        // A step against the momentum means that it has overshot.
        if along < T::ZERO {
            theta = T::ONE;
        }
        let next_theta = T::HALF + sqrt(T::of(0.25) + theta * theta);
        let momentum = (theta - T::ONE) / next_theta;
        theta = next_theta;
        for (row, (&x, &c)) in run.x.iter().zip(&*run.c).enumerate() {
            put(ahead, row, x + momentum * (x - at(last, row)));
            put(ahead_c, row, c + momentum * (c - at(last_c, row)));
        }
        copy(last, run.x);
        copy(last_c, run.c);
    }
    if best_residual < run.residual {
        copy(run.x, best);
        run.evaluate()?;
    }
    Ok(run.outcome().unwrap_or(Outcome::LimitReached))
}
