//! What staff have been told, so that they hear of each thing once.

use std::collections::BTreeSet;

use super::topic::FOLLOW_UP;
use crate::gate::Match;
use crate::policy::Responses;

#[derive(Default)]
pub(super) struct Told {
    /// The categories that have come up at all.
    raised: BTreeSet<String>,
    /// What was stated, and not only asked about: a category, and for a condition its words.
    stated: BTreeSet<(String, String)>,
}

impl Told {
    /// Takes in a stopped turn, and tells whether it says more than the turns before it did.
    pub(super) fn is_news(&mut self, found: &Match, text: &str, is_question: bool) -> bool {
        if found.rule() == FOLLOW_UP || found.category() == Responses::EMERGENCY {
            return false;
        }
        let is_first = self.raised.insert(found.category().to_owned());
        // Allergens are told apart by their ids, and other matters only by their words.
        let words = match found.category() {
            Responses::ALLERGEN if is_question => return is_first,
            Responses::ALLERGEN => String::new(),
            _ => text.get(found.span()).unwrap_or_default().to_lowercase(),
        };
        self.stated.insert((found.category().to_owned(), words))
    }

    /// Takes in a stored note that names allergens.
    pub(super) fn recall_allergy(&mut self) {
        self.raised.insert(Responses::ALLERGEN.to_owned());
        self.stated.insert((Responses::ALLERGEN.to_owned(), String::new()));
    }
}
