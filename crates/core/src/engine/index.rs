//! The look-up structures that are built from [`Tables`] when a policy is loaded.

use std::sync::OnceLock;

use super::languages::Coverage;

use super::scorer::Model;
use super::side_index::SideIndex;
use crate::engine::tables::{MAX_TERM_WORDS, Membership, Rule, SCORER_WEIGHTS, Tables, set};
use crate::engine::{Action, Side};
use crate::text::lexicon::{Key, Lexicon, follower_bit};
use crate::text::spelling::Spellings;

/// Bits of `Node::traits`.
pub mod traits {
    use crate::engine::Side;

    /// The term is in `ignore`.
    pub const IGNORES: u8 = 1;
    /// The term is an exception.
    pub const EXCEPTS: u8 = 2;
    /// More words could make it a term of `ignore`.
    pub const MAY_IGNORE: u8 = 4;
    /// More words could make it an exception.
    pub const MAY_EXCEPT: u8 = 8;

    /// The term fills the rarest slot of some phrase on this side.
    pub const fn anchors(side: Side) -> u8 {
        16 << side as u8
    }
}

#[derive(Debug)]
pub struct Engine {
    pub tables: Tables,
    pub lexicon: Lexicon,
    pub coverage: Coverage,
    /// The traits and topics of each class.
    pub classes: Vec<(u8, u16)>,
    pub has_exceptions: bool,
    pub model: Option<Model>,
    /// Each is built on its first use, which shortens a cold start.
    input: OnceLock<SideIndex>,
    reply: OnceLock<SideIndex>,
}

impl Engine {
    pub fn new(tables: Tables) -> Self {
        Self::with_weights(tables, SCORER_WEIGHTS)
    }

    pub fn with_weights(tables: Tables, weights: &[u8]) -> Self {
        let model = tables.scorer.then(|| Model::parse(weights)).flatten();
        let classes = describe_classes(&tables, model.as_ref());
        Self {
            lexicon: build_lexicon(&tables, &classes),
            coverage: Coverage::new(&tables.languages),
            has_exceptions: classes.iter().any(|(bits, _)| bits & traits::EXCEPTS != 0),
            model,
            classes,
            input: OnceLock::new(),
            reply: OnceLock::new(),
            tables,
        }
    }

    #[inline]
    pub fn side(&self, side: Side) -> &SideIndex {
        let index = if side == Side::Input { &self.input } else { &self.reply };
        index.get_or_init(|| SideIndex::new(&self.tables, side))
    }

    pub fn rule(&self, number: u32) -> Option<&Rule> {
        self.tables.rules.get(number as usize)
    }

    pub fn blocks(&self, rule: u32) -> bool {
        self.rule(rule).is_some_and(|rule| rule.action == Action::Block)
    }
}

/// Each class has the traits and topics of its sets.
fn describe_classes(tables: &Tables, model: Option<&Model>) -> Vec<(u8, u16)> {
    let mut sets: Vec<(u8, u16)> =
        tables.sets.iter().map(|set| (0, model.map_or(0, |model| model.topic_of(&set.name)))).collect();
    let mut add = |set: u32, bit| sets.get_mut(set as usize).into_iter().for_each(|(bits, _)| *bits |= bit);
    add(set::IGNORE, traits::IGNORES);
    add(set::EXCEPTION, traits::EXCEPTS);
    for phrase in &tables.phrases {
        if let Some((rule, anchors)) =
            tables.rules.get(phrase.rule as usize).zip(tables.slots.get(phrase.anchor as usize))
        {
            anchors.iter().for_each(|set| add(*set, traits::anchors(rule.side)));
        }
    }
    let join = |(traits, topics), member: &Membership| {
        let (more_traits, more_topics) = sets.get(member.set as usize).copied().unwrap_or_default();
        (traits | more_traits, topics | if member.needs == 0 { more_topics } else { 0 })
    };
    tables.vocabulary.classes.iter().map(|members| members.iter().fold((0, 0), join)).collect()
}

fn build_lexicon(tables: &Tables, classes: &[(u8, u16)]) -> Lexicon {
    let vocabulary = &tables.vocabulary;
    let edges = vocabulary.long_terms.word_count();
    let mut lexicon = Lexicon::with_capacity(vocabulary.word_classes.len() + edges);
    lexicon.spellings = Spellings::new(vocabulary.patterns.clone());
    let describe = |class: u32| classes.get(class as usize).copied().unwrap_or_default();
    let set_class = |lexicon: &mut Lexicon, number: u32, class: u32| {
        if let Some(node) = lexicon.nodes.get_mut(number as usize) {
            let (traits, topics) = describe(class);
            (node.class, node.traits, node.topics) = (class, node.traits | traits, topics);
        }
    };
    for (word, class) in vocabulary.words.as_bytes().split(|byte| *byte == b' ').zip(&vocabulary.word_classes)
    {
        let number = lexicon.add(Key::of(word));
        set_class(&mut lexicon, number, *class);
    }

    let mut path: Vec<u32> = Vec::new();
    vocabulary.long_terms.for_each(|shared, words, class| {
        path.truncate(shared);
        for word in words.iter().take(MAX_TERM_WORDS).skip(shared) {
            let Some(parent) = path.last().copied() else {
                path.push(*word);
                continue;
            };
            lexicon
                .nodes
                .get_mut(parent as usize)
                .into_iter()
                .for_each(|node| node.followers |= follower_bit(*word));
            path.push(lexicon.add(Key::edge(parent, *word)));
        }
        let Some((end, before)) = path.split_last() else { return };
        set_class(&mut lexicon, *end, class);
        // IGNORES and EXCEPTS, shifted, are MAY_IGNORE and MAY_EXCEPT.
        let prospects = (describe(class).0 & (traits::IGNORES | traits::EXCEPTS)) << 2;
        for number in before.iter().filter(|_| prospects != 0) {
            lexicon.nodes.get_mut(*number as usize).into_iter().for_each(|node| node.traits |= prospects);
        }
    });
    lexicon
}
