//! SentencePiece's unigram tokenizer, in integers.
//!
//! Its Unicode tables come from the model file, so no compiler's or host's Unicode version counts.

use std::ops::Range;

use super::file::{ModelError, Sections, require};

pub type Piece = u16;

/// The special pieces come first, and have no text.
pub const START: Piece = 0;
pub const END: Piece = 1;
const UNKNOWN: Piece = 2;
const SPECIAL_COUNT: usize = 3;
const MAX_PIECE_BYTES: usize = 64;
const WORD_START: char = '▁';

#[derive(Clone, Copy)]
struct Entry {
    start: u32,
    end: u32,
    score: i16,
}

pub struct Tokenizer {
    /// Pairs of characters and what they compose to, in order.
    compositions: Vec<((char, char), char)>,
    /// Each character that normalising changes, in order, and where its new text is.
    replacements: Vec<(char, Range<usize>)>,
    replacement_text: String,
    /// In the order of their bytes, so those that share a prefix lie together.
    entries: Vec<Entry>,
    piece_text: String,
}

/// The best way found to split a word up to some byte.
#[derive(Clone, Copy)]
struct Path {
    score: i64,
    last: Piece,
    last_start: usize,
}

impl Tokenizer {
    pub fn read(sections: &mut Sections) -> Result<Self, ModelError> {
        let triples: Vec<char> = sections.text()?.chars().collect();
        let compositions: Vec<_> = triples.as_chunks().0.iter().map(|&[a, b, both]| ((a, b), both)).collect();

        let (changed, replacement_text) = (sections.text()?, sections.text()?);
        let replacements: Vec<_> = changed.chars().zip(lines(replacement_text)).collect();

        let piece_text = sections.text()?;
        let scores = sections.chunks(lines(piece_text).count())?;
        let entry = |(line, score): (Range<usize>, &[u8; 2])| Entry {
            start: line.start as u32,
            end: line.end as u32,
            score: i16::from_le_bytes(*score),
        };
        let entries: Vec<_> = lines(piece_text).zip(scores).map(entry).collect();

        let is_short = |line: Range<usize>| line.len() <= MAX_PIECE_BYTES;
        let is_valid = compositions.is_sorted()
            && replacements.is_sorted_by_key(|(changed, _)| *changed)
            && piece_text.split('\n').is_sorted()
            && lines(piece_text).chain(lines(replacement_text)).all(is_short)
            && (SPECIAL_COUNT..=Piece::MAX.into()).contains(&entries.len());
        require(is_valid, "vocabulary")?;
        let (replacement_text, piece_text) = (replacement_text.into(), piece_text.into());
        Ok(Self { compositions, replacements, replacement_text, entries, piece_text })
    }

    pub fn piece_count(&self) -> usize {
        self.entries.len()
    }

    /// Appends the pieces of `text`.
    pub fn encode(&self, text: &str, pieces: &mut Vec<Piece>) {
        let (mut word, mut paths) = (String::new(), Vec::new());
        for letters in self.normalize(text).split(' ').filter(|letters| !letters.is_empty()) {
            word.clear();
            word.push(WORD_START);
            word.push_str(letters);
            self.find_paths(&word, &mut paths);

            let (first, mut end) = (pieces.len(), word.len());
            while let Some(Some(path)) = paths.get(end).filter(|_| end > 0) {
                // A run of unknown characters is one piece.
                if path.last != UNKNOWN || pieces.len() == first || pieces.last() != Some(&UNKNOWN) {
                    pieces.push(path.last);
                }
                end = path.last_start;
            }
            pieces.split_at_mut(first).1.reverse();
        }
    }

    /// NFKC in lower case, with each kind of space as U+0020.
    fn normalize(&self, text: &str) -> String {
        let mut normal = String::with_capacity(text.len());
        let mut characters = text.chars().peekable();
        while let Some(mut character) = characters.next() {
            while let Some(both) = characters.peek().and_then(|&mark| self.compose(character, mark)) {
                character = both;
                characters.next();
            }
            match self.replacement(character) {
                Some(replacement) => normal.push_str(replacement),
                None => normal.push(character),
            }
        }
        normal
    }

    fn compose(&self, base: char, mark: char) -> Option<char> {
        if mark.is_ascii() {
            return None;
        }
        let at = self.compositions.binary_search_by_key(&(base, mark), |(pair, _)| *pair).ok()?;
        Some(self.compositions.get(at)?.1)
    }

    fn replacement(&self, character: char) -> Option<&str> {
        let at = self.replacements.binary_search_by_key(&character, |(changed, _)| *changed).ok()?;
        self.replacement_text.get(self.replacements.get(at)?.1.clone())
    }

    /// Viterbi's search. Of two splits that tie, the one whose last piece is longer wins.
    fn find_paths(&self, word: &str, paths: &mut Vec<Option<Path>>) {
        paths.clear();
        paths.resize(word.len() + 1, None);
        for (start, character) in word.char_indices() {
            let before = paths.get(start).copied().flatten().map_or(0, |path| path.score);
            let mut offer = |length: usize, last: Piece| {
                let own = self.entries.get(usize::from(last)).map_or(0, |entry| entry.score);
                let path = Path { score: before + i64::from(own), last, last_start: start };
                if let Some(best) = paths.get_mut(start + length)
                    && best.is_none_or(|best| path.score > best.score)
                {
                    *best = Some(path);
                }
            };
            // It scores below any piece, so it stands only where the character is no piece itself.
            offer(character.len_utf8(), UNKNOWN);
            self.for_each_prefix(word.as_bytes().split_at(start).1, offer);
        }
    }

    /// Calls `found` with the length and the number of each piece that `text` starts with.
    fn for_each_prefix(&self, text: &[u8], mut found: impl FnMut(usize, Piece)) {
        let (mut first, mut candidates) = (0, self.entries.as_slice());
        for (depth, byte) in text.iter().enumerate() {
            let byte_of = |entry: &Entry| {
                self.piece_text.as_bytes().get(entry.start as usize..entry.end as usize)?.get(depth)
            };
            let skipped = candidates.partition_point(|entry| byte_of(entry) < Some(byte));
            first += skipped;
            candidates = candidates.split_at(skipped).1;
            candidates =
                candidates.split_at(candidates.partition_point(|entry| byte_of(entry) == Some(byte))).0;
            match candidates.first() {
                None => return,
                Some(entry) if (entry.end - entry.start) as usize == depth + 1 => {
                    found(depth + 1, first as Piece)
                }
                Some(_) => {}
            }
        }
    }
}

fn lines(text: &str) -> impl Iterator<Item = Range<usize>> {
    text.split('\n').scan(0, |start, line| {
        let range = *start..*start + line.len();
        *start = range.end + 1;
        Some(range)
    })
}
