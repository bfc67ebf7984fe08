//! The words of a policy, and the graph of its longer terms.

use std::sync::OnceLock;

use rustc_hash::{FxHashMap, FxHashSet};

use super::graph::{DEAD_END, Edge, Graph};
use super::spelling::Spellings;

/// Names a word by its spelling.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Key(pub u64, pub u64);

/// No UTF-8 text holds this byte, so a long word's key never equals a spelling.
const LONG_WORD: u64 = 0xFE << 56;
const MIXER: u64 = 0x9E37_79B9_7F4A_7C15;
const SECOND_MIXER: u64 = 0xC2B2_AE3D_27D4_EB4F;

/// Up to eight bytes as a number, from reads that may overlap.
#[inline]
fn pack(bytes: &[u8]) -> u64 {
    let length = bytes.len();
    if let Some((first, last)) = bytes.first_chunk().zip(bytes.last_chunk()) {
        return u64::from(u32::from_le_bytes(*first))
            | u64::from(u32::from_le_bytes(*last)) << (8 * (length - 4));
    }
    let byte = |at: usize| bytes.get(at).map_or(0, |byte| u64::from(*byte) << (8 * at));
    byte(0) | byte(length / 2) | byte(length.wrapping_sub(1))
}

impl Key {
    /// Up to 16 bytes are their own key. Longer words keep eight, and a hash.
    #[inline]
    pub fn of(spelling: &[u8]) -> Self {
        let Some((head, tail)) = spelling.split_first_chunk() else { return Self(pack(spelling), 0) };
        let mix = |hash: u64, byte: &u8| (hash ^ u64::from(*byte)).wrapping_mul(MIXER).rotate_left(23);
        let tail = if tail.len() <= 8 { pack(tail) } else { tail.iter().fold(0, mix) >> 8 | LONG_WORD };
        Self(u64::from_le_bytes(*head), tail)
    }

    /// The spelling, padded with zeros. A long word has none.
    #[inline]
    pub fn bytes(self) -> Option<[u8; 16]> {
        (self.1 < LONG_WORD).then(|| (u128::from(self.1) << 64 | u128::from(self.0)).to_le_bytes())
    }

    /// The same on every platform, as the scorer's weights need. Its high bits are the well mixed ones.
    #[inline]
    pub fn feature(self) -> u32 {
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

/// Where a term can go on.
#[derive(Debug, Clone, Copy)]
pub struct Fork {
    number: u32,
    /// One bit for each word that can come next, so that most dead ends need no look-up.
    followers: u32,
}

impl Fork {
    const NONE: Self = Self { number: DEAD_END, followers: 0 };

    #[inline]
    pub fn is_dead_end(self) -> bool {
        self.followers == 0
    }
}

/// A word that the policy lists.
#[derive(Debug, Clone, Copy)]
pub struct Node {
    pub number: u32,
    /// The sets that hold it as a term by itself; 0 for none.
    pub class: u32,
    pub fork: Fork,
}

impl Node {
    pub const UNLISTED: Self = Self { number: u32::MAX, class: 0, fork: Fork::NONE };
}

#[inline]
fn follower_bit(word: u32) -> u32 {
    1 << (word % 32)
}

#[inline]
fn edge_key(fork: u32, word: u32) -> u64 {
    u64::from(fork) << 32 | u64::from(word)
}

#[derive(Debug, Default)]
pub struct Lexicon {
    words: FxHashMap<Key, Node>,
    /// The class of the term that each edge ends, and where it leads.
    edges: FxHashMap<u64, (u32, Fork)>,
    pub spellings: Spellings,
    /// Only disguised text needs these.
    beginnings: OnceLock<FxHashSet<Key>>,
}

impl Lexicon {
    /// `words` are numbered by their places, and each has the class at its place in `classes`.
    pub fn new<'a>(
        words: impl Iterator<Item = &'a [u8]>,
        classes: &[u32],
        terms: &Graph,
        spellings: Spellings,
    ) -> Self {
        let mut followers = vec![0; terms.fork_count()];
        let mut first_forks = vec![Fork::NONE; classes.len()];
        let mut edges = FxHashMap::with_capacity_and_hasher(terms.edge_count(), Default::default());
        terms.each_edge(|from, Edge { word, class, fork }| {
            let to = Fork { number: fork, followers: followers.get(fork as usize).copied().unwrap_or(0) };
            if from as usize + 1 == followers.len() {
                first_forks.get_mut(word as usize).into_iter().for_each(|first| *first = to);
            } else if let Some(bits) = followers.get_mut(from as usize) {
                *bits |= follower_bit(word);
                edges.insert(edge_key(from, word), (class, to));
            }
        });
        let mut nodes = FxHashMap::with_capacity_and_hasher(classes.len(), Default::default());
        for (((number, word), class), fork) in (0..).zip(words).zip(classes).zip(first_forks) {
            nodes.insert(Key::of(word), Node { number, class: *class, fork });
        }
        Self { words: nodes, edges, spellings, beginnings: OnceLock::new() }
    }

    #[inline(always)]
    pub fn word(&self, key: Key) -> Option<&Node> {
        self.words.get(&key)
    }

    /// The class of the term that one more word ends, and where that can go on.
    #[inline(always)]
    pub fn follow(&self, fork: Fork, word: u32) -> Option<&(u32, Fork)> {
        if fork.followers & follower_bit(word) == 0 {
            return None;
        }
        self.edges.get(&edge_key(fork.number, word))
    }

    /// Whether the policy has this very word, in singular or plural.
    pub fn has(&self, spelling: &[u8]) -> bool {
        self.words.contains_key(&Key::of(singular(spelling)))
    }

    /// Whether it has the word, or a wildcard or a misspelling covers it.
    pub fn recognizes(&self, spelling: &[u8]) -> bool {
        let word = singular(spelling);
        self.has(spelling) || self.spellings.has_stem(word) || self.spellings.correct(word).is_some()
    }

    /// False if no word that the policy has starts with these bytes.
    pub fn may_begin_word(&self, spelling: &[u8]) -> bool {
        let beginnings = self.beginnings.get_or_init(|| {
            let heads = self.words.keys().map(|key| key.0);
            heads.flat_map(|head| (0..8).map(move |cut| Key(head & u64::MAX >> (8 * cut), 0))).collect()
        });
        beginnings.contains(&Key(Key::of(spelling).0, 0))
    }
}
