//! The answer to a check.

use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::engine::Action;
use crate::gate::{Decision, Reason, Signal, Stage, Unit};

/// A place where a rule matched. It holds offsets, never the text.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Match {
    pub(crate) rule: String,
    pub(crate) category: String,
    pub(crate) start: usize,
    pub(crate) end: usize,
    pub(crate) action: Action,
}

impl Match {
    /// The rule's id, or `scorer`.
    pub fn rule(&self) -> &str {
        &self.rule
    }

    /// The rule's category, such as `allergen`.
    pub fn category(&self) -> &str {
        &self.category
    }

    /// Where the evidence starts in the original text.
    pub fn start(&self) -> usize {
        self.start
    }

    /// Where it ends.
    pub fn end(&self) -> usize {
        self.end
    }

    /// Whether this match blocks, flags or is redacted.
    pub fn action(&self) -> Action {
        self.action
    }
}

/// A name that can be one bit of [`Flags`].
pub(crate) trait Flag: Copy + 'static {
    const EVERY: &'static [Self];
    fn bit(self) -> u8;
}

impl Flag for Signal {
    const EVERY: &'static [Self] = Self::ALL;
    fn bit(self) -> u8 {
        1 << self as u8
    }
}

impl Flag for Stage {
    const EVERY: &'static [Self] = Self::ALL;
    fn bit(self) -> u8 {
        1 << self as u8
    }
}

/// A set of names that needs no allocation, and is a list to serde.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "Vec<T>", into = "Vec<T>")]
#[serde(bound(serialize = "T: Serialize", deserialize = "T: Deserialize<'de>"))]
pub(crate) struct Flags<T: Flag>(u8, PhantomData<T>);

impl<T: Flag> Flags<T> {
    pub(crate) const NONE: Self = Self(0, PhantomData);

    #[inline]
    pub(crate) fn with(self, flag: T, is_set: bool) -> Self {
        Self(self.0 | if is_set { flag.bit() } else { 0 }, PhantomData)
    }

    #[inline]
    pub(crate) fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub(crate) fn contains(self, flag: T) -> bool {
        self.0 & flag.bit() != 0
    }

    fn iter(self) -> impl Iterator<Item = T> {
        T::EVERY.iter().copied().filter(move |flag| self.contains(*flag))
    }
}

impl<T: Flag> From<Vec<T>> for Flags<T> {
    fn from(flags: Vec<T>) -> Self {
        flags.into_iter().fold(Self::NONE, |all, flag| all.with(flag, true))
    }
}

impl<T: Flag> From<Flags<T>> for Vec<T> {
    fn from(flags: Flags<T>) -> Self {
        flags.iter().collect()
    }
}

impl<T: Flag + fmt::Debug> fmt::Debug for Flags<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.iter()).finish()
    }
}

/// What a check decided, and on what grounds. It never holds the text that was checked.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[must_use]
pub struct Verdict {
    pub(crate) decision: Decision,
    pub(crate) blocked: bool,
    pub(crate) response: Option<String>,
    pub(crate) matches: Vec<Match>,
    pub(crate) signals: Flags<Signal>,
    pub(crate) checked: Flags<Stage>,
    pub(crate) reason: Option<Reason>,
    pub(crate) policy: Arc<str>,
    pub(crate) score: Option<i32>,
    pub(crate) decided_by: Option<Stage>,
}

impl Verdict {
    /// The most matches that a verdict lists. Those that block are kept first.
    pub const MAX_MATCHES: usize = 32;

    /// What was found, whether or not it was enforced.
    pub fn decision(&self) -> Decision {
        self.decision
    }

    /// If true, answer with [`Self::response`] and do not go on.
    pub fn blocked(&self) -> bool {
        self.blocked
    }

    /// The safe response, when blocked.
    pub fn response(&self) -> Option<&str> {
        self.response.as_deref()
    }

    /// The evidence, in the order of the text.
    pub fn matches(&self) -> &[Match] {
        &self.matches
    }

    /// What was odd about the text.
    pub fn signals(&self) -> impl Iterator<Item = Signal> + use<> {
        self.signals.iter()
    }

    /// The stages that ran.
    pub fn checked(&self) -> impl Iterator<Item = Stage> + use<> {
        self.checked.iter()
    }

    /// Why the text was not evaluated.
    pub fn reason(&self) -> Option<Reason> {
        self.reason
    }

    /// The policy's name, version, content hash and engine revision.
    pub fn policy(&self) -> &str {
        &self.policy
    }

    /// The scorer's highest score, when it blocked or flagged.
    pub fn score(&self) -> Option<i32> {
        self.score
    }

    /// The stage whose finding made the decision.
    pub fn decided_by(&self) -> Option<Stage> {
        self.decided_by
    }

    /// Whether there is nothing to report. For a text check, such a verdict equals
    /// [`Gate::clean_verdict`](crate::Gate::clean_verdict), so a binding can share one object.
    #[inline]
    pub fn is_clean(&self) -> bool {
        self.decision == Decision::NoMatch
            && self.matches.is_empty()
            && self.signals.is_empty()
            && self.decided_by.is_none()
    }

    /// Converts byte offsets into `text` to another unit.
    pub fn in_units(mut self, text: &str, unit: Unit) -> Self {
        // One pass over the text serves all the offsets.
        let mut offsets: Vec<&mut usize> =
            self.matches.iter_mut().flat_map(|found| [&mut found.start, &mut found.end]).collect();
        offsets.sort();
        let (mut bytes, mut units) = (0, 0);
        for offset in offsets {
            let between = text.get(bytes..*offset).unwrap_or_default();
            units += match unit {
                Unit::Bytes => *offset - bytes,
                Unit::CodePoints => between.chars().count(),
                Unit::Utf16 => between.encode_utf16().count(),
            };
            bytes = std::mem::replace(offset, units);
        }
        self
    }
}
