//! Adding many joints with one ordering of the solver.

use kinelet_math::Real;

use super::Joint;
use crate::pool::NONE;
use crate::solve::Demand;
use crate::{Error, JointDef, JointHandle, World};

/// Joints on their way into a world: see [`World::add_joints`].
///
/// Dropping it without [`finish`](Self::finish) takes its joints out again.
#[derive(Debug)]
#[must_use = "its joints are taken out again unless it is finished"]
pub struct JointBatch<'w, 'm, T: Real> {
    world: &'w mut World<'m, T>,
    /// The latest of its joints, which are a list through `Joint::first_row`.
    last: u32,
    /// The world's, with them.
    demand: Demand,
}

impl<T: Real> JointBatch<'_, '_, T> {
    /// Adds a joint, in a fixed time. A gear may name joints of the same batch. After a refusal,
    /// the batch is as it was.
    pub fn add_joint(&mut self, definition: &JointDef<T>) -> Result<JointHandle, Error> {
        let mut joint = Joint::BLANK;
        joint.first_row = self.last;
        let key = self.world.insert_joint(definition, &mut joint)?;
        (self.last, self.demand) = (key.index, self.demand + joint.demand());
        Ok(JointHandle(key))
    }

    /// Orders the solver, and keeps the joints. If a pool is too small, none of them is kept.
    pub fn finish(mut self) -> Result<(), Error> {
        if self.last != NONE {
            self.world.order_afresh(self.demand)?;
        }
        while let Some(index) = self.pop() {
            if let Some(&joint) = self.world.joints.at(index) {
                self.world.admit_joint(&joint);
            }
        }
        Ok(())
    }

    /// Takes the latest joint off the list.
    fn pop(&mut self) -> Option<u32> {
        let earlier = core::mem::replace(&mut self.world.joints.at_mut(self.last)?.first_row, NONE);
        Some(core::mem::replace(&mut self.last, earlier))
    }
}

impl<T: Real> Drop for JointBatch<'_, '_, T> {
    fn drop(&mut self) {
        while let Some(index) = self.pop() {
            self.world.withdraw_joint(index);
        }
    }
}

impl<'m, T: Real> World<'m, T> {
    /// Starts adding many joints, for which the solver is ordered only once. That takes time about
    /// proportional to the whole world, in whatever order they come and however many loops they
    /// close.
    ///
    /// A long mechanism, of over 32 hinges or 64 ball joints, gets an order in which a contact,
    /// limit or motor costs the logarithm of its length, where after [`add_joint`](Self::add_joint)
    /// it costs the length. That lasts until a joint added or removed by itself reorders the
    /// solver.
    ///
    /// ```
    /// # use kinelet_shape::MassProperties;
    /// # use kinelet_state::Word;
    /// # use kinelet_world::{BodyDef, BodyHandle, Capacity, JointDef, World};
    /// # let capacity = Capacity::new().bodies(100).joints(100);
    /// # let mut memory = vec![Word::UNINIT; capacity.words::<f32>()];
    /// # let mut world = World::<f32>::new(&mut memory, capacity)?;
    /// # let bead = BodyDef::dynamic(MassProperties::from_moments(1.0, [0.1; 3]).unwrap());
    /// let mut beads = vec![BodyHandle::WORLD];
    /// for k in 1..=100 {
    ///     beads.push(world.add_body(&bead.position([k as f32, 0.0, 0.0]))?);
    /// }
    /// let mut batch = world.add_joints();
    /// for k in 0..100 {
    ///     batch.add_joint(&JointDef::ball(beads[k], beads[k + 1], [k as f32 + 0.5, 0.0, 0.0]))?;
    /// }
    /// batch.finish()?;
    /// # Ok::<(), kinelet_world::Error>(())
    /// ```
    pub fn add_joints(&mut self) -> JointBatch<'_, 'm, T> {
        JointBatch { last: NONE, demand: self.demand, world: self }
    }
}
