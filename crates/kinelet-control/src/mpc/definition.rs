//! What a predictive controller is made from.

use kinelet_math::{Real, all_finite};
use kinelet_solver::qp::{MatrixView, QpError};

/// The sizes that a controller's memory depends on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct MpcSize {
    pub(super) states: usize,
    pub(super) inputs: usize,
    pub(super) horizon: usize,
    pub(super) bounds: usize,
}

impl MpcSize {
    /// With bounds on the inputs only.
    pub const fn new(states: usize, inputs: usize, horizon: usize) -> Self {
        Self { states, inputs, horizon, bounds: 0 }
    }

    /// With this many [`Bound`]s besides.
    #[must_use]
    pub const fn bounds(mut self, count: usize) -> Self {
        self.bounds = count;
        self
    }

    /// The length of a state.
    pub const fn states(&self) -> usize {
        self.states
    }

    /// The length of an input.
    pub const fn inputs(&self) -> usize {
        self.inputs
    }

    /// The number of steps.
    pub const fn horizon(&self) -> usize {
        self.horizon
    }

    /// The inputs of the whole horizon. Theirs are the first rows of the quadratic program.
    pub(super) const fn variables(&self) -> usize {
        self.horizon.saturating_mul(self.inputs)
    }

    /// What a solve is given: the state, and an input to stay near.
    pub(super) const fn parameters(&self) -> usize {
        self.states.saturating_add(self.inputs)
    }

    /// The inputs' rows, then each step's bounds.
    pub(super) const fn rows(&self) -> usize {
        self.horizon.saturating_mul(self.inputs.saturating_add(self.bounds))
    }
}

/// Bounds on a state, or on a sum of states and inputs, in every step of the horizon.
///
/// One on states alone holds after each step. One with inputs in it holds at the start of each.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Bound<'a, T> {
    pub(super) terms: Terms<'a, T>,
    pub(super) lower: T,
    pub(super) upper: T,
    pub(super) weight: T,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Terms<'a, T> {
    State(usize),
    Linear { states: &'a [T], inputs: &'a [T] },
}

impl<'a, T: Real> Bound<'a, T> {
    /// `lower ≤ x[index] ≤ upper`. Either may be infinite.
    pub const fn state(index: usize, lower: T, upper: T) -> Self {
        Self { terms: Terms::State(index), lower, upper, weight: T::INFINITY }
    }

    /// `lower ≤ states · x + inputs · u ≤ upper`. An empty slice stands for zeros.
    pub const fn linear(states: &'a [T], inputs: &'a [T], lower: T, upper: T) -> Self {
        Self { terms: Terms::Linear { states, inputs }, lower, upper, weight: T::INFINITY }
    }

    /// Lets it be passed by `s`, at a cost of `weight s²` in each step.
    pub const fn soft(mut self, weight: T) -> Self {
        self.weight = weight;
        self
    }

    pub(super) fn check(&self, index: usize, size: &MpcSize) -> Result<(), QpError> {
        QpError::check_bounds(&[self.lower], &[self.upper], 1)
            .or(Err(QpError::Bounds { index }))?;
        let valid = self.weight > T::ZERO && all_finite(&[T::ONE / self.weight]);
        QpError::require(valid, "a soft bound's weight", "positive")?;
        match self.terms {
            Terms::State(i) => {
                QpError::require(i < size.states, "a bound's index", "that of a state")
            }
            Terms::Linear { states, inputs } => {
                check_optional("a bound's states", states, size.states)?;
                check_optional("a bound's inputs", inputs, size.inputs)
            }
        }
    }
}

/// Refuses `values` unless they are empty, or as many as `needed` and finite.
pub(super) fn check_optional<T: Real>(
    of: &'static str,
    values: &[T],
    needed: usize,
) -> Result<(), QpError> {
    if values.is_empty() { Ok(()) } else { QpError::check_vector(of, values, needed) }
}

/// The model, cost and bounds of an [`Mpc`](crate::Mpc), which copies them.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct MpcDef<'a, T> {
    pub(super) matrices: [MatrixView<'a, T>; 4],
    pub(super) horizon: usize,
    pub(super) terminal: Option<MatrixView<'a, T>>,
    pub(super) drift: &'a [T],
    pub(super) input_bounds: Option<[&'a [T]; 2]>,
    pub(super) bounds: &'a [Bound<'a, T>],
}

impl<'a, T: Real> MpcDef<'a, T> {
    /// For `x′ = a x + b u`, at a cost of `uᵀ r u + x′ᵀ q x′` in each of `horizon` steps. `q` must
    /// be positive semidefinite and `r` positive definite.
    pub fn new(
        a: impl Into<MatrixView<'a, T>>,
        b: impl Into<MatrixView<'a, T>>,
        q: impl Into<MatrixView<'a, T>>,
        r: impl Into<MatrixView<'a, T>>,
        horizon: usize,
    ) -> Self {
        let matrices = [a.into(), b.into(), q.into(), r.into()];
        Self { matrices, horizon, terminal: None, drift: &[], input_bounds: None, bounds: &[] }
    }

    /// The weight of the last state, in place of `q`. The default is the cost of an endless horizon,
    /// which makes the controller an [`Lqr`](crate::Lqr) wherever no bound is met.
    pub fn terminal(mut self, weight: impl Into<MatrixView<'a, T>>) -> Self {
        self.terminal = Some(weight.into());
        self
    }

    /// What each step adds to the state, whatever the input.
    pub const fn drift(mut self, drift: &'a [T]) -> Self {
        self.drift = drift;
        self
    }

    /// The least and the greatest value of each input. These are never passed.
    pub const fn input_bounds(mut self, lower: &'a [T], upper: &'a [T]) -> Self {
        self.input_bounds = Some([lower, upper]);
        self
    }

    /// The other bounds.
    pub const fn bounds(mut self, bounds: &'a [Bound<'a, T>]) -> Self {
        self.bounds = bounds;
        self
    }

    /// Its sizes.
    pub const fn size(&self) -> MpcSize {
        let (a, b) = (&self.matrices[0], &self.matrices[1]);
        MpcSize::new(a.rows(), b.columns(), self.horizon).bounds(self.bounds.len())
    }
}
