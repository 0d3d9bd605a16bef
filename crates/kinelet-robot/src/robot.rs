//! A model with the memory to compute in.

use kinelet_math::{Pose, Real, Twist};
use kinelet_state::{Arena, Word};

use crate::algorithm::{Tree, Work};
use crate::configuration::copy;
use crate::{Coordinate, Dynamics, FrameId, FrameMotion, Kinematics, Loads, Model, RobotError};

/// A [`Model`] and scratch memory: [`Dynamics`] from the model as data. It holds no state.
///
/// Every call takes time in proportion to the number of bodies, but for the mass matrix (bodies
/// times depth) and forward dynamics with mimic joints, which factors that matrix.
#[derive(Debug)]
pub struct Robot<'a, T: Real> {
    model: Model<'a, T>,
    work: &'a mut [Work<T>],
    /// Room for the mass matrix, if there are mimic joints.
    dense: &'a mut [T],
}

impl<'a, T: Real> Robot<'a, T> {
    /// The words of scratch that `model` needs.
    pub const fn words_for(model: &Model<'_, T>) -> usize {
        Self::words(model.bodies().len(), Self::dense_order(model))
    }

    /// The same before there is a model: `bodies` is one for each moving joint (three if planar),
    /// and `mimic_velocities` is the length of `v` if any joint mimics another, else 0.
    pub const fn words(bodies: usize, mimic_velocities: usize) -> usize {
        let dense = Arena::words::<T>(mimic_velocities.saturating_mul(mimic_velocities));
        Arena::words::<Work<T>>(bodies).saturating_add(dense)
    }

    const fn dense_order(model: &Model<'_, T>) -> usize {
        if model.has_mimic_joints() { model.velocities() } else { 0 }
    }

    /// Pairs a model with at least [`words_for`](Self::words_for) of scratch.
    pub fn new(model: Model<'a, T>, scratch: &'a mut [Word]) -> Result<Self, RobotError> {
        let small = RobotError::Memory { needed: Self::words_for(&model) };
        let (mut arena, order) = (Arena::new(scratch), Self::dense_order(&model));
        let work = arena.take(model.bodies().len(), Work::BLANK).ok_or(small)?;
        let dense = arena.take(order.saturating_mul(order), T::ZERO).ok_or(small)?;
        let bodies = work.iter_mut().zip(model.bodies());
        bodies.for_each(|(work, body)| work.placement.set(&body.placement));
        Ok(Self { model, work, dense })
    }

    /// Its model.
    pub const fn model(&self) -> &Model<'a, T> {
        &self.model
    }

    /// Works out the pose and velocity of every body, once for any number of questions.
    pub fn kinematics<'k>(
        &'k mut self,
        q: &[T],
        v: &'k [T],
    ) -> Result<Kinematics<'k, T>, RobotError> {
        self.check("v", v)?;
        RobotError::check_finite(v)?;
        let mut tree = self.tree();
        tree.place_moving(q, v)?;
        Ok(Kinematics::new(tree, v))
    }

    pub(crate) fn tree(&mut self) -> Tree<'_, T> {
        tree(&self.model, self.work)
    }

    fn check<U>(&self, name: &'static str, values: &[U]) -> Result<(), RobotError> {
        RobotError::check_length(name, values, self.model.velocities())
    }
}

