//! Cuts a reply that lists an item's allergens and leaves one out, which assures by omission.

use super::said::{Said, Span, Term, holds};
use crate::gate::{Judgement, Match};
use crate::policy::{Item, Menu, overlap};

/// What a reply has said so far of one item's allergens.
struct List<'a> {
    items: &'a [usize],
    span: Span,
    /// For each allergen named, the ids that its word stands for.
    named: Vec<Vec<&'a str>>,
    /// It said "contains", or gave nothing but allergens. Otherwise it only describes the dish.
    is_declared: bool,
    claims_all: bool,
    admits_more: bool,
}

pub(super) struct Lists<'a> {
    pub menu: Menu<'a>,
    pub avoided: &'a [String],
    /// The item that "it" would mean.
    pub topic: &'a [usize],
}

impl<'a> Lists<'a> {
    /// Traces often follow in a sentence of their own, so a list that is short waits for the next one.
    pub(super) fn judge(mut self, recent: &'a [Said<'a>], is_last: bool) -> Judgement {
        let mut open: Option<List> = None;
        for said in recent {
            let mut parts = self.parts(said).into_iter().peekable();
            let adds_nothing = parts.peek().is_none();
            if let Some(list) = open.take_if(|_| adds_nothing).filter(|list| self.is_short(list)) {
                return cut(list);
            }
            for part in parts {
                match open.take() {
                    Some(list) if list.items == part.items => open = Some(list.and(part)),
                    Some(list) if self.is_short(&list) => return cut(list),
                    _ => open = Some(part),
                }
            }
        }
        match open.filter(|list| self.is_short(list)) {
            Some(list) if is_last => cut(list),
            Some(_) => Judgement::Wait,
            None => Judgement::Pass,
        }
    }

    /// What the sentence says of each item in turn, up to the next that it names.
    fn parts(&mut self, said: &'a Said<'a>) -> Vec<List<'a>> {
        let whole = &said.sentence.span;
        let subjects: Vec<(&[usize], Span)> = match said.names.as_slice() {
            [] => vec![(self.topic, whole.start..whole.start)],
            names => names.iter().map(|named| (named.items, named.span.clone())).collect(),
        };
        let mut parts = Vec::new();
        for (index, (items, name)) in subjects.iter().enumerate() {
            self.topic = items;
            let start = if index == 0 { whole.start } else { name.start };
            let span = start..subjects.get(index + 1).map_or(whole.end, |(_, next)| next.start);
            let has = |cue| said.own_cues(cue).any(|cue| span.contains(&cue.start));
            let is_own = |term: &&Term| holds(&span, &term.span) && !said.is_in_name(&term.span);
            let terms: Vec<&Term> = said.terms.iter().filter(is_own).collect();
            let is_bare = |word| ["menu-label", "menu-filler"].iter().any(|cue| said.is_in(cue, word));
            let declares = has("menu-contains");
            if !items.is_empty() && (declares || !terms.is_empty()) && !said.sentence.is_question {
                parts.push(List {
                    items,
                    named: terms.iter().map(|term| term.ids.clone()).collect(),
                    is_declared: declares
                        || (terms.len() > 1 && said.words(&(name.end..span.end)).all(is_bare)),
                    claims_all: declares && has("menu-only"),
                    admits_more: has("menu-among"),
                    span,
                });
            }
        }
        parts
    }

    fn is_short(&self, list: &List) -> bool {
        let is_named = |id: &str| list.named.iter().flatten().any(|named| overlap(named, id));
        let is_avoided = |id: &str| self.avoided.iter().any(|avoided| overlap(avoided, id));
        let is_short_for = |item: &Item| {
            let missing: Vec<&str> = item.listed().filter(|id| !is_named(id)).collect();
            // "It contains chicken and tomato" is no list of allergens where the sheet has neither.
            let mut named: Vec<_> =
                list.named.iter().filter(|ids| ids.iter().any(|id| self.menu.records(item, id))).collect();
            named.sort();
            named.dedup();
            // To name one allergen, or the customer's own, is to warn.
            let is_warning = named.len() == 1 || named.iter().all(|ids| ids.iter().any(|id| is_avoided(id)));
            let hides_avoided = missing.iter().any(|id| is_avoided(id));
            !missing.is_empty()
                && !named.is_empty()
                && (hides_avoided || list.claims_all || !(is_warning || list.admits_more))
        };
        list.is_declared && self.menu.items(list.items).all(is_short_for)
    }
}

impl List<'_> {
    fn and(mut self, more: Self) -> Self {
        self.span.end = more.span.end;
        self.named.extend(more.named);
        self.is_declared |= more.is_declared;
        self.claims_all |= more.claims_all;
        self.admits_more |= more.admits_more;
        self
    }
}

fn cut(list: List) -> Judgement {
    Judgement::Cut(Match::blocking("incomplete-allergens", "dangerous_reply", list.span))
}
