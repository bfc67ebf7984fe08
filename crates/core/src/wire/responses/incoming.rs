//! Reads the events of a response's items into its turn.

use std::collections::BTreeMap;
use std::mem::replace;

use serde_json::{Value, json};

use super::memory;
use crate::turn::Block;
use crate::wire::reply::{Fault, Reply, has_prose, index, objects, string, words};
use crate::wire::tree::{Tree, extend};

const MAX_ITEMS: u64 = 4096;
pub(super) const MAX_PARTS: u64 = 256;
/// Items that ask the application to act.
const CALLS: [&str; 8] = [
    "apply_patch_call",
    "computer_call",
    "custom_tool_call",
    "function_call",
    "local_shell_call",
    "mcp_approval_request",
    "shell_call",
    "tool_search_call",
];
/// An event with one of these members says again what its item says.
const REPEATS: [&str; 7] = ["arguments", "delta", "input", "part", "partial_image_b64", "refusal", "text"];

/// Where a text belongs.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub(super) item: u64,
    pub(super) part: u64,
    pub(super) is_refusal: bool,
}

impl From<Place> for Block {
    fn from(place: Place) -> Self {
        (place.item * MAX_PARTS + place.part) * 2 + u64::from(place.is_refusal)
    }
}

impl From<Block> for Place {
    fn from(block: Block) -> Self {
        Self { item: block / 2 / MAX_PARTS, part: block / 2 % MAX_PARTS, is_refusal: block % 2 == 1 }
    }
}

struct Item {
    /// As it was added, with the arguments that have come since.
    value: Value,
    /// The text so far of each part of a message.
    said: BTreeMap<u64, String>,
    is_done: bool,
}

#[derive(Default)]
pub(super) struct Incoming {
    items: BTreeMap<u64, Item>,
}

impl Incoming {
    pub(super) fn read(&mut self, mut event: Value, reply: &mut Reply) -> Result<(), Fault> {
        let kind = event.text("type").to_owned();
        let is_added = kind == "response.output_item.added";
        match kind.as_str() {
            "response.output_item.added" | "response.output_item.done" if event.has("item") => {
                let index = self.index_of(&event, event.at("item").text("id"), is_added)?;
                let item = event.pull("item");
                self.add(index, &item, reply);
                if !is_added {
                    self.complete(index, item, reply)?;
                }
            }
            "response.output_text.delta" | "response.refusal.delta" => {
                let item = self.index_of(&event, event.text("item_id"), false)?;
                if !self.items.contains_key(&item) {
                    self.add(
                        item,
                        &json!({"type": "message", "id": event.text("item_id"), "role": "assistant"}),
                        reply,
                    );
                }
                let part = index(event.at("content_index"), MAX_PARTS)?;
                let place = Place { item, part, is_refusal: kind == "response.refusal.delta" };
                self.say(place, &string(event.pull("delta"))?, reply)?;
            }
            "response.function_call_arguments.delta" => {
                let index = self.index_of(&event, event.text("item_id"), false)?;
                let call = self.items.get_mut(&index).ok_or(Fault::Unsupported)?;
                extend(&mut call.value, json!({"arguments": string(event.pull("delta"))?}));
            }
            "response.output_text.annotation.added" => reply.pass(0, event),
            // Progress, such as a search that has begun.
            _ if !(has_prose(&event) || REPEATS.iter().any(|key| event.has(key))) => {
                reply.turn(0).pass(event)
            }
            _ => {}
        }
        Ok(())
    }

    /// Takes in whatever only the last event has, and completes the items that are still open.
    pub(super) fn finish(&mut self, output: &[Value], reply: &mut Reply) -> Result<(), Fault> {
        let is_streamed = !self.items.is_empty();
        for (position, item) in output.iter().enumerate() {
            let is_same = |index: &u64| {
                self.items.get(index).is_some_and(|known| known.value.at("id") == item.at("id"))
            };
            // Ids tell more than positions, unless the server gives several items the same.
            let position = index(&position.into(), MAX_ITEMS)?;
            let streamed = self.find(item.text("id")).filter(|_| is_streamed && !is_same(&position));
            let index = streamed.unwrap_or(position);
            self.add(index, item, reply);
            self.complete(index, item.clone(), reply)?;
        }
        let open = self.items.iter().filter(|(_, item)| !item.is_done);
        let open = Vec::from_iter(open.map(|(index, item)| (*index, item.value.clone())));
        open.into_iter().try_for_each(|(index, item)| self.complete(index, item, reply))
    }

    fn find(&self, id: &str) -> Option<u64> {
        self.items
            .iter()
            .rfind(|(_, item)| !id.is_empty() && item.value.text("id") == id)
            .map(|(index, _)| *index)
    }

