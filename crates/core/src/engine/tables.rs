//! A compiled policy as plain data: what is hashed, stored and embedded.
//!
//! Any change to these types, or to how they are read, needs a new `ENGINE_REVISION`.

use serde::{Deserialize, Serialize};

use crate::text::fold::{self, Kind};
use crate::text::named::named;
use crate::text::spelling::Pattern;

/// Words that every policy has, by number. No text spells them as words.
pub mod word {
    use crate::text::tokenizer::Break;
    pub const RESERVED: [&str; 6] = [",", ".", "?", "#", "^", "$"];
    pub const PAUSE: u32 = 0;
    pub const STOP: u32 = 1;
    pub const QUESTION: u32 = 2;
    pub const NUMBER: u32 = 3;
    pub const START: u32 = 4;
    pub const END: u32 = 5;

    /// A line end is no word.
    #[inline(always)]
    pub fn of(kind: Break) -> Option<u32> {
        match kind {
            Break::Pause => Some(PAUSE),
            Break::Stop => Some(STOP),
            Break::Question => Some(QUESTION),
            Break::LineEnd => None,
        }
    }
}

/// Sets that every policy has, by number.
pub mod set {
    pub const RESERVED: [&str; 3] = ["ignore", "common", "(exception)"];
    pub const IGNORE: u32 = 0;
    pub const COMMON: u32 = 1;
    pub const EXCEPTION: u32 = 2;
}

pub static SCORER_WEIGHTS: &[u8] = include_bytes!("../../policies/food-safety/scorer.bin");

/// On each side.
pub const MAX_PARTNERED: usize = 128;
pub const MAX_GAP: u32 = 40;
pub const MAX_TERM_WORDS: usize = 32;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Tables {
    pub languages: Vec<String>,
    pub scorer: bool,
    pub rules: Vec<Rule>,
    pub phrases: Vec<Phrase>,
    pub regexes: Vec<Regex>,
    pub sets: Vec<Set>,
    /// For each distinct phrase part, the sets that can fill it.
    pub slots: Vec<Vec<u32>>,
    pub vocabulary: Vocabulary,
}

named! {
    /// Who wrote a text.
    Side as "side" {
        /// The customer.
        Input = "input",
        /// The assistant.
        Reply = "reply",
    }
}

