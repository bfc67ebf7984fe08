//! Words that what follows completes: a list's lead-in, a JSON key, a table's header.

use super::super::index::{Book, Engine};
use super::super::matcher::Matcher;
use super::super::tables::word;
use super::super::token::{Token, mark};
use crate::text::Span;

/// How much of a label, and of what completes it, is read together.
pub const MAX_WORDS: usize = 16;
/// What is left of a label that has been repeated more than the text's length pays for.
const MIN_WORDS: usize = 4;
const FREE_WORDS: u32 = 512;
const BYTES_A_WORD: u32 = 4;
/// A longer key or header is a sentence too.
pub const MAX_NAME_WORDS: usize = 5;

#[derive(Debug, Clone)]
pub struct Label {
    tokens: Vec<Token>,
    pub depth: u32,
    /// It has not been completed yet, so a stream holds it and a match can still include it.
    pub is_held: bool,
}

impl Label {
    pub fn new(tokens: &[Token], depth: u32) -> Self {
        let end = tokens.iter().rposition(Token::is_word).map_or(0, |last| last + 1);
        let tokens = tokens.iter().take(end).skip(end.saturating_sub(MAX_WORDS));
        // The header "Gluten-free?" asks nothing once a cell has answered it.
        let mut tokens: Vec<Token> =
            tokens.filter(|token| token.node.number != word::QUESTION).cloned().collect();
        tokens.first_mut().into_iter().for_each(|first| first.marks |= mark::STARTS_LINE);
        tokens
            .last_mut()
            .into_iter()
            .for_each(|last| last.marks = last.marks & mark::STARTS_LINE | mark::LEADS);
        Self { tokens, depth, is_held: true }
    }

    pub fn held_from(&self) -> Option<u32> {
        self.tokens.first().filter(|_| self.is_held).map(|token| token.span.start)
    }

    /// No value came, so it is judged as it stands.
    pub fn judge_if_unused(mut self, engine: &Engine, matcher: &mut Matcher) {
        if self.is_held {
            matcher.judge_aside(engine, matcher.side.into(), &mut self.tokens);
        }
    }
}

/// Reads labels with what completes them, and keeps the work linear in the text.
#[derive(Debug, Default)]
pub struct Completion {
    /// The labels, then the value.
    tokens: Vec<Token>,
    label_words: usize,
    repeated_words: u32,
}

impl Completion {
    /// A label that has been sent already takes the place of the value's first word.
    pub fn begin<'l>(&mut self, labels: impl DoubleEndedIterator<Item = &'l Label>, value: Span) {
        let is_paid = self.repeated_words < FREE_WORDS + value.start / BYTES_A_WORD;
        let words = labels.rev().take(MAX_WORDS).flat_map(|label| {
            label
                .tokens
                .iter()
                .rev()
                .map(|token| Token { span: if label.is_held { token.span } else { value }, ..token.clone() })
        });
        self.tokens.clear();
        self.tokens.extend(words.take(if is_paid { MAX_WORDS } else { MIN_WORDS }));
        self.tokens.reverse();
        self.label_words = self.tokens.len();
        self.repeated_words += self.label_words as u32;
    }

    pub fn labels(&self) -> &[Token] {
        self.tokens.get(..self.label_words).unwrap_or_default()
    }

    /// A value that says no takes the label back, so only the phrases made for that can match.
    pub fn judge(&mut self, engine: &Engine, matcher: &mut Matcher, value: &[Token], is_denied: bool) {
        if self.label_words > 0 {
            self.tokens.extend(value.iter().take(MAX_WORDS).cloned());
            self.tokens.last_mut().into_iter().for_each(|last| last.marks |= mark::ENDS_LINE);
            let book = if is_denied { Book::Denials } else { matcher.side.into() };
            matcher.judge_aside(engine, book, &mut self.tokens);
        }
    }
}
