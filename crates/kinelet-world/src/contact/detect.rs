//! Finding the points at which colliders touch, or could within the substep.

use kinelet_math::{Real, Vector3, abs, max, min, norm};
use kinelet_shape::{Bounds, Patch, Shape, overlapping_pairs};

use super::collider::{Collider, Pair};
use super::point::Point;
use super::record::Record;
use super::{BoundsOf, Contacts, Material, Query};
use crate::body::{Body, zero};
use crate::pool::{NONE, Rolled, Slots, Stack, rolled};
use crate::{BodyKind, World};

/// Points this close, as a share of the smaller shape's radius, are kept even at rest, so that a
/// push from a third body finds them ready.
const SKIN: f64 = 0.01;
/// Shapes that may move this share of that radius are looked at where they will meet.
const FAST: f64 = 0.25;
/// The most steps towards that place.
const ADVANCES: u32 = 4;
/// An overlap or a slip below this share of that radius is left alone.
const SLOP: f64 = 1e-5;

impl<T: Real> Collider<'_, T> {
    /// Places the collider for a substep, and returns all the space that it may reach.
    #[inline(always)]
    fn sweep(&mut self, body: &Body<T>, h: T, knock: T, bounds_of: BoundsOf<T>) -> Bounds<T> {
        self.placed = self.pose_on(body.pose());
        let bounded = self.radius < T::INFINITY;
        let skin = if bounded { self.radius * T::of(SKIN) } else { T::ZERO };
        let (round, moves) =
            (matches!(self.shape, Shape::Sphere { .. }), body.kind != BodyKind::Fixed);
        (self.travel, self.placings) = (T::ZERO, body.placings);
        if moves {
            let velocity = body.free.shifted(&(self.placed.position - body.now.position));
            let turning =
                if bounded && !round { norm(&velocity.angular) * self.radius } else { T::ZERO };
            self.travel = (norm(&velocity.linear) + turning) * h + knock;
        }
        if round {
            return Bounds::around(self.placed.position, self.radius + self.travel + skin);
        }
        bounds_of(&self.shape, &self.placed).grown(self.travel + skin)
    }
}

impl<T: Real> World<'_, T> {
    /// Fills the pool of points. A body that is struck can go further than its own velocity says, so
    /// a hard impact between two bodies makes every moving collider look that much further.
    #[inline(always)]
    pub(super) fn find_contacts(&mut self, h: T) {
        let knock = self.find_contacts_within(h, T::ZERO);
        if knock > T::ZERO {
            self.find_contacts_within(h, knock);
        }
    }

    /// Returns the most that an impact among the points may add to a body's travel, if that is more
    /// than the skin allows for.
    #[inline(never)]
    fn find_contacts_within(&mut self, h: T, knock: T) -> T {
        let (query, remix) = (self.contacts.query, core::mem::take(&mut self.contacts.remix));
        let Contacts { colliders, bounds, bounds_of, grid, grids, points, records, pairs, .. } =
            &mut self.contacts;
        let bounds = bounds.get_mut(..colliders.extent() as usize).unwrap_or_default();
        for (index, slot) in bounds.iter_mut().enumerate() {
            let Some(collider) = colliders.live_mut(index as u32) else {
                *slot = Bounds::empty();
                continue;
            };
            if remix {
                collider.mixed.0 = NONE;
            }
            if let Some(body) = self.bodies.at(collider.body)
                && (body.kind != BodyKind::Fixed || body.placings != collider.placings)
            {
                *slot = collider.sweep(body, h, knock, *bounds_of);
            }
        }
        points.set_len(0);
        let (mut dropped, mut hardest) = (0, T::ZERO);
        let mut meet = |i: usize, j: usize| {
            let mut indices = [i as u32, j as u32];
            let Some([mut a, mut b]) = colliders.pair(indices) else { return };
            let Some([mut body_a, mut body_b]) = self.bodies.pair([a.body, b.body]) else { return };
            if !body_b.moves() {
                // Records are listed under the second collider, and a floor has too many.
                (a, b, body_a, body_b, indices) = (b, a, body_b, body_a, [indices[1], indices[0]]);
            }
            let grouped = a.groups[0] & b.groups[1] != 0 && a.groups[1] & b.groups[0] != 0;
            if !grouped
                || !body_b.moves()
                || a.body == b.body
                || self.robots.exempts(body_a, body_b)
                || crate::joint::exempts(&self.joints, [a.body, b.body], [body_a, body_b])
            {
                return;
            }
            if b.mixed.0 != indices[0] {
                mix(colliders, pairs, indices);
            }
            let Some([a, b]) = colliders.pair(indices) else { return };
            let size = min(a.radius, b.radius);
            let mut meeting = Meeting {
                points,
                records,
                dropped: &mut dropped,
                colliders: indices,
                bodies: [a.body, b.body],
                centers: [body_a, body_b],
                material: &b.mixed.1,
                advance: zero(),
                size,
                first_record: Record::find_pair(records, b.first_record, indices[0]),
            };
            let first = meeting.points.len();
            let (skin, travel) = (size * T::of(SKIN), a.travel + b.travel);
            let mut placed = b.placed;
            if travel > size * T::of(FAST) && a.shape.is_convex() && b.shape.is_convex() {
                let velocity = |collider: &Collider<'_, T>, body: &Body<T>| {
                    body.free.shifted(&(collider.placed.position - body.now.position)).linear
                };
                let motion = (velocity(b, body_b) - velocity(a, body_a)) * h;
                meeting.advance = nearest_approach(query, [a, b], &motion, skin);
                placed.position += meeting.advance;
            }
            let mut add = |patch: &Patch<'_, T>| meeting.add(patch);
            query(&a.shape, &a.placed, &b.shape, &placed, travel + skin, &mut add);
            if travel > skin && body_a.kind != BodyKind::Fixed {
                for point in points.get(first..).unwrap_or_default().iter().rolled() {
                    let closing = body_a.free.shifted(&point.levers[0]).linear
                        - body_b.free.shifted(&point.levers[1]).linear;
                    let excess = closing.dot(&point.normal) * h - max(point.separation, T::ZERO);
                    hardest = if excess > skin { max(hardest, excess) } else { hardest };
                }
            }
        };
        // The grid has a slot for every collider, if there can be enough to need one.
        let _ = match grids {
            Some(through_grids) => through_grids(bounds, grid, &mut meet),
            None => overlapping_pairs(bounds, &mut [], &mut meet),
        };
        self.report.dropped_contacts = self.report.dropped_contacts.max(dropped);
        hardest
    }
}

