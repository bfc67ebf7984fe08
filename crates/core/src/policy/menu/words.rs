//! Splits text into the words by which names are compared: folded, and without plural endings.

use std::ops::Range;

use crate::text::fold::{Kind, compose, fold};

pub struct Word {
    pub stem: String,
    pub span: Range<usize>,
    pub is_capitalised: bool,
}

pub fn words(text: &str) -> Vec<Word> {
    let mut words: Vec<Word> = Vec::new();
    let mut is_open = false;
    for (at, ch) in text.char_indices() {
        let span = at..at + ch.len_utf8();
        for folded in fold(ch) {
            let last = words.last_mut();
            let composed = last
                .as_ref()
                .filter(|last| last.span.end == at)
                .and_then(|last| compose(last.stem.chars().next_back()?, folded.ch));
            let is_letter = folded.kind == Kind::Letter || folded.ch.is_ascii_digit();
            match (last, composed) {
                (Some(last), Some(composed)) => (last.stem, last.span.end) = (composed.into(), span.end),
                (Some(last), _) if is_letter && is_open => {
                    last.stem.push(folded.ch);
                    last.span.end = span.end;
                }
                _ if matches!(folded.kind, Kind::Mark | Kind::Invisible) => {}
                // "Mum's" is one word, and "l'éclair" is two.
                (Some(last), _) if folded.kind == Kind::Apostrophe => is_open &= last.stem.len() > 1,
                _ => {
                    is_open = is_letter;
                    if is_letter || folded.kind == Kind::Syllable || ch == '&' {
                        let stem = if ch == '&' { "and".to_owned() } else { folded.ch.into() };
                        words.push(Word {
                            stem,
                            span: span.clone(),
                            is_capitalised: ch.is_ascii_uppercase(),
                        });
                    }
                }
            }
        }
    }
    words.iter_mut().for_each(|word| drop_ending(&mut word.stem));
    words
}

/// Makes one stem of "brownie" and "brownies", "berry" and "berries", "loaf" and "loaves".
fn drop_ending(word: &mut String) {
    if word.len() > 3 && ((word.ends_with('s') && !word.ends_with("ss")) || word.ends_with("aux")) {
        word.pop();
    }
    if word.len() > 3 && word.ends_with('e') {
        word.pop();
    }
    for (ending, stem) in [('y', 'i'), ('v', 'f')] {
        if word.len() > 2 && word.ends_with(ending) {
            word.pop();
            word.push(stem);
        }
    }
}

/// What "Flat White", `flat_white` and `flatWhite` have in common.
pub fn letters(text: &str) -> String {
    let kept = text
        .chars()
        .flat_map(fold)
        .filter(|folded| matches!(folded.kind, Kind::Letter | Kind::Syllable) || folded.ch.is_ascii_digit());
    kept.map(|folded| folded.ch).collect()
}
