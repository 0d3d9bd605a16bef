//! Many scenes at once, stepped across threads.

use super::{Joint, Running, Scene, UNHEARD, find, with_scene};
use crate::array::Array;
use crate::error::refused;
use crate::precision::either;
use kinelet_math::Real;
use kinelet_world::Motor;
use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyDict};
use std::collections::{BTreeMap, HashSet};
use std::sync::PoisonError;
use std::time::Instant;

/// For each joint's name, a row of values for each scene, and in it a value for each step.
type Inputs = BTreeMap<String, Array>;

/// One scene's part of the call.
struct Rollout<'a> {
    scene: &'a Scene,
    forces: Vec<(Joint, &'a [f64])>,
    targets: Vec<(Joint, &'a [f64])>,
    /// Each column's index in the scene, and this scene's row of its result.
    columns: Vec<(usize, &'a mut [f64])>,
    steps: usize,
    taken: usize,
    fault: Option<PyErr>,
}

impl Rollout<'_> {
    fn is_over(&self) -> bool {
        self.taken == self.steps || self.fault.is_some()
    }

    /// Steps until it is over or the time is up. This runs without the GIL.
    fn advance(&mut self, until: Instant) {
        let mut cell = self.scene.cell.lock().unwrap_or_else(PoisonError::into_inner);
        cell.with_dependent_mut(|_, any| {
            // Reading the clock costs as much as the smallest scene's step.
            while !self.is_over() && (!self.taken.is_multiple_of(16) || Instant::now() < until) {
                self.fault = either!(any, running => self.step(running)).err();
            }
        });
    }

    fn step<T: Real>(&mut self, running: &mut Running<'_, T>) -> PyResult<()> {
        for &(joint, forces) in &self.forces {
            running.set_force(joint, T::of(forces[self.taken]))?;
        }
        for &(joint, targets) in &self.targets {
            let motor = aimed(running.motor(joint)?, T::of(targets[self.taken]));
            let motor = motor.ok_or_else(|| refused("a joint's position motor has gone"))?;
            running.set_motor(joint, Some(motor))?;
        }
        running.step()?;
        for (column, row) in &mut self.columns {
            row[self.taken] = running.simulation.value(*column).map_or(f64::NAN, T::as_f64);
        }
        self.taken += 1;
        Ok(())
    }
}

/// The same position motor with another target; `None` if it is not a position motor.
fn aimed<T: Real>(motor: Option<Motor<T>>, target: T) -> Option<Motor<T>> {
    let (motor, (stiffness, damping)) = (motor?, motor?.gains()?);
    let aimed = Motor::position(target, stiffness, damping, motor.max_force());
    Some(aimed.with_velocity(motor.target_velocity()))
}

fn check(kind: &str, inputs: &Inputs, shape: [usize; 2]) -> PyResult<()> {
    for (joint, array) in inputs {
        let name = format!("{kind}[{joint:?}]");
        if array.shape != shape {
            let wanted = format!("({}, {}): the scenes, and the steps", shape[0], shape[1]);
            return Err(array.misshapen(&name, &wanted));
        }
        if !array.values.iter().all(|value| value.is_finite()) {
            return Err(refused(format!("`{name}` must be finite")));
        }
    }
    Ok(())
}

/// An array of NaN, unless memory cannot hold it.
fn unfilled(shape: [usize; 2]) -> PyResult<Array> {
    let (mut values, length) = (Vec::new(), shape[0].saturating_mul(shape[1]));
    let too_large = |_| refused("the columns do not fit in memory; take fewer steps in one call");
    values.try_reserve_exact(length).map_err(too_large)?;
    values.resize(length, f64::NAN);
    Ok(Array { shape: shape.to_vec(), values })
}

/// Advances each of the `scenes` by `steps`, on up to `threads` threads and without the GIL. With
/// 0 threads it takes one for each core. Each scene ends with exactly the bits that it has alone.
///
/// `forces` and `targets` map a joint's name to an array of the shape `(len(scenes), steps)`. Before
/// each step, a force is set as by `Scene.set_force`, and a target becomes the position of the
/// joint's position motor. The last ones stay set.
///
/// Returns an array of that shape for each of the `columns`, with its value after each step; and for
/// each scene None, or the `Fault` that stopped it. From a fault on, that scene's values are NaN, and
/// the others go on. To sample from one state, `restore` every scene from one `save` first.
#[pyfunction]
#[pyo3(signature = (scenes, steps, *, forces=None, targets=None, columns=None, threads=0))]
pub(crate) fn roll_out<'py>(
    py: Python<'py>,
    scenes: Vec<Bound<'py, Scene>>,
    steps: usize,
    forces: Option<Inputs>,
    targets: Option<Inputs>,
    columns: Option<Vec<String>>,
    threads: usize,
) -> PyResult<(Bound<'py, PyDict>, Vec<Option<PyErr>>)> {
    let mut seen = HashSet::new();
    if let Some(again) = scenes.iter().position(|scene| !seen.insert(scene.as_ptr())) {
        return Err(refused(format!(
            "`scenes[{again}]` is also earlier in the list; load a scene for each rollout"
        )));
    }
    let (forces, targets) = (forces.unwrap_or_default(), targets.unwrap_or_default());
    let (columns, shape) = (columns.unwrap_or_default(), [scenes.len(), steps]);
    check("forces", &forces, shape)?;
    check("targets", &targets, shape)?;
    let mut results = columns.iter().map(|_| unfilled(shape)).collect::<PyResult<Vec<_>>>()?;

    // Every name is found before any scene moves.
    let mut rows = Vec::from_iter(results.iter_mut().map(|it| it.values.chunks_mut(steps.max(1))));
    let mut rollouts = Vec::new();
    for (index, scene) in scenes.iter().map(Bound::get).enumerate() {
        let (own, fault) = (|| index * steps..(index + 1) * steps, None);
        let (mut forced, mut driven, mut read) = (Vec::new(), Vec::new(), Vec::new());
        with_scene!(scene, py, |it| {
            for (name, array) in &forces {
                forced.push((it.joint(name)?, &array.values[own()]));
            }
            for (name, array) in &targets {
                let joint = it.joint(name)?;
                if it.motor(joint)?.is_none_or(|motor| motor.gains().is_none()) {
                    return Err(refused(format!("the joint {name:?} has no position motor")));
                }
                driven.push((joint, &array.values[own()]));
            }
            for (name, rows) in columns.iter().zip(&mut rows) {
                read.push((find("column", &it.columns, name)?, rows.next().unwrap_or_default()));
            }
            Ok(())
        })?;
        let (forces, targets, columns) = (forced, driven, read);
        rollouts.push(Rollout { scene, forces, targets, columns, steps, taken: 0, fault });
    }

    while !rollouts.iter().all(Rollout::is_over) {
        py.detach(|| {
            let until = Instant::now() + UNHEARD;
            kinelet_world::roll_out(&mut rollouts, threads, |_, rollout| rollout.advance(until));
        });
        py.check_signals()?;
    }
    let faults = rollouts.into_iter().map(|rollout| rollout.fault).collect();
    Ok((columns.into_iter().zip(results).into_py_dict(py)?, faults))
}
