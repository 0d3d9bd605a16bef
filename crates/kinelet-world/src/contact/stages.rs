//! The contacts' part in each stage of a substep.

use kinelet_math::{Real, Vector3, Wrench, abs, max, min, norm, rolled, transpose_mul};
use kinelet_solver::proximal::{Progress, Proximal, ProximalRow};

use super::Contacts;
use super::point::{CREEP, Law, Point};
use super::record::Record;
use crate::BodyKind;
use crate::body::{Bodies, Body, zero};
use crate::forest::Forest;
use crate::mechanisms::{Mechanisms, Solved};
use crate::pool::NONE;
use crate::rows::RowBuilder;
use crate::step::Substep;
use crate::triples::Triples;

/// The table through which a step reaches the contacts. The first collider sets it, so that firmware
/// without any links none of this code.
pub(crate) trait ContactStages<'m, T: Real> {
    /// Returns how many points found no room.
    fn find_points(
        &mut self,
        bodies: &Bodies<'m, T>,
        mechanisms: &Mechanisms<'m, T>,
        substep: &Substep<T>,
    ) -> u32;
    fn add_rows(&mut self, builder: &mut RowBuilder<'_, '_, '_, '_, T>);
    /// Solves all rows, those of impacts included.
    fn solve(
        &mut self,
        solver: &mut Proximal<'m, T>,
        bodies: &Bodies<'m, T>,
        substep: &Substep<T>,
    ) -> Progress;
    /// The largest error in the phase of a compliant point's ringing, or in the lever or the flight of a bounce.
    fn timing_error(&self, solved: &Solved<'_, 'm, T>, forest: &Forest<'m, T>) -> T;
    /// Returns whether a body now moves so much faster that points must be sought further away.
    fn widen_search(
        &mut self,
        bodies: &Bodies<'m, T>,
        forest: &Forest<'m, T>,
        substep: &Substep<T>,
    ) -> bool;
    /// Replaces the records by this substep's, and adds the forces to the forest's loads.
    fn record(
        &mut self,
        solver: &Proximal<'m, T>,
        bodies: &mut Bodies<'m, T>,
        forest: &mut Forest<'m, T>,
        substep: &Substep<T>,
    );
    /// Asks the correction of positions to undo overlaps and creep.
    fn set_position_errors(&mut self, solver: &mut Proximal<'m, T>, substep: &Substep<T>);
}

impl<'m, T: Real> ContactStages<'m, T> for Contacts<'m, T> {
    fn find_points(
        &mut self,
        bodies: &Bodies<'m, T>,
        mechanisms: &Mechanisms<'m, T>,
        substep: &Substep<T>,
    ) -> u32 {
        self.detect(bodies, mechanisms, substep)
    }

    fn add_rows(&mut self, builder: &mut RowBuilder<'_, '_, '_, '_, T>) {
        let is_frozen = self.frozen.is_some();
        (self.are_all_rigid, self.any_is_deep) = (true, false);
        let mut rest = &mut *self.points;
        while let [_, later @ ..] = &*rest {
            let length = 1 + rolled(later).take_while(|next| !next.leads).count();
            let Some((patch, others)) = rest.split_at_mut_checked(length) else { break };
            rest = others;
            add_patch(patch, &self.records, builder, is_frozen);
            // Noted now, since a large world's points do not stay in the cache.
            for point in rolled(&*patch) {
                self.are_all_rigid &= point.law == Law::Rigid;
                self.any_is_deep |= point.reach < -point.skin;
            }
        }
    }

    fn solve(
        &mut self,
        solver: &mut Proximal<'m, T>,
        bodies: &Bodies<'m, T>,
        substep: &Substep<T>,
    ) -> Progress {
        let progress = solver.solve(&substep.settings.effort());
        match self.impacts.filter(|_| !self.are_all_rigid) {
            Some(go_on) => go_on(self, solver, bodies, substep, progress),
            None => progress,
        }
    }

    fn timing_error(&self, solved: &Solved<'_, 'm, T>, forest: &Forest<'m, T>) -> T {
        let (Solved { solver, bodies, .. }, h) = (solved, solved.substep.h);
        let error = |point: &Point<T>| match point.law {
            Law::Compliant => Some(point.yielding_error(solver.rows().get(point.row as usize)?, h)),
            Law::Bounced => {
                let ends = bodies.pair(point.bodies)?;
                Some(max(point.lever_error(ends, forest, h), point.flight_error(ends, h)))
            }
            _ => None,
        };
        rolled(self.points.iter()).filter_map(error).fold(T::ZERO, max)
    }

    fn widen_search(
        &mut self,
        bodies: &Bodies<'m, T>,
        forest: &Forest<'m, T>,
        substep: &Substep<T>,
    ) -> bool {
        let before = self.speculative_margin;
        // A body that is struck goes further than its first velocity said.
        for (_, collider) in self.colliders.iter().filter(|(_, it)| it.radius < T::INFINITY) {
            if let Some(body) = bodies.used(collider.body).filter(|body| body.moves()) {
                let excess = collider.excess_travel(body, &body.change(forest), substep.h);
                self.speculative_margin = max(self.speculative_margin, before + excess + excess);
            }
        }
        // So does a body that the correction of positions will push out of another's way.
        let points = self.points.iter().take_while(|_| self.any_is_deep || !self.are_all_rigid);
        for point in rolled(points.filter(|point| point.reach < -point.skin)) {
            let overlap = min(point.start_gap(substep.h), T::ZERO) - point.reach;
            if overlap > max(before, point.skin)
                && bodies.used(point.bodies[0]).is_some_and(|it| it.kind != BodyKind::Fixed)
            {
                self.speculative_margin = max(self.speculative_margin, overlap + overlap);
            }
        }
        self.speculative_margin > before
    }

    fn record(
        &mut self,
        solver: &Proximal<'m, T>,
        bodies: &mut Bodies<'m, T>,
        forest: &mut Forest<'m, T>,
        substep: &Substep<T>,
    ) {
        if let Some(report_events) = self.report_events {
            report_events(self, solver, substep.end);
        }
        let same_count = self.records.len() == self.points.len();
        self.records.set_len(self.points.len());
        let (same_pairs, needs_correction) = record_all(
            &mut self.points,
            &mut self.records,
            solver.rows(),
            (bodies, forest),
            substep,
        );
        self.needs_correction = needs_correction && self.frozen.is_none();
        if !(same_count && same_pairs) {
            self.link_records();
        }
    }

    fn set_position_errors(&mut self, solver: &mut Proximal<'m, T>, substep: &Substep<T>) {
        let rate = T::ONE / substep.h;
        for (point, record) in rolled(
            self.points.iter().zip(self.records.iter_mut()).filter(|_| self.frozen.is_none()),
        ) {
            let Some(row) = solver.rows_mut().get_mut(point.row as usize) else { continue };
            if !matches!(point.law, Law::Compliant | Law::Fixed) {
                row.bias[0] = point.error.x * rate;
                (row.low, row.high) =
                    (if point.law == Law::Bounced { -T::INFINITY } else { T::ZERO }, T::INFINITY);
            }
            record.corrected = true;
            if record.anchored {
                (row.bias[1], row.bias[2]) = (point.error.y * rate, point.error.z * rate);
            }
        }
    }
}

