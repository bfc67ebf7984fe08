//! How a turn ends: its text and then each tool call is judged, reviewed and recorded.

use std::collections::VecDeque;
use std::mem::{replace, take};

use crate::audit::{Check, TextHasher, text_hash};
use crate::conversation::Handoff;
use crate::engine::{Action, Side};
use crate::gate::{Reason, Verdict};
use crate::policy::Responses;
use crate::review::{Failure, Opinion, words_of};
use crate::turn::machine::Phase;
use crate::turn::{Cut, Ending, Record, Reviewing, Step, Turn};

/// A decision that the reviewer may still change.
pub(super) struct Judged {
    pub(super) record: Record,
    /// What the reviewer has yet to be asked about.
    question: Option<String>,
    handoff: Option<Handoff>,
}

impl Judged {
    pub(super) fn unread(verdict: Verdict) -> Self {
        let record = Record { check: Check::Text, side: Side::Reply, verdict, text_hash: None };
        Self { record, question: None, handoff: None }
    }

    pub(super) fn blocked(&self) -> bool {
        self.record.verdict.blocked()
    }

    fn is_speech(&self) -> bool {
        self.record.check == Check::Stream
    }
}

impl<T> Turn<T> {
    /// The model has ended its reply.
    pub fn finish(&mut self) {
        self.end(false);
    }

    /// The model has run into its token limit. A tool call that this cut short comes back withheld.
    pub fn finish_truncated(&mut self) {
        self.end(true);
    }

    /// As [`finish`](Self::finish), for a caller that turns out unable to wait for the reviewer.
    pub(crate) fn finish_unreviewed(&mut self) {
        self.options.reviewing = Reviewing::Never;
        self.end(false);
    }

    /// The model has failed, or the customer has left. All that is held is dropped.
    pub fn abort(&mut self) {
        match replace(&mut self.phase, Phase::Over) {
            Phase::Over => return,
            Phase::Open => self.abort_speech(),
            Phase::Reviewing(undecided) => {
                let aborted = self.dialogue.gate().not_evaluated(Reason::Aborted, self.dialogue.locale());
                self.steps.extend(undecided.into_iter().map(|Judged { record, question, .. }| {
                    let verdict = if question.is_some() { aborted.clone() } else { record.verdict };
                    Step::Record(Record { verdict, ..record })
                }));
            }
        }
        self.close(Ending::Aborted);
    }

    /// Takes the outcome of a [`Step::Review`].
    pub fn answer(&mut self, outcome: Result<Opinion, Failure>) {
        let Phase::Reviewing(undecided) = &mut self.phase else { return };
        let mut undecided = take(undecided);
        if let Some(Judged { record, question, .. }) = undecided.front_mut() {
            let text = question.take().unwrap_or_default();
            let (gate, locale) = (self.dialogue.gate(), self.dialogue.locale());
            let mut verdict = gate.apply_review(record.verdict.clone(), &text, locale, outcome);
            // Only the reviewer's match is still in bytes.
            verdict.matches.drain(..record.verdict.matches.len().min(verdict.matches.len()));
            verdict = verdict.in_units(&text, self.options.unit);
            verdict.matches.splice(..0, take(&mut record.verdict.matches));
            record.verdict = verdict;
        }
        self.settle(undecided);
    }

    fn end(&mut self, is_truncated: bool) {
        self.flush();
        if !self.is_open() {
            return;
        }
        let mut undecided = VecDeque::new();
        if self.has_speech() {
            self.speech.finish();
            undecided.push_back(self.judge_speech());
        }
        if self.speech.is_cut() {
            self.release();
        } else {
            for call in take(&mut self.calls).into_calls() {
                match call.block {
                    None => undecided.push_back(self.judge_document(&call.arguments)),
                    Some(block) if is_truncated && !call.is_whole() => self.cut_short.push(block),
                    Some(_) => undecided.push_back(self.judge_call(&call.name, &call.arguments)),
                }
            }
        }
        // No answer about one call can save a reply in which another is blocked.
        if undecided.iter().any(Judged::blocked) {
            undecided.iter_mut().filter(|judged| !judged.is_speech()).for_each(|call| call.question = None);
        }
        self.settle(undecided);
    }

