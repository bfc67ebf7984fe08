//! The audit event: one record for each decision, passes included, never with the text.
//!
//! ```
//! use paritygate::{Gate, Side, audit::Record};
//!
//! let gate = Gate::new();
//! let verdict = gate.check_input("I'm celiac", None);
//! let event = gate.event(&verdict, Record::new(Side::Input, 1_700_000_000_000, 3));
//! assert_eq!(event.time, "2023-11-14T22:13:20.000Z");
//! assert!(event.blocked && event.enforced);
//! ```

mod hash;
mod otel;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

pub use self::hash::{TextHasher, text_hash};
pub use self::otel::{Attribute, Otel};
use crate::engine::Side;
use crate::gate::{Decision, Gate, Match, Mode, Verdict};
use crate::text::named::named;

/// The version of [`Event`]. Fields may be added within a version, never removed or redefined.
pub const SCHEMA: u32 = 1;

named! {
    /// What kind of thing was checked.
    Check as "check" {
        /// A whole message or reply.
        Text = "text",
        /// A streamed reply.
        Stream = "stream",
        /// A list of messages.
        Conversation = "conversation",
        /// The arguments of a tool call.
        ToolCall = "tool_call",
    }
}

/// What only the caller knows about a decision.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Record {
    /// Whose rules were applied.
    pub side: Side,
    /// [`Check::Text`] unless set.
    pub check: Check,
    /// Unix time in milliseconds.
    pub time_ms: u64,
    /// Time spent checking, in microseconds.
    pub latency_us: u64,
    /// `rust` unless set.
    pub runtime: String,
    /// The caller's own labels, such as `agent` and `request_id`.
    pub context: BTreeMap<String, String>,
    /// From [`text_hash`], where the operator has a key.
    pub text_hash: Option<String>,
}

impl Record {
    /// A record of a whole-text check in Rust, with no context and no hash.
    pub fn new(side: Side, time_ms: u64, latency_us: u64) -> Self {
        Self {
            side,
            check: Check::Text,
            time_ms,
            latency_us,
            runtime: "rust".to_owned(),
            context: BTreeMap::new(),
            text_hash: None,
        }
    }
}

/// One decision. Open-ended names are strings, so that a reader accepts those of later releases.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Event {
    /// [`SCHEMA`] at the time of writing.
    pub schema: u32,
    /// RFC 3339 in UTC with milliseconds, so that it sorts as text.
    pub time: String,
    /// What kind of thing was checked.
    pub check: Check,
    /// Whose rules were applied.
    pub side: Side,
    /// The verdict's decision.
    pub decision: Decision,
    /// False where shadow mode only reported the decision.
    pub enforced: bool,
    /// Whether the safe response was given.
    pub blocked: bool,
    /// The rules that matched, each once.
    pub rules: Vec<String>,
    /// Their categories, each once.
    pub categories: Vec<String>,
    /// The verdict's signals.
    pub signals: Vec<String>,
    /// The stages that ran.
    pub checked: Vec<String>,
    /// The stage that decided.
    pub decided_by: Option<String>,
    /// Why the decision is `not_evaluated`.
    pub reason: Option<String>,
    /// The scorer's score.
    pub score: Option<i32>,
    /// The policy's name, version, content hash and engine revision.
    pub policy: String,
    /// See [`Policy::stale_seconds`](crate::Policy::stale_seconds). It is left out for a policy that nothing refreshes.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub policy_stale_seconds: Option<u64>,
    /// Where the check ran.
    pub runtime: String,
    /// Time spent checking, in microseconds.
    pub latency_us: u64,
    /// The caller's own labels.
    pub context: BTreeMap<String, String>,
    /// See [`text_hash`].
    pub text_hash: Option<String>,
}

impl Gate {
    /// The audit event for a verdict of this gate.
    pub fn event(&self, verdict: &Verdict, record: Record) -> Event {
        Event {
            schema: SCHEMA,
            time: rfc3339(record.time_ms),
            check: record.check,
            side: record.side,
            decision: verdict.decision(),
            // An identity field blocks even in shadow mode.
            enforced: self.mode() == Mode::Enforce || verdict.blocked(),
            blocked: verdict.blocked(),
            rules: distinct(verdict, Match::rule),
            categories: distinct(verdict, Match::category),
            signals: verdict.signals().map(|signal| signal.as_str().to_owned()).collect(),
            checked: verdict.checked().map(|stage| stage.as_str().to_owned()).collect(),
            decided_by: verdict.decided_by().map(|stage| stage.as_str().to_owned()),
            reason: verdict.reason().map(|reason| reason.as_str().to_owned()),
            score: verdict.score(),
            policy: verdict.policy().to_owned(),
            policy_stale_seconds: self.policy().stale_seconds(record.time_ms),
            runtime: record.runtime,
            latency_us: record.latency_us,
            context: record.context,
            text_hash: record.text_hash,
        }
    }
}

fn distinct(verdict: &Verdict, name: fn(&Match) -> &str) -> Vec<String> {
    let mut names: Vec<String> = Vec::new();
    for found in verdict.matches().iter().map(name) {
        if !names.iter().any(|known| known == found) {
            names.push(found.to_owned());
        }
    }
    names
}

/// The usual days-to-civil arithmetic over 400-year eras, with years that start in March.
fn rfc3339(unix_ms: u64) -> String {
    let (days, ms) = (unix_ms / 86_400_000 + 719_468, unix_ms % 86_400_000);
    let day_of_era = days % 146_097;
    let year_of_era = (day_of_era - day_of_era / 1460 + day_of_era / 36_524 - day_of_era / 146_096) / 365;
    let day_of_year = day_of_era - (365 * year_of_era + year_of_era / 4 - year_of_era / 100);
    let months_since_march = (5 * day_of_year + 2) / 153;
    let day = day_of_year - (153 * months_since_march + 2) / 5 + 1;
    let month = (months_since_march + 2) % 12 + 1;
    let year = days / 146_097 * 400 + year_of_era + u64::from(month <= 2);
    let (hour, minute, second) = (ms / 3_600_000, ms / 60_000 % 60, ms / 1000 % 60);
    format!("{year:04}-{month:02}-{day:02}T{hour:02}:{minute:02}:{second:02}.{:03}Z", ms % 1000)
}
