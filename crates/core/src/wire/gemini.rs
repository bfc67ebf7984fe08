//! Gemini's `generateContent`. Each frame of a stream is a whole response with the next parts.

use std::collections::BTreeMap;
use std::mem::{replace, take};

use serde_json::{Value, json};

use super::reply::{Codec, Fault, MAX_CHOICES, Piece, Reply, index, objects, string, words};
use super::tree::{Tree, extend, overlay};
use crate::turn::Block;

/// Google's clients read both spellings.
const CALL_KEYS: [&str; 2] = ["functionCall", "function_call"];
const MEDIA_KEYS: [&str; 4] = ["inlineData", "inline_data", "fileData", "file_data"];
/// Each frame adds to these. Other members of a candidate replace what came before.
const GROWING_KEYS: [&str; 2] = ["citationMetadata", "logprobsResult"];

#[derive(Default)]
struct Candidate {
    /// All but the content. It can quote the text, so it waits for the end.
    extras: Value,
    block: Block,
    calls: Block,
    /// The parts for our next frame.
    parts: Vec<Value>,
    /// What came with the next text in one part, such as its signature.
    companions: Value,
    has_parts: bool,
    is_ending: bool,
}

#[derive(Default)]
pub(super) struct Gemini {
    /// The members of upstream's latest frame, but for its candidates.
    envelope: Value,
    candidates: BTreeMap<u64, Candidate>,
    is_prompt_blocked: bool,
}

impl Candidate {
    fn read(&mut self, choice: u64, mut entry: Value, reply: &mut Reply) -> Result<(), Fault> {
        let mut has_text = false;
        for part in objects(entry.pull("content").pull("parts"))? {
            self.has_parts = true;
            // The texts of one frame are parts that a page may show apart. Across frames they are deltas.
            let is_text = !part.text("text").is_empty() && part.at("thought") != true;
            self.block += u64::from(is_text && replace(&mut has_text, true));
            self.read_part(choice, part, reply)?;
        }
        for key in GROWING_KEYS {
            if entry.has(key) {
                extend(&mut self.extras, json!({key: entry.pull(key)}));
            }
        }
        let reason = entry.text("finishReason").to_owned();
        overlay(&mut self.extras, entry);
        match (reason.as_str(), reply.turn(choice)) {
            ("" | "FINISH_REASON_UNSPECIFIED", _) => {}
            ("STOP", turn) => turn.finish(),
            (_, turn) => turn.finish_truncated(),
        }
        Ok(())
    }

    fn read_part(&mut self, choice: u64, mut part: Value, reply: &mut Reply) -> Result<(), Fault> {
        let is_media = MEDIA_KEYS.iter().any(|key| part.has(key));
        let call_keys: Vec<_> = CALL_KEYS.into_iter().filter(|key| part.has(key)).collect();
        let text = string(part.at("text").clone())?;
        if usize::from(is_media) + call_keys.len() + usize::from(!text.is_empty()) > 1 {
            return Err(Fault::Unsupported);
        }
        if let [key] = call_keys.as_slice() {
            let call = part.pull(key);
            if call.has("partialArgs") || call.at("willContinue") == true {
                return Err(Fault::Unsupported);
            }
            let arguments = call.get("args").map_or_else(|| "{}".to_owned(), Value::to_string);
            let (name, part) = (call.text("name").to_owned(), reply.screened(part).with(key, call));
            self.calls += 1;
            reply.turn(choice).tool_call(self.calls, &name, arguments.as_str(), part);
        } else if is_media {
            reply.screen(&mut part);
            reply.turn(choice).unreadable(part);
        } else if text.is_empty() {
            reply.pass(choice, part);
        } else {
            part.pull("text");
            reply.screen(&mut part);
            if part.at("thought") == true {
                reply.turn(choice).reasoning(text.as_str(), part.with("text", text.as_str()));
                return Ok(());
            }
            if !part.is_blank() {
                reply.turn(choice).pass(json!({"companions": part}));
            }
            reply.say(choice, self.block, &text);
        }
        Ok(())
    }

