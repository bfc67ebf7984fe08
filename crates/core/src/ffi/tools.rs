//! Tool calls.

use serde::{Deserialize, Serialize};

use super::{Error, Operation, Session};
use crate::conversation::Handoff;
use crate::engine::Side;
use crate::gate::{Release, Verdict};
use crate::text::json::{Json, Text};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct CheckToolCall<'a> {
    name: Text,
    /// A JSON value, or a string that holds JSON text.
    #[serde(borrow)]
    args: Json<'a>,
    locale: Option<Text>,
    dialogue: Option<String>,
}

#[derive(Serialize)]
struct Checked {
    #[serde(flatten)]
    verdict: Verdict,
    pointer: Option<String>,
    side: Side,
    handoff: Option<Handoff>,
}

impl Operation for CheckToolCall<'_> {
    fn run(self, session: &mut Session, _: &[u8]) -> Result<impl Serialize, Error> {
        let dialogue =
            session.dialogue(self.dialogue.as_deref(), self.locale.as_deref(), Release::default())?;
        let call = dialogue.check_tool_call(&self.name, &self.args.document());
        Ok(Checked {
            verdict: call.verdict_in(session.unit),
            pointer: call.pointer().map(str::to_owned),
            side: call.side(),
            handoff: dialogue.tool_handoff(&call),
        })
    }
}
