//! Finds phrases that are split over the parts of a message, or over turns.
//!
//! A split may fall between words or inside one, so pieces are tried both with a space between
//! them and with nothing.

use crate::engine::{Action, Side};
use crate::gate::{Decision, Gate, Match, Verdict};

/// How many earlier turns a phrase may reach back over.
pub(super) const REACH: usize = 3;
/// How much of each turn, next to the joint, takes part. It keeps long histories linear.
const EDGE_BYTES: usize = 512;

/// The verdict on one message. Offsets index its parts joined by spaces.
pub(super) fn check_parts(gate: &Gate, side: Side, parts: &[String], locale: Option<&str>) -> Verdict {
    let spaced = gate.check(side, &parts.join(" "), locale);
    if parts.len() < 2 || spaced.decision() == Decision::Block {
        return spaced;
    }
    let mut glued = gate.check(side, &parts.concat(), locale);
    if glued.decision() != Decision::Block {
        return spaced;
    }
    for found in &mut glued.matches {
        found.start += joints_before(parts, found.start + 1);
        found.end += joints_before(parts, found.end);
    }
    glued
}

fn joints_before(parts: &[String], offset: usize) -> usize {
    let mut end = 0;
    let ends_before = |part: &&String| {
        end += part.len();
        end < offset
    };
    parts.iter().take_while(ends_before).count()
}

/// A block for a phrase that `newest` completes, and over how many of the `earlier` turns it
/// reaches. Offsets index `newest`, so the match starts at 0.
pub(super) fn check_across(
    gate: &Gate,
    earlier: &[&str],
    newest: &str,
    locale: Option<&str>,
) -> Option<(Verdict, usize)> {
    let mut pieces = vec![head(newest)];
    for (turn, reach) in earlier.iter().rev().zip(1..) {
        pieces.insert(0, tail(turn));
        for joint in [" ", ""] {
            let joined = pieces.join(joint);
            let newest_start = joined.len() - head(newest).len();
            let mut verdict = gate.check_input(&joined, locale);
            // The scorer judges whole stretches of text, so its span crossing a joint shows nothing.
            verdict.matches.retain(|found: &Match| {
                let crosses = found.start < newest_start && newest_start < found.end;
                crosses && found.action() == Action::Block && found.rule() != "scorer"
            });
            for found in &mut verdict.matches {
                (found.start, found.end) = (0, found.end - newest_start);
            }
            if !verdict.matches.is_empty() {
                return Some((verdict, reach));
            }
        }
    }
    None
}

fn head(text: &str) -> &str {
    (0..=EDGE_BYTES.min(text.len())).rev().find_map(|end| text.get(..end)).unwrap_or_default()
}

fn tail(text: &str) -> &str {
    let start = text.len().saturating_sub(EDGE_BYTES);
    (start..=text.len()).find_map(|start| text.get(start..)).unwrap_or_default()
}
