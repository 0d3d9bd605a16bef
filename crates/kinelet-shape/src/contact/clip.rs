//! The points of a patch: the corners of the overlap of two facets, seen along the normal.

use kinelet_math::{Real, Vector3, max, sqrt};

use super::candidates::Candidates;
use crate::convex::Convex;
use crate::facet::{Corner, Facet};

/// In half of a feature: the inside of a face. The other half is then a corner's id.
pub(super) const FACE: u32 = 0xffff;
/// In half of a feature: the rim of a cap, where an edge enters it from its lower id; one more
/// where it leaves.
const RIM: u32 = 0xfffc;

/// Two convex shapes and the facets with which they face each other.
pub(super) struct Facing<'s, T: Real> {
    pub(super) a: &'s Convex<'s, T>,
    pub(super) b: &'s Convex<'s, T>,
    pub(super) facet_a: Facet<T>,
    pub(super) facet_b: Facet<T>,
}

impl<'s, T: Real> Facing<'s, T> {
    #[inline(always)]
    pub(super) fn new(a: &'s Convex<'s, T>, b: &'s Convex<'s, T>) -> Self {
        Self { a, b, facet_a: Facet::EMPTY, facet_b: Facet::EMPTY }
    }

    pub(super) fn select(&mut self, normal: &Vector3<T>) {
        self.facet_a.select(self.a, normal);
        self.facet_b.select(self.b, &-normal);
    }

    /// Refills `found` from the selected facets. No core gap is taken as less than `floor`, which a
    /// steep facet extended by the slack could otherwise give.
    #[inline(never)]
    pub(super) fn clip(&self, normal: &Vector3<T>, floor: T, found: &mut Candidates<T>) {
        found.restart(normal);
        let breadth = |facet: &Facet<T>| (facet.disc_radius, facet.corners().len().min(3));
        // The edges of one are cut to the outline of the other, which is the broader.
        let a_is_window = breadth(&self.facet_a) >= breadth(&self.facet_b);
        let a = Side { facet: &self.facet_a, toward: *normal, is_a: true };
        let b = Side { facet: &self.facet_b, toward: -normal, is_a: false };
        let (window, subject) = if a_is_window { (&a, &b) } else { (&b, &a) };
        if window.facet.corners().len() < 2 {
            return;
        }
        let slack = found.tolerance.slack;
        let mut output = Output { found, floor, radii: [self.a.radius, self.b.radius] };
        let mut whole = true;
        for (i, (from, to)) in subject.facet.edges().enumerate() {
            let span = window.cut(&from.at, &to.at, slack);
            whole &= span.is_some_and(|[start, _]| start.side == FACE);
            let Some([start, end]) = span else { continue };
            if start.side == FACE && !subject.is_inner_corner(i) {
                output.add(&from.at, window, u32::from(from.id) << 16 | FACE);
            }
            for cut in &[start, end] {
                if cut.side != FACE && !cut.inner && subject.facet.inner_edges & 1 << i == 0 {
                    let at = from.at + (to.at - from.at) * cut.fraction;
                    let backward = cut.side >= RIM && from.id > to.id;
                    output.add(
                        &at,
                        window,
                        edge_id(from, to) << 16 | cut.side ^ u32::from(backward),
                    );
                }
            }
        }
        if subject.facet.corners().len() > 2 && !whole {
            for (i, corner) in window.facet.corners().iter().enumerate() {
                if !window.is_inner_corner(i)
                    && subject.cut(&corner.at, &corner.at, slack).is_some()
                {
                    output.add(&corner.at, subject, FACE << 16 | u32::from(corner.id));
                }
            }
        }
    }
}

/// The same in both directions, and above every corner's id.
fn edge_id<T>(from: &Corner<T>, to: &Corner<T>) -> u32 {
    let (low, high) = (u32::from(from.id.min(to.id)), u32::from(from.id.max(to.id)));
    0x8000 | (low * 181 + high) & 0x3fff
}

struct Output<'f, T> {
    found: &'f mut Candidates<T>,
    floor: T,
    radii: [T; 2],
}

impl<T: Real> Output<'_, T> {
    /// Adds a point of one facet, with its gap to the plane of the `other`.
    #[inline(never)]
    fn add(&mut self, at: &Vector3<T>, other: &Side<'_, T>, feature: u32) {
        let gap = max(other.height(at), self.floor);
        let [radius_a, radius_b] = self.radii;
        let to_surface = if other.is_a { radius_a - gap } else { radius_a };
        let on_a = at + self.found.normal * to_surface;
        self.found.add(&on_a, gap - radius_a - radius_b, feature);
    }
}

/// One end of what is left of an edge.
#[derive(Clone, Copy)]
struct Cut<T> {
    fraction: T,
    /// The id of the edge that cut it, or [`FACE`] if none did.
    side: u32,
    inner: bool,
}

