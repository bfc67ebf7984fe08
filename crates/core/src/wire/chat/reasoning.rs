//! Reasoning that the customer must not read, and that the provider needs back with a tool's result.

use serde_json::Value;

use crate::turn::{seal, unseal};
use crate::wire::reply::Audience;
use crate::wire::tree::{Tree, extend};

/// DeepSeek's and vLLM's. They are not signed, but a call must come back with one.
const PLAIN: [&str; 2] = ["reasoning_content", "reasoning"];
/// OpenRouter's list, in which a text has a signature.
const DETAILS: &str = "reasoning_details";
/// A proxy's next request does not come through us, so nothing could be unsealed.
const NOTE: &str = "[withheld]";

/// The members of a delta that the far side of a proxy needs.
pub(super) fn is_for_browsers(key: &str) -> bool {
    PLAIN.contains(&key)
        || matches!(
            key,
            "role" | "content" | "refusal" | "tool_calls" | "function_call" | "extra_content" | DETAILS
        )
}

pub(super) struct Hidden {
    /// A delta with the reasoning, in a form that cannot be read.
    pub(super) sealed: Value,
    /// A delta with all else.
    pub(super) rest: Value,
}

pub(super) fn hide(mut delta: Value, needs_it_back: bool, audience: Audience) -> Hidden {
    let can_seal = needs_it_back && audience == Audience::Client;
    let mut sealed = Value::Null;
    for key in PLAIN {
        if let Some(words) = delta.pull(key).as_str().filter(|_| needs_it_back) {
            sealed.set(key, if can_seal { seal(words, "") } else { NOTE.to_owned() });
        }
    }
    let mut details = joined(delta.pull_list(DETAILS));
    details.retain_mut(|detail| match detail.text("type") {
        "reasoning.text" if can_seal => {
            detail.set("signature", seal(detail.text("text"), detail.text("signature")));
            detail.set("text", "");
            true
        }
        kind => kind == "reasoning.encrypted",
    });
    if !details.is_empty() {
        delta.set(DETAILS, details);
    }
    // What is left of a text that came in pieces cannot be judged alone.
    delta.keep(|key, value| key != "content" && !value.is_string());
    Hidden { sealed, rest: delta }
}

/// Joins the fragments of each text.
fn joined(fragments: Vec<Value>) -> Vec<Value> {
    let mut details: Vec<Value> = Vec::new();
    for fragment in fragments {
        match details.last_mut() {
            Some(last)
                if last.text("type") == "reasoning.text"
                    && ["type", "index"].iter().all(|key| last.at(key) == fragment.at(key))
                    && last.text("signature").is_empty() =>
            {
                extend(last, fragment);
            }
            _ => details.push(fragment),
        }
    }
    details
}

/// Undoes [`hide`] in a message that goes back to the provider.
pub(in crate::wire) fn restore(message: &mut Value) {
    for key in PLAIN {
        if let Some((words, _)) = unseal(message.text(key)) {
            message.set(key, words);
        }
    }
    for detail in message.list_mut(DETAILS) {
        if let Some((words, signature)) = unseal(detail.text("signature")) {
            detail.set("text", words);
            detail.set("signature", signature);
            detail.keep(|key, value| key != "signature" || !value.is_blank());
        }
    }
}
