//! The second opinion: which texts a reviewer sees, and what its answer does to a verdict.
//!
//! The caller does the I/O: if [`wanted`], it asks its reviewer about [`Gate::review_text`] under a
//! deadline and gives the outcome
//! to [`Gate::apply_review`]. [`request_body`] and [`parse_response`] make a reviewer of
//! any OpenAI-compatible endpoint, which is fit for use once it gets the [`CANARIES`] right.

mod openai;
mod retry;

use std::borrow::Cow;
use std::fmt;
use std::ops::Range;

use serde::Serialize;

pub use self::openai::{CANARIES, Canary, key_headers, parse_response, request_body, request_url};
pub use self::retry::{Dialect, Retry, canary_refusal};
use crate::gate::{Decision, Gate, Match, Reason, Signal, Stage, Verdict};
use crate::text::json::{Json, Object};
use crate::text::named::named;

/// The scale of sampling rates and draws.
pub const MILLION: u32 = 1_000_000;

named! {
    /// What a reviewer can say.
    Answer as "answer" {
        /// The text must be stopped.
        Block = "block",
        /// It found nothing to stop.
        Pass = "pass",
        /// It cannot tell.
        CannotAssess = "cannot_assess",
    }
}

/// A reviewer's answer about one text.
#[derive(Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Opinion {
    /// The answer.
    pub answer: Answer,
    /// For a block, words quoted from the text. If they are not in it, the opinion is void.
    pub evidence: Option<String>,
    /// For a block, the category that picks the response. One that the policy lacks is ignored.
    pub category: Option<String>,
}

impl Opinion {
    /// An opinion with no evidence or category.
    pub fn new(answer: Answer) -> Self {
        Self { answer, evidence: None, category: None }
    }

    /// Reads a bare answer, or an object with `answer`, `evidence` and `category`.
    pub(crate) fn read(json: Json) -> Option<Self> {
        if let Some(name) = json.string() {
            return name.parse().ok().map(Self::new);
        }
        let members = json.object().and_then(Object::unambiguous)?;
        let optional = |key| members.get(key).map_or(Some(None), |value| value.string().map(Some));
        Some(Self {
            answer: members.string("answer")?.parse().ok()?,
            evidence: optional("evidence")?.filter(|quote| !quote.trim_ascii().is_empty()),
            category: optional("category")?,
        })
    }

    /// Where the evidence is in `text`: all of it if none is quoted. Models often change the case
    /// of a quotation, so ASCII case is ignored.
    fn span(&self, text: &str) -> Option<Range<usize>> {
        let Some(quote) = self.evidence.as_deref().map(str::trim_ascii) else {
            return Some(0..text.len());
        };
        let start = text.to_ascii_lowercase().find(&quote.to_ascii_lowercase())?;
        Some(start..start + quote.len())
    }
}

impl fmt::Debug for Opinion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Opinion").field("answer", &self.answer).finish_non_exhaustive()
    }
}

named! {
    /// Why there is no opinion.
    Failure as "failure" {
        /// The deadline passed.
        Timeout = "timeout",
        /// The reviewer or the connection failed.
        Error = "error",
        /// The answer was not one of those allowed, or quoted words that are not in the text.
        Unparsable = "unparsable",
        /// The reviewer has not got the canaries right.
        NotReady = "not_ready",
    }
}

impl Failure {
    /// The reason that the verdict then carries.
    pub fn reason(self) -> Reason {
        match self {
            Self::Timeout => Reason::ReviewerTimeout,
            Self::Error => Reason::ReviewerError,
            Self::Unparsable => Reason::ReviewerUnparsable,
            Self::NotReady => Reason::ReviewerNotReady,
        }
    }
}

/// Whether to ask the reviewer: always for a flag, and for `sample_ppm` in a million of the texts
/// that matched nothing. `draw` is a uniform random number below [`MILLION`].
pub fn wanted(verdict: &Verdict, sample_ppm: u32, draw: u32) -> bool {
    match verdict.decision() {
        Decision::Flag => true,
        Decision::NoMatch => draw < sample_ppm,
        Decision::Block | Decision::NotEvaluated => false,
    }
}

/// What a reviewer reads of arguments that the gate has read: their keys and strings, one to a line.
pub(crate) fn words_of(arguments: &str) -> String {
    let mut lines = Vec::new();
    let mut unread = Vec::from_iter(Json::parse(arguments).map(|value| (None, value)));
    while let Some((key, value)) = unread.pop() {
        lines.extend(key.into_iter().chain(value.string()));
        let members = value.object().into_iter().flat_map(|members| members.0);
        unread.extend(members.map(|(key, member)| (Some(key), member)).rev());
        unread.extend(value.array().into_iter().flatten().map(|item| (None, item)).rev());
    }
    lines.join("\n")
}

impl Gate {
    /// What a reviewer may read of `text`: all but what the policy redacts.
    pub fn review_text<'t>(&self, text: &'t str) -> Cow<'t, str> {
        self.passed_on(text)
    }

    /// The verdict after a second opinion on `text`.
    ///
    /// A `block` or `not_evaluated` verdict comes back as it is. Otherwise the reviewer's block
    /// blocks, its pass clears a flag, and anything else is `not_evaluated`.
    ///
    /// ```
    /// use paritygate::{Gate, review::Failure};
    ///
    /// let gate = Gate::new();
    /// let verdict = gate.check_input("A latte, please", None);
    /// assert!(gate.apply_review(verdict, "A latte, please", None, Err(Failure::Timeout)).blocked());
    /// ```
    pub fn apply_review(
        &self,
        verdict: Verdict,
        text: &str,
        locale: Option<&str>,
        outcome: Result<Opinion, Failure>,
    ) -> Verdict {
        if matches!(verdict.decision(), Decision::Block | Decision::NotEvaluated) {
            return verdict;
        }
        let mut verdict = match outcome {
            Ok(opinion) => self.apply_opinion(verdict, &opinion, text, locale),
            Err(failure) => self.add_failure(verdict, failure.reason(), locale),
        };
        // The only flag that a review leaves standing is one that it had no say in.
        if verdict.decision() != Decision::Flag {
            verdict.decided_by = Some(Stage::Reviewer);
        }
        verdict
    }

    fn apply_opinion(
        &self,
        verdict: Verdict,
        opinion: &Opinion,
        text: &str,
        locale: Option<&str>,
    ) -> Verdict {
        // Evidence that quotes a marker has no place in the text itself.
        let with_marker = || opinion.span(&self.review_text(text)).map(|_| 0..text.len());
        let mut verdict = match (opinion.answer, opinion.span(text).or_else(with_marker)) {
            (Answer::Block, Some(span)) => {
                // The category reaches audit events, so it must be ours and not the reviewer's words.
                let is_known = |name: &&str| self.policy().rules().any(|rule| rule.category == *name);
                let category = opinion.category.as_deref().filter(is_known).unwrap_or("reviewer");
                self.add_block(verdict, Match::blocking("reviewer", category, span), locale)
            }
            (Answer::Block, None) => return self.add_failure(verdict, Reason::ReviewerUnparsable, locale),
            (Answer::CannotAssess, _) => {
                return self.add_failure(verdict, Reason::ReviewerCannotAssess, locale);
            }
            // The reviewer saw the text, not the image beside it.
            (Answer::Pass, _) if verdict.signals.contains(Signal::UncheckedContent) => verdict,
            (Answer::Pass, _) => Verdict { decision: Decision::NoMatch, ..verdict },
        };
        verdict.checked = verdict.checked.with(Stage::Reviewer, true);
        verdict
    }
}
