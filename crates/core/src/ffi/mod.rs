//! The one JSON layer that the Python, Node and wasm bindings share, for everything but the hot
//! paths (`check_input`, `check_reply` and the scrubber). Rust programs have no need of it.
//!
//! A call is an operation's name, a request (a JSON object) and a payload of raw bytes. The answer
//! is `{"ok": …}` or `{"error": {"kind", "code", "message"}}`, where the kind is `type`, `value`,
//! `order` (with a `pointer`) or `signature`. A null stands for an absent field, and an unknown
//! field is an error. Offsets are in the [`Unit`] given. A verdict has its serde form.
//!
//! | Operation | Request (`?`: optional) | Payload | Result |
//! |---|---|---|---|
//! | `check_messages` | messages, locale?, history?, note?, release?, verdict? | | verdict, health_raised, release, text, edits |
//! | `check_tool_call` | name, args, locale? | | a verdict, with pointer and side |
//! | `verify_order` | order, catalog | | total_cents, items |
//! | `check_secrets` | secrets | | null |
//! | `sign` | secrets, id, timestamp, scope? | body | the three headers |
//! | `request_scope` | method, path, query? | | the scope |
//! | `verifier.open` † | secrets, capacity? | | null |
//! | `verifier.verify`, `verifier.authenticate` † | headers, now, scope? | body | id, timestamp, replay_key, ttl_seconds |
//! | `verifier.settle` | stored? | | null |
//! | `audit.event` | verdict, side, check?, runtime, time_ms, latency_us, context?, text?, text_hash? | hash key | the event |
//! | `audit.otel` | event | | span, attributes, counter, counter_attributes |
//! | `review.wanted` | verdict, sample_ppm?, draw? | | a boolean |
//! | `review.combine` | verdict, side?, text, locale?, opinion?, failure? | | a verdict |
//! | `review.request` | model, side, text, instructions? | | the request's body |
//! | `review.parse` | text | the response's body | an opinion, or null |
//! | `review.canaries` | | | side, text and expect of each |
//! | `review.ready` | opinions, canaries? | | ready, failed |
//! | `sse.open` † | release?, locale? | hash key | null |
//! | `sse.push`, `sse.finish`, `sse.abort` † | | upstream's bytes | output, done, blocked, outcomes |
//! | `sse.refusal` | response, model? | | a whole stream |
//!
//! † Keeps state, so it needs a [`Session`]. `args`, `order` and `catalog` are JSON values, or
//! strings that hold JSON text.

mod audit;
mod checks;
mod request;
mod review;
mod signing;
mod sse;

use std::fmt;

use self::request::{Error, Reply, Request};
use crate::gate::{Gate, Unit};
use crate::guard::Verifier;
use crate::text::json::Writer;
use crate::wire::SseFilter;

/// Runs an operation that keeps no state.
///
/// ```
/// use paritygate::{Gate, Unit, ffi};
///
/// let request = r#"{"method": "post", "path": "/chat"}"#;
/// assert_eq!(ffi::call(&Gate::new(), Unit::Bytes, "request_scope", request, b""), r#"{"ok":"POST /chat"}"#);
/// ```
pub fn call(gate: &Gate, unit: Unit, op: &str, request: &str, payload: &[u8]) -> String {
    Session::new(gate.clone(), unit).call(op, request, payload)
}

/// The state of one verifier or one SSE filter.
pub struct Session {
    gate: Gate,
    unit: Unit,
    verifier: Option<Verifier>,
    filter: Option<SseFilter>,
}

impl Session {
    /// A session in which nothing is open yet.
    pub fn new(gate: Gate, unit: Unit) -> Self {
        Self { gate, unit, verifier: None, filter: None }
    }

    /// Runs any operation.
    pub fn call(&mut self, op: &str, request: &str, payload: &[u8]) -> String {
        match self.run(op, request, payload) {
            Ok(result) => Writer::default().raw("ok", &result),
            Err(error) => Writer::default().raw("error", &error.into_json()),
        }
        .end()
    }

    fn run(&mut self, op: &str, request: &str, payload: &[u8]) -> Reply {
        type Operation = fn(&mut Session, &Request) -> Reply;
        let (fields, operation): (&str, Operation) = match op {
            "check_messages" => ("messages locale history note release verdict", checks::messages),
            "check_tool_call" => ("name args locale", checks::tool_call),
            "verify_order" => ("order catalog", checks::order),
            "check_secrets" => ("secrets", signing::check_secrets),
            "sign" => ("secrets id timestamp scope", signing::sign),
            "request_scope" => ("method path query", signing::scope),
            "verifier.open" => ("secrets capacity", signing::open),
            "verifier.verify" => ("headers now scope", signing::verify),
            "verifier.authenticate" => ("headers now scope", signing::authenticate),
            "verifier.settle" => ("stored", signing::settle),
            "audit.event" => {
                ("verdict side check runtime time_ms latency_us context text text_hash", audit::event)
            }
            "audit.otel" => ("event", audit::otel),
            "review.wanted" => ("verdict sample_ppm draw", review::wanted),
            "review.combine" => ("verdict side text locale opinion failure", review::combine),
            "review.request" => ("model side text instructions", review::request),
            "review.parse" => ("text", review::parse),
            "review.canaries" => ("", review::canaries),
            "review.ready" => ("opinions canaries", review::ready),
            "sse.open" => ("release locale", sse::open),
            "sse.push" => ("", sse::push),
            "sse.finish" => ("", sse::finish),
            "sse.abort" => ("", sse::abort),
            "sse.refusal" => ("response model", sse::refusal),
            _ => return Err(Error::value("unknown_operation", "the core has no such operation")),
        };
        operation(self, &Request::parse(request, fields, payload)?)
    }
}

impl fmt::Debug for Session {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Session").finish_non_exhaustive()
    }
}
