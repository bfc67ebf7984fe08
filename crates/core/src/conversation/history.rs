//! Judges the turns from first to last, each as it was judged when it was the newest. No state
//! passes between requests, so every instance reaches the same history.

use super::joining::{REACH, check_across, check_parts};
use super::menu::{self, Mentions};
use super::message::{Message, Removal, Role};
use super::{ConversationOptions, History, UNCHECKED_NOTE};
use crate::engine::Side;
use crate::gate::{Decision, Gate, OnFailure, Verdict};
use crate::policy::Responses;

pub(super) struct Reading<'a> {
    gate: &'a Gate,
    options: &'a ConversationOptions,
    /// The latest customer turns that passed, each with its index: where a split phrase may begin.
    recent: Vec<(usize, String)>,
    /// The newest customer turn, if it was stopped for less than an emergency. The next may make it one.
    stopped: Option<String>,
    /// The index of the newest customer turn, if that was flagged.
    flagged: Option<usize>,
    /// The verdict on the newest customer turn, and its text.
    pub(super) verdict: Verdict,
    pub(super) text: String,
    pub(super) health_raised: bool,
    /// A turn was flagged, or could not be checked.
    pub(super) doubtful: bool,
    pub(super) mentions: Mentions,
    /// One entry for each message.
    pub(super) removals: Vec<Option<Removal<'a>>>,
}

impl<'a> Reading<'a> {
    pub(super) fn of(gate: &'a Gate, messages: &[Message], options: &'a ConversationOptions) -> Self {
        let mut reading = Self {
            gate,
            options,
            recent: Vec::new(),
            stopped: None,
            flagged: None,
            verdict: gate.unscanned(),
            text: String::new(),
            health_raised: false,
            doubtful: false,
            mentions: Mentions::default(),
            removals: vec![None; messages.len()],
        };
        let newest = messages.iter().rposition(|message| message.role == Role::Customer);
        for (index, message) in messages.iter().enumerate() {
            match message.role {
                Role::Customer => {
                    let reviewed = options.reviewed.as_ref().filter(|_| newest == Some(index));
                    reading.customer_turn(index, message, reviewed);
                }
                Role::Assistant => reading.assistant_turn(index, message),
                Role::Other => {}
            }
        }
        reading
    }

    fn customer_turn(&mut self, index: usize, message: &Message, reviewed: Option<&Verdict>) {
        let (gate, locale) = (self.gate, self.options.locale.as_deref());
        self.text = message.texts.join(" ");
        self.flagged = None;
        let stopped = self.stopped.take();
        if !message.has_unchecked && self.recognise_note(message) {
            self.verdict = gate.clean_verdict(Side::Input);
            self.recent.clear();
            return;
        }

        let mut verdict = check_parts(gate, Side::Input, &message.texts, locale);
        if verdict.decision() != Decision::Block {
            let earlier: Vec<&str> = self.recent.iter().map(|(_, text)| text.as_str()).collect();
            if let Some((completed, reach)) = check_across(gate, &earlier, &self.text, locale) {
                verdict = completed;
                for (start, _) in self.recent.split_off(self.recent.len() - reach) {
                    self.remove(start, true);
                }
            } else if let Some(text) = stopped
                && let Some((completed, _)) = check_across(gate, &[&text], &self.text, locale)
                && is_emergency(&completed)
            {
                verdict = completed;
            }
        }
        if message.has_unchecked {
            verdict = gate.add_unchecked_content(verdict, locale);
        }
        if let Some(reviewed) = reviewed.filter(|_| !self.stops(&verdict)) {
            verdict = reviewed.clone();
        }

        if self.judge(index, &verdict) {
            self.recent.clear();
            self.stopped = (!is_emergency(&verdict)).then(|| self.text.clone());
        } else {
            self.flagged = (verdict.decision() == Decision::Flag).then_some(index);
            self.recent.push((index, self.text.clone()));
            if self.recent.len() > REACH {
                self.recent.remove(0);
            }
        }
        self.mentions.hear(gate, Side::Input, &self.text);
        self.verdict = verdict;
    }

    fn assistant_turn(&mut self, index: usize, message: &Message) {
        let (gate, locale) = (self.gate, self.options.locale.as_deref());
        let text = message.texts.concat();
        let flagged = self.flagged.take();
        self.mentions.hear(gate, Side::Reply, &text);
        if gate.is_response(&text) || menu::is_answer(gate, &text) {
            // The rules alone would not have stopped a flagged turn: a second opinion did.
            if let Some(flagged) = flagged {
                self.remove(flagged, true);
                self.recent.clear();
            }
        } else if !self.recognise_note(message)
            && self.judge(index, &check_parts(gate, Side::Reply, &message.texts, locale))
        {
            return;
        }
        // A model may well think about what it must not say, so this raises nothing.
        if !message.reasoning.is_empty()
            && self.stops(&check_parts(gate, Side::Reply, &message.reasoning, locale))
            && let Some(removal) = self.removals.get_mut(index)
        {
            *removal = Some(Removal::Reasoning);
        }
    }

    /// Whether the message is a note that an earlier check left in a stored history.
    fn recognise_note(&mut self, message: &Message) -> bool {
        let is = |note: &str| matches!(message.texts.as_slice(), [text] if text == note && !note.is_empty());
        self.health_raised |= is(&self.options.note);
        self.doubtful |= is(UNCHECKED_NOTE);
        is(&self.options.note) || is(UNCHECKED_NOTE)
    }

    /// Acts on the verdict for the message at `index`, and tells whether the message goes.
    fn judge(&mut self, index: usize, verdict: &Verdict) -> bool {
        self.doubtful |= verdict.decision() != Decision::NoMatch;
        let stops = self.stops(verdict);
        if stops {
            self.remove(index, verdict.has_blocking_match());
        }
        stops
    }

    /// Whether the verdict blocks, or would outside shadow mode.
    fn stops(&self, verdict: &Verdict) -> bool {
        match verdict.decision() {
            Decision::Block => true,
            Decision::NotEvaluated => self.gate.on_failure() == OnFailure::Closed,
            Decision::Flag | Decision::NoMatch => false,
        }
    }

    fn remove(&mut self, index: usize, by_policy: bool) {
        self.health_raised |= by_policy;
        let note = if by_policy { self.options.note.as_str() } else { UNCHECKED_NOTE };
        let note = (self.options.history == History::Note).then_some(note);
        if let Some(removal) = self.removals.get_mut(index) {
            *removal = Some(Removal::Content(note));
        }
    }
}

fn is_emergency(verdict: &Verdict) -> bool {
    verdict.matches().iter().any(|found| found.category() == Responses::EMERGENCY)
}
