//! The contacts' part in each stage of a substep.

use kinelet_math::{Real, Vector3, Wrench, max, norm, perpendiculars};
use kinelet_state::Time;

use super::point::Point;
use super::record::{Record, collider_handle};
use super::{ContactEvent, ContactEventKind, Contacts};
use crate::World;
use crate::body::{Body, zero};
use crate::pool::Slots;
use crate::solve::{Block, RECOVERY, Rows, Triple, add_scaled};
use crate::step::Stage;

/// A slip slower than this share of the speed that the normal force gives in one substep is the
/// solver's own error, and does not end static friction.
const CREEP: f64 = 0.1;

/// The velocity of the second surface over the first.
#[inline(always)]
fn relative_velocity<T: Real>(point: &Point<T>, bodies: &Slots<'_, Body<T>>) -> Vector3<T> {
    let Some([a, b]) = bodies.pair(point.bodies) else { return zero() };
    b.now.velocity.shifted(&point.levers[1]).linear
        - a.now.velocity.shifted(&point.levers[0]).linear
}

impl<T: Real> World<'_, T> {
    pub(super) fn contact_stage(&mut self, stage: Stage<T>) {
        match stage {
            Stage::Begin => {
                self.contacts.dropped = 0;
                self.contacts.events.begin_step();
            }
            Stage::Rows(h) => {
                self.find_contacts(h);
                for index in 0..self.contacts.points.len() {
                    self.add_contact_rows(index, h);
                }
            }
            Stage::Commit(h, time) => {
                self.contacts.report_events(time);
                self.record_contacts(h);
            }
            Stage::Undo => {
                self.contacts.records.iter_mut().for_each(|record| record.steady = false);
                self.contacts.events.undo_step();
            }
            _ => {}
        }
    }

    #[inline(always)]
    fn add_contact_rows(&mut self, index: usize, h: T) -> Option<()> {
        let point = self.contacts.points.get_mut(index)?;
        let (u, v) = perpendiculars(&point.normal);
        point.tangents = [u, v];
        let (n, [a, b], [lever_a, lever_b]) = (point.normal, point.bodies, point.levers);
        let turns = point.material.resists_turning();
        let on_a = |along: Vector3<T>| Wrench::new(-along, along.cross(&lever_a));
        let on_b = |along: Vector3<T>| Wrench::new(along, lever_b.cross(&along));
        let mut sliding =
            self.triple(&[(a, [on_a(n), on_a(u), on_a(v)]), (b, [on_b(n), on_b(u), on_b(v)])]);
        let turning = turns.then(|| self.turning_triple([a, b], &[n, u, v]));

        let point = self.contacts.points.get_mut(index)?;
        let old = self.contacts.records.get(point.record as usize);
        let [opening, along_u, along_v] = point.resolve(&relative_velocity(point, &self.bodies));
        let loaded = old.is_some_and(|old| old.steady && old.force != zero());
        let law = point.normal_law(loaded, self.settings.push_out_speed, h);
        point.approach = -opening;
        point.bounce = None;
        if point.material.compliance.is_none() {
            let restitution = point.material.restitution.at_velocity(-opening);
            point.bounce = (restitution > T::ZERO).then(|| sliding.bias[0] + restitution * opening);
        } else {
            sliding.soften(law.softness);
        }
        (point.softness, point.push) = (law.softness, [law.push, T::ZERO, T::ZERO]);
        sliding.bias[0] += law.bias;

        let mut slip_speed = norm(&Vector3::new(along_u, along_v, T::ZERO));
        point.slip = zero();
        point.turning = turning;
        if let Some(old) = old {
            let [normal, force_u, force_v] = point.resolve(&old.force);
            if old.stuck || slip_speed < T::of(CREEP) * normal * h * sliding.inverse_masses[0] {
                slip_speed = T::ZERO;
                point.slip = old.slip;
                if old.slip.dot(&old.slip) > point.slop * point.slop {
                    let [_, back_u, back_v] = point.resolve(&(old.slip * (-T::of(RECOVERY) / h)));
                    point.push = [law.push, back_u, back_v];
                }
            }
            if old.steady {
                let warm = self.warm_seconds;
                sliding.start(
                    [max(normal, T::ZERO) * warm, force_u * warm, force_v * warm],
                    &mut self.rows,
                );
                if let Some(mut turning) = turning {
                    turning.start(point.resolve(&(old.torque * warm)), &mut self.rows);
                    point.turning = Some(turning);
                }
            }
        }
        point.friction = point.material.friction.at_velocity(slip_speed);
        point.sliding = sliding;
        self.rows.pushes |= point.push != [T::ZERO; 3];
        Some(())
    }

    #[inline(never)]
    fn turning_triple(&mut self, [a, b]: [u32; 2], axes: &[Vector3<T>; 3]) -> Triple<T> {
        let torques = axes.map(|about| Wrench::new(zero(), about));
        self.triple(&[(a, torques.map(|torque| -torque)), (b, torques)])
    }

    /// Replaces the records by this substep's.
    #[inline(never)]
    fn record_contacts(&mut self, h: T) {
        let Contacts { points, records, .. } = &mut self.contacts;
        records.set_len(points.len());
        let rate = T::ONE / h;
        for (point, record) in points.iter().zip(records.iter_mut()) {
            let stuck = point.is_stuck();
            let velocity = relative_velocity(point, &self.bodies);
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
        tolerance: T, backwards: bool) -> bool {
        let (mut change, mut scale) = (T::ZERO, T::ZERO);
        let mut points = self.points.iter_mut();
while let Some(point) = if backwards { points.next_back() } else { points.next() } { change = max(change, point.sweep(rows, blocks));
            scale = max(scale, point.speed_scale());
        }
        change <= tolerance * scale
    }

    /// Keeps each point's impulses, and adds its push to its laws; or, not `begin`, undoes that.
    /// Call it with the solution that it is leaving still in `rows`.
    #[inline(never)]
    pub(crate) fn push(&mut self, begin: bool, rows: &Rows<'_, T>, h: T) {
        let sign = if begin { -T::ONE } else { T::ONE };
        for point in self.points.iter_mut() {
            if !begin {
                add_scaled(&mut point.sliding.bias, &point.push, T::ONE);
            }
            // What the push moves is the difference of this at its end and at its beginning.
            point.slip += point.compose(&point.sliding.settled_residuals(rows)) * (sign * h);
            if begin {
                add_scaled(&mut point.sliding.bias, &point.push, -T::ONE);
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
        for pair in self.points.chunk_by_mut(|a, b| a.colliders == b.colliders) {
            let [first, ..] = pair else { continue };
            let colliders = first.colliders;
            let old = self.records.get_mut(first.first_record as usize).filter(|old| old.touching);
            // Once touching, they stay so until they are a clear distance apart.
            let reach = if old.is_some() { first.skin * T::of(0.01) } else { T::ZERO };
            let touching =
                pair.iter().any(|it| it.sliding.impulse[0] > T::ZERO || it.separation <= reach);
            pair.iter_mut().for_each(|point| point.touching = touching);
            if touching {
                match old {
                    Some(old) => old.touching = false,
                    None => report(ContactEventKind::Begin, colliders),
                }
            }
        }
        for pair in self.records.chunk_by(|a, b| a.colliders == b.colliders) {
            if let Some(ended) = pair.first().filter(|first| first.touching) {
                report(ContactEventKind::End, ended.colliders);
            }
        }
    }
}
