//! What the scorer sees of a word: itself, its neighbours, and the term sets around it.

use smallvec::SmallVec;

use crate::text::lexicon::Key;

/// How many words apart two sets still count as occurring together.
const TOGETHER: u32 = 16;
/// Bounds the work for each word, whatever a policy's sets are.
const MAX_GROUPS: usize = 16;
const STEM_BYTES: u32 = 5;

/// A word, by hash.
#[derive(Debug, Clone, Copy)]
pub struct Token {
    word: u32,
    /// Its first letters, which inflections share. For a short word, that is the word again.
    stem: u32,
    is_syllable: bool,
}

impl Token {
    #[inline]
    pub fn new(key: Key) -> Self {
        let head = key.0 & ((1 << (8 * STEM_BYTES)) - 1);
        Self {
            word: key.hash(),
            stem: (head.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 32) as u32,
            // Han, kana and Hangul are three bytes or more in UTF-8.
            is_syllable: key.0 as u8 >= 0xE3,
        }
    }
}

/// Sets are known by name, so an operator's own sets leave the others' weights in place.
pub fn group_of(set_name: &str) -> u32 {
    Key::of(set_name.as_bytes()).hash().rotate_left(7)
}

/// Order matters, and each `kind` of pair has hashes of its own.
#[inline]
fn pair(kind: u32, first: u32, second: u32) -> u32 {
    first.rotate_left(kind) ^ second
}

/// What the words so far in a sentence leave for the next one.
#[derive(Debug, Default)]
pub struct Context {
    position: u32,
    previous: u32,
    before_previous: u32,
    /// Each recent set, and the last position at which it occurred.
    recent: SmallVec<[(u32, u32); MAX_GROUPS]>,
}

impl Context {
    #[inline]
    pub fn reset(&mut self) {
        (self.previous, self.before_previous) = (0, 0);
        self.recent.clear();
    }

    /// Emits each feature, and whether it depends on the policy's sets.
    #[inline]
    pub fn read(&mut self, token: Token, groups: &[u32], mut emit: impl FnMut(u32, bool)) {
        let bigram = pair(5, self.previous.wrapping_add(1), token.word);
        emit(token.word, false);
        emit(bigram, false);
        emit(
            if token.is_syllable {
                pair(13, self.before_previous.wrapping_add(2), bigram)
            } else {
                token.stem
            },
            false,
        );
        self.position += 1;
        if !groups.is_empty() {
            self.read_groups(groups, &mut emit);
        }
        self.before_previous = std::mem::replace(&mut self.previous, token.word);
    }

    fn read_groups(&mut self, groups: &[u32], emit: &mut impl FnMut(u32, bool)) {
        let now = self.position;
        self.recent.retain(|(_, position)| *position + TOGETHER >= now);
        for group in groups {
            emit(pair(9, self.previous.wrapping_add(3), *group), true);
            if let Some((_, position)) = self.recent.iter_mut().find(|(other, _)| other == group) {
                *position = now;
            } else if self.recent.len() < MAX_GROUPS {
                emit(*group, true);
                self.recent.iter().for_each(|(other, _)| emit(pair(17, *other, *group), true));
                self.recent.push((*group, now));
            }
        }
    }
}
