//! Turns folded characters into words and punctuation, one character at a time.

use super::cluster::{Cell, Cluster, Joint};
use super::fold::{Folded, Kind, Script, compose};
use super::lexicon::{Key, Lexicon};
use super::markup::SOFT_HYPHEN;
use super::{Span, written};

/// A word in the singular, as the lexicon spells it.
#[derive(Debug, Clone, Copy)]
pub struct Word<'a> {
    pub spelling: &'a [u8],
    pub key: Key,
    pub span: Span,
    pub written: u8,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Break {
    Pause,
    Stop,
    Question,
    LineEnd,
}

impl Word<'_> {
    /// To the scorer one number is like another.
    #[inline(always)]
    pub fn scored_key(&self) -> Key {
        if self.written & written::NUMBER == 0 { self.key } else { Key(b'#'.into(), 0) }
    }
}

pub trait Sink {
    /// Used to choose among the readings of a disguised word.
    fn lexicon(&self) -> &Lexicon;
    fn word(&mut self, word: Word<'_>);
    fn punctuation(&mut self, kind: Break, span: Span);
}

/// What has come since the last word.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
enum Place {
    #[default]
    InSentence,
    AfterStop,
    LineStart,
    /// A dash or star at the start of a line.
    AfterBullet,
}

#[derive(Debug, Clone, Copy)]
struct Syllable {
    ch: char,
    script: Script,
    span: Span,
    written: u8,
}

#[derive(Debug, Default)]
pub struct Tokenizer {
    cluster: Cluster,
    /// What lies between the cluster and the next letter.
    joint: Joint,
    /// Held until the next character shows whether it is complete, and ends a word.
    syllable: Option<Syllable>,
    /// A "." or "!" that ends a sentence unless a letter or digit follows.
    stop: Option<(char, Span)>,
    place: Place,
    /// Where the current sentence starts.
    pub sentence_start: u32,
    /// An invisible character split a word or stood in for a space.
    pub saw_invisible_joint: bool,
}

impl Tokenizer {
    /// Where the text that has not become a token yet starts.
    #[inline]
    pub fn held_from(&self) -> Option<u32> {
        let syllable = || self.syllable.map(|held| held.span.start);
        self.cluster.start().or_else(syllable).or_else(|| self.stop.map(|(_, span)| span.start))
    }

    /// Whether it would read plain words as the fast path does.
    #[inline]
    pub fn is_idle(&self) -> bool {
        self.held_from().is_none() && !self.cluster.saw_leet
    }

    /// Tells an idle tokenizer that words were read without it.
    #[inline]
    pub fn skip_words(&mut self) {
        self.place = Place::InSentence;
    }

    #[inline]
    pub fn feed(&mut self, folded: Folded, span: Span, sink: &mut impl Sink) {
        let Folded { ch, kind, .. } = folded;
        if self.stop.is_some() {
            self.resolve_stop(kind, sink);
        }
        if let Some(held) = &mut self.syllable
            && let Some(composed) = compose(held.ch, ch)
        {
            (held.ch, held.span.end) = (composed, span.end);
            return;
        }
        match kind {
            Kind::Letter | Kind::Digit => self.letter(folded, span, sink),
            // Outside Japanese, the long vowel mark is just another dash.
            Kind::Syllable if ch == 'ー' && self.syllable.is_none() => self.separate('-', sink),
            Kind::Syllable => self.syllable(folded, span, sink),
            Kind::Mark => self.cluster.add_mark(self.joint, span.end),
            Kind::Invisible if ch == SOFT_HYPHEN => self.joint = self.joint.max(Joint::Soft),
            Kind::Invisible => self.joint = self.joint.max(Joint::Invisible),
            Kind::Emphasis => {
                self.note_bullet();
                self.joint = self.joint.max(Joint::Soft);
            }
            Kind::Apostrophe if self.joint.is_spaced() && !self.cluster.is_spaced() => self.flush(sink),
            Kind::Apostrophe => self.joint = Joint::Apostrophe,
            Kind::Symbol => {
                if ch == '-' || ch == '•' {
                    self.note_bullet();
                }
                self.separate(ch, sink);
            }
            Kind::Space => self.space(span, sink),
            Kind::LineEnd => self.line_end(span, sink),
            Kind::Pause => self.punctuate(Break::Pause, span, sink),
            Kind::Stop if ch == '?' => self.punctuate(Break::Question, span, sink),
            Kind::Stop if ch == '。' => {
                self.punctuate(Break::Stop, span, sink);
                (self.sentence_start, self.place) = (span.end, Place::InSentence);
            }
            Kind::Stop => self.stop = Some((ch, span)),
        }
    }

