//! What a codec works with: a turn for each choice, and the frames that are ready for the client.

mod codec;
mod words;

use std::collections::BTreeMap;
use std::mem::take;

use serde_json::Value;

pub(super) use self::codec::{Codec, Fault, Piece, index, objects, string};
pub(super) use self::words::{erase, has_prose, words};
use super::tree::halved;
use crate::conversation::{Dialogue, Handoff};
use crate::engine::Side;
use crate::review::{Failure, Opinion};
use crate::turn::{Block, Ending, Record, Step, Turn, TurnOptions};

pub(super) const MAX_CHOICES: u64 = 128;

/// Who reads our output.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Audience {
    /// The application, whose next request comes through us too.
    #[default]
    Client,
    /// The far side of a proxy, which gets only the fields that it needs.
    Browser,
}

/// What the request says about the form of its reply.
#[derive(Clone, Copy, Default)]
pub(super) struct Form {
    pub(super) audience: Audience,
    /// The client parses the text by a schema, so a response must come as the protocol's refusal.
    pub(super) has_schema: bool,
    pub(super) is_whole: bool,
}

struct Choice {
    turn: Turn<Value>,
    /// All of upstream's text, and how much of it has come back as it was.
    said: String,
    echoed: usize,
    has_ended: bool,
}

pub(super) struct Reply {
    dialogue: Dialogue,
    options: TurnOptions,
    /// What the assistant has said since the customer last spoke, which the reply continues.
    earlier: Vec<String>,
    choices: BTreeMap<u64, Choice>,
    /// Judges the words in fields that belong to no text or call.
    margin: Option<Turn<()>>,
    /// Many providers repeat such fields in every frame.
    last_shown: String,
    /// The choice that waits for the reviewer, with its question.
    review: Option<(u64, Side, String)>,
    pub(super) frames: Vec<Value>,
    pub(super) records: Vec<Record>,
    pub(super) handoffs: Vec<Handoff>,
    /// Whether the client gets anything but what upstream sent.
    pub(super) is_altered: bool,
    pub(super) is_cut: bool,
}

impl Reply {
    pub(super) fn new(dialogue: Dialogue, options: TurnOptions, earlier: Vec<String>) -> Self {
        Self {
            dialogue,
            options,
            earlier,
            choices: BTreeMap::new(),
            margin: None,
            last_shown: String::new(),
            review: None,
            frames: Vec::new(),
            records: Vec::new(),
            handoffs: Vec::new(),
            is_altered: false,
            is_cut: false,
        }
    }

    pub(super) fn options_mut(&mut self) -> &mut TurnOptions {
        &mut self.options
    }

    fn choice(&mut self, index: u64) -> &mut Choice {
        self.choices.entry(index).or_insert_with(|| {
            let mut turn = self.dialogue.turn(self.options.clone());
            self.earlier.iter().for_each(|text| turn.earlier(text));
            Choice { turn, said: String::new(), echoed: 0, has_ended: false }
        })
    }

    pub(super) fn turn(&mut self, choice: u64) -> &mut Turn<Value> {
        &mut self.choice(choice).turn
    }

    pub(super) fn say(&mut self, choice: u64, block: Block, text: &str) {
        let choice = self.choice(choice);
        choice.said.push_str(text);
        match halved(text) {
            Some(units) => choice.turn.text(block, units.as_slice()),
            None => choice.turn.text(block, text),
        }
    }

    /// Empties the strings in `value` that the customer must not read.
    pub(super) fn screen(&mut self, value: &mut Value) {
        if !has_prose(value) || self.may_show(&words(value)) {
            return;
        }
        self.is_altered = true;
        erase(value, &mut |text| !self.may_show(text));
        if !self.may_show(&words(value)) {
            erase(value, &mut |_| true);
        }
    }

    pub(super) fn screened(&mut self, mut value: Value) -> Value {
        self.screen(&mut value);
        value
    }

    /// Queues a frame that is neither text nor a call, behind the text before it.
    pub(super) fn pass(&mut self, choice: u64, frame: Value) {
        let frame = self.screened(frame);
        self.turn(choice).pass(frame);
    }

    pub(super) fn may_show(&mut self, text: &str) -> bool {
        if text == self.last_shown {
            return true;
        }
        let margin = self.margin.get_or_insert_with(|| self.dialogue.turn(self.options.clone()));
        margin.aside(text, ());
        let is_shown = std::iter::from_fn(|| margin.poll()).last() == Some(Step::Item(()));
        if is_shown {
            text.clone_into(&mut self.last_shown);
        }
        is_shown
    }

    /// Gives the codec all that the turns have let go, or stops at a question for the reviewer.
    pub(super) fn drain(&mut self, codec: &mut dyn Codec) {
        while self.review.is_none() {
            let next =
                self.choices.iter_mut().find_map(|(index, choice)| Some((*index, choice.turn.poll()?)));
            let Some((index, step)) = next else { return codec.flush(self) };
            if let Some(piece) = self.take_step(index, step) {
                codec.write(index, piece, self);
            }
        }
    }

    fn take_step(&mut self, index: u64, step: Step<Value>) -> Option<Piece> {
        let choice = self.choices.get_mut(&index)?;
        match step {
            Step::Text { block, text } => {
                let is_as_said = choice.said.get(choice.echoed..).is_some_and(|said| said.starts_with(&text));
                choice.echoed += text.len();
                self.is_altered |= !is_as_said;
                return Some(Piece::Text(block, text));
            }
            Step::Item(item) => return Some(Piece::Item(item)),
            Step::Withheld { item, .. } => {
                self.is_altered = true;
                return Some(Piece::Withheld(item));
            }
            Step::End(ending) => {
                choice.has_ended = true;
                self.is_altered |=
                    ending != Ending::Complete || choice.echoed != take(&mut choice.said).len();
                let Ending::Cut(cut) = ending else { return Some(Piece::End) };
                self.is_cut = true;
                return Some(Piece::Cut(cut.text));
            }
            Step::Review { side, text } => self.review = Some((index, side, text)),
            Step::Record(record) => self.records.push(record),
            Step::Handoff(handoff) => self.handoffs.push(handoff),
        }
        None
    }

    pub(super) fn question(&self) -> Option<(Side, &str)> {
        self.review.as_ref().map(|(_, side, text)| (*side, text.as_str()))
    }

    pub(super) fn answer(&mut self, outcome: Result<Opinion, Failure>) {
        if let Some((choice, ..)) = self.review.take() {
            self.turn(choice).answer(outcome);
        }
    }

    /// Whether there are `expected` choices or more, and the client has seen the end of each.
    pub(super) fn has_ended(&self, expected: usize) -> bool {
        self.choices.len() >= expected && self.choices.values().all(|choice| choice.has_ended)
    }

    /// Drops all that is held, and keeps only what the audit trail and staff are owed.
    pub(super) fn abort(&mut self) {
        self.review = None;
        for mut choice in take(&mut self.choices).into_values() {
            choice.turn.abort();
            while let Some(step) = choice.turn.poll() {
                match step {
                    Step::Record(record) => self.records.push(record),
                    Step::Handoff(handoff) => self.handoffs.push(handoff),
                    _ => {}
                }
            }
        }
    }
}
