//! Steps from states near the present one, each undone by a snapshot.

use kinelet_math::{Real, abs, all_finite, max};
use kinelet_state::{Arena, StateBuffer, StateReader, StateSize, Time, Word};

use super::chart::Chart;
use super::{ControlInput, LinearizationDef, LinearizeError};
use crate::error::{invalid, require};
use crate::{Capacity, Component, Error, Pool, SnapshotError, SnapshotRing, SnapshotSize, World};

/// What turns a change of position into one of rate, 1/s, and into one of acceleration, 1/s². They
/// are large because a step shrinks their effect on the position by its length, and by its square.
const RATE: f64 = 30.0;
const ACCELERATION: f64 = 1000.0;
/// How much further than a change, at the largest body's size, a resting contact is looked for.
const CONTACT_REACH: f64 = 8.0;

const TAKEN_BACK: &str =
    "be that of a real that its component restores; a `DcMotor` needs a voltage set first";

pub(super) const fn words<T: Real>(
    capacity: &Capacity,
    components: StateSize,
    states: usize,
) -> usize {
    let bodies = capacity.size(Pool::Bodies).saturating_mul(6);
    let width = bodies.saturating_add(capacity.size(Pool::RobotVelocities));
    Chart::<T>::words(states / 2, capacity.size(Pool::Joints).saturating_mul(6), width)
        .saturating_add(SnapshotSize::new(capacity).components(components).ring_words::<T>(2))
        .saturating_add(Arena::words::<T>(states).saturating_mul(2))
}

/// What a trial changes.
#[derive(Clone, Copy)]
enum Change {
    Nothing,
    Position(usize),
    Rate(usize),
    Lent(usize),
    Input(ControlInput),
}

struct Trials<'a, 'm, T: Real, C: ?Sized> {
    world: &'a mut World<'m, T>,
    components: &'a mut C,
    definition: &'a LinearizationDef<'a, T>,
    chart: Chart<'a, T>,
    home: SnapshotRing<'a, T>,
    /// The present state, in which positions are zero.
    origin: &'a mut [T],
}

/// Fills `columns`, which are those of `A` and then those of `B`, and `drift`.
pub(super) fn differentiate<T: Real, C: Component<T> + ?Sized>(
    world: &mut World<'_, T>,
    components: &mut C,
    definition: &LinearizationDef<'_, T>,
    scratch: &mut [Word],
    columns: &mut dyn Iterator<Item = &mut [T]>,
    drift: &mut [T],
) -> Result<(), LinearizeError> {
    world.fault.map_or(Ok(()), |fault| Err(LinearizeError::Fault(fault)))?;
    require(definition.step > Time::ZERO, "step", "be positive")?;
    let change = definition.relative_change();
    let resolved = change >= T::of(100.0) * T::EPSILON && change <= T::ONE;
    require(resolved, "perturbation", "be from 100 times the precision's epsilon to 1")?;

    let lent = StateSize::of(components);
    let needed = words::<T>(&world.capacity, lent, drift.len());
    let short = Error::Memory { needed, given: scratch.len() };
    let arena = &mut Arena::new(scratch.get_mut(..needed).ok_or(short)?);
    let size = SnapshotSize::new(&world.capacity).components(lent);
    let mut home = SnapshotRing::cut(arena, size, 2).ok_or(short)?;
    let mut chart = Chart::cut(arena, world, definition.coordinates).ok_or(short)?;
    let origin = arena.take(drift.len(), T::ZERO).ok_or(short)?;
    let below = arena.take(drift.len(), T::ZERO).ok_or(short)?;
    chart.center(world)?;
    home.push(world, components)?;

    let (settings, energy_limit) = (world.settings, world.energy_limit.take());
    // Stopping early is not smooth.
    world.settings = settings.gap_tolerance(T::ZERO).solver_tolerance(T::ZERO);
    let mut trials = Trials { world, components, definition, chart, home, origin };
    let outcome = trials.freeze().and_then(|()| trials.run_all(columns, drift, below));
    (trials.world.settings, trials.world.energy_limit) = (settings, energy_limit);
    trials.world.contacts.freeze(None);
    trials.home.restore(trials.home.len() - 1, trials.world, trials.components)?;
    outcome
}

impl<T: Real, C: Component<T> + ?Sized> Trials<'_, '_, T, C> {
    /// Steps once, and fixes what that chose for every trial: the count of substeps, and which contacts
    /// carry a load. The trials start from a second snapshot, which has those contacts.
    fn freeze(&mut self) -> Result<(), LinearizeError> {
        let (world, step) = (&mut *self.world, self.definition.step);
        let report = world.step_with(step, self.components).map_err(LinearizeError::Fault)?;
        world.settings = world.settings.substeps(report.substeps).step_tolerance(T::INFINITY);
        world.contacts.keeps_records = true;
        let restored = self.home.restore(0, world, self.components);
        (world.contacts.keeps_records, world.control.halvings) = (false, 0);
        restored?;
        let size =
            world.bodies.others().fold(T::ZERO, |largest, body| max(largest, body.inertia.size));
        world
            .contacts
            .freeze(Some(size * self.definition.relative_change() * T::of(CONTACT_REACH)));
        Ok(self.home.push(world, self.components)?)
    }

