//! The base class of `paritygate.Gate`: the calls that must not pass through Python code.

use std::time::Instant;

use paritygate::{Dialogue, Gate, Reason, Side, Unit};
use pyo3::exceptions::PyValueError;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::PyString;

use crate::model::{self, Model};
use crate::policy::Policy;
use crate::scrubber::{Audit, Scrubber};
use crate::text::{self, JoinedPairs, run_core};
use crate::verdict::Verdict;
use crate::{panics, parse_name};

#[pyclass(frozen, subclass, module = "paritygate._native")]
pub struct NativeGate {
    pub core: Gate,
    /// Nearly every text is clean, and all of those share one verdict for their side.
    clean_input: Py<Verdict>,
    clean_reply: Py<Verdict>,
    /// Whether to call the subclass's `_record` after each check.
    audited: bool,
    /// Whether to call its `_hand_off_text` after each check that finds something.
    hands_off: bool,
}

impl NativeGate {
    #[inline]
    fn judge(&self, side: Side, text: &Bound<'_, PyString>, locale: Option<&str>) -> PyResult<Py<Verdict>> {
        let py = text.py();
        let (text, pairs) = text::decode(text)?;
        let found = run_core(py, text.len(), self.core.model().is_some(), || {
            let verdict = self.core.check_unless_clean(side, &text, locale);
            verdict.map(|verdict| verdict.in_units(&text, Unit::CodePoints))
        });
        match found {
            Ok(None) if side == Side::Input => Ok(self.clean_input.clone_ref(py)),
            Ok(None) => Ok(self.clean_reply.clone_ref(py)),
            Ok(Some(verdict)) => Py::new(py, Verdict::new(verdict, pairs)),
            Err(_) => Py::new(py, self._internal_error(locale)),
        }
    }

    #[inline]
    fn check(
        slf: &Bound<'_, Self>,
        side: Side,
        text: &Bound<'_, PyString>,
        locale: Option<&str>,
        context: Option<&Bound<'_, PyAny>>,
    ) -> PyResult<Py<Verdict>> {
        let gate = slf.get();
        if !(gate.audited || gate.hands_off) {
            return gate.judge(side, text, locale);
        }
        let started = Instant::now();
        let verdict = gate.judge(side, text, locale)?;
        let seconds = started.elapsed().as_secs_f64();
        let record = (&verdict, "text", side.as_str(), seconds, context, text);
        if gate.audited {
            slf.call_method1(intern!(slf.py(), "_record"), record)?;
        }
        if gate.hands_off && side == Side::Input && !verdict.is(&gate.clean_input) {
            let checked = (&verdict, side.as_str(), text, locale, context);
            slf.call_method1(intern!(slf.py(), "_hand_off_text"), checked)?;
        }
        Ok(verdict)
    }
}

#[pymethods]
impl NativeGate {
    #[new]
    #[expect(clippy::too_many_arguments, reason = "they are the keywords of the Python constructor")]
    fn new(
        py: Python<'_>,
        policy: Option<&Policy>,
        model: Option<&Model>,
        mode: &str,
        on_failure: &str,
        on_unchecked: &str,
        audited: bool,
        hands_off: bool,
    ) -> PyResult<Self> {
        let mut core = panics::catch(Gate::new)?
            .with_mode(parse_name(mode)?)
            .with_on_failure(parse_name(on_failure)?)
            .with_on_unchecked(parse_name(on_unchecked)?);
        if let Some(policy) = policy {
            core = core.with_policy(policy.0.clone());
        }
        if let Some(model) = model {
            core = core.with_model(model.0.clone());
        }
        let core = core.ready().map_err(|error| model::exception(py, &error))?;
        let clean = |side| Verdict::new(core.clean_verdict(side), JoinedPairs::default());
        Ok(Self {
            clean_input: Py::new(py, clean(Side::Input))?,
            clean_reply: Py::new(py, clean(Side::Reply))?,
            core,
            audited,
            hands_off,
        })
    }

    /// Checks a customer's message. `locale` picks the language of the safe response, and
    /// `context` goes into the audit event.
    #[pyo3(signature = (text, locale=None, *, context=None))]
    fn check_input(
        slf: &Bound<'_, Self>,
        text: &Bound<'_, PyString>,
        locale: Option<&str>,
        context: Option<&Bound<'_, PyAny>>,
    ) -> PyResult<Py<Verdict>> {
        Self::check(slf, Side::Input, text, locale, context)
    }

    /// Checks a whole reply of the assistant. For a streamed one, use `scrub` or `scrubber`.
    #[pyo3(signature = (text, locale=None, *, context=None))]
    fn check_reply(
        slf: &Bound<'_, Self>,
        text: &Bound<'_, PyString>,
        locale: Option<&str>,
        context: Option<&Bound<'_, PyAny>>,
    ) -> PyResult<Py<Verdict>> {
        Self::check(slf, Side::Reply, text, locale, context)
    }

    #[getter]
    fn policy(&self) -> Policy {
        Policy(self.core.policy().clone())
    }

    #[getter]
    fn model(&self) -> Option<Model> {
        self.core.model().cloned().map(Model)
    }

    #[getter]
    fn mode(&self) -> &'static str {
        self.core.mode().as_str()
    }

    #[getter]
    fn on_failure(&self) -> &'static str {
        self.core.on_failure().as_str()
    }

    #[getter]
    fn on_unchecked(&self) -> &'static str {
        self.core.on_unchecked().as_str()
    }

    /// A check that is not audited, for callers that record the final verdict themselves.
    fn _judge(&self, side: &str, text: &Bound<'_, PyString>, locale: Option<&str>) -> PyResult<Py<Verdict>> {
        self.judge(parse_name(side)?, text, locale)
    }

    fn _not_evaluated(&self, reason: &str, locale: Option<&str>) -> PyResult<Verdict> {
        let verdict = self.core.not_evaluated(parse_name(reason)?, locale);
        Ok(Verdict::new(verdict, JoinedPairs::default()))
    }

    fn _internal_error(&self, locale: Option<&str>) -> Verdict {
        let verdict = self.core.not_evaluated(Reason::InternalError, locale);
        Verdict::new(verdict, JoinedPairs::default())
    }

    #[pyo3(signature = (release, locale, on_settled=None, hash_key=None, dialogue=None))]
    fn _scrubber(
        &self,
        release: &str,
        locale: Option<&str>,
        on_settled: Option<Py<PyAny>>,
        hash_key: Option<&[u8]>,
        dialogue: Option<&str>,
    ) -> PyResult<Scrubber> {
        let release = parse_name(release)?;
        let audit = on_settled.map(|on_settled| Audit::new(on_settled, hash_key));
        let dialogue = dialogue.map(|state| Dialogue::resume(self.core.clone(), state)).transpose();
        let dialogue = dialogue.map_err(|error| PyValueError::new_err(error.to_string()))?;
        let gate = dialogue.as_ref().map_or(&self.core, Dialogue::gate);
        let locale = locale.or(dialogue.as_ref().and_then(Dialogue::locale));
        let scrubber = panics::catch(|| gate.scrubber(release, locale))?;
        let failure = self.core.not_evaluated(Reason::InternalError, locale);
        Ok(Scrubber::new(scrubber, failure, self.core.model().is_some(), audit))
    }
}