/// Adds the rows of a patch. They are as soft as the parts of one pad, so that they share their load as it
/// would.
#[inline(never)]
fn add_patch<T: Real>(
    patch: &mut [Point<T>],
    records: &[Record<T>],
    builder: &mut RowBuilder<'_, '_, '_, '_, T>,
    is_frozen: bool,
) -> Option<()> {
    let (mut triples, mut most) = (Triples::between(patch.first()?.bodies, builder)?, T::ZERO);
    let is_still = triples.sides.ends.iter().all(|body| body.is_still());
    for point in rolled(&mut *patch) {
        let old = records.get(point.record as usize);
        most = max(most, point.add_rows(&mut triples, old, is_frozen, is_still)?);
    }
    if let [a, b, middle] = patch
        && middle.law == Law::Compliant
        && b.is_halved
    {
        // The middle of a line has just what its ends gave up, so the pad's energy stays as it comes and goes.
        middle.share = a.share + b.share;
        let row = triples.solver.rows_mut().get_mut(middle.row as usize)?;
        middle.yield_about(row, middle.start_rate(), triples.substep);
    }
    let ([first, _, ..], rows) = (&*patch, triples.solver.rows_mut()) else { return Some(()) };
    let locks = triples.sides.nodes.iter().all(Option::is_none) && locks(first, patch, records);
    for point in rolled(&*patch) {
        let row = rows.get_mut(point.row as usize)?;
        (row.inverse_mass, row.locks) = (most * (first.share / point.share), locks);
    }
    Some(())
}

/// Whether a patch left its bodies no relative motion in the last substep, or carried nothing.
fn locks<T: Real>(first: &Point<T>, patch: &[Point<T>], records: &[Record<T>]) -> bool {
    let old = || rolled(patch).filter_map(|point| records.get(point.record as usize));
    let can_hold =
        first.law == Law::Rigid && first.mixed.material.friction.at_velocity(T::ZERO) > T::ZERO;
    can_hold && old().filter(|old| old.stuck).nth(2).is_some() || !old().any(Record::is_loaded)
}

