//! Takes in an answer clause by clause, and notes what accounts for each.

use std::ops::Range;

use crate::gate::speech::{Clause, Line, Speech, cue};

/// What the clauses of an answer have said so far.
#[derive(Default)]
pub(super) struct Heard {
    pub yes: Option<Range<usize>>,
    pub has_denial: bool,
    pub has_negation: bool,
    pub has_business: bool,
    /// The "yes" follows the answer to another question, as in "large, and yes".
    pub is_yes_second: bool,
    /// It comes before that answer, as in "yes, and to take away".
    pub is_yes_first: bool,
    /// Of the business, some is plainly that.
    pub has_plain_business: bool,
    /// Words before any business are not accounted for, as in "Swiss chard. And a coke, please".
    pub has_unexplained: bool,
    /// Someone else came before the "not me".
    pub is_denied_in_part: bool,
    /// It has said in so many words that there is no allergy.
    pub has_no_allergy: bool,
    /// The denial is for the speaker alone.
    pub is_personal: bool,
    /// "Two", which orders unless the only question was about health.
    pub has_count: bool,
    /// Anything but thanks.
    pub has_words: bool,
    pub is_unsure: bool,
    /// It is a matter of taste, or said to be no allergy.
    pub is_choosy: bool,
    pub is_retracted: bool,
    /// The sentence has begun an order, whose list of toppings may go on.
    pub is_in_order: bool,
    pub is_before_order: bool,
    /// The sentence has a question mark.
    pub is_question: bool,
}

impl Heard {
    pub(super) fn before(speech: &Speech) -> Self {
        Self { is_retracted: speech.has(cue::CORRECTS | cue::EXCEPT), ..Self::default() }
    }

    /// "My wife is", "just me", "not me, but Priya does"
    pub(super) fn points_to_someone(&self, clause: &Clause) -> bool {
        let turns = clause.opening.has(cue::BUT);
        let is_singled_out = turns && clause.unknown == 0 && clause.cues.has(cue::FILLER | cue::THE);
        let is_bare = clause.is_only(cue::BUT | cue::FILLER | cue::THE | cue::QUANTITY);
        !self.is_question
            && if self.has_denial {
                (turns && !self.is_before_order && clause.is_elliptical())
                    || (is_singled_out && is_bare && clause.cues.has(cue::THE))
                    || (self.is_personal && (turns || clause.opening.has(cue::THE)) && is_unexplained(clause))
            } else {
                (clause.is_elliptical() && (turns || clause.cues.has(cue::ASKS | cue::HAS)))
                    || (is_singled_out && is_bare)
            }
    }

    pub(super) fn add(&mut self, clause: &Clause, line: &Line) {
        let cues = clause.cues;
        let denies = clause.opening.has(cue::NO)
            || cues.has(cue::NONE | cue::NO_ALLERGY | cue::PREFERENCE | cue::TOLERATES);
        let is_business = clause.is_business() || cues.has(cue::DISH);
        self.is_yes_first |= self.yes.is_some() && clause.opening.has(cue::ALSO);
        if clause.opening.has(cue::YES) && !denies && !is_business && !cues.has(cue::NEGATION) {
            // "No, wait, yes"
            self.has_denial &= !self.is_retracted;
            self.is_yes_second |= self.yes.is_none() && self.has_words;
            self.yes.get_or_insert(clause.span.clone());
        }
        let asks =
            line.is_marked_question || (line.is_question && (clause.asks_first || !is_unexplained(clause)));
        // One strange word alone is as likely a greeting.
        let is_phrase = clause.unknown > 1 || cues.has(cue::FILLER | cue::THE | cue::QUANTITY);
        self.is_denied_in_part |= cues.has(cue::PERSONALLY)
            && self.has_words
            && !self.has_denial
            && !self.has_business
            && !self.is_unsure;
        self.has_unexplained |=
            !self.has_business && !self.is_unsure && !asks && is_phrase && is_unexplained(clause);
        self.has_plain_business |= is_plain_business(clause, asks) || cues.has(cue::DISH);
        self.is_personal |= cues.has(cue::PERSONALLY);
        self.has_denial |= denies && !(self.yes.is_some() && is_business);
        self.has_negation |= cues.has(cue::NEGATION);
        self.has_business |= is_business;
        self.has_count |= clause.opening.has(cue::QUANTITY) && clause.unknown == 0;
        self.has_words |= !cues.has(cue::THANKS) || clause.unknown > 0 || cues.has(cue::QUANTITY);
        self.is_unsure |= cues.has(cue::HESITATES) || asks;
        self.is_choosy |= cues.has(cue::PREFERENCE | cue::NO_ALLERGY);
        self.has_no_allergy |= cues.has(cue::NO_ALLERGY);
        self.is_in_order |= clause.orders();
    }
}

/// Whether it says something, and that is no denial, taste, order or hesitation.
pub(super) fn is_unexplained(clause: &Clause) -> bool {
    let explained = cue::NO | cue::NONE | cue::NO_ALLERGY | cue::PREFERENCE | cue::TOLERATES | cue::HESITATES;
    // "Can't think of any" is short, where "my body can't cope with rye" has more to say.
    let fewest = if clause.cues.has(cue::NEGATION) { 3 } else { 1 };
    clause.unknown >= fewest
        && !is_plain_business(clause, false)
        && !clause.cues.has(explained | cue::CORRECTS | cue::DISH | cue::QUALITY)
}

/// "No shellfish at the table" is not about tables, unless other business `is_expected`.
pub(super) fn is_plain_business(clause: &Clause, is_expected: bool) -> bool {
    clause.orders() || clause.cues.has(if is_expected { cue::SHOP } else { cue::TRADE })
}
