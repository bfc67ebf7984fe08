//! A filter for OpenAI-compatible chat completion streams: server-sent events in, and out.

mod calls;
mod choice;
mod frames;
mod lines;

use std::fmt;
use std::mem::take;

use self::choice::Choice;
use self::frames::Envelope;
use self::lines::{Item, Lines};
use crate::audit::Check;
use crate::engine::Side;
use crate::gate::{Gate, Release, Unit, Verdict};
use crate::text::json::{Json, Object, Writer};

const MAX_CHOICES: u64 = 128;
/// Text, refusals and tool calls of all choices together, as JSON.
const MAX_CONTENT_BYTES: usize = 16 << 20;

/// Why a stream ends in an error frame.
enum Fault {
    /// Upstream sent an error, perhaps with a code.
    Upstream(Option<String>),
    Truncated,
    Unsupported,
    TooLarge,
}

/// One decision that an [`SseFilter`] made, for the audit trail.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SseOutcome {
    /// A choice's streamed text, its refusal, or one of its tool calls.
    pub check: Check,
    /// Whose rules were applied.
    pub side: Side,
    /// The verdict.
    pub verdict: Verdict,
    /// Set if the filter was given a key.
    pub text_hash: Option<String>,
}

/// What the choices of one stream have in common.
struct Shared {
    gate: Gate,
    release: Release,
    unit: Unit,
    locale: Option<String>,
    hash_key: Vec<u8>,
    /// How much more content may arrive.
    allowance: usize,
    outcomes: Vec<SseOutcome>,
    blocked: bool,
}

/// Filters one streamed chat completion. [`push`](Self::push) upstream's bytes until the filter is
/// [`done`](Self::done) or they run out, then call [`finish`](Self::finish).
///
/// Content is scrubbed. Refusals and tool calls are held until their choice ends, and checked.
/// Reasoning, log probabilities, audio and unknown fields are dropped. An upstream error, a
/// truncated stream or a chunk of another protocol ends the stream with an error frame, and
/// releases nothing that was held.
///
/// ```
/// use paritygate::{Gate, Release};
///
/// let mut filter = Gate::new().sse_filter(Release::Sentence, None);
/// let mut sent = filter.push(b"data: {\"choices\":[{\"delta\":{\"content\":\"It is nut-free.\"}}]}\n\n");
/// sent += &filter.push(b"data: [DONE]\n\n");
/// assert!(filter.blocked() && !sent.contains("nut-free"));
/// ```
pub struct SseFilter {
    shared: Shared,
    lines: Lines,
    envelope: Envelope,
    choices: Vec<Choice>,
    done: bool,
}

impl Gate {
    /// A filter for one OpenAI-compatible chat completion stream.
    pub fn sse_filter(&self, release: Release, locale: Option<&str>) -> SseFilter {
        SseFilter {
            shared: Shared {
                gate: self.clone(),
                release,
                unit: Unit::Bytes,
                locale: locale.map(str::to_owned),
                hash_key: Vec::new(),
                allowance: MAX_CONTENT_BYTES,
                outcomes: Vec::new(),
                blocked: false,
            },
            lines: Lines::default(),
            envelope: Envelope::default(),
            choices: Vec::new(),
            done: false,
        }
    }
}

impl SseFilter {
    /// A whole stream that says `response`, to answer a blocked input without calling the model.
    pub fn refusal(response: &str, model: &str) -> String {
        let envelope = Envelope::of_our_own(model);
        let delta = Writer::default().put("role", "assistant").put("content", response);
        let text = envelope.frame(&[frames::choice(0, delta, None, None)], None);
        let end = envelope.frame(&[frames::choice(0, Writer::default(), None, Some("stop"))], None);
        [&text, &end, frames::DONE].concat()
    }

    /// Gives each [`SseOutcome`] a hash of its text under `key`.
    #[must_use]
    pub fn with_hash_key(mut self, key: &[u8]) -> Self {
        self.shared.hash_key = key.to_vec();
        self
    }

    pub(crate) fn with_unit(mut self, unit: Unit) -> Self {
        self.shared.unit = unit;
        self
    }

    /// Takes upstream's next bytes, split anywhere, and returns the whole frames to send now.
    #[must_use = "the frames must be sent"]
    pub fn push(&mut self, bytes: &[u8]) -> String {
        let mut out = String::new();
        for byte in bytes {
            if self.done {
                break;
            }
            match self.lines.push(*byte) {
                Ok(None) => {}
                Ok(Some(item)) => self.take_item(item, &mut out),
                Err(fault) => self.fail(&fault, &mut out),
            }
        }
        out
    }

