//! Edits the terms of a compiled [`Vocabulary`], at a cost that follows the size of the change.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::Hash;

use rustc_hash::FxHashMap;

use super::forks::Forks;
use crate::engine::tables::{Membership, Vocabulary, word};
use crate::text::lexicon::Key;
use crate::text::spelling::{Fit, Pattern, Spellings};

/// Numbers distinct values in the order of their first use.
#[derive(Default)]
pub struct Numbering<T> {
    pub values: Vec<T>,
    numbers: FxHashMap<T, u32>,
}

impl<T: Hash + Eq + Clone> Numbering<T> {
    /// `values` keep their numbers, and are not looked for again.
    pub fn after(values: Vec<T>) -> Self {
        Self { values, numbers: FxHashMap::default() }
    }

    pub fn number(&mut self, value: T) -> u32 {
        *self.numbers.entry(value).or_insert_with_key(|value| {
            self.values.push(value.clone());
            self.values.len() as u32 - 1
        })
    }
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Entry {
    Words(Vec<u32>),
    Pattern(String, Fit),
}

pub struct Terms {
    base: Vocabulary,
    long_terms: Forks,
    numbers: FxHashMap<Key, u32>,
    /// All the sets of each entry that has changed.
    changed: BTreeMap<Entry, Vec<Membership>>,
}

impl Terms {
    pub fn new(mut base: Vocabulary) -> Self {
        base.classes.resize(base.classes.len().max(1), Vec::new());
        let mut numbers = FxHashMap::with_capacity_and_hasher(base.word_classes.len(), Default::default());
        numbers.extend(base.spellings().map(Key::of).zip(0..));
        let mut terms =
            Self { long_terms: Forks::of(&base.long_terms), base, numbers, changed: BTreeMap::new() };
        word::RESERVED.iter().for_each(|word| _ = terms.number(word));
        terms
    }

    pub fn number(&mut self, word: &str) -> u32 {
        *self.numbers.entry(Key::of(word.as_bytes())).or_insert_with(|| {
            self.base.words.extend([word, " "]);
            self.base.word_classes.push(0);
            let number = self.base.word_classes.len() as u32 - 1;
            // A wildcard may cover it.
            self.changed.insert(Entry::Words(vec![number]), Vec::new());
            number
        })
    }

    pub fn find(&self, word: &str) -> Option<u32> {
        self.numbers.get(&Key::of(word.as_bytes())).copied()
    }

    /// The sets that list an entry, which leaves out those of a wildcard that covers it.
    pub fn members(&self, entry: &Entry) -> Vec<Membership> {
        let Vocabulary { word_classes, patterns, classes, .. } = &self.base;
        let class = || match entry {
            Entry::Words(words) => match words.as_slice() {
                [word] => word_classes.get(*word as usize).copied(),
                _ => self.long_terms.find(words),
            },
            Entry::Pattern(text, fit) => {
                let place =
                    patterns.binary_search_by_key(&(text, *fit), |pattern| (&pattern.text, pattern.fit));
                Some(patterns.get(place.ok()?)?.class)
            }
        };
        let members = self.changed.get(entry).or_else(|| classes.get(class()? as usize));
        members.into_iter().flatten().filter(|member| !member.by_stem).copied().collect()
    }

    pub fn edit(&mut self, entry: Entry) -> &mut Vec<Membership> {
        let members = if self.changed.contains_key(&entry) { Vec::new() } else { self.members(&entry) };
        self.changed.entry(entry).or_insert(members)
    }

    /// `ignored` are the sets whose words no wildcard covers.
    pub fn pack(mut self, ignored: &BTreeSet<u32>) -> Vocabulary {
        self.touch_covered_words();
        let mut packed = self.base;
        let mut classes = Numbering::after(std::mem::take(&mut packed.classes));
        let class_of = |classes: &mut Numbering<_>, mut members: Vec<Membership>| {
            members.sort();
            members.dedup();
            if members.is_empty() { 0 } else { classes.number(members) }
        };
        let mut patterns: BTreeMap<_, _> =
            packed.patterns.drain(..).map(|old| ((old.text, old.fit), old.class)).collect();
        let (mut words, mut long_terms) = (Vec::new(), Vec::new());
        for (entry, members) in self.changed {
            match entry {
                Entry::Pattern(text, fit) => {
                    _ = patterns.insert((text, fit), class_of(&mut classes, members))
                }
                Entry::Words(term) => match term.as_slice() {
                    [word] => words.push((*word as usize, members)),
                    _ => long_terms.push((term, class_of(&mut classes, members))),
                },
            }
        }
        let patterns = patterns.into_iter().map(|((text, fit), class)| Pattern { text, fit, class });
        packed.patterns = patterns.filter(|pattern| pattern.class != 0 || pattern.fit == Fit::Near).collect();
        packed.long_terms = self.long_terms.into_graph(&long_terms);

        // Wildcards are applied to listed words now, so that a scan looks each word up once.
        let stems = Spellings::new(&packed.patterns);
        let spellings: Vec<&[u8]> = packed.words.as_bytes().split(|byte| *byte == b' ').collect();
        for (number, mut members) in words {
            if let Some(word) =
                spellings.get(number).filter(|_| members.iter().all(|member| !ignored.contains(&member.set)))
            {
                stems.stems(word, |stem| {
                    let covering = classes.values.get(stem.class as usize).into_iter().flatten();
                    members.extend(covering.map(|member| Membership { by_stem: true, ..*member }));
                });
            }
            let class = class_of(&mut classes, members);
            packed.word_classes.get_mut(number).into_iter().for_each(|old| *old = class);
        }
        Vocabulary { classes: classes.values, ..packed }
    }

    /// The listed words that a changed wildcard covers have changed too.
    fn touch_covered_words(&mut self) {
        let pattern = |entry: &Entry| match entry {
            Entry::Pattern(text, fit) => Some(Pattern { text: text.clone(), fit: *fit, class: 0 }),
            Entry::Words(_) => None,
        };
        let patterns: Vec<Pattern> = self.changed.keys().filter_map(pattern).collect();
        if !patterns.is_empty() {
            let stems = Spellings::new(&patterns);
            let covered = (0..).zip(self.base.spellings()).filter(|(_, word)| stems.has_stem(word));
            let covered: Vec<u32> = covered.map(|(number, _)| number).collect();
            covered.into_iter().for_each(|number| _ = self.edit(Entry::Words(vec![number])));
        }
    }
}
