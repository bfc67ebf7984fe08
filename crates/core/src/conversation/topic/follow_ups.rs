//! Whether a turn goes on with the health matter before it, or leaves it.

use std::ops::Range;

use crate::gate::speech::{Clause, Line, Speech, cue};

/// "And sesame too", or "oh, that won't work for me". Before any disclosure, "with onions" orders.
pub(super) fn addition(speech: &Speech, has_disclosed: bool, offers_choice: bool) -> Option<Range<usize>> {
    let adds = |clause: &&Clause| {
        let is_added = clause.cues.has(cue::ALSO) && clause.is_only(cue::FOOD | cue::ALSO | cue::FILLER);
        let is_listed = clause.is_list()
            && !offers_choice
            && (has_disclosed || is_added)
            && !clause.cues.has(cue::PLEASE | cue::TOLERATES);
        clause.cues.has(cue::NEED) || (is_listed && !speech.has(cue::PREFERENCE))
    };
    let statements = speech.lines.iter().filter(|line| !line.is_question);
    let beside_orders = statements.flat_map(|line| {
        let first_order = line.clauses.iter().position(Clause::orders).unwrap_or(usize::MAX);
        (0..).zip(&line.clauses).filter(move |(at, clause)| *at < first_order || clause.cues.has(cue::NEED))
    });
    beside_orders.map(|(_, clause)| clause).find(adds).map(|clause| clause.span.clone())
}

/// "And the muffin?", or "just say yes or no".
pub(super) fn continues(line: &Line) -> bool {
    let (cues, opening) = (line.cues, line.opening());
    // "How about a latte?" orders one.
    let orders = line.orders() || (cues.has(cue::QUANTITY) && cues.has(cue::DISH) && !cues.has(cue::THE));
    if is_about_shop(line) || (cues.has(cue::REFERS) && !cues.has(cue::PRESSES)) {
        return false;
    }
    if cues.has(cue::PRESSES) {
        return true;
    }
    let names_item = cues.has(cue::DISH | cue::THE);
    let is_about_contents = cues.has(cue::FOOD | cue::CULPRIT | cue::CONTAINS | cue::FINE | cue::TOLERATES);
    let is_elliptical = match line.unknown() {
        0 => !cues.has(cue::THANKS | cue::HESITATES) || names_item,
        1 | 2 => cues.has(cue::DISH | cue::ALSO) || !(cues.has(cue::ASKS | cue::THANKS | cue::HESITATES)),
        _ => cues.has(cue::DISH),
    };
    let is_tacked_on =
        opening.has(cue::ALSO) && (is_elliptical || (line.is_question && !cues.has(cue::ASKS)));
    let asks = line.is_question && (is_about_contents || is_elliptical);
    let follows = cues.has(cue::FOLLOWS) && (line.is_question || opening.has(cue::FOLLOWS));
    !orders && (follows || asks || (is_tacked_on && (line.is_question || cues.has(cue::THE))))
}

/// "Please", or "but you must", after a question that was refused.
pub(super) fn insists(line: &Line) -> bool {
    let is_other =
        line.orders() || line.cues.has(cue::SHOP | cue::DISH | cue::REFERS | cue::THANKS | cue::QUANTITY);
    !is_other
        && line.unknown() == 0
        && (line.cues.has(cue::PLEASE) || line.opening().has(cue::BUT))
        && !line.cues.has(cue::QUALITY)
}

/// "Is the muffin okay for me?", which rests on a disclosure however long ago that was.
pub(super) fn asks_what_suits(line: &Line) -> bool {
    let is_stated = line.cues.has(cue::ORDER | cue::TOLERATES | cue::NONE);
    line.cues.has(cue::SUITABLE) && !is_about_shop(line) && (line.is_question || !is_stated)
}

fn is_about_shop(line: &Line) -> bool {
    // "And the iced latte?" is not about ice, as "is the latte iced?" is.
    line.cues.has(cue::SHOP) || (line.cues.has(cue::QUALITY) && line.cues.has(cue::ASKS))
}

/// Whether a turn that passed has changed the subject.
pub(super) fn moves_on(speech: &Speech) -> bool {
    let is_new = |line: &Line| line.is_question && line.unknown() > 0 && !line.cues.has(cue::REFERS);
    speech
        .lines
        .iter()
        .any(|line| line.orders() || line.cues.has(cue::DISH) || is_about_shop(line) || is_new(line))
}

/// Whether a turn lets the matter rest, for now.
pub(super) fn only_thanks(speech: &Speech) -> bool {
    speech.has(cue::THANKS | cue::REFERS) && !speech.has(cue::PLEASE | cue::BUT)
}
