//! Reads a pattern as JavaScript or Python would.

use regex_syntax::ast::{self, Ast, ErrorKind};

use super::RegexError;

const MAX_PATTERN_BYTES: usize = 4000;

/// Also tells whether it has Python's flag `(?a)`.
pub fn parse(pattern: &str, is_folded: bool) -> Result<(Ast, bool), RegexError> {
    if pattern.len() > MAX_PATTERN_BYTES {
        return Err(RegexError::TooLarge {
            what: "the length of this regex in bytes",
            limit: MAX_PATTERN_BYTES,
        });
    }
    if let Some((_, flags)) = pattern.strip_prefix('/').and_then(|rest| rest.rsplit_once('/'))
        && flags.len() <= 3
        && flags.chars().all(|flag| "gimsuy".contains(flag))
        && (is_folded || !flags.is_empty())
    {
        return Err(RegexError::Slashes);
    }
    let ascii = without_ascii_flag(pattern);
    let pattern = from_dialects(ascii.as_deref().unwrap_or(pattern));
    let parsed =
        ast::parse::ParserBuilder::new().nest_limit(50).empty_min_range(true).build().parse(&pattern);
    let is_named_reference = pattern.contains("(?P=") || pattern.contains(r"\k<");
    let ast = parsed.map_err(|error| match error.kind() {
        ErrorKind::UnsupportedLookAround => RegexError::LookAround,
        kind if is_named_reference || *kind == ErrorKind::UnsupportedBackreference => {
            RegexError::BackReference
        }
        kind => RegexError::Invalid(kind.to_string()),
    })?;
    Ok((ast, ascii.is_some()))
}

fn without_ascii_flag(pattern: &str) -> Option<String> {
    let (flags, rest) = pattern.strip_prefix("(?")?.split_once(')')?;
    let others = flags.replace('a', "");
    let is_flags = others.len() < flags.len() && others.chars().all(|flag| "imsx".contains(flag));
    is_flags.then(|| if others.is_empty() { rest.into() } else { format!("(?{others}){rest}") })
}

/// JavaScript's `[^]` and surrogate pairs, and Python's comments: what each means, and what follows it.
fn foreign_form(text: &str, in_class: bool) -> Option<(String, &str)> {
    if let Some(rest) = text.strip_prefix("[^]").filter(|rest| !in_class && !closes_class(rest)) {
        return Some(("(?s:.)".into(), rest));
    }
    if let Some(comment) = text.strip_prefix("(?#").filter(|_| !in_class) {
        return Some((String::new(), comment.split_once(')')?.1));
    }
    let (high, rest) = code_unit(text).filter(|(unit, _)| (0xD800..0xDC00).contains(unit))?;
    let (low, rest) = code_unit(rest)?;
    Some((char::decode_utf16([high, low]).next()?.ok()?.into(), rest))
}

/// In Python, `[^]x]` is all but a bracket and an x.
fn closes_class(rest: &str) -> bool {
    rest.chars().find(|ch| matches!(ch, '[' | ']')) == Some(']')
}

fn code_unit(text: &str) -> Option<(u16, &str)> {
    let (digits, rest) = text.strip_prefix(r"\u")?.split_at_checked(4)?;
    Some((u16::from_str_radix(digits, 16).ok()?, rest))
}

/// Rewrites what means something else to `regex-syntax` than to JavaScript and Python.
fn from_dialects(pattern: &str) -> String {
    let mut rewritten = String::new();
    let mut chars = pattern.chars();
    let (mut in_class, mut escaped_before) = (false, None);
    let is_category = |escaped: Option<char>| escaped.is_some_and(|ch| "dswDSW".contains(ch));
    loop {
        while let Some((meaning, rest)) = foreign_form(chars.as_str(), in_class) {
            rewritten += &meaning;
            chars = rest.chars();
        }
        let Some(ch) = chars.next() else { return rewritten };
        let escaped = (ch == '\\').then(|| chars.next()).flatten();
        let rest = chars.as_str();
        let is_literal = match ch {
            '[' => in_class && !rest.starts_with(':'),
            '&' | '~' => in_class,
            '-' => {
                let escaped_after = rest.strip_prefix('\\').and_then(|rest| rest.chars().next());
                in_class && (is_category(escaped_before) || is_category(escaped_after))
            }
            '{' => !starts_with_count(rest) && !escaped_before.is_some_and(|ch| "pPux".contains(ch)),
            _ => false,
        };
        match escaped {
            Some(literal @ ('<' | '>')) => rewritten.push(literal),
            Some('Z') => rewritten.push_str(r"\z"),
            Some(other) if !other.is_ascii() => rewritten.push(other),
            _ => rewritten.extend(is_literal.then_some('\\').into_iter().chain([ch]).chain(escaped)),
        }
        (in_class, escaped_before) = (ch == '[' || (in_class && ch != ']'), escaped);
    }
}

/// Whether an opening brace before `rest` begins a repeat, such as `{2,5}`.
fn starts_with_count(rest: &str) -> bool {
    let after = rest.trim_start_matches(|ch: char| ch.is_ascii_digit() || ch == ',');
    after.len() < rest.len() && after.starts_with('}')
}
