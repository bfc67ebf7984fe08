//! A text as sentences and clauses, each with the kinds of words that it holds.

mod clause;
pub(crate) mod cue;
mod denials;
mod marks;

use std::ops::Range;

pub(crate) use self::clause::Clause;
use self::cue::Cues;
pub(super) use self::denials::MAX_BYTES as MAX_DENIAL_BYTES;
pub(crate) use self::marks::Language;
use crate::engine::{Sentence, Side};
use crate::policy::Policy;

/// What is taken to be spoken until the words show otherwise.
pub(crate) const FIRST_LANGUAGE: Language = *b"en";

/// A longer answer does more than pick from a list.
const MAX_PICK_BYTES: usize = 32;

pub(crate) struct Speech {
    pub lines: Vec<Line>,
    /// The language whose cues were heard. It is a best guess, even from one word.
    pub language: Language,
    /// Where a customer denies an allergy.
    pub denials: Vec<Range<usize>>,
    /// What it would pick from a numbered choice: "2", "b." or "① and ③". In lower case.
    pub labels: Vec<char>,
    /// It is no longer than "2", "la 2" or "②で".
    pub is_one_label: bool,
}

/// One sentence.
pub(crate) struct Line {
    pub span: Range<usize>,
    pub is_question: bool,
    /// It has a question mark, and not only a question's first word.
    pub is_marked_question: bool,
    pub cues: Cues,
    pub clauses: Vec<Clause>,
}

impl Speech {
    pub(crate) fn read(policy: &Policy, text: &str, side: Side, before: Language) -> Self {
        let mut speech = Self::of(text, &policy.read(text), side, before);
        let clauses = speech.lines.iter_mut().flat_map(|line| &mut line.clauses);
        for allergen in clauses.flat_map(|clause| &mut clause.allergens) {
            // An operator's own allergen has one id, in the singular and the plural.
            let mut listed = policy.settings().own_allergens.iter();
            if let Some(id) = listed.find(|id| stem(id) == stem(&allergen.id)).filter(|_| allergen.is_own) {
                allergen.id.clone_from(id);
            }
        }
        speech
    }

    pub(crate) fn of(text: &str, sentences: &[Sentence], side: Side, before: Language) -> Self {
        let language = marks::language(sentences, before);
        let denials = if side == Side::Input { denials::find(text, sentences, language) } else { Vec::new() };
        let line = |sentence| Line::of(text, sentence, &marks::of(sentence, side, language, &denials));
        let lines = sentences.iter().map(line).filter(|line| !line.clauses.is_empty()).collect();
        let is_one_label = text.chars().filter(|ch| ch.is_alphanumeric()).nth(3).is_none();
        Self { lines, language, denials, labels: labels(text), is_one_label }
    }

    pub(crate) fn clauses(&self) -> impl Iterator<Item = &Clause> {
        self.lines.iter().flat_map(|line| &line.clauses)
    }

    pub(crate) fn has(&self, cues: Cues) -> bool {
        self.lines.iter().any(|line| line.cues.has(cues))
    }
}

impl Line {
    fn of(text: &str, sentence: &Sentence, marks: &[marks::Mark]) -> Self {
        let clauses = clause::split(text, &sentence.words, marks);
        let cues = clauses.iter().fold(Cues::default(), |all, clause| all | clause.cues);
        let said = text.get(sentence.span.clone()).unwrap_or_default();
        let asks = !said.ends_with(['.', '!']) && clauses.iter().any(|clause| clause.opening.has(cue::ASKS));
        let (span, is_marked_question) = (sentence.span.clone(), sentence.is_question);
        Self { span, is_question: is_marked_question || asks, is_marked_question, cues, clauses }
    }

    /// The cues with which it opens.
    pub(crate) fn opening(&self) -> Cues {
        let mut opening = Cues::default();
        for clause in &self.clauses {
            opening |= clause.opening;
            if !clause.is_only(clause::preamble()) {
                break;
            }
        }
        opening
    }

    /// How many of its words have no cue.
    pub(crate) fn unknown(&self) -> usize {
        self.clauses.iter().map(|clause| clause.unknown).sum()
    }

    pub(crate) fn orders(&self) -> bool {
        self.clauses.iter().any(Clause::orders)
    }
}

/// A letter or digit that can number a choice, in lower case.
pub(crate) fn as_label(ch: char) -> Option<char> {
    match ch {
        '①'..='⑨' => char::from_digit(u32::from(ch) - u32::from('①') + 1, 10),
        _ => ch.is_ascii_alphanumeric().then(|| ch.to_ascii_lowercase()),
    }
}

fn labels(text: &str) -> Vec<char> {
    if text.len() > MAX_PICK_BYTES {
        return Vec::new();
    }
    let is_alone = text.chars().filter(|ch| ch.is_alphanumeric()).count() == 1;
    let words = text.split(|ch: char| as_label(ch).is_none());
    // Among other words, "a" and "y" are words too.
    let picks = words.filter(|word| word.chars().count() == 1).flat_map(str::chars);
    picks.filter(|ch| is_alone || !ch.is_lowercase()).filter_map(as_label).collect()
}

fn stem(id: &str) -> &str {
    id.trim_end_matches(['s', 'e', 'i', 'y'])
}

pub(crate) fn overlap(one: &Range<usize>, other: &Range<usize>) -> bool {
    one.start < other.end && other.start < one.end
}
