//! The proximal updates of one island, and the Newton iterations within each.

use kinelet_math::{Real, abs, all_finite, clamp, max, min, rolled, sqrt};

use super::island::Island;
use super::{Cone, Effort, Progress, dot, largest};

/// The error, as a share of the rate to be stopped, beyond which a solve has not converged.
const NOTICEABLE: f64 = 1e-2;
/// The share of itself by which sliding friction may be off, in tolerances.
const SLACK: f64 = 10.0;
/// The most that counts as the rate to be stopped, m/s or rad/s. A great force on a light finger would
/// otherwise excuse errors that the whole grasp shows.
const MOST_DEMAND: f64 = 1.0;
/// The most by which a warm start is relaxed towards zero. The first update restores every load that
/// the motion needs, but not those that only cancel each other in redundant rows, which so die away.
const RELAXATION: f64 = 0.1;
/// The error of a warm start, as a share of the rate to be stopped, below which it is not relaxed. Restoring the
/// loads would take several updates, and they hardly change.
const SETTLED: f64 = 3e-4;
/// The most updates that may pass without lowering the error by a tenth: if it is small, and if it is
/// noticeable. Rows that contradict each other never converge, and only grow their impulses.
const PATIENCE: [u32; 2] = [3, 10];
/// The least share of the way by which an update moves the loads that bound friction.
const LEAST_FRICTION_SHARE: f64 = 0.2;
/// The most by which slowly shrinking updates are extrapolated.
const EXTRAPOLATION: f64 = 1000.0;
/// A warm start that is within this many tolerances is that of a steady state. It is solved to as many
/// times less than the tolerance, so that the next warm starts need no update at all.
const STEADY: f64 = 10.0;
/// The share of the tolerance that a warm start must meet if the last step updated it. That update also took out
/// the error in velocity that had gathered, and keeping such impulses would gather the opposite error.
const AFTER_AN_UPDATE: f64 = 0.5;
/// The rounding in a change of velocity, as a multiple of the precision times the terms that it sums.
const ROUNDING: f64 = 8.0;
/// How many times more counts as rounding where the rows lock every motion, since no real motion can hide in it.
const LOCKED: f64 = 4.0;
const LINE_SEARCH_STEPS: u32 = 24;

/// A rate that is small enough whatever the demand, well above where squares underflow.
fn negligible<T: Real>() -> T {
    T::of(if T::BITS == 32 { 1e-12 } else { 1e-40 })
}

