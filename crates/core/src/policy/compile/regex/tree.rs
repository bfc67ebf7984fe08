//! Resolves a pattern's flags, classes and folding.
//!
//! The translator of `regex-syntax` is not used. Its Unicode tables would add 40 KB gzipped to the
//! wasm, and the fold table must be the only source of character classes.

use std::cell::Cell;

use regex_syntax::ast::{
    AssertionKind, Ast, ClassPerl, ClassPerlKind, ClassSet, ClassSetItem, Flag, Flags, RepetitionKind,
    RepetitionRange,
};

use super::super::diagnostic::Problem;
use crate::engine::tables::{Class, Look};
use crate::text::fold::{Kind, fold};

/// Past this many characters, a class is taken to hold its folded forms already.
const MAX_FOLDED_CHARS: u32 = 3000;

pub enum Tree {
    Char(char),
    Class(Class),
    Look(Look),
    Repeat { min: u32, max: Option<u32>, body: Box<Self> },
    Sequence(Vec<Self>),
    Either(Vec<Self>),
}

#[derive(Clone, Copy)]
pub struct Mode<'a> {
    /// Set by a class that is meant to tell other letters from ASCII ones, which folding undoes.
    is_blurred: &'a Cell<bool>,
    is_folded: bool,
    ignores_case: bool,
    is_multi_line: bool,
    dot_crosses_lines: bool,
}

fn unsupported(message: &str, remedy: &str) -> Problem {
    Problem::error("unsupported_regex", message, remedy)
}

fn no_properties() -> Problem {
    let remedy = r"use \w, \d or \s, [^\W\d_] for any letter, or a range such as [\u4E00-\u9FFF]";
    unsupported(r"Unicode properties such as \p{L} are not supported", remedy)
}

fn no_nesting() -> Problem {
    unsupported(
        "a class inside a class, or with && or --, is not supported",
        r"write [, & and - as \[, \& and \-",
    )
}

fn categories(class: &ClassPerl) -> u8 {
    let bits = match class.kind {
        ClassPerlKind::Digit => Class::DIGIT,
        ClassPerlKind::Space => Class::SPACE,
        ClassPerlKind::Word => Class::DIGIT | Class::LETTER,
    };
    if class.negated { !bits } else { bits }
}

fn gather(item: &ClassSetItem, class: &mut Class) -> Result<(), Problem> {
    match item {
        ClassSetItem::Empty(_) => {}
        ClassSetItem::Literal(literal) => class.ranges.push((literal.c, literal.c)),
        ClassSetItem::Range(range) => class.ranges.push((range.start.c, range.end.c)),
        ClassSetItem::Perl(perl) => class.categories |= categories(perl),
        ClassSetItem::Union(union) => union.items.iter().try_for_each(|item| gather(item, class))?,
        ClassSetItem::Unicode(_) => return Err(no_properties()),
        ClassSetItem::Ascii(_) | ClassSetItem::Bracketed(_) => return Err(no_nesting()),
    }
    Ok(())
}

fn visible_fold(ch: char) -> Vec<char> {
    fold(ch).filter(|folded| folded.is_visible()).map(|folded| folded.ch).collect()
}

fn merged(mut ranges: Vec<(char, char)>) -> Vec<(char, char)> {
    ranges.sort();
    ranges.dedup_by(|(first, last), (_, end)| {
        let touches = *first as u32 <= *end as u32 + 1;
        if touches {
            *end = (*end).max(*last);
        }
        touches
    });
    ranges
}

impl<'a> Mode<'a> {
    pub fn new(is_folded: bool, is_blurred: &'a Cell<bool>) -> Self {
        Self { is_blurred, is_folded, ignores_case: false, is_multi_line: false, dot_crosses_lines: false }
    }

    /// A flag that is set on its own holds for the rest of its group, so this changes `self`.
    pub fn resolve(&mut self, ast: &Ast) -> Result<Tree, Problem> {
        Ok(match ast {
            Ast::Empty(_) => Tree::Sequence(Vec::new()),
            Ast::Flags(set) => {
                self.set(&set.flags);
                Tree::Sequence(Vec::new())
            }
            Ast::Literal(literal) => {
                self.class(Class { ranges: vec![(literal.c, literal.c)], ..Class::default() })?
            }
            Ast::Dot(_) => {
                let ranges = if self.dot_crosses_lines { Vec::new() } else { vec![('\n', '\n')] };
                Tree::Class(Class { ranges, categories: 0, is_negated: true })
            }
            Ast::Assertion(assertion) => Tree::Look(self.look(&assertion.kind)),
            Ast::ClassUnicode(_) => return Err(no_properties()),
            Ast::ClassPerl(perl) => Tree::Class(Class { categories: categories(perl), ..Class::default() }),
            Ast::ClassBracketed(bracketed) => {
                let ClassSet::Item(item) = &bracketed.kind else { return Err(no_nesting()) };
                let mut class = Class { is_negated: bracketed.negated, ..Class::default() };
                gather(item, &mut class)?;
                self.class(class)?
            }
            Ast::Repetition(repetition) => {
                let (min, max) = match repetition.op.kind {
                    RepetitionKind::ZeroOrOne => (0, Some(1)),
                    RepetitionKind::ZeroOrMore => (0, None),
                    RepetitionKind::OneOrMore => (1, None),
                    RepetitionKind::Range(RepetitionRange::Exactly(count)) => (count, Some(count)),
                    RepetitionKind::Range(RepetitionRange::AtLeast(min)) => (min, None),
                    RepetitionKind::Range(RepetitionRange::Bounded(min, max)) => (min, Some(max)),
                };
                Tree::Repeat { min, max, body: Box::new(self.resolve(&repetition.ast)?) }
            }
            Ast::Group(group) => {
                let mut inner = *self;
                group.flags().into_iter().for_each(|flags| inner.set(flags));
                inner.resolve(&group.ast)?
            }
            Ast::Alternation(alternation) => Tree::Either(self.resolve_each(&alternation.asts)?),
            Ast::Concat(concat) => Tree::Sequence(self.resolve_each(&concat.asts)?),
        })
    }

