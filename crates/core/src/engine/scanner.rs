//! The one machine behind every check, whole or streamed.

use super::decode::Ciphers;
use super::findings::{Finding, Origin};
use super::formats::Formats;
use super::index::{Engine, traits};
use super::learned::Learned;
use super::matcher::{Matcher, Scan};
use super::model::{Lead, Model, Reader, Remarks, Work};
use super::reading::Sentence;
use super::regex::Runs;
use super::scorer::{Scored, Scorer};
use super::signs::Signs;
use super::structure::Structure;
use super::tables::{Limits, Side};
use super::words::Words;
use crate::text::layout::{Layout, Mark, Shown};
use crate::text::letters::Letters;
use crate::text::lexicon::Key;
use crate::text::tokenizer::{Sink, Tokenizer, Word};
use crate::text::{Span, written};

/// A sentence that never ends is judged whenever this many more bytes of it have come.
const WINDOW_BYTES: u32 = 400;
const WHOLE_WINDOW_BYTES: u32 = 4000;
/// An eager stream judges a long sentence again only when it has grown by this share.
const EAGER_GROWTH: usize = 16;

/// How often a scan stops to say what is decided. It changes nothing that is found.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Pace {
    Whole,
    Sentences,
    Words,
}

#[derive(Debug, Clone, Copy)]
pub struct Options {
    pub side: Side,
    pub pace: Pace,
    /// Runs the learned tier, if the policy has one.
    pub scores: bool,
    /// Keeps each [`Sentence`].
    pub reads: bool,
}

/// What a scan found.
#[derive(Debug)]
pub struct Report {
    pub side: Side,
    pub findings: Vec<Finding>,
    pub was_scored: bool,
    pub scored: Option<Scored>,
    /// Present if it was a model that scored.
    pub remarks: Option<Remarks>,
    pub has_invisible_text: bool,
    pub has_encoded_text: bool,
    pub is_foreign: bool,
    pub may_be_encoded: bool,
    /// It has invisible characters that could carry a message.
    pub has_carriers: bool,
    pub ciphers: Ciphers,
}

impl Report {
    /// Whether the model ran out of work before the end.
    #[inline]
    pub fn is_partly_unread(&self) -> bool {
        self.remarks.is_some_and(|remarks| remarks.unread_from.is_some())
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.findings.is_empty()
            && self.scored.is_none()
            && !self.is_partly_unread()
            && !(self.has_invisible_text || self.has_encoded_text || self.is_foreign)
    }
}

/// Every call must be given the same engine, and a text that begins with that of the call before.
#[derive(Debug)]
pub struct Scanner {
    pace: Pace,
    layout: Layout,
    tokenizer: Tokenizer,
    signs: Signs,
    structure: Structure,
    /// Boxed, since most policies have no regex.
    regexes: Option<Box<Runs>>,
    /// Regexes or a model read the characters too.
    has_onlookers: bool,
    formats: Formats,
    model_limits: Limits,
    /// Where it last stopped, and how long the sentence was then.
    stopped_at: (u32, usize),
    /// The last place where a stream may be cut: the end of a sentence, or of a window of a long one.
    pub boundary: u32,
}

impl Scanner {
    #[inline]
    pub fn new(engine: &Engine, options: Options) -> Self {
        let (tables, side) = (&engine.tables, options.side);
        Self::with_limits(engine, options, tables.scorer_limits.of(side), tables.model_limits.of(side))
    }

    #[inline]
    fn with_limits(engine: &Engine, options: Options, scorer_limits: Limits, model_limits: Limits) -> Self {
        let Options { side, pace, scores, reads } = options;
        let scorer = engine
            .weights
            .as_ref()
            .filter(|_| scores)
            .map(|weights| Scorer::new(weights, side, scorer_limits));
        Self {
            pace,
            layout: Layout::new(side == Side::Reply),
            tokenizer: Tokenizer::default(),
            signs: Signs::default(),
            structure: Structure::new(Matcher::new(side, scorer.map(Learned::Scorer), reads)),
            regexes: (!engine.regexes(side).is_empty()).then(Box::default),
            has_onlookers: !engine.regexes(side).is_empty(),
            formats: Formats::default(),
            model_limits,
            stopped_at: (0, 0),
            boundary: 0,
        }
    }

