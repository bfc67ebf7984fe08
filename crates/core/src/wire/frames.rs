//! Writes the frames that the client sees. They are built afresh from fields that we know, so a
//! field that we have never heard of cannot carry text past the filter.

use super::Fault;
use crate::text::json::{Json, Kind, Object, Writer, list};

pub(super) const DONE: &str = "data: [DONE]\n\n";
pub(super) const KEEP_ALIVE: &str = ":\n\n";
const MAX_USAGE_DEPTH: usize = 3;

/// The fields that every chunk repeats.
#[derive(Default)]
pub(super) struct Envelope {
    id: String,
    created: u64,
    model: String,
    system_fingerprint: Option<String>,
    service_tier: Option<String>,
}

impl Envelope {
    pub(super) fn of_our_own(model: &str) -> Self {
        Self { id: "chatcmpl-paritygate".to_owned(), model: model.to_owned(), ..Self::default() }
    }

    pub(super) fn update(&mut self, chunk: &Object) {
        let label = |key| chunk.string(key).filter(|value| is_label(value));
        for (key, field) in [("id", &mut self.id), ("model", &mut self.model)] {
            if let Some(value) = label(key) {
                *field = value;
            }
        }
        self.created = chunk.get("created").and_then(|at| at.whole().ok()).unwrap_or(self.created);
        self.system_fingerprint = label("system_fingerprint");
        self.service_tier = label("service_tier");
    }

    /// One chunk with these choices, which are JSON text.
    pub(super) fn frame(&self, choices: &[String], usage: Option<Json>) -> String {
        let mut chunk = Writer::default()
            .put("id", self.id.as_str())
            .put("object", "chat.completion.chunk")
            .put("created", &self.created)
            .put("model", self.model.as_str());
        for (key, value) in
            [("system_fingerprint", &self.system_fingerprint), ("service_tier", &self.service_tier)]
        {
            if let Some(value) = value {
                chunk = chunk.put(key, value.as_str());
            }
        }
        chunk = chunk.raw("choices", &list(choices));
        if let Some(usage) = usage.and_then(|usage| numbers_only(usage, MAX_USAGE_DEPTH)) {
            chunk = chunk.raw("usage", &usage);
        }
        data(&chunk.end())
    }
}

/// One entry of a chunk's `choices`.
pub(super) fn choice(
    index: u64,
    delta: Writer,
    logprobs: Option<Json>,
    finish_reason: Option<&str>,
) -> String {
    Writer::default()
        .put("index", &index)
        .raw("delta", &delta.end())
        .raw("logprobs", logprobs.map_or("null", Json::source))
        .put("finish_reason", &finish_reason)
        .end()
}

/// An error in the form on which OpenAI's clients raise. Upstream's message stays behind, because
/// some providers quote the failed generation in it.
pub(super) fn error(fault: &Fault) -> String {
    let (code, message) = match fault {
        Fault::Upstream(code) => {
            (code.as_deref().unwrap_or("upstream_error"), "the model's stream reported an error")
        }
        Fault::Truncated => ("upstream_truncated", "the model's stream ended before its reply did"),
        Fault::Unsupported => {
            ("unsupported_chunk", "the model's stream is not a chat completion stream that can be checked")
        }
        Fault::TooLarge => ("stream_too_large", "the model's stream is too large to check"),
    };
    let error = Writer::default().put("message", message).put("type", "upstream_error").put("code", code);
    data(&Writer::default().raw("error", &error.end()).end())
}

/// Whether `value` is an id or a name, as opposed to prose.
pub(super) fn is_label(value: &str) -> bool {
    (1..=256).contains(&value.len()) && value.bytes().all(|byte| byte.is_ascii_graphic())
}

fn data(json: &str) -> String {
    // In JSON a raw line break can only be white space, but here it would end the frame.
    ["data: ", &json.replace('\n', " "), "\n\n"].concat()
}

fn numbers_only(value: Json, depth: usize) -> Option<String> {
    if matches!(value.kind(), Kind::Number | Kind::Bool | Kind::Null) {
        return Some(value.source().to_owned());
    }
    let depth = depth.checked_sub(1)?;
    let mut kept = Writer::default();
    for (key, member) in value.object()?.0 {
        if let Some(member) = numbers_only(member, depth).filter(|_| is_label(&key)) {
            kept = kept.raw(&key, &member);
        }
    }
    Some(kept.end())
}
