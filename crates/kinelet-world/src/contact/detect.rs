//! Finding the points at which colliders touch, or could within the substep.

use kinelet_math::{Real, Twist, Vector3, abs, max, min, norm, perpendiculars, rolled};
use kinelet_shape::{Bounds, ContactPoint, Moving, Patch, Shape, Sinkage, overlapping_pairs};

use super::Contacts;
use super::collider::Collider;
use super::pairs::{Pair, material_between};
use super::point::{Mixed, Point};
use super::record::Record;
use crate::BodyKind;
use crate::body::{Bodies, Body};
use crate::mechanisms::Mechanisms;
use crate::pool::{NONE, Slots, Stack};
use crate::step::Substep;

/// Points this close, as a share of the smaller shape's radius, are kept even at rest, so that a
/// push from a third body finds them ready.
pub(super) const SKIN: f64 = 0.01;
/// An overlap or a slip below this share of that radius is left alone.
const SLOP: f64 = 1e-5;
/// The cosine above which two normals are of one surface.
const ALIKE: f64 = 0.99;
/// The most that a line of contact with a point in its middle tilts, as a share of what it twists.
const ROCKING: f64 = 0.1;
/// On a compliant pad, the most that its ends' depths differ, as a share of their sum.
const UNEVEN: f64 = 0.3;
/// Names the point in the middle of a line of contact, beside the feature of that line's first end.
const MIDDLE: u32 = 0x9e37_79b9;

impl<T: Real> Collider<'_, T> {
    /// The most that any of its points moves, if its origin moves and turns by `motion`.
    fn reach(&self, motion: &Twist<T>) -> T {
        let swings = self.radius < T::INFINITY && !matches!(self.shape, Shape::Sphere { .. });
        norm(&motion.linear) + if swings { norm(&motion.angular) * self.radius } else { T::ZERO }
    }

    fn skin(&self) -> T {
        if self.radius < T::INFINITY { self.radius * T::of(SKIN) } else { T::ZERO }
    }

    /// Places the collider for a substep, and returns all the space that it may reach. That allows for
    /// twice its velocity in the second half, and for the `margin`.
    fn sweep(&mut self, body: &Body<T>, h: T, margin: T) -> Bounds<T> {
        (self.placed, self.placings) = (self.pose_on(body.pose()), body.placings);
        if body.kind != BodyKind::Fixed {
            self.motion =
                body.now.velocity.shifted(&(self.placed.position - body.now.position)) * h;
            self.travel = self.reach(&self.motion) + margin;
        }
        let bounds = match (&self.own_bounds, self.shape) {
            (Some(own), _) => own.placed(&self.placed),
            (None, Shape::Plane) => Shape::Plane.bounds(&self.placed),
            (None, _) => Bounds::around(self.placed.position, self.radius),
        };
        bounds.grown(self.travel + self.skin())
    }

    /// How much further it goes than was allowed for, after this `change` in its body's velocity.
    pub(super) fn excess_travel(&self, body: &Body<T>, change: &Twist<T>, h: T) -> T {
        // Most changes are far too small for that, which shows without a root.
        let offset = self.placed.position - body.now.position;
        let swing =
            change.angular.dot(&change.angular) * (offset.dot(&offset) + self.radius * self.radius);
        let least = self.radius * T::of(SKIN);
        if (change.linear.dot(&change.linear) + swing) * T::of(3.0) * h * h < least * least {
            return T::ZERO;
        }
        let motion = self.motion + change.shifted(&offset) * h;
        let excess = self.reach(&motion) * T::HALF - self.travel;
        if excess > self.skin() * T::HALF { excess } else { T::ZERO }
    }

    /// Whether groups, joints and robots let it meet `other`.
    pub(super) fn may_meet(
        &self,
        other: &Self,
        ends: [&Body<T>; 2],
        mechanisms: &Mechanisms<'_, T>,
    ) -> bool {
        self.groups[0] & other.groups[1] != 0
            && self.groups[1] & other.groups[0] != 0
            && self.body != other.body
            && !mechanisms.robots.exempts(ends[0], ends[1])
            && !mechanisms.joints.exempts([self.body, other.body], ends)
    }
}

