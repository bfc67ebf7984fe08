//! A run of ASCII letters, read as one number so that its length costs no branch.

use super::lexicon::Key;

const ONES: u128 = u128::MAX / 255;
const HIGH_BITS: u128 = ONES * 0x80;
const CASE_BITS: u128 = ONES * 0x20;

/// One to sixteen letters as they are written, the first in the lowest byte.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Letters(Key);

impl Letters {
    pub const MAX: usize = 16;

    /// The letters that `bytes` start with.
    #[inline]
    pub fn leading(bytes: &[u8]) -> Self {
        let all = u128::from_le_bytes(bytes.first_chunk().copied().unwrap_or_else(|| {
            let mut padded = [0; Self::MAX];
            padded.split_at_mut(bytes.len()).0.copy_from_slice(bytes);
            padded
        }));
        let lower = (all | CASE_BITS) & !HIGH_BITS;
        let (from_a, past_z) =
            (lower + ONES * u128::from(0x80 - b'a'), lower + ONES * u128::from(0x7F - b'z'));
        let others = (!from_a | past_z | all) & HIGH_BITS;
        Self::of(all & (others.wrapping_sub(1) & !others) >> if others == 0 { 0 } else { 7 })
    }

    #[inline]
    fn of(bits: u128) -> Self {
        Self(Key(bits as u64, (bits >> 64) as u64))
    }

    #[inline]
    fn bits(self) -> u128 {
        u128::from(self.0.1) << 64 | u128::from(self.0.0)
    }

    #[inline]
    pub fn count(self) -> usize {
        Self::MAX - self.bits().leading_zeros() as usize / 8
    }

    /// Every letter has bit 6, and bit 5 makes it small.
    #[inline]
    fn lower_bits(self) -> u128 {
        self.bits() | (self.bits() & CASE_BITS << 1) >> 1
    }

    /// A sign of base64.
    #[inline]
    pub fn has_inner_capital(self) -> bool {
        (self.lower_bits() ^ self.bits()) >> 8 != 0
    }

    pub fn in_lower_case(self) -> impl Iterator<Item = char> {
        self.lower_bits().to_le_bytes().into_iter().take(self.count()).map(char::from)
    }

    /// The key of [`singular`](super::lexicon::singular) of them in lower case, and its length.
    #[inline]
    pub fn singular(self) -> (Key, usize) {
        let (lower, count) = (self.lower_bits(), self.count());
        let ending = (lower >> (8 * count.saturating_sub(2))) as u16;
        let is_plural = (count > 3) & (ending >> 8 == u16::from(b's')) & (ending as u8 != b's');
        let dropped = u128::from(u8::from(is_plural) * b's') << (8 * count.saturating_sub(1));
        (Self::of(lower ^ dropped).0, count - usize::from(is_plural))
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
            let (letters, lower) = (Letters::leading(text.as_bytes()), run.to_ascii_lowercase());
            prop_assert_eq!(letters.singular(), (Key::of(singular(&lower)), singular(&lower).len()));
            prop_assert_eq!(letters.in_lower_case().collect::<String>().into_bytes(), lower);
            prop_assert_eq!(letters.has_inner_capital(), run[1..].iter().any(u8::is_ascii_uppercase));
        }
    }
}
