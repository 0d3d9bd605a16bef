//! `Mpc`: linear model predictive control.

use super::{Flat, Matrix, Outcome, bounds, each, memory};
use crate::array::Array;
use crate::error::refused;
use crate::precision::{self, Either, either};
use kinelet_control::{Bound as RowBound, MpcDef};
use kinelet_math::Real;
use kinelet_model::Precision;
use kinelet_state::Word;
use pyo3::prelude::*;
use self_cell::{MutBorrow, self_cell};

type AnyMpc<'a> = Either<kinelet_control::Mpc<'a, f32>, kinelet_control::Mpc<'a, f64>>;

self_cell! {
    struct Cell {
        owner: MutBorrow<Vec<Word>>,
        #[not_covariant]
        dependent: AnyMpc,
    }
}

/// A linear model predictive controller for the steps `a x + b u + drift`.
///
/// It minimises the sum of `x' q x + u' r u` over `horizon` steps, with `terminal` (the LQR cost by
/// default) in place of the last `q`. A weight with one axis is a diagonal. The bounds on `x` hold
/// after each step. Those on `c x + d u` do too, or at its start in a row with inputs in it.
/// `x_weight` and `y_weight` make these soft: to pass one by `s` costs `weight s**2`.
///
/// The inputs are within their bounds whatever happens, and `status` says how good they are.
#[pyclass(module = "kinelet")]
pub(super) struct Mpc {
    cell: Cell,
    problem: Problem,
    outcome: Outcome,
}

#[derive(Clone)]
struct Problem {
    /// `a`, `b`, `q` and `r`.
    matrices: [Array; 4],
    horizon: usize,
    terminal: Option<Array>,
    drift: Option<Array>,
    inputs: [Option<Array>; 2],
    /// The lower bounds, the upper ones and the weights.
    states: [Option<Array>; 3],
    outputs: [Option<Array>; 3],
    /// `c` and `d`.
    terms: [Option<Array>; 2],
}

impl Problem {
    fn define<T: Real, R>(&self, then: impl FnOnce(&MpcDef<'_, T>) -> PyResult<R>) -> PyResult<R> {
        let [a, b, q, r] = &self.matrices;
        let (a, b) = (Matrix::<T>::new("a", a, Flat::Row)?, Matrix::new("b", b, Flat::Column)?);
        let (q, r) = (Matrix::new("q", q, Flat::Diagonal)?, Matrix::new("r", r, Flat::Diagonal)?);
        let terminal = self
            .terminal
            .as_ref()
            .map(|it| Matrix::new("terminal", it, Flat::Diagonal))
            .transpose()?;
        let (n, m) = (a.view().rows(), b.view().columns());

        let [lower, upper] = bounds::<T>("x", [&self.states[0], &self.states[1]], n)?;
        let weights = each("x_weight", self.states[2].as_ref(), n, f64::INFINITY)?;
        let bounded = (0..n).filter(|&i| lower[i] != -T::INFINITY || upper[i] != T::INFINITY);
        let mut all = Vec::from_iter(
            bounded.map(|i| RowBound::state(i, lower[i], upper[i]).soft(weights[i])),
        );

        let rows = |array: &Array| if array.shape.len() == 2 { array.shape[0] } else { 1 };
        let count = self.terms.iter().flatten().next().map_or(0, rows);
        if count == 0 && self.outputs.iter().any(Option::is_some) {
            return Err(refused("`y_min`, `y_max` and `y_weight` need `c` or `d`"));
        }
        let read = |name, array: &Option<Array>, columns: usize| match array {
            Some(array) if array.shape.len() < 2 && count == 1 => {
                array.shaped::<T>(name, &[columns])
            }
            Some(array) => array.shaped(name, &[count, columns]),
            None => Ok(vec![T::ZERO; count * columns]),
        };
        let (c, d) = (read("c", &self.terms[0], n)?, read("d", &self.terms[1], m)?);
        let [lower, upper] = bounds::<T>("y", [&self.outputs[0], &self.outputs[1]], count)?;
        let weights = each("y_weight", self.outputs[2].as_ref(), count, f64::INFINITY)?;
        all.extend((0..count).map(|i| {
            RowBound::linear(&c[i * n..][..n], &d[i * m..][..m], lower[i], upper[i])
                .soft(weights[i])
        }));

        let [lower, upper] = bounds("u", self.inputs.each_ref(), m)?;
        let drift = each("drift", self.drift.as_ref(), n, 0.0)?;
        let definition = MpcDef::new(a.view(), b.view(), q.view(), r.view(), self.horizon);
        let definition = definition.drift(&drift).input_bounds(&lower, &upper).bounds(&all);
        then(&terminal.as_ref().map_or(definition, |terminal| definition.terminal(terminal.view())))
    }

    fn build<'a, T: Real>(
        &self,
        block: &'a mut Vec<Word>,
    ) -> PyResult<kinelet_control::Mpc<'a, T>> {
        self.define(|definition| {
            *block = memory(kinelet_control::Mpc::<T>::words(definition.size()))?;
            kinelet_control::Mpc::new(definition, block).map_err(refused)
        })
    }
}

