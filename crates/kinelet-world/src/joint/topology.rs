//! Adding and removing joints, and counting the loops that they close.

use kinelet_math::Real;

use super::{Detail, Joint, Joints};
use crate::body::{Bodies, Body};
use crate::error::require;
use crate::pool::NONE;
use crate::{Error, JointDef, JointHandle, JointKind, Pool, World};

impl<T: Real> World<'_, T> {
    /// Adds a joint, in a nearly fixed time. The next step plans the world's trees again, in time
    /// proportional to their size.
    pub fn add_joint(&mut self, definition: &JointDef<T>) -> Result<JointHandle, Error> {
        let mut joint = Joint::BLANK;
        definition.build(&mut joint, self)?;
        let joints = &self.mechanisms.joints;
        self.capacity.holds(Pool::Joints, joints.count() + 1)?;
        self.capacity.holds(
            Pool::Loops,
            joints.loops() + usize::from(adds_a_loop(&joint, &mut self.bodies)),
        )?;
        self.mechanisms.reserve_drives(&self.capacity, 0, joint.drive_count())?;
        let joints = &mut self.mechanisms.joints;
        let key = joints
            .insert(&joint)
            .ok_or(Error::Full { pool: Pool::Joints, needed: joints.count() + 1 })?;
        joints.list(key.index, &mut self.bodies);
        joints.table = Some(|joints| joints);
        self.mechanisms.note_new_topology();
        Ok(JointHandle(key))
    }

    /// Removes a joint, in time proportional to the whole world. A gear on it must go first.
    pub fn remove_joint(&mut self, handle: JointHandle) -> Result<(), Error> {
        self.find_joint(handle)?;
        let index = handle.0.index;
        let geared = self.mechanisms.joints.iter().any(|(_, other)| match &other.detail {
            Detail::Gear(gear) => gear.joints.contains(&index),
            _ => false,
        });
        require(!geared, "joint", "have no gear on it; remove the gear first")?;
        self.withdraw_joint(index);
        self.mechanisms.joints.relist(&mut self.bodies);
        Ok(())
    }

    /// Takes a joint out of its pool. The lists must then be [made afresh](Joints::relist).
    pub(super) fn withdraw_joint(&mut self, index: u32) {
        let count = self.mechanisms.joints.used(index).map_or(0, Joint::drive_count);
        // Giving room back cannot fail.
        let _ = self.mechanisms.reserve_drives(&self.capacity, count, 0);
        self.mechanisms.joints.remove(index);
        self.mechanisms.note_new_topology();
    }

    #[inline]
    pub(crate) fn find_joint(&self, handle: JointHandle) -> Result<&Joint<T>, Error> {
        self.mechanisms.joints.get(handle.0).ok_or(Error::NoJoint(handle))
    }
}

/// The leader of the bodies that joints connect with this one, by union-find. All that is not dynamic
/// counts as the ground, which is body 0.
fn leader<T: Real>(bodies: &mut Bodies<'_, T>, mut index: u32) -> u32 {
    while let Some(body) = bodies.at(index).filter(|body| body.is_dynamic()) {
        let next = body.group;
        let Some(above) = bodies.at(next).map(|it| it.group) else { return index };
        if above != NONE {
            bodies.at_mut(index).into_iter().for_each(|body| body.group = above);
        }
        index = next;
    }
    0
}

fn adds_a_loop<T: Real>(joint: &Joint<T>, bodies: &mut Bodies<'_, T>) -> bool {
    let [a, b] = joint.bodies;
    joint.kind != JointKind::Gear && (joint.is_closure || leader(bodies, a) == leader(bodies, b))
}

impl<T: Real> Joints<'_, T> {
    /// Counts a joint, and puts it at the head of its bodies' lists. A gear is in none.
    #[inline(never)]
    fn list(&mut self, index: u32, bodies: &mut Bodies<'_, T>) {
        let Some(joint) = self.slots.live_mut(index) else { return };
        if joint.kind == JointKind::Gear {
            self.gears += 1;
            return;
        }
        if adds_a_loop(joint, bodies) {
            self.loops = [self.loops[0] + 1, self.loops[1].max(self.loops[0] + 1)];
        } else {
            let [a, b] = joint.bodies.map(|body| leader(bodies, body));
            bodies.at_mut(a.max(b)).into_iter().for_each(|body| body.group = a.min(b));
        }
        for side in 0..2 {
            if let Some(body) = bodies.at_mut(joint.bodies[side]) {
                joint.next_joint[side] = core::mem::replace(&mut body.first_joint, index);
                body.joints += 1;
            }
        }
    }

    /// Makes the lists and the counts afresh.
    #[inline(never)]
    pub(super) fn relist(&mut self, bodies: &mut Bodies<'_, T>) {
        for (_, body) in bodies.iter_mut() {
            (body.first_joint, body.joints, body.group) = (NONE, 0, NONE);
        }
        (self.loops[0], self.gears) = (0, 0);
        (0..self.extent()).for_each(|index| self.list(index, bodies));
    }

    /// Whether an active joint between two bodies keeps their colliders from meeting.
    pub(crate) fn exempts(&self, indices: [u32; 2], bodies: [&Body<T>; 2]) -> bool {
        let fewer = usize::from(bodies[1].joints < bodies[0].joints);
        let mut next = if indices.contains(&0) { NONE } else { bodies[fewer].first_joint };
        while let Some(joint) = self.at(next) {
            let side = usize::from(joint.bodies[1] == indices[fewer]);
            if joint.bodies[1 - side] == indices[1 - fewer] && joint.is_active() && !joint.collides
            {
                return true;
            }
            next = joint.next_joint[side];
        }
        false
    }
}
