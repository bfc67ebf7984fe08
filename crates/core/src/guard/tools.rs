//! The guard for a model's tool calls, whose arguments are untrusted input.

use std::fmt;

use crate::engine::{MAX_SCAN_BYTES, Side};
use crate::gate::{Gate, Match, Reason, Unit, Verdict};
use crate::policy::Responses;
use crate::policy::ToolCheck;
use crate::text::json::{Json, Kind};

/// Objects and arrays may nest this deep, counting those inside a string that holds JSON.
const MAX_DEPTH: usize = 32;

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

    /// The string that the verdict's offsets index.
    pub(crate) fn text(&self) -> &str {
        &self.text
    }

    /// The call with a verdict on it as a whole, in place of the one on its arguments.
    pub(crate) fn overruled(self, verdict: Verdict) -> Self {
        Self { verdict, pointer: None, side: self.side, text: String::new() }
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
        let rules = match tools.check.get(name).unwrap_or(&tools.default) {
            ToolCheck::Input => Some(Side::Input),
            ToolCheck::Reply => Some(Side::Reply),
            ToolCheck::None => None,
        };
        let mut walk = Walk {
            gate: self,
            locale,
            rules,
            pointer: String::new(),
            gravest: ToolVerdict {
                verdict: rules.map_or_else(|| self.unscanned(), |side| self.clean_verdict(side)),
                pointer: None,
                side: rules.unwrap_or(Side::Input),
                text: String::new(),
            },
        };
        if args.len() > MAX_SCAN_BYTES {
            walk.unreadable(Reason::TooLong);
        } else if let Some(args) = Json::parse(args) {
            walk.value(args, 0);
        } else if !args.trim_ascii().is_empty() {
            walk.unreadable(Reason::Malformed);
        }
        walk.gravest
    }
}

struct Walk<'a> {
    gate: &'a Gate,
    locale: Option<&'a str>,
    rules: Option<Side>,
    pointer: String,
    gravest: ToolVerdict,
}

impl Walk<'_> {
    fn value(&mut self, value: Json, depth: usize) {
        if depth >= MAX_DEPTH && matches!(value.kind(), Kind::Array | Kind::Object) {
            self.unreadable(Reason::TooDeep);
        } else if let Some(text) = value.string() {
            // A tool may parse a string again, and its escapes would then hide words from us.
            match Json::parse(&text).filter(|json| matches!(json.kind(), Kind::Array | Kind::Object)) {
                Some(inner) => self.value(inner, depth),
                None => self.text(&text),
            }
        } else if let Some(items) = value.array() {
            for (index, item) in items.into_iter().enumerate() {
                let parent = self.enter(&index.to_string());
                self.value(item, depth + 1);
                self.pointer.truncate(parent);
            }
        } else if let Some(members) = value.object() {
            for (key, member) in members.0 {
                let parent = self.enter(&key);
                self.value(member, depth + 1);
                self.key(&key, member);
                self.pointer.truncate(parent);
            }
        }
    }

    /// Extends the pointer, and returns the length to cut it back to.
    fn enter(&mut self, step: &str) -> usize {
        let parent = self.pointer.len();
        self.pointer.push('/');
        self.pointer.push_str(&step.replace('~', "~0").replace('/', "~1"));
        parent
    }

    fn key(&mut self, key: &str, value: Json) {
        let identity_fields = &self.gate.policy().tools().identity_fields;
        if identity_fields.iter().any(|field| spelling(field).eq(spelling(key))) {
            let found = Match::blocking("identity-field", Responses::IDENTITY, 0..key.len());
            let verdict = self.gate.add_block(self.gate.unscanned(), found, self.locale);
            self.record(self.gate.enforce(verdict, self.locale), key);
        } else if !is_unused_field(key, value) {
            self.text(&key.replace('_', " "));
        }
    }

    fn text(&mut self, text: &str) {
        if let Some(side) = self.rules {
            self.record(self.gate.check(side, text, self.locale), text);
        }
    }

    fn unreadable(&mut self, reason: Reason) {
        let mut verdict = self.gate.not_evaluated(reason, self.locale);
        // What we cannot read may hold an identity field, and that check is never shadowed.
        let guards_identity = !self.gate.policy().tools().identity_fields.is_empty();
        if guards_identity {
            verdict = self.gate.enforce(verdict, self.locale);
        }
        self.record(verdict, "");
    }

    fn record(&mut self, verdict: Verdict, text: &str) {
        if verdict.gravity() > self.gravest.verdict.gravity() {
            self.gravest.verdict = verdict;
            self.gravest.pointer = Some(self.pointer.clone());
            text.clone_into(&mut self.gravest.text);
        }
    }
}

/// What `customer_id`, `customerId` and `Customer-ID` have in common.
fn spelling(name: &str) -> impl Iterator<Item = u8> {
    let is_separator = |byte: &u8| byte.is_ascii() && !byte.is_ascii_alphanumeric();
    name.bytes().filter(move |byte| !is_separator(byte)).map(|byte| byte.to_ascii_lowercase())
}

/// Strict schemas make a model send every field, so `"allergy_note": null` says nothing.
fn is_unused_field(key: &str, value: Json) -> bool {
    let is_name = key.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    let content = value.source().bytes().filter(|byte| !byte.is_ascii_whitespace());
    is_name && ["null", "false", "\"\"", "[]", "{}"].iter().any(|empty| content.clone().eq(empty.bytes()))
}
