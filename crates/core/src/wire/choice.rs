//! One choice of a streamed completion: its text goes through a scrubber, and the rest is held.

use std::mem::take;

use super::calls::Calls;
use super::{Fault, Shared, SseOutcome, frames};
use crate::audit::{Check, TextHasher, text_hash};
use crate::engine::Side;
use crate::gate::{Mode, Verdict};
use crate::text::json::{Json, Object, Writer};
use crate::turn::Scrubber;

/// The members of a delta that are checked. Any other is dropped, unless in shadow mode.
const CHECKED: [&str; 5] = ["role", "content", "refusal", "tool_calls", "function_call"];
const FINISH_REASONS: [&str; 5] = ["stop", "length", "tool_calls", "function_call", "content_filter"];

pub(super) struct Choice {
    pub(super) index: u64,
    /// `None` once the choice has ended.
    scrubber: Option<Scrubber>,
    hasher: Option<TextHasher>,
    refusal: Vec<u16>,
    calls: Calls,
    sent_role: bool,
    sent_text: bool,
}

impl Choice {
    pub(super) fn new(index: u64, shared: &Shared) -> Self {
        Self {
            index,
            scrubber: Some(
                shared.gate.scrubber(shared.release, shared.locale.as_deref()).with_unit(shared.unit),
            ),
            hasher: TextHasher::new(&shared.hash_key),
            refusal: Vec::new(),
            calls: Calls::default(),
            sent_role: false,
            sent_text: false,
        }
    }

    pub(super) fn is_open(&self) -> bool {
        self.scrubber.is_some()
    }

    /// Takes upstream's entry for this choice, and adds ours to `out`.
    pub(super) fn push(
        &mut self,
        entry: &Object,
        shared: &mut Shared,
        out: &mut Vec<String>,
    ) -> Result<(), Fault> {
        let Some(scrubber) = &mut self.scrubber else { return Ok(()) };
        let delta = match entry.get("delta") {
            Some(delta) => delta.object().ok_or(Fault::Unsupported)?,
            // The older completions API, or a response that is not streamed.
            None if entry.get("text").or(entry.get("message")).is_some() => return Err(Fault::Unsupported),
            None => Object(Vec::new()),
        };
        let finish_reason = entry.string("finish_reason").filter(|reason| !reason.is_empty());
        if finish_reason.as_deref() == Some("error") {
            return Err(Fault::Upstream(None));
        }

        for key in CHECKED.iter().skip(1) {
            shared.spend(delta.get(key).map_or(0, |value| value.source().len()))?;
        }
        self.calls.gather(&delta)?;
        self.refusal.extend(text_of(delta.get("refusal"))?);
        let content = text_of(delta.get("content"))?;
        let released = scrubber.push_utf16(&content).unwrap_or_default();
        let is_cut = scrubber.blocked();
        if let Some(hasher) = &mut self.hasher {
            hasher.push_utf16(&content);
        }

        let mut ours = self.delta(&released);
        let is_shadow = shared.gate.mode() == Mode::Shadow;
        for (key, value) in delta.0.iter().filter(|(key, _)| is_shadow && !CHECKED.contains(&key.as_str())) {
            ours = ours.put(key, value);
        }
        if !ours.is_empty() {
            out.push(frames::choice(self.index, ours, entry.get("logprobs").filter(|_| is_shadow), None));
        }
        if is_cut || finish_reason.is_some() {
            self.finish(finish_reason.as_deref(), shared, out)?;
        }
        Ok(())
    }

