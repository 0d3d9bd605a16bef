//! An incremental encoder: its two channels, and a timer that counts their edges.

use core::convert::Infallible;
use core::sync::atomic::AtomicU32;
use core::sync::atomic::Ordering::Relaxed;

use embedded_hal::digital;
use kinelet_math::Real;
use kinelet_state::{NumericState, SizedState, StateBuffer, StateError, StateReader, StateSize};
use kinelet_world::{Component, Error, Forces, JointHandle, JointKind, Solution, World};

/// The outputs of a simulated encoder. They start at a count of zero.
#[derive(Debug, Default)]
pub struct EncoderWires(AtomicU32);

impl EncoderWires {
    /// At a count of zero.
    pub const fn new() -> Self {
        Self(AtomicU32::new(0))
    }

    /// A 32-bit timer in encoder mode, for a [`CounterEncoder`](crate::CounterEncoder). Its low
    /// bits are a narrower timer or, with a power of two to the turn, an absolute encoder.
    pub fn counter(&self) -> u32 {
        self.0.load(Relaxed)
    }

    /// Channels A and B, for [`QuadraturePins`](crate::QuadraturePins). They change only at the end
    /// of a substep, so like real pins that are polled too slowly, they miss edges at speed.
    pub const fn channels(&self) -> [Channel<'_>; 2] {
        [Channel { wires: self, lead: 1 }, Channel { wires: self, lead: 0 }]
    }
}

/// A simulated input pin.
#[derive(Debug)]
pub struct Channel<'w> {
    wires: &'w EncoderWires,
    /// In counts, each a quarter of its cycle.
    lead: u32,
}

impl digital::ErrorType for Channel<'_> {
    type Error = Infallible;
}

impl digital::InputPin for Channel<'_> {
    fn is_high(&mut self) -> Result<bool, Infallible> {
        Ok(self.wires.counter().wrapping_add(self.lead) & 2 != 0)
    }

    fn is_low(&mut self) -> Result<bool, Infallible> {
        self.is_high().map(|high| !high)
    }
}

/// Puts the count nearest to a hinge's or slider's coordinate on its wires, after each substep
/// that it is lent to. Its state is that count.
#[derive(Debug)]
pub struct SimulatedEncoder<'w> {
    wires: &'w EncoderWires,
    joint: JointHandle,
    resolution: i32,
}

impl<'w> SimulatedEncoder<'w> {
    /// What it saves.
    pub const STATE_SIZE: StateSize = StateSize::new(1, 0);

    /// With `resolution` counts to a turn of a hinge or to a metre of a slider; negative if it counts
    /// down as the coordinate rises.
    pub const fn new(wires: &'w EncoderWires, joint: JointHandle, resolution: i32) -> Self {
        Self { wires, joint, resolution }
    }

    /// Sets the wires without a step: before the first, or after a body has been moved by hand.
    pub fn update<T: Real>(&self, world: &World<'_, T>) -> Result<(), Error> {
        let joint = world.joint(self.joint)?;
        let coordinate = joint.coordinate();
        let period = if joint.kind() == JointKind::Hinge { T::TAU } else { T::ONE };
        let counts = coordinate.rest() / period * T::of_i32(self.resolution);
        let nearest = (counts + if counts < T::ZERO { -T::HALF } else { T::HALF }).as_i64();
        let count = coordinate.turns().wrapping_mul(self.resolution.into()).wrapping_add(nearest);
        self.wires.0.store(count as u32, Relaxed);
        Ok(())
    }
}

impl SizedState for SimulatedEncoder<'_> {
    const STATE_SIZE: StateSize = Self::STATE_SIZE;
}

impl<T: Real> NumericState<T> for SimulatedEncoder<'_> {
    fn save_state(&self, buffer: &mut StateBuffer<'_, T>) -> Result<(), StateError> {
        buffer.push_u32(self.wires.counter())
    }

    fn restore_state(&mut self, reader: &mut StateReader<'_, T>) -> Result<(), StateError> {
        reader.read_u32().map(|count| self.wires.0.store(count, Relaxed))
    }
}

impl<T: Real> Component<T> for SimulatedEncoder<'_> {
    fn apply_forces(&mut self, forces: &mut Forces<'_, '_, T>) {
        // A joint that is gone, or has no coordinate, faults the step in place of reading zero.
        let kind = forces.joint(self.joint).map(|joint| joint.kind());
        if !matches!(kind, Ok(JointKind::Hinge | JointKind::Slider)) {
            forces.apply_joint_force(self.joint, T::ZERO);
        }
    }

    fn read_solution(&mut self, solution: &Solution<'_, '_, T>) {
        // The joint was found at the start of the substep.
        let _ = self.update(solution);
    }
}
