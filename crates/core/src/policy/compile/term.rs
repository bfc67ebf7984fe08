//! The syntax of terms: alternatives, wildcards and marks.

use super::diagnostic::Problem;
use crate::engine::tables::{MAX_TERM_WORDS, word};
use crate::text::fold::{Kind, fold};
use crate::text::lexicon::{Lexicon, singular};
use crate::text::spelling::{Fit, GRAM, MIN_NEAR_LETTERS};
use crate::text::tokenizer::{Break, Sink, Tokenizer, Word};
use crate::text::{Span, written};

pub const MAX_TEXT_BYTES: usize = 2000;
const MAX_ALTERNATIVES: usize = 5000;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Term {
    Set(String),
    Words { words: Vec<String>, needs: u8 },
    Pattern { text: String, fit: Fit },
}

fn bad(text: &str, why: &str, remedy: &str) -> Problem {
    Problem::error("bad_term", format!("the term `{text}` {why}"), remedy)
}

/// Every term that one entry of a set, or one part of a phrase, stands for.
pub fn parse(source: &str) -> Result<Vec<Term>, Problem> {
    if source.len() > MAX_TEXT_BYTES {
        return Err(Problem::too_large("the length of this term in bytes", MAX_TEXT_BYTES));
    }
    let mut rest = source.chars();
    let (alternatives, closed) = expand(&mut rest, 0)?;
    if closed || rest.next().is_some() {
        return Err(unbalanced());
    }
    let mut terms = Vec::new();
    for alternative in &alternatives {
        parse_one(alternative.trim(), &mut terms)?;
    }
    Ok(terms)
}

fn unbalanced() -> Problem {
    Problem::error("bad_term", "the brackets here do not pair up", "write alternatives as (one|two)")
}

/// Writes out `a(b|c)` as `ab` and `ac`, up to a closing bracket, and says whether it met one.
fn expand(rest: &mut std::str::Chars<'_>, depth: usize) -> Result<(Vec<String>, bool), Problem> {
    let (mut done, mut open) = (Vec::new(), vec![String::new()]);
    let mut closed = false;
    while let Some(ch) = rest.next() {
        match ch {
            ')' => {
                closed = true;
                break;
            }
            '|' => done.append(&mut std::mem::replace(&mut open, vec![String::new()])),
            '(' if depth == 8 => return Err(Problem::too_large("the nesting of brackets", depth)),
            '(' => {
                let (inner, true) = expand(rest, depth + 1)? else { return Err(unbalanced()) };
                if done.len() + open.len() * inner.len() > MAX_ALTERNATIVES {
                    return Err(Problem::too_large("the number of alternatives here", MAX_ALTERNATIVES));
                }
                open = open
                    .iter()
                    .flat_map(|head| inner.iter().map(move |tail| format!("{head}{tail}")))
                    .collect();
            }
            _ => open.iter_mut().for_each(|text| text.push(ch)),
        }
    }
    if closed && done.is_empty() {
        open.push(String::new());
    }
    done.append(&mut open);
    Ok((done, closed))
}

fn parse_one(text: &str, terms: &mut Vec<Term>) -> Result<(), Problem> {
    if let Some(name) = text.strip_prefix('{').and_then(|rest| rest.strip_suffix('}'))
        && !name.contains(['{', '}'])
    {
        terms.push(Term::Set(name.into()));
    } else if text.contains(['{', '}']) {
        return Err(bad(
            text,
            "has a set among other words",
            "cite the set as a part of its own in a phrase",
        ));
    } else if word::RESERVED.contains(&text) {
        let marks: &[&str] = if text == "$" { &[",", ".", "?", "$"] } else { &[text] };
        terms.extend(marks.iter().map(|mark| Term::Words { words: vec![mark.to_string()], needs: 0 }));
    } else if let Some(symbol) = lone_symbol(text) {
        terms.push(Term::Words { words: vec![symbol.into()], needs: 0 });
    } else if text.contains(['*', '~']) {
        parse_pattern(text, terms)?;
    } else {
        let marked = |has_mark: bool, need: u8| if has_mark { need } else { 0 };
        let needs = marked(text.starts_with('='), written::ACCENTED)
            | marked(text.trim_start_matches('=').starts_with('<'), written::STARTS_WORD)
            | marked(text.ends_with('>'), written::ENDS_WORD);
        push_with_plural(words_of(text.trim_matches(['=', '<', '>']))?, needs, terms);
    }
    Ok(())
}

