//! Signing and verifying.

use super::request::nothing;
use super::{Error, Reply, Request, Session};
use crate::guard::{SignatureError, Signer, Verified, Verifier, request_scope};
use crate::text::json::{Json, Writer, encode};

pub(super) fn check_secrets(_: &mut Session, request: &Request) -> Reply {
    Signer::new(&request.strings("secrets")?)?;
    nothing()
}

pub(super) fn sign(_: &mut Session, request: &Request) -> Reply {
    let (id, timestamp) = (request.string("id")?, request.whole("timestamp")?);
    let signer = Signer::new(&request.strings("secrets")?)?;
    let headers = signer.sign(request.payload, &id, timestamp, request.maybe_string("scope")?.as_deref())?;
    let pairs = headers.pairs().into_iter();
    Ok(pairs.fold(Writer::default(), |object, (name, value)| object.put(name, value)).end())
}

pub(super) fn scope(_: &mut Session, request: &Request) -> Reply {
    let query = request.maybe_string("query")?.unwrap_or_default();
    Ok(encode(request_scope(&request.string("method")?, &request.string("path")?, &query).as_str()))
}

pub(super) fn open(session: &mut Session, request: &Request) -> Reply {
    let verifier = Verifier::new(&request.strings("secrets")?)?;
    session.verifier = Some(match request.optional("capacity", Request::size)? {
        Some(0) => return Err(Error::value("invalid_request", "capacity must be at least 1")),
        Some(capacity) => verifier.with_capacity(capacity),
        None => verifier,
    });
    nothing()
}

pub(super) fn verify(session: &mut Session, request: &Request) -> Reply {
    accept(session, request, Verifier::verify)
}

pub(super) fn authenticate(session: &mut Session, request: &Request) -> Reply {
    accept(session, request, Verifier::authenticate)
}

pub(super) fn settle(_: &mut Session, request: &Request) -> Reply {
    Verifier::settle(request.optional("stored", Request::boolean)?)?;
    nothing()
}

type Step = fn(&Verifier, &[u8], &[(&str, &str)], u64, Option<&str>) -> Result<Verified, SignatureError>;

fn accept(session: &Session, request: &Request, step: Step) -> Reply {
    let verifier =
        session.verifier.as_ref().ok_or_else(|| Error::value("not_open", "no verifier is open"))?;
    let headers = (request.get("headers").and_then(headers))
        .ok_or_else(|| Error::wrong_type("headers", "a mapping, or a list of name and value pairs"))?;
    let headers: Vec<_> = headers.iter().map(|(name, value)| (name.as_str(), value.as_str())).collect();
    let scope = request.maybe_string("scope")?;
    let call = step(verifier, request.payload, &headers, request.whole("now")?, scope.as_deref())?;
    Ok(Writer::default()
        .put("id", call.id.as_str())
        .put("timestamp", &call.timestamp)
        .put("replay_key", call.replay_key().as_str())
        .put("ttl_seconds", &call.ttl_seconds())
        .end())
}

/// A value may be a list, as Node gives for a repeated header. Other non-strings count as absent.
fn headers(headers: Json) -> Option<Vec<(String, String)>> {
    let pair = |pair: Json<'_>| match pair.array()?.as_slice() {
        [name, value] => Some((name.string()?, value.string()?)),
        _ => None,
    };
    let Some(members) = headers.object() else { return headers.array()?.into_iter().map(pair).collect() };
    let mut pairs = Vec::new();
    for (name, value) in members.0 {
        for value in value.array().unwrap_or_else(|| vec![value]) {
            pairs.extend(value.string().map(|value| (name.clone(), value)));
        }
    }
    Some(pairs)
}
