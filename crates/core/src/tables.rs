//! A compiled policy as plain data: what is hashed, stored and embedded.
//!
//! Any change to these types, or to how they are read, needs a new `ENGINE_REVISION`.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::names::{Action, Side, ToolCheck};
use crate::text::fold;
use crate::text::spelling::Pattern;

/// Words that every policy has, by number. No text spells them as words.
pub mod word {
    pub const RESERVED: [&str; 6] = [",", ".", "?", "#", "^", "$"];
    pub const PAUSE: u32 = 0;
    pub const STOP: u32 = 1;
    pub const QUESTION: u32 = 2;
    pub const NUMBER: u32 = 3;
    pub const START: u32 = 4;
    pub const END: u32 = 5;
}

/// Sets that every policy has, by number.
pub mod set {
    pub const RESERVED: [&str; 3] = ["ignore", "common", "(exception)"];
    pub const IGNORE: u32 = 0;
    pub const COMMON: u32 = 1;
    pub const EXCEPTION: u32 = 2;
}

pub static SCORER_WEIGHTS: &[u8] = include_bytes!("../policies/food-safety/scorer.bin");

pub const MAX_GAP: u32 = 40;
pub const MAX_TERM_WORDS: usize = 32;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Tables {
    pub name: String,
    pub version: String,
    pub languages: Vec<String>,
    pub responses: Responses,
    pub tools: ToolRules,
    pub scorer: bool,
    pub rules: Vec<Rule>,
    pub phrases: Vec<Phrase>,
    pub regexes: Vec<Regex>,
    pub sets: Vec<Set>,
    /// For each distinct phrase part, the sets that can fill it.
    pub slots: Vec<Vec<u32>>,
    pub vocabulary: Vocabulary,
}

impl Tables {
    /// Covers everything that a verdict depends on, apart from the engine's code.
    pub fn content_hash(&self) -> [u8; 32] {
        let weights: &[u8] = if self.scorer { SCORER_WEIGHTS } else { &[] };
        let tables = postcard::to_allocvec(self).unwrap_or_default();
        let parts = [&tables, fold::TABLE, weights];
        parts.iter().fold(Sha256::new(), |hash, part| hash.chain_update(part)).finalize().into()
    }
}

/// Texts by category, then locale. Either key can be [`Responses::DEFAULT`].
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Responses(pub BTreeMap<String, BTreeMap<String, String>>);

impl Responses {
    pub const DEFAULT: &str = "default";
    pub const EMERGENCY: &str = "emergency";
    /// Of a tool call that holds an identity field.
    pub const IDENTITY: &str = "identity";
    /// The category of a message that only the scorer blocked.
    pub const HEALTH: &str = "health";
}

/// How the arguments of tool calls are checked: the policy's `[tools]` table.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ToolRules {
    /// For tools that are not listed.
    pub default: ToolCheck,
    /// By tool name.
    pub check: BTreeMap<String, ToolCheck>,
    /// Keys that a model must never supply.
    pub identity_fields: Vec<String>,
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
    /// Terms of several words, sorted. Each is how many words it shares with the one before, how
    /// many more it has, those words, and its class.
    pub long_terms: Vec<u32>,
    pub patterns: Vec<Pattern>,
    /// Each distinct list of memberships. The first is empty.
    pub classes: Vec<Vec<Membership>>,
}

impl Vocabulary {
    /// Each long term, as the count of words it shares with the one before, the rest, and its class.
    pub fn long_terms(&self) -> impl Iterator<Item = (usize, &[u32], u32)> {
        let mut rest = self.long_terms.as_slice();
        std::iter::from_fn(move || {
            let ([shared, count], after) = rest.split_first_chunk()?;
            let (words, after) = after.split_at_checked(*count as usize)?;
            let (class, after) = after.split_first()?;
            rest = after;
            Some((*shared as usize, words, *class))
        })
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Regex {
    pub rule: u32,
    pub is_folded: bool,
    /// A Thompson NFA over characters. It starts at the last instruction.
    pub program: Vec<Instruction>,
    /// Sorted, inclusive ranges.
    pub classes: Vec<Vec<(char, char)>>,
}

impl Regex {
    /// Where an instruction leads on reading `read`, if it accepts it.
    #[inline]
    pub fn step(&self, instruction: Instruction, read: char) -> Option<u32> {
        match instruction {
            Instruction::Char { ch, next } => (ch == read).then_some(next),
            Instruction::Class { class, next } => {
                let ranges = self.classes.get(class as usize)?;
                let (first, _) = ranges.get(ranges.partition_point(|(_, last)| *last < read))?;
                (*first <= read).then_some(next)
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
