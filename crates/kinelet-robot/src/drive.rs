//! Gearbox, motor and encoder: between a joint and the electronics.

use kinelet_math::{Real, abs, all_finite, clamp};

use crate::{JointFriction, RobotError};

/// What an encoder is fixed to, and its resolution.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum EncoderSide<T> {
    /// On the motor's shaft, with this many counts a turn; negative if it counts down.
    Motor(T),
    /// On the joint, with this many counts a turn; negative if it counts down.
    Joint(T),
    /// Along a slider, with this many counts a metre; negative if it counts down.
    Linear(T),
}

/// The settings of a [`Drive`]. By default: direct drive, 1 N·m/A, no current limit, no rotor
/// inertia, no friction and no encoder.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct DriveDef<T> {
    gear_ratio: T,
    torque_constant: T,
    max_current: T,
    rotor_inertia: T,
    friction: JointFriction<T>,
    encoder: Option<EncoderSide<T>>,
    zero: (i64, T),
}

impl<T: Real> DriveDef<T> {
    /// The defaults.
    pub const fn new() -> Self {
        Self {
            gear_ratio: T::ONE,
            torque_constant: T::ONE,
            max_current: T::INFINITY,
            rotor_inertia: T::ZERO,
            friction: JointFriction::NONE,
            encoder: None,
            zero: (0, T::ZERO),
        }
    }

    /// The motor's radians for each radian (or metre) of the joint; negative if it turns backward.
    #[must_use]
    pub const fn gear_ratio(mut self, ratio: T) -> Self {
        self.gear_ratio = ratio;
        self
    }

    /// The motor's torque for each ampere, N·m/A.
    #[must_use]
    pub const fn torque_constant(mut self, constant: T) -> Self {
        self.torque_constant = constant;
        self
    }

    /// The largest current, A.
    #[must_use]
    pub const fn max_current(mut self, current: T) -> Self {
        self.max_current = current;
        self
    }

    /// The inertia of the rotor about its own shaft, kg·m².
    #[must_use]
    pub const fn rotor_inertia(mut self, inertia: T) -> Self {
        self.rotor_inertia = inertia;
        self
    }

    /// The friction of motor and gearbox, as the joint feels it.
    #[must_use]
    pub const fn friction(mut self, friction: JointFriction<T>) -> Self {
        self.friction = friction;
        self
    }

    /// The encoder.
    #[must_use]
    pub const fn encoder(mut self, encoder: EncoderSide<T>) -> Self {
        self.encoder = Some(encoder);
        self
    }

    /// The encoder reads `count` when the joint is at `position` (rad or m).
    #[must_use]
    pub const fn zero(mut self, count: i64, position: T) -> Self {
        self.zero = (count, position);
        self
    }
}

impl<T: Real> Default for DriveDef<T> {
    fn default() -> Self {
        Self::new()
    }
}

/// A torque as a [`Drive`] can give it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct CurrentCommand<T> {
    current: T,
    torque: T,
    saturated: bool,
}

impl<T: Real> CurrentCommand<T> {
    /// The motor current, A.
    pub const fn current(&self) -> T {
        self.current
    }

    /// The joint torque after the limit, N·m or N: what to feed an observer or an anti-windup.
    pub const fn torque(&self) -> T {
        self.torque
    }

    /// Whether the current limit changed the torque.
    pub const fn is_saturated(&self) -> bool {
        self.saturated
    }
}

/// How far beyond a limit a joint may be found, as a fraction of its encoder's turn: a hard stop is
/// a little outside the limit.
const OVERTRAVEL: f64 = 0.02;

/// Turns encoder counts into a joint's position, and its torque into motor current.
///
/// [`LinkJointDef::drive`](crate::LinkJointDef::drive) puts its rotor inertia and limit into
/// a model.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Drive<T> {
    definition: DriveDef<T>,
    per_count: T,
    per_ampere: T,
}

impl<T: Real> Drive<T> {
    /// Checks the settings.
    pub fn new(definition: DriveDef<T>) -> Result<Self, RobotError> {
        let d = &definition;
        let nonzero = |value: T| all_finite(&[value]) && value != T::ZERO;
        let per_ampere = d.gear_ratio * d.torque_constant;
        let per_count = match d.encoder {
            Some(EncoderSide::Motor(counts)) => T::TAU / (counts * d.gear_ratio),
            Some(EncoderSide::Joint(counts)) => T::TAU / counts,
            Some(EncoderSide::Linear(counts)) => T::ONE / counts,
            None => T::ONE,
        };
        let require = RobotError::require;
        require(nonzero(d.gear_ratio), "the gear ratio", "finite and not zero")?;
        let constant = d.torque_constant > T::ZERO && nonzero(per_ampere);
        require(constant, "the torque constant", "positive and finite")?;
        require(d.max_current >= T::ZERO, "the current limit", "zero or more")?;
        let rotor = d.rotor_inertia >= T::ZERO && d.rotor_inertia < T::INFINITY;
        require(rotor, "the rotor inertia", "finite and not negative")?;
        require(nonzero(per_count), "the encoder's resolution", "finite and not zero")?;
        require(all_finite(&[d.zero.1]), "the position at the encoder's zero", "finite")?;
        d.friction.validate()?;
        Ok(Self { definition, per_count, per_ampere })
    }

    /// Its settings, to change and make another from, such as after homing.
    pub const fn definition(&self) -> DriveDef<T> {
        self.definition
    }

