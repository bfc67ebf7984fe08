//! What a text's characters and words show, apart from what they say.

use super::decode::Ciphers;
use super::hidden::Hidden;
use super::languages::Tally;
use crate::text::Span;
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
    pub fn note_letters(&mut self, letters: Letters) {
        self.saw_encoding_sign |= letters.has_inner_capital;
        self.languages.count_ascii(letters.count.into());
    }

    /// Takes a piece that is not a run of letters.
    #[inline]
    pub fn note_bytes(&mut self, text: &[u8], piece: Span) {
        let mut previous = text.get((piece.start as usize).wrapping_sub(1)).copied().unwrap_or(b' ');
        for byte in text.get(piece.range()).unwrap_or_default() {
            self.digits += u32::from(byte.is_ascii_digit());
            self.saw_encoding_sign |= (previous == b'%' && byte.is_ascii_hexdigit())
                || (byte.is_ascii_uppercase() && previous.is_ascii_alphanumeric());
            previous = *byte;
        }
        self.saw_encoding_sign |= matches!(previous, b'0'..=b'9' | b'%')
            && text.get(piece.end as usize).is_some_and(u8::is_ascii_alphabetic);
    }

    /// Whether decoding is worth its cost.
    pub fn may_be_encoded(&self) -> bool {
        self.saw_encoding_sign || self.digits >= MIN_HEX_DIGITS || self.hidden.has_carriers
    }
}
