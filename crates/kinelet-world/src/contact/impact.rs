//! Solving with contacts whose laws depend on the result: those that bounce, and compliant ones that
//! begin or end within the substep, or whose [`pad`](super::pad) is scaled.
//!
//! Bounces follow Poisson's hypothesis, in rounds. Each round takes the points that would now overlap,
//! stops them (compression), and adds a share of that impulse again (expansion). The rounds let an
//! impact travel along a row of balls. The share and the final gap allow for the instant of the impact
//! within the substep, so that a bounce does not depend on the step.
//!
//! That takes the acceleration as constant, as it is in free fall. Under a spring it would make energy. So with any
//! other force, the substep is halved until the instant hardly matters, and the impact is put in its middle. That
//! needs no correction of position, and so keeps the energy.

use kinelet_math::{Real, Vector3, abs, max, min, rolled, sqrt};
use kinelet_solver::proximal::{Progress, Proximal, ProximalRow};

use super::Contacts;
use super::point::{Expansion, Law, Point, RESTING};
use crate::body::{Bodies, Body};
use crate::forest::Forest;
use crate::step::Substep;

/// The most rounds of impacts in a substep. Points that meet after those do not bounce.
const ROUNDS: u32 = 32;
/// The most times that compliant points are linearised again.
const LINEARISATIONS: u32 = 4;
/// The most that a body may turn, rad, in a substep in which it bounces off its centre. The share of its energy
/// that the bounce gets wrong is about as much.
const LEVER_TURN: f64 = 0.005;
/// The fewest substeps in which a bounce rises to its top.
const RISING_SUBSTEPS: f64 = 1.5;
/// The most that the speed of approach changes, as a share of itself, in the substep of a bounce that is put in its middle.
const MOST_CHANGE: f64 = 0.01;

struct Impacts<'a, 'm, T: Real> {
    points: &'a mut [Point<T>],
    solver: &'a mut Proximal<'m, T>,
    substep: &'a Substep<T>,
    progress: Progress,
}

/// Goes on from a first solve, which made this `progress`.
#[inline(never)]
pub(super) fn solve<T: Real>(
    contacts: &mut Contacts<'_, T>,
    solver: &mut Proximal<'_, T>,
    bodies: &Bodies<'_, T>,
    substep: &Substep<T>,
    progress: Progress,
) -> Progress {
    let is_scaled = contacts.keep_energy(solver.rows_mut(), bodies, substep);
    let mut impacts = Impacts { points: &mut contacts.points, solver, substep, progress };
    if is_scaled {
        impacts.solve();
    }
    impacts.settle_compliance();
    impacts.bounce(bodies);
    impacts.progress
}

impl<T: Real> Impacts<'_, '_, T> {
    fn solve(&mut self) {
        let progress = self.solver.solve(&self.substep.settings.effort());
        (self.progress.iterations, self.progress.converged) =
            (self.progress.iterations + progress.iterations, progress.converged);
    }

    /// Calls `change` with each point that has one of these laws, and its row. Returns whether any call
    /// returned true.
    fn any(
        &mut self,
        laws: &[Law],
        mut change: impl FnMut(&mut Point<T>, &mut ProximalRow<T>) -> bool,
    ) -> bool {
        let mut any = false;
        for point in rolled(self.points.iter_mut().filter(|point| laws.contains(&point.law))) {
            any |= self
                .solver
                .rows_mut()
                .get_mut(point.row as usize)
                .is_some_and(|row| change(point, row));
        }
        any
    }

    #[inline(never)]
    fn settle_compliance(&mut self) {
        let substep = self.substep;
        for _ in 0..LINEARISATIONS {
            let changed = self.any(&[Law::Compliant], |point, row| {
                let (rate, guess, first) =
                    (point.end_rate(row), point.guessed_rate, point.start_gap(substep.h));
                let [last, guessed] =
                    [rate, guess].map(|rate| point.reach + rate * substep.h * T::HALF);
                let crosses = min(first, min(last, guessed)) < T::ZERO
                    && max(first, max(last, guessed)) > T::ZERO;
                let is_wrong = crosses && abs(last - guessed) > abs(last - first) * T::of(0.01);
                if is_wrong {
                    point.yield_about(row, rate, substep);
                }
                is_wrong
            });
            if !changed {
                break;
            }
            self.solve();
        }
    }

