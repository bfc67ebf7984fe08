//! A content block that is not text: thinking, a tool call, or what one of Anthropic's own tools found.

use serde_json::{Value, json};

use crate::turn::{seal, unseal};
use crate::wire::reply::{Reply, words};
use crate::wire::tree::{Tree, extend, parse};

pub(super) struct Gathered {
    block: Value,
    /// Those of one type that follow each other are joined.
    deltas: Vec<Value>,
}

impl Gathered {
    pub(super) fn new(block: Value) -> Self {
        Self { block, deltas: Vec::new() }
    }

    pub(super) fn add(&mut self, delta: Value) {
        match self.deltas.last_mut() {
            Some(last) if last.at("type") == delta.at("type") => extend(last, delta),
            _ => self.deltas.push(delta),
        }
    }

    /// Gives the turn an item with the block's `index`, its opening `block` and its `deltas`.
    pub(super) fn judge(self, index: u64, reply: &mut Reply) {
        let Self { mut block, deltas } = self;
        let (kind, name) = (block.text("type").to_owned(), block.text("name").to_owned());
        if kind.ends_with("tool_use") {
            let mut input: String = deltas.iter().map(|delta| delta.text("partial_json")).collect();
            let given = block.pull("input");
            if input.is_empty() && !given.is_null() {
                input = given.to_string();
            }
            let delta = json!({"type": "input_json_delta", "partial_json": input});
            let item = item(index, reply.screened(block).with("input", json!({})), vec![delta]);
            return match kind.as_str() {
                "tool_use" => reply.turn(0).tool_call(index, &name, input.as_str(), item),
                _ => reply.turn(0).provider_call(&name, &input, item),
            };
        }
        if kind == "thinking" {
            deltas.into_iter().for_each(|delta| apply(&mut block, delta));
            let turn = reply.turn(0);
            turn.reasoning(words(&block).as_str(), thinking(index, block));
            return turn.end_reasoning();
        }
        reply.pass(0, item(index, block, deltas));
    }
}

fn item(index: u64, block: Value, deltas: Vec<Value>) -> Value {
    json!({"index": index}).with("block", block).with("deltas", deltas)
}

fn thinking(index: u64, mut block: Value) -> Value {
    let deltas = [("thinking_delta", "thinking"), ("signature_delta", "signature")]
        .map(|(kind, key)| json!({"type": kind, key: block.pull(key).as_str().unwrap_or_default()}));
    item(index, block.with("thinking", "").with("signature", ""), deltas.into())
}

/// Adds a delta to its block, as a client does.
pub(super) fn apply(block: &mut Value, mut delta: Value) {
    match delta.pull("type").as_str() {
        Some("input_json_delta") => {
            block.set("input", parse(delta.text("partial_json")).unwrap_or(json!({})))
        }
        _ => extend(block, delta),
    }
}

/// What is left to send of a withheld item: thinking keeps its place, with its words in the signature.
pub(super) fn hide(mut item: Value) -> Option<Value> {
    let mut whole = item.pull("block");
    item.pull_list("deltas").into_iter().for_each(|delta| apply(&mut whole, delta));
    let signature = seal(whole.text("thinking"), whole.text("signature"));
    let block = json!({"type": "thinking", "signature": signature});
    (whole.text("type") == "thinking").then(|| thinking(item.at("index").as_u64().unwrap_or_default(), block))
}

/// Undoes [`hide`] in a message that goes back to the provider.
pub(in crate::wire) fn restore(message: &mut Value) {
    for block in message.list_mut("content").iter_mut().filter(|block| block.text("type") == "thinking") {
        if let Some((words, signature)) = unseal(block.text("signature")) {
            block.set("thinking", words);
            block.set("signature", signature);
        }
    }
}
