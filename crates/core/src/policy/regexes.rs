//! Compiles a policy's regexes, and words what is wrong with them.

use super::compile::diagnostic::Problem;
use super::compile::document::Document;
use crate::engine::tables::Tables;
use crate::engine::{Action, Regex, RegexError, Side};

/// The problems lie where `document` writes each regex.
pub fn compile(tables: &Tables, document: &Document) -> (Vec<Regex>, Vec<Problem>) {
    let (mut regexes, mut problems) = (Vec::new(), Vec::new());
    let mut places = document.rule.iter().filter_map(|rule| Some(rule.regex.as_ref()?.span()));
    for source in &tables.regexes {
        let place = places.next().unwrap_or_default();
        let regex = match Regex::new(source, &regexes) {
            Ok(regex) => regex,
            Err(error) => {
                problems.push(problem(error).at(place));
                continue;
            }
        };
        let rule = tables.rules.get(source.rule as usize).filter(|_| regex.spans_words_unbounded);
        if let Some(rule) = rule.filter(|rule| rule.side == Some(Side::Reply) && rule.action != Action::Off) {
            let message =
                format!("once `{}` starts to match, a stream is held to the end of the line", rule.id);
            let remedy = "bound the repeat, as with .{0,30} in place of .*";
            problems.push(Problem::warning("unbounded_hold", message, remedy).at(place.clone()));
        }
        if regex.is_blurred {
            let message = "folding turns accented and look-alike letters into ASCII, so a class here cannot tell them apart";
            problems.push(Problem::warning("blurred_class", message, "add view = \"original\"").at(place));
        }
        regexes.push(regex);
    }
    (regexes, problems)
}

fn problem(error: RegexError) -> Problem {
    let unsupported = |what: &str, remedy| {
        Problem::error("unsupported_regex", format!("{what} cannot run in linear time"), remedy)
    };
    match error {
        RegexError::TooLarge { what, limit } => Problem::too_large(what, limit),
        RegexError::Slashes => Problem::error(
            "bad_regex",
            "this regex has the slashes of a JavaScript literal",
            "drop the slashes and flags; write a real slash at the start as \\/",
        ),
        RegexError::LookAround => unsupported(
            "look-around (a look-ahead or look-behind)",
            "use a phrase with a guard, such as `!not ~1 guaranteed`, or \\b, or an [[exception]]",
        ),
        RegexError::BackReference => {
            unsupported("a back-reference", "write the alternatives out, as in (ab ab|cd cd)")
        }
        RegexError::MatchesEmpty => Problem::error(
            "matches_empty",
            "this regex matches empty text",
            "require at least one visible character, as with + in place of *; the folded view has no invisible ones",
        ),
        RegexError::Invalid(why) => Problem::error(
            "bad_regex",
            format!("this regex is not valid: {why}"),
            "mend it; in TOML, single quotes keep backslashes",
        ),
    }
}
