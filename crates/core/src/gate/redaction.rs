//! Puts markers in place of the matches of rules that redact.

use std::borrow::Cow;
use std::ops::Range;

use super::{Gate, Mode};
use crate::engine::{self, Action, Finding, Options, Pace, Scanner, Side};

/// Offsets are 32 bits.
const MAX_BYTES: usize = 1 << 31;

/// Some bytes of a text, and what stands in their place.
#[derive(Debug, Clone)]
pub(crate) struct Redaction {
    pub(crate) span: Range<usize>,
    pub(crate) marker: String,
}

impl Redaction {
    /// `part`, which starts `at` that offset of its text, with markers. `redactions` are in the order
    /// of their starts, and those that overlap share the marker of the first.
    pub(crate) fn apply(redactions: &[Self], part: &str, at: usize) -> String {
        let (mut output, mut from) = (String::new(), at);
        for Self { span, marker } in redactions.iter().take_while(|found| found.span.start < at + part.len())
        {
            if span.start >= from {
                output.extend([part.get(from - at..span.start - at).unwrap_or_default(), marker]);
            }
            from = from.max(span.end);
        }
        output + part.get(from - at..).unwrap_or_default()
    }
}

impl Gate {
    /// The text, with a marker such as `[card]` in place of each match of a rule that redacts.
    /// The rules of both sides apply.
    ///
    /// ```
    /// let source = "format = 1\nname = 'shop'\nversion = '1'\nextends = ['food-safety', 'privacy']";
    /// let gate = paritygate::Gate::new().with_policy(paritygate::Policy::from_toml(source)?);
    /// assert_eq!(gate.redact("Use 4111 1111 1111 1111, please"), "Use [card], please");
    /// # Ok::<(), paritygate::PolicyError>(())
    /// ```
    pub fn redact(&self, text: &str) -> String {
        let text = engine::head(text, MAX_BYTES);
        redacted(text, 0..text.len(), &self.redactions(text))
    }

    /// As [`Gate::redact`], for text that goes on to a model, a reviewer or staff. Shadow mode
    /// changes no text.
    pub(crate) fn passed_on<'t>(&self, text: &'t str) -> Cow<'t, str> {
        if self.redacts() { Cow::Owned(self.redact(text)) } else { Cow::Borrowed(text) }
    }

    pub(crate) fn redacts(&self) -> bool {
        self.mode == Mode::Enforce && self.policy.rules().any(|rule| rule.action == Action::Redact)
    }

    /// In order, and without overlap.
    pub(crate) fn redactions(&self, text: &str) -> Vec<Redaction> {
        let engine = self.policy.engine();
        let rules = || engine.tables.rules.iter().filter(|rule| rule.action == Action::Redact);
        let mut findings = Vec::new();
        // A rule with no side is found by either scan.
        for (side, own) in [(Side::Input, [Some(Side::Input), None]), (Side::Reply, [Some(Side::Reply); 2])] {
            if rules().any(|rule| own.contains(&rule.side)) {
                let mut scanner =
                    Scanner::new(engine, Options { side, pace: Pace::Whole, scores: false, reads: false });
                scanner.finish(engine, engine::head(text, MAX_BYTES), true);
                findings.append(&mut scanner.take_redactions());
            }
        }
        let mut redactions = Vec::new();
        self.add_redactions(text, findings, &mut redactions);
        redactions
    }

    /// Adds to a list that is in order and without overlap. Matches that overlap share the marker of the first.
    pub(crate) fn add_redactions(
        &self,
        text: &str,
        mut findings: Vec<Finding>,
        redactions: &mut Vec<Redaction>,
    ) {
        findings.sort_by_key(|found| (found.span.start, found.rule));
        for found in findings {
            let (mut span, Some(rule)) = (found.span.range(), self.policy.engine().rule(found.rule)) else {
                continue;
            };
            if span.is_empty() || self.is_in_marker(text, &span) {
                continue;
            }
            let first = redactions.partition_point(|other| other.span.end <= span.start);
            let end = redactions.partition_point(|other| other.span.start < span.end);
            let mut marker = format!("[{}]", rule.category);
            for other in redactions.drain(first..end) {
                if other.span.start <= span.start {
                    (span.start, marker) = (other.span.start, other.marker);
                }
                span.end = span.end.max(other.span.end);
            }
            redactions.insert(first, Redaction { span, marker });
        }
    }

    /// A rule for the word "card" must leave `[card]` alone, or redacting twice would change the text.
    fn is_in_marker(&self, text: &str, span: &Range<usize>) -> bool {
        const MAX_NAME_BYTES: usize = 64;
        let from = span.start.saturating_sub(MAX_NAME_BYTES);
        let near = text.as_bytes().get(from..=span.start).unwrap_or_default();
        let Some(name) = near.iter().rposition(|byte| *byte == b'[').map(|bracket| from + bracket + 1) else {
            return false;
        };
        let mut markers =
            self.policy.rules().filter(|rule| rule.action == Action::Redact).map(|rule| rule.category);
        markers.any(|marker| {
            span.end <= name + marker.len() + 1 && text.get(name..name + marker.len()) == Some(marker)
        })
    }
}

/// A part of `text`. A marker stands where its match starts, so parts can be joined.
pub(crate) fn redacted(text: &str, part: Range<usize>, redactions: &[Redaction]) -> String {
    let first = redactions.partition_point(|redaction| redaction.span.end <= part.start);
    let later = redactions.get(first..).unwrap_or_default();
    Redaction::apply(later, text.get(part.clone()).unwrap_or_default(), part.start)
}
