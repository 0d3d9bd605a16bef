//! Linear model predictive control, as a least-distance problem.

mod definition;
mod prediction;

pub use definition::{Bound, MpcDef, MpcSize};

use kinelet_math::{Real, all_finite, clamp, max};
use kinelet_solver::qp::dense::{copy, dot, rows};
use kinelet_solver::qp::{LeastDistance, QpError, QpReport, QpSize, QpStatus};
use kinelet_state::{Arena, Word};

use crate::product::{symmetrize, zeroed};
use crate::regulator::{self, matrix_words};
use crate::riccati::Drifting;
use crate::{ControlError, Lqr};
use definition::check_optional;
use prediction::{Excitation, Prediction};

/// When the hard bounds cannot hold, to pass one costs this many times what it costs to move its
/// value as far.
const RELAXED_WEIGHT: f64 = 1e4;

/// A linear model predictive controller. Each solve plans the inputs of the whole horizon.
///
/// Whatever happens, [`input`](Self::input) is within its bounds. The status says how good it is:
///
/// | status | the plan is |
/// |---|---|
/// | `Optimal` | the best within the bounds |
/// | `Infeasible` | the best with the hard [`Bound`]s made soft and stiff, since they cannot all hold |
/// | `Unfinished` | the last iterate, clipped; the next solve goes on from it |
/// | an error | the last one |
///
/// ```
/// use kinelet_control::{Bound, Mpc, MpcDef, MpcSize, QpStatus};
/// use kinelet_state::Word;
///
/// // A 1 kg mass, in steps of 0.1 s, with at most 2 N and 0.5 m/s.
/// let (a, b) = ([[1.0_f32, 0.1], [0.0, 1.0]], [[0.005], [0.1]]);
/// let speed = [Bound::state(1, -0.5, 0.5)];
/// let definition = MpcDef::new(&a, &b, &[[10.0, 0.0], [0.0, 0.0]], &[[0.1]], 10)
///     .input_bounds(&[-2.0], &[2.0])
///     .bounds(&speed);
/// let mut memory = [Word::UNINIT; Mpc::<f32>::words(MpcSize::new(2, 1, 10).bounds(1))];
/// let mut mpc = Mpc::new(&definition, &mut memory)?;
///
/// assert_eq!(mpc.solve(&[-3.0, 0.4])?.status(), QpStatus::Optimal);
/// assert!((mpc.input()[0] - 1.0).abs() < 1e-4);
/// # Ok::<(), kinelet_control::ControlError>(())
/// ```
#[derive(Debug)]
pub struct Mpc<'m, T> {
    size: MpcSize,
    prediction: Prediction<'m, T>,
    problem: LeastDistance<'m, T>,
    /// Each row's offset is its `baseline`, plus its row of `response` times the `parameters`.
    response: &'m mut [T],
    /// The state, then the input that is wanted in every step.
    parameters: &'m mut [T],
    baseline: &'m mut [T],
    /// Each bound's compliance as given, and when relaxed.
    compliances: &'m mut [[T; 2]],
    plan: &'m mut [T],
    scratch: &'m mut [Word],
    limit: u32,
    relaxed: bool,
    /// Whether the last definition and reference were taken without overflow.
    has_model: bool,
    has_reference: bool,
}

impl<'m, T: Real> Mpc<'m, T> {
    /// The words of memory for a controller of this size.
    pub const fn words(size: MpcSize) -> usize {
        LeastDistance::<T>::words(Self::problem_size(size))
            .saturating_add(Lqr::<T>::words(size.states, size.inputs))
            .saturating_add(Prediction::<T>::words(size))
            .saturating_add(matrix_words::<T>(size.rows(), size.parameters()))
            .saturating_add(Arena::words::<T>(size.parameters()))
            .saturating_add(Arena::words::<T>(size.rows()))
            .saturating_add(Arena::words::<[T; 2]>(size.bounds))
            .saturating_add(Arena::words::<T>(size.variables()))
    }

    const fn problem_size(size: MpcSize) -> QpSize {
        QpSize::new(size.variables(), size.rows()).soft(size.horizon.saturating_mul(size.bounds))
    }

