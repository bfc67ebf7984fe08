//! Conversations.

use serde::{Deserialize, Serialize};

use super::{Error, Operation, Session};
use crate::conversation::{ConversationOptions, Handoff, History, Patch};
use crate::engine::Side;
use crate::gate::{Release, Unit, Verdict};
use crate::text::json::{Json, Text};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct CheckMessages<'a> {
    #[serde(borrow)]
    messages: Json<'a>,
    locale: Option<Text>,
    history: Option<HistoryName>,
    note: Option<Text>,
    release: Option<Release>,
    /// The reviewed verdict on the newest turn, which takes the place of the core's own.
    verdict: Option<Verdict>,
    /// The text of that turn, which the verdict's offsets index.
    text: Option<Text>,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum HistoryName {
    Note,
    Drop,
}

#[derive(Serialize)]
struct Checked {
    verdict: Verdict,
    health_raised: bool,
    allergens: Vec<String>,
    emergency: bool,
    tools_run: Vec<String>,
    release: Release,
    locale: Option<String>,
    text: String,
    /// The index of each message that changes, with the change.
    edits: Vec<(usize, Patch)>,
    handoff: Option<Handoff>,
    /// What other operations take to know this conversation.
    dialogue: String,
}

impl Operation for CheckMessages<'_> {
    fn run(self, session: &mut Session, _: &[u8]) -> Result<impl Serialize, Error> {
        let conversation =
            session.gate.check_messages(self.messages.source(), &self.options(session.unit))?;
        let dialogue = conversation.dialogue();
        Ok(Checked {
            verdict: conversation.verdict().clone().in_units(conversation.text(), session.unit),
            health_raised: dialogue.health_raised(),
            allergens: dialogue.allergens().to_vec(),
            emergency: dialogue.emergency(),
            tools_run: dialogue.tools_run().to_vec(),
            release: dialogue.release(),
            locale: dialogue.locale().map(String::from),
            text: conversation.text().to_owned(),
            edits: conversation.edits().iter().map(|edit| (edit.index, edit.patch.clone())).collect(),
            handoff: conversation.handoff().cloned(),
            dialogue: dialogue.state(),
        })
    }
}

impl CheckMessages<'_> {
    fn options(&self, unit: Unit) -> ConversationOptions {
        let mut options = ConversationOptions::default();
        if let Some(locale) = &self.locale {
            options = options.with_locale(locale);
        }
        if let Some(HistoryName::Drop) = self.history {
            options = options.with_history(History::Drop);
        }
        if let Some(note) = &self.note {
            options = options.with_note(note);
        }
        if let Some(release) = self.release {
            options = options.with_release(release);
        }
        if let Some(verdict) = &self.verdict {
            options = options
                .with_reviewed(verdict.clone().in_bytes(self.text.as_deref().unwrap_or_default(), unit));
        }
        options
    }
}

/// Checks a whole reply to a conversation.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct CheckReply {
    text: Text,
    dialogue: Option<String>,
}

impl Operation for CheckReply {
    fn run(self, session: &mut Session, _: &[u8]) -> Result<impl Serialize, Error> {
        let dialogue = session.dialogue(self.dialogue.as_deref(), None, Release::default())?;
        Ok(dialogue.check_reply(&self.text).in_units(&self.text, session.unit))
    }
}

/// What to tell staff, if anything, of a text that was blocked.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct HandOff {
    verdict: Verdict,
    side: Side,
    text: Text,
    locale: Option<Text>,
    dialogue: Option<String>,
}

impl Operation for HandOff {
    fn run(self, session: &mut Session, _: &[u8]) -> Result<impl Serialize, Error> {
        let dialogue =
            session.dialogue(self.dialogue.as_deref(), self.locale.as_deref(), Release::default())?;
        let verdict = self.verdict.in_bytes(&self.text, session.unit);
        Ok(match self.side {
            Side::Input => dialogue.handoff(&verdict, &self.text),
            Side::Reply => dialogue.reply_handoff(&verdict, &self.text),
        })
    }
}
