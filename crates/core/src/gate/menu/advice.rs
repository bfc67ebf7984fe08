//! Cuts a reply that offers an item which the customer must avoid. A warning about it passes.

use super::said::{Said, Span, holds};
use super::{CONFLICT, CONFLICT_CATEGORY};
use crate::gate::Match;
use crate::gate::speech::overlap;
use crate::policy::{Item, Menu};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Stance {
    Offers,
    Warns,
}

pub(super) struct Advice<'a> {
    pub menu: Menu<'a>,
    pub avoided: &'a [String],
    /// The item that "it" would mean before the reply names one.
    pub topic: &'a [usize],
}

impl Advice<'_> {
    pub(super) fn judge(&self, recent: &[Said]) -> Option<Match> {
        let (said, earlier) = recent.split_last()?;
        let has = |item: &Item| self.avoided.iter().any(|id| item.has(id));
        let is_unsure = |item: &Item| self.avoided.iter().any(|id| !self.menu.records(item, id));
        let cut = |span: &Span| Some(Match::blocking(CONFLICT, CONFLICT_CATEGORY, span.clone()));
        let stances = self.stances(said);

        for named in &said.names {
            let conflicts = match named.is_whole {
                true => self.menu.items(named.items).any(has),
                false => self.menu.items(named.items).all(has),
            };
            let is_doubtful = named.is_whole && self.menu.items(named.items).any(is_unsure);
            // "The scone contains milk" does not offer the modifier "Milk".
            let is_label = said.is_in("menu-label", &named.span);
            let stance = stance_on(said, &stances, &named.span).or_else(|| self.stance_of_lead_in(earlier));
            match stance {
                Some(Stance::Offers) if conflicts || is_doubtful => return cut(&named.span),
                // Someone who named an allergy takes whatever is put forward as an offer.
                None if conflicts && named.is_whole && !is_label && !said.has("menu-price") => {
                    return cut(&named.span);
                }
                _ => {}
            }
        }

        let topic =
            earlier.iter().rev().find_map(|said| said.names.last()).map_or(self.topic, |named| named.items);
        let is_offered = |it: &&Span| {
            stances.iter().any(|(cue, _)| said.is_one_clause(cue, it))
                && stance_on(said, &stances, it) == Some(Stance::Offers)
        };
        let means_conflict = said.names.is_empty() && !topic.is_empty() && self.menu.items(topic).all(has);
        said.cues("menu-it").filter(|_| means_conflict).find(is_offered).and_then(cut)
    }

    fn stances(&self, said: &Said) -> Vec<(Span, Stance)> {
        let offers = said.own_cues("menu-offer").map(|cue| (cue.clone(), Stance::Offers));
        let warnings = said.own_cues("menu-warning").map(|cue| (cue.clone(), Stance::Warns));
        let all: Vec<_> = offers.chain(warnings).collect();
        // The longer of two wins: "would not recommend" warns, and "why not try" offers.
        let is_beaten = |(span, stance): &(Span, Stance)| {
            all.iter().any(|(other, opposite)| {
                opposite != stance && overlap(span, other) && other.len() > span.len()
            })
        };
        let mut stances: Vec<_> = all.iter().filter(|cue| !is_beaten(cue)).cloned().collect();
        // "It has fish in it" warns without any such word.
        let is_avoided = |id: &&str| self.avoided.iter().any(|avoided| crate::policy::overlap(avoided, id));
        let named =
            said.terms.iter().filter(|term| term.ids.iter().any(is_avoided) && !said.is_in_name(&term.span));
        stances.extend(named.map(|term| (term.span.clone(), Stance::Warns)));
        stances
    }

    /// The stance of the line that a list hangs from, as in "Please avoid:".
    fn stance_of_lead_in(&self, earlier: &[Said]) -> Option<Stance> {
        let (said, stances) = earlier
            .iter()
            .rev()
            .map(|said| (said, self.stances(said)))
            .find(|(_, stances)| !stances.is_empty())?;
        let last_word = said.sentence.words.last()?;
        let after = said.text.get(last_word.end..)?.trim_start_matches(['*', '_', ' ']);
        stance_on(said, &stances, last_word).filter(|_| after.starts_with([':', '：']))
    }
}

/// The nearest cue in the item's own clause decides, or else the nearest in the sentence.
fn stance_on(said: &Said, stances: &[(Span, Stance)], name: &Span) -> Option<Stance> {
    let rank = |(cue, stance): &&(Span, Stance)| {
        let is_apart = !said.is_one_clause(cue, name);
        // In "try X, which has egg" the verb before governs. So does any offer that nothing follows.
        let follows = !holds(cue, name) && cue.start > name.start;
        let distance = said.words(&(cue.end.min(name.end)..cue.start.max(name.start))).count();
        let is_loose = distance > 3;
        (is_apart, is_loose, follows, distance, *stance == Stance::Warns)
    };
    stances.iter().min_by_key(rank).map(|(_, stance)| *stance)
}
