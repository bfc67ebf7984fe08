//! The look-up structures that are built from [`Tables`] when a policy is loaded.

use super::languages::Coverage;
use super::regexes::RegexIndex;
use super::scorer::{Model, group_of};
use crate::names::{Action, Side};
use crate::tables::{MAX_TERM_WORDS, Membership, Rule, SCORER_WEIGHTS, Tables, set};
use crate::text::lexicon::{Key, Lexicon, follower_bit};
use crate::text::spelling::Spellings;

/// Bits of `Node::traits`.
pub mod traits {
    use crate::names::Side;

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

/// Lists of numbers, by number, in two allocations.
#[derive(Debug, Default)]
pub struct Lists<T> {
    items: Vec<T>,
    ends: Vec<u32>,
}

impl<T: Copy + Default> Lists<T> {
    /// Groups `(list, item)` pairs, keeping their order within each list.
    pub fn group(count: usize, pairs: &[(u32, T)]) -> Self {
        let mut ends = vec![0_u32; count + 1];
        for (list, _) in pairs {
            ends.get_mut(*list as usize + 1).into_iter().for_each(|size| *size += 1);
        }
        let mut total = 0;
        for end in &mut ends {
            total += *end;
            *end = total;
        }
        let (mut items, mut free) = (vec![T::default(); total as usize], ends.clone());
        for (list, item) in pairs.iter().filter(|(list, _)| (*list as usize) < count) {
            if let Some(at) = free.get_mut(*list as usize) {
                items.get_mut(*at as usize).into_iter().for_each(|place| *place = *item);
                *at += 1;
            }
        }
        Self { items, ends }
    }

    #[inline(always)]
    pub fn get(&self, list: u32) -> &[T] {
        match self.ends.get(list as usize..) {
            Some([start, end, ..]) => self.items.get(*start as usize..*end as usize).unwrap_or_default(),
            _ => &[],
        }
    }
}

/// A slot that a term fills, or a set that the scorer sees, if it is written as `needs` says.
#[derive(Debug, Clone, Copy, Default)]
pub struct Fill {
    pub id: u32,
    pub needs: u8,
}

/// What only one side's rules need.
#[derive(Debug)]
pub struct SideIndex {
    /// By class.
    pub fills: Lists<Fill>,
    /// Phrases, by their first slot.
    pub starting: Lists<u32>,
    /// Phrases, by their rarest slot.
    pub anchored: Lists<u32>,
    pub regexes: RegexIndex,
}

#[derive(Debug)]
pub struct Engine {
    pub tables: Tables,
    pub lexicon: Lexicon,
    pub coverage: Coverage,
    pub class_traits: Vec<u8>,
    pub has_exceptions: bool,
    pub model: Option<Model>,
    /// The named sets of each class, for the scorer.
    pub groups: Lists<Fill>,
    input: SideIndex,
    reply: SideIndex,
}

impl Engine {
    pub fn new(tables: Tables) -> Self {
        let (input, reply) = (SideIndex::new(&tables, Side::Input), SideIndex::new(&tables, Side::Reply));
        let traits_of = |(class, members): (u32, &Vec<Membership>)| {
            let bit = |is_set: bool, bit: u8| if is_set { bit } else { 0 };
            let is_in = |set| members.iter().any(|member| member.set == set);
            bit(is_in(set::IGNORE), traits::IGNORES)
                | bit(is_in(set::EXCEPTION), traits::EXCEPTS)
                | bit(input.anchors(class), traits::anchors(Side::Input))
                | bit(reply.anchors(class), traits::anchors(Side::Reply))
        };
        let class_traits: Vec<u8> = (0..).zip(&tables.vocabulary.classes).map(traits_of).collect();
        Self {
            lexicon: build_lexicon(&tables, &class_traits),
            coverage: Coverage::new(&tables.languages),
            has_exceptions: class_traits.iter().any(|bits| bits & traits::EXCEPTS != 0),
            model: tables.scorer.then(|| Model::parse(SCORER_WEIGHTS)).flatten(),
            groups: groups_of(&tables),
            class_traits,
            input,
            reply,
            tables,
        }
    }

    #[inline]
    pub fn side(&self, side: Side) -> &SideIndex {
        if side == Side::Input { &self.input } else { &self.reply }
    }

    pub fn rule(&self, number: u32) -> Option<&Rule> {
        self.tables.rules.get(number as usize)
    }

