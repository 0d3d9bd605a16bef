//! Motors that turn with more than one joint, as in a coupled wrist or a differential.

use kinelet_math::Real;

use crate::configuration::{add_at, at};
use crate::{Coordinate, JointFriction, RobotError};

/// The motor of one joint also turns when another joint moves.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Coupling<T> {
    /// The index in `v` of the joint whose motor it is.
    pub motor: usize,
    /// The index in `v` of the other joint.
    pub joint: usize,
    /// The motor's travel for a unit of the other joint, over that for a unit of its own.
    pub ratio: T,
}

/// All that lies between the motors and the links: friction, couplings and torque offsets.
///
/// A motor's speed, as its own joint sees it, is `u = v[motor] + Σ ratio v[joint]`. Its friction and
/// its rotor's inertia act on `u`, and each joint that turns it bears its `ratio` of them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Transmission<'a, T> {
    frictions: &'a [JointFriction<T>],
    couplings: &'a [Coupling<T>],
    offsets: &'a [T],
}

impl<'a, T: Real> Transmission<'a, T> {
    /// `frictions` and `offsets` have an entry for each of `v`. An offset is what a drive reports
    /// when it gives no torque, N·m or N.
    pub const fn new(
        frictions: &'a [JointFriction<T>],
        couplings: &'a [Coupling<T>],
        offsets: &'a [T],
    ) -> Self {
        Self { frictions, couplings, offsets }
    }

    /// The speed of a joint's motor over its gear ratio, given the joints' velocities `v`.
    pub fn motor_speed(&self, motor: usize, v: &[T]) -> T {
        self.of(motor).fold(at(v, motor), |sum, it| sum + it.ratio * at(v, it.joint))
    }

    /// The joint torques `tau` that the drives must give. `lossless` is the inverse dynamics of the
    /// same `v` and `a` with [`Losses::None`](crate::Losses::None), and is each friction law's load.
    pub fn torques(
        &self,
        coordinates: &[Coordinate<T>],
        v: &[T],
        a: &[T],
        lossless: &[T],
        tau: &mut [T],
    ) -> Result<(), RobotError> {
        let count = coordinates.len();
        RobotError::check_length("friction", self.frictions, count)?;
        let lists = [("offsets", self.offsets), ("v", v), ("a", a), ("lossless", lossless)];
        for (name, list) in lists.into_iter().chain([("tau", &*tau)]) {
            RobotError::check_length(name, list, count)?;
        }
        let fits = |it: &Coupling<T>| it.motor.max(it.joint) < count && it.motor != it.joint;
        RobotError::require(self.couplings.iter().all(fits), "a coupling", "between two joints")?;

        for ((tau, &lossless), &offset) in tau.iter_mut().zip(lossless).zip(self.offsets) {
            *tau = lossless + offset;
        }
        for (motor, (coordinate, friction)) in coordinates.iter().zip(self.frictions).enumerate() {
            let rotor = coordinate.rotor_inertia();
            let taken = friction.torque(self.motor_speed(motor, v), at(lossless, motor))
                + rotor * self.motor_speed(motor, a);
            // Inverse dynamics has counted the rotor as if it turned with its own joint alone.
            add_at(tau, motor, taken - rotor * at(a, motor));
            self.of(motor).for_each(|it| add_at(tau, it.joint, it.ratio * taken));
        }
        RobotError::check_finite(tau)
    }

    fn of(&self, motor: usize) -> impl Iterator<Item = &Coupling<T>> {
        self.couplings.iter().filter(move |it| it.motor == motor)
    }
}
