//! HTML's entities and tags, as a browser shows them.

use super::markdown::MAX_LOOK_AHEAD;
use super::{Layout, Mark, Place, Shown};
use crate::text::cursor::{Ahead, Cursor};
use crate::text::fold::SOFT_HYPHEN;

/// Longer than any entity or tag below, and than most attributes' names.
const MAX_NAME: usize = 24;
const MAX_ATTRIBUTES: usize = 8;
/// A customer can be shown these attributes' values.
const SHOWN_ATTRIBUTES: [&str; 3] = ["alt", "title", "aria-label"];

const ENTITIES: [(&str, char); 25] = [
    ("amp", '&'),
    ("lt", '<'),
    ("gt", '>'),
    ("quot", '"'),
    ("apos", '\''),
    ("lsquo", '\''),
    ("rsquo", '\''),
    ("nbsp", ' '),
    ("ensp", ' '),
    ("emsp", ' '),
    ("thinsp", ' '),
    ("hairsp", ' '),
    ("hyphen", '-'),
    ("dash", '-'),
    ("ndash", '-'),
    ("mdash", '-'),
    ("minus", '-'),
    ("shy", SOFT_HYPHEN),
    ("zwj", '\u{200d}'),
    ("zwnj", '\u{200c}'),
    ("ZeroWidthSpace", '\u{200b}'),
    ("lrm", '\u{200e}'),
    ("rlm", '\u{200f}'),
    ("szlig", 'ß'),
    ("oelig", 'œ'),
];

/// `&eacute;` and its kin are a letter and the name of an accent.
const ACCENTS: [&str; 7] = ["acute", "grave", "circ", "uml", "tilde", "cedil", "ring"];

#[derive(Debug, Default)]
pub struct Nesting {
    lists: u32,
    pub is_in_table: bool,
    is_in_header: bool,
}

#[derive(Clone, Copy)]
enum Element {
    Inline,
    Struck,
    Break,
    Block,
    Heading,
    List,
    Item,
    Table,
    Row,
    Cell { is_header: bool },
}

fn element(name: &str) -> Option<Element> {
    Some(match name.to_ascii_lowercase().as_str() {
        "a" | "abbr" | "b" | "big" | "cite" | "code" | "em" | "font" | "i" | "img" | "ins" | "kbd"
        | "label" | "mark" | "q" | "small" | "span" | "strong" | "sub" | "sup" | "tbody" | "tfoot"
        | "thead" | "u" | "wbr" => Element::Inline,
        "s" | "del" | "strike" => Element::Struck,
        "br" => Element::Break,
        "p" | "div" | "hr" | "blockquote" | "section" | "details" | "pre" | "dl" | "dd" => Element::Block,
        "h1" | "h2" | "h3" | "h4" | "h5" | "h6" | "dt" | "summary" | "caption" => Element::Heading,
        "ul" | "ol" => Element::List,
        "li" => Element::Item,
        "table" => Element::Table,
        "tr" => Element::Row,
        "td" => Element::Cell { is_header: false },
        "th" => Element::Cell { is_header: true },
        _ => return None,
    })
}

impl Layout {
    /// Reads what follows a `<`.
    pub(super) fn tag(&mut self, cursor: &mut Cursor) -> Ahead<Option<Shown>> {
        let closes = cursor.eat("/")?;
        let name = cursor.take(MAX_NAME, |ch| ch.is_ascii_alphanumeric())?;
        let Some(element) = element(name) else { return Ok(None) };
        let name_end = cursor.at;
        if !attributes(cursor)? {
            return Ok(None);
        }
        let html = &mut self.html;
        let mark = match element {
            Element::Struck if self.is_rendered && !closes => {
                let mut ahead = *cursor;
                ahead.take(MAX_LOOK_AHEAD, |ch| ch != '<')?;
                if ahead.eat("</")? && ahead.eat(name)? && ahead.eat(">")? {
                    *cursor = ahead;
                }
                None
            }
            Element::Inline | Element::Struck => None,
            Element::Break => return Ok(Some(self.line_end())),
            Element::Table => {
                html.is_in_table = !closes && self.is_rendered;
                Some(Mark::Paragraph)
            }
            Element::Row if html.is_in_table => {
                if closes && html.is_in_header {
                    self.place = Place::HeaderEnd;
                }
                html.is_in_header = true;
                Some(Mark::Line)
            }
            Element::Cell { is_header } if html.is_in_table && !closes => {
                html.is_in_header &= is_header;
                Some(Mark::Cell)
            }
            Element::Row | Element::Cell { .. } => return Ok(Some(Shown::Char(' '))),
            _ if html.is_in_table => return Ok(Some(Shown::Char(' '))),
            Element::List => {
                html.lists = if closes { html.lists.saturating_sub(1) } else { html.lists + 1 };
                Some(Mark::Paragraph)
            }
            Element::Item if !closes => Some(Mark::Item { depth: html.lists.max(1) }),
            Element::Heading if !closes => Some(Mark::Heading),
            Element::Block | Element::Item | Element::Heading => Some(Mark::Paragraph),
        };
        let is_bare = cursor.at - name_end <= " />".len();
        Ok(Some(mark.map_or(if is_bare { Shown::Tag } else { Shown::Nothing }, Shown::Mark)))
    }
}

/// Moves past attributes and the end of the tag. With a bare word among them it is prose, as in
/// `<a nut-free bun>`. So is a tag with words in an attribute that is shown.
fn attributes(cursor: &mut Cursor) -> Ahead<bool> {
    for _ in 0..=MAX_ATTRIBUTES {
        cursor.take(MAX_NAME, |ch| ch.is_ascii_whitespace())?;
        if cursor.eat(">")? || cursor.eat("/>")? {
            return Ok(true);
        }
        let name = cursor.take(MAX_NAME, |ch| ch.is_ascii_alphanumeric() || ch == '-')?;
        if name.is_empty() || !cursor.eat("=")? {
            break;
        }
        let quote = cursor.next_if(|ch| matches!(ch, '"' | '\''))?;
        let is_inside = |ch| quote.map_or(!matches!(ch, ' ' | '>'), |quote| ch != quote) && ch != '<';
        let value = cursor.take(MAX_LOOK_AHEAD, is_inside)?;
        let is_shown = SHOWN_ATTRIBUTES.iter().any(|shown| name.eq_ignore_ascii_case(shown));
        if (is_shown && value.contains([' ', '-'])) || (quote.is_some() && cursor.next()? != quote) {
            break;
        }
    }
    Ok(false)
}

/// Reads what follows a `&`.
pub fn entity(cursor: &mut Cursor) -> Ahead<Option<Shown>> {
    let is_number = cursor.eat("#")?;
    let name = cursor.take(MAX_NAME, |ch| ch.is_ascii_alphanumeric())?;
    if !cursor.eat(";")? {
        return Ok(None);
    }
    if is_number {
        let code = match name.strip_prefix(['x', 'X']) {
            Some(hex) => u32::from_str_radix(hex, 16),
            None => name.parse(),
        };
        return Ok(code.ok().and_then(char::from_u32).map(Shown::Char));
    }
    let named = ENTITIES.iter().find(|(known, _)| *known == name).map(|(_, ch)| Shown::Char(*ch));
    let mut rest = name.chars();
    Ok(named.or_else(|| rest.next().filter(|_| ACCENTS.contains(&rest.as_str())).map(Shown::Accented)))
}
