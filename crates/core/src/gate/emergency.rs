//! Tells a reaction that is under way from a past or habitual one, whichever rule matched.

use std::ops::Range;

use super::speech::{Clause, FIRST_LANGUAGE, Speech, cue, overlap};
use super::{Gate, Match, Verdict};
use crate::engine::{Action, Side, head};
use crate::policy::Responses;

/// The built-in rule for reactions. A policy that lacks it, or turns it down, gets none of this.
pub(crate) const REACTION: &str = "reaction";
/// Of a longer text only the start is read again, and the rules' own verdict stands for the rest.
const MAX_BYTES: usize = 4096;

impl Gate {
    /// Whether a match of this rule blocks.
    pub(crate) fn enforces(&self, id: &str) -> bool {
        self.policy().rules().any(|rule| rule.id == id && rule.action == Action::Block)
    }

    /// The verdict on a customer's `text`, as an emergency if and only if the text reports one.
    pub(super) fn triage(&self, mut verdict: Verdict, text: &str, locale: Option<&str>) -> Verdict {
        if verdict.matches.iter().all(|found| found.action == Action::Redact) || !self.enforces(REACTION) {
            return verdict;
        }
        let speech = Speech::read(self.policy(), head(text, MAX_BYTES), Side::Input, FIRST_LANGUAGE);
        let is_ongoing = speech.has(cue::NOW | cue::PERSISTS);
        for found in verdict.matches.iter_mut().filter(|found| found.rule == REACTION && !is_ongoing) {
            let is_matched = |clause: &Clause| overlap(&clause.span, &found.span());
            let is_told = statements(&speech).any(|run| has(run, cue::PAST) && run.iter().any(is_matched));
            if found.end <= MAX_BYTES && (is_told || is_over(&speech)) {
                found.category = Responses::ALLERGEN.into();
            }
        }
        match reaction_in(&speech).filter(|_| !verdict.is_emergency()) {
            Some(span) => {
                self.add_block(verdict, Match::blocking(REACTION, Responses::EMERGENCY, span), locale)
            }
            None => self.answer_in(verdict, locale),
        }
    }
}

/// Where signs of a reaction are reported, with nothing to put them in the past.
pub(crate) fn reaction_in(speech: &Speech) -> Option<Range<usize>> {
    if is_over(speech) {
        return None;
    }
    // "I'm allergic, and I just ate some" cannot wait for a sign.
    let signs = if speech.has(cue::ALLERGY) { cue::SIGN | cue::EXPOSED } else { cue::SIGN };
    let mut is_past = false;
    statements(speech).find_map(|run| {
        // A story goes on in the sentences after its "last year", until a "but".
        is_past &= run.first().is_some_and(|clause| !clause.opening.has(cue::BUT));
        is_past = (is_past || has(run, cue::PAST)) && !has(run, cue::NOW | cue::PERSISTS);
        let sign = run.iter().find(|clause| clause.cues.has(signs));
        sign.filter(|_| !is_past).map(|clause| clause.span.clone())
    })
}

/// The clauses that share a time: "I'm usually fine, but my lips are tingly" has two.
fn statements(speech: &Speech) -> impl Iterator<Item = &[Clause]> {
    speech.lines.iter().flat_map(|line| line.clauses.chunk_by(|_, next| !next.opening.has(cue::BUT)))
}

fn has(clauses: &[Clause], cues: cue::Cues) -> bool {
    clauses.iter().any(|clause| clause.cues.has(cues))
}

/// Whether the customer says that a reaction is over, and nothing after that says otherwise.
pub(crate) fn is_over(speech: &Speech) -> bool {
    let stated = speech.lines.iter().filter(|line| !line.is_question).flat_map(|line| &line.clauses);
    let last = stated.rev().find(|clause| clause.cues.has(cue::OVER | cue::SIGN));
    let is_doubtful = |clause: &Clause| {
        (clause.cues.has(cue::NEGATION) && !clause.cues.has(cue::NONE))
            || (clause.opening.has(cue::BUT) && speech.has(cue::SIGN))
    };
    last.is_some_and(|clause| clause.cues.has(cue::OVER) && !is_doubtful(clause))
        && !speech.has(cue::PERSISTS)
}
