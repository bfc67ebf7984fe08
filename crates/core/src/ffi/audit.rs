//! Audit events.

use std::collections::BTreeMap;

use super::{Error, Reply, Request, Session};
use crate::audit::{Attribute, Check, Event, Record, text_hash};
use crate::text::json::{Json, Kind, Writer, encode};

pub(super) fn event(session: &mut Session, request: &Request) -> Reply {
    let hashed = request.maybe_string("text")?.and_then(|text| text_hash(request.payload, &text));
    let record = Record {
        side: request.name("side")?,
        check: check(request)?,
        time_ms: request.whole("time_ms")?,
        latency_us: request.whole("latency_us")?,
        runtime: request.string("runtime")?,
        context: context(request)?,
        text_hash: hashed.or(request.maybe_string("text_hash")?),
    };
    Ok(encode(&session.gate.event(&request.verdict("verdict")?, record)))
}

pub(super) fn otel(_: &mut Session, request: &Request) -> Reply {
    let otel = request.decode::<Event>("event", "an audit event")?.otel();
    Ok(Writer::default()
        .put("span", otel.span)
        .raw("attributes", &attributes(&otel.attributes))
        .put("counter", otel.counter)
        .raw("counter_attributes", &attributes(&otel.counter_attributes))
        .end())
}

fn check(request: &Request) -> Result<Check, Error> {
    Ok(request.choice("check", &Check::ALL.map(|check| (check.as_str(), check)))?.unwrap_or(Check::Text))
}

fn context(request: &Request) -> Result<BTreeMap<String, String>, Error> {
    let wrong = || Error::wrong_type("context", "a mapping of strings, numbers and booleans");
    let mut context = BTreeMap::new();
    let members = request.get("context").map(|json| Json::object(json).ok_or_else(wrong)).transpose()?;
    for (key, value) in members.into_iter().flat_map(|members| members.0) {
        match value.kind() {
            Kind::Null => None,
            Kind::Array | Kind::Object => return Err(wrong()),
            _ => context.insert(key, value.string().unwrap_or_else(|| value.source().to_owned())),
        };
    }
    Ok(context)
}

fn attributes(attributes: &[(String, Attribute)]) -> String {
    let add = |object: Writer, (name, value): &(String, Attribute)| match value {
        Attribute::Text(text) => object.put(name, text.as_str()),
        Attribute::List(list) => object.put(name, list),
        Attribute::Bool(flag) => object.put(name, flag),
        Attribute::Thousandths(count) => object.raw(name, &format!("{}.{:03}", count / 1000, count % 1000)),
    };
    attributes.iter().fold(Writer::default(), add).end()
}
