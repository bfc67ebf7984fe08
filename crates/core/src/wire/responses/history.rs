//! The input of a request, in which an id may stand for text that the provider holds.

use std::collections::BTreeSet;
use std::mem::take;
use std::sync::Arc;

use serde_json::{Value, json};

use super::memory::{self, Recalled, Replay};
use super::text_of;
use crate::conversation::Conversation;
use crate::gate::Gate;
use crate::text::json::Json;
use crate::turn::{seal, unseal};
use crate::wire::tree::{Tree, parse};

const LOST: &str = "the request refers to a reply that the gate cut or answered itself, and that this process \
    does not hold; send the conversation in `input` instead";

/// What a request tells the provider of the conversation.
#[derive(Clone, Default)]
pub(in crate::wire) struct History {
    pub(in crate::wire) previous: Option<String>,
    /// A JSON list.
    pub(in crate::wire) input: String,
    /// Whether the provider keeps the reply, so that a later request can name it.
    is_stored: bool,
}

impl History {
    /// Puts what the customer saw in place of each id under which the provider holds something else.
    pub(in crate::wire) fn new(
        gate: &Gate,
        previous: Option<String>,
        input: &str,
        is_stored: bool,
    ) -> Result<Self, &'static str> {
        let (previous, items) = match previous.as_deref().map_or(Recalled::Unknown, memory::recall) {
            Recalled::Unknown => (previous, Vec::new()),
            Recalled::Replay(replay) => (replay.previous.clone(), replay.items.clone()),
            Recalled::Lost => return Err(LOST),
        };
        let input = replace_items(items, input, |item| as_seen(gate, item))?;
        Ok(Self { previous, input, is_stored })
    }

    /// Notes that a reply with these ids was cut, and that the customer saw `output`.
    pub(super) fn remember(&self, ids: [&str; 2], output: &[Value]) {
        if !self.is_stored {
            return;
        }
        let input = Json::parse(&self.input).and_then(Json::array).unwrap_or_default();
        let mut items: Vec<String> = input.iter().map(|item| item.source().to_owned()).collect();
        for message in output.iter().filter(|item| item.text("type") == "message") {
            items.push(plain(message));
            memory::remember(
                message.text("id"),
                &Arc::new(Replay { previous: None, items: vec![plain(message)] }),
            );
        }
        let replay = Arc::new(Replay { previous: self.previous.clone(), items });
        ids.iter().for_each(|id| memory::remember(id, &replay));
    }
}

/// The list `input` after `items`, with each item that has an id replaced as `replacement` says.
fn replace_items(
    mut items: Vec<String>,
    input: &str,
    replacement: impl Fn(&Value) -> Result<Option<Vec<String>>, &'static str>,
) -> Result<String, &'static str> {
    let mut is_changed = !items.is_empty();
    // How many of the last items are reasoning, which is refused without the item that it led to.
    let mut reasoning = 0;
    for source in Json::parse(input).and_then(Json::array).unwrap_or_default().into_iter().map(Json::source) {
        let item = source.contains(r#""id""#).then(|| parse(source)).flatten().unwrap_or_default();
        if let Some(replacement) = if item.text("id").is_empty() { None } else { replacement(&item)? } {
            items.truncate(items.len() - take(&mut reasoning));
            items.extend(replacement);
            is_changed = true;
        } else {
            let is_reasoning = item.text("type") == "reasoning" || item.text("id").starts_with("rs_");
            reasoning = if is_reasoning { reasoning + 1 } else { 0 };
            items.push(source.to_owned());
        }
    }
    Ok(if is_changed { format!("[{}]", items.join(",")) } else { input.to_owned() })
}

/// The cleaned conversation, in which an edited message has no id that could bring back its words.
pub(in crate::wire) fn cleaned(conversation: &Conversation) -> String {
    let edited = conversation.edits().iter().filter_map(|edit| parse(edit.message.as_deref()?));
    let ids: BTreeSet<String> = edited.map(|message| message.text("id").to_owned()).collect();
    let without_id = |item: &Value| match item.text("role") {
        "" => None,
        _ if !ids.contains(item.text("id")) => None,
        "assistant" => Some(vec![plain(item)]),
        role => Some(vec![json!({"role": role, "content": item.at("content")}).to_string()]),
    };
    let messages = conversation.messages();
    replace_items(Vec::new(), &messages, |item| Ok(without_id(item))).unwrap_or(messages)
}

/// What to send for an item whose id the provider does not know, or knows for other text.
fn as_seen(gate: &Gate, item: &Value) -> Result<Option<Vec<String>>, &'static str> {
    let recalled = memory::recall(item.text("id"));
    if item.text("role") == "assistant" {
        let is_ours = !matches!(recalled, Recalled::Unknown) || ends_with_response(gate, &content(item));
        return Ok(is_ours.then(|| vec![plain(item)]));
    }
    match (item.text("type"), recalled) {
        ("item_reference" | "", Recalled::Replay(replay)) => Ok(Some(replay.items.clone())),
        ("item_reference" | "", Recalled::Lost) => Err(LOST),
        _ => Ok(None),
    }
}

fn ends_with_response(gate: &Gate, text: &str) -> bool {
    let responses = gate.policy().settings().responses.0.values().flat_map(|by_locale| by_locale.values());
    responses.into_iter().any(|response| text.ends_with(response.as_str()))
}

fn content(message: &Value) -> String {
    text_of(std::slice::from_ref(message)) + message.text("content")
}

/// The message without its id.
fn plain(message: &Value) -> String {
    json!({"type": "message", "role": "assistant", "content": content(message)}).to_string()
}

/// What is left to send of a withheld event. Reasoning keeps its place and loses its summary, which
/// is only for show. The full text, which servers of open models want back, is sealed.
pub(super) fn hide(mut event: Value) -> Option<Value> {
    let mut item = Some(event.pull("item")).filter(|item| item.text("type") == "reasoning")?;
    let content = item.pull("content");
    item.keep(|key, _| {
        matches!(key, "id" | "type" | "status" | "encrypted_content" | "signature" | "format")
    });
    if !content.is_blank() {
        item.set("encrypted_content", seal(&content.to_string(), item.text("encrypted_content")));
    }
    Some(event.with("item", item.with("summary", json!([]))))
}

/// Undoes [`hide`] in an item that goes back to the provider.
pub(in crate::wire) fn restore(item: &mut Value) {
    if let Some((content, encrypted)) = unseal(item.text("encrypted_content")) {
        item.set("content", parse(&content));
        item.set("encrypted_content", encrypted);
        item.keep(|key, value| key != "encrypted_content" || !value.is_blank());
    }
}
