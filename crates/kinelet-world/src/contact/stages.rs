//! The contacts' part in each stage of a substep.

use kinelet_math::{Real, Vector3, Wrench, max};

use super::point::{CREEP, Point};
use super::record::{Record, collider_handle};
use super::{ContactEvent, ContactEventKind, Contacts};
use crate::body::{Body, residue_squared, zero};
use crate::pool::{NONE, Rolled, rolled};
use crate::solve::{Block, Rows, Stored, Triple};
use crate::step::Stage;
use crate::{BodyKind, World};

/// The share of a slip that each push writes off, so that slips which no rigid motion could undo
/// together do not keep the pushes going.
const FORGET: f64 = 0.005;

/// The velocity of the second surface over the first.
#[inline(always)]
fn relative_velocity<T: Real>(point: &Point<T>, [a, b]: [&Body<T>; 2]) -> Vector3<T> {
    let velocity = b.now.velocity.shifted(&point.levers[1]).linear;
    match a.kind {
        BodyKind::Fixed => velocity,
        _ => velocity - a.now.velocity.shifted(&point.levers[0]).linear,
    }
}

impl<T: Real> World<'_, T> {
    pub(super) fn contact_stage(&mut self, stage: Stage, h: T) {
        match stage {
            Stage::Rows => {
                self.find_contacts(h);
                self.add_contact_rows(h);
            }
            Stage::BeginPush => self.contacts.begin_push(h),
            Stage::EndPush => self.contacts.end_push(&self.rows, h),
            Stage::Commit => {
                if let Some(report) = self.contacts.report_events {
                    report(&mut self.contacts);
                }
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
        self.contacts.bounces = false;
        for index in 0..self.contacts.points.len() {
            let Some(point) = self.contacts.points.at_mut(index) else { break };
            let Some([a, b]) = self.bodies.pair(point.bodies) else { continue };
            let (mut inverse_mass, mut bare) = ([T::ZERO; 6], None);
            let (mut before, mut free) = (zero(), zero());
            let (plain, turns) = (a.is_plain() && b.is_plain(), point.material.resists_turning());
            for (side, body) in [a, b].into_iter().enumerate() {
                let (arm, lever) = (&mut point.arms[side], &point.levers[side]);
                let sign = if side == 0 { -T::ONE } else { T::ONE };
                arm.slot = NONE;
                if body.kind != BodyKind::Fixed {
                    before += body.now.velocity.shifted(lever).linear * sign;
                    if plain {
                        free += body.free.shifted(lever).linear * sign;
                        if body.is_dynamic() {
                            arm.set((point.bodies[side], body), lever, sign, &mut inverse_mass);
                        }
                    }
                }
            }
            point.turns = turns;
            if turns {
                self.store_turning_rows(index);
            }
            let mut stored = Stored::EMPTY;
            if !plain && let Some(rows) = self.store_contact_rows(index, false) {
                let sums = rows.0.inverse_mass(&self.rows);
                (stored, free, inverse_mass, bare) = (rows.0, rows.1, sums.0, Some(sums.1));
            }
            let Some(point) = self.contacts.points.at_mut(index) else { break };
            (point.stored, point.sliding.bias) = (stored, free);
            let bare = bare.unwrap_or(inverse_mass[0] + inverse_mass[1] + inverse_mass[2]);
            point.sliding.set_inverse_mass(&inverse_mass, bare, &point.normal);
            let old = self.contacts.records.at(point.record as usize);
            self.rows.pushes |= point.set_laws(old, &before, push_out, h);
            self.contacts.bounces |= point.bounce.is_some();
            if let Some(old) = old.filter(|old| old.steady) {
                point.start(old, warm, &mut self.rows);
            }
        }
    }

    /// Stores the rows of a point's force, or of its torque, on any kind of body. Returns them and
    /// their rates without constraints.
    #[inline(never)]
    fn store_contact_rows(&mut self, index: usize, torque: bool) -> Option<(Stored, Vector3<T>)> {
        let point = self.contacts.points.get(index)?;
        let loads = [(0, -T::ONE), (1, T::ONE)].map(|(side, l)| {
            let (o, [[x, y, z]]) = (T::ZERO, (point.levers[side] * l).data.0);
            let row = |axis: [T; 3], moment: [T; 3]| match torque {
                true => Wrench::new(zero(), axis),
                false => Wrench::new(axis, moment),
            };
            [row([l, o, o], [o, z, -y]), row([o, l, o], [-z, o, x]), row([o, o, l], [y, -x, o])]
        });
        let ([a, b], mut rates) = (point.bodies, [T::ZERO; 3]);
        let stored = self.contacts.store_rows?(self, &[(a, &loads[0]), (b, &loads[1])], &mut rates);
        Some((stored, rates.into()))
    }

    #[inline(never)]
    fn store_turning_rows(&mut self, index: usize) -> Option<()> {
        let rows = self.store_contact_rows(index, true)?;
        let Contacts { points, turnings, records, .. } = &mut self.contacts;
        let point = points.at(index)?;
        let old = records.at(point.record as usize).filter(|old| old.steady);
        let guess = old.map(|old| old.torque * self.warm_seconds);
        turnings.get_mut(index)?.start(rows, &point.normal, guess, &mut self.rows);
        Some(())
    }

    /// Replaces the records by this substep's.
    #[inline(never)]
    fn record_contacts(&mut self, h: T) {
        let Contacts { points, turnings, records, .. } = &mut self.contacts;
        let mut same_pairs = records.len() == points.len();
        records.set_len(points.len());
        let rate = T::ONE / h;
        for (index, (point, record)) in points.iter().zip(records.iter_mut()).enumerate() {
            rolled();
            let stuck = point.sliding.impulse.grips;
            let Some(bodies) = self.bodies.pair(point.bodies) else { continue };
            let velocity = relative_velocity(point, bodies);
            let (mut slip, scale) = (point.slip, point.speed_scale());
            // Rounding error does not move a body, so it is no slip.
            if velocity.dot(&velocity) > scale * scale * residue_squared::<T>() {
                slip += velocity * h;
            }
            slip -= point.normal * point.normal.dot(&slip);
            if !stuck {
                // At the edge of its grip it may stick again, but real sliding is not undone.
                let most = T::of(CREEP) * scale * h;
                slip = if slip.dot(&slip) > most * most { zero() } else { slip };
            }
            let turning = if point.turns { turnings.get(index) } else { None };
            let torque = turning.map_or(zero(), |it| it.triple.impulse.whole * rate);
            same_pairs &= record.colliders == point.colliders;
            *record = Record {
                colliders: point.colliders,
                feature: point.feature,
                position: point.position,
                normal: point.normal,
                separation: point.separation,
                force: point.sliding.impulse.whole * rate,
                torque,
                slip,
                stuck,
                steady: point.softness > T::ZERO || point.approach <= T::HALF * scale,
                touching: point.touching,
                next_pair: record.next_pair,
            };
        }
        if !same_pairs {
            self.contacts.link_records();
        }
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
        if self.rolls {
            for (point, turning) in self.points.iter().zip(&mut *self.turnings).rolled() {
                if point.turns {
                    change = max(change, turning.sweep(point, rows, blocks));
                }
            }
        }
        change <= tolerance * scale
    }

    /// Keeps each point's impulses, and adds its push to its laws.
    #[inline(never)]
    fn begin_push(&mut self, h: T) {
        for point in self.points.iter_mut().rolled() {
            point.kept_bias = point.sliding.bias;
            point.sliding.bias -= point.push_rate(h);
            point.slip *= T::of(1.0 - FORGET);
            point.sliding.kept = point.sliding.impulse;
        }
        self.turning_triples().for_each(|triple| triple.kept = triple.impulse);
    }

    /// Undoes that, and counts the push's motion against the slips. That is all that `rows` holds.
    #[inline(never)]
    fn end_push(&mut self, rows: &Rows<'_, T>, h: T) {
        for point in self.points.iter_mut().rolled() {
            let mut rate = zero();
            point.add_rate(&mut rate, rows, &[]);
            point.slip += rate * h;
            point.sliding.bias = point.kept_bias;
            point.sliding.impulse = point.sliding.kept;
        }
        self.turning_triples().for_each(|triple| triple.impulse = triple.kept);
    }

    #[inline(always)]
    fn turning_triples(&mut self) -> impl Iterator<Item = &mut Triple<T>> {
        let used = if self.rolls { self.points.len() } else { 0 };
        self.turnings.iter_mut().take(used).map(|turning| &mut turning.triple).rolled()
    }

    /// `λ·b`: the impulses, times the residuals that they would have without any.
    #[inline(always)]
    pub(crate) fn work(&self) -> T {
        let turnings = self.turnings.iter().zip(&*self.points).filter(|(_, point)| point.turns);
        let sliding = self.points.iter().map(|point| &point.sliding);
        let triples = sliding.chain(turnings.map(|(turning, _)| &turning.triple));
        triples.rolled().fold(T::ZERO, |sum, triple| sum + triple.impulse.whole.dot(&triple.bias))
    }

    /// Asks each point that was struck, and can bounce, for its rebound. Returns whether any was.
    #[inline(never)]
    pub(crate) fn aim_bounces(&mut self) -> bool {
        let mut struck = false;
        for point in self.points.iter_mut().rolled() {
            if let Some(more) = point.bounce.filter(|_| point.sliding.impulse.normal > T::ZERO) {
                point.sliding.bias += point.normal * more;
                struck = true;
            }
        }
        struck
    }

    /// Compares the pairs that touch now with those that did.
    #[inline(never)]
    pub(super) fn report_events(&mut self) {
        let time = self.events.now;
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
                .any(|it| it.sliding.impulse.normal > T::ZERO || it.separation <= reach);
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
