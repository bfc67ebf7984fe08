//! Changes to a verdict by the checks that build on the text checks.

use std::ops::Range;

use crate::engine::{Action, Side};
use crate::gate::Flags;
use crate::gate::{Decision, Gate, Match, Mode, OnUnchecked, Reason, Signal, Stage, Unit, Verdict};
use crate::policy::Responses;

impl Match {
    pub(crate) fn blocking(rule: &str, category: &str, Range { start, end }: Range<usize>) -> Self {
        Self { rule: rule.to_owned(), category: category.to_owned(), start, end, action: Action::Block }
    }

    pub(crate) fn span(&self) -> Range<usize> {
        self.start..self.end
    }
}

impl Verdict {
    pub(crate) fn has_blocking_match(&self) -> bool {
        self.matches.iter().any(|found| found.action == Action::Block)
    }

    /// The blocking match that picks the response: an emergency, or else the first.
    pub(crate) fn gravest_match(&self) -> Option<&Match> {
        let blocking = self.matches.iter().filter(|found| found.action == Action::Block);
        blocking.min_by_key(|found| found.category != Responses::EMERGENCY)
    }

    pub(crate) fn is_emergency(&self) -> bool {
        self.gravest_match().is_some_and(|found| found.category == Responses::EMERGENCY)
    }

    /// Converts offsets into `text` from `unit` back to bytes.
    pub(crate) fn in_bytes(mut self, text: &str, unit: Unit) -> Self {
        let width = |letter: char| match unit {
            Unit::Bytes => letter.len_utf8(),
            Unit::CodePoints => 1,
            Unit::Utf16 => letter.len_utf16(),
        };
        let mut offsets: Vec<&mut usize> =
            self.matches.iter_mut().flat_map(|found| [&mut found.start, &mut found.end]).collect();
        offsets.sort();
        let (mut letters, mut units) = (text.char_indices(), 0);
        for offset in offsets {
            while units < *offset
                && let Some((_, letter)) = letters.next()
            {
                units += width(letter);
            }
            *offset = letters.offset();
        }
        self
    }

    /// Orders verdicts by which should speak for a group of them.
    pub(crate) fn gravity(&self) -> (bool, u8) {
        let rank = match self.decision {
            Decision::Block if self.is_emergency() => 4,
            Decision::Block => 3,
            Decision::NotEvaluated => 2,
            Decision::Flag => 1,
            Decision::NoMatch => 0,
        };
        (self.blocked, rank)
    }
}

impl Gate {
    /// The verdict where there was no text for any stage to read.
    pub(crate) fn unscanned(&self) -> Verdict {
        Verdict { checked: Flags::NONE, ..self.clean_verdict(Side::Input) }
    }

    pub(crate) fn add_block(&self, mut verdict: Verdict, found: Match, locale: Option<&str>) -> Verdict {
        verdict.matches.push(found);
        verdict.decided_by = Some(Stage::Rules);
        self.conclude(verdict, Decision::Block, locale)
    }

    /// The verdict as if nothing had matched.
    pub(crate) fn without_matches(&self, verdict: &Verdict, locale: Option<&str>) -> Verdict {
        self.weigh(Verdict { matches: Vec::new(), score: None, ..verdict.clone() }, verdict.reason, locale)
    }

    pub(crate) fn add_failure(&self, verdict: Verdict, reason: Reason, locale: Option<&str>) -> Verdict {
        self.conclude(Verdict { reason: Some(reason), ..verdict }, Decision::NotEvaluated, locale)
    }

    pub(crate) fn add_unchecked_content(&self, mut verdict: Verdict, locale: Option<&str>) -> Verdict {
        verdict.signals = verdict.signals.with(Signal::UncheckedContent, true);
        let decision = match (verdict.decision, self.on_unchecked()) {
            (Decision::Block, _) => return verdict,
            (_, OnUnchecked::Block) => Decision::Block,
            (Decision::NoMatch, OnUnchecked::Flag) => Decision::Flag,
            (Decision::Flag | Decision::NotEvaluated, OnUnchecked::Flag) => return verdict,
        };
        self.conclude(Verdict { reason: None, decided_by: Some(Stage::Rules), ..verdict }, decision, locale)
    }

    /// The verdict as it would be outside shadow mode.
    pub(crate) fn enforce(&self, verdict: Verdict, locale: Option<&str>) -> Verdict {
        let decision = verdict.decision;
        self.clone().with_mode(Mode::Enforce).conclude(verdict, decision, locale)
    }

    /// Whether `text` is one of the policy's responses, in any category and language.
    pub(crate) fn is_response(&self, text: &str) -> bool {
        let responses = &self.policy().settings().responses;
        responses.0.values().flat_map(|by_locale| by_locale.values()).any(|response| response == text)
            || self.is_answer(text)
    }

    /// Whether `text` is a response that only an emergency gets.
    pub(crate) fn is_emergency_response(&self, text: &str) -> bool {
        let responses = &self.policy().settings().responses;
        let mut categories =
            responses.0.iter().filter(|(_, texts)| texts.values().any(|known| known == text));
        categories.next().is_some_and(|(category, _)| category == Responses::EMERGENCY)
            && categories.next().is_none()
    }
}
