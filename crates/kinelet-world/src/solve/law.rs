//! What a row asks of its rate.

use kinelet_math::{Real, max, min};

/// The share of an overlap or of a slip that one substep undoes.
pub(crate) const RECOVERY: f64 = 0.5;

/// `rate + bias + softness × λ = 0`, or else the impulse `λ` is at the bound that opposes it.
#[derive(Clone, Copy)]
pub(crate) struct Law<T> {
    pub(crate) bias: T,
    pub(crate) softness: T,
    pub(crate) low: T,
    pub(crate) high: T,
    /// The further rate that undoes an overlap. It moves the poses and leaves no velocity.
    pub(crate) push: T,
}

impl<T: Real> Law<T> {
    /// No impulse at all.
    pub(crate) const SLACK: Self =
        Self { bias: T::ZERO, softness: T::ZERO, low: T::ZERO, high: T::ZERO, push: T::ZERO };

    /// Holds the rate at `rate`.
    #[inline(always)]
    pub(crate) fn rate(rate: T) -> Self {
        Self { bias: -rate, low: -T::INFINITY, high: T::INFINITY, ..Self::SLACK }
    }

    /// The implicit step of `force = −stiffness × stretch − damping × (rate − rest_rate)`.
    #[inline]
    pub(crate) fn spring(stiffness: T, damping: T, stretch: T, rest_rate: T, h: T) -> Self {
        let resistance = damping + h * stiffness;
        let softness = T::ONE / (h * resistance);
        if softness == T::INFINITY {
            return Self::SLACK;
        }
        let bias = (stiffness * stretch - damping * rest_rate) / resistance;
        Self { softness, ..Self::rate(-bias) }
    }

    /// Lets `gap` close within the substep but no further. If it is already negative, opens it
    /// at up to `push_out`.
    #[inline(always)]
    pub(crate) fn stop(gap: T, push_out: T, h: T) -> Self {
        if gap == T::INFINITY {
            return Self::SLACK;
        }
        let closing = gap / h;
        let open = Self { high: T::INFINITY, ..Self::SLACK };
        if closing < T::ZERO {
            return Self { push: min(-closing * T::of(RECOVERY), push_out), ..open };
        }
        Self { bias: closing, ..open }
    }

    /// The same law, relative to something that moves at `rate`.
    pub(crate) fn moving_at(self, rate: T) -> Self {
        Self { bias: self.bias - rate, ..self }
    }

    /// The same law, for a row that points the other way.
    pub(crate) fn reversed(self) -> Self {
        Self { bias: -self.bias, low: -self.high, high: -self.low, push: -self.push, ..self }
    }

    /// The same law, with no impulse outside these bounds.
    #[inline(always)]
    pub(crate) fn within(self, low: T, high: T) -> Self {
        Self { low: max(self.low, low), high: min(self.high, high), ..self }
    }
}