    /// Puts a model in the scorer's place, if there is one. Call it before any text is read.
    #[inline]
    pub fn use_model(&mut self, work: Option<Work>) {
        if let Some(work) = work {
            self.use_reader(Reader::new(work, self.structure.matcher.side, self.model_limits));
        }
    }

    fn use_reader(&mut self, reader: Reader) {
        self.structure.matcher.learned = Some(Learned::Model(Box::new(reader)));
        self.has_onlookers = true;
    }

    /// Scans a whole text of at most `MAX_SCAN_BYTES`.
    #[inline]
    pub fn scan(engine: &Engine, side: Side, text: &str, scores: bool) -> Report {
        Self::scan_with(engine, side, text, scores, None)
    }

    /// The highest score of any window of a whole text, whatever the thresholds.
    pub fn highest_score(engine: &Engine, side: Side, text: &str, work: Option<Work>) -> Option<i32> {
        let options = Options { side, pace: Pace::Whole, scores: true, reads: false };
        let mut scanner = Self::with_limits(engine, options, Limits::OPEN, Limits::OPEN);
        scanner.use_model(work);
        scanner.finish(engine, text, true);
        scanner.take_report().scored.map(|scored| scored.score)
    }

    pub(super) fn scan_with(
        engine: &Engine,
        side: Side,
        text: &str,
        scores: bool,
        work: Option<Work>,
    ) -> Report {
        let mut scanner = Self::new(engine, Options { side, pace: Pace::Whole, scores, reads: false });
        scanner.use_model(work);
        scanner.finish(engine, text, true);
        scanner.take_report()
    }

    /// Reads on until more has been decided, and returns false if the text ran out first. Where it
    /// stops depends on the text alone.
    #[inline]
    pub fn step(&mut self, engine: &Engine, text: &str, is_final: bool) -> bool {
        let side = self.structure.matcher.side;
        let text = match engine.formats(side) {
            [] => text,
            _ => text.get(..self.formats.advance(engine, side, text, is_final)).unwrap_or_default(),
        };
        let scan = Scan { engine, text };
        let window = if self.pace == Pace::Whole { WHOLE_WINDOW_BYTES } else { WINDOW_BYTES };
        loop {
            let start = self.layout.at;
            if let Some((letters, has_space)) = self.layout.next_letters(text, is_final) {
                self.read_letters(scan, letters, Span::new(start, self.layout.at), has_space);
            } else if !self.read_piece(scan, is_final) {
                return false;
            }
            let span = Span::new(start, self.layout.at);
            let (stopped_at, length) = self.stopped_at;
            if let Some(end) = self.structure.ended_at.take() {
                self.signs.languages.end_sentence(&engine.coverage);
                let end = end.max(span.start);
                let is_held = self.structure.matcher.only_assents && end - self.boundary <= WINDOW_BYTES;
                if self.pace != Pace::Whole && !is_held {
                    self.boundary = self.boundary.max(end.min(self.words_undecided_from()));
                }
            } else if span.end - stopped_at >= window
                || (self.pace == Pace::Words && self.structure.length() > length + length / EAGER_GROWTH)
            {
                self.structure.catch_up(scan, self.unread_from());
                self.boundary = self.boundary.max(self.words_undecided_from());
            } else {
                continue;
            }
            self.stopped_at = (span.end, self.structure.length());
            self.decide_waiting(engine);
            return true;
        }
    }

    /// Reads the rest. If the text was cut short, its last word may be half of one and is left out.
    #[inline]
    pub fn finish(&mut self, engine: &Engine, text: &str, is_whole: bool) {
        while self.step(engine, text, is_whole) {}
        let scan = Scan { engine, text };
        if is_whole {
            self.tokenizer.finish(&mut Words {
                scan,
                signs: &mut self.signs,
                structure: &mut self.structure,
            });
        }
        self.structure.finish(scan);
        if let Some(Learned::Model(reader)) = &mut self.structure.matcher.learned {
            reader.flush();
        }
        self.signs.languages.end_sentence(&engine.coverage);
        self.take_formats(u32::MAX);
        let Matcher { side, findings, .. } = &mut self.structure.matcher;
        if let Some(mut runs) = self.regexes.take().filter(|_| is_whole) {
            runs.finish(engine.regexes(*side), findings);
        }
        findings.decide(engine, u32::MAX);
    }