    fn resolve_each(&mut self, asts: &[Ast]) -> Result<Vec<Tree>, Problem> {
        asts.iter().map(|ast| self.resolve(ast)).collect()
    }

    fn set(&mut self, flags: &Flags) {
        self.ignores_case = flags.flag_state(Flag::CaseInsensitive).unwrap_or(self.ignores_case);
        self.is_multi_line = flags.flag_state(Flag::MultiLine).unwrap_or(self.is_multi_line);
        self.dot_crosses_lines = flags.flag_state(Flag::DotMatchesNewLine).unwrap_or(self.dot_crosses_lines);
    }

    fn look(self, kind: &AssertionKind) -> Look {
        match kind {
            AssertionKind::StartLine if self.is_multi_line => Look::LineStart,
            AssertionKind::EndLine if self.is_multi_line => Look::LineEnd,
            AssertionKind::StartLine | AssertionKind::StartText => Look::TextStart,
            AssertionKind::EndLine | AssertionKind::EndText => Look::TextEnd,
            AssertionKind::NotWordBoundary => Look::NotWordEdge,
            _ => Look::WordEdge,
        }
    }

    fn class(self, mut class: Class) -> Result<Tree, Problem> {
        if self.is_folded {
            self.is_blurred.set(self.is_blurred.get() || folding_blurs(&class));
            return Ok(folded(class));
        }
        if self.ignores_case {
            let is_foreign = |ch: char| !ch.is_ascii() && fold(ch).any(|folded| folded.kind == Kind::Letter);
            if class.ranges.iter().any(|(first, _)| is_foreign(*first)) {
                let remedy = "write both cases outside (?i:…), as in [éÉ], or use the folded view";
                return Err(unsupported("in the original view, (?i) knows ASCII letters only", remedy));
            }
            let listed = class.ranges.iter().flat_map(|(first, last)| *first..=(*last).min('z'));
            let twins = listed.filter(char::is_ascii_alphabetic).map(|ch| char::from(ch as u8 ^ 0x20));
            class.ranges.extend(twins.map(|ch| (ch, ch)).collect::<Vec<_>>());
        }
        Ok(simplest(class))
    }
}

/// Whether the class is all but ASCII, or a range of accents or look-alikes without the plain letters.
fn folding_blurs(class: &Class) -> bool {
    let covers = |from, to| class.ranges.iter().any(|(first, last)| *first <= from && to <= *last);
    if class.is_negated {
        return covers(' ', '~');
    }
    let ranges = class.ranges.iter().filter(|(first, last)| first < last && !first.is_ascii());
    let members = ranges.flat_map(|(first, last)| *first..=*last).take(MAX_FOLDED_CHARS as usize);
    class.categories & Class::LETTER == 0
        && !(covers('a', 'z') || covers('A', 'Z'))
        && members.flat_map(fold).any(|folded| folded.ch.is_ascii_alphabetic())
}

/// A character that folds to several, or to none, becomes an alternative beside the class.
fn folded(class: Class) -> Tree {
    let (mut ranges, mut spellings, mut budget) = (Vec::new(), Vec::new(), MAX_FOLDED_CHARS);
    for (first, last) in class.ranges {
        let left = budget.checked_sub(last as u32 - first as u32 + 1);
        budget = left.unwrap_or(budget);
        ranges.extend(left.is_none().then_some((first, last)));
        for spelling in (first..=if left.is_some() { last } else { last.min('Z') }).map(visible_fold) {
            match spelling.as_slice() {
                [ch] => ranges.push((*ch, *ch)),
                _ if class.is_negated || spellings.contains(&spelling) => {}
                _ => spellings.push(spelling),
            }
        }
    }
    let class = Class { ranges, ..class };
    let spelled = spellings.into_iter();
    let spell = |chars: Vec<char>| Tree::Sequence(chars.into_iter().map(Tree::Char).collect());
    if class == Class::default() {
        return Tree::Either(spelled.map(spell).collect());
    }
    // Beside visible characters, an invisible one must not make the class optional.
    Tree::Either(spelled.filter(|chars| !chars.is_empty()).map(spell).chain([simplest(class)]).collect())
}

fn simplest(class: Class) -> Tree {
    let class = Class { ranges: merged(class.ranges), ..class };
    match (class.ranges.as_slice(), class.categories, class.is_negated) {
        ([(first, last)], 0, false) if first == last => Tree::Char(*first),
        _ => Tree::Class(class),
    }
}
