//! OpenAI's Chat Completions, which most other providers speak too, each with fields of its own.

mod calls;
mod choice;
mod reasoning;

use std::collections::BTreeMap;
use std::mem::{replace, take};

use serde_json::{Value, json};

use self::choice::Choice;
pub(super) use self::reasoning::restore;
use super::reply::{Audience, Codec, Fault, Form, MAX_CHOICES, Piece, Reply, erase, index, objects};
use super::tree::{Tree, extend, is_label, overlay};

const FOR_BROWSERS: [&str; 6] = ["id", "object", "created", "model", "system_fingerprint", "service_tier"];

pub(super) struct Chat {
    form: Form,
    /// The members of upstream's latest chunk, but for its choices and usage.
    envelope: Value,
    /// It waits for a frame that ends a choice, since some clients add up all that they see.
    usage: Value,
    choices: BTreeMap<u64, Choice>,
}

impl Chat {
    pub(super) fn new(form: Form) -> Self {
        let envelope = json!({"id": "", "object": "chat.completion.chunk", "created": 0, "model": ""});
        Self { form, envelope, usage: Value::Null, choices: BTreeMap::new() }
    }

    fn update_envelope(&mut self, mut chunk: Value, reply: &mut Reply) {
        if self.form.audience == Audience::Browser {
            chunk.keep(|key, value| {
                FOR_BROWSERS.contains(&key) && value.as_str().map_or(value.is_u64(), is_label)
            });
        }
        let mut earlier = replace(&mut self.envelope, reply.screened(chunk));
        for key in ["id", "object", "created", "model"] {
            if !self.envelope.has(key) {
                self.envelope.set(key, earlier.pull(key));
            }
        }
    }

    fn send(&mut self, entries: Vec<Value>, reply: &mut Reply) {
        let takes_usage = entries.iter().all(|entry| entry.has("finish_reason")) && !self.usage.is_null();
        let chunk = self.envelope.clone().with("choices", entries);
        reply.frames.push(if takes_usage { chunk.with("usage", take(&mut self.usage)) } else { chunk });
    }
}

impl Codec for Chat {
    fn read(&mut self, mut chunk: Value, reply: &mut Reply) -> Result<(), Fault> {
        if !(chunk.has("choices") || chunk.has("usage")) {
            return Err(Fault::Unsupported);
        }
        let entries = objects(chunk.pull("choices"))?;
        if chunk.has("usage") {
            self.usage = reply.screened(chunk.pull("usage"));
        }
        self.update_envelope(chunk, reply);
        if entries.is_empty() {
            self.send(Vec::new(), reply);
        }
        for mut entry in entries {
            let index = index(&entry.pull("index"), MAX_CHOICES)?;
            let choice = self.choices.entry(index).or_insert_with(|| Choice::new(index, self.form));
            if let Some(opening) = choice.read(entry, reply)? {
                self.send(vec![opening], reply);
            }
        }
        Ok(())
    }

    fn end(&mut self, is_announced: bool, reply: &mut Reply) -> Result<(), Fault> {
        if is_announced {
            // Clients discard what follows `[DONE]`, so choices still open are ended first.
            self.choices.values_mut().try_for_each(|choice| choice.finish("", reply))
        } else if reply.has_ended(1) {
            Ok(())
        } else {
            Err(Fault::Truncated)
        }
    }

    fn write(&mut self, choice: u64, piece: Piece, reply: &mut Reply) {
        if matches!(piece, Piece::Cut(_)) {
            // A field of the provider's own may repeat the reply.
            erase(&mut self.envelope, &mut |_| true);
        }
        let entries = self.choices.get_mut(&choice).map(|choice| choice.write(piece, reply));
        entries.into_iter().flatten().for_each(|entry| self.send(vec![entry], reply));
    }

    fn flush(&mut self, reply: &mut Reply) {
        if !self.usage.is_null() && reply.has_ended(1) {
            self.send(Vec::new(), reply);
        }
    }

    fn opening(&self, id: &str, model: &str) -> Vec<Value> {
        let mut chunk = json!({"id": format!("chatcmpl-{id}"), "model": model, "choices": [{"index": 0}]});
        if self.form.is_whole {
            chunk.set("usage", json!({"prompt_tokens": 0, "completion_tokens": 0, "total_tokens": 0}));
        }
        vec![chunk]
    }

    fn unfold(&self, mut whole: Value) -> Result<Vec<Value>, Fault> {
        let mut entries = objects(whole.pull("choices"))?;
        for (position, entry) in entries.iter_mut().enumerate() {
            let mut message = entry.pull("message");
            if !message.is_object() || entry.has("delta") {
                return Err(Fault::Unsupported);
            }
            for (position, call) in message.list_mut("tool_calls").iter_mut().enumerate() {
                call.set("index", position);
            }
            entry.set("index", position);
            entry.set("delta", message);
        }
        if entries.is_empty() { Err(Fault::Unsupported) } else { Ok(vec![whole.with("choices", entries)]) }
    }

    fn fold(&self, frames: Vec<Value>) -> Value {
        let mut whole = Value::Null;
        let mut choices = BTreeMap::<Option<u64>, (Value, Value)>::new();
        for mut frame in frames {
            for mut entry in frame.pull_list("choices") {
                let blank = || (Value::Null, json!({"content": null}));
                let (choice, message) = choices.entry(entry.at("index").as_u64()).or_insert_with(blank);
                let mut delta = entry.pull("delta");
                delta.list_mut("tool_calls").iter_mut().for_each(|call| drop(call.pull("index")));
                extend(message, delta);
                overlay(choice, entry);
            }
            overlay(&mut whole, frame);
        }
        let choices = choices.into_values().map(|(choice, message)| choice.with("message", message));
        whole.with("object", "chat.completion").with("choices", Value::from_iter(choices))
    }
}
