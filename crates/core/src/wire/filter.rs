//! The Chat Completions codec as a filter, for a proxy whose far side is not trusted with more.

use std::fmt;
use std::mem::take;

use super::chat::Chat;
use super::framing::Framing;
use super::protocol::Protocol;
use super::reader::Reader;
use super::reply::{Audience, Form, Reply};
use crate::conversation::{Dialogue, Handoff};
use crate::gate::{Gate, Release, Unit};
use crate::turn::{Record, TurnOptions};

/// One decision that an [`SseFilter`] made, for the audit trail.
pub type SseOutcome = Record;

/// Filters one streamed chat completion. [`push`](Self::push) upstream's bytes until the filter is
/// [`done`](Self::done) or they run out, then call [`finish`](Self::finish).
///
/// Content and refusals are scrubbed. Reasoning and tool calls are held, and checked. Log
/// probabilities, audio and unknown fields are dropped. An upstream error, a truncated stream or a
/// chunk of another protocol ends the stream with an error frame, and releases nothing that was held.
///
/// ```
/// use paritygate::{Gate, Release};
///
/// let mut filter = Gate::new().sse_filter(Release::Sentence, None);
/// let mut sent = filter.push(b"data: {\"choices\":[{\"delta\":{\"content\":\"It is nut-free.\"}}]}\n\n");
/// sent += &filter.push(b"data: [DONE]\n\n");
/// assert!(filter.blocked() && !sent.contains("nut-free"));
/// ```
pub struct SseFilter(Reader);

impl Gate {
    /// A filter for one OpenAI-compatible chat completion stream.
    pub fn sse_filter(&self, release: Release, locale: Option<&str>) -> SseFilter {
        let audience = Audience::Browser;
        let codec = Box::new(Chat::new(Form { audience, ..Form::default() }));
        let reply =
            Reply::new(Dialogue::new(self.clone(), locale, release), TurnOptions::default(), Vec::new());
        SseFilter(Reader::new(Protocol::Chat, Framing::Events, codec, reply).read_by(audience))
    }
}

impl SseFilter {
    /// A whole stream that says `response`, to answer a blocked input without calling the model.
    pub fn refusal(response: &str, model: &str) -> String {
        Gate::new().sse_filter(Release::Reply, None).0.refusal("paritygate", model, response)
    }

    /// Gives each [`SseOutcome`] a hash of its text under `key`.
    #[must_use]
    pub fn with_hash_key(mut self, key: &[u8]) -> Self {
        self.0.reply.options_mut().hash_key = key.to_vec();
        self
    }

    pub(crate) fn with_unit(mut self, unit: Unit) -> Self {
        self.0.reply.options_mut().unit = unit;
        self
    }

    /// Takes upstream's next bytes, split anywhere, and returns the whole frames to send now.
    #[must_use = "the frames must be sent"]
    pub fn push(&mut self, bytes: &[u8]) -> String {
        self.0.push(bytes);
        self.0.advance()
    }

    /// Upstream has closed. If that was before the reply ended, nothing held is released.
    #[must_use = "the frames must be sent"]
    pub fn finish(&mut self) -> String {
        self.0.finish();
        self.0.advance()
    }

    /// Upstream has failed, or the client has left. Drops all that is held.
    pub fn abort(&mut self) {
        self.0.abort();
    }

    /// Whether the output is complete. Cancel upstream then: further bytes are ignored.
    pub fn done(&self) -> bool {
        self.0.is_complete()
    }

    /// Whether a choice was cut, or had a tool call refused.
    pub fn blocked(&self) -> bool {
        self.0.reply.is_cut
    }

    /// The decisions made since this was last called.
    pub fn take_outcomes(&mut self) -> Vec<SseOutcome> {
        take(&mut self.0.reply.records)
    }

    /// What staff are to be told, since this was last called.
    pub fn take_handoffs(&mut self) -> Vec<Handoff> {
        take(&mut self.0.reply.handoffs)
    }
}

impl fmt::Debug for SseFilter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SseFilter")
            .field("done", &self.done())
            .field("blocked", &self.blocked())
            .finish_non_exhaustive()
    }
}