    /// Ends the choice: releases what has passed, or else the safe response and no tool call.
    pub(super) fn finish(
        &mut self,
        reason: Option<&str>,
        shared: &mut Shared,
        out: &mut Vec<String>,
    ) -> Result<(), Fault> {
        let Some(mut scrubber) = self.scrubber.take() else { return Ok(()) };
        let mut text = scrubber.finish().unwrap_or_default();
        self.record_reply(scrubber.verdict(), shared);
        let (refusal, calls) = (String::from_utf16_lossy(&take(&mut self.refusal)), take(&mut self.calls));

        let mut is_cut = scrubber.blocked();
        if !is_cut && let Some(response) = check_held(&refusal, &calls, shared) {
            let gap = if self.sent_text || !text.is_empty() { "\n\n" } else { "" };
            text.extend([gap, &response]);
            is_cut = true;
        }
        let mut delta = self.delta(&text);
        if !is_cut {
            if !refusal.is_empty() {
                delta = delta.put("refusal", refusal.as_str());
            }
            delta = calls.write(delta)?;
        }
        if !delta.is_empty() {
            out.push(frames::choice(self.index, delta, None, None));
        }
        // A cut ends with "stop", because OpenAI's Python client raises on "content_filter".
        let known = reason.filter(|reason| FINISH_REASONS.contains(reason));
        let reason = if is_cut { "stop" } else { known.unwrap_or(calls.finish_reason()) };
        out.push(frames::choice(self.index, Writer::default(), None, Some(reason)));
        shared.blocked |= is_cut;
        Ok(())
    }

    /// Drops all that is held.
    pub(super) fn abort(&mut self, shared: &mut Shared) {
        if let Some(mut scrubber) = self.scrubber.take() {
            scrubber.abort();
            self.record_reply(scrubber.verdict(), shared);
        }
    }

    fn record_reply(&mut self, verdict: Verdict, shared: &mut Shared) {
        let text_hash = self.hasher.take().map(TextHasher::finish);
        shared.outcomes.push(SseOutcome { check: Check::Stream, side: Side::Reply, verdict, text_hash });
    }

    /// A delta with `text`, and with the role if it is the first: clients insist on that.
    fn delta(&mut self, text: &str) -> Writer {
        let mut delta = Writer::default();
        if !self.sent_role {
            self.sent_role = true;
            delta = delta.put("role", "assistant");
        }
        if !text.is_empty() {
            self.sent_text = true;
            delta = delta.put("content", text);
        }
        delta
    }
}

/// Checks a refusal and tool calls, and returns the response of the first that is blocked.
fn check_held(refusal: &str, calls: &Calls, shared: &mut Shared) -> Option<String> {
    let mut response = None;
    if !refusal.is_empty() {
        let verdict = shared.gate.check_reply(refusal, shared.locale.as_deref());
        response = verdict.response().map(str::to_owned);
        shared.record(Check::Text, Side::Reply, verdict.in_units(refusal, shared.unit), refusal);
    }
    for call in calls.iter() {
        let arguments = call.arguments();
        let checked = shared.gate.check_tool_call(&call.name, &arguments, shared.locale.as_deref());
        response = response.or(checked.verdict().response().map(str::to_owned));
        shared.record(Check::ToolCall, checked.side(), checked.verdict_in(shared.unit), &arguments);
    }
    response
}

/// A string, or the text parts of a list. Other parts are reasoning or media, and are dropped.
fn text_of(content: Option<Json>) -> Result<Vec<u16>, Fault> {
    let Some(content) = content else { return Ok(Vec::new()) };
    let Some(parts) = content.array() else { return content.utf16().ok_or(Fault::Unsupported) };
    let mut text = Vec::new();
    for part in parts {
        let part = part.object().ok_or(Fault::Unsupported)?;
        if part.string("type").as_deref() == Some("text") {
            text.extend(part.get("text").and_then(Json::utf16).ok_or(Fault::Unsupported)?);
        }
    }
    Ok(text)
}

impl Shared {
    fn record(&mut self, check: Check, side: Side, verdict: Verdict, text: &str) {
        self.outcomes.push(SseOutcome { check, side, verdict, text_hash: text_hash(&self.hash_key, text) });
    }

    fn spend(&mut self, bytes: usize) -> Result<(), Fault> {
        self.allowance = self.allowance.checked_sub(bytes).ok_or(Fault::TooLarge)?;
        Ok(())
    }
}
