//! A fixed ratio between the coordinates of two hinges or sliders.

use kinelet_math::{Real, Vector3, Wrench, abs, max};

use super::{Detail, JointCoordinate, Joints};
use crate::JointHandle;
use crate::body::Bodies;
use crate::forest::Forest;
use crate::mechanisms::Solved;
use crate::rows::{RowBuilder, Term};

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

    /// What a unit force on the second joint puts on the first.
    fn ratio(&self) -> T {
        self.weights[0] / self.weights[1]
    }
}

impl<T: Real> Joints<'_, T> {
    /// A gear's travel at the bodies' present poses.
    #[inline(never)]
    pub(crate) fn gear_travel(
        &self,
        gear: &Gear<T>,
        bodies: &Bodies<'_, T>,
    ) -> Option<JointCoordinate<T>> {
        let [first, second] = self.pair(gear.joints)?;
        let first = first.travel_near(bodies.pair(first.bodies)?);
        let second = second.travel_near(bodies.pair(second.bodies)?);
        Some((gear.sum)(gear.weights, [&first, &second]))
    }

    /// The loads of a unit force on the second joint, and its reaction through the first.
    pub(crate) fn gear_sides(
        &self,
        gear: &Gear<T>,
        bodies: &Bodies<'_, T>,
    ) -> Option<[(u32, Wrench<T>); 4]> {
        let [first, second] = self.pair(gear.joints)?;
        let [a, b] = first.axis_sides(bodies.pair(first.bodies)?);
        let [c, d] = second.axis_sides(bodies.pair(second.bodies)?);
        Some([(a.0, a.1 * gear.ratio()), (b.0, b.1 * gear.ratio()), c, d])
    }

    /// The same as terms of a row.
    #[inline(never)]
    fn gear_terms(&self, gear: &Gear<T>, bodies: &Bodies<'_, T>) -> Option<[Term<T>; 4]> {
        let [first, second] = self.pair(gear.joints)?;
        let ([a, b], [c, d]) =
            (first.axis_terms(bodies, gear.ratio()), second.axis_terms(bodies, T::ONE));
        Some([c, d, a, b])
    }

    /// The gear at `index`, if it is one, and it and both of its joints act.
    pub(crate) fn engaged_gear(&self, index: u32) -> Option<Gear<T>> {
        let Detail::Gear(gear) = self.live(index).filter(|joint| joint.is_active())?.detail else {
            return None;
        };
        self.pair(gear.joints).is_some_and(|[a, b]| a.is_active() && b.is_active()).then_some(gear)
    }

    #[inline(never)]
    pub(super) fn add_gear_rows(
        &mut self,
        builder: &mut RowBuilder<'_, '_, '_, '_, T>,
    ) -> Option<()> {
        let (forest, substep) = (builder.forest, builder.substep);
        for index in 0..self.extent() {
            let Some(gear) = self.engaged_gear(index) else { continue };
            let ([first, second], own) = (self.pair(gear.joints)?, self.at(index)?);
            let unit = second.axial_load(builder.bodies.pair(second.bodies)?, T::ONE);
            let force = unit.force.dot(&own.reaction.force) + unit.torque.dot(&own.reaction.torque);
            let rates = [
                first.axis_rates(forest, substep.h)[1] * gear.ratio(),
                second.axis_rates(forest, substep.h)[1],
            ];
            let (place, row) = builder.add(&self.gear_terms(&gear, builder.bodies)?)?;
            (row.bias[0], row.speed) = (rates[0] + rates[1], abs(rates[1]));
            row.impulse[0] = force * substep.warm_start;
            self.at_mut(index)?.closure.hold_one_row(place);
        }
        Some(())
    }

    #[inline(never)]
    pub(super) fn record_gears(
        &mut self,
        solved: &Solved<'_, '_, T>,
        forest: &mut Forest<'_, T>,
    ) -> Option<()> {
        for index in 0..self.extent() {
            let Some(gear) = self.engaged_gear(index) else { continue };
            let row = solved.solver.rows().get(self.at(index)?.closure.rows[0] as usize)?;
            let (force, second) = (row.impulse[0] / solved.substep.h, self.at(gear.joints[1])?);
            forest.apply(solved.bodies, &self.gear_terms(&gear, solved.bodies)?, force);
            self.at_mut(index)?.reaction =
                second.axial_load(solved.bodies.pair(second.bodies)?, force);
        }
        Some(())
    }

    /// Brings every gear's travel up to date with its joints', and returns the largest error beyond
    /// rounding, as a share of its gear's size. One that does not act meshes afresh, so that it can take
    /// up again without a jump.
    #[inline(never)]
    pub(super) fn measure_gears(&mut self) -> T {
        let mut worst = T::ZERO;
        for index in 0..self.extent() {
            let Some(Detail::Gear(gear)) = self.live(index).map(|joint| joint.detail) else {
                continue;
            };
            let Some([first, second]) = self.pair(gear.joints) else { continue };
            let travel = (gear.sum)(gear.weights, [&first.now.travel, &second.now.travel]);
            let reach = abs(first.now.travel.rest() * gear.ratio()) + abs(second.now.travel.rest());
            let (metres, is_engaged) =
                (second.size / second.unit(), self.engaged_gear(index).is_some());
            let Some(joint) = self.at_mut(index) else { continue };
            joint.now.travel = travel;
            if !is_engaged {
                joint.now.meshed_at = travel;
                joint.release();
            }
            let error = travel.since(&joint.now.meshed_at) / gear.weights[1];
            let rounding = (reach + abs(travel.rest()) / gear.weights[1]) * T::TWO * T::EPSILON;
            joint.closure.errors[0] = Vector3::new(error, T::ZERO, T::ZERO);
            joint.closure.error = (abs(error) - rounding) * metres / joint.size;
            worst = max(worst, joint.closure.error);
        }
        worst
    }
}
