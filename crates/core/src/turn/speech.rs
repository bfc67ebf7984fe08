//! The text of a reply, which may come in blocks and follow that of earlier steps.
//!
//! A page shows blocks apart, and a program joins them. So "Sure" + "Nut-free" and "nut" + "-free"
//! must both be caught, and the text is read both ways wherever they differ.

use crate::engine::MAX_SCAN_BYTES;
use crate::gate::{Mode, Redaction, Verdict};
use crate::turn::reading::Reading;
use crate::turn::{Block, Reviewing, Scrubber};

pub(super) struct Speech {
    new_scrubber: Box<dyn Fn() -> Scrubber + Send + Sync>,
    /// With a space between blocks.
    apart: Reading,
    /// With the blocks run together. It opens only once that could make another word.
    together: Option<Reading>,
    /// All the text, run together, of which the first `earlier` bytes are from earlier steps.
    joined: String,
    earlier: usize,
    block: Option<Block>,
}

impl Speech {
    pub(super) fn new(
        new_scrubber: impl Fn() -> Scrubber + Send + Sync + 'static,
        mode: Mode,
        reviewing: Reviewing,
    ) -> Self {
        let reviewing = if mode == Mode::Shadow { Reviewing::Never } else { reviewing };
        Self {
            apart: Reading::new(new_scrubber(), reviewing),
            new_scrubber: Box::new(new_scrubber),
            together: None,
            joined: String::new(),
            earlier: 0,
            block: None,
        }
    }

    /// Takes text of `block`, or with `None` a whole block of an earlier step.
    pub(super) fn push(&mut self, block: Option<Block>, text: &str) {
        if (block.is_none() || block != self.block)
            && let (Some(before), Some(after)) = (self.joined.chars().next_back(), text.chars().next())
            && !(before.is_whitespace() || after.is_whitespace())
        {
            self.apart.push(" ", false);
            if self.together.is_none() && !matches!(before, '.' | '!' | '?') {
                self.together = Some(self.read_together());
            }
        }
        self.block = block;
        if self.joined.len() <= MAX_SCAN_BYTES {
            self.joined.push_str(text);
            self.earlier += if block.is_none() { text.len() } else { 0 };
        }
        self.readings_mut().for_each(|reading| reading.push(text, block.is_some()));
    }

    fn read_together(&self) -> Reading {
        let mut reading = Reading::new((self.new_scrubber)(), self.apart.reviewing);
        let (earlier, new) = self.joined.split_at_checked(self.earlier).unwrap_or_default();
        reading.push(earlier, false);
        reading.push(new, true);
        reading
    }

    /// How many bytes of this step's text may be sent.
    pub(super) fn cleared(&self) -> usize {
        self.readings().map(Reading::cleared).min().unwrap_or_default()
    }

    /// `text`, which starts `at` that offset of this step's text, with markers for what is redacted.
    pub(super) fn redact(&self, text: String, at: usize) -> String {
        let mut found: Vec<_> =
            self.readings().flat_map(|reading| reading.redactions(at..at + text.len())).collect();
        if found.is_empty() {
            return text;
        }
        found.sort_by_key(|redaction| redaction.span.start);
        Redaction::apply(&found, &text, at)
    }

    pub(super) fn is_cut(&self) -> bool {
        self.readings().any(|reading| reading.scrubber.blocked())
    }

    pub(super) fn finish(&mut self) {
        self.readings_mut().for_each(Reading::finish);
    }

    pub(super) fn abort(&mut self) {
        self.readings_mut().for_each(|reading| reading.scrubber.abort());
    }

    /// The graver reading's verdict, and the text for the reviewer and for staff.
    pub(super) fn verdict(&self) -> (Verdict, &str) {
        let weighed = self.readings().map(|reading| {
            let verdict = reading.scrubber.verdict();
            ((reading.scrubber.blocked(), verdict.gravity()), verdict, reading.text.as_str())
        });
        let gravest = weighed.max_by_key(|(weight, ..)| *weight);
        let (verdict, text) =
            gravest.map_or_else(|| (self.apart.scrubber.verdict(), ""), |(_, verdict, text)| (verdict, text));
        // A card number that two blocks split is one only when they are run together.
        let found = |reading: &Reading| reading.scrubber.redactions().len();
        let together = self.together.as_ref().filter(|together| found(together) > found(&self.apart));
        (verdict, together.map_or(text, |together| &together.text))
    }

    fn readings(&self) -> impl Iterator<Item = &Reading> {
        self.together.iter().chain([&self.apart])
    }

    fn readings_mut(&mut self) -> impl Iterator<Item = &mut Reading> {
        self.together.iter_mut().chain([&mut self.apart])
    }
}
