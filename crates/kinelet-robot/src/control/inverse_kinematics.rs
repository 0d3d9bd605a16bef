//! Joint positions for a frame's pose, by damped least squares within the limits.

use kinelet_math::{Pose, Real, Twist, UnitQuaternion, Vector3, clamp, norm, rotation};

use crate::configuration::at;
use crate::{Controller, Dynamics, FrameId, RobotError, task};

/// Where a frame should be, and how long to search for joint positions that put it there.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct InverseKinematics<T: Real> {
    frame: FrameId,
    position: Vector3<T>,
    rotation: Option<UnitQuaternion<T>>,
    iterations: u32,
    damping: Option<T>,
    lever: Option<T>,
}

impl<T: Real> InverseKinematics<T> {
    /// Puts the frame's origin at `position` (m, in the world), turned any way.
    pub const fn position(frame: FrameId, [x, y, z]: [T; 3]) -> Self {
        let position = Vector3::new(x, y, z);
        Self { frame, position, rotation: None, iterations: 20, damping: None, lever: None }
    }

    /// Puts the frame at `pose`, in the world.
    pub const fn pose(frame: FrameId, pose: Pose<T>) -> Self {
        Self { rotation: Some(pose.rotation), ..Self::position(frame, pose.position.data.0[0]) }
    }

    /// The number of iterations; 20 by default. Two or three follow a target that moves smoothly.
    #[must_use]
    pub const fn iterations(mut self, iterations: u32) -> Self {
        self.iterations = iterations;
        self
    }

    /// The least damping, as a fraction of the Jacobian's size; 0.001 by default. More gives
    /// smaller steps near a singular pose. The remaining error always adds to it.
    #[must_use]
    pub const fn damping(mut self, fraction: T) -> Self {
        self.damping = Some(fraction);
        self
    }

    /// The distance, m, that is as bad as a radian. By default, the joints' mean distance from the
    /// frame at the start.
    #[must_use]
    pub const fn orientation_weight(mut self, lever: T) -> Self {
        self.lever = Some(lever);
        self
    }

    fn error(&self, pose: &Pose<T>) -> Twist<T> {
        let turn = |target| rotation::to_vector(&(target * pose.rotation.inverse()));
        Twist::new(self.position - pose.position, self.rotation.map_or(Vector3::zeros(), turn))
    }
}

/// How far a frame is left from its target.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
#[must_use = "the target may be out of reach"]
pub struct PoseError<T> {
    /// The distance, m.
    pub distance: T,
    /// The angle, rad; 0 if the target has no orientation.
    pub angle: T,
}

impl<T: Real, D: Dynamics<T>> Controller<'_, T, D> {
    /// Moves `q` from a first guess towards the target, within the position limits, in a fixed
    /// number of iterations. Floating joints stay where they are, and a closed chain
    /// stays where it can be assembled.
    ///
    /// The search is local. For a target out of reach it ends near the closest pose, and says how
    /// far that is. A target or setting that is refused leaves `q` alone.
    pub fn inverse_kinematics(
        &mut self,
        target: &InverseKinematics<T>,
        q: &mut [T],
    ) -> Result<PoseError<T>, RobotError> {
        let fraction = target.damping.unwrap_or(T::of(1e-3));
        let amount = |value: T| value >= T::ZERO && value < T::INFINITY;
        RobotError::require(amount(fraction), "the damping", "finite and not negative")?;
        let weight = target.lever.is_none_or(amount);
        RobotError::require(weight, "the orientation weight", "finite and not negative")?;
        let start = self.dynamics.frame_jacobian(target.frame, q, self.columns)?;
        RobotError::check_finite(&target.error(&start).to_array())?;
        self.hold_base();
        let lever =
            target.rotation.map_or(T::ZERO, |_| target.lever.unwrap_or(task::lever(self.columns)));

        self.command.fill(T::ZERO);
        self.step_within_limits(q);
        for _ in 0..target.iterations {
            let error = match self.dynamics.frame_jacobian(target.frame, q, self.columns) {
                Err(RobotError::Unreachable | RobotError::Singular) => {
                    self.step_back(q, T::HALF);
                    continue;
                }
                pose => target.error(&pose?),
            };
            self.hold_base();
            // Damping by the error itself (Sugihara's rule) bounds each step near a radian, however
            // far the target, and vanishes as the target is reached.
            let weights = [T::ONE, lever];
            let damping = T::HALF * task::size_squared(&[error], weights)
                + fraction * fraction * task::size_squared(self.columns, weights);
            self.find_step(weights, damping, &error)?;
            if self.hold_blocked(q) {
                self.find_step(weights, damping, &error)?;
            }
            self.step_within_limits(q);
        }
        let pose = self.dynamics.frame_pose(target.frame, q).or_else(|_| {
            self.step_back(q, T::ONE);
            self.dynamics.frame_pose(target.frame, q)
        });
        let error = target.error(&pose?);
        Ok(PoseError { distance: norm(&error.linear), angle: norm(&error.angular) })
    }

    fn find_step(
        &mut self,
        weights: [T; 2],
        damping: T,
        error: &Twist<T>,
    ) -> Result<(), RobotError> {
        let pull = task::solve(self.columns, weights, damping, error)?;
        for (step, column) in self.command.iter_mut().zip(self.columns.iter()) {
            *step = pull.power(column);
        }
        RobotError::check_finite(self.command)
    }

    /// Takes out the joints that are stepping into a limit, so that the others make up for them.
    fn hold_blocked(&mut self, q: &[T]) -> bool {
        let mut any = false;
        let steps = self.dynamics.coordinates().iter().zip(self.command.iter());
        for (column, (c, &step)) in self.columns.iter_mut().zip(steps) {
            let position = at(q, c.position);
            if (position <= c.lower && step < T::ZERO) || (position >= c.upper && step > T::ZERO) {
                (*column, any) = (Twist::ZERO, true);
            }
        }
        any
    }

    /// Takes the step in `command`, and leaves there what the limits allowed of it.
    fn step_within_limits(&mut self, q: &mut [T]) {
        for (c, step) in self.dynamics.coordinates().iter().zip(self.command.iter_mut()) {
            if let Some(position) = q.get_mut(c.position).filter(|_| !c.floats()) {
                let next = clamp(*position + *step, c.lower, c.upper);
                (*position, *step) = (next, next - *position);
            }
        }
    }

    /// Undoes a `fraction` of a step that left a closed chain's workspace.
    fn step_back(&mut self, q: &mut [T], fraction: T) {
        self.command.iter_mut().for_each(|step| *step *= -fraction);
        self.step_within_limits(q);
        self.command.iter_mut().for_each(|step| *step *= (fraction - T::ONE) / fraction);
    }
}