/// Cuts a span by a side, beyond which its segment's two ends lie by `start` and `end`.
#[inline(never)]
fn narrow<T: Real>(
    span: &mut [Cut<T>; 2],
    [start, end]: [T; 2],
    slack: T,
    side: u32,
    inner: bool,
) -> Option<()> {
    let cut = Cut { fraction: start / (start - end), side, inner };
    match (start > slack, end > slack) {
        (true, true) => return None,
        (true, false) if end > T::ZERO => span[0] = Cut { fraction: T::ONE, ..cut },
        (true, false) if cut.fraction > span[0].fraction => span[0] = cut,
        (false, true) if start > T::ZERO => span[1] = Cut { fraction: T::ZERO, ..cut },
        (false, true) if cut.fraction < span[1].fraction => span[1] = cut,
        _ => {}
    }
    Some(())
}

/// A facet, seen from the other shape.
struct Side<'f, T> {
    facet: &'f Facet<T>,
    toward: Vector3<T>,
    is_a: bool,
}

impl<T: Real> Side<'_, T> {
    /// How far a point is from the facet's plane, along the line of sight.
    #[inline(never)]
    fn height(&self, point: &Vector3<T>) -> T {
        let (normal, on) = (&self.facet.normal, self.facet.corners().first());
        on.map_or(T::INFINITY, |on| normal.dot(&(point - on.at)) / normal.dot(&self.toward))
    }

    /// Only triangles have inner edges.
    fn is_inner_corner(&self, index: usize) -> bool {
        let meeting = if index == 0 { 0b101 } else { 0b11 << ((index - 1) & 15) };
        self.facet.inner_edges & meeting == meeting
    }

    /// The part of a segment within the outline. An end within `slack` of it counts as inside.
    #[inline(never)]
    fn cut(&self, from: &Vector3<T>, to: &Vector3<T>, slack: T) -> Option<[Cut<T>; 2]> {
        let uncut = |fraction| Cut { fraction, side: FACE, inner: false };
        let mut span = [uncut(T::ZERO), uncut(T::ONE)];
        if self.facet.disc_radius > T::ZERO {
            return self.cut_to_disc(from, to, slack, span);
        }
        let is_segment = self.facet.corners().len() == 2;
        for (i, (first, second)) in self.facet.edges().enumerate() {
            let (from, to) = (from - first.at, to - first.at);
            let mut outward = (second.at - first.at).cross(&self.toward);
            // A segment is bounded at its ends as well as along its sides.
            let mut at_end = false;
            loop {
                let (start, end) = (outward.dot(&from), outward.dot(&to));
                if start > T::ZERO || end > T::ZERO {
                    let side = if at_end { u32::from(first.id) } else { edge_id(first, second) };
                    let inner = self.facet.inner_edges & 1 << (i & 15) != 0;
                    narrow(
                        &mut span,
                        [start, end],
                        slack * sqrt(outward.norm_squared()),
                        side,
                        inner,
                    )?;
                }
                if at_end || !is_segment {
                    break;
                }
                (outward, at_end) = (outward.cross(&self.toward), true);
            }
        }
        let crossed = span[0].fraction - span[1].fraction;
        let apart = crossed * crossed * (to - from).norm_squared() > slack * slack;
        (crossed <= T::ZERO || !apart).then_some(span)
    }

    fn cut_to_disc(
        &self,
        from: &Vector3<T>,
        to: &Vector3<T>,
        slack: T,
        mut span: [Cut<T>; 2],
    ) -> Option<[Cut<T>; 2]> {
        let (center, radius) = (self.facet.disc_center, self.facet.disc_radius);
        let start = from - self.toward * self.height(from) - center;
        let end = to - self.toward * self.height(to) - center;
        let outside = |p: &Vector3<T>| p.norm_squared() > (radius + slack) * (radius + slack);
        let (enters, leaves) = (outside(&start), outside(&end));
        if !enters && !leaves {
            return Some(span);
        }
        let edge = end - start;
        let middle = -start.dot(&edge) / edge.norm_squared();
        let miss = start + edge * middle;
        let half = sqrt(max(radius * radius - miss.norm_squared(), T::ZERO) / edge.norm_squared());
        let within = middle > T::ZERO && middle < T::ONE && !outside(&miss);
        if enters && leaves && !within {
            return None;
        }
        let at = |fraction, side| Cut {
            fraction: kinelet_math::clamp(fraction, T::ZERO, T::ONE),
            side,
            inner: false,
        };
        if enters {
            span[0] = at(middle - half, RIM);
        }
        if leaves {
            span[1] = at(middle + half, RIM + 1);
        }
        Some(span)
    }
}
