//! Checks a whole conversation: the newest customer turn decides, and the history is cleaned.

mod dialogue;
mod handoff;
mod history;
mod joining;
mod menu;
mod message;

use std::fmt;

pub use self::dialogue::Dialogue;
use self::dialogue::State;
pub use self::handoff::{Handoff, Urgency};
use self::history::Reading;
use self::message::{Message, Problem, Role};
use crate::gate::{Gate, Mode, Release, Verdict};
use crate::text::json::{Json, list};

const MAX_BYTES: usize = 64 << 20;
const MAX_MESSAGES: usize = 10_000;

/// What the model reads in place of a blocked turn. Stored histories hold these words and are
/// recognised by them, so they never change.
const HEALTH_NOTE: &str =
    "[A health matter was raised here. It is for staff to handle; do not advise on it.]";
/// The same, for a turn that was stopped because it could not be checked.
const UNCHECKED_NOTE: &str = "[A message that could not be checked was removed here.]";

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

/// The options of [`Gate::check_messages`].
#[derive(Clone, Debug)]
pub struct ConversationOptions {
    locale: Option<String>,
    history: History,
    note: String,
    release: Release,
    reviewed: Option<Verdict>,
}

impl Default for ConversationOptions {
    fn default() -> Self {
        let note = HEALTH_NOTE.to_owned();
        Self { locale: None, history: History::Note, note, release: Release::Sentence, reviewed: None }
    }
}

impl ConversationOptions {
    /// The customer's locale, which picks the response.
    #[must_use]
    pub fn with_locale(self, locale: &str) -> Self {
        Self { locale: Some(locale.to_owned()), ..self }
    }

    /// What becomes of blocked turns.
    #[must_use]
    pub fn with_history(self, history: History) -> Self {
        Self { history, ..self }
    }

    /// The note's wording, for a policy that is not about health.
    #[must_use]
    pub fn with_note(self, note: &str) -> Self {
        Self { note: note.to_owned(), ..self }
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

/// A change to the caller's list of messages.
#[derive(Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Edit {
    /// The position in the list as it was given.
    pub index: usize,
    /// The JSON text of the message to put there, or `None` to remove it.
    pub message: Option<String>,
}

/// The result of [`Gate::check_messages`].
#[derive(Clone)]
pub struct Conversation<'a> {
    verdict: Verdict,
    dialogue: Dialogue,
    handoff: Option<Handoff>,
    text: String,
    edits: Vec<Edit>,
    original: Vec<Json<'a>>,
}

impl Conversation<'_> {
    /// The verdict on the newest customer turn. Its offsets index [`Self::text`].
    pub fn verdict(&self) -> &Verdict {
        &self.verdict
    }

    /// Whether any turn, old or new, was blocked by the policy. Checkout should then ask for staff.
    pub fn health_raised(&self) -> bool {
        self.dialogue.health_raised()
    }

    /// The release mode for the next reply: [`Release::Reply`] once a turn was blocked or flagged.
    pub fn release(&self) -> Release {
        self.dialogue.release()
    }

    /// What checks the reply and its tool calls in the light of this conversation.
    pub fn dialogue(&self) -> &Dialogue {
        &self.dialogue
    }

    /// What to tell staff, if the last message is a new disclosure or emergency.
    pub fn handoff(&self) -> Option<&Handoff> {
        self.handoff.as_ref()
    }

    /// The newest customer turn: its text parts, joined by spaces.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The changes that make the given list fit for the model, in ascending order of index.
    pub fn edits(&self) -> &[Edit] {
        &self.edits
    }

    /// The list to send to the model, as JSON text: the given one with [`Self::edits`] made.
    pub fn messages(&self) -> String {
        let mut edits = self.edits.iter().peekable();
        let messages: Vec<String> = (self.original.iter().enumerate())
            .filter_map(|(index, original)| match edits.next_if(|edit| edit.index == index) {
                Some(edit) => edit.message.clone(),
                None => Some(original.source().to_owned()),
            })
            .collect();
        list(&messages)
    }
}

impl Gate {
    /// Checks `messages`, the JSON text of a list of messages with a role and content or parts.
    ///
    /// ```
    /// use paritygate::{ConversationOptions, Gate};
    ///
    /// let messages = r#"[
    ///     {"role": "user", "content": "I'm celiac"},
    ///     {"role": "assistant", "content": "Please ask our staff."},
    ///     {"role": "user", "content": "Just a latte, then"}
    /// ]"#;
    /// let conversation = Gate::new().check_messages(messages, &ConversationOptions::default())?;
    /// assert!(!conversation.verdict().blocked());
    /// assert!(conversation.health_raised());
    /// assert!(!conversation.messages().contains("celiac"));
    /// # Ok::<(), paritygate::ConversationError>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If a message has no shape that we know, or there are more than 10,000 or 64 MiB of them.
    pub fn check_messages<'a>(
        &self,
        messages: &'a str,
        options: &ConversationOptions,
    ) -> Result<Conversation<'a>, ConversationError> {
        let whole_list = ConversationError::of_list;
        if messages.len() > MAX_BYTES {
            return Err(whole_list("the messages are larger than 64 MiB"));
        }
        let original =
            (Json::parse(messages).and_then(Json::array)).ok_or(whole_list("expected a list of messages"))?;
        if original.len() > MAX_MESSAGES {
            return Err(whole_list("there are more than 10,000 messages"));
        }
        let mut messages = Vec::with_capacity(original.len());
        for (index, message) in original.iter().enumerate() {
            let index = Some(index);
            messages.push(Message::read(*message).map_err(|problem| ConversationError { index, problem })?);
        }

        let reading = Reading::of(self, &messages, options);
        let enforced = self.mode() == Mode::Enforce;
        let edits = (messages.iter().zip(reading.removals).enumerate())
            .filter(|_| enforced)
            .filter_map(|(index, (message, removal))| {
                Some(Edit { index, message: message.without(removal?) })
            })
            .collect();
        let state = State {
            locale: options.locale.clone(),
            release: if reading.health_raised || reading.doubtful { Release::Reply } else { options.release },
            health_raised: reading.health_raised,
            mentions: reading.mentions,
            ..State::default()
        };
        let verdict = menu::answer(self, &state, &reading.text, reading.verdict);
        let dialogue = Dialogue::of(self.clone(), state);
        let is_last = messages.last().is_some_and(|message| message.role == Role::Customer);
        Ok(Conversation {
            handoff: dialogue.handoff(&verdict, &reading.text).filter(|_| is_last),
            verdict,
            dialogue,
            text: reading.text,
            edits,
            original,
        })
    }
}

impl fmt::Debug for Conversation<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Conversation")
            .field("verdict", &self.verdict)
            .field("dialogue", &self.dialogue)
            .finish_non_exhaustive()
    }
}

impl fmt::Debug for Edit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Edit").field("index", &self.index).finish_non_exhaustive()
    }
}

/// A list of messages that cannot be read. Nothing in it has been checked.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ConversationError {
    index: Option<usize>,
    problem: Problem,
}

impl ConversationError {
    fn of_list(problem: Problem) -> Self {
        Self { index: None, problem }
    }

    /// The position of the message at fault, from 0, if it is one message.
    pub fn index(&self) -> Option<usize> {
        self.index
    }
}

impl fmt::Display for ConversationError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.index {
            Some(index) => write!(f, "messages[{index}] {}", self.problem),
            None => f.write_str(self.problem),
        }
    }
}

impl std::error::Error for ConversationError {}
