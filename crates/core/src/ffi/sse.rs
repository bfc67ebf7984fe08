//! The SSE filter.

use super::request::nothing;
use super::{Error, Reply, Request, Session};
use crate::gate::Release;
use crate::text::json::{Writer, encode, list};
use crate::wire::SseFilter;

pub(super) fn open(session: &mut Session, request: &Request) -> Reply {
    let release = request.optional("release", Request::name)?.unwrap_or(Release::Sentence);
    let filter = session.gate.sse_filter(release, request.maybe_string("locale")?.as_deref());
    session.filter = Some(filter.with_hash_key(request.payload).with_unit(session.unit));
    nothing()
}

pub(super) fn push(session: &mut Session, request: &Request) -> Reply {
    step(session, &|filter| filter.push(request.payload))
}

pub(super) fn finish(session: &mut Session, _: &Request) -> Reply {
    step(session, &SseFilter::finish)
}

pub(super) fn abort(session: &mut Session, _: &Request) -> Reply {
    step(session, &|filter| {
        filter.abort();
        String::new()
    })
}

pub(super) fn refusal(_: &mut Session, request: &Request) -> Reply {
    let model = request.maybe_string("model")?.unwrap_or_default();
    Ok(encode(SseFilter::refusal(&request.string("response")?, &model).as_str()))
}

fn step(session: &mut Session, advance: &dyn Fn(&mut SseFilter) -> String) -> Reply {
    let filter = session.filter.as_mut().ok_or_else(|| Error::value("not_open", "no SSE filter is open"))?;
    let output = advance(filter);
    let outcomes: Vec<String> = (filter.take_outcomes().iter())
        .map(|outcome| {
            let object =
                Writer::default().put("check", outcome.check.as_str()).put("side", outcome.side.as_str());
            object.put("verdict", &outcome.verdict).put("text_hash", &outcome.text_hash).end()
        })
        .collect();
    Ok(Writer::default()
        .put("output", output.as_str())
        .put("done", &filter.done())
        .put("blocked", &filter.blocked())
        .raw("outcomes", &list(&outcomes))
        .end())
}
