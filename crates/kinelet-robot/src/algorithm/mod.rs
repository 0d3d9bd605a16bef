//! Featherstone's algorithms, as passes over the tree. Quantities are in each body's own frame.

mod articulated_body;
mod ball;
mod composite;
pub(crate) mod dense;
mod gravity;
mod jacobian;
mod momentum;
mod motion;
mod newton_euler;

use kinelet_math::{Real, Twist, Vector3, Wrench};

use crate::configuration::{add_at, chunk_mut};

use crate::spatial::{Articulated, Location};
use crate::{Body, Freedom, Inertia, Loads, Model, Placement, RobotError};

/// One body's scratch.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Work<T: Real> {
    /// Where it is in its parent now. Only the part that its joint changes is ever rewritten.
    pub placement: Placement<T>,
    /// Its first entry of `q`, after `place_moving`.
    pub position: T,
    pub location: Location<T>,
    pub velocity: Twist<T>,
    pub acceleration: Twist<T>,
    pub force: Wrench<T>,
    /// Its momentum, or what else a pass needs a second wrench for.
    pub momentum: Wrench<T>,
    pub composite: Inertia<T>,
    pub articulated: Articulated<T>,
    /// The next body on the way to a frame.
    pub child: usize,
}

impl<T: Real> Work<T> {
    /// Zero bits throughout, which are the cheapest to fill memory with. The `placement` must be
    /// set to the body's before use.
    pub(crate) const BLANK: Self = Self {
        placement: Placement::ZERO,
        position: T::ZERO,
        location: Location::ZERO,
        velocity: Twist::ZERO,
        acceleration: Twist::ZERO,
        force: Wrench::ZERO,
        momentum: Wrench::ZERO,
        composite: Inertia::ZERO,
        articulated: Articulated::ZERO,
        child: 0,
    };
}

/// A model and its scratch. Each pass says which others must have run.
#[derive(Debug)]
pub(crate) struct Tree<'a, T: Real> {
    pub model: &'a Model<'a, T>,
    pub work: &'a mut [Work<T>],
}

impl<T: Real> Tree<'_, T> {
    /// The payload's body, and its inertia in that body's frame.
    #[inline(always)]
    pub(crate) fn payload(
        &self,
        loads: &Loads<'_, T>,
    ) -> Result<Option<(usize, Inertia<T>)>, RobotError> {
        let Some((frame, inertia)) = loads.payload() else { return Ok(None) };
        RobotError::require(inertia.is_valid(), "the payload", "finite, with no negative mass")?;
        let frame = self.model.frame(*frame)?;
        Ok(Some((frame.body, inertia.transformed(&frame.pose))))
    }
}

/// Body `index`'s scratch, and its parent's unless that is the world.
fn family<'w, T: Real>(
    work: &'w mut [Work<T>],
    index: usize,
    body: &Body<T>,
) -> Option<(&'w mut Work<T>, Option<&'w mut Work<T>>)> {
    let (own, earlier) = work.get_mut(..=index)?.split_last_mut()?;
    Some((own, earlier.get_mut(body.parent)))
}

/// `tau += Sᵀ f`: the part of a force in the body's frame along its joint's axes.
#[inline(always)]
fn project<T: Real>(body: &Body<T>, force: &Wrench<T>, tau: &mut [T]) {
    match body.freedom {
        Freedom::Hinge => add_at(tau, body.velocity, body.multiplier * force.torque.z),
        Freedom::Slider => add_at(tau, body.velocity, body.multiplier * force.force.z),
        Freedom::Ball => {
            if let Some(three) = chunk_mut(tau, body.velocity) {
                *three = (Vector3::from(*three) + force.torque).data.0[0];
            }
        }
        Freedom::Floating => {
            if let Some(six) = chunk_mut(tau, body.velocity) {
                *six = (Wrench::from_array(*six) + *force).to_array();
            }
        }
    }
}
