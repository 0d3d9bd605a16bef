//! The tree's dynamics in the driven coordinates.
//!
//! With `G` the ratios of all joints to the driven ones, the tree moves at `G v` and accelerates at
//! `G a + Ġ v`, and the motors must give `Gᵀ` of its torques: the loops' own forces do no work.

use kinelet_math::{Pose, Real, Twist};

use crate::algorithm::dense;
use crate::configuration::{add_at, at, copy};
use crate::friction::sign;
use crate::{ClosedChain, Coordinate, Dynamics, FrameId, FrameMotion, Loads, Losses, RobotError};

/// Column `j` of `G`: the index and the ratio of each joint that driven joint `j` moves.
#[inline(always)]
fn moved<'a, T: Real>(
    driven: &[usize],
    passive: &'a [usize],
    ratios: &'a [T],
    j: usize,
) -> impl Iterator<Item = (usize, T)> + use<'a, T> {
    let ratios = ratios.get(j * passive.len()..).unwrap_or_default();
    let own = driven.get(j).map(|&i| (i, T::ONE));
    own.into_iter().chain(passive.iter().copied().zip(ratios.iter().copied()))
}

impl<T: Real, D: Dynamics<T>> ClosedChain<'_, T, D> {
    /// `v += G_j rate`.
    pub(super) fn add_unit_motion(&mut self, j: usize, rate: T) {
        moved(self.driven, self.passive, self.ratios, j)
            .for_each(|(i, g)| add_at(self.v, i, g * rate));
    }

    /// Closes the loops, and sets the tree's `v`.
    pub(super) fn close_moving(&mut self, q: &[T], v: &[T]) -> Result<(), RobotError> {
        self.check("v", v)?;
        self.close(q)?;
        self.v.fill(T::ZERO);
        v.iter().enumerate().for_each(|(j, &rate)| self.add_unit_motion(j, rate));
        RobotError::check_finite(self.v)
    }

    /// Sets `correction` to the passive part of `Ġ v`, for the tree's `v`.
    fn find_curvature(&mut self) -> Result<(), RobotError> {
        for (tie, gap) in self.loops.iter().zip(self.gaps.iter_mut()) {
            let [a, b] = tie.frames();
            let a = self.tree.frame_motion(a, self.q, self.v, None)?;
            *gap = tie.gap_acceleration(
                &a,
                &self.tree.frame_motion(b, self.q, self.v, None)?,
                self.size,
            );
        }
        self.correct();
        Ok(())
    }

    /// Sets the tree's `a`, after `close_moving`. `a` may be empty.
    fn accelerate(&mut self, a: &[T]) -> Result<(), RobotError> {
        self.find_curvature()?;
        self.a.fill(T::ZERO);
        self.passive.iter().zip(self.correction.iter()).for_each(|(&i, &x)| add_at(self.a, i, x));
        for (j, &rate) in a.iter().enumerate() {
            moved(self.driven, self.passive, self.ratios, j)
                .for_each(|(i, g)| add_at(self.a, i, g * rate));
        }
        Ok(())
    }

    /// `G_jᵀ forces`.
    fn share(&self, j: usize, forces: &[T]) -> T {
        moved(self.driven, self.passive, self.ratios, j)
            .fold(T::ZERO, |sum, (i, g)| sum + g * at(forces, i))
    }

    /// Sets the tree's `tau` for its `v` and `a`, with the losses of the passive joints alone.
    fn find_torques(&mut self, loads: &Loads<'_, T>) -> Result<(), RobotError> {
        let lossless = loads.with_losses(Losses::None);
        self.tree.inverse_dynamics(&lossless, self.q, self.v, self.a, self.tau)?;
        self.add_passive_losses(loads.losses(), T::ONE);
        Ok(())
    }

    /// Given friction is for the driven joints, and replaces the model's on all.
    fn add_passive_losses(&mut self, losses: &Losses<'_, T>, factor: T) {
        let (viscous, dry) = match losses {
            Losses::Damping => (T::ONE, T::ZERO),
            Losses::Model => (T::ONE, T::ONE),
            Losses::Given(_) => (T::ZERO, T::ZERO),
            Losses::None => return,
        };
        for &i in self.passive.iter() {
            if let (Some(c), v) = (self.tree.coordinates().get(i), at(self.v, i)) {
                let friction = viscous * c.damping * v + dry * c.friction * sign(v);
                add_at(self.tau, i, factor * (friction + c.spring_torque(self.q)));
            }
        }
    }

    /// Fills `mass_matrix`, a row for each unit acceleration from rest, after `close`.
    fn find_mass_matrix(&mut self, loads: &Loads<'_, T>) -> Result<(), RobotError> {
        let (d, inertial) = (
            self.driven.len(),
            loads.with_gravity([T::ZERO; 3]).with_external(&[]).with_losses(Losses::None),
        );
        self.v.fill(T::ZERO);
        self.mass_matrix.fill(T::ZERO);
        for j in 0..d {
            self.a.fill(T::ZERO);
            moved(self.driven, self.passive, self.ratios, j)
                .for_each(|(i, g)| add_at(self.a, i, g));
            self.find_torques(&inertial)?;
            for k in 0..=j {
                let entry = self.share(k, self.tau);
                add_at(self.mass_matrix, j * d + k, entry);
                add_at(self.mass_matrix, k * d + j, if k < j { entry } else { T::ZERO });
            }
        }
        Ok(())
    }

    fn check<U>(&self, name: &'static str, values: &[U]) -> Result<(), RobotError> {
        RobotError::check_length(name, values, self.driven.len())
    }
}

