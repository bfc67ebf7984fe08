//! What the turns so far have said of the menu's items. It holds none of the customer's words.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::engine::{MAX_SCAN_BYTES, Side};
use crate::gate::Gate;
use crate::gate::speech::{Language, Line, Speech, cue};

/// A reply that names more items than this recites the menu, and takes no order.
const MAX_READ_BACK: usize = 3;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(in crate::conversation) struct Mentions {
    /// The item that "it" would mean.
    pub(super) topic: Vec<usize>,
    /// The items that were ordered or read back.
    wanted: BTreeSet<usize>,
    /// Those that were only asked about, offered or warned of. A "yes" would order them.
    raised: BTreeSet<usize>,
    /// The customer's newest turn asks something, and orders nothing.
    is_asking: bool,
}

impl Mentions {
    /// The items that may be in the basket. One that was raised counts until the customer passes it over.
    pub(super) fn basket(&self) -> impl Iterator<Item = &usize> {
        self.wanted.union(&self.raised)
    }

    /// Takes in one turn, oldest first.
    pub(in crate::conversation) fn hear(&mut self, gate: &Gate, side: Side, text: &str, language: Language) {
        let menu = gate.policy().menu();
        if menu.is_empty() || text.len() > MAX_SCAN_BYTES {
            return;
        }
        let mut names = menu.find(text, 0..text.len());
        names.retain(|named| named.is_whole || (named.items.len() == 1 && side == Side::Input));
        // In "allergic to milk", that is not the modifier.
        names.retain(|named| text.get(named.span.clone()).and_then(|name| menu.own_allergen(name)).is_none());
        let mut distinct: Vec<&[usize]> = names.iter().map(|named| named.items).collect();
        distinct.dedup();
        match distinct.as_slice() {
            [] => {}
            [only] => self.topic = only.to_vec(),
            _ => self.topic.clear(),
        }
        if side == Side::Reply
            && (distinct.len() > MAX_READ_BACK || (names.is_empty() && self.raised.is_empty()))
        {
            return;
        }

        let speech = Speech::read(gate.policy(), text, side, language);
        if side == Side::Input {
            self.is_asking =
                speech.lines.iter().any(|line| line.is_question) && !speech.lines.iter().any(Line::orders);
            self.settle(&speech, !names.is_empty());
        }
        let mut names = names.iter().peekable();
        for line in &speech.lines {
            let mut items = Vec::new();
            while let Some(named) = names.next_if(|named| named.span.start < line.span.end) {
                items.extend_from_slice(named.items);
            }
            let adds = side == Side::Reply && accepts(line);
            if adds && items.is_empty() {
                self.take_raised();
            }
            let kept =
                if !adds && self.only_raises(line, side) { &mut self.raised } else { &mut self.wanted };
            kept.extend(items);
        }
        self.wanted.extend(names.flat_map(|named| named.items));
        if side == Side::Input && speech.lines.iter().any(Line::orders) && speech.has(cue::TAKES) {
            self.take_raised();
        }
    }

    /// What was raised may now be in the basket, as after any tool call.
    pub(in crate::conversation) fn take_raised(&mut self) {
        self.wanted.append(&mut self.raised);
    }

    fn only_raises(&self, line: &Line, side: Side) -> bool {
        match side {
            Side::Input => {
                // "Any chance of a salad?" orders one.
                let may_order = line.cues.has(cue::QUANTITY | cue::PLEASE) && !line.cues.has(cue::TRADE);
                let asks = line.is_question && line.opening().has(cue::ASKS | cue::TRADE) && !may_order;
                !line.orders() && (asks || line.cues.has(cue::NEED))
            }
            Side::Reply => {
                let talks_of = cue::CONTAINS | cue::CAUTIONS | cue::DECLINES | cue::RECOMMENDS | cue::OFFERS;
                !line.opening().has(cue::QUANTITY) && (self.is_asking || line.cues.has(talks_of))
            }
        }
    }

    /// A customer's turn takes what was raised, unless it plainly leaves it open or passes it over.
    fn settle(&mut self, speech: &Speech, names_item: bool) {
        let opens_with = |cues| speech.lines.iter().any(|line| line.opening().has(cues));
        let takes = opens_with(cue::YES) || speech.has(cue::TAKES) || (names_item && opens_with(cue::ALSO));
        let is_aside = self.is_asking || speech.has(cue::ALLERGY | cue::NEED);
        if takes || !(is_aside || names_item || opens_with(cue::NO) || speech.has(cue::CLOSES)) {
            self.take_raised();
        } else if !is_aside {
            self.raised.clear();
        }
    }
}

/// Whether the assistant may have taken an order: "added", or "of course".
fn accepts(line: &Line) -> bool {
    let agrees = line.cues.has(cue::NOTED) || line.opening().has(cue::YES | cue::THANKS);
    let is_careful = line.cues.has(cue::DECLINES | cue::REFERS | cue::CONTAINS | cue::CAUTIONS);
    line.cues.has(cue::ADDED) || (agrees && !is_careful)
}
