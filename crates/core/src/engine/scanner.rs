//! The one machine behind whole-text checks and streams.

use super::decode::Ciphers;
use super::findings::{Finding, Source};
use super::hidden::Hidden;
use super::index::{Engine, traits};
use super::languages::Letters;
use super::matcher::{Matcher, Matching};
use super::regexes::Run;
use crate::names::Side;
use crate::text::fold::{Kind, fold};
use crate::text::markup::Markup;
use crate::text::tokenizer::Tokenizer;
use crate::text::{Span, ascii};

/// Enough digits for a short word in hex.
const MIN_HEX_DIGITS: u32 = 5;
/// A whole text has its findings decided whenever this many are waiting.
const MAX_WAITING_FINDINGS: usize = 64;

/// What a scan found.
#[derive(Debug, Default)]
pub struct Report {
    pub findings: Vec<Finding>,
    pub has_invisible_text: bool,
    pub has_encoded_text: bool,
    pub is_foreign: bool,
    /// There are signs of an encoding or a cipher, so decoding is worth its cost.
    pub may_be_encoded: bool,
    pub ciphers: Ciphers,
}

/// It borrows nothing, so a scrubber can own it; every call must be given the same engine.
#[derive(Debug)]
pub struct Scanner {
    markup: Markup,
    reader: Reader,
    /// How many bytes have been fed.
    length: u32,
    /// Where the earliest blocking match starts.
    first_block: Option<u32>,
    /// Where the earliest partial match of a blocking phrase, or any unfinished term, starts.
    phrases_open_from: Option<u32>,
}

/// Everything after markup has been resolved.
#[derive(Debug)]
struct Reader {
    side: Side,
    tokenizer: Tokenizer,
    matching: Matching,
    hidden: Hidden,
    letters: Letters,
    /// Folded view, then original. Boxed, since most policies have no regex.
    regexes: Option<Box<[Run; 2]>>,
    digits: u32,
    may_be_encoded: bool,
    previous: char,
}

impl Reader {
    #[inline]
    fn feed(&mut self, engine: &Engine, ch: char, span: Span) {
        self.digits += u32::from(ch.is_ascii_digit());
        self.may_be_encoded |=
            ch == '%' || (ch.is_ascii_uppercase() && self.previous.is_ascii_alphanumeric());
        self.previous = ch;
        for folded in fold(ch) {
            self.hidden.feed(ch, folded.kind == Kind::Invisible, span);
            self.letters.count(folded, &engine.coverage);
            let mut matcher = Matcher { engine, side: self.side, state: &mut self.matching };
            self.tokenizer.feed(folded, span, &mut matcher);
            if self.regexes.is_some() && folded.is_visible() {
                self.feed_regexes(engine, true, Some((folded.ch, span)));
            }
        }
    }

    fn feed_regexes(&mut self, engine: &Engine, is_folded: bool, next: Option<(char, Span)>) {
        let Some([folded, original]) = self.regexes.as_deref_mut() else { return };
        let index = &engine.side(self.side).regexes;
        let (run, view) = if is_folded { (folded, &index.folded) } else { (original, &index.original) };
        let findings = &mut self.matching.findings;
        run.feed(&engine.tables.regexes, view, next, &mut |rule, span| {
            findings.add(Source::Regex(rule), span)
        });
    }
}

impl Scanner {
    #[inline]
    pub fn new(engine: &Engine, side: Side) -> Self {
        let reader = Reader {
            side,
            tokenizer: Tokenizer::default(),
            matching: Matching::default(),
            hidden: Hidden::default(),
            letters: Letters::default(),
            regexes: (!engine.side(side).regexes.is_empty()).then(Box::default),
            digits: 0,
            may_be_encoded: false,
            previous: ' ',
        };
        Self { markup: Markup::default(), reader, length: 0, first_block: None, phrases_open_from: None }
    }

    /// Scans a whole text of at most `MAX_SCAN_BYTES`.
    #[inline]
    pub fn scan(engine: &Engine, side: Side, text: &str) -> Report {
        let mut scanner = Self::new(engine, side);
        let mut tally = ascii::Tally::default();
        loop {
            let mut at = scanner.length as usize;
            let Reader { tokenizer, matching, regexes, previous, .. } = &mut scanner.reader;
            let is_at_word = text.as_bytes().get(at).is_some_and(u8::is_ascii_alphabetic);
            if is_at_word
                && regexes.is_none()
                && tokenizer.held_from().is_none()
                && scanner.markup.held_from().is_none()
            {
                let end = ascii::read_words(
                    text.as_bytes(),
                    at,
                    &mut tally,
                    &mut Matcher { engine, side, state: matching },
                );
                if end > at {
                    tokenizer.skip_words();
                    (at, scanner.length, *previous) = (end, end as u32, ' ');
                }
            }
            let Some(ch) = text.get(at..).and_then(|rest| rest.chars().next()) else { break };
            scanner.feed(engine, ch);
            if scanner.reader.matching.findings.pending.len() > MAX_WAITING_FINDINGS {
                scanner.decide(engine);
            }
        }
        scanner.reader.letters.covered += tally.letters as u32;
        scanner.reader.may_be_encoded |= tally.saw_inner_capital;
        scanner.finish(engine);
        scanner.take_report()
    }

