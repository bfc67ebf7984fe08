//! Checks a whole conversation: the newest customer turn decides, and the history is cleaned.

mod cleaning;
mod dialogue;
mod error;
mod events;
mod handoff;
mod history;
mod joining;
mod menu;
mod news;
mod note;
mod options;
mod parting;
mod patch;
mod shapes;
mod topic;
mod traffic;
mod utterance;

use std::collections::BTreeMap;
use std::fmt;

pub use self::dialogue::Dialogue;
use self::dialogue::State;
pub use self::error::ConversationError;
use self::events::{Event, Events};
pub use self::handoff::{Handoff, Urgency};
use self::history::{Newest, Reading};
pub use self::options::{ConversationOptions, History};
pub(crate) use self::patch::Patch;
use self::shapes::Message;
use crate::gate::{Gate, Mode, Release, Verdict};
use crate::guard::ToolVerdict;
use crate::text::json::{Json, encode};

const MAX_BYTES: usize = 64 << 20;
const MAX_MESSAGES: usize = 10_000;
const STEPS_FOR_LANGUAGE: usize = 12;

/// A change to the caller's list of messages.
#[derive(Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Edit {
    /// The position in the list as it was given.
    pub index: usize,
    /// The JSON text of the message to put there, or `None` to remove it.
    pub message: Option<String>,
    /// The same change by path, which a binding makes to the caller's own object.
    pub(crate) patch: Patch,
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

    /// What checks the reply and its tool calls. Unlike the conversation, it outlives the messages.
    pub fn dialogue(&self) -> &Dialogue {
        &self.dialogue
    }

    /// What to tell staff, if the conversation ends with a new disclosure or emergency.
    pub fn handoff(&self) -> Option<&Handoff> {
        self.handoff.as_ref()
    }

    /// See [`Dialogue::allergens`].
    pub fn allergens(&self) -> &[String] {
        self.dialogue.allergens()
    }

    /// See [`Dialogue::emergency`].
    pub fn emergency(&self) -> bool {
        self.dialogue.emergency()
    }

    /// See [`Dialogue::health_raised`].
    pub fn health_raised(&self) -> bool {
        self.dialogue.health_raised()
    }

    /// See [`Dialogue::release`].
    pub fn release(&self) -> Release {
        self.dialogue.release()
    }

    /// See [`Dialogue::check_reply`].
    pub fn check_reply(&self, text: &str) -> Verdict {
        self.dialogue.check_reply(text)
    }

    /// See [`Dialogue::check_tool_call`].
    pub fn check_tool_call(&self, name: &str, args: &str) -> ToolVerdict {
        self.dialogue.check_tool_call(name, args)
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
        let messages = self.original.iter().enumerate().filter_map(|(index, original)| {
            match edits.next_if(|edit| edit.index == index) {
                Some(edit) => Json::parse(edit.message.as_deref()?),
                None => Some(*original),
            }
        });
        encode(&messages.collect::<Vec<_>>())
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
        let original = list_of(messages).map_err(ConversationError::of_list)?;
        let read = |(index, message)| {
            Message::read(message).map_err(|problem| ConversationError::of_message(index, problem))
        };
        let messages = original.iter().copied().enumerate().map(read).collect::<Result<Vec<_>, _>>()?;
        let Events { steps, traffic } = Events::of(&messages, self.policy().tools());
        let reading = Reading::of(self, &messages, &steps, options);

        let is_wary = reading.health_raised || reading.is_doubtful;
        let state = State {
            locale: options.locale.clone().or_else(|| self.spoken_locale(&steps).map(String::from)),
            release: if is_wary { Release::Reply } else { options.release },
            allergens: reading.allergens.into_iter().collect(),
            emergency: reading.topic.emergency,
            health_raised: reading.health_raised,
            expectation: reading.topic.expectation(),
            language: reading.language,
            tools_run: traffic.tools_run,
            has_heard_strangers: traffic.has_heard_strangers,
            mentions: reading.mentions,
        };
        let locale = state.locale.as_deref();
        let (text, verdict, handoff) = match reading.newest {
            None => (String::new(), self.unscanned(), None),
            Some(Newest { turn, verdict, is_news }) => {
                let handoff = is_news
                    .then(|| {
                        Handoff::of(&verdict, &self.passed_on(&turn.text), state.allergens.clone(), locale)
                    })
                    .flatten()
                    .map(|handoff| Handoff { turn: Some(turn.message), ..handoff });
                let verdict = menu::answer(self, &state, &turn.text, self.answer_in(verdict, locale));
                (turn.text.clone(), verdict, handoff)
            }
        };
        let patches = if self.mode() == Mode::Enforce { reading.cleaning.finish() } else { BTreeMap::new() };
        let edit = |(index, patch): (usize, Patch)| {
            let kept = original.get(index).filter(|_| patch != Patch::Remove);
            Edit { index, message: kept.map(|message| encode(&patch.over(*message))), patch }
        };
        let edits = patches.into_iter().map(edit).collect();
        let dialogue = Dialogue::of(self.clone(), state);
        Ok(Conversation { verdict, dialogue, handoff, text, edits, original })
    }

    /// The language of the latest turn that is plainly in one. "Sí" alone is not, so the customer's
    /// earlier turns count, and then the assistant's.
    fn spoken_locale(&self, steps: &[Event]) -> Option<&str> {
        let latest = || steps.iter().rev().take(STEPS_FOR_LANGUAGE);
        let customers = latest().filter_map(|step| match step {
            Event::Customer(turn) if !note::is_in(&turn.text) => Some(turn.text.as_str()),
            _ => None,
        });
        let assistants = latest().filter_map(|step| match step {
            Event::Assistant(turn) if !note::is_in(&turn.text) => Some(turn.text.as_str()),
            Event::Prompt(text) => Some(text.as_str()),
            _ => None,
        });
        customers.chain(assistants).find_map(|text| self.locale_of(text))
    }
}

fn list_of(messages: &str) -> Result<Vec<Json<'_>>, error::Problem> {
    if messages.len() > MAX_BYTES {
        return Err("the messages are larger than 64 MiB");
    }
    let list = Json::parse(messages).and_then(Json::array).ok_or("expected a list of messages")?;
    if list.len() > MAX_MESSAGES { Err("there are more than 10,000 messages") } else { Ok(list) }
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