    #[inline(never)]
    fn bounce(&mut self, bodies: &Bodies<'_, T>) {
        let h = self.substep.h;
        self.any(&[Law::Waiting], |point, row| {
            point.acceleration = (point.end_rate(row) - point.start_rate()) / h;
            false
        });
        for round in 0..=ROUNDS {
            let is_struck = self.any(&[Law::Waiting, Law::Bounced], |point, row| {
                point.strike(row, bodies, round < ROUNDS, h)
            });
            if !is_struck {
                break;
            }
            self.solve();
            let expands = self.any(&[Law::Struck], |point, row| {
                row.low = point.expansion.after(row.impulse[0]);
                row.low > T::ZERO
            });
            if expands {
                self.solve();
            }
            self.retire();
        }
    }

    /// Ends the impacts under way, whose impulses later rounds cannot take back.
    fn retire(&mut self) {
        for point in rolled(self.points.iter_mut().filter(|point| point.law == Law::Struck)) {
            for (index, retired) in (point.row..)
                .zip(&mut point.retired)
                .take(1 + usize::from(point.mixed.resists_turning))
            {
                *retired += Vector3::from(self.solver.retire(index));
            }
            if let Some(row) = self.solver.rows_mut().get_mut(point.row as usize) {
                point.reach -= point.end_rate(row) * self.substep.h * T::HALF;
                (point.law, row.low, row.high) = (Law::Bounced, T::ZERO, T::ZERO);
            }
        }
    }
}

/// Whether no force but its weight acts on either body.
fn fall_freely<T: Real>(ends: [&Body<T>; 2]) -> bool {
    ends.iter().all(|body| !body.moves() || body.is_lone() && !body.loaded)
}

impl<T: Real> Point<T> {
    /// The error in the phase of a compliant point's ringing. One that is struck must also have substeps within
    /// its rebound, unless its damping leaves little of that.
    pub(super) fn yielding_error(&self, row: &ProximalRow<T>, h: T) -> T {
        let (stiffness, damping) = self.mixed.material.compliance.unwrap_or_default();
        let inverse_mass = row.diagonal()[0] * self.share;
        // A turning corner may dip in where its straight path would not.
        let is_near =
            row.impulse[0] > T::ZERO || self.reach + self.end_rate(row) * h * T::HALF < self.skin;
        let is_struck = is_near && abs(self.start_rate()) * h > self.slop;
        let rebounds = is_struck && damping * damping * inverse_mass < stiffness;
        max(
            self.ringing.error(row),
            if rebounds { stiffness * inverse_mass * h * h } else { T::ZERO },
        )
    }

    /// A bounce takes its levers from the middle of the substep, whenever it comes. This is the square of how far
    /// they turn, as a share of what is allowed. A ball's lever is along the normal, and does not turn with it.
    pub(super) fn lever_error(&self, ends: [&Body<T>; 2], forest: &Forest<'_, T>, h: T) -> T {
        let turn = |(body, lever): (&Body<T>, &Vector3<T>)| {
            let off_centre = lever.cross(&self.axes[0]).norm_squared()
                / (lever.norm_squared() + T::MIN_POSITIVE);
            let before = body.now.velocity.angular;
            let after = before + body.change(forest).angular;
            max(before.norm_squared(), after.norm_squared()) * off_centre
        };
        let fastest = rolled(ends.into_iter().zip(&self.levers)).map(turn).fold(T::ZERO, max);
        fastest * (h * h) * T::of(1.0 / (LEVER_TURN * LEVER_TURN))
    }