    #[inline]
    fn feed(&mut self, engine: &Engine, ch: char) {
        let span = Span { start: self.length, end: self.length + ch.len_utf8() as u32 };
        self.length = span.end;
        if self.reader.regexes.is_some() {
            self.reader.feed_regexes(engine, false, Some((ch, span)));
        }
        self.markup.feed(ch, span, &mut |ch, span| self.reader.feed(engine, ch, span));
    }

    /// Reads the next character of a stream, and decides all that can be decided.
    pub fn push(&mut self, engine: &Engine, ch: char) {
        self.feed(engine, ch);
        if std::mem::take(&mut self.reader.matching.is_stale) {
            let mut matcher = Matcher { engine, side: self.reader.side, state: &mut self.reader.matching };
            matcher.catch_up();
            let partial = matcher.state.phrases.partial(matcher.grammar());
            let blocking = partial.filter(|(rule, _)| engine.blocks(*rule)).map(|(_, start)| start);
            self.phrases_open_from =
                blocking.chain(matcher.state.terms.upcoming().map(|(_, start)| start)).min();
        }
        if !self.reader.matching.findings.pending.is_empty() {
            self.decide(engine);
        }
    }

    #[inline]
    pub fn finish(&mut self, engine: &Engine) {
        self.markup.flush(&mut |ch, span| self.reader.feed(engine, ch, span));
        let Reader { side, tokenizer, matching, .. } = &mut self.reader;
        let mut matcher = Matcher { engine, side: *side, state: matching };
        tokenizer.finish(&mut matcher);
        matcher.finish(self.length);
        if self.reader.regexes.is_some() {
            self.reader.feed_regexes(engine, true, None);
            self.reader.feed_regexes(engine, false, None);
        }
        if !self.reader.matching.findings.pending.is_empty() {
            self.decide(engine);
        }
    }

    /// Where the text that has not become words yet starts.
    fn unread_from(&self) -> u32 {
        self.reader.tokenizer.held_from().or(self.markup.held_from()).unwrap_or(self.length)
    }

    fn decide(&mut self, engine: &Engine) {
        let unread_from = self.unread_from();
        let Matching { terms, findings, .. } = &mut self.reader.matching;
        let exception = terms.walks.iter().find(|walk| walk.traits & traits::MAY_EXCEPT != 0);
        let open_from =
            if engine.has_exceptions { exception.map_or(unread_from, |walk| walk.start) } else { u32::MAX };
        findings.decide(&terms.exceptions, open_from, |Finding { source, span }| {
            if source.rule().is_some_and(|rule| engine.blocks(rule)) {
                self.first_block = Some(self.first_block.map_or(span.start, |first| first.min(span.start)));
            }
        });
    }

    /// No blocking match that is still unknown can start before this offset.
    pub fn undecided_from(&self, engine: &Engine) -> u32 {
        let blocking = |(rule, start): (u32, u32)| engine.blocks(rule).then_some(start);
        let runs = self.reader.regexes.iter().flat_map(|runs| runs.iter());
        let regexes = runs.filter_map(|run| run.partial(&engine.tables.regexes).find_map(blocking));
        let pending = self.reader.matching.findings.pending.iter();
        let pending = pending.filter_map(|finding| blocking((finding.source.rule()?, finding.span.start)));
        regexes.chain(pending).chain(self.phrases_open_from).fold(self.unread_from(), u32::min)
    }

    pub fn first_block(&self) -> Option<u32> {
        self.first_block
    }

    pub fn sentence_start(&self) -> u32 {
        self.reader.tokenizer.sentence_start
    }

    pub fn leans_foreign(&self) -> bool {
        self.reader.letters.lean_foreign()
    }

    #[inline]
    pub fn take_report(&mut self) -> Report {
        let Reader { tokenizer, matching, hidden, letters, digits, may_be_encoded, .. } = &mut self.reader;
        Report {
            findings: std::mem::take(&mut matching.findings.confirmed),
            has_invisible_text: hidden.is_suspicious || tokenizer.saw_invisible_joint,
            has_encoded_text: false,
            is_foreign: letters.are_foreign(),
            may_be_encoded: *may_be_encoded || *digits >= MIN_HEX_DIGITS || hidden.has_carriers,
            ciphers: matching.ciphers,
        }
    }
}
