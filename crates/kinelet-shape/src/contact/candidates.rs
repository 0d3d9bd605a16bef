//! Gathering the points of a patch, and choosing four of them.

use kinelet_math::{Real, Vector3, max, min, mul, perpendiculars, rolled};

use super::Sink;
use crate::ContactPoint;
use crate::convex::{Frame, Tolerance, with_sign_of};

const CAPACITY: usize = 12;
/// A later point must score this much more to displace an earlier one, so that rounding does not
/// choose among the equal corners of a symmetric outline.
const CLEAR_WIN: f64 = 1.02;

/// A point on the first shape, and its gap to the second.
#[derive(Clone, Copy)]
pub(super) struct Candidate<T> {
    pub(super) at: Vector3<T>,
    pub(super) gap: T,
    pub(super) feature: u32,
}

impl<T: Real> Candidate<T> {
    pub(super) const ZERO: Self =
        Self { at: Vector3::new(T::ZERO, T::ZERO, T::ZERO), gap: T::ZERO, feature: 0 };
}

/// Any number of points along one normal, thinned as they come.
pub(super) struct Candidates<T> {
    pub(super) normal: Vector3<T>,
    pub(super) tolerance: Tolerance<T>,
    pub(super) margin: T,
    /// The least gap offered, even if beyond the margin.
    pub(super) nearest: T,
    points: [Candidate<T>; CAPACITY],
    count: usize,
}

impl<T: Real> Candidates<T> {
    /// None yet, along z.
    #[inline(always)]
    pub(super) fn new(tolerance: &Tolerance<T>, margin: T) -> Self {
        let (normal, points) = (Vector3::z(), [Candidate::ZERO; CAPACITY]);
        Self { normal, tolerance: *tolerance, margin, nearest: T::INFINITY, points, count: 0 }
    }

    pub(super) fn restart(&mut self, normal: &Vector3<T>) {
        (self.normal, self.nearest, self.count) = (*normal, T::INFINITY, 0);
    }

    pub(super) fn points(&mut self) -> &mut [Candidate<T>] {
        self.points.get_mut(..self.count).unwrap_or(&mut [])
    }

    /// Points that coincide or share a feature become one, with the lower feature and the smaller gap.
    #[inline(never)]
    pub(super) fn add(&mut self, at: &Vector3<T>, gap: T, feature: u32) {
        self.nearest = min(self.nearest, gap);
        let (normal, reach) = (self.normal, self.tolerance.slack * T::TWO);
        if gap <= self.margin {
            for point in rolled(self.points()) {
                if point.feature == feature
                    || (at - point.at).cross(&normal).norm_squared() <= reach * reach
                {
                    point.feature = point.feature.min(feature);
                    if gap < point.gap {
                        (point.at, point.gap) = (*at, gap);
                    }
                    return;
                }
            }
            if self.count == CAPACITY {
                self.thin();
            }
            if let Some(free) = self.points.get_mut(self.count) {
                *free = Candidate { at: *at, gap, feature };
                self.count += 1;
            }
        }
    }

    pub(super) fn retain(&mut self, wanted: impl Fn(&Candidate<T>) -> bool) {
        for i in (0..self.count.min(CAPACITY)).rev() {
            if !wanted(&self.points[i]) {
                self.count -= 1;
                self.points[i] = self.points[self.count % CAPACITY];
            }
        }
    }

    /// Leaves four points at most.
    pub(super) fn thin(&mut self) {
        if let Some(points @ [_, _, _, _, _, ..]) = self.points.get_mut(..self.count) {
            self.count = keep_four(points, &self.normal, &self.tolerance);
        }
    }

    #[inline(always)]
    pub(super) fn send(&mut self, frame: &Frame<T>, sink: &mut Sink<'_, T>) {
        self.thin();
        let normal = self.normal;
        send(&normal, self.points(), frame, sink);
    }
}

/// Sends up to four points, turned from `frame` into the world.
#[inline(never)]
pub(super) fn send<T: Real>(
    normal: &Vector3<T>,
    found: &[Candidate<T>],
    frame: &Frame<T>,
    sink: &mut Sink<'_, T>,
) {
    let normal = mul(&frame.axes, normal);
    let mut points = [ContactPoint::ZERO; 4];
    for (i, found) in rolled(found).enumerate() {
        points[i & 3] =
            ContactPoint::from_a(frame.to_world(&found.at), &normal, found.gap, found.feature);
    }
    sink.send(&normal, &mut points, found.len());
}

/// Moves to the front up to four points that include the deepest and span a wide area, and
/// returns how many. Points that touch count for more than points that are only near.
#[inline(never)]
pub(super) fn keep_four<T: Real>(
    points: &mut [Candidate<T>],
    normal: &Vector3<T>,
    tolerance: &Tolerance<T>,
) -> usize {
    let deepest = rolled(&*points).fold(T::INFINITY, |gap, point| min(gap, point.gap));
    // The first is farthest along a heading that no edge is likely to be square to.
    let (u, v) = perpendiculars(normal);
    let heading = u + v * T::of(0.618);
    let (mut first, mut farthest) = (0, -T::INFINITY);
    for (i, point) in rolled(&*points).enumerate() {
        if point.gap - deepest <= tolerance.tight && heading.dot(&point.at) > farthest {
            (first, farthest) = (i, heading.dot(&point.at));
        }
    }
    promote(points, first);
    let mut kept = 1;
    while kept < 4
        && let Some((chosen, rest)) = points.split_at_mut_checked(kept)
    {
        let Some(best) = widest(chosen, rest, normal, tolerance.slack - deepest) else { break };
        promote(rest, best);
        kept += 1;
    }
    kept
}

#[inline(never)]
fn promote<T>(points: &mut [Candidate<T>], index: usize) {
    if let Ok([front, winner]) = points.get_disjoint_mut([0, index]) {
        core::mem::swap(front, winner);
    }
}

/// Which of `rest` adds most length or area to those `chosen`, for its gap plus `offset`.
#[inline(never)]
fn widest<T: Real>(
    chosen: &[Candidate<T>],
    rest: &[Candidate<T>],
    normal: &Vector3<T>,
    offset: T,
) -> Option<usize> {
    let (a, b, c) =
        (chosen.first()?.at, chosen.get(1).unwrap_or(chosen.first()?).at, chosen.last()?.at);
    // Twice the signed areas of abc, pab and pca; that of pbc is the remainder.
    let (left_of_ab, left_of_ca) = (normal.cross(&(b - a)), normal.cross(&(a - c)));
    let whole = left_of_ab.dot(&(c - a));
    let outward = with_sign_of(-T::ONE, whole);
    let (mut best, mut to_beat) = (None, T::ZERO);
    for (i, point) in rolled(rest).enumerate() {
        let p = point.at - a;
        let square = if chosen.len() == 1 {
            p.cross(normal).norm_squared()
        } else {
            let mut added = left_of_ab.dot(&p);
            if chosen.len() > 2 {
                let (pab, pca) = (added * outward, left_of_ca.dot(&p) * outward);
                added = max(max(pab, pca), max(whole * outward - pab - pca, T::ZERO));
            }
            added * added
        };
        let score = square / (point.gap + offset);
        if score > to_beat {
            (best, to_beat) = (Some(i), score * T::of(CLEAR_WIN));
        }
    }
    best
}