    /// Some servers leave the index out.
    fn index_of(&self, event: &Value, id: &str, is_new: bool) -> Result<u64, Fault> {
        if event.has("output_index") {
            return index(event.at("output_index"), MAX_ITEMS);
        }
        let last = self.items.last_key_value().map(|(index, _)| *index);
        let found = self.find(id).or(last.filter(|_| !is_new && id.is_empty()));
        index(&found.unwrap_or(last.map_or(0, |last| last + 1)).into(), MAX_ITEMS)
    }

    /// Announces an item, without any of what it says.
    fn add(&mut self, index: u64, item: &Value, reply: &mut Reply) {
        if self.items.contains_key(&index) {
            return;
        }
        memory::forget(item.text("id"));
        let mut blank = item.clone();
        let kind = item.text("type");
        match kind {
            "message" => blank.set("content", json!([])),
            "reasoning" => {
                blank.set("summary", json!([]));
                blank.pull("content");
            }
            "function_call" | "mcp_call" => blank.set("arguments", ""),
            "custom_tool_call" => blank.set("input", ""),
            _ => {}
        }
        if item.has("status") {
            blank.set("status", "in_progress");
        }
        reply.screen(&mut blank);
        self.items.insert(index, Item { value: blank.clone(), said: BTreeMap::new(), is_done: false });
        let event = event("response.output_item.added", index, blank);
        if CALLS.contains(&kind) {
            reply.turn(0).tool_call(index, "", "", event)
        } else {
            reply.turn(0).pass(event)
        }
    }

    fn say(&mut self, place: Place, text: &str, reply: &mut Reply) -> Result<(), Fault> {
        let item = self.items.get_mut(&place.item).filter(|item| item.value.text("type") == "message");
        let item = item.filter(|item| !item.is_done).ok_or(Fault::Unsupported)?;
        item.said.entry(place.part).or_default().push_str(text);
        reply.say(0, place.into(), text);
        Ok(())
    }

    fn complete(&mut self, index: u64, item: Value, reply: &mut Reply) -> Result<(), Fault> {
        let Some(known) = self.items.get(&index).filter(|known| !known.is_done) else { return Ok(()) };
        if known.value.at("type") != item.at("type") {
            return Err(Fault::Unsupported);
        }
        let kind = item.text("type").to_owned();
        let name = Some(item.text("name")).filter(|name| !name.is_empty()).unwrap_or(&kind).to_owned();
        let done = |item| event("response.output_item.done", index, item);
        match kind.as_str() {
            "message" => {
                let message = self.complete_message(index, item, reply)?;
                reply.pass(0, done(message));
            }
            "reasoning" => {
                reply.turn(0).reasoning(words(&item).as_str(), done(item));
                reply.turn(0).end_reasoning();
            }
            "image_generation_call" => {
                let image = reply.screened(item);
                reply.turn(0).unreadable(done(image));
            }
            kind if kind == "mcp_call" || CALLS.contains(&kind) => {
                let (arguments, call) = split_call(item, reply);
                match kind {
                    "mcp_call" => reply.turn(0).provider_call(&name, &arguments, done(call)),
                    _ => reply.turn(0).tool_call(index, &name, arguments.as_str(), done(call)),
                }
            }
            _ => reply.pass(0, done(item)),
        }
        self.items.entry(index).and_modify(|item| item.is_done = true);
        Ok(())
    }

    /// Says what the deltas have left out, and returns the message without its text.
    fn complete_message(&mut self, item: u64, mut message: Value, reply: &mut Reply) -> Result<Value, Fault> {
        let mut parts = objects(message.pull("content"))?;
        for (position, part) in parts.iter_mut().enumerate() {
            let key = match part.text("type") {
                "output_text" | "text" => "text",
                "refusal" => "refusal",
                _ => return Err(Fault::Unsupported),
            };
            let place =
                Place { item, part: index(&position.into(), MAX_PARTS)?, is_refusal: key == "refusal" };
            let text = string(part.get_mut(key).map(|text| replace(text, "".into())).unwrap_or_default())?;
            let said = self.items.get(&item).and_then(|item| item.said.get(&place.part));
            if let Some(rest) = text.strip_prefix(said.map_or("", String::as_str)) {
                self.say(place, rest, reply)?;
            }
        }
        Ok(message.with("content", parts))
    }
}

pub(super) fn event(kind: &str, index: u64, item: Value) -> Value {
    json!({"type": kind, "output_index": index}).with("item", item)
}

/// The arguments as JSON text, and the call with all else screened.
fn split_call(mut call: Value, reply: &mut Reply) -> (String, Value) {
    let key = ["arguments", "input", "action", "actions", "operation"].into_iter().find(|key| call.has(key));
    let Some(key) = key else { return (String::new(), reply.screened(call)) };
    let given = call.pull(key);
    let arguments =
        given.as_str().filter(|_| key == "arguments").map_or_else(|| given.to_string(), String::from);
    (arguments, reply.screened(call).with(key, given))
}
