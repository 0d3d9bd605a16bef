//! The limits and losses of one degree of freedom.

use kinelet_math::Real;

/// What an entry of `v` is the rate of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum CoordinateKind {
    /// An angle, rad.
    Angle,
    /// A length, m.
    Length,
    /// Component 0 to 5 of a floating joint's twist. No motor drives it.
    Floating(u8),
    /// Component 0 to 2 of a ball joint's angular velocity. No motor drives it.
    Ball(u8),
}

/// One degree of freedom. Units are rad and N·m for an angle, m and N for a length.
///
/// The damping, friction, spring and rotor inertia of mimic joints are included in their leader's,
/// and their ranges narrow its own.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Coordinate<T> {
    pub(crate) kind: CoordinateKind,
    pub(crate) position: usize,
    pub(crate) lower: T,
    pub(crate) upper: T,
    pub(crate) max_speed: T,
    pub(crate) max_force: T,
    pub(crate) damping: T,
    pub(crate) friction: T,
    pub(crate) rotor_inertia: T,
    pub(crate) stiffness: T,
    pub(crate) rest_position: T,
}

impl<T: Real> Coordinate<T> {
    /// From what the accessors give back: `limits` is `[lower, upper, max_speed, max_force]` and
    /// `drive` is `[damping, friction, rotor_inertia]`.
    pub const fn from_parts(
        kind: CoordinateKind,
        position: usize,
        limits: [T; 4],
        drive: [T; 3],
    ) -> Self {
        let ([lower, upper, max_speed, max_force], [damping, friction, rotor_inertia]) =
            (limits, drive);
        Self {
            kind,
            position,
            lower,
            upper,
            max_speed,
            max_force,
            damping,
            friction,
            rotor_inertia,
            stiffness: T::ZERO,
            rest_position: T::ZERO,
        }
    }

    /// The same with a spring, from what [`stiffness`](Self::stiffness) and
    /// [`rest_position`](Self::rest_position) give back.
    #[must_use]
    pub const fn with_spring(mut self, stiffness: T, rest_position: T) -> Self {
        (self.stiffness, self.rest_position) = (stiffness, rest_position);
        self
    }

    /// What it measures.
    pub const fn kind(&self) -> CoordinateKind {
        self.kind
    }

    /// Its index in `q`; for a floating or ball joint, that of the joint's first.
    pub const fn position(&self) -> usize {
        self.position
    }

    /// The lowest position; −∞ if there is none.
    pub const fn lower(&self) -> T {
        self.lower
    }

    /// The highest position; ∞ if there is none.
    pub const fn upper(&self) -> T {
        self.upper
    }

    /// The highest speed, per second; ∞ if there is none.
    pub const fn max_speed(&self) -> T {
        self.max_speed
    }

    /// The largest torque or force of its motor; ∞ if there is no limit, 0 if it is not scalar.
    #[doc(alias = "effort")]
    pub const fn max_force(&self) -> T {
        self.max_force
    }

    /// Viscous friction, N·m·s/rad or N·s/m.
    pub const fn damping(&self) -> T {
        self.damping
    }

    /// Dry friction, N·m or N.
    pub const fn friction(&self) -> T {
        self.friction
    }

    /// The rotor's inertia as the joint feels it (times the gear ratio squared), kg·m² or kg.
    #[doc(alias = "armature")]
    pub const fn rotor_inertia(&self) -> T {
        self.rotor_inertia
    }

    /// The stiffness of the joint's own spring, N·m/rad or N/m; 0 if it has none.
    pub const fn stiffness(&self) -> T {
        self.stiffness
    }

    /// The position at which that spring is relaxed.
    #[doc(alias = "springref")]
    pub const fn rest_position(&self) -> T {
        self.rest_position
    }

    /// The torque that holds its spring at `q`.
    pub(crate) fn spring_torque(&self, q: &[T]) -> T {
        self.stiffness * (crate::configuration::at(q, self.position) - self.rest_position)
    }

    /// Whether it is the rate of one entry of `q`, and so can have limits, a spring and a motor.
    /// Those of floating and ball joints are not.
    pub const fn is_scalar(&self) -> bool {
        matches!(self.kind, CoordinateKind::Angle | CoordinateKind::Length)
    }

    /// Whether its joint turns freely, so that no motor drives it.
    pub(crate) const fn floats(&self) -> bool {
        !self.is_scalar()
    }
}

/// The length of `q` for these coordinates.
pub(crate) const fn count_positions<T: Real>(coordinates: &[Coordinate<T>]) -> usize {
    let Some(last) = coordinates.last() else { return 0 };
    last.position.saturating_add(match last.kind {
        CoordinateKind::Angle | CoordinateKind::Length => 1,
        CoordinateKind::Ball(_) => 4,
        CoordinateKind::Floating(_) => 7,
    })
}
