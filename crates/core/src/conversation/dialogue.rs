//! What the turns so far mean for the checks on the next reply.

use std::collections::BTreeSet;
use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::handoff::{Handoff, Urgency};
use super::topic::{self, Expectation, ShortReplies};
use super::{ConversationError, menu};
use crate::engine::{MAX_SCAN_BYTES, Side, head};
use crate::gate::speech::{FIRST_LANGUAGE, Language, Speech};
use crate::gate::{CONFLICT, Decision, Gate, Match, Release, Verdict};
use crate::guard::ToolVerdict;
use crate::policy::Responses;
use crate::text::json::encode;

/// All that later checks need of a history. It holds none of the customer's words.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct State {
    /// The given locale, or else the customer's language.
    pub locale: Option<String>,
    pub release: Release,
    /// Sorted.
    pub allergens: Vec<String>,
    pub emergency: bool,
    pub health_raised: bool,
    pub expectation: Expectation,
    /// Whose cues to listen for first.
    pub language: Language,
    /// The tools that returned since the customer last spoke.
    pub tools_run: Vec<String>,
    /// One of those results may be a stranger's text.
    pub has_heard_strangers: bool,
    pub mentions: menu::Mentions,
}

/// A gate that knows a conversation, for checking the reply to it and that reply's tool calls.
///
/// [`Conversation::dialogue`](super::Conversation::dialogue) gives one. It is cheap to clone,
/// outlives the messages, and holds none of their text.
#[derive(Clone)]
pub struct Dialogue {
    gate: Gate,
    state: Arc<State>,
}

impl Dialogue {
    /// A dialogue in which nothing has been said.
    pub fn new(gate: Gate, locale: Option<&str>, release: Release) -> Self {
        Self::of(gate, State { locale: locale.map(String::from), release, ..State::default() })
    }

    pub(super) fn of(gate: Gate, state: State) -> Self {
        let gate = match state.expectation {
            Expectation::Nothing => gate,
            expectation => gate.with_judge(Arc::new(ShortReplies { expectation, language: state.language })),
        };
        Self { gate: menu::inform(gate, &state), state: Arc::new(state) }
    }

    /// The dialogue as text, by which a binding hands it back without the history. It is not for
    /// storage: only the same build reads it.
    #[doc(hidden)]
    pub fn state(&self) -> String {
        encode(&*self.state)
    }

    /// The dialogue whose [`Self::state`] this is.
    #[doc(hidden)]
    pub fn resume(gate: Gate, state: &str) -> Result<Self, ConversationError> {
        let unreadable = |_| ConversationError::of_list("the dialogue did not come from check_messages");
        Ok(Self::of(gate, serde_json::from_str(state).map_err(unreadable)?))
    }

    /// The gate, whose reply checks and streams read each sentence in the light of the conversation.
    pub fn gate(&self) -> &Gate {
        &self.gate
    }

    /// What picks the responses: the given locale, or else the customer's language.
    pub fn locale(&self) -> Option<&str> {
        self.state.locale.as_deref()
    }

    /// The release mode for the reply: [`Release::Reply`] once a turn was blocked or flagged.
    pub fn release(&self) -> Release {
        self.state.release
    }

    /// The ids of the allergens that the customer must avoid, sorted.
    pub fn allergens(&self) -> &[String] {
        &self.state.allergens
    }

    /// Whether a reaction was reported and is still open.
    pub fn emergency(&self) -> bool {
        self.state.emergency
    }

    /// Whether any turn, old or new, was blocked by the policy. Checkout should then ask for staff.
    pub fn health_raised(&self) -> bool {
        self.state.health_raised
    }

    /// The tools that have returned since the customer last spoke. If the reply is cut, their work
    /// stands, and the customer has not been told of it.
    pub fn tools_run(&self) -> &[String] {
        &self.state.tools_run
    }

    /// Checks a whole reply to the conversation.
    pub fn check_reply(&self, text: &str) -> Verdict {
        self.gate.check_reply(text, self.locale())
    }

    /// As [`Gate::check_tool_call`], and refuses an order that conflicts with [`Self::allergens`],
    /// or an irreversible call that a stranger's text may have prompted.
    pub fn check_tool_call(&self, name: &str, args: &str) -> ToolVerdict {
        let call = self.gate.check_tool_call(name, args, self.locale());
        let call = menu::check_order(&self.gate, &self.state, name, args, call);
        let is_irreversible = self.gate.policy().tools().irreversible.iter().any(|tool| tool == name);
        let is_stopped = call.blocked() || call.verdict().decision() == Decision::Block;
        if is_stopped || !(is_irreversible && self.state.has_heard_strangers) {
            return call;
        }
        let found = Match::blocking("needs-confirmation", Responses::CONFIRMATION, 0..0);
        call.overruled(self.gate.add_block(self.gate.unscanned(), found, self.locale()))
    }

    /// What to tell staff of a customer's `text` that was checked by itself.
    pub fn handoff(&self, verdict: &Verdict, text: &str) -> Option<Handoff> {
        let language = || self.locale().or_else(|| self.gate.locale_of(text));
        let handoff = Handoff::of(verdict, "", Vec::new(), None)?;
        let speech =
            Speech::read(self.gate.policy(), head(text, MAX_SCAN_BYTES), Side::Input, FIRST_LANGUAGE);
        let named = topic::avoided(&speech, verdict.matches());
        let allergens: BTreeSet<String> = self.allergens().iter().cloned().chain(named).collect();
        Some(Handoff {
            allergens: Vec::from_iter(allergens),
            language: language().map(String::from),
            text: self.gate.passed_on(text).into_owned(),
            ..handoff
        })
    }

    /// What to tell staff of a reply: that it was cut for recommending what the customer must avoid.
    pub fn reply_handoff(&self, verdict: &Verdict, text: &str) -> Option<Handoff> {
        let conflict = verdict.matches().iter().find(|found| found.rule() == CONFLICT)?;
        Some(Handoff::about(conflict, &self.gate.passed_on(text), self.allergens().to_vec(), self.locale()))
    }

    /// What to tell staff of a tool call: a conflict, or a disclosure that the conversation lacks.
    pub fn tool_handoff(&self, call: &ToolVerdict) -> Option<Handoff> {
        let disclosure = || {
            let handoff = self.handoff(call.verdict(), call.text()).filter(|_| call.side() == Side::Input)?;
            let is_new_emergency = handoff.urgency == Urgency::Emergency && !self.emergency();
            (!self.health_raised() || is_new_emergency || handoff.allergens != self.allergens())
                .then_some(handoff)
        };
        self.reply_handoff(call.verdict(), call.text()).or_else(disclosure)
    }
}

impl fmt::Debug for Dialogue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Dialogue")
            .field("health_raised", &self.health_raised())
            .field("emergency", &self.emergency())
            .field("release", &self.release())
            .finish_non_exhaustive()
    }
}
