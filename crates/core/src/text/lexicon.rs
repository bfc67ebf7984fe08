//! The words of a policy, and the trie of its longer terms, in one hash table.

use super::spelling::Spellings;

/// Names a word by its spelling, or a trie edge by its two ends.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Key(pub u64, pub u64);

// No UTF-8 text holds these bytes, so tagged keys never equal a spelling.
const LONG_WORD: u64 = 0xFE << 56;
const EDGE: u64 = 0xFF << 56;
const MIXER: u64 = 0x9E37_79B9_7F4A_7C15;

impl Key {
    /// Up to 16 bytes are their own key. Longer words keep eight, and a hash.
    #[inline]
    pub fn of(spelling: &[u8]) -> Self {
        let pack = |bytes: &[u8]| bytes.iter().rev().fold(0, |all, byte| all << 8 | u64::from(*byte));
        let (head, tail) = spelling.split_at(spelling.len().min(8));
        if tail.len() <= 8 {
            return Self(pack(head), pack(tail));
        }
        let mix = |hash: u64, byte: &u8| (hash ^ u64::from(*byte)).wrapping_mul(MIXER).rotate_left(23);
        Self(pack(head), tail.iter().fold(0, mix) >> 8 | LONG_WORD)
    }

    #[inline]
    pub fn edge(parent: u32, word: u32) -> Self {
        Self(u64::from(parent) << 32 | u64::from(word), EDGE)
    }

    #[inline]
    pub fn hash(self) -> u32 {
        let mixed = (self.0 ^ self.1.wrapping_mul(MIXER).rotate_left(31)).wrapping_mul(MIXER);
        ((mixed ^ mixed >> 32).wrapping_mul(MIXER) >> 32) as u32
    }
}

/// Singular and plural are one word: a final "s" goes, from words of four letters or more.
#[inline]
pub fn singular(spelling: &[u8]) -> &[u8] {
    match spelling {
        [stem @ .., b's'] if stem.len() >= 3 && !stem.ends_with(b"s") => stem,
        _ => spelling,
    }
}

/// A word, or a run of words that starts a term.
#[derive(Debug, Clone, Copy)]
#[repr(align(32))]
pub struct Node {
    key: Key,
    /// One bit for each word that can come next, so that most dead ends need no look-up.
    pub followers: u64,
    /// The sets that hold the term that ends here; 0 for none.
    pub class: u32,
    /// Bits that the engine gives a meaning.
    pub traits: u8,
}

#[inline]
pub fn follower_bit(word: u32) -> u64 {
    1 << (word % 64)
}

/// Nodes are numbered in the order they were added, words first.
#[derive(Debug, Default)]
pub struct Lexicon {
    /// A node's number plus one, or 0. Open addressing, at most a third full.
    buckets: Vec<u32>,
    pub nodes: Vec<Node>,
    pub spellings: Spellings,
}

impl Lexicon {
    /// More than `nodes` nodes must not be added.
    pub fn with_capacity(nodes: usize) -> Self {
        Self {
            buckets: vec![0; (nodes * 3 + 1).next_power_of_two()],
            nodes: Vec::with_capacity(nodes),
            spellings: Spellings::default(),
        }
    }

    pub fn add(&mut self, key: Key) -> u32 {
        self.nodes.push(Node { key, followers: 0, class: 0, traits: 0 });
        let count = self.nodes.len() as u32;
        let mask = self.buckets.len().wrapping_sub(1);
        let mut at = key.hash() as usize;
        while let Some(bucket) = self.buckets.get_mut(at & mask) {
            if *bucket == 0 {
                *bucket = count;
                break;
            }
            at = at.wrapping_add(1);
        }
        count - 1
    }

    #[inline(always)]
    pub fn find(&self, key: Key) -> Option<(u32, &Node)> {
        let mask = self.buckets.len().wrapping_sub(1);
        let mut at = key.hash() as usize;
        loop {
            let number = self.buckets.get(at & mask)?.wrapping_sub(1);
            let node = self.nodes.get(number as usize)?;
            if node.key == key {
                return Some((number, node));
            }
            at = at.wrapping_add(1);
        }
    }

    /// Whether the policy has this very word, in singular or plural.
    pub fn has(&self, spelling: &[u8]) -> bool {
        self.find(Key::of(singular(spelling))).is_some()
    }

    /// Whether it has the word, or a wildcard or a misspelling covers it.
    pub fn recognizes(&self, spelling: &[u8]) -> bool {
        let word = singular(spelling);
        self.has(spelling) || self.spellings.has_stem(word) || self.spellings.correct(word).is_some()
    }
}
