//! `paritygate._native`: converts Python values, calls the core and converts back.
//!
//! Text checks and the scrubber are bound by hand, because their cost per call matters.
//! Everything else crosses as JSON, through [`paritygate::ffi`].
#![forbid(unsafe_code)]

mod gate;
mod json_calls;
mod model;
mod panics;
mod policy;
mod scrubber;
mod text;
mod verdict;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

/// Parses one of the core's option names. The error lists the choices.
fn parse_name<T>(name: &str) -> PyResult<T>
where
    T: std::str::FromStr<Err = paritygate::UnknownName>,
{
    name.parse().map_err(|error: T::Err| PyValueError::new_err(error.to_string()))
}

/// The native half of paritygate. Import from `paritygate` instead.
#[pymodule]
fn _native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    panics::keep_messages_private();
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    module.add("SAFE_RESPONSE", paritygate::SAFE_RESPONSE)?;
    module.add("EMERGENCY_RESPONSE", paritygate::EMERGENCY_RESPONSE)?;
    module.add("MAX_SCAN_BYTES", paritygate::MAX_SCAN_BYTES)?;
    module.add_class::<gate::NativeGate>()?;
    module.add_class::<json_calls::Session>()?;
    module.add_class::<model::Model>()?;
    module.add_class::<policy::Policy>()?;
    module.add_class::<scrubber::Scrubber>()?;
    module.add_class::<verdict::Match>()?;
    module.add_class::<verdict::Verdict>()?;
    module.add_function(wrap_pyfunction!(json_calls::call, module)?)
}