    /// A controller with a reference of zero, in at least [`words`](Self::words) of `memory`.
    pub fn new(
        definition: &MpcDef<'_, T>,
        mut memory: &'m mut [Word],
    ) -> Result<Self, ControlError> {
        let size = definition.size();
        QpError::require(size.horizon > 0, "the horizon", "at least 1")?;
        QpError::require(size.states > 0 && size.inputs > 0, "b", "at least 1 by 1")?;
        let (small, problem_size) =
            (QpError::Memory { needed: Self::words(size) }, Self::problem_size(size));
        let problem =
            memory.split_off_mut(..LeastDistance::<T>::words(problem_size)).ok_or(small)?;
        let scratch =
            memory.split_off_mut(..Lqr::<T>::words(size.states, size.inputs)).ok_or(small)?;
        let (problem, mut arena) = (LeastDistance::new(problem_size, problem)?, Arena::new(memory));
        let mut mpc = Self {
            size,
            prediction: Prediction::new(size, &mut arena).ok_or(small)?,
            response: arena
                .take(size.rows().saturating_mul(size.parameters()), T::ZERO)
                .ok_or(small)?,
            parameters: arena.take(size.parameters(), T::ZERO).ok_or(small)?,
            baseline: arena.take(size.rows(), T::ZERO).ok_or(small)?,
            compliances: arena.take(size.bounds, [T::ZERO; 2]).ok_or(small)?,
            plan: arena.take(size.variables(), T::ZERO).ok_or(small)?,
            limit: problem.default_limit(),
            problem,
            scratch,
            relaxed: false,
            has_model: false,
            has_reference: false,
        };
        mpc.replace(definition)?;
        Ok(mpc)
    }

    /// Takes another model, cost and bounds of the same size. The reference and the warm start stay.
    ///
    /// A definition that is refused changes nothing, unless its numbers overflow: then solves are
    /// refused until another is given. One with its own terminal cost saves solving for an [`Lqr`].
    pub fn replace(&mut self, definition: &MpcDef<'_, T>) -> Result<(), ControlError> {
        self.check(definition)?;
        let names = ["a", "b", "q", "r"];
        let terminal = match definition.terminal {
            Some(terminal) => terminal,
            None => {
                Lqr::design(&definition.matrices, names, Drifting::Allowed, self.scratch)?.cost()
            }
        };
        terminal.copy_to(self.prediction.terminal_mut());
        symmetrize(self.prediction.terminal_mut(), self.size.states);

        match definition.input_bounds {
            Some([lower, upper]) => self.set_input_bounds(lower, upper)?,
            None => {
                (0..self.size.inputs).for_each(|i| self.bound_input(i, -T::INFINITY, T::INFINITY))
            }
        }
        for (index, bound) in definition.bounds.iter().enumerate() {
            self.set_bound(index, bound.lower, bound.upper)?;
        }
        self.has_model = self.condense(definition).is_some();
        if !self.has_model {
            return Err(QpError::NotFinite.into());
        }
        self.follow_reference()
    }

    /// Makes the cost count the departures from these `states` and `inputs`. Each has a row for every
    /// step, one row for all, or none for zeros. The first row of `states` is for after the first step.
    ///
    /// To arrive exactly, give the inputs that keep the model on those states. To change only one
    /// row of inputs, as a safety filter does in each tick, costs next to nothing.
    pub fn set_reference(&mut self, states: &[T], inputs: &[T]) -> Result<(), ControlError> {
        for (name, values, row) in [
            ("the reference states", states, self.size.states),
            ("the reference inputs", inputs, self.size.inputs),
        ] {
            check_optional(
                name,
                values,
                if values.len() > row { row * self.size.horizon } else { row },
            )?;
        }
        let (steady, varying) =
            if inputs.len() > self.size.inputs { (&[][..], inputs) } else { (inputs, &[][..]) };
        copy(zeroed(self.parameters.get_mut(self.size.states..).unwrap_or_default()), steady);
        let changed = self.prediction.set_reference(states, varying);
        if changed || !self.has_reference { self.follow_reference() } else { Ok(()) }
    }

