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
}

/// One degree of freedom. Units are rad and N·m for an angle, m and N for a length.
///
/// The damping, friction and rotor inertia of mimic joints are included in their leader's.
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
        }
    }

    /// What it measures.
    pub const fn kind(&self) -> CoordinateKind {
        self.kind
    }

    /// Its index in `q`; for a floating joint, that of the first of the joint's seven.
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

    /// The largest torque or force of its motor; ∞ if there is no limit, 0 for a floating joint.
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

    pub(crate) const fn floats(&self) -> bool {
        matches!(self.kind, CoordinateKind::Floating(_))
    }
}

/// The length of `q` for these coordinates.
pub(crate) const fn count_positions<T: Real>(coordinates: &[Coordinate<T>]) -> usize {
    match coordinates.last() {
        Some(last) => last.position.saturating_add(if last.floats() { 7 } else { 1 }),
        None => 0,
    }
}
