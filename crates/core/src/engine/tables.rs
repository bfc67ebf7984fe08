//! The terms, phrases and rules of a compiled policy, as plain data.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::text::graph::Graph;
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

    pub fn of(kind: Break) -> u32 {
        match kind {
            Break::Pause | Break::Colon => PAUSE,
            Break::Stop => STOP,
            Break::Question => QUESTION,
        }
    }
}

/// Sets that every policy has, by number.
pub mod set {
    /// No policy can spell those in brackets.
    pub const RESERVED: [&str; 8] = [
        "ignore",
        "common",
        "only-assents",
        "field-denial",
        "excepted-name",
        "(input)",
        "(reply)",
        "(removed)",
    ];
    pub const IGNORE: u32 = 0;
    pub const COMMON: u32 = 1;
    pub const ASSENT: u32 = 2;
    pub const DENIAL: u32 = 3;
    /// Includes the next two.
    pub const EXCEPTION: u32 = 4;
    pub const INPUT_EXCEPTION: u32 = 5;
    pub const REPLY_EXCEPTION: u32 = 6;
    pub const REMOVED: u32 = 7;

    /// The cited sets, and all that they include.
    pub fn closure(sets: &[super::Set], cited: &[u32]) -> Vec<u32> {
        let includes =
            |number: &u32| sets.get(*number as usize).map(|set| set.includes.as_slice()).unwrap_or_default();
        if let [only] = cited
            && sets.get(*only as usize).is_some_and(|set| set.includes.is_empty())
        {
            return vec![*only];
        }
        let (mut reached, mut is_reached, mut pending) =
            (Vec::new(), vec![false; sets.len()], cited.to_vec());
        while let Some(number) = pending.pop() {
            if is_reached
                .get_mut(number as usize)
                .is_some_and(|is_reached| !std::mem::replace(is_reached, true))
            {
                reached.push(number);
                pending.extend(includes(&number));
            }
        }
        reached
    }
}

/// An exception at the end of a match of this cue excepts nothing.
pub const NAME_AS_CLAIM: &str = "name-as-claim";
/// A term of this set is a claim, but a name where a match of this cue starts with it.
pub const NAME_IN_LIST: &str = "name-in-list";

pub static SCORER_WEIGHTS: &[u8] = include_bytes!("../../policies/food-safety/scorer.bin");

pub const KEY_SLOTS: usize = 4;
pub const MAX_GAP: u32 = 40;
pub const MAX_TERM_WORDS: usize = 32;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Tables {
    pub languages: Vec<String>,
    pub scorer: bool,
    pub scorer_limits: SideLimits,
    pub model_limits: SideLimits,
    pub rules: Vec<Rule>,
    pub cues: Vec<Cue>,
    pub phrases: Vec<Phrase>,
    pub regexes: Vec<RegexSource>,
    /// Each with its rule.
    pub formats: Vec<(Format, u32)>,
    /// Where a reply may link to, if a rule has [`Format::Link`].
    pub allowed_hosts: Vec<String>,
    pub sets: Vec<Set>,
    /// For each distinct phrase part, the sets that it cites. Those that they include fill it too.
    pub slots: Vec<Vec<u32>>,
    pub vocabulary: Vocabulary,
}

/// A policy's own thresholds for one side of a learned tier.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub struct Limits {
    pub flag: Option<i32>,
    pub block: Option<i32>,
}

impl Limits {
    /// Every window is reported and none blocks, which gives a text's highest score.
    pub const OPEN: Self = Self { flag: Some(i32::MIN), block: Some(i32::MAX) };

    /// The flag and block thresholds, given the tier's own. A flag threshold never lifts a block.
    #[inline]
    pub fn over(self, flag: i32, block: i32) -> (i32, i32) {
        let block = self.block.unwrap_or(block);
        (self.flag.unwrap_or(flag).min(block), block)
    }
}

#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub struct SideLimits {
    pub input: Limits,
    pub reply: Limits,
}

impl SideLimits {
    #[inline]
    pub fn of(&self, side: Side) -> Limits {
        if side == Side::Input { self.input } else { self.reply }
    }
}

impl Tables {
    /// Those of the rule with this id, or else of the cue with this name.
    pub fn examples_of(&mut self, id: &str) -> Option<&mut Examples> {
        let of_rule = self.rules.iter_mut().find(|rule| rule.id == id).map(|rule| &mut rule.examples);
        of_rule.or(self.cues.iter_mut().find(|cue| *cue.name == *id).map(|cue| &mut cue.examples))
    }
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
        /// The match gives way to a marker, and the text goes on.
        Redact = "redact",
        /// Nothing.
        Off = "off",
    }
}

named! {
    /// Text that is known by its shape and its check digits.
    Format as "format" {
        /// A payment card's number.
        Card = "card",
        /// A payment card's security code.
        SecurityCode = "security-code",
        /// An international bank account number.
        Iban = "iban",
        /// A US social security number.
        Ssn = "ssn",
        /// A Korean resident registration number.
        ResidentNumber = "resident-number",
        /// An API key or a token.
        ApiKey = "api-key",
        /// A private key.
        PrivateKey = "private-key",
        /// An e-mail address.
        Email = "email",
        /// A phone number.
        Phone = "phone",
        /// A link to a host that `[links]` does not allow.
        Link = "link",
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Rule {
    pub id: String,
    pub purpose: String,
    /// `None` for a format that is looked for on both sides.
    pub side: Option<Side>,
    pub action: Action,
    pub category: String,
    /// The operator turned it down or off, so the scorer must not block in its place.
    pub is_lowered: bool,
    pub examples: Examples,
}

/// Phrases that give no verdict, but tell the layers above what a sentence does.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Cue {
    pub name: Arc<str>,
    pub examples: Examples,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Examples {
    pub must_match: Vec<String>,
    pub must_not_match: Vec<String>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Set {
    /// Empty for the words that a phrase spells out itself.
    pub name: Arc<str>,
    pub includes: Vec<u32>,
    /// A guess at how often its own terms turn up in text. It affects speed only.
    pub frequency: u32,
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
    /// The number of its rule or cue.
    pub owner: u32,
    pub is_cue: bool,
    /// It also reads a field whose value says no.
    pub reads_denials: bool,
    pub needed_before: Vec<Part>,
    pub barred_before: Vec<Part>,
    pub steps: Vec<Step>,
    pub barred_after: Vec<Part>,
    /// Its first slot and the rarest of the others. A sentence that lacks one is not searched for it.
    pub keys: [u32; KEY_SLOTS],
}

impl Phrase {
    /// The slots that every match fills.
    pub fn required(&self) -> impl Iterator<Item = u32> {
        self.steps.iter().map(|step| &step.part).chain(&self.needed_before).map(|part| part.slot)
    }

    pub fn slots(&self) -> impl Iterator<Item = u32> {
        let guards = self.barred_before.iter().chain(&self.barred_after).map(|part| part.slot);
        self.required().chain(guards).chain(self.steps.iter().filter_map(|step| step.barred))
    }
}

/// That a term is in a set.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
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
    pub long_terms: Graph,
    pub patterns: Vec<Pattern>,
    /// Each distinct list of memberships. The first is empty.
    pub classes: Vec<Vec<Membership>>,
}

impl Vocabulary {
    /// The words, in the order of their numbers.
    pub fn spellings(&self) -> impl Iterator<Item = &[u8]> {
        self.words.as_bytes().split(|byte| *byte == b' ').take(self.word_classes.len())
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct RegexSource {
    pub rule: u32,
    pub pattern: String,
    pub is_folded: bool,
}