impl<T: Real> Dynamics<T> for Robot<'_, T> {
    fn coordinates(&self) -> &[Coordinate<T>] {
        self.model.coordinates()
    }

    fn inverse_dynamics(
        &mut self,
        loads: &Loads<'_, T>,
        q: &[T],
        v: &[T],
        a: &[T],
        tau: &mut [T],
    ) -> Result<(), RobotError> {
        self.check("v", v)?;
        self.check("a", a)?;
        self.check("tau", tau)?;
        let mut tree = self.tree();
        tree.place_for(loads, q)?;
        tree.body_forces(loads, v, a)?;
        tree.joint_forces(a, tau);
        loads.losses().add_springs(self.model.coordinates(), q, tau);
        loads.losses().add(self.model.coordinates(), v, tau)?;
        RobotError::check_finite(tau)
    }

    fn gravity_torques(
        &mut self,
        loads: &Loads<'_, T>,
        q: &[T],
        tau: &mut [T],
    ) -> Result<(), RobotError> {
        self.check("tau", tau)?;
        let mut tree = self.tree();
        tree.place(q)?;
        tree.gravity_torques(loads, tau)?;
        RobotError::check_finite(tau)
    }

    fn mass_matrix(
        &mut self,
        loads: &Loads<'_, T>,
        q: &[T],
        matrix: &mut [T],
    ) -> Result<(), RobotError> {
        let mut tree = self.tree();
        tree.place(q)?;
        tree.mass_matrix(loads, matrix)
    }

    fn forward_dynamics(
        &mut self,
        loads: &Loads<'_, T>,
        q: &[T],
        v: &[T],
        tau: &[T],
        a: &mut [T],
    ) -> Result<(), RobotError> {
        self.check("tau", tau)?;
        self.check("a", a)?;
        copy(tau, a);
        loads.losses().remove(self.model.coordinates(), v, a)?;
        loads.losses().remove_springs(self.model.coordinates(), q, a);
        let mut tree = tree(&self.model, self.work);
        tree.place_for(loads, q)?;
        tree.body_forces(loads, v, &[])?;
        if self.model.has_mimic_joints() {
            tree.dense_accelerations(loads, self.dense, a)?;
        } else {
            tree.articulated_accelerations(loads, a)?;
        }
        RobotError::check_finite(a)
    }

    fn generalized_momentum(
        &mut self,
        loads: &Loads<'_, T>,
        q: &[T],
        v: &[T],
        momentum: &mut [T],
        drift: &mut [T],
    ) -> Result<(), RobotError> {
        self.check("v", v)?;
        self.check("momentum", momentum)?;
        self.check("drift", drift)?;
        let mut tree = self.tree();
        tree.place_for(loads, q)?;
        tree.move_bodies(v);
        tree.generalized_momentum(loads, v, momentum, drift)?;
        RobotError::check_finite(momentum).and(RobotError::check_finite(drift))
    }

    fn frame_pose(&mut self, frame: FrameId, q: &[T]) -> Result<Pose<T>, RobotError> {
        let frame = self.model.frame(frame)?;
        let mut tree = self.tree();
        tree.locate_chain(frame.body, q)?;
        Ok(tree.location(frame.body).pose_of(&frame.pose))
    }

    fn frame_jacobian(
        &mut self,
        frame: FrameId,
        q: &[T],
        columns: &mut [Twist<T>],
    ) -> Result<Pose<T>, RobotError> {
        self.check("columns", columns)?;
        let frame = self.model.frame(frame)?;
        let mut tree = self.tree();
        tree.locate_chain(frame.body, q)?;
        let pose = tree.location(frame.body).pose_of(&frame.pose);
        tree.jacobian(frame.body, &pose.position, columns);
        Ok(pose)
    }

    fn frame_motion(
        &mut self,
        frame: FrameId,
        q: &[T],
        v: &[T],
        a: Option<&[T]>,
    ) -> Result<FrameMotion<T>, RobotError> {
        self.check("v", v)?;
        self.check("a", a.unwrap_or(v))?;
        let frame = self.model.frame(frame)?;
        let mut tree = self.tree();
        let root = tree.locate_chain(frame.body, q)?;
        let motion = tree.frame_motion(root, frame, v, a.unwrap_or_default());
        let finite = motion.velocity.is_finite() && motion.acceleration.is_finite();
        if finite { Ok(motion) } else { Err(RobotError::NotFinite) }
    }
}

fn tree<'t, T: Real>(model: &'t Model<'t, T>, work: &'t mut [Work<T>]) -> Tree<'t, T> {
    Tree { model, work: work.get_mut(..model.bodies().len()).unwrap_or_default() }
}
