//! Audit events.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Error, Operation, Session};
use crate::audit::{Check, Event, Record, text_hash};
use crate::engine::Side;
use crate::gate::Verdict;
use crate::text::json::{Json, Kind, Object, Text};

/// The payload is the hash key, with which `text` becomes the event's `text_hash`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct MakeEvent<'a> {
    verdict: Verdict,
    side: Side,
    check: Option<Check>,
    runtime: String,
    time_ms: u64,
    latency_us: u64,
    #[serde(borrow)]
    context: Option<Object<'a>>,
    text: Option<Text>,
    text_hash: Option<String>,
}

impl Operation for MakeEvent<'_> {
    fn run(self, session: &mut Session, hash_key: &[u8]) -> Result<impl Serialize, Error> {
        let members = self.context.into_iter().flat_map(|context| context.0);
        let record = Record {
            side: self.side,
            check: self.check.unwrap_or(Check::Text),
            time_ms: self.time_ms,
            latency_us: self.latency_us,
            runtime: self.runtime,
            context: members.filter_map(|(key, value)| Some((key, label(value)?))).collect(),
            text_hash: self.text.and_then(|text| text_hash(hash_key, &text)).or(self.text_hash),
        };
        Ok(session.gate.event(&self.verdict, record))
    }
}

/// A list, an object or a fraction is written again, so that it does not depend on the host's encoder.
fn label(value: Json) -> Option<String> {
    let is_rewritten = match value.kind() {
        Kind::Null => return None,
        Kind::Array | Kind::Object => true,
        Kind::Number => value.source().contains(['.', 'e']),
        Kind::Bool | Kind::String => false,
    };
    let rewritten = is_rewritten.then(|| serde_json::from_str::<Value>(value.source()).ok()).flatten();
    Some(rewritten.map_or_else(|| value.document(), |value| value.to_string()))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct MapToOtel {
    event: Event,
}

impl Operation for MapToOtel {
    fn run(self, _: &mut Session, _: &[u8]) -> Result<impl Serialize, Error> {
        Ok(self.event.otel())
    }
}
