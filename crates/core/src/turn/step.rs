//! What a [`Turn`](super::Turn) is given, and what it answers with.

use serde::Serialize;

use crate::audit::Check;
use crate::conversation::Handoff;
use crate::engine::Side;
use crate::gate::{Decision, Release, Unit, Verdict};
use crate::text::utf16::Utf16Decoder;

/// A codec's own number for one block of text, or for one tool call.
pub type Block = u64;

/// How a turn is to be judged.
#[derive(Clone, Default)]
#[allow(missing_debug_implementations, reason = "it holds a key")]
pub struct TurnOptions {
    /// How soon text goes. A conversation has its own, which only [`Release::Reply`] overrides.
    pub release: Release,
    /// Picks the response. A conversation has its own.
    pub locale: Option<String>,
    /// What the offsets of verdicts count.
    pub unit: Unit,
    /// Unless it is empty, each [`Record`] has a hash of its text under this key.
    pub hash_key: Vec<u8>,
    /// What waits for a reviewer.
    pub reviewing: Reviewing,
}

/// What a reviewer is asked about.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Reviewing {
    /// There is no reviewer, and what is flagged goes through.
    #[default]
    Never,
    /// What is flagged.
    Flagged,
    /// All that is not blocked: the reply is one of the sample.
    Always,
}

impl Reviewing {
    /// For a reviewer who also sees `sample_ppm` in a million replies. `draw` is a uniform random
    /// number below [`MILLION`](crate::review::MILLION).
    pub fn drawn(sample_ppm: u32, draw: u32) -> Self {
        if draw < sample_ppm { Self::Always } else { Self::Flagged }
    }

    pub(crate) fn wants(self, verdict: &Verdict) -> bool {
        matches!(
            (self, verdict.decision()),
            (Self::Flagged | Self::Always, Decision::Flag) | (Self::Always, Decision::NoMatch)
        )
    }
}

/// A piece of a longer text.
#[derive(Clone, Copy)]
#[allow(missing_debug_implementations, reason = "it holds unchecked text")]
pub enum Chunk<'a> {
    /// Whole characters.
    Utf8(&'a str),
    /// It may begin or end with half a surrogate pair, as a JSON or JavaScript string can.
    Utf16(&'a [u16]),
}

impl<'a> From<&'a str> for Chunk<'a> {
    fn from(text: &'a str) -> Self {
        Self::Utf8(text)
    }
}

impl<'a> From<&'a [u16]> for Chunk<'a> {
    fn from(units: &'a [u16]) -> Self {
        Self::Utf16(units)
    }
}

impl Chunk<'_> {
    pub(super) fn decode(self, decoder: &mut Utf16Decoder) -> String {
        match self {
            Self::Utf8("") => String::new(),
            Self::Utf8(text) => String::from_iter(decoder.flush()) + text,
            Self::Utf16(units) => decoder.decode(units),
        }
    }
}

/// One thing for the caller to do.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Step<T> {
    /// Send this text to the customer. It is never empty.
    Text {
        /// The block that it came in.
        block: Block,
        /// The text.
        text: String,
    },
    /// Send this item on, as it came.
    Item(T),
    /// Send this item on without its words, or not at all. [`seal`](super::seal) keeps them for the
    /// provider.
    Withheld {
        /// The words that came with the item.
        text: String,
        /// The item.
        item: T,
    },
    /// Ask the reviewer, and give the outcome to [`Turn::answer`](super::Turn::answer).
    Review {
        /// Whose words the reviewer is to take them for.
        side: Side,
        /// What the reviewer reads.
        text: String,
    },
    /// Write an audit event.
    Record(Record),
    /// Tell staff.
    Handoff(Handoff),
    /// The last step.
    End(Ending),
}

/// One decision, for the audit trail.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Record {
    /// The reply's text, one of its tool calls, or a part that could not be read.
    pub check: Check,
    /// Whose rules were applied.
    pub side: Side,
    /// The verdict, after any review.
    pub verdict: Verdict,
    /// Set if the turn was given a key.
    pub text_hash: Option<String>,
}

/// How a reply ended.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Ending {
    /// All of it has been released.
    Complete,
    /// It was given up, and what was held is dropped.
    Aborted,
    /// Something in it was blocked, and what was held is dropped.
    Cut(Cut),
}

/// Why a reply was cut, and what to say in its place.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Cut {
    /// The last text to send: the verdict's response, after a blank line if it needs one.
    pub text: String,
    /// The verdict that blocked.
    pub verdict: Verdict,
    /// The tools that have run since the customer last spoke. The cut does not undo them.
    pub tools_run: Vec<String>,
    /// Whether this block, or an earlier turn, is a matter for staff.
    pub health_raised: bool,
}