    fn write(&mut self, piece: Piece) {
        match piece {
            Piece::Text(_, text) => self.parts.push(take(&mut self.companions).with("text", text)),
            Piece::Item(mut item) if item.has("companions") => self.companions = item.pull("companions"),
            Piece::Item(part) => self.parts.push(part),
            // The signature of a thought does not cover its summary.
            Piece::Withheld(part) if part.has("text") && part.has("thoughtSignature") => {
                self.parts.push(part.with("text", ""));
            }
            Piece::Withheld(_) => {}
            Piece::Cut(response) => {
                self.parts.push(json!({"text": response}));
                self.extras = json!({"finishReason": "STOP"});
                self.is_ending = true;
            }
            Piece::End => self.is_ending = true,
        }
    }

    fn entry(&mut self, index: u64, reply: &mut Reply) -> Option<Value> {
        let mut entry = json!({});
        if take(&mut self.is_ending) {
            entry = take(&mut self.extras);
            let logprobs = entry.pull("logprobsResult");
            reply.screen(&mut entry);
            if !logprobs.is_null() {
                reply.is_altered = reply.is_altered || !reply.may_show(&words(&logprobs));
                if !reply.is_altered {
                    entry.set("logprobsResult", logprobs);
                }
            }
            // A chat session forgets a turn in which any frame has no parts.
            if self.has_parts && self.parts.is_empty() {
                self.parts.push(json!({"text": ""}));
            }
        } else if self.parts.is_empty() {
            return None;
        }
        if !self.parts.is_empty() {
            entry.set("content", json!({"role": "model"}).with("parts", take(&mut self.parts)));
        }
        Some(entry.with("index", index))
    }
}

impl Codec for Gemini {
    fn read(&mut self, mut frame: Value, reply: &mut Reply) -> Result<(), Fault> {
        if !["candidates", "promptFeedback", "usageMetadata"].iter().any(|key| frame.has(key)) {
            return Err(Fault::Unsupported);
        }
        let entries = objects(frame.pull("candidates"))?;
        self.is_prompt_blocked |= frame.at("promptFeedback").has("blockReason");
        self.envelope = reply.screened(frame);
        if entries.is_empty() {
            reply.frames.push(self.envelope.clone());
        }
        for (position, mut entry) in (0_u64..).zip(entries) {
            let given = Some(entry.pull("index")).filter(|index| !index.is_null());
            let choice = index(&given.unwrap_or(position.into()), MAX_CHOICES)?;
            self.candidates.entry(choice).or_default().read(choice, entry, reply)?;
        }
        Ok(())
    }

    fn end(&mut self, is_announced: bool, reply: &mut Reply) -> Result<(), Fault> {
        if is_announced {
            self.candidates.keys().for_each(|choice| reply.turn(*choice).finish());
        }
        let has_ended = is_announced || reply.has_ended(usize::from(!self.is_prompt_blocked));
        if has_ended { Ok(()) } else { Err(Fault::Truncated) }
    }

    fn write(&mut self, choice: u64, piece: Piece, _: &mut Reply) {
        self.candidates.entry(choice).or_default().write(piece);
    }

    fn flush(&mut self, reply: &mut Reply) {
        let entries =
            self.candidates.iter_mut().filter_map(|(index, candidate)| candidate.entry(*index, reply));
        let entries = Vec::from_iter(entries);
        if !entries.is_empty() {
            reply.frames.push(self.envelope.clone().with("candidates", entries));
        }
    }

    fn opening(&self, id: &str, model: &str) -> Vec<Value> {
        let usage = json!({"promptTokenCount": 0, "candidatesTokenCount": 0, "totalTokenCount": 0});
        vec![json!({"candidates": [{}], "responseId": id, "modelVersion": model, "usageMetadata": usage})]
    }

    fn unfold(&self, mut whole: Value) -> Result<Vec<Value>, Fault> {
        for (position, entry) in whole.list_mut("candidates").iter_mut().enumerate() {
            entry.set("index", position);
        }
        Ok(vec![whole])
    }

    fn fold(&self, frames: Vec<Value>) -> Value {
        let mut candidates = BTreeMap::<Option<u64>, Value>::new();
        let mut whole = Value::Null;
        for mut frame in frames {
            for entry in frame.pull_list("candidates") {
                extend(candidates.entry(entry.at("index").as_u64()).or_default(), entry);
            }
            whole = frame;
        }
        whole.with("candidates", Value::from_iter(candidates.into_values()))
    }
}
