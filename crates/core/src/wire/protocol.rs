//! The four protocols, and how they differ outside their codecs.

use serde_json::{Value, json};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Protocol {
    Chat,
    Responses,
    Anthropic,
    Gemini,
}

impl Protocol {
    /// The member of a request that holds the conversation.
    pub(super) fn history_key(self) -> &'static str {
        match self {
            Self::Chat | Self::Anthropic => "messages",
            Self::Responses => "input",
            Self::Gemini => "contents",
        }
    }

    /// Whether an event is named after the `type` of its data.
    pub(super) fn names_events(self) -> bool {
        matches!(self, Self::Responses | Self::Anthropic)
    }

    /// An error in the form on which the protocol's clients raise, as a body or as an event.
    pub(super) fn error(self, status: u16, code: &str, message: &str) -> Value {
        let (kind, google_kind) = match status {
            ..500 => ("invalid_request_error", "INVALID_ARGUMENT"),
            _ => ("upstream_error", "INTERNAL"),
        };
        let error = json!({"message": message, "type": kind, "code": code});
        match self {
            Self::Chat => json!({"error": error}),
            Self::Anthropic => json!({"type": "error", "error": error}),
            Self::Responses => {
                json!({"type": "error", "code": code, "message": message, "param": null, "error": error})
            }
            Self::Gemini => {
                json!({"error": {"code": status, "message": message, "status": google_kind, "reason": code}})
            }
        }
    }
}
