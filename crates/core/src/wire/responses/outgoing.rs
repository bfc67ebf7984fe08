//! Writes the events of a response's items, from what the turn has let go and from nothing else.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::incoming::{MAX_PARTS, Place, event};
use crate::wire::reply::Reply;
use crate::wire::tree::{Tree, extend};

struct Item {
    value: Value,
    /// The parts of a message, as the client has seen them.
    parts: Vec<Value>,
    is_done: bool,
}

#[derive(Default)]
pub(super) struct Outgoing {
    items: BTreeMap<u64, Item>,
    sequence_number: u64,
}

impl Outgoing {
    pub(super) fn send(&mut self, event: Value, reply: &mut Reply) {
        reply.frames.push(event.with("sequence_number", self.sequence_number));
        self.sequence_number += 1;
    }

    /// Sends an event about the item at `index`.
    fn tell(&mut self, index: u64, kind: &str, members: Value, reply: &mut Reply) {
        let id = self.items.get(&index).map_or("", |item| item.value.text("id"));
        let event =
            members.with("type", format!("response.{kind}")).with("output_index", index).with("item_id", id);
        self.send(event, reply);
    }

    pub(super) fn add_event(&mut self, mut event: Value, reply: &mut Reply) {
        let index = event.at("output_index").as_u64().unwrap_or_default();
        match event.text("type") {
            "response.output_item.added" if event.has("item") => {
                self.items.insert(
                    index,
                    Item { value: event.at("item").clone(), parts: Vec::new(), is_done: false },
                );
            }
            "response.output_item.done" if event.has("item") => {
                return self.complete(index, event.pull("item"), reply);
            }
            "response.output_text.annotation.added" => {
                let part = event.at("content_index").as_u64().unwrap_or_default().min(MAX_PARTS);
                if let Some(part) = self.open_part(Place { item: index, part, is_refusal: false }, reply) {
                    extend(part, json!({"annotations": [event.at("annotation")]}));
                }
            }
            _ => {}
        }
        self.send(event, reply);
    }

    pub(super) fn add_text(&mut self, place: Place, text: &str, reply: &mut Reply) {
        let Some(part) = self.open_part(place, reply) else { return };
        let (kind, key) = names(part);
        extend(part, json!({key: text}));
        let delta = json!({"content_index": place.part, "delta": text, "logprobs": []});
        self.tell(place.item, &format!("{kind}.delta"), delta, reply);
    }

    /// A part is announced only once it has something in it, since a client parses even an empty one.
    fn open_part(&mut self, place: Place, reply: &mut Reply) -> Option<&mut Value> {
        let wanted = usize::try_from(place.part).ok()?;
        for position in self.items.get(&place.item)?.parts.len()..=wanted {
            let part = match place.is_refusal && position == wanted {
                true => json!({"type": "refusal", "refusal": ""}),
                false => json!({"type": "output_text", "text": "", "annotations": [], "logprobs": []}),
            };
            self.tell(
                place.item,
                "content_part.added",
                json!({"content_index": position, "part": part}),
                reply,
            );
            self.items.get_mut(&place.item)?.parts.push(part);
        }
        self.items.get_mut(&place.item)?.parts.get_mut(wanted)
    }

    fn complete(&mut self, index: u64, mut item: Value, reply: &mut Reply) {
        match item.text("type") {
            "message" => {
                let parts = self.complete_parts(index, item.pull_list("content"), reply);
                item.set("content", parts);
            }
            "reasoning" => self.tell_reasoning(index, &item, reply),
            "function_call" => self.tell_call(index, "function_call_arguments", "arguments", &item, reply),
            "mcp_call" => self.tell_call(index, "mcp_call_arguments", "arguments", &item, reply),
            "custom_tool_call" => self.tell_call(index, "custom_tool_call_input", "input", &item, reply),
            _ => {}
        }
        self.send(event("response.output_item.done", index, item.clone()), reply);
        self.items.insert(index, Item { value: item, parts: Vec::new(), is_done: true });
    }

