//! What a host turns into an exception. An error names fields, never values.

use std::fmt::Display;

use serde::Serialize;

use crate::conversation::ConversationError;
use crate::guard::{OrderError, SignatureError};
use crate::policy::{Diagnostic, PolicyError};

#[derive(Serialize)]
pub(super) struct Error {
    #[serde(flatten)]
    kind: Kind,
    code: &'static str,
    message: String,
}

/// Picks the class of the exception.
#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
enum Kind {
    Type,
    Value,
    Policy { diagnostics: Vec<Diagnostic> },
    Order { pointer: String },
    Signature,
}

impl Error {
    fn new(kind: Kind, code: &'static str, message: impl Display) -> Self {
        Self { kind, code, message: message.to_string() }
    }

    /// Python's `ValueError`, and JavaScript's `RangeError`.
    pub(super) fn value(code: &'static str, message: impl Display) -> Self {
        Self::new(Kind::Value, code, message)
    }

    /// A `TypeError` in both.
    pub(super) fn wrong_type(message: impl Display) -> Self {
        Self::new(Kind::Type, "invalid_type", message)
    }
}

impl From<PolicyError> for Error {
    fn from(error: PolicyError) -> Self {
        Self::new(Kind::Policy { diagnostics: error.diagnostics().to_vec() }, "invalid_policy", error)
    }
}

impl From<OrderError> for Error {
    fn from(error: OrderError) -> Self {
        Self::new(Kind::Order { pointer: error.pointer().to_owned() }, error.code(), error)
    }
}

impl From<SignatureError> for Error {
    fn from(error: SignatureError) -> Self {
        Self::new(Kind::Signature, error.code(), error)
    }
}

impl From<ConversationError> for Error {
    fn from(error: ConversationError) -> Self {
        Self::new(Kind::Type, "invalid_messages", error)
    }
}

/// Serde's message quotes what it found, and then says what it expected. Only that last part is kept.
impl From<serde_path_to_error::Error<serde_json::Error>> for Error {
    fn from(error: serde_path_to_error::Error<serde_json::Error>) -> Self {
        // The path starts with the operation. Below the field, its keys may be the caller's text.
        let path: Vec<_> = error.path().iter().collect();
        let message = error.inner().to_string();
        let message = message.rsplit_once(" at line ").map_or(message.as_str(), |(message, _)| message);
        let has_prefix = |prefixes: &[&str]| prefixes.iter().any(|prefix| message.starts_with(prefix));
        let expected = (message.rsplit_once(", expected "))
            .filter(|_| has_prefix(&["invalid ", "unknown variant"]))
            .map_or("valid", |(_, expected)| in_plain_words(expected));
        match path.as_slice() {
            [] => Self::value("unknown_operation", "the core has no such operation"),
            _ if has_prefix(&["unknown field"]) => Self::value("invalid_request", "a field is unknown"),
            _ if has_prefix(&["duplicate field"]) => Self::value("invalid_request", message),
            _ if has_prefix(&["missing field"]) => Self::wrong_type(message),
            [_] => Self::wrong_type("the arguments must be an object"),
            [_, field] if has_prefix(&["unknown variant"]) => {
                Self::value("unknown_name", format_args!("{field} must be {expected}"))
            }
            [_, field] => Self::wrong_type(format_args!("{field} must be {expected}")),
            [_, field, ..] => Self::wrong_type(format_args!("{field} holds a value that is not {expected}")),
        }
    }
}

fn in_plain_words(expected: &str) -> &str {
    match expected {
        "u32" | "u64" | "usize" => "a whole number, not below 0",
        "a nonzero usize" => "a whole number, at least 1",
        "a sequence" => "a list",
        other => other,
    }
}
