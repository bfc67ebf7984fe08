//! `Verdict` and `Match`. Their fields become Python objects only when they are read.

use std::hash::{DefaultHasher, Hash, Hasher};

use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyString, PyTuple};

use crate::text::{self, JoinedPairs};

/// One rule's hit. `text[start:end]` is the evidence.
#[pyclass(frozen, get_all, eq, hash, module = "paritygate")]
#[derive(PartialEq, Hash)]
pub struct Match {
    rule: String,
    category: String,
    start: usize,
    end: usize,
    action: &'static str,
}

#[pymethods]
impl Match {
    fn __repr__(&self) -> String {
        format!(
            "Match(rule='{}', category='{}', start={}, end={}, action='{}')",
            self.rule, self.category, self.start, self.end, self.action
        )
    }
}

/// What a check found. It is immutable and holds none of the text.
#[pyclass(frozen, eq, module = "paritygate")]
#[derive(PartialEq)]
pub struct Verdict {
    /// Its offsets count the code points of the decoded text.
    core: paritygate::Verdict,
    pairs: JoinedPairs,
    pointer: Option<String>,
}

impl Verdict {
    pub fn new(core: paritygate::Verdict, pairs: JoinedPairs) -> Self {
        Self { core, pairs, pointer: None }
    }

    fn each_match(&self) -> impl ExactSizeIterator<Item = Match> {
        self.core.matches().iter().map(|found| Match {
            rule: found.rule().to_owned(),
            category: found.category().to_owned(),
            start: self.pairs.original_offset(found.start()),
            end: self.pairs.original_offset(found.end()),
            action: found.action().as_str(),
        })
    }
}

#[pymethods]
impl Verdict {
    /// "block", "flag", "no_match" or "not_evaluated".
    #[getter]
    fn decision(&self) -> &'static str {
        self.core.decision().as_str()
    }

    /// True: answer with `response` and do not go on.
    #[getter]
    fn blocked(&self) -> bool {
        self.core.blocked()
    }

    /// The safe response when blocked, else None.
    #[getter]
    fn response(&self) -> Option<&str> {
        self.core.response()
    }

    /// The rules that matched, and where.
    #[getter]
    fn matches<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        PyTuple::new(py, self.each_match())
    }

    /// What else was noticed, such as "invisible_text".
    #[getter]
    fn signals<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        let names: Vec<_> = self.core.signals().map(|signal| signal.as_str()).collect();
        PyTuple::new(py, names)
    }

    /// The stages that ran, such as "rules".
    #[getter]
    fn checked<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        let names: Vec<_> = self.core.checked().map(|stage| stage.as_str()).collect();
        PyTuple::new(py, names)
    }

    /// Why the decision is "not_evaluated", such as "too_long"; else None.
    #[getter]
    fn reason(&self) -> Option<&'static str> {
        self.core.reason().map(|reason| reason.as_str())
    }

    /// The policy's name, version, content hash and engine revision.
    #[getter]
    fn policy(&self) -> &str {
        self.core.policy()
    }

    /// The scorer's score, where it flagged or blocked.
    #[getter]
    fn score(&self) -> Option<i32> {
        self.core.score()
    }

    /// The stage that made the decision, if one did.
    #[getter]
    fn decided_by(&self) -> Option<&'static str> {
        self.core.decided_by().map(|stage| stage.as_str())
    }

    /// For a tool call, the JSON Pointer of the argument that `matches` index; else None.
    #[getter]
    fn pointer(&self) -> Option<&str> {
        self.pointer.as_deref()
    }

    /// The fields as plain values, ready for `json.dumps`. `pointer` is left out: keys can hold text.
    fn to_dict<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let fields = (py.import("json")?).call_method1("loads", (self._to_json()?,))?;
        let matches = fields.get_item("matches")?;
        for (entry, found) in matches.try_iter()?.zip(self.each_match()) {
            let entry = entry?;
            entry.set_item(intern!(py, "start"), found.start)?;
            entry.set_item(intern!(py, "end"), found.end)?;
        }
        Ok(fields.cast_into()?)
    }

    /// The form that the core's JSON operations take.
    fn _to_json(&self) -> PyResult<String> {
        serde_json::to_string(&self.core).map_err(|error| PyValueError::new_err(error.to_string()))
    }

    /// Reads the form that the core's JSON operations give, with offsets into `text`.
    #[staticmethod]
    #[pyo3(signature = (json, text=None, pointer=None))]
    fn _from_json(json: &str, text: Option<&Bound<'_, PyString>>, pointer: Option<String>) -> PyResult<Self> {
        let core = serde_json::from_str(json).map_err(|_| PyValueError::new_err("not a verdict"))?;
        let decoded = text.map(text::decode).transpose()?;
        Ok(Self { core, pairs: decoded.map(|(_, pairs)| pairs).unwrap_or_default(), pointer })
    }

    fn __reduce__<'py>(slf: &Bound<'py, Self>) -> PyResult<Bound<'py, PyTuple>> {
        let (py, verdict) = (slf.py(), slf.get());
        let json = (py.import("json")?).call_method1("dumps", (verdict.to_dict(py)?,))?;
        let arguments = (json, py.None(), verdict.pointer());
        (slf.get_type().getattr("_from_json")?, arguments).into_pyobject(py)
    }

    fn __hash__(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        (self.decision(), self.policy()).hash(&mut hasher);
        self.each_match().for_each(|found| found.hash(&mut hasher));
        hasher.finish()
    }

    fn __bool__(&self) -> PyResult<bool> {
        Err(PyTypeError::new_err("a verdict has no truth value; test verdict.blocked"))
    }

    fn __repr__(slf: &Bound<'_, Self>) -> PyResult<String> {
        let fields = ["decision", "blocked", "matches", "signals", "reason"]
            .iter()
            .map(|name| Ok(format!("{name}={}", slf.getattr(name)?.repr()?)))
            .collect::<PyResult<Vec<_>>>()?;
        Ok(format!("Verdict({})", fields.join(", ")))
    }
}
