//! The linear-quadratic regulator, and its dual, the steady Kalman filter.

use kinelet_math::Real;
use kinelet_solver::qp::{MatrixView, QpError};
use kinelet_state::{Arena, Word};

use crate::ControlError;
use crate::product::{add_times, add_transposed_times, zeroed};
use crate::regulator::{self, Regulator, matrix_words};
use crate::riccati::{self, Drifting};

/// The feedback `u = −K x` that minimises the sum of `xᵀ Q x + uᵀ R u` over an endless horizon, for
/// `x′ = A x + B u`.
///
/// ```
/// use kinelet_control::{Lqr, MatrixView};
/// use kinelet_state::Word;
///
/// // A 1 kg mass, pushed for steps of 1 ms. A world's `Linearization` gives `a()` and `b()`.
/// let (a, b) = ([[1.0_f32, 1e-3], [0.0, 1.0]], [[5e-7], [1e-3]]);
/// let mut memory = [Word::UNINIT; Lqr::<f32>::words(2, 1)];
/// let lqr = Lqr::new(&a, &b, MatrixView::diagonal(&[100.0, 0.0]), &[[1.0]], &mut memory)?;
///
/// let mut force = [0.0];
/// lqr.input(&[0.1, 0.0], &mut force)?;
/// assert!((force[0] + 1.0).abs() < 0.01);
/// # Ok::<(), kinelet_control::ControlError>(())
/// ```
#[derive(Clone, Copy, Debug)]
#[doc(alias = "dlqr", alias = "dare")]
pub struct Lqr<'m, T> {
    gain: &'m [T],
    cost: &'m [T],
    states: usize,
    inputs: usize,
}

impl<'m, T: Real> Lqr<'m, T> {
    /// The words of memory for this many states and inputs.
    pub const fn words(states: usize, inputs: usize) -> usize {
        Regulator::<T>::words(states, inputs)
            .saturating_add(matrix_words::<T>(inputs, states))
            .saturating_add(matrix_words::<T>(states, states))
            .saturating_add(Arena::words::<T>(riccati::scratch_length(states, inputs)))
    }

    /// Solves Riccati's equation, in at least [`words`](Self::words) of `memory`. `q` must be
    /// positive semidefinite and `r` positive definite. The gain is proven to stabilise the model.
    pub fn new<'a>(
        a: impl Into<MatrixView<'a, T>>,
        b: impl Into<MatrixView<'a, T>>,
        q: impl Into<MatrixView<'a, T>>,
        r: impl Into<MatrixView<'a, T>>,
        memory: &'m mut [Word],
    ) -> Result<Self, ControlError> {
        let matrices = [a.into(), b.into(), q.into(), r.into()];
        Self::design(&matrices, ["a", "b", "q", "r"], Drifting::Refused, memory)
    }

    pub(crate) fn design(
        matrices: &[MatrixView<'_, T>; 4],
        names: [&'static str; 4],
        drifting: Drifting,
        memory: &'m mut [Word],
    ) -> Result<Self, ControlError> {
        let (states, inputs) = (matrices[0].rows(), matrices[1].columns());
        let (mut arena, small) =
            (Arena::new(memory), QpError::Memory { needed: Self::words(states, inputs) });
        let mut regulator = Regulator::new(states, inputs, &mut arena).ok_or(small)?;
        let mut take = |length| arena.take(length, T::ZERO).ok_or(small);
        let (gain, cost) = (take(regulator.b.len())?, take(regulator.a.len())?);
        let scratch = take(riccati::scratch_length(states, inputs))?;
        regulator::check(matrices, names, [states, inputs], scratch)?;
        regulator.set(matrices);
        riccati::solve(&regulator, drifting, cost, gain, scratch)?;
        Ok(Self { gain, cost, states, inputs })
    }

    /// `K`, with a row for each input.
    pub fn gain(&self) -> MatrixView<'m, T> {
        MatrixView::from_rows(self.gain, self.inputs, self.states)
    }

    /// `P`: all the cost to come from the state `x` is `xᵀ P x`.
    pub fn cost(&self) -> MatrixView<'m, T> {
        MatrixView::from_rows(self.cost, self.states, self.states)
    }

    /// Sets `input` to `−K state`.
    pub fn input(&self, state: &[T], input: &mut [T]) -> Result<(), ControlError> {
        let input = zeroed(input);
        QpError::check_vector("the state", state, self.states)?;
        QpError::check_length("the input", input, self.inputs)?;
        add_times(input, -T::ONE, self.gain, state);
        Ok(())
    }
}

