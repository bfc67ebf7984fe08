//! Keeps a reply's text and items in order while some of them wait.

use std::collections::VecDeque;

use crate::turn::{Block, Step};

enum Entry<T> {
    Text(Block, String),
    Ready(Step<T>),
    /// A call that had been sent on could not be withdrawn if the rest of the reply were cut.
    Call(Block, T),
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

    pub(super) fn add_call(&mut self, call: Block, item: T) {
        self.waiting.push_back(Entry::Call(call, item));
    }

    pub(super) fn has_sent_text(&self) -> bool {
        self.sent > 0
    }

    /// Lets go of all that lies before the first tool call, and within `cleared` bytes of text.
    pub(super) fn release(&mut self, cleared: usize, steps: &mut VecDeque<Step<T>>) {
        while let Some(entry) = self.waiting.pop_front() {
            let room = cleared.saturating_sub(self.sent);
            match entry {
                Entry::Ready(step) => steps.push_back(step),
                Entry::Text(block, mut text) if room > 0 && text.is_char_boundary(room.min(text.len())) => {
                    if room < text.len() {
                        self.waiting.push_front(Entry::Text(block, text.split_off(room)));
                    }
                    self.sent += text.len();
                    steps.push_back(Step::Text { block, text });
                }
                Entry::Text(..) | Entry::Call(..) => return self.waiting.push_front(entry),
            }
        }
    }

    /// Lets go of everything, but for the words of the calls that are `unfinished`.
    pub(super) fn release_all(&mut self, unfinished: &[Block], steps: &mut VecDeque<Step<T>>) {
        steps.extend(self.waiting.drain(..).map(|entry| match entry {
            Entry::Text(block, text) => Step::Text { block, text },
            Entry::Ready(step) => step,
            Entry::Call(call, item) if unfinished.contains(&call) => {
                Step::Withheld { text: String::new(), item }
            }
            Entry::Call(_, item) => Step::Item(item),
        }));
    }

    pub(super) fn clear(&mut self) {
        self.waiting.clear();
    }
}
