//! A brushed motor, with its winding's current as state.

use kinelet_math::{Real, abs};
use kinelet_state::{NumericState, StateBuffer, StateError, StateReader, StateSize, Time};

use crate::error::{finite, invalid, non_negative, require};
use crate::lag::Lag;
use crate::{Component, Constraints, Error, JointHandle, RowDef, Solution, World};

/// A DC motor on a hinge or slider, driven by a voltage: `L di/dt = V − R i − k n v`, and the
/// joint feels `k n i`, where `v` is its velocity and `n` the gear ratio.
///
/// Each substep integrates the current exactly and solves the back EMF with the joints, so it is
/// right at any `L / R` and stable with the lightest rotor. It takes one of the
/// [`lent_rows`](crate::Capacity::lent_rows). Its state is [`STATE_SIZE`](Self::STATE_SIZE).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DcMotor<T> {
    joint: JointHandle,
    torque_constant: T,
    resistance: T,
    inductance: T,
    gear_ratio: T,
    rotor_inertia: T,
    current: T,
    /// `None` while the winding is open.
    voltage: Option<T>,
    /// The joint's velocity in the last substep.
    velocity: T,
}

impl<T: Real> DcMotor<T> {
    /// What it saves: whether it is connected, then the current and the voltage.
    pub const STATE_SIZE: StateSize = StateSize::new(1, 2);
    /// The current's place among those reals, for
    /// [`lent_states`](crate::LinearizationDef::lent_states).
    pub const CURRENT: usize = 0;
    /// The voltage's place among them, for [`ControlInput::Lent`](crate::ControlInput::Lent).
    pub const VOLTAGE: usize = 1;

    /// A motor with its winding open. `torque_constant` is in N·m/A, `resistance` in Ω and
    /// `inductance`, which may be zero, in H.
    pub fn new(
        joint: JointHandle,
        torque_constant: T,
        resistance: T,
        inductance: T,
    ) -> Result<Self, Error> {
        let positive = torque_constant > T::ZERO && torque_constant < T::INFINITY;
        require(positive, "torque_constant", "be positive and finite")?;
        non_negative(inductance, "inductance")?;
        let mut motor = Self {
            joint,
            torque_constant,
            resistance,
            inductance,
            gear_ratio: T::ONE,
            rotor_inertia: T::ZERO,
            current: T::ZERO,
            voltage: None,
            velocity: T::ZERO,
        };
        motor.set_resistance(resistance)?;
        Ok(motor)
    }

    /// With this many motor radians to a radian or metre of the joint; negative if a positive
    /// voltage lowers its coordinate. Default 1.
    pub fn with_gear_ratio(self, gear_ratio: T) -> Result<Self, Error> {
        finite(&[gear_ratio], "gear_ratio")?;
        require(gear_ratio != T::ZERO, "gear_ratio", "not be zero")?;
        Ok(Self { gear_ratio, ..self })
    }

    /// With a rotor of this inertia, kg·m², which the joint feels times the square of the gear
    /// ratio. Default 0.
    pub fn with_rotor_inertia(self, rotor_inertia: T) -> Result<Self, Error> {
        non_negative(rotor_inertia, "rotor_inertia").map(|()| Self { rotor_inertia, ..self })
    }

    /// Sets the winding's resistance, Ω, until it is changed.
    pub fn set_resistance(&mut self, resistance: T) -> Result<(), Error> {
        let positive = resistance > T::ZERO && resistance < T::INFINITY;
        require(positive, "resistance", "be positive and finite")?;
        self.resistance = resistance;
        Ok(())
    }

    /// Holds the winding at `voltage`, V, until it is changed. Zero brakes.
    pub fn set_voltage(&mut self, voltage: T) -> Result<(), Error> {
        finite(&[voltage], "voltage").map(|()| self.voltage = Some(voltage))
    }

