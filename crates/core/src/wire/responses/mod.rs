//! OpenAI's Responses. Its events say everything up to four times, so only the deltas of a message
//! and the finished form of each other item are read, and all the repeats are written afresh.

mod history;
mod incoming;
mod memory;
mod outgoing;

use std::mem::take;

use serde_json::{Value, json};

pub(super) use self::history::{History, cleaned, restore};
use self::incoming::Incoming;
pub(super) use self::memory::own_id;
use self::outgoing::Outgoing;
use super::reply::{Codec, Fault, Form, Piece, Reply, objects, words};
use super::tree::{Tree, overlay};

/// The members of a response that repeat the request, and so are the operator's own words.
const ECHOED: [&str; 9] = [
    "instructions",
    "metadata",
    "prompt",
    "prompt_cache_key",
    "safety_identifier",
    "text",
    "tool_choice",
    "tools",
    "user",
];

pub(super) struct Responses {
    form: Form,
    history: History,
    /// Upstream's latest account of the response, without its output.
    response: Value,
    /// The type of upstream's last event, and the output that it had.
    ending: Option<(String, Vec<Value>)>,
    incoming: Incoming,
    outgoing: Outgoing,
}

impl Responses {
    pub(super) fn new(form: Form, history: History) -> Self {
        let (incoming, outgoing) = Default::default();
        Self { form, history, response: Value::Null, ending: None, incoming, outgoing }
    }

    /// Keeps the event's response, and returns its output.
    fn read_response(&mut self, event: &mut Value, reply: &mut Reply) -> Result<Vec<Value>, Fault> {
        let mut response = event.pull("response");
        if !response.is_object() {
            return Err(Fault::Unsupported);
        }
        let output = objects(response.pull("output"))?;
        let mut echoed = response.clone();
        echoed.keep(|key, _| ECHOED.contains(&key));
        // Some servers add the clients' own `output_text`, which is all the text once more.
        reply.is_altered |= response.get("output_text").is_some_and(|text| *text != text_of(&output));
        response.keep(|key, _| !ECHOED.contains(&key) && key != "output_text");
        self.response = reply.screened(response).with("output", json!([]));
        overlay(&mut self.response, echoed);
        memory::forget(self.response.text("id"));
        Ok(output)
    }

    fn finish(&mut self, kind: String, output: Vec<Value>, reply: &mut Reply) -> Result<(), Fault> {
        self.incoming.finish(&output, reply)?;
        let is_complete = kind == "response.completed" && self.response.text("status") != "incomplete";
        if is_complete {
            reply.turn(0).finish()
        } else {
            reply.turn(0).finish_truncated()
        }
        self.ending = Some((kind, output));
        Ok(())
    }

    fn send_end(&mut self, reply: &mut Reply) {
        let (kind, theirs) = self.ending.as_mut().map(take).unwrap_or_default();
        let mut output = self.outgoing.close(reply);
        // Their last account may differ from the earlier in what has no words, such as a signature.
        reply.is_altered |= output.len() != theirs.len();
        for (ours, theirs) in output.iter_mut().zip(theirs) {
            if !reply.is_altered && ours.at("type") == theirs.at("type") && words(ours) == words(&theirs) {
                *ours = theirs;
            } else {
                reply.is_altered = true;
            }
        }
        let response = self.response.clone().with("output", output);
        self.outgoing.send(json!({"type": kind}).with("response", response), reply);
    }

    fn send_cut(&mut self, response: &str, reply: &mut Reply) {
        let theirs = self.response.text("id").to_owned();
        let ours = memory::own_id(&theirs);
        // The clients raise if an id changes in mid-stream.
        if self.form.is_whole {
            self.response.set("id", format!("resp_{ours}"));
            self.outgoing.drop_open_items();
        }
        self.outgoing.add_response(response, self.form.has_schema, &format!("msg_{ours}"), reply);
        let output = self.outgoing.close(reply);
        self.history.remember([&theirs, self.response.text("id")], &output);

        let usage = json!({
            "input_tokens": 0, "input_tokens_details": {"cached_tokens": 0},
            "output_tokens": 0, "output_tokens_details": {"reasoning_tokens": 0}, "total_tokens": 0,
        });
        let mut response = json!({"usage": usage});
        overlay(&mut response, self.response.clone());
        let response = response.with("status", "completed").with("incomplete_details", Value::Null);
        let event = json!({"type": "response.completed"}).with("response", response.with("output", output));
        self.outgoing.send(event, reply);
    }
}

/// The text of a message or a list of them, run together.
fn text_of(items: &[Value]) -> String {
    let messages = items.iter().filter(|item| matches!(item.text("type"), "message" | ""));
    let parts = messages.flat_map(|message| message.list("content"));
    parts.flat_map(|part| [part.text("text"), part.text("refusal")]).collect()
}

impl Codec for Responses {
    fn read(&mut self, mut event: Value, reply: &mut Reply) -> Result<(), Fault> {
        let kind = event.text("type").to_owned();
        match kind.as_str() {
            _ if self.ending.is_some() => {}
            "response.created" | "response.queued" | "response.in_progress" => {
                self.read_response(&mut event, reply)?;
                let event = reply.screened(event).with("response", self.response.clone());
                self.outgoing.send(event, reply);
            }
            "response.completed" | "response.incomplete" => {
                let output = self.read_response(&mut event, reply)?;
                self.finish(kind, output, reply)?;
            }
            "response.failed" | "response.cancelled" => {
                self.read_response(&mut event, reply)?;
                self.ending = Some((kind, Vec::new()));
                reply.turn(0).abort();
            }
            _ => self.incoming.read(event, reply)?,
        }
        Ok(())
    }

    fn end(&mut self, _: bool, _: &mut Reply) -> Result<(), Fault> {
        if self.ending.is_some() { Ok(()) } else { Err(Fault::Truncated) }
    }

    fn write(&mut self, _: u64, piece: Piece, reply: &mut Reply) {
        match piece {
            Piece::Text(block, text) => self.outgoing.add_text(block.into(), &text, reply),
            Piece::Item(event) => self.outgoing.add_event(event, reply),
            Piece::Withheld(event) => {
                history::hide(event).into_iter().for_each(|event| self.outgoing.add_event(event, reply));
            }
            Piece::Cut(response) => self.send_cut(&response, reply),
            Piece::End => self.send_end(reply),
        }
    }

    fn opening(&self, id: &str, model: &str) -> Vec<Value> {
        let response = json!({
            "id": format!("resp_{id}"), "object": "response", "created_at": 0, "status": "in_progress",
            "model": model, "error": null, "parallel_tool_calls": true, "tool_choice": "auto", "tools": [],
        });
        vec![json!({"type": "response.created"}).with("response", response)]
    }

    fn unfold(&self, whole: Value) -> Result<Vec<Value>, Fault> {
        if !whole.at("output").is_array() {
            return Err(Fault::Unsupported);
        }
        Ok(vec![json!({"type": "response.completed"}).with("response", whole)])
    }

    fn fold(&self, mut frames: Vec<Value>) -> Value {
        frames.pop().map(|mut last| last.pull("response")).unwrap_or_default()
    }
}
