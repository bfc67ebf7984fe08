//! Compiles a pasted regex to an NFA over characters.
//!
//! `regex-syntax` does the parsing. The matching is ours because a stream must know where the
//! earliest possible match starts, which no forward DFA can say.

use regex_syntax::ast::{self, ErrorKind};
use regex_syntax::hir::{self, Class, ClassUnicode, ClassUnicodeRange, Hir, HirKind};

use super::diagnostic::Problem;
use super::sort::sort_by;
use crate::tables::{Instruction, Look, Regex};
use crate::text::fold::fold;

const MAX_PATTERN_BYTES: usize = 4000;
const MAX_STEPS: usize = 2000;
/// Larger classes are negations or whole categories. They hold their folded forms already, and
/// folding `[^a-z]` would put the "e" of "é" back in.
const MAX_FOLDED_CLASS: usize = 3000;

pub struct Compiled {
    pub regex: Regex,
    /// It can repeat without bound over spaces, as `.*` does.
    pub spans_words_unbounded: bool,
}

pub fn compile(pattern: &str, rule: u32, is_folded: bool) -> Result<Compiled, Problem> {
    let regex = Regex { rule, is_folded, program: vec![Instruction::Match], classes: Vec::new() };
    let mut compiled = Compiled { regex, spans_words_unbounded: false };
    let (start, can_be_empty) = compiled.emit(&parse(pattern, is_folded)?, 0)?;
    if can_be_empty {
        let remedy = "require at least one visible character, as with + in place of *; the folded view has no invisible ones";
        return Err(Problem::error("matches_empty", "this regex matches empty text", remedy));
    }
    compiled.push(Instruction::Split(start, start))?;
    Ok(compiled)
}

fn parse(pattern: &str, is_folded: bool) -> Result<Hir, Problem> {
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
    let pattern = from_dialects(pattern)?;
    let invalid = |why: String| {
        Problem::error(
            "bad_regex",
            format!("this regex is not valid: {why}"),
            "mend it; in TOML, single quotes keep backslashes",
        )
    };
    let parsed =
        ast::parse::ParserBuilder::new().nest_limit(50).empty_min_range(true).build().parse(&pattern);
    let parsed = parsed.map_err(|error| {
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
    })?;
    let mut translator = hir::translate::TranslatorBuilder::new().case_insensitive(is_folded).build();
    translator.translate(&pattern, &parsed).map_err(|error| invalid(error.kind().to_string()))
}

/// Their tables would add 20 KB gzipped to the wasm. They are refused by name, because another
/// crate in a build may switch the tables on, and a policy must load everywhere or nowhere.
fn no_properties() -> Problem {
    let remedy = r"use \w, \d or \s, [^\W\d_] for any letter, or a range such as [\u4E00-\u9FFF]";
    Problem::error("unsupported_regex", r"Unicode properties such as \p{L} are not supported", remedy)
}

/// Rewrites the escapes that mean something else to `regex-syntax` than to JavaScript or Python.
fn from_dialects(pattern: &str) -> Result<String, Problem> {
    let mut rewritten = String::new();
    let mut chars = pattern.chars();
    while let Some(ch) = chars.next() {
        match (ch == '\\').then(|| chars.next()).flatten() {
            Some(literal @ ('<' | '>')) => rewritten.push(literal),
            Some('p' | 'P') => return Err(no_properties()),
            Some('Z') => rewritten.push_str(r"\z"),
            Some(other) if !other.is_ascii() => rewritten.push(other),
            escaped => rewritten.extend([ch].into_iter().chain(escaped)),
        }
    }
    Ok(rewritten)
}

fn visible_fold(ch: char) -> impl Iterator<Item = char> {
    fold(ch).filter(|folded| folded.is_visible()).map(|folded| folded.ch)
}

/// Where a piece of the program starts, and whether it can be passed without reading anything.
type Entry = (u32, bool);

impl Compiled {
    fn push(&mut self, instruction: Instruction) -> Result<u32, Problem> {
        if self.regex.program.len() >= MAX_STEPS {
            return Err(Problem::too_large(
                "the size of this regex, with its repeats written out,",
                MAX_STEPS,
            ));
        }
        self.regex.program.push(instruction);
        Ok(self.regex.program.len() as u32 - 1)
    }

