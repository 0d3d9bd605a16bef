//! `identify`: fitting a robot to logs of the real machine.

use crate::array::Array;
use crate::error::{refused, warn};
use kinelet_cli::{IdentifiedOutputs, identification_json};
use kinelet_model::identify::{self as fitting, Log};
use kinelet_model::{Urdf, UrdfOptions};
use pyo3::prelude::*;
use std::collections::BTreeMap;
use std::path::PathBuf;

/// A log as it is given.
#[derive(FromPyObject)]
pub(crate) enum Source {
    #[pyo3(annotation = "a path")]
    File(PathBuf),
    #[pyo3(annotation = "(t, q, tau)")]
    Arrays(Array, Array, Array),
}

impl Source {
    fn read(&self, robot: &Urdf, name: &str) -> PyResult<Log> {
        let log = match self {
            Self::File(path) => Log::open(path, robot),
            Self::Arrays(t, q, tau) => {
                let shape = [t.values.len(), robot.model::<f64>(&mut Vec::new()).velocities()];
                let (q, tau) = (q.shaped("q", &shape)?, tau.shaped("tau", &shape)?);
                Log::new(name, robot, &t.values, &q, &tau)
            }
        };
        log.map_err(refused)
    }
}

/// Fits a robot's inertias and drives to logs, as `kinelet identify` does, and gives what its `--json`
/// prints. Each of `logs`, and of those to `check` the fit on, is a path or the arrays `(t, q, tau)`.
/// With `out`, it writes the robot and its drives file into that folder.
#[pyfunction]
#[pyo3(signature = (robot, *logs, out=None, check=None, drives=None, lock=None, ignore_mimic=false))]
#[expect(clippy::too_many_arguments, reason = "they are Python's keywords")]
pub(crate) fn identify<'py>(
    py: Python<'py>,
    robot: PathBuf,
    logs: Vec<Source>,
    out: Option<PathBuf>,
    check: Option<Vec<Source>>,
    drives: Option<PathBuf>,
    lock: Option<BTreeMap<String, f64>>,
    ignore_mimic: bool,
) -> PyResult<Bound<'py, PyAny>> {
    let options =
        drives.iter().fold(UrdfOptions::new().ignore_mimic(ignore_mimic), UrdfOptions::drives);
    let options = lock.into_iter().flatten().fold(options, |it, (name, at)| it.lock(name, at));
    let (check, explained) = (check.unwrap_or_default(), |error| refused(format!("{error:#}")));
    let (json, warnings) = py.detach(|| {
        let urdf = Urdf::load(&robot, &options).map_err(refused)?;
        let read = |sources: &[Source], name: &str| -> PyResult<Vec<Log>> {
            sources.iter().zip(0..).map(|(it, k)| it.read(&urdf, &format!("{name}[{k}]"))).collect()
        };
        let paths = logs.iter().chain(&check).filter_map(|source| match source {
            Source::File(path) => Some(path.clone()),
            Source::Arrays(..) => None,
        });
        let (logs, checks) = (read(&logs, "logs")?, read(&check, "check")?);
        let outputs = out.map(|folder| IdentifiedOutputs::new(&folder, &urdf, paths));
        let outputs = outputs.transpose().map_err(explained)?;
        let mut fit = fitting::identify(&urdf, &logs, &checks).map_err(refused)?;
        if let Some(outputs) = outputs {
            let warnings = outputs.save(&fit, &robot, drives.as_deref()).map_err(explained)?;
            fit.warnings.extend(warnings);
        }
        let of_files =
            urdf.warnings().iter().chain(logs.iter().chain(&checks).flat_map(Log::warnings));
        let warnings =
            Vec::from_iter(of_files.map(ToString::to_string).chain(fit.warnings.clone()));
        PyResult::Ok((identification_json(&fit), warnings))
    })?;
    warn(py, &warnings)?;
    py.import("json")?.call_method1("loads", (json,))
}