impl<T: Real> Contacts<'_, T> {
    /// Fills the pool of points, and returns how many found no room.
    pub(super) fn detect(
        &mut self,
        bodies: &Bodies<'_, T>,
        mechanisms: &Mechanisms<'_, T>,
        substep: &Substep<T>,
    ) -> u32 {
        let (h, remix, is_frozen) =
            (substep.h, core::mem::take(&mut self.remix), self.frozen.is_some());
        let Self { colliders, bounds, grid, points, records, pairs, query, .. } = self;
        let bounds = bounds.get_mut(..colliders.extent() as usize).unwrap_or_default();
        for (index, slot) in (0..).zip(bounds.iter_mut()) {
            let Some(collider) = colliders.live_mut(index) else {
                core::hint::cold_path();
                *slot = Bounds::empty();
                continue;
            };
            if remix {
                collider.mixed.0 = NONE;
            }
            if let Some(body) = bodies.used(collider.body)
                && (body.kind != BodyKind::Fixed || body.placings != collider.placings)
            {
                *slot = collider.sweep(body, h, self.speculative_margin);
            }
        }
        points.set_len(0);
        let mut dropped = 0;
        let mut meet = |i: usize, j: usize| -> Option<()> {
            // Records are listed under the second collider, and a floor has too many.
            let moves = |index: usize| {
                colliders
                    .at(index as u32)
                    .and_then(|it| bodies.at(it.body))
                    .is_some_and(Body::moves)
            };
            let indices = if moves(j) {
                [i as u32, j as u32]
            } else {
                moves(i).then_some([j as u32, i as u32])?
            };
            let [a, b] = colliders.pair(indices)?;
            let ends =
                bodies.pair([a.body, b.body]).filter(|ends| a.may_meet(b, *ends, mechanisms))?;
            if b.mixed.0 != indices[0] {
                mix(colliders, pairs, indices);
            }
            let [a, b] = colliders.pair(indices)?;
            let first_record = Record::find_pair(records, b.first_record, indices[0]);
            let old = records.get(first_record as usize..).unwrap_or_default();
            let old = old.get(..old.iter().take_while(|it| it.colliders == indices).count())?;
            let (mixed, size) = (b.mixed.1.as_ref()?, min(a.radius, b.radius));
            let is_frozen = is_frozen && old.iter().any(Record::is_loaded);
            let mut meeting = Meeting {
                points,
                dropped: &mut dropped,
                old,
                first_record,
                colliders: indices,
                bodies: [a.body, b.body],
                ends,
                mixed,
                size,
                turn: b.motion.angular - a.motion.angular,
                is_frozen,
            };
            let margin = a.travel + b.travel + size * T::of(SKIN);
            let sinkage = match mixed.material.compliance {
                Some(_) => &sinkage(records, b, indices[0]),
                None => &const { Sinkage::NONE },
            };
            let [a, b] = [a, b].map(|it| Moving::new(&it.shape, it.placed, it.motion));
            query(
                &a,
                &b,
                margin,
                sinkage,
                &|patch| is_frozen || carried_a_load(old, patch),
                &mut |patch| meeting.add(patch),
            );
            Some(())
        };
        // The grid has a slot for every collider, if there can be enough to need one.
        let _ = match self.grids {
            Some(through_grids) => through_grids(bounds, grid, &mut |i, j| _ = meet(i, j)),
            None => overlapping_pairs(bounds, &mut [], &mut |i, j| _ = meet(i, j)),
        };
        dropped
    }
}

/// Finds the material with which two colliders meet, and keeps it in the second.
#[inline(never)]
fn mix<T: Real>(
    colliders: &mut Slots<'_, Collider<'_, T>>,
    pairs: &[Pair<T>],
    indices: [u32; 2],
) -> Option<()> {
    let material = material_between(colliders.pair(indices)?, pairs);
    colliders.at_mut(indices[1])?.mixed = (indices[0], material.map(Mixed::new));
    Some(())
}

/// How deep a compliant collider lay in the last substep: in anything, and in the `other` one.
#[inline(never)]
fn sinkage<T: Real>(records: &[Record<T>], collider: &Collider<'_, T>, other: u32) -> Sinkage<T> {
    let (mut sinkage, mut in_other, mut next) = (Sinkage::NONE, T::ZERO, collider.first_record);
    while let Some(own @ [first, ..]) = records.get(next as usize..) {
        for record in rolled(own).take_while(|it| it.colliders == first.colliders) {
            let depth = -record.separation;
            sinkage.depth = max(sinkage.depth, depth);
            if record.colliders[0] == other && depth > in_other {
                (in_other, sinkage.way_out) = (depth, record.normal * depth);
            }
        }
        next = first.next_pair;
    }
    sinkage
}

/// Whether a patch carried a load in the last substep. One that was sunk in a pad may have other points now.
fn carried_a_load<T: Real>(old: &[Record<T>], patch: &Patch<'_, T>) -> bool {
    old.iter().any(|old| {
        let is_alike = old.is_loaded() && old.normal.dot(&patch.normal()) > T::of(ALIKE);
        let has_point = || patch.points().iter().any(|point| point.feature == old.feature);
        is_alike && (has_point() || old.weighted_square > T::ZERO)
    })
}

