//! Joining the patches of triangles that lie in one plane.

use kinelet_math::{Real, Vector3, abs, rolled};

use super::candidates::{Candidate, Candidates, send};
use super::clip::FACE;
use super::{Sink, mix};
use crate::convex::Frame;
use crate::facet::TRIANGLE_CORNER;

/// Normals within this angle, rad, are the same, and an edge that bends less is flat.
pub(super) const FLAT: f64 = 1e-3;
/// Patches that wait for more triangles in their plane: enough for the corner of a room.
const WAITING: usize = 3;
/// How many of the last lasting features sent are checked for a repeat.
const REMEMBERED: usize = 16;
/// Set in a feature that is tied to one triangle.
const OF_TRIANGLE: u32 = 1 << 31;

/// A corner of the shape that rests on a face is named for the face's direction, which it keeps
/// as it slides. Any other point is named for its triangle.
#[inline(never)]
fn name_points<T: Real>(triangle: u32, on_face: bool, found: &mut Candidates<T>) {
    // The offset keeps axis-aligned normals away from the steps of the rounding.
    let step = |x: T| (x * T::of(1.0 / FLAT) + T::of(2000.37)).as_i32() as u32;
    let direction = mix(mix(step(found.normal.x), step(found.normal.y)), step(found.normal.z));
    for point in rolled(found.points()) {
        let (high, low) = (point.feature >> 16, point.feature & FACE);
        let own_corner = high.max(low) == FACE && high.min(low) < u32::from(TRIANGLE_CORNER);
        // When points merge the lower feature stays, which should be the one that lasts.
        point.feature = if on_face && own_corner {
            mix(direction, high.min(low)) >> 1
        } else {
            mix(mix(1, triangle), point.feature) | OF_TRIANGLE
        };
    }
}

#[derive(Clone, Copy)]
struct Waiting<T> {
    normal: Vector3<T>,
    offset: T,
    triangle: u32,
    points: [Candidate<T>; 4],
    count: usize,
}

impl<T: Real> Waiting<T> {
    const NONE: Self = Self {
        normal: Vector3::new(T::ZERO, T::ZERO, T::ZERO),
        offset: T::ZERO,
        triangle: 0,
        points: [Candidate::ZERO; 4],
        count: 0,
    };

    fn points(&self) -> &[Candidate<T>] {
        self.points.get(..self.count).unwrap_or(&[])
    }
}

/// Holds patches back until their plane is done with.
pub(super) struct Merger<'m, 'r, T: Real> {
    waiting: [Waiting<T>; WAITING],
    next: usize,
    sent: [u32; REMEMBERED],
    sent_count: usize,
    frame: &'m Frame<T>,
    sink: &'m mut Sink<'r, T>,
}

impl<'m, 'r, T: Real> Merger<'m, 'r, T> {
    #[inline(always)]
    pub(super) fn new(frame: &'m Frame<T>, sink: &'m mut Sink<'r, T>) -> Self {
        Self {
            waiting: [Waiting::NONE; WAITING],
            next: 0,
            sent: [0; REMEMBERED],
            sent_count: 0,
            frame,
            sink,
        }
    }

    pub(super) fn finish(&mut self) {
        (0..WAITING).for_each(|slot| self.flush(slot));
    }

    /// Takes a triangle's points, which lie in the plane at `offset` along their normal.
    #[inline(never)]
    pub(super) fn add(
        &mut self,
        triangle: u32,
        on_face: bool,
        offset: T,
        found: &mut Candidates<T>,
    ) {
        name_points(triangle, on_face, found);
        let same = rolled(&self.waiting).position(|patch| {
            (patch.normal - found.normal).norm_squared() <= T::of(FLAT * FLAT)
                && abs(patch.offset - offset) <= found.tolerance.slack
        });
        let slot = same.unwrap_or_else(|| {
            self.next = (self.next + 1) % WAITING;
            self.flush(self.next);
            self.next
        });
        let Some(patch) = self.waiting.get_mut(slot) else { return };
        if same.is_none() {
            (patch.normal, patch.offset, patch.triangle) = (found.normal, offset, triangle);
        }
        for point in patch.points() {
            found.add(&point.at, point.gap, point.feature);
        }
        found.thin();
        patch.count = found.points().len();
        for (i, point) in rolled(found.points()).enumerate() {
            patch.points[i & 3] = *point;
        }
    }

    #[inline(never)]
    fn flush(&mut self, slot: usize) {
        if let Some(patch) = self.waiting.get_mut(slot)
            && patch.count > 0
        {
            // One corner can face two planes that are nearly parallel.
            for point in rolled(patch.points.iter_mut().take(patch.count)) {
                if point.feature >= OF_TRIANGLE {
                    continue;
                }
                if rolled(&self.sent).take(self.sent_count).any(|&sent| sent == point.feature) {
                    point.feature = mix(point.feature, patch.triangle) | OF_TRIANGLE;
                } else {
                    self.sent[self.sent_count % REMEMBERED] = point.feature;
                    self.sent_count += 1;
                }
            }
            self.sink.parts[usize::from(self.sink.swapped)] = patch.triangle;
            send(&patch.normal, patch.points(), self.frame, self.sink);
            patch.count = 0;
        }
    }
}
