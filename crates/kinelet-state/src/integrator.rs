//! Fixed-step integration of a user's own equations of motion.

use kinelet_math::{Real, add_compensated, all_finite};

use crate::{
    Arena, NumericState, SizedState, StateBuffer, StateError, StateReader, StateSize, Time, Word,
    step_state,
};

/// Equations of motion in `Q` positions and `V` velocities.
///
/// Anything else that changes with time is the system's [`NumericState`]. Its auxiliary rates are
/// asked for after [`accelerations`](Self::accelerations), which is the place to note whatever
/// they need to know of the motion.
pub trait System<T: Real, const Q: usize, const V: usize = Q>: NumericState<T> {
    /// The rates of the velocities.
    fn accelerations(&mut self, time: Time, positions: &[T; Q], velocities: &[T; V]) -> [T; V];

    /// The rates of the positions. The default gives each position the velocity of the same
    /// index, or 0 if there is none; a quaternion needs more.
    fn position_rates(&self, time: Time, positions: &[T; Q], velocities: &[T; V]) -> [T; Q] {
        let _ = (time, positions);
        core::array::from_fn(|i| velocities.get(i).copied().unwrap_or(T::ZERO))
    }

    /// Corrects the positions after a step, such as by normalising a quaternion.
    fn project(&self, positions: &mut [T; Q]) {
        let _ = positions;
    }
}

/// How an [`Integrator`] takes a step.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Scheme {
    /// First order, one evaluation. It adds energy to an oscillator.
    ExplicitEuler,
    /// First order, one evaluation: velocities, then positions from the new velocities. It keeps
    /// an oscillator's energy bounded.
    #[default]
    SemiImplicitEuler,
    /// Classical Runge-Kutta: fourth order, auxiliary variables included; four evaluations.
    #[doc(alias = "RK4")]
    RungeKutta4,
}

/// The scratch words that [`Integrator::step`] needs for a system with this many auxiliary
/// variables and this much state, under any scheme. A system without state needs none.
pub const fn scratch_words<T: Real>(auxiliary_count: usize, state: StateSize) -> usize {
    Arena::words::<T>(auxiliary_count.saturating_mul(3)).saturating_add(state.words::<T>())
}

/// The time, positions and velocities of a [`System`], and the scheme that steps them.
#[derive(Clone, Debug, PartialEq)]
pub struct Integrator<T, const Q: usize, const V: usize = Q> {
    scheme: Scheme,
    time: Time,
    positions: [T; Q],
    /// What is too small to show in `positions`.
    remainders: [T; Q],
    velocities: [T; V],
}

/// The rates of the positions and of the velocities.
type Rates<T, const Q: usize, const V: usize> = ([T; Q], [T; V]);

impl<T: Real, const Q: usize, const V: usize> Integrator<T, Q, V> {
    /// A motion that starts at time zero.
    pub const fn new(scheme: Scheme, positions: [T; Q], velocities: [T; V]) -> Self {
        Self { scheme, time: Time::ZERO, positions, remainders: [T::ZERO; Q], velocities }
    }

    /// The same motion, at another time.
    #[must_use]
    pub const fn starting_at(self, time: Time) -> Self {
        Self { time, ..self }
    }

    /// The scheme.
    pub const fn scheme(&self) -> Scheme {
        self.scheme
    }

    /// Changes the scheme, from the next step on.
    pub const fn set_scheme(&mut self, scheme: Scheme) {
        self.scheme = scheme;
    }

    /// The time reached.
    pub const fn time(&self) -> Time {
        self.time
    }

    /// The positions, in the system's units.
    pub const fn positions(&self) -> &[T; Q] {
        &self.positions
    }

    /// The velocities, in the system's units.
    pub const fn velocities(&self) -> &[T; V] {
        &self.velocities
    }

