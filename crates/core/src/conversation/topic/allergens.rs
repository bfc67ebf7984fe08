//! Which of the allergens in a stopped turn the customer must avoid. When in doubt, one is.

use crate::engine::Action;
use crate::gate::Match;
use crate::gate::speech::{Clause, Line, Speech, cue, overlap};
use crate::policy::Responses;

/// The allergens that a sentence names, other than in the name of a dish.
pub(in crate::conversation) fn named(line: &Line) -> impl Iterator<Item = String> {
    let allergens = line.clauses.iter().flat_map(|clause| &clause.allergens);
    allergens.filter(|allergen| !allergen.is_in_dish).map(|allergen| allergen.id.clone())
}

/// The allergens that an order leaves out, as in "no cheese on that".
pub(in crate::conversation) fn left_out(speech: &Speech) -> Vec<String> {
    let clauses = speech.clauses().filter(|clause| clause.cues.has(cue::NEGATION));
    let allergens = clauses.flat_map(|clause| &clause.allergens).filter(|allergen| !allergen.is_in_item);
    allergens.map(|allergen| allergen.id.clone()).collect()
}

/// The ids to avoid, going by a turn that was stopped for `matches`.
pub(in crate::conversation) fn avoided(speech: &Speech, matches: &[Match]) -> Vec<String> {
    let blocking = || matches.iter().filter(|found| found.action() == Action::Block);
    // "Can I have cheese while pregnant?" is no cause to avoid milk.
    let is_about_allergens = blocking().any(|found| {
        [Responses::ALLERGEN, Responses::EMERGENCY, Responses::HEALTH, "reviewer"].contains(&found.category())
    });
    let is_evidence = |clause: &Clause| {
        let is_matched = |found: &Match| {
            !matches!(found.rule(), "scorer" | "model") && overlap(&found.span(), &clause.span)
        };
        clause.cues.has(cue::NEED | cue::ALLERGY) || (is_about_allergens && blocking().any(is_matched))
    };

    let (mut sure, mut possible) = (Vec::new(), Vec::new());
    for line in &speech.lines {
        // A list goes on as the clause before it began.
        let mut is_avoided = is_about_allergens;
        for clause in &line.clauses {
            let is_evidence = is_evidence(clause);
            let is_welcome = clause.cues.has(cue::TOLERATES | cue::NO_ALLERGY) && !clause.cues.has(cue::NEED);
            if is_welcome && !line.is_question {
                is_avoided = false;
            } else if is_evidence || !clause.is_list() || clause.opening.has(cue::BUT | cue::EXCEPT) {
                is_avoided = is_evidence || (is_about_allergens && !clause.is_business());
            }
            for allergen in &clause.allergens {
                let is_ordered = clause.orders() && !clause.cues.has(cue::NEGATION) && !is_evidence;
                if is_avoided && !allergen.is_in_item && (is_evidence || !allergen.is_in_dish) {
                    sure.push(allergen.id.clone());
                } else if is_about_allergens && !is_ordered && !allergen.is_in_item {
                    possible.push(allergen.id.clone());
                }
            }
        }
    }
    // "No cheese, please. I'm allergic."
    if sure.is_empty() { possible } else { sure }
}
