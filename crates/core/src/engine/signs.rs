//! What a text's characters and words show, apart from what they say.

use super::decode::Ciphers;
use super::hidden::Hidden;
use super::languages::Tally;
use crate::text::letters::Letters;

/// Enough digits for a short word in hex.
const MIN_HEX_DIGITS: u32 = 5;

#[derive(Debug, Default)]
pub struct Signs {
    pub hidden: Hidden,
    pub languages: Tally,
    pub ciphers: Ciphers,
    digits: u32,
    saw_encoding_sign: bool,
}

impl Signs {
    #[inline]
    pub fn note_letters(&mut self, previous: u8, letters: Letters) {
        self.saw_encoding_sign |= letters.has_inner_capital | previous.is_ascii_digit() | (previous == b'%');
        self.languages.count_ascii(letters.count.into());
    }

    /// Takes the bytes of a piece, and the one before them.
    #[inline]
    pub fn note_bytes(&mut self, mut previous: u8, bytes: &[u8]) {
        for byte in bytes {
            self.digits += u32::from(byte.is_ascii_digit());
            self.saw_encoding_sign |= (previous == b'%' && byte.is_ascii_hexdigit())
                || (byte.is_ascii_uppercase() && previous.is_ascii_alphanumeric());
            previous = *byte;
        }
    }

    /// Whether decoding is worth its cost.
    pub fn may_be_encoded(&self) -> bool {
        self.saw_encoding_sign || self.digits >= MIN_HEX_DIGITS || self.hidden.has_carriers
    }
}