#[pymethods]
impl Mpc {
    #[new]
    #[pyo3(signature = (
        a, b, q, r, horizon, u_min=None, u_max=None, x_min=None, x_max=None, terminal=None,
        *, x_weight=None, c=None, d=None, y_min=None, y_max=None, y_weight=None, drift=None,
        max_iterations=None, precision="f64",
    ))]
    #[expect(clippy::too_many_arguments, reason = "they are Python's keywords")]
    fn new(
        a: Array,
        b: Array,
        q: Array,
        r: Array,
        horizon: usize,
        u_min: Option<Array>,
        u_max: Option<Array>,
        x_min: Option<Array>,
        x_max: Option<Array>,
        terminal: Option<Array>,
        x_weight: Option<Array>,
        c: Option<Array>,
        d: Option<Array>,
        y_min: Option<Array>,
        y_max: Option<Array>,
        y_weight: Option<Array>,
        drift: Option<Array>,
        max_iterations: Option<u32>,
        precision: &str,
    ) -> PyResult<Self> {
        let problem = Problem {
            matrices: [a, b, q, r],
            horizon,
            terminal,
            drift,
            inputs: [u_min, u_max],
            states: [x_min, x_max, x_weight],
            outputs: [y_min, y_max, y_weight],
            terms: [c, d],
        };
        let precision = precision::parse(precision)?;
        let mut cell = Cell::try_new(MutBorrow::new(Vec::new()), |block| match precision {
            Precision::F32 => problem.build(block.borrow_mut()).map(Either::F32),
            _ => problem.build(block.borrow_mut()).map(Either::F64),
        })?;
        if let Some(limit) = max_iterations {
            cell.with_dependent_mut(|_, any| either!(any, mpc => mpc.set_max_iterations(limit)));
        }
        Ok(Self { cell, problem, outcome: Outcome::default() })
    }

    /// The inputs from the state `x`, with a row for each step. Apply the first.
    fn solve(&mut self, x: Array) -> PyResult<Array> {
        let (outcome, plan) = self.cell.with_dependent_mut(|_, any| {
            either!(any, mpc => {
                let report = mpc.solve(&x.shaped("x", &[mpc.size().states()])?).map_err(refused)?;
                let shape = [mpc.size().horizon(), mpc.size().inputs()];
                PyResult::Ok((report.into(), Array::new(&shape, mpc.plan().iter().copied())))
            })
        })?;
        self.outcome = outcome;
        Ok(plan)
    }

    /// Makes the cost count the departures from these states and inputs: a row for each step, or one
    /// for all. The first row of `x` is for after the first step. What is left out is zero.
    #[pyo3(signature = (x=None, u=None))]
    fn set_reference(&mut self, x: Option<Array>, u: Option<Array>) -> PyResult<()> {
        self.cell.with_dependent_mut(|_, any| {
            either!(any, mpc => {
                let (size, horizon) = (mpc.size(), mpc.size().horizon());
                let (x, u) = (reference("x", &x, horizon, size.states())?, reference("u", &u, horizon, size.inputs())?);
                mpc.set_reference(&x, &u).map_err(refused)
            })
        })
    }

    /// Replaces the model with another of the same size. A `drift` that is left out is zero.
    #[pyo3(signature = (a, b, drift=None))]
    fn set_model(&mut self, a: Array, b: Array, drift: Option<Array>) -> PyResult<()> {
        let mut problem = Problem { drift, ..self.problem.clone() };
        (problem.matrices[0], problem.matrices[1]) = (a, b);
        self.cell.with_dependent_mut(|_, any| {
            either!(any, mpc => problem.define(|definition| mpc.replace(definition).map_err(refused)))
        })?;
        self.problem = problem;
        Ok(())
    }

    /// How the last solve ended: "optimal"; "infeasible", with the hard bounds on `x` and `y` made
    /// soft and stiff; or "unfinished", at `max_iterations`.
    #[getter]
    fn status(&self) -> Option<&'static str> {
        self.outcome.status
    }

    /// How many bounds it made active or released.
    #[getter]
    fn iterations(&self) -> u32 {
        self.outcome.iterations
    }

    /// The most by which its plan passes a bound on `x` or `y`.
    #[getter]
    fn violation(&self) -> f64 {
        self.outcome.violation
    }
}

fn reference<T: Real>(
    name: &str,
    array: &Option<Array>,
    horizon: usize,
    row: usize,
) -> PyResult<Vec<T>> {
    match array {
        Some(array) if array.shape.len() > 1 => array.shaped(name, &[horizon, row]),
        _ => each(name, array.as_ref(), row, 0.0),
    }
}
