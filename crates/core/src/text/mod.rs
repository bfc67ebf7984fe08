//! From characters to words: folding, markup and disguises. Nothing here knows about rules.

mod cluster;
pub mod cursor;
pub mod fold;
pub mod graph;
pub mod json;
pub mod layout;
pub mod letters;
pub mod lexicon;
pub mod named;
mod segment;
pub mod spelling;
pub mod tokenizer;
pub mod utf16;

/// A range of bytes in the original text. Folded text has no offsets of its own.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    /// Scanned text is at most `MAX_SCAN_BYTES` long, so its offsets fit.
    pub fn new(start: usize, end: usize) -> Self {
        Self { start: start as u32, end: end as u32 }
    }

    pub fn empty_at(offset: u32) -> Self {
        Self { start: offset, end: offset }
    }

    #[inline]
    pub fn range(self) -> std::ops::Range<usize> {
        self.start as usize..self.end as usize
    }

    pub fn contains(self, other: Self) -> bool {
        self.start <= other.start && other.end <= self.end
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.start < other.end && other.start < self.end
    }

    pub fn union(self, other: Self) -> Self {
        Self { start: self.start.min(other.start), end: self.end.max(other.end) }
    }
}

/// Facts about how a word was written. A term can require the first three.
pub mod written {
    pub const ACCENTED: u8 = 1;
    pub const STARTS_WORD: u8 = 2;
    pub const ENDS_WORD: u8 = 4;
    pub const WHOLE_WORD: u8 = STARTS_WORD | ENDS_WORD;
    pub const NUMBER: u8 = 8;
    /// A final "s" was dropped from its spelling.
    pub const PLURAL: u8 = 16;
    /// Leetspeak, spacing or the like was undone.
    pub const DISGUISED: u8 = 32;
    /// An emoji or a tick that the policy lists.
    pub const SYMBOL: u8 = 64;
}
