//! Adding and removing joints, which is when the solver's ordering is found.

use kinelet_math::Real;

use super::{Detail, Joint};
use crate::body::Body;
use crate::error::require;
use crate::handle::Key;
use crate::pool::{NONE, Slots};
use crate::{Error, JointDef, JointHandle, JointKind, Pool, World};

impl<T: Real> World<'_, T> {
    /// Adds a joint.
    ///
    /// A joint to a body that has no other takes a fixed time. One that closes a loop or joins
    /// two mechanisms reorders the solver, in time proportional to the whole world; for many
    /// such, use [`add_joints`](Self::add_joints).
    pub fn add_joint(&mut self, definition: &JointDef<T>) -> Result<JointHandle, Error> {
        let mut joint = Joint::BLANK;
        let key = self.insert_joint(definition, &mut joint)?;
        let demand = self.demand + joint.demand();
        let ordered = match joint.block_count() {
            0 => self.reserve(demand),
            _ => self.order_added(key.index, demand),
        };
        ordered.inspect_err(|_| self.withdraw_joint(key.index))?;
        self.admit_joint(&joint);
        Ok(JointHandle(key))
    }

    /// Builds a blank `joint`, and puts a copy in its pool and its bodies' lists.
    #[inline(always)]
    pub(super) fn insert_joint(
        &mut self,
        definition: &JointDef<T>,
        joint: &mut Joint<T>,
    ) -> Result<Key, Error> {
        definition.build(joint, self)?;
        let full = Error::Full { pool: Pool::Joints, needed: self.joints.count() + 1 };
        let key = self.joints.insert(joint).ok_or(full)?;
        self.list_joint(key.index);
        Ok(key)
    }

    /// Lets a joint act, once the solver has room for it.
    #[inline(always)]
    pub(super) fn admit_joint(&mut self, joint: &Joint<T>) {
        self.count_joint(joint, 1);
        self.joint_hook = Some(Self::joint_stage);
        self.factors.store_couplings = Some(crate::solve::Factors::store_couplings);
        self.contacts.store_rows = Some(Self::store_rows);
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
        self.unlist_joint(index);
        self.count_joint(&joint, -1);
        self.demand = self.demand - joint.demand();
        if joint.block_count() > 0 {
            self.order_removed(joint.first_block, joint.block_count());
        }
        Ok(())
    }

    /// Puts a joint at the head of its bodies' lists. A gear is in none.
    #[inline(never)]
    fn list_joint(&mut self, index: u32) {
        let joint = self.joints.at_mut(index).filter(|joint| joint.kind != JointKind::Gear);
        let Some(joint) = joint else { return };
        for side in 0..2 {
            if let Some(body) = self.bodies.at_mut(joint.bodies[side]) {
                joint.next_joint[side] = core::mem::replace(&mut body.first_joint, index);
            }
        }
    }

    /// Takes back the joint just listed. The lists keep their order, on which the solver's depends.
    #[cold]
    #[inline(never)]
    pub(super) fn withdraw_joint(&mut self, index: u32) {
        if let Some(joint) = self.joints.at(index).filter(|joint| joint.kind != JointKind::Gear) {
            for (body, next) in joint.bodies.into_iter().zip(joint.next_joint) {
                self.bodies.at_mut(body).into_iter().for_each(|body| body.first_joint = next);
            }
        }
        self.joints.remove(index);
    }

    /// Takes a joint out of its pool, and makes the lists afresh.
    #[inline(never)]
    fn unlist_joint(&mut self, index: u32) {
        self.joints.remove(index);
        self.bodies.iter_mut().for_each(|(_, body)| body.first_joint = NONE);
        for index in 0..self.joints.extent() {
            if self.joints.live(index).is_some() {
                self.list_joint(index);
            }
        }
    }

    #[inline(never)]
    fn count_joint(&mut self, joint: &Joint<T>, change: i32) {
        if let Detail::Gear(_) = joint.detail {
            self.gears = self.gears.wrapping_add_signed(change);
            return;
        }
        if joint.linked {
            self.linked_joints = self.linked_joints.wrapping_add_signed(change);
        }
        for index in joint.bodies {
            if let Some(body) = self.bodies.at_mut(index) {
                body.joints = body.joints.wrapping_add_signed(change);
                body.coasted = false;
            }
        }
    }

    #[inline]
    pub(crate) fn find_joint(&self, handle: JointHandle) -> Result<&Joint<T>, Error> {
        self.joints.get(handle.0).ok_or(Error::NoJoint(handle))
    }
}

/// Whether an active joint between two bodies keeps their colliders from meeting.
#[inline(always)]
pub(crate) fn exempts<T: Real>(
    joints: &Slots<'_, Joint<T>>,
    indices: [u32; 2],
    bodies: [&Body<T>; 2],
) -> bool {
    let fewer = usize::from(bodies[1].joints < bodies[0].joints);
    let mut next = if indices.contains(&0) { NONE } else { bodies[fewer].first_joint };
    while let Some(joint) = joints.at(next) {
        let side = usize::from(joint.bodies[1] == indices[fewer]);
        if joint.bodies[1 - side] == indices[1 - fewer] && joint.is_active() && !joint.collides {
            return true;
        }
        next = joint.next_joint[side];
    }
    false
}