/// Writes the points' records, and adds their forces to their bodies. Returns whether the records are of the
/// same pairs as before, and whether any point calls for a correction.
#[inline(never)]
fn record_all<T: Real>(
    points: &mut [Point<T>],
    records: &mut [Record<T>],
    rows: &[ProximalRow<T>],
    (bodies, forest): (&mut Bodies<'_, T>, &mut Forest<'_, T>),
    substep: &Substep<T>,
) -> (bool, bool) {
    let (mut same_pairs, mut needs_correction) = (true, false);
    for (point, record) in rolled(points.iter_mut().zip(records)) {
        let (Some(ends), Some(rows @ [row, ..])) =
            (bodies.pair(point.bodies), rows.get(point.row as usize..))
        else {
            continue;
        };
        same_pairs &= record.colliders == point.colliders;
        needs_correction |= point.record(record, rows, ends, substep);
        if ends[0].node != NONE || ends[1].node != NONE {
            point.load_trees(record, ends, forest);
        }
        for index in point.bodies.into_iter().filter(|_| row.locks && record.stuck) {
            bodies.at_mut(index).into_iter().for_each(|body| body.pressing += row.impulse[0]);
        }
    }
    (same_pairs, needs_correction)
}

impl<T: Real> Point<T> {
    /// Adds the force in its `record` to the loads on the forest.
    #[inline(never)]
    fn load_trees(&self, record: &Record<T>, [a, b]: [&Body<T>; 2], forest: &mut Forest<'_, T>) {
        let torque =
            if self.mixed.resists_turning { self.sum(&record.local.torque) } else { zero() };
        let load = Wrench::new(self.sum(&record.local.force), torque);
        if a.node != NONE {
            forest.add_load(a, &-load.shifted(&-self.levers[0]));
        }
        if b.node != NONE {
            forest.add_load(b, &load.shifted(&-self.levers[1]));
        }
    }

    /// Writes its record from the solver's `rows`, its own first, and finds its errors at the end. Returns
    /// whether those call for a correction.
    #[inline(always)]
    fn record(
        &mut self,
        record: &mut Record<T>,
        rows: &[ProximalRow<T>],
        [a, b]: [&Body<T>; 2],
        substep: &Substep<T>,
    ) -> bool {
        let ([row, later @ ..], h, half) = (rows, substep.h, substep.h * T::HALF) else {
            return false;
        };
        let impulse = Vector3::from(row.impulse) + self.retired[0];
        let [_, slip_a, slip_b] = row.rate();
        let end = Vector3::new(self.end_rate(row), slip_a, slip_b);
        let scale = row.impulse[0] * row.diagonal()[0];
        let slip = Vector3::new(T::ZERO, slip_a, slip_b);
        (record.colliders, record.feature, record.touching) =
            (self.colliders, self.feature, self.touching);
        (record.position, record.normal, record.separation) =
            (self.position, self.axes[0], self.start_gap(h));
        record.local.force = impulse / h;
        record.local.torque = later
            .first()
            .filter(|_| self.mixed.resists_turning)
            .map_or(zero(), |it| (Vector3::from(it.impulse) + self.retired[1]) * (self.size() / h));
        (record.local.velocity, record.local.curvature) = (end - self.turn, self.curvature);
        record.earlier_curvature = self.earlier_curvature;
        (record.share, record.weighted_square) = match self.law {
            Law::Compliant => self.spring_at_end(end.x, h),
            _ => (self.share, T::ZERO),
        };
        record.stuck =
            row.impulse[0] != T::ZERO && (row.sticks() || norm(&slip) < scale * T::of(CREEP));
        record.steady = self.law != Law::Bounced
            && (self.law != Law::Rigid || -self.start_rate() <= scale * T::HALF);

        // How far the second drift takes the second surface along the first.
        let mut travel = (slip - self.turn * T::HALF) * half;
        travel.x = T::ZERO;
        (record.anchored, record.corrected, record.updated) = (record.stuck, false, row.is_updated);
        if record.anchored {
            record.anchors = self.anchors.unwrap_or_else(|| {
                let on_a = self.levers[0] + self.sum(&travel);
                [transpose_mul(&a.axes, &on_a), transpose_mul(&b.axes, &self.levers[1])]
            });
        }
        self.error =
            if record.anchored && self.anchors.is_some() { self.error + travel } else { zero() };
        let creeps = max(abs(self.error.y), abs(self.error.z)) > self.slop;
        let least = min(record.separation + substep.settings.push_out_speed * h, T::ZERO);
        self.error.x = match self.law {
            Law::Bounced => self.middle_gap(h) - self.reach,
            Law::Compliant | Law::Fixed => T::ZERO,
            _ => self.middle_gap(h) + end.x * half - least,
        };
        let is_held = row.impulse[0] > T::ZERO || self.law == Law::Bounced;
        creeps || self.error.x < -self.slop || is_held && self.error.x > self.slop
    }
}
