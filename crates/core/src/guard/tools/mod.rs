//! The guard for a model's tool calls, whose arguments are untrusted input.

mod arguments;
mod identity;
mod reading;
mod spelling;

use std::fmt;

pub(crate) use self::arguments::{Arguments, Node, Step, Value};
use self::identity::IdentityFields;
use self::reading::Reading;
pub(crate) use self::reading::{has_cue, says_nothing};
pub(crate) use self::spelling::{Spaced, is_name};
use crate::engine::Side;
use crate::gate::{Gate, Match, OnFailure, Unit, Verdict};
use crate::policy::{Responses, ToolCheck};

/// How much a model may read of one call.
const MODEL_PIECES: usize = 8192;

/// The verdict on a tool call, and where in the arguments it was reached.
#[derive(Clone, PartialEq, Eq)]
pub struct ToolVerdict {
    verdict: Verdict,
    pointer: Option<String>,
    side: Side,
    /// The string that the verdict's offsets index.
    text: String,
}

impl ToolVerdict {
    /// The gravest verdict on any string. Its offsets index the string or key at [`Self::pointer`].
    pub fn verdict(&self) -> &Verdict {
        &self.verdict
    }

    pub(crate) fn verdict_in(&self, unit: Unit) -> Verdict {
        self.verdict.clone().in_units(&self.text, unit)
    }

    /// The string or key that the verdict's offsets index. It may be the customer's words.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The call with a verdict on it as a whole, in place of the one on its arguments.
    pub(crate) fn overruled(self, verdict: Verdict) -> Self {
        Self { verdict, pointer: None, side: self.side, text: String::new() }
    }

    /// The call with a verdict on the string at `pointer`, if that is graver than its own.
    pub(crate) fn or_graver(self, verdict: Verdict, pointer: impl FnOnce() -> String, text: &str) -> Self {
        if verdict.gravity() <= self.verdict.gravity() {
            return self;
        }
        Self { verdict, pointer: Some(pointer()), side: self.side, text: text.to_owned() }
    }

    /// Whether to end the turn with the verdict's response, and not run the tool.
    pub fn blocked(&self) -> bool {
        self.verdict.blocked()
    }

    /// The JSON Pointer of the finding. Keys can hold customer text, so keep it out of logs.
    pub fn pointer(&self) -> Option<&str> {
        self.pointer.as_deref()
    }

    /// Whose rules the policy applies to this tool; [`Side::Input`] if neither side's.
    pub fn side(&self) -> Side {
        self.side
    }
}

impl fmt::Debug for ToolVerdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ToolVerdict").field("verdict", &self.verdict).finish_non_exhaustive()
    }
}

impl Gate {
    /// Checks every string and key in `args`, which is JSON text, and refuses identity fields.
    ///
    /// Arguments that are not JSON, are larger than 1 MiB or nest deeper than 32 levels are
    /// `not_evaluated`. Blank arguments stand for `{}`.
    ///
    /// ```
    /// let gate = paritygate::Gate::new();
    /// let call = gate.check_tool_call("place_order", r#"{"note": "nut \u0061llergy"}"#, None);
    /// assert!(call.blocked());
    /// assert_eq!(call.pointer(), Some("/note"));
    /// ```
    pub fn check_tool_call(&self, name: &str, args: &str, locale: Option<&str>) -> ToolVerdict {
        let tools = self.policy().tools();
        let side = match tools.check.get(name).unwrap_or(&tools.default) {
            ToolCheck::Input => Some(Side::Input),
            ToolCheck::Reply => Some(Side::Reply),
            ToolCheck::None => None,
        };
        let mut call = ToolVerdict {
            verdict: side.map_or_else(|| self.unscanned(), |side| self.clean_verdict(side)),
            pointer: None,
            side: side.unwrap_or(Side::Input),
            text: String::new(),
        };
        let (arguments, identity) = (Arguments::read(args), IdentityFields(&tools.identity_fields));
        let reader = self.sharing_work(MODEL_PIECES);
        let mut reading =
            side.map(|side| Reading::new(reader.as_ref().unwrap_or(self), side, locale, &arguments));
        for (index, node) in arguments.0.iter().enumerate() {
            let pointer = || arguments.pointer(index);
            if let Value::Unread(reason, text) = &node.value {
                // The check for identity fields is never shadowed, and never fails open.
                let closed = self.clone().with_on_failure(OnFailure::Closed);
                let gate = if identity.might_be_in(text, *reason) { &closed } else { self };
                let verdict = gate.not_evaluated(*reason, locale);
                let verdict = if identity.0.is_empty() { verdict } else { gate.enforce(verdict, locale) };
                call = call.or_graver(verdict, pointer, "");
            }
            if let Some(key) = node.key().filter(|_| identity.include(&arguments, index)) {
                let found = Match::blocking("identity-field", Responses::IDENTITY, 0..key.len());
                let verdict = self.enforce(self.add_block(self.unscanned(), found, locale), locale);
                call = call.or_graver(verdict, pointer, key);
            }
            for (verdict, text) in reading.iter_mut().flat_map(|reading| reading.findings(index)) {
                call = call.or_graver(verdict, pointer, text);
            }
        }
        call
    }
}
