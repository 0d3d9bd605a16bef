//! Sensing contact without a sensor.

use kinelet_math::{Real, Twist, Vector3, Wrench, abs};
use kinelet_state::{Arena, NumericState, StateBuffer, StateError, StateReader, StateSize, Word};

use super::LowPass;
use super::balance::Balance;
use crate::configuration::read_into;
use crate::{Dynamics, FrameId, Loads, RobotError, Sample, task};

/// Estimates the torques that the surroundings put on the joints, from the change in generalised
/// momentum that the model and the motors do not explain (De Luca's observer).
///
/// The estimate follows the truth as a first-order lag of the chosen bandwidth, stable at any step.
/// Whatever the model lacks is in it too, such as the friction of a joint that sticks.
#[derive(Debug)]
pub struct MomentumObserver<'m, T: Real> {
    balance: Balance<'m, T>,
    filter: LowPass<T>,
    middle: &'m mut [T],
    torques: &'m mut [T],
    columns: &'m mut [Twist<T>],
}

impl<'m, T: Real> MomentumObserver<'m, T> {
    /// The size of its state, for a robot with this many entries in `v`.
    pub const fn state_size(velocities: usize) -> StateSize {
        StateSize::new(1, velocities.saturating_mul(4))
    }

    /// The words of memory for a robot with this many entries in `v`.
    pub const fn words(velocities: usize) -> usize {
        Balance::<T>::words(velocities)
            .saturating_add(Arena::words::<T>(velocities).saturating_mul(2))
            .saturating_add(Arena::words::<Twist<T>>(velocities))
    }

    /// An observer with this `bandwidth` (rad/s) and no smoothing, in at least
    /// [`words`](Self::words) of `memory`.
    pub fn new(
        velocities: usize,
        bandwidth: T,
        memory: &'m mut [Word],
    ) -> Result<Self, RobotError> {
        let (small, mut arena) =
            (RobotError::Memory { needed: Self::words(velocities) }, Arena::new(memory));
        Ok(Self {
            filter: LowPass::new(bandwidth, T::INFINITY)?,
            balance: Balance::new(velocities, &mut arena).ok_or(small)?,
            middle: arena.take(velocities, T::ZERO).ok_or(small)?,
            torques: arena.take(velocities, T::ZERO).ok_or(small)?,
            columns: arena.take(velocities, Twist::ZERO).ok_or(small)?,
        })
    }

    /// Sets the bandwidth, and that of a second lag after it (both rad/s; infinity for none), until
    /// they are set again. With velocities differenced from an encoder, make the two equal: for the
    /// same delay there is far less noise.
    pub fn set_bandwidth(&mut self, bandwidth: T, smoothing: T) -> Result<(), RobotError> {
        self.filter = LowPass::new(bandwidth, smoothing)?;
        Ok(())
    }

    /// Takes a sample, and returns the [`torques`](Self::torques). The first sample only starts the
    /// observer. One that is refused, or after no time, changes nothing.
    pub fn update(
        &mut self,
        dynamics: &mut (impl Dynamics<T> + ?Sized),
        loads: &Loads<'_, T>,
        sample: &Sample<'_, T>,
    ) -> Result<&[T], RobotError> {
        let stepped = self.balance.measure(dynamics, loads, sample)?;
        if stepped {
            self.filter.set_step(sample.elapsed);
            let stages = self.middle.iter_mut().zip(self.torques.iter_mut());
            for ((middle, torque), &input) in stages.zip(self.balance.unexplained.iter()) {
                self.filter.feed(input, middle, torque);
            }
        }
        if stepped || !self.balance.is_primed() {
            self.balance.accept();
        }
        Ok(self.torques)
    }

    /// The external torque or force on each coordinate, N·m or N.
    #[doc(alias = "residual")]
    pub const fn torques(&self) -> &[T] {
        self.torques
    }

    /// The last coordinate whose torque is beyond its threshold, if any. On an arm, the contact is
    /// on that joint's link or farther out.
    pub fn contact(&self, thresholds: &[T]) -> Result<Option<usize>, RobotError> {
        RobotError::check_length("thresholds", thresholds, self.torques.len())?;
        RobotError::require(
            thresholds.iter().all(|&t| t >= T::ZERO),
            "a threshold",
            "zero or more",
        )?;
        let pairs = self.torques.iter().zip(thresholds).enumerate();
        Ok(pairs.rev().find(|(_, (torque, limit))| abs(**torque) > **limit).map(|(i, _)| i))
    }

    /// The force at a frame's origin (N, world axes) that best explains the torques. It has no part
    /// in a direction that the joints cannot feel.
    pub fn force_at(
        &mut self,
        dynamics: &mut (impl Dynamics<T> + ?Sized),
        frame: FrameId,
        q: &[T],
    ) -> Result<Vector3<T>, RobotError> {
        dynamics.frame_jacobian(frame, q, self.columns)?;
        Ok(task::wrench_of(self.columns, [T::ONE, T::ZERO], self.torques)?.force)
    }

    /// As [`force_at`](Self::force_at), with a torque about the origin; for six joints or more.
    pub fn wrench_at(
        &mut self,
        dynamics: &mut (impl Dynamics<T> + ?Sized),
        frame: FrameId,
        q: &[T],
    ) -> Result<Wrench<T>, RobotError> {
        dynamics.frame_jacobian(frame, q, self.columns)?;
        task::wrench_of(self.columns, [T::ONE, task::lever(self.columns)], self.torques)
    }

    /// Starts again from zero. Do so after a gap in the samples, or when the payload in the loads
    /// changes while the robot moves: the jump in momentum would look like a blow.
    pub fn reset(&mut self) {
        self.balance.reset();
        self.middle.fill(T::ZERO);
        self.torques.fill(T::ZERO);
    }
}

impl<T: Real> NumericState<T> for MomentumObserver<'_, T> {
    fn save_state(&self, buffer: &mut StateBuffer<'_, T>) -> Result<(), StateError> {
        self.balance.save(buffer)?;
        buffer.push_reals(self.middle)?;
        buffer.push_reals(self.torques)
    }

    fn restore_state(&mut self, reader: &mut StateReader<'_, T>) -> Result<(), StateError> {
        self.balance.restore(reader)?;
        read_into(reader, self.middle)?;
        read_into(reader, self.torques)
    }
}
