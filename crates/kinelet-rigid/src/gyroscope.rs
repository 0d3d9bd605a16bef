//! Torque-free rotation by the implicit midpoint rule.

use kinelet_math::{Real, Vector3, rotation};

/// Euler's equations for one body, in its principal axes.
///
/// A step of `h` seconds is three moves, which together keep a free body's energy and its angular
/// momentum in world axes:
///
/// 1. add [`first_half`](Self::first_half) to the angular velocity, giving its midpoint value `ω`;
/// 2. turn the body by `h ω` with [`rotation::advance`];
/// 3. add [`second_half`](Self::second_half), in the body's new axes.
///
/// Both return a change, so that the angular velocity itself can stay in world axes and gather no
/// rounding from a round trip. Up to `h |ω| = 0.3`, energy and momentum stay within 1e-4 over
/// 10,000 steps. Beyond that the error grows as the tenth power, to 3e-3 at 0.5: split the step.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Gyroscope<T> {
    /// `(I₂ − I₃)/I₁` and its cyclic companions.
    ratios: [T; 3],
}

impl<T: Real> Gyroscope<T> {
    /// A body with equal moments, whose angular velocity never changes by itself.
    pub const SPHERICAL: Self = Self { ratios: [T::ZERO; 3] };

    /// For positive principal moments of inertia, kg·m².
    pub fn new(moments: &Vector3<T>) -> Self {
        let [[a, b, c]] = moments.data.0;
        Self { ratios: [(b - c) / a, (c - a) / b, (a - b) / c] }
    }

    /// The change in angular velocity (rad/s, principal axes) from the start of a step of `h`
    /// seconds, where it is `start`, to the middle.
    #[inline]
    pub fn first_half(&self, start: &Vector3<T>, h: T) -> Vector3<T> {
        // Each fixed-point pass gains a factor of about h |ω| / 2.
        let turn_squared = start.dot(start) * h * h;
        let gains = self.gains(turn_squared, h);
        let mut change = euler(&gains, &(start + euler(&gains, start)));
        if turn_squared > T::of(0.02 * 0.02) {
            let passes = if turn_squared > T::of(0.1 * 0.1) { 6 } else { 2 };
            // The gains must now be the midpoint's, as in the second half, or energy drifts.
            for _ in 0..passes {
                change = self.second_half(&(start + change), h);
            }
        }
        change
    }

    /// The change in angular velocity (rad/s, principal axes) from the middle of a step of `h`
    /// seconds, where it is `middle`, to the end.
    #[inline]
    pub fn second_half(&self, middle: &Vector3<T>, h: T) -> Vector3<T> {
        euler(&self.gains(middle.dot(middle) * h * h, h), middle)
    }

    /// The midpoint rule turns the momentum by `2 atan(h |ω| / 2)`. Stretching its half step to
    /// `tan(h |ω| / 2) / |ω|` makes that the full `h |ω|` by which the body turns.
    fn gains(&self, turn_squared: T, h: T) -> Vector3<T> {
        Vector3::from(self.ratios) * (h * rotation::half_tangent_ratio(turn_squared))
    }
}

fn euler<T: Real>(gains: &Vector3<T>, w: &Vector3<T>) -> Vector3<T> {
    Vector3::new(gains.x * w.y * w.z, gains.y * w.z * w.x, gains.z * w.x * w.y)
}
