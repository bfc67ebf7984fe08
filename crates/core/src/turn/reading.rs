//! One scrubber's view of a reply, in which some text is only there to be judged: that of earlier
//! steps, and the spaces between blocks. The rest is the reply's own.

use std::ops::Range;

use crate::engine::MAX_SCAN_BYTES;
use crate::gate::Redaction;
use crate::turn::{Reviewing, Scrubber};

pub(super) struct Reading {
    pub(super) scrubber: Scrubber,
    pub(super) reviewing: Reviewing,
    /// What the reviewer would read.
    pub(super) text: String,
    length: usize,
    /// Each stretch that is not the reply's own, and how much of its own comes before it.
    inserted: Vec<(Range<usize>, usize)>,
    /// Where the text that waits for the reviewer starts.
    waits_from: Option<usize>,
}

impl Reading {
    pub(super) fn new(scrubber: Scrubber, reviewing: Reviewing) -> Self {
        let waits_from = (reviewing == Reviewing::Always).then_some(0);
        Self { scrubber, reviewing, text: String::new(), length: 0, inserted: Vec::new(), waits_from }
    }

    pub(super) fn push(&mut self, text: &str, is_own: bool) {
        if !is_own {
            self.inserted.push((self.length..self.length + text.len(), self.own_before(self.length)));
        }
        if self.length <= MAX_SCAN_BYTES {
            self.text.push_str(text);
        }
        self.length += text.len();
        // What it releases is told by its offsets, since the outbox knows the blocks.
        let _ = self.scrubber.push(text);
        self.note_flags();
    }

    pub(super) fn finish(&mut self) {
        let _ = self.scrubber.finish();
        self.note_flags();
    }

    /// How many bytes of the reply's own text may be sent.
    pub(super) fn cleared(&self) -> usize {
        // Only a gate that fails open goes on past the limit, and nobody reviews what was not evaluated.
        if self.length > MAX_SCAN_BYTES && !self.scrubber.blocked() {
            return usize::MAX;
        }
        self.own_before(self.scrubber.sent().min(self.waits_from.unwrap_or(usize::MAX)))
    }

    /// The redactions that touch `part` of the reply's own text, in offsets of that text.
    pub(super) fn redactions(&self, part: Range<usize>) -> impl Iterator<Item = Redaction> {
        let all = self.scrubber.redactions();
        let first = all.partition_point(|found| self.own_before(found.span.end) <= part.start);
        let own = all.iter().skip(first).map(|Redaction { span, marker }| Redaction {
            span: self.own_before(span.start)..self.own_before(span.end),
            marker: marker.clone(),
        });
        own.take_while(move |found| found.span.start < part.end)
    }

    fn note_flags(&mut self) {
        if self.reviewing == Reviewing::Flagged && self.waits_from.is_none() {
            self.waits_from = self.scrubber.take_flagged().iter().map(|flagged| flagged.span.start).min();
        }
    }

    fn own_before(&self, offset: usize) -> usize {
        let passed = self.inserted.partition_point(|(stretch, _)| stretch.start <= offset);
        let last = passed.checked_sub(1).and_then(|index| self.inserted.get(index));
        last.map_or(offset, |(stretch, own)| own + offset.saturating_sub(stretch.end))
    }
}
