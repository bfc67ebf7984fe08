//! Conversations, tool calls and orders.

use super::{Reply, Request, Session};
use crate::conversation::{ConversationOptions, History};
use crate::guard::verify_order;
use crate::text::json::{Json, Writer, encode, list};

pub(super) fn messages(session: &mut Session, request: &Request) -> Reply {
    let mut options = ConversationOptions::default();
    if let Some(locale) = request.maybe_string("locale")? {
        options = options.with_locale(&locale);
    }
    if let Some(history) = request.choice("history", &[("note", History::Note), ("drop", History::Drop)])? {
        options = options.with_history(history);
    }
    if let Some(note) = request.maybe_string("note")? {
        options = options.with_note(&note);
    }
    if let Some(release) = request.optional("release", Request::name)? {
        options = options.with_release(release);
    }
    let reviewed = request.optional("verdict", Request::verdict)?;
    if let Some(verdict) = &reviewed {
        options = options.with_reviewed(verdict.clone());
    }

    let messages = request.get("messages").map_or("null", Json::source);
    let conversation = session.gate.check_messages(messages, &options)?;
    // The caller's own verdict already has its offsets in the caller's unit.
    let verdict = (reviewed.filter(|verdict| verdict == conversation.verdict()))
        .unwrap_or_else(|| conversation.verdict().clone().in_units(conversation.text(), session.unit));
    let edits: Vec<String> = (conversation.edits().iter())
        .map(|edit| {
            let message = edit.message.as_deref().unwrap_or("null");
            Writer::default().put("index", &edit.index).raw("message", message).end()
        })
        .collect();
    Ok(Writer::default()
        .put("verdict", &verdict)
        .put("health_raised", &conversation.health_raised())
        .put("release", conversation.release().as_str())
        .put("text", conversation.text())
        .raw("edits", &list(&edits))
        .end())
}

pub(super) fn tool_call(session: &mut Session, request: &Request) -> Reply {
    let (name, locale) = (request.string("name")?, request.maybe_string("locale")?);
    let call = session.gate.check_tool_call(&name, &request.document("args"), locale.as_deref());
    let verdict = encode(&call.verdict_in(session.unit));
    let mut result = Writer::default();
    for (key, value) in Json::parse(&verdict).and_then(Json::object).iter().flat_map(|members| &members.0) {
        result = result.put(key, value);
    }
    Ok(result.put("pointer", &call.pointer()).put("side", call.side().as_str()).end())
}

pub(super) fn order(_: &mut Session, request: &Request) -> Reply {
    Ok(encode(&verify_order(&request.document("order"), &request.document("catalog"))?))
}
