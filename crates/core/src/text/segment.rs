//! Finds the words in a run whose joints may or may not be word edges.
//!
//! An invisible character can sit inside a word or stand in for a space, and spaced-out letters
//! may hide where words end. The reading that holds the longest known words wins.

use smallvec::{SmallVec, smallvec};

use super::cluster::{Cell, Joint, known_leet, spell, spell_leet};
use super::lexicon::{Lexicon, singular};

const MAX_WORD_CELLS: usize = 24;

pub struct Piece<'a> {
    pub cells: &'a [Cell],
    is_known: bool,
}

pub fn segment<'a>(cells: &'a [Cell], lexicon: &Lexicon) -> Vec<Piece<'a>> {
    let whole = || vec![Piece { cells, is_known: false }];
    let fragments = cells.chunk_by(|_, next| next.joint == Joint::None).count();
    // Long fragments are most likely words already, with something in place of each space.
    let is_wordy = fragments >= 3 && cells.len() >= fragments * 3;
    if fragments == 1 || (!is_wordy && is_one_word(cells, lexicon)) {
        return whole();
    }
    let pieces = best_reading(cells, lexicon, is_wordy);
    let known = || pieces.iter().filter(|piece| piece.is_known).map(|piece| piece.cells.len());
    let explains_it = known().sum::<usize>() == cells.len() && pieces.len() * 2 < cells.len();
    if is_wordy || explains_it || cells.len() > MAX_WORD_CELLS / 2 {
        return pieces;
    }
    // Any word can be chopped into a few short known ones. That is no reason to do it.
    let shortest_telling = if cells.len() >= fragments * 2 { 2 } else { 5 };
    let is_telling = known().any(|length| length >= shortest_telling);
    if is_telling && !lexicon.recognizes(&spell_leet(cells, 0)) { pieces } else { whole() }
}

/// A stem at its start proves little, since more words may follow it.
fn is_one_word(cells: &[Cell], lexicon: &Lexicon) -> bool {
    if cells.len() > MAX_WORD_CELLS {
        return false;
    }
    let is_plain = cells.iter().all(|cell| cell.is_letter);
    let word = (!is_plain).then(|| known_leet(cells, lexicon)).flatten().unwrap_or_else(|| spell(cells));
    lexicon.has(&word) || lexicon.spellings.correct(singular(&word)).is_some()
}

/// A stem is worth little more than itself, or it would swallow the words after it.
fn worth_of_stem(stem: usize, length: usize) -> usize {
    if stem == 0 { 0 } else { stem * stem + length.saturating_sub(stem).min(4) }
}

fn best_reading<'a>(cells: &'a [Cell], lexicon: &Lexicon, is_wordy: bool) -> Vec<Piece<'a>> {
    let is_edge = |at: usize| cells.get(at).is_none_or(|cell| cell.joint != Joint::None);
    let letters = spell_leet(cells, 0);
    let mut offsets: SmallVec<[usize; 32]> = smallvec![0];
    cells.iter().for_each(|cell| offsets.push(offsets.last().unwrap_or(&0) + cell.ch.len_utf8()));
    let (letters, offsets) = (letters.as_slice(), offsets.as_slice());
    let spelling = |start: usize, end: usize| {
        offsets
            .get(start)
            .zip(offsets.get(end))
            .and_then(|(start, end)| letters.get(*start..*end))
            .unwrap_or_default()
    };
    let stems = &lexicon.spellings;
    let trailing: SmallVec<[usize; 32]> =
        (0..=cells.len()).map(|end| stems.trailing_stem(singular(spelling(0, end)))).collect();
    let has_trailing = trailing.iter().any(|stem| *stem > 0);

    // For each start: the best total from there on, and its first piece's length and worth.
    let mut best: SmallVec<[(usize, usize, usize); 32]> = smallvec![(0, 0, 0); cells.len() + 1];
    for start in (0..cells.len()).rev().filter(|start| *start == 0 || is_edge(*start)) {
        let leading = stems.leading_stem(spelling(start, cells.len()));
        let (mut choice, mut may_be_listed) = (None, true);
        for end in (start + 1..=cells.len()).filter(|end| is_edge(*end)) {
            let (length, word) = (end - start, spelling(start, end));
            let is_hopeless = !may_be_listed && leading == 0 && !has_trailing;
            if choice.is_some() && (is_hopeless || length > MAX_WORD_CELLS) {
                break;
            }
            let own = if may_be_listed && lexicon.has(word) {
                length * length
            } else {
                may_be_listed = may_be_listed && lexicon.may_begin_word(word);
                let stems = [leading, trailing.get(end).copied().unwrap_or(0)];
                worth_of_stem(stems.into_iter().filter(|stem| *stem <= word.len()).max().unwrap_or(0), length)
            };
            if choice.is_some() && own == 0 {
                continue;
            }
            let own = if is_wordy && choice.is_none() { own * 2 } else { own };
            let total = own + best.get(end).map_or(0, |after| after.0);
            if choice.is_none_or(|(best_total, _, _)| total > best_total) {
                choice = Some((total, length, own));
            }
        }
        if let Some((entry, choice)) = best.get_mut(start).zip(choice) {
            *entry = choice;
        }
    }

    let mut pieces: Vec<Piece<'a>> = Vec::new();
    let mut start = 0;
    while let Some(&(_, length @ 1.., own)) = best.get(start) {
        // Unknown scraps are more likely one word than several.
        let merged = pieces.pop_if(|last| !is_wordy && own == 0 && !last.is_known);
        let from = start - merged.map_or(0, |last| last.cells.len());
        start += length;
        pieces.push(Piece { cells: cells.get(from..start).unwrap_or_default(), is_known: own > 0 });
    }
    pieces
}