    fn run_all(
        &mut self,
        columns: &mut dyn Iterator<Item = &mut [T]>,
        drift: &mut [T],
        below: &mut [T],
    ) -> Result<(), LinearizeError> {
        let LinearizationDef { coordinates, inputs, lent_states, .. } = *self.definition;
        self.read(below)?;
        self.origin.iter_mut().zip(&*below).for_each(|(origin, now)| *origin = *now);
        self.run(Change::Nothing, T::ZERO, drift)?;
        drift.iter_mut().zip(&*self.origin).for_each(|(drift, origin)| *drift -= *origin);

        let changes = (0..coordinates.len())
            .map(Change::Position)
            .chain((0..coordinates.len()).map(Change::Rate))
            .chain(lent_states.iter().copied().map(Change::Lent))
            .chain(inputs.iter().map(|&input| match input {
                ControlInput::Lent(index) => Change::Lent(index),
                input => Change::Input(input),
            }));
        for (change, column) in changes.zip(columns) {
            self.home.restore(0, self.world, self.components)?;
            let size = self.scale(change)? * self.definition.relative_change();
            self.run(change, size, column)?;
            self.run(change, -size, below)?;
            for (entry, below) in column.iter_mut().zip(&*below) {
                *entry = (*entry - *below) / (size + size);
            }
            require(all_finite(&*column), "perturbation", "give finite differences")?;
        }
        Ok(())
    }

    /// The size of a change, for a unit of relative change.
    fn scale(&mut self, change: Change) -> Result<T, LinearizeError> {
        Ok(match change {
            Change::Position(index) => self.chart.unit(self.world, index)?,
            Change::Rate(index) => self.chart.unit(self.world, index)? * T::of(RATE),
            Change::Lent(index) => max(abs(self.lent(index, T::ZERO)?), T::ONE) * T::of(RATE),
            Change::Input(ControlInput::Force(along)) => {
                let unit = self.world.reading(along)?.unit;
                unit * T::of(ACCELERATION) * self.chart.mass_along(self.world, along)?
            }
            Change::Input(ControlInput::MotorPosition(along)) => self.world.reading(along)?.unit,
            Change::Input(ControlInput::MotorVelocity(along)) => {
                self.world.reading(along)?.unit * T::of(RATE)
            }
            Change::Nothing | Change::Input(ControlInput::Lent(_)) => T::ZERO,
        })
    }

    /// Steps from the present state with one change, and writes the state that this gives.
    #[inline(never)]
    fn run(&mut self, change: Change, by: T, state: &mut [T]) -> Result<(), LinearizeError> {
        self.home.restore(0, self.world, self.components)?;
        match change {
            Change::Position(index) => self.chart.place(self.world, index, by)?,
            Change::Lent(index) => {
                let before = self.lent(index, T::ZERO)?;
                self.lent(index, by)?;
                require(self.lent(index, T::ZERO)? != before, "lent index", TAKEN_BACK)?;
            }
            Change::Input(input) => self.world.change_input(input, by)?,
            Change::Nothing | Change::Rate(_) => {}
        }
        let rates = self.origin.get(self.definition.coordinates.len()..).unwrap_or_default();
        self.chart.set_rates(self.world, &|index| {
            let changed = matches!(change, Change::Rate(changed) if changed == index);
            rates.get(index).map_or(T::ZERO, |&rate| if changed { rate + by } else { rate })
        })?;
        let stepped = self.world.step_with(self.definition.step, self.components);
        stepped.map_err(LinearizeError::Fault)?;
        self.read(state)
    }

    #[inline(never)]
    fn read(&mut self, state: &mut [T]) -> Result<(), LinearizeError> {
        let count = self.definition.coordinates.len();
        let (positions, rest) = state.split_at_mut_checked(count).unwrap_or_default();
        let (rates, lent) = rest.split_at_mut_checked(count).unwrap_or_default();
        for (index, position) in positions.iter_mut().enumerate() {
            *position = self.chart.offset(self.world, index)?;
        }
        for (value, &index) in lent.iter_mut().zip(self.definition.lent_states) {
            *value = self.lent(index, T::ZERO)?;
        }
        self.chart.read_rates(self.world, rates)
    }

    /// Adds to one of the reals that the components save, and returns it.
    #[inline(never)]
    fn lent(&mut self, index: usize, by: T) -> Result<T, LinearizeError> {
        let (integers, reals) = &mut self.home.spare;
        let mut buffer = StateBuffer::new(integers, reals);
        self.components.save_state(&mut buffer).map_err(SnapshotError::Component)?;
        let saved = index < buffer.size().reals();
        let real = reals.get_mut(index).filter(|_| saved);
        let real =
            real.ok_or(invalid("lent index", "be that of a real that the components save"))?;
        *real += by;
        let value = *real;
        if by != T::ZERO {
            let restored = self.components.restore_state(&mut StateReader::new(integers, reals));
            restored.map_err(SnapshotError::Component)?;
        }
        Ok(value)
    }
}
