//! Lines, lists, links, tables and struck-out words.

use super::{Layout, Mark, Place, Shown};
use crate::text::cursor::{Ahead, Cursor};
use crate::text::letters::Letters;
use crate::text::lexicon::Key;

const MAX_INDENT: usize = 64;
/// Of a link's text, struck-out words and the line under a table's header.
pub const MAX_LOOK_AHEAD: usize = 300;
/// A shorter line was ended on purpose. Letters outside ASCII take more bytes for their width.
const MIN_WRAPPED_BYTES: usize = 24;

impl Layout {
    pub(super) fn line_start(&mut self, cursor: &mut Cursor) -> Ahead<Shown> {
        let start = cursor.at;
        let indent = cursor.take(MAX_INDENT, |ch| matches!(ch, ' ' | '\t' | '\r' | '>'))?.len() as u32;
        let mark = match cursor.peek()? {
            None | Some('\n') => Mark::Paragraph,
            Some(first) => match block(cursor, indent)? {
                Some(mark) => mark,
                None if self.wraps(start - self.line_start, first) => Mark::Wrap,
                None => Mark::Line,
            },
        };
        self.line_start = cursor.at;
        Ok(self.enter(Place::InLine, Shown::Mark(mark)))
    }

    /// Customers start short lines in lower case, and a wrapped reply can go on with a capital.
    fn wraps(&self, width: usize, next: char) -> bool {
        let is_full = width > MIN_WRAPPED_BYTES * if next < '\u{500}' { 1 } else { 2 };
        match self.is_rendered {
            true => next.is_ascii_lowercase() || (is_full && next != '|'),
            false => is_full && !next.is_ascii_uppercase(),
        }
    }

    /// The brackets of `[text](url)`, `![text](url)` and `[text][name]`.
    pub(super) fn link(&mut self, ch: char, cursor: &mut Cursor) -> Ahead<Option<Shown>> {
        if ch == ']' && cursor.eat("(")? {
            return Ok(Some(self.enter(Place::InUrl, Shown::Nothing)));
        }
        let is_markup = match ch {
            ']' if cursor.eat("[")? => {
                cursor.take(8, |ch| ch.is_ascii_digit())?;
                cursor.eat("]")?
            }
            ']' => false,
            '!' if !cursor.eat("[")? => false,
            _ => {
                let mut ahead = *cursor;
                ahead.take(MAX_LOOK_AHEAD, |ch| !matches!(ch, '[' | ']'))?;
                ahead.eat("](")? || ahead.eat("][")?
            }
        };
        Ok(is_markup.then_some(Shown::Nothing))
    }

    /// Passes over a URL, and the bracket that closes it.
    pub(super) fn url(&mut self, cursor: &mut Cursor) -> Ahead<Shown> {
        let is_part = |ch: char| ch.is_ascii_graphic() && !matches!(ch, ')' | '"' | '<' | '>' | '|');
        let is_stop = |ch: char| matches!(ch, '.' | ',' | ';' | ':' | '!' | '?');
        let mut ahead = *cursor;
        let goes_on = !ahead.take(16, |ch| is_part(ch) && !is_stop(ch))?.is_empty()
            || (ahead.next_if(is_stop)?.is_some() && ahead.peek()?.is_some_and(is_part));
        if goes_on {
            *cursor = ahead;
            return Ok(Shown::Nothing);
        }
        cursor.eat(")")?;
        Ok(self.enter(Place::InLine, Shown::Nothing))
    }

    pub(super) fn cell_edge(&self, before: Cursor, after: Cursor) -> Ahead<Option<Shown>> {
        let bytes = before.text.as_bytes();
        let is_edge = bytes.get(self.line_start) == Some(&b'|')
            || (bytes.get(before.at.wrapping_sub(1)) == Some(&b' ') && after.peek()? == Some(' '));
        Ok(is_edge.then_some(Shown::Mark(Mark::Cell)))
    }
}

/// Moves past what begins a block, if the line does begin one.
fn block(cursor: &mut Cursor, indent: u32) -> Ahead<Option<Mark>> {
    let mut ahead = *cursor;
    let rule = ahead.take(MAX_LOOK_AHEAD, |ch| is_dash(ch) || matches!(ch, '|' | ':' | '=' | ' ' | '\r'))?;
    let dashes = rule.chars().filter(|ch| is_dash(*ch)).count();
    let is_rule = dashes >= 2 || (dashes == 1 && rule.contains('|'));
    let item = Mark::Item { depth: indent + 1 };
    let mark = if is_rule && matches!(ahead.peek()?, None | Some('\n')) {
        Some(if rule.contains('|') { Mark::HeaderEnd } else { Mark::Paragraph })
    } else {
        ahead = *cursor;
        match ahead.next()? {
            Some('•' | '・' | '◦' | '▪' | '●' | '‣') => Some(item),
            Some(ch) if is_dash(ch) || matches!(ch, '*' | '+' | '·') => ahead.eat(" ")?.then_some(item),
            Some('0'..='9') => {
                ahead.take(2, |ch| ch.is_ascii_digit())?;
                (ahead.eat(". ")? || ahead.eat(") ")? || ahead.eat("、")?).then_some(item)
            }
            Some('#') => {
                ahead.take(5, |ch| ch == '#')?;
                ahead.eat(" ")?.then_some(Mark::Heading)
            }
            Some('`') if ahead.eat("``")? => {
                ahead.eat("json")?;
                Some(Mark::Paragraph)
            }
            _ => None,
        }
    };
    if mark.is_some() {
        *cursor = ahead;
    }
    Ok(mark)
}

fn is_dash(ch: char) -> bool {
    matches!(ch, '-' | '\u{2010}'..='\u{2015}' | '−' | '﹣' | '－')
}

#[inline]
pub fn may_begin_url(letters: Letters) -> bool {
    // A key is in the singular, so "https" has that of "http".
    [Key::of(b"http"), Key::of(b"www")].contains(&letters.key)
}

pub fn begins_url(letters: &[u8], mut after: Cursor) -> Ahead<bool> {
    let is = |word: &str| letters.eq_ignore_ascii_case(word.as_bytes());
    Ok(((is("http") || is("https")) && after.eat("://")?) || (is("www") && after.eat(".")?))
}

/// Moves past `~words~~`, which follows a tilde.
pub fn struck_out(cursor: &mut Cursor) -> Ahead<Option<Shown>> {
    if !cursor.eat("~")? {
        return Ok(None);
    }
    let words = cursor.take(MAX_LOOK_AHEAD, |ch| !matches!(ch, '~' | '\n'))?;
    // Markdown leaves tildes with a space inside them as they are.
    let is_struck = !words.is_empty() && words.trim_ascii() == words && cursor.eat("~~")?;
    Ok(is_struck.then_some(Shown::Nothing))
}
