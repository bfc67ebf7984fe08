//! What the scorer sees of a word: itself, its neighbours, and the topics around it.
//!
//! A topic is a group of the policy's term sets, such as every language's allergens.

use crate::text::lexicon::Key;

/// The first topics are what a sentence can be about. Every later word is read in their light, in
/// the next sentence too: "You asked about sesame. The pita has none."
pub const SUBJECTS: u16 = 0b111;
const SHORT_WORDS: u32 = 3;
const STEM_BYTES: u32 = 5;

/// Order matters, and each `kind` of pair has hashes of its own.
#[inline(always)]
fn pair(kind: u32, first: u32, second: u32) -> u32 {
    first.wrapping_add(kind).rotate_left(kind) ^ second
}

/// A hash for each topic in the mask.
#[inline(always)]
fn each(mut topics: u16, mut visit: impl FnMut(u32)) {
    while topics != 0 {
        visit((topics.trailing_zeros() + 1).wrapping_mul(0x85EB_CA77));
        topics &= topics - 1;
    }
}

/// What a feature depends on.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Basis {
    Words,
    Topics,
    /// The subjects of the sentence before. Together these may raise a score but not lower it, so
    /// that no sentence can shelter the next.
    Lead,
}

/// What the words so far leave for the next one.
#[derive(Debug, Default)]
pub struct Context {
    /// How many have counted.
    pub words: u32,
    previous: u32,
    before_previous: u32,
    topics: u16,
    /// Those of the last word, and of the word before it.
    recent: [u16; 2],
    /// The subjects of the sentence before.
    lead: u16,
    /// Pairs of words that this sentence has had, by hash. Saying them again adds nothing.
    said: [u32; 32],
}

impl Context {
    #[inline(always)]
    pub fn after(lead: u16) -> Self {
        Self { lead, ..Self::default() }
    }

    /// A short sentence in between, such as "Good news!", does not change the subject.
    #[inline(always)]
    pub fn next_lead(&self) -> u16 {
        self.topics & SUBJECTS | if self.words <= SHORT_WORDS { self.lead } else { 0 }
    }

    /// Emits each feature. `topics` are those of the terms that end with this word.
    #[inline(always)]
    pub fn read(&mut self, key: Key, topics: u16, mut emit: impl FnMut(u32, Basis)) {
        let word = key.feature();
        let bigram = pair(5, self.previous, word);
        let before_previous = std::mem::replace(&mut self.before_previous, self.previous);
        self.previous = word;
        let [last, before_last] = self.recent;
        self.recent = [topics, last];
        let said = self.said.get_mut((bigram >> 27) as usize);
        if said.is_some_and(|said| std::mem::replace(said, bigram) == bigram) {
            return;
        }
        self.words += 1;
        // Inflections share their first letters. Han, kana and Hangul, which start at 0xE3 in
        // UTF-8, are read in threes instead.
        let stem = Key(key.0 & ((1 << (8 * STEM_BYTES)) - 1), 1).feature();
        emit(word, Basis::Words);
        emit(bigram, Basis::Words);
        emit(if key.0 as u8 >= 0xE3 { pair(13, before_previous, bigram) } else { stem }, Basis::Words);
        if (self.topics | self.lead) & SUBJECTS != 0 {
            each(self.topics & SUBJECTS, |subject| emit(pair(9, subject, word), Basis::Topics));
            each(self.lead & !self.topics, |subject| emit(pair(11, subject, word), Basis::Lead));
        }
        // "Not egg-free" differs from "egg-free" only in what stands just before.
        each(last, |topic| emit(pair(21, topic, word), Basis::Topics));
        each(before_last, |topic| emit(pair(23, topic, word), Basis::Topics));
        let fresh = topics & !self.topics;
        if fresh != 0 {
            each(fresh, |topic| {
                emit(topic, Basis::Topics);
                each(self.topics, |earlier| emit(pair(17, earlier, topic), Basis::Topics));
                each(self.lead, |subject| emit(pair(19, subject, topic), Basis::Lead));
            });
            self.topics |= fresh;
        }
    }
}
