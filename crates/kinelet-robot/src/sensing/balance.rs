//! The change in generalised momentum that the model does not explain.

use core::mem::swap;

use kinelet_math::Real;
use kinelet_state::{Arena, StateBuffer, StateError, StateReader};

use crate::configuration::{copy, read_into};
use crate::{Dynamics, Loads, RobotError, Sample};

/// `Δp / h − (tau − losses) − drift` over each step. It needs no acceleration.
#[derive(Debug)]
pub(super) struct Balance<'m, T> {
    primed: bool,
    /// The momentum and its drift at the last sample, and at the one being measured.
    last: [&'m mut [T]; 2],
    next: [&'m mut [T]; 2],
    pub unexplained: &'m mut [T],
}

impl<'m, T: Real> Balance<'m, T> {
    pub(super) const fn words(velocities: usize) -> usize {
        Arena::words::<T>(velocities).saturating_mul(5)
    }

    pub(super) fn new(velocities: usize, arena: &mut Arena<'m>) -> Option<Self> {
        let mut take = || arena.take(velocities, T::ZERO);
        Some(Self {
            primed: false,
            last: [take()?, take()?],
            next: [take()?, take()?],
            unexplained: take()?,
        })
    }

    /// Whether `unexplained` is now that of the step just ended: not for the first sample, nor for
    /// a step of zero. Only [`accept`](Self::accept) changes the state.
    pub(super) fn measure(
        &mut self,
        dynamics: &mut (impl Dynamics<T> + ?Sized),
        loads: &Loads<'_, T>,
        sample: &Sample<'_, T>,
    ) -> Result<bool, RobotError> {
        let ([momentum, drift], [last_momentum, last_drift]) = (&mut self.next, &self.last);
        RobotError::check_length("tau", sample.tau, self.unexplained.len())?;
        dynamics.generalized_momentum(loads, sample.q, sample.v, momentum, drift)?;
        copy(sample.tau, self.unexplained);
        loads.losses().remove(dynamics.coordinates(), sample.v, self.unexplained)?;
        loads.losses().remove_springs(dynamics.coordinates(), sample.q, self.unexplained);
        let stepped = self.primed && sample.elapsed.as_nanos() > 0;
        if stepped {
            let rate = T::ONE / sample.elapsed.seconds::<T>();
            let (now, before) =
                (momentum.iter().zip(&**drift), last_momentum.iter().zip(&**last_drift));
            for (x, ((&p1, &d1), (&p0, &d0))) in self.unexplained.iter_mut().zip(now.zip(before)) {
                *x = (p1 - p0) * rate - *x - (d0 + d1) * T::HALF;
            }
        }
        RobotError::check_finite(self.unexplained)?;
        Ok(stepped)
    }

    pub(super) const fn is_primed(&self) -> bool {
        self.primed
    }

    /// Makes the sample just measured the start of the next step.
    pub(super) fn accept(&mut self) {
        swap(&mut self.last, &mut self.next);
        self.primed = true;
    }

    pub(super) fn reset(&mut self) {
        self.primed = false;
        self.last.iter_mut().for_each(|values| values.fill(T::ZERO));
    }

    pub(super) fn save(&self, buffer: &mut StateBuffer<'_, T>) -> Result<(), StateError> {
        buffer.push_bool(self.primed)?;
        self.last.iter().try_for_each(|values| buffer.push_reals(values))
    }

    pub(super) fn restore(&mut self, reader: &mut StateReader<'_, T>) -> Result<(), StateError> {
        self.primed = reader.read_bool()?;
        self.last.iter_mut().try_for_each(|values| read_into(reader, values))
    }
}
