//! Adding and removing joints, which is when the solver's ordering is found.

use kinelet_math::Real;

use super::{Detail, Joint};
use crate::error::require;
use crate::{Error, JointDef, JointHandle, Pool, World};

impl<T: Real> World<'_, T> {
    /// Adds a joint.
    ///
    /// A joint to a body that has no other takes a fixed time. One that closes a loop or joins
    /// two mechanisms reorders the solver, in time proportional to the whole world.
    pub fn add_joint(&mut self, definition: &JointDef<T>) -> Result<JointHandle, Error> {
        let joint = definition.build(self)?;
        let full = Error::Full { pool: Pool::Joints, needed: self.joints.count() + 1 };
        let key = self.joints.insert(&joint).ok_or(full)?;
        let demand = self.demand + joint.demand();
        let ordered = match joint.block_count() {
            0 => self.reserve(demand),
            _ => self.order_added(key.index, demand),
        };
        ordered.inspect_err(|_| self.joints.remove(key.index))?;
        self.count_joint(&joint, 1);
        Ok(JointHandle(key))
    }

    /// Removes a joint, in time proportional to the whole world. A gear on it must go first.
    ///
    /// In a control loop, [disable](crate::JointMut::set_enabled) it instead.
    pub fn remove_joint(&mut self, handle: JointHandle) -> Result<(), Error> {
        let joint = *self.find_joint(handle)?;
        let index = handle.0.index;
        let geared = self.joints.iter().any(|(_, other)| match &other.detail {
            Detail::Gear(gear) => gear.joints.contains(&index),
            _ => false,
        });
        require(!geared, "joint", "have no gear on it; remove the gear first")?;
        self.joints.remove(index);
        self.count_joint(&joint, -1);
        self.demand = self.demand - joint.demand();
        if joint.block_count() > 0 {
            self.order_removed(joint.first_block, joint.block_count());
        }
        Ok(())
    }

    fn count_joint(&mut self, joint: &Joint<T>, change: i32) {
        if let Detail::Gear(_) = joint.detail {
            self.gears = self.gears.wrapping_add_signed(change);
            return;
        }
        for index in joint.bodies {
            if let Some(body) = self.bodies.at_mut(index) {
                body.joints = body.joints.wrapping_add_signed(change);
            }
        }
    }

    #[inline]
    pub(super) fn find_joint(&self, handle: JointHandle) -> Result<&Joint<T>, Error> {
        self.joints.get(handle.0).ok_or(Error::NoJoint(handle))
    }
}