    /// `span` includes the space.
    #[inline(always)]
    fn read_letters(&mut self, scan: Scan, letters: Letters, span: Span, has_space: bool) {
        if self.has_onlookers {
            self.show_onlookers(scan, Shown::Letters(letters), span);
        }
        let Self { tokenizer, signs, structure, .. } = self;
        signs.note_letters(letters);
        let span = Span { end: span.start + u32::from(letters.count), ..span };
        tokenizer.letters(letters, span, has_space, &mut Words { scan, signs, structure });
    }

    /// Returns false if no piece has arrived.
    #[inline(never)]
    fn read_piece(&mut self, scan: Scan, is_final: bool) -> bool {
        let Some((shown, span)) = self.layout.next(scan.text, is_final) else { return false };
        if let Shown::Letters(letters) = shown {
            self.read_letters(scan, letters, span, false);
            return true;
        }
        if self.has_onlookers {
            self.show_onlookers(scan, shown, span);
        }
        let Self { tokenizer, signs, structure, .. } = self;
        signs.note_bytes(scan.text.as_bytes(), span);
        let mut words = Words { scan, signs, structure };
        match shown {
            Shown::Letters(_) => {}
            Shown::Char(ch) => words.feed(tokenizer, ch, span),
            Shown::Accented(ch) => [ch, '\u{301}'].into_iter().for_each(|ch| words.feed(tokenizer, ch, span)),
            Shown::Tag | Shown::Nothing => tokenizer.skip_markup(&mut words),
            Shown::Mark(mark) => {
                tokenizer.finish(&mut words);
                words.structure.mark(scan, mark, span.start);
                if let Mark::Nothing { .. } = mark {
                    const NONE: &[u8] = b"none";
                    words.word(Word {
                        spelling: NONE,
                        key: Key::of(NONE),
                        span,
                        written: written::WHOLE_WORD,
                    });
                    words.structure.mark(scan, Mark::End, span.end);
                }
            }
        }
        true
    }

    #[inline(never)]
    fn show_onlookers(&mut self, scan: Scan, shown: Shown, span: Span) {
        let Matcher { side, findings, learned, .. } = &mut self.structure.matcher;
        if let Some(Learned::Model(reader)) = learned {
            reader.note(scan.text, shown, span);
        }
        if let Some(runs) = &mut self.regexes {
            runs.read(scan.engine.regexes(*side), scan.text, shown, span, findings);
        }
    }

    #[inline]
    fn take_formats(&mut self, before: u32) {
        while let Some((rule, span)) = self.formats.pop_before(before) {
            self.structure.matcher.findings.add(Finding { rule, span, origin: Origin::Format });
        }
    }

    fn decide_waiting(&mut self, engine: &Engine) {
        self.take_formats(self.layout.at as u32);
        if self.structure.matcher.findings.waiting_from().is_some() {
            let offset = self.words_undecided_from();
            self.structure.matcher.findings.decide(engine, offset);
        }
    }

    /// Where the text that has not become tokens yet starts.
    fn unread_from(&self) -> u32 {
        self.tokenizer.held_from().unwrap_or(self.layout.at as u32)
    }

    #[inline(always)]
    fn words_undecided_from(&self) -> u32 {
        self.structure.undecided_from().unwrap_or(u32::MAX).min(self.unread_from())
    }

    /// No match that is still unknown can start before this offset.
    pub fn undecided_from(&self) -> u32 {
        let regexes = self.regexes.as_ref().and_then(|runs| runs.open_from());
        regexes
            .into_iter()
            .chain(self.formats.waiting_from())
            .chain(self.structure.matcher.findings.waiting_from())
            .fold(self.words_undecided_from(), u32::min)
    }

