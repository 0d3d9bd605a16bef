//! `Scene`: loading, stepping and reading one.

mod drive;
mod linearize;
mod record;
pub(crate) mod rollouts;
mod snapshot;

use crate::array::{Array, read_only_map};
use crate::error::{Fault, refused, unknown, warn};
use crate::precision::{self, Either};
use kinelet_cli::Report;
use kinelet_math::Real;
use kinelet_model::{Precision, Simulation, Storage};
use kinelet_world::{BodyHandle, JointHandle, RobotHandle};
use pyo3::prelude::*;
use pyo3::types::PyMappingProxy;
use self_cell::self_cell;
use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Mutex;
use std::time::{Duration, Instant};

/// How long steps go on before Ctrl-C is looked for.
const UNHEARD: Duration = Duration::from_millis(50);

/// A running scene. In its file's precision it has the bits of `kinelet run`, and of the chip.
///
/// `scene["rod.vx"]` reads any of its `columns`. A robot's joints and links are named `robot/part`.
#[pyclass(frozen, mapping, module = "kinelet")]
pub(crate) struct Scene {
    pub(crate) cell: Mutex<Cell>,
}

/// A scene in one precision.
pub(crate) struct Running<'s, T: Real> {
    pub(crate) simulation: Simulation<'s, T>,
    columns: HashMap<String, usize>,
    bodies: HashMap<String, BodyHandle>,
    joints: HashMap<String, Joint>,
    /// While `record` is making one.
    report: Option<Report<'s>>,
}

/// A hinge or a slider: the scene's own, or a robot's by its index in `v`.
#[derive(Clone, Copy)]
pub(crate) enum Joint {
    Own(JointHandle),
    OfRobot(RobotHandle, usize),
}

type AnyRunning<'s> = Either<Running<'s, f32>, Running<'s, f64>>;
type Owner = (kinelet_model::Scene, Storage);

self_cell! {
    pub(crate) struct Cell {
        owner: Owner,
        #[not_covariant]
        dependent: AnyRunning,
    }
}

/// Evaluates `body` with `name` as the `&mut Running` of a `Scene`, in either precision.
macro_rules! with_scene {
    ($scene:expr, $py:expr, $name:ident => $body:expr) => {
        with_scene!($scene, $py, |$name| $body)
    };
    ($scene:expr, $py:expr, |$name:ident| $body:expr) => {
        $crate::precision::lock($py, &$scene.cell)
            .with_dependent_mut(|_, any| $crate::precision::either!(any, $name => $body))
    };
}
pub(crate) use with_scene;

fn find<U: Copy>(kind: &str, things: &HashMap<String, U>, name: &str) -> PyResult<U> {
    things.get(name).copied().ok_or_else(|| unknown(kind, name, things.keys().map(String::as_str)))
}

impl<'s, T: Real> Running<'s, T> {
    fn new((scene, storage): &'s Owner) -> PyResult<Self> {
        let simulation = Simulation::<T>::new(scene, storage).map_err(refused)?;
        let own = simulation.joints().map(|(name, joint)| (name.to_owned(), Joint::Own(joint)));
        let mut joints = HashMap::from_iter(own);
        for (robot, handle) in simulation.robots() {
            let all = simulation.world().robot(handle).map_err(refused)?.model().joints();
            for joint in all.iter().filter(|it| it.mimic().is_none() && it.velocities().len() == 1)
            {
                let found = Joint::OfRobot(handle, joint.velocities().start);
                joints.insert(format!("{robot}/{}", joint.name()), found);
            }
        }
        Ok(Self {
            columns: simulation.columns().iter().map(|it| it.name().to_owned()).zip(0..).collect(),
            bodies: simulation.bodies().map(|(name, body)| (name.to_owned(), body)).collect(),
            joints,
            simulation,
            report: None,
        })
    }

    pub(crate) fn body(&self, name: &str) -> PyResult<BodyHandle> {
        find("body", &self.bodies, name)
    }

    pub(crate) fn joint(&self, name: &str) -> PyResult<Joint> {
        find("joint", &self.joints, name)
    }

    pub(crate) fn robot(&self, name: &str) -> PyResult<RobotHandle> {
        let found = self.simulation.robots().find(|robot| robot.0 == name).map(|robot| robot.1);
        found.ok_or_else(|| unknown("robot", name, self.simulation.robots().map(|robot| robot.0)))
    }

    fn step(&mut self) -> PyResult<()> {
        let step = self.simulation.step();
        let step = step.map_err(|it| Fault::new_err(self.simulation.explain(&it).to_string()))?;
        let Some(report) = &mut self.report else { return Ok(()) };
        report.add_step(&self.simulation, step).map_err(refused)
    }

    /// Steps `count` times, with `after` following each. Between runs of steps, which let other
    /// threads go on, it returns how many it took, so that the caller can look for Ctrl-C.
    fn run(
        &mut self,
        py: Python<'_>,
        count: u64,
        mut after: impl FnMut(&Self) + Send,
    ) -> PyResult<u64> {
        let mut step = || self.step().map(|()| after(self));
        if count == 1 {
            return step().map(|()| 1);
        }
        py.detach(|| {
            let (start, mut taken) = (Instant::now(), 0);
            // Reading the clock costs as much as the smallest scene's step.
            while taken < count && (taken % 16 != 15 || start.elapsed() < UNHEARD) {
                step()?;
                taken += 1;
            }
            Ok(taken)
        })
    }
}

