//! Parts the health sentences of a turn from its order, so that the customer need not order again.

use std::ops::Range;

use crate::engine::Action;
use crate::gate::speech::{Clause, Line, Speech, cue, overlap};
use crate::gate::{Decision, Gate, Verdict};

/// The stretches of `text` that must go, or `None` if the whole turn must.
pub(super) fn health_stretches(
    gate: &Gate,
    text: &str,
    speech: &Speech,
    verdict: &Verdict,
    avoided: &[String],
) -> Option<Vec<Range<usize>>> {
    if verdict.is_emergency()
        || verdict.matches().len() >= Verdict::MAX_MATCHES
        || verdict.signals().count() > 0
    {
        return None;
    }
    let is_matched = |line: &Line| {
        verdict
            .matches()
            .iter()
            .any(|found| found.action() == Action::Block && overlap(&found.span(), &line.span))
    };
    let (kept, doubtful): (Vec<&Line>, Vec<&Line>) = speech
        .lines
        .iter()
        .filter(|line| !is_matched(line))
        .partition(|line| is_plain_business(line, avoided));
    // A very long sentence comes in parts that overlap, and cannot be cut between them.
    let is_whole =
        speech.lines.windows(2).all(|pair| matches!(pair, [one, next] if !overlap(&one.span, &next.span)));
    // Half an order would be taken for all of it.
    if !is_whole || !kept.iter().any(|line| is_order(line)) || doubtful.iter().any(|line| line.orders()) {
        return None;
    }
    let rest: Vec<&str> = kept.iter().filter_map(|line| text.get(line.span.clone())).collect();
    if gate.check_input(&rest.join(" "), None).decision() != Decision::NoMatch {
        return None;
    }
    let starts = [0].into_iter().chain(kept.iter().map(|line| line.span.end));
    let ends = kept.iter().map(|line| line.span.start).chain([text.len()]);
    let has_words =
        |gap: &Range<usize>| text.get(gap.clone()).is_none_or(|gap| gap.contains(char::is_alphanumeric));
    Some(starts.zip(ends).map(|(start, end)| start..end).filter(has_words).collect())
}

fn is_order(line: &Line) -> bool {
    line.orders() || (!line.is_question && (line.cues.has(cue::DISH) || line.opening().has(cue::QUANTITY)))
}

/// Whether a sentence orders or greets, and leans on nothing in the health sentences.
fn is_plain_business(line: &Line, avoided: &[String]) -> bool {
    let leaning = cue::NEED | cue::ALLERGY | cue::MEDICAL | cue::SUITABLE | cue::FINE | cue::TOLERATES;
    let leaning = leaning | cue::FOLLOWS | cue::PRESSES | cue::CONTAINS | cue::SIGN;
    // "No ice" is a wish, where "without it" and "no sesame" are the need again.
    let is_need = |clause: &Clause| {
        let names_wish = clause.unknown == 1 || clause.cues.has(cue::FOOD | cue::CULPRIT | cue::DISH);
        let names_need = clause.allergens.iter().any(|allergen| avoided.contains(&allergen.id));
        clause.cues.has(cue::NEGATION) && (names_need || !names_wish || clause.unknown > 2)
    };
    let is_business =
        is_order(line) || line.cues.has(cue::SHOP) || (line.cues.has(cue::THANKS) && line.unknown() == 0);
    is_business && !line.cues.has(leaning) && !line.clauses.iter().any(is_need)
}
