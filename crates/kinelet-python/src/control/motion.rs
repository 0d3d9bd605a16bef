//! `Move`: jerk-limited motion of several axes.

use super::each;
use crate::array::Array;
use crate::error::refused;
use crate::precision::{self, Either, either};
use kinelet_control::{Limits, MotionState, Target, Trajectory};
use kinelet_math::Real;
use kinelet_model::Precision;
use kinelet_state::Time;
use pyo3::prelude::*;

type Axes<T> = Vec<kinelet_control::Move<T>>;

/// A jerk-limited move in the least time, from any state to rest at `target`.
///
/// Each argument has a value for each axis, or one for all. With `to_velocity`, `target` is a velocity
/// instead. The axes arrive together unless `synchronized` is False. A move that would pass `lower` or
/// `upper` is refused. To retarget, make a new move from `at(t)`.
#[pyclass(frozen, module = "kinelet")]
pub(super) struct Move {
    axes: Either<Axes<f32>, Axes<f64>>,
    /// Empty if every argument was a lone number.
    shape: Vec<usize>,
}

const NAMES: [&str; 7] = [
    "position",
    "velocity",
    "acceleration",
    "target",
    "max_velocity",
    "max_acceleration",
    "max_jerk",
];

struct Request {
    /// Those of `NAMES`.
    arrays: [Array; 7],
    range: [Option<Array>; 2],
    to_velocity: bool,
    synchronized: bool,
}

impl Request {
    fn plan<T: Real>(&self, count: usize) -> PyResult<Axes<T>> {
        let read = |(name, array)| each::<T>(name, Some(array), count, 0.0);
        let columns: Vec<_> =
            NAMES.into_iter().zip(&self.arrays).map(read).collect::<PyResult<_>>()?;
        let lower = each::<T>("lower", self.range[0].as_ref(), count, f64::NEG_INFINITY)?;
        let upper = each::<T>("upper", self.range[1].as_ref(), count, f64::INFINITY)?;
        let (mut states, mut targets, mut limits) = (Vec::new(), Vec::new(), Vec::new());
        for i in 0..count {
            let [p, v, a, target, speed, acceleration, jerk] =
                std::array::from_fn(|k| columns[k][i]);
            states.push(MotionState::new(p, v, a));
            targets.push(if self.to_velocity {
                Target::Velocity(target)
            } else {
                Target::Position(target)
            });
            limits.push(Limits::new(speed, acceleration, jerk).range(lower[i], upper[i]));
        }
        let mut memory = super::memory(Trajectory::<T>::words(count))?;
        let mut trajectory = Trajectory::new(&limits, &columns[0], &mut memory).map_err(refused)?;
        trajectory.set_synchronized(self.synchronized);
        trajectory.restart(&states, &targets).map_err(refused)?;
        Ok(trajectory.moves().to_vec())
    }
}

#[pymethods]
impl Move {
    #[new]
    #[pyo3(signature = (
        position, velocity, acceleration, target, max_velocity, max_acceleration, max_jerk,
        *, lower=None, upper=None, to_velocity=false, synchronized=true, precision="f64",
    ))]
    #[expect(clippy::too_many_arguments, reason = "they are Python's keywords")]
    fn new(
        position: Array,
        velocity: Array,
        acceleration: Array,
        target: Array,
        max_velocity: Array,
        max_acceleration: Array,
        max_jerk: Array,
        lower: Option<Array>,
        upper: Option<Array>,
        to_velocity: bool,
        synchronized: bool,
        precision: &str,
    ) -> PyResult<Self> {
        let arrays =
            [position, velocity, acceleration, target, max_velocity, max_acceleration, max_jerk];
        let range = [lower, upper];
        let mut given = arrays.iter().chain(range.iter().flatten());
        let length = given.find_map(|array| array.shape.first().copied());
        let request = Request { arrays, range, to_velocity, synchronized };
        let axes = match precision::parse(precision)? {
            Precision::F32 => Either::F32(request.plan(length.unwrap_or(1))?),
            _ => Either::F64(request.plan(length.unwrap_or(1))?),
        };
        Ok(Self { axes, shape: Vec::from_iter(length) })
    }

    /// The seconds after which no velocity changes.
    #[getter]
    fn duration(&self) -> f64 {
        let longest = either!(&self.axes, axes => axes.iter().map(|axis| axis.duration()).max());
        longest.unwrap_or_default().seconds()
    }

    /// The position, velocity and acceleration `t` seconds after the start. An array of times gives
    /// a row for each.
    fn at(&self, t: Array) -> PyResult<(Array, Array, Array)> {
        let shape = [&t.shape[..], &self.shape].concat();
        let mut results = [(); 3].map(|()| Array { shape: shape.clone(), values: Vec::new() });
        for &seconds in &t.values {
            if seconds.is_nan() {
                return Err(refused("`t` must be a number"));
            }
            let mut push = |state: [f64; 3]| {
                results.iter_mut().zip(state).for_each(|(result, value)| result.values.push(value));
            };
            match &self.axes {
                // With the integer time that firmware has, for the same bits.
                Either::F32(axes) => {
                    let time = Time::from_secs_f64(seconds.clamp(0.0, 4e9)).unwrap_or_default();
                    axes.iter().for_each(|axis| push(widened(axis.at(time))));
                }
                Either::F64(axes) => {
                    axes.iter().for_each(|axis| push(widened(axis.at_seconds(seconds))))
                }
            }
        }
        Ok(results.into())
    }
}

fn widened<T: Real>(state: MotionState<T>) -> [f64; 3] {
    [state.position, state.velocity, state.acceleration].map(T::as_f64)
}
