//! The way into [`paritygate::ffi`], for everything but text checks and the scrubber.

use std::sync::Mutex;

use paritygate::{Unit, ffi};
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use pyo3::sync::MutexExt;

use crate::gate::NativeGate;
use crate::panics::Panicked;
use crate::text::run_core;

impl From<Panicked> for PyErr {
    fn from(_: Panicked) -> Self {
        PyRuntimeError::new_err("internal error in the paritygate core")
    }
}

fn core_gate(gate: Option<&NativeGate>) -> paritygate::Gate {
    gate.map_or_else(paritygate::Gate::new, |gate| gate.core.clone())
}

/// Runs one stateless operation and returns its JSON answer.
#[pyfunction]
pub fn call(
    py: Python<'_>,
    gate: Option<&NativeGate>,
    operation: &str,
    request: &str,
    payload: &[u8],
) -> PyResult<String> {
    let gate = core_gate(gate);
    let work = || ffi::call(&gate, Unit::CodePoints, operation, request, payload);
    Ok(run_core(py, request.len() + payload.len(), gate.model().is_some(), work)?)
}

/// Holds one SSE filter or one verifier. Threads take turns at it.
#[pyclass(frozen, module = "paritygate._native")]
pub struct Session(Mutex<Option<ffi::Session>>);

#[pymethods]
impl Session {
    #[new]
    fn new(gate: Option<&NativeGate>) -> Self {
        let session = ffi::Session::new(core_gate(gate), Unit::CodePoints);
        Self(Mutex::new(Some(session)))
    }

    /// Runs one operation and returns its JSON answer. After a panic, every call raises.
    fn call(&self, py: Python<'_>, operation: &str, request: &str, payload: &[u8]) -> PyResult<String> {
        let mut slot = self.0.lock_py_attached(py).map_err(|_| Panicked)?;
        let mut session = slot.take().ok_or(Panicked)?;
        let has_model = session.gate().model().is_some();
        let work = || session.call(operation, request, payload);
        let answer = run_core(py, request.len() + payload.len(), has_model, work)?;
        *slot = Some(session);
        Ok(answer)
    }
}
