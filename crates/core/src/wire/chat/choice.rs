//! One choice of a completion.

use std::mem::{replace, take};

use serde_json::{Value, json};

use super::calls::Calls;
use super::reasoning;
use crate::turn::Block;
use crate::wire::reply::{Audience, Fault, Form, Piece, Reply, erase, objects, string, words};
use crate::wire::tree::{Tree, extend, overlay};

const CONTENT: Block = 0;
const REFUSAL: Block = 1;
/// The provider broke off, so what is held may be half of a claim.
const BROKEN_OFF: [&str; 2] = ["abort", "insufficient_system_resource"];
const CUT_SHORT: [&str; 3] = ["length", "model_length", "content_filter"];

pub(super) struct Choice {
    index: u64,
    form: Form,
    /// The members of upstream's entries that are not part of the message.
    extras: Value,
    /// They spell the text again, so they wait until all of it has passed.
    logprobs: Value,
    /// The members of deltas that are neither text nor calls, such as reasoning.
    gathered: Value,
    judged: Value,
    withheld: Value,
    calls: Calls,
    sent_calls: usize,
    /// Set once upstream has ended the choice.
    finish_reason: Option<String>,
    is_open: bool,
    has_text: bool,
}

impl Choice {
    pub(super) fn new(index: u64, form: Form) -> Self {
        Self {
            index,
            form,
            extras: Value::Null,
            logprobs: Value::Null,
            gathered: Value::Null,
            judged: Value::Null,
            withheld: Value::Null,
            calls: Calls::default(),
            sent_calls: 0,
            finish_reason: None,
            is_open: false,
            has_text: false,
        }
    }

    /// Takes upstream's entry for this choice. The first gives ours, with the role that clients need.
    pub(super) fn read(&mut self, mut entry: Value, reply: &mut Reply) -> Result<Option<Value>, Fault> {
        if self.finish_reason.is_some() {
            return Ok(None);
        }
        let mut delta = match entry.pull("delta") {
            delta @ Value::Object(_) => delta,
            // With either, it is the older completions API or a reply that is not streamed.
            Value::Null if !(entry.has("text") || entry.has("message")) => json!({}),
            _ => return Err(Fault::Unsupported),
        };
        let reason = string(entry.pull("finish_reason"))?;
        if reason == "error" {
            return Err(Fault::Upstream(
                entry.get("error").map_or(Value::Null, |error| json!({"error": error})),
            ));
        }
        delta.set("role", "assistant");
        // Sound cannot be checked.
        reply.is_altered |= !delta.pull("audio").is_null();
        if self.form.audience == Audience::Client {
            extend(&mut self.logprobs, entry.pull("logprobs"));
            overlay(&mut self.extras, entry);
        } else {
            delta.keep(|key, _| reasoning::is_for_browsers(key));
        }

        let opening = (!replace(&mut self.is_open, true)).then(|| {
            let mut blanks = delta.clone();
            blanks.keep(|key, value| key == "role" || value.is_blank());
            self.with_extras(self.entry(blanks), reply)
        });
        delta.keep(|key, value| key != "role" && !value.is_blank());
        self.read_delta(delta, reply)?;
        if !reason.is_empty() {
            self.finish(&reason, reply)?;
        }
        Ok(opening)
    }

    fn read_delta(&mut self, mut delta: Value, reply: &mut Reply) -> Result<(), Fault> {
        self.calls.gather(&mut delta)?;
        let texts = [(CONTENT, self.content(&mut delta)?), (REFUSAL, string(delta.pull("refusal"))?)];
        if delta.has("images") {
            let images = reply.screened(json!({"images": delta.pull("images")}));
            reply.turn(self.index).unreadable(images);
        }
        extend(&mut self.gathered, delta);
        for (block, text) in texts.iter().filter(|(_, text)| !text.is_empty()) {
            if !replace(&mut self.has_text, true) {
                self.judge_gathered(reply);
            }
            reply.say(self.index, *block, text);
        }
        Ok(())
    }

