//! Judges the turns from first to last, each as it was judged when it was the newest. No state
//! passes between requests, so every instance reaches the same history.

use super::cleaning::{Cleaning, Extent};
use super::dialogue::State;
use super::events::Event;
use super::joining::{REACH, check_across, check_parts};
use super::menu;
use super::note::{self, Facts, Notes};
use super::options::{ConversationOptions, History};
use super::shapes::{Content, Message};
use super::utterance::Utterance;
use crate::engine::Side;
use crate::gate::{Decision, Gate, OnFailure, Verdict};
use crate::policy::Responses;

pub(super) struct Reading<'m, 'a> {
    gate: &'m Gate,
    options: &'m ConversationOptions,
    messages: &'m [Message<'a>],
    /// The latest customer turns that passed: where a split phrase may begin.
    recent: Vec<&'m Utterance>,
    /// The newest customer turn, if it was stopped for less than an emergency. The next may make it one.
    stopped: Option<&'m Utterance>,
    /// The newest customer turn, if it was flagged and is not yet answered.
    flagged: Option<&'m Utterance>,
    /// The newest customer turn, and the verdict on it.
    pub newest: Option<&'m Utterance>,
    pub verdict: Verdict,
    /// Staff have not heard what that turn says, and nothing has followed it.
    pub is_news: bool,
    /// A turn was flagged, or could not be checked.
    pub doubtful: bool,
    pub state: State,
    pub cleaning: Cleaning<'m, 'a>,
}

