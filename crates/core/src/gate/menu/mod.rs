//! What the shop's menu adds to the checks on text: its own answers, and its judgement of replies.

mod advice;
mod answer;
mod lists;
mod said;

use std::sync::Arc;

use self::advice::Advice;
use self::lists::Lists;
pub(crate) use self::said::{Said, holds};
use super::{Gate, Judgement};
use crate::engine::Sentence;

/// The rule for an order or an offer that the sheet cannot clear for this customer.
pub(crate) const CONFLICT: &str = "allergen-conflict";
pub(crate) const CONFLICT_CATEGORY: &str = "allergen";

/// What a conversation tells the menu of its customer.
#[derive(Debug)]
pub(crate) struct Diner {
    /// The ids of the customer's allergens.
    pub avoided: Vec<String>,
    /// The item that the conversation named last.
    pub topic: Vec<usize>,
}

impl Gate {
    #[must_use]
    pub(crate) fn with_diner(self, diner: Diner) -> Self {
        Self { diner: Some(Arc::new(diner)), ..self }
    }

    /// Whether a reply could offer something that the customer must avoid.
    pub(super) fn is_advising(&self) -> bool {
        !self.policy().menu().is_empty() && self.diner.as_ref().is_some_and(|diner| !diner.avoided.is_empty())
    }

    pub(super) fn is_about_item(&self, text: &str) -> bool {
        let menu = self.policy().menu();
        !menu.is_empty()
            && (self.diner.as_ref().is_some_and(|diner| !diner.topic.is_empty())
                || !menu.find(text, 0..text.len()).is_empty())
    }

    pub(super) fn judge_by_menu(&self, text: &str, recent: &[Sentence], is_last: bool) -> Judgement {
        let policy = self.policy();
        if policy.menu().is_empty() {
            return Judgement::Pass;
        }
        let (avoided, topic) =
            self.diner.as_ref().map_or((&[][..], &[][..]), |diner| (&diner.avoided, &diner.topic));
        let read = |sentence| Said::of(policy, text, sentence);
        if !avoided.is_empty() {
            let recent: Vec<Said> = recent.iter().map(read).collect();
            if let Some(found) = (Advice { menu: policy.menu(), avoided, topic }).judge(&recent) {
                return Judgement::Cut(found);
            }
        }
        // A list is decided by the sentence after its last allergen.
        let lists = |sentence: &Sentence| {
            sentence.cues.iter().any(|cue| matches!(&*cue.name, "menu-label" | "menu-contains"))
        };
        if !recent.iter().rev().take(2).any(lists) {
            return Judgement::Pass;
        }
        let recent: Vec<Said> = recent.iter().map(|sentence| read(sentence).without_label_names()).collect();
        Lists { menu: policy.menu(), avoided, topic }.judge(&recent, is_last)
    }
}
