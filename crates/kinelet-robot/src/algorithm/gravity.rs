//! Gravity torques, from the mass and first moment of what each joint carries.

use kinelet_math::{Real, Wrench};

use super::{Tree, family, project};
use crate::spatial::cross;
use crate::{Loads, RobotError};

impl<T: Real> Tree<'_, T> {
    /// Fills `tau` with the torques that hold the tree against gravity. `place` must have run.
    pub(crate) fn gravity_torques(
        &mut self,
        loads: &Loads<'_, T>,
        tau: &mut [T],
    ) -> Result<(), RobotError> {
        let (bodies, lift) = (self.model.bodies(), -loads.gravity());
        for (i, body) in bodies.iter().enumerate() {
            let Some((own, parent)) = family(self.work, i, body) else { break };
            let above = parent.map_or(&lift, |parent| &parent.acceleration.linear);
            own.acceleration.linear = own.placement.turn_down(*above);
            (own.composite.mass, own.composite.moment) = (body.inertia.mass, body.inertia.moment);
        }
        if let Some((body, payload)) = self.payload(loads)?
            && let Some(work) = self.work.get_mut(body)
        {
            work.composite.mass += payload.mass;
            work.composite.moment += payload.moment;
        }
        tau.fill(T::ZERO);
        for (i, body) in bodies.iter().enumerate().rev() {
            let Some((own, parent)) = family(self.work, i, body) else { break };
            let (mass, moment, lift) =
                (own.composite.mass, own.composite.moment, own.acceleration.linear);
            project(body, &Wrench::new(lift * mass, cross(&moment, &lift)), tau);
            if let Some(parent) = parent {
                parent.composite.mass += mass;
                parent.composite.moment +=
                    own.placement.turn_up(moment) + own.placement.translation * mass;
            }
        }
        Ok(())
    }
}
