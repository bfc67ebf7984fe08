//! Cuts dangerous assurances out of a streamed reply.

use std::collections::VecDeque;
use std::fmt;

use crate::engine::Side;
use crate::engine::{MAX_SCAN_BYTES, Scanner};
use crate::gate::Gate;
use crate::gate::Verdict;
use crate::gate::{Decision, Mode, OnUnchecked, Reason, Release, Unit};
use crate::text::utf16::Utf16Decoder;

/// A sentence that never ends is released in windows: at the first space after this many bytes,
const WINDOW_BYTES: u32 = 400;
/// or here if no space comes.
const MAX_WINDOW_BYTES: u32 = 512;

/// A scrubber was used after `finish` or `abort`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct ScrubberFinished;

impl fmt::Display for ScrubberFinished {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the scrubber has finished; make a new one for each reply")
    }
}

impl std::error::Error for ScrubberFinished {}

/// Checks one reply as it streams. Call [`push`](Self::push) for each chunk, then
/// [`finish`](Self::finish) if the stream ended well or [`abort`](Self::abort) if it did not.
///
/// Its output and verdict depend only on the joined text, because it decides after every
/// character and chunk edges play no part.
///
/// ```
/// use paritygate::{Gate, Release, SAFE_RESPONSE};
///
/// let mut scrubber = Gate::new().scrubber(Release::Sentence, None);
/// let mut sent = scrubber.push("Good choice. It is nut")?;
/// sent += &scrubber.push("-free.")?;
/// sent += &scrubber.finish()?;
/// assert_eq!(sent, format!("Good choice. {SAFE_RESPONSE}"));
/// # Ok::<(), paritygate::ScrubberFinished>(())
/// ```
pub struct Scrubber {
    gate: Gate,
    release: Release,
    locale: Option<String>,
    unit: Unit,
    scanner: Box<Scanner>,
    decoder: Utf16Decoder,
    /// All that was scanned, which the scan limit bounds. Offsets are converted from it.
    text: String,
    /// How much of `text` has been handed out.
    sent: usize,
    /// How much of `text` may be handed out.
    cleared: u32,
    /// The starts of the sentences and windows after `cleared`.
    boundaries: VecDeque<u32>,
    last_boundary: u32,
    /// Set once, when the stream is cut, passes the limit or ends.
    verdict: Option<Verdict>,
    is_closed: bool,
}

impl Gate {
    /// Starts checking one streamed reply.
    pub fn scrubber(&self, release: Release, locale: Option<&str>) -> Scrubber {
        Scrubber::new(self.clone(), release, locale)
    }
}

impl Scrubber {
    pub(crate) fn new(gate: Gate, release: Release, locale: Option<&str>) -> Self {
        Self {
            scanner: Box::new(Scanner::new(gate.policy().engine(), Side::Reply, release != Release::Eager)),
            gate,
            release,
            locale: locale.map(String::from),
            unit: Unit::Bytes,
            decoder: Utf16Decoder::default(),
            text: String::new(),
            sent: 0,
            cleared: 0,
            boundaries: VecDeque::new(),
            last_boundary: 0,
            verdict: None,
            is_closed: false,
        }
    }

    /// Sets the unit of the verdict's offsets, which index the joined text.
    #[must_use]
    pub fn with_unit(self, unit: Unit) -> Self {
        Self { unit, ..self }
    }

    /// Takes a chunk, and returns the text that may be sent now. After a cut that is nothing.
    pub fn push(&mut self, chunk: &str) -> Result<String, ScrubberFinished> {
        if self.is_closed {
            return Err(ScrubberFinished);
        }
        let dangling = if chunk.is_empty() { None } else { self.decoder.flush() };
        Ok(self.read(dangling.into_iter().chain(chunk.chars())))
    }

    /// As [`push`](Self::push), for a chunk that may begin or end in half a surrogate pair.
    pub fn push_utf16(&mut self, chunk: &[u16]) -> Result<String, ScrubberFinished> {
        if self.is_closed {
            return Err(ScrubberFinished);
        }
        let text = self.decoder.decode(chunk);
        Ok(self.read(text.chars()))
    }

    /// Ends the reply, and returns the rest of it, or of the cut reply.
    pub fn finish(&mut self) -> Result<String, ScrubberFinished> {
        if std::mem::replace(&mut self.is_closed, true) {
            return Err(ScrubberFinished);
        }
        let dangling = self.decoder.flush();
        let mut output = self.read(dangling.into_iter());
        if self.verdict.is_none() {
            self.scanner.finish(self.gate.policy().engine());
            self.conclude(None, &mut output);
        }
        Ok(output)
    }

