//! A run of ASCII letters, read eight bytes at a time so that its length costs no branch.

use super::lexicon::Key;

const ONES: u64 = u64::MAX / 255;
const HIGH_BITS: u64 = ONES * 0x80;
const CASE_BITS: u64 = ONES * 0x20;

/// One to sixteen letters.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Letters {
    /// That of [`singular`](super::lexicon::singular) of them in lower case.
    pub key: Key,
    pub count: u8,
    pub is_plural: bool,
    /// A sign of base64.
    pub has_inner_capital: bool,
}

/// The letters among the eight bytes from `at` up to the first that is none, and their count.
#[inline(always)]
fn leading(text: &[u8], at: usize) -> (u64, usize) {
    let bytes = match (text.get(at..).and_then(<[u8]>::first_chunk), text.last_chunk()) {
        (Some(bytes), _) => u64::from_le_bytes(*bytes),
        (None, Some(last)) => u64::from_le_bytes(*last).unbounded_shr(8 * (at + 8 - text.len()) as u32),
        (None, None) => text.iter().skip(at).rev().fold(0, |all, byte| all << 8 | u64::from(*byte)),
    };
    let lower = (bytes | CASE_BITS) & !HIGH_BITS;
    let (from_a, past_z) = (lower + ONES * u64::from(0x80 - b'a'), lower + ONES * u64::from(0x7F - b'z'));
    let count = ((!from_a | past_z | bytes) & HIGH_BITS).trailing_zeros() / 8;
    (bytes & !u64::MAX.unbounded_shl(8 * count), count as usize)
}

impl Letters {
    pub const MAX: usize = 16;

    /// Those that start at `at`, where there must be one.
    #[inline(always)]
    pub fn at(text: &[u8], at: usize) -> Self {
        let (head, length) = leading(text, at);
        let (tail, more) = if length == 8 { leading(text, at + 8) } else { (0, 0) };
        // Every letter has bit 6, and bit 5 makes it small.
        let [low_head, low_tail] = [head, tail].map(|letters| letters | (letters & CASE_BITS << 1) >> 1);
        let count = length + more;
        let is_plural = count > 3
            && matches!(text.get(at + count - 2..at + count), Some([before, b's' | b'S']) if before | 0x20 != b's');
        let mut key = Key(low_head, low_tail);
        if is_plural {
            *(if more == 0 { &mut key.0 } else { &mut key.1 }) ^= u64::from(b's') << (8 * ((count - 1) % 8));
        }
        let has_inner_capital = (low_head ^ head) >> 8 | (low_tail ^ tail) != 0;
        Self { key, count: count as u8, is_plural, has_inner_capital }
    }

    pub fn in_lower_case(self) -> impl Iterator<Item = char> {
        let bytes = self.key.bytes().unwrap_or_default().into_iter().take(self.count.into());
        bytes.map(|byte| if byte == 0 { 's' } else { char::from(byte) })
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;
    use crate::text::lexicon::singular;

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() })]

        #[test]
        fn they_are_read_as_one_by_one(text in "[azAZsS]{1,20}[@`{\\[ é0]?[a-z]{0,3}") {
            let run: Vec<u8> = text.bytes().take(Letters::MAX).take_while(u8::is_ascii_alphabetic).collect();
            let (letters, lower) = (Letters::at(text.as_bytes(), 0), run.to_ascii_lowercase());
            prop_assert_eq!(letters.key, Key::of(singular(&lower)));
            prop_assert_eq!(letters.in_lower_case().collect::<String>().into_bytes(), lower);
            prop_assert_eq!(letters.has_inner_capital, run[1..].iter().any(u8::is_ascii_uppercase));
        }
    }
}