/// The losses of passive joints count as part of the bias.
impl<T: Real, D: Dynamics<T>> Dynamics<T> for ClosedChain<'_, T, D> {
    fn coordinates(&self) -> &[Coordinate<T>] {
        self.coordinates
    }

    fn inverse_dynamics(
        &mut self,
        loads: &Loads<'_, T>,
        q: &[T],
        v: &[T],
        a: &[T],
        tau: &mut [T],
    ) -> Result<(), RobotError> {
        self.check("a", a)?;
        self.close_moving(q, v)?;
        self.accelerate(a)?;
        self.find_torques(loads)?;
        tau.iter_mut().enumerate().for_each(|(j, tau)| *tau = self.share(j, self.tau));
        loads.losses().add_springs(self.coordinates, q, tau);
        loads.losses().add(self.coordinates, v, tau)?;
        RobotError::check_finite(tau)
    }

    fn gravity_torques(
        &mut self,
        loads: &Loads<'_, T>,
        q: &[T],
        tau: &mut [T],
    ) -> Result<(), RobotError> {
        self.check("tau", tau)?;
        self.close(q)?;
        self.tree.gravity_torques(loads, self.q, self.tau)?;
        tau.iter_mut().enumerate().for_each(|(j, tau)| *tau = self.share(j, self.tau));
        RobotError::check_finite(tau)
    }

    fn mass_matrix(
        &mut self,
        loads: &Loads<'_, T>,
        q: &[T],
        matrix: &mut [T],
    ) -> Result<(), RobotError> {
        RobotError::check_length("matrix", matrix, self.mass_matrix.len())?;
        self.close(q)?;
        self.find_mass_matrix(loads)?;
        copy(self.mass_matrix, matrix);
        RobotError::check_finite(matrix)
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
        loads.losses().remove(self.coordinates, v, a)?;
        loads.losses().remove_springs(self.coordinates, q, a);
        self.close_moving(q, v)?;
        self.accelerate(&[])?;
        self.find_torques(loads)?;
        a.iter_mut().enumerate().for_each(|(j, a)| *a -= self.share(j, self.tau));
        self.find_mass_matrix(loads)?;
        dense::factor(self.mass_matrix, a.len())
            .map_err(|coordinate| RobotError::Massless { coordinate })?;
        dense::solve(self.mass_matrix, a);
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
        self.check("momentum", momentum)?;
        self.check("drift", drift)?;
        self.close_moving(q, v)?;
        self.tree.generalized_momentum(loads, self.q, self.v, self.spare, self.tau)?;
        self.add_passive_losses(loads.losses(), -T::ONE);
        copy(self.v, self.a);
        for (j, (momentum, drift)) in momentum.iter_mut().zip(drift.iter_mut()).enumerate() {
            (*momentum, *drift) = (self.share(j, self.spare), self.share(j, self.tau));
            // The momentum `Gᵀ p` also drifts by `Ġᵀ p`. `Ġ v` is a quadratic form `c(v)`, and
            // column j of `Ġ` is its polar form, `(c(v + e_j) − c(v − e_j)) / 4`.
            for side in [T::ONE, -T::ONE] {
                copy(self.a, self.v);
                self.add_unit_motion(j, side);
                self.find_curvature()?;
                for (&i, &x) in self.passive.iter().zip(self.correction.iter()) {
                    *drift += T::of(0.25) * side * x * at(self.spare, i);
                }
            }
        }
        RobotError::check_finite(momentum).and(RobotError::check_finite(drift))
    }

    fn frame_pose(&mut self, frame: FrameId, q: &[T]) -> Result<Pose<T>, RobotError> {
        self.close(q)?;
        self.tree.frame_pose(frame, self.q)
    }

    fn frame_jacobian(
        &mut self,
        frame: FrameId,
        q: &[T],
        columns: &mut [Twist<T>],
    ) -> Result<Pose<T>, RobotError> {
        self.check("columns", columns)?;
        self.close(q)?;
        let pose = self.tree.frame_jacobian(frame, self.q, self.columns)?;
        for (j, column) in columns.iter_mut().enumerate() {
            *column = moved(self.driven, self.passive, self.ratios, j)
                .fold(Twist::ZERO, |sum, (i, g)| self.columns.get(i).map_or(sum, |&c| sum + c * g));
        }
        Ok(pose)
    }

    fn frame_motion(
        &mut self,
        frame: FrameId,
        q: &[T],
        v: &[T],
        a: Option<&[T]>,
    ) -> Result<FrameMotion<T>, RobotError> {
        self.check("a", a.unwrap_or(v))?;
        self.close_moving(q, v)?;
        self.accelerate(a.unwrap_or_default())?;
        self.tree.frame_motion(frame, self.q, self.v, Some(self.a))
    }
}
