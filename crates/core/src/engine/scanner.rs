//! The one machine behind whole-text checks and streams.

use super::decode::Ciphers;
use super::findings::{Finding, ending_after};
use super::index::{Engine, traits};
use super::matcher::{Matcher, Matching};
use super::reader::Reader;
use super::scorer::{Scored, Scorer};
use super::sieve::{Clean, sift};
use crate::engine::Side;
use crate::text::Span;
use crate::text::markup::Markup;

/// A whole text has its findings decided whenever this many have gathered.
const MAX_FRESH_FINDINGS: usize = 64;
/// Decoding a shorter stretch costs less than stepping round it.
const MIN_NOTED_SKIP: u32 = 64;

/// What a scan found.
#[derive(Debug)]
pub struct Report {
    pub side: Side,
    pub findings: Vec<Finding>,
    pub was_scored: bool,
    pub scored: Option<Scored>,
    pub has_invisible_text: bool,
    pub has_encoded_text: bool,
    pub is_foreign: bool,
    pub may_be_encoded: bool,
    pub ciphers: Ciphers,
    /// Stretches that are known to hold nothing to decode, in order.
    pub skipped: Vec<Span>,
}

impl Report {
    #[inline]
    pub fn nothing(side: Side, was_scored: bool) -> Self {
        Self {
            side,
            findings: Vec::new(),
            was_scored,
            scored: None,
            has_invisible_text: false,
            has_encoded_text: false,
            is_foreign: false,
            may_be_encoded: false,
            ciphers: Ciphers::default(),
            skipped: Vec::new(),
        }
    }
}

/// It borrows nothing, so a scrubber can own it; every call must be given the same engine.
#[derive(Debug)]
pub struct Scanner {
    markup: Markup,
    reader: Reader,
    /// How many bytes have been fed.
    length: u32,
    /// Where the earliest partial match of a blocking phrase, or any unfinished term, starts.
    phrases_open_from: Option<u32>,
    first_scored_block: Option<u32>,
    skipped: Vec<Span>,
}

impl Scanner {
    /// `scores` runs the scorer, if the policy has one.
    #[inline(always)]
    pub fn new(engine: &Engine, side: Side, scores: bool) -> Self {
        let reader = Reader::new(engine, side, scores);
        Self {
            markup: Markup::default(),
            reader,
            length: 0,
            phrases_open_from: None,
            first_scored_block: None,
            skipped: Vec::new(),
        }
    }

    /// Scans a whole text of at most `MAX_SCAN_BYTES`.
    #[inline]
    pub fn scan(engine: &Engine, side: Side, text: &str, scores: bool) -> Report {
        Self::scan_unless_clean(engine, side, text, scores)
            .unwrap_or_else(|| Report::nothing(side, scores && engine.model.is_some()))
    }

    /// As [`Self::scan`], with `None` if the sieve clears it all.
    #[inline(always)]
    pub fn scan_unless_clean(engine: &Engine, side: Side, text: &str, scores: bool) -> Option<Report> {
        let clean = sift(engine, side, text.as_bytes(), 0, scores);
        (clean.end < text.len() || text.is_empty())
            .then(|| Self::scan_rest(engine, side, text, scores, clean))
    }

    #[inline]
    fn scan_rest(engine: &Engine, side: Side, text: &str, scores: bool, clean: Clean) -> Report {
        let mut scanner = Self::new(engine, side, scores);
        // The scorer reads a sentence in the light of the one before, so it can skip none.
        if scanner.scorer().is_none() {
            scanner.skip(clean);
        }
        scanner.read_whole(engine, text);
        scanner.take_report()
    }

    #[inline]
    fn skip(&mut self, clean: Clean) {
        let skipped = Span::new(self.length as usize, clean.end);
        if skipped.start < skipped.end {
            self.reader.skip(clean.letters);
            self.length = skipped.end;
            if skipped.end - skipped.start >= MIN_NOTED_SKIP {
                self.skipped.push(skipped);
            }
        }
    }

    #[inline]
    pub fn read_whole(&mut self, engine: &Engine, text: &str) {
        let bytes = text.as_bytes();
        // Once at most in each sentence, so that no byte is sifted twice.
        let mut may_sift = false;
        while let Some(ch) = text.get(self.length as usize..).and_then(|rest| rest.chars().next()) {
            if self.reader.matching.findings.fresh.len() > MAX_FRESH_FINDINGS {
                self.decide(engine);
            }
            let at = self.length as usize;
            if ch.is_ascii_alphabetic() && self.markup.held_from().is_none() && self.reader.is_idle() {
                if std::mem::take(&mut may_sift) && self.reader.matching.is_between_sentences() {
                    self.skip(sift(engine, self.reader.matching.side, bytes, at, false));
                    continue;
                }
                let read = self.reader.read_plain(engine, bytes, at);
                (self.length, may_sift) = (read.end as u32, read.ended_sentence);
                if read.end > at {
                    continue;
                }
            }
            self.feed(engine, ch);
            may_sift |= matches!(ch, '.' | '?' | '!');
        }
        self.finish(engine);
    }