/// Finds the material with which two colliders meet, and keeps it in the second.
#[inline(never)]
fn mix<T: Real>(colliders: &mut Slots<'_, Collider<'_, T>>, pairs: &[Pair<T>], indices: [u32; 2]) {
    let Some([a, b]) = colliders.pair(indices) else { return };
    let key = Pair::<T>::key(a.body, b.body);
    let material = match Pair::find(pairs, key).ok().and_then(|at| pairs.get(at)) {
        Some(pair) => pair.material,
        None => a.material.combine(&b.material),
    };
    if let Some(Collider { mixed, .. }) = colliders.at_mut(indices[1]) {
        mixed.0 = indices[0];
        mixed.1.assign_share(&material, 1);
    }
}

/// The part of `motion` after which the second of two convex colliders meets the first, or has
/// passed it.
///
/// The plane between two shapes that are still far apart is not the one on which they will touch.
/// Held to it, a fast ball would glance off another that it should miss.
#[inline(never)]
fn nearest_approach<T: Real>(
    query: Query<T>,
    [a, b]: [&Collider<'_, T>; 2],
    motion: &Vector3<T>,
    skin: T,
) -> Vector3<T> {
    let (mut share, margin) = (T::ZERO, a.travel + b.travel + skin);
    for _ in (0..ADVANCES).rolled() {
        let mut placed = b.placed;
        placed.position += motion * share;
        let mut further = T::ZERO;
        query(&a.shape, &a.placed, &b.shape, &placed, margin, &mut |patch| {
            let gap =
                patch.points().iter().rolled().fold(T::INFINITY, |gap, it| min(gap, it.separation));
            let closing = -patch.normal().dot(motion);
            if gap > skin && gap < closing * (T::ONE - share) {
                further = gap / closing;
            }
        });
        if further == T::ZERO {
            break;
        }
        share += further;
    }
    motion * share
}

/// Two colliders whose patches are being turned into points.
struct Meeting<'a, 'm, T: Real> {
    points: &'a mut Stack<'m, Point<T>>,
    records: &'a [Record<T>],
    dropped: &'a mut u32,
    colliders: [u32; 2],
    bodies: [u32; 2],
    centers: [&'a Body<T>; 2],
    material: &'a Material<T>,
    size: T,
    /// How far along its way the second collider was moved for the query.
    advance: Vector3<T>,
    first_record: u32,
}

impl<T: Real> Meeting<'_, '_, T> {
    #[inline(always)]
    fn add(&mut self, patch: &Patch<'_, T>) {
        let old = self.records.get(self.first_record as usize..).unwrap_or_default();
        let closed = max(-patch.normal().dot(&self.advance), T::ZERO);
        for found in patch.points() {
            let (on_b, separation) = (found.on_b - self.advance, found.separation + closed);
            if self.points.len() == self.points.capacity() {
                *self.dropped = self.dropped.saturating_add(1);
                evict_shallower(self.points, separation);
            }
            let Some(point) = self.points.grow() else { continue };
            let same_pair = |record: &&Record<T>| record.colliders == self.colliders;
            let matched =
                old.iter().take_while(same_pair).position(|it| it.feature == found.feature);
            point.record = matched.map_or(NONE, |offset| self.first_record + offset as u32);
            point.first_record = self.first_record;
            (point.colliders, point.bodies) = (self.colliders, self.bodies);
            (point.feature, point.normal) = (found.feature, patch.normal());
            (point.position, point.separation) = (on_b, separation);
            point.levers =
                [found.on_a - self.centers[0].now.position, on_b - self.centers[1].now.position];
            let height = patch.normal().component_mul(&on_b);
            let rounding = (abs(height.x) + abs(height.y) + abs(height.z)) * T::EPSILON;
            point.slop = rounding + rounding + self.size * T::of(SLOP);
            point.skin = self.size * T::of(SKIN);
            point.material.assign_share(self.material, patch.points().len());
        }
    }
}

/// Removes the shallowest point, keeping the order, if it is shallower than `separation`.
#[cold]
#[inline(never)]
fn evict_shallower<T: Real>(points: &mut Stack<'_, Point<T>>, separation: T) {
    let (mut shallowest, mut at) = (separation, None);
    for (index, point) in points.iter().enumerate() {
        rolled();
        if point.separation > shallowest {
            (shallowest, at) = (point.separation, Some(index));
        }
    }
    if at.is_some() {
        let mut indices = 0..;
        points.retain(|_| indices.next() != at);
    }
}
