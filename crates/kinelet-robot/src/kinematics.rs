//! Many questions about one state, from one pass over the tree.

use kinelet_math::{Pose, Real, Twist, Vector3, Wrench, mul};

use crate::algorithm::Tree;
use crate::{FrameId, Inertia, Loads, Losses, RobotError};

/// A robot at one `q` and `v`, from [`Robot::kinematics`](crate::Robot::kinematics).
///
/// Everything is in world axes. A `body` is an index in [`Model::bodies`](crate::Model::bodies);
/// any index past the last stands for the world.
#[derive(Debug)]
pub struct Kinematics<'a, T: Real> {
    tree: Tree<'a, T>,
    v: &'a [T],
}

impl<'a, T: Real> Kinematics<'a, T> {
    /// From a tree that is placed, located and moving at `v`.
    pub(crate) fn new(tree: Tree<'a, T>, v: &'a [T]) -> Self {
        Self { tree, v }
    }

    /// The pose of a body's frame, whose z axis is its joint's.
    pub fn body_pose(&self, body: usize) -> Pose<T> {
        self.tree.location(body).pose()
    }

    /// A body's velocity, at its origin.
    #[inline]
    pub fn body_velocity(&self, body: usize) -> Twist<T> {
        self.tree.work.get(body).map_or(Twist::ZERO, |w| w.location.motion_out(&w.velocity))
    }

    /// The pose of a frame.
    pub fn frame_pose(&self, frame: FrameId) -> Result<Pose<T>, RobotError> {
        let frame = self.tree.model.frame(frame)?;
        Ok(self.tree.location(frame.body).pose_of(&frame.pose))
    }

    /// The origin of a frame, m.
    #[inline]
    pub fn frame_position(&self, frame: FrameId) -> Result<Vector3<T>, RobotError> {
        let frame = self.tree.model.frame(frame)?;
        Ok(self.tree.location(frame.body).point(&frame.pose.position))
    }

    /// A frame's velocity, at its origin.
    pub fn frame_velocity(&self, frame: FrameId) -> Result<Twist<T>, RobotError> {
        let frame = self.tree.model.frame(frame)?;
        let arm = mul(&self.tree.location(frame.body).axes, &frame.pose.position);
        Ok(self.body_velocity(frame.body).shifted(&arm))
    }

    /// A frame's Jacobian, as [`Dynamics::frame_jacobian`](crate::Dynamics::frame_jacobian) has it.
    pub fn frame_jacobian(
        &self,
        frame: FrameId,
        columns: &mut [Twist<T>],
    ) -> Result<(), RobotError> {
        RobotError::check_length("columns", columns, self.v.len())?;
        let body = self.tree.model.frame(frame)?.body;
        self.tree.jacobian(body, &self.frame_position(frame)?, columns);
        Ok(())
    }

    /// Adds to `tau` the generalised forces of a `wrench` on a body, about the world `point` (m).
    pub fn add_wrench(
        &self,
        body: usize,
        point: &Vector3<T>,
        wrench: &Wrench<T>,
        tau: &mut [T],
    ) -> Result<(), RobotError> {
        RobotError::check_length("tau", tau, self.v.len())?;
        self.tree.add_wrench(body, point, wrench, tau);
        Ok(())
    }

    /// The mass matrix, as [`Dynamics::mass_matrix`](crate::Dynamics::mass_matrix) has it.
    pub fn mass_matrix(
        &mut self,
        loads: &Loads<'_, T>,
        matrix: &mut [T],
    ) -> Result<(), RobotError> {
        self.tree.mass_matrix(loads, matrix)
    }

    /// Inverse dynamics with no acceleration: Coriolis and centrifugal forces, gravity, external
    /// wrenches, springs and losses.
    #[doc(alias = "nonlinear_effects")]
    pub fn bias_forces(&mut self, loads: &Loads<'_, T>, tau: &mut [T]) -> Result<(), RobotError> {
        self.tree.body_forces(loads, self.v, &[])?;
        self.tree.joint_forces(&[], tau);
        if !matches!(loads.losses(), Losses::None) {
            self.tree.add_springs(tau);
        }
        loads.losses().add(self.tree.model.coordinates(), self.v, tau)?;
        RobotError::check_finite(tau)
    }

    /// The mass, centre of mass and rotational inertia of all that moves, payload included, in the
    /// world frame. Add [`Model::ground`](crate::Model::ground) for the whole robot.
    pub fn inertia(&self, loads: &Loads<'_, T>) -> Result<Inertia<T>, RobotError> {
        self.fold(loads, Inertia::ZERO, |sum, body, inertia, _| {
            sum + inertia.transformed(&self.body_pose(body))
        })
    }

    /// The centre of mass of all that moves, m; the origin if that has no mass.
    pub fn center_of_mass(&self, loads: &Loads<'_, T>) -> Result<Vector3<T>, RobotError> {
        let (mass, moment) = self.first_moment(loads)?;
        Ok(if mass > T::ZERO { moment / mass } else { moment })
    }

    /// The linear momentum (`force`, N·s) and the angular momentum about the centre of mass
    /// (`torque`, N·m·s). Rotors are left out.
    pub fn centroidal_momentum(&self, loads: &Loads<'_, T>) -> Result<Wrench<T>, RobotError> {
        let center = self.center_of_mass(loads)?;
        self.fold(loads, Wrench::ZERO, |sum, body, inertia, velocity| {
            let (own, location) = (inertia.times(velocity), self.tree.location(body));
            let turned =
                Wrench::new(mul(&location.axes, &own.force), mul(&location.axes, &own.torque));
            sum + turned.shifted(&(center - location.origin))
        })
    }

    /// The kinetic energy, J, rotors included.
    pub fn kinetic_energy(&self, loads: &Loads<'_, T>) -> Result<T, RobotError> {
        let rotors = self.tree.model.coordinates().iter().zip(self.v);
        let rotors = rotors.fold(T::ZERO, |sum, (c, &v)| sum + c.rotor_inertia * v * v);
        let twice =
            self.fold(loads, rotors, |sum, _, inertia, v| sum + inertia.times(v).power(v))?;
        Ok(twice * T::HALF)
    }

    /// The gravitational energy of all that moves, J; 0 at the world's origin.
    pub fn potential_energy(&self, loads: &Loads<'_, T>) -> Result<T, RobotError> {
        Ok(-self.first_moment(loads)?.1.dot(loads.gravity()))
    }

    fn first_moment(&self, loads: &Loads<'_, T>) -> Result<(T, Vector3<T>), RobotError> {
        self.fold(loads, (T::ZERO, Vector3::zeros()), |(mass, moment), body, inertia, _| {
            let location = self.tree.location(body);
            let own = mul(&location.axes, &inertia.moment) + location.origin * inertia.mass;
            (mass + inertia.mass, moment + own)
        })
    }

    /// Folds over each moving inertia, with its body and that body's velocity in its own frame.
    fn fold<U>(
        &self,
        loads: &Loads<'_, T>,
        start: U,
        add: impl Fn(U, usize, &Inertia<T>, &Twist<T>) -> U,
    ) -> Result<U, RobotError> {
        let bodies = self.tree.model.bodies().iter().map(|body| body.inertia).enumerate();
        Ok(bodies.chain(self.tree.payload(loads)?).fold(start, |sum, (i, inertia)| {
            match self.tree.work.get(i) {
                Some(work) => add(sum, i, &inertia, &work.velocity),
                None => sum,
            }
        }))
    }
}
