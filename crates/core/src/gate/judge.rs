//! Lets a conversation or a menu judge a reply's sentences too, in whole texts and in streams.

use std::fmt;
use std::sync::Arc;

use super::{Gate, Match};
use crate::engine::{Scanner, Sentence};

/// How many sentences a judge sees, the newest included.
const RECENT: usize = 8;

pub(crate) enum Judgement {
    Pass,
    /// The next sentence decides, so a stream holds this one too.
    Wait,
    Cut(Match),
}

pub(crate) trait ReplyJudge: fmt::Debug + Send + Sync {
    /// Judges the last of `recent`, whose spans index `text`. If the reply ends while a judge is
    /// waiting, it is asked again with `is_last`.
    fn judge(&self, text: &str, recent: &[Sentence], is_last: bool) -> Judgement;
}

impl Gate {
    /// Adds a judge to those that it has.
    #[must_use]
    pub(crate) fn with_judge(mut self, judge: Arc<dyn ReplyJudge>) -> Self {
        self.judges.push(judge);
        self
    }

    pub(crate) fn has_judges(&self) -> bool {
        !(self.judges.is_empty() && self.policy.menu().is_empty())
    }
}

/// What the judges have made of one reply so far.
#[derive(Debug, Default)]
pub(crate) struct Judging {
    recent: Vec<Sentence>,
    pub(crate) is_waiting: bool,
    pub(crate) cut: Option<Match>,
}

impl Judging {
    /// Judges the sentences that the scanner has read since the last call.
    pub(crate) fn catch_up(&mut self, gate: &Gate, scanner: &mut Scanner, text: &str) {
        for sentence in scanner.take_sentences() {
            if self.recent.len() == RECENT {
                self.recent.remove(0);
            }
            self.recent.push(sentence);
            self.ask(gate, text, false);
        }
    }

    pub(crate) fn finish(&mut self, gate: &Gate, scanner: &mut Scanner, text: &str) {
        self.catch_up(gate, scanner, text);
        if self.is_waiting {
            self.ask(gate, text, true);
        }
    }

    fn ask(&mut self, gate: &Gate, text: &str, is_last: bool) {
        self.is_waiting = false;
        if self.cut.is_some() {
            return;
        }
        let judgements = gate.judges.iter().map(|judge| judge.judge(text, &self.recent, is_last));
        // The menu is first, since staff are told of its cuts.
        for judgement in [gate.judge_by_menu(text, &self.recent, is_last)].into_iter().chain(judgements) {
            match judgement {
                Judgement::Pass => {}
                Judgement::Wait => self.is_waiting = true,
                Judgement::Cut(found) => return self.cut = Some(found),
            }
        }
    }
}
