//! Conversations.

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::{Error, Operation, Session};
use crate::conversation::{ConversationOptions, History};
use crate::gate::{Release, Verdict};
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
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum HistoryName {
    Note,
    Drop,
}

#[derive(Serialize)]
struct Checked {
    verdict: Verdict,
    health_raised: bool,
    release: Release,
    text: String,
    edits: Vec<Edit>,
}

#[derive(Serialize)]
struct Edit {
    index: usize,
    message: Option<Box<RawValue>>,
}

impl Operation for CheckMessages<'_> {
    fn run(self, session: &mut Session, _: &[u8]) -> Result<impl Serialize, Error> {
        let conversation = session.gate.check_messages(self.messages.source(), &self.options())?;
        // The caller's own verdict already has its offsets in the caller's unit.
        let verdict = (self.verdict.filter(|verdict| verdict == conversation.verdict()))
            .unwrap_or_else(|| conversation.verdict().clone().in_units(conversation.text(), session.unit));
        let edits = conversation.edits().iter().map(|edit| Edit {
            index: edit.index,
            message: edit.message.clone().and_then(|message| RawValue::from_string(message).ok()),
        });
        Ok(Checked {
            verdict,
            health_raised: conversation.health_raised(),
            release: conversation.release(),
            text: conversation.text().to_owned(),
            edits: edits.collect(),
        })
    }
}

impl CheckMessages<'_> {
    fn options(&self) -> ConversationOptions {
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
            options = options.with_reviewed(verdict.clone());
        }
        options
    }
}
