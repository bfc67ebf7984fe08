//! Anthropic's Messages. Text blocks stream, and every other block is judged and sent whole.

mod block;

use std::collections::{BTreeMap, BTreeSet};
use std::mem::{replace, take};

use serde_json::{Value, json};

use self::block::Gathered;
pub(super) use self::block::restore;
use super::reply::{Codec, Fault, Form, Piece, Reply, index, objects, string};
use super::tree::{Tree, overlay};

const MAX_BLOCKS: u64 = 4096;
const FINISHED: [&str; 4] = ["end_turn", "stop_sequence", "tool_use", "pause_turn"];

enum Incoming {
    Text,
    Other(Gathered),
    Stopped,
}

#[derive(Default)]
pub(super) struct Anthropic {
    form: Form,
    has_started: bool,
    /// By upstream's index.
    blocks: BTreeMap<u64, Incoming>,
    /// Upstream's `message_delta`.
    ending: Value,
    /// Text blocks that the client sees once they have something in them.
    unsent: BTreeMap<u64, Value>,
    /// Our index for each of upstream's. A block that is dropped must leave no gap.
    sent: BTreeMap<u64, usize>,
    open: BTreeSet<u64>,
}

impl Anthropic {
    pub(super) fn new(form: Form) -> Self {
        Self { form, ..Self::default() }
    }

    fn start_message(&mut self, mut event: Value, reply: &mut Reply) -> Result<(), Fault> {
        let mut message = event.pull("message");
        let content = objects(message.pull("content"))?;
        let event = reply.screened(event.with("message", message.with("content", json!([]))));
        reply.frames.push(event);
        for (index, block) in (0..).zip(content) {
            self.start_block(index, block, reply)?;
            self.stop_block(index, reply);
        }
        Ok(())
    }

    fn start_block(&mut self, index: u64, mut block: Value, reply: &mut Reply) -> Result<(), Fault> {
        if !block.is_object() || self.blocks.contains_key(&index) {
            return Err(Fault::Unsupported);
        }
        if block.text("type") == "text" {
            let text = string(block.pull("text"))?;
            self.unsent.insert(index, reply.screened(block).with("text", ""));
            self.blocks.insert(index, Incoming::Text);
            reply.say(0, index, &text);
        } else {
            self.blocks.insert(index, Incoming::Other(Gathered::new(block)));
        }
        Ok(())
    }

    fn add_delta(&mut self, index: u64, mut event: Value, reply: &mut Reply) -> Result<(), Fault> {
        match (self.blocks.get_mut(&index), event.at("delta").text("type")) {
            (Some(Incoming::Text), "text_delta") => {
                reply.say(0, index, &string(event.pull("delta").pull("text"))?)
            }
            (Some(Incoming::Text), "citations_delta") => reply.pass(0, event.with("index", index)),
            (Some(Incoming::Other(block)), kind) if kind != "text_delta" => block.add(event.pull("delta")),
            _ => return Err(Fault::Unsupported),
        }
        Ok(())
    }

    fn stop_block(&mut self, index: u64, reply: &mut Reply) {
        match self.blocks.get_mut(&index).map(|block| replace(block, Incoming::Stopped)) {
            Some(Incoming::Text) => reply.turn(0).pass(json!({"type": "content_block_stop", "index": index})),
            Some(Incoming::Other(block)) => block.judge(index, reply),
            _ => {}
        }
    }

    fn finish(&mut self, reply: &mut Reply) {
        Vec::from_iter(self.blocks.keys().copied())
            .into_iter()
            .for_each(|index| self.stop_block(index, reply));
        let is_finished = FINISHED.contains(&self.ending.at("delta").text("stop_reason"));
        if is_finished { reply.turn(0).finish() } else { reply.turn(0).finish_truncated() }
    }

    fn send_start(&mut self, index: u64, block: Value, reply: &mut Reply) {
        self.sent.insert(index, self.sent.len());
        self.open.insert(index);
        self.send(index, json!({"type": "content_block_start"}).with("content_block", block), reply);
    }

    fn send_delta(&mut self, index: u64, delta: Value, reply: &mut Reply) {
        self.send(index, json!({"type": "content_block_delta"}).with("delta", delta), reply);
    }

    fn send_stop(&mut self, index: u64, reply: &mut Reply) {
        self.send(index, json!({"type": "content_block_stop"}), reply);
        self.open.remove(&index);
    }

    fn send(&mut self, index: u64, event: Value, reply: &mut Reply) {
        if let Some(block) = self.unsent.remove(&index) {
            self.send_start(index, block, reply);
        }
        reply.frames.push(event.with("index", self.sent.get(&index).copied()));
    }

