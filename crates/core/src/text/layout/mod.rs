//! Reads Markdown, HTML and JSON as they will be shown: letters, and the structure around them.
//!
//! Markdown and HTML libraries want a whole document, or hold a block until it ends. This looks
//! ahead by a bounded distance, and waits where the answer has not arrived, so the pieces that it
//! gives depend on the text alone and not on its chunks. What it does not know is read as text.

mod html;
mod json;
mod markdown;

use super::Span;
use super::cursor::{Ahead, Cursor, Quoting};
use super::letters::Letters;

/// Where one stretch of words ends and another begins.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Mark {
    /// A line goes on with the sentence of the line before.
    Wrap,
    Line,
    Paragraph,
    Heading,
    /// A list item. Of two, the one with the greater depth is nested in the other.
    Item {
        depth: u32,
    },
    /// The edge of a table's cell.
    Cell,
    /// The row before was a table's header.
    HeaderEnd,
    /// A JSON key, in this many objects and arrays.
    Key {
        depth: u32,
    },
    Value {
        depth: u32,
    },
    /// A whole value that is an empty list.
    Nothing {
        depth: u32,
    },
    /// The end of a key or a value.
    End,
    JsonEnd,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Shown {
    /// A longer run of letters is given in parts.
    Letters(Letters),
    Char(char),
    /// A letter that an entity gives an accent.
    Accented(char),
    /// An inline tag with no attributes.
    Tag,
    /// A URL, struck-out words, or the punctuation of a format.
    Nothing,
    Mark(Mark),
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
enum Place {
    #[default]
    TextStart,
    LineStart,
    InLine,
    /// Between two words of a key in camel case.
    Hump,
    InUrl,
    /// In JSON, and outside its strings.
    InJson,
    /// In one of JSON's numbers, or in `true`, `false` or `null`.
    InScalar,
    /// After a row of `<th>`.
    HeaderEnd,
}

#[derive(Debug, Default)]
pub struct Layout {
    /// How many bytes have been read.
    pub at: usize,
    /// A model reads a customer's text as it is written, so nothing there is struck out or a table.
    is_rendered: bool,
    place: Place,
    quoting: Quoting,
    line_start: usize,
    json: json::Nesting,
    html: html::Nesting,
}

impl Layout {
    pub fn new(is_rendered: bool) -> Self {
        Self { is_rendered, ..Self::default() }
    }

    /// The next piece, if it is letters whose end needs no thought, as most are. One space after them is
    /// passed over too.
    #[inline(always)]
    pub fn next_letters(&mut self, text: &str, is_final: bool) -> Option<(Letters, bool)> {
        let (text, at) = (text.as_bytes(), self.at);
        let is_in_prose = matches!(self.place, Place::TextStart | Place::InLine) && !self.json.is_in_key;
        if !is_in_prose || !text.get(at)?.is_ascii_alphabetic() {
            return None;
        }
        let letters = Letters::at(text, at);
        let end = at + usize::from(letters.count);
        let has_space = match text.get(end) {
            Some(b' ') => true,
            Some(b':' | b'.') if markdown::may_begin_url(letters) => return None,
            None if !is_final => return None,
            _ => false,
        };
        (self.at, self.place) = (end + usize::from(has_space), Place::InLine);
        Some((letters, has_space))
    }

    /// The next piece, or `None` until more has arrived. Each call's `text` must begin with the last one's.
    #[inline]
    pub fn next(&mut self, text: &str, is_final: bool) -> Option<(Shown, Span)> {
        let mut cursor = Cursor { text, at: self.at, is_final, quoting: self.quoting };
        cursor.rest().first()?;
        let shown = self.read(&mut cursor).ok()?;
        Some((shown, Span::new(std::mem::replace(&mut self.at, cursor.at), cursor.at)))
    }

    /// It is asked again when more has arrived, so it changes nothing before its last look ahead.
    #[inline]
    fn read(&mut self, cursor: &mut Cursor) -> Ahead<Shown> {
        let is_at_letter = cursor.rest().first().is_some_and(u8::is_ascii_alphabetic);
        match self.place {
            Place::InLine if is_at_letter => self.letters(cursor),
            Place::InLine => self.sign(cursor),
            Place::TextStart if is_at_letter => {
                self.place = Place::InLine;
                self.letters(cursor)
            }
            Place::TextStart => {
                self.quoting =
                    if cursor.rest().starts_with(b"\"") { Quoting::Escaped } else { Quoting::None };
                Ok(self.enter(Place::LineStart, Shown::Nothing))
            }
            Place::LineStart => self.line_start(cursor),
            Place::Hump => Ok(self.enter(Place::InLine, Shown::Char(' '))),
            Place::InUrl => self.url(cursor),
            Place::InJson => self.json(cursor),
            Place::InScalar => self.scalar(cursor),
            Place::HeaderEnd => Ok(self.enter(Place::InLine, Shown::Mark(Mark::HeaderEnd))),
        }
    }

    fn enter(&mut self, place: Place, shown: Shown) -> Shown {
        self.place = place;
        shown
    }

    fn letters(&mut self, cursor: &mut Cursor) -> Ahead<Shown> {
        if self.json.is_in_key {
            return self.key_letters(cursor);
        }
        let rest = cursor.rest();
        let letters = Letters::at(cursor.text.as_bytes(), cursor.at);
        let length = usize::from(letters.count);
        cursor.at += length;
        match rest.get(length) {
            Some(b':' | b'.') if markdown::begins_url(rest.split_at(length).0, *cursor)? => {
                Ok(self.enter(Place::InUrl, Shown::Nothing))
            }
            _ => cursor.peek().map(|_| Shown::Letters(letters)),
        }
    }

    #[inline]
    fn sign(&mut self, cursor: &mut Cursor) -> Ahead<Shown> {
        let before = *cursor;
        let Some(ch) = cursor.next()? else { return Ok(self.end_string(cursor)) };
        let after = *cursor;
        let shown = match ch {
            '\n' | '\u{85}' | '\u{2028}' | '\u{2029}' => Some(self.line_end()),
            '&' => html::entity(cursor)?,
            '<' => self.tag(cursor)?,
            '{' | '[' if self.quoting != Quoting::String && json::begins(before)? => {
                *cursor = before;
                self.quoting = Quoting::None;
                Some(self.enter(Place::InJson, Shown::Nothing))
            }
            '[' | ']' | '!' => self.link(ch, cursor)?,
            '~' if self.is_rendered => markdown::struck_out(cursor)?,
            '|' if self.is_rendered => self.cell_edge(before, after)?,
            '_' if self.json.is_in_key => Some(Shown::Char(' ')),
            _ => None,
        };
        Ok(shown.unwrap_or_else(|| {
            *cursor = after;
            Shown::Char(ch)
        }))
    }

    fn line_end(&mut self) -> Shown {
        match self.html.is_in_table {
            true => Shown::Char(' '),
            false => self.enter(Place::LineStart, Shown::Char('\n')),
        }
    }
}
