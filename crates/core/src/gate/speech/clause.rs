//! Splits a sentence at its commas and conjunctions.

use std::ops::Range;

use super::cue::{self, Cues};
use super::marks::Mark;
use crate::policy::slug;

const PAUSES: [char; 13] = [',', ';', ':', '(', ')', '—', '–', '…', '、', '，', '；', '：', '\n'];
/// Han, kana and Hangul come a character at a time. This many make a word.
const CHARACTERS_IN_A_WORD: usize = 4;

pub(crate) struct Clause {
    pub span: Range<usize>,
    pub cues: Cues,
    /// The cues of its first words, up to the first that says something.
    pub opening: Cues,
    /// Its very first word asks: "was it…", and not "I was…" or "anything raw".
    pub asks_first: bool,
    /// How many of its words have no cue.
    pub unknown: usize,
    pub allergens: Vec<Allergen>,
}

pub(crate) struct Allergen {
    pub id: String,
    /// It is in no set with an id, so the id is made of its words.
    pub(super) is_own: bool,
    /// As in "almond croissant".
    pub is_in_dish: bool,
    /// As in "the almond croissant", which is an item and not what someone avoids.
    pub is_in_item: bool,
}

/// Words that may come before a clause's first real one.
pub(super) fn preamble() -> Cues {
    cue::FILLER | cue::THANKS | cue::BUT | cue::ALSO | cue::CORRECTS
}

impl Clause {
    /// Whether it has no word beyond these kinds.
    pub(crate) fn is_only(&self, cues: Cues) -> bool {
        self.unknown == 0 && self.cues.without(cues | cue::OVERLAPPING).is_empty()
    }

    pub(crate) fn orders(&self) -> bool {
        let is_counted = self.opening.has(cue::QUANTITY);
        self.cues.has(cue::ORDER)
            || (is_counted && self.cues.has(cue::DISH | cue::PLEASE))
            || (self.cues.has(cue::DISH) && self.cues.has(cue::PLEASE))
    }

    /// Whether it orders, or is about the shop.
    pub(crate) fn is_business(&self) -> bool {
        self.orders() || self.cues.has(cue::SHOP)
    }

    /// Whether it is little more than someone and a verb, as in "my wife is" or "but Priya does".
    pub(crate) fn is_elliptical(&self) -> bool {
        let (verbs, turns) = (cue::ASKS | cue::HAS, self.opening.has(cue::BUT));
        let bare = verbs | cue::YES | cue::BUT | cue::FILLER | cue::THE | cue::QUANTITY | cue::OVERLAPPING;
        let has_someone = turns || self.cues.has(cue::FILLER);
        self.cues.without(bare).is_empty()
            && match self.unknown {
                0 => has_someone && self.cues.has(verbs | cue::YES),
                1 => turns && self.cues.has(verbs) && !self.cues.has(cue::THE | cue::QUANTITY),
                _ => false,
            }
    }

    /// Whether it names foods and little else, as in "and sesame too".
    pub(crate) fn is_list(&self) -> bool {
        self.cues.has(cue::FOOD | cue::CULPRIT) && self.unknown <= 2 && !self.is_business()
    }
}

#[derive(Clone)]
struct Word {
    span: Range<usize>,
    /// The cues of the terms that begin here, and of those that reach over it.
    begins: Cues,
    covering: Cues,
    is_character: bool,
}

pub(super) fn split(text: &str, spans: &[Range<usize>], marks: &[Mark]) -> Vec<Clause> {
    let word = |span: &Range<usize>| {
        let is_character = is_character(text, span);
        Word { span: span.clone(), begins: Cues::default(), covering: Cues::default(), is_character }
    };
    let mut words: Vec<Word> = spans.iter().map(word).collect();
    let words_of = |mark: &Mark| {
        spans.partition_point(|word| word.end <= mark.span.start)
            ..spans.partition_point(|word| word.start < mark.span.end)
    };
    for mark in marks {
        for (position, word) in words.get_mut(words_of(mark)).into_iter().flatten().enumerate() {
            word.covering |= mark.cues;
            word.begins |= if position == 0 { mark.cues } else { Cues::default() };
        }
    }

    let mut foods = marks.iter().filter(|mark| mark.cues.has(cue::FOOD)).peekable();
    let mut first = 0;
    let clause = |members: &[Word]| {
        let mut clause = Clause::of(members);
        while let Some(food) = foods.next_if(|food| food.span.start < clause.span.end) {
            let Range { start, end } = words_of(food);
            clause.add(text, food, members, start.saturating_sub(first)..end.saturating_sub(first));
        }
        first += members.len();
        clause
    };
    words.chunk_by(|before, word| !starts_clause(text, before, word)).map(clause).collect()
}

