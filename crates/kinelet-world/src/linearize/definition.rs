//! What to linearise in.

use kinelet_math::Real;
use kinelet_state::Time;

use crate::{BodyHandle, JointHandle, RobotHandle};

/// A position, with its rate, that is part of the state of a
/// [`Linearization`](crate::Linearization).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum StateCoordinate {
    /// A hinge's angle, rad, or a slider's travel, m.
    Joint(JointHandle),
    /// A body's centre of mass along world axis 0, 1 or 2, m.
    Translation(BodyHandle, usize),
    /// A body's turn about world axis 0, 1 or 2, rad: a component of the rotation vector from its
    /// present orientation. Its rate is that component of the angular velocity.
    Rotation(BodyHandle, usize),
    /// What the entry of a robot's `v` with this index is the rate of. A floating joint moves and
    /// turns in its own present axes.
    Robot(RobotHandle, usize),
}

/// An input of a [`Linearization`](crate::Linearization), held over the step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum ControlInput {
    /// A force, N, or a torque, N·m, along a coordinate, which need not be among the state's.
    Force(StateCoordinate),
    /// The target position of the position motor on a joint, or on a robot's joint.
    MotorPosition(StateCoordinate),
    /// The target velocity of the motor on a joint, or on a robot's joint.
    MotorVelocity(StateCoordinate),
    /// The real with this index among those that the lent components save, such as
    /// [`DcMotor::VOLTAGE`](crate::DcMotor::VOLTAGE). Each component's reals follow those of the ones
    /// before it.
    Lent(usize),
}

/// The step, the state and the inputs for [`World::linearize`](crate::World::linearize).
///
/// The state is each coordinate's position, then each one's rate, then any
/// [lent states](Self::lent_states).
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct LinearizationDef<'a, T> {
    pub(super) step: Time,
    pub(super) coordinates: &'a [StateCoordinate],
    pub(super) inputs: &'a [ControlInput],
    pub(super) lent_states: &'a [usize],
    pub(super) perturbation: Option<T>,
}

impl<'a, T: Real> LinearizationDef<'a, T> {
    /// For a step of this length. There must be one coordinate for each degree of freedom that the
    /// active joints leave; contacts, limits and motors take none away.
    pub const fn new(
        step: Time,
        coordinates: &'a [StateCoordinate],
        inputs: &'a [ControlInput],
    ) -> Self {
        Self { step, coordinates, inputs, lent_states: &[], perturbation: None }
    }

    /// Adds to the state the reals with these indices among those that the lent components save,
    /// such as [`DcMotor::CURRENT`](crate::DcMotor::CURRENT). The rest start every trial step at their present values.
    pub const fn lent_states(mut self, indices: &'a [usize]) -> Self {
        self.lent_states = indices;
        self
    }

    /// How far each trial step starts from the present state: in radians, or as a fraction of the
    /// size of the body or joint. No hinge or slider moves further, except the fast side of a gear.
    /// Rates change by 30 times this a second, forces by what accelerates by 1000 times this a second
    /// squared, and lent reals by 30 times this, of their value or of 1.
    ///
    /// Default 1e-2 in `f32` and 1e-5 in `f64`. Contacts that carry a load stay closed, and stuck if
    /// they are. Lower it to stay clear of a limit, another contact, a motor's cap or a reversal of dry
    /// friction.
    pub const fn perturbation(mut self, size: T) -> Self {
        self.perturbation = Some(size);
        self
    }

    pub(super) fn relative_change(&self) -> T {
        self.perturbation.unwrap_or(if T::BITS == 32 { T::of(1e-2) } else { T::of(1e-5) })
    }
}
