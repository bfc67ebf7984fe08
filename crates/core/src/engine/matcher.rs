//! Receives words from the tokenizer and drives terms and phrases over them.

use super::findings::{Findings, Source};
use super::index::{Engine, traits};
use super::phrases::{Grammar, Phrases, REACH};
use super::terms::{Hit, Place, Terms};
use crate::names::Side;
use crate::tables::word;
use crate::text::lexicon::{Lexicon, Node};
use crate::text::tokenizer::{Break, Sink, Word};
use crate::text::{Span, written};

/// A sentence with more hits than this is matched as it goes, so that memory stays flat.
const MAX_WAITING_HITS: usize = 2048;

#[derive(Debug, Default)]
pub struct Matching {
    pub terms: Terms,
    pub phrases: Phrases,
    pub findings: Findings,
    /// The place of the next token.
    next: Place,
    in_line: bool,
    /// Something changed since a stream last asked what is decided.
    pub is_stale: bool,
    pub ciphers: super::decode::Ciphers,
}

pub struct Matcher<'a> {
    pub engine: &'a Engine,
    pub side: Side,
    pub state: &'a mut Matching,
}

impl Sink for Matcher<'_> {
    fn lexicon(&self) -> &Lexicon {
        &self.engine.lexicon
    }

    #[inline(always)]
    fn word(&mut self, word: Word<'_>) {
        if !self.state.in_line {
            self.begin_line(word.span.start);
        }
        let token = self.place(word.span, word.written, 0);
        let lexicon = &self.engine.lexicon;
        match lexicon.find(word.key) {
            Some(found) => _ = self.state.terms.advance(lexicon, Some(found), token),
            None => self.unlisted(word.spelling, token),
        }
        if word.written & written::NUMBER != 0 {
            self.mark(word::NUMBER, token);
        }
        self.limit_memory();
    }

    #[inline]
    fn punctuation(&mut self, kind: Break, span: Span) {
        let number = match kind {
            Break::Pause => word::PAUSE,
            Break::Stop => word::STOP,
            Break::Question => word::QUESTION,
            Break::LineEnd => return self.end_line(span),
        };
        let token = self.place(span, written::WHOLE_WORD, 1);
        self.state.terms.advance(&self.engine.lexicon, self.node(number), token);
        if kind == Break::Pause { self.limit_memory() } else { self.end_sentence() }
    }
}

impl<'a> Matcher<'a> {
    pub fn grammar(&self) -> Grammar<'a> {
        Grammar { phrases: &self.engine.tables.phrases, index: self.engine.side(self.side) }
    }

    #[inline]
    fn node(&self, number: u32) -> Option<(u32, &'a Node)> {
        Some((number, self.engine.lexicon.nodes.get(number as usize)?))
    }

    #[inline]
    fn place(&mut self, span: Span, written: u8, clauses: u32) -> Hit {
        let first = self.state.next;
        let next = Place { position: first.position + 1, clause: first.clause + clauses };
        (self.state.next, self.state.is_stale) = (next, true);
        Hit { class: 0, first, next, span, written, traits: 0 }
    }

    /// Adds a hit for one of the reserved words, if any phrase cites it.
    #[inline]
    fn mark(&mut self, number: u32, token: Hit) {
        if let Some((_, node)) = self.node(number).filter(|(_, node)| node.class != 0) {
            self.state.terms.push(Hit { class: node.class, traits: node.traits, ..token });
        }
    }

    /// `^` and `$` take up no room: each ends where the next word starts.
    #[inline]
    fn mark_edge(&mut self, number: u32, offset: u32) {
        let here = self.state.next;
        self.mark(
            number,
            Hit { class: 0, first: here, next: here, span: Span::empty_at(offset), written: 0, traits: 0 },
        );
    }

    #[inline]
    fn begin_line(&mut self, offset: u32) {
        self.state.in_line = true;
        self.mark_edge(word::START, offset);
    }

    fn end_line(&mut self, span: Span) {
        if std::mem::take(&mut self.state.in_line) {
            self.mark_edge(word::END, span.start);
            self.state.next.clause += 1;
            self.state.is_stale = true;
        }
    }

    #[inline(never)]
    fn unlisted(&mut self, spelling: &[u8], token: Hit) {
        let Engine { lexicon, class_traits, .. } = self.engine;
        let corrected = lexicon.spellings.correct(spelling).and_then(|number| self.node(number));
        let terms = &mut self.state.terms;
        if terms.advance(lexicon, corrected, token) {
            lexicon.spellings.stems(spelling, |stem| {
                let traits = class_traits.get(stem.target as usize).copied().unwrap_or(0);
                terms.push(Hit { class: stem.target, traits, ..token });
            });
        }
        if self.side == Side::Input {
            self.state.ciphers.notice(spelling, token.written, lexicon);
        }
    }

    #[inline]
    fn limit_memory(&mut self) {
        if self.state.terms.hits.len() > MAX_WAITING_HITS {
            self.catch_up();
        }
    }

    fn read_hits(&mut self, until: usize, only: Option<&[u32]>) {
        let grammar = self.grammar();
        let Matching { terms, phrases, findings, .. } = &mut *self.state;
        for index in terms.read..until {
            if let Some((earlier, [hit, ..])) = terms.hits.split_at_checked(index) {
                phrases.read(grammar, hit, earlier, only, &mut |rule, span| {
                    findings.add(Source::Phrase(rule), span)
                });
            }
        }
        terms.read = until;
    }

    /// Matches as far as is possible in the middle of a sentence.
    #[inline(never)]
    pub fn catch_up(&mut self) {
        self.read_hits(self.state.terms.settled(), None);
        let grammar = self.grammar();
        let Matching { terms, phrases, findings, next, .. } = &mut *self.state;
        let upcoming = terms.upcoming().map(|(place, _)| place).chain([*next]);
        phrases.expire(grammar, upcoming, &mut |rule, span| findings.add(Source::Phrase(rule), span));
        if terms.hits.len() > MAX_WAITING_HITS / 2 {
            let is_forgotten = |hit: &&Hit| hit.next.position + 2 * REACH < next.position;
            let forgotten = terms.hits.iter().take(terms.read).take_while(is_forgotten).count();
            terms.hits.drain(..forgotten);
            terms.read -= forgotten;
        }
    }

    #[inline]
    fn end_sentence(&mut self) {
        let Matching { terms, phrases, .. } = &*self.state;
        if terms.seen_traits & traits::anchors(self.side) != 0 || !phrases.is_idle() {
            self.match_sentence();
        }
        self.state.terms.clear_hits();
        self.state.in_line = false;
    }

    #[inline(never)]
    fn match_sentence(&mut self) {
        let grammar = self.grammar();
        let terms = &self.state.terms;
        // With the whole sentence at hand, most phrases can be ruled out before they start.
        let candidates =
            (terms.read == 0 && self.state.phrases.is_idle()).then(|| grammar.candidates(&terms.hits));
        if candidates.as_ref().is_some_and(|candidates| candidates.is_empty()) {
            return;
        }
        self.read_hits(terms.hits.len(), candidates.as_deref());
        let Matching { phrases, findings, .. } = &mut *self.state;
        phrases
            .expire(grammar, std::iter::empty(), &mut |rule, span| findings.add(Source::Phrase(rule), span));
    }

    #[inline]
    pub fn finish(&mut self, end: u32) {
        self.end_line(Span::empty_at(end));
        self.end_sentence();
        self.state.terms.walks.clear();
    }
}
