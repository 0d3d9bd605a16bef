//! External torques and a payload, from the joints' motion and the motors' torques.

use super::loads::LossesChoice;
use super::{Loaded, Robot, find_frame, with_robot};
use crate::array::Array;
use crate::batch;
use crate::error::refused;
use crate::precision::{Either, either, lock};
use kinelet_math::Real;
use kinelet_robot::{PayloadEstimator, RobotError, Sample};
use kinelet_state::{Time, Word};
use pyo3::prelude::*;
use self_cell::{MutBorrow, self_cell};
use std::sync::Mutex;

/// Estimates the torques that the surroundings put on a robot's joints, with no force sensor.
///
/// `bandwidth` is in rad/s, and so is `smoothing`, a second lag for noisy velocities. It follows
/// the robot's gravity and payload; `losses` is as for `Robot.inverse_dynamics`.
#[pyclass(frozen, module = "kinelet")]
pub(crate) struct MomentumObserver {
    robot: Py<Robot>,
    losses: LossesChoice,
    cell: Mutex<Cell>,
}

type Observer<'a, T> = kinelet_robot::MomentumObserver<'a, T>;
type AnyObserver<'a> = Either<Observer<'a, f32>, Observer<'a, f64>>;

self_cell! {
    struct Cell {
        owner: MutBorrow<Vec<Word>>,
        #[not_covariant]
        dependent: AnyObserver,
    }
}

fn duration(name: &str, seconds: f64) -> PyResult<Time> {
    Time::from_secs_f64(seconds)
        .ok_or_else(|| refused(format!("`{name}` must be zero or more seconds")))
}

impl<T: Real> Loaded<'_, T> {
    fn observer<'m>(
        &self,
        memory: &'m mut Vec<Word>,
        rates: [f64; 2],
    ) -> Result<Observer<'m, T>, RobotError> {
        let ((_, [n]), [bandwidth, smoothing]) = (self.shapes(), rates.map(T::of));
        memory.resize(Observer::<T>::words(n), Word::UNINIT);
        let mut observer = Observer::new(n, bandwidth, memory)?;
        observer.set_bandwidth(bandwidth, smoothing).map(|()| observer)
    }

    fn observe(
        &mut self,
        py: Python<'_>,
        observer: &mut Observer<'_, T>,
        (elapsed, losses): (Time, LossesChoice),
        [q, v, tau]: [&Array; 3],
    ) -> PyResult<[Array; 1]> {
        let ((nq, nv), loads) = (self.shapes(), self.standing.loads(losses));
        let (inputs, dynamics) =
            ([("q", q, &nq[..]), ("v", v, &nv), ("tau", tau, &nv)], self.controller.dynamics_mut());
        batch::map(py, inputs, [&nv], |[q, v, tau], [external]| {
            let torques = observer.update(dynamics, &loads, &Sample::new(elapsed, q, v, tau));
            torques.map(|torques| external.copy_from_slice(torques))
        })
    }

    fn estimate_payload(
        &mut self,
        py: Python<'_>,
        (frame, min_speed): (&str, f64),
        (step, losses): (Time, LossesChoice),
        [q, v, tau]: [&Array; 3],
    ) -> PyResult<(f64, Array)> {
        let ((nq, nv), loads) = (self.shapes(), self.standing.loads(losses));
        let mut memory = vec![Word::UNINIT; PayloadEstimator::<T>::words(nv[0])];
        let mut estimator =
            PayloadEstimator::new(nv[0], find_frame(&self.model, frame)?, &mut memory)
                .map_err(refused)?;
        estimator.set_min_speed(T::of(min_speed)).map_err(refused)?;
        let (inputs, dynamics) =
            ([("q", q, &nq[..]), ("v", v, &nv), ("tau", tau, &nv)], self.controller.dynamics_mut());
        let [] = batch::map(py, inputs, [], |[q, v, tau], []| {
            estimator.update(dynamics, &loads, &Sample::new(step, q, v, tau))
        })?;
        let payload = estimator
            .estimate()
            .ok_or_else(|| refused("no sample shows a payload's weight or inertia at a joint"))?;
        Ok((payload.mass().as_f64(), Array::of(payload.center_of_mass().iter().copied())))
    }
}

#[pymethods]
impl MomentumObserver {
    #[new]
    #[pyo3(signature = (robot, bandwidth, smoothing=None, losses=LossesChoice::Model))]
    #[pyo3(text_signature = "(robot, bandwidth, smoothing=None, losses=True)")]
    fn new(
        py: Python<'_>,
        robot: Py<Robot>,
        bandwidth: f64,
        smoothing: Option<f64>,
        losses: LossesChoice,
    ) -> PyResult<Self> {
        let rates = [bandwidth, smoothing.unwrap_or(f64::INFINITY)];
        let cell = Cell::try_new(MutBorrow::new(Vec::new()), |memory| {
            lock(py, &robot.get().cell).with_dependent(|_, any| match any {
                Either::F32(it) => it.observer(memory.borrow_mut(), rates).map(Either::F32),
                Either::F64(it) => it.observer(memory.borrow_mut(), rates).map(Either::F64),
            })
        });
        Ok(Self { cell: Mutex::new(cell.map_err(refused)?), robot, losses })
    }

    /// The external torques, given the state and the `tau` that the motors gave over the `elapsed`
    /// seconds before it. A batch is a run of such samples. The first sample only starts it.
    fn update(
        &self,
        py: Python<'_>,
        elapsed: f64,
        q: Array,
        v: Array,
        tau: Array,
    ) -> PyResult<Array> {
        let (settings, run) = ((duration("elapsed", elapsed)?, self.losses), [&q, &v, &tau]);
        let [external] = lock(py, &self.cell).with_dependent_mut(|_, observer| {
            lock(py, &self.robot.get().cell).with_dependent_mut(|_, robot| {
                match (robot, observer) {
                    (Either::F32(it), Either::F32(observer)) => {
                        it.observe(py, observer, settings, run)
                    }
                    (Either::F64(it), Either::F64(observer)) => {
                        it.observe(py, observer, settings, run)
                    }
                    _ => unreachable!("an observer has its robot's precision"),
                }
            })
        })?;
        Ok(external)
    }

    /// Starts again from zero, as after a gap in the samples or a change of payload.
    fn reset(&self, py: Python<'_>) {
        lock(py, &self.cell).with_dependent_mut(|_, any| either!(any, it => it.reset()));
    }
}

#[pymethods]
impl Robot {
    /// The mass and the centre of a payload on `frame`, as the chip's estimator has them at the end
    /// of a run: a row of `q`, `v` and `tau` for every `time_step`. It forgets over 10 s.
    ///
    /// A joint is left out while it is slower than `min_speed`; set that for one that sticks.
    #[pyo3(signature = (frame, time_step, q, v, tau, losses=LossesChoice::Model, min_speed=0.0))]
    #[pyo3(text_signature = "($self, frame, time_step, q, v, tau, losses=True, min_speed=0.0)")]
    #[allow(clippy::too_many_arguments, reason = "Python names them")]
    fn estimate_payload(
        &self,
        py: Python<'_>,
        frame: &str,
        time_step: f64,
        q: Array,
        v: Array,
        tau: Array,
        losses: LossesChoice,
        min_speed: f64,
    ) -> PyResult<(f64, Array)> {
        let settings = (duration("time_step", time_step)?, losses);
        with_robot!(self, py, |it| it.estimate_payload(
            py,
            (frame, min_speed),
            settings,
            [&q, &v, &tau]
        ))
    }
}
