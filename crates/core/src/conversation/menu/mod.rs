//! Where the shop's menu meets the conversation.

mod fields;
mod mentions;
mod order;

pub(super) use self::mentions::Mentions;
use self::order::Order;
use super::dialogue::State;
use crate::gate::{CONFLICT, CONFLICT_CATEGORY, Diner, Gate, Match, Verdict};
use crate::guard::{Arguments, ToolVerdict, has_cue};
use crate::policy::ToolCheck;

/// The gate, with what its menu needs for judging a reply.
pub(super) fn inform(gate: Gate, state: &State) -> Gate {
    gate.with_diner(Diner { avoided: state.allergens.clone(), topic: state.mentions.topic.clone() })
}

/// The verdict on the newest customer turn, with the menu's answer as its response if it has one.
pub(super) fn answer(gate: &Gate, state: &State, text: &str, verdict: Verdict) -> Verdict {
    let locale = state.locale.as_deref();
    if state.emergency { verdict } else { gate.with_menus_answer(verdict, text, &state.allergens, locale) }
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
    let mut basket = state.mentions.basket().filter_map(|number| menu.tables.items.get(*number));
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
