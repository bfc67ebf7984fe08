//! What one side said in one go, and where in the messages each stretch of it lies.

use std::ops::Range;

use super::patch::Path;
use super::shapes::{Part, ToolWords};

/// Where a stretch of words can be rewritten.
#[derive(Clone)]
pub(super) enum Slot {
    /// The part of the message at this position.
    Part(usize),
    /// A string in a tool's result.
    Field(Path),
}

#[derive(Clone, Default)]
pub(super) struct Utterance {
    /// The position of its message in the list.
    pub message: usize,
    /// Its stretches, joined by one character.
    pub text: String,
    pub slots: Vec<(Range<usize>, Slot)>,
    /// It comes with something that is not text, such as an image.
    pub has_unchecked: bool,
    /// It is a tool's result.
    pub is_relayed: bool,
}

impl Utterance {
    pub(super) fn of_parts<'a>(message: usize, parts: impl Iterator<Item = (usize, &'a Part<'a>)>) -> Self {
        let mut utterance = Self { message, ..Self::default() };
        for (index, part) in parts {
            utterance.has_unchecked |= part.is_unreadable();
            if let Some(words) = part.words() {
                utterance.add(words, ' ', Some(Slot::Part(index)));
            }
        }
        utterance
    }

    pub(super) fn of_result(message: usize, words: &ToolWords) -> Self {
        let mut utterance =
            Self { message, has_unchecked: words.is_partial, is_relayed: true, ..Self::default() };
        for (path, text) in &words.values {
            utterance.add(text, '\n', path.clone().map(Slot::Field));
        }
        utterance
    }

    fn add(&mut self, words: &str, joint: char, slot: Option<Slot>) {
        if !(self.text.is_empty() && self.slots.is_empty()) {
            self.text.push(joint);
        }
        let start = self.text.len();
        self.text.push_str(words);
        self.slots.extend(slot.map(|slot| (start..self.text.len(), slot)));
    }

    pub(super) fn is_empty(&self) -> bool {
        self.text.is_empty() && self.slots.is_empty() && !self.has_unchecked
    }
}