    /// Moves the system, unless a position is not finite.
    pub fn set_positions(&mut self, positions: [T; Q]) -> Result<(), StateError> {
        require_finite(&positions)?;
        (self.positions, self.remainders) = (positions, [T::ZERO; Q]);
        Ok(())
    }

    /// Sets the velocities, unless one is not finite.
    pub fn set_velocities(&mut self, velocities: [T; V]) -> Result<(), StateError> {
        require_finite(&velocities)?;
        self.velocities = velocities;
        Ok(())
    }

    /// Carries the motion and the system's own state forward by `duration`; zero changes nothing.
    ///
    /// `scratch` holds [`scratch_words`]. After an error the motion is as it was, and the system
    /// as it was after at most one call of [`System::accelerations`] at the start of the step.
    pub fn step<S: System<T, Q, V> + ?Sized>(
        &mut self,
        system: &mut S,
        duration: Time,
        scratch: &mut [Word],
    ) -> Result<(), StateError> {
        if duration == Time::ZERO {
            return Ok(());
        }
        let stateful = system.has_state();
        let (count, size) = if stateful {
            (system.auxiliary_count(), StateSize::of(system))
        } else {
            (0, StateSize::ZERO)
        };
        let short =
            StateError::Scratch { needed: scratch_words::<T>(count, size), given: scratch.len() };
        let mut arena = Arena::new(scratch);
        let work = arena.take(count.saturating_mul(3), T::ZERO).ok_or(short)?;
        let mut saved = StateBuffer::in_arena(&mut arena, size).ok_or(short)?;

        // Saved after the first evaluation, so that an advance sees the motion at the start.
        let accelerations = system.accelerations(self.time, &self.positions, &self.velocities);
        if stateful {
            system.save_state(&mut saved)?;
        }
        let result = self
            .mean_rates(system, duration, accelerations, &saved, work)
            .and_then(|rates| self.moved(system, duration, &rates));
        match result {
            Ok(next) => *self = next,
            Err(error) => {
                rewind(system, &saved)?;
                return Err(error);
            }
        }
        Ok(())
    }

    /// Steps the system's own state, and gives the scheme's rates over the step.
    fn mean_rates<S: System<T, Q, V> + ?Sized>(
        &self,
        system: &mut S,
        duration: Time,
        accelerations: [T; V],
        saved: &StateBuffer<'_, T>,
        work: &mut [T],
    ) -> Result<Rates<T, Q, V>, StateError> {
        let velocities = match self.scheme {
            Scheme::SemiImplicitEuler => plus(&self.velocities, duration.seconds(), &accelerations),
            Scheme::ExplicitEuler | Scheme::RungeKutta4 => self.velocities,
        };
        let rates = (system.position_rates(self.time, &self.positions, &velocities), accelerations);
        if self.scheme == Scheme::RungeKutta4 {
            return self.runge_kutta(system, duration, rates, saved, work);
        }
        step_state(system, self.time, self.time + duration, work)?;
        Ok(rates)
    }

