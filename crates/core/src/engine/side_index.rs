//! Which phrases a term concerns, on one side.

use super::collections::{Bits, Lists};
use super::regexes::RegexIndex;
use crate::engine::tables::Tables;
use crate::engine::{Action, Side};

/// A slot that a term fills, if it is written as `needs` says.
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
    /// By class: the phrases whose rarest slot it fills, and where their two bits of `partnered` start.
    pub anchored: Lists<(u32, Option<u8>)>,
    /// By class: the partners that it fills.
    pub partnered: Vec<Bits>,
    /// By class: the slots that it fills.
    slot_bits: Vec<Bits>,
    pub regexes: RegexIndex,
}

impl SideIndex {
    #[cold]
    pub fn new(tables: &Tables, side: Side) -> Self {
        // A rule that is off still runs if the scorer has to keep out of its way.
        let runs = |rule: u32| {
            let rule = tables.rules.get(rule as usize).filter(|rule| rule.side == side);
            rule.is_some_and(|rule| rule.action != Action::Off || (rule.is_lowered && tables.scorer))
        };
        let (mut starting, mut anchored, mut partners) = (Vec::new(), Vec::new(), Vec::new());
        let mut is_used = vec![false; tables.slots.len()];
        for (number, phrase) in (0..).zip(&tables.phrases).filter(|(_, phrase)| runs(phrase.rule)) {
            starting.extend(phrase.steps.first().map(|step| (step.part.slot, number)));
            let lane = phrase.partners.map(|slots| {
                let lane = partners.len() as u8;
                partners.extend([(slots[0], lane), (slots[1], lane | 1)]);
                lane
            });
            anchored.push((phrase.anchor, (number, lane)));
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
        let class_count = tables.vocabulary.classes.len();
        let by_anchor = Lists::group(tables.slots.len(), &anchored);
        let mut by_partner = vec![Bits::default(); tables.slots.len()];
        for (slot, lane) in partners {
            by_partner.get_mut(slot as usize).into_iter().for_each(|bits| bits.insert(lane.into()));
        }
        let mut slot_bits = vec![Bits::default(); class_count];
        let mut partnered = slot_bits.clone();
        anchored.clear();
        for (class, fill) in &fills {
            anchored.extend(by_anchor.get(fill.id).iter().map(|phrase| (*class, *phrase)));
            slot_bits.get_mut(*class as usize).into_iter().for_each(|bits| bits.insert(fill.id));
            if let Some((bits, more)) =
                partnered.get_mut(*class as usize).zip(by_partner.get(fill.id as usize))
            {
                *bits = bits.union(more);
            }
        }
        Self {
            slot_bits,
            partnered,
            fills: Lists::group(class_count, &fills),
            starting: Lists::group(tables.slots.len(), &starting),
            anchored: Lists::group(class_count, &anchored),
            regexes: RegexIndex::new(&tables.regexes, runs),
        }
    }

    /// Whether a term of this class, written so, fills the slot.
    #[inline(always)]
    pub fn fills(&self, class: u32, written: u8, slot: u32) -> bool {
        self.slot_bits.get(class as usize).is_some_and(|bits| bits.may_hold(slot))
            && self.fills.get(class).iter().any(|fill| fill.id == slot && fill.needs & !written == 0)
    }
}