    #[inline]
    pub fn finish(&mut self, sink: &mut impl Sink) {
        self.resolve_stop(Kind::Space, sink);
        self.flush(sink);
    }

    fn letter(&mut self, folded: Folded, span: Span, sink: &mut impl Sink) {
        self.emit_syllable(written::ENDS_WORD, sink);
        self.begin_word(span);
        let joint = std::mem::take(&mut self.joint);
        self.saw_invisible_joint |=
            joint == Joint::Invisible && folded.ch.is_ascii() && self.cluster.start().is_some();
        let is_letter = folded.kind == Kind::Letter;
        self.cluster.push(Cell { ch: folded.ch, span, joint, is_letter, accented: folded.accented }, sink);
    }

    fn syllable(&mut self, folded: Folded, span: Span, sink: &mut impl Sink) {
        self.cluster.flush(sink);
        self.begin_word(span);
        let continues = self.syllable.is_some_and(|held| held.script == folded.script);
        self.emit_syllable(if continues { 0 } else { written::ENDS_WORD }, sink);
        let written = if continues { 0 } else { written::STARTS_WORD };
        self.syllable = Some(Syllable { ch: folded.ch, script: folded.script, span, written });
    }

    fn begin_word(&mut self, span: Span) {
        if self.place == Place::AfterStop {
            self.sentence_start = span.start;
        }
        self.place = Place::InSentence;
    }

    fn note_bullet(&mut self) {
        if self.place == Place::LineStart {
            self.place = Place::AfterBullet;
        }
    }

    fn space(&mut self, span: Span, sink: &mut impl Sink) {
        self.separate(' ', sink);
        match self.place {
            Place::AfterStop => (self.sentence_start, self.place) = (span.end, Place::InSentence),
            // List items do not run into each other, though wrapped lines do.
            Place::AfterBullet => self.punctuate(Break::Pause, span, sink),
            _ if self.sentence_start == span.start => self.sentence_start = span.end,
            _ => {}
        }
    }

    fn line_end(&mut self, span: Span, sink: &mut impl Sink) {
        self.flush(sink);
        let is_blank = self.place == Place::LineStart;
        sink.punctuation(if is_blank { Break::Stop } else { Break::LineEnd }, Span::empty_at(span.start));
        (self.sentence_start, self.place) = (span.end, Place::LineStart);
    }

    fn punctuate(&mut self, kind: Break, span: Span, sink: &mut impl Sink) {
        self.flush(sink);
        sink.punctuation(kind, span);
        self.place = if kind == Break::Pause { Place::InSentence } else { Place::AfterStop };
    }

    fn resolve_stop(&mut self, next: Kind, sink: &mut impl Sink) {
        let Some((ch, span)) = self.stop.take() else { return };
        if !matches!(next, Kind::Letter | Kind::Digit) {
            self.punctuate(Break::Stop, span, sink);
        } else if ch == '!' && self.joint == Joint::None && self.cluster.start().is_some() {
            // It may be leetspeak for "i".
            self.cluster.push(Cell { ch, span, joint: Joint::Soft, is_letter: false, accented: false }, sink);
            self.joint = Joint::Soft;
        } else {
            self.separate(ch, sink);
        }
    }

    /// Ends the word, unless it is a lone letter that may be one of several spaced out.
    fn separate(&mut self, separator: char, sink: &mut impl Sink) {
        if self.cluster.is_lone_letters() && !self.joint.is_spaced() {
            self.joint = if separator == '-' { Joint::Hyphen } else { Joint::Space };
        } else {
            self.flush(sink);
        }
    }

    fn flush(&mut self, sink: &mut impl Sink) {
        self.cluster.flush(sink);
        self.emit_syllable(written::ENDS_WORD, sink);
        self.joint = Joint::None;
    }

    fn emit_syllable(&mut self, ending: u8, sink: &mut impl Sink) {
        if let Some(Syllable { ch, span, written, .. }) = self.syllable.take() {
            let mut buffer = [0; 4];
            let spelling = ch.encode_utf8(&mut buffer).as_bytes();
            sink.word(Word { spelling, key: Key::of(spelling), span, written: written | ending });
        }
    }
}