named! {
    /// What a rule does when it matches.
    Action as "action" {
        /// The text is blocked.
        Block = "block",
        /// The text is flagged.
        Flag = "flag",
        /// Nothing.
        Off = "off",
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Rule {
    pub id: String,
    pub purpose: String,
    pub side: Side,
    pub action: Action,
    pub category: String,
    /// The operator turned it down or off, so the scorer must not block in its place.
    pub is_lowered: bool,
    pub must_match: Vec<String>,
    pub must_not_match: Vec<String>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Set {
    /// Empty for the words that a phrase spells out itself.
    pub name: String,
    pub includes: Vec<u32>,
}

/// A slot, and how far it may lie from its neighbour.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Part {
    pub slot: u32,
    pub gap: u8,
    pub crosses_clauses: bool,
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Step {
    /// The first step's gap means nothing.
    pub part: Part,
    /// A slot that must not be filled in the gap.
    pub barred: Option<u32>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Phrase {
    pub rule: u32,
    pub needed_before: Vec<Part>,
    pub barred_before: Vec<Part>,
    pub steps: Vec<Step>,
    pub barred_after: Vec<Part>,
    /// Its rarest slot. A sentence that lacks it is not searched for this phrase.
    pub anchor: u32,
    /// The next two rarest, if it is one of the [`MAX_PARTNERED`] whose anchors are most common.
    pub partners: Option<[u32; 2]>,
}

impl Phrase {
    /// The slots that every match fills.
    pub fn required(&self) -> impl Iterator<Item = u32> {
        self.steps.iter().map(|step| &step.part).chain(&self.needed_before).map(|part| part.slot)
    }
}

/// That a term is in a set.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Membership {
    pub set: u32,
    /// How it must be written: bits of `text::written`.
    pub needs: u8,
    /// It is there only because a wildcard covers it.
    pub by_stem: bool,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Vocabulary {
    /// Every word, with a space after each.
    pub words: String,
    pub word_classes: Vec<u32>,
    pub long_terms: LongTerms,
    pub patterns: Vec<Pattern>,
    /// Each distinct list of memberships. The first is empty.
    pub classes: Vec<Vec<Membership>>,
}

/// Terms of several words, sorted. They are kept in columns, which compress better than rows.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct LongTerms {
    /// How many words each shares with the one before, and how many follow the first that differs.
    lengths: Vec<(u8, u8)>,
    /// How far past the one before's that first word is.
    steps: Vec<u32>,
    later_words: Vec<u32>,
    classes: Vec<u32>,
}

impl LongTerms {
    /// `words` must sort after `previous`, the term that was added last.
    pub fn push(&mut self, previous: &[u32], words: &[u32], class: u32) {
        let shared = words.iter().zip(previous).take_while(|(a, b)| a == b).count();
        if let Some([first, later @ ..]) = words.get(shared..) {
            self.lengths.push((shared as u8, later.len() as u8));
            self.steps.push(first - previous.get(shared).unwrap_or(&0));
            self.later_words.extend(later);
            self.classes.push(class);
        }
    }

    /// How many words they have, apart from the shared ones.
    pub fn word_count(&self) -> usize {
        self.steps.len() + self.later_words.len()
    }

    /// Visits each with the count of words that it shares with the one before, its words and its class.
    #[inline(always)]
    pub fn for_each(&self, mut visit: impl FnMut(usize, &[u32], u32)) {
        let (mut words, mut later_words) = (Vec::new(), self.later_words.iter());
        for (((shared, later), step), class) in self.lengths.iter().zip(&self.steps).zip(&self.classes) {
            let shared = words.len().min(usize::from(*shared));
            let first = step.wrapping_add(words.get(shared).copied().unwrap_or(0));
            words.truncate(shared);
            words.push(first);
            words.extend(later_words.by_ref().take(usize::from(*later)));
            visit(shared, &words, *class);
        }
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Regex {
    pub rule: u32,
    pub is_folded: bool,
    /// A Thompson NFA over characters. It starts at the last instruction.
    pub program: Vec<Instruction>,
    pub classes: Vec<Class>,
}

/// A regex's set of characters.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Class {
    /// Sorted, and inclusive.
    pub ranges: Vec<(char, char)>,
    /// Bits for what `\d`, `\w`, `\s` and their opposites add. Every character has one.
    pub categories: u8,
    pub is_negated: bool,
}

impl Class {
    pub const DIGIT: u8 = 1;
    pub const LETTER: u8 = 2;
    pub const SPACE: u8 = 4;
    const OTHER: u8 = 8;

    fn category(ch: char) -> u8 {
        match fold::fold(ch).next().map(|folded| (folded.kind, folded.ch)) {
            Some((Kind::Digit, '@' | '$')) => Self::OTHER,
            Some((Kind::Digit, _)) => Self::DIGIT,
            Some((Kind::Letter | Kind::Syllable | Kind::Mark, _) | (_, '_')) => Self::LETTER,
            Some((Kind::Space | Kind::LineEnd, _)) => Self::SPACE,
            _ => Self::OTHER,
        }
    }

    #[inline]
    fn holds(&self, ch: char) -> bool {
        let range = self.ranges.get(self.ranges.partition_point(|(_, last)| *last < ch));
        let is_listed = range.is_some_and(|(first, _)| *first <= ch)
            || (self.categories != 0 && self.categories & Self::category(ch) != 0);
        is_listed != self.is_negated
    }
}

impl Regex {
    /// Where an instruction leads on reading `read`, if it accepts it.
    #[inline]
    pub fn step(&self, instruction: Instruction, read: char) -> Option<u32> {
        match instruction {
            Instruction::Char { ch, next } => (ch == read).then_some(next),
            Instruction::Class { class, next } => {
                self.classes.get(class as usize)?.holds(read).then_some(next)
            }
            _ => None,
        }
    }
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub enum Instruction {
    Match,
    Char { ch: char, next: u32 },
    Class { class: u32, next: u32 },
    Look { look: Look, next: u32 },
    Split(u32, u32),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Look {
    TextStart,
    TextEnd,
    LineStart,
    LineEnd,
    WordEdge,
    NotWordEdge,
}
