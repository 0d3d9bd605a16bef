//! The contacts' part in each stage of a substep.

use kinelet_math::{Real, Vector3, Wrench, max, norm, perpendiculars};
use kinelet_state::Time;

use super::point::{CREEP, Point};
use super::record::{Record, collider_handle};
use super::{ContactEvent, ContactEventKind, Contacts};
use crate::World;
use crate::body::{Body, zero};
use crate::pool::{Rolled, rolled};
use crate::solve::{Block, Rows, add_scaled};
use crate::step::Stage;

/// The share of a slip that each push writes off, so that slips which no rigid motion could undo
/// together do not keep the pushes going.
const FORGET: f64 = 0.005;

/// The velocity of the second surface over the first.
#[inline(always)]
fn relative_velocity<T: Real>(point: &Point<T>, [a, b]: [&Body<T>; 2]) -> Vector3<T> {
    b.now.velocity.shifted(&point.levers[1]).linear
        - a.now.velocity.shifted(&point.levers[0]).linear
}

impl<T: Real> World<'_, T> {
    pub(super) fn contact_stage(&mut self, stage: Stage<T>) {
        match stage {
            Stage::Begin => self.contacts.events.begin_step(),
            Stage::Rows(h) => {
                self.find_contacts(h);
                self.add_contact_rows(h);
            }
            Stage::Push(h, begin) => self.contacts.push(begin, &self.rows, h),
            Stage::Commit(h, time) => {
                self.contacts.report_events(time);
                self.record_contacts(h);
                self.report.dropped_events = self.contacts.events.dropped;
            }
            Stage::Undo => {
                self.contacts.records.iter_mut().for_each(|record| record.steady = false);
                self.contacts.events.undo_step();
            }
            _ => {}
        }
    }

    #[inline(never)]
    fn add_contact_rows(&mut self, h: T) {
        let (warm, push_out) = (self.warm_seconds, self.settings.push_out_speed);
        for index in 0..self.contacts.points.len() {
            let Some(point) = self.contacts.points.get_mut(index) else { break };
            let Some([a, b]) = self.bodies.pair(point.bodies) else { continue };
            let (u, v) = perpendiculars(&point.normal);
            point.tangents = [u, v];
            let velocity = point.resolve(&relative_velocity(point, [a, b]));
            if a.is_plain() && b.is_plain() && !point.material.resists_turning() {
                let ([first, second], [lever_a, lever_b]) = (point.bodies, &point.levers);
                let sides = [(first, a, lever_a), (second, b, lever_b)];
                point.sliding.set_plain(&mut self.rows, sides, &[point.normal, u, v]);
                point.turning = None;
            } else {
                self.store_contact_rows(index);
            }
            if let Some(point) = self.contacts.points.get_mut(index) {
                let old = self.contacts.records.get(point.record as usize);
                self.rows.pushes |= point.set_laws(old, &velocity, push_out, h);
                if let Some(old) = old.filter(|old| old.steady) {
                    point.start(old, warm, &mut self.rows);
                }
            }
        }
    }

    /// Stores the rows of a point on any kind of body.
    #[inline(never)]
    fn store_contact_rows(&mut self, index: usize) -> Option<()> {
        let point = self.contacts.points.get(index)?;
        let (n, [u, v], [a, b]) = (point.normal, point.tangents, point.bodies);
        let ([lever_a, lever_b], turns) = (point.levers, point.material.resists_turning());
        let on_a = |along: Vector3<T>| Wrench::new(-along, along.cross(&lever_a));
        let on_b = |along: Vector3<T>| Wrench::new(along, lever_b.cross(&along));
        let sides = [(a, [on_a(n), on_a(u), on_a(v)]), (b, [on_b(n), on_b(u), on_b(v)])];
        self.contacts.points.get_mut(index)?.sliding = self.triple(&sides);
        self.contacts.points.get_mut(index)?.turning = None;
        if turns {
            let on = |about: Vector3<T>| Wrench::new(zero(), about);
            let sides = [(a, [on(-n), on(-u), on(-v)]), (b, [on(n), on(u), on(v)])];
            self.contacts.points.get_mut(index)?.turning = Some(self.triple(&sides));
        }
        Some(())
    }

    /// Replaces the records by this substep's.
    #[inline(never)]
    fn record_contacts(&mut self, h: T) {
        let Contacts { points, records, .. } = &mut self.contacts;
        records.set_len(points.len());
        let rate = T::ONE / h;
        for (point, record) in points.iter().zip(records.iter_mut()) {
            rolled();
            let stuck = point.is_stuck();
            let Some(bodies) = self.bodies.pair(point.bodies) else { continue };
            let velocity = relative_velocity(point, bodies);
            let mut slip = point.slip + velocity * h;
            slip -= point.normal * point.normal.dot(&slip);
            if !stuck {
                // At the edge of its grip it may stick again, but real sliding is not undone.
                let (length, most) = (norm(&slip), T::of(CREEP) * point.speed_scale() * h);
                slip = if length > most { zero() } else { slip };
            }
            let torque = point.turning.as_ref().map_or(zero(), |it| point.compose(&it.impulse));
            *record = Record {
                colliders: point.colliders,
                feature: point.feature,
                position: point.position,
                normal: point.normal,
                separation: point.separation,
                force: point.compose(&point.sliding.impulse) * rate,
                torque: torque * rate,
                slip,
                stuck,
                steady: point.softness > T::ZERO || point.approach <= T::HALF * point.speed_scale(),
                touching: point.touching,
                next_pair: record.next_pair,
            };
        }
        self.contacts.link_records();
    }
}