    /// `(k₁ + 2 k₂ + 2 k₃ + k₄) / 6`, with the auxiliary variables in the state vector.
    fn runge_kutta<S: System<T, Q, V> + ?Sized>(
        &self,
        system: &mut S,
        duration: Time,
        first: Rates<T, Q, V>,
        saved: &StateBuffer<'_, T>,
        work: &mut [T],
    ) -> Result<Rates<T, Q, V>, StateError> {
        let count = work.len() / 3;
        let (values, work) = work.split_at_mut_checked(count).unwrap_or_default();
        let (auxiliary, auxiliary_sum) = work.split_at_mut_checked(count).unwrap_or_default();
        // Brings the system from the start of the step to `time`, with `w = w₀ + h rates`.
        let mut place = |system: &mut S, time: Time, h: T, rates: &[T]| {
            rewind(system, saved)?;
            if system.requires_advance() && system.has_state() {
                system.advance_state(self.time, time);
            }
            if count > 0 {
                system.auxiliary_values(values);
                accumulate(values, h, rates);
                require_finite(values)?;
                system.set_auxiliary_values(values);
            }
            Ok(())
        };

        let h: T = duration.seconds();
        let end = self.time + duration;
        let middle = (self.time + Time::from_nanos(duration.as_nanos() / 2), h * T::HALF, T::TWO);
        let (mut rates, mut sum) = (first, first);
        if count > 0 {
            system.auxiliary_rates(auxiliary);
            accumulate(auxiliary_sum, T::ONE, auxiliary);
        }
        for (time, reach, weight) in [middle, middle, (end, h, T::ONE)] {
            let positions = plus(&self.positions, reach, &rates.0);
            let velocities = plus(&self.velocities, reach, &rates.1);
            place(system, time, reach, auxiliary)?;
            let accelerations = system.accelerations(time, &positions, &velocities);
            rates = (system.position_rates(time, &positions, &velocities), accelerations);
            sum = (plus(&sum.0, weight, &rates.0), plus(&sum.1, weight, &rates.1));
            if count > 0 {
                system.auxiliary_rates(auxiliary);
                accumulate(auxiliary_sum, weight, auxiliary);
            }
        }
        let six = T::of(6.0);
        place(system, end, h / six, auxiliary_sum)?;
        Ok((sum.0.map(|rate| rate / six), sum.1.map(|rate| rate / six)))
    }

    /// The motion after `duration` at these rates.
    fn moved<S: System<T, Q, V> + ?Sized>(
        &self,
        system: &S,
        duration: Time,
        rates: &Rates<T, Q, V>,
    ) -> Result<Self, StateError> {
        let h: T = duration.seconds();
        let mut next = self.clone();
        for i in 0..Q {
            (next.positions[i], next.remainders[i]) =
                add_compensated(self.positions[i], self.remainders[i], h * rates.0[i]);
        }
        system.project(&mut next.positions);
        next.velocities = plus(&self.velocities, h, &rates.1);
        next.time += duration;
        require_finite(&next.positions)?;
        require_finite(&next.velocities)?;
        Ok(next)
    }
}

impl<T, const Q: usize, const V: usize> SizedState for Integrator<T, Q, V> {
    const STATE_SIZE: StateSize = StateSize::new(2, 2 * Q + V);
}

impl<T: Real, const Q: usize, const V: usize> NumericState<T> for Integrator<T, Q, V> {
    fn save_state(&self, buffer: &mut StateBuffer<'_, T>) -> Result<(), StateError> {
        buffer.push_time(self.time)?;
        buffer.push_reals(&self.positions)?;
        buffer.push_reals(&self.remainders)?;
        buffer.push_reals(&self.velocities)
    }

    fn restore_state(&mut self, reader: &mut StateReader<'_, T>) -> Result<(), StateError> {
        *self = Self {
            scheme: self.scheme,
            time: reader.read_time()?,
            positions: reader.read_array()?,
            remainders: reader.read_array()?,
            velocities: reader.read_array()?,
        };
        Ok(())
    }
}

fn rewind<T: Real>(
    system: &mut (impl NumericState<T> + ?Sized),
    saved: &StateBuffer<'_, T>,
) -> Result<(), StateError> {
    if system.has_state() { system.restore_state(&mut saved.reader()) } else { Ok(()) }
}

fn require_finite<T: Real>(values: &[T]) -> Result<(), StateError> {
    if all_finite(values) { Ok(()) } else { Err(StateError::NotFinite) }
}

/// `x += h rates`.
fn accumulate<T: Real>(x: &mut [T], h: T, rates: &[T]) {
    x.iter_mut().zip(rates).for_each(|(x, rate)| *x += h * *rate);
}

/// `x + h rates`.
fn plus<T: Real, const N: usize>(x: &[T; N], h: T, rates: &[T; N]) -> [T; N] {
    core::array::from_fn(|i| x[i] + h * rates[i])
}
