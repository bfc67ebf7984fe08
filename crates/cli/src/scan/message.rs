//! A message from a log, with what each policy made of it.

use paritygate::{Action, Decision, Gate, Match, Side, Verdict};

use super::redact;
use crate::check::{is_learned, weigh};

const MAX_EVIDENCE_CHARACTERS: usize = 80;
/// How much of a message is quoted on either side of its evidence.
const QUOTED_CHARACTERS: usize = 120;

pub struct Message {
    pub id: String,
    pub side: Side,
    pub text: String,
    /// One for each policy, in order.
    pub verdicts: Vec<Verdict>,
}

/// One reason for a block. Both texts are redacted.
pub struct Cause {
    pub rule: String,
    pub evidence: String,
    pub quote: String,
}

impl Message {
    /// The reasons why the policy with this number blocks the message, without repeats.
    pub fn causes(&self, gates: &[Gate], policy: usize) -> Vec<Cause> {
        let verdict = &self.verdicts[policy];
        if !verdict.blocked() {
            return Vec::new();
        }
        let redacted = redact(gates, &self.text);
        let cause = |rule: &str, evidence: &str| {
            // Evidence may be a part of something that is redacted, and too short to be known for it.
            let evidence =
                if redacted.contains(evidence) { evidence.to_owned() } else { "[redacted]".to_owned() };
            Cause { rule: rule.to_owned(), quote: quote(&redacted, &evidence), evidence: tidy(&evidence) }
        };
        if verdict.decision() == Decision::NotEvaluated {
            let reason = verdict.reason().map(|reason| reason.to_string()).unwrap_or_default();
            return vec![Cause { evidence: reason, ..cause("not_evaluated", "") }];
        }
        let hits = verdict.matches().iter().filter(|hit| hit.action() == Action::Block);
        let mut causes: Vec<_> =
            hits.map(|hit| cause(hit.rule(), self.evidence(&gates[policy], hit))).collect();
        causes.sort_by(|a, b| (&a.rule, &a.evidence).cmp(&(&b.rule, &b.evidence)));
        causes.dedup_by(|a, b| a.rule == b.rule && a.evidence == b.evidence);
        causes
    }

    /// A learned tier points at a whole sentence, which few messages share. Its heaviest word groups them.
    fn evidence(&self, gate: &Gate, hit: &Match) -> &str {
        let weights = if is_learned(hit) { weigh(gate, self.side, &self.text, hit) } else { Vec::new() };
        let span = weights.into_iter().next().map_or(hit.start()..hit.end(), |heaviest| heaviest.span);
        self.text.get(span).unwrap_or_default()
    }
}

fn tidy(evidence: &str) -> String {
    let words = evidence.split_whitespace().collect::<Vec<_>>().join(" ");
    words.to_lowercase().chars().take(MAX_EVIDENCE_CHARACTERS).collect()
}

fn quote(text: &str, evidence: &str) -> String {
    let at = text.find(evidence).unwrap_or(0);
    let from = text[..at].char_indices().nth_back(QUOTED_CHARACTERS).map_or(0, |(from, _)| from);
    let rest = text[at..].char_indices().nth(MAX_EVIDENCE_CHARACTERS + QUOTED_CHARACTERS);
    let to = rest.map_or(text.len(), |(length, _)| at + length);
    let dots = |is_cut: bool| if is_cut { "…" } else { "" };
    format!("{}{}{}", dots(from > 0), &text[from..to], dots(to < text.len()))
}
