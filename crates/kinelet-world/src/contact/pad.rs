//! The energy that a compliant contact stores.
//!
//! A pad is springs at a few points, each with a *share* of its stiffness. The points are found anew in each
//! substep. They may jump, as a tumbling cylinder's do round its rim, or come and go while pressed. So whenever a
//! pair's points would store another energy than its last ones were left with, their shares are scaled to make up
//! the difference.

use kinelet_math::{Real, abs, clamp, max, min, rolled, sqrt};
use kinelet_solver::proximal::ProximalRow;

use super::Contacts;
use super::pairs::material_between;
use super::point::{Law, Point};
use super::record::Record;
use crate::World;
use crate::body::Bodies;
use crate::step::Substep;

/// The fraction by which the energy may differ and be left alone.
const TOLERATED: f64 = 0.005;
/// A depth under this fraction of a substep's travel is too uncertain to scale a spring by.
const SHALLOW: f64 = 0.3;
/// The least and the most of its patch's stiffness that scaling leaves a point.
const SHARES: [f64; 2] = [0.02, 4.0];
/// The fraction of the speed with which a point would ring below which it is nearly still.
const STILL: f64 = 0.02;

impl<T: Real> Point<T> {
    fn is_pressed(&self, h: T) -> bool {
        self.law == Law::Compliant && self.start_gap(h) < T::ZERO
    }

    /// Its share times the square of its depth at this `separation`.
    fn weighted_square(&self, separation: T) -> T {
        let depth = max(-separation, T::ZERO);
        self.share * depth * depth
    }

    /// What its record keeps of its spring, if this is the normal `rate` at the end: its share and its weighted square.
    #[inline(never)]
    pub(super) fn spring_at_end(&self, rate: T, h: T) -> (T, T) {
        let share = if self.is_halved { self.share + self.share } else { self.share };
        (share, self.weighted_square(self.reach + rate * h * T::HALF))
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
    let last = old.fold(T::ZERO, |sum, it| sum + it.weighted_square);
    let [mut now, mut rounding, mut shallow] = [T::ZERO; 3];
    for point in rolled(pair.iter().filter(|it| it.is_pressed(h))) {
        let gap = point.start_gap(h);
        now += point.weighted_square(gap);
        rounding += point.weighted_square(gap - point.slop) - point.weighted_square(gap);
        shallow += point.weighted_square(-abs(point.start_rate()) * h * T::of(SHALLOW));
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
        let (mut changed, mut rest) = (false, &mut *self.points);
        while let [first, ..] = &*rest {
            let length = rest.iter().take_while(|it| it.colliders == first.colliders).count();
            let Some((pair, others)) = rest.split_at_mut_checked(length) else { break };
            rest = others;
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
}

impl<T: Real> World<'_, T> {
    /// The energy, J, that compliant contacts stored at the end of the last step; zero before the first.
    /// [`potential_energy`](Self::potential_energy) leaves it out.
    pub fn contact_energy(&self) -> T {
        let Contacts { colliders, pairs, records, .. } = &self.contacts;
        let stored = |record: &Record<T>| {
            let material = material_between(colliders.pair(record.colliders)?, pairs)?;
            Some(T::HALF * material.compliance?.0 * record.weighted_square)
        };
        let pressed = records.iter().filter(|record| record.weighted_square > T::ZERO);
        pressed.filter_map(stored).fold(T::ZERO, |sum, energy| sum + energy)
    }
}
