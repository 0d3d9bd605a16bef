//! Gathering the points of a patch, and choosing four of them.

use kinelet_math::{Real, Vector3, max, min, mul, perpendiculars};

use super::Sink;
use crate::ContactPoint;
use crate::convex::{Frame, Tolerance};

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

    /// Points that coincide become one, with the lower feature and the smaller gap.
    #[inline(never)]
    pub(super) fn add(&mut self, at: &Vector3<T>, gap: T, feature: u32) {
        self.nearest = min(self.nearest, gap);
        let (normal, reach) = (self.normal, self.tolerance.slack * T::TWO);
        if gap <= self.margin {
            for point in self.points() {
                if (at - point.at).cross(&normal).norm_squared() <= reach * reach {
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
    for (i, found) in found.iter().enumerate() {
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
    let deepest = points.iter().fold(T::INFINITY, |gap, point| min(gap, point.gap));
    // A heading that no edge is likely to be square to, so that one corner is clearly farthest.
    let (u, v) = perpendiculars(normal);
    let heading = u + v * T::of(0.618);
    let mut kept = 0;
    while kept < 4 {
        let (chosen, rest) = points.split_at_mut_checked(kept).unwrap_or_default();
        let (mut best, mut to_beat) = (None, if kept == 0 { -T::INFINITY } else { T::ZERO });
        for (i, point) in rest.iter().enumerate() {
            let above = point.gap - deepest;
            let score = match chosen {
                [] if above > tolerance.tight => continue,
                [] => heading.dot(&point.at),
                _ => spread(chosen, &point.at, normal) / (above + tolerance.slack),
            };
            if score > to_beat {
                (best, to_beat) =
                    (Some(i), if kept == 0 { score } else { score * T::of(CLEAR_WIN) });
            }
        }
        let Some(best) = best else { break };
        if let Some((first, others)) = rest.split_first_mut()
            && let Some(winner) = others.get_mut(best.wrapping_sub(1))
        {
            core::mem::swap(first, winner);
        }
        kept += 1;
    }
    kept
}

/// The square of the length or area that `p` adds to those chosen, seen along the normal.
#[inline(never)]
fn spread<T: Real>(chosen: &[Candidate<T>], p: &Vector3<T>, normal: &Vector3<T>) -> T {
    let [a, others @ ..] = chosen else { return T::ZERO };
    let across = normal.cross(&(p - a.at));
    let added = match others {
        [] => return across.norm_squared(),
        [b] => across.dot(&(b.at - a.at)),
        [b, c, ..] => {
            // Twice the signed areas of pab, pca and abc; that of pbc is the remainder.
            let (ab, ac) = (b.at - a.at, c.at - a.at);
            let (pab, pca, whole) = (-across.dot(&ab), across.dot(&ac), normal.dot(&ab.cross(&ac)));
            let outward = if whole < T::ZERO { T::ONE } else { -T::ONE };
            max(max(pab * outward, pca * outward), max((whole - pab - pca) * outward, T::ZERO))
        }
    };
    added * added
}
