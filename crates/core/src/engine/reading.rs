//! What a sentence mentions, for the layers that follow a conversation or a menu.

use std::ops::Range;
use std::sync::Arc;

use super::index::Engine;
use super::phrases::Matched;
use super::tables::word;
use super::terms::Hit;
use super::token::{Token, span_of};

/// A cue that matched, or a term under the name of a set that lists it.
#[derive(Debug, Clone)]
pub struct Mention {
    pub name: Arc<str>,
    pub span: Range<usize>,
}

/// Spans are bytes of the text. A sentence of several hundred bytes comes in parts, which overlap.
#[derive(Debug, Clone)]
pub struct Sentence {
    pub span: Range<usize>,
    pub is_question: bool,
    pub words: Vec<Range<usize>>,
    /// In the order of their starts, like `terms`.
    pub cues: Vec<Mention>,
    pub terms: Vec<Mention>,
}

impl Sentence {
    pub(super) fn new(engine: &Engine, tokens: &[Token], hits: &[Hit], cues: &[Matched]) -> Self {
        let tables = &engine.tables;
        let mention = |Matched { owner, at, .. }: &Matched| {
            Some(Mention {
                name: tables.cues.get(*owner as usize)?.name.clone(),
                span: at.span(tokens).range(),
            })
        };
        let mut cues: Vec<Mention> = cues.iter().filter_map(mention).collect();
        cues.sort_by_key(|cue| cue.span.start);

        let mut terms = Vec::new();
        for hit in hits.iter().filter(|hit| !hit.is_hidden) {
            let members = tables.vocabulary.classes.get(hit.class as usize).into_iter().flatten();
            let sets = members
                .filter(|member| member.needs & !hit.written == 0)
                .filter_map(|member| tables.sets.get(member.set as usize));
            let named = sets.filter(|set| !set.name.is_empty() && !set.name.ends_with("common"));
            terms.extend(
                named.map(|set| Mention { name: set.name.clone(), span: hit.at.span(tokens).range() }),
            );
        }
        Self {
            span: span_of(tokens).unwrap_or_default().range(),
            is_question: tokens.last().is_some_and(|last| last.node.number == word::QUESTION),
            words: tokens.iter().filter(|token| token.is_word()).map(|token| token.span.range()).collect(),
            cues,
            terms,
        }
    }
}
