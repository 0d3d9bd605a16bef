//! The Python package: conversions to and from NumPy, and no physics.
//!
//! There is a module for each topic, which may add methods to another's class. A new class is also
//! listed below, and every signature in `python/kinelet/_native.pyi`, which CI compares with the
//! built module. Doc comments here become the docstrings.

mod array;
mod batch;
mod control;
mod error;
mod identify;
mod precision;
mod robot;
mod scene;

use pyo3::prelude::*;
use std::ffi::OsString;

/// Runs a command line, and gives its exit status.
#[pyfunction]
fn _command(py: Python<'_>, words: Vec<OsString>) -> u8 {
    py.detach(|| kinelet_cli::execute(words))
}

#[pymodule]
fn _native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    // Unlike `add`, `setattr` leaves a name out of `__all__`.
    module.setattr("__version__", env!("CARGO_PKG_VERSION"))?;
    module.setattr("_command", wrap_pyfunction!(_command, module)?)?;
    module.add("Error", module.py().get_type::<error::Error>())?;
    module.add("Fault", module.py().get_type::<error::Fault>())?;
    module.add_class::<robot::MomentumObserver>()?;
    control::register(module)?;
    module.add_class::<robot::Robot>()?;
    module.add_class::<scene::Scene>()?;
    module.add_function(wrap_pyfunction!(identify::identify, module)?)?;
    module.add_function(wrap_pyfunction!(scene::rollouts::roll_out, module)?)?;
    Ok(())
}
