//! Tool calls.

use serde::{Deserialize, Serialize};

use super::{Error, Operation, Session};
use crate::engine::Side;
use crate::gate::Verdict;
use crate::text::json::{Json, Text};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct CheckToolCall<'a> {
    name: Text,
    /// A JSON value, or a string that holds JSON text.
    #[serde(borrow)]
    args: Json<'a>,
    locale: Option<Text>,
}

#[derive(Serialize)]
struct Checked {
    #[serde(flatten)]
    verdict: Verdict,
    pointer: Option<String>,
    side: Side,
}

impl Operation for CheckToolCall<'_> {
    fn run(self, session: &mut Session, _: &[u8]) -> Result<impl Serialize, Error> {
        let call = session.gate.check_tool_call(&self.name, &self.args.document(), self.locale.as_deref());
        Ok(Checked {
            verdict: call.verdict_in(session.unit),
            pointer: call.pointer().map(str::to_owned),
            side: call.side(),
        })
    }
}
