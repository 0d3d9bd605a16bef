//! The model over the horizon, under the feedback that is best without bounds.
//!
//! Riccati's recursion gives `u = −K x + f + C w` for each step, such that the whole cost is `|w|²`
//! plus a constant. So there is no Hessian to form or factor, the predictions of an unstable plant
//! stay small, and step `k` depends on no later `w`.

use kinelet_math::Real;
use kinelet_solver::qp::dense::{add_scaled, copy, dot, rows, rows_mut};
use kinelet_state::Arena;

use super::definition::{MpcDef, MpcSize, Terms};
use crate::product::{add_times, add_transposed_times, cut, zeroed};
use crate::regulator::{Regulator, matrix_words};

/// What drives a prediction.
#[derive(Clone, Copy, Debug)]
pub(super) enum Excitation<'a, T> {
    /// A unit of this entry of the first state.
    State(usize),
    /// A unit of one entry of one step's `w`.
    Variable { step: usize, input: usize },
    /// A unit of this entry of the input that is wanted in every step.
    Wanted(usize),
    /// The drift and the stored references.
    Reference,
    /// The drift, and these inputs with no feedback, from this state.
    Inputs { state: &'a [T], inputs: &'a [T] },
}

#[derive(Debug)]
pub(super) struct Prediction<'m, T> {
    size: MpcSize,
    regulator: Regulator<'m, T>,
    drift: &'m mut [T],
    terminal: &'m mut [T],
    /// For each bound, the coefficients of the states and then of the inputs.
    coefficients: &'m mut [T],
    terms: &'m mut [Sum],
    /// For each step: `K`, `C`, `f`, and the drift times the cost that follows.
    gains: &'m mut [T],
    roots: &'m mut [T],
    feedforward: &'m mut [T],
    weighted_drift: &'m mut [T],
    /// For each step: the input wanted in it, and the state wanted after it.
    input_reference: &'m mut [T],
    state_reference: &'m mut [T],
    /// Two states and two inputs.
    vectors: &'m mut [T],
}

/// What a bound is on.
#[derive(Clone, Copy, Debug)]
enum Sum {
    State(usize),
    States,
    StatesAndInputs,
}

impl<'m, T: Real> Prediction<'m, T> {
    pub(super) const fn words(size: MpcSize) -> usize {
        let MpcSize { states: n, inputs: m, horizon, bounds } = size;
        Regulator::<T>::words(n, m)
            .saturating_add(Arena::words::<T>(n))
            .saturating_add(matrix_words::<T>(n, n))
            .saturating_add(matrix_words::<T>(bounds, n.saturating_add(m)))
            .saturating_add(Arena::words::<Sum>(bounds))
            .saturating_add(matrix_words::<T>(size.variables(), n))
            .saturating_add(matrix_words::<T>(size.variables(), m))
            .saturating_add(matrix_words::<T>(horizon, m).saturating_mul(2))
            .saturating_add(matrix_words::<T>(horizon, n).saturating_mul(2))
            .saturating_add(matrix_words::<T>(2, n.saturating_add(m)))
    }

    pub(super) fn new(size: MpcSize, arena: &mut Arena<'m>) -> Option<Self> {
        let MpcSize { states: n, inputs: m, horizon, bounds } = size;
        let (regulator, terms) = (Regulator::new(n, m, arena)?, arena.take(bounds, Sum::States)?);
        let mut take = |rows: usize, columns| arena.take(rows.saturating_mul(columns), T::ZERO);
        Some(Self {
            size,
            regulator,
            terms,
            drift: take(1, n)?,
            terminal: take(n, n)?,
            coefficients: take(bounds, n.saturating_add(m))?,
            gains: take(size.variables(), n)?,
            roots: take(size.variables(), m)?,
            feedforward: take(horizon, m)?,
            weighted_drift: take(horizon, n)?,
            input_reference: take(horizon, m)?,
            state_reference: take(horizon, n)?,
            vectors: take(2, n.saturating_add(m))?,
        })
    }

    pub(super) fn terminal_mut(&mut self) -> &mut [T] {
        self.terminal
    }

    /// Takes a checked definition's model and bounds, and runs Riccati's recursion back from the
    /// terminal cost, which is set already.
    pub(super) fn define(&mut self, definition: &MpcDef<'_, T>, scratch: &mut [T]) -> Option<()> {
        let MpcSize { states: n, inputs: m, horizon, .. } = self.size;
        self.regulator.set(&definition.matrices);
        copy(zeroed(self.drift), definition.drift);
        let slots = rows_mut(zeroed(self.coefficients), n + m).zip(self.terms.iter_mut());
        for ((coefficients, sum), bound) in slots.zip(definition.bounds) {
            *sum = match bound.terms {
                Terms::State(index) => Sum::State(index),
                Terms::Linear { states, inputs } => {
                    copy(coefficients, states);
                    copy(coefficients.get_mut(n..)?, inputs);
                    if inputs.iter().all(|&c| c == T::ZERO) {
                        Sum::States
                    } else {
                        Sum::StatesAndInputs
                    }
                }
            };
        }
        let (cost, scratch) = scratch.split_at_mut_checked(n * n)?;
        copy(cost, self.terminal);
        for step in (0..horizon).rev() {
            add_times(zeroed(part_mut(self.weighted_drift, step, n)?), T::ONE, cost, self.drift);
            let gain = part_mut(self.gains, step, m * n)?;
            self.regulator.gain(cost, gain, part_mut(self.roots, step, m * m)?, scratch)?;
            self.regulator.step_back(gain, cost, scratch)?;
        }
        Some(())
    }

