//! A tree, or the closed chain that its drives file makes of it.

use kinelet_math::{Pose, Real, Twist};
use kinelet_robot::{ClosedChain, Coordinate, Dynamics, FrameId, FrameMotion, Loads};
use kinelet_robot::{Robot, RobotError};

type Outcome<R = ()> = Result<R, RobotError>;

pub(crate) enum Mechanism<'a, T: Real> {
    Tree(Box<Robot<'a, T>>),
    Chain(Box<ClosedChain<'a, T, Robot<'a, T>>>),
}

impl<'a, T: Real> Mechanism<'a, T> {
    /// For the calls that only a tree has.
    pub(crate) fn tree(&mut self) -> Outcome<&mut Robot<'a, T>> {
        match self {
            Self::Tree(tree) => Ok(tree),
            Self::Chain(_) => Err(RobotError::invalid("this call's robot", "without closed loops")),
        }
    }

    fn inner(&mut self) -> &mut dyn Dynamics<T> {
        match self {
            Self::Tree(tree) => &mut **tree,
            Self::Chain(chain) => &mut **chain,
        }
    }
}

impl<T: Real> Dynamics<T> for Mechanism<'_, T> {
    fn coordinates(&self) -> &[Coordinate<T>] {
        match self {
            Self::Tree(tree) => tree.coordinates(),
            Self::Chain(chain) => chain.coordinates(),
        }
    }

    fn inverse_dynamics(
        &mut self,
        loads: &Loads<'_, T>,
        q: &[T],
        v: &[T],
        a: &[T],
        tau: &mut [T],
    ) -> Outcome {
        self.inner().inverse_dynamics(loads, q, v, a, tau)
    }

    fn gravity_torques(&mut self, loads: &Loads<'_, T>, q: &[T], tau: &mut [T]) -> Outcome {
        self.inner().gravity_torques(loads, q, tau)
    }

    fn mass_matrix(&mut self, loads: &Loads<'_, T>, q: &[T], matrix: &mut [T]) -> Outcome {
        self.inner().mass_matrix(loads, q, matrix)
    }

    fn forward_dynamics(
        &mut self,
        loads: &Loads<'_, T>,
        q: &[T],
        v: &[T],
        tau: &[T],
        a: &mut [T],
    ) -> Outcome {
        self.inner().forward_dynamics(loads, q, v, tau, a)
    }

    fn generalized_momentum(
        &mut self,
        loads: &Loads<'_, T>,
        q: &[T],
        v: &[T],
        momentum: &mut [T],
        drift: &mut [T],
    ) -> Outcome {
        self.inner().generalized_momentum(loads, q, v, momentum, drift)
    }

    fn frame_pose(&mut self, frame: FrameId, q: &[T]) -> Outcome<Pose<T>> {
        self.inner().frame_pose(frame, q)
    }

    fn frame_jacobian(
        &mut self,
        frame: FrameId,
        q: &[T],
        columns: &mut [Twist<T>],
    ) -> Outcome<Pose<T>> {
        self.inner().frame_jacobian(frame, q, columns)
    }

    fn frame_motion(
        &mut self,
        frame: FrameId,
        q: &[T],
        v: &[T],
        a: Option<&[T]>,
    ) -> Outcome<FrameMotion<T>> {
        self.inner().frame_motion(frame, q, v, a)
    }
}
