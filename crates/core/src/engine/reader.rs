//! Hands each character, once markup is resolved, to everything that reads characters.

use super::findings::Finding;
use super::hidden::Hidden;
use super::index::Engine;
use super::languages::Letters;
use super::matcher::{Matcher, Matching};
use super::regexes::Run;
use crate::engine::Side;
use crate::text::fold::{Kind, fold};
use crate::text::tokenizer::Tokenizer;
use crate::text::{Span, ascii};

/// Enough digits for a short word in hex.
pub const MIN_HEX_DIGITS: u32 = 5;

#[derive(Debug)]
pub struct Reader {
    pub tokenizer: Tokenizer,
    pub matching: Matching,
    pub hidden: Hidden,
    pub letters: Letters,
    /// Folded view, then original. Boxed, since most policies have no regex.
    regexes: Option<Box<[Run; 2]>>,
    digits: u32,
    saw_encoding_sign: bool,
    previous: char,
}

impl Reader {
    #[inline(always)]
    pub fn new(engine: &Engine, side: Side, scores: bool) -> Self {
        let regexes = (!engine.side(side).regexes.is_empty()).then(Box::default);
        Self {
            tokenizer: Tokenizer::default(),
            matching: Matching::new(engine, side, scores),
            hidden: Hidden::default(),
            letters: Letters::default(),
            regexes,
            digits: 0,
            saw_encoding_sign: false,
            previous: ' ',
        }
    }

    /// Whether the fast paths may take over at a letter.
    #[inline]
    pub fn is_idle(&self) -> bool {
        self.regexes.is_none() && self.tokenizer.is_idle() && self.previous != '%'
    }

    /// Reads plain ASCII from `at` by the fast path.
    #[inline]
    pub fn read_plain(&mut self, engine: &Engine, text: &[u8], at: usize) -> ascii::Read {
        let read = ascii::read_words(text, at, &mut Matcher { engine, state: &mut self.matching });
        if read.end > at {
            self.skip(read.letters);
            self.digits += read.digits as u32;
            self.saw_encoding_sign |= read.saw_inner_capital;
        }
        read
    }

    /// Takes note of plain words that it was not fed.
    #[inline]
    pub fn skip(&mut self, letters: usize) {
        self.tokenizer.skip_words();
        self.letters.covered += letters as u32;
        self.previous = ' ';
    }

    pub fn feed(&mut self, engine: &Engine, ch: char, span: Span) {
        self.digits += u32::from(ch.is_ascii_digit());
        self.saw_encoding_sign |= (self.previous == '%' && ch.is_ascii_hexdigit())
            || (ch.is_ascii_uppercase() && self.previous.is_ascii_alphanumeric());
        self.previous = ch;
        for folded in fold(ch) {
            self.hidden.feed(ch, folded.kind == Kind::Invisible, span);
            self.letters.count(folded, &engine.coverage);
            self.tokenizer.feed(folded, span, &mut Matcher { engine, state: &mut self.matching });
            if folded.is_visible() {
                self.feed_regexes(engine, true, Some((folded.ch, span)));
            }
        }
    }

    #[inline]
    pub fn feed_regexes(&mut self, engine: &Engine, is_folded: bool, next: Option<(char, Span)>) {
        let Some([folded, original]) = self.regexes.as_deref_mut() else { return };
        let index = &engine.side(self.matching.side).regexes;
        let (run, view) = if is_folded { (folded, &index.folded) } else { (original, &index.original) };
        let mut found = |rule, span| self.matching.findings.add(Finding { rule, span, is_regex: true });
        run.feed(&engine.tables.regexes, view, next, &mut found);
    }

    #[inline]
    pub fn finish(&mut self, engine: &Engine, end: u32) {
        let mut matcher = Matcher { engine, state: &mut self.matching };
        self.tokenizer.finish(&mut matcher);
        matcher.finish(end);
        self.feed_regexes(engine, true, None);
        self.feed_regexes(engine, false, None);
        self.regexes = None;
    }

    /// Where the earliest partial match of a regex starts, among the rules that are `wanted`.
    pub fn regexes_open_from(&self, engine: &Engine, wanted: impl Fn(u32) -> bool) -> Option<u32> {
        let earliest = |run: &Run| run.partial(&engine.tables.regexes).find(|(rule, _)| wanted(*rule));
        self.regexes.iter().flat_map(|runs| runs.iter()).filter_map(earliest).map(|(_, start)| start).min()
    }

    /// Whether there are signs of an encoding, so that decoding is worth its cost.
    #[inline]
    pub fn may_be_encoded(&self) -> bool {
        self.saw_encoding_sign || self.digits >= MIN_HEX_DIGITS || self.hidden.has_carriers
    }
}
