//! Reads HTML entities and inline tags as a browser would show them.

use smallvec::SmallVec;

use super::Span;

/// Stands in for a tag: it may sit inside a word, and is no sign of hidden text.
pub const SOFT_HYPHEN: char = '\u{ad}';

/// Longer than any entity or tag below.
const MAX_LENGTH: usize = 18;

const INLINE_TAGS: [&str; 14] =
    ["b", "i", "u", "s", "em", "strong", "span", "mark", "code", "small", "sub", "sup", "ins", "wbr"];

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
const ANY_ACCENT: char = '\u{301}';

/// Holds what may be the start of an entity or tag until it is known.
#[derive(Debug, Default)]
pub struct Markup {
    held: SmallVec<[u8; MAX_LENGTH]>,
    start: u32,
}

impl Markup {
    #[inline]
    pub fn held_from(&self) -> Option<u32> {
        (!self.held.is_empty()).then_some(self.start)
    }

    #[inline]
    pub fn feed(&mut self, ch: char, span: Span, emit: &mut impl FnMut(char, Span)) {
        if !self.held.is_empty() && self.extend(ch, span, emit) {
            return;
        }
        if ch == '&' || ch == '<' {
            self.start = span.start;
            self.held.push(ch as u8);
        } else {
            emit(ch, span);
        }
    }

    /// Whether `ch` was taken as part of the markup.
    #[cold]
    fn extend(&mut self, ch: char, span: Span, emit: &mut impl FnMut(char, Span)) -> bool {
        let is_bare = self.held.len() == 1;
        let in_tag = self.held.first() == Some(&b'<');
        let continues = ch.is_ascii_alphanumeric()
            || (ch == '#' && is_bare)
            || (in_tag && (ch == '/' || (ch == ' ' && !is_bare)));
        if continues && self.held.len() < MAX_LENGTH {
            self.held.push(ch as u8);
            return true;
        }
        let name = self.held.get(1..).and_then(|name| str::from_utf8(name).ok()).unwrap_or("");
        let shown = match ch {
            '>' if in_tag => tag(name).map(|ch| (ch, None)),
            ';' if !in_tag => entity(name),
            _ => None,
        };
        let Some((first, accent)) = shown else {
            self.flush(emit);
            return false;
        };
        let whole = Span { start: self.start, end: span.end };
        [first].into_iter().chain(accent).for_each(|ch| emit(ch, whole));
        self.held.clear();
        true
    }

    /// Passes on what is held as plain text.
    #[inline]
    pub fn flush(&mut self, emit: &mut impl FnMut(char, Span)) {
        for (start, byte) in (self.start..).zip(&self.held) {
            emit(char::from(*byte), Span { start, end: start + 1 });
        }
        self.held.clear();
    }
}

fn tag(inside: &str) -> Option<char> {
    let name = inside.trim_matches(['/', ' ']);
    if name.eq_ignore_ascii_case("br") {
        return Some('\n');
    }
    INLINE_TAGS.iter().any(|tag| name.eq_ignore_ascii_case(tag)).then_some(SOFT_HYPHEN)
}

fn entity(name: &str) -> Option<(char, Option<char>)> {
    if let Some(number) = name.strip_prefix('#') {
        let code = match number.strip_prefix(['x', 'X']) {
            Some(hex) => u32::from_str_radix(hex, 16),
            None => number.parse(),
        };
        return Some((char::from_u32(code.ok()?)?, None));
    }
    if let Some((_, ch)) = ENTITIES.iter().find(|(known, _)| *known == name) {
        return Some((*ch, None));
    }
    let mut rest = name.chars();
    let letter = rest.next()?;
    ACCENTS.contains(&rest.as_str()).then_some((letter, Some(ANY_ACCENT)))
}