    fn send_item(&mut self, mut item: Value, reply: &mut Reply) {
        let index = item.at("index").as_u64().unwrap_or_default();
        match item.text("type") {
            "" => {
                self.send_start(index, item.pull("block"), reply);
                item.pull_list("deltas").into_iter().for_each(|delta| self.send_delta(index, delta, reply));
                self.send_stop(index, reply);
            }
            "content_block_delta" => self.send(index, item, reply),
            "content_block_stop" => self.send_stop(index, reply),
            _ => reply.frames.push(item),
        }
    }

    fn send_cut(&mut self, response: &str, reply: &mut Reply) {
        let mut delta = json!({"stop_reason": "end_turn", "stop_sequence": null});
        if self.form.has_schema {
            // The clients parse every text block by the schema, and raise if it does not fit.
            delta.set("stop_reason", "refusal");
            delta.set(
                "stop_details",
                json!({"type": "refusal", "category": null, "explanation": response.trim()}),
            );
        } else {
            let index = self.open.last().copied().unwrap_or(MAX_BLOCKS);
            self.unsent.insert(MAX_BLOCKS, json!({"type": "text", "text": ""}));
            self.send_delta(index, json!({"type": "text_delta", "text": response}), reply);
        }
        self.ending.set("delta", delta);
    }

    fn send_end(&mut self, reply: &mut Reply) {
        self.open.clone().into_iter().for_each(|index| self.send_stop(index, reply));
        let mut ending = json!({"type": "message_delta", "delta": {}, "usage": {"output_tokens": 0}});
        overlay(&mut ending, take(&mut self.ending));
        reply.frames.extend([ending, json!({"type": "message_stop"})]);
    }
}

impl Codec for Anthropic {
    fn read(&mut self, mut event: Value, reply: &mut Reply) -> Result<(), Fault> {
        let index = index(event.at("index"), MAX_BLOCKS)?;
        match (event.text("type"), replace(&mut self.has_started, true)) {
            ("message_start", false) => return self.start_message(event, reply),
            ("message_start", true) | (_, false) => return Err(Fault::Unsupported),
            ("content_block_start", _) => return self.start_block(index, event.pull("content_block"), reply),
            ("content_block_delta", _) => return self.add_delta(index, event, reply),
            ("content_block_stop", _) => self.stop_block(index, reply),
            ("message_delta", _) => self.ending = reply.screened(event),
            ("message_stop", _) => self.finish(reply),
            // A piece of an unknown text cannot be judged alone.
            _ if event.has("delta") => {}
            _ => reply.pass(0, event),
        }
        Ok(())
    }

    fn end(&mut self, _: bool, reply: &mut Reply) -> Result<(), Fault> {
        if reply.has_ended(1) {
            Ok(())
        } else if self.form.is_whole || self.ending.at("delta").has("stop_reason") {
            self.finish(reply);
            Ok(())
        } else {
            Err(Fault::Truncated)
        }
    }

    fn write(&mut self, _: u64, piece: Piece, reply: &mut Reply) {
        match piece {
            Piece::Text(index, text) => {
                self.send_delta(index, json!({"type": "text_delta", "text": text}), reply)
            }
            Piece::Item(item) => self.send_item(item, reply),
            Piece::Withheld(item) => {
                block::hide(item).into_iter().for_each(|item| self.send_item(item, reply))
            }
            Piece::Cut(response) => {
                self.send_cut(&response, reply);
                self.send_end(reply);
            }
            Piece::End => self.send_end(reply),
        }
    }

    fn opening(&self, id: &str, model: &str) -> Vec<Value> {
        let message = json!({
            "id": format!("msg_{id}"), "type": "message", "role": "assistant", "model": model,
            "stop_reason": null, "stop_sequence": null, "usage": {"input_tokens": 0, "output_tokens": 0},
        });
        vec![json!({"type": "message_start"}).with("message", message)]
    }

    fn unfold(&self, whole: Value) -> Result<Vec<Value>, Fault> {
        if !whole.at("content").is_array() {
            return Err(Fault::Unsupported);
        }
        let delta = json!({"stop_reason": whole.at("stop_reason")});
        let ending = json!({"type": "message_delta", "delta": delta, "usage": whole.at("usage")});
        Ok(vec![json!({"type": "message_start"}).with("message", whole), ending])
    }

    fn fold(&self, frames: Vec<Value>) -> Value {
        let (mut message, mut content) = (Value::Null, Vec::new());
        for mut event in frames {
            match (event.text("type"), content.last_mut()) {
                ("message_start", _) => message = event.pull("message"),
                ("content_block_start", _) => content.push(event.pull("content_block")),
                ("content_block_delta", Some(block)) => block::apply(block, event.pull("delta")),
                ("message_delta", _) => overlay(&mut message, event.pull("delta")),
                _ => {}
            }
        }
        message.with("content", content)
    }
}
