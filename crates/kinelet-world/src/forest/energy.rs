//! The second estimate of a substep's error: the energy that the trees gain beyond the work done on them.
//!
//! A long, light link that whips about can carry a heavy body with angles that all look accurate. So the
//! change in kinetic energy from one substep to the next is compared with the work of the loads, in
//! which those that only take energy out count as none.
//!
//! Gains that are each allowed can still add up, as in a loop that is jammed at a singular pose. So their
//! sum is kept too, and forgotten over a few seconds. It first makes the step wary, and then is reported.

use kinelet_math::{Real, Twist, Vector3, max, rolled};

use super::Forest;
use crate::step::Substep;

/// The share of the kinetic energy that a substep may gain, for each unit of the step's tolerance.
const GAIN: f64 = 0.1;
/// The share of its tolerance below which the change in acceleration makes this check needless.
pub(super) const WORTH_CHECKING: f64 = 3e-3;
/// How long a gain is remembered, s.
const MEMORY: f64 = 5.0;
/// The sum of the gains, as a share of the most kinetic energy, that makes the step wary, and that is
/// reported.
const WARY: f64 = 0.01;
const REPORTED: f64 = 0.05;

/// What the check carries from one substep to the next.
#[derive(Clone, Copy)]
pub(super) struct Balance<T> {
    /// The last substep's mean kinetic energy plus half of its work, J; zero if it was not checked.
    pub(super) expected: T,
    /// What it gained, as a share of what is allowed.
    pub(super) error: T,
    /// The sum of the gains since it was last zero, and the most kinetic energy, J; both fade.
    pub(super) excess: T,
    pub(super) peak: T,
}

impl<T: Real> Balance<T> {
    pub(super) const NONE: Self = Self { expected: T::ZERO, error: T::ZERO, excess: T::ZERO, peak: T::ZERO };
}

impl<T: Real> Forest<'_, T> {
    /// Notes the power, W, of a load that is not among the nodes' own, such as a spring's.
    pub(crate) fn add_power(&mut self, power: T) {
        self.power += power;
    }

    /// Whether the trees have gained so much that substeps are halved without limit, and nearly singular
    /// loops are left soft.
    #[inline(always)]
    pub(crate) fn is_wary(&self) -> bool {
        self.balance.excess > self.balance.peak * T::of(WARY)
    }

    /// Whether they have gained so much that the motion is not to be trusted.
    #[inline(always)]
    pub(crate) fn has_gained_energy(&self) -> bool {
        self.balance.excess > self.balance.peak * T::of(REPORTED)
    }

    /// Brings the balance up to a substep whose loads have all been recorded.
    #[inline(always)]
    pub(super) fn balance_energy(&mut self, substep: &Substep<T>) {
        let kept = max(T::ONE - substep.h * T::of(1.0 / MEMORY), T::ZERO);
        let Balance { excess, peak, .. } = &mut self.balance;
        let kept = if self.is_continuous { kept } else { T::ZERO };
        (*excess, *peak) = (*excess * kept * kept, *peak * kept);
        match self.checks_energy {
            true => self.check_energy(substep),
            false => (self.balance.expected, self.balance.error) = (T::ZERO, T::ZERO),
        }
    }

    #[inline(never)]
    fn check_energy(&mut self, substep: &Substep<T>) {
        let (h, gravity) = (substep.h, substep.gravity);
        let (mut twice, mut power, mut mass) = (T::ZERO, self.power, T::ZERO);
        for (node, segment) in rolled(self.nodes.iter().zip(self.segments.iter())) {
            let half: Twist<T> = segment.motion * T::HALF;
            let (mean, inertia) = (node.frame.velocity + half, &node.world_inertia);
            let momentum = inertia.times(&mean);
            twice += momentum.power(&mean) + inertia.times(&half).power(&half);
            power += max(node.load.power(&mean), T::ZERO);
            power += if node.feels_gravity { gravity.dot(&momentum.force) } else { T::ZERO };
            mass += inertia.mass();
        }
        for (own, axis) in rolled(self.coordinates.iter().zip(self.axes.iter())) {
            let half = own.change * T::HALF;
            let undamped = own.force + (axis.damping * own.velocity - axis.stiffness * own.change) / h;
            let mean = own.velocity + half;
            twice += axis.armature * (mean * mean + half * half);
            power += max(undamped * mean, T::ZERO);
        }
        let (kinetic, half_work) = (twice * T::HALF, power * h * T::HALF);
        // At rest, the solver's own tolerance is all the motion that there is.
        let fall: Vector3<T> = gravity * (h * T::of(10.0));
        let in_play = kinetic + mass * fall.dot(&fall);
        let allowed = in_play * T::of(GAIN) * substep.settings.step_tolerance;
        let Balance { expected, excess, peak, .. } = self.balance;
        let gain = if expected != T::ZERO { kinetic - half_work - expected } else { T::ZERO };
        let counts = (self.is_smooth || self.is_wary()) && gain > T::ZERO && allowed > T::ZERO;
        self.balance = Balance {
            expected: kinetic + half_work,
            error: if counts { gain / allowed } else { T::ZERO },
            excess: max(excess + gain, T::ZERO),
            peak: max(peak, in_play),
        };
    }
}
