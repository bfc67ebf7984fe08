//! The words of a policy, and the trie of its longer terms, in one hash table.

use super::spelling::Spellings;

/// Names a word by its spelling, or a trie edge by its two ends.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Key(pub u64, pub u64);

// No UTF-8 text holds these bytes, so tagged keys never equal a spelling.
const LONG_WORD: u64 = 0xFE << 56;
const EDGE: u64 = 0xFF << 56;
const MIXER: u64 = 0x9E37_79B9_7F4A_7C15;
const SECOND_MIXER: u64 = 0xC2B2_AE3D_27D4_EB4F;

const SPARE_BUCKETS: usize = 16;
const COMMON_BITS: u32 = 12;

#[inline(always)]
fn common_place(key: Key) -> usize {
    (key.hash() >> (32 - COMMON_BITS)) as usize
}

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

    /// Its high bits are the well mixed ones.
    #[inline]
    pub fn hash(self) -> u32 {
        (self.0.wrapping_mul(MIXER).wrapping_add(self.1.wrapping_mul(SECOND_MIXER)) >> 32) as u32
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
    /// What its sets are about, for the scorer.
    pub topics: u16,
}

#[inline]
pub fn follower_bit(word: u32) -> u64 {
    1 << (word % 64)
}

/// Nodes are numbered in the order they were added, words first.
#[derive(Debug, Default)]
pub struct Lexicon {
    /// A node's number plus one, or 0. Open addressing, a quarter full.
    buckets: Vec<u32>,
    /// How many buckets a search can start at. It never wraps round: more are added at the end.
    homes: u64,
    /// The first node at each place. Words are added from the most common, and this stays in the cache.
    common: Vec<u16>,
    pub nodes: Vec<Node>,
    pub spellings: Spellings,
}

impl Lexicon {
    /// More than `nodes` nodes must not be added.
    pub fn with_capacity(nodes: usize) -> Self {
        Self {
            buckets: vec![0; nodes * 4 + SPARE_BUCKETS],
            homes: nodes as u64 * 4,
            common: vec![0; 1 << COMMON_BITS],
            nodes: Vec::with_capacity(nodes),
            spellings: Spellings::default(),
        }
    }

    #[inline(always)]
    fn home(&self, key: Key) -> usize {
        ((u64::from(key.hash()) * self.homes) >> 32) as usize
    }

    pub fn add(&mut self, key: Key) -> u32 {
        self.nodes.push(Node { key, followers: 0, class: 0, traits: 0, topics: 0 });
        let count = self.nodes.len() as u32;
        if let Some(place) = self.common.get_mut(common_place(key)).filter(|place| **place == 0) {
            *place = u16::try_from(count - 1).unwrap_or(0);
        }
        let home = self.home(key);
        match self.buckets.iter_mut().skip(home).find(|bucket| **bucket == 0) {
            Some(bucket) => *bucket = count,
            None => self.buckets.push(count),
        }
        count - 1
    }

    #[inline(always)]
    pub fn find(&self, key: Key) -> Option<(u32, &Node)> {
        if let Some(number) = self.common.get(common_place(key)).map(|number| u32::from(*number))
            && let Some(node) = self.nodes.get(number as usize).filter(|node| node.key == key)
        {
            return Some((number, node));
        }
        self.search(key)
    }

    /// As [`Self::find`], for keys that are seldom there.
    #[inline(always)]
    pub fn search(&self, key: Key) -> Option<(u32, &Node)> {
        let mut at = self.home(key);
        loop {
            let number = self.buckets.get(at)?.wrapping_sub(1);
            let node = self.nodes.get(number as usize)?;
            if node.key == key {
                return Some((number, node));
            }
            at += 1;
        }
    }

    /// Whether the policy has this very word, in singular or plural.
    pub fn has(&self, spelling: &[u8]) -> bool {
        self.search(Key::of(singular(spelling))).is_some()
    }

    /// Whether it has the word, or a wildcard or a misspelling covers it.
    pub fn recognizes(&self, spelling: &[u8]) -> bool {
        let word = singular(spelling);
        self.has(spelling) || self.spellings.has_stem(word) || self.spellings.correct(word).is_some()
    }
}
