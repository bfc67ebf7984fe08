//! Takes out of the messages what the model must not see, and nothing else.
//!
//! Tool calls and results always stay, because providers refuse a history in which one lacks the
//! other.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use serde_json::{Value, json};

use super::patch::Patch;
use super::shapes::{Content, Dialect, Message, Part, Role};
use super::utterance::{Slot, Utterance};
use crate::gate::{Gate, redacted};

/// How much of an utterance goes.
pub(super) enum Extent {
    /// These stretches of its text, in order.
    Words(Vec<Range<usize>>),
    /// Its text, and the attachments among its parts.
    Turn,
    /// Those, and whatever else could not be read.
    Unreadable,
}

/// The changes to one message.
#[derive(Default)]
struct Changes {
    patch: Patch,
    /// The positions of the parts that go.
    removed: BTreeSet<usize>,
}

pub(super) struct Cleaning<'m, 'a> {
    gate: &'m Gate,
    messages: &'m [Message<'a>],
    changes: BTreeMap<usize, Changes>,
}

impl<'m, 'a> Cleaning<'m, 'a> {
    pub(super) fn new(gate: &'m Gate, messages: &'m [Message<'a>]) -> Self {
        Self { gate, messages, changes: BTreeMap::new() }
    }

    /// Puts a marker in place of whatever the policy redacts.
    pub(super) fn redact(&mut self, utterance: &Utterance) {
        if self.gate.redacts() {
            self.take_out(utterance, &Extent::Words(Vec::new()), None);
        }
    }

    /// Takes out part or all of an utterance. `note` stands where the first of it stood.
    pub(super) fn take_out(&mut self, utterance: &Utterance, extent: &Extent, mut note: Option<&str>) {
        let Some(message) = self.messages.get(utterance.message) else { return };
        let changes = self.changes.entry(utterance.message).or_default();
        let mut cuts = if let Extent::Words(cuts) = extent { Some(cuts.as_slice()) } else { None };
        let redactions = if cuts.is_some() && self.gate.redacts() {
            self.gate.redactions(&utterance.text)
        } else {
            Vec::new()
        };
        let shown = |part| redacted(&utterance.text, part, &redactions);
        for (span, slot) in &utterance.slots {
            let left = match &mut cuts {
                Some(cuts) => leave(span, cuts, &mut note, shown).or_else(|| {
                    Some(shown(span.clone())).filter(|left| utterance.text.get(span.clone()) != Some(left))
                }),
                None => Some(note.take().unwrap_or_default().to_owned()),
            };
            match (left, slot) {
                (None, _) => {}
                (Some(left), Slot::Field(path)) => changes.patch.put(path, Patch::Set(left.into())),
                (Some(left), Slot::Part(index)) => changes.rewrite(message, *index, left),
            }
        }
        if cuts.is_some() || utterance.is_relayed {
            return;
        }
        for (index, part) in message.parts.iter().enumerate() {
            let goes = match part.content {
                Content::Attachment { text: None, .. } => message.role == Role::Customer,
                Content::Beside { is_speech } => is_speech || matches!(extent, Extent::Unreadable),
                _ => false,
            };
            if goes && !changes.removed.contains(&index) {
                changes.rewrite(message, index, note.take().unwrap_or_default().to_owned());
            }
        }
    }

    pub(super) fn remove_part(&mut self, message: usize, part: usize) {
        if let Some(holder) = self.messages.get(message) {
            self.changes.entry(message).or_default().rewrite(holder, part, String::new());
        }
    }

    /// The change to each message that has one, in order.
    pub(super) fn finish(self) -> BTreeMap<usize, Patch> {
        let mut patches: BTreeMap<usize, Patch> = (self.changes.into_iter())
            .filter_map(|(index, changes)| Some((index, changes.finish(self.messages.get(index)?)?)))
            .collect();
        let mut leads_nowhere = false;
        for (index, message) in self.messages.iter().enumerate().rev() {
            if message.role == Role::Prelude && leads_nowhere {
                patches.insert(index, Patch::Remove);
            }
            leads_nowhere = patches.get(&index) == Some(&Patch::Remove) && message.role != Role::Customer;
        }
        patches
    }
}

impl Changes {
    /// Puts `words` where a part was. With no words, the part goes.
    fn rewrite(&mut self, message: &Message, index: usize, words: String) {
        let Some(part) = message.parts.get(index) else { return };
        match &part.content {
            _ if words.is_empty() => self.remove(message, index, part),
            Content::Text(text) => {
                self.patch.put(&text.field, Patch::Set(words.into()));
                text.echoes.iter().for_each(|echo| self.patch.put(echo, Patch::Set(json!([]))));
            }
            Content::Attachment { dialect, .. } => {
                self.patch.put(&part.path, Patch::Set(text_part(*dialect, words)));
            }
            _ if message.parts.iter().any(|part| part.is_listed) => {
                self.patch.put(&part.path, Patch::Set(words.into()));
            }
            _ => {
                self.patch.put(&part.path, Patch::Remove);
                self.patch.put(&message.body.join("content"), Patch::Set(words.into()));
            }
        }
    }

    fn remove(&mut self, message: &Message, index: usize, part: &Part) {
        if matches!(part.content, Content::Reasoning { is_list: true, .. }) {
            return self.patch.put(&part.path, Patch::Set(json!([])));
        }
        self.removed.insert(index);
        // Beside tool calls, providers want these members to be there, if empty.
        let is_expected = !part.is_listed
            && match part.content {
                Content::Text(_) => true,
                Content::Reasoning { .. } => message.has_tools(),
                _ => false,
            };
        self.patch.put(&part.path, if is_expected { Patch::Set("".into()) } else { Patch::Remove });
    }

    fn finish(mut self, message: &Message) -> Option<Patch> {
        let left = || (0..).zip(&message.parts).filter(|(index, _)| !self.removed.contains(index));
        let says_something =
            |part: &Part| !matches!(part.content, Content::Inert | Content::Reasoning { .. });
        if !self.removed.is_empty() && !left().any(|(_, part)| says_something(part)) {
            return Some(Patch::Remove);
        }
        if self.patch == Patch::default() {
            return None;
        }
        let was_listed = message.parts.iter().any(|part| part.is_listed);
        if was_listed && !left().any(|(_, part)| part.is_listed) {
            // Only calls beside the content are left, and an empty list of parts is refused.
            self.patch.put(&message.body.join("content"), Patch::Set("".into()));
        }
        Some(self.patch)
    }
}

/// What is left of `span` without the `cuts`, or `None` if none touches it. Cuts that end within
/// the span are used up.
fn leave(
    span: &Range<usize>,
    cuts: &mut &[Range<usize>],
    note: &mut Option<&str>,
    shown: impl Fn(Range<usize>) -> String,
) -> Option<String> {
    let mut pieces = Vec::new();
    let mut from = span.start;
    while let Some((cut, later)) = cuts.split_first().filter(|(cut, _)| cut.start < span.end) {
        if cut.end > span.start {
            pieces.push(shown(from..cut.start.max(from)));
            pieces.extend(note.take().map(String::from));
            from = cut.end.min(span.end);
        }
        if cut.end > span.end {
            break;
        }
        *cuts = later;
    }
    pieces.first()?;
    pieces.push(shown(from..span.end));
    let pieces = pieces.iter().map(|piece| piece.trim()).filter(|piece| !piece.is_empty());
    Some(pieces.collect::<Vec<_>>().join(" "))
}

fn text_part(dialect: Dialect, text: String) -> Value {
    match dialect {
        Some(kind) => json!({"type": kind, "text": text}),
        None => json!({"text": text}),
    }
}