    /// The motor's radians for each radian (or metre) of the joint.
    pub const fn gear_ratio(&self) -> T {
        self.definition.gear_ratio
    }

    /// The friction, as the joint feels it.
    pub const fn friction(&self) -> &JointFriction<T> {
        &self.definition.friction
    }

    /// The rotor's inertia times the gear ratio squared, kg·m² or kg.
    pub fn reflected_inertia(&self) -> T {
        self.definition.rotor_inertia * self.gear_ratio() * self.gear_ratio()
    }

    /// The joint torque at the largest current, N·m or N.
    pub fn max_force(&self) -> T {
        abs(self.per_ampere) * self.definition.max_current
    }

    /// The joint's travel for one count, signed, rad or m. With no encoder it is 1.
    pub const fn resolution(&self) -> T {
        self.per_count
    }

    /// Finds which turn an absolute encoder is in, from its first `count` and the joint's limits,
    /// and returns the joint's position. It moves the zero by whole turns, so that
    /// [`position`](Self::position) is right for this count and for those that follow from it.
    ///
    /// The encoder must wrap once in its counts a turn. A joint may be beyond a limit by 2% of that
    /// turn. With no limits, and one turn of the encoder to one of the joint, it is within ±π.
    ///
    /// # Errors
    /// If the count fits no position within the limits, or more than one, as it does behind most
    /// gearboxes. Nothing changes then. Home the joint, or park it and give limits around that pose.
    pub fn find_turn(&mut self, count: i64, lower: T, upper: T) -> Result<T, RobotError> {
        let require = RobotError::require;
        let counts = match self.definition.encoder {
            Some(EncoderSide::Motor(counts) | EncoderSide::Joint(counts)) => abs(counts),
            _ => T::ZERO,
        };
        let (modulus, (zero, origin)) = (counts.as_i64(), self.definition.zero);
        let rotary = modulus > 0 && T::of_i64(modulus) == counts;
        require(rotary, "an absolute encoder", "rotary, with a whole number of counts a turn")?;
        require(lower <= upper, "the lower limit", "at most the upper")?;

        // The joint's travel for one turn of the encoder, signed.
        let turn = counts * self.per_count;
        let unlimited = lower == -T::INFINITY && upper == T::INFINITY;
        let endless = unlimited && abs(abs(turn) / T::TAU - T::ONE) < T::of(1e-6);
        let middle = if endless { T::ZERO } else { (lower + upper) * T::HALF };
        let within_turn = count.wrapping_sub(zero).checked_rem_euclid(modulus).unwrap_or(0);
        let turns = nearest((middle - origin - T::of_i64(within_turn) * self.per_count) / turn);
        let travel = within_turn.wrapping_add(turns.wrapping_mul(modulus));
        let position = origin + T::of_i64(travel) * self.per_count;

        if !endless {
            let reach = (upper - lower) * T::HALF + T::of(OVERTRAVEL) * abs(turn);
            let off_middle = abs(position - middle);
            let rule =
                "narrow enough to fix the encoder's turn, which is ambiguous; home the joint";
            require(abs(turn) - off_middle > reach, "the limits", rule)?;
            let rule = "within the joint's limits; check the encoder's zero and sign";
            require(off_middle <= reach, "the first reading", rule)?;
        }
        self.definition.zero.0 = count.wrapping_sub(travel);
        Ok(position)
    }

    /// The joint's position, rad or m, at a `count` that includes whole turns; an absolute encoder
    /// needs [`find_turn`](Self::find_turn) first. The zero is taken off as an integer, so a large
    /// one costs no precision.
    #[inline]
    pub fn position(&self, count: i64) -> T {
        let (zero, position) = self.definition.zero;
        position + T::of_i64(count.wrapping_sub(zero)) * self.per_count
    }

    /// The joint's velocity, rad/s or m/s.
    #[inline]
    pub fn velocity(&self, counts_per_second: T) -> T {
        counts_per_second * self.per_count
    }

    /// The count nearest to a joint `position`: what a simulated encoder reads.
    pub fn count(&self, position: T) -> i64 {
        let (zero, origin) = self.definition.zero;
        zero.wrapping_add(nearest((position - origin) / self.per_count))
    }

    /// The motor current for a joint `torque` (N·m or N), held within the current limit, and
    /// whether that cut it.
    #[inline]
    pub fn command(&self, torque: T) -> Result<CurrentCommand<T>, RobotError> {
        let (wanted, limit) = (torque / self.per_ampere, self.definition.max_current);
        RobotError::check_finite(&[wanted])?;
        let (current, most) = (clamp(wanted, -limit, limit), self.max_force());
        let saturated = abs(torque) > most;
        Ok(CurrentCommand { current, torque: clamp(torque, -most, most), saturated })
    }

    /// The current, A, of the [`command`](Self::command) for `torque`.
    #[inline]
    pub fn current(&self, torque: T) -> Result<T, RobotError> {
        self.command(torque).map(|command| command.current)
    }

    /// The joint torque, N·m or N, that a motor `current` (A) makes, before friction.
    #[inline]
    pub fn torque(&self, current: T) -> T {
        current * self.per_ampere
    }
}

fn nearest<T: Real>(x: T) -> i64 {
    (x + if x < T::ZERO { -T::HALF } else { T::HALF }).as_i64()
}