/// An emoji or a tick is a term by itself, and no part of a longer one.
fn lone_symbol(text: &str) -> Option<char> {
    let mut visible = text.chars().flat_map(fold).filter(|folded| folded.is_visible());
    let symbol = visible.next().filter(|folded| folded.kind == Kind::Symbol && !folded.ch.is_ascii())?;
    visible.next().is_none().then_some(symbol.ch)
}

/// Dropping the "s" leaves "allergie" of "allergies" and "peache" of "peaches".
pub fn push_with_plural(words: Vec<String>, needs: u8, terms: &mut Vec<Term>) {
    if let Some((last, before)) = words.split_last().filter(|(last, _)| last.len() >= 4) {
        let plural = match last.strip_suffix('y') {
            Some(stem) if stem.ends_with(['r', 'g', 'v', 'b', 't', 'n', 'p']) => Some(format!("{stem}ie")),
            _ => ["ch", "sh", "ato", "ngo"].iter().any(|end| last.ends_with(end)).then(|| format!("{last}e")),
        };
        terms.extend(plural.map(|plural| Term::Words { words: [before, &[plural]].concat(), needs }));
    }
    terms.push(Term::Words { words, needs });
}

fn parse_pattern(text: &str, terms: &mut Vec<Term>) -> Result<(), Problem> {
    let (fit, stem) = match (text.strip_prefix('~'), text.strip_prefix('*'), text.strip_suffix('*')) {
        (Some(stem), _, _) => (Fit::Near, stem),
        (_, Some(stem), Some(_)) => (Fit::Infix, stem.strip_suffix('*').unwrap_or(stem)),
        (_, Some(stem), None) => (Fit::Suffix, stem),
        (_, None, stem) => (Fit::Prefix, stem.unwrap_or(text)),
    };
    let folded = || stem.chars().flat_map(fold).filter(|folded| folded.is_visible());
    if folded().any(|folded| folded.kind != Kind::Letter) {
        let remedy = "put `*` at the ends, or `~` at the start, of one word of letters; in a phrase each word can have its own";
        return Err(bad(text, "has a wildcard that cannot be used", remedy));
    }
    let stem: String = folded().map(|folded| folded.ch).collect();
    let shortest = if fit == Fit::Near { MIN_NEAR_LETTERS } else { GRAM + 1 };
    if stem.len() < shortest {
        let remedy = format!("give it {shortest} letters or more, or list its forms");
        return Err(bad(text, "is too short for a wildcard", &remedy));
    }
    // Words are matched in the singular, so a stem that can end one must lose its "s" too.
    let in_singular = String::from_utf8_lossy(singular(stem.as_bytes())).into_owned();
    let pattern = |text, fit| Term::Pattern { text, fit };
    match fit {
        Fit::Near => {
            push_with_plural(vec![in_singular.clone()], 0, terms);
            terms.push(pattern(in_singular, fit));
        }
        Fit::Suffix => terms.push(pattern(in_singular, fit)),
        _ if in_singular == stem => terms.push(pattern(stem, fit)),
        Fit::Prefix => terms.extend([Term::Words { words: vec![in_singular], needs: 0 }, pattern(stem, fit)]),
        Fit::Infix => terms.extend([pattern(in_singular, Fit::Suffix), pattern(stem, fit)]),
    }
    Ok(())
}

/// Literal text as the tokenizer will read it.
pub fn words_of(text: &str) -> Result<Vec<String>, Problem> {
    #[derive(Default)]
    struct Words(Vec<String>, Lexicon);

    impl Sink for Words {
        fn lexicon(&self) -> &Lexicon {
            &self.1
        }

        fn word(&mut self, word: Word<'_>) {
            self.0.push(String::from_utf8_lossy(word.spelling).into_owned());
        }

        fn punctuation(&mut self, kind: Break, _: Span) {
            self.0.extend(word::RESERVED.get(word::of(kind) as usize).map(|mark| mark.to_string()));
        }
    }

    let (mut tokenizer, mut sink) = (Tokenizer::default(), Words::default());
    text.chars().flat_map(fold).for_each(|folded| tokenizer.feed(folded, Span::default(), &mut sink));
    tokenizer.finish(&mut sink);
    match sink.0.len() {
        0 => {
            Err(bad(text, "has no words", "remove it, or the empty alternative; match symbols with a regex"))
        }
        1..=MAX_TERM_WORDS => Ok(sink.0),
        _ => Err(Problem::too_large("the number of words here", MAX_TERM_WORDS)),
    }
}