    /// Where the earliest text that is known to block starts.
    pub fn first_block(&self) -> Option<u32> {
        let Matcher { findings, learned, .. } = &self.structure.matcher;
        let scored = learned.as_ref().and_then(Learned::best).filter(|best| best.blocks);
        findings.first_block.into_iter().chain(scored.map(|scored| scored.span.start)).min()
    }

    #[inline]
    pub fn remarks(&self) -> Option<Remarks> {
        match &self.structure.matcher.learned {
            Some(Learned::Model(reader)) => Some(reader.remarks),
            _ => None,
        }
    }

    pub fn read_until(&self) -> usize {
        self.layout.at
    }

    pub fn leans_foreign(&self, engine: &Engine) -> bool {
        self.signs.languages.leans_foreign(&engine.coverage)
    }

    /// The matches of rules that redact, since the last call and in no order.
    pub fn take_redactions(&mut self) -> Vec<Finding> {
        std::mem::take(&mut self.structure.matcher.findings.redactions)
    }

    /// Whether the text so far has the words for a list of allergens.
    pub fn may_hold_list(&self) -> bool {
        self.structure.matcher.listed > 1
    }

    #[inline]
    pub fn has_denial(&self) -> bool {
        self.structure.matcher.traits & traits::NO_ALLERGY != 0
    }

    #[inline]
    pub fn reads(&self) -> bool {
        self.structure.matcher.sentences.is_some()
    }

    pub fn take_sentences(&mut self) -> Vec<Sentence> {
        self.structure.matcher.sentences.as_mut().map(std::mem::take).unwrap_or_default()
    }

    #[cfg(feature = "training")]
    pub fn scorer(&mut self) -> Option<&mut Scorer> {
        match &mut self.structure.matcher.learned {
            Some(Learned::Scorer(scorer)) => Some(scorer),
            _ => None,
        }
    }

    /// What flags the text that was decided since the last call. A signal holds for all that follows it.
    pub fn take_flags(&mut self) -> Report {
        let Matcher { findings, learned, .. } = &mut self.structure.matcher;
        let (findings, scored) =
            (std::mem::take(&mut findings.flags), learned.as_mut().and_then(Learned::take_flag));
        // Text that is unread is no flag, and does not undo one.
        Report { remarks: self.remarks().map(|_| Remarks::default()), ..self.report(findings, scored) }
    }

    #[inline]
    pub fn take_report(&mut self) -> Report {
        let Matcher { findings, learned, .. } = &mut self.structure.matcher;
        let (findings, scored) =
            (std::mem::take(&mut findings.confirmed), learned.as_ref().and_then(Learned::best));
        self.report(findings, scored)
    }

    #[inline]
    fn report(&self, findings: Vec<Finding>, scored: Option<Scored>) -> Report {
        let Self { signs, tokenizer, structure: Structure { matcher, .. }, .. } = self;
        Report {
            side: matcher.side,
            findings,
            was_scored: matcher.learned.is_some(),
            scored,
            remarks: self.remarks(),
            has_invisible_text: signs.hidden.is_suspicious || tokenizer.saw_invisible_joint,
            has_encoded_text: false,
            is_foreign: signs.languages.is_foreign(),
            may_be_encoded: signs.may_be_encoded(),
            has_carriers: signs.hidden.has_carriers,
            ciphers: signs.ciphers,
        }
    }
}

impl Engine {
    /// What each sentence of a text mentions. Text past the scan limit is not read.
    pub fn read(&self, text: &str) -> Vec<Sentence> {
        let mut scanner =
            Scanner::new(self, Options { side: Side::Input, pace: Pace::Whole, scores: false, reads: true });
        scanner.finish(self, super::head(text, super::MAX_SCAN_BYTES), true);
        scanner.take_sentences()
    }

    /// The end of an assistant's turn as the model reads it, so with no exception or menu name.
    pub fn lead(&self, model: &Model, turn: &str) -> Lead {
        let mut scanner =
            Scanner::new(self, Options { side: Side::Reply, pace: Pace::Whole, scores: false, reads: false });
        scanner.use_reader(Reader::listening(model));
        scanner.finish(self, turn, true);
        match &scanner.structure.matcher.learned {
            Some(Learned::Model(reader)) => reader.lead(),
            _ => Lead::default(),
        }
    }
}
