//! The contacts' part in each stage of a substep.

use kinelet_math::{Real, Vector3, Wrench, abs, max, min, norm, rolled, transpose_mul};
use kinelet_solver::proximal::{Progress, Proximal, ProximalRow};

use super::point::{CREEP, Law, Point};
use super::record::Record;
use super::{Contacts, impact};
use crate::BodyKind;
use crate::body::{Bodies, Body, zero};
use crate::forest::Forest;
use crate::mechanisms::Mechanisms;
use crate::rows::RowBuilder;
use crate::step::Substep;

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
    fn solve(&mut self, solver: &mut Proximal<'m, T>, substep: &Substep<T>) -> Progress;
    /// The largest error in the phase of a compliant point's ringing.
    fn ringing(&self, solver: &Proximal<'m, T>) -> T;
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
        bodies: &Bodies<'m, T>,
        forest: &mut Forest<'m, T>,
        substep: &Substep<T>,
    );
    /// Asks the correction of positions to undo overlaps and creep.
    fn aim(&mut self, solver: &mut Proximal<'m, T>, substep: &Substep<T>);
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
        for point in rolled(self.points.iter_mut()) {
            point.add_rows(builder, self.records.at(point.record as usize), is_frozen);
        }
        let mut rest = &*self.points;
        while let [_, later @ ..] = rest {
            let count = 1 + rolled(later).take_while(|point| !point.leads).count();
            let Some((patch, after)) = rest.split_at_checked(count) else { break };
            share_load(patch, builder.solver);
            rest = after;
        }
    }

    fn solve(&mut self, solver: &mut Proximal<'m, T>, substep: &Substep<T>) -> Progress {
        impact::solve(&mut self.points, solver, substep)
    }

    fn ringing(&self, solver: &Proximal<'m, T>) -> T {
        let compliant = rolled(self.points.iter()).filter(|point| point.law == Law::Compliant);
        compliant
            .filter_map(|point| Some(point.ringing.error(solver.rows().get(point.row as usize)?)))
            .fold(T::ZERO, max)
    }

    fn widen_search(
        &mut self,
        bodies: &Bodies<'m, T>,
        forest: &Forest<'m, T>,
        substep: &Substep<T>,
    ) -> bool {
        let before = self.speculative_margin;
        // A body that is struck goes further than its first velocity said.
        for (_, collider) in self.colliders.iter() {
            if let Some(body) = bodies.used(collider.body).filter(|body| body.moves()) {
                let excess = collider.excess_travel(body, &body.change(forest), substep.h);
                self.speculative_margin = max(self.speculative_margin, before + excess + excess);
            }
        }
        // So does a body that the correction of positions will push out of another's way.
        for point in rolled(self.points.iter().filter(|point| point.reach < -point.skin)) {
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
        bodies: &Bodies<'m, T>,
        forest: &mut Forest<'m, T>,
        substep: &Substep<T>,
    ) {
        if self.events.has_room() {
            self.report_events(solver, substep.end);
        }
        let mut same_pairs = self.records.len() == self.points.len();
        self.records.set_len(self.points.len());
        self.needs_correction = false;
        for (point, record) in rolled(self.points.iter_mut().zip(self.records.iter_mut())) {
            let (Some(ends), Some([row, later @ ..])) =
                (bodies.pair(point.bodies), solver.rows().get(point.row as usize..))
            else {
                continue;
            };
            same_pairs &= record.colliders == point.colliders;
            let turning = later.first().filter(|_| point.material.resists_turning());
            self.needs_correction |=
                point.record(record, (row, turning), ends, substep) && self.frozen.is_none();
            for (side, sign) in [(0, -T::ONE), (1, T::ONE)] {
                if forest.node(ends[side].node).is_some() {
                    let load =
                        Wrench::new(record.force, record.torque).shifted(&-point.levers[side]);
                    forest.add_load(ends[side], &(load * sign));
                }
            }
        }
        if !same_pairs {
            self.link_records();
        }
    }

    fn aim(&mut self, solver: &mut Proximal<'m, T>, substep: &Substep<T>) {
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

/// Makes a patch's rows as soft as the parts of one pad, so that they share their load as it would.
#[inline(always)]
fn share_load<T: Real>(patch: &[Point<T>], solver: &mut Proximal<'_, T>) {
    let [first, _, ..] = patch else { return };
    let rows = solver.rows_mut();
    let most = rolled(patch)
        .filter_map(|point| rows.get(point.row as usize))
        .fold(T::ZERO, |most, row| max(most, row.inverse_mass));
    for point in rolled(patch) {
        rows.get_mut(point.row as usize)
            .into_iter()
            .for_each(|row| row.inverse_mass = most * (first.share / point.share));
    }
}

impl<T: Real> Point<T> {
    /// Writes its record, and finds its errors at the end. Returns whether those call for a correction.
    #[inline(always)]
    fn record(
        &mut self,
        record: &mut Record<T>,
        (row, turning): (&ProximalRow<T>, Option<&ProximalRow<T>>),
        [a, b]: [&Body<T>; 2],
        substep: &Substep<T>,
    ) -> bool {
        let (h, half) = (substep.h, substep.h * T::HALF);
        let impulse = Vector3::from(row.impulse) + self.retired[0];
        let [_, slip_a, slip_b] = row.rate();
        let end = Vector3::new(self.end_rate(row), slip_a, slip_b);
        let scale = row.impulse[0] * row.diagonal()[0];
        let slip = Vector3::new(T::ZERO, slip_a, slip_b);
        (record.colliders, record.feature, record.touching) =
            (self.colliders, self.feature, self.touching);
        (record.position, record.normal, record.separation) =
            (self.position, self.axes[0], self.start_gap(h));
        record.force = self.sum(&impulse) / h;
        record.torque = turning.map_or(zero(), |it| {
            self.sum(&(Vector3::from(it.impulse) + self.retired[1])) * (self.size() / h)
        });
        (record.velocity, record.curvature) =
            (self.sum(&(end - self.turn)), self.sum(&self.curvature));
        record.earlier_curvature = self.earlier_curvature;
        record.stuck = row.impulse[0] != T::ZERO
            && (row.grips && row.rubs() || norm(&slip) < scale * T::of(CREEP));
        record.steady = self.law != Law::Bounced
            && (self.law != Law::Rigid || -self.start_rate() <= scale * T::HALF);

        // How far the second drift takes the second surface along the first.
        let mut travel = (slip - self.turn * T::HALF) * half;
        travel.x = T::ZERO;
        (record.anchored, record.corrected) = (record.stuck, false);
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
