//! Receives words from the tokenizer and drives terms, phrases and the scorer over them.

use super::decode::Ciphers;
use super::findings::{Finding, Findings};
use super::index::{Engine, traits};
use super::phrases::{Candidates, Grammar, Phrases, REACH};
use super::scorer::Scorer;
use super::terms::{Hit, Place, Terms};
use crate::engine::Side;
use crate::engine::tables::word;
use crate::text::lexicon::{Key, Lexicon, Node};
use crate::text::tokenizer::{Break, Sink, Word};
use crate::text::{Span, written};

/// A sentence with more hits than this is matched as it goes, so that memory stays flat.
const MAX_WAITING_HITS: usize = 2048;
/// Ruling phrases out takes time in the square of the hits.
const MAX_SIFTED_HITS: usize = 256;

#[derive(Debug)]
pub struct Matching {
    pub side: Side,
    pub scorer: Option<Scorer>,
    pub terms: Terms,
    pub phrases: Phrases,
    pub findings: Findings,
    /// The place of the next token.
    next: Place,
    in_line: bool,
    /// Something changed since a stream last asked what is decided.
    pub is_stale: bool,
    pub ciphers: Ciphers,
}

impl Matching {
    #[inline(always)]
    pub fn new(engine: &Engine, side: Side, scores: bool) -> Self {
        Self {
            side,
            scorer: engine.model.as_ref().filter(|_| scores).map(|model| Scorer::new(model, side)),
            terms: Terms::default(),
            phrases: Phrases::default(),
            findings: Findings::default(),
            next: Place::default(),
            in_line: false,
            is_stale: false,
            ciphers: Ciphers::default(),
        }
    }

    #[inline]
    fn grammar<'e>(&self, engine: &'e Engine) -> Grammar<'e> {
        Grammar { phrases: &engine.tables.phrases, index: engine.side(self.side) }
    }

    /// Whether nothing that has been read can bear on the next sentence.
    #[inline]
    pub fn is_between_sentences(&self) -> bool {
        let Self { scorer, terms, phrases, in_line, .. } = self;
        scorer.is_none() && !in_line && terms.hits.is_empty() && terms.walks.is_empty() && phrases.is_idle()
    }

    /// Where the earliest unfinished term starts, or partial match of a rule that is `wanted`.
    pub fn open_from(&self, engine: &Engine, wanted: impl Fn(u32) -> bool) -> Option<u32> {
        let partial = self.phrases.partial(self.grammar(engine)).filter(|(rule, _)| wanted(*rule));
        partial.map(|(_, start)| start).chain(self.terms.upcoming().map(|(_, start)| start)).min()
    }
}

fn report_to(findings: &mut Findings) -> impl FnMut(u32, Span) {
    |rule, span| findings.add(Finding { rule, span, is_regex: false })
}

pub struct Matcher<'a> {
    pub engine: &'a Engine,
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
        self.score(word.scored_key(), word.span);
        self.limit_memory();
    }

    #[inline]
    fn punctuation(&mut self, kind: Break, span: Span) {
        let Some(number) = word::of(kind) else { return self.end_line(span) };
        let token = self.place(span, written::WHOLE_WORD, 1);
        self.state.terms.advance(&self.engine.lexicon, self.node(number), token);
        self.score(Key(number.into(), 0), span);
        if kind == Break::Pause {
            return self.limit_memory();
        }
        self.end_window(span.end);
        self.end_sentence();
    }
}

impl<'a> Matcher<'a> {
    /// Gives the scorer the token just read, with the topics of the terms that end in it.
    #[inline(always)]
    fn score(&mut self, key: Key, span: Span) {
        if let (Some(scorer), Some(model)) = (&mut self.state.scorer, &self.engine.model) {
            scorer.read(model, key, span, std::mem::take(&mut self.state.terms.fresh_topics));
        }
    }

    #[inline]
    fn end_window(&mut self, offset: u32) {
        self.state.scorer.iter_mut().for_each(|scorer| scorer.end_sentence(offset));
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
        Hit { class: 0, first, next, span, written, traits: 0, topics: 0 }
    }