impl<T: Real> Island<'_, T> {
    /// Solves it from the rows' impulses, which may be a `warm_start` from the last step.
    #[inline(never)]
    pub(super) fn solve(&mut self, effort: &Effort<T>, warm_start: bool) -> Progress {
        let may_be_direct =
            effort.tolerance > T::ZERO && self.rows.iter().all(|row| row.is_equality());
        if may_be_direct && self.solve_directly().is_some() {
            return Progress { iterations: 1, converged: self.is_finite() };
        }
        let was_updated = self.apply_impulses(warm_start);
        let is_steady = warm_start && self.drop_rounding();
        if !is_steady {
            self.rows
                .with_jacobians()
                .for_each(|(row, jacobian)| row.take_rates(jacobian.rates(self.change)));
        }
        let error = self.error(effort.tolerance * T::of(SLACK));
        if error > negligible() {
            // In a steady state, an error that is let pass stays for ever.
            let share = if was_updated { T::of(AFTER_AN_UPDATE) } else { T::ONE };
            let tolerance = effort.tolerance * if is_steady { T::of(1.0 / STEADY) } else { share };
            if let Some(demand) = self.demand(error / tolerance) {
                if effort.tolerance > T::ZERO
                    && self.is_one_stuck_point()
                    && self.solve_directly().is_some()
                {
                    return Progress { iterations: 1, converged: self.is_finite() };
                }
                return self.update(effort, warm_start, error, demand);
            }
        }
        Progress { iterations: 0, converged: is_steady || self.is_finite() }
    }

    fn is_finite(&self) -> bool {
        all_finite(rolled(&*self.change))
    }

    /// Updates until the rows' laws hold. The first update starts from relaxed impulses if `relax`.
    #[inline(never)]
    fn update(&mut self, effort: &Effort<T>, relax: bool, mut error: T, demand: T) -> Progress {
        let (slack, mut soft_rate) = (effort.tolerance * T::of(SLACK), T::ZERO);
        for row in self.rows.iter() {
            row.prepare();
            soft_rate = max(soft_rate, row.soft_rate());
        }
        let allowed = max(demand * effort.tolerance, negligible());
        let (mut goal, noticeable) = (allowed, demand * T::of(NOTICEABLE));
        let relaxation = min(T::of(RELAXATION), noticeable / soft_rate);
        let has_moved = error > demand * T::of(SETTLED) && relaxation > T::ZERO;
        let mut kept = if relax && has_moved { T::ONE - relaxation } else { T::ONE };
        if relax && error < allowed * T::of(STEADY) {
            (goal, kept) = (allowed / T::of(STEADY), T::ONE);
        }
        let (mut iterations, mut longest, mut best, mut stalled) = (0, 1, T::INFINITY, 0);
        let (mut last_change, mut extrapolation, mut moved) = (T::ZERO, T::ZERO, T::INFINITY);
        let (mut is_balanced, mut friction_share) = (true, T::ONE);
        loop {
            stalled = if error < best * T::of(0.9) { 0 } else { stalled + 1 };
            best = if iterations == 0 { T::INFINITY } else { min(best, error) };
            // An update that is cut short is worse than none.
            let is_spent = iterations + longest > effort.iterations
                || stalled > PATIENCE[usize::from(error > noticeable)];
            if error <= goal || is_spent || error.partial_cmp(&allowed).is_none() {
                // Load that shifts among redundant points, and friction with it, moves nothing.
                let slack = T::of(if moved <= noticeable { 1e3 } else { 10.0 * NOTICEABLE });
                let is_close = error <= allowed || self.error(slack) <= noticeable;
                let converged = is_balanced && is_close && self.is_finite();
                return Progress { iterations, converged };
            }
            if iterations > 0 {
                friction_share = self.relax_friction(friction_share);
            }
            self.guess(core::mem::replace(&mut kept, T::ONE), extrapolation);
            let first = iterations;
            iterations += 1;
            let mut is_linear = true;
            let mut imbalance = self.take_step(T::ONE, true);
            while imbalance > effort.tolerance && iterations < effort.iterations {
                is_linear &= self.rows.iter().all(|row| row.mode == row.factored_mode);
                self.descend();
                self.find_step(true);
                let share = self.search_line();
                (imbalance, iterations) = (self.take_step(share, false), iterations + 1);
            }
            (is_balanced, longest) =
                (imbalance <= T::of(NOTICEABLE), longest.max(iterations - first));

            // Under a great ratio of masses, each update is nearly as large as the last. The sum of
            // all that would follow is a geometric series.
            let (change, slides);
            (change, moved, slides) = self.finish_update(goal);
            let ratio = change / last_change;
            let is_slow = is_linear && !slides && ratio > T::of(0.3) && ratio < T::of(0.9995);
            last_change = if is_slow || extrapolation > T::ZERO { T::ZERO } else { change };
            extrapolation =
                if is_slow { min(ratio / (T::ONE - ratio), T::of(EXTRAPOLATION)) } else { T::ZERO };
            error = self.error(slack);
        }
    }

    /// Applies the rows' impulses. Returns whether they are a `warm_start` that comes from an update. Leaves in
    /// `step` the size of the terms that each change sums.
    fn apply_impulses(&mut self, warm_start: bool) -> bool {
        let (terms, mut was_updated) = (&mut *self.step, false);
        let state = self.change.iter_mut().zip(&mut *self.gradient);
        for ((u, gradient), (size, y)) in rolled(state.zip(terms.iter_mut().zip(self.free))) {
            (*u, *gradient, *size) = (*y, T::ZERO, abs(*y));
        }
        let is_locked = self.rows.iter().all(|row| row.locks);
        for (row, jacobian) in self.rows.with_jacobians() {
            row.start();
            was_updated |= warm_start && core::mem::take(&mut row.is_updated);
            let load @ [normal, a, b] = row.impulse.map(abs);
            let whole = normal + a + b;
            row.locks = is_locked;
            if whole != T::ZERO {
                let load = if is_locked { [whole * T::of(LOCKED); 3] } else { load };
                jacobian.add_impulse_and_size(row.impulse, load, self.change, terms);
            }
        }
        was_updated
    }

    /// Whether the applied impulses balance the forces but for rounding. Then no velocity changes: no update could do
    /// better, since the impulses that it would find round to these.
    fn drop_rounding(&mut self) -> bool {
        let rounding = T::of(ROUNDING) * T::EPSILON;
        // Written so, what is not finite fails.
        let is_small = |(u, size): (&T, &T)| abs(*u) - *size * rounding <= T::ZERO;
        let is_steady = rolled(self.change.iter().zip(&*self.step)).all(is_small);
        if is_steady {
            for (u, gradient) in rolled(self.change.iter_mut().zip(&mut *self.gradient)) {
                *gradient = -core::mem::take(u);
            }
            self.rows.iter().for_each(|row| row.take_rates([T::ZERO; 3]));
        }
        is_steady
    }

    /// The largest rate that the rows have to stop; `None` if that is at least `enough`.
    fn demand(&mut self, enough: T) -> Option<T> {
        let mut demand = T::ZERO;
        for (row, jacobian) in self.rows.with_jacobians() {
            let free = jacobian.rates(self.free);
            demand = max(demand, row.demand(free[0]));
            if row.is_triple && !matches!(row.cone, Cone::Sliding(_)) && row.grips {
                demand = max(demand, max(abs(row.bias[1] + free[1]), abs(row.bias[2] + free[2])));
            }
            let is_capped = demand >= T::of(MOST_DEMAND);
            demand = min(demand, T::of(MOST_DEMAND));
            if demand >= enough {
                return None;
            } else if is_capped {
                break;
            }
        }
        Some(demand)
    }

    /// The largest error in a row's rate beyond rounding, with friction bounded by the present impulses.
    #[inline(never)]
    fn error(&mut self, slack: T) -> T {
        let (mut error, mut last_load) = (T::ZERO, T::ZERO);
        for row in self.rows.iter() {
            row.bound_friction(row.impulse[0], &mut last_load);
            let own = row.find_error(slack);
            if own > error {
                error = max(error, own - row.rounding());
            }
        }
        error
    }

    /// Bounds friction by loads that are moved a share of the way to the normal impulses, and returns that
    /// share, given the `last`. The whole way can go to and fro for ever in a wedge, so the share follows
    /// Aitken's rule: `ω = −ω₀ r₀·(r − r₀) / |r − r₀|²`, for this update's mismatches `r` and the last's.
    #[inline(never)]
    fn relax_friction(&mut self, last: T) -> T {
        let (mut along, mut square, mut before) = (T::ZERO, T::ZERO, T::ZERO);
        for row in self.rows.iter() {
            let mismatch = row.friction_mismatch();
            let old = core::mem::replace(&mut row.mismatch, mismatch);
            let change = (mismatch - old) * row.inverse_mass;
            (along, square) = (along - old * change, square + (mismatch - old) * change);
            before += old * old;
        }
        let share =
            if before > T::ZERO && along > T::ZERO { last * along / square } else { T::ONE };
        let (share, mut last_load) = (clamp(share, T::of(LEAST_FRICTION_SHARE), T::ONE), T::ZERO);
        for row in self.rows.iter() {
            row.relax_load(share);
            row.bound_friction(row.load, &mut last_load);
        }
        share
    }

    /// Centres the update on the impulses, times `kept` and moved on by `extrapolation` times their
    /// last change. Then finds the step that solves it if no row changes its mode.
    fn guess(&mut self, kept: T, extrapolation: T) {
        self.descend();
        for (row, jacobian) in self.rows.with_jacobians() {
            // Between updates, `slope` is the last change in the impulses.
            let last = core::mem::replace(&mut row.slope, [T::ZERO; 3]);
            let own = row.impulse;
            row.recenter(core::array::from_fn(|k| row.center[k] * kept + last[k] * extrapolation));
            row.earlier = row.rate();
            let guess = row.guess();
            jacobian.add_impulse(core::array::from_fn(|k| guess[k] - own[k]), self.step);
        }
        self.find_step(false);
    }

    /// Starts the step as the steepest descent.
    fn descend(&mut self) {
        rolled(self.step.iter_mut().zip(&*self.gradient)).for_each(|(p, gradient)| *p = -*gradient);
    }

    #[inline(never)]
    fn find_step(&mut self, exact: bool) {
        self.solve_hessian(exact);
        for (row, jacobian) in self.rows.with_jacobians() {
            row.slope = jacobian.rates(self.step);
        }
    }

    /// The share of the step that brings the convex cost to its least, by false position on its slope
    /// (the Illinois method).
    #[inline(never)]
    fn search_line(&mut self) -> T {
        let (mut start, mut square) = (T::ZERO, T::ZERO);
        for (p, gradient) in rolled(self.step.iter().zip(&*self.gradient)) {
            (start, square) = (start + *p * *gradient, square + *p * *p);
        }
        let (mut low, mut high) = ((T::ZERO, start), (T::ONE, T::ZERO));
        let (mut share, mut last_side) = (T::ONE, None);
        for _ in 0..LINE_SEARCH_STEPS {
            let mut slope = start + share * square;
            for row in self.rows.iter() {
                let impulse = row.project(row.trial(share)).0;
                slope -= dot(&row.slope, &core::array::from_fn(|k| impulse[k] - row.impulse[k]));
            }
            let is_past = slope > T::ZERO;
            if abs(slope) <= abs(start) * T::of(0.01) || !is_past && share == T::ONE {
                break;
            }
            let (moved, other) =
                if is_past { (&mut high, &mut low) } else { (&mut low, &mut high) };
            *moved = (share, slope);
            // A kink makes false position creep from one side, so bisect instead.
            let creeps = last_side.replace(is_past) == Some(is_past);
            other.1 *= if creeps { T::HALF } else { T::ONE };
            let along = if creeps { T::HALF } else { low.1 / (low.1 - high.1) };
            share = low.0 + (high.0 - low.0) * along;
        }
        if share > T::ZERO { share } else { T::ZERO }
    }

    /// Takes a share of the step, and finds the impulses and the gradient there. After a guess, a point
    /// that was taken to grip gets the friction of its new normal impulse. Returns the gradient beyond
    /// rounding, as a share of what the impulses do.
    #[inline(never)]
    fn take_step(&mut self, share: T, is_guess: bool) -> T {
        let (mut effect, mut noise) = (T::ZERO, T::ZERO);
        let state = self.change.iter_mut().zip(&mut *self.gradient);
        for ((u, gradient), (p, y)) in rolled(state.zip(self.step.iter().zip(self.free))) {
            *u += *p * share;
            *gradient = *u - *y;
            (effect, noise) = (effect + *gradient * *gradient, noise + *y * *y);
        }
        for (row, jacobian) in self.rows.with_jacobians() {
            (0..3).for_each(|k| row.residual[k] += row.slope[k] * share);
            row.slope = [T::ZERO; 3];
            let trial = row.trial(T::ZERO);
            if is_guess && row.mode.grips {
                row.follow_load(&trial);
            }
            (row.impulse, row.mode) = row.project(trial);
            jacobian.add_impulse(row.impulse.map(|it| -it), self.gradient);
            noise += dot(&row.impulse, &row.impulse) * row.inverse_mass;
        }
        let square = rolled(&*self.gradient).fold(T::ZERO, |sum, it| sum + *it * *it);
        let excess = sqrt(square) - sqrt(noise + effect) * T::of(8.0) * T::EPSILON;
        if excess > negligible() { excess / sqrt(effect) } else { T::ZERO }
    }

    /// Centres each row on its impulses. Returns the size of that change, the largest change in a rate,
    /// and whether any row slides.
    ///
    /// Once every rigid row is within `goal`, those keep their centres while friction settles. Redundant
    /// rows always contradict each other a little, and following that would shift their load to one side.
    fn finish_update(&mut self, goal: T) -> (T, T, bool) {
        let (mut square, mut moved, mut slides) = (T::ZERO, T::ZERO, false);
        let is_met = goal > negligible() && self.rows.iter().all(|row| row.is_within(goal));
        for row in self.rows.iter() {
            let (center, rate) = (row.next_center(is_met), row.rate());
            row.slope = core::array::from_fn(|k| center[k] - row.center[k]);
            square += dot(&row.slope, &row.slope) * row.inverse_mass;
            moved = max(moved, largest(core::array::from_fn(|k| rate[k] - row.earlier[k])));
            slides |= row.slides();
            // A point that carries no load yet is first taken to grip.
            row.grips = row.mode.grips || row.impulse[0] == T::ZERO && row.grips;
            row.recenter(center);
        }
        (sqrt(square), moved, slides)
    }
}
