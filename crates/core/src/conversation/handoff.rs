//! What staff are told. It is the one place where a customer's words leave the gate.

use std::fmt;

use serde::Serialize;

use crate::gate::{Decision, Match, Verdict};
use crate::policy::Responses;
use crate::text::named::named;

named! {
    /// How soon someone must go to the customer.
    Urgency as "urgency" {
        /// Now: a reaction is under way.
        Emergency = "emergency",
        /// Before the order is made.
        Routine = "routine",
    }
}

/// A new disclosure or emergency, for staff.
#[derive(Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Handoff {
    /// The category of the rule that stopped the text, such as `allergen` or `emergency`.
    pub category: String,
    /// That rule's id.
    pub rule: String,
    /// The ids of all the allergens that the customer must avoid, sorted.
    pub allergens: Vec<String>,
    /// How soon someone must go to the customer.
    pub urgency: Urgency,
    /// The given locale, or else the customer's language if that is plain.
    pub language: Option<String>,
    /// The customer's own words, or the argument of a tool call that was stopped.
    pub text: String,
    /// The index of the message, if it came in a list. With your own id for the conversation, it
    /// tells a request that was sent again from a new one.
    pub turn: Option<usize>,
}

impl Handoff {
    /// `None` unless the verdict blocks for a matter that staff can help with.
    pub(super) fn of(
        verdict: &Verdict,
        text: &str,
        allergens: Vec<String>,
        language: Option<&str>,
    ) -> Option<Self> {
        let is_for_staff = |found: &&Match| {
            ![Responses::IDENTITY, Responses::CONFIRMATION, Responses::LINK, "dangerous_reply"]
                .contains(&found.category())
        };
        let found = verdict.gravest_match().filter(|_| verdict.decision() == Decision::Block);
        Some(Self::about(found.filter(is_for_staff)?, text, allergens, language))
    }

    pub(super) fn about(found: &Match, text: &str, allergens: Vec<String>, language: Option<&str>) -> Self {
        let is_emergency = found.category() == Responses::EMERGENCY;
        Self {
            category: found.category().to_owned(),
            rule: found.rule().to_owned(),
            allergens,
            urgency: if is_emergency { Urgency::Emergency } else { Urgency::Routine },
            language: language.map(String::from),
            text: text.to_owned(),
            turn: None,
        }
    }
}

impl fmt::Debug for Handoff {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Handoff")
            .field("category", &self.category)
            .field("urgency", &self.urgency)
            .finish_non_exhaustive()
    }
}
