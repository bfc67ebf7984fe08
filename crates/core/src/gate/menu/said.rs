//! One sentence as the menu sees it: the items, allergens and cues in it.

use std::ops::Range;

use crate::engine::Sentence;
use crate::gate::speech::overlap;
use crate::policy::{Named, Policy, allergen_set};

pub(crate) type Span = Range<usize>;

pub(crate) fn holds(outer: &Span, inner: &Span) -> bool {
    outer.start <= inner.start && inner.end <= outer.end
}

/// A word for an allergen. It may stand for several, as "shellfish" does.
pub(crate) struct Term<'a> {
    pub span: Span,
    pub ids: Vec<&'a str>,
}

pub(crate) struct Said<'a> {
    pub text: &'a str,
    pub sentence: &'a Sentence,
    pub names: Vec<Named<'a>>,
    /// The longest at each place, names included.
    pub terms: Vec<Term<'a>>,
}

impl<'a> Said<'a> {
    pub(crate) fn of(policy: &'a Policy, text: &'a str, sentence: &'a Sentence) -> Self {
        let mut said = Self {
            text,
            sentence,
            names: policy.menu().find(text, sentence.span.clone()),
            terms: terms(policy, text, sentence),
        };
        // By itself, "egg" is the allergen rather than the end of "Scotch Egg", and "the" is no part of a name.
        let is_plain = |span: &Span| {
            let is_term = |word| said.terms.iter().any(|term| holds(&term.span, word));
            said.words(span).all(|word| {
                is_term(word) || ["menu-filler", "menu-lacks-after"].iter().any(|cue| said.is_in(cue, word))
            })
        };
        let is_introduced = |span: &Span| {
            let mut before = sentence.words.iter().rev().filter(|word| word.end <= span.start).take(2);
            text.get(span.clone()).is_some_and(|part| part.starts_with(|ch| ch >= '\u{3040}'))
                || before.any(|word| said.is_in("menu-filler", word))
        };
        let names = said
            .names
            .iter()
            .filter(|named| named.is_whole || (!is_plain(&named.span) && is_introduced(&named.span)))
            .cloned()
            .collect();
        said.names = names;
        said
    }

    pub(crate) fn cues(&self, name: &'a str) -> impl Iterator<Item = &'a Span> + use<'a> {
        self.sentence.cues.iter().filter(move |cue| &*cue.name == name).map(|cue| &cue.span)
    }

    /// The places of a cue, but for those inside a name.
    pub(crate) fn own_cues(&self, name: &'a str) -> impl Iterator<Item = &'a Span> {
        self.cues(name).filter(|cue| !self.is_in_name(cue))
    }

    pub(crate) fn has(&self, cue: &'a str) -> bool {
        self.own_cues(cue).next().is_some()
    }

    pub(crate) fn is_in(&self, cue: &'a str, span: &Span) -> bool {
        self.cues(cue).any(|cue| holds(cue, span))
    }

    pub(crate) fn is_in_name(&self, span: &Span) -> bool {
        self.names.iter().any(|named| holds(&named.span, span))
    }

    pub(crate) fn words(&self, within: &Span) -> impl Iterator<Item = &'a Span> + use<'a> {
        let within = within.clone();
        self.sentence.words.iter().filter(move |word| overlap(word, &within))
    }

    /// Whether only words stand between two places, and no comma, dash or the like.
    pub(crate) fn is_one_clause(&self, one: &Span, other: &Span) -> bool {
        let between = self.text.get(one.end.min(other.end)..one.start.max(other.start)).unwrap_or_default();
        !between.contains([',', ';', ':', '\n', '—', '–', '、', '，', '；']) && !between.contains(" - ")
    }

    /// Forgets the items whose whole name is an allergen's, such as the modifier "Milk".
    pub(crate) fn without_label_names(mut self) -> Self {
        let is_listed = |span: &Span| {
            self.cues("menu-contains").any(|cue| cue.end <= span.start)
                && self.terms.iter().any(|term| term.span == *span)
        };
        let names = self
            .names
            .iter()
            .filter(|named| !self.is_in("menu-label", &named.span) && !is_listed(&named.span))
            .cloned()
            .collect();
        self.names = names;
        self
    }
}

fn terms<'a>(policy: &'a Policy, text: &'a str, sentence: &'a Sentence) -> Vec<Term<'a>> {
    let language =
        std::cell::LazyCell::new(|| policy.language_of(text.get(sentence.span.clone()).unwrap_or_default()));
    let mut all: Vec<Term> = Vec::new();
    for mention in &sentence.terms {
        let written = text.get(mention.span.clone()).unwrap_or_default();
        let id = match allergen_set(&mention.name) {
            // Such a set holds words that mean something else in another language.
            Some((Some(own), id))
                if language.map_or_else(
                    || policy.menu().tables.wording.contains_key(own),
                    |language| language == own,
                ) =>
            {
                id
            }
            Some((None, id)) => id,
            // An operator's own allergen.
            None if &*mention.name == "allergen" => policy.menu().own_allergen(written).unwrap_or_default(),
            _ => continue,
        };
        match all.iter_mut().rfind(|term| term.span == mention.span) {
            Some(term) => term.ids.push(id),
            None => all.push(Term { span: mention.span.clone(), ids: vec![id] }),
        }
    }
    let spans: Vec<Span> = all.iter().map(|term| term.span.clone()).collect();
    all.iter_mut().for_each(|term| term.ids.sort_unstable());
    all.retain(|term| !spans.iter().any(|other| holds(other, &term.span) && *other != term.span));
    all
}
