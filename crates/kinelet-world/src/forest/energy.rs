//! The second estimate of a substep's error: the energy that the trees gain beyond the work done on them.
//!
//! A long, light link that whips about can carry a heavy body with angles that all look accurate. So the
//! change in kinetic energy from one substep to the next is compared with the work of the loads, in
//! which those that only take energy out count as none. A loss counts too, where it is more than twice all
//! that the loads could account for.
//!
//! Errors that are each allowed can still add up: to a loss in a chain that keeps snapping taut, or to a gain in
//! a loop that is jammed at a singular pose. So their sum, the drift, is kept too, and forgotten over a few
//! seconds. It first tightens the step's tolerance, and then is reported. A gain also has loops solved
//! more cautiously, and at last is a fault.

use kinelet_math::{Real, Twist, abs, max, min, rolled, transpose_mul};

use super::{Forest, Node};
use crate::step::Substep;

/// The share of the kinetic energy that a substep may gain, for each unit of the step's tolerance.
const GAIN: f64 = 0.1;
/// The least share of the most kinetic energy that this is taken of. Where a motion turns round there is almost
/// none, and the solver's own error would halve the substep again and again.
const TURNING_POINT: f64 = 0.1;
/// What a loss counts for, beside a gain.
const LOSS: f64 = 0.5;
/// The share of its tolerance below which the change in acceleration makes this check needless, unless the
/// step has been halved.
pub(super) const WORTH_CHECKING: f64 = 3e-3;
/// Without gravity, the kinetic energy that counts as rest is still that of a fall at this rate, m/s².
const STANDARD_GRAVITY: f64 = 9.81;
/// How long a drift is remembered, s.
const MEMORY: f64 = 5.0;
/// The drift, as a share of the most kinetic energy, that tightens the tolerance, that counts as gaining, that
/// is reported, and that is a fault.
const TOLERATED: f64 = 0.001;
const GAINING: f64 = 0.01;
const REPORTED: f64 = 0.05;
const UNSTABLE: f64 = 0.5;
/// The most times shorter that a drift makes the substeps.
const MOST_REFINEMENT: f64 = 16.0;

/// What the check carries from one substep to the next.
#[derive(Clone, Copy)]
pub(super) struct Balance<T> {
    /// The kinetic energy at the end of the last substep, J; zero if that was not checked.
    pub(super) kinetic: T,
    /// What it gained or lost, as a share of what is allowed.
    pub(super) error: T,
    /// The drift, which is negative for a loss, and the most kinetic energy, J; both fade.
    pub(super) drift: T,
    pub(super) peak: T,
}

impl<T: Real> Balance<T> {
    pub(super) const NONE: Self =
        Self { kinetic: T::ZERO, error: T::ZERO, drift: T::ZERO, peak: T::ZERO };

    /// Forgets in part, over these `seconds`. The drift fades the faster, so that an old one stops counting.
    fn fade(&mut self, seconds: T) {
        let kept = max(T::ONE - seconds * T::of(1.0 / MEMORY), T::ZERO);
        // Subnormal numbers would stop shrinking, and their ratio would then mean nothing.
        let flush = |joules: T| if abs(joules) > T::of(1e-30) { joules } else { T::ZERO };
        (self.drift, self.peak) = (flush(self.drift * kept * kept), flush(self.peak * kept));
    }
}

