//! Corrects the rules where a customer denies a health need: a denial passes unless it is taken back.

use super::speech::{Clause, FIRST_LANGUAGE, MAX_DENIAL_BYTES, Speech, cue, overlap};
use super::{Gate, Match, REACTION, Verdict, holds};
use crate::engine::{Action, Model, Side, Weights};
use crate::policy::Responses;

/// The built-in rule that names an allergy.
const ALLERGY: &str = "allergy";
/// The built-in rules whose words can be denied.
const DENIABLE: [&str; 8] = [
    ALLERGY,
    "condition",
    "medicine",
    "pregnancy",
    "doctors-orders",
    "asks-allergen",
    "cannot-eat",
    REACTION,
];

impl Gate {
    /// A block for a denial that the rules let by, if the rest of the message takes it back.
    pub(super) fn retracted_denial(&self, text: &str) -> Option<Match> {
        if text.len() > MAX_DENIAL_BYTES || !self.enforces(ALLERGY) {
            return None;
        }
        let speech = Speech::read(self.policy(), text, Side::Input, FIRST_LANGUAGE);
        let denial = speech.clauses().find(|clause| is_denial(clause))?;
        is_taken_back(&speech).then(|| Match::blocking(ALLERGY, Responses::ALLERGEN, denial.span.clone()))
    }

    /// The verdict on a customer's `text`, once its denials no longer count against it.
    pub(super) fn past_denials(&self, verdict: Verdict, text: &str, locale: Option<&str>) -> Verdict {
        let is_learned = |found: &Match| [Weights::RULE, Model::RULE].contains(&found.rule());
        let is_deniable = |found: &Match| DENIABLE.contains(&found.rule());
        let mut blocks = verdict.matches().iter().filter(|found| found.action() == Action::Block);
        if text.len() > MAX_DENIAL_BYTES
            || !blocks.any(|found| is_deniable(found) || is_learned(found))
            || verdict.signals().count() > 0
        {
            return verdict;
        }
        let speech = Speech::read(self.policy(), text, Side::Input, FIRST_LANGUAGE);
        // An operator's rule is its own business, and a match that reaches further has read an exception.
        let stands = |found: &Match| {
            let is_held = speech.denials.iter().any(|denial| holds(denial, &found.span()));
            let is_touched = speech.denials.iter().any(|denial| overlap(denial, &found.span()));
            if found.category() == Responses::EMERGENCY {
                !(is_held && is_deniable(found))
            } else {
                !is_learned(found) && is_touched && !(is_held && is_deniable(found))
            }
        };
        if speech.denials.is_empty() || is_taken_back(&speech) || verdict.matches().iter().any(stands) {
            return verdict;
        }
        // Blanks keep the offsets of whatever else is found.
        let mut rest = text.to_owned();
        for denial in &speech.denials {
            rest.replace_range(denial.clone(), &" ".repeat(denial.len()));
        }
        // What is left is no answer to the question that was denied.
        match self.unprompted().as_ref().unwrap_or(self).scan(Side::Input, &rest, locale, true) {
            Some(again) if again.has_blocking_match() => verdict,
            again => again.unwrap_or_else(|| self.clean_verdict(Side::Input)),
        }
    }
}

/// "Not allergic to" is one term, which hides the denial in it.
fn is_denial(clause: &Clause) -> bool {
    clause.cues.has(cue::NO_ALLERGY) || (clause.cues.has(cue::TOLERATES) && clause.cues.has(cue::PROBES))
}

/// "…except sesame", "…but my son does", "Just kiwi."
fn is_taken_back(speech: &Speech) -> bool {
    let tells_need = |clause: &Clause| {
        if is_denial(clause) {
            // "No allergies to speak of barring nuts", with a word for "except" that no list has.
            clause.unknown == 1 && clause.cues.has(cue::FOOD) && !clause.cues.has(cue::TOLERATES)
        } else {
            clause.cues.has(cue::SIGN) || (clause.cues.has(cue::NEED) && !clause.cues.has(cue::NONE))
        }
    };
    let mut later = speech.clauses().skip_while(|clause| !is_denial(clause));
    speech.has(cue::EXCEPT | cue::ADMITS)
        || speech.clauses().any(tells_need)
        || later.any(|clause| !is_harmless(clause) && narrows(clause, speech))
}

fn is_harmless(clause: &Clause) -> bool {
    clause.is_business()
        || clause.cues.has(cue::NO_ALLERGY | cue::NONE | cue::PREFERENCE | cue::TOLERATES)
        || (clause.cues.has(cue::THANKS) && clause.unknown == 0)
}

/// Whether a clause after a denial makes an exception to it.
fn narrows(clause: &Clause, speech: &Speech) -> bool {
    let (cues, opening, unknown) = (clause.cues, clause.opening, clause.unknown);
    let turns = opening.has(cue::BUT) && !opening.has(cue::SO);
    // "The crab linguine" and "with cheese" order, where "crab" and "I've got the crab one" do not.
    let is_about_food = unknown == 0
        || turns
        || cues.has(cue::CORRECTS)
        || (unknown <= 2 && opening.has(cue::ALSO | cue::FILLER));
    let names_food = cues.has(cue::FOOD | cue::CULPRIT) && is_about_food;
    // "Just quorn" names a food that no list has, and "just my son" names someone.
    let is_bare = cues.without(cue::BUT | cue::FILLER | cue::THE | cue::OF_TALK).is_empty();
    let singles_out = turns && is_bare && (unknown == 1 || (unknown == 0 && cues.has(cue::FILLER)));
    let affirms = unknown == 0 && opening.has(cue::YES) && !opening.has(cue::ALSO);
    !is_wish(clause, speech) && (names_food || singles_out || affirms || clause.is_elliptical())
}

/// Whether it takes a food, or leaves one out for its taste.
fn is_wish(clause: &Clause, speech: &Speech) -> bool {
    let (cues, opening) = (clause.cues, clause.opening);
    let is_turn = opening.has(cue::BUT | cue::CORRECTS);
    let takes = cues.has(cue::DISH)
        || (opening.has(cue::QUANTITY) && clause.unknown > 0)
        || (opening.has(cue::WITH) && !is_turn)
        || (cues.has(cue::PLEASE) && (!is_turn || cues.has(cue::THE | cue::QUANTITY)));
    let is_taste = speech.has(cue::PREFERENCE) || (!cues.has(cue::FOOD) && clause.unknown == 0);
    takes || (cues.has(cue::NEGATION) && is_taste)
}
