//! Matches phrases over the terms of a sentence.
//!
//! Each slot gets the list of places that fill it. A phrase is then a join of its slots' lists, one
//! step after another, in which only the earliest start is kept for each end.

use smallvec::SmallVec;

use super::grammar::Grammar;
use super::tables::{MAX_TERM_WORDS, Part, Phrase, Step, Tables};
use super::terms::Hit;
use super::token::{Stretch, Token, mark};

type Places = SmallVec<[Stretch; 4]>;

/// What to search.
#[derive(Clone, Copy)]
pub struct Search<'a> {
    pub tables: &'a Tables,
    pub grammar: &'a Grammar,
    pub tokens: &'a [Token],
    pub hits: &'a [Hit],
    pub reads_hidden: bool,
    /// The tokens before this one are only there for guards to look back at.
    pub from: u32,
    /// In a sentence that goes on, the first position whose terms are not all known.
    pub horizon: Option<u32>,
}

#[derive(Debug, Clone, Copy)]
pub struct Matched {
    pub phrase: u32,
    /// The number of the rule or cue.
    pub owner: u32,
    pub at: Stretch,
    /// It needs words before it, which are no part of it.
    pub leans_back: bool,
}

/// The working space, which is kept from one sentence to the next.
#[derive(Debug, Default)]
pub struct Phrases {
    pub matches: Vec<Matched>,
    candidates: Vec<u32>,
    index: Index,
}

impl Phrases {
    /// Fills `matches`. Returns where the earliest match that more words could complete starts.
    #[inline]
    pub fn find(&mut self, search: Search, is_wanted: impl Fn(u32) -> bool) -> Option<u32> {
        self.matches.clear();
        self.candidates.clear();
        search.grammar.candidates(search.hits, search.horizon.is_none(), &mut self.candidates);
        if self.candidates.is_empty() { None } else { self.join(search, &is_wanted) }
    }

    #[inline(never)]
    fn join(&mut self, search: Search, is_wanted: &dyn Fn(u32) -> bool) -> Option<u32> {
        let phrases = self
            .candidates
            .iter()
            .filter_map(|number| Some((*number, search.tables.phrases.get(*number as usize)?)));
        let phrases = phrases.filter(|(_, phrase)| is_wanted(phrase.owner));
        self.index.fill(search, phrases.clone().map(|(_, phrase)| phrase));
        let mut join = Join { index: &self.index, search, chains: Vec::new(), spare: Vec::new(), open: None };
        for (number, phrase) in phrases {
            join.run(phrase);
            self.matches.extend(join.chains.iter().map(|at| Matched {
                phrase: number,
                owner: phrase.owner,
                at: *at,
                leans_back: !phrase.needed_before.is_empty(),
            }));
        }
        join.open
    }
}

#[derive(Debug, Default)]
struct Index {
    /// By slot: the number of its list, counted from 1, or 0 if no candidate cites it.
    numbers: Vec<u32>,
    /// Each slot, and its places in the order of their starts.
    lists: Vec<(u32, Places)>,
    /// By position: where its clause starts, and where its sentence does.
    clauses: Vec<(u32, u32)>,
}

impl Index {
    fn fill<'p>(&mut self, search: Search, phrases: impl Iterator<Item = &'p Phrase>) {
        if self.numbers.is_empty() {
            self.numbers = vec![0; search.tables.slots.len()];
        }
        for (slot, _) in self.lists.drain(..) {
            self.numbers.get_mut(slot as usize).into_iter().for_each(|number| *number = 0);
        }
        for phrase in phrases {
            phrase.slots().for_each(|slot| {
                if let Some(number @ 0) = self.numbers.get_mut(slot as usize) {
                    self.lists.push((slot, Places::new()));
                    *number = self.lists.len() as u32;
                }
            });
        }
        let known = search.hits.iter().take_while(|hit| search.horizon.is_none_or(|end| hit.at.first < end));
        for hit in known.filter(|hit| search.reads_hidden || !(hit.is_hidden || hit.is_excepted)) {
            search.grammar.fills(search.tables, hit, |slot| {
                let number = self.numbers.get(slot as usize).map_or(0, |number| *number as usize);
                if let Some((_, places)) = self.lists.get_mut(number.wrapping_sub(1))
                    && places.last() != Some(&hit.at)
                {
                    places.push(hit.at);
                }
            });
        }
        // A stop is here because a term might have gone on past it. Unless one did, it ends the sentence.
        let (mut clause, mut sentence, mut reach) = (0, 0, 0);
        let mut hits = search.hits.iter().peekable();
        self.clauses.clear();
        self.clauses.push((0, 0));
        self.clauses.extend((1..).zip(search.tokens).map(|(next, token)| {
            if !token.is_word() || token.has(mark::ENDS_CLAUSE) {
                clause = next;
            }
            if token.ends_sentence() {
                while let Some(hit) = hits.next_if(|hit| hit.at.first < next) {
                    reach = hit.at.next.max(reach);
                }
                sentence = if reach > next { sentence } else { next };
            }
            (clause, sentence)
        }));
    }

    #[inline]
    fn places(&self, slot: u32) -> &[Stretch] {
        let number = self.numbers.get(slot as usize).map_or(0, |number| *number as usize);
        self.lists.get(number.wrapping_sub(1)).map(|(_, places)| places.as_slice()).unwrap_or_default()
    }

    /// How early something can end, and still be within the part's gap of what starts at `first`.
    #[inline]
    fn floor(&self, part: &Part, first: u32) -> u32 {
        let (clause, sentence) = self.clauses.get(first as usize).copied().unwrap_or_default();
        first.saturating_sub(part.gap.into()).max(if part.crosses_clauses { sentence } else { clause })
    }
}

