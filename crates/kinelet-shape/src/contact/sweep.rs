//! Contact points for an interval of time, without false ones.
//!
//! A contact that is found before two shapes touch is a plane between them. If they would cross that
//! plane but miss each other, as a peg does that enters its hole, it deflects them wrongly. So the
//! shapes are advanced, by conservative advancement, until they overlap by a small *depth* or the
//! interval ends, and the plane is taken there. A pair that cannot be pushed to that depth along its
//! normal meets only edge to edge, as at the seam between two tiles, and has no contact.

use kinelet_math::{Pose, Real, Twist, Vector3, abs, max, min, norm, rolled, rotation};

use super::{Sink, mix, singles, spheres};
use crate::{ContactPoint, Patch, Shape};

/// The depth, as a share of the smaller shape's radius.
const DEPTH: f64 = 2e-3;
/// The most times that a pair is advanced.
const ADVANCES: u32 = 4;
/// The cosine above which two normals give the same plane.
const SAME_PLANE: f64 = 0.99;
/// The most that a pair is turned beyond the interval, rad. What is found there is carried back in straight lines.
const TURN_AHEAD: f64 = 0.05;

/// A shape that moves steadily over an interval.
#[derive(Clone, Copy, Debug)]
pub struct Moving<'a, T: Real> {
    shape: &'a Shape<'a, T>,
    pose: Pose<T>,
    motion: Twist<T>,
}

impl<'a, T: Real> Moving<'a, T> {
    /// `shape`, which has `pose` in the middle of the interval. `motion` is how far its origin moves
    /// (m) and how far it turns (rad) over the whole interval, in world axes.
    #[inline(always)]
    pub const fn new(shape: &'a Shape<'a, T>, pose: Pose<T>, motion: Twist<T>) -> Self {
        Self { shape, pose, motion }
    }

    fn piece(&self, shape: &'a Shape<'a, T>, pose: Pose<T>) -> Self {
        Self { shape, pose, motion: self.motion.shifted(&(pose.position - self.pose.position)) }
    }

    /// Its pose at `time`, in intervals from the middle.
    fn at(&self, time: T) -> Pose<T> {
        let turned = rotation::from_vector(&(self.motion.angular * time)) * self.pose.rotation;
        Pose::new(self.pose.position + self.motion.linear * time, turned)
    }

    /// The most that turning moves its surface.
    fn swing(&self) -> T {
        match self.shape {
            Shape::Sphere { .. } | Shape::Mesh(_) => T::ZERO,
            _ => norm(&self.motion.angular) * self.shape.culling_radius(),
        }
    }

    fn thickness(&self) -> T {
        match self.shape {
            Shape::Box { size: [x, y, z] } => min(*x, min(*y, *z)),
            Shape::Sphere { radius } | Shape::Capsule { radius, .. } => *radius + *radius,
            Shape::Cylinder { radius, length } => min(*radius + *radius, *length),
            _ => self.shape.culling_radius() * T::of(0.1),
        }
    }
}

/// How deep a compliant shape lies.
#[derive(Clone, Copy, Debug)]
pub struct Sinkage<T: Real> {
    /// Its greatest depth in anything, m. It rides over steps that are lower than this.
    pub depth: T,
    /// The move, m, in world axes, that takes the second shape of the pair back out of the first.
    pub way_out: Vector3<T>,
}

impl<T: Real> Sinkage<T> {
    /// That of a rigid shape.
    pub const NONE: Self =
        Self { depth: T::ZERO, way_out: Vector3::new(T::ZERO, T::ZERO, T::ZERO) };
}

