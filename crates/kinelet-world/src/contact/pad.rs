//! The energy that a compliant contact stores.
//!
//! A pad is springs at a few points, and those are found anew in each substep. They may jump, as a tumbling
//! cylinder's do round its rim, or come and go while pressed. So whenever a pair's points would store another
//! energy than its last ones were left with, their stiffness is scaled to make up the difference.

use kinelet_math::{Real, abs, clamp, max, min, rolled, sqrt};
use kinelet_solver::proximal::ProximalRow;

use super::Contacts;
use super::pairs::material_between;
use super::point::{Law, Point};
use super::record::Record;
use crate::body::Bodies;
use crate::step::Substep;

/// The share by which the energy may differ and be left alone.
const TOLERATED: f64 = 0.005;
/// A depth under this share of a substep's travel is too uncertain to scale a spring by.
const SHALLOW: f64 = 0.3;
/// The least and the most of its patch's stiffness that scaling leaves a point.
const SHARES: [f64; 2] = [0.02, 4.0];
/// The share of the speed with which a point would ring below which it is nearly still.
const STILL: f64 = 0.02;

impl<T: Real> Point<T> {
    fn is_pressed(&self, h: T) -> bool {
        self.law == Law::Compliant && self.start_gap(h) < T::ZERO
    }

    /// Its share times the square of its depth at this `separation`.
    fn squared_depth(&self, separation: T) -> T {
        let depth = max(-separation, T::ZERO);
        self.share * depth * depth
    }

    /// Its record's share and squared depth, for this normal `rate` at the end.
    #[inline(never)]
    pub(super) fn spring_at_end(&self, rate: T, h: T) -> (T, T) {
        let share = if self.is_halved { self.share + self.share } else { self.share };
        (share, self.squared_depth(self.reach + rate * h * T::HALF))
    }

    /// A spring whose stiffness changes under load makes or loses energy. So a loaded point keeps its `last`
    /// share of its patch as others come and go, and takes up its due one only while it is nearly still.
    #[inline(never)]
    pub(super) fn keep_share(&mut self, last: T, inverse_mass: T, h: T) {
        let Some((stiffness, _)) = self.mixed.material.compliance else { return };
        let last = if self.is_halved { last * T::HALF } else { last };
        let frequency = sqrt(stiffness * last * inverse_mass);
        let still = -self.start_gap(h) * frequency * T::of(STILL);
        let step = if abs(self.start_rate()) < still {
            frequency * h * T::of(2.0 * STILL)
        } else {
            T::ZERO
        };
        self.share = last + (self.share - last) * min(step, T::HALF);
    }
}

/// The ratio of the energy that a pair was left with to that of its points now. `None` if they agree, if
/// either is zero, or if a body's state was set in between.
fn scale_of<T: Real>(
    pair: &[Point<T>],
    records: &[Record<T>],
    bodies: &Bodies<'_, T>,
    h: T,
) -> Option<T> {
    let first = pair.first().filter(|it| it.mixed.material.compliance.is_some())?;
    bodies.pair(first.bodies).filter(|[a, b]| !(a.jumped || b.jumped))?;
    let old = records.get(first.first_record as usize..)?.iter();
    let old = old.take_while(|it| it.colliders == first.colliders);
    let last = old.fold(T::ZERO, |sum, it| sum + it.squared_depth);
    let [mut now, mut rounding, mut shallow] = [T::ZERO; 3];
    for point in rolled(pair.iter().filter(|it| it.is_pressed(h))) {
        let gap = point.start_gap(h);
        now += point.squared_depth(gap);
        rounding += point.squared_depth(gap - point.slop) - point.squared_depth(gap);
        shallow += point.squared_depth(-abs(point.start_rate()) * h * T::of(SHALLOW));
    }
    let differs = abs(now - last) > rounding + now * T::of(TOLERATED);
    (differs && last > T::ZERO && now > T::ZERO).then(|| (last + shallow) / (now + shallow))
}

impl<T: Real> Contacts<'_, T> {
    /// Scales each pair's springs to the energy that it was left with. Returns whether any row changed.
    #[inline(never)]
    pub(super) fn keep_energy(
        &mut self,
        rows: &mut [ProximalRow<T>],
        bodies: &Bodies<'_, T>,
        substep: &Substep<T>,
    ) -> bool {
        let mut changed = false;
        for pair in self.points.chunk_by_mut(|a, b| a.colliders == b.colliders) {
            let Some(scale) = scale_of(pair, &self.records, bodies, substep.h) else { continue };
            for point in rolled(pair.iter_mut().filter(|it| it.is_pressed(substep.h))) {
                let Some(row) = rows.get_mut(point.row as usize) else { continue };
                point.share = clamp(point.share * scale, T::of(SHARES[0]), T::of(SHARES[1]));
                point.yield_about(row, point.guessed_rate, substep);
            }
            changed = true;
        }
        changed
    }

    /// The energy, J, that compliant contacts stored at the end of the last substep.
    pub(crate) fn energy(&self) -> T {
        let stored = |record: &Record<T>| {
            let material = material_between(self.colliders.pair(record.colliders)?, &self.pairs)?;
            Some(T::HALF * material.compliance?.0 * record.squared_depth)
        };
        let pressed = self.records.iter().filter(|record| record.squared_depth > T::ZERO);
        pressed.filter_map(stored).fold(T::ZERO, |sum, energy| sum + energy)
    }
}
