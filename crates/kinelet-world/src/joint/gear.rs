//! A fixed ratio between the coordinates of two hinges or sliders.

use kinelet_math::{Real, Wrench};

use super::{Detail, Joint, JointCoordinate};
use crate::{JointHandle, World};

/// Holds `weights[0] × first + weights[1] × second` constant, where `weights[1]` is positive.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Gear<T> {
    pub(crate) joints: [u32; 2],
    pub(crate) weights: [T; 2],
    /// Set by a gear's definition, so that firmware without one links no software `f64`.
    sum: WeightedSum<T>,
}

/// [`weighted_sum`].
type WeightedSum<T> = fn([T; 2], [&JointCoordinate<T>; 2]) -> JointCoordinate<T>;

/// The weighted sum of two travels. The whole turns are combined in `f64`, where the products of
/// tooth counts are exact, so the sum is as precise after a year as at the start.
fn weighted_sum<T: Real>(
    [p, q]: [T; 2],
    [first, second]: [&JointCoordinate<T>; 2],
) -> JointCoordinate<T> {
    let turns = p.as_f64() * first.turns() as f64 + q.as_f64() * second.turns() as f64;
    let whole = turns as i64;
    let rest = T::of(turns - whole as f64) * T::TAU + p * first.rest() + q * second.rest();
    JointCoordinate::from_turns(whole, rest)
}

impl<T: Real> Gear<T> {
    pub(super) fn new(joints: [JointHandle; 2], weights: [T; 2]) -> Self {
        Self { joints: joints.map(|handle| handle.0.index), weights, sum: weighted_sum }
    }

    fn combine(&self, travels: [&JointCoordinate<T>; 2]) -> JointCoordinate<T> {
        (self.sum)(self.weights, travels)
    }
}

impl<T: Real> Joint<T> {
    /// How far a gear's second joint is ahead of where the first puts it, rad or m.
    pub(super) fn mesh_error(&self, gear: &Gear<T>) -> T {
        self.now.travel.since(&self.now.held_at) / gear.weights[1]
    }
}

impl<T: Real> World<'_, T> {
    #[inline(never)]
    pub(crate) fn gear_travel(&self, gear: &Gear<T>) -> Option<JointCoordinate<T>> {
        let [first, second] = self.joints.pair(gear.joints)?;
        let first = first.travel(self.bodies.pair(first.bodies)?);
        let second = second.travel(self.bodies.pair(second.bodies)?);
        Some(gear.combine([&first, &second]))
    }

    /// The loads of a unit force on the second joint, and its reaction through the first.
    pub(crate) fn gear_sides(&self, gear: &Gear<T>) -> Option<[(u32, Wrench<T>); 4]> {
        let [first, second] = self.joints.pair(gear.joints)?;
        let [a, b] = first.axis_sides(self.bodies.pair(first.bodies)?);
        let [c, d] = second.axis_sides(self.bodies.pair(second.bodies)?);
        let ratio = gear.weights[0] / gear.weights[1];
        Some([(a.0, a.1 * ratio), (b.0, b.1 * ratio), c, d])
    }

    /// Whether both of a gear's joints still act.
    pub(crate) fn gear_is_engaged(&self, gear: &Gear<T>) -> bool {
        self.joints.pair(gear.joints).is_some_and(|[a, b]| a.is_active() && b.is_active())
    }

    /// Brings every gear's travel up to date with its joints'. One that does not act meshes
    /// afresh, so that it can take up again without a jump.
    #[inline(never)]
    pub(super) fn measure_gears(&mut self) {
        for index in 0..self.joints.extent() {
            let Some(&Joint { detail: Detail::Gear(gear), .. }) = self.joints.live(index) else {
                continue;
            };
            let Some([first, second]) = self.joints.pair(gear.joints) else { continue };
            let travel = gear.combine([&first.now.travel, &second.now.travel]);
            let scale = second.metres_per_unit();
            let engaged = self.gear_is_engaged(&gear);
            let Some(joint) = self.joints.at_mut(index) else { continue };
            joint.now.travel = travel;
            if !(engaged && joint.is_active()) {
                joint.now.held_at = travel;
                joint.release();
            }
            let error = joint.mesh_error(&gear) * scale / joint.size;
            joint.error_squared = error * error;
        }
    }
}
