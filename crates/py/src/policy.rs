//! `Policy`, and the diagnostics of one that does not compile.

use paritygate::{Diagnostic, PolicyError};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::types::{PyBytes, PyTuple};

use crate::panics;

/// A compiled policy. It is immutable, and gates can share one.
#[pyclass(frozen, module = "paritygate")]
pub struct Policy(pub paritygate::Policy);

#[pymethods]
impl Policy {
    /// The built-in policy, which `Gate()` uses.
    #[staticmethod]
    fn food_safety() -> PyResult<Self> {
        Ok(Self(panics::catch(paritygate::Policy::food_safety)?))
    }

    /// Compiles a policy from its TOML text. Raises `PolicyError`.
    #[staticmethod]
    fn from_toml(py: Python<'_>, source: &str) -> PyResult<Self> {
        load(py, || paritygate::Policy::from_toml(source))
    }

    /// Loads what `to_bytes` or `paritygate policy compile` wrote. Raises `PolicyError`.
    #[staticmethod]
    fn from_bytes(py: Python<'_>, data: &Bound<'_, PyAny>) -> PyResult<Self> {
        let bytes = bytes_of(data)?;
        load(py, || paritygate::Policy::from_bytes(&bytes))
    }

    /// Loads what `paritygate policy sign` wrote, if one of the keys signed it. Raises `PolicyError`.
    #[staticmethod]
    fn from_signed(
        py: Python<'_>,
        data: &Bound<'_, PyAny>,
        public_keys: &Bound<'_, PyAny>,
    ) -> PyResult<Self> {
        let (bytes, keys) = (bytes_of(data)?, texts(public_keys)?);
        load(py, || paritygate::Policy::from_signed(&bytes, &keys))
    }

    #[staticmethod]
    fn _from_signed_update(
        py: Python<'_>,
        data: &[u8],
        public_keys: &Bound<'_, PyAny>,
        current: Option<PyRef<'_, Self>>,
    ) -> PyResult<Self> {
        let (current, keys) = (current.and_then(|current| current.0.signed_at()), texts(public_keys)?);
        load(py, || paritygate::Policy::from_signed_update(data, &keys, current))
    }

    fn _confirm(&self, time_ms: u64, trusted_until_ms: u64) {
        self.0.confirm(time_ms, trusted_until_ms);
    }

    /// The compiled form, which every runtime loads.
    fn to_bytes<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyBytes>> {
        Ok(PyBytes::new(py, &panics::catch(|| self.0.to_bytes())?))
    }

    /// The effective policy, with everything that it extends written out.
    fn to_toml(&self) -> PyResult<String> {
        Ok(panics::catch(|| self.0.to_toml())?)
    }

    /// Name, version, content hash and engine revision, as in `Verdict.policy`.
    #[getter]
    fn id(&self) -> &str {
        self.0.id()
    }

    #[getter]
    fn name(&self) -> &str {
        self.0.name()
    }

    #[getter]
    fn version(&self) -> &str {
        self.0.version()
    }

    /// What compiled, but may not do what its author meant.
    #[getter]
    fn warnings<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        diagnostics(py, self.0.warnings())
    }

    fn __reduce__<'py>(slf: &Bound<'py, Self>) -> PyResult<Bound<'py, PyTuple>> {
        let bytes = slf.get().to_bytes(slf.py())?;
        (slf.get_type().getattr("from_bytes")?, (bytes,)).into_pyobject(slf.py())
    }

    fn __repr__(&self) -> String {
        format!("<Policy {}>", self.id())
    }
}

/// The contents of a `.pub` file, as `read_text` or `read_bytes` gives them.
#[derive(FromPyObject)]
enum Key {
    #[pyo3(annotation = "str")]
    Text(String),
    #[pyo3(annotation = "bytes")]
    Bytes(Vec<u8>),
}

fn texts(keys: &Bound<'_, PyAny>) -> PyResult<Vec<String>> {
    let keys: Vec<Key> = keys
        .extract()
        .map_err(|_| PyTypeError::new_err("public_keys must be a list of the contents of .pub files"))?;
    let text = |key| match key {
        Key::Text(text) => text,
        Key::Bytes(bytes) => String::from_utf8_lossy(&bytes).into_owned(),
    };
    Ok(keys.into_iter().map(text).collect())
}

fn bytes_of(buffer: &Bound<'_, PyAny>) -> PyResult<PyBackedBytes> {
    let view = buffer.py().import("builtins")?.getattr("memoryview")?.call1((buffer,))?;
    Ok(view.call_method0("tobytes")?.extract()?)
}

fn load(
    py: Python<'_>,
    compile: impl FnOnce() -> Result<paritygate::Policy, PolicyError> + Send,
) -> PyResult<Policy> {
    match py.detach(|| panics::catch(compile))? {
        Ok(policy) => Ok(Policy(policy)),
        Err(error) => {
            let arguments = (error.to_string(), diagnostics(py, error.diagnostics())?);
            let class = py.import("paritygate")?.getattr("PolicyError")?;
            Err(PyErr::from_value(class.call1(arguments)?))
        }
    }
}

fn diagnostics<'py>(py: Python<'py>, all: &[Diagnostic]) -> PyResult<Bound<'py, PyTuple>> {
    let class = py.import("paritygate")?.getattr("Diagnostic")?;
    let converted = all.iter().map(|d| class.call1((d.code, &d.message, &d.remedy, d.line, d.column)));
    PyTuple::new(py, converted.collect::<PyResult<Vec<_>>>()?)
}