/// Two colliders whose patches are being turned into points.
struct Meeting<'a, 'm, T: Real> {
    points: &'a mut Stack<'m, Point<T>>,
    dropped: &'a mut u32,
    /// Their records, and the index of the first.
    old: &'a [Record<T>],
    first_record: u32,
    colliders: [u32; 2],
    bodies: [u32; 2],
    ends: [&'a Body<T>; 2],
    mixed: &'a Mixed<T>,
    size: T,
    /// How far the second turns against the first in the substep.
    turn: Vector3<T>,
    /// Whether only the points that carried a load are kept.
    is_frozen: bool,
}

impl<T: Real> Meeting<'_, '_, T> {
    #[inline(always)]
    fn add(&mut self, patch: &Patch<'_, T>) {
        let (normal, first) = (patch.normal(), self.points.len());
        let (u, v) = perpendiculars(&normal);
        let axes = [normal, u, v];
        let (share, mut middle) = (T::ONE / T::of_i32(patch.points().len() as i32), None);
        // A line of contact that twists, like a wide wheel in a turn, slides at both ends. Only with a
        // point between them does it roll about its middle, as a real pad does.
        if let [a, b] = patch.points()
            && abs(normal.dot(&self.turn)) > T::of(SLOP)
            && self.lies_flat([a, b], &normal)
        {
            let mut between = *a;
            (between.on_a, between.on_b) =
                ((a.on_a + b.on_a) * T::HALF, (a.on_b + b.on_b) * T::HALF);
            (between.separation, between.feature) =
                ((a.separation + b.separation) * T::HALF, a.feature ^ MIDDLE);
            middle = Some(between);
        }
        let ends = patch.points().iter().map(|it| (it, middle.is_some()));
        for (found, is_halved) in ends.chain(middle.iter().map(|it| (it, false))) {
            self.add_point(
                found,
                &axes,
                self.mixed,
                (share, is_halved),
                self.points.len() == first,
            );
        }
    }

    /// Whether a line of contact bears on both its ends and is not rocking, as a tumbling box's edge is.
    #[inline(never)]
    fn lies_flat(&self, [a, b]: [&ContactPoint<T>; 2], normal: &Vector3<T>) -> bool {
        let most_lift = match self.mixed.material.compliance {
            Some(_) => -(a.separation + b.separation) * T::of(UNEVEN),
            None => self.size * T::of(SKIN),
        };
        let line = b.on_b - a.on_b;
        let (tilt, twist) =
            (self.turn.dot(&normal.cross(&line)), self.turn.dot(normal) * norm(&line));
        abs(a.separation - b.separation) < most_lift && abs(tilt) < abs(twist) * T::of(ROCKING)
    }

    /// The record of the same feature or, failing that, of a point that was nearly here.
    fn find_record(&self, found: &ContactPoint<T>, normal: &Vector3<T>) -> Option<usize> {
        self.old.iter().position(|old| old.feature == found.feature).or_else(|| {
            let reach = self.size * T::of(10.0 * SKIN);
            self.old.iter().position(|old| {
                let apart = old.position - found.on_b;
                apart.dot(&apart) < reach * reach && old.normal.dot(normal) > T::of(ALIKE)
            })
        })
    }

    /// `mixed` is its own. As an argument it cannot overlap the point, which spares a call of `memmove`.
    #[inline(never)]
    fn add_point(
        &mut self,
        found: &ContactPoint<T>,
        axes: &[Vector3<T>; 3],
        mixed: &Mixed<T>,
        (share, is_halved): (T, bool),
        leads: bool,
    ) {
        let normal = &axes[0];
        let matched = self.find_record(found, normal);
        if self.is_frozen && !matched.and_then(|at| self.old.get(at)).is_some_and(Record::is_loaded)
        {
            return;
        }
        if self.points.len() == self.points.capacity() {
            *self.dropped = self.dropped.saturating_add(1);
            evict_shallower(self.points, found.separation);
        }
        let Some(point) = self.points.grow() else { return };
        point.record = matched.map_or(NONE, |offset| self.first_record + offset as u32);
        (point.first_record, point.colliders, point.bodies) =
            (self.first_record, self.colliders, self.bodies);
        (point.feature, point.axes) = (found.feature, *axes);
        (point.position, point.separation) = (found.on_b, found.separation);
        point.levers =
            [found.on_a - self.ends[0].now.position, found.on_b - self.ends[1].now.position];
        let height = normal.component_mul(&found.on_b);
        let rounding = (abs(height.x) + abs(height.y) + abs(height.z)) * T::EPSILON;
        (point.slop, point.skin) =
            (rounding + rounding + self.size * T::of(SLOP), self.size * T::of(SKIN));
        (point.mixed, point.is_halved, point.leads) = (*mixed, is_halved, leads);
        point.share = if is_halved { share * T::HALF } else { share };
    }
}

/// Removes the shallowest point, keeping the order, if it is shallower than `separation`.
#[cold]
#[inline(never)]
fn evict_shallower<T: Real>(points: &mut Stack<'_, Point<T>>, separation: T) {
    let (mut shallowest, mut at) = (separation, None);
    for (index, point) in points.iter().enumerate() {
        if point.separation > shallowest {
            (shallowest, at) = (point.separation, Some(index));
        }
    }
    let Some(at) = at else { return };
    if let Some([gone, next, ..]) = points.get_mut(at..) {
        next.leads |= gone.leads;
    }
    let mut indices = 0..;
    points.retain(|_| indices.next() != Some(at));
}
