//! Looks ahead in a text that may not have arrived in full.

/// As many as follow the first in an escape that is three strings deep.
const MAX_BACKSLASHES: usize = 3;

/// The answer depends on text that has not arrived yet.
#[derive(Debug)]
pub struct Incomplete;

pub type Ahead<T> = Result<T, Incomplete>;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Quoting {
    #[default]
    None,
    /// The text opens with a quote, so it may be one JSON string, or prose that quotes someone.
    Escaped,
    /// Inside a JSON string, where the closing quote ends the text.
    String,
}

/// Reads characters with JSON's escapes undone. Copy it to look ahead.
#[derive(Clone, Copy)]
pub struct Cursor<'t> {
    pub text: &'t str,
    pub at: usize,
    pub is_final: bool,
    pub quoting: Quoting,
}

impl<'t> Cursor<'t> {
    #[inline]
    pub fn rest(&self) -> &'t [u8] {
        self.text.as_bytes().get(self.at..).unwrap_or_default()
    }

    #[inline]
    pub fn next(&mut self) -> Ahead<Option<char>> {
        let ch = match self.rest().first() {
            None if self.is_final => return Ok(None),
            None => return Err(Incomplete),
            Some(b'"') if self.quoting == Quoting::String => return Ok(None),
            Some(b'\\') if self.quoting != Quoting::None => return self.escape().map(Some),
            Some(byte) if byte.is_ascii() => char::from(*byte),
            Some(_) => self.text.get(self.at..).and_then(|rest| rest.chars().next()).unwrap_or('\0'),
        };
        self.at += ch.len_utf8();
        Ok(Some(ch))
    }

    #[inline]
    pub fn peek(mut self) -> Ahead<Option<char>> {
        self.next()
    }

    /// Moves past the next character if it is wanted.
    #[inline]
    pub fn next_if(&mut self, is_wanted: impl FnOnce(char) -> bool) -> Ahead<Option<char>> {
        let mut ahead = *self;
        let ch = ahead.next()?.filter(|ch| is_wanted(*ch));
        if ch.is_some() {
            *self = ahead;
        }
        Ok(ch)
    }

    /// Moves past `expected` if that is what comes next, in any ASCII case.
    pub fn eat(&mut self, expected: &str) -> Ahead<bool> {
        let mut ahead = *self;
        for wanted in expected.chars() {
            if ahead.next_if(|ch| ch.eq_ignore_ascii_case(&wanted))?.is_none() {
                return Ok(false);
            }
        }
        *self = ahead;
        Ok(true)
    }

    /// Moves past at most `limit` wanted characters, and returns them as they are written.
    #[inline]
    pub fn take(&mut self, limit: usize, is_wanted: impl Fn(char) -> bool) -> Ahead<&'t str> {
        let start = self.at;
        for _ in 0..limit {
            if self.next_if(&is_wanted)?.is_none() {
                break;
            }
        }
        Ok(self.text.get(start..self.at).unwrap_or_default())
    }

    /// A backslash that begins no escape stands for itself.
    fn escape(&mut self) -> Ahead<char> {
        let mut ahead = Self { at: self.at + 1, quoting: Quoting::None, ..*self };
        // JSON within JSON doubles its backslashes, and whoever shows it undoes those too.
        let mut inner = ahead;
        if !inner.take(MAX_BACKSLASHES, |ch| ch == '\\')?.is_empty()
            && matches!(inner.peek()?, Some('n' | 'r' | 't' | 'u'))
        {
            ahead = inner;
        }
        let ch = match ahead.next()? {
            Some('n' | 'f') => Some('\n'),
            Some('r' | 't' | 'b') => Some(' '),
            Some('u') => ahead.code_point()?,
            other => other.filter(|ch| matches!(ch, '"' | '\\' | '/')),
        };
        self.at = if ch.is_some() { ahead.at } else { self.at + 1 };
        Ok(ch.unwrap_or('\\'))
    }

    fn code_point(&mut self) -> Ahead<Option<char>> {
        let Some(first) = self.code_unit()? else { return Ok(None) };
        let mut ahead = *self;
        let is_half = (0xD800..0xDC00).contains(&first);
        let second = if is_half && ahead.eat("\\u")? { ahead.code_unit()? } else { None };
        let ch = char::decode_utf16([first].into_iter().chain(second)).next().and_then(Result::ok);
        if ch.is_some() {
            *self = ahead;
        }
        Ok(ch.or(Some(char::REPLACEMENT_CHARACTER)))
    }

    fn code_unit(&mut self) -> Ahead<Option<u16>> {
        let digits = self.take(4, |ch| ch.is_ascii_hexdigit())?;
        Ok(u16::from_str_radix(digits, 16).ok().filter(|_| digits.len() == 4))
    }
}
