//! The simplest force element.

use kinelet_math::{Real, Vector3, Wrench};
use kinelet_state::{NumericState, SizedState, StateSize};

use crate::body::zero;
use crate::{BodyHandle, Component, Forces};

/// A force and a torque, fixed in world axes, that act for as long as they are lent to the step.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ConstantForce<T: Real> {
    body: BodyHandle,
    wrench: Wrench<T>,
    point: Option<Vector3<T>>,
}

impl<T: Real> ConstantForce<T> {
    /// `wrench` (world axes) on `body`, at its centre of mass.
    pub const fn new(body: BodyHandle, wrench: Wrench<T>) -> Self {
        Self { body, wrench, point: None }
    }

    /// Moves the force to `point` (m, body frame).
    #[must_use]
    pub fn at(mut self, point: impl Into<Vector3<T>>) -> Self {
        self.point = Some(point.into());
        self
    }

    /// The force and torque, in world axes.
    pub const fn wrench(&self) -> Wrench<T> {
        self.wrench
    }

    /// Sets the force and torque, until they are changed.
    pub const fn set_wrench(&mut self, wrench: Wrench<T>) {
        self.wrench = wrench;
    }
}

impl<T: Real> SizedState for ConstantForce<T> {
    const STATE_SIZE: StateSize = StateSize::ZERO;
}

impl<T: Real> NumericState<T> for ConstantForce<T> {}

impl<T: Real> Component<T> for ConstantForce<T> {
    fn apply_forces(&mut self, forces: &mut Forces<'_, '_, T>) {
        match self.point {
            Some(point) => {
                forces.apply_force_at(self.body, self.wrench.force, point);
                forces.apply_wrench(self.body, Wrench::new(zero(), self.wrench.torque));
            }
            None => forces.apply_wrench(self.body, self.wrench),
        }
    }
}
