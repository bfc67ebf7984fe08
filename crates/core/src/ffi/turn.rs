//! The turn machine. A host keeps its own items in a queue, since they come back in order.

use serde::{Deserialize, Serialize};

use super::{Error, Operation, Session};
use crate::conversation::Handoff;
use crate::engine::Side;
use crate::gate::{Release, Verdict};
use crate::review::Failure;
use crate::text::json::{Json, Text};
use crate::turn::{self, Block, Cut, Ending, Record, Reviewing, Step, TurnOptions};

type Turn = turn::Turn<()>;

impl Session {
    /// Gives a turn that is only text its next chunk, and returns what may be sent. `None` means
    /// that the turn is over, as at a cut: the next `turn.feed` then has its last steps.
    pub fn push(&mut self, chunk: &[u16]) -> Option<String> {
        let turn = self.state::<Turn>().ok()?;
        turn.text(0, chunk);
        let is_open = !turn.is_over();
        let texts = std::iter::from_fn(|| turn.poll()).filter_map(|step| match step {
            Step::Text { text, .. } => Some(text),
            _ => None,
        });
        is_open.then(|| texts.collect())
    }
}

/// A gate's sampling rate and one random number, both in millionths. It is absent with no reviewer.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Lottery {
    sample_ppm: u32,
    draw: u32,
}

pub(super) fn reviewing(lottery: Option<Lottery>) -> Reviewing {
    lottery.map_or(Reviewing::Never, |lottery| Reviewing::drawn(lottery.sample_ppm, lottery.draw))
}

/// The steps that a host's driver carries out, whatever it drives.
#[derive(Default, Serialize)]
pub(super) struct Effects {
    records: Vec<Record>,
    handoffs: Vec<Handoff>,
    review: Option<Question>,
}

#[derive(Serialize)]
struct Question {
    side: Side,
    text: String,
}

impl Effects {
    /// Keeps a step that is for the driver, and gives back any other.
    pub(super) fn take<T>(&mut self, step: Step<T>) -> Option<Step<T>> {
        match step {
            Step::Record(record) => self.records.push(record),
            Step::Handoff(handoff) => self.handoffs.push(handoff),
            Step::Review { side, text } => self.review = Some(Question { side, text }),
            other => return Some(other),
        }
        None
    }
}

/// The payload is the hash key, or empty for no hash.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Open {
    release: Option<Release>,
    locale: Option<Text>,
    dialogue: Option<String>,
    reviewing: Option<Lottery>,
}

impl Operation for Open {
    fn run(self, session: &mut Session, hash_key: &[u8]) -> Result<impl Serialize, Error> {
        let release = self.release.unwrap_or_default();
        let dialogue = session.dialogue(self.dialogue.as_deref(), self.locale.as_deref(), release)?;
        let (unit, reviewing) = (session.unit, reviewing(self.reviewing));
        let options = TurnOptions { release, locale: None, unit, hash_key: hash_key.to_vec(), reviewing };
        session.open::<Turn>(dialogue.turn(options));
        Ok(())
    }
}

/// The method of [`turn::Turn`] to call, and those of its arguments that it takes.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Feed<'a> {
    input: Input,
    #[serde(default)]
    block: Block,
    name: Option<Text>,
    /// Raw, because a chunk may end in half a surrogate pair.
    #[serde(borrow)]
    text: Option<Json<'a>>,
    #[serde(borrow)]
    opinion: Option<Json<'a>>,
    failure: Option<Failure>,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Input {
    Earlier,
    Text,
    /// A whole run.
    Reasoning,
    Aside,
    ToolCall,
    ProviderCall,
    Document,
    Unreadable,
    Unknown,
    Pass,
    Finish,
    FinishTruncated,
    FinishUnreviewed,
    Abort,
    Answer,
}

#[derive(Default, Serialize)]
struct Fed {
    output: Vec<Output>,
    is_over: bool,
    cut: Option<Cut>,
    #[serde(flatten)]
    effects: Effects,
}

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
enum Output {
    Text { block: Block, text: String },
    Item,
    Withheld,
}

impl Operation for Feed<'_> {
    fn run(self, session: &mut Session, _: &[u8]) -> Result<impl Serialize, Error> {
        let turn = session.state::<Turn>()?;
        let units = self.text.map_or(Some(Vec::new()), Json::utf16);
        let units = units.ok_or_else(|| Error::wrong_type("text must be a string"))?;
        let (name, text) = (self.name.as_deref().unwrap_or_default(), &String::from_utf16_lossy(&units));
        match self.input {
            Input::Earlier => turn.earlier(text),
            Input::Text => turn.text(self.block, units.as_slice()),
            Input::Reasoning => {
                turn.reasoning(text.as_str(), ());
                turn.end_reasoning();
            }
            Input::Aside => turn.aside(text, ()),
            Input::ToolCall => turn.tool_call(self.block, name, text.as_str(), ()),
            Input::ProviderCall => turn.provider_call(name, text, ()),
            Input::Document => turn.document(text, ()),
            Input::Unreadable => turn.unreadable(()),
            Input::Unknown => turn.unknown(()),
            Input::Pass => turn.pass(()),
            Input::Finish => turn.finish(),
            Input::FinishTruncated => turn.finish_truncated(),
            Input::FinishUnreviewed => turn.finish_unreviewed(),
            Input::Abort => turn.abort(),
            Input::Answer => turn.answer(super::review::outcome(self.opinion, self.failure)),
        }
        let mut fed = Fed { is_over: turn.is_over(), ..Fed::default() };
        while let Some(step) = turn.poll() {
            match fed.effects.take(step) {
                Some(Step::Text { block, text }) => fed.output.push(Output::Text { block, text }),
                Some(Step::Item(())) => fed.output.push(Output::Item),
                Some(Step::Withheld { .. }) => fed.output.push(Output::Withheld),
                Some(Step::End(Ending::Cut(cut))) => fed.cut = Some(cut),
                _ => {}
            }
        }
        Ok(fed)
    }
}

/// The text that is held back, and the verdict for a reply that has not ended.
#[derive(Deserialize)]
pub(super) struct Inspect {}

#[derive(Serialize)]
struct Progress {
    held: String,
    verdict: Verdict,
}

impl Operation for Inspect {
    fn run(self, session: &mut Session, _: &[u8]) -> Result<impl Serialize, Error> {
        let turn = session.state::<Turn>()?;
        Ok(Progress { held: turn.held(), verdict: turn.unfinished() })
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Seal {
    words: Text,
    signature: Text,
}

impl Operation for Seal {
    fn run(self, _: &mut Session, _: &[u8]) -> Result<impl Serialize, Error> {
        Ok(turn::seal(&self.words, &self.signature))
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Unseal {
    sealed: Text,
}

impl Operation for Unseal {
    fn run(self, _: &mut Session, _: &[u8]) -> Result<impl Serialize, Error> {
        Ok(turn::unseal(&self.sealed))
    }
}
