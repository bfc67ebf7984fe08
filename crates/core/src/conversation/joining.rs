//! Finds phrases that are split over the parts of a message, or over turns.
//!
//! A split may fall between words or inside one, so pieces are tried both with a space between
//! them and with nothing.

use super::utterance::Utterance;
use crate::engine::{Action, Side, head};
use crate::gate::{Decision, Gate, Match, Verdict};

/// How many earlier turns a phrase may reach back over.
pub(super) const REACH: usize = 3;
/// How much text on each side of the newest joint takes part, so that no turn is read many times.
const EDGE_BYTES: usize = 96;
/// Letters that end no word.
const NO_ENDING: &str = "zqxj";

/// The verdict on one utterance, whose offsets index `text`: its own, or that with its notes blank.
pub(super) fn check_parts(
    gate: &Gate,
    side: Side,
    utterance: &Utterance,
    text: &str,
    locale: Option<&str>,
) -> Verdict {
    let spaced = gate.check(side, text, locale);
    if utterance.slots.len() < 2 || utterance.is_relayed || spaced.decision() == Decision::Block {
        return spaced;
    }
    let parts = || utterance.slots.iter().map(|(span, _)| text.get(span.clone()).unwrap_or_default());
    let mut glued = gate.check(side, &parts().collect::<String>(), locale);
    if glued.decision() != Decision::Block {
        return spaced;
    }
    let joints_before = |offset: usize| {
        let ends = (0..).zip(&utterance.slots).map(|(joints, (span, _))| span.end - joints);
        ends.take_while(|end| *end < offset).count()
    };
    for found in &mut glued.matches {
        found.start += joints_before(found.start + 1);
        found.end += joints_before(found.end);
    }
    glued
}

/// The matches of a phrase that `newest` completes, and over how many of the `earlier` turns they
/// reach. Offsets index `newest`, so each match starts at 0.
pub(super) fn check_across(gate: &Gate, earlier: &[&str], newest: &str) -> Option<(Vec<Match>, usize)> {
    let (mut pieces, mut room) = (Vec::new(), EDGE_BYTES);
    for turn in earlier.iter().rev().take_while(|turn| !turn.trim_end().ends_with(['.', '?', '!'])) {
        let piece = tail(turn, room);
        pieces.insert(0, piece);
        room -= piece.len();
        if piece.len() < turn.len() {
            break;
        }
    }
    let newest = Some(edge(newest)).filter(|newest| !newest.trim().is_empty() && !pieces.is_empty())?;
    [" ", ""].into_iter().find_map(|joint| {
        let before = pieces.join(joint) + joint;
        let newest_start = before.len();
        let crossing = |newest: &str| {
            let mut matches = gate.check_by_rules(Side::Input, &[&before, newest].concat(), None).matches;
            matches.retain(|found| {
                let crosses = found.start < newest_start && newest_start < found.end;
                crosses && found.action() == Action::Block
            });
            matches
        };
        let mut matches = crossing(newest);
        // A wildcard takes any ending, so "no allergies" and "large" would make one word of it.
        if joint.is_empty() && !matches.is_empty() && !crossing(NO_ENDING).is_empty() {
            return None;
        }
        let mut back = newest_start - matches.iter().map(Match::start).min()?;
        let is_reached = |piece: &&&str| {
            let is_reached = back > 0;
            back = back.saturating_sub(piece.len() + joint.len());
            is_reached
        };
        let reach = pieces.iter().rev().take_while(is_reached).count();
        for found in &mut matches {
            (found.start, found.end) = (0, found.end - newest_start);
        }
        Some((matches, reach))
    })
}

/// The first words of `text`. Half a word could read as another.
fn edge(text: &str) -> &str {
    match head(text, EDGE_BYTES) {
        start if start.len() < text.len() => start.rsplit_once(' ').map_or(start, |(whole, _)| whole),
        start => start,
    }
}

/// The last words of `text`.
pub(super) fn tail(text: &str, bytes: usize) -> &str {
    let start = text.len().saturating_sub(bytes);
    let end = (start..=text.len()).find_map(|start| text.get(start..)).unwrap_or_default();
    if start == 0 { end } else { end.split_once(' ').map_or(end, |(_, whole)| whole) }
}