    /// Moves the bounds of the inputs, which costs next to nothing, and clips the plan to them.
    pub fn set_input_bounds(&mut self, lower: &[T], upper: &[T]) -> Result<(), ControlError> {
        QpError::check_bounds(lower, upper, self.size.inputs)?;
        for (i, (&lower, &upper)) in lower.iter().zip(upper).enumerate() {
            self.bound_input(i, lower, upper);
        }
        Ok(())
    }

    /// Moves the [`Bound`] with this index, which costs next to nothing.
    pub fn set_bound(&mut self, index: usize, lower: T, upper: T) -> Result<(), ControlError> {
        QpError::require(index < self.size.bounds, "the index", "that of a bound")?;
        QpError::check_bounds(&[lower], &[upper], 1).or(Err(QpError::Bounds { index }))?;
        let rows = self.problem.rows_mut().iter_mut().skip(self.size.variables() + index);
        rows.step_by(self.size.bounds.max(1))
            .for_each(|row| (row.lower, row.upper) = (lower, upper));
        Ok(())
    }

    /// Limits the work of a solve. The default is not expected to be reached.
    ///
    /// While the hard bounds cannot hold, each solve spends some of the limit on finding that out
    /// again, so under a small one they may all end `Unfinished`. Soft bounds avoid that.
    pub fn set_max_iterations(&mut self, limit: u32) {
        self.limit = limit;
    }

    /// Makes the next solve independent of earlier ones.
    pub fn forget(&mut self) {
        self.problem.forget();
    }

    /// Plans from the present `state`. The report's violation is that of the [`Bound`]s by the plan.
    pub fn solve(&mut self, state: &[T]) -> Result<QpReport<T>, ControlError> {
        QpError::check_vector("the state", state, self.size.states)?;
        if !(self.has_model && self.has_reference) {
            return Err(QpError::NotFinite.into());
        }
        copy(self.parameters, state);
        let wants = self.parameters.iter().skip(state.len()).any(|&input| input != T::ZERO);
        let parameters = if wants { &*self.parameters } else { state };
        let terms = rows(self.response, self.parameters.len()).zip(self.baseline.iter());
        for (row, (response, &baseline)) in self.problem.rows_mut().iter_mut().zip(terms) {
            row.offset = baseline + dot(response, parameters);
        }
        if self.relaxed {
            self.set_relaxed(false)?;
        }
        let mut report = self.problem.solve(self.limit)?;
        let (mut status, mut iterations) = (report.status(), report.iterations());
        if status == QpStatus::Infeasible {
            self.set_relaxed(true)?;
            report = self.problem.solve(self.limit.saturating_sub(iterations))?;
            iterations += report.iterations();
            if report.status() == QpStatus::Unfinished {
                status = QpStatus::Unfinished;
            }
        }
        for (input, row) in self.plan.iter_mut().zip(self.problem.rows()) {
            *input = clamp(row.value(), row.lower, row.upper);
        }
        let finished = report.status() == QpStatus::Optimal;
        let violation = if finished { report.violation() } else { self.violation(state) };
        Ok(QpReport::new(status, iterations, violation))
    }

    /// Its sizes.
    pub fn size(&self) -> MpcSize {
        self.size
    }

    /// The input to apply now.
    pub fn input(&self) -> &[T] {
        self.plan.get(..self.size.inputs).unwrap_or_default()
    }

    /// The inputs of the whole horizon, a row for each step.
    pub fn plan(&self) -> &[T] {
        self.plan
    }

    fn check(&mut self, definition: &MpcDef<'_, T>) -> Result<(), QpError> {
        let MpcSize { states, inputs, .. } = self.size;
        QpError::require(definition.size() == self.size, "a new definition", "of the same size")?;
        let scratch = self.take_scratch().ok_or(QpError::NotFinite)?;
        regulator::check(&definition.matrices, ["a", "b", "q", "r"], [states, inputs], scratch)?;
        if let Some(terminal) = &definition.terminal {
            regulator::check_weight(terminal, "the terminal cost", states, false, scratch)?;
        }
        check_optional("the drift", definition.drift, states)?;
        if let Some([lower, upper]) = definition.input_bounds {
            QpError::check_bounds(lower, upper, inputs)?;
        }
        definition.bounds.iter().enumerate().try_for_each(|(i, bound)| bound.check(i, &self.size))
    }

