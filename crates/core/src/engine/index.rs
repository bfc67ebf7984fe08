//! The look-up structures that are built from [`Tables`] when a policy is loaded.

use std::sync::OnceLock;

use rustc_hash::FxHashSet;

use super::grammar::Grammar;
use super::languages::Coverage;
use super::regex::{Regex, Regexes};
use super::scorer::Weights;
use super::tables::{
    Action, Format, Membership, NAME_IN_LIST, Phrase, Rule, SCORER_WEIGHTS, Side, Tables, set, word,
};
use crate::text::graph::{DEAD_END, Graph};
use crate::text::lexicon::{Key, Lexicon, Node};
use crate::text::spelling::Spellings;

/// What being in a reserved set makes of a term.
pub mod traits {
    use super::Side;

    pub const IGNORES: u16 = 1;
    pub const REMOVED: u16 = 1 << 1;
    pub const ASSENTS: u16 = 1 << 2;
    pub const DENIES: u16 = 1 << 3;
    /// A phrase cites it, or it has a topic or one of the other traits.
    pub const MATTERS: u16 = 1 << 4;
    /// It is in a set that a [`Sentence`](crate::engine::Sentence) names.
    pub const IS_NAMED: u16 = 1 << 7;
    /// It can be part of a list of allergens: one of them, or a word such as "only".
    pub const LISTS: u16 = 1 << 8;
    /// "No allergies", which the rules do not see, and which the rest of a message may take back.
    pub const NO_ALLERGY: u16 = 1 << 9;

    /// "Lactose-free", which among other milks is the name of one.
    pub const NAME_IN_LIST: u16 = 1 << 10;

    pub const fn excepts(side: Side) -> u16 {
        1 << (5 + side as u16)
    }

    /// Those of the terms that may turn out to be exceptions.
    pub const fn names(side: Side) -> u16 {
        excepts(side) | if matches!(side, Side::Reply) { NAME_IN_LIST } else { 0 }
    }
}

/// Which phrases to run.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Book {
    Input,
    Reply,
    /// Those that read a field whose value says no.
    Denials,
    Cues,
}

impl From<Side> for Book {
    fn from(side: Side) -> Self {
        if side == Side::Input { Self::Input } else { Self::Reply }
    }
}

/// What the terms of a class have from their sets.
#[derive(Debug, Clone, Copy, Default)]
pub struct Class {
    pub traits: u16,
    pub topics: u16,
}

#[derive(Debug)]
pub struct Engine {
    pub tables: Tables,
    pub lexicon: Lexicon,
    pub coverage: Coverage,
    pub weights: Option<Weights>,
    /// The words after which a term goes on past a full stop, as "Co" in "Nut-Free Co. Mug".
    pub before_inner_stops: FxHashSet<u32>,
    classes: Vec<Class>,
    reserved: [Node; word::RESERVED.len()],
    regexes: [Regexes; 2],
    formats: [Vec<(Format, u32)>; 2],
    /// Each is built on its first use, which shortens a cold start.
    grammars: [OnceLock<Grammar>; 4],
}

impl Engine {
    /// `regexes` are those of the tables, compiled.
    pub fn new(tables: Tables, regexes: Vec<Regex>) -> Self {
        Self::with_weights(tables, regexes, SCORER_WEIGHTS)
    }

    pub fn with_weights(tables: Tables, regexes: Vec<Regex>, weights: &[u8]) -> Self {
        let weights = tables.scorer.then(|| Weights::parse(weights)).flatten();
        let vocabulary = &tables.vocabulary;
        let (terms, spellings) = (&vocabulary.long_terms, Spellings::new(&vocabulary.patterns));
        let lexicon = Lexicon::new(vocabulary.spellings(), &vocabulary.word_classes, terms, spellings);
        let is_on =
            |rule: u32| tables.rules.get(rule as usize).is_some_and(|rule| rule.action != Action::Off);
        let formats = |side| {
            tables
                .formats
                .iter()
                .copied()
                .filter(|(_, rule)| is_on(*rule) && runs(&tables, *rule, side))
                .collect()
        };
        let on = |side| Regexes::new(regexes.iter().filter(|regex| runs(&tables, regex.rule, side)).cloned());
        Self {
            reserved: word::RESERVED
                .map(|word| lexicon.word(Key::of(word.as_bytes())).copied().unwrap_or(Node::UNLISTED)),
            before_inner_stops: before_inner_stops(terms),
            classes: describe_classes(&tables, weights.as_ref()),
            coverage: Coverage::new(&tables),
            regexes: [on(Side::Input), on(Side::Reply)],
            formats: [formats(Side::Input), formats(Side::Reply)],
            grammars: Default::default(),
            lexicon,
            weights,
            tables,
        }
    }