fn starts_clause(text: &str, before: &Word, word: &Word) -> bool {
    let gap = text.get(before.span.end..word.span.start).unwrap_or_default();
    // Where words are written a character at a time, the verb of an order may well come last.
    let begins_order =
        word.begins.has(cue::ORDER) && !word.is_character && !before.covering.has(cue::QUANTITY);
    // A term that holds a stop joins two sentences.
    let stops = [". ", "? ", "! "].iter().any(|stop| gap.contains(stop));
    is_pause(gap) || stops || word.begins.has(cue::BUT | cue::EXCEPT) || begins_order
}

pub(super) fn is_character(text: &str, word: &Range<usize>) -> bool {
    text.get(word.clone()).is_some_and(|word| word.starts_with(|first| first >= '\u{2e80}'))
}

/// Whether what stands between two words ends a clause.
pub(super) fn is_pause(gap: &str) -> bool {
    gap.contains(PAUSES) || gap.contains(" - ")
}

impl Clause {
    fn of(words: &[Word]) -> Self {
        let span =
            words.first().map_or(0, |word| word.span.start)..words.last().map_or(0, |word| word.span.end);
        let asks_first =
            words.first().is_some_and(|word| word.begins.has(cue::ASKS) && !word.begins.has(cue::FILLER));
        let mut clause = Self {
            span,
            cues: Cues::default(),
            opening: Cues::default(),
            asks_first,
            unknown: 0,
            allergens: Vec::new(),
        };
        let (mut is_opening, mut run) = (true, 0);
        for (position, word) in words.iter().enumerate() {
            // "Okay, and the muffin?" does not ask whether anything is okay.
            let is_greeting = position == 0 && word.begins.has(cue::THANKS);
            let begins =
                if is_greeting { word.begins.without(cue::FINE | cue::TOLERATES) } else { word.begins };
            // "Can I get" holds "I get", and is no habit.
            let begins = if word.covering.has(cue::ORDER) { begins.without(cue::PAST) } else { begins };
            clause.cues |= begins.without(cue::FOOD);
            if is_opening {
                clause.opening |= begins;
            } else if word.is_character {
                // Counters and question endings have no fixed place.
                clause.opening |= begins.among(cue::QUANTITY | cue::ASKS);
            }
            is_opening &= word.covering.has(preamble()) && !word.covering.has(cue::FOOD);
            let is_known = !word.covering.without(cue::OVERLAPPING).is_empty();
            run = if is_known || !word.is_character { 0 } else { run + 1 };
            clause.unknown +=
                usize::from(!is_known && (!word.is_character || run % CHARACTERS_IN_A_WORD == 1));
        }
        clause
    }

    /// Adds the allergen whose words are at `place` among those of the clause.
    fn add(&mut self, text: &str, food: &Mark, words: &[Word], place: Range<usize>) {
        let cues_at =
            |index: Option<usize>| index.and_then(|index| words.get(index)).map(|word| word.covering);
        let is = |index, cues| cues_at(index).is_some_and(|found: Cues| found.has(cues));
        let back = |words: usize| place.start.checked_sub(words);
        let is_in_characters = words.get(place.start).is_some_and(|word| word.is_character);
        // "Almond croissant", "almond cream croissant", "croissant aux amandes" or "oat milk" itself.
        let is_in_dish = is(Some(place.start), cue::DISH)
            || is(Some(place.end), cue::DISH)
            || (is(Some(place.end), cue::FOOD) && is(Some(place.end + 1), cue::DISH))
            || (is(back(1), cue::FILLER) && is(back(2), cue::DISH) && !is_in_characters);
        let is_in_item = is_in_dish && (1..=4).any(|words| is(back(words), cue::THE | cue::QUANTITY));
        if !is_in_dish {
            self.cues |= cue::FOOD;
        }
        let own = || text.get(food.span.clone()).map(slug);
        let id = food.allergen.and_then(|set| set.strip_prefix("allergen-").map(String::from).or_else(own));
        self.allergens.extend(id.map(|id| Allergen {
            id,
            is_own: food.allergen == Some("allergen"),
            is_in_dish,
            is_in_item,
        }));
    }
}
