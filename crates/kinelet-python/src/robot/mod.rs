//! `Robot`: loading one, and what it is made of.

mod control;
mod derivatives;
mod dynamics;
mod kinematics;
mod loads;
mod mechanism;
mod regressors;
mod sensing;

pub(crate) use sensing::MomentumObserver;

use crate::array::{Array, ReadOnly, read_only_map};
use crate::error::{refused, unknown, warn};
use crate::precision::{self, Either};
use kinelet_math::Real;
use kinelet_model::{Precision, Urdf, UrdfOptions};
use kinelet_robot::{Controller, Coordinate, Dynamics, FrameId, Model};
use kinelet_state::Word;
use loads::Standing;
use mechanism::Mechanism;
use pyo3::prelude::*;
use pyo3::types::{PyMappingProxy, PyTuple};
use self_cell::{MutBorrow, self_cell};
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Mutex;

/// A robot from a file, with its dynamics and control laws. It holds no `q` or `v`.
///
/// `q` has `positions` entries, and `v`, `a` and `tau` have `velocities`. Any of them may have
/// leading axes, for a batch, which the results then have too. If the drives file closes loops,
/// they are for the driven joints alone.
///
/// Its attributes are read-only copies. To change `gravity` or `max_forces`, assign the whole of it.
#[pyclass(frozen, module = "kinelet")]
pub(crate) struct Robot {
    pub(crate) cell: Mutex<Cell>,
}

/// A robot in one precision.
pub(crate) struct Loaded<'a, T: Real> {
    /// The tree, with any loops open.
    pub(crate) model: Model<'a, T>,
    /// The index in the tree's `v` of each entry of this robot's.
    indices: Vec<usize>,
    positions: usize,
    /// It owns the dynamics.
    pub(crate) controller: Controller<'a, T, Mechanism<'a, T>>,
    pub(crate) standing: Standing<T>,
}

type AnyLoaded<'a> = Either<Loaded<'a, f32>, Loaded<'a, f64>>;

/// The file, and the memory of its tree, its chain and its controller.
type Owner = (Urdf, MutBorrow<[Vec<Word>; 3]>);

self_cell! {
    pub(crate) struct Cell {
        owner: Owner,
        #[not_covariant]
        dependent: AnyLoaded,
    }
}

/// Evaluates `body` with `name` as the `&mut Loaded` of a `Robot`, in either precision.
macro_rules! with_robot {
    ($robot:expr, $py:expr, $name:ident => $body:expr) => {
        with_robot!($robot, $py, |$name| $body)
    };
    ($robot:expr, $py:expr, |$name:ident| $body:expr) => {
        $crate::precision::lock($py, &$robot.cell)
            .with_dependent_mut(|_, any| $crate::precision::either!(any, $name => $body))
    };
}
pub(crate) use with_robot;

impl<'a, T: Real> Loaded<'a, T> {
    fn new(urdf: &'a Urdf, [tree, chain, laws]: &'a mut [Vec<Word>; 3]) -> PyResult<Self> {
        let tree = urdf.robot(tree);
        let model = *tree.model();
        let (mechanism, indices) = match urdf.chain() {
            None => (Mechanism::Tree(Box::new(tree)), Vec::from_iter(0..model.velocities())),
            Some(loops) => {
                let closed = loops.close(tree, chain).map_err(refused)?;
                (Mechanism::Chain(Box::new(closed)), loops.driven().to_vec())
            }
        };
        laws.resize(Controller::<T, ()>::words(indices.len()), Word::UNINIT);
        Ok(Self {
            model,
            positions: mechanism.positions(),
            controller: Controller::new(mechanism, laws).map_err(refused)?,
            standing: Standing::new(urdf, &indices),
            indices,
        })
    }

    /// The shapes of `q` and of `v`.
    pub(crate) fn shapes(&self) -> ([usize; 1], [usize; 1]) {
        ([self.positions], [self.indices.len()])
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
        with_robot!(self, py, |it| it.positions)
    }

    /// The length of `v`, `a` and `tau`.
    #[getter]
    fn velocities(&self, py: Python<'_>) -> usize {
        with_robot!(self, py, |it| it.indices.len())
    }

    /// Each joint's first index in `v`, by name. A mimic joint has none, nor a chain's passive one.
    #[getter]
    fn joints<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyMappingProxy>> {
        let joints = with_robot!(self, py, |it| {
            let own = it.model.joints().iter().filter(|joint| joint.mimic().is_none());
            let index = |start| it.indices.iter().position(|&index| index == start);
            Vec::from_iter(own.filter_map(|joint| {
                Some((joint.name().to_owned(), index(joint.velocities().start)?))
            }))
        });
        read_only_map(py, joints)
    }

    /// The names of its frames: one for each link.
    #[getter]
    fn frames<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        let names = with_robot!(self, py, |it| {
            Vec::from_iter(it.model.frames().iter().map(|frame| frame.name().to_owned()))
        });
        PyTuple::new(py, names)
    }

    /// The lowest position of each entry of `v`.
    #[getter]
    fn lower(&self, py: Python<'_>) -> ReadOnly {
        ReadOnly(with_robot!(self, py, |it| Array::of(
            it.controller.dynamics_mut().coordinates().iter().map(Coordinate::lower)
        )))
    }

    /// The highest position of each entry of `v`.
    #[getter]
    fn upper(&self, py: Python<'_>) -> ReadOnly {
        ReadOnly(with_robot!(self, py, |it| Array::of(
            it.controller.dynamics_mut().coordinates().iter().map(Coordinate::upper)
        )))
    }

    /// The highest speed of each entry of `v`.
    #[getter]
    fn max_speeds(&self, py: Python<'_>) -> ReadOnly {
        ReadOnly(with_robot!(self, py, |it| Array::of(
            it.controller.dynamics_mut().coordinates().iter().map(Coordinate::max_speed)
        )))
    }

    fn __repr__(&self, py: Python<'_>) -> String {
        let (name, count, precision) = (self.name(py), self.velocities(py), self.precision(py));
        format!("<kinelet.Robot {name:?}: {count} velocities, {precision}>")
    }
}
