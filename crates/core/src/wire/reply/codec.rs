//! What each protocol provides, and what it is told.

use serde_json::Value;

use super::Reply;
use crate::turn::Block;

/// Turns one protocol's frames into the inputs of a turn, and the turn's steps into frames again.
/// A reply that is not streamed goes through as frames too.
pub(in crate::wire) trait Codec: Send {
    /// Takes upstream's next frame.
    fn read(&mut self, frame: Value, reply: &mut Reply) -> Result<(), Fault>;

    /// Upstream has no more frames. `is_announced` tells `[DONE]` from a closed connection.
    fn end(&mut self, is_announced: bool, reply: &mut Reply) -> Result<(), Fault>;

    /// Takes what the turn of `choice` has let go.
    fn write(&mut self, choice: u64, piece: Piece, reply: &mut Reply);

    /// Nothing more is let go before upstream's next frame.
    fn flush(&mut self, _: &mut Reply) {}

    /// The frames that open a reply of our own.
    fn opening(&self, id: &str, model: &str) -> Vec<Value>;

    /// The frames that stand for a whole reply.
    fn unfold(&self, whole: Value) -> Result<Vec<Value>, Fault>;

    /// The whole reply for which our frames stand.
    fn fold(&self, frames: Vec<Value>) -> Value;
}

/// A step of a turn that the client is to see.
pub(in crate::wire) enum Piece {
    Text(Block, String),
    Item(Value),
    /// Its words must not be shown, or it is a call that the token limit cut short.
    Withheld(Value),
    /// The reply ends with this text.
    Cut(String),
    End,
}

/// Why a reply ends in an error.
pub(in crate::wire) enum Fault {
    /// The frame in which upstream reported an error, or null if there is none to pass on.
    Upstream(Value),
    Truncated,
    Unsupported,
    TooLarge,
}

impl Fault {
    pub(in crate::wire) fn code_and_message(&self) -> (&'static str, &'static str) {
        match self {
            Self::Upstream(_) => ("upstream_error", "the model's reply reported an error"),
            Self::Truncated => ("upstream_truncated", "the model's stream ended before its reply did"),
            Self::Unsupported => ("unsupported_chunk", "the model's reply is in no form that can be checked"),
            Self::TooLarge => ("stream_too_large", "the model's reply is too large to check"),
        }
    }
}

/// A number that upstream gave to a choice, block or item.
pub(in crate::wire) fn index(value: &Value, limit: u64) -> Result<u64, Fault> {
    let index = if value.is_null() { 0 } else { value.as_u64().ok_or(Fault::Unsupported)? };
    if index < limit { Ok(index) } else { Err(Fault::TooLarge) }
}

/// A string that may be left out.
pub(in crate::wire) fn string(value: Value) -> Result<String, Fault> {
    match value {
        Value::Null => Ok(String::new()),
        Value::String(text) => Ok(text),
        _ => Err(Fault::Unsupported),
    }
}

/// A list of objects that may be left out.
pub(in crate::wire) fn objects(value: Value) -> Result<Vec<Value>, Fault> {
    match value {
        Value::Null => Ok(Vec::new()),
        Value::Array(items) if items.iter().all(Value::is_object) => Ok(items),
        _ => Err(Fault::Unsupported),
    }
}