    /// Whether leaving at this `speed` would lift it further than a point that rests can be.
    fn is_high_flight(&self, speed: T) -> bool {
        speed * speed > -(self.acceleration + self.acceleration) * self.skin * T::of(RESTING)
    }

    /// The square of the substep, as a share of what the flight to and from a bounce allows. A point that is
    /// pressed back hard would land again before a substep could tell its bounce from rest.
    pub(super) fn flight_error(&self, ends: [&Body<T>; 2], h: T) -> T {
        let (a, rate) = (self.acceleration, self.start_rate());
        let speed = sqrt(max(rate * rate - (a + a) * self.start_gap(h), T::ZERO));
        let rebound = self.mixed.material.restitution.at_velocity(speed) * speed;
        let share = if rebound == T::ZERO {
            T::ZERO
        } else if !fall_freely(ends) {
            max(abs(a) * h / (speed * T::of(MOST_CHANGE)), speed * h / self.skin)
        } else if self.is_high_flight(rebound) {
            max(-a, T::ZERO) * h * T::of(RISING_SUBSTEPS) / rebound
        } else {
            T::ZERO
        };
        share * share
    }

    /// Starts an impact if the surfaces would end the substep deeper than they began it.
    #[inline(never)]
    fn strike(
        &mut self,
        row: &mut ProximalRow<T>,
        bodies: &Bodies<'_, T>,
        may_bounce: bool,
        h: T,
    ) -> bool {
        let (rate, least, a) =
            (self.end_rate(row), min(self.start_gap(h), T::ZERO), self.acceleration);
        let overlap = least - (self.reach + rate * h * T::HALF);
        let is_closing = rate < -self.slop / h * T::of(1e-2) && overlap > T::ZERO;
        if !is_closing {
            return false;
        }
        // The speed of the impact, how long before the end it comes, and the rate that it leaves by then.
        let mut speed = sqrt(max(rate * rate + (a + a) * overlap, T::ZERO));
        let mut since = min((overlap + overlap) / (speed - rate), h);
        let mut gap = least;
        // Under other forces than weight, it is put in the middle if that moves it by about the skin at most.
        let middle_speed = a * h * T::HALF - rate;
        if !bodies.pair(self.bodies).is_some_and(fall_freely)
            && speed * h < self.skin + self.skin
            && middle_speed > T::ZERO
        {
            (speed, since) = (middle_speed, h * T::HALF);
            gap = least - overlap - (rate - middle_speed) * h * T::of(0.25);
        }
        let restitution = self.mixed.material.restitution.at_velocity(speed);
        // The impulse acts at the middle poses, so it keeps the energy only if what turning adds to the
        // rate, which is no force's work, is taken there too.
        let whirl = |side: usize| {
            let body = bodies.at(self.bodies[side]).filter(|body| body.is_lone());
            body.map_or(T::ZERO, |it| {
                it.gyroscopic_change(h).cross(&self.levers[side]).dot(&self.axes[0])
            })
        };
        let to_middle =
            (self.turn.x + (whirl(1) - whirl(0)) * T::HALF) * (T::ONE - (since + since) / h);
        let rebound = restitution * (speed + to_middle);
        let end = rebound + to_middle + a * since;
        row.high = T::INFINITY;
        // A low flight that is over within the substep ends in rest. A high one counts as a bounce, so that
        // `flight_error` halves the substep.
        let flies = end > T::ZERO || self.is_high_flight(rebound);
        if may_bounce && flies && rebound > T::ZERO {
            let end = max(end, T::ZERO);
            let (wanted, beyond) = (end / -rate, max(end + restitution * rate, T::ZERO));
            self.expansion =
                Expansion { wanted, restitution, most_beyond: beyond / row.diagonal()[0] };
            self.law = Law::Struck;
            self.reach = max(least, gap + since * (rebound + end) * T::HALF);
        } else {
            (self.law, self.reach) = (Law::Rigid, self.middle_gap(h));
        }
        true
    }
}
