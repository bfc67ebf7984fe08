//! Finds fixed formats, such as card numbers and links, ahead of the words.
//!
//! Each reader looks ahead by a bounded distance from where a word or a sign starts, and waits
//! where the answer has not arrived. The scanner reads no further than they have decided.

mod cards;
mod contacts;
mod digits;
mod identity;
mod keys;
mod links;

use std::collections::VecDeque;

pub use self::links::normal_host;
use super::index::Engine;
use super::tables::{Format, Side};
use crate::text::Span;
use crate::text::cursor::{Ahead, Cursor, Quoting};

/// How far back a label such as "SSN" may stand.
const LABEL_BYTES: usize = 40;
/// A stream looks at a long undecided stretch again only when it has grown by this share.
const RETRY_GROWTH: usize = 16;
/// A key can be all letters, but none is this short.
const MAX_PLAIN_LETTERS: usize = 15;

/// A place where a format may start.
#[derive(Clone, Copy)]
struct Start<'a> {
    cursor: Cursor<'a>,
    /// The character before it, with its escape undone.
    previous: char,
    /// Where the last card number ended.
    after_card: Option<usize>,
}

impl Start<'_> {
    fn before(&self) -> &str {
        let Cursor { text, at, .. } = self.cursor;
        (at.saturating_sub(LABEL_BYTES)..=at).find_map(|start| text.get(start..at)).unwrap_or_default()
    }

    /// The words before it, in lower case and nearest first.
    fn labels(&self) -> Vec<String> {
        let words = self.before().rsplit(|ch: char| ch.is_ascii() && !ch.is_ascii_alphanumeric());
        words.filter(|word| !word.is_empty()).map(str::to_ascii_lowercase).collect()
    }
}

#[derive(Debug, Default)]
pub struct Formats {
    /// No format that is still unknown starts before this.
    at: usize,
    previous: char,
    after_card: Option<usize>,
    retry_from: usize,
    /// Each with its rule, in order.
    found: VecDeque<(u32, Span)>,
}

impl Formats {
    /// Returns how much of the text is decided.
    #[inline]
    pub fn advance(&mut self, engine: &Engine, side: Side, text: &str, is_final: bool) -> usize {
        if self.at < text.len() && (is_final || text.len() >= self.retry_from) {
            let mut cursor = Cursor { text, at: self.at, is_final, quoting: Quoting::Escaped };
            while cursor.at < text.len() && self.read(engine, side, &mut cursor).is_ok() {
                self.at = cursor.at;
            }
            self.retry_from = text.len() + (text.len() - self.at) / RETRY_GROWTH;
        }
        self.at
    }

    /// Takes the next that starts before `offset`.
    pub fn pop_before(&mut self, offset: u32) -> Option<(u32, Span)> {
        self.found.front().filter(|(_, span)| span.start < offset)?;
        self.found.pop_front()
    }

    pub fn waiting_from(&self) -> Option<u32> {
        self.found.front().map(|(_, span)| span.start)
    }

    /// Moves past one format, word or sign.
    #[inline]
    fn read(&mut self, engine: &Engine, side: Side, cursor: &mut Cursor) -> Ahead<()> {
        // Most of a text is plain words, which start no format but a link's destination.
        if let Some(length) = plain_word(cursor).filter(|_| !matches!(self.previous, '=' | '(' | ':')) {
            (cursor.at, self.previous) = (cursor.at + length, ' ');
            return Ok(());
        }
        let start = Start { cursor: *cursor, previous: self.previous, after_card: self.after_card };
        for (format, rule) in engine.formats(side) {
            let end = match format {
                Format::Card => cards::number(start)?,
                Format::SecurityCode => cards::security_code(start)?,
                Format::Iban => identity::iban(start)?,
                Format::Ssn => identity::ssn(start)?,
                Format::ResidentNumber => identity::resident_number(start)?,
                Format::ApiKey => keys::api_key(start)?,
                Format::PrivateKey => keys::private_key(start)?,
                Format::Email => contacts::email(start)?,
                Format::Phone => contacts::phone(start)?,
                Format::Link => links::stray(start, &engine.tables.allowed_hosts)?,
            };
            if let Some(end) = end {
                self.found.push_back((*rule, Span::new(cursor.at, end)));
                self.after_card = (*format == Format::Card).then_some(end).or(self.after_card);
                (cursor.at, self.previous) = (end, ' ');
                return Ok(());
            }
        }
        let Some(first) = cursor.next()? else { return Ok(()) };
        if first.is_ascii_alphabetic() {
            cursor.take(64, |ch| ch.is_ascii_alphabetic())?;
        } else if digits::value(first).is_some() {
            cursor.take(64, |ch| digits::value(ch).is_some())?;
        }
        self.previous = first;
        Ok(())
    }
}

/// The length of a word that a space or the text's end follows, with that space and any mark before it.
#[inline]
fn plain_word(cursor: &Cursor) -> Option<usize> {
    let rest = cursor.rest();
    let letters = rest.iter().take(MAX_PLAIN_LETTERS).take_while(|byte| byte.is_ascii_alphabetic()).count();
    let end = letters + usize::from(matches!(rest.get(letters), Some(b',' | b'.' | b'?' | b'!')));
    match rest.get(end) {
        Some(b' ') => Some(end + 1),
        None if cursor.is_final => Some(end),
        _ => None,
    }
}
