//! The gate on the wire between a provider's client and its API.
//!
//! An [`Exchange`] decides everything about one HTTP request and its response, and the caller moves
//! the bytes. Each provider's protocol is a codec around the [turn machine](crate::turn).
//! [`SseFilter`] is the Chat Completions codec alone, for a proxy that reads requests itself.

mod anthropic;
mod chat;
mod exchange;
mod filter;
mod framing;
mod gemini;
mod protocol;
mod reader;
mod reply;
mod request;
mod responses;
mod route;
mod tree;

pub use self::exchange::{Exchange, ExchangeOptions, Next, Progress};
pub use self::filter::{SseFilter, SseOutcome};