    /// Upstream's parts with the text that the client has seen.
    fn complete_parts(&mut self, item: u64, mut theirs: Vec<Value>, reply: &mut Reply) -> Vec<Value> {
        for (part, value) in (0..).zip(&theirs) {
            self.open_part(Place { item, part, is_refusal: value.text("type") == "refusal" }, reply);
        }
        let mut parts = self.items.get(&item).map(|item| item.parts.clone()).unwrap_or_default();
        for (position, part) in parts.iter_mut().enumerate() {
            let (kind, key) = names(part);
            let text = part.at(key).clone();
            if let Some(theirs) = theirs.get_mut(position).filter(|theirs| names(theirs).1 == key) {
                *part = theirs.take().with(key, text.clone());
            }
            if reply.is_altered && part.has("logprobs") {
                part.set("logprobs", json!([]));
            }
            let done = json!({"content_index": position, key: text, "logprobs": part.list("logprobs")});
            self.tell(item, &format!("{kind}.done"), done, reply);
            self.tell(item, "content_part.done", json!({"content_index": position, "part": part}), reply);
        }
        parts
    }

    fn tell_reasoning(&mut self, index: u64, item: &Value, reply: &mut Reply) {
        let lists = [
            ("summary", "reasoning_summary_part", "reasoning_summary_text"),
            ("content", "content_part", "reasoning_text"),
        ];
        for (list, part_kind, text_kind) in lists {
            for (position, part) in item.list(list).iter().enumerate() {
                let events = [
                    (format!("{part_kind}.added"), json!({"part": part.clone().with("text", "")})),
                    (format!("{text_kind}.delta"), json!({"delta": part.text("text")})),
                    (format!("{text_kind}.done"), json!({"text": part.text("text")})),
                    (format!("{part_kind}.done"), json!({"part": part})),
                ];
                for (kind, members) in events {
                    self.tell(index, &kind, members.with(&format!("{list}_index"), position), reply);
                }
            }
        }
    }

    fn tell_call(&mut self, index: u64, kind: &str, key: &str, call: &Value, reply: &mut Reply) {
        let written = call.at(key).as_str().map_or_else(|| call.at(key).to_string(), String::from);
        self.tell(index, &format!("{kind}.delta"), json!({"delta": written}), reply);
        self.tell(index, &format!("{kind}.done"), json!({key: written, "name": call.at("name")}), reply);
    }

    /// Only a reply of which nothing has been sent can take an item back.
    pub(super) fn drop_open_items(&mut self) {
        self.items.retain(|_, item| item.is_done);
    }

    /// Adds the gate's response to the message that is open, or else in a new one with this `id`.
    pub(super) fn add_response(&mut self, text: &str, is_refusal: bool, id: &str, reply: &mut Reply) {
        let place = match self.items.last_key_value() {
            Some((index, Item { value, parts, is_done: false })) if value.text("type") == "message" => {
                let continues =
                    parts.last().is_some_and(|part| (part.text("type") == "refusal") == is_refusal);
                Place { item: *index, part: (parts.len() - usize::from(continues)) as u64, is_refusal }
            }
            last => {
                let item = last.map_or(0, |(index, _)| index + 1);
                let message = json!({"id": id, "type": "message", "role": "assistant", "status": "in_progress", "content": []});
                self.add_event(event("response.output_item.added", item, message), reply);
                Place { item, part: 0, is_refusal }
            }
        };
        self.add_text(place, text, reply);
    }

    /// Completes the items that are still open, and returns the output as the client has seen it.
    pub(super) fn close(&mut self, reply: &mut Reply) -> Vec<Value> {
        let open = self.items.iter().filter(|(_, item)| !item.is_done);
        for (index, mut item) in Vec::from_iter(open.map(|(index, item)| (*index, item.value.clone()))) {
            if item.text("type") == "message" {
                item.set("status", "completed");
            }
            self.complete(index, item, reply);
        }
        self.items.values().map(|item| item.value.clone()).collect()
    }
}

/// The stem of a part's events, and the key of its text.
fn names(part: &Value) -> (&'static str, &'static str) {
    if part.text("type") == "refusal" { ("refusal", "refusal") } else { ("output_text", "text") }
}