/// Walks a list of places, for positions that never go back.
struct Walker<'a> {
    places: &'a [Stretch],
    passed: usize,
}

impl<'a> Walker<'a> {
    fn new(places: &'a [Stretch]) -> Self {
        Self { places, passed: 0 }
    }

    /// The places that start before `position`, and those that start from it.
    #[inline]
    fn split(&mut self, position: u32) -> (&'a [Stretch], &'a [Stretch]) {
        while self.places.get(self.passed).is_some_and(|place| place.first < position) {
            self.passed += 1;
        }
        self.places.split_at(self.passed)
    }
}

struct Join<'a> {
    index: &'a Index,
    search: Search<'a>,
    /// The partial matches so far, in the order of their ends.
    chains: Vec<Stretch>,
    spare: Vec<Stretch>,
    open: Option<u32>,
}

impl Join<'_> {
    fn run(&mut self, phrase: &Phrase) {
        self.chains.clear();
        let is_hopeless = || phrase.required().any(|slot| self.index.places(slot).is_empty());
        let Some((first, later)) = phrase.steps.split_first() else { return };
        if self.search.horizon.is_none() && is_hopeless() {
            return;
        }
        self.chains
            .extend(self.index.places(first.part.slot).iter().filter(|at| at.first >= self.search.from));
        phrase.needed_before.iter().for_each(|part| self.look_back(part, true));
        phrase.barred_before.iter().for_each(|part| self.look_back(part, false));
        self.order();
        for step in later {
            if self.chains.is_empty() {
                return;
            }
            self.note_open(&step.part);
            self.extend(step);
            self.order();
        }
        phrase.barred_after.iter().for_each(|part| self.look_ahead(part));
        phrase.barred_after.iter().for_each(|part| self.note_open(part));
    }

    fn order(&mut self) {
        if !self.chains.is_sorted_by(|a, b| a.next < b.next) {
            self.chains.sort_by_key(|chain| (chain.next, chain.first));
            self.chains.dedup_by_key(|chain| chain.next);
        }
    }

    fn look_back(&mut self, part: &Part, is_needed: bool) {
        let mut guards = Walker::new(self.index.places(part.slot));
        self.chains.retain(|chain| {
            let floor = self.index.floor(part, chain.first);
            let earlier = guards.split(chain.first + 1).0.iter().rev();
            let mut near = earlier.take_while(|guard| guard.first + MAX_TERM_WORDS as u32 >= floor);
            near.any(|guard| (floor..=chain.first).contains(&guard.next)) == is_needed
        });
    }

    fn look_ahead(&mut self, part: &Part) {
        let mut guards = Walker::new(self.index.places(part.slot));
        self.chains.retain(|chain| {
            let nearest = guards.split(chain.next).1.first();
            nearest.is_none_or(|guard| self.index.floor(part, guard.first) > chain.next)
        });
    }

    fn extend(&mut self, step: &Step) {
        let mut bars = Walker::new(step.barred.map(|slot| self.index.places(slot)).unwrap_or_default());
        let mut ended = 0;
        self.spare.clear();
        for place in self.index.places(step.part.slot) {
            while self.chains.get(ended).is_some_and(|chain| chain.next <= place.first) {
                ended += 1;
            }
            let mut floor = self.index.floor(&step.part, place.first);
            let between = bars.split(place.first + 1).0.iter().rev().take_while(|bar| bar.first >= floor);
            if let Some(bar) = { between }.find(|bar| bar.next <= place.first) {
                floor = bar.next.min(bar.first + 1);
            }
            let in_reach = self.chains.iter().take(ended).rev().take_while(|chain| chain.next >= floor);
            self.spare
                .extend(in_reach.map(|chain| chain.first).min().map(|first| Stretch { first, ..*place }));
        }
        std::mem::swap(&mut self.chains, &mut self.spare);
    }

    /// Takes note of the chains that a term which is not known yet could still concern.
    fn note_open(&mut self, part: &Part) {
        let Some(horizon) = self.search.horizon else { return };
        let floor = self.index.floor(part, horizon);
        let open = self.chains.iter().rev().take_while(|chain| chain.next >= floor);
        self.open = open.map(|chain| chain.first).chain(self.open).min();
    }
}
