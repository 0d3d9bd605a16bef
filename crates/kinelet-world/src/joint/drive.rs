//! What acts along a hinge's or slider's free axis: limits, a motor, friction and damping.

use kinelet_math::{Real, abs};

use super::{JointCoordinate, State};
use crate::Error;
use crate::error::{finite, non_negative, require};
use crate::solve::{Demand, Law, RECOVERY};

/// A motor on a hinge or slider. Units are N·m and rad on a hinge, N and m on a slider.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[must_use]
pub struct Motor<T> {
    /// The target position, and the stiffness and damping that pull towards it.
    servo: Option<(JointCoordinate<T>, T, T)>,
    velocity: T,
    max_force: T,
}

impl<T: Real> Motor<T> {
    /// Holds `velocity` exactly, with up to `max_force`.
    pub const fn velocity(velocity: T, max_force: T) -> Self {
        Self { servo: None, velocity, max_force }
    }

    /// Applies `stiffness × (position − q) + damping × (velocity − v)`, up to `max_force`, where
    /// `velocity` is zero unless [set](Self::with_velocity). Stable at any gains.
    pub fn position(
        position: impl Into<JointCoordinate<T>>,
        stiffness: T,
        damping: T,
        max_force: T,
    ) -> Self {
        Self { servo: Some((position.into(), stiffness, damping)), velocity: T::ZERO, max_force }
    }

    /// The same motor with another target velocity.
    pub const fn with_velocity(mut self, velocity: T) -> Self {
        self.velocity = velocity;
        self
    }

    /// The same motor with another target position, if it has one.
    pub(crate) fn aimed_at(mut self, position: JointCoordinate<T>) -> Self {
        self.servo = self.servo.map(|(_, stiffness, damping)| (position, stiffness, damping));
        self
    }

    /// The same motor with another cap on its force.
    pub const fn with_max_force(mut self, max_force: T) -> Self {
        self.max_force = max_force;
        self
    }

    /// The target position of a position motor.
    pub fn target_position(&self) -> Option<JointCoordinate<T>> {
        self.servo.map(|(position, ..)| position)
    }

    /// The target velocity.
    pub const fn target_velocity(&self) -> T {
        self.velocity
    }

    /// The stiffness and damping of a position motor.
    pub fn gains(&self) -> Option<(T, T)> {
        self.servo.map(|(_, stiffness, damping)| (stiffness, damping))
    }

    /// The cap on its force.
    pub const fn max_force(&self) -> T {
        self.max_force
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        if let Some((position, stiffness, damping)) = self.servo {
            finite(&[position.rest()], "motor position")?;
            non_negative(stiffness, "motor stiffness")?;
            non_negative(damping, "motor damping")?;
        }
        finite(&[self.velocity], "motor velocity")?;
        require(self.max_force >= T::ZERO, "max_force", "not be negative")
    }

    #[inline]
    pub(crate) fn law(&self, coordinate: &JointCoordinate<T>, h: T) -> Law<T> {
        let law = match &self.servo {
            Some((position, stiffness, damping)) => {
                Law::spring(*stiffness, *damping, coordinate.since(position), self.velocity, h)
            }
            None => Law::rate(self.velocity),
        };
        law.within(-self.max_force * h, self.max_force * h)
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Drive<T> {
    /// The travel at which the coordinate reads zero.
    pub(crate) zero: JointCoordinate<T>,
    pub(crate) limits: Option<[JointCoordinate<T>; 2]>,
    pub(crate) motor: Option<Motor<T>>,
    pub(crate) friction: T,
    pub(crate) damping: T,
    /// The caller's direct input.
    pub(crate) force: T,
}

impl<T: Real> Drive<T> {
    pub(crate) const IDLE: Self = Self {
        zero: JointCoordinate::ZERO,
        limits: None,
        motor: None,
        friction: T::ZERO,
        damping: T::ZERO,
        force: T::ZERO,
    };

    pub(crate) fn check(&self, turns: bool) -> Result<(), Error> {
        finite(&[self.zero.rest()], "coordinate")?;
        let mut counts_turns = self.zero.turns() != 0;
        if let Some([low, high]) = &self.limits {
            let ordered = high.since(low) >= T::ZERO;
            require(ordered, "limits", "be a low and then a high coordinate")?;
            counts_turns |= low.turns() != 0 || high.turns() != 0;
        }
        if let Some(motor) = &self.motor {
            motor.check()?;
            counts_turns |= motor.target_position().is_some_and(|target| target.turns() != 0);
        }
        require(turns || !counts_turns, "coordinate", "have no whole turns on a slider")?;
        non_negative(self.friction, "friction")?;
        non_negative(self.damping, "damping")?;
        finite(&[self.force], "force")
    }

    /// Which of the lower limit, upper limit, motor and dry friction have a row.
    #[inline]
    pub(crate) fn rows(&self) -> [bool; 4] {
        let limited = self.limits.is_some();
        [limited, limited, self.motor.is_some(), self.friction > T::ZERO]
    }

    #[inline]
    pub(crate) fn demand(&self) -> Demand {
        let rows = self.rows().into_iter().map(usize::from).sum();
        Demand { rows, jacobians: rows.min(1), limits: 2 * usize::from(self.limits.is_some()) }
    }

    /// The laws of the [`rows`](Self::rows). `slip` is how far the joint has crept while stuck,
    /// which is steered back, and `push_out` the most speed back from past a limit.
    pub(crate) fn laws(
        &self,
        travel: &JointCoordinate<T>,
        slip: T,
        push_out: T,
        h: T,
    ) -> [Option<Law<T>>; 4] {
        let coordinate = travel.minus(&self.zero);
        let limits = self.limits.as_ref();
        // A limit passed by no more than rounding is not worth a second solve.
        let stop = |gap: T| {
            let rounded = gap < T::ZERO && gap > T::of(-16.0) * T::EPSILON;
            Law::stop(if rounded { T::ZERO } else { gap }, push_out, h)
        };
        let grip = self.friction * h;
        [
            limits.map(|[low, _]| stop(coordinate.since(low))),
            limits.map(|[_, high]| stop(high.since(&coordinate)).reversed()),
            self.motor.as_ref().map(|motor| motor.law(&coordinate, h)),
            (grip > T::ZERO).then(|| Law::rate(-slip * T::of(RECOVERY) / h).within(-grip, grip)),
        ]
    }

    /// Notes whether dry friction, having given `impulse`, holds the joint to within `play`.
    #[inline]
    pub(crate) fn note_friction(&self, state: &mut State<T>, impulse: T, play: T, h: T) {
        // In a loop, friction rows are redundant and some reach their bound without slipping.
        let held = state.stuck && abs(state.travel.since(&state.held_at)) < play;
        let stuck = held || abs(impulse) < self.friction * h;
        if !(stuck && state.stuck) {
            state.held_at = state.travel;
        }
        state.stuck = stuck;
    }
}
