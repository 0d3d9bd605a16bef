//! One Python class for both of Rust's precisions.

use crate::error::refused;
use kinelet_model::Precision;
use pyo3::prelude::*;
use pyo3::sync::MutexExt;
use std::sync::{Mutex, MutexGuard, PoisonError};

/// Something generic, in the precision chosen at run time.
pub(crate) enum Either<Single, Double> {
    F32(Single),
    F64(Double),
}

/// Compiles `body` for each precision, with `name` for what an [`Either`] holds.
macro_rules! either {
    ($value:expr, $name:pat => $body:expr) => {
        match $value {
            $crate::precision::Either::F32($name) => $body,
            $crate::precision::Either::F64($name) => $body,
        }
    };
}
pub(crate) use either;

impl<Single, Double> Either<Single, Double> {
    pub(crate) fn name(&self) -> &'static str {
        match self {
            Self::F32(_) => "f32",
            Self::F64(_) => "f64",
        }
    }
}

pub(crate) fn parse(name: &str) -> PyResult<Precision> {
    match name {
        "f32" => Ok(Precision::F32),
        "f64" => Ok(Precision::F64),
        _ => Err(refused(format!("the precision is {name:?}; it must be \"f32\" or \"f64\""))),
    }
}

/// Waits for another thread's call on the same object, without holding the GIL meanwhile. No Python
/// code may run under the guard, since it could call the object again.
pub(crate) fn lock<'a, U>(py: Python<'_>, mutex: &'a Mutex<U>) -> MutexGuard<'a, U> {
    mutex.lock_py_attached(py).unwrap_or_else(PoisonError::into_inner)
}
