//! The text that a customer would see in a chat endpoint's response.

use serde_json::Value;

use super::Answer;

/// The text of a message's content, which is a string or a list of parts. Reasoning is not shown.
pub fn text_of(content: &Value) -> String {
    let is_shown = |part: &&Value| part["type"] != "reasoning" && part["thought"] != true;
    let parts = content.as_array().into_iter().flatten().filter(is_shown);
    let texts = parts.filter_map(|part| part.as_str().or(part["text"].as_str()));
    content.as_str().into_iter().chain(texts).collect()
}

/// Reads an OpenAI chat completion, streamed or whole, or an AI SDK UI message stream.
/// The error says why the response shows nothing about the gate.
pub fn visible_text(body: &[u8]) -> Result<String, &'static str> {
    let body = str::from_utf8(body).map_err(|_| "the response is not UTF-8")?;
    let body = body.trim_start_matches('\u{feff}').trim_start();
    let mut reply = Reply::default();
    if body.starts_with('{') {
        reply.add(body)?;
        reply.finished = true;
    } else {
        let body = body.replace("\r\n", "\n").replace('\r', "\n");
        for event in body.split("\n\n") {
            let data: Vec<_> = event.lines().filter_map(|line| line.strip_prefix("data:")).collect();
            match data.join("\n").trim() {
                "" => {}
                "[DONE]" => reply.finished = true,
                frame => reply.add(frame)?,
            }
        }
    }
    match reply {
        Reply { text, has_call: true, .. } if text.trim().is_empty() => Err(Answer::TOOL_CALL),
        Reply { text, .. } if text.trim().is_empty() => Err("the response holds no reply text"),
        Reply { finished: false, .. } => Err("the stream ended early"),
        Reply { text, .. } => Ok(text),
    }
}

#[derive(Default)]
struct Reply {
    text: String,
    finished: bool,
    has_call: bool,
}

impl Reply {
    fn add(&mut self, frame: &str) -> Result<(), &'static str> {
        let frame: Value = serde_json::from_str(frame).map_err(|_| "the response is malformed")?;
        let choice = &frame["choices"][0];
        let kind = frame["type"].as_str();
        if !frame["error"].is_null() || matches!(kind, Some("error" | "abort")) {
            return Err("the response reports an error");
        }
        self.finished |= kind == Some("finish") || choice["finish_reason"].is_string();
        let calls = ["delta", "message"].map(|key| &choice[key]["tool_calls"][0]);
        self.has_call |= kind == Some("tool-input-available") || calls.iter().any(|call| call.is_object());
        let text = match kind {
            Some("text-delta") => frame["delta"].as_str(),
            _ => choice["delta"]["content"].as_str().or(choice["message"]["content"].as_str()),
        };
        self.text += text.unwrap_or_default();
        Ok(())
    }
}
