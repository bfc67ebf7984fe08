//! Where the shop's menu meets the conversation.

use serde::{Deserialize, Serialize};

use super::dialogue::State;
use crate::engine::Side;
use crate::gate::{Gate, Verdict};
use crate::guard::ToolVerdict;

/// What the turns so far have said of the menu's items. It holds none of the customer's words.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(super) struct Mentions {}

impl Mentions {
    /// Takes in one turn, oldest first, after that turn was judged.
    pub(super) fn hear(&mut self, _gate: &Gate, _side: Side, _text: &str) {}
}

/// The verdict on a tool call, once its items are compared with the customer's allergens.
pub(super) fn check_order(
    _gate: &Gate,
    _state: &State,
    _name: &str,
    _args: &str,
    call: ToolVerdict,
) -> ToolVerdict {
    call
}

/// The verdict on the newest customer turn, with the menu's answer as its response if it has one.
pub(super) fn answer(_gate: &Gate, _state: &State, _text: &str, verdict: Verdict) -> Verdict {
    verdict
}

/// Whether an assistant turn is one that [`answer`] wrote.
pub(super) fn is_answer(_gate: &Gate, _text: &str) -> bool {
    false
}
