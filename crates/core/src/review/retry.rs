//! What to do when a reviewer's endpoint answers with an error.

use std::collections::BTreeSet;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::text::json::Json;
use crate::text::named::named;

const MAX_REQUESTS: u32 = 6;
const FIRST_WAIT: Duration = Duration::from_millis(200);
/// A customer is waiting, so an endpoint that asks for more than this has failed.
const LONGEST_WAIT: Duration = Duration::from_secs(20);
const MAX_CAUSE_CHARS: usize = 300;

named! {
    /// A parameter of the request that a review can do without.
    Parameter as "parameter" {
        /// The limit on the answer's length.
        MaxTokens = "max_tokens",
        /// Its newer name, which is sent once the older one has been refused.
        MaxCompletionTokens = "max_completion_tokens",
        /// Some models allow only their default.
        Temperature = "temperature",
        /// The schema of the answer, which the instructions also describe.
        ResponseFormat = "response_format",
    }
}

/// The parameters that an endpoint has refused, as reasoning models refuse `max_tokens`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Dialect(BTreeSet<Parameter>);

/// A request that is worth making again.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Retry {
    /// How to word it.
    pub dialect: Dialect,
    /// How long to wait first.
    pub wait: Duration,
}

impl Dialect {
    pub(super) fn sends(&self, parameter: Parameter) -> bool {
        let is_needed = parameter != Parameter::MaxCompletionTokens || self.0.contains(&Parameter::MaxTokens);
        is_needed && !self.0.contains(&parameter)
    }

    /// What to do after `requests` requests for one opinion, of which the last got this `status`,
    /// `Retry-After` header and `body`. `None` means to give up.
    pub fn retry(&self, requests: u32, status: u16, retry_after: Option<&str>, body: &[u8]) -> Option<Retry> {
        let body = String::from_utf8_lossy(body);
        let mut retry = Retry { dialect: self.clone(), wait: Duration::ZERO };
        match status {
            _ if requests >= MAX_REQUESTS => return None,
            400 | 422 => {
                let is_refused =
                    |parameter: &&Parameter| self.sends(**parameter) && body.contains(parameter.as_str());
                retry.dialect.0.insert(*Parameter::ALL.iter().find(is_refused)?);
            }
            // OpenAI reports an account with no credit as a rate limit.
            429 | 502 | 503 | 504 | 529 if !body.contains("insufficient_quota") => {
                let asked = retry_after
                    .and_then(|seconds| Duration::try_from_secs_f64(seconds.trim().parse().ok()?).ok());
                retry.wait = asked.unwrap_or(FIRST_WAIT * (1 << requests.saturating_sub(1)));
            }
            _ => return None,
        }
        (retry.wait <= LONGEST_WAIT).then_some(retry)
    }
}

/// Why an endpoint refused a canary, in its own words. Never use it on the answer to a customer's
/// text, which those words may quote.
pub fn canary_refusal(status: u16, body: &[u8]) -> String {
    let body = String::from_utf8_lossy(body);
    // These two may quote the key.
    let message = error_message(&body).filter(|_| !matches!(status, 401 | 403));
    let Some(message) = message else { return format!("HTTP {status}") };
    let message: String = message.replace(char::is_control, " ").chars().take(MAX_CAUSE_CHARS).collect();
    format!("HTTP {status}: {message}")
}

fn error_message(body: &str) -> Option<String> {
    let json = Json::parse(body)?;
    // Gemini's endpoint wraps its error in a list.
    let members = json.array().and_then(|list| list.first().copied()).unwrap_or(json).object()?;
    let error = ["error", "message", "detail"].into_iter().find_map(|key| members.get(key))?;
    error.string().or_else(|| error.object()?.string("message"))
}
