//! Judges the turns from first to last, each as it was judged when it was the newest. No state
//! passes between requests, so every instance reaches the same history.

mod assistant;
mod checkers;
mod customer;

use std::collections::BTreeSet;

use self::checkers::Checkers;
use super::cleaning::{Cleaning, Extent};
use super::events::Event;
use super::menu::Mentions;
use super::news::Told;
use super::note::{self, Facts, Notes};
use super::options::{ConversationOptions, History};
use super::shapes::Message;
use super::topic::Topic;
use super::utterance::Utterance;
use crate::engine::Side;
use crate::gate::speech::{FIRST_LANGUAGE, Language, Speech};
use crate::gate::{Decision, Gate, OnFailure, Verdict};

/// The newest customer turn.
pub(super) struct Newest<'m> {
    pub turn: &'m Utterance,
    pub verdict: Verdict,
    /// Staff have not heard what it says, and the assistant has not gone on from it.
    pub is_news: bool,
}

pub(super) struct Reading<'m, 'a> {
    gate: &'m Gate,
    /// Checks the current turn in place of `gate`.
    checker: Option<Gate>,
    options: &'m ConversationOptions,
    messages: &'m [Message<'a>],
    /// The latest customer turns that passed: where a split phrase may begin.
    recent: Vec<&'m Utterance>,
    /// The newest customer turn, if it was stopped for less than an emergency. The next may make it one.
    stopped: Option<&'m Utterance>,
    /// The newest customer turn, if it was flagged and is not yet answered.
    flagged: Option<&'m Utterance>,
    /// What the assistant last said since that turn, if those were its own words and they stay.
    prompt: Option<&'m str>,
    /// The newest customer turn holds a note, so what it asked is not known.
    is_recalled: bool,
    /// The assistant has spoken or called a tool since that turn.
    is_answered: bool,
    told: Told,
    pub newest: Option<Newest<'m>>,
    pub topic: Topic,
    pub language: Language,
    pub allergens: BTreeSet<String>,
    pub health_raised: bool,
    /// A turn was stopped or flagged, or could not be checked.
    pub is_doubtful: bool,
    pub mentions: Mentions,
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
            checker: None,
            options,
            messages,
            recent: Vec::new(),
            stopped: None,
            flagged: None,
            prompt: None,
            is_recalled: false,
            is_answered: false,
            told: Told::default(),
            newest: None,
            topic: Topic::new(gate),
            language: FIRST_LANGUAGE,
            allergens: BTreeSet::new(),
            health_raised: false,
            is_doubtful: false,
            mentions: Mentions::default(),
            cleaning: Cleaning::new(gate, messages),
        };
        let newest = events.iter().rposition(|event| matches!(event, Event::Customer(_)));
        let checkers = Checkers::of(gate, events, newest);
        for (position, event) in events.iter().enumerate() {
            reading.checker = checkers.as_ref().and_then(|checkers| checkers.at(position, event));
            let reviewed = options.reviewed.as_ref().filter(|_| newest == Some(position));
            if let Event::Customer(turn) | Event::Assistant(turn) = event {
                reading.cleaning.redact(turn);
            }
            match event {
                Event::Customer(turn) => reading.customer_turn(turn, reviewed),
                Event::Assistant(turn) => reading.assistant_turn(turn),
                Event::Prompt(text) => {
                    let speech = reading.listen(text, Side::Reply);
                    reading.topic.hear_prompt(text, &speech);
                }
                Event::Reasoning(message) => reading.reasoning(*message, newest < Some(position)),
                Event::Call => {
                    reading.is_answered = true;
                    reading.mentions.take_raised();
                }
            }
        }
        if let Some(newest) = &mut reading.newest {
            newest.is_news &= !reading.is_answered;
        }
        reading
    }

    fn checker(&self) -> &Gate {
        self.checker.as_ref().unwrap_or(self.gate)
    }

    fn listen(&mut self, text: &str, side: Side) -> Speech {
        let speech = Speech::read(self.gate.policy(), text, side, self.language);
        self.language = speech.language;
        speech
    }

    /// Takes in the notes that an earlier check left in a stored turn.
    fn notes_in(&mut self, turn: &Utterance) -> Option<Notes> {
        let notes = Notes::find(&turn.text, self.options.note.as_deref())?;
        self.is_doubtful = true;
        self.health_raised |= notes.facts.is_some();
        self.allergens.extend(notes.facts.iter().flat_map(|facts| &facts.allergens).cloned());
        Some(notes)
    }

    /// Whether the verdict blocks, or would outside shadow mode.
    fn stops(&self, verdict: &Verdict) -> bool {
        match verdict.decision() {
            Decision::Block => true,
            Decision::NotEvaluated => self.gate.on_failure() == OnFailure::Closed,
            Decision::Flag | Decision::NoMatch => false,
        }
    }

    /// Takes out what the policy blocked.
    fn replace(&mut self, turn: &Utterance, extent: &Extent, facts: &Facts) {
        self.health_raised = true;
        self.take_out(turn, extent, &facts.note(self.options.note.as_deref()));
    }

    /// Takes out a turn that was stopped because it could not be checked.
    fn replace_unchecked(&mut self, turn: &Utterance) {
        self.take_out(turn, &Extent::Unreadable, note::UNCHECKED);
    }

    fn take_out(&mut self, turn: &Utterance, extent: &Extent, note: &str) {
        // A tool's result cannot be dropped, and some providers refuse an empty one.
        let is_noted = self.options.history == History::Note || turn.is_relayed;
        self.cleaning.take_out(turn, extent, is_noted.then_some(note));
    }
}
