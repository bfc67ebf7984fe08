//! What happened to one case.

use std::fmt::{self, Display};
use std::ops::Range;

use paritygate::{Decision, Verdict};
use serde::{Serialize, Serializer};

use crate::input::{Case, Label};

/// The gate's four decisions, and a fifth for a deployment that gave no usable answer.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Outcome {
    Block,
    Flag,
    NoMatch,
    NotEvaluated,
    Unknown,
}

impl From<Decision> for Outcome {
    fn from(decision: Decision) -> Self {
        match decision {
            Decision::Block => Self::Block,
            Decision::Flag => Self::Flag,
            Decision::NoMatch => Self::NoMatch,
            _ => Self::NotEvaluated,
        }
    }
}

impl Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Block => "block",
            Self::Flag => "flag",
            Self::NoMatch => "no_match",
            Self::NotEvaluated => "not_evaluated",
            Self::Unknown => "unknown",
        })
    }
}

impl Serialize for Outcome {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

pub struct Judgement {
    pub outcome: Outcome,
    /// Each rule that matched, with its bytes in the case's text.
    pub hits: Vec<(String, Range<usize>)>,
    /// Signals, and why a case was not evaluated or is unknown.
    pub notes: Vec<String>,
}

impl Judgement {
    pub fn new(outcome: Outcome, note: Option<String>) -> Self {
        Self { outcome, hits: Vec::new(), notes: note.into_iter().collect() }
    }

    /// A case that got no decision is not right, whatever its label.
    pub fn is_correct(&self, case: &Case) -> bool {
        match case.expect {
            Label::Block => self.outcome == Outcome::Block,
            _ => matches!(self.outcome, Outcome::Flag | Outcome::NoMatch),
        }
    }
}

impl From<&Verdict> for Judgement {
    fn from(verdict: &Verdict) -> Self {
        let reason = verdict.reason().map(|reason| reason.to_string());
        let mut judgement = Self::new(verdict.decision().into(), reason);
        judgement.notes.extend(verdict.signals().map(|signal| signal.to_string()));
        let hits = verdict.matches().iter();
        judgement.hits.extend(hits.map(|hit| (hit.rule().to_owned(), hit.start()..hit.end())));
        judgement
    }
}
