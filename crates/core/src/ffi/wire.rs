//! One HTTP exchange with a provider, and the SSE filter.

use serde::{Deserialize, Serialize};

use super::conversation::HistoryName;
use super::turn::{Lottery, reviewing};
use super::{Error, Operation, Session};
use crate::conversation::{ConversationOptions, History};
use crate::gate::Release;
use crate::review::Failure;
use crate::text::json::{Json, Text};
use crate::turn::TurnOptions;
use crate::wire::{Exchange, ExchangeOptions, Next, Progress, SseFilter};

/// With its first step.
type Opened = (Exchange, Progress);

/// The payload is the hash key, or empty for no hash.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Open {
    method: Text,
    /// The path and query.
    target: Text,
    release: Option<Release>,
    locale: Option<Text>,
    history: Option<HistoryName>,
    note: Option<Text>,
    unchecked_paths: Option<Vec<String>>,
    reviewing: Option<Lottery>,
}

impl Operation for Open {
    fn run(self, session: &mut Session, hash_key: &[u8]) -> Result<impl Serialize, Error> {
        let mut conversation = ConversationOptions::default().with_release(self.release.unwrap_or_default());
        if let Some(HistoryName::Drop) = self.history {
            conversation = conversation.with_history(History::Drop);
        }
        if let Some(locale) = &self.locale {
            conversation = conversation.with_locale(locale);
        }
        if let Some(note) = &self.note {
            conversation = conversation.with_note(note);
        }
        let (unit, reviewing) = (session.unit, reviewing(self.reviewing));
        let turn = TurnOptions { unit, hash_key: hash_key.to_vec(), reviewing, ..TurnOptions::default() };
        let unchecked_paths = self.unchecked_paths.unwrap_or_default();
        let options = ExchangeOptions { conversation, turn, unchecked_paths };
        session.open::<Opened>(session.gate.exchange(&self.method, &self.target, options));
        Ok(())
    }
}

/// The method to call. The payload is its bytes.
#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Input {
    Start,
    Request,
    Answer,
    Push,
    Finish,
    Abort,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Feed<'a> {
    input: Input,
    #[serde(borrow)]
    opinion: Option<Json<'a>>,
    failure: Option<Failure>,
}

impl Operation for Feed<'_> {
    fn run(self, session: &mut Session, bytes: &[u8]) -> Result<impl Serialize, Error> {
        let (exchange, first) = session.state::<Opened>()?;
        Ok(match self.input {
            Input::Start => first.clone(),
            Input::Request => exchange.request(bytes),
            Input::Answer => exchange.answer(super::review::outcome(self.opinion, self.failure)),
            Input::Push => exchange.push(bytes),
            Input::Finish => exchange.finish(),
            Input::Abort => exchange.abort(),
        })
    }
}

/// The payload is the hash key, or empty for no hash.
#[derive(Deserialize)]
pub(super) struct OpenFilter {
    release: Option<Release>,
    locale: Option<Text>,
}

impl Operation for OpenFilter {
    fn run(self, session: &mut Session, hash_key: &[u8]) -> Result<impl Serialize, Error> {
        let filter = session.gate.sse_filter(self.release.unwrap_or_default(), self.locale.as_deref());
        session.open(filter.with_hash_key(hash_key).with_unit(session.unit));
        Ok(())
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct FeedFilter {
    input: Input,
}

#[derive(Serialize)]
struct Filtered {
    blocked: bool,
    #[serde(flatten)]
    progress: Progress,
}

impl Operation for FeedFilter {
    fn run(self, session: &mut Session, bytes: &[u8]) -> Result<impl Serialize, Error> {
        let filter = session.state::<SseFilter>()?;
        let output = match self.input {
            Input::Start | Input::Push => filter.push(bytes),
            Input::Finish => filter.finish(),
            Input::Request | Input::Answer | Input::Abort => {
                filter.abort();
                String::new()
            }
        };
        let next = if filter.done() { Next::Done } else { Next::ReadReply };
        let progress =
            Progress { output, records: filter.take_outcomes(), handoffs: filter.take_handoffs(), next };
        Ok(Filtered { blocked: filter.blocked(), progress })
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Refusal {
    response: Text,
    model: Option<Text>,
}

impl Operation for Refusal {
    fn run(self, _: &mut Session, _: &[u8]) -> Result<impl Serialize, Error> {
        Ok(SseFilter::refusal(&self.response, self.model.as_deref().unwrap_or_default()))
    }
}
