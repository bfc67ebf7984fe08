//! Finds the words in JSON of any shape, so that no field can carry a claim past the gate.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::wire::tree::is_label;

/// Under these keys, a string without spaces is for machines.
const OPAQUE: [&str; 20] = [
    "call_id",
    "continuationToken",
    "data",
    "encrypted_content",
    "encrypted_index",
    "format",
    "id",
    "item_id",
    "model",
    "modelVersion",
    "obfuscation",
    "object",
    "previous_response_id",
    "responseId",
    "result",
    "signature",
    "system_fingerprint",
    "thoughtSignature",
    "thought_signature",
    "type",
];
/// Under these, the strings are pieces of one text.
const PIECES: [&str; 4] = ["summary", "text", "thinking", "token"];
/// Tokens that the model did not choose.
const ALTERNATIVES: [&str; 2] = ["top_logprobs", "topCandidates"];

fn is_opaque(key: &str, text: &str) -> bool {
    text.is_empty() || (OPAQUE.contains(&key) || text.starts_with("data:image/")) && is_label(text)
}

fn visit<'a>(key: &'a str, value: &'a Value, each: &mut impl FnMut(&'a str, &'a str)) {
    match value {
        Value::String(text) if !is_opaque(key, text) => each(key, text),
        Value::Array(items) => items.iter().for_each(|item| visit(key, item, each)),
        Value::Object(members) => (members.iter())
            .filter(|(key, _)| !ALTERNATIVES.contains(&key.as_str()))
            .for_each(|(key, member)| visit(key, member, each)),
        _ => {}
    }
}

/// Whether a string could be more than the name of a status or a setting.
fn is_prose(key: &str, text: &str) -> bool {
    PIECES.contains(&key) || !text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
}

pub(in crate::wire) fn has_prose(value: &Value) -> bool {
    let mut found = false;
    visit("", value, &mut |key, text| found = found || is_prose(key, text));
    found
}

/// Each string as a paragraph, and then those that are pieces of one text run together.
pub(in crate::wire) fn words(value: &Value) -> String {
    let mut paragraphs = Vec::new();
    let mut pieces = BTreeMap::<&str, Vec<&str>>::new();
    visit("", value, &mut |key, text| {
        if PIECES.contains(&key) {
            pieces.entry(key).or_default().push(text);
        }
        if key != "token" {
            paragraphs.push(text.to_owned());
        }
    });
    let runs = pieces.into_iter().filter(|(key, pieces)| *key == "token" || pieces.len() > 1);
    paragraphs.extend(runs.map(|(_, pieces)| pieces.concat()));
    paragraphs.join("\n\n")
}

/// Empties the strings that `is_unwanted` picks, which leaves the shape that a client expects.
pub(in crate::wire) fn erase(value: &mut Value, is_unwanted: &mut impl FnMut(&str) -> bool) {
    erase_under("", value, is_unwanted);
}

fn erase_under(key: &str, value: &mut Value, is_unwanted: &mut impl FnMut(&str) -> bool) {
    match value {
        Value::String(text) if !is_opaque(key, text) && is_prose(key, text) && is_unwanted(text) => {
            text.clear()
        }
        Value::Array(items) => items.iter_mut().for_each(|item| erase_under(key, item, is_unwanted)),
        Value::Object(members) => {
            members.iter_mut().for_each(|(key, member)| erase_under(key, member, is_unwanted));
        }
        _ => {}
    }
}