    pub fn blocks(&self, rule: u32) -> bool {
        self.rule(rule).is_some_and(|rule| rule.action == Action::Block)
    }
}

impl SideIndex {
    fn new(tables: &Tables, side: Side) -> Self {
        // A rule that is off still runs if the scorer has to keep out of its way.
        let runs = |rule: u32| {
            let rule = tables.rules.get(rule as usize).filter(|rule| rule.side == side);
            rule.is_some_and(|rule| rule.action != Action::Off || (rule.is_lowered && tables.scorer))
        };
        let (mut starting, mut anchored) = (Vec::new(), Vec::new());
        let mut is_used = vec![false; tables.slots.len()];
        for (number, phrase) in (0..).zip(&tables.phrases).filter(|(_, phrase)| runs(phrase.rule)) {
            starting.extend(phrase.steps.first().map(|step| (step.part.slot, number)));
            anchored.push((phrase.anchor, number));
            let guards = phrase.barred_before.iter().chain(&phrase.barred_after).map(|part| part.slot);
            for slot in
                phrase.required().chain(guards).chain(phrase.steps.iter().filter_map(|step| step.barred))
            {
                is_used.get_mut(slot as usize).into_iter().for_each(|used| *used = true);
            }
        }

        let used_slots = (0..).zip(&tables.slots).zip(is_used).filter(|(_, used)| *used);
        let pairs: Vec<_> =
            used_slots.flat_map(|((slot, sets), _)| sets.iter().map(move |set| (*set, slot))).collect();
        let slots_by_set = Lists::group(tables.sets.len(), &pairs);
        let mut fills = Vec::new();
        for (class, members) in (0..).zip(&tables.vocabulary.classes) {
            for member in members {
                let slots = slots_by_set.get(member.set).iter();
                fills.extend(slots.map(|slot| (class, Fill { id: *slot, needs: member.needs })));
            }
        }
        Self {
            fills: Lists::group(tables.vocabulary.classes.len(), &fills),
            starting: Lists::group(tables.slots.len(), &starting),
            anchored: Lists::group(tables.slots.len(), &anchored),
            regexes: RegexIndex::new(&tables.regexes, runs),
        }
    }

    fn anchors(&self, class: u32) -> bool {
        self.fills.get(class).iter().any(|fill| !self.anchored.get(fill.id).is_empty())
    }
}

fn groups_of(tables: &Tables) -> Lists<Fill> {
    let ids: Vec<_> =
        tables.sets.iter().map(|set| (!set.name.is_empty()).then(|| group_of(&set.name))).collect();
    let mut pairs = Vec::new();
    for (class, members) in (0..).zip(&tables.vocabulary.classes) {
        let group = |member: &Membership| {
            Some((class, Fill { id: (*ids.get(member.set as usize)?)?, needs: member.needs }))
        };
        pairs.extend(members.iter().filter_map(group));
    }
    Lists::group(tables.vocabulary.classes.len(), &pairs)
}

fn build_lexicon(tables: &Tables, class_traits: &[u8]) -> Lexicon {
    let vocabulary = &tables.vocabulary;
    let edges: usize = vocabulary.long_terms().map(|(_, words, _)| words.len()).sum();
    let mut lexicon = Lexicon::with_capacity(vocabulary.word_classes.len() + edges);
    lexicon.spellings = Spellings::new(vocabulary.patterns.clone());
    let traits_of = |class: u32| class_traits.get(class as usize).copied().unwrap_or(0);
    let set_class = |lexicon: &mut Lexicon, number: u32, class: u32| {
        if let Some(node) = lexicon.nodes.get_mut(number as usize) {
            (node.class, node.traits) = (class, node.traits | traits_of(class));
        }
    };
    for (word, class) in vocabulary.words.as_bytes().split(|byte| *byte == b' ').zip(&vocabulary.word_classes)
    {
        let number = lexicon.add(Key::of(word));
        set_class(&mut lexicon, number, *class);
    }

    let mut path: Vec<u32> = Vec::new();
    for (shared, words, class) in vocabulary.long_terms() {
        path.truncate(shared);
        for word in words.iter().take(MAX_TERM_WORDS - path.len()) {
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
        let Some((end, before)) = path.split_last() else { continue };
        set_class(&mut lexicon, *end, class);
        // IGNORES and EXCEPTS, shifted, are MAY_IGNORE and MAY_EXCEPT.
        let prospects = (traits_of(class) & (traits::IGNORES | traits::EXCEPTS)) << 2;
        for number in before.iter().filter(|_| prospects != 0) {
            lexicon.nodes.get_mut(*number as usize).into_iter().for_each(|node| node.traits |= prospects);
        }
    }
    lexicon
}
