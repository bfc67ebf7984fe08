//! A session's gate: its options, its text checks and its self-test.

use serde::{Deserialize, Serialize};

use super::{Error, Operation, Session};
use crate::engine::Side;
use crate::gate::{Mode, OnFailure, OnUnchecked, Reason};
use crate::policy;
use crate::text::json::{Text, encode};

impl Session {
    /// The verdict on `text` as JSON, or `None` for the clean one, of which a host shares one object.
    #[inline]
    pub fn check(&self, is_reply: bool, text: &str, locale: Option<&str>) -> Option<String> {
        let side = if is_reply { Side::Reply } else { Side::Input };
        let verdict = self.gate.check_unless_clean(side, text, locale)?;
        Some(encode(&verdict.in_units(text, self.unit)))
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Configure {
    mode: Mode,
    on_failure: OnFailure,
    on_unchecked: OnUnchecked,
}

impl Operation for Configure {
    fn run(self, session: &mut Session, _: &[u8]) -> Result<impl Serialize, Error> {
        session.gate = (session.gate.clone())
            .with_mode(self.mode)
            .with_on_failure(self.on_failure)
            .with_on_unchecked(self.on_unchecked)
            .ready()?;
        Ok(())
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct CleanVerdict {
    side: Side,
}

impl Operation for CleanVerdict {
    fn run(self, session: &mut Session, _: &[u8]) -> Result<impl Serialize, Error> {
        Ok(session.gate.clean_verdict(self.side))
    }
}

/// The verdict for a check that the host could not run, as after a panic.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct NotEvaluated {
    reason: Reason,
    locale: Option<Text>,
}

impl Operation for NotEvaluated {
    fn run(self, session: &mut Session, _: &[u8]) -> Result<impl Serialize, Error> {
        Ok(session.gate.not_evaluated(self.reason, self.locale.as_deref()))
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Redact {
    text: Text,
}

impl Operation for Redact {
    fn run(self, session: &mut Session, _: &[u8]) -> Result<impl Serialize, Error> {
        Ok(session.gate.redact(&self.text))
    }
}

#[derive(Deserialize)]
pub(super) struct SelfTest {}

#[derive(Serialize)]
struct Tested {
    passed: bool,
    #[serde(flatten)]
    report: policy::SelfTest,
}

impl Operation for SelfTest {
    fn run(self, session: &mut Session, _: &[u8]) -> Result<impl Serialize, Error> {
        let report = session.gate.self_test();
        Ok(Tested { passed: report.passed(), report })
    }
}
