//! Walls, detents, friction and inertia on one axis, with no world.

use kinelet_math::{Real, all_finite, clamp, max, min, sin_cos};
use kinelet_state::{
    NumericState, SizedState, StateBuffer, StateError, StateReader, StateSize, Time,
};

use crate::Error;
use crate::error::{finite, non_negative, positive, require};

/// What a knob or a lever is to feel like. The effects add up; by default there are none.
///
/// Units are given for a knob. For a lever read m for rad, N for N·m and kg for kg·m².
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[must_use]
pub struct Effects<T> {
    walls: Option<Walls<T>>,
    detents: Option<Detents<T>>,
    /// The force while sliding, and the stiffness while stuck.
    friction: Option<(T, T)>,
    flywheel: Option<Flywheel<T>>,
    damping: T,
    max_force: T,
}

#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
struct Walls<T> {
    low: T,
    high: T,
    stiffness: T,
    damping: T,
}

#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
struct Detents<T> {
    origin: T,
    spacing: T,
    peak: T,
}

#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
struct Flywheel<T> {
    inertia: T,
    stiffness: T,
    damping: T,
}

impl<T: Real> Effects<T> {
    /// No effect.
    pub const fn new() -> Self {
        Self {
            walls: None,
            detents: None,
            friction: None,
            flywheel: None,
            damping: T::ZERO,
            max_force: T::INFINITY,
        }
    }

    /// Stops below `low` and above `high` (rad, may be infinite), with a `stiffness` (N·m/rad) and
    /// a `damping` (N·m·s/rad). They push and never pull.
    pub const fn walls(mut self, low: T, high: T, stiffness: T, damping: T) -> Self {
        self.walls = Some(Walls { low, high, stiffness, damping });
        self
    }

    /// A rest at `origin` and at every `spacing` (rad) from it. The torque between them is a sine
    /// of height `peak` (N·m), so its stiffness is `2π peak / spacing`.
    pub const fn detents(mut self, origin: T, spacing: T, peak: T) -> Self {
        self.detents = Some(Detents { origin, spacing, peak });
        self
    }

    /// Dry friction of `force` (N·m). Below that it holds as a spring of `stiffness` (N·m/rad), so
    /// it neither chatters nor drifts, and needs no velocity.
    pub const fn friction(mut self, force: T, stiffness: T) -> Self {
        self.friction = Some((force, stiffness));
        self
    }

    /// Viscous friction, N·m·s/rad.
    pub const fn damping(mut self, damping: T) -> Self {
        self.damping = damping;
        self
    }

    /// A flywheel of `inertia` (kg·m²), tied on by a `stiffness` (N·m/rad) and a `damping`
    /// (N·m·s/rad). It needs no acceleration, and is felt in full well below their resonance.
    pub const fn inertia(mut self, inertia: T, stiffness: T, damping: T) -> Self {
        self.flywheel = Some(Flywheel { inertia, stiffness, damping });
        self
    }

    /// The most torque, N·m, for all effects together. The flywheel slips at it. Default: no cap.
    pub const fn max_force(mut self, force: T) -> Self {
        self.max_force = force;
        self
    }

    fn check(&self) -> Result<(), Error> {
        let usable = |value: T, name| {
            require(value > T::ZERO && value < T::INFINITY, name, "be finite and positive")
        };
        if let Some(Walls { low, high, stiffness, damping }) = self.walls {
            let ordered = low <= high && low < T::INFINITY && high > -T::INFINITY;
            require(ordered, "walls", "leave room, with `low` at most `high`")?;
            non_negative(stiffness, "walls stiffness")?;
            non_negative(damping, "walls damping")?;
        }
        if let Some(Detents { origin, spacing, peak }) = self.detents {
            finite(&[origin], "detents origin")?;
            usable(spacing, "detents spacing")?;
            non_negative(peak, "detents peak")?;
        }
        if let Some((force, stiffness)) = self.friction {
            non_negative(force, "friction force")?;
            usable(stiffness, "friction stiffness")?;
        }
        if let Some(Flywheel { inertia, stiffness, damping }) = self.flywheel {
            usable(inertia, "inertia")?;
            usable(stiffness, "inertia stiffness")?;
            non_negative(damping, "inertia damping")?;
        }
        non_negative(self.damping, "damping")?;
        positive(self.max_force, "max_force")
    }
}

impl<T: Real> Default for Effects<T> {
    fn default() -> Self {
        Self::new()
    }
}

/// One axis of a haptic device, which turns its position and velocity into a force.
///
/// ```
/// use kinelet_state::Time;
/// use kinelet_world::{Effects, HapticAxis};
///
/// let volume = Effects::new().walls(0.0, 5.0, 0.5, 0.001).detents(0.0, 0.25, 0.004);
/// let mut knob = HapticAxis::<f32>::new(&volume.max_force(0.05))?;
/// let torque = knob.update(1.04, 0.0, Time::from_millis(1))?;
/// assert!(torque < 0.0 && knob.detent() == Some(4));
/// # Ok::<(), kinelet_world::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[doc(alias = "Knob")]
pub struct HapticAxis<T> {
    effects: Effects<T>,
    /// `None` until the first update.
    state: Option<State<T>>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
struct State<T> {
    position: T,
    /// How far the handle is ahead of where friction holds, and ahead of the flywheel.
    grip: T,
    lead: T,
    /// The flywheel's velocity.
    spin: T,
}

impl<T: Real> HapticAxis<T> {
    /// An axis with these effects. Friction and the flywheel start relaxed, wherever it is.
    pub fn new(effects: &Effects<T>) -> Result<Self, Error> {
        effects.check()?;
        Ok(Self { effects: *effects, state: None })
    }