    /// Adds a hit for one of the reserved words, if any phrase cites it.
    #[inline]
    fn mark(&mut self, number: u32, token: Hit) {
        if let Some((_, node)) = self.node(number).filter(|(_, node)| node.class != 0) {
            self.state.terms.push(Hit { topics: 0, ..token.of(node) });
        }
    }

    /// `^` and `$` take up no room: each ends where the next word starts.
    #[inline]
    fn mark_edge(&mut self, number: u32, offset: u32) {
        let here = self.state.next;
        self.mark(
            number,
            Hit {
                class: 0,
                first: here,
                next: here,
                span: Span::empty_at(offset),
                written: 0,
                traits: 0,
                topics: 0,
            },
        );
    }

    #[inline]
    fn begin_line(&mut self, offset: u32) {
        self.state.in_line = true;
        self.mark_edge(word::START, offset);
    }

    fn end_line(&mut self, span: Span) {
        self.end_window(span.start);
        if std::mem::take(&mut self.state.in_line) {
            self.mark_edge(word::END, span.start);
            self.state.next.clause += 1;
            self.state.is_stale = true;
        }
    }

    #[inline(never)]
    fn unlisted(&mut self, spelling: &[u8], token: Hit) {
        let Engine { lexicon, classes, .. } = self.engine;
        let corrected = lexicon.spellings.correct(spelling).and_then(|number| self.node(number));
        let terms = &mut self.state.terms;
        if terms.advance(lexicon, corrected, token) {
            lexicon.spellings.stems(spelling, |stem| {
                let (traits, topics) = classes.get(stem.target as usize).copied().unwrap_or_default();
                terms.push(Hit { class: stem.target, traits, topics, ..token });
            });
        }
        if self.state.side == Side::Input {
            self.state.ciphers.notice(spelling, token.written, lexicon);
        }
    }

    #[inline]
    fn limit_memory(&mut self) {
        if self.state.terms.hits.len() > MAX_WAITING_HITS {
            self.catch_up();
        }
    }

    #[inline]
    fn read_hits(&mut self, until: usize, only: Option<&[u32]>) {
        let grammar = self.state.grammar(self.engine);
        let Matching { terms, phrases, findings, .. } = &mut *self.state;
        for index in terms.read..until {
            if let Some((earlier, [hit, ..])) = terms.hits.split_at_checked(index) {
                phrases.read(grammar, hit, earlier, only, &mut report_to(findings));
            }
        }
        terms.read = until;
    }

    /// Matches as far as is possible in the middle of a sentence.
    #[inline(never)]
    pub fn catch_up(&mut self) {
        self.read_hits(self.state.terms.settled(), None);
        let grammar = self.state.grammar(self.engine);
        let Matching { terms, phrases, findings, next, .. } = &mut *self.state;
        let upcoming = terms.upcoming().map(|(place, _)| place).chain([*next]);
        phrases.expire(grammar, upcoming, &mut report_to(findings));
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
        if terms.seen_traits & traits::anchors(self.state.side) != 0 || !phrases.is_idle() {
            self.match_sentence();
        }
        self.state.terms.clear_hits();
        self.state.in_line = false;
    }

    #[inline]
    fn match_sentence(&mut self) {
        let grammar = self.state.grammar(self.engine);
        let terms = &self.state.terms;
        // With the whole sentence at hand, most phrases can be ruled out before they start.
        let sifts = terms.read == 0 && self.state.phrases.is_idle() && terms.hits.len() <= MAX_SIFTED_HITS;
        let mut candidates = Candidates::new();
        if sifts {
            let anchors = terms.hits.iter().filter(|hit| hit.traits & traits::anchors(self.state.side) != 0);
            let written = terms.hits.iter().map(|hit| (hit.class, hit.written));
            grammar.candidates(written, anchors.map(|hit| hit.class), |number| {
                if !candidates.contains(&number) {
                    candidates.push(number);
                }
            });
            if candidates.is_empty() {
                return;
            }
        }
        self.read_hits(terms.hits.len(), sifts.then_some(&candidates));
        let Matching { phrases, findings, .. } = &mut *self.state;
        phrases.expire(grammar, std::iter::empty(), &mut report_to(findings));
    }

    #[inline]
    pub fn finish(&mut self, end: u32) {
        self.end_line(Span::empty_at(end));
        self.end_sentence();
        self.state.terms.walks.clear();
    }
}