impl<T: Real> Forest<'_, T> {
    /// Notes the power, W, of a load that is not among the nodes' own, such as a spring's.
    pub(crate) fn add_power(&mut self, power: T) {
        self.power += power;
        self.gross_power += abs(power);
    }

    /// Notes the power, W, with which energy appears outside the trees from no work, as in a spring that swings.
    pub(crate) fn add_error(&mut self, power: T) {
        self.power -= power;
    }

    /// Whether the trees have gained so much that substeps are halved further, and loops are no longer
    /// carried through singular poses.
    pub(crate) fn is_gaining(&self) -> bool {
        self.is_jammed || self.balance.drift > self.balance.peak * T::of(GAINING)
    }

    /// How many times tighter the tolerance is for the drift. A substep's error goes with the cube of its length,
    /// so twice the drift halves the substeps.
    pub(super) fn strictness(&self) -> T {
        let (drift, tolerated) = (abs(self.balance.drift), self.balance.peak * T::of(TOLERATED));
        if drift <= tolerated {
            return T::ONE;
        }
        let refinement = min(drift / tolerated, T::of(MOST_REFINEMENT));
        refinement * refinement * refinement
    }

    /// Whether the trees have gained or lost so much that the motion is not to be trusted.
    pub(crate) fn has_drifted(&self) -> bool {
        abs(self.balance.drift) > self.balance.peak * T::of(REPORTED)
    }

    /// Whether most of the trees' motion is what they have gained.
    pub(crate) fn is_unstable(&self) -> bool {
        self.balance.drift > self.balance.peak * T::of(UNSTABLE)
    }

    /// Adds the power of gravity and of the loads, once those have all been recorded.
    #[inline(never)]
    pub(super) fn add_own_power(&mut self, substep: &Substep<T>) {
        let (rate, mut power, mut unsure) = (T::ONE / substep.h, self.power, self.gross_power);
        for (node, segment) in rolled(self.nodes.iter().zip(self.segments.iter())) {
            let mean = node.frame.velocity + segment.motion * T::HALF;
            let own = node.load.power(&mean);
            (power, unsure) = (power + max(own, T::ZERO), unsure + abs(own));
            if node.feels_gravity {
                power += substep.gravity.dot(&node.world_inertia.times(&mean).force);
            }
        }
        for (own, axis) in rolled(self.coordinates.iter().zip(self.axes.iter())) {
            let undamped =
                own.force + (axis.damping * own.velocity - axis.stiffness * own.change) * rate;
            let mean = own.velocity + own.change * T::HALF;
            power += max(undamped * mean, T::ZERO);
            unsure += abs(undamped * mean) + axis.damping * rate * mean * mean;
        }
        (self.power, self.gross_power) = (power, unsure);
    }

    /// Brings the balance up to the end of a substep.
    pub(crate) fn balance_energy(&mut self, substep: &Substep<T>) {
        match core::mem::replace(&mut self.is_continuous, true) {
            true => self.balance.fade(substep.h),
            false => self.balance = Balance::NONE,
        }
        match self.checks_energy {
            true => self.check_energy(substep),
            false => (self.balance.kinetic, self.balance.error) = (T::ZERO, T::ZERO),
        }
    }

    #[inline(never)]
    fn check_energy(&mut self, substep: &Substep<T>) {
        let (mut twice, mut mass) = (T::ZERO, T::ZERO);
        for Node { frame, axes, inertia, .. } in rolled(self.nodes.iter()) {
            let Twist { linear, angular } = &frame.velocity;
            let own = Twist::new(transpose_mul(axes, linear), transpose_mul(axes, angular));
            (twice, mass) = (twice + inertia.times(&own).power(&own), mass + inertia.mass());
        }
        for (own, axis) in rolled(self.coordinates.iter().zip(self.axes.iter())) {
            twice += axis.armature * own.velocity * own.velocity;
        }
        // At rest, the solver's own tolerance is all the motion that there is.
        let (kinetic, fall) = (twice * T::HALF, substep.gravity * (substep.h * T::of(10.0)));
        let in_play = kinetic + mass * fall.dot(&fall);
        let allowed = max(in_play, self.balance.peak * T::of(TURNING_POINT))
            * T::of(GAIN)
            * substep.settings.step_tolerance;
        let (last, least_speed) = (self.balance, substep.h * T::of(10.0 * STANDARD_GRAVITY));
        let gain = if last.kinetic != T::ZERO {
            kinetic - last.kinetic - self.power * substep.h
        } else {
            T::ZERO
        };
        // The loads may have taken out as much as `unsure`, or nothing.
        let (unsure, sum) = ((self.gross_power + self.gross_power) * substep.h, last.drift + gain);
        let error = max(gain, (-gain - unsure) * T::of(LOSS));
        let counts = (self.is_smooth || self.is_gaining()) && error > T::ZERO && allowed > T::ZERO;
        self.balance = Balance {
            kinetic,
            error: if counts { error / allowed } else { T::ZERO },
            drift: max(sum, min(sum + unsure, T::ZERO)),
            peak: max(last.peak, max(in_play, mass * least_speed * least_speed)),
        };
    }
}

#[test]
fn an_old_gain_never_counts_again() {
    let mut balance = Balance { drift: 1e-3_f32, peak: 1.0, ..Balance::NONE };
    for _ in 0..1_000_000 {
        balance.fade(1e-3);
        assert!(balance.drift <= 1.001e-3 * balance.peak);
    }
}
