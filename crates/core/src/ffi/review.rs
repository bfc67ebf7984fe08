//! The second opinion.

use std::collections::BTreeMap;
use std::mem::take;

use serde::{Deserialize, Serialize};

use super::{Error, Operation, Session};
use crate::engine::Side;
use crate::gate::Verdict;
use crate::review::{self, Answer, CANARIES, Dialect, Failure, MILLION, Opinion};
use crate::text::json::{Json, Text};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Wanted {
    verdict: Verdict,
    sample_ppm: u32,
    draw: u32,
}

impl Operation for Wanted {
    fn run(self, _: &mut Session, _: &[u8]) -> Result<impl Serialize, Error> {
        Ok(review::wanted(&self.verdict, self.sample_ppm, self.draw))
    }
}

/// What the reviewer may read of a text.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct ShownText {
    text: Text,
}

impl Operation for ShownText {
    fn run(self, session: &mut Session, _: &[u8]) -> Result<impl Serialize, Error> {
        Ok(session.gate.review_text(&self.text).into_owned())
    }
}

/// What came of asking a host's reviewer: its answer as it gave it, or why there is none.
pub(super) fn outcome(opinion: Option<Json>, failure: Option<Failure>) -> Result<Opinion, Failure> {
    failure.map_or_else(|| opinion.and_then(Opinion::read).ok_or(Failure::Unparsable), Err)
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Combine<'a> {
    verdict: Verdict,
    text: Text,
    locale: Option<Text>,
    #[serde(borrow)]
    opinion: Option<Json<'a>>,
    failure: Option<Failure>,
}

impl Operation for Combine<'_> {
    fn run(self, session: &mut Session, _: &[u8]) -> Result<impl Serialize, Error> {
        let Self { mut verdict, text, locale, opinion, failure } = self;
        // The matches that came in are in the caller's unit already; only the reviewer's is in bytes.
        let earlier = take(&mut verdict.matches);
        let verdict = session.gate.apply_review(verdict, &text, locale.as_deref(), outcome(opinion, failure));
        let mut verdict = verdict.in_units(&text, session.unit);
        verdict.matches.splice(..0, earlier);
        Ok(verdict)
    }
}

/// What the reviewer is to read of a tool call's arguments, or nothing if the gate did not read them.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct ToolWords {
    verdict: Verdict,
    args: Text,
}

impl Operation for ToolWords {
    fn run(self, _: &mut Session, _: &[u8]) -> Result<impl Serialize, Error> {
        let was_read = !self.verdict.checked.is_empty() && review::wanted(&self.verdict, MILLION, 0);
        Ok(was_read.then(|| review::words_of(&self.args)))
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct FindEndpoint {
    base_url: Text,
    api_key: Option<Text>,
}

#[derive(Serialize)]
struct Endpoint {
    url: String,
    headers: BTreeMap<&'static str, String>,
}

impl Operation for FindEndpoint {
    fn run(self, _: &mut Session, _: &[u8]) -> Result<impl Serialize, Error> {
        let url = review::request_url(&self.base_url);
        let mut headers = BTreeMap::from([("content-type", "application/json".to_owned())]);
        if let Some(key) = self.api_key.filter(|key| !key.is_empty()) {
            headers.extend(review::key_headers(&url, &key));
        }
        Ok(Endpoint { url, headers })
    }
}

/// The answer is the request's body, as a string.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct WriteRequest {
    model: Text,
    side: Side,
    text: Text,
    instructions: Option<Text>,
    dialect: Dialect,
}

impl Operation for WriteRequest {
    fn run(self, _: &mut Session, _: &[u8]) -> Result<impl Serialize, Error> {
        Ok(self.dialect.request_body(&self.model, self.side, &self.text, self.instructions.as_deref()))
    }
}

/// The endpoint answered with an error, whose body is the payload.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Refused {
    dialect: Dialect,
    requests: u32,
    status: u16,
    retry_after: Option<Text>,
    is_canary: bool,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Next {
    Retry { dialect: Dialect, wait_ms: u128 },
    GiveUp { cause: String },
}

impl Operation for Refused {
    fn run(self, _: &mut Session, body: &[u8]) -> Result<impl Serialize, Error> {
        Ok(match self.dialect.retry(self.requests, self.status, self.retry_after.as_deref(), body) {
            Some(retry) => Next::Retry { dialect: retry.dialect, wait_ms: retry.wait.as_millis() },
            None => Next::GiveUp {
                cause: review::canary_refusal(self.status, if self.is_canary { body } else { &[] }),
            },
        })
    }
}

/// The payload is the body of the response.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Parse {
    text: Text,
}

impl Operation for Parse {
    fn run(self, _: &mut Session, body: &[u8]) -> Result<impl Serialize, Error> {
        Ok(review::parse_response(body, &self.text).ok())
    }
}

#[derive(Deserialize)]
pub(super) struct Canaries {}

impl Operation for Canaries {
    fn run(self, _: &mut Session, _: &[u8]) -> Result<impl Serialize, Error> {
        Ok(CANARIES)
    }
}

/// Judges a reviewer's opinions on the canaries, which are the built-in ones unless given.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Ready<'a> {
    #[serde(borrow)]
    opinions: Vec<Json<'a>>,
    canaries: Option<Vec<OwnCanary>>,
}

#[derive(Deserialize)]
struct OwnCanary {
    expect: Answer,
}

#[derive(Serialize)]
struct Readiness {
    ready: bool,
    failed: Vec<usize>,
}

impl Operation for Ready<'_> {
    fn run(self, _: &mut Session, _: &[u8]) -> Result<impl Serialize, Error> {
        let expected: Vec<Answer> = match self.canaries {
            Some(own) => own.iter().map(|canary| canary.expect).collect(),
            None => CANARIES.iter().map(|canary| canary.expect).collect(),
        };
        // A reviewer that always gives one answer would pass a set that lacks the other.
        if !(expected.contains(&Answer::Block) && expected.contains(&Answer::Pass)) {
            return Err(Error::value("invalid_request", "the canaries must include a block and a pass"));
        }
        let answer = |index: usize| Some(Opinion::read(*self.opinions.get(index)?)?.answer);
        let failed: Vec<usize> =
            (0..expected.len()).filter(|index| answer(*index) != expected.get(*index).copied()).collect();
        Ok(Readiness { ready: failed.is_empty(), failed })
    }
}
