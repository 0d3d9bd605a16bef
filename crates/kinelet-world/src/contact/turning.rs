//! Rolling and spinning friction at one contact point.

use kinelet_math::{Real, Vector3, clamp, norm};

use super::point::Point;
use crate::solve::{Block, Impulse, Rows, Stored, Triple};

/// The torque on the second body, and its rows.
#[derive(Clone, Copy)]
pub(super) struct Turning<T: Real> {
    pub(super) triple: Triple<T>,
    pub(super) stored: Stored,
}

impl<T: Real> Turning<T> {
    pub(super) const BLANK: Self = Self { triple: Triple::BLANK, stored: Stored::EMPTY };

    /// Begins a substep with these rows, whose rate without constraints is `bias`, and applies `guess`.
    #[inline(always)]
    pub(super) fn start(
        &mut self,
        (stored, bias): (Stored, Vector3<T>),
        normal: &Vector3<T>,
        guess: Option<Vector3<T>>,
        rows: &mut Rows<'_, T>,
    ) {
        let (inverse_mass, bare) = stored.inverse_mass(rows);
        self.triple.set_inverse_mass(&inverse_mass, bare, normal);
        (self.triple.bias, self.stored) = (bias, stored);
        if let Some(whole) = guess.filter(|_| self.triple.masses[0] > T::ZERO) {
            self.triple.impulse = Impulse { whole, normal: normal.dot(&whole), grips: false };
            stored.push(whole, rows, &mut []);
        }
    }

    /// Holds the torque within what the point's normal impulse allows. Returns the largest change in
    /// speed that this made.
    #[inline(never)]
    pub(super) fn sweep(
        &mut self,
        point: &Point<T>,
        rows: &mut Rows<'_, T>,
        blocks: &mut [Block<T>],
    ) -> T {
        let (Self { triple, stored }, n) = (self, &point.normal);
        let pressed = point.sliding.impulse.normal;
        let residual = triple.bias + stored.rate(rows, blocks);
        let grip = point.material.spinning * pressed;
        let spin = clamp(triple.impulse.normal - n.dot(&residual) * triple.masses[0], -grip, grip);
        let (change, size) =
            triple.set(triple.bounded(&residual, n, spin, point.material.rolling * pressed));
        stored.push(change, rows, blocks);
        // An angular speed, as a speed at the longer lever of a body that moves.
        size * norm(&point.levers[1])
    }
}
