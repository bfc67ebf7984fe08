//! What a host turns into an exception. An error names fields, never values.

use std::fmt::Display;

use serde::Serialize;

use crate::conversation::ConversationError;
use crate::engine::ModelError;
use crate::guard::{OrderError, SignatureError};
use crate::policy::{Diagnostic, PolicyError};
use crate::text::json::{self, Json};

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
    Model,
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

impl From<ModelError> for Error {
    fn from(error: ModelError) -> Self {
        Self::new(Kind::Model, error.code(), error)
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

impl Error {
    /// Serde's message quotes what it found, and then says what it expected. Only that last part is
    /// kept, beside the name of the field in which serde stopped.
    pub(super) fn of_fields(error: &serde_json::Error, fields: &str) -> Self {
        let message = error.to_string();
        let message = message.rsplit_once(" at line ").map_or(message.as_str(), |(message, _)| message);
        let is = |kind: &str| message.starts_with(kind);
        let expected = (message.rsplit_once(", expected "))
            .filter(|_| is("invalid ") || is("unknown variant"))
            .map_or("valid", |(_, expected)| in_plain_words(expected));
        match field_at(error.column(), fields) {
            // The name of the operation is not in the text, so its error has no place.
            _ if error.line() == 0 => Self::value("unknown_operation", "the core has no such operation"),
            _ if is("unknown field") => Self::value("invalid_request", "a field is unknown"),
            _ if is("duplicate field") => Self::value("invalid_request", message),
            _ if is("missing field") => Self::wrong_type(message),
            None => Self::wrong_type("the arguments must be an object"),
            Some((field, json::Kind::Array | json::Kind::Object)) => {
                Self::wrong_type(format_args!("{field} is or holds a value that is not {expected}"))
            }
            Some((field, _)) if is("unknown variant") => {
                Self::value("unknown_name", format_args!("{field} must be {expected}"))
            }
            Some((field, _)) => Self::wrong_type(format_args!("{field} must be {expected}")),
        }
    }
}

/// The last member whose value starts by `offset`. Hosts write their fields on one line.
fn field_at(offset: usize, fields: &str) -> Option<(String, json::Kind)> {
    let start = |value: &Json| value.source().as_ptr().addr() - fields.as_ptr().addr();
    let (name, value) =
        Json::parse(fields)?.object()?.0.into_iter().rfind(|(_, value)| start(value) <= offset)?;
    Some((name, value.kind()))
}

fn in_plain_words(expected: &str) -> &str {
    match expected {
        "u32" | "u64" | "usize" => "a whole number, not below 0",
        "a nonzero usize" => "a whole number, at least 1",
        "a sequence" => "a list",
        other => other,
    }
}
