//! A word or a punctuation mark, as the policy knows it.

use std::sync::Arc;

use super::index::Engine;
use super::tables::word;
use crate::text::lexicon::{Key, Lexicon, Node, singular};
use crate::text::spelling::unstretched;
use crate::text::tokenizer::{Break, Word};
use crate::text::{Span, written};

/// Bits of [`Token::marks`].
pub mod mark {
    pub const STARTS_LINE: u8 = 1;
    pub const ENDS_LINE: u8 = 2;
    /// A line ends after it, and did not merely wrap.
    pub const ENDS_CLAUSE: u8 = 4;
    /// It ends a lead-in or a label. What follows is read both as adjacent and as after a comma.
    pub const LEADS: u8 = 8;
    pub const COLON: u8 = 16;
    /// It is part of an exception, which the learned tier does not read.
    pub const EXCEPTED: u8 = 32;
    /// A rule that the operator turned down matches it.
    pub const LOWERED: u8 = 64;
    /// The operator removed it from a set.
    pub const REMOVED: u8 = 128;
}

#[derive(Debug, Clone)]
pub struct Token {
    pub key: Key,
    pub node: Node,
    /// The classes of the wildcards that cover a word which is not listed. Few words have any.
    pub stems: Option<Arc<Vec<u32>>>,
    pub span: Span,
    /// Of the terms that end with it.
    pub topics: u16,
    pub written: u8,
    pub marks: u8,
}

impl Token {
    #[inline(always)]
    pub fn listed(word: Word<'_>, node: Node) -> Self {
        let Word { key, span, written, .. } = word;
        Self { key, node, stems: None, span, topics: 0, written, marks: 0 }
    }

    /// Reads a word that is not listed as a stretched or misspelt one, and finds its stems.
    pub fn unlisted(lexicon: &Lexicon, mut word: Word<'_>) -> Self {
        let plain = unstretched(word.spelling).find(|reading| lexicon.recognizes(reading));
        let spelling = plain.as_deref().map_or(word.spelling, singular);
        if plain.is_some() {
            (word.key, word.written) = (Key::of(spelling), word.written | written::DISGUISED);
            if let Some(node) = lexicon.word(word.key) {
                return Self::listed(word, *node);
            }
        }
        let corrected = lexicon.spellings.correct(spelling).and_then(|right| lexicon.word(Key::of(right)));
        let mut stems = Vec::new();
        lexicon.spellings.stems(spelling, |stem| {
            stems.extend((!stems.contains(&stem.class)).then_some(stem.class));
        });
        let stems = (!stems.is_empty()).then(|| Arc::new(stems));
        Self { stems, ..Self::listed(word, corrected.copied().unwrap_or(Node::UNLISTED)) }
    }

    #[inline]
    pub fn punctuation(engine: &Engine, kind: Break, span: Span) -> Self {
        let number = word::of(kind);
        Self {
            key: Key(number.into(), 0),
            node: engine.reserved(number),
            stems: None,
            span,
            topics: 0,
            written: written::WHOLE_WORD,
            marks: if kind == Break::Colon { mark::COLON } else { 0 },
        }
    }

    #[inline]
    pub fn is_word(&self) -> bool {
        self.node.number > word::QUESTION
    }

    /// Han, kana and Hangul start at this byte in UTF-8.
    #[inline]
    pub fn is_syllable(&self) -> bool {
        (0xE3..0xF0).contains(&(self.key.0 as u8))
    }

    #[inline]
    pub fn ends_sentence(&self) -> bool {
        matches!(self.node.number, word::STOP | word::QUESTION)
    }

    #[inline]
    pub fn has(&self, marks: u8) -> bool {
        self.marks & marks != 0
    }
}

/// Some of a sentence's tokens, by position. `^` and `$` take up none.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Stretch {
    pub first: u32,
    /// The position of whatever follows it directly.
    pub next: u32,
}

impl Stretch {
    pub fn contains(self, other: Self) -> bool {
        self.first <= other.first && other.next <= self.next
    }

    pub fn range(self) -> std::ops::Range<usize> {
        self.first as usize..self.next as usize
    }

    pub fn span(self, tokens: &[Token]) -> Span {
        let near = || tokens.get(self.first as usize).or(tokens.last()).map_or(0, |token| token.span.start);
        span_of(tokens.get(self.range()).unwrap_or_default()).unwrap_or_else(|| Span::empty_at(near()))
    }
}

#[inline]
pub fn span_of(tokens: &[Token]) -> Option<Span> {
    Some(tokens.first()?.span.union(tokens.last()?.span))
}
