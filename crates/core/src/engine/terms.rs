//! Finds the policy's terms in a sentence, by walking the lexicon's graph from each word.

use super::index::{Class, Engine, traits};
use super::tables::word;
use super::token::{Stretch, Token, mark};
use crate::text::written;

const USUAL_HITS: usize = 48;

/// An occurrence of a term.
#[derive(Debug, Clone, Copy)]
pub struct Hit {
    pub class: u32,
    pub at: Stretch,
    pub traits: u16,
    topics: u16,
    pub written: u8,
    /// It lies inside a name that would match by itself.
    pub is_excepted: bool,
    /// It lies inside a term of `ignore`.
    pub is_hidden: bool,
}

#[derive(Debug)]
pub struct Terms {
    /// Only terms with one of these traits are kept.
    wanted: u16,
    /// In the order of their starts.
    pub hits: Vec<Hit>,
    /// Those of all the hits together.
    pub traits: u16,
}

impl Terms {
    /// `reads` keeps the terms of every named set, whether or not a verdict depends on them.
    #[inline]
    pub fn new(reads: bool) -> Self {
        Self {
            wanted: traits::MATTERS | if reads { traits::IS_NAMED } else { 0 },
            hits: Vec::with_capacity(USUAL_HITS),
            traits: 0,
        }
    }

    /// Finds the terms of `tokens`, and gives each token its topics. Returns the first position at
    /// which a term could still start if more words came.
    #[inline]
    pub fn find(&mut self, engine: &Engine, tokens: &mut [Token]) -> u32 {
        self.hits.clear();
        self.traits = 0;
        let (mut horizon, mut hidden_until) = (tokens.len() as u32, 0);
        let mut rest = &*tokens;
        for first in 0.. {
            let Some((token, later)) = rest.split_first() else { break };
            rest = later;
            let at = Stretch { first, next: first + 1 };
            if token.has(mark::STARTS_LINE) {
                self.add_reserved(engine, word::START, Stretch { first, next: first }, 0);
            }
            let own = self.hits.len();
            self.add(engine, token.node.class, at, token.written);
            if token.stems.is_some() || token.written & written::NUMBER != 0 {
                self.add_guesses(engine, token, at);
            }
            if self.walk(engine, token, later, first) {
                horizon = horizon.min(first);
            }
            if self.traits & traits::IGNORES != 0 {
                self.hide(own, &mut hidden_until);
            }
            if token.has(mark::ENDS_LINE | mark::LEADS) {
                let edge = Stretch { first: at.next, next: at.next };
                self.add_reserved(engine, word::END, edge, 0);
                if token.has(mark::LEADS) {
                    self.add_reserved(engine, word::PAUSE, edge, 0);
                }
            }
        }
        for hit in &self.hits {
            if let Some(last) = tokens.get_mut((hit.at.next as usize).wrapping_sub(1)) {
                last.topics |= hit.topics * u16::from(!hit.is_hidden & (hit.at.first < hit.at.next));
            }
        }
        horizon
    }

    /// Adds the longer terms that start with `token`, and tells whether more words could make another.
    #[inline(always)]
    fn walk(&mut self, engine: &Engine, token: &Token, later: &[Token], first: u32) -> bool {
        let mut fork = token.node.fork;
        let mut marks = token.written & (written::ACCENTED | written::STARTS_WORD);
        let mut at = Stretch { first, next: first + 1 };
        for last in later {
            let Some((class, next)) = engine.lexicon.follow(fork, last.node.number) else { return false };
            (fork, marks, at.next) = (*next, marks | last.written & written::ACCENTED, at.next + 1);
            self.add(engine, *class, at, marks | last.written & written::ENDS_WORD);
        }
        !fork.is_dead_end()
    }

    #[inline(always)]
    fn add(&mut self, engine: &Engine, class: u32, at: Stretch, written: u8) {
        let Class { traits, topics } = engine.class(class);
        if traits & self.wanted != 0 {
            self.traits |= traits;
            self.hits.push(Hit { class, at, traits, topics, written, is_excepted: false, is_hidden: false });
        }
    }

    #[inline(never)]
    fn add_reserved(&mut self, engine: &Engine, word: u32, at: Stretch, written: u8) {
        self.add(engine, engine.reserved(word).class, at, written);
    }

    #[inline(never)]
    fn add_guesses(&mut self, engine: &Engine, token: &Token, at: Stretch) {
        for class in token.stems.iter().flat_map(|stems| stems.iter()) {
            self.add(engine, *class, at, token.written);
        }
        if token.written & written::NUMBER != 0 {
            self.add_reserved(engine, word::NUMBER, at, token.written);
        }
    }

    /// Hides those of the hits from `own` on that end inside a term of `ignore` of several words.
    fn hide(&mut self, own: usize, hidden_until: &mut u32) {
        let mut until = *hidden_until;
        for hit in self.hits.iter_mut().skip(own).rev() {
            hit.is_hidden = hit.at.next <= until;
            if hit.traits & traits::IGNORES != 0 && hit.at.next - hit.at.first > 1 {
                until = until.max(hit.at.next);
            }
        }
        *hidden_until = until;
    }

    /// The places of the terms that have any of these traits.
    pub fn with(&self, wanted: u16) -> impl Iterator<Item = Stretch> {
        let hits = if self.traits & wanted == 0 { &[] } else { self.hits.as_slice() };
        hits.iter().filter(move |hit| hit.traits & wanted != 0).map(|hit| hit.at)
    }

    /// How many terms have any of these traits, with those that overlap counted once.
    pub fn count(&self, wanted: u16) -> usize {
        let mut reached = 0;
        self.with(wanted).filter(|term| std::mem::replace(&mut reached, term.next) <= term.first).count()
    }

    /// Whether every word is part of a term with this trait.
    #[inline]
    pub fn cover(&self, tokens: &[Token], wanted: u16) -> bool {
        if self.traits & wanted == 0 {
            return !tokens.iter().any(Token::is_word);
        }
        let (mut terms, mut covered) = (self.with(wanted).peekable(), 0);
        (0..).zip(tokens).all(|(position, token)| {
            while let Some(term) = terms.next_if(|term| term.first <= position) {
                covered = covered.max(term.next);
            }
            position < covered || !token.is_word()
        })
    }
}