    /// Builds backwards, so that every instruction's successor exists already.
    fn emit(&mut self, hir: &Hir, next: u32) -> Result<Entry, Problem> {
        match hir.kind() {
            HirKind::Empty => Ok((next, true)),
            HirKind::Literal(literal) => self.text(&String::from_utf8_lossy(&literal.0), next),
            HirKind::Class(Class::Unicode(class)) => self.class(class.clone(), next),
            HirKind::Class(Class::Bytes(class)) => {
                self.class(class.to_unicode_class().unwrap_or(ClassUnicode::empty()), next)
            }
            HirKind::Look(look) => Ok((self.push(Instruction::Look { look: look_of(*look), next })?, true)),
            HirKind::Capture(capture) => self.emit(&capture.sub, next),
            HirKind::Repetition(repetition) => self.repeat(repetition, next),
            HirKind::Concat(parts) => parts.iter().try_rfold((next, true), |(next, empty), part| {
                self.emit(part, next).map(|(start, can_be_empty)| (start, empty && can_be_empty))
            }),
            HirKind::Alternation(branches) => {
                let entries =
                    branches.iter().map(|branch| self.emit(branch, next)).collect::<Result<_, _>>()?;
                self.either(entries)
            }
        }
    }

    fn either(&mut self, mut entries: Vec<Entry>) -> Result<Entry, Problem> {
        let last = entries.pop().unwrap_or_default();
        entries.into_iter().try_fold(last, |(other, empty), (start, can_be_empty)| {
            Ok((self.push(Instruction::Split(start, other))?, empty || can_be_empty))
        })
    }

    fn text(&mut self, text: &str, next: u32) -> Result<Entry, Problem> {
        let chars: Vec<char> = if self.regex.is_folded {
            text.chars().flat_map(visible_fold).collect()
        } else {
            text.chars().collect()
        };
        let start =
            chars.iter().try_rfold(next, |next, ch| self.push(Instruction::Char { ch: *ch, next }))?;
        Ok((start, chars.is_empty()))
    }

    fn class(&mut self, mut class: ClassUnicode, next: u32) -> Result<Entry, Problem> {
        let mut entries = Vec::new();
        if self.regex.is_folded && class.iter().map(ClassUnicodeRange::len).sum::<usize>() <= MAX_FOLDED_CLASS
        {
            let mut folds: Vec<Vec<char>> = class
                .iter()
                .flat_map(|range| range.start()..=range.end())
                .map(|ch| visible_fold(ch).collect())
                .collect();
            sort_by(&mut folds, Ord::cmp);
            folds.dedup();
            if !folds.is_empty() && folds.iter().all(Vec::is_empty) {
                return Ok((next, true));
            }
            let mut singles = Vec::new();
            for folded in folds {
                match folded.as_slice() {
                    [] => {}
                    [ch] => singles.push(ClassUnicodeRange::new(*ch, *ch)),
                    several => entries.push(self.text(&String::from_iter(several), next)?),
                }
            }
            class = ClassUnicode::new(singles);
        }
        let ranges: Vec<_> = class.iter().map(|range| (range.start(), range.end())).collect();
        let instruction = match ranges.as_slice() {
            [(ch, end)] if ch == end => Instruction::Char { ch: *ch, next },
            _ => {
                let classes = &mut self.regex.classes;
                let class = classes.iter().position(|known| *known == ranges).unwrap_or(classes.len());
                classes.extend((class == classes.len()).then_some(ranges));
                Instruction::Class { class: class as u32, next }
            }
        };
        entries.push((self.push(instruction)?, false));
        self.either(entries)
    }

    fn repeat(&mut self, repetition: &hir::Repetition, next: u32) -> Result<Entry, Problem> {
        let hir::Repetition { min, max, sub, .. } = repetition;
        let mut start = next;
        if let Some(max) = max {
            for _ in *min..*max {
                let (body, _) = self.emit(sub, start)?;
                start = self.push(Instruction::Split(body, next))?;
            }
        } else {
            start = self.push(Instruction::Match)?;
            let (body, _) = self.emit(sub, start)?;
            self.regex
                .program
                .get_mut(start as usize)
                .into_iter()
                .for_each(|fork| *fork = Instruction::Split(body, next));
            self.spans_words_unbounded |= self.loop_reads(start, ' ') && self.loop_reads(start, 'e');
        }
        let mut can_be_empty = true;
        for _ in 0..*min {
            let before = start;
            (start, can_be_empty) = self.emit(sub, start)?;
            if start == before {
                break;
            }
        }
        Ok((start, can_be_empty))
    }

    fn loop_reads(&self, from: u32, wanted: char) -> bool {
        self.regex
            .program
            .iter()
            .skip(from as usize)
            .any(|instruction| self.regex.step(*instruction, wanted).is_some())
    }
}

fn look_of(look: hir::Look) -> Look {
    use hir::Look::*;
    match look {
        Start => Look::TextStart,
        End => Look::TextEnd,
        StartLF | StartCRLF => Look::LineStart,
        EndLF | EndCRLF => Look::LineEnd,
        WordAsciiNegate | WordUnicodeNegate => Look::NotWordEdge,
        _ => Look::WordEdge,
    }
}
