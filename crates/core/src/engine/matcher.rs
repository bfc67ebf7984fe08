//! Judges sentences: their terms, then phrases and exceptions, then the learned tier.

use super::findings::{Finding, Findings, Origin};
use super::index::{Book, Engine, traits};
use super::learned::Learned;
use super::phrases::{Matched, Phrases, Search};
use super::reading::Sentence;
use super::tables::{MAX_GAP, MAX_TERM_WORDS, NAME_AS_CLAIM, NAME_IN_LIST, Side};
use super::terms::{Hit, Terms};
use super::token::{Stretch, Token, mark};

/// How many judged tokens a long sentence keeps: enough for a guard, its gap, and a term that hides it.
const LOOK_BACK: usize = MAX_GAP as usize + 2 * MAX_TERM_WORDS + 1;

/// What a scan is of. Its state borrows neither, so that a scrubber can own all three.
#[derive(Clone, Copy)]
pub struct Scan<'a> {
    pub engine: &'a Engine,
    pub text: &'a str,
}

/// A sentence, or the end of a long one.
#[derive(Debug, Default)]
pub struct Buffer {
    pub tokens: Vec<Token>,
    /// Every match that starts before this position has been reported.
    matched: usize,
    /// Where the learned tier's next window starts.
    scored: usize,
}

impl Buffer {
    pub fn undecided_from(&self) -> Option<u32> {
        self.tokens.get(self.matched.min(self.scored)).map(|token| token.span.start)
    }

    #[inline]
    pub fn clear(&mut self) {
        self.tokens.clear();
        (self.matched, self.scored) = (0, 0);
    }

    fn forget(&mut self) {
        let count = self.matched.min(self.scored).saturating_sub(LOOK_BACK);
        self.tokens.drain(..count);
        (self.matched, self.scored) = (self.matched - count, self.scored - count);
    }
}

#[derive(Debug)]
pub struct Matcher {
    pub side: Side,
    pub findings: Findings,
    pub learned: Option<Learned>,
    /// The sentences that have not been taken yet, if somebody wants them.
    pub sentences: Option<Vec<Sentence>>,
    /// The last sentence only affirms, denies or reassures.
    pub only_assents: bool,
    /// How many terms of a reply so far could be part of a list of allergens.
    pub listed: usize,
    /// The traits of all the terms so far.
    pub traits: u16,
    terms: Terms,
    phrases: Phrases,
}

impl Matcher {
    #[inline]
    pub fn new(side: Side, learned: Option<Learned>, reads: bool) -> Self {
        let (findings, terms, phrases) = (Findings::default(), Terms::new(reads), Phrases::default());
        let sentences = reads.then(Vec::new);
        Self { side, findings, learned, sentences, only_assents: false, listed: 0, traits: 0, terms, phrases }
    }

    /// Judges a whole sentence.
    #[inline]
    pub fn judge(&mut self, scan: Scan, buffer: &mut Buffer) {
        self.terms.find(scan.engine, &mut buffer.tokens);
        self.only_assents = self.terms.cover(&buffer.tokens, traits::ASSENTS);
        self.match_rules(scan.engine, Book::from(self.side), &mut buffer.tokens, buffer.matched as u32, None);
        if let Some(learned) = &mut self.learned {
            learned.read(scan, buffer.tokens.get(buffer.scored..).unwrap_or_default(), None);
        }
        self.record(scan.engine, &buffer.tokens);
    }

    /// Judges a cell or a JSON value. One word alone is no sentence that the learned tier knows.
    pub fn judge_value(&mut self, scan: Scan, buffer: &mut Buffer) {
        buffer.tokens.last_mut().into_iter().for_each(|last| last.marks |= mark::ENDS_LINE);
        buffer.scored = usize::from(buffer.tokens.len() == 1);
        self.judge(scan, buffer);
    }

