//! Exceptions and warnings, with the Rust messages.

use pyo3::create_exception;
use pyo3::exceptions::{PyUserWarning, PyValueError};
use pyo3::prelude::*;
use std::ffi::CString;
use std::fmt::Display;

create_exception!(kinelet, Error, PyValueError, "A file, an argument or a call was refused.");
create_exception!(
    kinelet,
    Fault,
    Error,
    "A step failed. The scene stays at its last good state until `Scene.clear_fault`."
);

/// `kinelet.Error`, for `map_err`.
pub(crate) fn refused(reason: impl Display) -> PyErr {
    Error::new_err(reason.to_string())
}

/// The error for a `name` that is none of the `known` things of its `kind`.
pub(crate) fn unknown<'a>(kind: &str, name: &str, known: impl Iterator<Item = &'a str>) -> PyErr {
    let known = Vec::from_iter(known);
    match known.iter().min_by_key(|known| (strsim::levenshtein(name, known), *known)) {
        Some(nearest) => {
            refused(format!("there is no {kind} {name:?}; the nearest is {nearest:?}"))
        }
        None => refused(format!("there is no {kind} {name:?}, nor any other")),
    }
}

/// Raises each as a `UserWarning`.
pub(crate) fn warn(py: Python<'_>, warnings: &[impl Display]) -> PyResult<()> {
    warnings.iter().try_for_each(|warning| {
        let message = CString::new(warning.to_string().replace('\0', "\\0"))?;
        PyErr::warn(py, &py.get_type::<PyUserWarning>(), &message, 1)
    })
}