impl Scene {
    fn start(
        py: Python<'_>,
        scene: kinelet_model::Scene,
        precision: Option<&str>,
    ) -> PyResult<Self> {
        let precision = precision.map_or(Ok(scene.precision()), precision::parse)?;
        let cell = py.detach(|| {
            Cell::try_new((scene, Storage::new()), |owner| match precision {
                Precision::F32 => Running::new(owner).map(Either::F32),
                _ => Running::new(owner).map(Either::F64),
            })
        })?;
        let scene = Self { cell: Mutex::new(cell) };
        let warnings = with_scene!(scene, py, |it| it.simulation.warnings());
        warn(py, &warnings).map(|()| scene)
    }
}

#[pymethods]
impl Scene {
    /// Reads a scene file, and starts it in its own precision, or in "f32" or "f64".
    #[staticmethod]
    #[pyo3(signature = (path, *, precision=None))]
    fn load(py: Python<'_>, path: PathBuf, precision: Option<&str>) -> PyResult<Self> {
        Self::start(py, py.detach(|| kinelet_model::Scene::load(path)).map_err(refused)?, precision)
    }

    /// The same from a file's text. Files that it names are found from the folder of `path`.
    #[staticmethod]
    #[pyo3(signature = (text, path=PathBuf::from("scene.toml"), *, precision=None))]
    fn parse(py: Python<'_>, text: &str, path: PathBuf, precision: Option<&str>) -> PyResult<Self> {
        let scene = py.detach(|| kinelet_model::Scene::parse(text, path));
        Self::start(py, scene.map_err(refused)?, precision)
    }

    /// Advances by `count` times `time_step`. Raises `Fault` if a step fails.
    #[pyo3(signature = (count=1))]
    fn step(&self, py: Python<'_>, mut count: u64) -> PyResult<()> {
        while count > 0 {
            count -= with_scene!(self, py, |it| it.run(py, count, |_| ()))?;
            py.check_signals()?;
        }
        Ok(())
    }

    /// Lets the scene step again after a `Fault`, from its last good state.
    fn clear_fault(&self, py: Python<'_>) {
        with_scene!(self, py, |it| it.simulation.world_mut().clear_fault());
    }

    /// A hash of the state. Equal runs give equal hashes on every target.
    fn hash(&self, py: Python<'_>) -> u64 {
        with_scene!(self, py, |it| it.simulation.hash())
    }

    /// The time since the start, s.
    #[getter]
    fn time(&self, py: Python<'_>) -> f64 {
        with_scene!(self, py, |it| it.simulation.world().time().seconds())
    }

    /// How long a step lasts, s.
    #[getter]
    fn time_step(&self, py: Python<'_>) -> f64 {
        precision::lock(py, &self.cell).borrow_owner().0.step().seconds()
    }

    /// The steps in the file's duration.
    #[getter]
    fn steps(&self, py: Python<'_>) -> u64 {
        precision::lock(py, &self.cell).borrow_owner().0.steps()
    }

    /// What it computes in: "f32" or "f64".
    #[getter]
    fn precision(&self, py: Python<'_>) -> &'static str {
        precision::lock(py, &self.cell).with_dependent(|_, any| any.name())
    }

    /// The unit of each column, by its name in `kinelet run --csv`.
    #[getter]
    fn columns<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyMappingProxy>> {
        let pair =
            |column: &kinelet_model::Column| (column.name().to_owned(), column.unit().to_owned());
        let columns =
            with_scene!(self, py, |it| Vec::from_iter(it.simulation.columns().iter().map(pair)));
        read_only_map(py, columns)
    }

    /// The present value of a column.
    fn __getitem__(&self, py: Python<'_>, column: &str) -> PyResult<f64> {
        with_scene!(self, py, |it| {
            let index = find("column", &it.columns, column)?;
            Ok(it.simulation.value(index).map_or(f64::NAN, Real::as_f64))
        })
    }

    /// The pose of a body in the world.
    fn pose(&self, py: Python<'_>, body: &str) -> PyResult<Array> {
        with_scene!(self, py, |it| {
            Ok(Array::of_pose(&it.simulation.world().body(it.body(body)?).map_err(refused)?.pose()))
        })
    }

    /// The twist of a body, as its columns `vx` to `wz` have it.
    fn velocity(&self, py: Python<'_>, body: &str) -> PyResult<Array> {
        with_scene!(self, py, |it| {
            Ok(Array::of(
                it.simulation.world().body(it.body(body)?).map_err(refused)?.velocity().to_array(),
            ))
        })
    }

    /// A robot's `q` and `v`.
    fn robot_state(&self, py: Python<'_>, robot: &str) -> PyResult<(Array, Array)> {
        with_scene!(self, py, |it| {
            let robot = it.simulation.world().robot(it.robot(robot)?).map_err(refused)?;
            Ok((Array::of(robot.positions()), Array::of(robot.velocities())))
        })
    }

    fn __repr__(&self, py: Python<'_>) -> String {
        format!("<kinelet.Scene at {} s, {}>", self.time(py), self.precision(py))
    }
}
