//! The second opinion.

use std::mem::take;

use super::request::nothing;
use super::{Error, Reply, Request, Session};
use crate::review::{self, Answer, CANARIES, Failure, MILLION, Opinion};
use crate::text::json::{Writer, encode, list};

const FAILURES: [(&str, Failure); 4] = [
    ("timeout", Failure::Timeout),
    ("error", Failure::Error),
    ("unparsable", Failure::Unparsable),
    ("not_ready", Failure::NotReady),
];

pub(super) fn wanted(_: &mut Session, request: &Request) -> Reply {
    let millionths = |key| {
        let value = request.optional(key, Request::whole)?.unwrap_or(0);
        (u32::try_from(value).ok().filter(|value| *value <= MILLION))
            .ok_or_else(|| Error::value("invalid_request", "a sampling rate cannot be above 1"))
    };
    Ok(encode(&review::wanted(&request.verdict("verdict")?, millionths("sample_ppm")?, millionths("draw")?)))
}

pub(super) fn combine(session: &mut Session, request: &Request) -> Reply {
    let (text, locale) = (request.string("text")?, request.maybe_string("locale")?);
    let outcome = match request.choice("failure", &FAILURES)? {
        Some(failure) => Err(failure),
        None => request.get("opinion").and_then(Opinion::read).ok_or(Failure::Unparsable),
    };
    // The matches that came in are in the caller's unit already; only the reviewer's is in bytes.
    let mut verdict = request.verdict("verdict")?;
    let earlier = take(&mut verdict.matches);
    let mut verdict =
        session.gate.apply_review(verdict, &text, locale.as_deref(), outcome).in_units(&text, session.unit);
    verdict.matches.splice(..0, earlier);
    Ok(encode(&verdict))
}

pub(super) fn request(_: &mut Session, request: &Request) -> Reply {
    let (model, text) = (request.string("model")?, request.string("text")?);
    Ok(review::request_body(
        &model,
        request.name("side")?,
        &text,
        request.maybe_string("instructions")?.as_deref(),
    ))
}

pub(super) fn parse(_: &mut Session, request: &Request) -> Reply {
    let Ok(opinion) = review::parse_response(request.payload, &request.string("text")?) else {
        return nothing();
    };
    Ok(Writer::default()
        .put("answer", opinion.answer.as_str())
        .put("evidence", &opinion.evidence)
        .put("category", &opinion.category)
        .end())
}

pub(super) fn canaries(_: &mut Session, _: &Request) -> Reply {
    let canaries: Vec<String> = (CANARIES.iter())
        .map(|canary| {
            let object = Writer::default().put("side", canary.side.as_str()).put("text", canary.text);
            object.put("expect", canary.expect.as_str()).end()
        })
        .collect();
    Ok(list(&canaries))
}

pub(super) fn ready(_: &mut Session, request: &Request) -> Reply {
    let mut expected: Vec<Answer> = CANARIES.iter().map(|canary| canary.expect).collect();
    if let Some(own) = request.optional("canaries", Request::list)? {
        expected.clear();
        for canary in own {
            let answers = [("block", Answer::Block), ("pass", Answer::Pass)];
            let expect = Request::of(Some(canary), "a canary")?.choice("expect", &answers)?;
            expected.push(expect.ok_or_else(|| Error::wrong_type("expect", "a string"))?);
        }
    }
    // A reviewer that always gives one answer would pass a set that lacks the other.
    if !(expected.contains(&Answer::Block) && expected.contains(&Answer::Pass)) {
        return Err(Error::value("invalid_request", "the canaries must include a block and a pass"));
    }
    let opinions = request.list("opinions")?;
    let answer = |index: usize| Some(Opinion::read(*opinions.get(index)?)?.answer);
    let failed: Vec<usize> =
        (0..expected.len()).filter(|index| answer(*index) != expected.get(*index).copied()).collect();
    Ok(Writer::default().put("ready", &failed.is_empty()).put("failed", &failed).end())
}