    /// Its effects.
    pub const fn effects(&self) -> Effects<T> {
        self.effects
    }

    /// Sets its effects, until they are changed. A flywheel keeps its speed.
    pub fn set_effects(&mut self, effects: &Effects<T>) -> Result<(), Error> {
        effects.check()?;
        self.effects = *effects;
        Ok(())
    }

    /// The torque (N·m) to apply at this `position` (rad, counting whole turns) and `velocity`
    /// (rad/s), `elapsed` after the last update. A refused update changes nothing.
    pub fn update(&mut self, position: T, velocity: T, elapsed: Time) -> Result<T, Error> {
        finite(&[position], "position")?;
        finite(&[velocity], "velocity")?;
        let Effects { walls, detents, friction, flywheel, damping, max_force } = self.effects;
        let mut next = State { position, grip: T::ZERO, lead: T::ZERO, spin: velocity };
        let mut force = -damping * velocity;
        if let Some(Walls { low, high, stiffness, damping }) = walls {
            if position < low {
                force += max(stiffness * (low - position) - damping * velocity, T::ZERO);
            } else if position > high {
                force += min(stiffness * (high - position) - damping * velocity, T::ZERO);
            }
        }
        if let Some(detents) = &detents {
            force -= detents.peak * sin_cos(self.nearest(detents, position).1 * T::TAU).0;
        }
        if let Some(last) = self.state {
            let moved = position - last.position;
            if let Some((most, stiffness)) = friction {
                next.grip = clamp(last.grip + moved, -most / stiffness, most / stiffness);
                force -= stiffness * next.grip;
            }
            if let Some(Flywheel { inertia, stiffness: k, damping: d }) = flywheel {
                // Implicit: I (w − w₀) = h f, with f = k (lead − h w) + d (v − w).
                let (h, lead) = (elapsed.seconds::<T>(), last.lead + moved);
                let coasting = k * (lead - h * last.spin) + d * (velocity - last.spin);
                let pull = coasting * inertia / (inertia + h * (d + h * k));
                let pull = clamp(pull, -max_force, max_force);
                next.spin = last.spin + h * pull / inertia;
                next.lead = clamp(lead - h * next.spin, -max_force / k, max_force / k);
                force -= pull;
            }
        }
        let sound = all_finite(&[force, next.lead, next.spin]);
        require(sound, "position and velocity", "be small enough for the force to be finite")?;
        self.state = Some(next);
        Ok(clamp(force, -max_force, max_force))
    }

    /// The detent nearest to the last position within the walls, counted from their origin. `None`
    /// without detents, or before the first update.
    pub fn detent(&self) -> Option<i32> {
        Some(self.nearest(self.effects.detents.as_ref()?, self.state?.position).0)
    }

    /// Says that positions will from now on be `shift` (rad) greater for the same place. An endless
    /// knob can so drop whole turns, and keep its precision. Walls and detents do not move.
    pub fn shift_positions(&mut self, shift: T) -> Result<(), Error> {
        let position = self.state.map_or(shift, |state| state.position + shift);
        finite(&[position], "shift")?;
        self.state = self.state.map(|state| State { position, ..state });
        Ok(())
    }

    /// The nearest detent, and the share of a spacing by which `position` is past it. None lies
    /// inside a wall, where it would soften it.
    #[inline]
    fn nearest(&self, detents: &Detents<T>, position: T) -> (i32, T) {
        let inside = self.effects.walls.map_or(position, |it| clamp(position, it.low, it.high));
        let count = (inside - detents.origin) / detents.spacing;
        let whole = (count + if count < T::ZERO { -T::HALF } else { T::HALF }).as_i32();
        (whole, clamp(count - T::of_i32(whole), -T::HALF, T::HALF))
    }
}

impl<T> SizedState for HapticAxis<T> {
    const STATE_SIZE: StateSize = StateSize::new(1, 4);
}

impl<T: Real> NumericState<T> for HapticAxis<T> {
    fn save_state(&self, buffer: &mut StateBuffer<'_, T>) -> Result<(), StateError> {
        let State { position, grip, lead, spin } = self.state.unwrap_or_default();
        buffer.push_bool(self.state.is_some())?;
        buffer.push_reals(&[position, grip, lead, spin])
    }

    fn restore_state(&mut self, reader: &mut StateReader<'_, T>) -> Result<(), StateError> {
        let (started, [position, grip, lead, spin]) = (reader.read_bool()?, reader.read_array()?);
        self.state = started.then_some(State { position, grip, lead, spin });
        Ok(())
    }
}
