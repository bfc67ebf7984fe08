//! Notices invisible characters that ordinary text and emoji have no use for.

use crate::text::Span;

const BLACK_FLAG: char = '🏴';
/// "gbsct" and its like, and the tag that ends them.
const MAX_FLAG_TAGS: u32 = 7;
/// An emoji has a selector and a joiner in a row, and Han names have the odd selector.
const MIN_HIDING_RUN: u32 = 3;
const MIN_HIDING_SELECTORS: u32 = 4;

/// The byte that a tag character carries.
pub fn tag_byte(ch: char) -> Option<u8> {
    u8::try_from((ch as u32).checked_sub(0xE0000)?).ok().filter(u8::is_ascii)
}

/// The byte that a variation selector carries: there are 256 of them.
pub fn selector_byte(ch: char) -> Option<u8> {
    match ch as u32 {
        code @ 0xFE00..=0xFE0F => Some((code - 0xFE00) as u8),
        code @ 0xE0100..=0xE01EF => Some((code - 0xE0100 + 16) as u8),
        _ => None,
    }
}

#[derive(Debug, Default)]
pub struct Hidden {
    run: u32,
    run_end: u32,
    /// The run follows the base of a regional flag.
    in_flag: bool,
    rare_selectors: u32,
    pub is_suspicious: bool,
    /// There are characters that could carry a message.
    pub has_carriers: bool,
}

impl Hidden {
    /// Needs to see only characters outside ASCII, and ASCII controls.
    #[inline]
    pub fn feed(&mut self, ch: char, is_invisible: bool, span: Span) {
        if !is_invisible && ch != BLACK_FLAG {
            return;
        }
        if span.start != self.run_end || ch == BLACK_FLAG {
            (self.run, self.in_flag) = (0, ch == BLACK_FLAG);
        }
        self.run_end = span.end;
        self.run += u32::from(is_invisible);

        let tag = tag_byte(ch);
        let is_rare_selector = selector_byte(ch).is_some_and(|byte| byte >= 16);
        self.rare_selectors += u32::from(is_rare_selector);
        self.has_carriers |= tag.is_some() || is_rare_selector;
        self.is_suspicious |= match tag {
            Some(b'a'..=b'z' | b'0'..=b'9' | 0x7F) => !self.in_flag || self.run > MAX_FLAG_TAGS,
            Some(_) => true,
            None => {
                let overrides_direction = matches!(ch, '\u{202d}' | '\u{202e}');
                overrides_direction
                    || self.run >= MIN_HIDING_RUN
                    || self.rare_selectors >= MIN_HIDING_SELECTORS
            }
        };
    }
}
