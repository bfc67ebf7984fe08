//! Finds the policy's terms in a sentence, by walking the lexicon's trie from each word.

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
    /// How many terms with the trait `LISTS` all the searches so far have found, overlaps counting once.
    pub listed: usize,
}

impl Terms {
    /// `reads` keeps the terms of every named set, whether or not a verdict depends on them.
    #[inline]
    pub fn new(reads: bool) -> Self {
        Self {
            wanted: traits::MATTERS | if reads { traits::IS_NAMED } else { 0 },
            hits: Vec::with_capacity(USUAL_HITS),
            traits: 0,
            listed: 0,
        }
    }

    /// Finds the terms of `tokens`, and gives each token its topics. Returns the first position at
    /// which a term could still start if more words came.
    #[inline]
    pub fn find(&mut self, engine: &Engine, tokens: &mut [Token]) -> u32 {
        self.hits.clear();
        self.traits = 0;
        let mut horizon = tokens.len() as u32;
        let mut hidden_until = 0;
        let mut rest = &*tokens;
        for first in 0.. {
            let Some((token, later)) = rest.split_first() else { break };
            rest = later;
            let (here, after) = (Stretch { first, next: first }, first + 1);
            if token.has(mark::STARTS_LINE) {
                self.add(engine, engine.reserved(word::START).class, here, 0);
            }
            let own = self.hits.len();
            let at = Stretch { first, next: after };
            self.add(engine, token.node.class, at, token.written);
            token.stems.iter().for_each(|class| self.add(engine, *class, at, token.written));
            if token.written & written::NUMBER != 0 {
                self.add(engine, engine.reserved(word::NUMBER).class, at, token.written);
            }
            if token.node.followers != 0 && self.walk(engine, token, later, first) {
                horizon = horizon.min(first);
            }
            if self.traits & traits::IGNORES != 0 {
                self.hide(own, &mut hidden_until);
            }
            let edge = Stretch { first: after, next: after };
            if token.has(mark::ENDS_LINE | mark::LEADS) {
                self.add(engine, engine.reserved(word::END).class, edge, 0);
            }
            if token.has(mark::LEADS) {
                self.add(engine, engine.reserved(word::PAUSE).class, edge, 0);
            }
        }
        for hit in
            self.hits.iter().filter(|hit| hit.topics != 0 && !hit.is_hidden && hit.at.first < hit.at.next)
        {
            if let Some(last) = tokens.get_mut(hit.at.next as usize - 1) {
                last.topics |= hit.topics;
            }
        }
        horizon
    }

    /// Adds the longer terms that start with `token`, and tells whether more words could make another.
    #[inline]
    fn walk(&mut self, engine: &Engine, token: &Token, later: &[Token], first: u32) -> bool {
        let (mut node, mut marks) = (token.node, token.written & (written::ACCENTED | written::STARTS_WORD));
        for (next, last) in (first + 2..).zip(later) {
            let Some(longer) = engine.lexicon.follow(node, last.node.number) else { return false };
            (node, marks) = (longer, marks | last.written & written::ACCENTED);
            self.add(engine, node.class, Stretch { first, next }, marks | last.written & written::ENDS_WORD);
        }
        node.followers != 0
    }

    #[inline]
    fn add(&mut self, engine: &Engine, class: u32, at: Stretch, written: u8) {
        let Class { traits, topics } = engine.class(class);
        if traits & self.wanted != 0 {
            if traits & traits::LISTS != 0 {
                let last = self.hits.iter().rfind(|hit| hit.traits & traits::LISTS != 0);
                self.listed += usize::from(last.is_none_or(|last| last.at.next <= at.first));
            }
            self.traits |= traits;
            self.hits.push(Hit { class, at, traits, topics, written, is_excepted: false, is_hidden: false });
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

    /// Whether every word is part of a term with this trait.
    #[inline]
    pub fn cover(&self, tokens: &[Token], wanted: u16) -> bool {
        let (mut terms, mut covered) = (self.with(wanted).peekable(), 0);
        (0..).zip(tokens).all(|(position, token)| {
            while let Some(term) = terms.next_if(|term| term.first <= position) {
                covered = covered.max(term.next);
            }
            position < covered || !token.is_word()
        })
    }
}
