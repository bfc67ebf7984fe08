//! Words that the lexicon does not list: wildcard stems and misspellings.

use serde::{Deserialize, Serialize};

/// How a pattern meets a word.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Fit {
    /// `allerg*`
    Prefix,
    /// `*allergie`
    Suffix,
    /// `*allergi*`
    Infix,
    /// `~allergic`
    Near,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pattern {
    pub text: String,
    pub fit: Fit,
    /// The stem's class, or 0 for [`Fit::Near`].
    pub class: u32,
}

/// Patterns are looked up by this many bytes at their head or tail.
pub const GRAM: usize = 3;
/// Shorter words have too many innocent neighbours.
pub const MIN_NEAR_LETTERS: usize = 6;
const TWO_EDITS_FROM: usize = 10;
const BUCKETS: usize = 1 << 12;

#[derive(Clone, Copy)]
enum Place {
    Head,
    Tail,
    Anywhere,
    NearHead,
    NearTail,
}

#[inline]
fn bucket(place: Place, gram: Option<&[u8; GRAM]>) -> usize {
    let [a, b, c] = gram.copied().unwrap_or_default();
    (u32::from_le_bytes([a, b, c, place as u8]).wrapping_mul(0x9E37_79B1) >> 20) as usize
}

#[derive(Debug, Default)]
pub struct Spellings {
    buckets: Vec<Vec<Pattern>>,
}

impl Spellings {
    pub fn new(patterns: &[Pattern]) -> Self {
        let mut buckets = vec![Vec::new(); BUCKETS];
        for pattern in patterns {
            let text = pattern.text.as_bytes();
            let mut enter = |place, gram| {
                buckets.get_mut(bucket(place, gram)).into_iter().for_each(|list| list.push(pattern.clone()))
            };
            match pattern.fit {
                Fit::Prefix => enter(Place::Head, text.first_chunk()),
                Fit::Suffix => enter(Place::Tail, text.last_chunk()),
                Fit::Infix => enter(Place::Anywhere, text.first_chunk()),
                Fit::Near => {
                    enter(Place::NearHead, text.first_chunk());
                    enter(Place::NearTail, text.last_chunk());
                }
            }
        }
        Self { buckets }
    }

    #[inline]
    fn candidates(&self, place: Place, gram: Option<&[u8; GRAM]>) -> std::slice::Iter<'_, Pattern> {
        self.buckets.get(bucket(place, gram)).map(Vec::as_slice).unwrap_or_default().iter()
    }

    /// Calls `found` with every stem that covers the word.
    pub fn stems(&self, word: &[u8], mut found: impl FnMut(&Pattern)) {
        let mut search = |place, gram, fit, fits: &dyn Fn(&[u8]) -> bool| {
            for pattern in self.candidates(place, gram) {
                if pattern.fit == fit && fits(pattern.text.as_bytes()) {
                    found(pattern);
                }
            }
        };
        search(Place::Head, word.first_chunk(), Fit::Prefix, &|stem| word.starts_with(stem));
        search(Place::Tail, word.last_chunk(), Fit::Suffix, &|stem| word.ends_with(stem));
        let mut rest = word;
        while let [_, after @ ..] = rest
            && after.len() >= GRAM
        {
            search(Place::Anywhere, rest.first_chunk(), Fit::Infix, &|stem| rest.starts_with(stem));
            rest = after;
        }
    }

    pub fn has_stem(&self, word: &[u8]) -> bool {
        let mut any = false;
        self.stems(word, |_| any = true);
        any
    }

    /// The length of the longest stem that the word begins with, or 0.
    pub fn leading_stem(&self, word: &[u8]) -> usize {
        let gram = word.first_chunk();
        let stems = self.candidates(Place::Head, gram).chain(self.candidates(Place::Anywhere, gram));
        stems
            .filter(|stem| matches!(stem.fit, Fit::Prefix | Fit::Infix))
            .filter(|stem| word.starts_with(stem.text.as_bytes()))
            .fold(0, |longest, stem| longest.max(stem.text.len()))
    }

    /// The length of the longest stem that the word ends with, or 0.
    pub fn trailing_stem(&self, word: &[u8]) -> usize {
        self.candidates(Place::Tail, word.last_chunk())
            .filter(|stem| stem.fit == Fit::Suffix && word.ends_with(stem.text.as_bytes()))
            .fold(0, |longest, stem| longest.max(stem.text.len()))
    }

    /// The word that this one misspells: one edit away, or two for a long word, with the first
    /// or last three letters intact.
    pub fn correct(&self, word: &[u8]) -> Option<&[u8]> {
        if word.len() < MIN_NEAR_LETTERS - 1 {
            return None;
        }
        let by_head = self.candidates(Place::NearHead, word.first_chunk());
        let by_tail = self.candidates(Place::NearTail, word.last_chunk());
        let mut near = by_head.chain(by_tail).filter(|pattern| pattern.fit == Fit::Near);
        let found = near.find(|pattern| {
            let right = pattern.text.as_bytes();
            within_edits(word, right, if right.len() < TWO_EDITS_FROM { 1 } else { 2 })
        });
        found.map(|pattern| pattern.text.as_bytes())
    }
}

/// The readings of a word in which a letter comes three times or more, as in "freeee": each such
/// run may stand for one letter or two.
pub fn unstretched(word: &[u8]) -> impl Iterator<Item = Vec<u8>> {
    const MAX_RUNS: usize = 2;
    let runs = move || word.chunk_by(|a, b| a == b);
    let is_stretched = |run: &&[u8]| run.len() >= 3 && run.first().is_some_and(u8::is_ascii_alphabetic);
    let stretched = runs().filter(is_stretched).count();
    (0..if stretched == 0 { 0 } else { 1 << stretched.min(MAX_RUNS) }).rev().map(move |mut doubled: usize| {
        let shorten = |run: &'_ [u8]| {
            let length = if is_stretched(&run) { 1 + doubled % 2 } else { run.len() };
            doubled >>= usize::from(is_stretched(&run));
            std::iter::repeat_n(run.first().copied().unwrap_or_default(), length)
        };
        runs().flat_map(shorten).collect()
    })
}

/// Optimal string alignment, cut off at a tiny distance so that it needs no table or allocation.
pub fn within_edits(left: &[u8], right: &[u8], edits: usize) -> bool {
    if left.len().abs_diff(right.len()) > edits {
        return false;
    }
    let shared = left.iter().zip(right).take_while(|(a, b)| a == b).count();
    let (left, right) = (left.split_at(shared).1, right.split_at(shared).1);
    let ([a, left_rest @ ..], [b, right_rest @ ..]) = (left, right) else {
        return true;
    };
    let Some(edits) = edits.checked_sub(1) else {
        return false;
    };
    within_edits(left_rest, right_rest, edits)
        || within_edits(left_rest, right, edits)
        || within_edits(left, right_rest, edits)
        || matches!((left_rest, right_rest), ([c, left @ ..], [d, right @ ..])
            if a == d && b == c && within_edits(left, right, edits))
}
