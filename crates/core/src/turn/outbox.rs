//! Keeps a reply's text and items in order while some of them wait.

use std::collections::VecDeque;

use crate::turn::speech::Speech;
use crate::turn::{Block, Step};

enum Entry<T> {
    Text(Block, String),
    Ready(Step<T>),
    /// A call that had been sent on could not be withdrawn if the rest of the reply were cut.
    Call(Option<Block>, T),
}

pub(super) struct Outbox<T> {
    waiting: VecDeque<Entry<T>>,
    /// The bytes of text that have left.
    sent: usize,
}

impl<T> Outbox<T> {
    pub(super) fn new() -> Self {
        Self { waiting: VecDeque::new(), sent: 0 }
    }

    pub(super) fn add_text(&mut self, block: Block, text: String) {
        match self.waiting.back_mut() {
            Some(Entry::Text(last, before)) if *last == block => before.push_str(&text),
            _ => self.waiting.push_back(Entry::Text(block, text)),
        }
    }

    pub(super) fn add(&mut self, step: Step<T>) {
        self.waiting.push_back(Entry::Ready(step));
    }

    pub(super) fn add_call(&mut self, call: Option<Block>, item: T) {
        self.waiting.push_back(Entry::Call(call, item));
    }

    pub(super) fn has_sent_text(&self) -> bool {
        self.sent > 0
    }

    pub(super) fn held_text(&self) -> String {
        let texts = self.waiting.iter().filter_map(|entry| match entry {
            Entry::Text(_, text) => Some(text.as_str()),
            _ => None,
        });
        texts.collect()
    }

    /// Lets go of all that lies before the first tool call, and within `cleared` bytes of text.
    pub(super) fn release(&mut self, speech: &Speech, cleared: usize, steps: &mut VecDeque<Step<T>>) {
        while let Some(entry) = self.waiting.pop_front() {
            let room = cleared.saturating_sub(self.sent);
            match entry {
                Entry::Ready(step) => steps.push_back(step),
                Entry::Text(block, mut text) if room > 0 && text.is_char_boundary(room.min(text.len())) => {
                    if room < text.len() {
                        self.waiting.push_front(Entry::Text(block, text.split_off(room)));
                    }
                    steps.extend(self.send(speech, block, text));
                }
                Entry::Text(..) | Entry::Call(..) => return self.waiting.push_front(entry),
            }
        }
    }

    /// Lets go of everything, but for the words of the calls that are `unfinished`.
    pub(super) fn release_all(
        &mut self,
        speech: &Speech,
        unfinished: &[Block],
        steps: &mut VecDeque<Step<T>>,
    ) {
        while let Some(entry) = self.waiting.pop_front() {
            steps.extend(match entry {
                Entry::Text(block, text) => self.send(speech, block, text),
                Entry::Ready(step) => Some(step),
                Entry::Call(Some(call), item) if unfinished.contains(&call) => {
                    Some(Step::Withheld { text: String::new(), item })
                }
                Entry::Call(_, item) => Some(Step::Item(item)),
            });
        }
    }

    fn send(&mut self, speech: &Speech, block: Block, text: String) -> Option<Step<T>> {
        let at = self.sent;
        self.sent += text.len();
        let text = speech.redact(text, at);
        (!text.is_empty()).then_some(Step::Text { block, text })
    }

    pub(super) fn clear(&mut self) {
        self.waiting.clear();
    }
}
