//! Reads a pattern as JavaScript or Python would.

use regex_syntax::ast::{self, Ast, ErrorKind};

use super::super::diagnostic::Problem;

const MAX_PATTERN_BYTES: usize = 4000;

pub fn parse(pattern: &str, is_folded: bool) -> Result<Ast, Problem> {
    if pattern.len() > MAX_PATTERN_BYTES {
        return Err(Problem::too_large("the length of this regex in bytes", MAX_PATTERN_BYTES));
    }
    if let Some((_, flags)) = pattern.strip_prefix('/').and_then(|rest| rest.rsplit_once('/'))
        && flags.len() <= 3
        && flags.chars().all(|flag| "gimsuy".contains(flag))
        && (is_folded || !flags.is_empty())
    {
        let remedy = "drop the slashes and flags; write a real slash at the start as \\/";
        return Err(Problem::error(
            "bad_regex",
            "this regex has the slashes of a JavaScript literal",
            remedy,
        ));
    }
    let pattern = from_dialects(pattern);
    let invalid = |why: String| {
        Problem::error(
            "bad_regex",
            format!("this regex is not valid: {why}"),
            "mend it; in TOML, single quotes keep backslashes",
        )
    };
    let parsed =
        ast::parse::ParserBuilder::new().nest_limit(50).empty_min_range(true).build().parse(&pattern);
    parsed.map_err(|error| {
        let unsupported = |what: &str, remedy| {
            Problem::error("unsupported_regex", format!("{what} cannot run in linear time"), remedy)
        };
        let is_named_reference = pattern.contains("(?P=") || pattern.contains(r"\k<");
        match error.kind() {
            ErrorKind::UnsupportedLookAround => unsupported(
                "look-around (a look-ahead or look-behind)",
                "use a phrase with a guard, such as `!not ~1 guaranteed`, or \\b, or an [[exception]]",
            ),
            kind if is_named_reference || *kind == ErrorKind::UnsupportedBackreference => {
                unsupported("a back-reference", "write the alternatives out, as in (ab ab|cd cd)")
            }
            kind => invalid(kind.to_string()),
        }
    })
}

/// Rewrites what means something else to `regex-syntax` than to JavaScript and Python.
fn from_dialects(pattern: &str) -> String {
    let mut rewritten = String::new();
    let mut chars = pattern.chars();
    let (mut in_class, mut escaped_before) = (false, None);
    let is_category = |escaped: Option<char>| escaped.is_some_and(|ch| "dswDSW".contains(ch));
    while let Some(ch) = chars.next() {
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
    rewritten
}

/// Whether an opening brace before `rest` begins a repeat, such as `{2,5}`.
fn starts_with_count(rest: &str) -> bool {
    let after = rest.trim_start_matches(|ch: char| ch.is_ascii_digit() || ch == ',');
    after.len() < rest.len() && after.starts_with('}')
}
