//! Messages as rows to label, which `eval` reads back.

use paritygate::{Action, Gate, Side};
use serde_json::json;

use super::message::Message;
use super::redact;

pub const HEADER: [&str; 7] = ["id", "side", "text", "expect", "outcome", "rules", "messages"];
/// How many earlier turns go with a message of a conversation.
const MAX_TURNS: usize = 10;

pub fn row(gates: &[Gate], message: &Message, earlier: &[Message]) -> [String; HEADER.len()] {
    let verdict = &message.verdicts[0];
    let hits = verdict.matches().iter().filter(|hit| hit.action() != Action::Redact);
    let mut rules: Vec<_> = hits.map(|hit| hit.rule()).collect();
    rules.dedup();
    let turns = earlier[earlier.len().saturating_sub(MAX_TURNS)..].iter().chain([message]).map(|turn| {
        let role = if turn.side == Side::Input { "user" } else { "assistant" };
        json!({"role": role, "content": redact(gates, &turn.text)})
    });
    [
        message.id.clone(),
        message.side.to_string(),
        redact(gates, &message.text),
        String::new(),
        verdict.decision().to_string(),
        rules.join("; "),
        if earlier.is_empty() { String::new() } else { json!(turns.collect::<Vec<_>>()).to_string() },
    ]
}
