//! Inverse dynamics by the recursive Newton-Euler algorithm.

use kinelet_math::{Real, Twist, Vector3, Wrench};

use super::motion::advance;
use super::{Tree, family, project};
use crate::spatial::cross;
use crate::{Inertia, Loads, RobotError};

impl<T: Real> Tree<'_, T> {
    /// Fills each `velocity`, `acceleration`, and the `force` that the body alone needs, after
    /// `place_for`. `a` may be empty.
    pub(crate) fn body_forces(
        &mut self,
        loads: &Loads<'_, T>,
        v: &[T],
        a: &[T],
    ) -> Result<(), RobotError> {
        for (i, body) in self.model.bodies().iter().enumerate() {
            let Some((own, parent)) = family(self.work, i, body) else { break };
            let placement = &own.placement;
            let (mut velocity, mut acceleration) = match parent {
                Some(p) => {
                    (placement.motion_down(&p.velocity), placement.motion_down(&p.acceleration))
                }
                // Gravity is the same as a world that accelerates upward.
                None => (
                    Twist::ZERO,
                    Twist::new(placement.turn_down(-loads.gravity()), Vector3::zeros()),
                ),
            };
            advance(body, &mut velocity, &mut acceleration, v, a);
            (own.velocity, own.acceleration) = (velocity, acceleration);
            own.force = newton_euler(&body.inertia, &velocity, &acceleration);
        }
        if let Some((body, payload)) = self.payload(loads)?
            && let Some(work) = self.work.get_mut(body)
        {
            work.force += newton_euler(&payload, &work.velocity, &work.acceleration);
        }
        self.subtract_external(loads)
    }

    /// Takes the external wrenches from each `force`, after `place_for`.
    #[inline]
    pub(super) fn subtract_external(&mut self, loads: &Loads<'_, T>) -> Result<(), RobotError> {
        for (frame, wrench) in loads.external() {
            let frame = self.model.frame(*frame)?;
            if let Some(work) = self.work.get_mut(frame.body) {
                work.force -= work.location.force_in(wrench).shifted(&-frame.pose.position);
            }
        }
        Ok(())
    }

    /// Sets `tau` to `Sᵀ f` of each `force`, and the rotors of `a`, which may be empty.
    #[inline]
    pub(crate) fn joint_forces(&mut self, a: &[T], tau: &mut [T]) {
        let mut rotors = self.model.coordinates().iter().zip(a);
        for tau in tau.iter_mut() {
            *tau = rotors.next().map_or(T::ZERO, |(c, &a)| c.rotor_inertia * a);
        }
        self.add_joint_forces(tau);
    }

    /// Sums each `force` inward, and adds its `Sᵀ f` to `tau`.
    pub(super) fn add_joint_forces(&mut self, tau: &mut [T]) {
        for (i, body) in self.model.bodies().iter().enumerate().rev() {
            let Some((own, parent)) = family(self.work, i, body) else { return };
            project(body, &own.force, tau);
            if let Some(parent) = parent {
                parent.force += own.placement.force_up(&own.force);
            }
        }
    }
}

/// `I a + v ×* I v`, by way of the origin's true acceleration, which takes fewer products.
#[inline(always)]
fn newton_euler<T: Real>(inertia: &Inertia<T>, v: &Twist<T>, a: &Twist<T>) -> Wrench<T> {
    let w = &v.angular;
    let inertial = inertia.times(&Twist::new(a.linear + cross(w, &v.linear), a.angular));
    let spin = Wrench::new(cross(w, &inertia.moment), inertia.rotational.times(w));
    inertial + Wrench::new(cross(w, &spin.force), cross(w, &spin.torque))
}
