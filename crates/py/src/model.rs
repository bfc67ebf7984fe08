//! `Model`.

use paritygate::ModelError;
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use crate::panics;

/// A model that reads for meaning, in the scorer's place. It is immutable, and gates can share one.
#[pyclass(frozen, module = "paritygate")]
pub struct Model(pub paritygate::Model);

#[pymethods]
impl Model {
    /// Loads the contents of a model file, such as `food-safety.bin`. Raises `ModelError`.
    #[staticmethod]
    fn from_bytes(py: Python<'_>, data: &Bound<'_, PyAny>) -> PyResult<Self> {
        // Only `bytes` cannot change while the GIL is released, and they are too large to copy idly.
        let data = match data.cast::<PyBytes>() {
            Ok(bytes) => bytes.clone(),
            Err(_) => {
                let view = py.import("builtins")?.getattr("memoryview")?.call1((data,))?;
                view.call_method0("tobytes")?.cast_into()?
            }
        };
        let bytes = data.as_bytes();
        let loaded = py.detach(|| panics::catch(|| paritygate::Model::from_bytes(bytes)))?;
        loaded.map(Self).map_err(|error| exception(py, &error))
    }

    /// `sha256:` and the hash of the file, as a policy's `model` key has it.
    #[getter]
    fn id(&self) -> &str {
        self.0.id()
    }

    fn __repr__(&self) -> String {
        format!("<Model {}>", self.id())
    }
}

pub fn exception(py: Python<'_>, error: &ModelError) -> PyErr {
    let make = || py.import("paritygate")?.getattr("ModelError")?.call1((error.to_string(), error.code()));
    make().map_or_else(|failure| failure, PyErr::from_value)
}