/// As [`contacts`](crate::contacts), for shapes that move: the planes that keep them apart over the
/// interval, and that they cross only if they really meet. `margin` must cover their motion.
///
/// Points and separations are carried back to the middle of the interval. `is_pressed` says whether a
/// patch found there is known to carry a load, so that it needs no second look.
pub fn swept_contacts<T: Real>(
    a: &Moving<'_, T>,
    b: &Moving<'_, T>,
    margin: T,
    sinkage: &Sinkage<T>,
    is_pressed: &dyn Fn(&Patch<'_, T>) -> bool,
    report: &mut dyn FnMut(&Patch<'_, T>),
) {
    let mut sink = Sink { report, margin, swapped: false, parts: [0; 2], salt: 0 };
    if !matches!(a.shape, Shape::Compound(_)) && !matches!(b.shape, Shape::Compound(_)) {
        return pieces(singles, [a, b], sinkage, is_pressed, &mut sink);
    }
    for (i, shape, pose) in a.shape.pieces(&a.pose) {
        let (a, reach) = (a.piece(shape, pose), shape.culling_radius() + margin);
        for (j, shape, pose) in b.shape.pieces(&b.pose) {
            let reach = reach + shape.culling_radius();
            if (pose.position - a.pose.position).norm_squared() <= reach * reach {
                (sink.parts, sink.salt) = ([i, j], mix(mix(1, i), j));
                pieces(singles, [&a, &b.piece(shape, pose)], sinkage, is_pressed, &mut sink);
            }
        }
    }
}

/// [`swept_contacts`] between a sphere and a sphere or a plane, in a fraction of the flash. Any other
/// pair gives nothing.
pub fn swept_sphere_contacts<T: Real>(
    a: &Moving<'_, T>,
    b: &Moving<'_, T>,
    margin: T,
    sinkage: &Sinkage<T>,
    is_pressed: &dyn Fn(&Patch<'_, T>) -> bool,
    report: &mut dyn FnMut(&Patch<'_, T>),
) {
    let mut sink = Sink { report, margin, swapped: false, parts: [0; 2], salt: 0 };
    pieces(spheres, [a, b], sinkage, is_pressed, &mut sink);
}

/// What finds the patches of two shapes at rest.
type Method<T> = fn(&Shape<'_, T>, &Pose<T>, &Shape<'_, T>, &Pose<T>, &mut Sink<'_, T>);

#[inline(never)]
fn pieces<T: Real>(
    method: Method<T>,
    [a, b]: [&Moving<'_, T>; 2],
    sinkage: &Sinkage<T>,
    is_pressed: &dyn Fn(&Patch<'_, T>) -> bool,
    sink: &mut Sink<'_, T>,
) {
    // Nothing passes a plane, and no other plane separates a shape from it.
    if matches!(a.shape, Shape::Plane) || matches!(b.shape, Shape::Plane) {
        return method(a.shape, &a.pose, b.shape, &b.pose, sink);
    }
    let pair = Pair { method, a, b, margin: sink.margin, parts: sink.parts, salt: sink.salt };
    if matches!(a.shape, Shape::Mesh(_)) || matches!(b.shape, Shape::Mesh(_)) {
        return pair.meet_mesh(&sinkage.way_out, sink);
    }
    let mut found = None;
    method(
        a.shape,
        &a.pose,
        b.shape,
        &b.pose,
        &mut pair.sink(&mut |patch| {
            if is_pressed(patch) {
                (sink.report)(patch);
            } else {
                found = Some(Found::new(patch, T::ZERO));
            }
        }),
    );
    let Some(middle) = found else { return };
    if let Some(later) = pair.advance(middle, sinkage.depth) {
        // A sunken shape looks far ahead, and points that are carried back from there are inexact. So if
        // the plane is the same, it keeps the points that it has now.
        let keeps_points =
            sinkage.depth > T::ZERO && later.normal.dot(&middle.normal) > T::of(SAME_PLANE);
        pair.send(if keeps_points { middle } else { later }, sink);
    }
}

/// A patch, and the time at which it was found.
#[derive(Clone, Copy)]
struct Found<T: Real> {
    normal: Vector3<T>,
    points: [ContactPoint<T>; 4],
    count: usize,
    /// The least separation.
    gap: T,
    time: T,
}

impl<T: Real> Found<T> {
    #[inline(never)]
    fn new(patch: &Patch<'_, T>, time: T) -> Self {
        let (mut points, mut gap) = ([ContactPoint::ZERO; 4], T::INFINITY);
        for (own, point) in rolled(points.iter_mut().zip(patch.points)) {
            (*own, gap) = (*point, min(gap, point.separation));
        }
        Self { normal: patch.normal, points, count: patch.points.len(), gap, time }
    }
}

/// Two convex pieces, or one and a mesh.
struct Pair<'p, T: Real> {
    method: Method<T>,
    a: &'p Moving<'p, T>,
    b: &'p Moving<'p, T>,
    margin: T,
    parts: [u32; 2],
    salt: u32,
}

impl<T: Real> Pair<'_, T> {
    fn sink<'r>(&self, report: &'r mut dyn FnMut(&Patch<'_, T>)) -> Sink<'r, T> {
        Sink { report, margin: self.margin, swapped: false, parts: self.parts, salt: self.salt }
    }

    /// The most that the surfaces move past each other over the interval.
    fn travel(&self) -> T {
        norm(&(self.b.motion.linear - self.a.motion.linear)) + self.a.swing() + self.b.swing()
    }

    /// The patches at `time`, with the second shape moved further by `push`.
    #[inline(never)]
    fn query(&self, time: T, push: &Vector3<T>, report: &mut dyn FnMut(&Patch<'_, T>)) {
        let (a, mut b) = (self.a.at(time), self.b.at(time));
        b.position += push;
        (self.method)(self.a.shape, &a, self.b.shape, &b, &mut self.sink(report));
    }

    fn look(&self, time: T, push: &Vector3<T>) -> Option<Found<T>> {
        let mut found = None;
        self.query(time, push, &mut |patch| found = Some(Found::new(patch, time)));
        found
    }

    /// A mesh has no thickness, and a shape is on that side of it where its centre is. So one that is fast or sunken
    /// is looked at where it began the interval, and further back by its `way_out`.
    #[inline(never)]
    fn meet_mesh(&self, way_out: &Vector3<T>, sink: &mut Sink<'_, T>) {
        let solid = if matches!(self.a.shape, Shape::Mesh(_)) { self.b } else { self.a };
        let safe = min(solid.shape.culling_radius() * T::of(0.05), solid.thickness() * T::of(0.2));
        let back = (self.a.motion.linear - self.b.motion.linear) * T::HALF;
        let push =
            if norm(&back) + norm(way_out) > safe { back + way_out } else { Vector3::zeros() };
        let wider = Self { margin: self.margin + norm(&push), ..*self };
        wider.query(T::ZERO, &push, &mut |patch| {
            let (mut found, rise) = (Found::new(patch, T::ZERO), patch.normal.dot(&push));
            for point in rolled(&mut found.points) {
                (point.separation, point.on_b) = (point.separation - rise, point.on_b - push);
                point.on_a -= push - patch.normal * rise;
            }
            self.send(found, sink);
        });
    }

    /// How much a point's separation shrinks in a whole interval.
    #[inline(never)]
    fn closing(&self, found: &Found<T>, point: &ContactPoint<T>) -> T {
        let motion = |side: &Moving<'_, T>, at: &Vector3<T>| {
            let lever = at - side.pose.position - side.motion.linear * found.time;
            side.motion.shifted(&lever).linear
        };
        found.normal.dot(&(motion(self.a, &point.on_a) - motion(self.b, &point.on_b)))
    }

    /// The patch to hold the pair to, given the one in the middle of the interval.
    #[inline(never)]
    fn advance(&self, mut found: Found<T>, sinkage: T) -> Option<Found<T>> {
        let (a, b, travel) = (self.a, self.b, self.travel());
        let size = min(a.shape.culling_radius(), b.shape.culling_radius());
        let place = b.pose.position.map(abs);
        let rounding = (place.x + place.y + place.z) * T::of(16.0) * T::EPSILON;
        let least = max(rounding, sinkage * T::of(8.0));
        if found.gap > travel + max(size * T::of(DEPTH), least) {
            return Some(found);
        }
        let thickness = max(a.thickness(), b.thickness()) * T::of(0.25);
        let depth = min(max(size * T::of(DEPTH), least), thickness);
        if travel > depth && found.gap < travel * T::HALF {
            found = self.look(-T::HALF, &Vector3::zeros())?;
        }
        // A slow pair needs longer than the interval to show whether it meets.
        let turn = norm(&a.motion.angular) + norm(&b.motion.angular);
        let end = T::HALF + min(T::of(4.0) * depth / travel, T::of(TURN_AHEAD) / turn);
        for _ in rolled(0..ADVANCES) {
            let mut time = T::INFINITY;
            for point in rolled(found.points.iter().take(found.count)) {
                let (closing, gap) = (self.closing(&found, point), max(point.separation, T::ZERO));
                if gap < closing * (T::HALF - found.time) && closing * T::of(1e3) > depth {
                    time = min(time, found.time + (point.separation + depth) / closing);
                }
            }
            if time == T::INFINITY || found.gap < -depth * T::HALF {
                break;
            }
            found = self.look(min(time, end), &Vector3::zeros())?;
        }
        let round = |side: &Moving<'_, T>| matches!(side.shape, Shape::Sphere { .. });
        if found.gap < depth && found.gap > -depth * T::HALF && !round(a) && !round(b) {
            let pushed = self.look(found.time, &(found.normal * -(found.gap + depth)))?;
            if pushed.gap > -depth * T::of(0.25) {
                return None;
            }
        }
        Some(found)
    }

    /// Carries a patch back to the middle of the interval, and reports it.
    #[inline(never)]
    fn send(&self, found: Found<T>, sink: &mut Sink<'_, T>) {
        let mut points = found.points;
        let points = points.get_mut(..found.count).unwrap_or_default();
        for point in rolled(&mut *points) {
            point.separation += self.closing(&found, point) * found.time;
            point.on_a -= self.a.motion.linear * found.time;
            point.on_b -= self.b.motion.linear * found.time;
        }
        (sink.report)(&Patch { normal: found.normal, points, parts: self.parts });
    }
}