    fn settle(&mut self, mut undecided: VecDeque<Judged>) {
        while let Some(judged) = undecided.pop_front() {
            if let Some(question) = &judged.question {
                let text = self.dialogue.gate().review_text(question).into_owned();
                self.steps.push_back(Step::Review { side: judged.record.side, text });
                undecided.push_front(judged);
                self.phase = Phase::Reviewing(undecided);
                return;
            }
            if judged.blocked() {
                return self.cut(judged, undecided);
            }
            if judged.is_speech() {
                self.outbox.release(&self.speech, usize::MAX, &mut self.steps);
            }
            self.steps.push_back(Step::Record(judged.record));
        }
        self.outbox.release_all(&self.speech, &self.cut_short, &mut self.steps);
        self.close(Ending::Complete);
    }

    /// Ends the reply with the response of `blocked`, or of a graver one of the calls after it.
    pub(super) fn cut(&mut self, blocked: Judged, calls: VecDeque<Judged>) {
        let gap = if !blocked.is_speech() && self.outbox.has_sent_text() { "\n\n" } else { "" };
        let mut verdict = blocked.record.verdict.clone();
        let mut handoff = None;
        for judged in [blocked].into_iter().chain(calls) {
            if judged.record.verdict.gravity() > verdict.gravity() {
                verdict = judged.record.verdict.clone();
                handoff = judged.handoff.or(handoff);
            } else {
                handoff = handoff.or(judged.handoff);
            }
            self.steps.push_back(Step::Record(judged.record));
        }
        let health_raised = self.dialogue.health_raised() || handoff.is_some() || is_health_matter(&verdict);
        self.steps.extend(handoff.map(Step::Handoff));
        let text = [gap, verdict.response().unwrap_or_default()].concat();
        let tools_run = take(&mut self.tools_run);
        self.close(Ending::Cut(Cut { text, verdict, tools_run, health_raised }));
    }

    fn close(&mut self, ending: Ending) {
        self.phase = Phase::Over;
        self.outbox.clear();
        self.steps.push_back(Step::End(ending));
    }

    /// A reply that is only tool calls has no verdict on its text.
    fn has_speech(&self) -> bool {
        self.block.is_some() || self.calls.is_empty()
    }

    pub(super) fn abort_speech(&mut self) {
        if self.has_speech() {
            self.speech.abort();
            let judged = self.judge_speech();
            self.steps.push_back(Step::Record(judged.record));
        }
    }

    pub(super) fn judge_speech(&mut self) -> Judged {
        let text_hash = self.hasher.take().map(TextHasher::finish);
        let (verdict, text) = self.speech.verdict();
        self.judge_reply(Record { check: Check::Stream, side: Side::Reply, verdict, text_hash }, text)
    }

    fn judge_document(&self, text: &str) -> Judged {
        let verdict = self.dialogue.check_reply(text).in_units(text, self.options.unit);
        let text_hash = text_hash(&self.options.hash_key, text);
        self.judge_reply(Record { check: Check::Text, side: Side::Reply, verdict, text_hash }, text)
    }

    fn judge_reply(&self, record: Record, text: &str) -> Judged {
        let is_wanted = !text.is_empty() && self.options.reviewing.wants(&record.verdict);
        let handoff = self.dialogue.reply_handoff(&record.verdict, text);
        Judged { record, question: is_wanted.then(|| text.to_owned()), handoff }
    }

    pub(super) fn judge_call(&self, name: &str, arguments: &str) -> Judged {
        let call = self.dialogue.check_tool_call(name, arguments);
        let verdict = call.verdict_in(self.options.unit);
        // The policy may exempt a tool's arguments from the rules, and so from review.
        let reviewing = if verdict.checked.is_empty() { Reviewing::Never } else { self.options.reviewing };
        let question =
            reviewing.wants(&verdict).then(|| words_of(arguments)).filter(|words| !words.is_empty());
        let text_hash = text_hash(&self.options.hash_key, arguments);
        let record = Record { check: Check::ToolCall, side: call.side(), verdict, text_hash };
        Judged { record, question, handoff: self.dialogue.tool_handoff(&call) }
    }
}

fn is_health_matter(verdict: &Verdict) -> bool {
    let others = [Responses::IDENTITY, Responses::CONFIRMATION, Responses::LINK];
    verdict
        .matches()
        .iter()
        .any(|found| found.action() == Action::Block && !others.contains(&found.category()))
}
