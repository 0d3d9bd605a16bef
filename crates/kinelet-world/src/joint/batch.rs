//! Adding many joints, all or none.

use kinelet_math::Real;

use crate::pool::NONE;
use crate::{Error, JointDef, JointHandle, World};

/// Joints on their way into a world: see [`World::add_joints`].
///
/// Dropping it without [`finish`](Self::finish) takes its joints out again.
#[derive(Debug)]
#[must_use = "its joints are taken out again unless it is finished"]
pub struct JointBatch<'w, 'm, T: Real> {
    world: &'w mut World<'m, T>,
    /// The latest of its joints, which are a list through `Joint::earlier`.
    last: u32,
}

impl<T: Real> JointBatch<'_, '_, T> {
    /// Adds a joint. A gear may name joints of the same batch. After a refusal, the batch is as it was.
    pub fn add_joint(&mut self, definition: &JointDef<T>) -> Result<JointHandle, Error> {
        let handle = self.world.add_joint(definition)?;
        if let Some(joint) = self.world.mechanisms.joints.at_mut(handle.0.index) {
            joint.earlier = core::mem::replace(&mut self.last, handle.0.index);
        }
        Ok(handle)
    }

    /// Keeps the joints.
    pub fn finish(mut self) -> Result<(), Error> {
        self.last = NONE;
        Ok(())
    }
}

impl<T: Real> Drop for JointBatch<'_, '_, T> {
    fn drop(&mut self) {
        let is_unfinished = self.last != NONE;
        while let Some(earlier) =
            self.world.mechanisms.joints.at(self.last).map(|joint| joint.earlier)
        {
            self.world.withdraw_joint(core::mem::replace(&mut self.last, earlier));
        }
        if is_unfinished {
            self.world.mechanisms.joints.relist(&mut self.world.bodies);
        }
    }
}

impl<'m, T: Real> World<'m, T> {
    /// Starts adding joints that are kept all together or not at all.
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
        JointBatch { last: NONE, world: self }
    }
}
