//! Takes the tokenizer's words to the sentence that they belong to.

use super::matcher::Scan;
use super::signs::Signs;
use super::structure::Structure;
use super::tables::Side;
use super::token::Token;
use crate::text::Span;
use crate::text::fold::{Kind, fold};
use crate::text::lexicon::{Lexicon, Node};
use crate::text::tokenizer::{Break, Sink, Tokenizer, Word};

pub struct Words<'a> {
    pub scan: Scan<'a>,
    pub signs: &'a mut Signs,
    pub structure: &'a mut Structure,
}

impl Words<'_> {
    #[inline]
    pub fn feed(&mut self, tokenizer: &mut Tokenizer, ch: char, span: Span) {
        for folded in fold(ch) {
            self.signs.hidden.feed(ch, folded.kind == Kind::Invisible, span);
            self.signs.languages.count(ch, folded, &self.scan.engine.coverage);
            tokenizer.feed(folded, span, self);
        }
    }

    #[inline(always)]
    fn push(&mut self, token: Token) {
        self.signs.languages.count_word(&token, &self.scan.engine.coverage);
        self.structure.push(self.scan, token);
    }

    #[inline(never)]
    fn unlisted(&mut self, word: Word<'_>) {
        let lexicon = &self.scan.engine.lexicon;
        let token = Token::unlisted(lexicon, word);
        if token.node.number == Node::UNLISTED.number && self.structure.matcher.side == Side::Input {
            self.signs.ciphers.notice(word.spelling, word.written, lexicon);
        }
        self.push(token);
    }
}

impl Sink for Words<'_> {
    fn lexicon(&self) -> &Lexicon {
        &self.scan.engine.lexicon
    }

    #[inline(always)]
    fn word(&mut self, word: Word<'_>) {
        match self.scan.engine.lexicon.word(word.key) {
            Some(node) => self.push(Token::listed(word, *node)),
            None => self.unlisted(word),
        }
    }

    #[inline]
    fn punctuation(&mut self, kind: Break, span: Span) {
        self.structure.push(self.scan, Token::punctuation(self.scan.engine, kind, span));
    }
}
