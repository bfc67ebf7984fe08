//! The SSE filter.

use serde::{Deserialize, Serialize};

use super::{Error, Operation, Session};
use crate::audit::Check;
use crate::engine::Side;
use crate::gate::{Release, Verdict};
use crate::text::json::Text;
use crate::wire::{SseFilter, SseOutcome};

/// The payload is the hash key, or empty for no hash.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Open {
    release: Option<Release>,
    locale: Option<Text>,
}

impl Operation for Open {
    fn run(self, session: &mut Session, hash_key: &[u8]) -> Result<impl Serialize, Error> {
        let filter = session.gate.sse_filter(self.release.unwrap_or_default(), self.locale.as_deref());
        session.open(filter.with_hash_key(hash_key).with_unit(session.unit));
        Ok(())
    }
}

#[derive(Serialize)]
struct Step {
    output: String,
    done: bool,
    blocked: bool,
    outcomes: Vec<Outcome>,
}

#[derive(Serialize)]
struct Outcome {
    check: Check,
    side: Side,
    verdict: Verdict,
    text_hash: Option<String>,
}

fn step(session: &mut Session, advance: impl FnOnce(&mut SseFilter) -> String) -> Result<Step, Error> {
    let filter = session.state::<SseFilter>()?;
    let output = advance(filter);
    let outcomes = (filter.take_outcomes().into_iter())
        .map(|SseOutcome { check, side, verdict, text_hash }| Outcome { check, side, verdict, text_hash })
        .collect();
    Ok(Step { output, done: filter.done(), blocked: filter.blocked(), outcomes })
}

/// The payload is upstream's next bytes.
#[derive(Deserialize)]
pub(super) struct Push {}

impl Operation for Push {
    fn run(self, session: &mut Session, bytes: &[u8]) -> Result<impl Serialize, Error> {
        step(session, |filter| filter.push(bytes))
    }
}

#[derive(Deserialize)]
pub(super) struct Finish {}

impl Operation for Finish {
    fn run(self, session: &mut Session, _: &[u8]) -> Result<impl Serialize, Error> {
        step(session, SseFilter::finish)
    }
}

#[derive(Deserialize)]
pub(super) struct Abort {}

impl Operation for Abort {
    fn run(self, session: &mut Session, _: &[u8]) -> Result<impl Serialize, Error> {
        step(session, |filter| {
            filter.abort();
            String::new()
        })
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Refusal {
    response: Text,
    model: Option<Text>,
}

impl Operation for Refusal {
    fn run(self, _: &mut Session, _: &[u8]) -> Result<impl Serialize, Error> {
        Ok(SseFilter::refusal(&self.response, self.model.as_deref().unwrap_or_default()))
    }
}
