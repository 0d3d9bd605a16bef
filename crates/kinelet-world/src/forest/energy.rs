//! The second estimate of a substep's error: the energy that the trees gain beyond the work done on them.
//!
//! A long, light link that whips about can carry a heavy body with angles that all look accurate. So the
//! change in kinetic energy from one substep to the next is compared with the work of the loads, in
//! which those that only take energy out count as none.

use kinelet_math::{Real, Twist, Vector3, max, rolled};

use super::Forest;
use crate::step::Substep;

/// The share of the kinetic energy that a substep may gain, for each unit of the step's tolerance.
const GAIN: f64 = 0.1;
/// The share of its tolerance below which the change in acceleration makes this check needless.
pub(super) const WORTH_CHECKING: f64 = 3e-3;

/// What the check carries from one substep to the next.
#[derive(Clone, Copy)]
pub(super) struct Balance<T> {
    /// The last substep's mean kinetic energy plus half of its work, J; zero if it was not checked.
    pub(super) expected: T,
    /// What it gained, as a share of what is allowed.
    pub(super) error: T,
}

impl<T: Real> Balance<T> {
    pub(super) const NONE: Self = Self { expected: T::ZERO, error: T::ZERO };
}

impl<T: Real> Forest<'_, T> {
    /// Notes the power, W, of a load that is not among the nodes' own, such as a spring's.
    pub(crate) fn add_power(&mut self, power: T) {
        self.power += power;
    }

    /// Checks a substep whose loads have all been recorded.
    #[inline(never)]
    pub(super) fn check_energy(&mut self, substep: &Substep<T>) {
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
            let (half, undamped) =
                (own.change * T::HALF, own.force + axis.damping * own.velocity / h);
            let mean = own.velocity + half;
            twice += axis.armature * (mean * mean + half * half);
            power += max(undamped * mean, T::ZERO);
        }
        let (kinetic, half_work) = (twice * T::HALF, power * h * T::HALF);
        // At rest, the solver's own tolerance is all the motion that there is.
        let fall: Vector3<T> = gravity * (h * T::of(10.0));
        let allowed =
            (kinetic + mass * fall.dot(&fall)) * T::of(GAIN) * substep.settings.step_tolerance;
        let gain = kinetic - half_work - self.balance.expected;
        let counts = self.balance.expected != T::ZERO
            && self.is_smooth
            && gain > T::ZERO
            && allowed > T::ZERO;
        self.balance = Balance {
            expected: kinetic + half_work,
            error: if counts { gain / allowed } else { T::ZERO },
        };
    }
}
