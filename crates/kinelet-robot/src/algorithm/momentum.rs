//! Generalised momentum and its drift, in one pass and without the mass matrix.

use kinelet_math::{Real, Wrench};

use super::{Tree, family, project};
use crate::spatial::{cross, cross_force};
use crate::{Inertia, Loads, RobotError};

impl<T: Real> Tree<'_, T> {
    /// After `place_for` and `move_bodies`. With `h` the momentum of all that a joint carries and
    /// `f` the outside force on that, `p = Sᵀ h` and `ṗ = tau + Sᵀ (f − v ×* h)`.
    pub(crate) fn generalized_momentum(
        &mut self,
        loads: &Loads<'_, T>,
        v: &[T],
        momentum: &mut [T],
        drift: &mut [T],
    ) -> Result<(), RobotError> {
        let (bodies, lift) = (self.model.bodies(), -loads.gravity());
        let support = |inertia: &Inertia<T>, lift| {
            Wrench::new(lift * inertia.mass, cross(&inertia.moment, &lift))
        };
        for (i, body) in bodies.iter().enumerate() {
            let Some((own, parent)) = family(self.work, i, body) else { break };
            let above = parent.map_or(&lift, |parent| &parent.acceleration.linear);
            own.acceleration.linear = own.placement.turn_down(*above);
            own.force = support(&body.inertia, own.acceleration.linear);
            own.momentum = body.inertia.times(&own.velocity);
        }
        if let Some((body, payload)) = self.payload(loads)?
            && let Some(work) = self.work.get_mut(body)
        {
            work.force += support(&payload, work.acceleration.linear);
            work.momentum += payload.times(&work.velocity);
        }
        self.subtract_external(loads)?;

        drift.fill(T::ZERO);
        for ((momentum, &v), coordinate) in momentum.iter_mut().zip(v).zip(self.model.coordinates())
        {
            *momentum = coordinate.rotor_inertia * v;
        }
        for (i, body) in bodies.iter().enumerate().rev() {
            let Some((own, parent)) = family(self.work, i, body) else { break };
            project(body, &own.momentum, momentum);
            project(body, &-(own.force + cross_force(&own.velocity, &own.momentum)), drift);
            if let Some(parent) = parent {
                parent.force += own.placement.force_up(&own.force);
                parent.momentum += own.placement.force_up(&own.momentum);
            }
        }
        Ok(())
    }
}
