//! NumPy's arrays, in and out.

use crate::error::refused;
use kinelet_math::{Matrix3, Pose, Real, Twist, rotation};
use kinelet_robot::RobotError;
use numpy::{PyArray1, PyArrayDyn, PyArrayMethods, PyUntypedArrayMethods};
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{IntoPyDict, PyFloat, PyMappingProxy};

/// A copy of an array, row by row. As an argument it takes whatever NumPy can convert, and as a
/// result it becomes a NumPy array, or a `float` if it has no axes.
#[derive(Clone, Debug)]
pub(crate) struct Array {
    pub(crate) shape: Vec<usize>,
    pub(crate) values: Vec<f64>,
}

impl Array {
    pub(crate) fn new<T: Real>(shape: &[usize], values: impl IntoIterator<Item = T>) -> Self {
        Self { shape: shape.to_vec(), values: values.into_iter().map(T::as_f64).collect() }
    }

    pub(crate) fn zeros(shape: &[usize]) -> Self {
        Self { shape: shape.to_vec(), values: vec![0.0; shape.iter().product()] }
    }

    /// With one axis.
    pub(crate) fn of<T: Real>(values: impl IntoIterator<Item = T>) -> Self {
        let values = Vec::from_iter(values.into_iter().map(T::as_f64));
        Self { shape: vec![values.len()], values }
    }

    pub(crate) fn of_pose<T: Real>(pose: &Pose<T>) -> Self {
        Self::new(&[4, 4], homogeneous(pose))
    }

    /// The values of the argument `name`, which must have this `shape`.
    pub(crate) fn shaped<T: Real>(&self, name: &str, shape: &[usize]) -> PyResult<Vec<T>> {
        if self.shape != shape && !(self.shape.is_empty() && shape == [1]) {
            return Err(self.misshapen(name, &show(shape)));
        }
        Ok(self.values.iter().map(|&value| T::of(value)).collect())
    }

    pub(crate) fn fixed<T: Real, const N: usize>(&self, name: &str) -> PyResult<[T; N]> {
        self.shaped(name, &[N]).map(|values| std::array::from_fn(|i| values[i]))
    }

    /// `length` values, for which one number also stands.
    pub(crate) fn spread<T: Real>(&self, name: &str, length: usize) -> PyResult<Vec<T>> {
        match self.shape[..] {
            [] => Ok(vec![T::of(self.values[0]); length]),
            _ => self.shaped(name, &[length]),
        }
    }

    pub(crate) fn pose<T: Real>(&self, name: &str) -> PyResult<Pose<T>> {
        pose(&self.shaped(name, &[4, 4])?).map_err(refused)
    }

    pub(crate) fn twist<T: Real>(&self, name: &str) -> PyResult<Twist<T>> {
        self.fixed(name).map(Twist::from_array)
    }

    pub(crate) fn misshapen(&self, name: &str, wanted: &str) -> PyErr {
        refused(format!("`{name}` has the shape {}; it must have {wanted}", show(&self.shape)))
    }
}

/// The value of an attribute. It is a copy, so NumPy is told to refuse a write to it, which would
/// change nothing.
pub(crate) struct ReadOnly(pub(crate) Array);

/// The same for an attribute that maps names to values.
pub(crate) fn read_only_map<'py>(
    py: Python<'py>,
    pairs: impl IntoPyDict<'py>,
) -> PyResult<Bound<'py, PyMappingProxy>> {
    Ok(PyMappingProxy::new(py, pairs.into_py_dict(py)?.as_mapping()))
}

/// A shape as Python writes it.
pub(crate) fn show(shape: &[usize]) -> String {
    let sizes = Vec::from_iter(shape.iter().map(usize::to_string)).join(", ");
    format!("({sizes}{})", if shape.len() == 1 { "," } else { "" })
}

/// A pose's 4×4 matrix, row by row.
pub(crate) fn homogeneous<T: Real>(pose: &Pose<T>) -> [T; 16] {
    let axes = rotation::to_matrix(&pose.rotation);
    std::array::from_fn(|k| match (k / 4, k % 4) {
        (3, 3) => T::ONE,
        (3, _) => T::ZERO,
        (row, 3) => pose.position[row],
        entry => axes[entry],
    })
}

/// The inverse of [`homogeneous`], which refuses a matrix that is no rigid motion.
pub(crate) fn pose<T: Real>(matrix: &[T]) -> Result<Pose<T>, RobotError> {
    let axes = Matrix3::from_fn(|row, column| matrix[4 * row + column]);
    let pose = Pose::new([matrix[3], matrix[7], matrix[11]], rotation::from_matrix(&axes));
    // Loose enough for a rotation typed to three places.
    let near = |(a, b): (&T, &T)| (a.as_f64() - b.as_f64()).abs() < 2e-3;
    let rule = "finite, with a rotation at the top left and 0, 0, 0, 1 below";
    let is_rigid = homogeneous(&pose).iter().zip(matrix).all(near);
    is_rigid.then_some(pose).ok_or(RobotError::invalid("a pose", rule))
}

impl FromPyObject<'_, '_> for Array {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        static AS_ARRAY: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
        let copy = |array: &Bound<'_, PyArrayDyn<f64>>| {
            Ok(Self { shape: array.shape().to_vec(), values: array.to_vec()? })
        };
        match object.cast::<PyArrayDyn<f64>>() {
            Ok(array) if array.is_c_contiguous() && array.is_aligned() => copy(&array),
            _ => {
                let (py, order) = (object.py(), [("order", "C")].into_py_dict(object.py())?);
                copy(
                    AS_ARRAY
                        .import(py, "numpy", "array")?
                        .call((object, "d"), Some(&order))?
                        .cast()?,
                )
            }
        }
    }
}

impl<'py> IntoPyObject<'py> for Array {
    type Target = PyAny;
    type Output = Bound<'py, PyAny>;
    type Error = PyErr;

    fn into_pyobject(self, py: Python<'py>) -> PyResult<Self::Output> {
        Ok(match self.shape[..] {
            [] => PyFloat::new(py, self.values[0]).into_any(),
            [_] => PyArray1::from_slice(py, &self.values).into_any(),
            _ => PyArray1::from_slice(py, &self.values).reshape(self.shape)?.into_any(),
        })
    }
}

impl<'py> IntoPyObject<'py> for ReadOnly {
    type Target = PyAny;
    type Output = Bound<'py, PyAny>;
    type Error = PyErr;

    fn into_pyobject(self, py: Python<'py>) -> PyResult<Self::Output> {
        let array = self.0.into_pyobject(py)?;
        array.call_method1("setflags", (false,))?;
        Ok(array)
    }
}