    /// Opens the winding until a voltage is set. The current stops at once, and the motor coasts.
    pub fn disconnect(&mut self) {
        (self.voltage, self.current) = (None, T::ZERO);
    }

    /// The joint that it drives.
    pub const fn joint(&self) -> JointHandle {
        self.joint
    }

    /// The voltage that is held, V; `None` while the winding is open.
    pub const fn voltage(&self) -> Option<T> {
        self.voltage
    }

    /// The current now, A.
    pub const fn current(&self) -> T {
        self.current
    }

    /// What that current gives at the joint: N·m on a hinge, N on a slider.
    pub fn force(&self) -> T {
        self.coupling() * self.current
    }

    /// The joint's force for each ampere, which is also the back EMF for each unit of its velocity.
    fn coupling(&self) -> T {
        self.torque_constant * self.gear_ratio
    }

    fn lag(&self, seconds: T) -> Lag<T> {
        Lag::new(seconds * self.resistance / abs(self.inductance))
    }

    /// The mean force over a substep is `drive − damping × v`, at the velocity that ends it.
    fn row(&self, world: &World<'_, T>, h: T) -> Result<Option<RowDef<T>>, Error> {
        let joint = world.joint(self.joint)?;
        let [on_a, on_b] = joint
            .unit_loads()
            .ok_or(invalid("joint", "be a hinge or a slider to have a DC motor"))?;
        let ([a, b], velocity) = (joint.bodies(), joint.velocity());
        let mut damping = self.rotor_inertia * self.gear_ratio * self.gear_ratio / h;
        let mut drive = damping * velocity;
        if let Some(voltage) = self.voltage {
            let (mean, coupling) = (self.lag(h).mean, self.coupling());
            drive += coupling * (self.current + (voltage / self.resistance - self.current) * mean);
            damping += coupling * coupling * mean / self.resistance;
        }
        let acts = joint.is_enabled() && !joint.is_broken() && damping > T::ZERO;
        Ok(acts.then(|| {
            RowDef::new(a, on_a, b, on_b)
                .spring(T::ZERO, damping)
                .damped_at_end()
                .rate(drive / damping)
        }))
    }
}

impl<T: Real> NumericState<T> for DcMotor<T> {
    fn save_state(&self, buffer: &mut StateBuffer<'_, T>) -> Result<(), StateError> {
        buffer.push_bool(self.voltage.is_some())?;
        buffer.push_reals(&[self.current, self.voltage.unwrap_or(T::ZERO)])
    }

    fn restore_state(&mut self, reader: &mut StateReader<'_, T>) -> Result<(), StateError> {
        let (connected, [current, voltage]) = (reader.read_bool()?, reader.read_array()?);
        finite(&[current, voltage], "state").map_err(|_| StateError::Invalid)?;
        (self.current, self.voltage) = (current, connected.then_some(voltage));
        Ok(())
    }

    fn requires_advance(&self) -> bool {
        true
    }

    fn advance_state(&mut self, start: Time, end: Time) {
        if let Some((voltage, step)) = self.voltage.zip(end.since(start).filter(|_| end > start)) {
            let steady = (voltage - self.coupling() * self.velocity) / self.resistance;
            self.current += (steady - self.current) * self.lag(step.seconds()).end;
        }
    }
}

impl<T: Real> Component<T> for DcMotor<T> {
    fn add_rows(&mut self, constraints: &mut Constraints<'_, '_, T>) {
        match self.row(constraints, constraints.seconds()) {
            Ok(row) => row.into_iter().for_each(|row| _ = constraints.add(&row)),
            Err(error) => constraints.refuse(error),
        }
    }

    fn read_solution(&mut self, solution: &Solution<'_, '_, T>) {
        self.velocity = solution.joint(self.joint).map_or(T::ZERO, |joint| joint.velocity());
    }
}

impl<T: Real> kinelet_state::SizedState for DcMotor<T> {
    const STATE_SIZE: StateSize = Self::STATE_SIZE;
}
