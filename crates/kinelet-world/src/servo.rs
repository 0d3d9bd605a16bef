//! A position motor on an axis of a tree, as a force and an added inertia in place of a row.
//!
//! Between its bounds, the law in [`elastic`](crate::elastic) is linear in the change of the axis's rate:
//!
//! `force = −k x½ − d (u₀ − target rate) − (h k / 4 + θ d) (u₁ − u₀)`.
//!
//! The last term joins the mass matrix, so the solver has nothing to do. For a robot that stands under
//! PD control that saves most of its rows. A motor that passes its bound is solved again, as a row.

use kinelet_math::{Real, abs};

use crate::forest::Forest;
use crate::step::{Estimate, Substep};
use crate::{JointCoordinate, Motor};

/// A motor whose last force was above this share of its bound is taken to stay there.
const NEAR_BOUND: f64 = 0.99;

#[derive(Clone, Copy)]
pub(crate) struct Servo<T> {
    /// With no change in the rate; after [`review`](Self::review), with that which was solved for.
    force: T,
    damping: T,
    max_force: T,
    /// One radian, or a slider's size.
    unit: T,
}

/// An axis of the forest in the middle of a substep.
pub(crate) struct ServoAxis<T> {
    pub(crate) index: u32,
    pub(crate) coordinate: JointCoordinate<T>,
    pub(crate) unit: T,
    /// Its motor's force in the last substep.
    pub(crate) last_force: T,
}

impl<T: Real> Servo<T> {
    /// Gives the forest a `motor`, unless that needs a row.
    #[inline(always)]
    pub(crate) fn apply(
        motor: &Motor<T>,
        axis: &ServoAxis<T>,
        forest: &mut Forest<'_, T>,
        h: T,
    ) -> Option<Self> {
        let (target, (stiffness, damping)) = motor.target_position().zip(motor.gains())?;
        let (own, factors) = forest.freedom_mut(axis.index)?;
        let force = -stiffness * axis.coordinate.since(&target)
            - damping * (own.velocity - motor.target_velocity());
        let max_force = motor.max_force();
        let is_within =
            abs(force) < max_force && abs(axis.last_force) < max_force * T::of(NEAR_BOUND);
        // Then `(ω h)² ≤ 1` whatever the mass, and no ringing is too fast for the midpoint rule.
        let is_damped = stiffness * h <= damping;
        (is_within && is_damped).then(|| {
            own.force += force;
            factors.damping += damping * h;
            factors.stiffness = stiffness * h * h * T::of(0.25);
            Self { force, damping, max_force, unit: axis.unit }
        })
    }

    pub(crate) fn force(&self) -> T {
        self.force
    }

    /// Finds its force once the axis at `index` is solved, and notes whether that passes its bound.
    #[inline(always)]
    pub(crate) fn review(
        &mut self,
        index: u32,
        forest: &Forest<'_, T>,
        substep: &Substep<T>,
        estimate: &mut Estimate<T>,
    ) {
        let Some((own, axis)) = forest.freedom(index) else { return };
        self.force -=
            (axis.stiffness / substep.h + axis.implicitness() * self.damping) * own.change;
        estimate.needs_other_rows |= abs(self.force) > self.max_force;
        let frequency_squared = axis.stiffness * T::of(4.0) * axis.inverse_inertia();
        let allowed = self.unit * substep.settings.step_tolerance;
        estimate.note_ringing(frequency_squared * substep.h * abs(own.change) / allowed);
    }
}