    /// Judges as much of a sentence as no later word can change. The next token starts at
    /// `unread_from` or later.
    pub fn judge_so_far(&mut self, scan: Scan, buffer: &mut Buffer, unread_from: u32) {
        let horizon = self.terms.find(scan.engine, &mut buffer.tokens);
        // What follows a name can decide whether it matches by itself.
        let is_recent = |name: &Stretch| name.next + MAX_GAP >= horizon;
        let horizon = self
            .terms
            .with(traits::names(self.side))
            .find(is_recent)
            .map_or(horizon, |name| horizon.min(name.first));
        let (book, from) = (Book::from(self.side), buffer.matched as u32);
        buffer.matched =
            self.match_rules(scan.engine, book, &mut buffer.tokens, from, Some(horizon)).max(from) as usize;
        buffer.scored = match &mut self.learned {
            Some(learned) => {
                let undecided_from =
                    buffer.tokens.get(buffer.matched).map_or(unread_from, |token| token.span.start);
                let decided = buffer.tokens.get(buffer.scored..buffer.matched).unwrap_or_default();
                buffer.scored + learned.read(scan, decided, Some(undecided_from))
            }
            None => buffer.matched,
        };
        self.only_assents = false;
        self.record(scan.engine, &buffer.tokens);
        buffer.forget();
    }

    /// Runs the rules over a second reading of some words, such as a list item after its lead-in.
    pub fn judge_aside(&mut self, engine: &Engine, book: Book, tokens: &mut [Token]) {
        self.terms.find(engine, tokens);
        self.match_rules(engine, book, tokens, 0, None);
    }

    /// Whether a field's value says no, or says nothing: "No", "false", "✗", "unknown, sorry".
    pub fn denies(&mut self, engine: &Engine, value: &mut [Token]) -> bool {
        self.terms.find(engine, value);
        let is_symbol = |token: &Token| token.written & crate::text::written::SYMBOL != 0;
        let stands_alone = |term: Stretch| {
            value.get(term.next as usize).is_none_or(|next| !next.is_word() || is_symbol(next))
        };
        let mut leading = self.terms.with(traits::DENIES).take_while(|term| term.first == 0);
        self.side == Side::Reply
            && leading.any(|term| stands_alone(term) || value.first().is_some_and(is_symbol))
    }

    /// Whether the tokens end inside a term, as "Nut-Free Co." does in "Nut-Free Co. Mug".
    pub fn end_in_term(&mut self, engine: &Engine, tokens: &mut [Token]) -> bool {
        if !matches!(tokens, [.., last, _] if engine.before_inner_stops.contains(&last.node.number)) {
            return false;
        }
        let tail = tokens.split_at_mut(tokens.len().saturating_sub(MAX_TERM_WORDS)).1;
        (self.terms.find(engine, tail) as usize) < tail.len() - 1
    }

    /// Reports the matches that start from `from` and are certain. Returns where those end.
    #[inline]
    fn match_rules(
        &mut self,
        engine: &Engine,
        book: Book,
        tokens: &mut [Token],
        from: u32,
        horizon: Option<u32>,
    ) -> u32 {
        self.traits |= self.terms.traits;
        if self.side == Side::Reply {
            self.listed += self.terms.count(traits::LISTS);
        }
        let mut open = self.search(engine, book, tokens, from, horizon);
        let concerns = traits::names(self.side) | traits::REMOVED;
        if self.phrases.matches.is_empty() && self.terms.traits & concerns == 0 {
            return open.unwrap_or(u32::MAX).min(horizon.unwrap_or(u32::MAX));
        }
        let names = self.excepted(engine, tokens);
        if self.hide_names_that_match(&names) {
            open = self.search(engine, book, tokens, from, horizon);
        }
        let until = open.into_iter().chain(horizon).min().unwrap_or(u32::MAX);
        for name in names.iter().filter(|name| (from..until).contains(&name.first)) {
            self.findings.except(name.span(tokens));
            set_marks(tokens, *name, mark::EXCEPTED);
        }
        self.terms
            .with(traits::REMOVED)
            .filter(|term| term.first < until)
            .for_each(|term| set_marks(tokens, term, mark::REMOVED));
        for Matched { phrase, owner: rule, at, .. } in self.phrases.matches.iter().copied() {
            if at.first < until && !is_inside(&names, at) {
                self.findings
                    .confirm(engine, Finding { rule, span: at.span(tokens), origin: Origin::Phrase(phrase) });
                if engine.rule(rule).is_some_and(|rule| rule.is_lowered) {
                    set_marks(tokens, at, mark::LOWERED);
                }
            }
        }
        until
    }

