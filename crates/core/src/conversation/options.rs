//! How a conversation is to be checked and cleaned.

use crate::gate::{Release, Verdict};

/// What becomes of blocked turns in the history.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum History {
    /// A note takes their place, since a model that has simply forgotten an allergy is a danger too.
    #[default]
    Note,
    /// They are removed.
    Drop,
}

/// The options of [`Gate::check_messages`](crate::Gate::check_messages).
#[derive(Clone, Debug, Default)]
pub struct ConversationOptions {
    pub(super) locale: Option<String>,
    pub(super) history: History,
    pub(super) note: Option<String>,
    pub(super) release: Release,
    pub(super) reviewed: Option<Verdict>,
}

impl ConversationOptions {
    /// The customer's locale, which picks the response whatever language they write in.
    #[must_use]
    pub fn with_locale(self, locale: &str) -> Self {
        Self { locale: Some(locale.to_owned()), ..self }
    }

    /// What becomes of blocked turns.
    #[must_use]
    pub fn with_history(self, history: History) -> Self {
        Self { history, ..self }
    }

    /// The note's wording, for a policy that is not about health. It names no allergens.
    #[must_use]
    pub fn with_note(self, note: &str) -> Self {
        Self { note: Some(note.to_owned()), ..self }
    }

    /// The release mode to recommend when the conversation gives no cause for [`Release::Reply`].
    #[must_use]
    pub fn with_release(self, release: Release) -> Self {
        Self { release, ..self }
    }

    /// The verdict on the newest customer turn after a second opinion, for a second pass over the
    /// same messages. It takes the place of a `flag` or `no_match`, never of a block.
    #[must_use]
    pub fn with_reviewed(self, verdict: Verdict) -> Self {
        Self { reviewed: Some(verdict), ..self }
    }
}
