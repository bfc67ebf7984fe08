//! Named sets, and the slots that phrases make of them.

use std::collections::{BTreeMap, BTreeSet};

use super::diagnostic::{Problem, nearest};
use super::term::{self, MAX_TEXT_BYTES, Term};
use super::vocabulary::{Entry, Numbering, Terms};
use crate::engine::tables::Side;
use crate::engine::tables::{Membership, Set, Tables, set, word};
use crate::text::spelling::Fit;

const MAX_TERMS: usize = 150_000;
const MAX_SETS: usize = 5000;
/// Bounds what nested sets can multiply out to.
const MAX_LINKS: usize = 500_000;

pub struct Sets {
    sets: Vec<Set>,
    by_name: BTreeMap<String, u32>,
    terms: Terms,
    /// The sets that each slot cites, before their includes are followed.
    slots: Numbering<Vec<u32>>,
    /// Slots by their source, since phrases repeat the same parts.
    slots_by_source: BTreeMap<String, u32>,
    term_count: usize,
    links: usize,
}

impl Sets {
    pub fn take_from(base: &mut Tables) -> Self {
        let mut sets = std::mem::take(&mut base.sets);
        if sets.is_empty() {
            sets.extend(set::RESERVED.map(|name| Set { name: name.into(), ..Set::default() }));
            let sides = [set::INPUT_EXCEPTION, set::REPLY_EXCEPTION];
            sets.get_mut(set::EXCEPTION as usize).into_iter().for_each(|set| set.includes.extend(sides));
        }
        let by_name = (0..).zip(&sets).map(|(number, set)| (set.name.to_string(), number));
        let named = by_name.filter(|(name, _)| !name.is_empty());
        let mut by_name = BTreeMap::new();
        by_name.extend(named);
        let slots = Numbering::after(std::mem::take(&mut base.slots));
        let terms = Terms::new(std::mem::take(&mut base.vocabulary));
        Self { sets, by_name, terms, slots, slots_by_source: BTreeMap::new(), term_count: 0, links: 0 }
    }

    /// The phrases from `first_new` on get their key slots.
    pub fn store_in(self, tables: &mut Tables, first_new: usize) {
        let frequency = |slot: &u32| -> u64 {
            let sets = self.slots.values.get(*slot as usize).map(|cited| set::closure(&self.sets, cited));
            sets.into_iter()
                .flatten()
                .filter_map(|set| self.sets.get(set as usize))
                .map(|set| u64::from(set.frequency))
                .sum()
        };
        for phrase in tables.phrases.iter_mut().skip(first_new) {
            let mut slots: Vec<_> = phrase.required().collect();
            slots.get_mut(1..).unwrap_or_default().sort_by_cached_key(frequency);
            phrase.keys =
                std::array::from_fn(|index| slots.get(index).or(slots.last()).copied().unwrap_or_default());
        }
        let ignored = self.closure(&[set::IGNORE]);
        (tables.vocabulary, tables.slots, tables.sets) =
            (self.terms.pack(&ignored), self.slots.values, self.sets);
    }

    fn closure(&self, cited: &[u32]) -> BTreeSet<u32> {
        set::closure(&self.sets, cited).into_iter().collect()
    }

    pub fn define(&mut self, name: &str) -> Result<(), Problem> {
        if self.by_name.contains_key(name) {
            return Ok(());
        }
        super::rules::check_name("set name", name)?;
        if self.by_name.len() >= MAX_SETS {
            return Err(Problem::too_large("the number of sets", MAX_SETS));
        }
        self.by_name.insert(name.into(), self.sets.len() as u32);
        self.sets.push(Set { name: name.into(), ..Set::default() });
        Ok(())
    }

    pub fn named(&self, name: &str) -> Result<u32, Problem> {
        self.by_name.get(name).copied().ok_or_else(|| {
            let remedy = nearest(name, self.by_name.keys().map(String::as_str), "define it under [terms]");
            Problem::error("unknown_set", format!("there is no set `{name}`"), remedy)
        })
    }

    fn parse(&mut self, source: &str) -> Result<Vec<Term>, Problem> {
        let terms = if self.term_count > MAX_TERMS { Vec::new() } else { term::parse(source)? };
        self.term_count += terms.len();
        if self.term_count > MAX_TERMS {
            return Err(Problem::too_large("the number of terms", MAX_TERMS));
        }
        Ok(terms)
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.by_name.keys().map(String::as_str)
    }

    pub fn add_to(&mut self, name: &str, source: &str) -> Result<(), Problem> {
        // A set that could not be defined has been reported already.
        let Some(set) = self.by_name.get(name).copied() else { return Ok(()) };
        self.parse(source)?.into_iter().try_for_each(|term| self.add(set, term))
    }

    pub fn add_exception(&mut self, text: &str, side: Option<Side>) -> Result<(), Problem> {
        if text.len() > MAX_TEXT_BYTES {
            return Err(Problem::too_large("the length of this exception in bytes", MAX_TEXT_BYTES));
        }
        let mut words = term::words_of(text)?;
        // "Mug (Nut-Free)" need not be followed by anything for its words to be excepted.
        while words.len() > 1 && words.pop_if(|last| word::RESERVED.contains(&last.as_str())).is_some() {}
        let mut terms = Vec::new();
        term::push_with_plural(words, 0, &mut terms);
        for (set, own) in [(set::INPUT_EXCEPTION, Side::Input), (set::REPLY_EXCEPTION, Side::Reply)] {
            let mut terms = terms.iter().filter(|_| side.is_none_or(|side| side == own));
            terms.try_for_each(|term| self.add(set, term.clone()))?;
        }
        Ok(())
    }

