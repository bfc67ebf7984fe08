//! The fast path: plain ASCII words, sixteen bytes at a time.
//!
//! It takes only what the tokenizer would read in the same way, and a property test holds it to
//! that.

use super::lexicon::Key;
use super::tokenizer::{Sink, Word};
use super::{Span, written};

const ONES: u128 = u128::MAX / 255;
const HIGH_BITS: u128 = ONES * 0x80;
const CASE_BITS: u128 = ONES * 0x20;

/// What the fast path read.
#[derive(Debug, Default)]
pub struct Read {
    pub end: usize,
    pub letters: usize,
    /// A capital inside a word is a sign of base64.
    pub saw_inner_capital: bool,
}

/// The sixteen bytes from `at`, with zeros past the end.
#[inline]
fn window(text: &[u8], at: usize) -> u128 {
    let from = at.min(text.len().saturating_sub(16));
    match text.get(from..).and_then(<[u8]>::first_chunk) {
        Some(bytes) => u128::from_le_bytes(*bytes).unbounded_shr((at - from) as u32 * 8),
        None => text.iter().skip(at).rev().fold(0, |all, byte| all << 8 | u128::from(*byte)),
    }
}

#[inline]
fn leading_letters(bytes: u128) -> usize {
    let lower = (bytes | CASE_BITS) & !HIGH_BITS;
    let from_a = lower + ONES * (0x80 - b'a' as u128);
    let past_z = lower + ONES * (0x7F - b'z' as u128);
    ((!from_a | past_z | bytes) & HIGH_BITS).trailing_zeros() as usize / 8
}

/// Whether a word surely ends before `after`, whatever a disguise could make of it.
#[inline]
fn ends_word(length: usize, after: &[u8]) -> bool {
    match after {
        [b' ', next @ ..] => {
            length > 1 || matches!(next, [a, b, ..] if a.is_ascii_alphabetic() && b.is_ascii_alphabetic())
        }
        [] | [b',' | b'?' | b'\n', ..] | [b'.' | b'!'] | [b'.' | b'!', b' ' | b'\n', ..] => true,
        [b'-', ..] => length > 1,
        _ => false,
    }
}

/// Reads plain words from `at`, where the tokenizer must be idle.
#[inline]
pub fn read_words(text: &[u8], mut at: usize, sink: &mut impl Sink) -> Read {
    let mut read = Read::default();
    loop {
        let raw = window(text, at);
        let length = leading_letters(raw);
        if !(1..15).contains(&length) {
            return Read { end: at, ..read };
        }
        let mask = (1 << (length * 8)) - 1;
        let mut letters = (raw | CASE_BITS) & mask;
        let (mut spelled, mut end) = (length, at + length);
        let mut after = text.get(end..).unwrap_or_default();
        if let [b'\'', ending @ (b's' | b't' | b'd' | b'm'), rest @ ..] = after {
            letters |= u128::from(*ending) << (length * 8);
            (spelled, end, after) = (length + 1, end + 2, rest);
        }
        if !ends_word(spelled, after) {
            return Read { end: at, ..read };
        }
        read.letters += spelled;
        read.saw_inner_capital |= (!raw & CASE_BITS & mask) >> 8 != 0;

        let [before_last, last] = ((letters << 8 >> ((spelled - 1) * 8)) as u16).to_le_bytes();
        let is_plural = (spelled >= 4) & (last == b's') & (before_last != b's');
        spelled -= usize::from(is_plural);
        letters &= (1 << (spelled * 8)) - 1;
        sink.word(Word {
            spelling: letters.to_le_bytes().get(..spelled).unwrap_or_default(),
            key: Key(letters as u64, (letters >> 64) as u64),
            span: Span::new(at, end),
            written: written::WHOLE_WORD | (u8::from(is_plural) * written::PLURAL),
        });
        if after.first() != Some(&b' ') {
            return Read { end, ..read };
        }
        at = end + 1;
    }
}
