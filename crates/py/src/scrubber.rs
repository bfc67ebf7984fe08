//! `Scrubber`: one streamed reply.

use std::time::{Duration, Instant};

use paritygate::audit::TextHasher;
use paritygate::{ScrubberFinished, Unit};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyString;
use pyo3::{PyTraverseError, PyVisit};

use crate::panics::{self, Panicked};
use crate::text::{Decoder, run_core};
use crate::verdict::Verdict;

/// What a stream's one audit event needs. It is gathered only when the gate has a sink.
pub struct Audit {
    /// Called with the verdict, the seconds spent checking and the hash of the text.
    on_settled: Py<PyAny>,
    hasher: Option<TextHasher>,
    checking: Duration,
}

impl Audit {
    pub fn new(on_settled: Py<PyAny>, hash_key: Option<&[u8]>) -> Self {
        Self { on_settled, hasher: hash_key.and_then(TextHasher::new), checking: Duration::ZERO }
    }
}

/// Holds back a streamed reply until it is checked. `Gate.scrubber` makes one for each reply.
#[pyclass(module = "paritygate")]
pub struct Scrubber {
    /// `None` after a panic, from when on `failure` is the verdict.
    core: Option<paritygate::Scrubber>,
    failure: paritygate::Verdict,
    has_model: bool,
    decoder: Decoder,
    audit: Option<Audit>,
}

impl Scrubber {
    pub fn new(
        core: paritygate::Scrubber,
        failure: paritygate::Verdict,
        has_model: bool,
        audit: Option<Audit>,
    ) -> Self {
        Self {
            core: Some(core.with_unit(Unit::CodePoints)),
            failure,
            has_model,
            decoder: Decoder::default(),
            audit,
        }
    }

    /// Gives `text` to the core through `step`, and returns what may be sent.
    fn advance(
        &mut self,
        py: Python<'_>,
        text: &str,
        step: impl FnOnce(&mut paritygate::Scrubber) -> Result<String, ScrubberFinished> + Send,
    ) -> PyResult<String> {
        let Some(core) = &mut self.core else {
            return Ok(if self.failure.blocked() { "" } else { text }.to_owned());
        };
        let started = self.audit.is_some().then(Instant::now);
        let outcome = run_core(py, text.len(), self.has_model, || step(core));
        if let (Some(audit), Some(started)) = (&mut self.audit, started) {
            audit.checking += started.elapsed();
            if let Some(hasher) = &mut audit.hasher {
                hasher.push(text);
            }
        }
        match outcome {
            Ok(released) => released.map_err(|error| PyValueError::new_err(error.to_string())),
            Err(Panicked) => {
                self.core = None;
                Ok(self.failure.response().unwrap_or(text).to_owned())
            }
        }
    }

    /// Reports the final verdict, once. The borrow ends first, so a sink may read the scrubber.
    fn settle(mut slf: PyRefMut<'_, Self>) -> PyResult<()> {
        let Some(audit) = slf.audit.take() else {
            return Ok(());
        };
        let (py, verdict) = (slf.py(), slf.verdict());
        drop(slf);
        let text_hash = audit.hasher.map(TextHasher::finish);
        let outcome = (verdict, audit.checking.as_secs_f64(), text_hash);
        audit.on_settled.call1(py, outcome).map(drop)
    }
}

#[pymethods]
impl Scrubber {
    /// Takes the next chunk and returns the text that may be sent now, often "".
    fn push(mut slf: PyRefMut<'_, Self>, chunk: &Bound<'_, PyString>) -> PyResult<String> {
        let text = slf.decoder.push(chunk)?;
        let released = slf.advance(chunk.py(), &text, |core| core.push(&text))?;
        if slf.blocked() {
            Self::settle(slf)?;
        }
        Ok(released)
    }

    /// Ends the reply and returns the rest of what may be sent.
    fn finish(mut slf: PyRefMut<'_, Self>, py: Python<'_>) -> PyResult<String> {
        let tail = slf.decoder.finish();
        let released = slf.advance(py, tail, |core| Ok(core.push(tail)? + &core.finish()?))?;
        Self::settle(slf)?;
        Ok(released)
    }

    /// Ends the reply and drops what is held. Call it when the model's stream fails.
    fn abort(mut slf: PyRefMut<'_, Self>, py: Python<'_>) -> PyResult<()> {
        slf.advance(py, "", |core| {
            core.abort();
            Ok(String::new())
        })?;
        Self::settle(slf)
    }

    /// True once the reply is cut, so that the caller can stop the model.
    #[getter]
    fn blocked(&self) -> bool {
        (self.core.as_ref()).map_or(self.failure.blocked(), paritygate::Scrubber::blocked)
    }

    /// "not_evaluated" until the reply is finished or cut. Offsets index the joined chunks.
    #[getter]
    fn verdict(&self) -> Verdict {
        let verdict = (self.core.as_ref()).and_then(|core| panics::catch(|| core.verdict()).ok());
        let verdict = verdict.unwrap_or_else(|| self.failure.clone());
        Verdict::new(verdict, self.decoder.pairs.clone())
    }

    /// The text taken in and not yet released. It is unchecked: never show it to a customer.
    #[getter]
    fn held(&self) -> &str {
        self.core.as_ref().map_or("", paritygate::Scrubber::held)
    }

    fn __traverse__(&self, visit: PyVisit<'_>) -> Result<(), PyTraverseError> {
        visit.call(self.audit.as_ref().map(|audit| &audit.on_settled))
    }
}
