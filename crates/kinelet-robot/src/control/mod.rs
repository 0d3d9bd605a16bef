//! Control laws: from a state and a target to torques within the motors' limits.

mod cartesian;
mod inverse_kinematics;
mod joint;
mod saturation;
mod servo;
mod soft_stop;

pub use cartesian::CartesianImpedance;
pub use inverse_kinematics::{InverseKinematics, PoseError};
pub use joint::{Gains, JointTarget};
pub use saturation::Saturation;
pub use soft_stop::SoftStop;

use kinelet_math::{Real, Twist};
use kinelet_state::{Arena, Word};

use crate::{Coordinate, CoordinateKind, Dynamics, JointFriction, Loads, RobotError};

/// The control laws for one robot: its [`Dynamics`], its effort limits and scratch memory.
///
/// A tick calls one law, and then whatever adds to its `tau`. Nothing carries over to the next law.
/// Each call writes `tau` within the limits and returns a [`Saturation`]; on an error, such as
/// input that is not finite, `tau` is zero. So are a floating joint's six entries.
#[derive(Debug)]
pub struct Controller<'m, T: Real, D> {
    dynamics: D,
    limits: &'m mut [T],
    /// What a law asks for on top of the gravity torques.
    command: &'m mut [T],
    /// The part of the last law's `tau` that is for friction, which compensation replaces.
    friction: &'m mut [T],
    columns: &'m mut [Twist<T>],
}

impl<T: Real> Controller<'_, T, ()> {
    /// The words of memory for a robot with this many entries in `v`.
    pub const fn words(velocities: usize) -> usize {
        let vectors = Arena::words::<T>(velocities).saturating_mul(3);
        vectors.saturating_add(Arena::words::<Twist<T>>(velocities))
    }
}

impl<'m, T: Real, D: Dynamics<T>> Controller<'m, T, D> {
    /// A controller with the model's effort limits, in at least [`words`](Controller::words) of
    /// `memory`.
    pub fn new(dynamics: D, memory: &'m mut [Word]) -> Result<Self, RobotError> {
        let (n, mut arena) = (dynamics.velocities(), Arena::new(memory));
        let small = RobotError::Memory { needed: Controller::<T, ()>::words(n) };
        let limits = arena.take(n, T::ZERO).ok_or(small)?;
        limits.iter_mut().zip(dynamics.coordinates()).for_each(|(limit, c)| *limit = c.max_force);
        let command = arena.take(n, T::ZERO).ok_or(small)?;
        let friction = arena.take(n, T::ZERO).ok_or(small)?;
        let columns = arena.take(n, Twist::ZERO).ok_or(small)?;
        Ok(Self { dynamics, limits, command, friction, columns })
    }

    /// Its dynamics, to lend to an observer or to call.
    pub const fn dynamics_mut(&mut self) -> &mut D {
        &mut self.dynamics
    }

    /// The largest torque or force it commands of each coordinate.
    pub const fn max_forces(&self) -> &[T] {
        self.limits
    }

    /// Replaces the effort limits until they are set again, such as to spare a hot motor.
    pub fn set_max_forces(&mut self, limits: &[T]) -> Result<(), RobotError> {
        RobotError::check_length("limits", limits, self.limits.len())?;
        let valid = limits.iter().all(|&limit| limit >= T::ZERO);
        RobotError::require(valid, "an effort limit", "zero or more")?;
        crate::configuration::copy(limits, self.limits);
        Ok(())
    }

    /// The torques that make the robot and its payload weightless.
    pub fn gravity_compensation(
        &mut self,
        loads: &Loads<'_, T>,
        q: &[T],
        tau: &mut [T],
    ) -> Result<Saturation<T>, RobotError> {
        self.run(tau, |this, tau| {
            this.dynamics.gravity_torques(loads, q, tau)?;
            this.clamp(tau)
        })
    }

    /// Adds to the command in `tau` what each joint will lose of it, as far as its limit allows.
    /// After [`computed_torque`](Self::computed_torque), this takes the place of the friction which
    /// that law included, so friction counts once.
    ///
    /// `velocity` is the measured one for a robot that is moved by hand, or the desired one, which
    /// has no noise and also breaks a joint away. From a measured velocity, give somewhat less than
    /// the true friction: more would drive the joint. Dry friction must have
    /// [`smoothing`](JointFriction::smoothing), a few times the velocity's noise.
    pub fn add_friction_compensation(
        &mut self,
        frictions: &[JointFriction<T>],
        velocity: &[T],
        tau: &mut [T],
    ) -> Result<Saturation<T>, RobotError> {
        let result = self.amend(tau, |this, tau| {
            RobotError::check_length("friction", frictions, tau.len())?;
            RobotError::check_length("velocity", velocity, tau.len())?;
            tau.iter_mut().zip(this.friction.iter()).for_each(|(tau, &included)| *tau -= included);
            for ((tau, friction), &velocity) in tau.iter_mut().zip(frictions).zip(velocity) {
                friction.validate()?;
                let rule = "smoothed through zero, or it chatters";
                RobotError::require(friction.is_continuous(), "compensated friction", rule)?;
                *tau += friction.torque(velocity, *tau);
            }
            this.clamp(tau)
        });
        self.friction.fill(T::ZERO);
        result
    }

    /// Runs a law, which starts a new command.
    fn run(
        &mut self,
        tau: &mut [T],
        law: impl FnOnce(&mut Self, &mut [T]) -> Result<Saturation<T>, RobotError>,
    ) -> Result<Saturation<T>, RobotError> {
        self.friction.fill(T::ZERO);
        self.amend(tau, law)
    }

    /// Changes a command, and leaves no half-made one if that fails.
    fn amend(
        &mut self,
        tau: &mut [T],
        law: impl FnOnce(&mut Self, &mut [T]) -> Result<Saturation<T>, RobotError>,
    ) -> Result<Saturation<T>, RobotError> {
        let result =
            RobotError::check_length("tau", tau, self.limits.len()).and_then(|()| law(self, tau));
        if result.is_err() {
            tau.fill(T::ZERO);
            self.friction.fill(T::ZERO);
        }
        result
    }
}

/// What a default counts as one radian: on a slider, 0.1 m.
fn radian<T: Real>(coordinate: &Coordinate<T>) -> T {
    if coordinate.kind == CoordinateKind::Length { T::of(0.1) } else { T::ONE }
}