impl<T: Real> Contacts<'_, T> {
    /// One sweep over every point. Returns whether it changed less than `tolerance`.
    #[inline(never)]
    pub(crate) fn sweep(
        &mut self,
        rows: &mut Rows<'_, T>,
        blocks: &mut [Block<T>],
        tolerance: T,
        backwards: bool,
    ) -> bool {
        let (mut change, mut scale) = (T::ZERO, T::ZERO);
        let mut points = self.points.iter_mut();
        while let Some(point) = if backwards { points.next_back() } else { points.next() } {
            change = max(change, point.sweep(rows, blocks));
            scale = max(scale, point.speed_scale());
        }
        change <= tolerance * scale
    }

    /// Keeps each point's impulses, and adds its push to its laws; or, not `begin`, undoes that.
    /// Call it with the solution that it is leaving still in `rows`.
    #[inline(never)]
    pub(crate) fn push(&mut self, begin: bool, rows: &Rows<'_, T>, h: T) {
        for point in self.points.iter_mut() {
            if begin {
                let rates = point.push_rates(h);
                point.kept_bias = point.sliding.bias;
                add_scaled(&mut point.sliding.bias, &rates, -T::ONE);
                point.slip *= T::of(1.0 - FORGET);
            } else {
                point.slip += point.compose(&point.sliding.rates_since_kept(rows)) * h;
                point.sliding.bias = point.kept_bias;
            }
            for triple in core::iter::once(&mut point.sliding).chain(&mut point.turning) {
                if begin {
                    triple.kept = triple.impulse;
                } else {
                    triple.impulse = triple.kept;
                }
            }
        }
    }

    /// Asks each point that was struck, and can bounce, for its rebound. Returns whether any was.
    #[inline(never)]
    pub(crate) fn aim_bounces(&mut self) -> bool {
        let mut struck = false;
        for point in self.points.iter_mut().filter(|point| point.sliding.impulse[0] > T::ZERO) {
            if let Some(bias) = point.bounce {
                (point.sliding.bias[0], struck) = (bias, true);
            }
        }
        struck
    }

    /// Compares the pairs that touch now with those that did.
    #[inline(never)]
    fn report_events(&mut self, time: Time) {
        let mut report = |kind, colliders: [u32; 2]| {
            let colliders = colliders.map(|index| collider_handle(&self.colliders, index));
            self.events.push(ContactEvent { kind, colliders, time });
        };
        let mut rest = &mut *self.points;
        while let Some(colliders) = rest.first().map(|first| first.colliders) {
            let count = rest.iter().rolled().take_while(|it| it.colliders == colliders).count();
            let Some(pair @ [_, ..]) = rest.split_off_mut(..count) else { break };
            let first = &pair[0];
            let old = self.records.get_mut(first.first_record as usize).filter(|old| old.touching);
            // Once touching, they stay so until they are a clear distance apart.
            let reach = if old.is_some() { first.skin * T::of(0.01) } else { T::ZERO };
            let touching = pair
                .iter()
                .rolled()
                .any(|it| it.sliding.impulse[0] > T::ZERO || it.separation <= reach);
            pair.iter_mut().rolled().for_each(|point| point.touching = touching);
            if touching {
                match old {
                    Some(old) => old.touching = false,
                    None => report(ContactEventKind::Begin, colliders),
                }
            }
        }
        let mut previous = None;
        for record in self.records.iter().rolled() {
            if previous.replace(record.colliders) != Some(record.colliders) && record.touching {
                report(ContactEventKind::End, record.colliders);
            }
        }
    }
}