    #[inline]
    pub fn grammar(&self, book: Book) -> &Grammar {
        let [input, reply, denials, cues] = &self.grammars;
        let (grammar, side) = match book {
            Book::Input => (input, Some(Side::Input)),
            Book::Reply => (reply, Some(Side::Reply)),
            Book::Denials => (denials, Some(Side::Reply)),
            Book::Cues => (cues, None),
        };
        let is_in_book = |phrase: &Phrase| match side {
            Some(side) => {
                !phrase.is_cue
                    && runs(&self.tables, phrase.owner, side)
                    && (book != Book::Denials || phrase.reads_denials)
            }
            None => phrase.is_cue,
        };
        grammar.get_or_init(|| Grammar::new(&self.tables, is_in_book))
    }

    #[inline]
    pub fn regexes(&self, side: Side) -> &Regexes {
        let [input, reply] = &self.regexes;
        if side == Side::Input { input } else { reply }
    }

    #[inline]
    pub fn formats(&self, side: Side) -> &[(Format, u32)] {
        let [input, reply] = &self.formats;
        if side == Side::Input { input } else { reply }
    }

    #[inline]
    pub fn class(&self, number: u32) -> Class {
        self.classes.get(number as usize).copied().unwrap_or_default()
    }

    #[inline]
    pub fn reserved(&self, number: u32) -> Node {
        self.reserved.get(number as usize).copied().unwrap_or(Node::UNLISTED)
    }

    pub fn rule(&self, number: u32) -> Option<&Rule> {
        self.tables.rules.get(number as usize)
    }

    pub fn blocks(&self, rule: u32) -> bool {
        self.rule(rule).is_some_and(|rule| rule.action == Action::Block)
    }
}

/// A rule that is off still runs if the learned tier has to keep out of its way.
fn runs(tables: &Tables, rule: u32, side: Side) -> bool {
    let rule = tables.rules.get(rule as usize).filter(|rule| rule.side.is_none_or(|own| own == side));
    rule.is_some_and(|rule| rule.action != Action::Off || rule.is_lowered)
}

fn before_inner_stops(terms: &Graph) -> FxHashSet<u32> {
    let (mut words, mut has_inner_stop) = (FxHashSet::default(), vec![false; terms.fork_count()]);
    terms.each_edge(|from, edge| {
        if matches!(edge.word, word::STOP | word::QUESTION) && edge.fork != DEAD_END {
            has_inner_stop.get_mut(from as usize).into_iter().for_each(|has| *has = true);
        }
        if has_inner_stop.get(edge.fork as usize) == Some(&true) {
            words.insert(edge.word);
        }
    });
    words
}

fn describe_classes(tables: &Tables, weights: Option<&Weights>) -> Vec<Class> {
    let describe = |name: &str| {
        let topics = weights.map_or(0, |weights| weights.topic_of(name));
        let named = if name.is_empty() || name.ends_with("common") { 0 } else { traits::IS_NAMED };
        let noted = if name.contains("allergen") || name == "menu-whole" {
            traits::LISTS | traits::MATTERS
        } else if name == NAME_IN_LIST {
            traits::NAME_IN_LIST | traits::MATTERS
        } else if name.get(2..) == Some("-no-allergy") {
            traits::NO_ALLERGY | traits::MATTERS
        } else {
            0
        };
        Class { traits: named | noted | if topics == 0 { 0 } else { traits::MATTERS }, topics }
    };
    let mut sets: Vec<Class> = tables.sets.iter().map(|set| describe(&set.name)).collect();
    let mut add =
        |set: &u32, bits| sets.get_mut(*set as usize).into_iter().for_each(|set| set.traits |= bits);
    set::closure(&tables.sets, &tables.slots.concat()).iter().for_each(|set| add(set, traits::MATTERS));
    for (reserved, bits) in [
        (set::IGNORE, traits::IGNORES),
        (set::REMOVED, traits::REMOVED),
        (set::ASSENT, traits::ASSENTS),
        (set::DENIAL, traits::DENIES),
        (set::INPUT_EXCEPTION, traits::excepts(Side::Input)),
        (set::REPLY_EXCEPTION, traits::excepts(Side::Reply)),
    ] {
        set::closure(&tables.sets, &[reserved]).iter().for_each(|set| add(set, bits | traits::MATTERS));
    }
    let join = |class: Class, member: &Membership| {
        let Class { traits, topics } = sets.get(member.set as usize).copied().unwrap_or_default();
        Class {
            traits: class.traits | traits,
            topics: class.topics | if member.needs == 0 { topics } else { 0 },
        }
    };
    tables.vocabulary.classes.iter().map(|members| members.iter().fold(Class::default(), join)).collect()
}