    /// Stores references with a row for each step, one row for all, or none for zeros. Says whether
    /// they have changed.
    pub(super) fn set_reference(&mut self, states: &[T], inputs: &[T]) -> bool {
        let mut changed = false;
        for (stored, given) in
            [(&mut *self.state_reference, states), (&mut *self.input_reference, inputs)]
        {
            let mut next = 0;
            for stored in stored {
                let value = given.get(next).copied().unwrap_or(T::ZERO);
                changed |= core::mem::replace(stored, value) != value;
                next = if next + 1 < given.len() { next + 1 } else { 0 };
            }
        }
        changed
    }

    /// Finds each step's feedforward, from the references `x̄` and `ū` and the drift `c`, or
    /// from a `unit` of one entry of `ū` alone.
    ///
    /// With a cost to come of `xᵀ P x + 2 pᵀ x`, let `h = p + P c` and `e = R ū − Bᵀ h`. Then
    /// `f = C Cᵀ e`, and a step earlier `p = Aᵀ h + Kᵀ e − Q x̄`.
    fn find_feedforward(&mut self, unit: Option<usize>) -> Option<()> {
        let MpcSize { states: n, inputs: m, horizon, .. } = self.size;
        let ([mut h, mut p, e, whitened], model) =
            (cut(self.vectors, [n, n, m, m])?, &self.regulator);
        p.fill(T::ZERO);
        for step in (0..horizon).rev() {
            core::mem::swap(&mut h, &mut p);
            if let Some(input) = unit {
                copy(e, part(model.r, input, m)?);
            } else {
                let weight = if step + 1 == horizon { &*self.terminal } else { &*model.q };
                add_transposed_times(h, -T::ONE, weight, part(self.state_reference, step, n)?);
                add_scaled(h, T::ONE, part(self.weighted_drift, step, n)?);
                add_transposed_times(
                    zeroed(e),
                    T::ONE,
                    model.r,
                    part(self.input_reference, step, m)?,
                );
            }
            add_transposed_times(e, -T::ONE, model.b, h);
            let root = part(self.roots, step, m * m)?;
            add_transposed_times(zeroed(whitened), T::ONE, root, e);
            add_times(zeroed(part_mut(self.feedforward, step, m)?), T::ONE, root, whitened);
            add_transposed_times(zeroed(p), T::ONE, model.a, h);
            add_transposed_times(p, T::ONE, part(self.gains, step, m * n)?, e);
        }
        Some(())
    }

    /// Runs the model, and gives each row of the quadratic program that it reaches, by its index, to
    /// `visit` with its value.
    pub(super) fn run(
        &mut self,
        excitation: Excitation<'_, T>,
        visit: &mut dyn FnMut(usize, T),
    ) -> Option<()> {
        let MpcSize { states: n, inputs: m, horizon, bounds } = self.size;
        match excitation {
            Excitation::Wanted(input) => self.find_feedforward(Some(input))?,
            Excitation::Reference => self.find_feedforward(None)?,
            _ => {}
        }
        let [mut x, mut next, u] = cut(zeroed(self.vectors), [n, n, m])?;
        let mut first = 0;
        match excitation {
            Excitation::State(index) => *x.get_mut(index)? = T::ONE,
            Excitation::Variable { step, .. } => first = step,
            Excitation::Wanted(_) | Excitation::Reference => {}
            Excitation::Inputs { state, .. } => copy(x, state),
        }
        for step in first..horizon {
            add_times(zeroed(u), -T::ONE, part(self.gains, step, m * n)?, x);
            next.fill(T::ZERO);
            match excitation {
                Excitation::Variable { input, .. } if step == first => {
                    for (u, row) in u.iter_mut().zip(rows(part(self.roots, step, m * m)?, m)) {
                        *u = *row.get(input)?;
                    }
                }
                Excitation::State(_) | Excitation::Variable { .. } => {}
                Excitation::Wanted(_) => add_scaled(u, T::ONE, part(self.feedforward, step, m)?),
                Excitation::Reference => {
                    add_scaled(u, T::ONE, part(self.feedforward, step, m)?);
                    copy(next, self.drift);
                }
                Excitation::Inputs { inputs, .. } => {
                    copy(u, part(inputs, step, m)?);
                    copy(next, self.drift);
                }
            }
            add_times(next, T::ONE, self.regulator.a, x);
            add_times(next, T::ONE, self.regulator.b, u);

            u.iter().enumerate().for_each(|(i, &u)| visit(step * m + i, u));
            for (i, (sum, coefficients)) in
                self.terms.iter().zip(rows(self.coefficients, n + m)).enumerate()
            {
                let value = match *sum {
                    Sum::State(index) => *next.get(index)?,
                    Sum::States => dot(coefficients, next),
                    Sum::StatesAndInputs => dot(coefficients, x) + dot(coefficients.get(n..)?, u),
                };
                visit(horizon * m + step * bounds + i, value);
            }
            core::mem::swap(&mut x, &mut next);
        }
        Some(())
    }
}

/// One step's `length` values.
fn part<T>(values: &[T], step: usize, length: usize) -> Option<&[T]> {
    values.get(step * length..)?.get(..length)
}

fn part_mut<T>(values: &mut [T], step: usize, length: usize) -> Option<&mut [T]> {
    values.get_mut(step * length..)?.get_mut(..length)
}
