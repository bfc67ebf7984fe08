//! Answers in the language of the text, when the caller gave no locale.

use super::speech::{Speech, cue};
use super::{Gate, Verdict};
use crate::engine::{Action, Side, head};

/// Enough to tell the two scripts of Chinese apart.
const SAMPLE_BYTES: usize = 600;

impl Gate {
    /// The locale in which `text` is plainly written.
    pub(crate) fn locale_of(&self, text: &str) -> Option<&str> {
        let language = self.policy().language_of(text)?;
        let is_traditional = || {
            Speech::read(self.policy(), head(text, SAMPLE_BYTES), Side::Input, *b"zh").has(cue::TRADITIONAL)
        };
        Some(if language == "zh" && is_traditional() { "zh-Hant" } else { language })
    }

    /// The verdict on `text`, with its response in that text's language unless there is a `locale`.
    pub(crate) fn translate(
        &self,
        verdict: Verdict,
        side: Side,
        text: &str,
        locale: Option<&str>,
    ) -> Verdict {
        if locale.is_some() || !verdict.blocked {
            return verdict;
        }
        // A stream is cut before the rest arrives, and must get the same response as the whole reply.
        let blocking =
            verdict.matches.iter().filter(|found| side == Side::Reply && found.action == Action::Block);
        let heard = blocking.map(|found| (found.start, found.end)).min().map(|(_, end)| head(text, end));
        match self.locale_of(heard.unwrap_or(text)).filter(|_| side == Side::Input || heard.is_some()) {
            Some(locale) => self.answer_in(verdict, Some(locale)),
            None => verdict,
        }
    }

    /// The same verdict, with the response that its matches and `locale` call for.
    pub(crate) fn answer_in(&self, verdict: Verdict, locale: Option<&str>) -> Verdict {
        let decision = verdict.decision;
        self.conclude(verdict, decision, locale)
    }
}
