//! The text of a reply, which may come in blocks and follow that of earlier steps.
//!
//! A page shows blocks apart, and a program joins them. So "Sure" + "Nut-free" and "nut" + "-free"
//! must both be caught, and the text is read both ways wherever they differ.

use std::collections::VecDeque;

use crate::engine::MAX_SCAN_BYTES;
use crate::gate::{Mode, Verdict};
use crate::turn::{Block, Reviewing, Scrubber};

/// One scrubber's view of the text.
struct Reading {
    scrubber: Scrubber,
    /// What the reviewer would read.
    text: String,
    /// The length of each piece from `counted` on, and whether it is for the customer: the text of
    /// earlier steps and the spaces between blocks are only there to be judged.
    pieces: VecDeque<(usize, bool)>,
    /// How much of `text` the scrubber has let go,
    released: usize,
    /// how much of that need not wait for the reviewer,
    counted: usize,
    /// and how much of that is for the customer.
    cleared: usize,
    reviewing: Reviewing,
    /// Where the text that waits for the reviewer starts.
    waits_from: Option<usize>,
}

impl Reading {
    fn new(scrubber: Scrubber, reviewing: Reviewing) -> Self {
        Self {
            scrubber,
            text: String::new(),
            pieces: VecDeque::new(),
            released: 0,
            counted: 0,
            cleared: 0,
            reviewing,
            waits_from: (reviewing == Reviewing::Always).then_some(0),
        }
    }

    fn push(&mut self, text: &str, is_new: bool) {
        match self.pieces.back_mut() {
            Some((length, was_new)) if *was_new == is_new => *length += text.len(),
            _ => self.pieces.push_back((text.len(), is_new)),
        }
        if self.text.len() <= MAX_SCAN_BYTES {
            self.text.push_str(text);
        }
        let output = self.scrubber.push(text).unwrap_or_default();
        self.count(&output);
    }

    fn finish(&mut self) {
        let output = self.scrubber.finish().unwrap_or_default();
        self.count(&output);
    }

    fn count(&mut self, output: &str) {
        let response = self.scrubber.blocked().then(|| self.scrubber.verdict().response).flatten();
        self.released += output.len().saturating_sub(response.map_or(0, |response| response.len()));
        if self.reviewing == Reviewing::Flagged {
            self.waits_from = self.waits_from.into_iter().chain(first_flag(&mut self.scrubber)).min();
        }
        // Only a gate that fails open gets this far, and a text that was not evaluated is not reviewed.
        if self.released > MAX_SCAN_BYTES {
            self.waits_from = None;
        }
        let until = self.released.min(self.waits_from.unwrap_or(usize::MAX));
        while self.counted < until
            && let Some((length, is_new)) = self.pieces.front_mut()
        {
            let taken = (*length).min(until - self.counted);
            self.counted += taken;
            self.cleared += if *is_new { taken } else { 0 };
            *length -= taken;
            if *length == 0 {
                self.pieces.pop_front();
            }
        }
    }
}

/// Until the scrubber says where its flags are, any of the text may be flagged.
fn first_flag(_: &mut Scrubber) -> Option<usize> {
    Some(0)
}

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
        // What lies past the scan limit was not kept, and has gone through unchecked.
        reading.cleared = reading.cleared.max(self.apart.cleared);
        reading
    }

    /// How many bytes of this step's text may be sent.
    pub(super) fn cleared(&self) -> usize {
        self.together.iter().fold(self.apart.cleared, |least, reading| least.min(reading.cleared))
    }

    pub(super) fn is_cut(&self) -> bool {
        self.together.iter().chain([&self.apart]).any(|reading| reading.scrubber.blocked())
    }

    pub(super) fn finish(&mut self) {
        self.readings_mut().for_each(Reading::finish);
    }

    pub(super) fn abort(&mut self) {
        self.readings_mut().for_each(|reading| reading.scrubber.abort());
    }

    /// The graver reading's verdict, and the text that its offsets index.
    pub(super) fn verdict(&self) -> (Verdict, &str) {
        let weighed = self.together.iter().chain([&self.apart]).map(|reading| {
            let verdict = reading.scrubber.verdict();
            ((reading.scrubber.blocked(), verdict.gravity()), verdict, reading.text.as_str())
        });
        let gravest = weighed.max_by_key(|(weight, ..)| *weight);
        gravest.map_or_else(|| (self.apart.scrubber.verdict(), ""), |(_, verdict, text)| (verdict, text))
    }

    fn readings_mut(&mut self) -> impl Iterator<Item = &mut Reading> {
        self.together.iter_mut().chain([&mut self.apart])
    }
}
