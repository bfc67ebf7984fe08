//! Cuts dangerous assurances out of a streamed reply.

use std::collections::VecDeque;
use std::fmt;

use crate::engine::Side;
use crate::engine::{self, MAX_SCAN_BYTES, Options, Pace, Report, Scanner};
use crate::gate::Verdict;
use crate::gate::{Decision, Mode, OnFailure, OnUnchecked, Reason, Release, Unit};
use crate::gate::{Gate, Judging, Redaction, redacted};
use crate::text::utf16::Utf16Decoder;

/// They leave with the sentence that they close.
const CLOSERS: [char; 9] = ['"', '\'', '*', '_', '’', '”', '»', '」', '』'];

/// Some of a reply that is flagged. It is known before any of that text is released.
#[derive(Debug)]
pub(crate) struct Flagged {
    /// In bytes of the reply. It starts where a block would have cut.
    pub(crate) span: std::ops::Range<usize>,
    pub(crate) verdict: Verdict,
}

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
/// Its output and verdict depend only on the joined text, because chunk edges play no part
/// in where it stops to decide.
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
    /// The last place where the release mode may cut, before all that is undecided.
    cleared: u32,
    /// The ends of the sentences and windows after that.
    boundaries: VecDeque<u32>,
    judging: Judging,
    redactions: Vec<Redaction>,
    flags: Vec<(std::ops::Range<usize>, Report)>,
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
        // A judge needs whole sentences.
        let release =
            if release == Release::Eager && gate.has_judges() { Release::Sentence } else { release };
        let scores = release != Release::Eager;
        let pace = if scores { Pace::Sentences } else { Pace::Words };
        let options = Options { side: Side::Reply, pace, scores, reads: gate.has_judges() };
        let mut scanner = Box::new(Scanner::new(gate.policy().engine(), options));
        scanner.use_model(gate.work(Side::Reply).filter(|_| scores));
        Self {
            scanner,
            gate,
            release,
            locale: locale.map(String::from),
            unit: Unit::Bytes,
            decoder: Utf16Decoder::default(),
            text: String::new(),
            sent: 0,
            cleared: 0,
            boundaries: VecDeque::new(),
            judging: Judging::default(),
            redactions: Vec::new(),
            flags: Vec::new(),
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
        if chunk.is_empty() {
            return Ok(String::new());
        }
        Ok(match self.decoder.flush() {
            Some(dangling) => self.read(&format!("{dangling}{chunk}")),
            None => self.read(chunk),
        })
    }

    /// As [`push`](Self::push), for a chunk that may begin or end in half a surrogate pair.
    pub fn push_utf16(&mut self, chunk: &[u16]) -> Result<String, ScrubberFinished> {
        if self.is_closed {
            return Err(ScrubberFinished);
        }
        let text = self.decoder.decode(chunk);
        Ok(if text.is_empty() { String::new() } else { self.read(&text) })
    }

    /// Ends the reply, and returns the rest of it, or of the cut reply.
    pub fn finish(&mut self) -> Result<String, ScrubberFinished> {
        if std::mem::replace(&mut self.is_closed, true) {
            return Err(ScrubberFinished);
        }
        let dangling = self.decoder.flush();
        let mut output = self.read(&String::from_iter(dangling));
        if self.verdict.is_none() {
            self.end(None, &mut output);
        }
        Ok(output)
    }

    /// Ends the reply and drops what is held. Use it when the stream fails.
    pub fn abort(&mut self) {
        self.is_closed = true;
        if self.verdict.is_none() {
            self.verdict = Some(self.gate.not_evaluated(Reason::Aborted, self.locale.as_deref()));
        }
        self.text = String::new();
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

    /// How many bytes of the reply have been let go, whatever stands in their place.
    pub(crate) fn sent(&self) -> usize {
        self.sent
    }

    /// Those of the bytes that have been let go, in order.
    pub(crate) fn redactions(&self) -> &[Redaction] {
        &self.redactions
    }

    /// The flags since the last call.
    pub(crate) fn take_flagged(&mut self) -> Vec<Flagged> {
        let judge = |report| self.gate.judge(&report, None, None, self.locale.as_deref());
        let flags = self.flags.drain(..).map(|(span, report)| Flagged { span, verdict: judge(report) });
        flags.filter(|flagged| flagged.verdict.decision == Decision::Flag).collect()
    }

    fn read(&mut self, chunk: &str) -> String {
        let mut output = String::new();
        let mut rest = chunk;
        if self.verdict.is_none() {
            let head = engine::head(chunk, MAX_SCAN_BYTES - self.text.len());
            self.text.push_str(head);
            rest = chunk.split_at(head.len()).1;
            if self.refuses_locale() || self.scan(false) {
                self.conclude(None, &mut output);
            } else if !rest.is_empty() {
                self.end(Some(Reason::TooLong), &mut output);
            } else {
                self.send(self.released(self.scanner.undecided_from()), &mut output);
            }
        }
        if !rest.is_empty() && !self.blocked() {
            output.push_str(rest);
            self.sent += rest.len();
        }
        output
    }

    fn refuses_locale(&self) -> bool {
        self.gate.on_unchecked() == OnUnchecked::Block && !self.covers_locale()
    }

    fn covers_locale(&self) -> bool {
        self.gate.policy().engine().coverage.covers_locale(self.locale.as_deref())
    }

    /// Reads what has arrived, and returns whether the place of a cut has become certain.
    fn scan(&mut self, is_final: bool) -> bool {
        while self.scanner.step(self.gate.policy().engine(), &self.text, is_final) {
            self.judging.catch_up(&self.gate, &mut self.scanner, &self.text);
            let (undecided_from, first_block) = (self.scanner.undecided_from(), self.first_block());
            let boundary =
                if self.release == Release::Eager { undecided_from } else { self.scanner.boundary };
            let may_be_refused = self.gate.on_unchecked() == OnUnchecked::Block
                && self.scanner.leans_foreign(self.gate.policy().engine());
            if self.release != Release::Reply && !self.judging.is_waiting && !may_be_refused {
                self.boundaries.push_back(boundary);
            }
            self.note_flags(self.scanner.read_until());
            let limit = undecided_from.min(first_block.unwrap_or(u32::MAX));
            while let Some(boundary) = self.boundaries.front().copied().filter(|boundary| *boundary <= limit)
            {
                self.cleared = boundary;
                self.boundaries.pop_front();
            }
            // A partial match that began earlier could still complete, and move the cut back.
            if first_block.is_some_and(|start| undecided_from >= self.cut_for(start)) {
                return true;
            }
        }
        false
    }

    fn note_flags(&mut self, end: usize) {
        let report = self.scanner.take_flags();
        if !report.is_empty() || !self.covers_locale() {
            self.flags.push((self.released(self.scanner.undecided_from()) as usize..end, report));
        }
    }

    fn first_block(&self) -> Option<u32> {
        self.scanner
            .first_block()
            .into_iter()
            .chain(self.judging.cut.as_ref().map(|cut| cut.start as u32))
            .chain(self.unread_from().filter(|_| self.gate.on_failure() == OnFailure::Closed))
            .min()
    }

    /// Where the text that a model should have read, and has not, starts.
    fn unread_from(&self) -> Option<u32> {
        if self.gate.lacks_model() { Some(0) } else { self.scanner.remarks()?.unread_from }
    }

    /// How much may be sent, when all before `limit` is decided.
    fn released(&self, limit: u32) -> u32 {
        if self.release == Release::Eager || self.cleared == 0 {
            return self.cleared;
        }
        self.after_closers(self.cleared).min(limit.min(self.first_block().unwrap_or(u32::MAX)))
    }

    /// A sentence leaves with its closing quotes, and the space after it.
    fn after_closers(&self, boundary: u32) -> u32 {
        const MAX_BYTES: usize = 16;
        let rest = engine::head(self.text.get(boundary as usize..).unwrap_or_default(), MAX_BYTES);
        boundary + (rest.len() - rest.trim_start_matches(CLOSERS).trim_ascii_start().len()) as u32
    }

    /// The last place at or before `offset` where this release mode may stop.
    fn cut_for(&self, offset: u32) -> u32 {
        if self.release == Release::Eager {
            return offset.max(self.cleared);
        }
        let boundary = self
            .boundaries
            .iter()
            .take_while(|boundary| **boundary <= offset)
            .last()
            .unwrap_or(&self.cleared);
        if *boundary == 0 { 0 } else { self.after_closers(*boundary).min(offset.max(*boundary)) }
    }

    fn end(&mut self, failure: Option<Reason>, output: &mut String) {
        if self.scan(failure.is_none()) {
            return self.conclude(None, output);
        }
        self.scanner.finish(self.gate.policy().engine(), &self.text, failure.is_none());
        self.judging.finish(&self.gate, &mut self.scanner, &self.text);
        self.note_flags(self.text.len());
        self.conclude(failure, output);
    }

    fn send(&mut self, until: u32, output: &mut String) {
        let until = if self.gate.mode() == Mode::Shadow { self.text.len() } else { until as usize };
        if until > self.sent {
            if self.gate.mode() == Mode::Enforce {
                self.gate.add_redactions(&self.text, self.scanner.take_redactions(), &mut self.redactions);
            }
            *output += &redacted(&self.text, self.sent..until, &self.redactions);
            self.sent = until;
        }
    }

    fn conclude(&mut self, failure: Option<Reason>, output: &mut String) {
        let (report, cut) = (self.scanner.take_report(), self.judging.cut.clone());
        let verdict = self.gate.judge(&report, cut, failure, self.locale.as_deref());
        let verdict = self.gate.translate(verdict, Side::Reply, &self.text, self.locale.as_deref());
        let until = match self.first_block() {
            Some(start) => self.cut_for(start),
            None if verdict.decision == Decision::Block => self.released(self.scanner.undecided_from()),
            None => self.text.len() as u32,
        };
        self.send(until, output);
        output.extend(verdict.response());
        self.verdict = Some(verdict.in_units(&self.text, self.unit));
        self.text = String::new();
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
