//! `Robot`: loading one, and what it is made of.

mod dynamics;
mod kinematics;
mod loads;

use crate::array::Array;
use crate::error::{refused, unknown, warn};
use crate::precision::{self, Either};
use kinelet_math::Real;
use kinelet_model::{Precision, Urdf, UrdfOptions};
use kinelet_robot::{Controller, Coordinate, Dynamics, FrameId, Model};
use kinelet_state::Word;
use loads::Standing;
use pyo3::prelude::*;
use pyo3::types::PyDict;
use self_cell::{MutBorrow, self_cell};
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Mutex;

/// A robot from a file, with its dynamics and control laws. It holds no `q` or `v`.
///
/// `q` has `positions` entries, and `v`, `a` and `tau` have `velocities`. Any of them may have
/// leading axes, for a batch, which the results then have too.
#[pyclass(frozen, module = "kinelet")]
pub(crate) struct Robot {
    pub(crate) cell: Mutex<Cell>,
}

/// A robot in one precision.
pub(crate) struct Loaded<'a, T: Real> {
    pub(crate) model: Model<'a, T>,
    /// It owns the dynamics.
    pub(crate) controller: Controller<'a, T, kinelet_robot::Robot<'a, T>>,
    pub(crate) standing: Standing<T>,
}

type AnyLoaded<'a> = Either<Loaded<'a, f32>, Loaded<'a, f64>>;

/// The file, and the memory of its dynamics and of its controller.
type Owner = (Urdf, MutBorrow<[Vec<Word>; 2]>);

self_cell! {
    pub(crate) struct Cell {
        owner: Owner,
        #[not_covariant]
        dependent: AnyLoaded,
    }
}

/// Evaluates `body` with `name` as the `&mut Loaded` of a `Robot`, in either precision.
macro_rules! with_robot {
    ($robot:expr, $py:expr, $name:pat => $body:expr) => {
        $crate::precision::lock($py, &$robot.cell)
            .with_dependent_mut(|_, any| $crate::precision::either!(any, $name => $body))
    };
}
pub(crate) use with_robot;

impl<'a, T: Real> Loaded<'a, T> {
    fn new(urdf: &'a Urdf, [dynamics, controller]: &'a mut [Vec<Word>; 2]) -> PyResult<Self> {
        let robot = urdf.robot(dynamics);
        controller.resize(Controller::<T, ()>::words(robot.velocities()), Word::UNINIT);
        Ok(Self {
            model: *robot.model(),
            controller: Controller::new(robot, controller).map_err(refused)?,
            standing: Standing::new(urdf),
        })
    }

    /// The shapes of `q` and of `v`.
    pub(crate) fn shapes(&self) -> ([usize; 1], [usize; 1]) {
        ([self.model.positions()], [self.model.velocities()])
    }
}

pub(crate) fn find_frame<T: Real>(model: &Model<'_, T>, name: &str) -> PyResult<FrameId> {
    let names = || model.frames().iter().map(|frame| frame.name());
    model.find_frame(name).ok_or_else(|| unknown("frame", name, names()))
}

#[pymethods]
impl Robot {
    /// Reads a robot's file. `floating` frees its root link, `drives` names a drives file, and
    /// `lock` welds joints, by name, at a position.
    #[staticmethod]
    #[pyo3(signature = (path, floating=false, *, drives=None, lock=None, ignore_mimic=false, precision="f64"))]
    fn load(
        py: Python<'_>,
        path: PathBuf,
        floating: bool,
        drives: Option<PathBuf>,
        lock: Option<BTreeMap<String, f64>>,
        ignore_mimic: bool,
        precision: &str,
    ) -> PyResult<Self> {
        let precision = precision::parse(precision)?;
        let options = UrdfOptions::new().floating_base(floating).ignore_mimic(ignore_mimic);
        let options = drives.into_iter().fold(options, UrdfOptions::drives);
        let options = lock.into_iter().flatten().fold(options, |it, (name, at)| it.lock(name, at));
        let urdf = py.detach(|| Urdf::load(path, &options)).map_err(refused)?;
        if urdf.chain().is_some() {
            return Err(refused(
                "its drives file closes loops, and a `Robot` is a tree; use a `Scene`",
            ));
        }
        warn(py, urdf.warnings())?;
        let cell = Cell::try_new((urdf, MutBorrow::new(Default::default())), |(urdf, memory)| {
            match precision {
                Precision::F32 => Loaded::new(urdf, memory.borrow_mut()).map(Either::F32),
                _ => Loaded::new(urdf, memory.borrow_mut()).map(Either::F64),
            }
        })?;
        Ok(Self { cell: Mutex::new(cell) })
    }

    /// The name in its file.
    #[getter]
    fn name(&self, py: Python<'_>) -> String {
        precision::lock(py, &self.cell).borrow_owner().0.name().to_owned()
    }

    /// What it computes in: "f32" or "f64".
    #[getter]
    fn precision(&self, py: Python<'_>) -> &'static str {
        precision::lock(py, &self.cell).with_dependent(|_, any| any.name())
    }

    /// The length of `q`.
    #[getter]
    fn positions(&self, py: Python<'_>) -> usize {
        with_robot!(self, py, it => it.model.positions())
    }

    /// The length of `v`, `a` and `tau`.
    #[getter]
    fn velocities(&self, py: Python<'_>) -> usize {
        with_robot!(self, py, it => it.model.velocities())
    }

    /// Each joint's first index in `v`, by name. A mimic joint has none.
    #[getter]
    fn joints<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let joints = with_robot!(self, py, it => {
            let own = it.model.joints().iter().filter(|joint| joint.mimic().is_none());
            Vec::from_iter(own.map(|joint| (joint.name().to_owned(), joint.velocities().start)))
        });
        pyo3::types::IntoPyDict::into_py_dict(joints, py)
    }

    /// The names of its frames: one for each link.
    #[getter]
    fn frames(&self, py: Python<'_>) -> Vec<String> {
        with_robot!(self, py, it => it.model.frames().iter().map(|it| it.name().into()).collect())
    }

    /// The lowest position of each entry of `v`.
    #[getter]
    fn lower(&self, py: Python<'_>) -> Array {
        with_robot!(self, py, it => Array::of(it.model.coordinates().iter().map(Coordinate::lower)))
    }

    /// The highest position of each entry of `v`.
    #[getter]
    fn upper(&self, py: Python<'_>) -> Array {
        with_robot!(self, py, it => Array::of(it.model.coordinates().iter().map(Coordinate::upper)))
    }

    /// The highest speed of each entry of `v`.
    #[getter]
    fn max_speeds(&self, py: Python<'_>) -> Array {
        with_robot!(self, py, it => Array::of(it.model.coordinates().iter().map(Coordinate::max_speed)))
    }

    fn __repr__(&self, py: Python<'_>) -> String {
        let (name, count, precision) = (self.name(py), self.velocities(py), self.precision(py));
        format!("<kinelet.Robot {name:?}: {count} velocities, {precision}>")
    }
}