    /// Upstream has closed. If that was before the reply ended, nothing held is released.
    #[must_use = "the frames must be sent"]
    pub fn finish(&mut self) -> String {
        let mut out = String::new();
        // Half a frame is a sign of truncation, not of another protocol.
        let is_whole = |item: &Item| match item {
            Item::Event { data, .. } => data.trim_ascii() == "[DONE]" || Json::parse(data).is_some(),
            Item::Comment => false,
        };
        if let Some(item) = self.lines.finish().filter(|item| !self.done && is_whole(item)) {
            self.take_item(item, &mut out);
        }
        if self.done {
            return out;
        }
        if self.all_choices_ended() {
            self.close(&mut out);
        } else {
            self.fail(&Fault::Truncated, &mut out);
        }
        out
    }

    /// Upstream has failed, or the client has left. Drops all that is held.
    pub fn abort(&mut self) {
        for mut choice in take(&mut self.choices) {
            choice.abort(&mut self.shared);
        }
        self.lines = Lines::default();
        self.done = true;
    }

    /// Whether the output is complete. Cancel upstream then: further bytes are ignored.
    pub fn done(&self) -> bool {
        self.done
    }

    /// Whether a choice was cut, or had a tool call refused.
    pub fn blocked(&self) -> bool {
        self.shared.blocked
    }

    /// The decisions made since this was last called.
    pub fn take_outcomes(&mut self) -> Vec<SseOutcome> {
        take(&mut self.shared.outcomes)
    }

    fn take_item(&mut self, item: Item, out: &mut String) {
        let result = match &item {
            Item::Event { name, data } if name != "ping" && !data.trim_ascii().is_empty() => {
                self.take_event(name, data.trim_ascii(), out)
            }
            // Its words could be anything, but proxies need the traffic while we hold text.
            _ => {
                out.push_str(frames::KEEP_ALIVE);
                Ok(())
            }
        };
        if let Err(fault) = result {
            self.fail(&fault, out);
        }
    }

    fn take_event(&mut self, name: &str, data: &str, out: &mut String) -> Result<(), Fault> {
        let chunk = Json::parse(data).and_then(Json::object);
        let error = chunk.as_ref().and_then(|chunk| chunk.get("error"));
        if name == "error" || error.is_some() {
            let code = error.and_then(Json::object).and_then(|error| error.string("code"));
            return Err(Fault::Upstream(code.filter(|code| frames::is_label(code))));
        }
        match (name, data) {
            ("" | "message", "[DONE]") => self.take_done(out),
            ("" | "message", _) => self.take_chunk(&chunk.ok_or(Fault::Unsupported)?, out),
            _ => Err(Fault::Unsupported),
        }
    }

    fn take_chunk(&mut self, chunk: &Object, out: &mut String) -> Result<(), Fault> {
        let usage = chunk.get("usage");
        let entries = match chunk.get("choices") {
            None if usage.is_some() => Vec::new(),
            entries => entries.and_then(Json::array).ok_or(Fault::Unsupported)?,
        };
        self.envelope.update(chunk);
        for entry in entries {
            let entry = entry.object().ok_or(Fault::Unsupported)?;
            let index = entry.get("index").map_or(Ok(0), Json::whole).map_err(|_| Fault::Unsupported)?;
            if index < MAX_CHOICES && !self.choices.iter().any(|choice| choice.index == index) {
                self.choices.push(Choice::new(index, &self.shared));
            }
            let choice = self.choices.iter_mut().find(|choice| choice.index == index);
            let mut ours = Vec::new();
            let result = choice.ok_or(Fault::TooLarge)?.push(&entry, &mut self.shared, &mut ours);
            self.send(ours, out);
            result?;
        }
        if usage.is_some() {
            out.push_str(&self.envelope.frame(&[], usage));
        }
        if self.shared.blocked && self.all_choices_ended() {
            self.close(out);
        }
        Ok(())
    }

    /// Clients discard what follows `[DONE]`, so choices still open are ended first.
    fn take_done(&mut self, out: &mut String) -> Result<(), Fault> {
        let mut ours = Vec::new();
        let result =
            (self.choices.iter_mut()).try_for_each(|choice| choice.finish(None, &mut self.shared, &mut ours));
        self.send(ours, out);
        result.map(|()| self.close(out))
    }

    fn send(&self, entries: Vec<String>, out: &mut String) {
        out.extend(entries.into_iter().map(|entry| self.envelope.frame(&[entry], None)));
    }

    fn all_choices_ended(&self) -> bool {
        !self.choices.is_empty() && !self.choices.iter().any(Choice::is_open)
    }

    fn close(&mut self, out: &mut String) {
        out.push_str(frames::DONE);
        self.abort();
    }

    fn fail(&mut self, fault: &Fault, out: &mut String) {
        out.push_str(&frames::error(fault));
        self.abort();
    }
}

impl fmt::Debug for SseFilter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SseFilter")
            .field("done", &self.done)
            .field("blocked", &self.blocked())
            .finish_non_exhaustive()
    }
}
