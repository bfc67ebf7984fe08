//! Folds a pattern's own letters, so that it matches the folded view.

use regex_syntax::ast::{
    Alternation, Ast, ClassAscii, ClassAsciiKind, ClassBracketed, ClassPerl, ClassPerlKind, ClassSet,
    ClassSetItem, ClassSetUnion, Concat, Flags, Group, GroupKind, Literal, LiteralKind, Span,
};

use crate::text::fold::fold;

/// Past this many characters, a range is taken to hold its folded forms already.
const MAX_FOLDED_CHARS: usize = 3000;

pub struct Rewriter {
    pub is_folded: bool,
    /// `\w`, `\d` and `\s` know ASCII only.
    pub is_ascii: bool,
    /// Set by a class that is meant to tell other letters from ASCII ones, which folding undoes.
    pub is_blurred: bool,
}

impl Rewriter {
    pub fn rewrite(&mut self, ast: &mut Ast) {
        match ast {
            Ast::Literal(literal) if self.is_folded => *ast = spelled(literal.span, &visible_fold(literal.c)),
            Ast::ClassPerl(perl) if self.is_ascii => {
                let kind = ClassSet::Item(ascii(perl));
                *ast = Ast::class_bracketed(ClassBracketed { span: perl.span, negated: false, kind });
            }
            Ast::ClassBracketed(class) => {
                let (span, spellings) = (class.span, self.class(class));
                if !spellings.is_empty() {
                    let asts =
                        spellings.iter().map(|chars| spelled(span, chars)).chain([ast.clone()]).collect();
                    *ast = grouped(span, Ast::alternation(Alternation { span, asts }));
                }
            }
            Ast::Repetition(repetition) => self.rewrite(&mut repetition.ast),
            Ast::Group(group) => self.rewrite(&mut group.ast),
            Ast::Alternation(either) => either.asts.iter_mut().for_each(|ast| self.rewrite(ast)),
            Ast::Concat(parts) => parts.asts.iter_mut().for_each(|ast| self.rewrite(ast)),
            _ => {}
        }
    }

    /// Adds the folded forms of its members, and returns those that are several characters.
    fn class(&mut self, class: &mut ClassBracketed) -> Vec<Vec<char>> {
        let (span, mut spellings) = (class.span, Vec::new());
        let ClassSet::Item(item) = &mut class.kind else { return spellings };
        let mut items = match std::mem::replace(item, ClassSetItem::Empty(span)) {
            ClassSetItem::Union(union) => union.items,
            other => vec![other],
        };
        let mut ranges = Vec::new();
        for item in &mut items {
            match item {
                ClassSetItem::Literal(literal) => ranges.push(literal.c..=literal.c),
                ClassSetItem::Range(range) => ranges.push(range.start.c..=range.end.c),
                ClassSetItem::Perl(perl) if self.is_ascii => *item = ascii(perl),
                _ => {}
            }
        }
        if self.is_folded {
            let has_words = items
                .iter()
                .any(|item| matches!(item, ClassSetItem::Perl(perl) if perl.kind == ClassPerlKind::Word));
            self.is_blurred |= blurs(&ranges, class.negated, has_words);
            for folded in ranges.into_iter().flatten().take(MAX_FOLDED_CHARS).map(visible_fold) {
                match folded.as_slice() {
                    [ch] => items.push(ClassSetItem::Literal(literal(span, *ch))),
                    [_, _, ..] if !class.negated && !spellings.contains(&folded) => spellings.push(folded),
                    _ => {}
                }
            }
        }
        *item = ClassSetItem::Union(ClassSetUnion { span, items });
        spellings
    }
}

/// Whether the class is all but ASCII, or a range of accents or look-alikes without the plain letters.
fn blurs(ranges: &[std::ops::RangeInclusive<char>], is_negated: bool, has_words: bool) -> bool {
    let covers = |from, to| ranges.iter().any(|range| range.contains(&from) && range.contains(&to));
    if is_negated {
        return covers(' ', '~');
    }
    let foreign = ranges.iter().filter(|range| range.start() < range.end() && !range.start().is_ascii());
    let mut members = foreign.cloned().flatten().take(MAX_FOLDED_CHARS).flat_map(fold);
    !(has_words || covers('a', 'z') || covers('A', 'Z'))
        && members.any(|folded| folded.ch.is_ascii_alphabetic())
}

fn visible_fold(ch: char) -> Vec<char> {
    fold(ch).filter(|folded| folded.is_visible()).map(|folded| folded.ch).collect()
}

fn literal(span: Span, c: char) -> Literal {
    Literal { span, kind: LiteralKind::Verbatim, c }
}

fn spelled(span: Span, chars: &[char]) -> Ast {
    grouped(
        span,
        Concat { span, asts: chars.iter().map(|ch| Ast::literal(literal(span, *ch))).collect() }.into_ast(),
    )
}

fn grouped(span: Span, ast: Ast) -> Ast {
    Ast::group(Group {
        span,
        kind: GroupKind::NonCapturing(Flags { span, items: Vec::new() }),
        ast: Box::new(ast),
    })
}

fn ascii(perl: &ClassPerl) -> ClassSetItem {
    let kind = match perl.kind {
        ClassPerlKind::Digit => ClassAsciiKind::Digit,
        ClassPerlKind::Space => ClassAsciiKind::Space,
        ClassPerlKind::Word => ClassAsciiKind::Word,
    };
    ClassSetItem::Ascii(ClassAscii { span: perl.span, kind, negated: perl.negated })
}