impl<'m, 'a> Reading<'m, 'a> {
    pub(super) fn of(
        gate: &'m Gate,
        messages: &'m [Message<'a>],
        events: &'m [Event],
        options: &'m ConversationOptions,
    ) -> Self {
        let mut reading = Self {
            gate,
            options,
            messages,
            recent: Vec::new(),
            stopped: None,
            flagged: None,
            newest: None,
            verdict: gate.unscanned(),
            is_news: false,
            doubtful: false,
            state: State::default(),
            cleaning: Cleaning::new(messages),
        };
        let newest = events.iter().rposition(|event| matches!(event, Event::Customer(_)));
        for (position, event) in events.iter().enumerate() {
            match event {
                Event::Customer(turn) => {
                    reading
                        .customer_turn(turn, options.reviewed.as_ref().filter(|_| newest == Some(position)));
                }
                Event::Assistant(turn) => reading.assistant_turn(turn),
                Event::Reasoning(message) => reading.reasoning(*message, newest < Some(position)),
                Event::Prompt(_) | Event::Call => {}
            }
        }
        let mut later = events.iter().skip(newest.map_or(0, |newest| newest + 1));
        reading.is_news &= !later.any(|event| matches!(event, Event::Assistant(_) | Event::Call));
        reading
    }

    fn customer_turn(&mut self, turn: &'m Utterance, reviewed: Option<&Verdict>) {
        let (gate, locale) = (self.gate, self.options.locale.as_deref());
        let notes = self.notes_in(turn);
        let text = notes.as_ref().map_or(&turn.text, |notes| &notes.rest);
        if notes.is_some() {
            self.recent.clear();
        }
        let mut verdict = check_parts(gate, Side::Input, turn, text, locale);
        let stopped = self.stopped.take();
        if verdict.decision() != Decision::Block {
            verdict = self.complete(verdict, text, stopped);
        }
        if turn.has_unchecked {
            verdict = gate.add_unchecked_content(verdict, locale);
        }
        if let Some(reviewed) = reviewed.filter(|_| !self.stops(&verdict)) {
            verdict = reviewed.clone();
        }

        self.flagged = (verdict.decision() == Decision::Flag).then_some(turn);
        self.is_news = true;
        if self.judge(turn, &verdict) {
            self.recent.clear();
            self.stopped = (!is_emergency(&verdict)).then_some(turn);
        } else if notes.is_none() {
            self.recent.push(turn);
            if self.recent.len() > REACH {
                self.recent.remove(0);
            }
        }
        self.state.mentions.hear(gate, Side::Input, text);
        (self.newest, self.verdict) = (Some(turn), verdict);
    }

    /// The verdict on `text`, with any phrase that it completes from the turns before.
    fn complete(&mut self, verdict: Verdict, text: &str, stopped: Option<&Utterance>) -> Verdict {
        let earlier: Vec<&str> =
            self.recent.iter().copied().chain(stopped).map(|turn| turn.text.as_str()).collect();
        let Some((mut matches, reach)) = check_across(self.gate, &earlier, text) else { return verdict };
        matches.retain(|found| stopped.is_none() || found.category() == Responses::EMERGENCY);
        for turn in self.recent.split_off(self.recent.len().saturating_sub(reach)) {
            self.remove(turn, &Extent::Turn, Some(&Facts::default()));
        }
        let locale = self.options.locale.as_deref();
        matches.into_iter().fold(verdict, |verdict, found| self.gate.add_block(verdict, found, locale))
    }

    fn assistant_turn(&mut self, turn: &'m Utterance) {
        let gate = self.gate;
        let flagged = self.flagged.take();
        self.state.mentions.hear(gate, Side::Reply, &turn.text);
        if gate.is_response(turn.text.trim()) || menu::is_answer(gate, &turn.text) {
            // The rules alone would not have stopped a flagged turn: a second opinion did.
            if let Some(flagged) = flagged {
                self.remove(flagged, &Extent::Turn, Some(&Facts::default()));
                self.recent.clear();
            }
            return;
        }
        let notes = self.notes_in(turn);
        let text = notes.as_ref().map_or(&turn.text, |notes| &notes.rest);
        self.judge(turn, &check_parts(gate, Side::Reply, turn, text, self.options.locale.as_deref()));
    }

    /// A model may well think about what it must not say, so this raises nothing.
    fn reasoning(&mut self, index: usize, is_current: bool) {
        let Some(message) = self.messages.get(index) else { return };
        let is_in_tool_loop = is_current && message.has_tools();
        let thoughts = || {
            message.parts.iter().enumerate().filter_map(move |(position, part)| match &part.content {
                Content::Reasoning { text, is_signed } if !(*is_signed && is_in_tool_loop) => {
                    Some((position, text.as_str()))
                }
                _ => None,
            })
        };
        let text = thoughts().map(|(_, text)| text).collect::<Vec<_>>().join(" ");
        if self.stops(&self.gate.check_reply(&text, None)) {
            thoughts().for_each(|(position, _)| self.cleaning.remove_part(index, position));
        }
    }

    /// Takes in the notes that an earlier check left in a stored turn.
    fn notes_in(&mut self, turn: &Utterance) -> Option<Notes> {
        let notes = Notes::find(&turn.text, self.options.note.as_deref())?;
        self.doubtful = true;
        self.state.health_raised |= notes.facts.is_some();
        Some(notes)
    }

    /// Acts on the verdict for `turn`, and tells whether the turn goes.
    fn judge(&mut self, turn: &Utterance, verdict: &Verdict) -> bool {
        self.doubtful |= verdict.decision() != Decision::NoMatch;
        let stops = self.stops(verdict);
        if stops && verdict.has_blocking_match() {
            self.remove(turn, &Extent::Turn, Some(&Facts::default()));
        } else if stops {
            self.remove(turn, &Extent::Unreadable, None);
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

    /// `facts` are those of a turn that the policy blocked.
    fn remove(&mut self, turn: &Utterance, extent: &Extent, facts: Option<&Facts>) {
        self.state.health_raised |= facts.is_some();
        let note = facts.map_or(note::UNCHECKED.to_owned(), |facts| facts.note(self.options.note.as_deref()));
        // A result cannot be dropped, and some providers refuse an empty one.
        let is_noted = self.options.history == History::Note || turn.is_relayed;
        self.cleaning.take_out(turn, extent, is_noted.then_some(&note));
    }
}

fn is_emergency(verdict: &Verdict) -> bool {
    verdict.matches().iter().any(|found| found.category() == Responses::EMERGENCY)
}
