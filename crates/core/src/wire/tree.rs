//! Reads and edits JSON whose schema is the provider's, so that fields we do not know survive.

use std::mem::take;

use serde_json::Value;

/// A delta can end in half a surrogate pair, which a `String` cannot hold. The last 2,048
/// private-use characters stand in for the halves until they meet.
const FIRST_HALF: u32 = 0x10_F800;
const FIRST_SURROGATE: u32 = 0xD800;

/// Access that never panics: what is missing, or of another type, reads as empty.
pub(super) trait Tree {
    fn at(&self, key: &str) -> &Value;
    fn text(&self, key: &str) -> &str;
    fn list(&self, key: &str) -> &[Value];
    fn list_mut(&mut self, key: &str) -> &mut [Value];
    fn has(&self, key: &str) -> bool;
    fn pull(&mut self, key: &str) -> Value;
    fn pull_list(&mut self, key: &str) -> Vec<Value>;
    fn set(&mut self, key: &str, value: impl Into<Value>);
    fn with(self, key: &str, value: impl Into<Value>) -> Value;
    fn keep(&mut self, wanted: impl FnMut(&str, &Value) -> bool);
    fn is_blank(&self) -> bool;
}

impl Tree for Value {
    fn at(&self, key: &str) -> &Value {
        self.get(key).unwrap_or(&Value::Null)
    }

    fn text(&self, key: &str) -> &str {
        self.at(key).as_str().unwrap_or_default()
    }

    fn list(&self, key: &str) -> &[Value] {
        self.at(key).as_array().map_or(&[], Vec::as_slice)
    }

    fn list_mut(&mut self, key: &str) -> &mut [Value] {
        self.get_mut(key).and_then(Value::as_array_mut).map_or(&mut [], Vec::as_mut_slice)
    }

    fn has(&self, key: &str) -> bool {
        !self.at(key).is_null()
    }

    fn pull(&mut self, key: &str) -> Value {
        self.as_object_mut().and_then(|members| members.remove(key)).unwrap_or_default()
    }

    fn pull_list(&mut self, key: &str) -> Vec<Value> {
        self.pull(key).as_array_mut().map(take).unwrap_or_default()
    }

    fn set(&mut self, key: &str, value: impl Into<Value>) {
        match self {
            Value::Object(members) => drop(members.insert(key.to_owned(), value.into())),
            other => *other = Value::from_iter([(key, value.into())]),
        }
    }

    fn with(mut self, key: &str, value: impl Into<Value>) -> Value {
        self.set(key, value);
        self
    }

    fn keep(&mut self, mut wanted: impl FnMut(&str, &Value) -> bool) {
        if let Value::Object(members) = self {
            members.retain(|key, value| wanted(key, value));
        }
    }

    fn is_blank(&self) -> bool {
        match self {
            Value::Null => true,
            Value::String(text) => text.is_empty(),
            Value::Array(items) => items.is_empty(),
            Value::Object(members) => members.is_empty(),
            Value::Bool(_) | Value::Number(_) => false,
        }
    }
}

/// Adds a delta to what came before it, as clients do: strings and lists grow.
pub(super) fn extend(whole: &mut Value, delta: Value) {
    match (whole, delta) {
        (_, Value::Null) => {}
        (Value::String(whole), Value::String(delta)) => append(whole, &delta),
        (Value::Array(whole), Value::Array(delta)) => whole.extend(delta),
        (Value::Object(whole), Value::Object(delta)) => {
            for (key, value) in delta {
                let is_repeated = matches!(key.as_str(), "type" | "role" | "id" | "format");
                match whole.entry(key).or_insert(Value::Null) {
                    member if is_repeated && !value.is_null() => *member = value,
                    member => extend(member, value),
                }
            }
        }
        (whole, delta) => *whole = delta,
    }
}

/// Puts the members of `newer` in place of those that `older` has. A null erases nothing.
pub(super) fn overlay(older: &mut Value, newer: Value) {
    let Value::Object(members) = newer else { return };
    for (key, value) in members {
        if !(value.is_null() && older.has(&key)) {
            older.set(&key, value);
        }
    }
}

/// Whether `text` is an id or a name, as opposed to prose.
pub(super) fn is_label(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_graphic())
}

/// Of a repeated key the last counts, as it does in every client.
pub(super) fn parse(json: &str) -> Option<Value> {
    serde_json::from_str(json).or_else(|_| serde_json::from_str(&with_halves(json))).ok()
}

/// Spells the escape of each surrogate as its stand-in, and joins those that are a pair.
fn with_halves(json: &str) -> String {
    let mut mended = String::with_capacity(json.len());
    let mut rest = json;
    while let Some((before, escape)) = rest.split_once('\\') {
        mended.push_str(before);
        let digits = escape.strip_prefix('u').and_then(|digits| digits.get(..4));
        let unit = digits.and_then(|digits| u32::from_str_radix(digits, 16).ok());
        let half = unit.and_then(|unit| char::from_u32(unit.checked_sub(FIRST_SURROGATE)? + FIRST_HALF));
        let skipped = match half {
            Some(half) => {
                append(&mut mended, half.encode_utf8(&mut [0; 4]));
                "uD800".len()
            }
            None if escape.starts_with('\\') => {
                mended.push_str(r"\\");
                1
            }
            None => {
                mended.push('\\');
                0
            }
        };
        rest = escape.get(skipped..).unwrap_or_default();
    }
    mended + rest
}

fn surrogate(stand_in: char) -> Option<u16> {
    u16::try_from(u32::from(stand_in).checked_sub(FIRST_HALF)? + FIRST_SURROGATE).ok()
}

fn append(whole: &mut String, delta: &str) {
    let mut rest = delta.chars();
    let halves = [whole.chars().next_back(), rest.next()].map(|half| half.and_then(surrogate));
    if let [Some(high), Some(low)] = halves
        && let Some(Ok(joined)) = char::decode_utf16([high, low]).next()
    {
        whole.pop();
        whole.push(joined);
        whole.push_str(rest.as_str());
    } else {
        whole.push_str(delta);
    }
}

/// The text as UTF-16, if it holds half a pair.
pub(super) fn halved(text: &str) -> Option<Vec<u16>> {
    let units = |letter: char| match surrogate(letter) {
        Some(half) => vec![half],
        None => letter.encode_utf16(&mut [0; 2]).to_vec(),
    };
    text.chars().any(|letter| surrogate(letter).is_some()).then(|| text.chars().flat_map(units).collect())
}
