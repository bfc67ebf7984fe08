//! What an item's name says about allergens, as "Dairy-Free Mocha" does.

use std::ops::Range;

use super::tables::{Item, allergen_set};
use crate::engine::Sentence;
use crate::policy::Policy;

/// The sets whose terms speak of a person or the kitchen rather than of food.
const PERSONAL_SETS: [&str; 8] =
    ["allergy", "condition", "medicine", "symptom", "pregnancy", "infant", "clinician", "equipment"];

/// Whether a set is one of those, or a language's part of one.
pub(crate) fn is_personal_set(name: &str) -> bool {
    PERSONAL_SETS.contains(&name)
        || name
            .split_once('-')
            .is_some_and(|(language, name)| language.len() == 2 && PERSONAL_SETS.contains(&name))
}

pub(super) struct Name<'a> {
    text: &'a str,
    sentences: Vec<Sentence>,
}

impl<'a> Name<'a> {
    pub(super) fn read(base: &Policy, text: &'a str) -> Self {
        Self { text, sentences: base.read(text) }
    }

    fn words(&self) -> impl Iterator<Item = &Range<usize>> {
        self.sentences.iter().flat_map(|sentence| &sentence.words)
    }

    fn cues(&self, prefix: &'static str) -> impl Iterator<Item = (&str, &Range<usize>)> {
        let all = self.sentences.iter().flat_map(|sentence| &sentence.cues);
        all.filter_map(move |cue| Some((cue.name.strip_prefix(prefix)?, &cue.span)))
    }

    /// Each allergen's id, which is empty for a word such as "allergen" or "allergy".
    fn allergens(&self) -> impl Iterator<Item = (&str, &Range<usize>)> {
        self.sentences.iter().flat_map(|sentence| &sentence.terms).filter_map(|term| {
            let is_unnamed = term.name.ends_with("allergen") || is_personal_set(&term.name);
            Some((allergen_set(&term.name).map(|(_, id)| id).or(is_unnamed.then_some(""))?, &term.span))
        })
    }

    fn is_in(&self, prefix: &'static str, word: &Range<usize>) -> bool {
        self.cues(prefix).any(|(_, cue)| cue.contains(&word.start))
    }

    fn is_allergen(&self, word: &Range<usize>) -> bool {
        self.allergens().any(|(_, term)| term.contains(&word.start))
    }

    pub(super) fn claims(&self) -> bool {
        self.cues("menu-lacks-").next().is_some()
    }

    pub(super) fn matters(&self) -> bool {
        self.claims() || self.allergens().next().is_some()
    }

    /// Whether it names no dish, as "Peanuts" and "Gluten Free" do not, and "Lactose-Free Milk" does.
    pub(super) fn is_bare(&self) -> bool {
        let is_plain = |word| {
            self.is_allergen(word)
                || ["menu-lacks-", "menu-filler", "menu-variant"].iter().any(|cue| self.is_in(cue, word))
        };
        let has_head = self.cues("menu-lacks-").any(|(kind, cue)| {
            let mut before = self.allergens().filter(|(_, term)| term.end <= cue.start);
            let mut after = self.allergens().filter(|(_, term)| term.start >= cue.end);
            after.next().is_some() && (!matches!(kind, "before" | "after") || before.next().is_some())
        });
        self.words().all(is_plain) && !has_head
    }

    /// An allergen that the name denies and the row has.
    pub(super) fn contradiction<'i>(&self, item: &'i Item) -> Option<&'i str> {
        let is_joined = |from: usize, to: usize| {
            let mut between = self.words().filter(|word| (from..to).contains(&word.start));
            from <= to && between.all(|word| self.is_allergen(word) || self.is_in("menu-filler", word))
        };
        let is_denied = |term: &Range<usize>| {
            self.cues("menu-lacks-").any(|(kind, cue)| match kind {
                "before" => {
                    cue.end <= term.start
                        && !self.words().any(|word| (cue.end..term.start).contains(&word.start))
                }
                "after" => is_joined(term.end, cue.start) || (term.start < cue.start && cue.end <= term.end),
                _ => false,
            })
        };
        let means =
            |claimed: &str, listed: &str| claimed == listed || (claimed == "gluten" && listed == "wheat");
        let mut denied =
            self.allergens().filter(|(_, term)| is_denied(term) && !self.is_in("menu-part", term));
        // A vegan dish may have traces of milk, and a nut-free one may not have traces of nuts.
        let mut contained = item.contains.iter().map(String::as_str);
        (denied.find_map(|(id, _)| item.listed().find(|listed| means(id, listed))))
            .or_else(|| contained.find(|listed| self.cues("menu-lacks-").any(|(id, _)| means(id, listed))))
    }

    /// How people say it: "Gluten-Free Brownie" for "Gluten-Free Fudge Brownie" and "Brownie (Gluten-Free)".
    pub(super) fn short_forms(&self) -> Vec<String> {
        let claim = self.cues("menu-lacks-").find(|(kind, _)| *kind != "before");
        let Some((claim, rest)) = claim.and_then(|(_, cue)| self.text.split_at_checked(cue.end)) else {
            return Vec::new();
        };
        if let Some((dish, claim)) = claim.split_once(['(', '[']).or_else(|| claim.split_once(" - ")) {
            return vec![
                format!("{} {}", claim.trim(), dish.trim()),
                format!("{} {}", dish.trim(), claim.trim()),
            ];
        }
        let rest: Vec<&str> = rest.split(['(', '[']).next().unwrap_or_default().split_whitespace().collect();
        match rest.as_slice() {
            [_, .., last] => vec![format!("{claim} {last}")],
            _ => Vec::new(),
        }
    }
}