    fn take_scratch(&mut self) -> Option<&mut [T]> {
        Arena::new(self.scratch).take(scratch_length(&self.size), T::ZERO)
    }

    fn bound_input(&mut self, index: usize, lower: T, upper: T) {
        let rows = self.problem.rows_mut().iter_mut().zip(self.plan.iter_mut());
        for (row, input) in rows.skip(index).step_by(self.size.inputs.max(1)) {
            (row.lower, row.upper, *input) = (lower, upper, clamp(*input, lower, upper));
        }
    }

    /// Finds how each row depends on the parameters and on the variables.
    fn condense(&mut self, definition: &MpcDef<'_, T>) -> Option<()> {
        let (size, prediction) = (self.size, &mut self.prediction);
        prediction
            .define(definition, Arena::new(self.scratch).take(scratch_length(&size), T::ZERO)?)?;
        let mut fill = |matrix: &mut [T], columns: usize, column: usize, excitation| {
            prediction.run(excitation, &mut |row, value| {
                matrix.get_mut(row * columns + column).into_iter().for_each(|entry| *entry = value);
            })
        };
        let excitations =
            (0..size.states).map(Excitation::State).chain((0..size.inputs).map(Excitation::Wanted));
        for (column, excitation) in excitations.enumerate() {
            fill(self.response, size.parameters(), column, excitation)?;
        }
        let edited = self.problem.edit_matrix(|matrix| {
            let matrix = zeroed(matrix);
            for step in 0..size.horizon {
                for input in 0..size.inputs {
                    let column = step * size.inputs + input;
                    fill(matrix, size.variables(), column, Excitation::Variable { step, input });
                }
            }
        });
        edited.ok().filter(|()| all_finite(&*self.response))?;

        for (i, (compliances, bound)) in
            self.compliances.iter_mut().zip(definition.bounds).enumerate()
        {
            let rows =
                self.problem.rows().iter().skip(size.variables() + i).step_by(size.bounds.max(1));
            let reach = rows.fold(T::ZERO, |most, row| max(most, row.norm() * row.norm()));
            // No input moves a bound with no reach, so its weight makes no difference.
            let relaxed = if reach > T::ZERO { reach / T::of(RELAXED_WEIGHT) } else { T::ONE };
            let given = T::ONE / bound.weight;
            *compliances = [given, if given > T::ZERO { given } else { relaxed }];
        }
        self.set_relaxed(false).ok()
    }

    fn follow_reference(&mut self) -> Result<(), ControlError> {
        let mut store = |row: usize, value| {
            self.baseline.get_mut(row).into_iter().for_each(|entry| *entry = value);
        };
        let found = self.prediction.run(Excitation::Reference, &mut store);
        self.has_reference = found.is_some() && all_finite(&*self.baseline);
        if self.has_reference { Ok(()) } else { Err(QpError::NotFinite.into()) }
    }

    fn set_relaxed(&mut self, relaxed: bool) -> Result<(), QpError> {
        self.relaxed = relaxed;
        let bound =
            |row: usize| row.checked_sub(self.size.variables())?.checked_rem(self.size.bounds);
        self.problem.set_compliances(&|row| {
            let compliances = bound(row).and_then(|bound| self.compliances.get(bound));
            compliances.map_or(T::ZERO, |both| both[usize::from(relaxed)])
        })
    }

    /// The most by which the model passes a bound under the plan, which has been clipped.
    fn violation(&mut self, state: &[T]) -> T {
        let (rows, mut most) = (self.problem.rows(), T::ZERO);
        self.prediction.run(Excitation::Inputs { state, inputs: self.plan }, &mut |row, value| {
            most = rows.get(row).map_or(most, |row| max(most, row.excess(value)));
        });
        most
    }
}

/// A cost, and what a step of Riccati's recursion needs.
const fn scratch_length(size: &MpcSize) -> usize {
    size.states
        .saturating_mul(size.states)
        .saturating_add(regulator::scratch_length(size.states, size.inputs))
}