/// The gain that a Kalman filter settles to, for `x′ = A x + B u + noise` and `y = C x + noise`.
///
/// In each tick, [`correct`](Self::correct) the estimate, use it, and predict it with `A` and `B`.
#[derive(Clone, Copy, Debug)]
#[doc(alias = "dlqe")]
pub struct KalmanGain<'m, T> {
    /// `Lᵀ`.
    gain: &'m [T],
    covariance: &'m [T],
    states: usize,
    measurements: usize,
}

impl<'m, T: Real> KalmanGain<'m, T> {
    /// The words of memory for this many states and measurements.
    pub const fn words(states: usize, measurements: usize) -> usize {
        Lqr::<T>::words(states, measurements).saturating_add(Self::own_words(states, measurements))
    }

    const fn own_words(states: usize, measurements: usize) -> usize {
        Regulator::<T>::words(states, measurements)
            .saturating_add(matrix_words::<T>(measurements, states))
            .saturating_add(matrix_words::<T>(measurements, measurements))
            .saturating_add(Arena::words::<T>(regulator::scratch_length(states, measurements)))
    }

    /// From the covariances of the `process` noise in one step, and of the `measurement` noise, in
    /// at least [`words`](Self::words) of `memory`.
    pub fn new<'a>(
        a: impl Into<MatrixView<'a, T>>,
        c: impl Into<MatrixView<'a, T>>,
        process: impl Into<MatrixView<'a, T>>,
        measurement: impl Into<MatrixView<'a, T>>,
        memory: &'m mut [Word],
    ) -> Result<Self, ControlError> {
        let (a, c) = (a.into(), c.into());
        let (n, m) = (a.rows(), c.rows());
        a.check("a", n, n)?;
        let is_transposed = c.columns() != n && m == n;
        QpError::require(!is_transposed, "c", "transposed, to have a column for each state")?;
        c.check("c", m, n)?;
        let small = QpError::Memory { needed: Self::words(n, m) };
        let (lent, own) = memory.split_at_mut_checked(Lqr::<T>::words(n, m)).ok_or(small)?;
        let matrices = [a.transposed(), c.transposed(), process.into(), measurement.into()];
        let names = ["a", "c", "the process noise", "the measurement noise"];
        let dual =
            Lqr::design(&matrices, names, Drifting::Refused, lent).map_err(
                |error| match error {
                    ControlError::Unstabilizable => ControlError::Undetectable,
                    ControlError::Unweighted => ControlError::Unexcited,
                    other => other,
                },
            )?;

        // The dual's gain is the predictor's, (A L)ᵀ. With the identity for A, it is Lᵀ.
        let mut arena = Arena::new(own);
        let mut still = Regulator::new(n, m, &mut arena).ok_or(small)?;
        still.set(&matrices);
        for (k, entry) in still.a.iter_mut().enumerate() {
            *entry = if k.checked_rem(n.saturating_add(1)) == Some(0) { T::ONE } else { T::ZERO };
        }
        let mut take = |length| arena.take(length, T::ZERO).ok_or(small);
        let (gain, root) = (take(still.b.len())?, take(still.r.len())?);
        let scratch = take(regulator::scratch_length(n, m))?;
        still.gain(dual.cost, gain, root, scratch).ok_or(QpError::NotFinite)?;
        Ok(Self { gain, covariance: dual.cost, states: n, measurements: m })
    }

    /// `L`, with a row for each state.
    pub fn gain(&self) -> MatrixView<'m, T> {
        MatrixView::from_rows(self.gain, self.measurements, self.states).transposed()
    }

    /// The covariance of the predicted estimate's error.
    pub fn covariance(&self) -> MatrixView<'m, T> {
        MatrixView::from_rows(self.covariance, self.states, self.states)
    }

    /// Adds `L innovation` to the `estimate`, where the innovation is `y − C estimate`.
    pub fn correct(&self, estimate: &mut [T], innovation: &[T]) -> Result<(), ControlError> {
        QpError::check_length("the estimate", estimate, self.states)?;
        QpError::check_vector("the innovation", innovation, self.measurements)?;
        add_transposed_times(estimate, T::ONE, self.gain, innovation);
        Ok(())
    }
}