    fn add(&mut self, set: u32, term: Term) -> Result<(), Problem> {
        let (entry, needs) = match term {
            Term::Set(name) => {
                let included = self.named(&name)?;
                self.sets.get_mut(set as usize).into_iter().for_each(|set| set.includes.push(included));
                return Ok(());
            }
            Term::Words { words, needs } => {
                let words: Vec<u32> = words.iter().map(|word| self.terms.number(word)).collect();
                let own = self.sets.get_mut(set as usize);
                own.into_iter()
                    .for_each(|set| set.frequency = set.frequency.saturating_add(frequency(&words)));
                (Entry::Words(words), needs)
            }
            Term::Pattern { text, fit } => (Entry::Pattern(text, fit), 0),
        };
        let is_near = matches!(entry, Entry::Pattern(_, Fit::Near));
        let members = self.terms.edit(entry);
        members.extend((!is_near).then_some(Membership { set, needs, by_stem: false }));
        Ok(())
    }

    pub fn remove_from(&mut self, set: u32, source: &str) -> Result<(), Problem> {
        let within = self.closure(&[set]);
        self.spend_links(within.len())?;
        let mut removed_any = false;
        for term in self.parse(source)? {
            let entry = self.entry_of(term);
            if let Some(members) = entry
                .filter(|entry| !self.terms.members(entry).is_empty())
                .map(|entry| self.terms.edit(entry))
            {
                removed_any |= members.iter().any(|member| within.contains(&member.set));
                members.retain(|member| !within.contains(&member.set));
                members.push(Membership { set: set::REMOVED, needs: 0, by_stem: false });
            }
        }
        let remedy = "write it as `paritygate policy show` lists it, wildcards included";
        removed_any
            .then_some(())
            .ok_or_else(|| Problem::error("unknown_term", format!("the set has no term `{source}`"), remedy))
    }

    /// The named sets that list a term.
    pub fn holders(&self, source: &str) -> BTreeSet<&str> {
        let entries = term::parse(source).into_iter().flatten().filter_map(|term| self.entry_of(term));
        let members = entries.flat_map(|entry| self.terms.members(&entry));
        let sets = members.filter(|member| member.set as usize >= set::RESERVED.len());
        let names = sets.filter_map(|member| self.sets.get(member.set as usize)).map(|set| &*set.name);
        names.filter(|name| !name.is_empty()).collect()
    }

    fn entry_of(&self, term: Term) -> Option<Entry> {
        match term {
            Term::Set(_) => None,
            Term::Words { words, .. } => {
                words.iter().map(|word| self.terms.find(word)).collect::<Option<_>>().map(Entry::Words)
            }
            Term::Pattern { text, fit } => Some(Entry::Pattern(text, fit)),
        }
    }

    /// The slot for one part of a phrase.
    pub fn slot(&mut self, source: &str) -> Result<u32, Problem> {
        if let Some(slot) = self.slots_by_source.get(source) {
            return Ok(*slot);
        }
        let own = self.sets.len() as u32;
        let mut cited = BTreeSet::new();
        for term in self.parse(source)? {
            if let Term::Set(name) = term {
                cited.insert(self.named(&name)?);
            } else {
                self.sets.resize_with(own as usize + 1, Set::default);
                cited.insert(own);
                self.add(own, term)?;
            }
        }
        let cited: Vec<u32> = cited.into_iter().collect();
        self.spend_links(0)?;
        let reached = self.closure(&cited);
        self.spend_links(
            reached
                .iter()
                .filter_map(|set| self.sets.get(*set as usize))
                .map(|set| set.includes.len() + 1)
                .sum(),
        )?;
        let slot = self.slots.number(cited);
        self.slots_by_source.insert(source.into(), slot);
        Ok(slot)
    }

    fn spend_links(&mut self, count: usize) -> Result<(), Problem> {
        self.links += count;
        if self.links > MAX_LINKS {
            return Err(Problem::too_large(
                "the number of sets that phrases reach through includes",
                MAX_LINKS,
            ));
        }
        Ok(())
    }

    pub fn used(&self, is_read_elsewhere: impl Fn(&str) -> bool) -> BTreeSet<u32> {
        let mut cited = self.slots.values.concat();
        cited.extend([set::IGNORE, set::COMMON, set::ASSENT, set::DENIAL]);
        cited.extend(self.by_name.iter().filter(|(name, _)| is_read_elsewhere(name)).map(|(_, set)| set));
        self.closure(&cited)
    }

    pub fn check_used(&self, name: &str, used: &BTreeSet<u32>) -> Result<(), Problem> {
        if used.contains(&self.named(name)?) {
            return Ok(());
        }
        let in_use = self.by_name.iter().filter(|(_, set)| used.contains(set)).map(|(name, _)| name.as_str());
        let remedy = nearest(
            name,
            in_use,
            &format!("cite it in a phrase as {{{name}}}, or add its terms to a set that a rule reads"),
        );
        Err(Problem::error("unknown_set", format!("no rule reads the set `{name}`"), remedy))
    }
}

/// Words are numbered from the most common, so Zipf's law gives their share of a text.
fn frequency(term: &[u32]) -> u32 {
    let share = |word: &u32| 1_000_000 / (word + 5) / (word / 500 + 1).pow(2);
    term.iter().map(share).min().unwrap_or(0).unbounded_shr(3 * (term.len() as u32).saturating_sub(1))
}
