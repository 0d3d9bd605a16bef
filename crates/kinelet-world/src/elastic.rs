//! The law of a row that is a spring and a damper: Newmark's method, from the midpoint rule to implicit
//! Euler.
//!
//! With `x½` the stretch after half a substep at the first rate `u₀`, and `u₁` the last rate,
//!
//! `force = −k (x½ + h (β₁ u₁ − β₀ u₀)) − d (u₀ + θ (u₁ − u₀) − rest rate)`.
//!
//! `β₁ = (1 + s)² / 4` and `β₀ = (1 − s)² / 4`. With `s = 0` this is the midpoint rule, which keeps a
//! spring's energy at any stiffness. `s` rises to 1, which stops its ringing at once, only as the
//! period falls from two substeps to one, where no sample could show it.

use kinelet_math::{Real, abs, clamp, sqrt};
use kinelet_solver::proximal::ProximalRow;

use crate::step::Substep;

/// A spring and a damper along a row.
#[derive(Clone, Copy)]
pub(crate) struct Elastic<T> {
    pub(crate) stiffness: T,
    pub(crate) damping: T,
    /// `x½`.
    pub(crate) stretch: T,
    /// `u₀`.
    pub(crate) rate: T,
    /// The rate at which the damper is idle.
    pub(crate) rest_rate: T,
    /// Whether the damper acts at `u₁` whatever its strength.
    pub(crate) damps_at_end: bool,
    /// The length, or the angle, beside which its ringing is large or small.
    pub(crate) size: T,
}

/// What tells, after a solve, whether a spring rings too fast for the substep.
#[derive(Clone, Copy)]
pub(crate) struct Ringing<T> {
    /// The error for each unit by which the rate changes.
    gain: T,
    /// What the solver's rate is if the row's rate does not change.
    offset: T,
}

impl<T: Real> Ringing<T> {
    pub(crate) const NONE: Self = Self { gain: T::ZERO, offset: T::ZERO };

    /// `(ω h)² h |u₁ − u₀|`, as a share of the tolerance.
    pub(crate) fn error(&self, row: &ProximalRow<T>) -> T {
        let acts = self.gain > T::ZERO && row.impulse[0] > row.low && row.impulse[0] < row.high;
        if acts { self.gain * abs(row.rate()[0] - self.offset) } else { T::ZERO }
    }
}

/// `θ` for `z = h d / m`: the midpoint rule for a weak damper, and implicit Euler for a strong one.
pub(crate) fn implicitness<T: Real>(z: T) -> T {
    T::ONE - T::ONE / (T::TWO + z)
}

impl<T: Real> Elastic<T> {
    /// A damper alone, on a row whose first rate is `rate`.
    pub(crate) const fn damper(damping: T, rate: T) -> Self {
        let o = T::ZERO;
        Self {
            stiffness: o,
            damping,
            stretch: o,
            rate,
            rest_rate: o,
            damps_at_end: false,
            size: T::ONE,
        }
    }

    /// The impulse of a solved row that has such a law, even if nothing can move along it.
    #[inline(always)]
    pub(crate) fn impulse(row: &ProximalRow<T>) -> T {
        let is_held = row.inverse_mass == T::ZERO && row.compliance > T::ZERO;
        if is_held {
            clamp(-row.bias[0] / row.compliance, row.low, row.high)
        } else {
            row.impulse[0]
        }
    }

    /// `(ω h)²`, for this inverse mass. A strong damper slows the spring as more mass would.
    pub(crate) fn frequency_squared(&self, inverse_mass: T, h: T) -> T {
        h * h * self.stiffness * inverse_mass / (T::ONE + h * self.damping * inverse_mass)
    }

    /// Gives this law to a row whose bias is so far its last rate with no change in velocity.
    #[inline(never)]
    pub(crate) fn apply(&self, row: &mut ProximalRow<T>, substep: &Substep<T>) -> Ringing<T> {
        let (h, inverse_mass, k, d) = (substep.h, row.diagonal()[0], self.stiffness, self.damping);
        let square = self.frequency_squared(inverse_mass, h);
        let s = if square > T::PI * T::PI {
            clamp(sqrt(square) / T::PI - T::ONE, T::ZERO, T::ONE)
        } else {
            T::ZERO
        };
        let [after, before] = [T::ONE + s, T::ONE - s].map(|it| it * it * T::of(0.25));
        let theta = if self.damps_at_end { T::ONE } else { implicitness(h * d * inverse_mass) };
        let resistance = k * h * after + d * theta;
        row.compliance = T::ONE / (h * resistance);
        if row.compliance == T::INFINITY {
            (row.compliance, row.low, row.high) = (T::ZERO, T::ZERO, T::ZERO);
            return Ringing::NONE;
        }
        let spring = (self.stretch - h * before * self.rate) * (k / resistance);
        let damper = (self.rate * (T::ONE - theta) - self.rest_rate) * (d / resistance);
        row.bias[0] += spring + damper;
        let can_be_followed = square * substep.finest * substep.finest < h * h;
        let gain = square * h / (self.size * substep.settings.step_tolerance);
        Ringing {
            gain: if can_be_followed { gain } else { T::ZERO },
            offset: spring + damper + self.rate,
        }
    }
}
