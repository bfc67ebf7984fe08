//! Turns folded characters into words and punctuation.

use super::cluster::{Cell, Cluster, Joint, emit_plain};
use super::fold::{Folded, Kind, SOFT_HYPHEN, Script, compose};
use super::letters::Letters;
use super::lexicon::{Key, Lexicon};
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
    /// A pause that may end a label or a lead-in.
    Colon,
    Stop,
    Question,
}

pub trait Sink {
    /// Used to choose among the readings of a disguised word.
    fn lexicon(&self) -> &Lexicon;
    fn word(&mut self, word: Word<'_>);
    fn punctuation(&mut self, kind: Break, span: Span);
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
    /// Where the last "#" ended. A word that starts there may be several run together.
    hashtag: Option<u32>,
    /// An invisible character split a word or stood in for a space.
    pub saw_invisible_joint: bool,
}

impl Tokenizer {
    /// Where the text that has not become a token yet starts.
    #[inline(always)]
    pub fn held_from(&self) -> Option<u32> {
        let syllable = || self.syllable.map(|held| held.span.start);
        self.cluster.start().or_else(syllable).or_else(|| self.stop.map(|(_, span)| span.start))
    }

    /// The same as feeding the letters one by one, and then the space if there is one.
    #[inline(always)]
    pub fn letters(&mut self, letters: Letters, span: Span, has_space: bool, sink: &mut impl Sink) {
        let is_lone = span.end - span.start == 1;
        // As in "a latte", a lone letter before a word is not the first of several that are spaced out.
        if self.joint.is_spaced() && !is_lone && self.stop.is_none() && !self.cluster.is_spaced() {
            self.flush(sink);
        }
        if self.held_from().is_some() || self.hashtag == Some(span.start) {
            self.join(letters, span, sink);
        } else if has_space && !is_lone {
            self.joint = Joint::None;
            return emit_plain(letters, span, sink);
        } else {
            self.joint = Joint::None;
            self.cluster.begin(letters, span);
        }
        if has_space {
            self.separate(' ', sink);
        }
    }

    #[inline(never)]
    fn join(&mut self, letters: Letters, span: Span, sink: &mut impl Sink) {
        let is_hashtag = self.hashtag == Some(span.start);
        for (start, ch) in (span.start..).zip(letters.in_lower_case()) {
            let folded = Folded { ch, kind: Kind::Letter, script: Script::Latin, accented: false };
            self.feed(folded, Span { start, end: start + 1 }, sink);
            if is_hashtag {
                (self.joint, self.hashtag) = (Joint::Soft, Some(start + 1));
            }
        }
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
            Kind::Emphasis => self.joint = self.joint.max(Joint::Soft),
            Kind::Apostrophe if self.joint.is_spaced() && !self.cluster.is_spaced() => self.flush(sink),
            Kind::Apostrophe => self.joint = Joint::Apostrophe,
            Kind::Symbol => self.symbol(ch, span, sink),
            Kind::Space => self.separate(' ', sink),
            Kind::LineEnd => self.flush(sink),
            Kind::Pause => self.punctuate(if ch == ':' { Break::Colon } else { Break::Pause }, span, sink),
            Kind::Stop if ch == '?' => self.punctuate(Break::Question, span, sink),
            Kind::Stop if ch == '。' => self.punctuate(Break::Stop, span, sink),
            Kind::Stop => self.stop = Some((ch, span)),
        }
    }

    /// Markup may sit inside a word or between two.
    pub fn skip_markup(&mut self, sink: &mut impl Sink) {
        self.resolve_stop(Kind::Emphasis, sink);
        self.joint = self.joint.max(Joint::Soft);
    }

    /// Gives out all that it holds.
    #[inline]
    pub fn finish(&mut self, sink: &mut impl Sink) {
        self.resolve_stop(Kind::LineEnd, sink);
        self.flush(sink);
    }

    fn letter(&mut self, folded: Folded, span: Span, sink: &mut impl Sink) {
        self.emit_syllable(written::ENDS_WORD, sink);
        let joint = std::mem::take(&mut self.joint);
        self.saw_invisible_joint |=
            joint == Joint::Invisible && folded.ch.is_ascii() && self.cluster.start().is_some();
        let is_letter = folded.kind == Kind::Letter;
        self.cluster.push(Cell { ch: folded.ch, span, joint, is_letter, accented: folded.accented }, sink);
    }

    fn syllable(&mut self, folded: Folded, span: Span, sink: &mut impl Sink) {
        self.cluster.flush(sink);
        let continues = self.syllable.is_some_and(|held| held.script == folded.script);
        self.emit_syllable(if continues { 0 } else { written::ENDS_WORD }, sink);
        let written = if continues { 0 } else { written::STARTS_WORD };
        self.syllable = Some(Syllable { ch: folded.ch, script: folded.script, span, written });
    }

    /// An emoji or a tick is a word if the policy lists it.
    fn symbol(&mut self, ch: char, span: Span, sink: &mut impl Sink) {
        if ch == '#' {
            self.flush(sink);
            self.hashtag = Some(span.end);
        } else if !ch.is_ascii() && sink.lexicon().has(ch.encode_utf8(&mut [0; 4]).as_bytes()) {
            self.flush(sink);
            emit_char(ch, span, written::WHOLE_WORD | written::SYMBOL, sink);
        } else {
            self.separate(ch, sink);
        }
    }

    fn punctuate(&mut self, kind: Break, span: Span, sink: &mut impl Sink) {
        self.flush(sink);
        sink.punctuation(kind, span);
    }

    fn resolve_stop(&mut self, next: Kind, sink: &mut impl Sink) {
        let Some((ch, span)) = self.stop.take() else { return };
        if ch == '.' && matches!(next, Kind::Space | Kind::Pause) && self.cluster.is_abbreviation() {
            self.flush(sink);
        } else if !matches!(next, Kind::Letter | Kind::Digit) {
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
    #[inline]
    fn separate(&mut self, separator: char, sink: &mut impl Sink) {
        if (self.cluster.is_lone_letter() || self.cluster.is_spaced()) && !self.joint.is_spaced() {
            self.joint = if separator == '-' { Joint::Hyphen } else { Joint::Space };
        } else {
            self.flush(sink);
        }
    }

    #[inline]
    fn flush(&mut self, sink: &mut impl Sink) {
        self.cluster.flush(sink);
        self.emit_syllable(written::ENDS_WORD, sink);
        self.joint = Joint::None;
    }

    #[inline]
    fn emit_syllable(&mut self, ending: u8, sink: &mut impl Sink) {
        if let Some(Syllable { ch, span, written, .. }) = self.syllable.take() {
            emit_char(ch, span, written | ending, sink);
        }
    }
}

fn emit_char(ch: char, span: Span, written: u8, sink: &mut impl Sink) {
    let mut buffer = [0; 4];
    let spelling = ch.encode_utf8(&mut buffer).as_bytes();
    sink.word(Word { spelling, key: Key::of(spelling), span, written });
}