    #[inline]
    fn feed(&mut self, engine: &Engine, ch: char) {
        let span = Span { start: self.length, end: self.length + ch.len_utf8() as u32 };
        self.length = span.end;
        self.reader.feed_regexes(engine, false, Some((ch, span)));
        self.markup.feed(ch, span, &mut |ch, span| self.reader.feed(engine, ch, span));
    }

    /// Reads the next character of a stream, and decides all that can be decided.
    pub fn push(&mut self, engine: &Engine, ch: char) {
        self.feed(engine, ch);
        if std::mem::take(&mut self.reader.matching.is_stale) {
            Matcher { engine, state: &mut self.reader.matching }.catch_up();
            self.phrases_open_from = self.reader.matching.open_from(engine, |rule| engine.blocks(rule));
        }
        let unread_from = self.unread_from();
        self.scorer().into_iter().for_each(|scorer| scorer.reach(unread_from));
        self.decide_if_needed(engine);
    }

    #[inline]
    pub fn finish(&mut self, engine: &Engine) {
        self.markup.flush(&mut |ch, span| self.reader.feed(engine, ch, span));
        self.reader.finish(engine, self.length);
        self.decide_if_needed(engine);
    }

    pub fn scorer(&mut self) -> Option<&mut Scorer> {
        self.reader.matching.scorer.as_mut()
    }

    /// Where the text that has not become words yet starts.
    fn unread_from(&self) -> u32 {
        self.reader.tokenizer.held_from().or(self.markup.held_from()).unwrap_or(self.length)
    }

    #[inline]
    fn decide_if_needed(&mut self, engine: &Engine) {
        let Matching { findings, scorer, .. } = &self.reader.matching;
        if !findings.is_settled() || scorer.as_ref().is_some_and(Scorer::is_waiting) {
            self.decide(engine);
        }
    }

    /// Holds the rules' matches against the exceptions, and the scorer's against both.
    fn decide(&mut self, engine: &Engine) {
        let unread_from = self.unread_from();
        let Matching { terms, findings, .. } = &mut self.reader.matching;
        let exception = terms.walks.iter().find(|walk| walk.traits & traits::MAY_EXCEPT != 0);
        let exception_from = engine.has_exceptions.then(|| exception.map_or(unread_from, |walk| walk.start));
        findings.decide(engine, &terms.exceptions, exception_from.unwrap_or(u32::MAX));

        let is_lowered = |rule| engine.rule(rule).is_some_and(|rule| rule.is_lowered);
        let open = [
            self.reader.matching.open_from(engine, is_lowered),
            self.reader.regexes_open_from(engine, is_lowered),
        ];
        let Matching { terms, findings, scorer: Some(scorer), .. } = &mut self.reader.matching else {
            return;
        };
        let is_excused = |window: Span| {
            let mut excuses = ending_after(&terms.exceptions, window.start)
                .chain(ending_after(&findings.lowered, window.start));
            excuses.any(|excuse| excuse.overlaps(window))
        };
        self.first_scored_block =
            scorer.settle(open.into_iter().flatten().fold(unread_from, u32::min), is_excused);
    }

    /// No block that is still unknown can start before this offset.
    pub fn undecided_from(&self, engine: &Engine) -> u32 {
        let Matching { findings, scorer, .. } = &self.reader.matching;
        let regexes = self.reader.regexes_open_from(engine, |rule| engine.blocks(rule));
        let scorer = scorer.as_ref().and_then(Scorer::undecided_from);
        let open = [regexes, scorer, findings.waiting_from, self.phrases_open_from];
        open.into_iter().flatten().fold(self.unread_from(), u32::min)
    }

    /// Where the earliest text that is known to block starts.
    pub fn first_block(&self) -> Option<u32> {
        self.reader.matching.findings.first_block.into_iter().chain(self.first_scored_block).min()
    }

    pub fn sentence_start(&self) -> u32 {
        self.reader.tokenizer.sentence_start
    }

    pub fn leans_foreign(&self) -> bool {
        self.reader.letters.lean_foreign()
    }

    #[inline]
    pub fn take_report(&mut self) -> Report {
        let may_be_encoded = self.reader.may_be_encoded();
        let Reader { tokenizer, matching, hidden, letters, .. } = &mut self.reader;
        Report {
            side: matching.side,
            findings: std::mem::take(&mut matching.findings.confirmed),
            was_scored: matching.scorer.is_some(),
            scored: matching.scorer.as_ref().and_then(|scorer| scorer.best),
            has_invisible_text: hidden.is_suspicious || tokenizer.saw_invisible_joint,
            has_encoded_text: false,
            is_foreign: letters.are_foreign(),
            may_be_encoded,
            ciphers: matching.ciphers,
            skipped: std::mem::take(&mut self.skipped),
        }
    }
}
