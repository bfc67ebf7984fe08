//! Which stretches of a sentence are scored.
//!
//! A sentence is scored whole, so that its innocent words can speak for it. A long one is scored in
//! short windows that overlap by three quarters, so that a question of 13 words lies whole in one.

use super::super::token::{Token, mark};

const MAX_WORDS: usize = 32;
/// Each Han, kana or Hangul character is a token.
const MAX_SYLLABLES: usize = 48;
pub const MAX_TOKENS: usize = MAX_SYLLABLES;
const MAX_BYTES: u32 = 512;

/// Visits the windows that later tokens cannot change, and returns where the next one starts.
#[inline]
pub fn each(tokens: &[Token], goes_on_from: Option<u32>, mut visit: impl FnMut(&[Token])) -> usize {
    let mut rest = tokens;
    while let Some(first) = rest.first() {
        let most = if first.is_syllable() { MAX_SYLLABLES } else { MAX_WORDS };
        let limit = first.span.start + MAX_BYTES;
        let joins = |pair: &[Token]| matches!(pair, [last, next] if !last.has(mark::ENDS_CLAUSE) && next.span.start <= limit);
        let length = 1 + rest.windows(2).take(most).take_while(|pair| joins(pair)).count();
        if length == rest.len() && length <= most && goes_on_from.is_some_and(|next| next <= limit) {
            break;
        }
        visit(rest.split_at(if length > most { most / 2 } else { length }).0);
        rest = rest.split_at(if length > most { most / 8 } else { length }).1;
    }
    tokens.len() - rest.len()
}