    #[inline]
    fn search(
        &mut self,
        engine: &Engine,
        book: Book,
        tokens: &[Token],
        from: u32,
        horizon: Option<u32>,
    ) -> Option<u32> {
        let (tables, grammar, hits) = (&engine.tables, engine.grammar(book), &*self.terms.hits);
        let reads_hidden = book == Book::Cues;
        let search = Search { tables, grammar, tokens, hits, reads_hidden, from, horizon };
        self.phrases.find(search, |rule| reads_hidden || !self.findings.has_enough(engine, rule))
    }

    /// The exceptions in the sentence, but for those that are used as a claim about something else,
    /// and the names that are ones only in a list.
    #[inline]
    fn excepted(&mut self, engine: &Engine, tokens: &[Token]) -> Vec<Stretch> {
        let (own, any) = (traits::excepts(self.side), traits::names(self.side));
        let names: Vec<Stretch> = self.terms.with(own).collect();
        let has_match_inside =
            !names.is_empty() && self.phrases.matches.iter().any(|found| is_inside(&names, found.at));
        if !has_match_inside && self.terms.traits & any & !own == 0 {
            return names;
        }
        let matches = std::mem::take(&mut self.phrases.matches);
        self.search(engine, Book::Cues, tokens, 0, None);
        let cues = std::mem::replace(&mut self.phrases.matches, matches);
        let edges = |name: &str, edge: fn(Stretch) -> u32| {
            let is_named = |cue: &&Matched| {
                engine.tables.cues.get(cue.owner as usize).is_some_and(|cue| *cue.name == *name)
            };
            let mut edges: Vec<u32> = cues.iter().filter(is_named).map(|cue| edge(cue.at)).collect();
            edges.sort_unstable();
            edges
        };
        let (claims, listed) = (edges(NAME_AS_CLAIM, |at| at.next), edges(NAME_IN_LIST, |at| at.first));
        let is_name = |hit: &&Hit| {
            if hit.traits & own != 0 {
                !has_match_inside || claims.binary_search(&hit.at.next).is_err()
            } else {
                hit.traits & any != 0 && listed.binary_search(&hit.at.first).is_ok()
            }
        };
        self.terms.hits.iter().filter(is_name).map(|hit| hit.at).collect()
    }

    /// "Gluten-Free Brownie" must not lend its words to a longer match either, though "Peanut Blast" may.
    #[inline]
    fn hide_names_that_match(&mut self, names: &[Stretch]) -> bool {
        if names.is_empty() {
            return false;
        }
        let mut matching: Vec<Stretch> = self
            .phrases
            .matches
            .iter()
            .filter(|found| !found.leans_back)
            .flat_map(|found| around(names, found.at))
            .collect();
        matching.sort_unstable_by_key(|name| (name.first, name.next));
        matching.dedup();
        for hit in self.terms.hits.iter_mut().filter(|hit| hit.at.first < hit.at.next) {
            hit.is_excepted = is_inside(&matching, hit.at);
        }
        !matching.is_empty()
    }

    #[inline]
    fn record(&mut self, engine: &Engine, tokens: &[Token]) {
        if self.sentences.is_some() && tokens.iter().any(Token::is_word) {
            self.search(engine, Book::Cues, tokens, 0, None);
            let sentence = Sentence::new(engine, tokens, &self.terms.hits, &self.phrases.matches);
            self.sentences.get_or_insert_default().push(sentence);
        }
    }
}

/// Those of `names`, which are in the order of their starts, that contain `inner`.
fn around(names: &[Stretch], inner: Stretch) -> impl Iterator<Item = Stretch> {
    let earlier = names.iter().take(names.partition_point(|name| name.first <= inner.first)).rev();
    earlier
        .take_while(move |name| name.first + MAX_TERM_WORDS as u32 >= inner.next)
        .copied()
        .filter(move |name| name.contains(inner))
}

fn is_inside(names: &[Stretch], inner: Stretch) -> bool {
    around(names, inner).next().is_some()
}

fn set_marks(tokens: &mut [Token], at: Stretch, marks: u8) {
    tokens.get_mut(at.range()).into_iter().flatten().for_each(|token| token.marks |= marks);
}