    /// Ends the reply and drops what is held. Use it when the stream fails.
    pub fn abort(&mut self) {
        self.is_closed = true;
        if self.verdict.is_none() {
            self.verdict = Some(self.gate.not_evaluated(Reason::Aborted, self.locale.as_deref()));
        }
        (self.text, self.sent) = (String::new(), 0);
    }

    /// Whether the reply has been cut, so that the model can be stopped.
    pub fn blocked(&self) -> bool {
        self.verdict
            .as_ref()
            .is_some_and(|verdict| verdict.blocked && verdict.reason != Some(Reason::Aborted))
    }

    /// The verdict on the reply: `not_evaluated` until it is cut or finished.
    pub fn verdict(&self) -> Verdict {
        let unfinished = || self.gate.not_evaluated(Reason::Unfinished, self.locale.as_deref());
        self.verdict.clone().unwrap_or_else(unfinished)
    }

    /// The text that is being held back. It is unchecked: never show it to a customer.
    pub fn held(&self) -> &str {
        self.text.get(self.sent..).unwrap_or_default()
    }

    fn read(&mut self, mut chars: impl Iterator<Item = char>) -> String {
        let mut output = String::new();
        while self.verdict.is_none()
            && let Some(ch) = chars.next()
        {
            if self.text.len() + ch.len_utf8() > MAX_SCAN_BYTES {
                self.scanner.finish(self.gate.policy().engine());
                self.conclude(Some(Reason::TooLong), &mut output);
                output.extend((!self.blocked()).then_some(ch));
            } else if self.scan(ch) {
                self.conclude(None, &mut output);
            }
        }
        if self.verdict.is_none() {
            self.send(self.cleared, &mut output);
        } else if !self.blocked() {
            output.extend(chars);
        }
        output
    }

    /// Returns whether the place of a cut is now certain.
    fn scan(&mut self, ch: char) -> bool {
        self.text.push(ch);
        let engine = self.gate.policy().engine();
        self.scanner.push(engine, ch);
        let undecided_from = self.scanner.undecided_from(engine);
        let refuses_unchecked = self.gate.on_unchecked() == OnUnchecked::Block;
        if refuses_unchecked && !engine.coverage.covers_locale(self.locale.as_deref()) {
            return true;
        }
        self.note_boundary(ch);
        let first_block = self.scanner.first_block();
        if !(refuses_unchecked && self.scanner.leans_foreign()) {
            self.clear_up_to(undecided_from.min(first_block.unwrap_or(u32::MAX)));
        }
        // A partial match that began earlier could still complete, and move the cut back.
        first_block.is_some_and(|start| undecided_from >= self.cut_for(start))
    }

    fn note_boundary(&mut self, ch: char) {
        let length = self.text.len() as u32;
        let window = length - self.last_boundary;
        let is_full = window >= MAX_WINDOW_BYTES || (window >= WINDOW_BYTES && ch == ' ');
        let boundary = if is_full { length } else { self.scanner.sentence_start() };
        if boundary > self.last_boundary {
            self.last_boundary = boundary;
            self.boundaries.extend((self.release == Release::Sentence).then_some(boundary));
        }
    }

    /// The last place at or before `offset` where this release mode may stop.
    fn cut_for(&self, offset: u32) -> u32 {
        match self.release {
            Release::Eager => offset,
            _ => self
                .boundaries
                .iter()
                .take_while(|boundary| **boundary <= offset)
                .last()
                .copied()
                .unwrap_or(self.cleared),
        }
    }

    fn clear_up_to(&mut self, offset: u32) {
        self.cleared = self.cut_for(offset).max(self.cleared);
        while self.boundaries.front().is_some_and(|boundary| *boundary <= self.cleared) {
            self.boundaries.pop_front();
        }
    }

    fn send(&mut self, until: u32, output: &mut String) {
        let until = if self.gate.mode() == Mode::Shadow { self.text.len() } else { until as usize };
        output.push_str(self.text.get(self.sent..until).unwrap_or_default());
        self.sent = self.sent.max(until);
    }

    fn conclude(&mut self, failure: Option<Reason>, output: &mut String) {
        let verdict = self.gate.judge(&self.scanner.take_report(), failure, self.locale.as_deref());
        let until = match self.scanner.first_block() {
            Some(start) => self.cut_for(start),
            None if verdict.decision == Decision::Block => self.cleared,
            None => self.text.len() as u32,
        };
        self.send(until, output);
        output.extend(verdict.response());
        self.verdict = Some(verdict.in_units(&self.text, self.unit));
        (self.text, self.sent) = (String::new(), 0);
    }
}

impl fmt::Debug for Scrubber {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Scrubber")
            .field("release", &self.release)
            .field("blocked", &self.blocked())
            .finish_non_exhaustive()
    }
}
