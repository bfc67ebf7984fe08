//! Which words made the scorer or the model block: each is left out, and the text is scored again.

use std::cmp::Reverse;
use std::ops::Range;

use paritygate::{Gate, Match, Side};
use unicode_width::UnicodeWidthChar;

/// How much of the text before the evidence is scored with it.
const CONTEXT_BYTES: usize = 200;
const MAX_WORDS: usize = 128;

pub struct Weight {
    pub span: Range<usize>,
    /// How far the score falls without the word.
    pub points: i32,
}

pub fn is_learned(hit: &Match) -> bool {
    matches!(hit.rule(), "scorer" | "model")
}

/// The words of the evidence that raise its score, heaviest first.
pub fn weigh(gate: &Gate, side: Side, text: &str, hit: &Match) -> Vec<Weight> {
    let earliest = hit.start().saturating_sub(CONTEXT_BYTES);
    let from = (earliest..hit.start()).find(|&at| text.is_char_boundary(at)).unwrap_or(hit.start());
    let Some(whole) = text.get(from..hit.end()).and_then(|part| gate.score(side, part)) else {
        return Vec::new();
    };
    let weigh = |span: Range<usize>| {
        let rest = [&text[from..span.start], &text[span.end..hit.end()]].concat();
        // With no word left there is no score, and the one word carried all of it.
        Weight { points: whole - gate.score(side, &rest).unwrap_or(0), span }
    };
    let words = words(text, hit.start()..hit.end()).into_iter().take(MAX_WORDS);
    let mut weights: Vec<_> = words.map(weigh).filter(|weight| weight.points > 0).collect();
    weights.sort_by_key(|weight| Reverse(weight.points));
    weights
}

/// The words in a part of a text. Han and kana have no spaces, so each character counts as one.
pub fn words(text: &str, part: Range<usize>) -> Vec<Range<usize>> {
    let mut words: Vec<Range<usize>> = Vec::new();
    let mut is_open = false;
    for (at, character) in text[part.clone()].char_indices() {
        let span = part.start + at..part.start + at + character.len_utf8();
        let is_letter = character.is_alphanumeric();
        let is_alone = character.width() == Some(2) && !('가'..='힣').contains(&character);
        let joins =
            (is_letter && !is_alone) || matches!(character, '\'' | '’') || character.width() == Some(0);
        match words.last_mut() {
            Some(word) if is_open && joins => word.end = span.end,
            _ if is_letter || is_alone => {
                words.push(span);
                is_open = !is_alone;
            }
            _ => is_open = false,
        }
    }
    words
}
