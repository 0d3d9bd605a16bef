//! A run as arrays, and as a report.

use super::{Running, Scene, with_scene};
use crate::array::Array;
use crate::error::{Fault, refused, warn};
use crate::precision::{either, lock};
use kinelet_cli::Report;
use kinelet_math::Real;
use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyDict};
use std::num::NonZeroU64;
use std::path::PathBuf;

/// The rows so far, with the time as the first column.
struct Table {
    columns: Vec<Vec<f64>>,
    every: NonZeroU64,
    steps: u64,
}

impl Table {
    fn add_row<T: Real>(&mut self, running: &Running<'_, T>) {
        let time = running.simulation.world().time().seconds::<f64>();
        let row = [time].into_iter().chain(running.simulation.row().map(T::as_f64));
        self.columns.iter_mut().zip(row).for_each(|(column, value)| column.push(value));
    }

    fn add_step<T: Real>(&mut self, running: &Running<'_, T>) {
        self.steps += 1;
        if self.steps % self.every == 0 {
            self.add_row(running);
        }
    }
}

impl Scene {
    fn fill(
        this: &Bound<'_, Self>,
        table: &mut Table,
        steps: u64,
        control: Option<&Bound<'_, PyAny>>,
    ) -> PyResult<()> {
        let (py, scene) = (this.py(), this.get());
        with_scene!(scene, py, |it| table.add_row(it));
        while table.steps < steps {
            let count =
                control.map_or(Ok(steps - table.steps), |it| it.call1((this,)).map(|_| 1))?;
            with_scene!(scene, py, |it| it.run(py, count, |it| table.add_step(it)))?;
            py.check_signals()?;
        }
        if table.steps % table.every != 0 {
            with_scene!(scene, py, |it| table.add_row(it));
        }
        Ok(())
    }
}

#[pymethods]
impl Scene {
    /// Takes `steps` steps, by default the file's duration, and gives an array for the time, "t",
    /// and for each column: of the first state, every `every`th, and the last.
    ///
    /// `control(scene)` is called before each step. `report` names an HTML file to write, with
    /// playback and plots; it is written after a `Fault` too.
    #[pyo3(signature = (steps=None, *, control=None, every=1, report=None))]
    fn record<'py>(
        this: &Bound<'py, Self>,
        steps: Option<u64>,
        control: Option<&Bound<'py, PyAny>>,
        every: u64,
        report: Option<PathBuf>,
    ) -> PyResult<Bound<'py, PyDict>> {
        let (py, scene) = (this.py(), this.get());
        let every = NonZeroU64::new(every).ok_or_else(|| refused("`every` must be 1 or more"))?;
        let mut names = vec!["t".to_owned()];
        with_scene!(scene, py, |it| names
            .extend(it.simulation.columns().iter().map(|it| it.name().into())));
        let mut table = Table { columns: vec![Vec::new(); names.len()], every, steps: 0 };
        if let Some(path) = &report {
            lock(py, &scene.cell)
                .with_dependent_mut(|(file, storage), any| {
                    either!(any, it => {
                        let started = Report::start(path, file, &it.simulation, storage);
                        started.map(|page| it.report = Some(page))
                    })
                })
                .map_err(|error| refused(format!("{error:#}")))?;
        }
        let outcome =
            Self::fill(this, &mut table, steps.unwrap_or_else(|| scene.steps(py)), control);
        let ended = outcome.as_ref().err().is_none_or(|error| error.is_instance_of::<Fault>(py));
        let reported = with_scene!(scene, py, |it| {
            let page = it.report.take_if(|_| report.is_some()).filter(|_| ended);
            page.map(|page| page.finish(&it.simulation)).transpose()
        });
        outcome?;
        warn(py, &reported.map_err(|error| refused(format!("{error:#}")))?.unwrap_or_default())?;
        let arrays =
            table.columns.into_iter().map(|values| Array { shape: vec![values.len()], values });
        names.into_iter().zip(arrays).into_py_dict(py)
    }
}
