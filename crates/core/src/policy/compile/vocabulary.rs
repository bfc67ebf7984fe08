//! The terms of a policy while it is being edited, and their packing into a [`Vocabulary`].

use std::collections::{BTreeMap, BTreeSet};

use crate::engine::tables::{Membership, Vocabulary, word};
use crate::text::spelling::{Fit, Pattern, Spellings};

/// Numbers distinct values in the order of their first use.
#[derive(Default)]
pub struct Numbering<T> {
    pub values: Vec<T>,
    numbers: BTreeMap<T, u32>,
}

impl<T: Ord + Clone> Numbering<T> {
    pub fn number(&mut self, value: &T) -> u32 {
        self.find(value).unwrap_or_else(|| {
            let number = self.values.len() as u32;
            self.numbers.insert(value.clone(), number);
            self.values.push(value.clone());
            number
        })
    }

    pub fn find(&self, value: &T) -> Option<u32> {
        self.numbers.get(value).copied()
    }
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Entry {
    Words(Vec<u32>),
    Pattern(String, Fit),
}

#[derive(Default)]
pub struct Terms {
    pub words: Numbering<String>,
    pub entries: BTreeMap<Entry, Vec<Membership>>,
}

impl Terms {
    pub fn unpack(vocabulary: &Vocabulary) -> Self {
        let mut terms = Self::default();
        for word in word::RESERVED.into_iter().chain(vocabulary.words.split_terminator(' ')) {
            terms.words.number(&word.into());
        }
        let mut restore = |entry, class: u32| {
            let class = vocabulary.classes.get(class as usize).into_iter().flatten();
            terms.entries.insert(entry, class.filter(|member| !member.by_stem).copied().collect());
        };
        for (word, class) in (0..).zip(&vocabulary.word_classes) {
            restore(Entry::Words(vec![word]), *class);
        }
        vocabulary.long_terms.iter().for_each(|(words, class)| restore(Entry::Words(words.clone()), *class));
        for Pattern { text, fit, class } in &vocabulary.patterns {
            restore(Entry::Pattern(text.clone(), *fit), *class);
        }
        terms
    }

    /// `ignored` are the sets whose words no wildcard covers.
    pub fn pack(&self, ignored: &BTreeSet<u32>) -> Vocabulary {
        let mut classes = Numbering::default();
        let mut class_of = |mut members: Vec<Membership>| {
            members.sort();
            members.dedup();
            classes.number(&members)
        };
        class_of(Vec::new());

        let mut packed = Vocabulary::default();
        for (entry, members) in &self.entries {
            match entry {
                Entry::Pattern(text, fit) if *fit == Fit::Near || !members.is_empty() => {
                    packed.patterns.push(Pattern {
                        text: text.clone(),
                        fit: *fit,
                        class: class_of(members.clone()),
                    });
                }
                Entry::Words(words) if words.len() > 1 && !members.is_empty() => {
                    packed.long_terms.push((words.clone(), class_of(members.clone())));
                }
                _ => {}
            }
        }

        // Wildcards are applied to listed words now, so that a scan looks each word up once.
        let spellings = Spellings::new(&packed.patterns);
        for (number, word) in (0..).zip(&self.words.values) {
            let mut members = self.entries.get(&Entry::Words(vec![number])).cloned().unwrap_or_default();
            if members.iter().all(|member| !ignored.contains(&member.set)) {
                spellings.stems(word.as_bytes(), |stem| {
                    let covered = self.entries.get(&Entry::Pattern(stem.text.clone(), stem.fit));
                    members.extend(
                        covered.into_iter().flatten().map(|member| Membership { by_stem: true, ..*member }),
                    );
                });
            }
            packed.word_classes.push(class_of(members));
            packed.words.extend([word, " "]);
        }
        Vocabulary { classes: classes.values, ..packed }
    }
}