    /// Mistral's content is a list of parts. Those that are not text stay in the delta.
    fn content(&self, delta: &mut Value) -> Result<String, Fault> {
        let content = delta.pull("content");
        if !content.is_array() {
            return string(content);
        }
        let (texts, others): (Vec<_>, Vec<_>) =
            objects(content)?.into_iter().partition(|part| part.text("type") == "text");
        if self.form.audience == Audience::Client && !others.is_empty() {
            delta.set("content", others);
        }
        texts.into_iter().map(|mut part| string(part.pull("text"))).collect()
    }

    fn judge_gathered(&mut self, reply: &mut Reply) {
        let gathered = take(&mut self.gathered);
        if !gathered.is_blank() {
            // A client joins what came before the text with what comes after it.
            extend(&mut self.judged, gathered.clone());
            let turn = reply.turn(self.index);
            turn.reasoning((words(&self.judged) + "\n\n").as_str(), gathered);
            turn.end_reasoning();
        }
    }

    pub(super) fn finish(&mut self, reason: &str, reply: &mut Reply) -> Result<(), Fault> {
        if self.finish_reason.is_some() {
            return Ok(());
        }
        let is_name =
            !reason.is_empty() && reason.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
        reply.is_altered |= !(is_name || reason.is_empty());
        self.finish_reason = Some(if is_name { reason } else { self.calls.finish_reason() }.to_owned());
        if BROKEN_OFF.contains(&reason) {
            reply.turn(self.index).abort();
            return Ok(());
        }
        self.judge_gathered(reply);
        take(&mut self.calls).judge(self.index, reply)?;
        let turn = reply.turn(self.index);
        if CUT_SHORT.contains(&reason) {
            turn.finish_truncated()
        } else {
            turn.finish()
        }
        Ok(())
    }

    /// Our entries for what the turn has let go.
    pub(super) fn write(&mut self, piece: Piece, reply: &mut Reply) -> Vec<Value> {
        let is_call = |delta: &Value| delta.has("tool_calls") || delta.has("function_call");
        let delta = match piece {
            Piece::Text(REFUSAL, text) => json!({"refusal": text}),
            Piece::Text(_, text) => json!({"content": text}),
            Piece::Item(mut delta) if is_call(&delta) => {
                delta.list_mut("tool_calls").iter_mut().for_each(|call| call.set("index", self.sent_calls));
                self.sent_calls += 1;
                delta
            }
            Piece::Item(delta) if self.withheld.is_null() => delta,
            Piece::Withheld(delta) if is_call(&delta) => return Vec::new(),
            // A signature that follows withheld reasoning belongs with it.
            Piece::Item(delta) | Piece::Withheld(delta) => {
                extend(&mut self.withheld, delta);
                return Vec::new();
            }
            Piece::Cut(response) => {
                erase(&mut self.extras, &mut |_| true);
                self.extras.keep(|key, _| key != "native_finish_reason");
                let key = if self.form.has_schema { "refusal" } else { "content" };
                // OpenAI's Python client raises on "content_filter".
                self.finish_reason = Some("stop".to_owned());
                return vec![self.entry(json!({key: response})), self.last_entry(reply)];
            }
            Piece::End => {
                let needs_it_back = self.sent_calls > 0;
                let hidden = reasoning::hide(take(&mut self.withheld), needs_it_back, self.form.audience);
                let hidden = Some(reply.screened(hidden.rest)).into_iter().chain([hidden.sealed]);
                let mut entries =
                    Vec::from_iter(hidden.filter(|delta| !delta.is_blank()).map(|d| self.entry(d)));
                entries.push(self.last_entry(reply));
                return entries;
            }
        };
        vec![self.entry(delta)]
    }

    fn entry(&self, delta: Value) -> Value {
        json!({"index": self.index, "logprobs": null, "finish_reason": null}).with("delta", delta)
    }

    fn with_extras(&self, entry: Value, reply: &mut Reply) -> Value {
        let mut extras = reply.screened(self.extras.clone());
        overlay(&mut extras, entry);
        extras
    }

    fn last_entry(&mut self, reply: &mut Reply) -> Value {
        let mut logprobs = take(&mut self.logprobs);
        if !logprobs.is_null() && (reply.is_altered || !reply.may_show(&words(&logprobs))) {
            (logprobs, reply.is_altered) = (Value::Null, true);
        }
        let entry = self.entry(json!({})).with("logprobs", logprobs);
        self.with_extras(entry.with("finish_reason", self.finish_reason.clone()), reply)
    }
}
