//! Where the shop's menu meets the conversation.

mod fields;
mod order;

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use self::order::Order;
use super::dialogue::State;
use crate::engine::{MAX_SCAN_BYTES, Side};
use crate::gate::{CONFLICT, CONFLICT_CATEGORY, Diner, Gate, Match, Verdict};
use crate::guard::{Arguments, ToolVerdict, has_cue};
use crate::policy::ToolCheck;

/// A reply that names more items than this recites the menu, and takes no order.
const MAX_READ_BACK: usize = 3;

/// What the turns so far have said of the menu's items. It holds none of the customer's words.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(super) struct Mentions {
    /// The item that "it" would mean.
    topic: Vec<usize>,
    /// The items that may be in the basket.
    wanted: BTreeSet<usize>,
}

impl Mentions {
    /// Takes in one turn, oldest first.
    pub(super) fn hear(&mut self, gate: &Gate, side: Side, text: &str) {
        let menu = gate.policy().menu();
        if menu.is_empty() || text.len() > MAX_SCAN_BYTES {
            return;
        }
        let mut names = menu.find(text, 0..text.len());
        names.retain(|named| named.is_whole || (named.items.len() == 1 && side == Side::Input));
        // In "allergic to milk", that is not the modifier.
        names.retain(|named| text.get(named.span.clone()).and_then(|name| menu.own_allergen(name)).is_none());
        names.dedup_by_key(|named| named.items);
        match names.as_slice() {
            [] => {}
            [only] => self.topic = only.items.to_vec(),
            _ => self.topic.clear(),
        }
        if side == Side::Input || names.len() <= MAX_READ_BACK {
            self.wanted.extend(names.iter().flat_map(|named| named.items));
        }
    }
}

/// The gate, with what its menu needs for judging a reply.
pub(super) fn inform(gate: Gate, state: &State) -> Gate {
    gate.with_diner(Diner { avoided: state.allergens.clone(), topic: state.mentions.topic.clone() })
}

/// The verdict on the newest customer turn, with the menu's answer as its response if it has one.
pub(super) fn answer(gate: &Gate, state: &State, text: &str, verdict: Verdict) -> Verdict {
    let locale = state.locale.as_deref();
    if state.emergency { verdict } else { gate.answered(verdict, text, &state.allergens, locale) }
}

/// The verdict on a tool call, once its items are compared with the customer's allergens.
pub(super) fn check_order(
    gate: &Gate,
    state: &State,
    name: &str,
    args: &str,
    call: ToolVerdict,
) -> ToolVerdict {
    let (policy, menu, avoided) = (gate.policy(), gate.policy().menu(), state.allergens.as_slice());
    if avoided.is_empty() || menu.is_empty() {
        return call;
    }
    let tools = policy.tools();
    let only_reads = has_cue(policy, name, "tool-looks-up");
    let orders = !only_reads
        && (has_cue(policy, name, "tool-orders") || tools.irreversible.iter().any(|tool| tool == name));
    // A message to staff or to the customer may well name the item.
    let is_message = !orders && tools.check.get(name).is_some_and(|check| *check != ToolCheck::Input);
    if is_message || has_cue(policy, name, "tool-removes") {
        return call;
    }

    let arguments = Arguments::read(args);
    let mut order = Order::new(gate, avoided, &arguments, only_reads);
    let mut conflict = order.conflict();
    if conflict.is_none() && orders && !order.names_item {
        conflict = order.unexplained();
    }
    // A call that names nothing, such as `checkout`, places a basket that only the conversation shows.
    let mut basket = state.mentions.wanted.iter().filter_map(|number| menu.tables.items.get(*number));
    if conflict.is_none()
        && orders
        && !order.names_item
        && basket.any(|item| avoided.iter().any(|id| item.has(id) || !menu.records(item, id)))
    {
        conflict = Some((0, "", 0..0));
    }
    let Some((index, text, span)) = conflict else { return call };
    let found = Match::blocking(CONFLICT, CONFLICT_CATEGORY, span);
    call.or_graver(
        gate.add_block(gate.unscanned(), found, state.locale.as_deref()),
        || arguments.pointer(index),
        text,
    )
}
